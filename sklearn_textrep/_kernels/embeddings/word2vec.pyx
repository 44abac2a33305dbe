"""Word2vec with negative sampling.

A window's words share their negative samples, so that a step is three small matrix
products over rows that are fetched once. Threads update the rows without locks.
"""

cimport cython
from libc.math cimport exp
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from ..core.support cimport Buffer, check_offsets, poll
from ..core.vector_math cimport (
    LANES,
    add_rows,
    dot_rows,
    prefetch_row,
    random_below,
    random_share,
)


cdef enum:
    SIGMOID_LIMIT = 8
    SIGMOID_STEPS = 256  # For each unit of its argument.
    # A CBOW step does little with the rows that it fetches, so steps share them.
    CBOW_STEPS_TO_A_DRAW = 3

cdef float SIGMOID[2 * SIGMOID_LIMIT * SIGMOID_STEPS + 1]
for _step in range(2 * SIGMOID_LIMIT * SIGMOID_STEPS + 1):
    SIGMOID[_step] = 1 / (1 + exp(SIGMOID_LIMIT - (_step + 0.5) / SIGMOID_STEPS))

cdef struct Alias:
    # Walker's method: a bucket gives its own word with this chance, else the other.
    float chance
    int32_t other


cdef inline float sigmoid(float x) noexcept nogil:
    if not -SIGMOID_LIMIT < x < SIGMOID_LIMIT:
        return x > 0
    return SIGMOID[<int>((x + <float>SIGMOID_LIMIT) * <float>SIGMOID_STEPS)]


@cython.final
cdef class Step:
    """One thread's working space: the rows of a window and of what it predicts."""

    cdef int width
    cdef Buffer[float*] inputs
    # The true word's row, and then the negative samples'.
    cdef Buffer[float*] outputs
    cdef Buffer[float] gradients, changes, mean
    # With subwords, `inputs` point into `composed`, and stand for these words.
    cdef Buffer[int32_t] words
    cdef Buffer[float] composed

    def __cinit__(self, int width, Py_ssize_t n_inputs, Py_ssize_t n_outputs):
        self.width = width
        self.inputs.reserve(n_inputs)
        self.outputs.reserve(n_outputs)
        self.gradients.reserve(n_inputs * n_outputs)
        self.changes.reserve(n_inputs * width)
        self.mean.reserve(width)
        self.words.reserve(n_inputs)
        self.composed.reserve(n_inputs * width)

    cdef void learn(self, float rate, bint cbow) noexcept nogil:
        """Move each input, or for CBOW their mean, to predict the first output."""
        cdef int i, j, width = self.width
        cdef int n_inputs = self.inputs.size, n_outputs = self.outputs.size
        cdef float one = 1, share = <float>1 / n_inputs
        cdef float** outputs = self.outputs.data
        cdef float** predictors = self.inputs.data
        cdef int n_predictors = n_inputs
        cdef float* gradients
        cdef float* change
        if cbow:
            memset(self.mean.data, 0, width * sizeof(float))
            add_rows(self.mean.data, self.inputs.data, &share, 0, n_inputs, width)
            predictors, n_predictors = &self.mean.data, 1

        memset(self.changes.data, 0, <size_t>n_predictors * width * sizeof(float))
        for i in range(n_predictors):
            gradients = self.gradients.data + i * n_outputs
            dot_rows(predictors[i], outputs, n_outputs, width, gradients)
            for j in range(n_outputs):
                gradients[j] = rate * ((j == 0) - sigmoid(gradients[j]))
        for i in range(n_predictors):
            gradients = self.gradients.data + i * n_outputs
            change = self.changes.data + <size_t>i * width
            add_rows(change, outputs, gradients, 1, n_outputs, width)
        for j in range(n_outputs):
            gradients = self.gradients.data + j
            add_rows(outputs[j], predictors, gradients, n_outputs, n_predictors, width)
        for i in range(n_inputs):
            change = self.changes.data + (0 if cbow else <size_t>i * width)
            add_rows(self.inputs.data[i], &change, &one, 0, 1, width)


@cython.final
cdef class Trainer:
    """Trains `inputs` and `outputs` in place.

    A word stays in the text with its chance in `keep`, and is drawn as a negative
    sample in proportion to its weight in `noise`. `pieces` are (rows, offsets): the
    further rows of `inputs` that each word's vector is the mean of.
    """

    cdef float[:, ::1] inputs, outputs
    cdef const float[::1] keep
    cdef Buffer[Alias] noise
    cdef int window, n_negative
    cdef bint cbow
    # Word w has the rows parts[part_offsets[w]:part_offsets[w + 1]].
    cdef Buffer[float*] parts
    cdef Buffer[Py_ssize_t] part_offsets

    def __cinit__(
        self,
        float[:, ::1] inputs not None,
        float[:, ::1] outputs not None,
        const float[::1] keep not None,
        const double[::1] noise not None,
        int window,
        int n_negative,
        bint cbow,
        pieces=None,
    ):
        if not (
            inputs.shape[0] >= outputs.shape[0] == keep.shape[0] == noise.shape[0] > 0
            and inputs.shape[1] == outputs.shape[1] > 0
            and inputs.shape[1] % LANES == 0
            and 0 < window <= 1000
            and 0 < n_negative <= 1000
        ):
            raise ValueError("The trainer's arrays or sizes do not fit together.")
        self.inputs, self.outputs, self.keep = inputs, outputs, keep
        self.window, self.n_negative, self.cbow = window, n_negative, cbow
        self.build_aliases(noise)
        if pieces is not None:
            self.find_parts(pieces[0], pieces[1])

    cdef int find_parts(
        self, const int32_t[::1] rows, const int64_t[::1] offsets
    ) except -1:
        cdef Py_ssize_t word, i
        check_offsets(&offsets[0], offsets.shape[0], rows.shape[0])
        if offsets.shape[0] != self.keep.shape[0] + 1:
            raise ValueError("The trainer's arrays or sizes do not fit together.")
        self.part_offsets.push(0)
        for word in range(self.keep.shape[0]):
            self.parts.push(&self.inputs[word, 0])
            for i in range(offsets[word], offsets[word + 1]):
                if not 0 <= rows[i] < self.inputs.shape[0]:
                    raise ValueError("A subword has no row.")
                self.parts.push(&self.inputs[rows[i], 0])
            self.part_offsets.push(self.parts.size)
        return 0

    cdef int build_aliases(self, const double[::1] weights) except -1:
        cdef Py_ssize_t n = weights.shape[0], word, light, heavy
        cdef Buffer[double] loads
        cdef Buffer[Py_ssize_t] lights, heavies
        cdef double total = 0
        for word in range(n):
            total += weights[word]
        for word in range(n):
            self.noise.push(Alias(1, word))
            loads.push(weights[word] * n / total)
            if loads.data[word] < 1:
                lights.push(word)
            else:
                heavies.push(word)
        while lights.size and heavies.size:
            lights.size -= 1
            light, heavy = lights.data[lights.size], heavies.data[heavies.size - 1]
            self.noise.data[light] = Alias(loads.data[light], heavy)
            loads.data[heavy] -= 1 - loads.data[light]
            if loads.data[heavy] < 1:
                heavies.size -= 1
                lights.push(heavy)
        return 0

    def train(
        self, const int32_t[::1] text, float first_rate, float last_rate, uint64_t seed
    ):
        """Pass once over word ids, among which -1 ends a document."""
        cdef int width = self.inputs.shape[1]
        cdef Step step = Step(width, 2 * self.window, self.n_negative + 1)
        cdef Buffer[int32_t] kept, negatives
        cdef Py_ssize_t at, n_steps = 0, work_done = 0
        cdef int32_t word
        cdef float rate
        with nogil:
            kept.push(-1)
            for at in range(text.shape[0]):
                word = text[at]
                if not 0 <= word < self.keep.shape[0]:
                    kept.push(-1)
                elif random_share(&seed) < self.keep[word]:
                    kept.push(word)
            kept.push(-1)

            negatives.resize(self.n_negative)
            self.draw(negatives, &seed)
            for at in range(kept.size):
                if kept.data[at] < 0:
                    continue
                self.gather(step, kept.data + at, negatives, &seed)
                # What the next steps need is fetched while this one is worked out.
                n_steps += 1
                if not self.cbow or n_steps % CBOW_STEPS_TO_A_DRAW == 0:
                    self.draw(negatives, &seed)
                word = max(kept.data[min(at + self.window + 1, kept.size - 1)], 0)
                prefetch_row(&self.inputs[word, 0], width)
                prefetch_row(&self.outputs[max(kept.data[at + 1], 0), 0], width)
                if step.inputs.size:
                    rate = first_rate + (last_rate - first_rate) * at / kept.size
                    if self.parts.size:
                        self.learn_with_subwords(step, rate)
                    else:
                        step.learn(rate, self.cbow)
                poll(&work_done, step.inputs.size * step.outputs.size * width >> 7)

    cdef void learn_with_subwords(self, Step step, float rate) noexcept nogil:
        cdef Py_ssize_t i, k, first, n
        cdef int width = step.width
        cdef float share, one = 1
        cdef float* change
        memset(step.composed.data, 0, step.inputs.size * width * sizeof(float))
        for i in range(step.inputs.size):
            first = self.part_offsets.data[step.words.data[i]]
            n = self.part_offsets.data[step.words.data[i] + 1] - first
            share = one / n
            step.inputs.data[i] = step.composed.data + i * width
            add_rows(step.inputs.data[i], self.parts.data + first, &share, 0, n, width)
        step.learn(rate, self.cbow)
        for i in range(step.inputs.size):
            change = step.changes.data + (0 if self.cbow else i * width)
            first = self.part_offsets.data[step.words.data[i]]
            for k in range(first, self.part_offsets.data[step.words.data[i] + 1]):
                add_rows(self.parts.data[k], &change, &one, 0, 1, width)

    cdef inline void draw(
        self, Buffer[int32_t]& negatives, uint64_t* seed
    ) noexcept nogil:
        cdef Py_ssize_t i
        cdef int32_t word
        cdef Alias alias
        for i in range(negatives.size):
            word = random_below(seed, self.noise.size)
            alias = self.noise.data[word]
            word = word if random_share(seed) < alias.chance else alias.other
            negatives.data[i] = word
        for i in range(negatives.size):
            prefetch_row(&self.outputs[negatives.data[i], 0], self.outputs.shape[1])

    cdef inline void gather(
        self, Step step, const int32_t* centre, Buffer[int32_t]& negatives,
        uint64_t* seed,
    ) noexcept nogil:
        # A reach drawn at random lets near words count more than far ones.
        cdef int side, distance, reach = 1 + random_below(seed, self.window)
        cdef Py_ssize_t i, n = 0
        for side in range(-1, 2, 2):
            for distance in range(1, reach + 1):
                if centre[side * distance] < 0:
                    break
                step.words.data[n] = centre[side * distance]
                step.inputs.data[n] = &self.inputs[step.words.data[n], 0]
                n += 1
        step.inputs.size = n
        step.outputs.data[0], n = &self.outputs[centre[0], 0], 1
        for i in range(negatives.size):
            if negatives.data[i] != centre[0]:
                step.outputs.data[n] = &self.outputs[negatives.data[i], 0]
                n += 1
        step.outputs.size = n

"""Chinese word segmentation with exactly jieba's results.

Text is cut along the most probable route through the dictionary. Stretches that the
route leaves as single characters go to a hidden Markov model, which guesses new words.
Ties are common, so the order of each sum and the direction of each comparison matter.
"""

cimport cython
from libc.math cimport INFINITY, log
from libc.stdint cimport uint8_t

from .characters cimport add_cut, is_han
from ..core.support cimport poll, prefetch
from .trie cimport Node, has_child, home_of, may_start_word, next_node, slot_of


cdef enum:
    WINDOW = 256  # Characters whose look-ups are in flight at once.

# The two states that may come before each state. The first wins a tie.
cdef uint8_t BEFORE[4][2]
BEFORE[BEGIN][:] = [SINGLE, END]
BEFORE[MIDDLE][:] = [MIDDLE, BEGIN]
BEFORE[END][:] = [MIDDLE, BEGIN]
BEFORE[SINGLE][:] = [SINGLE, END]


cdef inline bint is_digit(uint32_t character) noexcept nogil:
    return 0x30 <= character <= 0x39


cdef inline bint is_alphanumeric(uint32_t character) noexcept nogil:
    return is_digit(character) or 0x61 <= (character | 0x20) <= 0x7A


cdef inline bint joins_block(uint32_t character) noexcept nogil:
    return (
        is_han(character)
        or is_alphanumeric(character)
        or <Py_UCS4>character in "+#&._%-"
    )


@cython.final
cdef class Segmenter:
    """Cuts text by `words`, whose frequencies sum to `total`.

    `model` is None, or the HMM's log-probabilities for the states B, M, E and S: of
    starting (4), of transitions (4 x 4) and of each character from U+4E00 (n x 4).
    The HMM's guesses that are in `split_words` fall apart into characters.
    """

    def __cinit__(self, Trie words not None, double total, model, Trie split_words):
        cdef const double[:, ::1] emission
        cdef Py_ssize_t i, state
        self.words = words
        self.split_words = split_words
        self.log_total = log(total)
        self.hmm = model is not None
        if self.hmm:
            self.start = model[0].tolist()
            self.transition = model[1].tolist()
            emission = model[2]
            if emission.shape[0] != N_HAN or emission.shape[1] != 4:
                raise ValueError("The HMM's emission table has the wrong shape.")
            self.emission.resize(4 * N_HAN)
            for i in range(N_HAN):
                for state in range(4):
                    self.emission.data[4 * i + state] = emission[i, state]

    cdef int cut(self, Text text) except -1 nogil:
        """Cut a whole text as jieba.lcut does."""
        cdef const uint32_t* chars = text.chars.data
        cdef Py_ssize_t start = 0, end, n = text.chars.size
        self.find_pairs(text)
        while start < n:
            end = start + 1
            if joins_block(chars[start]):
                while end < n and joins_block(chars[end]):
                    end += 1
                self.cut_block(text, start, end)
            else:
                if chars[start] == 0x0D and end < n and chars[end] == 0x0A:
                    end += 1
                add_cut(text, start, end)
            start = end
        return 0

    cdef int find_pairs(self, Text text) except -1 nogil:
        """Prepare a text for `cut_block`: find the node of each two characters.

        Most of the route's look-ups are these. Done apart from it they can overlap.
        """
        cdef const uint32_t* chars = text.chars.data
        cdef const Node* nodes = self.words.nodes.data
        cdef Py_ssize_t start = 0, at, i, n_found, n = text.chars.size
        cdef Py_ssize_t found[WINDOW]
        cdef uint32_t node, third
        cdef bint goes_on
        text.pairs.size = 0
        text.pairs.resize_zeroed(n)
        text.scores.reserve(n + 1)
        text.word_ends.reserve(n + 1)
        cdef uint32_t* pairs = text.pairs.data
        while start < n - 1:
            n_found = 0
            for at in range(start, min(start + WINDOW, n - 1)):
                found[n_found] = at
                n_found += may_start_word(self.words, chars[at], chars[at + 1])
            for i in range(n_found):
                at = found[i]
                prefetch(nodes + home_of(self.words, chars[at] + 1, chars[at + 1]))
            for i in range(n_found):
                at = found[i]
                node = pairs[at] = slot_of(self.words, chars[at] + 1, chars[at + 1])
                third = chars[min(at + 2, n - 1)]
                goes_on = has_child(nodes[node], third)
                prefetch(nodes + home_of(self.words, node, third) * goes_on)
            start += WINDOW
            poll(&text.work_done, WINDOW)
        return 0

    cdef int cut_block(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil:
        cdef const uint32_t* chars = text.chars.data
        cdef Py_ssize_t at, word_end, leftover = start
        text.scores.data[end] = 0
        for at in range(end - 1, start - 1, -1):
            prefetch(self.words.nodes.data + text.pairs.data[max(at - 16, 0)])
            self.choose_word(text, at, end)
            if at & 0xFFF == 0xFFF:
                poll(&text.work_done, 0x1000)

        # Single characters collect in leftover..at until a longer word comes.
        at = start
        while at < end:
            word_end = text.word_ends.data[at]
            if word_end - at > 1 or not (self.hmm or is_alphanumeric(chars[at])):
                if leftover < at:
                    self.cut_leftover(text, leftover, at)
                add_cut(text, at, word_end)
                leftover = word_end
            at = word_end
        if leftover < end:
            self.cut_leftover(text, leftover, end)
        return 0

    cdef inline void choose_word(
        self, Text text, Py_ssize_t at, Py_ssize_t end
    ) noexcept nogil:
        """Find the word that starts the best route from `at`, given those after it."""
        cdef const uint32_t* chars = text.chars.data
        cdef double* scores = text.scores.data
        cdef const Node* nodes = self.words.nodes.data
        # A node where no word ends scores minus infinity, which needs no branch.
        cdef const double* logs = self.words.log_frequencies.data
        cdef double log_total = self.log_total
        cdef uint32_t node = text.pairs.data[at] * (at + 1 < end)
        cdef Py_ssize_t word_end = min(at + 2, end)
        cdef double best = logs[nodes[chars[at] + 1].entry] - log_total + scores[at + 1]
        cdef double score = logs[nodes[node].entry] - log_total + scores[word_end]
        cdef Py_ssize_t best_end = at + 1 + (score >= best)
        best = max(score, best)
        while (word_end < end) & has_child(nodes[node], chars[min(word_end, end - 1)]):
            node = slot_of(self.words, node, chars[word_end])
            word_end += 1
            score = logs[nodes[node].entry] - log_total + scores[word_end]
            best_end = word_end if score >= best else best_end
            best = max(score, best)
        if best == -INFINITY:
            # A character that starts no word counts as if seen once.
            best, best_end = scores[at + 1] - log_total, at + 1
        scores[at] = best
        text.word_ends.data[at] = best_end

    cdef int cut_leftover(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil:
        """Cut a stretch that the route left as single characters."""
        cdef const uint32_t* chars = text.chars.data
        cdef Py_ssize_t at
        if end - start == 1 or not self.hmm:
            return add_cut(text, start, end)
        # Go on from the pair's node. Neither node 0 nor a free slot has an entry.
        cdef uint32_t node = text.pairs.data[start]
        for at in range(start + 2, end):
            node = next_node(self.words, node, chars[at])
            if not node:
                break
        if self.words.nodes.data[node].entry:
            # The route knew this word and chose against it.
            for at in range(start, end):
                add_cut(text, at, at + 1)
            return 0
        while start < end:
            at = start + 1
            if is_han(chars[start]):
                while at < end and is_han(chars[at]):
                    at += 1
                self.cut_by_hmm(text, start, at)
            else:
                at = end_of_ascii_token(chars, start, end)
                add_cut(text, start, at)
            start = at
        return 0

    cdef int cut_by_hmm(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil:
        """Cut after each END and SINGLE of the Viterbi path."""
        cdef const uint32_t* chars = text.chars.data
        cdef const double* emitted = self.emission.data + 4 * (chars[start] - FIRST_HAN)
        cdef double scores[4]
        cdef double previous[4]
        cdef double first, second
        cdef Py_ssize_t at
        cdef uint8_t state, one, other, choices
        text.states.reserve(text.chars.size)
        # First, bit s says which state came before state s. Then it is the state.
        cdef uint8_t* path = text.states.data

        path[start] = 0
        for state in range(4):
            scores[state] = self.start[state] + emitted[state]
        for at in range(start + 1, end):
            emitted = self.emission.data + 4 * (chars[at] - FIRST_HAN)
            previous = scores
            choices = 0
            for state in range(4):
                one, other = BEFORE[state][0], BEFORE[state][1]
                first = previous[one] + self.transition[one][state] + emitted[state]
                second = (
                    previous[other] + self.transition[other][state] + emitted[state]
                )
                scores[state] = max(first, second)
                choices |= (second > first) << state
            path[at] = choices
            if at & 0xFFF == 0xFFF:
                poll(&text.work_done, 0x1000)

        state = END if scores[END] > scores[SINGLE] else SINGLE
        for at in range(end - 1, start - 1, -1):
            choices = path[at]
            path[at] = state
            state = BEFORE[state][(choices >> state) & 1]
        for at in range(start, end):
            if path[at] >= END:
                self.add_guess(text, start, at + 1)
                start = at + 1
        return 0

    cdef inline int add_guess(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil:
        cdef Py_ssize_t at
        if self.split_words is not None:
            if self.split_words.has(text.chars.data + start, end - start):
                for at in range(start, end):
                    add_cut(text, at, at + 1)
                return 0
        return add_cut(text, start, end)


cdef Py_ssize_t end_of_ascii_token(
    const uint32_t* chars, Py_ssize_t at, Py_ssize_t end
) noexcept nogil:
    """Pass a run of symbols, or letters and digits with a decimal part and a %."""
    if not is_alphanumeric(chars[at]):
        while at < end and not (is_alphanumeric(chars[at]) or is_han(chars[at])):
            at += 1
        return at
    while at < end and is_alphanumeric(chars[at]):
        at += 1
    if at + 1 < end and chars[at] == ord(".") and is_digit(chars[at + 1]):
        at += 1
        while at < end and is_digit(chars[at]):
            at += 1
    return at + (at < end and chars[at] == ord("%"))

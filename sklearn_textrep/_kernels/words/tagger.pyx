"""Parts of speech, for text that is already cut.

A listed word has its listed tag. Unknown words, and single characters beside them or
beside each other, have the likeliest tags under an HMM, as in jieba. Its states are a
tag and a character's place in its word. The cut gives the places.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from .characters cimport (
    DIGIT,
    IDEOGRAPH,
    WORD,
    caseless,
    is_han,
    traits,
    view_of,
)
from .segmenter cimport BEGIN, END, FIRST_HAN, MIDDLE, N_HAN, SINGLE
from ..core.support cimport poll
from .trie cimport first_node, next_node

from ..text.auto_cutter import matching_form


cdef enum:
    # A listing is 0 for an unknown word, or else its tag plus one, and this flag.
    BY_USER = 0x8000
    LONGEST_RUN = 32  # In words. A longer run is tagged in parts.
    BEAM = 12  # Tags that fit a word worse than its best by this much are not tried.


@cython.final
cdef class Tagger:
    """`listed` and `by_user` map words to the places of their tags in `names`.

    The arrays are log-probabilities: of starting in a state, of going from one state to
    another, and of each character from U+4E00 in a state.
    """

    def __cinit__(
        self, Trie words not None, names, listed, by_user, bint uses_context,
        const float[:, ::1] start not None,
        const float[:, :, :, ::1] transition not None,
        const float[:, :, ::1] emission not None,
    ):
        cdef Text text = Text()
        cdef uint32_t node
        self.words, self.names, self.uses_context = words, tuple(names), uses_context
        self.numeral, self.foreign, self.other = map(names.index, ("m", "eng", "x"))
        if not N_GUESSED <= len(names) < BY_USER:
            raise ValueError("The word lists may have at most 32,000 different tags.")
        states = 4, N_GUESSED
        shapes = start.base.shape, transition.base.shape, emission.base.shape
        if shapes != (states, states * 2, (N_HAN, *states)):
            raise ValueError("The tagger's tables have the wrong shapes.")
        memcpy(self.start, &start[0, 0], sizeof(self.start))
        memcpy(self.transition, &transition[0, 0, 0, 0], sizeof(self.transition))
        self.emission.resize(N_HAN * 4 * N_GUESSED)
        memcpy(self.emission.data, &emission[0, 0, 0], emission.nbytes)

        self.listed_at_node.resize_zeroed(words.nodes.size)
        phrases = {}
        for entries, flag in ((listed, 0), (by_user, BY_USER)):
            for word, tag in entries:
                listing = range(1, len(names) + 1)[tag] | flag
                text.load(view_of(word))
                node = words.find(text.chars.data, text.chars.size)
                if not is_chinese(text.chars.data, Span(0, text.chars.size)):
                    phrases[matching_form(word)] = listing
                elif words.nodes.data[node].parent:
                    self.listed_at_node.data[node] = listing
        self.phrases = Trie(sum(map(len, phrases)))
        for word, listing in phrases.items():
            self.phrases.add(word, listing)

    cdef int tag(self, Text text) except -1 nogil:
        """Fill text.tags."""
        cdef const uint32_t* chars = text.chars.data
        cdef const Span* words = text.cuts.data
        cdef Py_ssize_t i, first = 0, n = text.cuts.size
        cdef uint16_t listing
        cdef bint is_open
        text.tags.resize(n)
        cdef int32_t* tags = text.tags.data
        # Words first..i are a run, whose tags the model may choose. -1 is unknown.
        for i in range(n):
            listing = self.listing(chars, words[i])
            tags[i] = (listing & ~BY_USER) - 1
            if not listing:
                tags[i] = self.tag_by_kind(chars, words[i])
            is_open = tags[i] < 0 or (
                self.uses_context
                and words[i].end - words[i].start == 1
                and is_han(chars[words[i].start])
                and not listing & BY_USER
            )
            if first < i and (
                not is_open
                or words[i].start != words[i - 1].end
                or i - first == LONGEST_RUN
            ):
                self.tag_run(chars, words + first, i - first, tags + first)
                first = i
            first += not is_open
            poll(&text.work_done, words[i].end - words[i].start)
        if first < n:
            self.tag_run(chars, words + first, n - first, tags + first)
        return 0

    cdef inline uint16_t listing(self, const uint32_t* chars, Span word) noexcept nogil:
        cdef Py_ssize_t at
        cdef uint32_t node
        if is_chinese(chars, word):
            node = self.words.find(chars + word.start, word.end - word.start)
            return self.listed_at_node.data[node]
        node = first_node(self.phrases, caseless(chars[word.start]))
        for at in range(word.start + 1, word.end):
            node = next_node(self.phrases, node, caseless(chars[at]))
        return self.phrases.frequencies.data[self.phrases.nodes.data[node].entry]

    cdef int32_t tag_by_kind(self, const uint32_t* chars, Span word) noexcept nogil:
        """Tag a number, a foreign word or a symbol. Give -1 if it has Chinese."""
        cdef bint has_digit = False, has_letter = False
        cdef Py_ssize_t at
        cdef uint32_t flags
        for at in range(word.start, word.end):
            if is_han(chars[at]):
                return -1
            flags = traits(chars[at]) & (WORD | DIGIT | IDEOGRAPH)
            has_digit |= flags & DIGIT != 0
            has_letter |= flags == WORD and chars[at] != ord("_")
        return self.foreign if has_letter else self.numeral if has_digit else self.other

    cdef void tag_run(
        self, const uint32_t* chars, const Span* words, Py_ssize_t n, int32_t* tags
    ) noexcept nogil:
        """Find the Viterbi path through the words' tags."""
        cdef Py_ssize_t i, length = words[n - 1].end - words[0].start
        cdef bint are_listed = True
        for i in range(n):
            are_listed &= tags[i] >= 0
        # A character alone keeps its listed tag, as do those that could be one word.
        if are_listed and (n == 1 or self.words.has(chars + words[0].start, length)):
            return
        cdef float own[N_GUESSED]
        cdef float scores[LONGEST_RUN][N_GUESSED]
        cdef uint8_t tried[LONGEST_RUN][N_GUESSED]
        cdef uint8_t came_from[LONGEST_RUN][N_GUESSED]
        cdef int tag, last_tag, first_place, last_place = 0
        cdef int k, before, n_before, n_tried = 0
        cdef float least, best, score
        for i in range(n):
            self.score_word(chars, words[i], own)
            first_place = SINGLE if words[i].end - words[i].start == 1 else BEGIN
            least = own[0]
            for tag in range(N_GUESSED):
                least = max(least, own[tag])
            least -= BEAM
            n_before, n_tried = n_tried, 0
            for tag in range(N_GUESSED):
                tried[i][n_tried] = tag
                n_tried += own[tag] >= least
            for k in range(n_tried):
                tag = tried[i][k]
                best = -INFINITY if i else self.start[first_place][tag]
                came_from[i][k] = 0
                for before in range(n_before):
                    last_tag = tried[i - 1][before]
                    score = self.transition[last_place][last_tag][first_place][tag]
                    score += scores[i - 1][before]
                    if score >= best:
                        best, came_from[i][k] = score, before
                scores[i][k] = best + own[tag]
            last_place = SINGLE if first_place == SINGLE else END

        k = 0
        for before in range(n_tried):
            k = before if scores[n - 1][before] >= scores[n - 1][k] else k
        for i in range(n - 1, -1, -1):
            tags[i], k = tried[i][k], came_from[i][k]

    cdef inline void score_word(
        self, const uint32_t* chars, Span word, float* scores
    ) noexcept nogil:
        """Score each tag for a word alone. Only its Han characters are evidence."""
        cdef const float* emitted
        cdef int tag, before, place = SINGLE if word.end - word.start == 1 else BEGIN
        cdef Py_ssize_t at
        for tag in range(N_GUESSED):
            scores[tag] = 0
        for at in range(word.start, word.end):
            if at > word.start:
                before, place = place, END if at == word.end - 1 else MIDDLE
                for tag in range(N_GUESSED):
                    scores[tag] += self.transition[before][tag][place][tag]
            if is_han(chars[at]):
                emitted = self.emission.data
                emitted += ((chars[at] - FIRST_HAN) * 4 + place) * N_GUESSED
                for tag in range(N_GUESSED):
                    scores[tag] += emitted[tag]


cdef inline bint is_chinese(const uint32_t* chars, Span word) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(word.start, word.end):
        if not is_han(chars[at]):
            return False
    return True

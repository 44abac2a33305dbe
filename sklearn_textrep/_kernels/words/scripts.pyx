"""Writing Traditional Chinese in Simplified characters, one for one."""

cimport cython

from .characters cimport TRADITIONAL, is_han, traits, view_of
from .trie cimport first_node, next_node

cdef enum:
    # The values of `is_doubtful`, which also marks the signs of a Simplified text.
    DOUBTFUL = 1
    ONLY_SIMPLIFIED = 2

cdef enum:
    LONGEST_WORD = 4
    LONGEST_LISTED = 16
    RARE = 10  # Below this the dictionary has much noise, such as 所着.
    ZHU = 0x8457  # 著
    SUO = 0x6240  # 所

cdef int64_t LISTED = <int64_t>1 << 62
LISTED_FREQUENCY = LISTED


@cython.final
cdef class Simplifier:
    """Writes each character as `forms` says.

    One that is `doubtful` is also a Simplified character, as 著 is in 著名. It changes
    where that makes it a part of a commoner one of the `words`, among which the user's
    have LISTED_FREQUENCY. A text that has some of `only_simplified` and nothing
    Traditional seldom means the other form, so there the word must be beyond doubt.
    """

    def __cinit__(self, forms, doubtful=None, Trie words=None, only_simplified=()):
        self.words = words
        for code, form in forms.items():
            self.forms[<uint16_t>code] = form
        for code in only_simplified:
            self.is_doubtful[<uint16_t>code] = ONLY_SIMPLIFIED
        for code, form in doubtful.items() if words is not None else ():
            self.forms[<uint16_t>code] = form
            self.is_doubtful[<uint16_t>code] = DOUBTFUL

    def __call__(self, string):
        cdef Text text = Text()
        text.load(view_of(string))
        self.simplify(text)
        return text.string()

    cdef void simplify(self, Text text) noexcept nogil:
        cdef uint32_t* chars = text.chars.data
        cdef Py_ssize_t i
        cdef bint has_doubts = False, is_traditional = False, is_simplified = False
        for i in range(text.chars.size):
            if traits(chars[i]) & TRADITIONAL and self.forms[chars[i]]:
                if self.is_doubtful[chars[i]] == DOUBTFUL:
                    has_doubts = True
                else:
                    chars[i], is_traditional = self.forms[chars[i]], True
        if not has_doubts:
            return
        for i in range(0 if is_traditional else text.chars.size):
            if chars[i] <= 0xFFFF and self.is_doubtful[chars[i]] == ONLY_SIMPLIFIED:
                is_simplified = True
                break
        for i in range(text.chars.size):
            if chars[i] <= 0xFFFF and self.is_doubtful[chars[i]] == DOUBTFUL:
                settle(self, text, i, is_simplified)

    cdef int64_t commonest_word_at(self, Text text, Py_ssize_t at) noexcept nogil:
        """Give the highest frequency of a word of several characters over this one."""
        return commonest(self.words, text, at, False)


cdef void settle(
    Simplifier self, Text text, Py_ssize_t at, bint is_simplified
) noexcept nogil:
    """Choose the form of one doubtful character."""
    cdef uint32_t* chars = text.chars.data
    cdef uint32_t written = chars[at], before = chars[at - 1] if at else 0
    cdef int64_t as_written = self.commonest_word_at(text, at)
    chars[at] = self.forms[written]
    cdef int64_t changed = commonest(self.words, text, at, is_simplified)
    cdef bint changes = changed > as_written
    if written == ZHU and before == SUO:  # "Written by"
        changes &= changed == LISTED
    elif written == ZHU and not (as_written or is_simplified):
        changes |= is_han(before)  # The particle follows verbs that no list has.
    if not changes:
        chars[at] = written


cdef int64_t commonest(
    Trie words, Text text, Py_ssize_t at, bint is_strict
) noexcept nogil:
    """If it `is_strict`, a word may not be rare, nor overlap another."""
    cdef const uint32_t* chars = text.chars.data
    cdef Py_ssize_t start, end, n = text.chars.size
    cdef uint32_t node
    cdef int64_t frequency, highest = 0
    # The user's words are added last. Only they are worth a long look back.
    cdef bint has_listed = words.frequencies.data[words.frequencies.size - 1] == LISTED
    cdef Py_ssize_t reach = LONGEST_LISTED if has_listed else LONGEST_WORD
    for start in range(max(at - reach + 1, 0), at + 1):
        node, end = first_node(words, chars[start]), start + 1
        while node and end < n:
            node, end = next_node(words, node, chars[end]), end + 1
            frequency = words.frequencies.data[words.nodes.data[node].entry]
            if end <= at or frequency <= highest:
                continue
            if frequency == LISTED:
                return LISTED
            if end - start <= LONGEST_WORD and not (
                is_strict and (
                    frequency < RARE
                    or start < at and start > 0 and words.has(chars + start - 1, 2)
                    or at + 1 < end < n and words.has(chars + end - 1, 2)
                )
            ):
                highest = frequency
    return highest

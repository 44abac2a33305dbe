cimport cython
from libc.stdint cimport int32_t, uint16_t, uint32_t

from .characters cimport Text
from ..core.support cimport Buffer, Span
from .trie cimport Trie


cdef enum:
    N_GUESSED = 64  # The tags that the model can guess. They come first in `names`.


@cython.final
cdef class Tagger:
    cdef readonly tuple names
    cdef int32_t numeral, foreign, other
    cdef bint uses_context
    # The segmenter's own trie, which the cut has just brought into the CPU cache.
    cdef Trie words
    cdef Buffer[uint16_t] listed_at_node
    # The words that are not wholly Chinese. Their frequencies are their listings.
    cdef Trie phrases
    cdef float start[4][N_GUESSED]
    cdef float transition[4][N_GUESSED][4][N_GUESSED]
    cdef Buffer[float] emission

    cdef int tag(self, Text text) except -1 nogil
    cdef uint16_t listing(self, const uint32_t* chars, Span word) noexcept nogil
    cdef int32_t tag_by_kind(self, const uint32_t* chars, Span word) noexcept nogil
    cdef void tag_run(
        self, const uint32_t* chars, const Span* words, Py_ssize_t n, int32_t* tags
    ) noexcept nogil
    cdef void score_word(
        self, const uint32_t* chars, Span word, float* scores
    ) noexcept nogil

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from .characters cimport Text
from .trie cimport Trie


@cython.final
cdef class Simplifier:
    # Each character's Simplified form, or 0, and whether `words` must confirm it.
    cdef uint16_t forms[0x10000]
    cdef uint8_t is_doubtful[0x10000]
    cdef Trie words

    cdef void simplify(self, Text text) noexcept nogil
    cdef int64_t commonest_word_at(self, Text text, Py_ssize_t at) noexcept nogil

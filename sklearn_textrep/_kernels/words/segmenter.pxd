cimport cython
from libc.stdint cimport uint32_t

from .characters cimport Text
from ..core.support cimport Buffer
from .trie cimport Trie


cdef enum:
    # A character's place in its word.
    BEGIN, MIDDLE, END, SINGLE

cdef enum:
    FIRST_HAN = 0x4E00
    N_HAN = 0x9FD5 - 0x4E00 + 1


@cython.final
cdef class Segmenter:
    cdef Trie words
    cdef Trie split_words
    cdef double log_total
    cdef bint hmm
    cdef double start[4]
    cdef double transition[4][4]
    cdef Buffer[double] emission

    cdef int cut(self, Text text) except -1 nogil
    cdef int find_pairs(self, Text text) except -1 nogil
    cdef int cut_block(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil
    cdef void choose_word(self, Text text, Py_ssize_t at, Py_ssize_t end) noexcept nogil
    cdef int cut_leftover(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil
    cdef int cut_by_hmm(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil
    cdef int add_guess(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil

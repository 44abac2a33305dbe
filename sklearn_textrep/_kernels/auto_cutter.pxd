cimport cython
from libc.stdint cimport uint8_t

from .characters cimport Text
from .segmenter cimport Segmenter
from .support cimport Buffer, Span
from .trie cimport Trie


cdef enum:
    # Classes of ASCII characters. A phrase can only occur in ASCII text where a
    # BEFORE_HINT character is followed by a HINT character.
    IN_TOKEN = 1
    BEFORE_HINT = 2
    HINT = 4


cdef struct Match:
    Span span
    double log_frequency
    bint chosen


@cython.final
cdef class AutoCutter:
    cdef Segmenter segmenter
    cdef Trie phrases
    cdef bint keep_symbols
    cdef uint8_t hints[128]

    cdef int cut(self, Text text) except -1 nogil
    cdef int find_phrases(self, Text text, Buffer[Match]& matches) except -1 nogil
    cdef int choose_phrases(
        self, Text text, Span region, Match* matches, Py_ssize_t n_matches
    ) except -1 nogil
    cdef int cut_between(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil

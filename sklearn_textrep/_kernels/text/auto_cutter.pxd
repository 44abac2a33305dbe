cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ..words.characters cimport Text
from ..words.segmenter cimport Segmenter
from ..core.support cimport Buffer, Span
from .tokens cimport Tokens
from ..words.trie cimport Trie


cdef enum:
    N_ANCHORS = 1024  # Below the Han characters: find_phrases needs them in one slot.

cdef struct Match:
    Span span
    double log_frequency
    bint chosen


@cython.final
cdef class AutoCutter:
    cdef Segmenter segmenter
    cdef Trie phrases
    cdef Trie after_numbers
    # A phrase's anchor is its first character that is not Han. For each character,
    # the most that a phrase has up to it as its anchor. The last stands for the rest.
    cdef uint32_t reach[N_ANCHORS]
    cdef bint keep_symbols, keeps_whole, has_ascii_path
    cdef uint32_t joins
    cdef object find_whole
    # A phrase can only occur in ASCII text at a hint: one of `hint_symbols` that
    # follows a byte for which `follows[symbol][byte]` is set.
    cdef Buffer[uint8_t] hint_symbols
    cdef uint8_t follows[128][128]
    # The whitespace that is in no phrase.
    cdef uint8_t separates[128]

    cdef int cut(self, Text text) except -1 nogil
    cdef int cut_ascii(self, Tokens tokens, Text scratch) except -1 nogil
    cdef int cut_plainly(self, Tokens tokens, Span part) except -1 nogil
    cdef int split_after_numbers(self, Text text) except -1 nogil
    cdef int find_phrases(self, Text text, Buffer[Match]& matches) except -1 nogil
    cdef int match_phrases(
        self, Text text, Py_ssize_t start, Buffer[Match]& matches
    ) except -1 nogil
    cdef int choose_phrases(
        self, Text text, Span region, Match* matches, Py_ssize_t n_matches
    ) except -1 nogil
    cdef int cut_between(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil

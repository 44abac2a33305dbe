cimport cython
from libc.stdint cimport int32_t, uint8_t

from ..core.support cimport Buffer, Span
from .term_table cimport TermTable
from .tokens cimport Tokens


cdef enum Family:
    WORDS, PHRASES, CHARACTERS, UNSPACED_CHARACTERS, SUBWORDS, SPACED_SUBWORDS,
    HYPHENATED

cdef enum:
    LONGEST_PREFIX = 8

cdef struct Grams:
    Family family
    Py_ssize_t shortest
    Py_ssize_t longest
    uint8_t prefix[LONGEST_PREFIX]
    Py_ssize_t prefix_length


cdef Grams read_grams(description) except *


@cython.final
cdef class WordCache:
    cdef TermTable words
    # Word i has the grams ids[offsets[i]:offsets[i + 1]].
    cdef Buffer[Py_ssize_t] offsets
    cdef Buffer[int32_t] ids


@cython.final
cdef class GramWriter:
    cdef TermTable table
    cdef bint grow
    cdef Tokens tokens
    cdef Buffer[int32_t] ids
    # The document, for error messages.
    cdef Py_ssize_t row
    # `write_unspaced` sees every character, so it can spare the search for subwords.
    cdef Py_ssize_t row_without_spaced_words
    cdef Py_ssize_t work_done
    cdef WordCache cache
    # If it `traces`, where each term comes from: its first and last token in the
    # families of whole tokens, and its bytes of the tokens' text in the others.
    cdef bint traces
    cdef Buffer[Span] origins
    # Working space: parts of the text, their ids, and where characters start.
    cdef Buffer[Span] parts
    cdef Buffer[int32_t] part_ids
    cdef Buffer[Py_ssize_t] places
    cdef Buffer[uint8_t] padded_word
    # Terms that wait to be looked up, so that short documents wait for memory together.
    cdef Buffer[uint8_t] spelt
    cdef Buffer[Span] waiting
    # The stretches of `ids` that are left open for them, and how many those hold.
    cdef Buffer[Span] gaps
    cdef Py_ssize_t n_in_gaps
    cdef Buffer[int32_t] found

    cdef int write(self, const Grams* grams) except -1 nogil
    cdef int write_runs(self, const Grams* grams) except -1 nogil
    cdef int write_phrases(self, const Grams* grams) except -1 nogil
    cdef int write_hyphenated(self) except -1 nogil
    cdef int write_unspaced(self, const Grams* grams) except -1 nogil
    cdef int write_subwords(self, const Grams* grams) except -1 nogil
    cdef int find_spaced_words(self) except -1 nogil
    cdef int cut_word(
        self, const Grams* grams, Span word, bint for_cache
    ) except -1 nogil
    cdef int spell(
        self, const Grams* grams, const uint8_t* text, Py_ssize_t shortest,
        bint for_cache,
    ) except -1 nogil
    cdef int write_spans(
        self, const Grams* grams, const Span* spans, Py_ssize_t n
    ) except -1 nogil
    cdef int leave_gap(self) except -1 nogil
    cdef int fill_gaps(self) except -1 nogil
    cdef int look_up_waiting(self, Buffer[int32_t]& ids) except -1 nogil
    cdef int look_up(
        self, const uint8_t* text, const Span* spans, Py_ssize_t n_terms,
        Py_ssize_t width, Buffer[int32_t]& ids,
    ) except -1 nogil
    cdef int check_size(self, const Grams* grams, Py_ssize_t n_units) except -1 nogil

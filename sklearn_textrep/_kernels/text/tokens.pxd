cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from ..words.characters cimport Text, View
from ..core.support cimport Buffer, Span, load64


cdef enum:
    BLOCK = 64  # Bytes of ASCII classified at once.

cdef enum AsciiRule:
    # A token is a run of...
    NOT_SPACES
    TWO_WORD_CHARACTERS
    WORD_CHARACTERS_AND_DECIMALS


cdef inline uint64_t bits_of(const uint8_t* flags) noexcept nogil:
    """Pack BLOCK bytes, each 0 or 1, into as many bits."""
    cdef uint64_t bits = 0
    cdef Py_ssize_t i
    for i in range(BLOCK // 8):
        # The product's top byte collects the low bit of each of eight bytes.
        bits |= (load64(flags + 8 * i) * 0x0102040810204080ULL) >> 56 << 8 * i
    return bits


@cython.final
cdef class Tokens:
    cdef Buffer[uint8_t] text
    cdef Buffer[Span] spans
    cdef Text scratch
    cdef Buffer[uint8_t] joined
    cdef Buffer[Py_ssize_t] positions
    cdef Buffer[int32_t] stop_ids

    cdef int add(self, View token, bint lowercase) except -1 nogil
    cdef int append(self, View part, bint lowercase) except -1 nogil
    cdef int encode(self, Text text) except -1 nogil
    cdef int read_cuts(self, Text text) except -1 nogil
    cdef int read_cuts_lowercased(self, Text text) except -1 nogil
    cdef int read_characters(self, Text text) except -1 nogil
    cdef int load_ascii(self, View view, bint lowercase) except -1 nogil
    cdef void fold_backticks(self) noexcept nogil
    cdef int cut_ascii(self, Span part, AsciiRule rule) except -1 nogil
    cdef int cut_ascii_words(
        self, Span part, uint32_t joins, bint keeps_symbols
    ) except -1 nogil
    cdef bint is_break(self, Py_ssize_t i) noexcept nogil
    cdef int join(self) except -1 nogil

"""The lines of an ARPA file that hold n-grams, as word ids and numbers.

It holds the GIL for a block at a time, as Python's float reads the unusual numbers.
"""

cimport cython
from libc.math cimport ldexp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from ..core.support cimport Buffer, Span, filled, lowest_bit
from ..text.term_table cimport PADDING, TermTable
from ..text.tokens cimport BLOCK, bits_of

import numpy as np


cdef enum:
    MOST_DIGITS = 19  # Any integer of so many digits fits in 64 bits.

cdef uint64_t POWERS_OF_TEN[MOST_DIGITS + 1]
POWERS_OF_TEN[:] = [int("1" + "0" * power) for power in range(MOST_DIGITS + 1)]


cdef inline uint8_t is_separator(uint8_t byte) noexcept:
    return (byte == b" ") | (byte == b"\t") | (byte == b"\n")


cdef inline int read_number(const uint8_t* text, Span field, double* value) except -1:
    """Read a field as Python's float does. Tell whether it is a number."""
    cdef bint is_negative = text[field.start] == b"-"
    cdef Py_ssize_t at = field.start + is_negative, n_decimals = 0
    cdef uint64_t digits = 0
    cdef Py_ssize_t n_digits = read_digits(text + at, &digits)
    at += n_digits
    if text[at] == b".":
        n_decimals = read_digits(text + at + 1, &digits)
        at += 1 + n_decimals
    if at == field.end and 0 < n_digits + n_decimals <= MOST_DIGITS:
        value[0] = nearest_double(digits, n_decimals) * (1 - 2 * is_negative)
        return True
    try:  # It has an exponent, say, or is "-inf".
        value[0] = float((<const char*>text)[field.start:field.end].decode("utf-8"))
    except ValueError:
        return False
    return True


cdef inline Py_ssize_t read_digits(const uint8_t* text, uint64_t* value) noexcept:
    """Append the digits that `text` starts with to `value`, and count them."""
    cdef Py_ssize_t n = 0
    while b"0" <= text[n] <= b"9":
        value[0] = 10 * value[0] + (text[n] - ord("0"))
        n += 1
    return n


cdef inline double nearest_double(uint64_t digits, int n_decimals) noexcept:
    """Give digits / 10 ** n_decimals, rounded only once."""
    if digits < <uint64_t>1 << 53:  # Then a double holds both exactly.
        return <double>digits / <double>POWERS_OF_TEN[n_decimals]
    # Long division by the power of 5, to at least two bits more than a double has.
    cdef uint64_t divisor = POWERS_OF_TEN[n_decimals] >> n_decimals
    cdef uint64_t quotient = digits // divisor, rest = digits % divisor
    cdef int exponent = -n_decimals
    while quotient < <uint64_t>1 << 54:
        quotient = quotient << 10 | (rest << 10) // divisor
        rest = (rest << 10) % divisor
        exponent -= 10
    # The last bit tells a quotient just above a tie from the tie itself.
    return ldexp(<double>(quotient | (rest != 0)), exponent)


@cython.final
cdef class LineReader:
    """Reads blocks of whole lines, each ended by LF. For one thread."""

    # All but the table are kept only so that their memory serves the next block.
    cdef TermTable table
    cdef Buffer[uint8_t] text
    cdef Buffer[Py_ssize_t] separators
    cdef Buffer[Span] fields, words
    cdef Buffer[int32_t] ids
    cdef Buffer[double] probabilities, backoffs
    cdef Buffer[int64_t] lines

    def __cinit__(self, TermTable table not None):
        self.table = table

    def read(self, const uint8_t[::1] block, Py_ssize_t n):
        """Read up to the first line that is neither blank nor shaped as an n-gram.

        Gives each n-gram's ids, log-probability, back-off weight and line, the first
        line being 1. Then how many lines and bytes were read. The words of 1-grams are
        added to the table. Any other word that is not in it has the id -1.
        """
        cdef Py_ssize_t i, end, start = 0, n_lines = 0, n_bytes = 0
        self.load(block)
        self.fields.size = self.words.size = 0
        self.probabilities.size = self.backoffs.size = self.lines.size = 0
        for i in range(self.separators.size):
            end = self.separators.data[i]
            if start < end:
                self.fields.push(Span(start, end))
            start = end + 1
            if self.text.data[end] == b"\n":
                if self.fields.size:
                    if not self.add_ngram(n):
                        break
                    self.lines.push(n_lines + 1)
                self.fields.size, n_lines, n_bytes = 0, n_lines + 1, start
        self.ids.resize(self.words.size)
        self.table.look_up(
            self.text.data, self.words.data, self.words.size, 1, n == 1, self.ids.data
        )
        return (
            filled(np.empty((self.lines.size, n), np.int32), self.ids.data),
            filled(np.empty(self.lines.size), self.probabilities.data),
            filled(np.empty(self.lines.size), self.backoffs.data),
            filled(np.empty(self.lines.size, np.int64), self.lines.data),
            n_lines,
            n_bytes,
        )

    cdef int load(self, const uint8_t[::1] block) except -1:
        """Copy a block in, and find its spaces, tabs and line ends."""
        cdef Py_ssize_t i, at = 0, n = 0, size = block.shape[0]
        cdef uint8_t flags[BLOCK]
        cdef uint64_t bits
        self.text.reserve(size + BLOCK + PADDING)
        self.separators.reserve(size)
        cdef uint8_t* text = self.text.data
        cdef Py_ssize_t* separators = self.separators.data
        if size:
            memcpy(text, &block[0], size)
        memset(text + size, 0, BLOCK + PADDING)
        while at < size:
            for i in range(BLOCK):  # With no branch, compilers do many bytes at once.
                flags[i] = is_separator(text[at + i])
            bits = bits_of(flags)
            while bits:
                separators[n] = at + lowest_bit(bits)
                n += 1
                bits &= bits - 1
            at += BLOCK
        self.separators.size = n
        return 0

    cdef inline int add_ngram(self, Py_ssize_t n) except -1:
        """Add the fields, if they are a number, n words and perhaps a number."""
        cdef const Span* fields = self.fields.data
        cdef double probability, backoff = 0
        cdef Py_ssize_t i
        if not n < self.fields.size <= n + 2:
            return False
        if not read_number(self.text.data, fields[0], &probability):
            return False
        if self.fields.size == n + 2:
            if not read_number(self.text.data, fields[n + 1], &backoff):
                return False
        self.probabilities.push(probability)
        self.backoffs.push(backoff)
        for i in range(1, n + 1):
            self.words.push(fields[i])
        return True

"""The hashing trick: a term's column and sign come from a hash of its bytes."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from ..core.support cimport check_offsets, poll

import numpy as np


cdef inline uint32_t rotate_left(uint32_t bits, int places) noexcept nogil:
    return bits << places | bits >> (32 - places)


cdef inline uint32_t scramble(uint32_t block) noexcept nogil:
    return rotate_left(block * 0xCC9E2D51U, 15) * 0x1B873593U


cdef inline uint32_t murmur3(const uint8_t* term, Py_ssize_t length) noexcept nogil:
    """Austin Appleby's MurmurHash3 of 32 bits, with the seed 0."""
    cdef uint32_t block, state = 0
    cdef Py_ssize_t i, n_left = length & 3
    for i in range(length // 4):
        memcpy(&block, term + 4 * i, 4)
        state = rotate_left(state ^ scramble(block), 13) * 5U + 0xE6546B64U
    block = 0
    for i in range(n_left):
        block = block << 8 | term[length - 1 - i]
    state ^= scramble(block) ^ <uint32_t>length
    state = (state ^ state >> 16) * 0x85EBCA6BU
    state = (state ^ state >> 13) * 0xC2B2AE35U
    return state ^ state >> 16


def hash_terms(const uint8_t[::1] text, const int64_t[::1] offsets, int32_t n_columns):
    """Give the columns of the packed terms with a positive hash, and of the others.

    Each of the two arrays has an item for every term, -1 if it is of the other sign.
    The column is the absolute value of the signed hash, modulo `n_columns`.
    """
    check_offsets(&offsets[0], offsets.shape[0], text.shape[0])
    if n_columns < 1:
        raise ValueError("The data is damaged: there are no columns to hash into.")
    cdef Py_ssize_t i, n_terms = offsets.shape[0] - 1, work_done = 0
    cdef uint32_t hashed, is_negative, size
    result = np.full((2, n_terms), -1, np.int32)
    cdef int32_t[:, ::1] columns = result
    with nogil:
        for i in range(n_terms):
            hashed = murmur3(&text[0] + offsets[i], offsets[i + 1] - offsets[i])
            is_negative = hashed >> 31
            size = -hashed if is_negative else hashed  # Unsigned, so 2**31 fits.
            columns[is_negative, i] = size % <uint32_t>n_columns
            poll(&work_done, 1)
    return result[0], result[1]


def subtract_rows(first, second):
    """Subtract counts, each given as (columns, counts, offsets) with sorted rows.

    An entry that comes to 0 stays, as it does in scikit-learn's hashing.
    """
    cdef const int32_t[::1] a_columns = first[0], a_counts = first[1]
    cdef const int32_t[::1] b_columns = second[0], b_counts = second[1]
    cdef const int64_t[::1] a_offsets = first[2], b_offsets = second[2]
    cdef Py_ssize_t a_size = min(a_columns.shape[0], a_counts.shape[0])
    cdef Py_ssize_t b_size = min(b_columns.shape[0], b_counts.shape[0])
    check_offsets(&a_offsets[0], a_offsets.shape[0], a_size)
    check_offsets(&b_offsets[0], b_offsets.shape[0], b_size)
    if a_offsets.shape[0] != b_offsets.shape[0]:
        raise ValueError("The data is damaged: its numbers of rows do not match.")

    result = [np.empty(a_size + b_size, np.int32) for _ in range(2)]
    new_offsets = np.zeros(a_offsets.shape[0], np.int64)
    cdef int32_t[::1] columns = result[0], counts = result[1]
    cdef int64_t[::1] ends = new_offsets
    cdef Py_ssize_t row, a, b, a_end, b_end, i, n = 0
    cdef int32_t a_column, b_column, takes_a, takes_b
    with nogil:
        for row in range(ends.shape[0] - 1):
            a, a_end = a_offsets[row], a_offsets[row + 1]
            b, b_end = b_offsets[row], b_offsets[row + 1]
            while a < a_end and b < b_end:
                # Which column is lower is a toss of a coin, so there is no branch.
                a_column, b_column = a_columns[a], b_columns[b]
                takes_a, takes_b = a_column <= b_column, b_column <= a_column
                columns[n] = min(a_column, b_column)
                counts[n] = takes_a * a_counts[a] - takes_b * b_counts[b]
                a, b, n = a + takes_a, b + takes_b, n + 1
            for i in range(a, a_end):
                columns[n], counts[n] = a_columns[i], a_counts[i]
                n += 1
            for i in range(b, b_end):
                columns[n], counts[n] = b_columns[i], -b_counts[i]
                n += 1
            ends[row + 1] = n
    return result[0][:n], result[1][:n], new_offsets

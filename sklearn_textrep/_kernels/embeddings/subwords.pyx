"""The buckets of words' character n-grams, as fastText's files number them."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from ..core.support cimport Buffer, check_offsets, filled, poll

import numpy as np

# Of the FNV-1a hash.
cdef uint32_t BASIS = 2166136261U
cdef uint32_t PRIME = 16777619U


def hash_subwords(
    const uint8_t[::1] text, const int64_t[::1] offsets, Py_ssize_t shortest,
    Py_ssize_t longest, int32_t n_buckets,
):
    """Give (buckets, offsets) for packed words, each taken between "<" and ">"."""
    check_offsets(&offsets[0], offsets.shape[0], text.shape[0])
    if n_buckets < 1:
        raise ValueError("The data is damaged: its subwords have no buckets.")
    cdef Buffer[int32_t] buckets
    cdef Buffer[int64_t] ends
    cdef Buffer[uint8_t] word
    cdef Py_ssize_t i, size, start, at, n, work_done = 0
    cdef uint32_t value
    with nogil:
        ends.push(0)
        for i in range(offsets.shape[0] - 1):
            size = offsets[i + 1] - offsets[i] + 2
            word.resize(size)
            word.data[0], word.data[size - 1] = ord("<"), ord(">")
            if size > 2:
                memcpy(word.data + 1, &text[offsets[i]], size - 2)
            for start in range(size):
                if continues(word.data[start]):
                    continue
                value, n = BASIS, 0
                for at in range(start, size):
                    # fastText takes the bytes as signed.
                    value = (value ^ <uint32_t><int8_t>word.data[at]) * PRIME
                    if at + 1 < size and continues(word.data[at + 1]):
                        continue
                    n += 1
                    if n > longest:
                        break
                    # A bracket alone is no subword.
                    if n >= shortest and 0 < at and start < size - 1:
                        buckets.push(value % <uint32_t>n_buckets)
            ends.push(buckets.size)
            poll(&work_done, size)
    return (
        filled(np.empty(buckets.size, np.int32), buckets.data),
        filled(np.empty(ends.size, np.int64), ends.data),
    )


cdef inline bint continues(uint8_t byte) noexcept nogil:
    return byte & 0xC0 == 0x80

"""Sort the entries of each row by their columns.

An entry is sorted as one key of 31 bits: its column, and below that its count less one.
A count too large for those bits takes several keys, which are added up like repeats.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uintptr_t
from libc.string cimport memset

from ..core.support cimport FAR_AHEAD, Buffer, address_of, check_offsets, poll, prefetch

import numpy as np


cdef extern from "counting/sorting_network.h" namespace "textrep" nogil:
    void sort_by_network(int32_t* keys, size_t n_keys) noexcept

cdef enum:
    LONGEST_FOR_NETWORK = 1024  # From here on a radix sort is as quick.
    DIGIT_BITS = 11


def sort_rows(
    const int32_t[::1] ids,
    const int32_t[::1] counts,
    const int64_t[::1] offsets,
    const int32_t[::1] column_of,
):
    """Turn rows of term ids into (columns, counts, offsets), sorted within each row.

    Without `counts`, each id is one occurrence. Without `column_of`, an id is its
    column. Repeats are added up, and entries in the column -1 are left out.
    """
    check_offsets(&offsets[0], offsets.shape[0], ids.shape[0])
    cdef const int32_t* weights = NULL
    if counts is not None:
        weights = &counts[0]
        if counts.shape[0] != ids.shape[0]:
            refuse()
    cdef const int32_t* columns = &ids[0]
    cdef Py_ssize_t n_rows = offsets.shape[0] - 1, row, start, size, n, work_done = 0
    cdef Buffer[int32_t] space, spare
    cdef int32_t* keys
    cdef int shift

    result = [np.empty(ids.shape[0], np.int32) for _ in range(2)]
    new_offsets = np.zeros(n_rows + 1, np.int64)
    cdef int32_t* out_columns = <int32_t*>address_of(result[0])
    cdef int32_t* out_counts = <int32_t*>address_of(result[1])
    cdef int64_t* ends = <int64_t*>address_of(new_offsets)
    cdef bint is_mapped = column_of is not None
    with nogil:
        if is_mapped:  # A row is read from there before its entries are written.
            find_columns(ids, column_of, out_columns)
            columns = out_columns
        shift = spare_bits(columns, ids.shape[0])
        for row in range(n_rows):
            start, size = offsets[row], offsets[row + 1] - offsets[row]
            n = count_keys(weights + start, size, shift) if weights else size
            space.reserve(n + 16)
            keys = <int32_t*>((<uintptr_t>space.data + 31) & ~<uintptr_t>31)
            if weights:
                n = pack_counts(columns + start, weights + start, size, shift, keys)
            else:
                n = pack_ones(columns + start, size, shift, keys)
            if n <= LONGEST_FOR_NETWORK:
                sort_by_network(keys, n)
            else:
                spare.reserve(n)
                keys = sort_by_radix(keys, spare.data, n, shift, &work_done)
            start = ends[row]
            n = unpack(keys, n, shift, out_columns + start, out_counts + start)
            ends[row + 1] = start + n
            poll(&work_done, size)
    for array in result:
        array.resize(ends[n_rows], refcheck=False)
    return *result, new_offsets


cdef int refuse() except -1 with gil:
    raise ValueError("The data is damaged: its ids and counts do not match.")


cdef void find_columns(
    const int32_t[::1] ids, const int32_t[::1] column_of, int32_t* out
) noexcept nogil:
    cdef Py_ssize_t i, last = ids.shape[0] - 1
    for i in range(ids.shape[0]):
        prefetch(&column_of[0] + ids[min(i + FAR_AHEAD, last)])
        out[i] = column_of[ids[i]] if <uint32_t>ids[i] < column_of.shape[0] else -1


cdef int spare_bits(const int32_t* columns, Py_ssize_t n) noexcept nogil:
    """Count the bits of a key that no column needs."""
    cdef int32_t used = 1
    cdef Py_ssize_t i
    cdef int n_bits = 0
    for i in range(n):
        used |= max(columns[i], 0)
    while used >> n_bits:
        n_bits += 1
    return 31 - n_bits


cdef inline Py_ssize_t count_keys(
    const int32_t* counts, Py_ssize_t n, int shift
) except -1 nogil:
    cdef Py_ssize_t i, n_keys = n
    cdef bint damaged = False
    for i in range(n):
        damaged |= counts[i] < 1
        n_keys += (<uint32_t>counts[i] - 1) >> shift
    return refuse() if damaged else n_keys


cdef inline Py_ssize_t pack_ones(
    const int32_t* columns, Py_ssize_t n, int shift, int32_t* keys
) noexcept nogil:
    cdef Py_ssize_t i, n_keys = 0
    for i in range(n):
        keys[n_keys] = <uint32_t>columns[i] << shift
        n_keys += columns[i] >= 0
    return n_keys


cdef inline Py_ssize_t pack_counts(
    const int32_t* columns, const int32_t* counts, Py_ssize_t n, int shift,
    int32_t* keys,
) noexcept nogil:
    cdef Py_ssize_t i, n_keys = 0
    cdef int32_t column, count, most = 1 << shift
    for i in range(n):
        column, count = columns[i], counts[i]
        while count > most:
            keys[n_keys] = <uint32_t>column << shift | (most - 1)
            n_keys += column >= 0
            count -= most
        keys[n_keys] = <uint32_t>column << shift | (count - 1)
        n_keys += column >= 0
    return n_keys


cdef inline Py_ssize_t unpack(
    const int32_t* keys, Py_ssize_t n, int shift, int32_t* columns, int32_t* counts
) noexcept nogil:
    """Write an entry for each run of one column, and count them. It has no branch."""
    cdef Py_ssize_t i, last = -1
    cdef int32_t column, previous = -1, is_same
    cdef uint32_t total = 0, mask = (1 << shift) - 1
    for i in range(n):
        column = keys[i] >> shift
        is_same = column == previous
        last += 1 - is_same
        total = (total & -is_same) + (keys[i] & mask) + 1
        columns[last] = previous = column
        counts[last] = total
    return last + 1


cdef int32_t* sort_by_radix(
    int32_t* keys, int32_t* spare, Py_ssize_t n, int shift, Py_ssize_t* work_done
) except NULL nogil:
    """Sort by the bits from `shift` up. Gives whichever array holds the result."""
    cdef int n_digits = (31 - shift + DIGIT_BITS - 1) // DIGIT_BITS
    cdef int digit, width = (31 - shift + n_digits - 1) // n_digits
    for digit in range(n_digits):
        distribute(keys, spare, n, shift + digit * width, width)
        keys, spare = spare, keys
        poll(work_done, n)
    return keys


cdef void distribute(
    const int32_t* keys, int32_t* out, Py_ssize_t n, int shift, int width
) noexcept nogil:
    """Sort stably by `width` bits."""
    cdef uint32_t places[1 << DIGIT_BITS]
    cdef uint32_t digit, size, start = 0, mask = (1 << width) - 1
    cdef Py_ssize_t i
    cdef int32_t key
    memset(places, 0, sizeof(uint32_t) << width)
    for i in range(n):
        places[(keys[i] >> shift) & mask] += 1
    for digit in range(mask + 1):
        size = places[digit]
        places[digit] = start
        start += size
    for i in range(n):
        key = keys[i]
        digit = (key >> shift) & mask
        start = places[digit]
        places[digit] = start + 1
        out[start] = key

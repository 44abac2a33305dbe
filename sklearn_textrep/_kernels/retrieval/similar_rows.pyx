"""Groups of sparse rows that are close to their first, without trying every pair.

From the first column that two rows share, their dot product is at most the product of
what is left of their lengths. So only the start of each row needs to be indexed, and
that start is short and selective if the rare columns come first. This is the L2 prefix
filter of all-pairs similarity search, and it misses no pair.
"""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

from ..core.support cimport Buffer, check_offsets, filled, poll

import numpy as np


cdef struct Indexed:
    int32_t row
    # The row's length from this column on.
    float rest

# More than the rounding of a float.
cdef double SLACK = 1e-6


def group_similar(
    const double[::1] values, const int32_t[::1] columns, const int64_t[::1] offsets,
    Py_ssize_t n_columns, double least,
):
    """Give each row the first row of its group. Rows are sorted, and of length 1.

    A row joins the earliest first with which its cosine is `least`, or is itself one.
    """
    check_offsets(&offsets[0], offsets.shape[0], min(values.shape[0], columns.shape[0]))
    cdef Py_ssize_t n_rows = offsets.shape[0] - 1, row, other, i, k, work_done = 0
    cdef Buffer[float] rests
    cdef Buffer[int64_t] starts, ends
    cdef Buffer[Indexed] index
    cdef Buffer[int32_t] firsts, last_tried
    cdef Buffer[double] dense
    cdef double total
    cdef int32_t column, first
    for i in range(columns.shape[0]):
        if not 0 <= columns[i] < n_columns:
            raise ValueError("The data is damaged: its index is not valid.")
    with nogil:
        rests.resize(values.shape[0])
        starts.resize_zeroed(n_columns + 1)
        for row in range(n_rows):
            total = 0
            for i in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
                total += values[i] * values[i]
                rests.data[i] = sqrt(total) + SLACK
                starts.data[columns[i] + 1] += rests.data[i] >= least
        for column in range(n_columns):
            ends.push(starts.data[column])
            starts.data[column + 1] += starts.data[column]
        index.resize(starts.data[n_columns])
        dense.resize_zeroed(n_columns)

        # Only the firsts are indexed, so nothing chains.
        for row in range(n_rows):
            first = row
            last_tried.push(row)
            for i in range(offsets[row], offsets[row + 1]):
                dense.data[columns[i]] = values[i]
            for i in range(offsets[row], offsets[row + 1]):
                if not rests.data[i] >= least:
                    break
                column = columns[i]
                poll(&work_done, 1 + ends.data[column] - starts.data[column])
                for k in range(starts.data[column], ends.data[column]):
                    other = index.data[k].row
                    if other >= first:
                        break
                    if (
                        rests.data[i] * index.data[k].rest >= least
                        and last_tried.data[other] != row
                    ):
                        last_tried.data[other] = row
                        if dot(dense.data, values, columns, offsets, other) >= least:
                            first = other
            firsts.push(first)
            for i in range(offsets[row], offsets[row + 1]):
                column = columns[i]
                dense.data[column] = 0
                if first == row and rests.data[i] >= least:
                    index.data[ends.data[column]] = Indexed(row, rests.data[i])
                    ends.data[column] += 1
    return filled(np.empty(n_rows, np.int32), firsts.data)


cdef inline double dot(
    const double* dense, const double[::1] values, const int32_t[::1] columns,
    const int64_t[::1] offsets, Py_ssize_t row,
) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(offsets[row], offsets[row + 1]):
        total += dense[columns[i]] * values[i]
    return total

"""Groups of sparse rows whose cosines reach a threshold, without trying every pair.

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
    # How many entries up to this one are of one group, so that they can be skipped.
    int32_t run

# More than the rounding of a float.
cdef double SLACK = 1e-6


def group_similar(
    const double[::1] values, const int32_t[::1] columns, const int64_t[::1] offsets,
    Py_ssize_t n_columns, double least,
):
    """Give each row the first row of its group. Rows are sorted, and of length 1."""
    check_offsets(&offsets[0], offsets.shape[0], min(values.shape[0], columns.shape[0]))
    cdef Py_ssize_t n_rows = offsets.shape[0] - 1, row, other, i, k, work_done = 0
    cdef Buffer[float] rests
    cdef Buffer[int64_t] starts, ends
    cdef Buffer[Indexed] index
    cdef Buffer[int32_t] parents, last_tried
    cdef Buffer[double] dense
    cdef double total
    cdef bint is_near
    cdef int32_t column, run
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

        # Each row is tried against the rows before it, and then joins the index.
        for row in range(n_rows):
            parents.push(row)
            last_tried.push(row)
            for i in range(offsets[row], offsets[row + 1]):
                dense.data[columns[i]] = values[i]
            for i in range(offsets[row], offsets[row + 1]):
                if not rests.data[i] >= least:
                    break
                column = columns[i]
                k = ends.data[column] - 1
                while k >= starts.data[column]:
                    other = index.data[k].row
                    poll(&work_done, 1)
                    is_near = rests.data[i] * index.data[k].rest >= least
                    if (is_near or index.data[k].run > 1) and (
                        root(parents.data, other) == root(parents.data, row)
                    ):
                        k -= index.data[k].run
                        continue
                    if is_near and last_tried.data[other] != row:
                        last_tried.data[other] = row
                        if dot(dense.data, values, columns, offsets, other) >= least:
                            join(parents.data, row, other)
                    k -= 1
                k, run = ends.data[column] - 1, 1
                if k >= starts.data[column] and (
                    root(parents.data, index.data[k].row) == root(parents.data, row)
                ):
                    run += index.data[k].run
                index.data[k + 1] = Indexed(row, rests.data[i], run)
                ends.data[column] += 1
            for i in range(offsets[row], offsets[row + 1]):
                dense.data[columns[i]] = 0
        for row in range(n_rows):
            parents.data[row] = root(parents.data, row)
    return filled(np.empty(n_rows, np.int32), parents.data)


cdef inline double dot(
    const double* dense, const double[::1] values, const int32_t[::1] columns,
    const int64_t[::1] offsets, Py_ssize_t row,
) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(offsets[row], offsets[row + 1]):
        total += dense[columns[i]] * values[i]
    return total


cdef inline int32_t root(int32_t* parents, int32_t row) noexcept nogil:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


cdef inline void join(int32_t* parents, int32_t one, int32_t other) noexcept nogil:
    one, other = root(parents, one), root(parents, other)
    parents[max(one, other)] = min(one, other)

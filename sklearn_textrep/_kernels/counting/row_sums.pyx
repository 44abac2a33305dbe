"""Add up groups of sparse rows, such as each class's documents, and compare them."""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint32_t

from ..core.memory cimport owning
from ..core.support cimport FAR_AHEAD, Buffer, check_offsets, filled, poll, prefetch

import numpy as np


cdef enum:
    N_SMALL = 32  # Most counts are below this, and their logarithms are looked up.

cdef struct Sums:
    double x
    double x_log_x

cdef struct Row:
    const int32_t* columns
    const uint32_t* counts  # NULL if each is 1.
    Py_ssize_t size


def sum_rows(
    blocks, const int64_t[::1] members, const int64_t[::1] groups, Py_ssize_t n_columns
):
    """Give (columns, counts, offsets) with a row for each group, its columns unsorted.

    `blocks` are (columns, counts or None, offsets), whose rows are numbered in turn.
    Group g is the rows members[groups[g]:groups[g + 1]].
    """
    cdef Buffer[Row] rows
    blocks = tuple(blocks)  # Keeps the arrays alive.
    for block_columns, block_counts, block_offsets in blocks:
        add_rows(rows, block_columns, block_counts, block_offsets)
    check_offsets(&groups[0], groups.shape[0], members.shape[0])
    cdef Buffer[uint32_t] sums, counts
    cdef Buffer[int32_t] columns
    cdef Buffer[int64_t] ends
    cdef Py_ssize_t group, i, n_new, work_done = 0
    cdef Row row
    with nogil:
        sums.resize_zeroed(n_columns)
        ends.push(0)
        for group in range(groups.shape[0] - 1):
            for i in range(groups[group], groups[group + 1]):
                if not 0 <= members[i] < rows.size:
                    refuse()
                row = rows.data[members[i]]
                columns.reserve(columns.size + row.size)
                n_new = add_row(row, sums.data, n_columns, columns.data + columns.size)
                if n_new < 0:
                    refuse()
                columns.size += n_new
                poll(&work_done, row.size)
            counts.resize(columns.size)
            for i in range(ends.data[group], columns.size):
                counts.data[i] = sums.data[columns.data[i]]
                sums.data[columns.data[i]] = 0
            ends.push(columns.size)
    cdef Py_ssize_t n_entries = columns.size
    return (
        owning(columns.release(), n_entries, np.int32),
        owning(counts.release(), n_entries, np.uint32),
        filled(np.empty(ends.size, np.int64), ends.data),
    )


def entropies(
    const int32_t[::1] columns, const uint32_t[::1] counts, const int64_t[::1] offsets,
    const double[::1] scales, double share, Py_ssize_t n_columns,
):
    """Give the entropy of each column over the rows, which number 1 / `share`.

    A cell is x = its count * its row's scale + share, also where it has no entry.
    Then the entropy is ln(sum(x)) - sum(x ln x) / sum(x).
    """
    check_offsets(&offsets[0], offsets.shape[0], columns.shape[0])
    if counts.shape[0] != columns.shape[0] or scales.shape[0] != offsets.shape[0] - 1:
        refuse()
    cdef Buffer[Sums] sums  # Above those of a column with no entry.
    cdef Sums small[N_SMALL]
    cdef Sums cell
    cdef Py_ssize_t row, i, last = columns.shape[0] - 1
    cdef double total, log_share = log(share)
    result = np.empty(n_columns)
    cdef double[::1] entropy = result
    with nogil:
        sums.resize_zeroed(n_columns)
        for row in range(scales.shape[0]):
            for i in range(N_SMALL):
                small[i] = above_absent(i * scales[row], share)
            for i in range(offsets[row], offsets[row + 1]):
                prefetch(sums.data + columns[min(i + FAR_AHEAD, last)])
                if not 0 <= columns[i] < n_columns:
                    refuse()
                if counts[i] < N_SMALL:
                    cell = small[counts[i]]
                else:
                    cell = above_absent(counts[i] * scales[row], share)
                sums.data[columns[i]].x += cell.x
                sums.data[columns[i]].x_log_x += cell.x_log_x
        for i in range(n_columns):
            total = sums.data[i].x + 1
            entropy[i] = log(total) - (sums.data[i].x_log_x + log_share) / total
    return result


cdef inline Sums above_absent(double count, double share) noexcept nogil:
    return Sums(count, (count + share) * log(count + share) - share * log(share))


cdef int add_rows(
    Buffer[Row]& rows, const int32_t[::1] columns, const uint32_t[::1] counts,
    const int64_t[::1] offsets,
) except -1:
    cdef Py_ssize_t i
    cdef Row row
    check_offsets(&offsets[0], offsets.shape[0], columns.shape[0])
    if counts is not None and counts.shape[0] != columns.shape[0]:
        refuse()
    for i in range(offsets.shape[0] - 1):
        row = Row(&columns[0] + offsets[i], NULL, offsets[i + 1] - offsets[i])
        if counts is not None:
            row.counts = &counts[0] + offsets[i]
        rows.push(row)
    return 0


cdef Py_ssize_t add_row(
    Row row, uint32_t* totals, size_t n_columns, int32_t* found
) noexcept nogil:
    """Add a row to `totals`, and note the columns that it is the first to have.

    Gives how many those are, or -1 if a column is outside `totals`.
    """
    cdef Py_ssize_t i, n_found = 0
    cdef int32_t column
    cdef uint32_t total
    for i in range(row.size):
        prefetch(totals + row.columns[i])
    for i in range(row.size):
        column = row.columns[i]
        if <size_t>column >= n_columns:
            return -1
        total = totals[column]
        totals[column] = total + (1 if row.counts == NULL else row.counts[i])
        found[n_found] = column
        n_found += total == 0
    return n_found


cdef int refuse() except -1 with gil:
    raise ValueError("The data is damaged: its counts by class do not fit its terms.")

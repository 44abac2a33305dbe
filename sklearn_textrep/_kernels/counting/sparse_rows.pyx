"""Scale the entries of a CSR matrix."""

from cython cimport floating
from libc.math cimport fabs, log, sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t

from ..core.support cimport FAR_AHEAD, check_offsets, prefetch

import numpy as np


cdef enum:
    N_SMALL = 256

# 1 + ln(count) for the small counts, which is quicker looked up.
cdef double SUBLINEAR[N_SMALL]
SUBLINEAR[:] = [1 + log(count) if count else 0 for count in range(N_SMALL)]


def scale_columns(
    floating[::1] values, const int32_t[::1] columns, const floating[::1] factors
):
    """Multiply each value by its column's factor, in place."""
    cdef Py_ssize_t i, last = values.shape[0] - 1
    cdef bint damaged = columns.shape[0] != values.shape[0]
    with nogil:
        for i in range(0 if damaged else values.shape[0]):
            if not 0 <= columns[i] < factors.shape[0]:
                damaged = True
                break
            prefetch(&factors[0] + columns[min(i + FAR_AHEAD, last)])
            values[i] *= factors[columns[i]]
    if damaged:
        raise ValueError("The data is damaged: its weights do not match its columns.")


def scale_counts(
    const int32_t[::1] counts, const int32_t[::1] columns, const floating[::1] factors
):
    """Give 1 + ln(count) times the column's factor, for each entry."""
    cdef Py_ssize_t i, last = counts.shape[0] - 1
    cdef bint damaged = columns.shape[0] != counts.shape[0]
    cdef uint32_t count
    cdef floating tf
    result = np.empty(counts.shape[0], np.float32 if floating is float else np.float64)
    cdef floating[::1] values = result
    with nogil:
        for i in range(0 if damaged else counts.shape[0]):
            if not 0 <= columns[i] < factors.shape[0]:
                damaged = True
                break
            prefetch(&factors[0] + columns[min(i + FAR_AHEAD, last)])
            count = counts[i]
            tf = SUBLINEAR[count] if count < N_SMALL else 1 + log(count)
            values[i] = tf * factors[columns[i]]
    if damaged:
        raise ValueError("The data is damaged: its weights do not match its columns.")
    return result


def normalize_rows(floating[::1] values, const int64_t[::1] offsets, bint euclidean):
    """Divide each row by its L2 or L1 norm, in place. A row of zeros stays."""
    check_offsets(&offsets[0], offsets.shape[0], values.shape[0])
    cdef Py_ssize_t row, i
    cdef double norm
    with nogil:
        for row in range(offsets.shape[0] - 1):
            norm = 0
            for i in range(offsets[row], offsets[row + 1]):
                norm += values[i] * values[i] if euclidean else fabs(values[i])
            if euclidean:
                norm = sqrt(norm)
            if norm:
                for i in range(offsets[row], offsets[row + 1]):
                    values[i] /= norm


def normalize_by_sign(floating[::1] values, const int64_t[::1] offsets):
    """Scale a row's positive and its negative values to equal lengths, in place.

    The row then has length 1, and no negative value.
    """
    check_offsets(&offsets[0], offsets.shape[0], values.shape[0])
    cdef Py_ssize_t row, i
    cdef double value, positive, negative, n_blocks
    with nogil:
        for row in range(offsets.shape[0] - 1):
            positive = negative = 0
            for i in range(offsets[row], offsets[row + 1]):
                value = values[i]
                positive += value * max(value, 0.0)
                negative += value * min(value, 0.0)
            n_blocks = (positive > 0) + (negative > 0)
            positive = 1 / sqrt(positive * n_blocks) if positive else 0
            negative = -1 / sqrt(negative * n_blocks) if negative else 0
            for i in range(offsets[row], offsets[row + 1]):
                value = values[i]
                values[i] = max(value, 0.0) * positive + min(value, 0.0) * negative

"""Dual coordinate descent for linear SVMs with the squared hinge loss.

This is Algorithm 1 of Hsieh et al., "A Dual Coordinate Descent Method for Large-scale
Linear SVM" (2008), for many SVMs on the same rows at once. A term's weights in all of
them are adjacent, so one cache miss serves them all.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int8_t, int32_t, int64_t

from ..core.support cimport Buffer, check_offsets, poll, prefetch

import numpy as np

cdef enum:
    AHEAD = 12  # Terms whose weights are fetched before they are needed.


cdef struct Row:
    const float* values
    const int32_t* terms
    Py_ssize_t size


@cython.final
cdef class SparseRows:
    """A CSR matrix whose indices have been checked."""

    cdef const float[::1] values
    cdef const int32_t[::1] terms
    cdef const int64_t[::1] offsets
    cdef readonly Py_ssize_t n_rows, n_terms

    def __cinit__(self, values, terms, offsets, Py_ssize_t n_terms):
        cdef Py_ssize_t j, n_entries = min(len(values), len(terms))
        cdef bint is_sound = True
        self.values, self.terms, self.offsets = values, terms, offsets
        self.n_rows, self.n_terms = len(offsets) - 1, n_terms
        check_offsets(&self.offsets[0], len(offsets), n_entries)
        for j in range(n_entries):
            is_sound &= 0 <= self.terms[j] < n_terms
        if not is_sound:
            raise ValueError("The data is damaged: a term lies outside the matrix.")

    cdef inline Row row(self, Py_ssize_t i) noexcept nogil:
        cdef int64_t start = self.offsets[i]
        return Row(&self.values[start], &self.terms[start], self.offsets[i + 1] - start)

    cdef inline void fetch(self, Py_ssize_t i) noexcept nogil:
        """Rows come in a random order, which the processor cannot foresee."""
        cdef Py_ssize_t j
        for j in range(self.offsets[i], self.offsets[i + 1], 16):
            prefetch(&self.values[j])
            prefetch(&self.terms[j])

    cdef check_fits(self, const float[:, ::1] by_term, const float[:, ::1] by_row):
        if (by_term.shape[0], by_row.shape[0], by_row.shape[1]) != (
            self.n_terms, self.n_rows, by_term.shape[1]
        ):
            raise ValueError("The data is damaged: the weights do not fit the rows.")

    def add_scores(self, const float[:, ::1] weights, float[:, ::1] scores):
        """scores += X @ weights"""
        cdef Py_ssize_t i, width = weights.shape[1], work_done = 0
        self.check_fits(weights, scores)
        with nogil:
            for i in range(self.n_rows):
                add_dot(self.row(i), &weights[0, 0], width, &scores[i, 0])
                poll(&work_done, self.row(i).size * width)

    def add_weights(self, const float[:, ::1] steps, float[:, ::1] weights):
        """weights += X.T @ steps"""
        cdef Py_ssize_t i, width = weights.shape[1], work_done = 0
        cdef Buffer[int32_t] moving
        self.check_fits(weights, steps)
        moving.reserve(width)
        with nogil:
            for i in range(self.n_rows):
                move(self.row(i), &steps[i, 0], width, &weights[0, 0], moving.data)
                poll(&work_done, self.row(i).size * width)

    def without_lone_terms(self):
        """Give the rows without the terms that only one of them has.

        Term 0 is the intercept's constant, and the others follow as first seen. Also
        give each row's sum of squares, of the entries that stay and of those that go.
        """
        cdef Py_ssize_t i, j, n_kept = 0, n_terms = 1, work_done = 0
        cdef int32_t term
        cdef Row x
        cdef int32_t[::1] n_holders = np.zeros(self.n_terms, np.int32)
        cdef int32_t[::1] numbers = np.zeros(self.n_terms, np.int32)  # 0 is none yet.
        cdef Py_ssize_t most = self.offsets[self.n_rows] + self.n_rows
        cdef float[::1] values = np.empty(most, np.float32)
        cdef int32_t[::1] terms = np.empty(most, np.int32)
        cdef int64_t[::1] offsets = np.zeros(self.n_rows + 1, np.int64)
        cdef double[::1] kept = np.ones(self.n_rows), lone = np.zeros(self.n_rows)
        with nogil:
            for j in range(self.offsets[0], self.offsets[self.n_rows]):
                n_holders[self.terms[j]] += 1
            for i in range(self.n_rows):
                x = self.row(i)
                values[n_kept], terms[n_kept] = 1, 0
                n_kept += 1
                for j in range(x.size):
                    prefetch(&numbers[x.terms[min(j + AHEAD, x.size - 1)]])
                    term = x.terms[j]
                    if n_holders[term] == 1:
                        lone[i] += x.values[j] * x.values[j]
                        continue
                    if numbers[term] == 0:
                        numbers[term] = n_terms
                        n_terms += 1
                    kept[i] += x.values[j] * x.values[j]
                    values[n_kept], terms[n_kept] = x.values[j], numbers[term]
                    n_kept += 1
                offsets[i + 1] = n_kept
                poll(&work_done, x.size)
        rows = SparseRows(values[:n_kept], terms[:n_kept], offsets, n_terms)
        return rows, np.asarray(kept), np.asarray(lone)


def descend(
    SparseRows X, const int64_t[::1] order, const int8_t[:, ::1] labels,
    const double[::1] squares, const double[:, ::1] diagonal, float[:, ::1] alphas,
    float[:, ::1] weights, float[::1] slack,
):
    """Take a step for each row in `order`, and give the largest projected gradient.

    Labels are 1 or -1, or 0 where an SVM does not learn from a row. `diagonal` is the
    paper's D, for a row's labels of -1 and of 1. `slack` gets how far each row lies
    outside its nearest margin. Throughout, weights = X.T @ (alphas * labels).
    """
    cdef Py_ssize_t i, k, place, width = weights.shape[1], work_done = 0
    cdef double y, D, alpha, gradient, largest = 0
    cdef Buffer[float] scores, steps
    cdef Buffer[int32_t] moving
    X.check_fits(weights, alphas)
    sizes = {labels.shape[0], squares.shape[0], diagonal.shape[0], slack.shape[0]}
    if sizes != {X.n_rows} or (labels.shape[1], diagonal.shape[1]) != (width, 2):
        raise ValueError("Each row needs its labels, its square and its diagonal.")
    if len(order) and not 0 <= np.min(order) <= np.max(order) < X.n_rows:
        raise ValueError("There is no such row.")
    scores.reserve(width)
    steps.reserve(width)
    moving.reserve(width)
    with nogil:
        for place in range(order.shape[0]):
            i = order[place]
            X.fetch(order[min(place + 1, order.shape[0] - 1)])
            for k in range(width):
                scores.data[k] = steps.data[k] = 0
            add_dot(X.row(i), &weights[0, 0], width, scores.data)
            slack[i] = INFINITY
            for k in range(width):
                y, alpha = labels[i, k], alphas[i, k]
                if y == 0:
                    continue
                D = diagonal[i, <int>(y > 0)]
                gradient = y * scores.data[k] - 1 + D * alpha
                if alpha == 0 and gradient >= 0:  # The projected gradient is 0.
                    slack[i] = min(slack[i], gradient)
                    continue
                slack[i], largest = 0, max(largest, fabs(gradient))
                alphas[i, k] = max(alpha - gradient / (squares[i] + D), 0.0)
                steps.data[k] = (alphas[i, k] - alpha) * y
            move(X.row(i), steps.data, width, &weights[0, 0], moving.data)
            poll(&work_done, X.row(i).size * width)
    return largest


cdef inline void add_dot(
    Row x, const float* weights, Py_ssize_t width, float* scores
) noexcept nogil:
    """Terms go four at a time, as each addition to a score must wait for the last."""
    cdef Py_ssize_t j, k, n, ahead, n_in_fours = x.size - x.size % 4
    cdef float v[4]  # Their values, and their weights.
    cdef const float* w[4]
    for j in range(0, n_in_fours, 4):
        for n in range(4):
            v[n], w[n] = x.values[j + n], weights + x.terms[j + n] * width
            if width > 1:
                ahead = x.terms[min(j + n + AHEAD, x.size - 1)]
                prefetch(weights + ahead * width)
                prefetch(weights + ahead * width + width - 1)
        for k in range(width):
            scores[k] += (
                v[0] * w[0][k] + v[1] * w[1][k] + v[2] * w[2][k] + v[3] * w[3][k]
            )
    for j in range(n_in_fours, x.size):
        for k in range(width):
            scores[k] += x.values[j] * weights[x.terms[j] * width + k]


cdef inline void move(
    Row x, const float* steps, Py_ssize_t width, float* weights, int32_t* moving
) noexcept nogil:
    """Add the row to each SVM's weights, times its step.

    Most steps are 0, so the other SVMs are first listed in `moving`.
    """
    cdef Py_ssize_t j, k, n_moving = 0
    for k in range(width):
        if steps[k] != 0:
            moving[n_moving] = k
            n_moving += 1
    for k in moving[:n_moving]:
        for j in range(x.size):
            weights[x.terms[j] * width + k] += steps[k] * x.values[j]

"""Count which words occur near which.

A row is summed in one dense array by visiting each of its word's occurrences, so the
matrix comes out as CSR with no table of pairs.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t

from ..core.algorithm cimport sort_numbers
from ..core.support cimport Buffer, filled, poll, prefetch

import numpy as np


@cython.final
cdef class Occurrences:
    """Where each word is in a text of ids, among which -1 ends a document."""

    cdef Buffer[int32_t] text
    cdef Buffer[int64_t] places
    # Word w is at places[starts[w]:starts[w + 1]].
    cdef Buffer[int64_t] starts

    def __cinit__(self, const int32_t[::1] text not None, Py_ssize_t n_words):
        cdef Py_ssize_t at, word, work_done = 0
        cdef int64_t* starts
        with nogil:
            self.starts.resize_zeroed(max(n_words, 0) + 2)
            starts = self.starts.data
            self.text.reserve(text.shape[0] + 2)
            self.text.push(-1)
            for at in range(text.shape[0]):
                word = text[at] if 0 <= text[at] < n_words else -1
                self.text.push(word)
                starts[word + 2] += word >= 0
                poll(&work_done, 1)
            self.text.push(-1)
            for word in range(n_words):
                starts[word + 2] += starts[word + 1]
            self.places.resize(text.shape[0])
            for at in range(self.text.size):
                word = self.text.data[at]
                if word >= 0:
                    self.places.data[starts[word + 1]] = at
                    starts[word + 1] += 1
                poll(&work_done, 1)
            self.starts.size -= 1

    def rows(self, Py_ssize_t first, Py_ssize_t last, const double[::1] weights):
        """Give (sums, columns, sizes) for the words first..last.

        A neighbour at distance d adds weights[d - 1], which must be positive.
        """
        cdef Py_ssize_t n_words = self.starts.size - 1
        if not 0 <= first <= last <= n_words or not np.all(np.greater(weights, 0)):
            raise ValueError("The rows or weights are not valid.")
        cdef Buffer[double] row, sums
        cdef Buffer[int32_t] seen, columns
        cdef Buffer[int64_t] sizes
        cdef Py_ssize_t word, i, distance, n_seen, end, work_done = 0
        cdef const int32_t* centre
        cdef int32_t other
        cdef int side
        with nogil:
            row.resize_zeroed(n_words)
            seen.resize(n_words + 1)
            for word in range(first, last):
                n_seen, end = 0, self.starts.data[word + 1]
                for i in range(self.starts.data[word], end):
                    prefetch(self.text.data + self.places.data[min(i + 4, end - 1)])
                    centre = self.text.data + self.places.data[i]
                    for side in range(-1, 2, 2):
                        for distance in range(weights.shape[0]):
                            other = centre[side * (distance + 1)]
                            if other < 0:
                                break
                            seen.data[n_seen] = other
                            n_seen += row.data[other] == 0
                            row.data[other] += weights[distance]
                    poll(&work_done, weights.shape[0])
                sort_numbers(seen.data, seen.data + n_seen)
                for i in range(n_seen):
                    columns.push(seen.data[i])
                    sums.push(row.data[seen.data[i]])
                    row.data[seen.data[i]] = 0
                sizes.push(n_seen)
        return (
            filled(np.empty(sums.size, np.float64), sums.data),
            filled(np.empty(columns.size, np.int32), columns.data),
            filled(np.empty(sizes.size, np.int64), sizes.data),
        )

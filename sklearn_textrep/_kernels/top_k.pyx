"""The k best documents for each query: from an inverted index, or from all scores."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport pop_heap, push_heap, sort

from .support cimport Buffer, check_offsets, filled, poll

import numpy as np


cdef struct Hit:
    double score
    int32_t document

cdef struct QueryTerm:
    # The most that this term, and then those after it as well, can add to a score.
    double bound
    double bound_from_here
    double weight
    int64_t start
    int64_t end

# Bounds and scores are summed in different orders, so their roundings differ.
cdef double SLACK = 1 + 1e-9


cdef inline bint is_better(const Hit& one, const Hit& other) noexcept nogil:
    if one.score != other.score:
        return one.score > other.score
    return one.document < other.document


cdef inline bint is_stronger(
    const QueryTerm& one, const QueryTerm& other
) noexcept nogil:
    if one.bound != other.bound:
        return one.bound > other.bound
    return one.start < other.start


@cython.final
cdef class Ranking:
    """The best `k` hits of the query in hand, and the results of those before it."""

    cdef Py_ssize_t k
    cdef Buffer[Hit] heap  # The worst is on top.
    cdef double threshold
    cdef Buffer[int32_t] documents
    cdef Buffer[double] scores
    cdef Buffer[int64_t] offsets

    def __cinit__(self, Py_ssize_t k):
        self.k = max(k, 1)
        self.heap.reserve(self.k)
        self.offsets.push(0)
        self.clear()

    cdef inline void clear(self) noexcept nogil:
        self.heap.size = 0
        self.threshold = -INFINITY

    cdef inline void offer(self, double score, int32_t document) noexcept nogil:
        cdef Hit hit = Hit(score, document)
        cdef Hit* heap = self.heap.data
        if not score >= self.threshold:
            return
        if self.heap.size < self.k:
            self.heap.size += 1
        elif is_better(hit, heap[0]):
            pop_heap(heap, heap + self.k, is_better)
        else:
            return
        heap[self.heap.size - 1] = hit
        push_heap(heap, heap + self.heap.size, is_better)
        if self.heap.size == self.k:
            self.threshold = heap[0].score

    cdef int finish_query(self) except -1 nogil:
        cdef Py_ssize_t i
        sort(self.heap.data, self.heap.data + self.heap.size, is_better)
        for i in range(self.heap.size):
            self.documents.push(self.heap.data[i].document)
            self.scores.push(self.heap.data[i].score)
        self.offsets.push(self.scores.size)
        self.clear()
        return 0

    cdef tuple results(self):
        return (
            filled(np.empty(self.documents.size, np.int32), self.documents.data),
            filled(np.empty(self.scores.size, np.float64), self.scores.data),
            filled(np.empty(self.offsets.size, np.int64), self.offsets.data),
        )


def best_of_rows(const double[:, ::1] scores, Py_ssize_t k):
    """Give (documents, scores, offsets) of each row's best. NaN is no hit."""
    cdef Ranking ranking = Ranking(min(k, scores.shape[1]))
    cdef Py_ssize_t row, document
    with nogil:
        for row in range(scores.shape[0]):
            for document in range(scores.shape[1]):
                ranking.offer(scores[row, document], document)
            ranking.finish_query()
    return ranking.results()


@cython.final
cdef class Accumulator:
    """Partial scores, which are all zero between queries."""

    cdef Buffer[double] scores
    cdef Buffer[int32_t] candidates

    cdef void offer_all(self, Ranking ranking, Py_ssize_t excluded) noexcept nogil:
        cdef Py_ssize_t i
        cdef int32_t document
        ranking.clear()
        for i in range(self.candidates.size):
            document = self.candidates.data[i]
            if document != excluded:
                ranking.offer(self.scores.data[document], document)

    cdef void drop_below(self, double least) noexcept nogil:
        cdef Py_ssize_t i, kept = 0
        cdef int32_t document
        cdef bint stays
        for i in range(self.candidates.size):
            document = self.candidates.data[i]
            stays = self.scores.data[document] >= least
            self.scores.data[document] *= stays
            self.candidates.data[kept] = document
            kept += stays
        self.candidates.size = kept


@cython.final
cdef class InvertedIndex:
    """For each term, its documents in order and their positive weights, as in CSC."""

    cdef const int32_t[::1] documents
    cdef const double[::1] weights
    cdef const int64_t[::1] offsets
    cdef Py_ssize_t n_documents
    cdef Buffer[double] heaviest

    def __cinit__(
        self,
        const double[::1] weights not None,
        const int32_t[::1] documents not None,
        const int64_t[::1] offsets not None,
        Py_ssize_t n_documents,
    ):
        cdef Py_ssize_t term, i
        cdef bint is_sound = weights.shape[0] == documents.shape[0]
        check_offsets(&offsets[0], offsets.shape[0], documents.shape[0])
        self.documents, self.weights, self.offsets = documents, weights, offsets
        self.n_documents = n_documents
        self.heaviest.resize_zeroed(offsets.shape[0] - 1)
        for term in range(offsets.shape[0] - 1 if is_sound else 0):
            for i in range(offsets[term], offsets[term + 1]):
                is_sound &= 0 <= documents[i] < n_documents
                is_sound &= 0 < weights[i] < INFINITY
                self.heaviest.data[term] = max(self.heaviest.data[term], weights[i])
        if not is_sound:
            raise ValueError("The data is damaged: its index is not valid.")

    def search(
        self,
        const double[::1] weights,
        const int32_t[::1] terms,
        const int64_t[::1] offsets,
        Py_ssize_t k,
        Py_ssize_t first_excluded=-1,
    ):
        """Give (documents, scores, offsets) of the best dot products with CSR queries.

        With `first_excluded`, query i leaves out the document `first_excluded + i`.
        """
        check_offsets(&offsets[0], offsets.shape[0], terms.shape[0])
        check_offsets(&offsets[0], offsets.shape[0], weights.shape[0])
        cdef Ranking ranking = Ranking(min(k, self.n_documents))
        cdef Accumulator partial = Accumulator()
        cdef Buffer[QueryTerm] query
        cdef Py_ssize_t row, i, term, work_done = 0
        with nogil:
            partial.scores.resize_zeroed(self.n_documents)
            partial.candidates.reserve(self.n_documents + 1)
            for row in range(offsets.shape[0] - 1):
                query.size = 0
                for i in range(offsets[row], offsets[row + 1]):
                    term = terms[i]
                    if 0 <= term < self.heaviest.size and 0 < weights[i] < INFINITY:
                        query.push(QueryTerm(
                            weights[i] * self.heaviest.data[term], 0, weights[i],
                            self.offsets[term], self.offsets[term + 1],
                        ))
                        poll(&work_done, self.offsets[term + 1] - self.offsets[term])
                self.rank(
                    query, partial, ranking,
                    first_excluded + row if first_excluded >= 0 else -1,
                )
                ranking.finish_query()
        return ranking.results()

    cdef void rank(
        self, Buffer[QueryTerm]& query, Accumulator partial, Ranking ranking,
        Py_ssize_t excluded,
    ) noexcept nogil:
        """Add up the terms from the strongest, as in the MaxScore method.

        Once the rest cannot lift a new document into the best k, they are looked up
        only for the candidates. That skips most of the common words' long lists.
        """
        cdef Py_ssize_t i
        cdef QueryTerm term
        cdef double remaining = 0, threshold = -INFINITY
        cdef bint is_closed = False
        sort(query.data, query.data + query.size, is_stronger)
        for i in range(query.size - 1, -1, -1):
            remaining += query.data[i].bound
            query.data[i].bound_from_here = remaining * SLACK

        for i in range(query.size):
            term = query.data[i]
            # Finding the threshold takes a pass over the candidates, so it must pay.
            if 2 * (term.end - term.start) > partial.candidates.size >= ranking.k:
                partial.offer_all(ranking, excluded)
                threshold = ranking.threshold / SLACK
                if term.bound_from_here < threshold:
                    is_closed = True
                    partial.drop_below(threshold - term.bound_from_here)
            if is_closed and 24 * partial.candidates.size < term.end - term.start:
                self.look_up_candidates(term, partial)
            else:
                self.add_list(term, partial, is_closed)
        partial.offer_all(ranking, excluded)
        for i in range(partial.candidates.size):
            partial.scores.data[partial.candidates.data[i]] = 0
        partial.candidates.size = 0

    cdef void add_list(
        self, QueryTerm term, Accumulator partial, bint is_closed
    ) noexcept nogil:
        cdef const int32_t* documents = &self.documents[0]
        cdef const double* weights = &self.weights[0]
        cdef double* scores = partial.scores.data
        cdef int32_t* candidates = partial.candidates.data
        cdef Py_ssize_t i, n = partial.candidates.size
        cdef double before, after
        for i in range(term.start, term.end):
            before = scores[documents[i]]
            after = before + term.weight * weights[i]
            if is_closed:
                scores[documents[i]] = after if before > 0 else 0
            else:
                scores[documents[i]] = after
                candidates[n] = documents[i]
                n += (before <= 0) & (after > 0)
        partial.candidates.size = n

    cdef void look_up_candidates(
        self, QueryTerm term, Accumulator partial
    ) noexcept nogil:
        cdef const int32_t* documents = &self.documents[0]
        cdef Py_ssize_t i, at, n, half
        cdef int32_t document
        for i in range(partial.candidates.size):
            document = partial.candidates.data[i]
            at, n = term.start, term.end - term.start
            while n > 1:  # A binary search with no branch to mispredict.
                half = n // 2
                at += half * (documents[at + half] <= document)
                n -= half
            if documents[at] == document:
                partial.scores.data[document] += term.weight * self.weights[at]

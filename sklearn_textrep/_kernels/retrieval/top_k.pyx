"""The k best documents for each query: from an inverted index, or from all scores."""

cimport cython
from libc.math cimport INFINITY

from ..core.algorithm cimport pop_heap, push_heap, sort
from ..core.support cimport check_offsets, filled, poll

import numpy as np


cdef enum:
    LANES = 16

# Bounds and scores are summed in different orders, so their roundings differ.
cdef double SLACK = 1 + 1e-9


cdef inline bint is_better(const Hit& one, const Hit& other) noexcept nogil:
    if one.score != other.score:
        return one.score > other.score
    return one.document < other.document


cdef inline bint is_stronger(
    const QueryTerm& one, const QueryTerm& other
) noexcept nogil:
    if one.is_minor != other.is_minor:
        return other.is_minor
    if one.bound != other.bound:
        return one.bound > other.bound
    return one.order < other.order


@cython.final
cdef class Ranking:
    """The best `k` hits of the query in hand, and the results of those before it."""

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


cdef const uint8_t* checked_mask(
    const uint8_t[::1] allowed, Py_ssize_t n_documents
) except? NULL:
    if allowed is None:
        return NULL
    if allowed.shape[0] != n_documents:
        raise ValueError("The data is damaged: its index is not valid.")
    return &allowed[0]


cdef inline int32_t document_at(const QueryTerm* term, Py_ssize_t i) noexcept nogil:
    return term.postings[i].document if term.postings else term.documents[i]


cdef inline double score_at(
    const QueryTerm* term, Py_ssize_t i, double k_fixed, double k_per_term
) noexcept nogil:
    if not term.postings:
        return term.weight * term.weights[i]
    cdef double count = term.postings[i].count
    cdef double half_saturation = k_fixed + k_per_term * term.postings[i].length
    return term.weight * (count / (count + half_saturation))


@cython.final
cdef class Searcher:
    """Ranks the documents for one `query` after another."""

    def __cinit__(self, Py_ssize_t k, Py_ssize_t n_documents):
        self.ranking = Ranking(min(k, n_documents))
        self.scores.resize_zeroed(n_documents)
        self.candidates.reserve(n_documents + 1)

    cdef int rank(self) except -1 nogil:
        """Add up the terms from the strongest, as in the MaxScore method.

        Once the rest cannot lift a new document into the best k, they are looked up
        only for the candidates. That skips most of the common words' long lists.
        """
        cdef Py_ssize_t i, n_terms = self.query.size
        cdef QueryTerm* query = self.query.data
        cdef QueryTerm term
        cdef double remaining = 0, threshold = 0, last_bound
        cdef bint is_closed = False
        sort(query, query + n_terms, is_stronger)
        for i in range(n_terms - 1, -1, -1):
            remaining += query[i].bound_from_here
            query[i].bound_from_here = remaining * SLACK
        last_bound = remaining * SLACK

        for i in range(n_terms):
            term = query[i]
            is_closed |= term.is_minor
            # Finding the threshold takes a pass over the candidates, so it must pay.
            if (
                2 * term.size > self.candidates.size >= self.ranking.k
                and 2 * term.bound_from_here < threshold + last_bound
            ):
                self.offer_all()
                threshold = max(self.ranking.threshold / SLACK, 0.0)
                last_bound = term.bound_from_here
                if term.bound_from_here < threshold:
                    is_closed = True
                    self.drop_below(threshold - term.bound_from_here)
            if is_closed and 12 * self.candidates.size < term.size:
                self.look_up_candidates(term)
            else:
                self.add_list(term, is_closed)
            poll(&self.work_done, term.size)
        self.offer_all()
        for i in range(self.candidates.size):
            self.scores.data[self.candidates.data[i]] = 0
        self.candidates.size = self.query.size = 0
        return self.ranking.finish_query()

    cdef void offer_all(self) noexcept nogil:
        """Rank the candidates anew. Scores only rise, so the last threshold holds."""
        cdef Py_ssize_t i
        cdef int32_t document
        cdef double least = self.ranking.threshold
        cdef const double* scores = self.scores.data
        cdef const int32_t* candidates = self.candidates.data
        self.ranking.clear()
        for i in range(self.candidates.size):
            document = candidates[i]
            if scores[document] < least:
                continue
            if not self.allowed or self.allowed[document]:
                self.ranking.offer(scores[document], document)
                least = max(least, self.ranking.threshold)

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

    cdef void add_list(self, QueryTerm term, bint is_closed) noexcept nogil:
        cdef double* scores = self.scores.data
        cdef int32_t* candidates = self.candidates.data
        cdef Py_ssize_t i, n = self.candidates.size
        cdef double before, after, k_fixed = self.k_fixed, k_per_term = self.k_per_term
        cdef int32_t document
        if is_closed and 8 * n < self.scores.size:  # Then the branch is cheap.
            for i in range(term.size):
                document = document_at(&term, i)
                if scores[document] > 0:
                    scores[document] += score_at(&term, i, k_fixed, k_per_term)
            return
        if is_closed:
            for i in range(term.size):
                document = document_at(&term, i)
                after = score_at(&term, i, k_fixed, k_per_term)
                scores[document] += after * <int>(scores[document] > 0)
            return
        for i in range(term.size):
            document = document_at(&term, i)
            before = scores[document]
            scores[document] = after = before + score_at(&term, i, k_fixed, k_per_term)
            candidates[n] = document
            n += (before <= 0) & (after > 0)
        self.candidates.size = n

    cdef void look_up_candidates(self, QueryTerm term) noexcept nogil:
        """Find each candidate by binary search, several at once to overlap misses."""
        cdef Py_ssize_t first = 0, i, n, half, n_lanes
        cdef Py_ssize_t places[LANES]
        cdef const int32_t* documents
        while first < self.candidates.size:
            n_lanes = min(<Py_ssize_t>LANES, self.candidates.size - first)
            documents, n = self.candidates.data + first, term.size
            for i in range(n_lanes):
                places[i] = 0
            while n > 1:
                half = n // 2
                for i in range(n_lanes):
                    places[i] += half * (
                        document_at(&term, places[i] + half) <= documents[i]
                    )
                n -= half
            for i in range(n_lanes):
                if document_at(&term, places[i]) == documents[i]:
                    self.scores.data[documents[i]] += score_at(
                        &term, places[i], self.k_fixed, self.k_per_term
                    )
            first += n_lanes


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
        const uint8_t[::1] allowed,
    ):
        """Give (documents, scores, offsets) of the best products with CSR queries."""
        check_offsets(&offsets[0], offsets.shape[0], terms.shape[0])
        check_offsets(&offsets[0], offsets.shape[0], weights.shape[0])
        cdef Searcher searcher = Searcher(k, self.n_documents)
        cdef Py_ssize_t row, i, term, start
        cdef double most
        searcher.allowed = checked_mask(allowed, self.n_documents)
        with nogil:
            for row in range(offsets.shape[0] - 1):
                for i in range(offsets[row], offsets[row + 1]):
                    term = terms[i]
                    if 0 <= term < self.heaviest.size and 0 < weights[i] < INFINITY:
                        start = self.offsets[term]
                        most = weights[i] * self.heaviest.data[term]
                        searcher.query.push(QueryTerm(
                            most, most, weights[i], start,
                            self.offsets[term + 1] - start, &self.documents[0] + start,
                            &self.weights[0] + start, NULL, False,
                        ))
                searcher.rank()
        return searcher.ranking.results()

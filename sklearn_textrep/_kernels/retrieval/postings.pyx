"""An inverted index of counts, to which documents are added and from which they go.

Weights are worked out during a search, so a change touches only its own terms. A
removed document stays in the lists, but no longer counts and is no hit.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t
from libc.stdlib cimport free, realloc

from ..core.algorithm cimport binary_search, sort
from ..core.support cimport Buffer, check_offsets, filled, prefetch
from .top_k cimport Posting, QueryTerm, Searcher, checked_mask

import time
from os import getpid

import numpy as np


cdef struct List:
    Posting* postings
    int32_t size
    int32_t capacity
    int32_t n_live  # The term's document frequency.
    int32_t n_coming  # Counted by `add` before it makes room.


cdef inline bint by_list(const QueryTerm& one, const QueryTerm& other) noexcept nogil:
    if one.postings != other.postings:
        return <size_t>one.postings < <size_t>other.postings
    return one.order < other.order


cdef inline bint is_shorter(const List& one, const List& other) noexcept nogil:
    return one.size < other.size


cdef inline bint is_before(const Posting& one, const Posting& other) noexcept nogil:
    return one.document < other.document


cdef bint is_in_all(int32_t slot, Buffer[List]& lists) noexcept nogil:
    cdef List entry
    for entry in lists.data[:lists.size]:
        if not binary_search(
            entry.postings, entry.postings + entry.size, Posting(slot, 0, 0), is_before
        ):
            return False
    return True


@cython.final
cdef class Postings:
    """Documents have slots, in the order added. A change holds the GIL and is whole."""

    cdef Buffer[List] lists
    # Each slot's terms and counts, as in CSR, and its length.
    cdef Buffer[int32_t] terms, counts
    cdef Buffer[int64_t] offsets, lengths
    cdef Buffer[uint8_t] is_live
    cdef readonly Py_ssize_t n_documents
    cdef readonly int64_t total_length
    # The process of each search that is running. A fork copies it, but no thread.
    cdef list searches

    def __cinit__(self):
        self.offsets.push(0)
        self.searches = []

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.lists.size):
            free(self.lists.data[i].postings)

    @property
    def n_slots(self):
        return self.is_live.size

    def add(
        self, const int32_t[::1] terms, const int32_t[::1] counts,
        const int64_t[::1] offsets, const int64_t[::1] lengths, Py_ssize_t n_terms,
    ):
        """Add rows of distinct terms, with their counts and the rows' lengths."""
        cdef Py_ssize_t row, i, n_rows = lengths.shape[0], last = terms.shape[0] - 1
        cdef List* entry
        cdef bint is_sound = (
            offsets.shape[0] == n_rows + 1
            and counts.shape[0] == terms.shape[0]
            and self.is_live.size + n_rows < INT32_MAX // 2
        )
        check_offsets(&offsets[0], offsets.shape[0], terms.shape[0])
        for i in range(terms.shape[0] if is_sound else 0):
            is_sound &= 0 <= terms[i] < n_terms and counts[i] > 0
        for row in range(n_rows):
            is_sound &= 0 <= lengths[row] <= INT32_MAX
        if not is_sound:
            raise ValueError("The data is damaged: its index is not valid.")
        self.wait_for_searches()
        self.make_room(terms, n_rows, n_terms)

        for row in range(n_rows):
            for i in range(offsets[row], offsets[row + 1]):
                prefetch(self.lists.data + terms[min(i + 16, last)])
                entry = self.lists.data + terms[min(i + 8, last)]
                prefetch(entry.postings + entry.size)
                entry = self.lists.data + terms[i]
                entry.postings[entry.size] = Posting(
                    self.is_live.size, counts[i], lengths[row]
                )
                entry.size += 1
                entry.n_live += 1
                self.terms.push(terms[i])
                self.counts.push(counts[i])
            self.offsets.push(self.terms.size)
            self.lengths.push(lengths[row])
            self.is_live.push(True)
            self.total_length += lengths[row]
        self.n_documents += n_rows

    cdef int make_room(
        self, const int32_t[::1] terms, Py_ssize_t n_rows, Py_ssize_t n_terms
    ) except -1:
        """Take all the memory that `add` needs, so that it cannot fail half way."""
        cdef Py_ssize_t i, wanted, n_slots = self.is_live.size + n_rows
        cdef List* entry
        cdef void* moved
        cdef bint has_room = True
        self.lists.resize_zeroed(max(self.lists.size, n_terms))
        self.terms.reserve(self.terms.size + terms.shape[0])
        self.counts.reserve(self.terms.size + terms.shape[0])
        self.offsets.reserve(n_slots + 1)
        self.lengths.reserve(n_slots)
        self.is_live.reserve(n_slots)
        for i in range(terms.shape[0]):
            self.lists.data[terms[i]].n_coming += 1
        for i in range(terms.shape[0]):
            entry = self.lists.data + terms[i]
            wanted, entry.n_coming = entry.size + entry.n_coming, 0
            if wanted > entry.capacity:
                wanted = max(wanted, entry.capacity + entry.capacity // 2)
                moved = realloc(entry.postings, wanted * sizeof(Posting))
                if moved:
                    entry.postings, entry.capacity = <Posting*>moved, wanted
                has_room &= moved != NULL
        if not has_room:
            raise MemoryError("There is not enough memory for these documents.")
        return 0

    def remove(self, const int64_t[::1] slots):
        """Remove those of the slots that are live."""
        cdef Py_ssize_t i, k, slot
        self.wait_for_searches()
        for i in range(slots.shape[0]):
            slot = slots[i]
            if 0 <= slot < self.is_live.size and self.is_live.data[slot]:
                for k in range(self.offsets.data[slot], self.offsets.data[slot + 1]):
                    self.lists.data[self.terms.data[k]].n_live -= 1
                self.is_live.data[slot] = False
                self.total_length -= self.lengths.data[slot]
                self.n_documents -= 1

    cdef wait_for_searches(self):
        # The caller locks them out, but after Ctrl-C a search's threads run on a while.
        while getpid() in self.searches:
            time.sleep(0.001)

    def rows(self):
        """Give what `add` takes, for every slot."""
        return (
            filled(np.empty(self.terms.size, np.int32), self.terms.data),
            filled(np.empty(self.counts.size, np.int32), self.counts.data),
            filled(np.empty(self.offsets.size, np.int64), self.offsets.data),
            filled(np.empty(self.lengths.size, np.int64), self.lengths.data),
        )

    def frequencies(self, const int32_t[::1] terms):
        """Give each term's number of documents. An unknown term has none."""
        cdef Py_ssize_t i
        result = np.zeros(terms.shape[0], np.int64)
        cdef int64_t[::1] frequencies = result
        for i in range(terms.shape[0]):
            if 0 <= terms[i] < self.lists.size:
                frequencies[i] = self.lists.data[terms[i]].n_live
        return result

    def counts_of(self, int32_t term):
        """Give (slots, counts) of the live documents that have a term."""
        cdef Buffer[int32_t] slots, counts
        cdef Posting posting
        cdef Py_ssize_t i
        cdef bint is_known = 0 <= term < self.lists.size
        for i in range(self.lists.data[term].size if is_known else 0):
            posting = self.lists.data[term].postings[i]
            if self.is_live.data[posting.document]:
                slots.push(posting.document)
                counts.push(posting.count)
        return (
            filled(np.empty(slots.size, np.int32), slots.data),
            filled(np.empty(counts.size, np.int32), counts.data),
        )

    def totals(self):
        """Give each term's count in all the live documents."""
        cdef Py_ssize_t slot, i
        result = np.zeros(self.lists.size, np.int64)
        cdef int64_t[::1] totals = result
        for slot in range(self.is_live.size):
            if self.is_live.data[slot]:
                for i in range(self.offsets.data[slot], self.offsets.data[slot + 1]):
                    totals[self.terms.data[i]] += self.counts.data[i]
        return result

    def with_all(
        self, const int32_t[::1] terms, const int64_t[::1] offsets, Py_ssize_t limit
    ):
        """Give (slots, offsets) of the first `limit` that have all of a row's terms."""
        check_offsets(&offsets[0], offsets.shape[0], terms.shape[0])
        cdef Buffer[int32_t] slots
        cdef Buffer[List] wanted
        cdef Py_ssize_t row, i
        cdef int32_t slot
        bounds = np.zeros(offsets.shape[0], np.int64)
        cdef int64_t[::1] ends = bounds
        for row in range(offsets.shape[0] - 1):
            wanted.size = 0
            for i in range(offsets[row], offsets[row + 1]):
                if not 0 <= terms[i] < self.lists.size:
                    wanted.size = 0
                    break
                wanted.push(self.lists.data[terms[i]])
            sort(wanted.data, wanted.data + wanted.size, is_shorter)
            for i in range(wanted.data[0].size if wanted.size else 0):
                if slots.size - ends[row] == limit:
                    break
                slot = wanted.data[0].postings[i].document
                if self.is_live.data[slot] and is_in_all(slot, wanted):
                    slots.push(slot)
            ends[row + 1] = slots.size
        return filled(np.empty(slots.size, np.int32), slots.data), bounds

    def search(
        self, const int32_t[::1] terms, const double[::1] idf,
        const uint8_t[::1] is_minor, const int64_t[::1] offsets, double k_fixed,
        double k_per_term, Py_ssize_t k, const uint8_t[::1] allowed, merged=(),
    ):
        """Give (slots, scores, offsets) of the best for queries, each a row of terms.

        `idf` and `is_minor` have a value for each of `terms`. A minor term makes no
        hit by itself. Any `allowed` slots must be live. `merged` has further terms for
        the first query, each as (IDF, is minor, rising slots, their counts).
        """
        cdef Py_ssize_t n_terms = min(terms.shape[0], idf.shape[0], is_minor.shape[0])
        check_offsets(&offsets[0], offsets.shape[0], n_terms)
        cdef Searcher searcher = Searcher(k, self.is_live.size)
        cdef Py_ssize_t row, i
        cdef List entry
        searcher.k_fixed, searcher.k_per_term = k_fixed, k_per_term
        searcher.allowed = checked_mask(allowed, self.is_live.size)
        if allowed is None and self.n_documents < self.is_live.size:
            searcher.allowed = self.is_live.data
        _kept_alive = [self.push_merged(searcher, term) for term in merged]
        process = getpid()
        self.searches.append(process)
        try:
            with nogil:
                for row in range(offsets.shape[0] - 1):
                    for i in range(offsets[row], offsets[row + 1]):
                        if 0 <= terms[i] < self.lists.size and 0 < idf[i] < INFINITY:
                            entry = self.lists.data[terms[i]]
                            searcher.query.push(QueryTerm(
                                idf[i], idf[i], idf[i], i, entry.size, NULL, NULL,
                                entry.postings, is_minor[i],
                            ))
                    join_repeats(searcher.query)
                    searcher.rank()
        finally:
            self.searches.remove(process)
        return searcher.ranking.results()

    cdef push_merged(self, Searcher searcher, term):
        """Add a term whose counts need not be whole. Give the arrays that it uses."""
        cdef double idf = term[0], half_saturation
        cdef const int32_t[::1] slots = term[2]
        cdef double[::1] weights = np.array(term[3], np.float64)
        cdef Py_ssize_t i, n = min(slots.shape[0], weights.shape[0])
        for i in range(n):
            if not 0 <= slots[i] < self.lengths.size:
                raise ValueError("The data is damaged: its index is not valid.")
            half_saturation = (
                searcher.k_fixed + searcher.k_per_term * self.lengths.data[slots[i]]
            )
            weights[i] /= weights[i] + half_saturation
        if n and 0 < idf < INFINITY:
            searcher.query.push(QueryTerm(
                idf, idf, idf, -1 - searcher.query.size, n, &slots[0], &weights[0],
                NULL, term[1],
            ))
        return slots, weights


cdef void join_repeats(Buffer[QueryTerm]& query) noexcept nogil:
    cdef Py_ssize_t i, n = 0
    cdef const Posting* postings
    sort(query.data, query.data + query.size, by_list)
    for i in range(query.size):
        postings = query.data[i].postings  # A merged term has none.
        if n and postings and postings == query.data[n - 1].postings:
            query.data[n - 1].weight += query.data[i].weight
            query.data[n - 1].bound += query.data[i].bound
            query.data[n - 1].bound_from_here += query.data[i].bound_from_here
            query.data[n - 1].is_minor &= query.data[i].is_minor
        else:
            query.data[n] = query.data[i]
            n += 1
    query.size = n

"""Count a token stream: each term within its document, and over the corpus."""

cimport cython
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint32_t

from ..core.support cimport (
    FAR_AHEAD,
    Buffer,
    address_of,
    check_offsets,
    filled,
    poll,
    prefetch,
)

import numpy as np


cdef struct Total:
    int64_t occurrences
    uint32_t documents
    uint32_t last_document


@cython.final
cdef class Tally:
    """How often each term id occurs, and in how many documents."""

    # Id i is at place i + 1, so that unknown terms (-1) need no branch.
    cdef Buffer[Total] totals
    cdef readonly uint32_t n_documents
    # In terms, the unknown ones included.
    cdef readonly int64_t total_length, longest_document
    # The size of the table at the last count.
    cdef readonly Py_ssize_t n_terms

    def count(self, const int32_t[::1] ids, const int64_t[::1] offsets, n_terms):
        """Count a batch. Gives each row's distinct ids, their counts, and offsets."""
        check_offsets(&offsets[0], offsets.shape[0], ids.shape[0])
        cdef Py_ssize_t n_rows = offsets.shape[0] - 1, last = ids.shape[0] - 1
        self.prepare(ids, n_terms, n_rows)
        cdef Total* totals = self.totals.data + 1
        cdef Total* total
        result = [np.empty(ids.shape[0] + 1, np.int32) for _ in range(2)]
        cdef int32_t* distinct = <int32_t*>address_of(result[0])
        cdef uint32_t* counts = <uint32_t*>address_of(result[1])
        cdef Buffer[int64_t] ends
        cdef Py_ssize_t row, i, n = 0, work_done = 0
        cdef uint32_t document
        cdef int32_t id
        cdef int64_t length
        self.n_terms = n_terms

        with nogil:
            ends.push(0)
            for row in range(n_rows):
                self.n_documents += 1
                document = self.totals.data[0].last_document = self.n_documents
                # Each id is written as the next entry, and kept if new to the row.
                # Its count is then how far its total has moved by the row's end.
                for i in range(offsets[row], offsets[row + 1]):
                    prefetch(totals + ids[min(i + FAR_AHEAD, last)])
                    id = ids[i]
                    total = totals + id
                    distinct[n] = id
                    counts[n] = <uint32_t>total.occurrences
                    n += total.last_document != document
                    total.last_document = document
                    total.occurrences += 1
                for i in range(ends.data[row], n):
                    total = totals + distinct[i]
                    total.documents += 1
                    counts[i] = <uint32_t>total.occurrences - counts[i]
                ends.push(n)
                length = offsets[row + 1] - offsets[row]
                self.total_length += length
                self.longest_document = max(self.longest_document, length)
                poll(&work_done, length)
        for array in result:
            array.resize(n, refcheck=False)
        return *result, filled(np.empty(n_rows + 1, np.int64), ends.data)

    def add(
        self,
        const int32_t[::1] ids,
        const int64_t[::1] documents,
        const int64_t[::1] occurrences,
        Py_ssize_t n_terms,
        n_documents,
        int64_t total_length,
        int64_t longest_document,
    ):
        """Add the totals of another corpus, whose terms have these `ids` here.

        It adds all of them or none: it checks first, and then never polls for Ctrl-C.
        """
        cdef Py_ssize_t i
        if not ids.shape[0] == documents.shape[0] == occurrences.shape[0]:
            raise ValueError("The data is damaged: its terms and counts do not match.")
        self.prepare(ids, n_terms, n_documents)
        self.n_terms = n_terms
        self.n_documents += <uint32_t>n_documents
        self.total_length += total_length
        self.longest_document = max(self.longest_document, longest_document)
        for i in range(ids.shape[0]):
            self.totals.data[ids[i] + 1].documents += documents[i]
            self.totals.data[ids[i] + 1].occurrences += occurrences[i]

    def frequencies(self, Py_ssize_t n_terms):
        """Give each id's number of documents and of occurrences."""
        cdef Py_ssize_t i
        result = np.zeros(n_terms, np.int64), np.zeros(n_terms, np.int64)
        cdef int64_t[::1] documents = result[0], occurrences = result[1]
        with nogil:
            for i in range(min(n_terms, self.totals.size - 1)):
                documents[i] = self.totals.data[i + 1].documents
                occurrences[i] = self.totals.data[i + 1].occurrences
        return result

    cdef int prepare(
        self, const int32_t[::1] ids, Py_ssize_t n_terms, n_documents
    ) except -1:
        cdef Py_ssize_t i
        cdef uint32_t outside = 0, most = n_terms
        if not 0 <= n_documents <= UINT32_MAX - self.n_documents:
            raise ValueError("There are more than 4,294,967,295 documents.")
        with nogil:
            for i in range(ids.shape[0]):
                outside |= <uint32_t>ids[i] + 1 > most
            self.totals.resize_zeroed(max(self.totals.size, n_terms + 1))
        if outside:
            raise ValueError("The data is damaged: an id is outside the vocabulary.")
        return 0

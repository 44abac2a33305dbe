cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from ..core.support cimport Buffer


cdef struct Hit:
    double score
    int32_t document

cdef struct Posting:
    int32_t document
    # The term's count in the document, and the count of all its terms.
    int32_t count
    int32_t length

cdef struct QueryTerm:
    # The most that this term, and then those after it as well, can add to a score.
    double bound
    double bound_from_here
    double weight
    # Settles ties between bounds.
    int64_t order
    # Its documents, in order: either with their weights, or as BM25's postings.
    Py_ssize_t size
    const int32_t* documents
    const double* weights
    const Posting* postings
    # Whether it only adds to the scores of documents that other terms find.
    bint is_minor


@cython.final
cdef class Ranking:
    cdef Py_ssize_t k
    cdef Buffer[Hit] heap  # The worst is on top.
    cdef double threshold
    cdef Buffer[int32_t] documents
    cdef Buffer[double] scores
    cdef Buffer[int64_t] offsets

    cdef void clear(self) noexcept nogil
    cdef void offer(self, double score, int32_t document) noexcept nogil
    cdef int finish_query(self) except -1 nogil
    cdef tuple results(self)


@cython.final
cdef class Searcher:
    cdef Ranking ranking
    cdef Buffer[QueryTerm] query
    # Whether each document may be a hit, or NULL if all may.
    cdef const uint8_t* allowed
    # A posting weighs count / (count + k_fixed + k_per_term * length).
    cdef double k_fixed, k_per_term
    # Partial scores, which are all zero between queries.
    cdef Buffer[double] scores
    cdef Buffer[int32_t] candidates
    cdef Py_ssize_t work_done

    cdef int rank(self) except -1 nogil
    cdef void offer_all(self) noexcept nogil
    cdef void drop_below(self, double least) noexcept nogil
    cdef void add_list(self, QueryTerm term, bint is_closed) noexcept nogil
    cdef void look_up_candidates(self, QueryTerm term) noexcept nogil


cdef const uint8_t* checked_mask(
    const uint8_t[::1] allowed, Py_ssize_t n_documents
) except? NULL

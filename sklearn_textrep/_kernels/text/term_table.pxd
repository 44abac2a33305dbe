cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from ..core.support cimport Buffer, Span


cdef enum:
    # Terms are read a machine word at a time, so text needs this much after its end.
    PADDING = 16
    UNKNOWN = -1


cdef struct Slot:
    uint64_t head
    uint32_t tail
    int32_t id


cdef struct Search:
    Slot key
    size_t home


@cython.final
cdef class TermTable:
    cdef Buffer[Slot] slots
    cdef int shift
    cdef Buffer[uint8_t] text
    cdef Buffer[int64_t] offsets

    cdef int look_up(
        self,
        const uint8_t* text,
        const Span* spans,
        Py_ssize_t n_terms,
        Py_ssize_t width,
        bint grow,
        int32_t* ids,
    ) except -1 nogil
    cdef int32_t probe(
        self, const Search* search, const uint8_t* term, Py_ssize_t length, bint grow
    ) except -2 nogil
    cdef int clear(self) except -1
    cdef int make_room(self, Py_ssize_t n_more) except -1 nogil
    cdef void place_all(self) noexcept nogil
    cdef int store(self, const uint8_t* term, Py_ssize_t length) except -1 nogil

cimport cython
from libc.stdint cimport uint8_t, uint64_t

from ..words.characters cimport Text
from ..core.support cimport Buffer
from .tokens cimport Tokens


cdef struct RunRule:
    Py_ssize_t shortest
    bint starts_at_boundary
    bint ends_at_boundary


cdef struct AsciiRange:
    uint8_t first
    uint8_t size


@cython.final
cdef class RunCutter:
    cdef bytes table
    cdef const uint8_t* is_member
    cdef RunRule rule
    cdef Buffer[AsciiRange] ascii_ranges

    cdef int cut(self, Text text) except -1 nogil
    cdef int cut_ascii(self, Tokens tokens) except -1 nogil
    cdef uint64_t member_bits(self, const uint8_t* text) noexcept nogil

cimport cython
from libc.stdint cimport int32_t

from ..core.support cimport Buffer
from .term_table cimport TermTable
from .tokens cimport Tokens


cdef struct Stop:
    # Whether this is a stop word, and not merely the start of one.
    bint is_whole
    # The most tokens in a stop word that starts with this one.
    int32_t reach


@cython.final
cdef class StopList:
    cdef TermTable table
    # Id i is at place i + 1, so that unknown tokens (-1) need no branch.
    cdef Buffer[Stop] stops
    cdef bint is_one_space

    cdef int drop_from(self, Tokens tokens) except -1 nogil
    cdef Py_ssize_t longest_at(
        self, Tokens tokens, Py_ssize_t first, Py_ssize_t reach
    ) except -1 nogil

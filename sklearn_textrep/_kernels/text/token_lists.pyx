"""Rows of ids as Python's lists, in which equal tokens are one str."""

from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int32_t, int64_t

from ..core.support cimport check_offsets


cdef extern from "Python.h":
    # Each tells whether the garbage collector was on.
    bint PyGC_Disable()
    bint PyGC_Enable()


def token_lists(
    list strings not None, const int32_t[::1] ids, const int64_t[::1] offsets
):
    """Give for each row the list of its ids' strings."""
    check_offsets(&offsets[0], offsets.shape[0], ids.shape[0])
    cdef Py_ssize_t row
    # The collector would search the new lists for cycles again and again. No other
    # thread sees it off, as the GIL is held and no Python code runs.
    cdef bint was_on = PyGC_Disable()
    try:
        return [
            one_list(strings, &ids[0] + offsets[row], offsets[row + 1] - offsets[row])
            for row in range(offsets.shape[0] - 1)
        ]
    finally:
        if was_on:
            PyGC_Enable()


cdef list one_list(list strings, const int32_t* ids, Py_ssize_t n):
    cdef list tokens = PyList_New(n)
    cdef Py_ssize_t i
    for i in range(n):
        if not 0 <= ids[i] < len(strings):
            raise ValueError("The data is damaged: an id has no string.")
        token = strings[ids[i]]
        Py_INCREF(token)  # The list takes this reference over.
        PyList_SET_ITEM(tokens, i, token)
    return tokens

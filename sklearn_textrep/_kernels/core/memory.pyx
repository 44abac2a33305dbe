"""Large results reach NumPy without a copy, as fresh memory is slow to touch."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from .support cimport Buffer, deallocate

import numpy as np


@cython.final
cdef class Allocation:
    cdef void* data
    cdef Py_ssize_t n_bytes

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.data, self.n_bytes, False, flags)

    def __dealloc__(self):
        deallocate(self.data, self.n_bytes + 1)


cdef object owning(void* data, Py_ssize_t n_items, dtype):
    """Give an array of what a Buffer released. It frees the memory in the end."""
    cdef Allocation allocation = Allocation()
    allocation.data = data
    allocation.n_bytes = n_items * np.dtype(dtype).itemsize
    return np.frombuffer(allocation, dtype)


@cython.final
cdef class GrowingArray:
    """Joins arrays as they come, so that the parts need not be kept. For one thread."""

    cdef Buffer[uint8_t] content
    cdef object dtype

    def __cinit__(self, dtype):
        self.dtype = np.dtype(dtype)

    def extend(self, values):
        cdef const uint8_t[::1] new = np.ascontiguousarray(values, self.dtype).view("B")
        cdef Py_ssize_t start = self.content.size
        with nogil:
            self.content.resize(start + new.shape[0])
            if new.shape[0]:
                memcpy(self.content.data + start, &new[0], new.shape[0])

    def release(self):
        """Give the whole array, and become empty."""
        n_items = self.content.size // self.dtype.itemsize
        return owning(self.content.release(), n_items, self.dtype)

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy


cdef extern from "core/support.h" namespace "textrep" nogil:
    void prefetch(const void* address) noexcept
    void deallocate(void* data, size_t n_bytes) noexcept
    int lowest_bit(uint64_t bits) noexcept
    uint64_t load64(const uint8_t* data) noexcept

    cdef cppclass Buffer[T]:
        T* data
        Py_ssize_t size
        int reserve(Py_ssize_t wanted) except -1
        int resize(Py_ssize_t wanted) except -1
        int resize_zeroed(Py_ssize_t wanted) except -1
        int push(T item) except -1
        T* release() except NULL
        void swap(Buffer[T]& other) noexcept


cdef enum:
    # How many items ahead a tight loop prefetches, as its steps are so quick.
    FAR_AHEAD = 160


cdef struct Span:
    Py_ssize_t start
    Py_ssize_t end


cdef inline int check_signals() except -1 with gil:
    return PyErr_CheckSignals()


cdef inline int poll(Py_ssize_t* work_done, Py_ssize_t steps) except -1 nogil:
    """Let Ctrl-C through about once in a million steps."""
    work_done[0] += steps
    if work_done[0] >= 1 << 20:
        work_done[0] = 0
        check_signals()
    return 0


cdef inline void* address_of(array) except NULL:
    """Give the memory of a new NumPy array, which the caller keeps alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef void* data = view.buf
    PyBuffer_Release(&view)
    return data


cdef inline object filled(array, const void* data):
    """Fill a new NumPy array from `data`, and return it."""
    cdef size_t n_bytes = array.nbytes
    if n_bytes:
        memcpy(address_of(array), data, n_bytes)
    return array


cdef inline int check_offsets(
    const int64_t* offsets, Py_ssize_t n_offsets, Py_ssize_t n_items
) except -1:
    """Refuse offsets that would lead outside the items: they may come from a file."""
    cdef Py_ssize_t i
    cdef bint damaged = n_offsets < 1
    if not damaged:
        damaged = offsets[0] < 0 or offsets[n_offsets - 1] > n_items
    for i in range(1, n_offsets):
        damaged |= offsets[i] < offsets[i - 1]
    if damaged:
        raise ValueError("The data is damaged: its offsets do not fit its items.")
    return 0

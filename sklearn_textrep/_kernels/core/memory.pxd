cdef object owning(void* data, Py_ssize_t n_items, dtype)

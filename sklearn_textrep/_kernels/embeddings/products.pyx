"""Sparse rows times a dense matrix. SciPy's product is slower, and takes no int8."""

from libc.stdint cimport int8_t, int32_t, int64_t

from ..core.support cimport check_offsets, poll, prefetch
from ..core.vector_math cimport LANES, add_rows, prefetch_row

ctypedef fused Number:
    float
    int8_t

cdef enum:
    GROUP = 16  # Vectors that are fetched together.


def add_product(
    float[:, ::1] out, const float[::1] weights, const int32_t[::1] columns,
    const int64_t[::1] offsets, const Number[:, ::1] vectors,
):
    """Add to each row of `out` its columns' vectors, each times its weight.

    Rows of floats are padded to whole LANES.
    """
    cdef Py_ssize_t row, i, n, width = vectors.shape[1], work_done = 0
    check_offsets(&offsets[0], offsets.shape[0], min(columns.size, weights.size))
    cdef bint fits = out.shape[0] == offsets.shape[0] - 1 and out.shape[1] == width
    for i in range(offsets[0], offsets[offsets.shape[0] - 1]):
        fits &= 0 <= columns[i] < vectors.shape[0]
    if not fits or (Number is float and width % LANES):
        raise ValueError("The data is damaged: its terms and vectors do not match.")
    with nogil:
        for row in range(out.shape[0]):
            i = offsets[row]
            while i < offsets[row + 1]:
                n = min(offsets[row + 1] - i, <Py_ssize_t>GROUP)
                add_group(
                    &out[row, 0], &weights[i], &columns[i], n, &vectors[0, 0], width
                )
                i += n
                poll(&work_done, n)


cdef inline void add_group(
    float* target, const float* weights, const int32_t* columns, Py_ssize_t n,
    const Number* vectors, Py_ssize_t width,
) noexcept nogil:
    cdef Number* rows[GROUP]
    cdef Py_ssize_t k
    for k in range(n):
        rows[k] = <Number*>vectors + columns[k] * width
    if Number is float:
        for k in range(n):
            prefetch_row(rows[k], width)
        add_rows(target, rows, weights, 1, n, width)
    else:
        for k in range(n):
            prefetch(rows[k])
            prefetch(rows[k] + width - 1)
        for k in range(n):
            add_scaled(target, rows[k], weights[k], width)


cdef inline void add_scaled(
    float* target, const int8_t* row, float weight, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t d
    for d in range(width):
        target[d] += weight * row[d]

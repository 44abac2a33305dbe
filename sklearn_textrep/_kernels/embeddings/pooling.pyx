"""One vector for a document, from the vectors of its words."""

from libc.stdint cimport int32_t, int64_t

from ..core.support cimport Buffer, check_offsets, poll

import numpy as np


def pool(
    const float[:, ::1] vectors,
    const int32_t[::1] words,
    const int64_t[::1] offsets,
    const double[::1] weights,
):
    """Give each row's weighted mean, or with no `weights` its maximum. Empty is 0."""
    check_offsets(&offsets[0], offsets.shape[0], words.shape[0])
    cdef bint is_mean = weights is not None
    if is_mean and weights.shape[0] != words.shape[0]:
        raise ValueError("The data is damaged: its words and weights do not match.")
    cdef Py_ssize_t row, i, d, width = vectors.shape[1], work_done = 0
    result = np.zeros((offsets.shape[0] - 1, width), np.float32)
    cdef float[:, ::1] out = result
    cdef Buffer[double] pooled
    cdef const float* vector
    cdef double weight, total
    with nogil:
        for row in range(offsets.shape[0] - 1):
            pooled.size = 0
            pooled.resize_zeroed(width)
            total = 0
            for i in range(offsets[row], offsets[row + 1]):
                if not 0 <= words[i] < vectors.shape[0]:
                    raise ValueError("The data is damaged: a word has no vector.")
                vector = &vectors[words[i], 0]
                if is_mean:
                    weight = weights[i]
                    total += weight
                    for d in range(width):
                        pooled.data[d] += weight * vector[d]
                else:
                    for d in range(width):
                        if not total or vector[d] > pooled.data[d]:
                            pooled.data[d] = vector[d]
                    total = 1
                poll(&work_done, 1 + (width >> 4))
            for d in range(width if total else 0):
                out[row, d] = pooled.data[d] / total
    return result

"""GloVe, by AdaGrad. Threads update the rows without locks."""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint32_t, uint64_t

from ..core.support cimport poll
from ..core.vector_math cimport LANES, adagrad, dot_rows, prefetch_row, random_bits

import numpy as np


cdef struct Cell:
    int32_t word
    int32_t context
    float log_count
    float weight

CELL = np.dtype(
    [("word", "i4"), ("context", "i4"), ("log_count", "f4"), ("weight", "f4")]
)


def shuffle(Cell[::1] cells, uint64_t seed):
    cdef Py_ssize_t i, j, work_done = 0
    with nogil:
        for i in range(cells.shape[0] - 1, 0, -1):
            j = random_bits(&seed) % <uint64_t>(i + 1)
            cells[i], cells[j] = cells[j], cells[i]
            poll(&work_done, 1)


def train(
    const Cell[::1] cells, float[:, ::1] words, float[:, ::1] contexts, float rate
):
    """Take a step for each cell, and give the sum of their weighted squared errors.

    A row holds all that a step needs of a word: its vector, that vector's summed
    squared gradients, and a last LANES numbers that start with the bias and its sum.
    """
    cdef Py_ssize_t i, size = words.shape[1], last = cells.shape[0] - 1, work_done = 0
    cdef int width = (size - LANES) // 2
    if contexts.shape[1] != size or width < 1 or size % (2 * LANES) != LANES:
        raise ValueError("The rows do not have the layout of GloVe's.")
    cdef double loss = 0
    cdef float error, gradient
    cdef float* word
    cdef float* context
    cdef Cell cell
    with nogil:
        for i in range(cells.shape[0]):
            cell = cells[min(i + 2, last)]
            prefetch_row(&words[cell.word, 0], 2 * width + 2)
            prefetch_row(&contexts[cell.context, 0], 2 * width + 2)
            cell = cells[i]
            if not (
                <uint32_t>cell.word < words.shape[0]
                and <uint32_t>cell.context < contexts.shape[0]
            ):
                raise ValueError("A cell lies outside the vocabulary.")
            word, context = &words[cell.word, 0], &contexts[cell.context, 0]
            dot_rows(word, &context, 1, width, &error)
            error += word[2 * width] + context[2 * width] - cell.log_count
            gradient = cell.weight * error
            loss += gradient * error
            adagrad(
                word, word + width, context, context + width, rate * gradient, width
            )
            move_bias(word + 2 * width, gradient)
            move_bias(context + 2 * width, gradient)
            poll(&work_done, width >> 3)
    return loss


cdef inline void move_bias(float* bias, float gradient) noexcept nogil:
    bias[0] -= gradient / sqrtf(bias[1])
    bias[1] += gradient * gradient

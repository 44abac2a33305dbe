"""Rows of floats, laid out for the kernels' vector instructions."""

import numpy as np

from .._core.typing import Array

# The kernels work on this many floats at a time.
LANES = 8


def aligned_zeros(n_rows: int, width: int) -> Array:
    """Give float32 rows of which no vector instruction straddles two cache lines."""
    spare = np.zeros(n_rows * width + LANES, np.float32)
    start = -(spare.ctypes.data // spare.itemsize) % LANES
    return spare[start : start + n_rows * width].reshape(n_rows, width)

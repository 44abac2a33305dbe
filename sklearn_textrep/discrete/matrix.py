"""Putting blocks of rows together as the matrix that a transformer returns."""

from copy import copy
from functools import lru_cache
from itertools import accumulate
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from sklearn import get_config

from .._core.resources import check_memory, map_in_chunks
from .._core.typing import Array, Ids, Matrix
from ..counting.rows import Rows, RowStack
from ..counting.statistics import CountedCorpus
from ..text.positions import TokenStream
from .model import TermModel, Weighting

_INT32_MAX = np.iinfo(np.int32).max


class CountOverflowError(ValueError, OverflowError):
    """A count or an id is too large for the chosen dtype."""


def index_dtype(*sizes: int) -> type[np.int32 | np.int64]:
    return np.int32 if max(sizes) <= _INT32_MAX else np.int64


def rows_of(
    corpus: CountedCorpus, model: TermModel, column_of: Ids, n_threads: int
) -> RowStack:
    """Move a fit's batches to their columns. `corpus` is used up."""
    columns = corpus.by_thread(column_of)

    def moved(block: tuple[int, Rows | TokenStream]) -> Rows:
        thread, part = block
        return model.rows(part, None if model.is_fixed else columns[thread])

    def move_in_place(block: tuple[int, Rows | TokenStream]) -> None:
        old, new = cast(Rows, block[1]), moved(block)
        old.columns[:], old.counts[:] = new.columns, new.counts

    if model.is_complete and corpus.stack is not None:  # No entry is dropped.
        list(map_in_chunks(move_in_place, corpus.blocks, n_threads))
        return corpus.stack
    moved_blocks = map_in_chunks(moved, corpus.blocks, n_threads)
    return RowStack.of(moved_blocks, index_dtype(model.n_columns))


def to_matrix(
    stack: RowStack, n_columns: int, weighting: Weighting, n_threads: int
) -> Matrix:
    """Weigh the rows and give them as CSR, which takes over their columns."""
    if len(stack.blocks) == 1:
        rows = stack.blocks[0].widened()
        return csr(weighting.weigh(rows), rows.columns, rows.offsets, n_columns)

    entry_starts = [0, *accumulate(len(rows.columns) for rows in stack.blocks)]
    row_starts = [0, *accumulate(len(rows.lengths) for rows in stack.blocks)]
    data = np.empty(len(stack.columns), weighting.dtype)
    indptr = np.zeros(row_starts[-1] + 1, np.int64)
    unplaced = dict(enumerate(stack.blocks))
    stack.blocks.clear()

    def place(number: int) -> None:
        rows = unplaced.pop(number)
        start, end = entry_starts[number : number + 2]
        data[start:end] = weighting.weigh(rows.widened())
        indptr[row_starts[number] : row_starts[number + 1] + 1] = rows.offsets + start

    list(map_in_chunks(place, list(unplaced), n_threads))
    return csr(data, stack.columns, indptr, n_columns)


def csr(data: Array, indices: Array, indptr: Array, n_columns: int) -> Matrix:
    """Wrap sorted rows as scikit-learn's `sparse_interface` setting says."""
    is_array = get_config().get("sparse_interface") == "sparray"
    container: Any = sparse.csr_array if is_array else sparse.csr_matrix
    dtype = index_dtype(len(data), n_columns, len(indptr))
    indices, indptr = (part.astype(dtype, copy=False) for part in (indices, indptr))
    matrix: Matrix
    if len(indptr) == 2:
        # The constructor's checks would be half the time of a one-document call.
        matrix = copy(_empty_row(container, n_columns))
        matrix.data, matrix.indices, matrix.indptr = data, indices, indptr
    else:
        matrix = container((data, indices, indptr), shape=(len(indptr) - 1, n_columns))
    matrix.has_canonical_format = True
    return matrix


@lru_cache(maxsize=64)
def _empty_row(container: Any, n_columns: int) -> Matrix:
    return container((1, n_columns))


def check_indices(matrix: Matrix) -> None:
    """Refuse a saved model's damaged indices, which SciPy's routines would trust."""
    # SciPy's own check skips the offsets if the last of them is not positive.
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():
        raise ValueError("The saved model is damaged: its offsets decrease.")
    matrix.check_format()


def to_dense(matrix: Matrix, fill: int = 0) -> Array:
    """Give an array that holds `fill` wherever the matrix has no entry."""
    check_memory(
        matrix.shape,
        matrix.dtype,
        "Keep sparse_output=True, or ask for fewer columns or documents.",
    )
    if not fill:
        return np.asarray(matrix.toarray())
    dense = np.full(matrix.shape, fill, matrix.dtype)
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    dense[rows, matrix.indices] = matrix.data
    return dense


def cast_exactly(values: Array, dtype: DTypeLike, what: str) -> Array:
    """Convert non-negative integers, refusing any that `dtype` would wrap around."""
    dtype = np.dtype(dtype)
    is_narrower = dtype.kind in "iu" and not np.can_cast(values.dtype, dtype)
    if is_narrower and values.max(initial=0) > np.iinfo(dtype.name).max:
        raise CountOverflowError(
            f"{what} of {values.max():,} does not fit dtype={dtype}, which holds up "
            f"to {np.iinfo(dtype.name).max:,}. Choose a wider dtype."
        )
    return values.astype(dtype)

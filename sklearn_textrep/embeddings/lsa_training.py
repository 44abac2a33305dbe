"""A vector for each term, from the documents that it is in."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from .._core.progress import with_progress
from .._core.resources import map_in_threads
from .._core.typing import Array, Matrix
from .._kernels.embeddings.products import add_product
from .lanes import LANES, aligned_zeros

# The commonest terms decide the first directions. The others would only take time.
_N_COMMON = 20_000
_N_ROUNDS, _N_REFINEMENTS = 3, 2
# A row shorter than this is rounding, and no direction.
_NOISE = 1e-5


def term_vectors(X: Matrix, n_components: int, n_threads: int, verbose: bool) -> Array:
    """Give a row of int8, of length 127 or so, for each column of the CSR matrix."""
    by_term = X.T.tocsr()
    common = np.sort(np.argsort(-np.diff(by_term.indptr), kind="stable")[:_N_COMMON])
    common_terms = by_term[common]
    common_rows = common_terms.T.tocsr()

    def times(matrix: Matrix, vectors: Array) -> Array:
        return product(matrix, vectors, n_threads)

    # There are no more directions than documents or terms. The other columns are zero.
    width = min(n_components, *X.shape)
    # A fixed start, so that a fit needs no seed. The padding stays zero.
    documents = aligned_zeros(X.shape[0], -(-width // LANES) * LANES)
    start = np.random.RandomState(0).random_sample((X.shape[0], width))
    documents[:, :width] = start - 0.5
    steps = range(_N_ROUNDS + _N_REFINEMENTS)
    for step in with_progress(steps, verbose, len(steps), "rounds"):
        if step < _N_ROUNDS:  # Toward the first left singular vectors.
            documents = times(common_rows, times(common_terms, documents))
            documents = _orthonormal(documents)
        else:
            terms = unit(times(by_term, _centred(unit(documents))))
            documents = times(X, terms)
    # Turned so that the first columns tell documents apart best.
    axes = _principal_axes(_centred(unit(documents)))[1][:, :width] * 127
    vectors = np.zeros((len(terms), n_components), np.int8)
    for part in _parts(len(terms), len(terms) // 8192 + 1):
        vectors[part, :width] = np.rint(terms[part] @ axes)
    return vectors


def product(matrix: Matrix, vectors: Array, n_threads: int) -> Array:
    out = aligned_zeros(matrix.shape[0], vectors.shape[1])
    columns = matrix.indices.astype(np.int32, copy=False)
    offsets = matrix.indptr.astype(np.int64)

    def multiply(rows: slice) -> None:
        bounds = offsets[rows.start : rows.stop + 1]
        add_product(out[rows], matrix.data, columns, bounds, vectors)

    list(map_in_threads(multiply, _parts(len(out), 4 * n_threads), n_threads))
    return out


def unit(rows: Array) -> Array:
    """Scale each row to length 1, in place."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows *= ((lengths > _NOISE) / np.maximum(lengths, _NOISE))[:, None]
    return rows


def mean_of(rows: Array) -> Array:
    """Give the mean of the rows that are not zero."""
    total = rows.sum(axis=0, dtype=np.float64)
    mean: Array = total / max(np.count_nonzero(rows.any(axis=1)), 1)
    return mean.astype(np.float32)


def away_from(mean: Array, rows: Array) -> Array:
    """Give each row's direction from the mean, in place. A row of zeros stays one."""
    np.subtract(rows, mean, out=rows, where=rows.any(axis=1, keepdims=True))
    return unit(rows)


def _centred(rows: Array) -> Array:
    return away_from(mean_of(rows), rows)


def _orthonormal(columns: Array) -> Array:
    sizes, axes = _principal_axes(columns)
    orthonormal: Array = columns @ (axes / np.where(sizes, sizes, 1))
    return orthonormal


def _principal_axes(rows: Array) -> tuple[Array, Array]:
    """Give the singular values, falling, and the right vectors. Those of none are 0."""
    gram = np.zeros((rows.shape[1],) * 2)
    for part in _parts(len(rows), len(rows) // 8192 + 1):
        block = rows[part].astype(np.float64)
        gram += block.T @ block
    squares, axes = np.linalg.eigh(gram)
    is_real = squares > squares[-1] * _NOISE**2
    sizes = np.sqrt(squares * is_real)
    return sizes[::-1].astype("f4"), (axes * is_real)[:, ::-1].astype("f4")


def _parts(n_rows: int, n_parts: int) -> Iterator[slice]:
    bounds = np.unique(np.linspace(0, n_rows, n_parts + 1, dtype=int)).tolist()
    return (slice(start, end) for start, end in pairwise(bounds))

"""The documents' vectors, arranged to find the best dot products with a query."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy import sparse

from .._core.caching import cached_property
from .._core.records import Record
from .._core.resources import map_in_threads
from .._core.typing import Array, Hits, Ids, Matrix, Offsets
from .._core.validation import InvalidInputError
from .._kernels.counting.sparse_rows import normalize_rows
from .._kernels.retrieval.top_k import InvertedIndex, best_of_rows
from ..discrete.matrix import check_indices
from .fusion import spreads
from .parts import Search

Found: TypeAlias = tuple[Array, Array, Offsets]

# Queries go in blocks, so that no matrix of all queries by all documents is made.
QUERIES_AT_ONCE = 512
_SCORES_AT_ONCE = 1 << 23


def as_vectors(matrix: Matrix, unit_length: bool) -> Matrix:
    """Copy a transformer's output as CSR or an array of float64."""
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        values, offsets = matrix.data, matrix.indptr.astype(np.int64)
    else:
        matrix = np.array(matrix, np.float64, order="C")
        values = matrix.ravel()
        offsets = np.arange(len(matrix) + 1, dtype=np.int64) * matrix.shape[1]
    if not np.isfinite(values).all():
        raise InvalidInputError(
            "The vectorizer gave NaN or infinity, which cannot be ranked."
        )
    if unit_length:
        normalize_rows(values, offsets, True)
    return matrix


@dataclass(frozen=True, eq=False)
class Vectors(Record):
    @staticmethod
    def of(matrix: Matrix) -> "DenseVectors | SparseVectors":
        if not sparse.issparse(matrix):
            return DenseVectors(matrix)
        by_term = matrix.tocsc()
        documents = by_term.indices.astype(np.int32, copy=False)
        offsets = by_term.indptr.astype(np.int64)
        return SparseVectors(by_term.data, documents, offsets, matrix.shape[0])

    def search(self, queries: Matrix, slots: Offsets, search: Search) -> list[Hits]:
        """Give each query's best. Row i is that of `slots[i]`."""
        allowed = None if search.allowed is None else search.allowed[slots]
        is_positive = sparse.issparse(queries) and queries.data.min(initial=0) >= 0
        index = self._index if is_positive and not search.is_fused else None
        size = min(_SCORES_AT_ONCE // (len(slots) + 1) + 1, QUERIES_AT_ONCE)
        n_queries, size = queries.shape[0], QUERIES_AT_ONCE if index else size

        def search_block(start: int) -> Found:
            block = queries if n_queries <= size else queries[start : start + size]
            if index:
                terms, ends = block.indices.astype(np.int32), block.indptr.astype("i8")
                found = index.search(block.data, terms, ends, search.k, allowed)
            else:
                found = _best(self._scores(block), search, allowed)
            rows, scores, offsets = found
            return slots[rows], scores, offsets

        return in_blocks(search_block, n_queries, size, search)

    @cached_property
    def _index(self) -> InvertedIndex | None:
        """The fast way, whose bounds hold only for sparse and positive weights."""
        return None

    def _scores(self, queries: Matrix) -> Array:
        """Give every score, with NaN where there is no hit."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class DenseVectors(Vectors, kind="dense_vectors"):
    rows: Array

    def __post_init__(self) -> None:
        if self.rows.ndim != 2 or not len(self.rows):
            raise ValueError("the index has no documents")

    def _scores(self, queries: Matrix) -> Array:
        queries = queries.toarray() if sparse.issparse(queries) else queries
        scores: Array = queries @ self.rows.T
        scores[~queries.any(axis=1)] = np.nan
        scores[:, self._empty_documents] = np.nan
        return scores

    @cached_property
    def _empty_documents(self) -> Array:
        return np.flatnonzero(~self.rows.any(axis=1))


@dataclass(frozen=True, eq=False)
class SparseVectors(Vectors, kind="sparse_vectors"):
    # By term, as in CSC.
    weights: Array
    documents: Ids
    offsets: Offsets
    n_documents: int

    def __post_init__(self) -> None:
        if self.n_documents < 1:
            raise ValueError("the index has no documents")

    def _scores(self, queries: Matrix) -> Array:
        scores: Array = (sparse.csr_array(queries) @ self.rows.T).toarray(order="C")
        scores[scores == 0] = np.nan
        return scores

    @cached_property
    def _index(self) -> InvertedIndex | None:
        if self.weights.min(initial=1) < 0:
            return None
        return InvertedIndex(
            self.weights, self.documents, self.offsets, self.n_documents
        )

    @cached_property
    def rows(self) -> Matrix:
        shape = self.n_documents, len(self.offsets) - 1
        matrix = sparse.csc_array((self.weights, self.documents, self.offsets), shape)
        check_indices(matrix)
        return matrix


def _best(scores: Array, search: Search, allowed: Array | None) -> Found:
    # BLAS rounds equal documents differently, which would hide that they tie.
    scores.round(12, out=scores)
    if search.is_fused:
        scores = (scores / spreads(scores)).round(12)
    if allowed is not None:
        scores[:, allowed == 0] = np.nan
    return best_of_rows(scores, search.k)


def in_blocks(
    rank: Callable[[int], Found], n_queries: int, size: int, search: Search
) -> list[Hits]:
    """Give each query's hits. `rank` does a block of them, from its first on."""
    found: list[Hits] = []
    starts = range(0, n_queries, size)
    for slots, scores, offsets in map_in_threads(rank, starts, search.n_threads):
        hits = list(zip(slots.tolist(), scores.tolist(), strict=True))
        found += (hits[start:end] for start, end in pairwise(offsets.tolist()))
    return found

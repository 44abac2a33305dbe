"""Groups of rows that are each close to the first of their group."""

from typing import Any

import numpy as np
from scipy import sparse

from .._core.typing import Array, Matrix
from .._kernels.retrieval.similar_rows import group_similar

# So that equal rows reach a threshold of 1, whatever the rounding.
_ROUNDING = 1e-9
_SCORES_AT_ONCE = 1 << 23


def duplicate_groups(
    units: Matrix, documents: list[Any], min_score: float
) -> list[list[int]]:
    """Give the groups of two or more, in order. The rows have length 1, or 0."""
    least = max(min_score - _ROUNDING, min_score / 2)
    group = _sparse_groups if sparse.issparse(units) else _dense_groups
    labels = group(units, least).tolist()
    for row in np.flatnonzero(abs(units).sum(axis=1) == 0).tolist():
        if isinstance(text := documents[row], str) and text.strip():
            labels[row] = text.strip()  # Texts with no terms, such as 👍👍.
    groups: dict[int | str, list[int]] = {}
    for row, label in enumerate(labels):
        groups.setdefault(label, []).append(row)
    return [rows for rows in groups.values() if len(rows) > 1]


def _sparse_groups(units: Matrix, least: float) -> Array:
    n_columns = units.shape[1]
    by_rarity = np.argsort(
        np.bincount(units.indices, minlength=n_columns), kind="stable"
    )
    # Through CSC, which sorts each row on the way back.
    rows = units.tocsc()[:, by_rarity].tocsr()
    columns, offsets = rows.indices.astype(np.int32), rows.indptr.astype(np.int64)
    return group_similar(rows.data, columns, offsets, n_columns, least)


def _dense_groups(units: Array, least: float) -> Array:
    n_rows = len(units)
    firsts, size = np.arange(n_rows), max(_SCORES_AT_ONCE // (n_rows or 1), 1)
    for start in range(0, n_rows, size):
        are_close = units[start : start + size] @ units[start:].T >= least
        for row, is_close in enumerate(are_close, start):
            if firsts[row] == row:  # It takes the later rows that have no group yet.
                later = firsts[row:]
                later[is_close[row - start :] & (later > row)] = row
    return firsts

"""Vectors of character n-grams, which give any word a vector, as in fastText."""

from dataclasses import dataclass

import numpy as np

from .._core.records import Record
from .._core.typing import Array, Ids, Offsets
from .._kernels.embeddings.pooling import pool
from .._kernels.embeddings.subwords import hash_subwords
from ..text.positions import offsets_of
from ..text.terms import Terms

# As in fastText. N-grams that hash to one bucket share a vector.
N_BUCKETS = 2_000_000


@dataclass(frozen=True, eq=False)
class Subwords(Record, kind="subwords"):
    shortest: int
    longest: int
    n_buckets: int
    values: Array
    # The bucket of each row, rising, or None if all have one. The others are zero.
    buckets: Ids | None = None

    def hashes(self, words: Terms) -> tuple[Ids, Offsets]:
        sizes = self.shortest, self.longest, self.n_buckets
        return hash_subwords(words.text, words.offsets, *sizes)

    def rows_of(self, buckets: Ids) -> Ids:
        """Give each bucket's row, or -1."""
        if self.buckets is None:
            return buckets
        rows = np.searchsorted(self.buckets, buckets).astype(np.int32)
        is_stored = np.append(self.buckets, -1).take(rows) == buckets
        return np.where(is_stored, rows, np.int32(-1))

    def compose(self, words: Terms, own: Array | None = None) -> Array:
        """Give the mean of each word's n-grams' vectors, and of its `own` if given."""
        buckets, offsets = self.hashes(words)
        rows = self.rows_of(buckets)
        stored = offsets_of(rows >= 0)[offsets]
        vectors = pool(self.values, rows[rows >= 0], stored, np.ones(stored[-1]))
        vectors *= np.diff(stored)[:, None]
        if own is not None:
            vectors += own
        vectors /= np.maximum(np.diff(offsets) + (own is not None), 1)[:, None]
        return vectors

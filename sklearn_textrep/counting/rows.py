"""Term counts by document, a batch at a time."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from .._core.typing import Array, Counts, Ids, Offsets
from .._kernels.core.memory import GrowingArray
from .._kernels.counting.row_sort import sort_rows
from ..text.positions import TokenStream


class Rows(NamedTuple):
    """The term counts of consecutive documents, laid out as in CSR."""

    columns: Ids
    counts: Array
    offsets: Offsets
    # How many terms each document yields, those without a column included.
    lengths: Counts

    @classmethod
    def from_stream(cls, stream: TokenStream) -> Self:
        return cls(*sort_rows(stream.ids, None, stream.offsets, None), stream.lengths)

    def in_columns(self, column_of: Ids | None) -> "Rows":
        """Move each term to its column, or drop it for -1, and sort the rows."""
        moved = sort_rows(self.columns, self.widened().counts, self.offsets, column_of)
        return Rows(*moved, self.lengths)

    def for_entries(self, row_values: Array) -> Array:
        """Repeat a value of each row for each of its entries."""
        return np.repeat(row_values, self.offsets[1:] - self.offsets[:-1])

    def narrowed(self) -> Self:
        """Give the same rows for keeping. Most counts fit in a byte."""
        low, high = int(self.counts.min(initial=0)), int(self.counts.max(initial=0))
        dtype = np.min_scalar_type(min(low, -high - 1) if low < 0 else high)
        return self._replace(counts=self.counts.astype(dtype, copy=False))

    def widened(self) -> Self:
        """Give the same rows for arithmetic."""
        if self.counts.dtype == np.int32:
            return self
        return self._replace(counts=self.counts.astype(np.int32))


class RowStack(NamedTuple):
    """Batches whose columns are slices of one array, which a matrix can take over."""

    columns: Array
    blocks: list[Rows]

    @classmethod
    def of(cls, batches: Iterable[Rows], dtype: DTypeLike = np.int32) -> Self:
        rest = iter(batches)
        head = list(islice(rest, 2))
        if len(head) == 1:
            return cls(head[0].columns, head)
        growing, kept = GrowingArray(dtype), []
        for rows in chain(head, rest):
            growing.extend(rows.columns)
            kept.append(rows.narrowed()[1:])
        columns, blocks, start = growing.release(), [], 0
        for counts, offsets, lengths in kept:
            end = start + len(counts)
            blocks.append(Rows(columns[start:end], counts, offsets, lengths))
            start = end
        return cls(columns, blocks)

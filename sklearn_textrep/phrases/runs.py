"""The candidates for key phrases: runs of units within a chunk."""

from typing import NamedTuple, Self

import numpy as np

from .._core.typing import Array
from ..text.offsets import code_points
from ..text.positions import offsets_of
from .units import Units

# Odd, so that it has an inverse among 64-bit numbers.
_BASE = 0x9E3779B97F4A7C15


class Runs(NamedTuple):
    """Each occurrence of a phrase. Those of one phrase in one document are a group."""

    units: Units
    # The first unit, and the one after the last.
    start: Array
    end: Array
    # A hash of the folded phrase, which is the same however the phrase was cut.
    code: Array
    # Where each group starts.
    groups: Array
    # The hash of each single unit.
    unit_code: Array

    @classmethod
    def of(cls, units: Units, lengths: tuple[int, int], min_characters: int) -> Self:
        chunk, n = np.cumsum(units.starts_chunk), len(units.spans)
        starts, ends = [np.empty(0, int)], [np.empty(0, int)]
        for length in range(lengths[0], min(lengths[1], n) + 1):
            first, last = slice(n - length + 1), slice(length - 1, n)
            is_run = chunk[first] == chunk[last]
            is_run &= units.can_start[first] & units.can_end[last]
            is_run &= units.spans[last, 1] - units.spans[first, 0] >= min_characters
            starts.append(np.flatnonzero(is_run))
            ends.append(starts[-1] + length)
        start, end = np.concatenate(starts), np.concatenate(ends)
        sums, inverses = _running_hash(units)
        code = (sums[end] - sums[start]) * inverses[start]
        order, groups = grouped(code, units.document[start])
        unit_code = np.diff(sums) * inverses[:-1]
        return cls(units, start[order], end[order], code[order], groups, unit_code)

    def firsts(self) -> tuple[Array, Array]:
        """Give the start and the end of each group's first occurrence."""
        pairs = np.minimum.reduceat(self.start << 32 | self.end, self.groups)
        return pairs >> 32, pairs & 0xFFFFFFFF


def grouped(codes: Array, documents: Array) -> tuple[Array, Array]:
    """Give an order that puts equal codes of a document together, and their starts."""
    keys = codes * np.uint64(_BASE) + documents.astype(np.uint64)
    order = np.argsort(keys)
    keys = keys[order]
    return order, np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])


def _running_hash(units: Units) -> tuple[Array, Array]:
    """Give the hash of the text before each unit, and 1 / _BASE ** its length."""
    characters = code_points(units.folded)
    powers, inverses = (
        np.cumprod(np.full(len(characters) + 1, factor, np.uint64))
        for factor in (_BASE, pow(_BASE, -1, 1 << 64))
    )
    sums = offsets_of((characters * powers[:-1]).view(np.int64)).view(np.uint64)
    return sums[units.bounds], inverses[units.bounds]

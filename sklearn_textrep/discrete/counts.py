"""Term frequency: the three modes that BagOfWords, n-grams and TF-IDF share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from .._core.typing import Array
from .._core.validation import InvalidInputError, one_of
from ..counting.rows import Rows
from .matrix import cast_exactly
from .model import Weighting

MODE = one_of("count", "frequency", "binary")


@dataclass(frozen=True, eq=False)
class TermFrequency(Weighting, kind="term_frequency"):
    mode: str

    def weigh(self, rows: Rows) -> Array:
        if self.mode == "binary":
            return np.ones(len(rows.counts), self.dtype)
        if self.mode == "frequency":
            shares: Array = rows.counts / rows.for_entries(rows.lengths)
            return shares.astype(self.dtype, copy=False)
        return cast_exactly(rows.counts, self.dtype, "A count")

    @property
    def is_binary(self) -> bool:
        return self.mode == "binary" or self.dtype == "bool"


def term_frequency(mode: str, binary: bool, dtype: DTypeLike | None) -> TermFrequency:
    """Read the three parameters that say what a count is."""
    default = np.float64 if mode == "frequency" else np.int64
    dtype = np.dtype(default if dtype is None else dtype)
    if mode == "frequency" and binary:
        raise InvalidInputError(
            "mode='frequency' cannot go with binary=True, which means "
            "mode='binary'. Choose one."
        )
    if mode == "frequency" and dtype.kind != "f":
        raise InvalidInputError(
            f"mode='frequency' gives fractions, which dtype={dtype} cannot hold. "
            "dtype must be None, float32 or float64."
        )
    return TermFrequency(dtype.name, "binary" if binary else mode)

"""Term frequency: the three modes that BagOfWords, n-grams and TF-IDF share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import DTypeLike

from .._typing import Array
from .._validation import InvalidInputError, Rule, one_of
from ..text.counting import Rows, Statistics
from .matrix import cast_exactly
from .model import Encoder
from .vectorizer import Vectorizer
from .vocabulary import Selection


@dataclass(frozen=True, eq=False)
class TermFrequency(Encoder, kind="term_frequency"):
    mode: str

    def weigh(self, rows: Rows) -> Array:
        if self.mode == "binary":
            return np.ones(len(rows.counts), self.dtype)
        if self.mode == "frequency":
            shares: Array = rows.counts / rows.for_entries(rows.lengths)
            return shares.astype(self.dtype, copy=False)
        return cast_exactly(rows.counts, self.dtype, "A count")


class CountTransformer(Vectorizer):
    """A transformer with the parameters `mode`, `binary` and `dtype`."""

    _rules: ClassVar[Mapping[str, Rule]] = {
        **Vectorizer._rules,
        "mode": one_of("count", "frequency", "binary"),
    }
    mode: str
    binary: bool
    dtype: DTypeLike | None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.mode == "frequency" and self.binary:
            raise InvalidInputError(
                "mode='frequency' cannot go with binary=True, which means "
                "mode='binary'. Choose one."
            )
        if self.mode == "frequency" and self._count_dtype().kind != "f":
            raise InvalidInputError(
                f"mode='frequency' gives fractions, which dtype={self._count_dtype()} "
                "cannot hold. dtype must be None, float32 or float64."
            )

    def _mode(self) -> str:
        return "binary" if self.binary else self.mode

    def _count_dtype(self) -> np.dtype[np.generic]:
        default = np.float64 if self.mode == "frequency" else np.int64
        return np.dtype(default if self.dtype is None else self.dtype)

    def _selection(self) -> Selection:
        dtype = self._count_dtype()
        binary = self._mode() == "binary" or dtype.kind == "b"
        return Selection.of(self, binary=binary, dtype=dtype)

    def _encoder(self, statistics: Statistics, given: Mapping[str, int]) -> Encoder:
        return TermFrequency(self._count_dtype().name, self._mode())

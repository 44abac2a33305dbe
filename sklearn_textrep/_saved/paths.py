"""The classes that only old pickles need, most of them by paths which are gone."""

import sys
from dataclasses import dataclass, replace
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from .._core.typing import Array, Matrix
from ..compose.all_terms import Entries
from ..compose.members import rows_of
from ..compose.pairs import PairModel
from ..counting.statistics import Statistics
from ..discrete.bm25 import BM25
from ..discrete.text_vectorizer import TextWeights
from ..embeddings.vector_file import VectorFile
from ..embeddings.word_vectors import VectorTable
from ..phrases.keywords import KeywordExtractor
from ..text.analyzer import Analyzer
from ..text.terms import Terms


class _SearchBM25(BM25):
    """The default index's own class, which loads as the BM25 that does its work."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__class__ = BM25  # type: ignore[assignment]
        self.__setstate__(state)
        self.analyzer = "auto" if self.analyzer == "word" else self.analyzer


class _VectorFile2(VectorFile, kind="vector_file_2"):
    """Format 2 mixed subwords into the vector of fastText's "</s>"."""

    def load(self) -> VectorTable:
        table = super().load()
        rows = table.terms.find(["</s>"])
        if table.subwords is None or rows[0] < 0:
            return table
        values = table.values.copy()
        values[rows] = table.subwords.compose(table.terms.take(rows), values[rows])
        return replace(table, values=values)


@dataclass(frozen=True, eq=False, kw_only=True)
class _LabelledWeights(TextWeights, kind="labelled_weights"):
    """Learns the weights that labels gave. See labelled.py."""

    terms: Terms
    concentration: Array

    def learn(self, statistics: Statistics) -> Any:
        plain: Any = TextWeights(self.dtype).learn(statistics)
        concentration = self.concentration[statistics.terms.ids_in(self.terms.table)]
        factors = np.copysign(
            plain.idf**0.5 * concentration**0.25, plain.signed_factors
        )
        return TextWeights(self.dtype, plain.idf, factors.astype(self.dtype))


class _PairModel3(PairModel, kind="pair_model"):
    """Up to format 3, unknown terms did not count, and rounding did."""

    def entries(self, texts: list[Any]) -> Entries:
        return Entries.of(rows_of(self.vectorizer, texts))

    def direction(self, rows: Matrix) -> Matrix:
        return normalize(rows) if rows.shape[0] else rows


_CLASS_AT = {
    # The migration reads the fields of these two.
    "text.cutter.Cutter": SimpleNamespace,
    "text.documents.Reader": SimpleNamespace,
    "text.wordpiece.WordPieceAnalyzer": Analyzer,
    "discrete.sequence.SpecialTokenAnalyzer": Analyzer,
    "retrieval.bm25_part.SearchBM25": _SearchBM25,
    "retrieval.keywords.KeywordExtractor": KeywordExtractor,
    "inspection.keywords.KeywordExtractor": KeywordExtractor,
}


def add_old_paths() -> None:
    for path, cls in _CLASS_AT.items():
        module, _, name = f"sklearn_textrep.{path}".rpartition(".")
        setattr(sys.modules.setdefault(module, ModuleType(module)), name, cls)

"""Which terms get a column, and in what order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self, TypeAlias

import numpy as np

from .._core.records import Record
from .._core.typing import Array, Ids
from .._core.validation import (
    ITERABLE,
    NONE,
    InvalidInputError,
    Rule,
    check_strings,
    integer,
    number,
    one_of,
)
from ..text.analyzer import Analyzer
from ..text.terms import Terms
from .statistics import Statistics

VocabularyOption: TypeAlias = Mapping[str, int] | Iterable[str] | None

_DOCUMENT_LIMIT = integer(1) | Rule(
    "a share of the documents from 0.0 to 1.0",
    lambda value: not isinstance(value, Integral) and number(0, 1).accepts(value),
)
VOCABULARY_RULES: Mapping[str, Rule] = {
    "min_df": _DOCUMENT_LIMIT,
    "max_df": _DOCUMENT_LIMIT,
    "max_features": NONE | integer(1),
    "vocabulary": NONE
    | ITERABLE._replace(allowed="a collection of terms or a mapping to indices"),
    "vocabulary_order": one_of("sorted", "first_seen", "frequency"),
    "tie_break": one_of("sklearn", "term"),
}


class EmptyVocabularyError(InvalidInputError):
    """No term of the corpus gets a column."""


@dataclass(repr=False, eq=False, kw_only=True)
class VocabularyParameters:
    """The parameters of every estimator that gives each term a column or an id."""

    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    vocabulary: VocabularyOption = None
    vocabulary_order: str = "sorted"
    tie_break: str = "sklearn"


def read_vocabulary(vocabulary: Iterable[str]) -> dict[str, int]:
    """Check a vocabulary that the user gave, and list it in the order of its ids."""
    terms = check_strings("vocabulary", vocabulary)
    if not terms:
        raise InvalidInputError("vocabulary is empty. It must hold at least one term.")
    if not isinstance(vocabulary, Mapping):
        mapping: dict[str, int] = {}
        for index, term in enumerate(terms):
            if mapping.setdefault(term, index) != index:
                raise InvalidInputError(f"vocabulary holds {term!r} more than once.")
        return mapping

    term_of: dict[int, str] = {}
    for term, index in zip(terms, vocabulary.values(), strict=True):
        if not (isinstance(index, int | np.integer) and 0 <= index < 2**31 - 1):
            integer(0, 2**31 - 2).check(f"vocabulary[{term!r}]", index)
        if term_of.setdefault(int(index), term) != term:
            raise InvalidInputError(
                f"vocabulary gives both {term_of[index]!r} and {term!r} the index "
                f"{index}. Each term must have its own."
            )
    return {term_of[index]: index for index in sorted(term_of)}


@dataclass(frozen=True, eq=False)
class GivenTerms(Record, kind="given_terms"):
    """The terms known before counting: a whole vocabulary, or its special tokens."""

    terms: Terms
    # Rising. A sequence's vocabulary may skip some.
    ids: Ids
    is_fixed: bool

    @classmethod
    def of(cls, mapping: Mapping[str, int], is_fixed: bool = True) -> Self:
        ids = np.fromiter(mapping.values(), np.int32, len(mapping))
        return cls(Terms.from_strings(mapping), ids, is_fixed)

    @classmethod
    def as_columns(cls, vocabulary: Iterable[str]) -> Self:
        """Read a vocabulary whose ids are columns, and so may not skip any."""
        given = cls.of(read_vocabulary(vocabulary))
        skipped = np.flatnonzero(given.ids != np.arange(len(given.ids)))
        if len(skipped):
            raise InvalidInputError(
                f"vocabulary has no term with the index {skipped[0]}. Its indices "
                f"must be 0 to {len(given.ids) - 1}, each once."
            )
        return given

    def id_of(self, term: str) -> int | None:
        [place] = self.terms.find([term])
        return None if place < 0 else int(self.ids[place])


@dataclass(frozen=True, eq=False)
class Selection(Record, kind="selection"):
    """The parameters that choose and order terms."""

    min_df: float = 1
    max_df: float = 1.0
    min_count: int = 1
    max_features: int | None = None
    vocabulary_order: str = "sorted"
    tie_break: str = "term"
    # Whether a term counts once a document.
    binary: bool = False
    # Of the counts. The order that NumPy's sort gives to ties depends on it.
    dtype: str = "int64"
    # The first terms are special tokens, which stay, and count as features.
    n_reserved: int = 0
    # The longest term, in UTF-8.
    max_bytes: int | None = None

    @classmethod
    def of(cls, estimator: object, **settled: Any) -> Self:
        """Read a vectorizer's parameters, other than those `settled` here."""
        names = VOCABULARY_RULES.keys() - {"vocabulary"} - settled.keys()
        given = {n: getattr(estimator, n) for n in names if hasattr(estimator, n)}
        return cls(**given, **settled)

    def choose(self, statistics: Statistics, analyzer: Analyzer, n_threads: int) -> Ids:
        """Give the ids of the terms to keep, in the order of their columns."""
        reserved = np.arange(self.n_reserved, dtype=np.int32)
        learned = self._choose_learned(statistics, analyzer, n_threads)
        return np.concatenate([reserved, learned]) if self.n_reserved else learned

    def admits(self, document_frequency: Array, n_documents: int) -> Array:
        """Tell for each term whether it is within `min_df` and `max_df`."""
        low, high = self._limits(n_documents)
        return (document_frequency >= low) & (document_frequency <= high)

    def most_frequent(
        self, terms: Terms, ids: Ids, totals: Array, n_threads: int = 1
    ) -> Ids:
        """Keep those of rising `ids` that `max_features` has room for, in order."""
        room = (self.max_features or len(totals)) - self.n_reserved
        ids = terms.sort(ids, n_threads)
        if self.tie_break == "sklearn":
            # The very call that scikit-learn makes, on the same type.
            sum_dtype = np.zeros(0, self.dtype).sum().dtype
            ranking = np.argsort(-totals[ids].astype(sum_dtype))
        else:
            ranking = np.argsort(-totals[ids], kind="stable")
        return ids[np.sort(ranking[:room])]

    @property
    def keeps_what_it_kept(self) -> bool:
        """Whether more documents can never put a term outside `min_df` and `max_df`."""
        has_no_ceiling = not isinstance(self.max_df, Integral) and self.max_df == 1
        return isinstance(self.min_df, Integral) and has_no_ceiling

    def _limits(self, n_documents: int) -> tuple[float, float]:
        low, high = self.min_df, self.max_df
        return (
            low if isinstance(low, Integral) else low * n_documents,
            high if isinstance(high, Integral) else high * n_documents,
        )

    def _choose_learned(
        self, statistics: Statistics, analyzer: Analyzer, n_threads: int
    ) -> Ids:
        ids = self._within_limits(statistics, analyzer)
        totals = (
            statistics.document_frequency if self.binary else statistics.term_frequency
        )
        if self.max_features is not None:
            ids = self.most_frequent(statistics.terms, ids, totals, n_threads)
        elif self.vocabulary_order != "first_seen":
            ids = statistics.terms.sort(ids, n_threads)
        if self.vocabulary_order == "frequency":
            return ids[np.argsort(-totals[ids], kind="stable")]
        return np.sort(ids) if self.vocabulary_order == "first_seen" else ids

    def _within_limits(self, statistics: Statistics, analyzer: Analyzer) -> Ids:
        n_documents = statistics.n_documents
        frequency = statistics.document_frequency[self.n_reserved :]
        if not len(frequency):
            raise EmptyVocabularyError(
                f"The vocabulary is empty: {_why_no_terms(analyzer)}"
            )
        is_kept = self.admits(frequency, n_documents)
        if self.min_count > 1:
            is_kept &= self._are_common_enough(statistics)
        if self.max_bytes is not None:
            sizes = np.diff(statistics.terms.offsets[self.n_reserved :])
            is_kept &= sizes <= self.max_bytes
        if is_kept.any():
            ids = np.arange(self.n_reserved, len(statistics.terms), dtype=np.int32)
            return ids if is_kept.all() else ids.compress(is_kept)

        low, high = self._limits(n_documents)
        too_rare = f"min_df={self.min_df} drops terms in fewer than {low:g} documents"
        too_common = f"max_df={self.max_df} drops terms in more than {high:g} documents"
        if frequency.min() > high:
            cause = f"{too_common}, which is all of them. Raise max_df."
        elif frequency.max() < low:
            cause = f"{too_rare}, which is all of them. Lower min_df."
        else:
            cause = f"{too_rare}, and {too_common}. Lower min_df or raise max_df."
        raise EmptyVocabularyError(
            f"The vocabulary is empty: with {n_documents:,} document(s), {cause}"
        )

    def _are_common_enough(self, statistics: Statistics) -> Array:
        totals = statistics.term_frequency[self.n_reserved :]
        if totals.max() < self.min_count:
            raise EmptyVocabularyError(
                f"The vocabulary is empty: min_count={self.min_count} drops every "
                f"word, as the commonest occurs {totals.max()} time(s). Lower "
                "min_count, or add text."
            )
        return totals >= self.min_count


def _why_no_terms(analyzer: Analyzer) -> str:
    grams = analyzer.grams[-1]
    units = grams.family
    if grams.shortest > 1 and units in ("words", "characters"):
        besides = " besides its stop_words" if analyzer.stop_words else ""
        return (
            f"{grams.parameter}={grams.range} needs a document of {grams.shortest} "
            f"{units}{besides}, and there is none."
        )
    if analyzer.stop_words:
        return "the documents have no word that is not in stop_words."
    if "ascii_accents" in analyzer.normalizer.folds:
        return "strip_accents='ascii' removes Chinese, and the documents have no more."
    return (
        "the documents are empty, or the tokenizer or analyzer finds no term in them."
    )

"""Any transformer's rows, ranked by their cosines with a query's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self, cast

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .._core.caller import warn_of_setting
from .._core.records import Record
from .._core.typing import Hits, Matrix, Offsets
from .._core.validation import InvalidInputError
from ..compose.all_terms import all_terms_of
from ..compose.steps import steps_of
from ..contextual.sentence import reading_queries
from ..counting.vocabulary import Selection
from ..discrete.vectorizer import Vectorizer
from ..text.analyzer import Analyzer
from ..text.in_force import clone_with_analyzers
from .parts import Change, Live, Part, Search, Sought
from .ranking import Vectors, as_vectors
from .restemming import clone_with_installed_stems, has_other_stems
from .synonyms import SYNONYM_WEIGHT, Match


@dataclass(frozen=True, eq=False)
class MatrixPart(Record, Part, kind="matrix_part"):
    vectorizer: Any
    # None if there are no documents. Row i is that of slots[i].
    vectors: Vectors | None
    slots: Offsets
    has_changed: bool = False
    # Rows that are not in `vectors` yet: None, or (earlier ones, first slot, rows).
    waiting: Any = None

    def __post_init__(self) -> None:
        if self.slots.dtype.kind != "i":
            raise ValueError("its slots are not whole numbers")

    @classmethod
    def fit(cls, vectorizer: Any, live: Live) -> Self:
        if hasattr(vectorizer, "fit_transform"):
            matrix = vectorizer.fit_transform(list(live.documents), None)
        else:
            matrix = vectorizer.fit(list(live.documents), None).transform(
                live.documents
            )
        vectors = Vectors.of(_rows(matrix, live.documents))
        return cls(vectorizer, vectors, live.slots)

    def prepare(self, change: Change) -> Callable[[], Part]:
        vectorizer, part = self.vectorizer, replace(self, has_changed=True)
        is_fitted = self.vectors is not None
        if not learns(vectorizer):
            if change.added:
                rows = self._encode(change.added)
                part = replace(part, waiting=(self.waiting, change.first_slot, rows))
        elif is_fitted and _takes_any_addition(vectorizer) and not len(change.removed):
            # This refit cannot fail, so many additions in a row can share one.
            self._encode(change.added)
        else:
            try:
                part = self._refitted(change.result())
            except ValueError as error:
                if change.added and is_fitted:
                    self._encode(change.added)  # A bad document, by its row in X.
                raise InvalidInputError(
                    "The vectorizer cannot be fitted on what the index would then "
                    f"hold, so nothing was changed. {error}"
                ) from error
        return lambda: part

    @property
    def is_stale(self) -> bool:
        return self.has_changed

    def refreshed(self, live: Live) -> "MatrixPart":
        if not self.has_changed:
            return self
        if learns(self.vectorizer):
            return self._refitted(live)
        blocks, slots, waiting = [], [], self.waiting
        while waiting is not None:
            waiting, first_slot, rows = waiting
            blocks.append(rows)
            slots.append(first_slot + np.arange(rows.shape[0]))
        if self.vectors is not None:
            blocks.append(self.vectors.matrix())
            slots.append(self.slots)
        vectors = None
        if live.documents:
            places = np.searchsorted(np.concatenate(slots[::-1]), live.slots)
            is_sparse = sparse.issparse(blocks[0])
            rows = (
                sparse.vstack(blocks[::-1], "csr")
                if is_sparse
                else np.vstack(blocks[::-1])
            )
            vectors = Vectors.of(rows if len(places) == rows.shape[0] else rows[places])
        return replace(
            self, vectors=vectors, slots=live.slots, has_changed=False, waiting=None
        )

    def _refitted(self, live: Live) -> "MatrixPart":
        """Fit a clone with the same analyzers: the word lists' files may be gone."""
        unfitted = clone_with_analyzers(self.vectorizer)
        if not live.documents:
            return MatrixPart(unfitted, None, live.slots)
        return self.fit(unfitted, live)

    def restemmed(self, live: Live, n_slots: int) -> Part:
        if not has_other_stems(self.vectorizer):
            return self
        twin = clone_with_installed_stems(self.vectorizer)
        return replace(self, vectorizer=twin)._refitted(live)

    def compacted(self, live: Live) -> Part:
        slots = np.arange(len(live.slots), dtype=np.int64)
        return replace(self.refreshed(live), slots=slots)

    def search(self, queries: list[Any], search: Search) -> list[Hits]:
        found = self._search(self._encode_queries(queries), search)
        for at, matches in enumerate(search.matches):
            if matches:
                row = self._with_synonyms(queries[at], matches)
                [found[at]] = self._search(row, search)
        return found

    def _with_synonyms(self, query: Any, matches: list[Match]) -> Matrix:
        """Add each synonym's row to the query's, by its word's share of the query."""
        texts, weights = [query], [1.0]
        for match in matches:
            share = len(match.text) / sum(map(len, query))
            for entry in match.others:
                texts.append(entry.text if isinstance(query, str) else [entry.text])
                weights.append(SYNONYM_WEIGHT * share**0.5)
        row = sparse.csr_array([weights]) @ self._encode_queries(texts)
        return as_vectors(row, unit_length=(row * row).sum() > 1)

    def neighbors(self, live: Live, search: Search) -> list[Hits]:
        return self._search(self._matrix(), search)

    def _search(self, queries: Matrix, search: Search) -> list[Hits]:
        allowed = None if search.allowed is None else search.allowed[self.slots]
        settings = search.k, search.n_threads, allowed, self.slots, search.is_fused
        return cast(Vectors, self.vectors).search(queries, *settings)

    def _matrix(self) -> Matrix:
        matrix = self.vectors and self.vectors.matrix()
        return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix

    def _encode(self, documents: list[Any]) -> Matrix:
        return _rows(self.vectorizer.transform(documents), documents)

    def _encode_queries(self, queries: list[Any]) -> Matrix:
        vectorizer = self.vectorizer
        if _has_term_columns(vectorizer) and (own := all_terms_of(vectorizer, queries)):
            # Unknown terms count toward a query's length, and so lower its cosines.
            return as_vectors(own.known(as_vectors(own.rows, True)), False)
        with reading_queries():
            return self._encode(queries)

    def fitted_vectorizer(self, live: Live) -> Any:
        # A user who fits an empty index's vectorizer must not get its kept analyzers.
        is_unfitted = self.vectors is None and learns(self.vectorizer)
        return clone(self.vectorizer) if is_unfitted else self.vectorizer

    def unit_rows(self, live: Live) -> Matrix:
        return as_vectors(self._matrix(), unit_length=True)

    @property
    def analyzer(self) -> Analyzer | None:
        first = steps_of(self.vectorizer)[0]
        if self.vectors is None or not _has_term_columns(first):
            return None
        step: Vectorizer = first
        return step._with_overrides(step._usable_model().analyzer.for_text)

    def sought(self, query: Any) -> Sought | None:
        first, analyzer = steps_of(self.vectorizer)[0], self.analyzer
        if analyzer is None:
            if self.vectors is not None and sparse.issparse(self.vectors.matrix()):
                warn_of_unknown_spans(first)
            return None
        terms, known = analyzer(query), first._usable_model().terms
        return Sought(list(compress(terms, known.find(terms) >= 0)), analyzer)


def warn_of_unknown_spans(step: object) -> None:
    warn_of_setting(
        f"highlight cannot tell where {type(step).__name__} finds its terms, so the "
        "spans may differ from what the search matched."
    )


def _has_term_columns(vectorizer: Any) -> bool:
    return isinstance(vectorizer, Vectorizer) and vectorizer._columns_are_terms


def _takes_any_addition(vectorizer: Any) -> bool:
    """Tell whether a fit that worked is sure to work with more documents too."""
    if not _has_term_columns(vectorizer):
        return False
    holds_any_count = np.dtype(vectorizer._fitted.weighting.dtype).itemsize >= 4
    return holds_any_count and Selection.of(vectorizer).keeps_what_it_kept


def outer_steps(vectorizer: Any) -> list[Any]:
    """Give the steps within Pipelines. A frozen one stays whole."""
    if not isinstance(vectorizer, Pipeline):
        return [vectorizer]
    steps = (s for _, s in vectorizer.steps if s not in (None, "passthrough"))
    return [inner for step in steps for inner in outer_steps(step)]


def learns(vectorizer: Any) -> bool:
    """Tell whether a document's row depends on the other documents."""
    # In scikit-learn 1.6, HashingVectorizer's tags claim that it needs a fit.
    fixed, steps = (FrozenEstimator, HashingVectorizer), outer_steps(vectorizer)
    return any(not isinstance(s, fixed) and get_tags(s).requires_fit for s in steps)


def _rows(matrix: Matrix, texts: list[Any]) -> Matrix:
    vectors = as_vectors(matrix, unit_length=True)
    if not sparse.issparse(vectors):
        # A step that centres its output gives an empty text a vector too.
        vectors[[isinstance(text, str) and not text.strip() for text in texts]] = 0
    return vectors

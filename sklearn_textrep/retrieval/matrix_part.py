"""Any transformer's rows, ranked by their cosines with a query's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self, cast

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._core.caching import cached_property
from .._core.records import Record
from .._core.typing import Hits, Matrix, Offsets
from .._core.validation import InvalidInputError
from ..compose.all_terms import all_terms_of
from ..compose.steps import learns, steps_of
from ..contextual.sentence import reading_queries
from ..counting.vocabulary import Selection
from ..discrete.vectorizer import Vectorizer
from ..text.analyzer import Analyzer
from ..text.in_force import clone_with_analyzers, uses_other_stems
from .parts import Change, Live, Part, Search, Sought, warn_of_unknown_spans
from .ranking import DenseVectors, SparseVectors, Vectors, as_vectors
from .synonyms import SYNONYM_WEIGHT, Match


@dataclass(frozen=True, eq=False)
class MatrixPart(Record, Part, kind="matrix_part"):
    vectorizer: Any
    # None if there are no documents. Row i is that of slots[i].
    vectors: DenseVectors | SparseVectors | None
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
            vectorizer.fit(list(live.documents), None)
            matrix = vectorizer.transform(live.documents)
        return cls(vectorizer, Vectors.of(_rows(matrix, live.documents)), live.slots)

    def prepare(self, change: Change) -> Callable[[], Part]:
        vectorizer, part = self.vectorizer, replace(self, has_changed=True)
        can_encode = self.vectors is not None and not self._has_other_stems
        if not (learns(vectorizer) or self._has_other_stems):
            if change.added:
                rows = self._encode(change.added)
                part = replace(part, waiting=(self.waiting, change.first_slot, rows))
        elif can_encode and _takes_any_addition(vectorizer) and not len(change.removed):
            # This refit cannot fail, so many additions in a row can share one.
            self._encode(change.added)
        else:
            try:
                part = self._refitted(change.result())
            except ValueError as error:
                if change.added and can_encode:
                    self._encode(change.added)  # A bad document, by its row in X.
                raise InvalidInputError(
                    "The vectorizer cannot be fitted on what the index would then "
                    f"hold, so nothing was changed. {error}"
                ) from error
        return lambda: part

    @property
    def is_stale(self) -> bool:
        return self.has_changed or self._has_other_stems

    @cached_property
    def _has_other_stems(self) -> bool:
        """The first change after loading ends that."""
        return not self.has_changed and uses_other_stems(self.vectorizer)

    def refreshed(self, live: Live, compacts: bool) -> Part:
        new = np.arange(len(live.slots), dtype=np.int64) if compacts else live.slots
        if not self.is_stale:
            return replace(self, slots=new)
        if learns(self.vectorizer) or self._has_other_stems:
            return self._refitted(Live(new, live.documents))
        if not live.documents:
            return MatrixPart(self.vectorizer, None, new)
        blocks, slots, waiting = [], [], self.waiting
        while waiting is not None:
            waiting, first_slot, rows = waiting
            blocks.append(rows)
            slots.append(first_slot + np.arange(rows.shape[0]))
        if self.vectors is not None:
            blocks.append(self.vectors.rows)
            slots.append(self.slots)
        places = np.searchsorted(np.concatenate(slots[::-1]), live.slots)
        if sparse.issparse(blocks[0]):
            rows = sparse.vstack(blocks[::-1], "csr")
        else:
            rows = np.vstack(blocks[::-1])
        rows = rows if len(places) == rows.shape[0] else rows[places]
        return MatrixPart(self.vectorizer, Vectors.of(rows), new)

    def _refitted(self, live: Live) -> "MatrixPart":
        """Fit a clone with the same analyzers: the word lists' files may be gone."""
        unfitted = clone_with_analyzers(self.vectorizer)
        if not live.documents:
            return MatrixPart(unfitted, None, live.slots)
        return self.fit(unfitted, live)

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
        return self._search(self.unit_rows(live), search)

    def _search(self, queries: Matrix, search: Search) -> list[Hits]:
        return cast(Vectors, self.vectors).search(queries, self.slots, search)

    def unit_rows(self, live: Live) -> Matrix:
        matrix = self.vectors and self.vectors.rows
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
            if self.vectors is not None and sparse.issparse(self.vectors.rows):
                warn_of_unknown_spans(first)
            return None
        terms, known = analyzer(query), first._usable_model().terms
        return Sought(list(compress(terms, known.find(terms) >= 0)), analyzer)


def _has_term_columns(vectorizer: Any) -> bool:
    return isinstance(vectorizer, Vectorizer) and vectorizer._columns_are_terms


def _takes_any_addition(vectorizer: Any) -> bool:
    """Tell whether a fit that worked is sure to work with more documents too."""
    if not _has_term_columns(vectorizer):
        return False
    holds_any_count = np.dtype(vectorizer._fitted.weighting.dtype).itemsize >= 4
    return holds_any_count and Selection.of(vectorizer).keeps_what_it_kept


def _rows(matrix: Matrix, texts: list[Any]) -> Matrix:
    vectors = as_vectors(matrix, unit_length=True)
    if not sparse.issparse(vectors):
        # A step that centres its output gives an empty text a vector too.
        vectors[[isinstance(text, str) and not text.strip() for text in texts]] = 0
    return vectors

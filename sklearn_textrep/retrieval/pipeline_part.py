"""A Pipeline that ends in BM25. Its earlier steps feed a `BM25Part`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, cast

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

from .._core.typing import Hits
from ..compose.steps import steps_of
from ..counting.vocabulary import GivenTerms
from ..text.analyzer import Analyzer
from ..text.in_force import clone_with_analyzers
from ..text.read import iterate_documents
from .bm25_part import BM25Part
from .matrix_part import learns, outer_steps, warn_of_unknown_spans
from .parts import Change, Live, Part, Search, Sought
from .restemming import clone_with_installed_stems, has_other_stems


@dataclass(eq=False)
class PipelinePart(Part, kind="pipeline_part"):
    # Its last step is not fitted, unless it is frozen.
    pipeline: Any
    # None if the documents have yet to be indexed.
    bm25: BM25Part | None = None
    _fitted: Any = field(default=None, init=False)

    def indexing(self, live: Live, n_slots: int) -> "PipelinePart":
        """Fit the earlier steps again, and index what they make of the documents."""
        part = PipelinePart(clone_with_analyzers(self.pipeline))
        *before, last = outer_steps(part.pipeline)
        if before and live.documents:
            make_pipeline(*before).fit(list(live.documents))
        bm25 = steps_of(last)[-1]
        if isinstance(last, FrozenEstimator):
            model, given = bm25._fitted, GivenTerms.of(bm25.vocabulary_)
            recipe = bm25._recipe_with(
                model.analyzer, replace(given, terms=model.terms)
            )
            recipe = replace(recipe, weighting=model.weighting)
        else:
            recipe = bm25._recipe()
        live = live._replace(documents=part._through_steps(live.documents))
        part.bm25 = BM25Part.holding(bm25, recipe, live, n_slots)
        if live.documents and self.bm25 is None:
            part.bm25.check_has_terms(live.documents)
        return part

    def prepare(self, change: Change) -> Callable[[], Part]:
        if self.bm25 is None or any(map(learns, outer_steps(self.pipeline)[:-1])):
            n_slots = change.first_slot + len(change.added)
            part = self.indexing(change.result(), n_slots)
            return lambda: part
        commit = self.bm25.prepare(
            change._replace(added=self._through_steps(change.added))
        )
        return lambda: PipelinePart(self.pipeline, cast(BM25Part, commit()))

    @property
    def analyzer(self) -> Analyzer | None:
        return self.bm25.analyzer if self.bm25 else None

    @property
    def is_stale(self) -> bool:
        return self.bm25 is None

    def refreshed(self, live: Live) -> Part:
        return self.compacted(live) if self.is_stale else self

    def restemmed(self, live: Live, n_slots: int) -> Part:
        is_frozen = isinstance(outer_steps(self.pipeline)[-1], FrozenEstimator)
        in_bm25 = self.bm25 is not None and self.bm25.has_other_stems and not is_frozen
        if not (in_bm25 or has_other_stems(self.pipeline)):
            return self
        twin = clone_with_installed_stems(self.pipeline)
        return replace(self, pipeline=twin).indexing(live, n_slots)

    def compacted(self, live: Live) -> Part:
        if self.bm25 is not None:
            return PipelinePart(self.pipeline, self.bm25.compacted(live))
        return self.indexing(live, len(live.slots))

    def arguments(self) -> dict[str, Any]:
        return {"pipeline": self.pipeline, "bm25": self.bm25}

    def search(self, queries: list[Any], search: Search) -> list[Hits]:
        search = search._replace(through_steps=self._through_steps)
        return cast(BM25Part, self.bm25).search(self._through_steps(queries), search)

    def neighbors(self, live: Live, search: Search) -> list[Hits]:
        live = live._replace(documents=self._through_steps(live.documents))
        return cast(BM25Part, self.bm25).neighbors(live, search)

    def fitted_vectorizer(self, live: Live) -> Any:
        if not live.documents:
            return clone(self.pipeline)
        if self._fitted is None:
            twin = clone_with_analyzers(self.pipeline)
            self._fitted = twin.fit(list(live.documents), None)
        return self._fitted

    def sought(self, query: Any) -> Sought | None:
        steps = steps_of(self.pipeline)
        if len(steps) == 1:
            return cast(BM25Part, self.bm25).sought(query)
        warn_of_unknown_spans(steps[0])
        return None

    def _through_steps(self, documents: list[Any]) -> list[Any]:
        for step in steps_of(self.pipeline)[:-1] if documents else ():
            documents = step.transform(documents)
        return list(iterate_documents(documents, True))

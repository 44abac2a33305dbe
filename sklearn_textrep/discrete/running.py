"""Counts that are still growing: for `partial_fit`, and for counting elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._records import Record
from .._typing import Documents
from ..text.analyzer import Analyzer, TokenStream
from ..text.counting import CountedCorpus, Rows, Statistics, TermCounter, count_corpus
from ..text.terms import Terms
from .model import TermModel


@dataclass(frozen=True, eq=False)
class Plan(Record, kind="counting_plan"):
    """All that counting needs to know, with the word lists read."""

    analyzer: Analyzer
    # The terms that are known before counting, and their ids.
    given: tuple[tuple[str, int], ...]
    is_fixed: bool
    first_seen: bool

    @cached_property
    def given_terms(self) -> Terms:
        return Terms.from_strings(term for term, _ in self.given)

    def count(
        self,
        X: Documents,
        keep: type[Rows | TokenStream] | None = None,
        n_threads: int = 1,
        verbose: bool = False,
    ) -> CountedCorpus:
        return count_corpus(
            self.analyzer,
            self.analyzer.batches(X, verbose),
            given=self.given_terms,
            is_fixed=self.is_fixed,
            keep=keep,
            n_threads=n_threads,
            first_seen=self.first_seen,
        )

    def counter(self, *parts: Statistics) -> TermCounter:
        """Give the sum of the parts, with terms in the order first seen."""
        total = TermCounter(self.given_terms, self.is_fixed)
        for part in parts:
            total.add(part)
        return total


@dataclass(frozen=True, eq=False)
class RunningCount(Record, kind="running_count"):
    """The one record that changes: a copy for each batch would cost the whole."""

    plan: Plan
    start: Statistics
    # The parameters that prune and weigh, as they were at the last batch.
    settings: tuple[tuple[str, Any], ...] = ()

    @property
    def analyzer(self) -> Analyzer:
        return self.plan.analyzer

    def add(self, batch: Statistics, settings: dict[str, Any]) -> None:
        vars(self)["settings"] = tuple(settings.items())
        vars(self).pop("_finished", None)
        self._counter.add(batch)

    def finished(self, learn: Callable[[Plan, Statistics], TermModel]) -> TermModel:
        """Give the model of the counts so far, pruning them only now."""
        if "_finished" not in vars(self):
            vars(self)["_finished"] = learn(self.plan, self._counter.statistics())
        model: TermModel = vars(self)["_finished"]
        return model

    @cached_property
    def _counter(self) -> TermCounter:
        return self.plan.counter(self.start)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"start": self._counter.statistics()}

"""The counts of `partial_fit`, which grow batch by batch."""

from dataclasses import replace
from itertools import chain, islice
from typing import Any

from .._core.caching import ProcessLock, cached_property
from .._core.records import Saveable
from ..counting.statistics import Statistics, TermCounter, count_corpus
from ..text.analyzer import Analyzer
from ..text.stream import Stream
from .model import Recipe, TermModel


class Accumulator(Saveable, kind="accumulator"):
    """The one fitted object that changes, as copying it would cost more than a batch.

    Any number of threads may use it. A batch is counted apart, and then added under the
    lock, whole or not at all.
    """

    def __init__(
        self,
        recipe: Recipe,
        start: Statistics | None = None,
        saw_token_lists: bool | None = None,
    ) -> None:
        self.recipe = recipe
        self._saw_token_lists = saw_token_lists
        self._start = [] if start is None else [start]
        self._lock = ProcessLock()
        self._learned: TermModel | None = None

    @property
    def analyzer(self) -> Analyzer:
        return self.recipe.analyzer

    def count(self, stream: Stream) -> Statistics:
        """Count a batch, at a cost that follows its size. This changes nothing."""
        rest = iter(stream.batches)
        head = list(islice(rest, 2))
        size = sum(len(document) for batch in head for document in batch.documents)
        most_terms = size * stream.analyzer.n_orders
        is_small = len(head) < 2 and most_terms < len(self.recipe.given.terms)
        stream = stream._replace(batches=chain(iter(head), rest))
        del head
        if is_small:
            # Count only the terms that occur, and not every term of the vocabulary.
            return count_corpus(stream).statistics
        return self.recipe.count(stream).statistics

    def add(self, batch: Statistics, recipe: Recipe, has_token_lists: bool) -> None:
        """Add a batch. From now on, terms are pruned and weighed by `recipe`."""
        with self._lock():
            self._learned = None
            self.recipe = recipe
            self._counter.add(batch)
            self._saw_token_lists = has_token_lists or self._saw_token_lists

    def model(self, n_threads: int) -> TermModel:
        """Give the model of the counts so far, pruning them only now."""
        with self._lock():
            if self._learned is None:
                model = self.recipe.learn(self._counter.statistics(), n_threads)[0]
                self._learned = replace(model, saw_token_lists=self._saw_token_lists)
            return self._learned

    def arguments(self) -> dict[str, Any]:
        with self._lock():
            return {
                "recipe": self.recipe,
                "start": self._counter.statistics(),
                "saw_token_lists": self._saw_token_lists,
            }

    @cached_property
    def _counter(self) -> TermCounter:
        return self.recipe.counter(*self._start)

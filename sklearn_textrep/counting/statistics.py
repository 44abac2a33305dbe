"""The statistics stage: from the token stream to counts by document and by corpus."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, Self, cast

import numpy as np

from .._core.records import Record
from .._core.resources import map_in_threads
from .._core.typing import Array, Counts, Ids
from .._kernels.counting.tally import Tally
from .._kernels.text.grams import WordCache
from ..text.analyzer import Batch
from ..text.positions import TokenStream
from ..text.stream import Stream
from ..text.terms import NO_TERMS, Terms, columns_of
from .rows import Rows, RowStack


@dataclass(frozen=True, eq=False)
class Statistics(Record, kind="statistics"):
    """All that fitting needs to know of a corpus. A TermCounter adds them together."""

    terms: Terms
    document_frequency: Counts
    term_frequency: Counts
    n_documents: int
    # In terms, those outside `terms` included.
    total_length: int
    longest_document: int

    def take(self, ids: Array) -> Self:
        """Keep these terms."""
        if len(ids) == len(self.terms) and (ids[1:] > ids[:-1]).all():
            return self
        places = ids.astype(np.intp)  # Each take would convert them again.
        document_frequency = self.document_frequency.take(places)
        term_frequency = self.term_frequency.take(places)
        del places  # The copy of the terms is a fit's peak of memory.
        return replace(
            self,
            terms=self.terms.take(ids),
            document_frequency=document_frequency,
            term_frequency=term_frequency,
        )

    def plus(self, other: Self) -> tuple[Self, Ids, Ids]:
        """Add two corpora with sorted terms. Also gives the new ids of each one's."""
        terms, ids, other_ids = self.terms.union(other.terms)

        def add(field: str) -> Counts:
            total = np.zeros(len(terms), np.int64)
            total[ids] = getattr(self, field)
            np.add.at(total, other_ids, getattr(other, field))
            return total

        fields = ["document_frequency", "term_frequency"]
        document_frequency, term_frequency = map_in_threads(add, fields, len(fields))
        total = type(self)(
            terms,
            document_frequency,
            term_frequency,
            self.n_documents + other.n_documents,
            self.total_length + other.total_length,
            max(self.longest_document, other.longest_document),
        )
        return total, ids, other_ids


class TermCounter:
    """Statistics as they grow. Not thread-safe.

    The `given` terms come first. Others follow in the order first seen, unless the
    vocabulary `is_fixed`.
    """

    def __init__(self, given: Terms = NO_TERMS, is_fixed: bool = False) -> None:
        self._given = given
        self.grows = not is_fixed
        self.table = given.table if is_fixed else given.new_table()
        self.cache = WordCache()
        self._tally = Tally()

    def count(self, stream: TokenStream) -> Rows:
        """Count a stream of ids in `table`. The rows are not sorted yet."""
        return Rows(*self._tally.count(*stream, len(self.table)), stream.lengths)

    def add(self, other: Statistics, ids: Ids | None = None) -> Ids:
        """Add another corpus, and give its terms' `ids` here, which may be known.

        Only the last call changes the counts, and nothing interrupts it. So after an
        error or Ctrl-C the corpus is either in or out.
        """
        if ids is None:
            self._forget_uncounted()
            ids = other.terms.ids_in(self.table, self.grows)
        self._tally.add(
            ids,
            other.document_frequency,
            other.term_frequency,
            len(self.table),
            other.n_documents,
            other.total_length,
            other.longest_document,
        )
        return ids

    def statistics(self, is_last_use: bool = False) -> Statistics:
        self._forget_uncounted()
        terms = self._given
        if self.grows:
            terms = Terms(*(self.table.release if is_last_use else self.table.packed)())
        return Statistics(
            terms,
            *self._tally.frequencies(len(terms)),
            self._tally.n_documents,
            self._tally.total_length,
            self._tally.longest_document,
        )

    def _forget_uncounted(self) -> None:
        """Drop what an interrupted `add` left behind."""
        n_terms = max(self._tally.n_terms, len(self._given))
        if len(self.table) > n_terms:
            terms = Terms.from_table(self.table)
            self.table = Terms(terms.text, terms.offsets[: n_terms + 1]).new_table()


class CountedCorpus(NamedTuple):
    statistics: Statistics
    # Each batch as its thread counted it, with that thread's place in `term_ids`.
    blocks: list[tuple[int, Rows | TokenStream]]
    # For each thread, the place in `statistics` of each term that it numbered.
    # None if that is its own number.
    term_ids: dict[int, Ids | None]
    # The memory of the blocks, if they are rows.
    stack: RowStack | None

    def by_thread(self, values: Ids) -> dict[int, Ids]:
        """Arrange a value of each term by each thread's own numbers."""
        arranged = map_in_threads(
            lambda ids: values if ids is None else values.take(ids),
            self.term_ids.values(),
            max(len(self.term_ids), 1),
        )
        return dict(zip(self.term_ids, arranged, strict=True))


def count_corpus(
    stream: Stream,
    *,
    given: Terms = NO_TERMS,
    is_fixed: bool = False,
    keep: type[Rows | TokenStream] | None = None,
    first_seen: bool = False,
) -> CountedCorpus:
    """Count a corpus, and `keep` each batch's rows, its token stream or nothing.

    Each thread has a counter of its own, so none waits for another. The terms may come
    in any order, unless it is asked to be that `first_seen`.
    """
    counters: dict[int, TermCounter] = defaultdict(lambda: TermCounter(given, is_fixed))

    growth: list[_Growth] = []

    def count(batch: Batch) -> tuple[_Growth, Rows | TokenStream]:
        thread = threading.get_ident()
        counter = counters[thread]
        tokens = stream.analyzer.scan(
            batch, counter.table, counter.grows, counter.cache
        )
        rows = counter.count(tokens)
        step = _Growth(thread, len(counter.table))
        return step, tokens if keep is TokenStream else rows

    def kept() -> Iterator[Rows | TokenStream]:
        for step, block in stream.map(count):
            growth.append(step)
            if keep is not None:
                yield block

    stack = RowStack.of(cast(Iterator[Rows], kept())) if keep is Rows else None
    parts = list(kept()) if stack is None else stack.blocks
    blocks = [(step.thread, part) for step, part in zip(growth, parts, strict=False)]

    with stream.analyzer.holding_terms():
        if len(counters) > 1 and not (first_seen or is_fixed or len(given)):
            statistics, term_ids = _add_in_threads(counters)
        else:
            total = TermCounter(given, is_fixed) if len(counters) != 1 else None
            statistics, term_ids = _add_in_turn(total, counters, growth)
    return CountedCorpus(statistics, blocks, term_ids, stack)


class _Growth(NamedTuple):
    """A batch's thread, and how many terms that knew after counting it."""

    thread: int
    n_terms: int


_Sum = tuple[Statistics, dict[int, Ids | None]]


# For each thread, the translations that lead in turn from its ids to those of a sum.
_Merged = tuple[Statistics, dict[int, list[Ids]]]


def _add_in_threads(counters: dict[int, TermCounter]) -> _Sum:
    """Sort each counter's terms, as a fit must anyway, and merge them in pairs."""
    n_threads = len(counters)

    def sort(thread: int) -> _Merged:
        counted = counters.pop(thread).statistics(is_last_use=True)
        n_terms = len(counted.terms)
        order = counted.terms.sort(np.arange(n_terms, dtype=np.int32))
        return counted.take(order), {thread: [columns_of(order, n_terms)]}

    def merge(pair: list[_Merged]) -> _Merged:
        if len(pair) == 1:
            return pair[0]
        total, *new_ids = pair[0][0].plus(pair[1][0])
        return total, {
            thread: [*steps, new]
            for (_, translations), new in zip(pair, new_ids, strict=True)
            for thread, steps in translations.items()
        }

    sums = list(map_in_threads(sort, list(counters), n_threads))
    while len(sums) > 1:
        pairs = [sums[i : i + 2] for i in range(0, len(sums), 2)]
        sums = list(map_in_threads(merge, pairs, len(pairs)))
    total, translations = sums.pop()

    def translate(thread: int) -> tuple[int, Ids | None]:
        return thread, reduce(
            lambda ids, step: step.take(ids), translations.pop(thread)
        )

    return total, dict(map_in_threads(translate, list(translations), n_threads))


def _add_in_turn(
    total: TermCounter | None, counters: dict[int, TermCounter], growth: list[_Growth]
) -> _Sum:
    if total is None:
        thread, only = counters.popitem()
        return only.statistics(is_last_use=True), {thread: None}
    parts = {t: counters.pop(t).statistics(is_last_use=True) for t in list(counters)}
    term_ids: dict[int, Ids | None] = dict(_number_terms(total, parts, growth))
    for thread, part in parts.items():
        total.add(part, term_ids[thread])
    return total.statistics(is_last_use=True), term_ids


def _number_terms(
    total: TermCounter, parts: dict[int, Statistics], growth: list[_Growth]
) -> dict[int, Ids]:
    """Add each batch's new terms in turn, which numbers them as one thread would."""
    pieces: dict[int, list[Ids]] = {thread: [] for thread in parts}
    done = dict.fromkeys(parts, 0)
    for thread, n_terms in growth:
        terms = parts[thread].terms
        new = Terms(terms.text, terms.offsets[done[thread] : n_terms + 1])
        pieces[thread].append(new.ids_in(total.table, total.grows))
        done[thread] = n_terms
    return {thread: np.concatenate(ids) for thread, ids in pieces.items()}

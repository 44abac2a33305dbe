"""Which runs of a document are its key phrases, and their weights."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from .._core.records import Record
from .._core.typing import Array, Documents
from ..text.analyzer import Analyzer, Batch
from ..text.positions import offsets_of, ranges
from ..text.stream import Stream
from .idf_tables import IdfTable, table_of
from .keyword_model import Keywords
from .runs import Runs, grouped
from .units import Units, units_of


@dataclass(frozen=True, eq=False)
class PhraseCounts(Record, kind="phrase_corpus"):
    """The phrases that are in two documents or more."""

    n_documents: int
    # In order.
    codes: Array
    frequencies: Array

    def frequency_of(self, codes: Array) -> Array:
        """Any other phrase counts as in one."""
        places = np.searchsorted(self.codes, codes)
        is_known = np.append(self.codes, np.uint64(0))[places] == codes
        return np.where(is_known, np.append(self.frequencies, 1)[places], 1)


@dataclass(frozen=True, eq=False)
class PhraseModel(Record, kind="phrase_model"):
    analyzer: Analyzer
    # The fewest and the most units.
    lengths: tuple[int, int]
    min_length: int
    keep_numbers: bool
    # Read from a file, or else the checksum of jieba's table.
    idf: IdfTable | str
    corpus: PhraseCounts | None = None

    def stream(self, X: Documents, estimator: object, fits: bool = False) -> Stream:
        return Stream.of(self.analyzer, X, estimator, fits, prepares=False)

    def runs(self, batch: Batch) -> Runs:
        units = units_of(self.analyzer, batch, self.keep_numbers)
        return Runs.of(units, self.lengths, self.min_length)

    def learn(self, stream: Stream) -> Self:
        # Words are counted too, whatever the lengths.
        model = replace(self, lengths=(1, self.lengths[1]), min_length=1)

        def codes_of(batch: Batch) -> tuple[int, Array]:
            runs = model.runs(batch)
            return len(batch.documents), runs.code[runs.groups]

        found = list(stream.map(codes_of))
        if not found:
            return self
        codes, counts = np.unique(
            np.concatenate([c for _, c in found]), return_counts=True
        )
        corpus = PhraseCounts(
            sum(n for n, _ in found), codes[counts > 1], counts[counts > 1]
        )
        return replace(self, corpus=corpus)

    def extract(self, batch: Batch, top_k: int | None) -> list[Keywords]:
        runs = self.runs(batch)
        units, (start, end) = runs.units, runs.firsts()
        scores = self._scores(runs, start, end)
        documents = units.document[start]
        # One key sorts several times as fast as two. Of equals, the longer is first.
        order = np.argsort(documents + 1 / (1 + scores * (1 + 1e-6 * (end - start))))
        limits = np.searchsorted(documents[order], range(len(batch.documents) + 1))
        start, end = start[order], end[order]
        # Few candidates are read, and a memoryview makes numbers only of those.
        lows, highs, firsts, lasts, weights = (
            column.data
            for column in (
                *(units.bounds[start], units.bounds[end]),
                *(units.spans[start, 0], units.spans[end - 1, 1], scores[order]),
            )
        )

        def best(places: range) -> Keywords:
            found: Keywords = []
            chosen = ""
            for i in places:
                if len(found) == top_k:
                    break
                if (phrase := units.folded[lows[i] : highs[i]]) not in chosen:
                    chosen += f"{phrase}\n"
                    found.append((units.text[firsts[i] : lasts[i]], weights[i]))
            return found

        return [best(range(*bounds)) for bounds in pairwise(limits.tolist())]

    def _scores(self, runs: Runs, start: Array, end: Array) -> Array:
        """docs/keywords.md gives the reason for each factor."""
        units, length = runs.units, end - start

        def mean(values: Array) -> Array:
            # In whole numbers, a sum does not depend on the documents before.
            sums = offsets_of((values * 2**20).astype(np.int64))
            return np.asarray((sums[end] - sums[start]) / (length * 2**20))

        variety, at_edge = _freedom(runs)
        han = offsets_of(np.diff(units.spans)[:, 0] * units.is_han)
        scores: Array = variety * np.exp(
            at_edge
            + 0.75 * mean(np.log(_counts(runs)))
            + 1.5 * np.log(mean(self._rarity(units)).clip(min=1e-3))
            - 0.5 * np.log1p(units.position / 10)[start]
            + np.log(0.7) * (han[end] - han[start] - 4).clip(min=0)
        )
        scores[(length == 1) & ~units.is_han[start]] *= 0.2
        scores[units.is_inflected[end - 1]] *= 0.5
        if corpus := self.corpus:
            rate = corpus.frequency_of(runs.unit_code) / (corpus.n_documents + 1)
            scores *= np.sqrt(mean(1 - np.log(rate)))
            is_shared = corpus.frequency_of(runs.code[runs.groups]) > 1
            scores[is_shared & (length > 1)] *= 1.5
        return scores

    def _rarity(self, units: Units) -> Array:
        """About 1 for a rare word. jieba's table has no English, where rare is long."""
        by_length: Array = np.minimum(np.diff(units.spans)[:, 0] / 12, 1)
        is_jiebas = isinstance(self.idf, str)
        if is_jiebas and not units.is_han.any():
            return by_length
        table = table_of(self.idf, self.analyzer)
        listed = table.look_up(units.words, False)
        return np.where(
            units.is_han | (not is_jiebas),
            listed[units.word] / (table.values[-1] or 1),
            by_length,
        )


def _counts(runs: Runs) -> Array:
    """Give how often each unit is in its document."""
    order, groups = grouped(runs.unit_code, runs.units.document)
    sizes, counts = np.diff(groups, append=len(order)), np.empty(len(order))
    counts[order] = np.repeat(sizes, sizes)
    return counts


def _freedom(runs: Runs) -> tuple[Array, Array]:
    """Give each phrase's number of neighbours, up to 3, and its share of free ends.

    The number is that of the side with fewer. A chunk's edge is always a new one.
    """
    is_edge = np.append(runs.units.starts_chunk, True)
    codes = np.append(runs.unit_code, np.uint64(0))
    sizes = np.diff(runs.groups, append=len(runs.code))
    free_ends = offsets_of(is_edge[runs.start].astype(int) + is_edge[runs.end])
    # Most phrases occur once, and have one neighbour.
    variety, repeated = np.where(sizes > 1, 3, 1), np.flatnonzero(sizes > 1)
    counts = sizes[repeated]
    places, groups = ranges(runs.groups[repeated], counts), offsets_of(counts)[:-1]
    for bound, step in (runs.start[places], -1), (runs.end[places], 0):
        beside = np.where(is_edge[bound], bound.astype(np.uint64), codes[bound + step])
        low, high = (f.reduceat(beside, groups) for f in (np.minimum, np.maximum))
        is_third = (beside != low.repeat(counts)) & (beside != high.repeat(counts))
        on_side = 1 + (low != high) + np.logical_or.reduceat(is_third, groups)
        variety[repeated] = np.minimum(variety[repeated], on_side)
    return variety, np.diff(free_ends[runs.groups], append=free_ends[-1]) / (2 * sizes)

"""Keywords by TF-IDF: which terms of a document are candidates, and their weights."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from .._core.caching import cached_property
from .._core.records import Record
from .._core.typing import Array, Documents, Ids
from .._kernels.text.term_table import TermTable
from ..counting.rows import Rows
from ..text.analyzer import Analyzer, Batch
from ..text.grams import SINGLE_WORDS
from ..text.positions import offsets_of, ranges
from ..text.stream import Stream
from ..text.terms import Terms, columns_of
from ..words.scripts import HAN
from .idf_tables import IdfTable, table_of
from .words import LETTER_OR_DIGIT, NUMBER

Keywords: TypeAlias = list[tuple[str, float]]
_SPACE_BY_HAN = re.compile(f"(?<=[{HAN}]) | (?=[{HAN}])")


@dataclass(frozen=True, eq=False)
class KeywordModel(Record, kind="keyword_model"):
    analyzer: Analyzer
    # The stop words that the analyzer does not remove. No keyword may contain one.
    stop_words: tuple[str, ...]
    min_length: int
    keep_numbers: bool
    # Learned or read, or else the checksum of jieba's table.
    idf: IdfTable | str
    join_chinese: bool = False
    # Whether a Traditional term that is not listed has the IDF of its Simplified form.
    idf_in_either_script: bool = False

    def stream(self, X: Documents, estimator: object) -> Stream:
        return Stream.of(self.analyzer, X, estimator)

    def extract(self, batch: Batch, top_k: int | None) -> Iterator[Keywords]:
        # A table of its own, as a term that the corpus lacked can be a keyword too.
        table = TermTable()
        stream = self._word_analyzer.scan(batch, table, grow=True)
        n_words = len(table)
        if self.analyzer.grams[0].longest > 1:
            stream = self.analyzer.scan(batch, table, grow=True)
        terms, idf, column_of = self._columns(Terms.from_table(table), n_words)
        rows = Rows.from_stream(stream._replace(ids=column_of[stream.ids]))

        sizes = np.diff(rows.offsets)
        totals = np.diff(offsets_of(rows.counts)[rows.offsets])
        weights = rows.counts / rows.for_entries(totals) * idf[rows.columns]
        # The sort is stable, and the columns are in the order of their terms.
        order = np.lexsort((-weights, rows.for_entries(np.arange(len(sizes)))))
        sizes = np.minimum(sizes, min(top_k or len(terms), len(terms)))
        best = order[ranges(rows.offsets[:-1], sizes)]
        names = terms.names[rows.columns[best]].tolist()
        pairs = list(zip(names, weights[best].tolist(), strict=True))
        return (pairs[start:end] for start, end in pairwise(offsets_of(sizes).tolist()))

    def _columns(self, terms: Terms, n_words: int) -> tuple[Terms, Array, Ids]:
        """Give the candidates in order, their IDF, and each term's place among them."""
        ids = terms.sort(np.flatnonzero(self._are_candidates(terms, n_words)))
        candidates, column_of = terms.take(ids), columns_of(ids, len(terms))
        idf = self._idf_table.look_up(candidates, self.idf_in_either_script)
        if not self.join_chinese:
            return candidates, idf, column_of
        # Without its spaces a phrase may equal a word. They merge, with the lower IDF.
        names = [_SPACE_BY_HAN.sub("", term) for term in candidates.strings()]
        joined = Terms.from_strings(sorted(set(names)))
        column_of[ids] = places = joined.find(names)
        lowest = np.full(len(joined), np.inf)
        np.minimum.at(lowest, places, idf)
        return joined, lowest, column_of

    def _are_candidates(self, terms: Terms, n_words: int) -> list[bool]:
        """Judge the terms, of which the first `n_words` are single words."""
        strings = terms.strings()
        usable = {
            word
            for word in strings[:n_words]
            if word not in self._stop_set and LETTER_OR_DIGIT.search(word)
        }
        numbers = set() if self.keep_numbers else set(filter(NUMBER.fullmatch, usable))
        # A user's phrase is one word, even where a longer term splits at its spaces.
        parts = usable.union(*(word.split(" ") for word in usable if " " in word))

        def is_candidate(term: str, is_word: bool) -> bool:
            words = [term] if is_word else term.split(" ")
            return (
                (term in usable if is_word else parts.issuperset(words))
                and not numbers.issuperset(words)
                and len(term) - len(words) + 1 >= self.min_length
            )

        return [is_candidate(term, i < n_words) for i, term in enumerate(strings)]

    @cached_property
    def _word_analyzer(self) -> Analyzer:
        return self.analyzer.with_grams(*SINGLE_WORDS)

    @cached_property
    def _stop_set(self) -> frozenset[str]:
        return frozenset(self.stop_words)

    @cached_property
    def _idf_table(self) -> IdfTable:
        return table_of(self.idf, self.analyzer)

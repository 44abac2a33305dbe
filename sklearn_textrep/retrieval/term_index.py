"""BM25 over counts, which are weighed only in a search.

So adding a document takes the same time, however large the index is.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from .._core.caching import cached_property
from .._core.typing import Array, Hits, Ids, Offsets
from .._kernels.retrieval.postings import Postings
from ..counting.rows import Rows
from ..counting.statistics import count_corpus
from ..discrete.bm25 import BM25, BM25Weights, bm25_idf
from ..discrete.model import Recipe, TermModel
from ..text.analyzer import Analyzer, Batch
from ..text.grams import SINGLE_WORDS, Grams
from ..text.positions import join_rows, offsets_of, ranges
from ..text.respell import light_terms
from ..text.stream import Stream
from ..text.terms import NO_TERMS, Terms, columns_of
from .parts import Search
from .ranking import QUERIES_AT_ONCE, Found, in_blocks

_LIGHT_WEIGHT = 0.1


class Queries(NamedTuple):
    """Rows of terms, as `Postings.search` takes them."""

    ids: Ids
    weights: Array
    # A single character adds to a hit's score, but makes no hit.
    is_minor: Array
    offsets: Offsets
    # For a single query, the terms that are merged with their synonyms.
    merged: Sequence[tuple[float, bool, Ids, Array]] = ()


def query_analyzer(analyzer: Analyzer) -> Analyzer:
    """Leave out single characters, so that 银行 does not find every 行."""
    grams = (
        replace(g, shortest=2) if g.family == "unspaced" else g for g in analyzer.grams
    )
    return analyzer.with_grams(*grams)


class TermIndex:
    def __init__(
        self, bm25: BM25, recipe: Recipe, terms: Terms = NO_TERMS, **rows: Any
    ) -> None:
        """The `rows` are the documents' counts, as `counts` gives them."""
        self._bm25, self.recipe = bm25, recipe
        self.table, self.postings = recipe.given.terms.new_table(), Postings()
        if rows:
            columns = terms.ids_in(self.table, grow=True).take(rows["columns"])
            entries = columns, rows["counts"], rows["offsets"]
            self.postings.add(*entries, rows["lengths"], len(self.table))
        self._weights = cast(BM25Weights, recipe.weighting)
        # A frozen BM25 brings its own terms and statistics.
        self.is_frozen = self._weights.average_length is not None
        self._frozen_idf = np.append(self._weights.idf, 0)  # The last is for id -1.
        self._is_frequent: Array | None = None

    def counts(self, slots: Offsets) -> dict[str, Any]:
        """Give the counts of the documents in these slots, and their terms."""
        columns, counts, offsets, lengths = self.postings.rows()
        sizes = np.diff(offsets)[slots]
        entries = ranges(offsets[slots], sizes)
        used = self.postings.frequencies(self._all_ids())
        ids = np.flatnonzero(used).astype(np.int32)
        return {
            "terms": Terms.from_table(self.table).take(ids),
            "columns": columns_of(ids, len(used)).take(columns[entries]),
            "counts": counts[entries],
            "offsets": offsets_of(sizes),
            "lengths": lengths[slots],
        }

    def learn(self, documents: list[Any]) -> TermModel:
        stream = Stream.of(self.analyzer, documents, self._bm25)
        return self.recipe.learn(self.recipe.count(stream).statistics)[0]

    def check_has_terms(self, documents: list[Any]) -> None:
        if not self.idf(self._all_ids()).any():
            self.learn(documents)  # Its error says why there are none.

    def prepare(
        self, documents: list[Any], first_slot: int, removed: Offsets
    ) -> Callable[[], None]:
        """Count the documents, and give the function that makes the change."""
        stream = Stream.of(self.analyzer, documents, self._bm25, not first_slot)
        corpus = count_corpus(stream, keep=Rows, first_seen=True)
        terms, given = corpus.statistics.terms, self.recipe.given
        ids = np.arange(len(terms), dtype=np.int32)
        if given.is_fixed:  # The other terms can never count, so they get no postings.
            ids[terms.ids_in(given.terms.table) < 0] = -1
        is_light = terms.ids_in(self._light.table) >= 0
        own_ids, blocks = corpus.by_thread(ids), []
        for thread, rows in cast(list[tuple[int, Rows]], corpus.blocks):
            if given.is_fixed:
                rows = rows.in_columns(own_ids[thread])
            else:
                rows = rows._replace(columns=own_ids[thread].take(rows.columns))
            lengths = rows.lengths
            if is_light.any():  # Function words do not make a document longer.
                light = offsets_of(rows.counts * is_light[rows.columns])
                lengths = lengths - np.diff(light[rows.offsets])
            blocks.append((rows.columns, rows.counts, np.diff(rows.offsets), lengths))

        def commit() -> None:
            self._is_frequent = None
            if blocks and self.postings.n_slots == first_slot:
                by_field = zip(*blocks, strict=True)
                columns, counts, sizes, lengths = map(np.concatenate, by_field)
                columns = terms.ids_in(self.table, not given.is_fixed).take(columns)
                counts, offsets = counts.astype(np.int32), offsets_of(sizes)
                self.postings.add(columns, counts, offsets, lengths, len(self.table))
            self.postings.remove(removed)

        return commit

    def terms_of(self, batch: Batch, with_characters: bool = True) -> Queries:
        terms = self.for_queries.scan(batch, self.table, False)
        is_minor = np.zeros(len(terms.ids), np.int32)
        are_ascii = all(type(q) is str and q.isascii() for q in batch.documents)
        if with_characters and self._for_characters is not None and not are_ascii:
            more = self._for_characters.scan(batch, self.table, False)
            flags = terms._replace(ids=is_minor), more._replace(ids=more.ids * 0 + 1)
            terms, is_minor = join_rows(terms, more), join_rows(*flags).ids
        weights = self.idf(terms.ids)
        if len(self._light):
            light = self._light.ids_in(self.table)
            weights[np.isin(terms.ids, light, kind="table")] *= _LIGHT_WEIGHT
        return Queries(terms.ids, weights, is_minor.astype(np.uint8), terms.offsets)

    def rank(self, queries: Queries, search: Search) -> list[Hits]:
        postings, k1, b = self.postings, self._weights.k1, self._weights.b
        own_average = postings.total_length / (postings.n_documents or 1)
        avgdl = self._weights.average_length or own_average or 1
        # The first two are the kernel's form of k1 * (1 - b + b * dl / avgdl).
        settings = k1 * (1 - b), k1 * b / avgdl, search.k, search.allowed

        def rank(start: int) -> Found:
            offsets = queries.offsets[start : start + QUERIES_AT_ONCE + 1]
            block = queries.ids, queries.weights, queries.is_minor, offsets
            return postings.search(*block, *settings, queries.merged)

        return in_blocks(rank, len(queries.offsets) - 1, QUERIES_AT_ONCE, search)

    def idf(self, ids: Ids) -> Array:
        """Give each term's IDF, which is 0 if a fit would now prune the term."""
        if self.is_frozen:
            return self._frozen_idf[ids]
        df, n = self.postings.frequencies(ids), self.postings.n_documents
        idf, selection = bm25_idf(df, n), self.recipe.selection
        if not self.recipe.given.is_fixed:
            idf *= selection.admits(df, n)
            if selection.max_features is not None:
                idf *= self._frequent_terms()[ids]
        return idf

    def _frequent_terms(self) -> Array:
        """Tell for each term, and last for -1, whether it is within `max_features`."""
        if self._is_frequent is None:
            ids, selection = self._all_ids(), self.recipe.selection
            df, n = self.postings.frequencies(ids), self.postings.n_documents
            admitted = ids[(df > 0) & selection.admits(df, n)]
            terms, totals = Terms.from_table(self.table), self.postings.totals()
            kept = selection.most_frequent(terms, admitted, totals)
            self._is_frequent = columns_of(kept, len(ids) + 1) >= 0
        return self._is_frequent

    def _all_ids(self) -> Ids:
        return np.arange(len(self.table), dtype=np.int32)

    @cached_property
    def analyzer(self) -> Analyzer:
        return self._bm25._with_overrides(self.recipe.analyzer)

    @cached_property
    def for_queries(self) -> Analyzer:
        return self._bm25._with_overrides(query_analyzer(self.recipe.analyzer))

    @cached_property
    def for_words(self) -> Analyzer:
        return self.analyzer.with_grams(*SINGLE_WORDS)

    @cached_property
    def _for_characters(self) -> Analyzer | None:
        pieces = self.for_pieces
        is_used = pieces is not None and pieces.splits_words
        return self.analyzer.with_grams(Grams("unspaced")) if is_used else None

    @cached_property
    def _light(self) -> Terms:
        analyzer = self.recipe.analyzer
        return Terms.from_strings(
            light_terms(analyzer.cutter.stems) if analyzer.splits_words else ()
        )

    @cached_property
    def for_pieces(self) -> Analyzer | None:
        """What gives the characters within words, if the index holds all of those."""
        analyzer = self.analyzer
        pieces = [grams for grams in analyzer.grams if grams.family == "unspaced"]
        if not pieces or self.recipe.given.is_fixed:
            return None
        return analyzer.with_grams(*pieces)

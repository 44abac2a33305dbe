"""BM25 over counts, which are weighed only in a search.

So adding a document takes the same time, however large the index is.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import compress, islice
from typing import Any, Self, cast

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._caching import cached_property
from .._kernels.postings import Postings
from .._resources import map_in_threads
from .._typing import Array, Counts, Ids, Matrix, Offsets
from ..counting.rows import Rows
from ..counting.statistics import count_corpus
from ..discrete.bm25 import BM25, BM25Weights, bm25_idf
from ..discrete.model import Recipe, TermModel
from ..text.analyzer import Analyzer, Batch
from ..text.positions import TokenStream, offsets_of, ranges
from ..text.stream import Stream
from ..text.terms import NO_TERMS, Terms, columns_of
from .parts import Change, Live, Part, Search, Sought
from .ranking import QUERIES_AT_ONCE, Hits, as_hits, as_vectors

_NO_ROWS = Rows(
    *(np.zeros(n, t) for n, t in [(0, "i4"), (0, "i4"), (1, "i8"), (0, "i8")])
)


def query_analyzer(analyzer: Analyzer) -> Analyzer:
    """Leave out single characters, so that 银行 does not find every 行."""
    grams = (
        replace(g, shortest=2) if g.family == "unspaced" else g for g in analyzer.grams
    )
    return analyzer.with_grams(*grams)


class BM25Part(Part, kind="bm25_part"):
    def __init__(
        self,
        vectorizer: BM25,
        recipe: Recipe,
        terms: Terms = NO_TERMS,
        columns: Ids = _NO_ROWS.columns,
        counts: Ids = _NO_ROWS.counts,
        offsets: Offsets = _NO_ROWS.offsets,
        lengths: Counts = _NO_ROWS.lengths,
    ) -> None:
        """The `vectorizer` is not fitted. The arrays are the documents' counts."""
        self._vectorizer, self._recipe = vectorizer, recipe
        self._table, self._postings = terms.new_table(), Postings()
        self._postings.add(columns, counts, offsets, lengths, len(terms))
        # These two are worked out when asked for, and hold until the next change.
        self._fitted: BM25 | None = None
        self._is_frequent: Array | None = None

    @classmethod
    def fit(cls, vectorizer: BM25, documents: list[Any], may_be_empty: bool) -> Self:
        part = cls(vectorizer, vectorizer._recipe_for_search())
        part._prepare_to_add(documents, 0)()
        if not (may_be_empty or part._idf(part._all_ids()).any()):
            part._learn(documents)  # It says why there are no terms.
        return part

    def prepare(self, change: Change) -> Callable[[], Part]:
        add = self._prepare_to_add(change.added, change.first_slot)

        def commit() -> Part:
            self._fitted = self._is_frequent = None
            add()
            self._postings.remove(change.removed)
            return self

        return commit

    def _learn(self, documents: list[Any]) -> TermModel:
        stream = Stream.of(self._for_documents, documents, self._vectorizer)
        return self._recipe.learn(self._recipe.count(stream, None).statistics)[0]

    def _prepare_to_add(
        self, documents: list[Any], first_slot: int
    ) -> Callable[[], None]:
        stream = Stream.of(
            self._for_documents, documents, self._vectorizer, not first_slot
        )
        corpus = count_corpus(stream, keep=Rows, first_seen=True)
        terms, given = corpus.statistics.terms, self._recipe.given
        ids = np.arange(len(terms), dtype=np.int32)
        if given.is_fixed:  # The other terms can never count, so they get no postings.
            ids[terms.ids_in(given.terms.table) < 0] = -1
        own_ids, blocks = corpus.by_thread(ids), []
        for thread, rows in cast(list[tuple[int, Rows]], corpus.blocks):
            if given.is_fixed:
                rows = rows.in_columns(own_ids[thread])
            else:
                rows = rows._replace(columns=own_ids[thread].take(rows.columns))
            blocks.append(
                (rows.columns, rows.counts, np.diff(rows.offsets), rows.lengths)
            )

        def add() -> None:
            if blocks and self._postings.n_slots == first_slot:
                columns, counts, sizes, lengths = map(
                    np.concatenate, zip(*blocks, strict=True)
                )
                self._postings.add(
                    terms.ids_in(self._table, grow=True).take(columns),
                    counts.astype(np.int32),
                    offsets_of(sizes),
                    lengths,
                    len(self._table),
                )

        return add

    def compacted(self, live: Live) -> Part:
        columns, counts, offsets, lengths = self._postings.rows()
        sizes = np.diff(offsets)[live.slots]
        entries = ranges(offsets[live.slots], sizes)
        used = self._postings.frequencies(self._all_ids())
        ids = np.flatnonzero(used).astype(np.int32)
        return BM25Part(
            self._vectorizer,
            self._recipe,
            Terms.from_table(self._table).take(ids),
            columns_of(ids, len(used)).take(columns[entries]),
            counts[entries],
            offsets_of(sizes),
            lengths[live.slots],
        )

    def arguments(self) -> dict[str, Any]:
        names = "columns", "counts", "offsets", "lengths"
        return {
            "vectorizer": self._vectorizer,
            "recipe": self._recipe,
            "terms": Terms.from_table(self._table),
            **dict(zip(names, self._postings.rows(), strict=True)),
        }

    def search(self, queries: list[Any], search: Search) -> list[Hits]:
        found: list[Hits] = []
        for batch in Stream.of(self._for_queries, queries).batches:
            found += self._rank(
                self._for_queries.scan(batch, self._table, False), search
            )
        if self._for_pieces is None:
            return found
        pairs = zip(queries, found, strict=True)
        return [self._with_holders_first(*pair, search) for pair in pairs]

    def _rank(self, queries: TokenStream, search: Search) -> list[Hits]:
        postings, weights = self._postings, cast(BM25Weights, self._recipe.weighting)
        idf = self._idf(queries.ids)
        # The kernel's form of k1 * (1 - b + b * dl / avgdl).
        average_length = postings.total_length / (postings.n_documents or 1)
        k_fixed = weights.k1 * (1 - weights.b)
        k_per_term = weights.k1 * weights.b / (average_length or 1)

        def rank(start: int) -> Any:
            offsets = queries.offsets[start : start + QUERIES_AT_ONCE + 1]
            return postings.search(
                queries.ids, idf, offsets, k_fixed, k_per_term, search.k, search.allowed
            )

        starts = range(0, len(queries.offsets) - 1, QUERIES_AT_ONCE)
        blocks = map_in_threads(rank, starts, search.n_threads)
        return [hits for block in blocks for hits in as_hits(*block)]

    def _idf(self, ids: Ids) -> Array:
        """Give each term's IDF, which is 0 if a fit would now prune the term."""
        df, n = self._postings.frequencies(ids), self._postings.n_documents
        idf, selection = bm25_idf(df, n), self._recipe.selection
        if not self._recipe.given.is_fixed:
            idf *= selection.admits(df, n)
            if selection.max_features is not None:
                idf *= self._frequent_terms()[ids]
        return idf

    def _frequent_terms(self) -> Array:
        """Tell for each term, and last for -1, whether it is within `max_features`."""
        if self._is_frequent is None:
            ids, selection = self._all_ids(), self._recipe.selection
            df, n = self._postings.frequencies(ids), self._postings.n_documents
            admitted = ids[(df > 0) & selection.admits(df, n)]
            totals = self._postings.totals()
            kept = selection.most_frequent(
                Terms.from_table(self._table), admitted, totals
            )
            self._is_frequent = columns_of(kept, len(ids) + 1) >= 0
        return self._is_frequent

    def _all_ids(self) -> Ids:
        return np.arange(len(self._table), dtype=np.int32)

    def _with_holders_first(self, query: Any, hits: Hits, search: Search) -> Hits:
        """If the query is one unbroken phrase, lift the documents that hold it.

        Having all its pairs of characters is not quite holding it, so the text is read.
        """
        if not isinstance(query, str) or query.isascii():
            return hits
        analyzer = self._recipe.analyzer
        phrase = analyzer.normalizer(query).strip()
        if len(phrase) < 2 or not re.fullmatch(r"\w+", phrase):
            return hits
        slots = self._slots_with_pieces_of(phrase, search.allowed)
        if not len(slots):
            return hits
        terms = self._for_queries.scan(
            self._for_queries.batch_of(query), self._table, False
        )
        # The best k are nearly always enough. If not, all of them are ranked.
        for k in (search.k, len(slots)):
            ranked = self._rank_among(slots, terms, hits, search._replace(k=k))
            holders = list(islice(self._holding(phrase, ranked, search), search.k))
            if len(holders) == search.k or len(ranked) == len(slots):
                break
        # More than any document can score without it.
        lift = float(self._idf(terms.ids).sum())
        if not lift and self._postings.frequencies(terms.ids).any():
            return hits  # Its terms are pruned.
        lift = lift or 1.0
        lifted = {slot: score + lift for slot, score in holders}
        return [*lifted.items(), *(hit for hit in hits if hit[0] not in lifted)][
            : search.k
        ]

    def _rank_among(
        self, slots: Ids, terms: TokenStream, hits: Hits, search: Search
    ) -> Hits:
        """Rank these slots alone. Often they are all among the query's `hits`."""
        if len(slots) <= len(hits):
            wanted = set(slots.tolist())
            if len(ranked := [hit for hit in hits if hit[0] in wanted]) == len(slots):
                return ranked
        among = np.zeros(self._postings.n_slots, np.uint8)
        among[slots] = True
        [ranked] = self._rank(terms, search._replace(allowed=among))
        if len(ranked) < search.k:  # The rest hold a word like T恤 in a longer one.
            rest = np.setdiff1d(slots, [slot for slot, _ in ranked])
            ranked += [(slot, 0.0) for slot in rest.tolist()]
        return ranked

    def _slots_with_pieces_of(self, phrase: str, allowed: Array | None) -> Ids:
        pieces = cast(Analyzer, self._for_pieces)
        ids, _ = pieces.scan(Batch(0, [phrase]), self._table, False)
        rarest = ids[np.argsort(self._postings.frequencies(ids))[:4]].tolist()
        lists = [self._postings.documents_of(term) for term in rarest] or [
            _NO_ROWS.columns
        ]
        slots: Ids = reduce(partial(np.intersect1d, assume_unique=True), lists)
        return slots if allowed is None else slots[allowed[slots] > 0]

    def _holding(
        self, phrase: str, hits: Hits, search: Search
    ) -> Iterator[tuple[int, float]]:
        analyzer = self._recipe.analyzer
        for slot, score in hits:
            text = analyzer.text_of(search.documents[slot])
            if phrase in text or phrase in analyzer.normalizer(text):
                yield slot, score

    def fitted_vectorizer(self, live: Live) -> BM25:
        if self._fitted is None:
            fitted = clone(self._vectorizer)
            fitted._model = self._learn(live.documents)
            self._fitted = fitted
        return self._fitted

    def unit_rows(self, live: Live) -> Matrix:
        columns, counts, offsets, lengths = self._postings.rows()
        n_terms, n_documents = len(self._table), self._postings.n_documents
        weighting = replace(
            cast(BM25Weights, self._recipe.weighting),
            idf=self._idf(self._all_ids()),
            average_length=self._postings.total_length / n_documents,
        )
        weights = weighting.weigh(Rows(columns, counts, offsets, lengths))
        matrix = sparse.csr_array((weights, columns, offsets), (len(lengths), n_terms))
        return as_vectors(matrix[live.slots], unit_length=True)

    def sought(self, query: Any) -> Sought:
        terms = self._for_queries(query)
        idf = self._idf(Terms.from_strings(terms).ids_in(self._table))
        return Sought(list(compress(terms, idf)), self._for_documents)

    @cached_property
    def _for_documents(self) -> Analyzer:
        return self._vectorizer._with_overrides(self._recipe.analyzer)

    @cached_property
    def _for_queries(self) -> Analyzer:
        return self._vectorizer._with_overrides(query_analyzer(self._recipe.analyzer))

    @cached_property
    def _for_pieces(self) -> Analyzer | None:
        """What gives the characters within words, if the index holds all of those."""
        analyzer = self._for_documents
        pieces = [grams for grams in analyzer.grams if grams.family == "unspaced"]
        if not pieces or self._recipe.given.is_fixed:
            return None
        return analyzer.with_grams(*pieces)

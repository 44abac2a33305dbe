"""BM25 over counts, so that a change costs in proportion to itself."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from typing import Any, Self, cast

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._caching import cached_property
from .._kernels.postings import Postings
from .._resources import map_in_threads
from .._typing import Array, Counts, Ids, Matrix, Offsets
from ..discrete.bm25 import BM25, BM25Weights, bm25_idf
from ..discrete.model import Recipe
from ..text.analyzer import Analyzer, Batch
from ..text.counting import CountedCorpus, count_corpus
from ..text.grams import Grams
from ..text.options import TextOptions
from ..text.positions import TokenStream, offsets_of, ranges
from ..text.rows import Rows
from ..text.stream import Stream
from ..text.term_spans import text_of
from ..text.terms import NO_TERMS, Terms, columns_of
from ..text.tokenizer import Tokenizer
from .parts import Change, Live, Part, Search
from .ranking import QUERIES_AT_ONCE, Hits, as_hits, as_vectors

_NO_ROWS = Rows(
    *(np.zeros(n, t) for n, t in [(0, "i4"), (0, "i4"), (1, "i8"), (0, "i8")])
)


class SearchBM25(BM25):
    """The default index's vectorizer: words, and the characters and pairs within them.

    A word and the same characters are one term, so a real word counts twice.
    """

    def _resolve(self, options: TextOptions) -> Analyzer:
        tokenizer = options.tokenizer or Tokenizer(script="simplified")
        analyzer = replace(options, tokenizer=tokenizer).resolve()
        return replace(analyzer, grams=(Grams("unspaced", 1, 2), *analyzer.grams))


def query_analyzer(analyzer: Analyzer) -> Analyzer:
    """Leave out single characters, so that 银行 does not find every 行."""
    grams = (
        replace(g, shortest=2) if g.family == "unspaced" else g for g in analyzer.grams
    )
    return replace(analyzer, grams=tuple(grams))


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
        self._fitted: BM25 | None = None

    @staticmethod
    def can_serve(vectorizer: Any) -> bool:
        """Tell whether it is a BM25 in which no term's weight waits on other terms."""
        return type(vectorizer) in (BM25, SearchBM25) and (
            never_prunes(vectorizer) and vectorizer.max_features is None
        )

    @classmethod
    def fit(cls, vectorizer: BM25, documents: list[Any]) -> Self:
        part = cls(vectorizer, vectorizer._recipe())
        part._prepare_to_add(documents, 0)()
        if not len(part._table):
            part._recipe.learn(part._count(documents).statistics)  # It says why.
        return part

    def prepare(self, change: Change) -> Callable[[], Part]:
        add = self._prepare_to_add(change.added, change.first_slot)

        def commit() -> Part:
            self._fitted = None
            add()
            self._postings.remove(change.removed)
            return self

        return commit

    def _count(self, documents: list[Any]) -> CountedCorpus:
        stream = Stream.of(self._recipe.analyzer, documents, self._vectorizer)
        return count_corpus(stream, keep=Rows, first_seen=True)

    def _prepare_to_add(
        self, documents: list[Any], first_slot: int
    ) -> Callable[[], None]:
        corpus = self._count(documents)
        terms = corpus.statistics.terms
        own_ids = corpus.by_thread(np.arange(len(terms), dtype=np.int32))
        blocks = [
            (
                own_ids[thread].take(rows.columns),
                rows.counts,
                np.diff(rows.offsets),
                rows.lengths,
            )
            for thread, rows in cast(list[tuple[int, Rows]], corpus.blocks)
        ]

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
        used = self._postings.frequencies(np.arange(len(self._table), dtype=np.int32))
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
        if type(self._vectorizer) is not SearchBM25:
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
        return bm25_idf(self._postings.frequencies(ids), self._postings.n_documents)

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
        terms = self._for_queries.scan(analyzer.batch_of(query), self._table, False)
        # The best k are nearly always enough. If not, all of them are ranked.
        for k in (search.k, len(slots)):
            ranked = self._rank_among(slots, terms, hits, search._replace(k=k))
            holders = list(islice(self._holding(phrase, ranked, search), search.k))
            if len(holders) == search.k or len(ranked) == len(slots):
                break
        # More than any document can score without it.
        lift = float(self._idf(terms.ids).sum()) or 1.0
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
        ids, _ = self._for_pieces.scan(Batch(0, [phrase]), self._table, False)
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
            text = text_of(analyzer, search.documents[slot])
            if phrase in text or phrase in analyzer.normalizer(text):
                yield slot, score

    def fitted_vectorizer(self, live: Live) -> BM25:
        if self._fitted is None:
            fitted = clone(self._vectorizer)
            fitted._model = self._recipe.learn(self._count(live.documents).statistics)[
                0
            ]
            self._fitted = fitted
        return self._fitted

    def unit_rows(self, live: Live) -> Matrix:
        columns, counts, offsets, lengths = self._postings.rows()
        n_terms, n_documents = len(self._table), self._postings.n_documents
        weighting = replace(
            cast(BM25Weights, self._recipe.weighting),
            idf=self._idf(np.arange(n_terms, dtype=np.int32)),
            average_length=self._postings.total_length / n_documents,
        )
        weights = weighting.weigh(Rows(columns, counts, offsets, lengths))
        matrix = sparse.csr_array((weights, columns, offsets), (len(lengths), n_terms))
        return as_vectors(matrix[live.slots], unit_length=True)

    def analyzers(self) -> tuple[Analyzer, Analyzer]:
        return self._for_queries, self._recipe.analyzer

    @cached_property
    def _for_queries(self) -> Analyzer:
        return query_analyzer(self._recipe.analyzer)

    @cached_property
    def _for_pieces(self) -> Analyzer:
        return replace(self._recipe.analyzer, grams=(Grams("unspaced", 1, 2),))


def never_prunes(vectorizer: Any) -> bool:
    """Tell whether one of our vectorizers takes any corpus in which there is a term."""
    limits = vectorizer.min_df, vectorizer.max_df
    return (
        list(map(repr, limits)) == ["1", "1.0"]
        and vectorizer.vocabulary is None
        and vectorizer.dtype is None
    )

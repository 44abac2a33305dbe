"""BM25 over counts, which are weighed only in a search.

So adding a document takes the same time, however large the index is.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress, islice
from typing import Any, NamedTuple, Self, cast

import numpy as np
from sklearn.base import clone

from .._core.caching import cached_property
from .._core.resources import map_in_threads
from .._core.typing import Array, Counts, Hits, Ids, Matrix, Offsets
from .._kernels.retrieval.postings import Postings
from ..counting.rows import Rows
from ..counting.statistics import count_corpus
from ..discrete.bm25 import BM25, BM25Weights, bm25_idf
from ..discrete.model import Recipe, TermModel
from ..discrete.text_vectorizer import TextVectorizer
from ..text.analyzer import Analyzer, Batch
from ..text.grams import SINGLE_WORDS, Grams
from ..text.positions import join_rows, offsets_of, ranges
from ..text.respell import light_terms
from ..text.stream import BATCH_CHARACTERS, Stream
from ..text.terms import NO_TERMS, Terms, columns_of
from .holders import count_phrase, has_quotes, holds_all, is_unspaced, phrases_of
from .parts import Change, Live, Part, Search, Sought
from .ranking import QUERIES_AT_ONCE, as_hits, as_vectors
from .restemming import has_other_stems, with_installed_stems
from .synonyms import SYNONYM_WEIGHT, Entry, Match

_NO_ROWS = Rows(
    *(np.zeros(n, t) for n, t in [(0, "i4"), (0, "i4"), (1, "i8"), (0, "i8")])
)

_LIGHT_WEIGHT = 0.1
# What holding a quoted phrase adds in a hybrid. No other part scores near it.
_FUSED_LIFT = 500.0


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


def _combined(lists: list[tuple[Ids, Array]], combine: np.ufunc) -> tuple[Ids, Array]:
    """Make one list of slots and their counts out of several."""
    slots, counts = map(np.concatenate, zip(*lists, strict=True))
    slots, places = np.unique(slots, return_inverse=True)
    combine.at(totals := np.zeros(len(slots)), places, counts)
    return slots, totals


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
        self._known_idf: Array = np.empty(0)
        # These are worked out when asked for, and hold until the next change.
        self._fitted: BM25 | None = None
        self._is_frequent: Array | None = None
        self._entries: dict[Entry, tuple[Ids, Array]] = {}

    @classmethod
    def fit(cls, vectorizer: BM25, documents: list[Any], may_be_empty: bool) -> Self:
        part = cls(vectorizer, vectorizer._recipe_for_search())
        part._prepare_to_add(documents, 0)()
        if not may_be_empty:
            part.check_has_terms(documents)
        return part

    @classmethod
    def holding(
        cls, vectorizer: BM25, recipe: Recipe, live: Live, n_slots: int
    ) -> Self:
        """Index documents in their slots. The other slots are left empty."""
        part = cls(vectorizer, recipe)
        at = dict(zip(live.slots.tolist(), live.documents, strict=True))
        part._prepare_to_add([at.get(slot, "") for slot in range(n_slots)], 0)()
        part._postings.remove(np.setdiff1d(range(n_slots), live.slots).astype(np.int64))
        return part

    def check_has_terms(self, documents: list[Any]) -> None:
        if not self._idf(self._all_ids()).any():
            self._learn(documents)  # Its error says why there are none.

    @property
    def n_documents(self) -> int:
        return self._postings.n_documents

    def prepare(self, change: Change) -> Callable[[], Part]:
        add = self._prepare_to_add(change.added, change.first_slot)

        def commit() -> Part:
            self._fitted = self._is_frequent = None
            self._entries.clear()
            add()
            self._postings.remove(change.removed)
            return self

        return commit

    def is_sure_to_take(self, documents: list[Any]) -> bool:
        return self._takes_any_text and all(
            type(text) is str and len(text) < BATCH_CHARACTERS for text in documents
        )

    def _learn(self, documents: list[Any]) -> TermModel:
        stream = Stream.of(self.analyzer, documents, self._vectorizer)
        return self._recipe.learn(self._recipe.count(stream).statistics)[0]

    def _prepare_to_add(
        self, documents: list[Any], first_slot: int
    ) -> Callable[[], None]:
        stream = Stream.of(self.analyzer, documents, self._vectorizer, not first_slot)
        corpus = count_corpus(stream, keep=Rows, first_seen=True)
        terms, given = corpus.statistics.terms, self._recipe.given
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

    def compacted(self, live: Live) -> "BM25Part":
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

    @property
    def has_other_stems(self) -> bool:
        return has_other_stems(self._recipe.analyzer)

    def restemmed(self, live: Live, n_slots: int) -> Part:
        if not self.has_other_stems:
            return self
        analyzer = with_installed_stems(self._recipe.analyzer)
        recipe = replace(self._recipe, analyzer=analyzer)
        return self.holding(self._vectorizer, recipe, live, n_slots)

    def neighbors(self, live: Live, search: Search) -> list[Hits]:
        # A document asks for no phrase, and needs no single characters.
        batches = Stream.of(self._for_queries, live.documents).batches
        queries = (self._terms_of(batch, with_characters=False) for batch in batches)
        return [hits for each in queries for hits in self._rank(each, search)]

    def search(self, queries: list[Any], search: Search) -> list[Hits]:
        found: list[Hits] = []
        for batch in Stream.of(self._for_queries, queries).batches:
            ranked = self._rank(self._terms_of(batch), search)
            for hits, is_phrase in zip(ranked, self._may_be_held(batch), strict=True):
                query, matches = queries[len(found)], search.matches[len(found)]
                if matches or is_phrase:
                    terms = self._merged_terms(query, matches, search)
                    [hits] = self._rank(terms, search) if matches else [hits]
                if is_phrase:
                    hits = self._with_holders_first(query, terms, hits, search)
                found.append(hits)
        return found

    def _terms_of(self, batch: Batch, with_characters: bool = True) -> Queries:
        terms = self._for_queries.scan(batch, self._table, False)
        is_minor = np.zeros(len(terms.ids), np.int32)
        are_ascii = all(type(q) is str and q.isascii() for q in batch.documents)
        if with_characters and self._for_characters is not None and not are_ascii:
            more = self._for_characters.scan(batch, self._table, False)
            flags = terms._replace(ids=is_minor), more._replace(ids=more.ids * 0 + 1)
            terms, is_minor = join_rows(terms, more), join_rows(*flags).ids
        weights = self._idf(terms.ids)
        if len(self._light):
            light = self._light.ids_in(self._table)
            weights[np.isin(terms.ids, light, kind="table")] *= _LIGHT_WEIGHT
        return Queries(terms.ids, weights, is_minor.astype(np.uint8), terms.offsets)

    def _merged_terms(
        self, query: Any, matches: list[Match], search: Search
    ) -> Queries:
        """Make each term of a match one with its synonyms, as Lucene does.

        They have the IDF of the commonest. Only a document's most frequent synonym adds
        to its count, as one may hold another: New York and New York City.
        """
        terms, merged = self._terms_of(self._for_queries.batch_of(query)), []
        for match in matches:
            entries = set(match.others)
            if self.analyzer.splits_words:  # It takes wi-fi for wifi.
                entries |= {e._replace(text=e.text.replace("-", "")) for e in entries}
            others = [self._counts_of(entry, search) for entry in entries]
            if not (df := max(len(slots) for slots, _ in others)):
                continue
            idf = float(bm25_idf(np.array(df), self.n_documents))
            holders, most = _combined(others, np.maximum)
            [text] = search.through_steps([match.text])
            own = self._terms_of(self._for_queries.batch_of(text))
            rows = own.ids, own.is_minor, own.weights, self._idf(own.ids)
            for id_, is_minor, weight, own_idf in zip(*rows, strict=True):
                is_own = (terms.ids == id_) & (terms.is_minor == is_minor)
                terms.weights[np.flatnonzero(is_own * terms.weights)[:1]] = 0
                # A Chinese word is also a pair of characters, so it counts twice.
                share = SYNONYM_WEIGHT * (np.sum(own.ids == id_) if own_idf else 1)
                lists = [self._postings.counts_of(id_)] if own_idf else []
                slots, counts = _combined([*lists, (holders, share * most)], np.add)
                weight = weight * min(idf / own_idf, 1) if own_idf else idf
                merged.append((weight, is_minor, slots, counts))
        return terms._replace(merged=merged)

    def _counts_of(self, entry: Entry, search: Search) -> tuple[Ids, Array]:
        """Give the documents that hold an entry, and how often each does."""
        if entry in self._entries:
            return self._entries[entry]
        [text] = self._caseless(search.through_steps([entry.text]))
        by_pieces = self._for_pieces if is_unspaced(entry.text) else None
        analyzer = by_pieces or (self._for_words if self._for_pieces else self.analyzer)
        ids, offsets = analyzer.scan(analyzer.batch_of(text), self._table, False)
        n_wanted = self._postings.n_slots if self._idf(ids).all() else 0
        slots, _ = self._postings.with_all(ids, offsets, n_wanted)
        documents = [search.documents[slot] for slot in slots.tolist()]
        if len(ids) == 1:
            counts = self._postings.counts_of(ids[0])[1][: len(slots)]
        else:  # Having all of a phrase's terms is not quite holding it.
            in_order = analyzer.with_grams(Grams("unspaced" if by_pieces else "words"))
            texts = self._caseless(search.through_steps(documents))
            counts = count_phrase(text, texts, in_order)
        if literal := entry.literal:
            counts *= np.array([bool(literal.search(str(d))) for d in documents], bool)
        return self._entries.setdefault(entry, (slots[counts > 0], counts[counts > 0]))

    def _caseless(self, texts: list[Any]) -> list[Any]:
        """Keep names whole, so that JavaScript has the terms of javascript."""
        folds = self.analyzer.splits_words and self.analyzer.normalizer.lowercases
        return [t.lower() if folds and isinstance(t, str) else t for t in texts]

    def _rank(self, queries: Queries, search: Search) -> list[Hits]:
        postings, weights = self._postings, cast(BM25Weights, self._recipe.weighting)
        # The kernel's form of k1 * (1 - b + b * dl / avgdl).
        k_fixed = weights.k1 * (1 - weights.b)
        avgdl = weights.average_length or postings.total_length / (
            self.n_documents or 1
        )
        k_per_term = weights.k1 * weights.b / (avgdl or 1)

        def rank(start: int) -> Any:
            offsets = queries.offsets[start : start + QUERIES_AT_ONCE + 1]
            block = queries.ids, queries.weights, queries.is_minor, offsets
            settings = k_fixed, k_per_term, search.k, search.allowed
            return postings.search(*block, *settings, queries.merged)

        starts = range(0, len(queries.offsets) - 1, QUERIES_AT_ONCE)
        blocks = map_in_threads(rank, starts, search.n_threads)
        return [hits for block in blocks for hits in as_hits(*block)]

    def _idf(self, ids: Ids) -> Array:
        """Give each term's IDF, which is 0 if a fit would now prune the term."""
        weights = cast(BM25Weights, self._recipe.weighting)
        if weights.average_length is not None:  # A frozen BM25 brings its statistics.
            return self._frozen_idf(weights)[ids]
        df, n = self._postings.frequencies(ids), self._postings.n_documents
        idf, selection = bm25_idf(df, n), self._recipe.selection
        if not self._recipe.given.is_fixed:
            idf *= selection.admits(df, n)
            if selection.max_features is not None:
                idf *= self._frequent_terms()[ids]
        return idf

    def _frozen_idf(self, weights: BM25Weights) -> Array:
        """Give the IDF of each term, and last a 0 for the id -1."""
        if len(self._known_idf) <= len(self._table):
            known = self._recipe.given.terms.table
            columns = np.append(Terms.from_table(self._table).ids_in(known), -1)
            self._known_idf = np.append(weights.idf, 0)[columns]
        return self._known_idf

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

    def _may_be_held(self, batch: Batch) -> list[bool]:
        """Tell which queries have quotes, or only characters that one document has."""
        if self._for_pieces is None:
            return [False] * len(batch.documents)
        texts = [query if isinstance(query, str) else "" for query in batch.documents]
        is_wanted = np.array(list(map(has_quotes, texts)), bool)
        if not "".join(texts).isascii():
            pieces = self._for_pieces.scan(Batch(0, texts), self._table, False)
            is_wanted |= np.diff(self._postings.with_all(*pieces, 1)[1]) > 0
        return list(is_wanted)

    def _with_holders_first(
        self, query: str, terms: Queries, hits: Hits, search: Search
    ) -> Hits:
        """Lift the documents that hold a query's phrases.

        Having all of a phrase's terms is not quite holding it, so the text is read.
        """
        analyzer = self._recipe.analyzer
        phrases = phrases_of(analyzer.normalizer(query))
        if not phrases or not len(slots := self._slots_with(phrases, search.allowed)):
            return hits
        holds = holds_all(phrases, analyzer.normalizer)
        # The best k are nearly always enough. If not, all of them are ranked.
        for k in (search.k, len(slots)):
            ranked = self._rank_among(slots, terms, hits, search._replace(k=k))
            texts = (analyzer.text_of(search.documents[slot]) for slot, _ in ranked)
            holders = list(islice(compress(ranked, map(holds, texts)), search.k))
            if len(holders) == search.k or len(ranked) == len(slots):
                break
        # The lift is more than any document can score without the phrases.
        lift = float(terms.weights.sum() + sum(term[0] for term in terms.merged))
        if not lift and self._postings.frequencies(terms.ids).any():
            return hits  # Its terms are pruned.
        lift = max(lift or 1, _FUSED_LIFT * (search.is_fused and has_quotes(query)))
        lifted = {slot: score + lift for slot, score in holders}
        rest = (hit for hit in hits if hit[0] not in lifted)
        return [*lifted.items(), *rest][: search.k]

    def _rank_among(
        self, slots: Ids, terms: Queries, hits: Hits, search: Search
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

    def _slots_with(self, phrases: list[str], allowed: Array | None) -> Ids:
        """Give the documents that have all the phrases' terms."""
        pieces = cast(Analyzer, self._for_pieces)
        ids, _ = pieces.scan(Batch(0, phrases), self._table, False)
        if not len(ids):  # They are in a script with spaces.
            ids, _ = self._for_words.scan(Batch(0, phrases), self._table, False)
        whole = np.array([0, len(ids)], np.int64)
        slots, _ = self._postings.with_all(ids, whole, self._postings.n_slots)
        return slots if allowed is None else slots[allowed[slots] > 0]

    def fitted_vectorizer(self, live: Live) -> BM25:
        if self._fitted is None:
            fitted = clone(self._vectorizer)
            fitted._model = self._learn(live.documents)
            self._fitted = fitted
        return self._fitted

    def unit_rows(self, live: Live) -> Matrix:
        if self._vectorizer._is_default:
            # BM25 sees little but the rare words, so it finds unlike texts alike.
            return as_vectors(TextVectorizer().fit_transform(live.documents), True)
        return super().unit_rows(live)

    def sought(self, query: Any) -> Sought:
        terms = self._for_queries(query)
        idf = self._idf(Terms.from_strings(terms).ids_in(self._table))
        return Sought.without_function_words(list(compress(terms, idf)), self.analyzer)

    @cached_property
    def analyzer(self) -> Analyzer:
        return self._vectorizer._with_overrides(self._recipe.analyzer)

    @cached_property
    def _takes_any_text(self) -> bool:
        analyzer = self.analyzer
        # The call loads the dictionary, which may fail.
        return analyzer.takes_plain_text and not analyzer("")

    @cached_property
    def _for_queries(self) -> Analyzer:
        return self._vectorizer._with_overrides(query_analyzer(self._recipe.analyzer))

    @cached_property
    def _for_words(self) -> Analyzer:
        return self.analyzer.with_grams(*SINGLE_WORDS)

    @cached_property
    def _for_characters(self) -> Analyzer | None:
        pieces = self._for_pieces
        is_used = pieces is not None and pieces.splits_words
        return self.analyzer.with_grams(Grams("unspaced")) if is_used else None

    @cached_property
    def _light(self) -> Terms:
        analyzer = self._recipe.analyzer
        return Terms.from_strings(
            light_terms(analyzer.cutter.stems) if analyzer.splits_words else ()
        )

    @cached_property
    def _for_pieces(self) -> Analyzer | None:
        """What gives the characters within words, if the index holds all of those."""
        analyzer = self.analyzer
        pieces = [grams for grams in analyzer.grams if grams.family == "unspaced"]
        if not pieces or self._recipe.given.is_fixed:
            return None
        return analyzer.with_grams(*pieces)

"""A BM25 in an index, alone or at the end of a Pipeline."""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

from .._core.caching import cached_property
from .._core.records import Saveable
from .._core.typing import Array, Hits, Ids, Matrix
from .._saved.stemmer import has_other_stems, with_installed_stems
from ..compose.steps import learns, outer_steps, steps_of
from ..counting.vocabulary import GivenTerms
from ..discrete.bm25 import BM25, bm25_idf
from ..discrete.model import Recipe
from ..discrete.text_vectorizer import TextVectorizer
from ..text.analyzer import Analyzer
from ..text.grams import Grams
from ..text.in_force import clone_with_analyzers, uses_other_stems
from ..text.read import iterate_documents
from ..text.stream import BATCH_CHARACTERS, Stream
from ..text.terms import Terms
from .holders import count_phrase, may_be_held, with_holders_first
from .parts import Change, Live, Part, Search, Sought, warn_of_unknown_spans
from .ranking import as_vectors
from .synonyms import SYNONYM_WEIGHT, Entry, Match, is_unspaced
from .term_index import Queries, TermIndex


class BM25Part(Saveable, Part, kind="bm25_part"):
    def __init__(self, vectorizer: Any, recipe: Recipe | None = None, **counts: Any):
        """With no `recipe`, the documents have yet to be indexed."""
        self._vectorizer, self._recipe = vectorizer, recipe
        *self._steps, bm25 = steps_of(vectorizer)
        if recipe is not None:
            self._index = TermIndex(bm25, recipe, **counts)
        # These are worked out when asked for, and hold until the next change.
        self._fitted: Any = None
        self._entries: dict[Entry, tuple[Ids, Array]] = {}

    def indexing(self, live: Live, n_slots: int, needs_terms: bool = False) -> Part:
        """Fit the earlier steps again, and index what they make of the documents."""
        vectorizer = clone_with_analyzers(self._vectorizer)
        *before, _ = outer_steps(vectorizer)
        if before and live.documents:
            make_pipeline(*before).fit(list(live.documents))
        part = BM25Part(vectorizer, _recipe_for(vectorizer, self._recipe))
        documents = part._through_steps(live.documents)
        at = dict(zip(live.slots.tolist(), documents, strict=True))
        empty = np.setdiff1d(np.arange(n_slots, dtype=np.int64), live.slots, True)
        part._index.prepare([at.get(slot, "") for slot in range(n_slots)], 0, empty)()
        if needs_terms:
            part._index.check_has_terms(documents)
        return part

    def prepare(self, change: Change) -> Callable[[], Part]:
        if self.is_stale or any(map(learns, outer_steps(self._vectorizer)[:-1])):
            part = self.indexing(change.result(), change.first_slot + len(change.added))
            return lambda: part
        added = self._through_steps(change.added)
        change_index = self._index.prepare(added, change.first_slot, change.removed)

        def commit() -> Part:
            self._fitted, self._entries = None, {}
            change_index()
            return self

        return commit

    def is_sure_to_take(self, documents: list[Any]) -> bool:
        return self._takes_any_text and all(
            type(text) is str and len(text) < BATCH_CHARACTERS for text in documents
        )

    @cached_property
    def _takes_any_text(self) -> bool:
        if self.is_stale or self._steps:
            return False
        # The call loads the dictionary, which may fail.
        return self.analyzer.takes_plain_text and not self.analyzer("")

    @cached_property
    def is_stale(self) -> bool:
        if self._recipe is None or uses_other_stems(self._vectorizer):
            return True
        return not self._index.is_frozen and has_other_stems(self._recipe.analyzer)

    def refreshed(self, live: Live, compacts: bool) -> Part:
        if self.is_stale:  # Only from loading to the first change, so no slot is empty.
            return self.indexing(live, len(live.slots))
        if not compacts:
            return self
        counts = self._index.counts(live.slots)
        return BM25Part(self._vectorizer, self._recipe, **counts)

    def arguments(self) -> dict[str, Any]:
        counts = self._index.counts(np.arange(self._index.postings.n_slots))
        return {"vectorizer": self._vectorizer, "recipe": self._recipe, **counts}

    def neighbors(self, live: Live, search: Search) -> list[Hits]:
        # A document asks for no phrase, and needs no single characters.
        index, documents = self._index, self._through_steps(live.documents)
        batches = Stream.of(index.for_queries, documents).batches
        queries = (index.terms_of(batch, with_characters=False) for batch in batches)
        return [hits for each in queries for hits in index.rank(each, search)]

    def search(self, queries: list[Any], search: Search) -> list[Hits]:
        index, queries, found = self._index, self._through_steps(queries), list[Hits]()
        for batch in Stream.of(index.for_queries, queries).batches:
            ranked = index.rank(index.terms_of(batch), search)
            for hits, is_phrase in zip(ranked, may_be_held(index, batch), strict=True):
                query, matches = queries[len(found)], search.matches[len(found)]
                if matches or is_phrase:
                    terms = self._merged_terms(query, matches, search)
                    [hits] = index.rank(terms, search) if matches else [hits]
                if is_phrase:
                    hits = with_holders_first(index, query, terms, hits, search)
                found.append(hits)
        return found

    def _merged_terms(
        self, query: Any, matches: list[Match], search: Search
    ) -> Queries:
        """Make each term of a match one with its synonyms, as Lucene does.

        They have the IDF of the commonest. Only a document's most frequent synonym adds
        to its count, as one may hold another: New York and New York City.
        """
        index = self._index
        terms, merged = index.terms_of(index.for_queries.batch_of(query)), []
        for match in matches:
            entries = set(match.others)
            if index.analyzer.splits_words:  # It takes wi-fi for wifi.
                entries |= {e._replace(text=e.text.replace("-", "")) for e in entries}
            others = [self._counts_of(entry, search) for entry in entries]
            if not (df := max(len(slots) for slots, _ in others)):
                continue
            idf = float(bm25_idf(np.array(df), index.postings.n_documents))
            holders, most = _combined(others, np.maximum)
            [text] = self._through_steps([match.text])
            own = index.terms_of(index.for_queries.batch_of(text))
            rows = own.ids, own.is_minor, own.weights, index.idf(own.ids)
            for id_, is_minor, weight, own_idf in zip(*rows, strict=True):
                is_own = (terms.ids == id_) & (terms.is_minor == is_minor)
                terms.weights[np.flatnonzero(is_own * terms.weights)[:1]] = 0
                # A Chinese word is also a pair of characters, so it counts twice.
                share = SYNONYM_WEIGHT * (np.sum(own.ids == id_) if own_idf else 1)
                lists = [index.postings.counts_of(id_)] if own_idf else []
                slots, counts = _combined([*lists, (holders, share * most)], np.add)
                weight = weight * min(idf / own_idf, 1) if own_idf else idf
                merged.append((weight, is_minor, slots, counts))
        return terms._replace(merged=merged)

    def _counts_of(self, entry: Entry, search: Search) -> tuple[Ids, Array]:
        """Give the documents that hold an entry, and how often each does."""
        if entry in self._entries:
            return self._entries[entry]
        index, [text] = self._index, self._caseless([entry.text])
        by_pieces = index.for_pieces if is_unspaced(entry.text) else None
        by_words = index.for_words if index.for_pieces else index.analyzer
        analyzer = by_pieces or by_words
        ids, offsets = analyzer.scan(analyzer.batch_of(text), index.table, False)
        n_wanted = index.postings.n_slots if index.idf(ids).all() else 0
        slots, _ = index.postings.with_all(ids, offsets, n_wanted)
        documents = [search.documents[slot] for slot in slots.tolist()]
        if len(ids) == 1:
            counts = index.postings.counts_of(ids[0])[1][: len(slots)]
        else:  # Having all of a phrase's terms is not quite holding it.
            in_order = analyzer.with_grams(Grams("unspaced" if by_pieces else "words"))
            counts = count_phrase(text, self._caseless(documents), in_order)
        if literal := entry.literal:
            counts *= np.array([bool(literal.search(str(d))) for d in documents], bool)
        return self._entries.setdefault(entry, (slots[counts > 0], counts[counts > 0]))

    def _caseless(self, texts: list[Any]) -> list[Any]:
        """Keep names whole, so that JavaScript has the terms of javascript."""
        folds = self.analyzer.splits_words and self.analyzer.normalizer.lowercases
        texts = self._through_steps(texts)
        return [t.lower() if folds and isinstance(t, str) else t for t in texts]

    def _through_steps(self, documents: list[Any]) -> list[Any]:
        if not (self._steps and documents):
            return documents
        for step in self._steps:
            documents = step.transform(documents)
        return list(iterate_documents(documents, True))

    def fitted_vectorizer(self, live: Live) -> Any:
        if self._fitted is None and live.documents:
            twin = clone_with_analyzers(self._vectorizer)
            if isinstance(twin, BM25):
                twin._model = self._index.learn(live.documents)
            else:
                twin.fit(list(live.documents), None)
            self._fitted = twin
        return self._fitted if live.documents else clone(self._vectorizer)

    def unit_rows(self, live: Live) -> Matrix:
        if isinstance(self._vectorizer, BM25) and self._vectorizer._is_default:
            # BM25 sees little but the rare words, so it finds unlike texts alike.
            return as_vectors(TextVectorizer().fit_transform(live.documents), True)
        return as_vectors(self.fitted_vectorizer(live).transform(live.documents), True)

    def sought(self, query: Any) -> Sought | None:
        if self._steps:
            warn_of_unknown_spans(self._steps[0])
            return None
        terms = self._index.for_queries(query)
        idf = self._index.idf(Terms.from_strings(terms).ids_in(self._index.table))
        return Sought.without_function_words(list(compress(terms, idf)), self.analyzer)

    @property
    def analyzer(self) -> Analyzer:
        return self._index.analyzer


def _recipe_for(vectorizer: Any, known: Recipe | None) -> Recipe:
    bm25: BM25 = steps_of(vectorizer)[-1]
    if isinstance(outer_steps(vectorizer)[-1], FrozenEstimator):
        model = bm25._fitted
        given = replace(GivenTerms.of(bm25.vocabulary_), terms=model.terms)
        recipe = bm25._recipe_with(model.analyzer, given)
        return replace(recipe, weighting=model.weighting)
    if known is not None:
        return replace(known, analyzer=with_installed_stems(known.analyzer))
    return bm25._recipe_for_search() if bm25 is vectorizer else bm25._recipe()


def _combined(lists: list[tuple[Ids, Array]], combine: np.ufunc) -> tuple[Ids, Array]:
    """Make one list of slots and their counts out of several."""
    slots, counts = map(np.concatenate, zip(*lists, strict=True))
    slots, places = np.unique(slots, return_inverse=True)
    combine.at(totals := np.zeros(len(slots)), places, counts)
    return slots, totals

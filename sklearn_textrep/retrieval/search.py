"""Searching a collection of documents."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import KW_ONLY, dataclass, replace
from itertools import compress
from operator import mul
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from .._core.base import Estimator
from .._core.caching import CallGuard, ProcessLock, load_once
from .._core.caller import warn_of_data, warn_of_setting
from .._core.resources import count_threads
from .._core.typing import Documents, FilePath, Hits
from .._core.validation import (
    COLLECTION,
    N_JOBS,
    NONE,
    PATH,
    InvalidInputError,
    Rule,
    integer,
    number,
)
from ..compose.members import TRANSFORMER
from ..compose.steps import steps_of
from ..counting.vocabulary import EmptyVocabularyError
from ..discrete.bm25 import BM25
from ..discrete.vectorizer import Vectorizer
from ..text.analyzer import Analyzer
from ..text.in_force import ours_in
from ..text.offsets import Span, joined
from .bm25_part import BM25Part
from .collection import Collection, Shelf
from .duplicates import duplicate_groups
from .fusion import DEPTH, bm25_scale, fused
from .matrix_part import MatrixPart
from .parts import Live, Part, Search, Sought
from .reading import ids_for, read_documents, read_ids, take_reader
from .synonyms import Match, Synonyms
from .term_index import query_analyzer

IdHits: TypeAlias = list[tuple[Any, float]]

_FIRST_ADD, _FIRST_ADD_GUARD = ProcessLock(), CallGuard("An index")
_MIN_SCORE = Rule(
    "a cosine above 0, and 1 at most",
    lambda value: number(0, 1).accepts(value) and value,
)
_VECTORIZER = NONE | TRANSFORMER


@dataclass(repr=False, eq=False)
class SearchIndex(Estimator[Collection]):
    """Find the documents that best match a query, or each other.

    Threads may search and change one index at the same time.

    Parameters
    ----------
    vectorizer : transformer or list of them, default=None
        A clone of it is fitted on the documents. None is ``BM25()``, which here
        takes the stems of words and of their parts, and Chinese characters in both
        scripts. With a `BM25` the score is BM25's, and with any other transformer it is
        the cosine. A list makes a hybrid index, which adds their scaled scores.
    weights : list of float, default=None
        A factor for each part of a hybrid. None is 1 for each. A change needs no fit.
    synonyms : list of lists of str, or path, default=None
        Groups of words that find each other, or a file of them in Solr's format.
    n_jobs : int, default=None
        The number of threads for many queries. -1 is one for each core.

    Attributes
    ----------
    ids_ : list
        The documents' ids, in the order added.
    n_documents_ : int
        The number of documents.
    vectorizer_ : transformer or list of them
        The fitted clone of `vectorizer`.

    See Also
    --------
    BM25 : Term weights for search.
    SentenceEncoder : Rows from a sentence-transformers model.

    Examples
    --------
    >>> from sklearn_textrep import SearchIndex
    >>> index = SearchIndex().fit(["中国农业银行", "自行车", "銀行"], ids=[*"abc"])
    >>> [id_ for id_, score in index.search("银行")]
    ['c', 'a']
    >>> index.highlight("银行", "a")
    [(4, 6)]
    """

    vectorizer: Any = None
    _: KW_ONLY
    weights: Sequence[float] | None = None
    synonyms: Iterable[Iterable[str]] | FilePath | None = None
    n_jobs: int | None = None

    _rules: ClassVar[Mapping[str, Rule]] = {
        "vectorizer": Rule(
            "None, a transformer such as SmoothedTfidf(), or a list of those",
            lambda value: (
                value and all(map(_VECTORIZER.accepts, value))
                if isinstance(value, list | tuple)
                else _VECTORIZER.accepts(value)
            ),
        ),
        "weights": NONE
        | Rule(
            "a list of numbers from 0 up, not all 0",
            lambda value: (
                isinstance(value, list | tuple | np.ndarray)
                and all(map(number(0).accepts, value))
                and any(value)
            ),
        ),
        "synonyms": NONE | PATH | COLLECTION,
        "n_jobs": N_JOBS,
    }

    def fit(
        self, X: Documents, y: Any = None, *, ids: Iterable[Hashable] | None = None
    ) -> Self:
        """Index the documents `X`. Without `ids`, they are numbered from 0.

        The ids may also come second, as `y`. ``fit([], ids=[])`` makes an empty index.
        """
        ids = y if ids is None else ids
        self._model = self._collect(X, ids, may_be_empty=ids is not None)
        return self

    def add(self, X: Documents, ids: Iterable[Hashable] | None = None) -> Self:
        """Index more documents. One whose id is known replaces that, and comes last.

        Without `ids`, they are numbered after all that came before. Results then equal
        those of a new `fit`. If this fails, the index is as it was.
        """
        if self._model is None:
            with _FIRST_ADD_GUARD(), _FIRST_ADD():  # Each thread may bring a batch.
                if self._model is None:
                    self._model = self._collect(X, ids, may_be_empty=True)
                    return self
        documents = read_documents(X, self._fitted.reader)
        self._fitted.add(documents, ids_for(documents, ids))
        return self

    def remove(self, ids: Iterable[Hashable]) -> Self:
        """Take out the documents with these ids. The others keep theirs."""
        self._fitted.remove(list(dict.fromkeys(read_ids("ids", ids))))
        return self

    def search(
        self, query: Any, k: int = 10, among: Iterable[Hashable] | None = None
    ) -> IdHits:
        """Give up to `k` pairs of id and score, best first, ties in the order added.

        A document that has nothing in common with the query is not a hit, nor is one
        whose id is not `among` those given. A list is one query's tokens: for several
        queries, use `search_many`.
        """
        return self.search_many([query], k, among)[0]

    def search_many(
        self, queries: Documents, k: int = 10, among: Iterable[Hashable] | None = None
    ) -> list[IdHits]:
        """Give the hits of each query."""
        collection = self._fitted
        texts = read_documents(queries, replace(collection.reader, input="content"))
        ids = None if among is None else read_ids("among", among)

        def hits(shelf: Shelf) -> list[IdHits]:
            search = self._search(shelf, k, ids)
            if not (texts and shelf.slot_of):  # With no documents, nothing is fitted.
                return [[] for _ in texts]
            search = search._replace(matches=_matches(collection, shelf, texts))
            found = self._fused(shelf, search, lambda part: part.search(texts, search))
            return _by_id(found, shelf, k)

        return collection.read(hits)

    def neighbors(self, k: int = 10) -> list[IdHits]:
        """Give the hits of each document among the others, in the order of `ids_`."""

        def hits(shelf: Shelf) -> list[IdHits]:
            live, search = shelf.live(), self._search(shelf, k, None)
            search = search._replace(k=search.k + 1)  # A document finds itself too.
            if not live.documents:
                return []
            found = self._fused(shelf, search, lambda p: p.neighbors(live, search))
            pairs = zip(live.slots.tolist(), found, strict=True)
            return _by_id(
                ([h for h in hits if h[0] != s] for s, hits in pairs), shelf, k
            )

        return self._fitted.read(hits)

    def document(self, id: Hashable) -> Any:
        """Give the text, or the tokens, of the document with this id."""
        return copy(self._fitted.read(lambda shelf: _document(shelf, id), False))

    def highlight(self, query: Any, id: Hashable) -> list[Span]:
        """Give the (start, end) of each of a query's matches in a document's text.

        If no vectorizer is one of our sparse ones, the default finds the matches.
        """
        collection = self._fitted
        [query] = read_documents([query], replace(collection.reader, input="content"))

        def sought(shelf: Shelf) -> tuple[Any, list[Sought]]:
            [matches] = _matches(collection, shelf, [query])
            asked = [query, *(e.text for match in matches for e in match.others)]
            found = [part.sought(each) for part in shelf.parts for each in asked]
            by_default = map(_sought_by_default, asked)
            return _document(shelf, id), list(filter(None, found)) or list(by_default)

        (document, found), matches = collection.read(sought), []
        for terms, analyzer in found:
            analysis = analyzer.analyze(document)
            wanted = np.isin(analysis.terms["id"], analysis.vocabulary.find(terms))
            matches.append(analysis.pieces(wanted)[1])
        return joined(np.concatenate(matches))

    def duplicates(self, min_score: float) -> list[list[Any]]:
        """Give groups of ids. Each has a cosine of `min_score` with its group's first.

        Keep that first, and drop the rest. The default index compares the rows of
        `TextVectorizer`, and any other those of its vectorizer, or of a hybrid's first.
        Equal texts that have no terms are a group too.
        """
        _MIN_SCORE.check("min_score", min_score)

        def vectors(shelf: Shelf) -> tuple[list[Any], list[Any], Any]:
            ids, live = list(shelf.slot_of), shelf.live()
            with suppress(EmptyVocabularyError):
                if ids:
                    return ids, live.documents, shelf.parts[0].unit_rows(live)
            return ids, live.documents, np.zeros((len(ids), 1))

        ids, documents, units = self._fitted.read(vectors)
        groups = duplicate_groups(units, documents, min_score)
        return [[ids[row] for row in rows] for rows in groups]

    @property
    def vectorizer_(self) -> Any:
        """The fitted clone of `vectorizer`, or for a hybrid index a list of them."""
        fitted = self._fitted.read(
            lambda shelf: [part.fitted_vectorizer(shelf.live()) for part in shelf.parts]
        )
        is_list = len(fitted) > 1 or isinstance(self.vectorizer, list | tuple)
        return fitted if is_list else fitted[0]

    @property
    def ids_(self) -> list[Any]:
        """The documents' ids, in the order added."""
        return self._fitted.read(lambda shelf: list(shelf.slot_of), refreshes=False)

    @property
    def n_documents_(self) -> int:
        """The number of documents in the index."""
        return self._fitted.read(lambda shelf: len(shelf.slot_of), refreshes=False)

    def _collect(
        self, X: Documents, ids: Iterable[Hashable] | None, may_be_empty: bool
    ) -> Collection:
        self._check_parameters()
        given = self.vectorizer
        vectorizers = [
            BM25() if vectorizer is None else _clone(vectorizer)
            for vectorizer in (given if isinstance(given, list | tuple) else [given])
        ]
        if self._weights(len(vectorizers)) != [1] and len(vectorizers) == 1:
            warn_of_setting("weights has no effect with one vectorizer.")
        reader, synonyms = take_reader(vectorizers), Synonyms.read(self.synonyms)
        documents = read_documents(X, reader, fits=True)
        known = ids_for(documents, ids)
        live = Live(np.arange(len(documents), dtype=np.int64), documents)
        parts = [self._part(each, live, may_be_empty) for each in vectorizers]
        if known is None:
            numbers = range(len(documents))
            return Collection(reader, numbers, documents, parts, len(numbers), synonyms)
        return Collection(reader, known, documents, parts, None, synonyms)

    def _weights(self, n_parts: int) -> list[float]:
        self._rules["weights"].check("weights", self.weights)
        weights = (
            [1.0] * n_parts if self.weights is None else list(map(float, self.weights))
        )
        if len(weights) != n_parts:
            raise InvalidInputError(
                f"weights has {len(weights)} numbers, and needs one for each of the "
                f"{n_parts} vectorizers."
            )
        return weights

    def _fused(
        self, shelf: Shelf, search: Search, ask: Callable[[Part], list[Hits]]
    ) -> list[Hits]:
        if len(shelf.parts) == 1:
            return ask(shelf.parts[0])
        weights = self._weights(len(shelf.parts))
        found = map(ask, compress(shelf.parts, weights))
        scale = bm25_scale(len(shelf.slot_of))
        scales = (1 if isinstance(part, MatrixPart) else scale for part in shelf.parts)
        weights = list(filter(None, map(mul, weights, scales)))
        return [fused(each, weights, search.k) for each in zip(*found, strict=True)]

    def _part(self, vectorizer: Any, live: Live, may_be_empty: bool) -> Part:
        if isinstance(vectorizer, Vectorizer):
            vectorizer.sparse_output = True
            vectorizer.set_output(transform="default")
        is_empty = may_be_empty and not live.documents
        is_wrapped = isinstance(vectorizer, Pipeline | FrozenEstimator)
        last = steps_of(vectorizer)[-1] if is_wrapped else vectorizer
        if not (is_empty or isinstance(last, BM25)):
            return MatrixPart.fit(vectorizer, live)
        # Word lists' files may be gone at a later fit. A lone BM25's recipe has them.
        for step in () if isinstance(vectorizer, BM25) else ours_in(vectorizer):
            step._keep_analyzer()
        if isinstance(last, BM25):
            return BM25Part(vectorizer).indexing(live, len(live.slots), not is_empty)
        return MatrixPart(vectorizer, None, live.slots)

    def _search(self, shelf: Shelf, k: int, among: list[Hashable] | None) -> Search:
        integer(1).check("k", k)
        allowed = None if among is None else shelf.mask_of(among)
        if among and allowed is not None and not allowed.any():
            warn_of_data(
                f"No document has an id that is in among, such as {among[0]!r}."
            )
        is_fused = len(shelf.parts) > 1
        # With room for one hit more than there are documents, a short list of hits
        # shows that the part has no others.
        depth = min(max(k, DEPTH) if is_fused else k, len(shelf.slot_of) + 1)
        return Search(
            depth, count_threads(self.n_jobs), allowed, shelf.documents, is_fused
        )

    def _is_ready(self, attribute: str) -> bool:
        return self._model is not None and attribute == "n_documents_"


def _matches(
    collection: Collection, shelf: Shelf, texts: list[Any]
) -> list[list[Match]]:
    """Find synonyms by the index's own words or, if it has none, by the default's."""
    synonyms = collection.synonyms
    if not (synonyms.groups or synonyms.one_way):
        return [[]] * len(texts)
    own = (a for part in shelf.parts if (a := part.analyzer) and a.cuts_words)
    analyzer = next(own, None) or _default_analyzers()[1]
    return [synonyms.matches(text, analyzer) for text in texts]


def _by_id(found: Iterable[Hits], shelf: Shelf, k: int) -> list[IdHits]:
    ids = shelf.ids
    return [[(ids[slot], score) for slot, score in hits[:k]] for hits in found]


def _document(shelf: Shelf, id_: Hashable) -> Any:
    [id_] = read_ids("id", [id_])
    if id_ not in shelf.slot_of:
        raise KeyError(f"No document has the id {id_!r}.")
    return shelf.documents[shelf.slot_of[id_]]


@load_once(1)
def _default_analyzers() -> tuple[Analyzer, Analyzer]:
    analyzer = BM25()._recipe_for_search().analyzer
    return query_analyzer(analyzer), analyzer


def _sought_by_default(query: Any) -> Sought:
    for_queries, for_documents = _default_analyzers()
    return Sought.without_function_words(for_queries(query), for_documents)


def _clone(vectorizer: Any) -> Any:
    try:
        return clone(vectorizer)
    except TypeError as error:
        raise TypeError(
            f"The vectorizer cannot be cloned: {error}. If it holds a method such as "
            "jieba.lcut, pass a function that calls it, or Tokenizer('jieba')."
        ) from error

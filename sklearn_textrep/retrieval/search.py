"""Searching a collection of documents."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .._base import Estimator
from .._records import Record
from .._resources import count_threads
from .._typing import Documents, Matrix
from .._validation import N_JOBS, NONE, Rule, integer
from ..discrete.base import TermTransformer
from ..discrete.bm25 import BM25
from ..text.documents import Reader, is_missing, iterate_documents
from .ranking import Hits, Vectors, as_vectors


@dataclass(frozen=True, eq=False)
class Collection(Record, kind="collection"):
    vectorizer: Any
    reader: Reader
    vectors: Vectors
    # A refit needs the text, as a vectorizer may weigh or prune it in any way.
    documents: tuple[Any, ...]
    # The batches that `add` was given and that `vectors` does not hold yet.
    pending: tuple[tuple[Any, ...], ...] = ()

    @classmethod
    def build(cls, vectorizer: Any, reader: Reader, documents: tuple[Any, ...]) -> Self:
        if hasattr(vectorizer, "fit_transform"):
            matrix = vectorizer.fit_transform(list(documents))
        else:
            matrix = vectorizer.fit(list(documents)).transform(list(documents))
        vectors = Vectors.of(as_vectors(matrix, not _is_bm25(vectorizer)))
        return cls(vectorizer, reader, vectors, documents)

    def queries(self, texts: list[Any]) -> Matrix:
        if isinstance(self.vectorizer, BM25):
            return self.vectorizer._count(texts)
        if _is_bm25(self.vectorizer):
            steps = self.vectorizer
            return steps[-1]._count(steps[:-1].transform(texts) if steps[1:] else texts)
        return as_vectors(self.vectorizer.transform(texts), unit_length=True)


class SearchIndex(Estimator[Collection]):
    """Find the documents that best match a query, or each other.

    Parameters
    ----------
    vectorizer : transformer, default=None
        A clone of it is fitted on the documents. None is ``BM25()``. With a `BM25` the
        score is BM25's, and with any other transformer it is the cosine.
    n_jobs : int, default=None
        The number of threads for many queries. -1 is one for each core.

    Examples
    --------
    >>> from sklearn_textrep import SearchIndex
    >>> index = SearchIndex().fit(["这家的面条很香", "服务太差了", "面条太咸"])
    >>> [(document, round(score, 2)) for document, score in index.search("面条 服务")]
    [(1, 0.39), (2, 0.22), (0, 0.16)]
    """

    _rules: ClassVar[Mapping[str, Rule]] = {
        "vectorizer": NONE
        | Rule(
            "a transformer, such as SmoothedTfidf()",
            lambda value: (
                hasattr(value, "transform")
                and hasattr(value, "get_params")
                and not isinstance(value, type)
            ),
        ),
        "n_jobs": N_JOBS,
    }

    def __init__(self, vectorizer: Any = None, *, n_jobs: int | None = None) -> None:
        self.vectorizer = vectorizer
        self.n_jobs = n_jobs

    def fit(self, X: Documents, y: object = None) -> Self:
        """Index the documents `X`. They are numbered from 0, by position."""
        self._check_parameters()
        vectorizer = BM25() if self.vectorizer is None else clone(self.vectorizer)
        given = vars(vectorizer)
        reader = Reader(
            **{name: given[name] for name in vars(Reader()) if name in given}
        )
        if reader.input != "content":
            # Files are read once, here. Queries are text.
            vectorizer.set_params(input="content")
        if isinstance(vectorizer, TermTransformer):
            vectorizer.set_output(transform="default")
        self._model = Collection.build(vectorizer, reader, _read(X, reader))
        return self

    def add(self, X: Documents) -> Self:
        """Index more documents, numbered after the others.

        Results then equal those of one `fit` on them all. The weights are worked out
        again at the next search, so many additions in a row cost one refit.
        """
        if self._model is None:
            return self.fit(X)
        model = self._model
        documents = _read(X, model.reader)
        if not documents:
            return self
        added = model.queries(list(documents))  # Bad input fails now, and not later.
        if get_tags(model.vectorizer).requires_fit:
            self._model = replace(model, pending=(*model.pending, documents))
        else:
            stack: Any = sparse.vstack if sparse.issparse(added) else np.vstack
            vectors = Vectors.of(stack([model.vectors.matrix(), added]))
            documents = model.documents + documents
            self._model = replace(model, vectors=vectors, documents=documents)
        return self

    def search(self, query: Any, k: int = 10) -> Hits:
        """Give up to `k` pairs of document index and score, best first, ties by index.

        A document that has nothing in common with the query is not a hit.
        """
        return self.search_many([query], k)[0]

    def search_many(self, queries: Documents, k: int = 10) -> list[Hits]:
        """Give the hits of each query."""
        model = self._current()
        texts = _read(queries, replace(model.reader, input="content"))
        return self._search(model, texts, k, are_documents=False)

    def neighbors(self, k: int = 10) -> list[Hits]:
        """Give the hits of each document among the others, with itself as the query."""
        model = self._current()
        return self._search(model, model.documents, k, are_documents=True)

    @property
    def vectorizer_(self) -> Any:
        """The fitted clone of `vectorizer`."""
        return self._current().vectorizer

    @property
    def n_documents_(self) -> int:
        """The number of documents in the index."""
        return len(self._fitted.documents) + sum(map(len, self._fitted.pending))

    def _search(
        self, model: Collection, texts: tuple[Any, ...], k: int, are_documents: bool
    ) -> list[Hits]:
        integer(1).check("k", k)
        if not texts:
            return []
        if are_documents and not _is_bm25(model.vectorizer):
            queries = model.vectors.matrix()
            queries = queries.tocsr() if sparse.issparse(queries) else queries
        else:
            queries = model.queries(list(texts))
        k, n_threads = min(k, len(model.documents)), count_threads(self.n_jobs)
        return model.vectors.search(queries, k, n_threads, are_documents)

    def _is_ready(self, attribute: str) -> bool:
        return self._model is not None and not self._model.pending

    def _current(self) -> Collection:
        model = self._fitted
        if model.pending:
            documents = tuple(chain(model.documents, *model.pending))
            model = Collection.build(clone(model.vectorizer), model.reader, documents)
            self._model = model
        return model


def _is_bm25(vectorizer: Any) -> bool:
    last = vectorizer[-1] if isinstance(vectorizer, Pipeline) else vectorizer
    return isinstance(last, BM25)


def _read(X: Documents, reader: Reader) -> tuple[Any, ...]:
    """Copy the documents in a form that any vectorizer takes and no caller can edit."""
    documents = []
    for row, document in enumerate(iterate_documents(X)):
        if reader.input != "content" or type(document) is not str:
            document = reader.decode(document, row)
            document = list(document) if isinstance(document, list) else document
            document = "" if is_missing(document) else document
        documents.append(document)
    return tuple(documents)

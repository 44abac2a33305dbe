"""From word vectors to a row for each document."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import TransformerMixin

from .._core.base import Estimator, numbered_names
from .._core.caching import cached_property
from .._core.records import Record
from .._core.resources import Result
from .._core.typing import Array, Documents
from .._core.validation import one_of
from .._kernels.embeddings.pooling import pool
from .._kernels.text.term_table import TermTable
from ..counting.rows import Rows
from ..discrete.tfidf import inverse_document_frequency
from ..text.analyzer import Analyzer, Batch
from ..text.options import TEXT_RULES, TextParameters
from ..text.positions import TokenStream
from ..text.stream import Stream
from ..text.terms import Terms
from .expansions import with_parts
from .vector_file import VectorFile
from .word_vectors import Spellings, VectorTable, WordVectors, warn_if_most_lack_vectors


@dataclass(frozen=True, eq=False)
class PoolingModel(Record, kind="pooling_model"):
    analyzer: Analyzer
    source: VectorTable | VectorFile
    pooling: str
    idf: Array | None
    # The folds that are applied to the table's words, so that they match the text.
    folds: tuple[str, ...] = ()
    # Whether a token with no vector, such as "don't", counts as its parts.
    uses_parts: bool = False
    # How many documents it was trained on, or 0 if that is not known.
    n_documents: int = 0
    # Whether a word with no vector takes that of its form in the other Chinese script.
    in_either_script: bool = False
    # Whether all its words are known to have been cut from texts.
    expects_texts: bool = False

    @cached_property
    def table(self) -> VectorTable:
        source = self.source
        return source.load() if isinstance(source, VectorFile) else source

    @property
    def spellings(self) -> Spellings:
        return self.table.spellings(self.folds)

    def pool(self, stream: TokenStream) -> Array:
        """Pool ids in `spellings`."""
        rows = TokenStream(self.spellings.rows[stream.ids], stream.offsets)
        return self._pool(rows, self.table.values, self.idf)

    def pool_any(
        self, words: Terms, streams: Iterable[TokenStream]
    ) -> tuple[Array, Array]:
        """Pool ids in `words`, which need not be listed, as subwords may serve.

        Also tell which of the words have no vector.
        """
        vectors, rows = self.table.look_up(words, self.folds)
        ids = np.arange(len(rows), dtype=np.int32)
        ids[(rows < 0) & ~vectors.any(axis=1)] = -1
        idf = self.idf
        if idf is not None:  # A word that is not listed is as rare as any.
            idf = np.where(rows < 0, self._highest_idf, idf[rows])
        known = (TokenStream(ids[stream.ids], stream.offsets) for stream in streams)
        pooled = self.stack(self._pool(stream, vectors, idf) for stream in known)
        return pooled, ids < 0

    def words_of(self, batch: Batch) -> tuple[Terms, TokenStream]:
        table = TermTable()
        stream = self.analyzer.scan(batch, table, grow=True)
        return Terms.from_table(table), stream

    def scan(
        self, stream: Stream, use: Callable[[TokenStream], Result]
    ) -> Iterator[Result]:
        """Give what `use` makes of each batch's ids in `spellings`."""
        known = self.spellings.terms
        if not (self.uses_parts or self.in_either_script):
            return stream.scan(known, use)

        def ids_of(batch: Batch) -> TokenStream:
            words, tokens = self.words_of(batch)
            if self.uses_parts:
                words, tokens = with_parts(words, tokens, known)
            ids = self.table.ids_of(words, self.folds, self.in_either_script)
            return tokens._replace(ids=ids.take(tokens.ids))

        return stream.map(lambda batch: use(ids_of(batch)))

    @cached_property
    def _highest_idf(self) -> float:
        return 1.0 if self.idf is None else float(self.idf.max())

    def _pool(self, stream: TokenStream, vectors: Array, idf: Array | None) -> Array:
        rows = Rows.from_stream(stream)
        weights = None if self.pooling == "max" else rows.counts.astype(np.float64)
        if weights is not None and idf is not None:
            weights *= idf.take(rows.columns)
        return pool(vectors, rows.columns, rows.offsets, weights)

    def stack(self, blocks: Iterable[Array]) -> Array:
        return np.concatenate([self.table.values[:0], *blocks])


@dataclass(repr=False, eq=False, kw_only=True)
class VectorTransformer(TextParameters, TransformerMixin, Estimator[PoolingModel]):
    """Pools the vectors of a document's words."""

    pooling: str = "mean"

    _rules = {**TEXT_RULES, "pooling": one_of("mean", "idf", "max")}
    _warns_of_unknown_words: ClassVar[bool] = False

    def transform(self, X: Documents) -> Array:
        """Give a float32 row for each document. With no known word it is zero."""
        model = self._fitted
        stream = Stream.of(model.analyzer, X, self, expects_texts=model.expects_texts)
        return self._pool(model, stream)

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Name the columns after the class, as in ``"word2vec0"``."""
        return numbered_names(self, self._fitted.table.values.shape[1])

    def embedding_matrix(self, indexer: Any) -> Array:
        """Give ``vectors_.embedding_matrix(indexer)``."""
        return self.vectors_.embedding_matrix(indexer)

    @property
    def vectors_(self) -> WordVectors:
        """The word vectors."""
        return self._fitted.table.public

    def _is_ready(self, attribute: str) -> bool:
        model = self._model
        if model is None:
            return False
        return isinstance(model.source, VectorTable) or "table" in vars(model)

    def _pool(self, model: PoolingModel, stream: Stream) -> Array:
        counts = [(0, 0)]

        def pool(tokens: TokenStream) -> Array:
            counts.append((len(tokens.ids), (tokens.ids < 0).sum()))
            return model.pool(tokens)

        def pool_with_subwords(batch: Batch) -> Array:
            words, tokens = model.words_of(batch)
            rows, lacks_vector = model.pool_any(words, [tokens])
            counts.append((len(tokens.ids), lacks_vector[tokens.ids].sum()))
            return rows

        if model.table.subwords is None:
            rows = model.stack(model.scan(stream, pool))
        else:
            rows = model.stack(stream.map(pool_with_subwords))
        if self._warns_of_unknown_words:
            warn_if_most_lack_vectors(*np.array(counts, np.int64).sum(axis=0))
        return rows

    def _idf(self, frequency: Array, n_documents: int) -> Array | None:
        if self.pooling != "idf":
            return None
        return inverse_document_frequency(frequency, n_documents, "sklearn", True)

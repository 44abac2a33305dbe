"""From word vectors to a row for each document."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, check_random_state

from .._base import Estimator, numbered_names
from .._caching import cached_property, load_once
from .._kernels.pooling import pool
from .._kernels.term_table import TermTable
from .._records import Record
from .._references import FileReference, Stamp
from .._resources import check_memory
from .._typing import Array, Documents
from .._validation import (
    POSITIVE,
    RANDOM_STATE,
    InvalidInputError,
    Rule,
    integer,
    one_of,
)
from ..counting.rows import Rows
from ..discrete.tfidf import inverse_document_frequency
from ..text.analyzer import Analyzer, Batch
from ..text.options import TEXT_RULES
from ..text.positions import TokenStream
from ..text.stream import Stream
from ..text.terms import Terms
from .corpus import WINDOW_RULES, Corpus
from .formats import MAX_DIMENSIONS
from .parts import ids_or_parts
from .word_vectors import Spellings, VectorTable, WordVectors, named_folds

# The kernels work on this many floats at a time.
LANES = 8
# Trained vectors have a length of about 1 to 30.
_DIVERGED = 1e4
# epochs="auto" goes on until it has read so many words, or made so many passes.
_ENOUGH_WORDS, _MOST_EPOCHS = 5_000_000, 100


@dataclass(frozen=True, eq=False)
class VectorFile(Record, kind="vector_file"):
    file: FileReference
    format: str | None
    limit: int | None

    def load(self) -> VectorTable:
        return _load_table(
            self.file.locate(), self.file.paths[1], self.format, self.limit
        )


@load_once(4)
def _load_table(
    stamp: Stamp, name: str, format: str | None, limit: int | None
) -> VectorTable:
    # By the name given, if it still leads there: a link's target may lack the suffix.
    is_same = Path(name).exists() and Stamp.of(name) == stamp
    return WordVectors.load(name if is_same else stamp.path, format, limit=limit)._table


@dataclass(frozen=True, eq=False)
class PoolingModel(Record, kind="pooling_model"):
    analyzer: Analyzer
    source: VectorTable | VectorFile
    pooling: str
    idf: Array | None
    # What the table's words go through to match the text.
    folds: tuple[str, ...] = ()
    # Whether a token with no vector, such as "don't", counts as its parts.
    uses_parts: bool = False
    # How many it was trained on, or 0 if that is not known.
    n_documents: int = 0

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

    def ids_with_parts(self, batch: Batch) -> TokenStream:
        """Give ids in `spellings`, with its parts for a token that is not there."""
        return ids_or_parts(*self.words_of(batch), self.spellings.terms)

    def pool_batch(self, batch: Batch) -> Array:
        words, stream = self.words_of(batch)
        return self.pool_any(words, [stream])[0]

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


class VectorTransformer(TransformerMixin, Estimator[PoolingModel]):
    """Pools the vectors of a document's words."""

    _rules: ClassVar[Mapping[str, Rule]] = {
        **TEXT_RULES,
        "pooling": one_of("mean", "idf", "max"),
    }
    pooling: str
    n_jobs: int | None
    verbose: bool

    def transform(self, X: Documents) -> Array:
        """Give a float32 row for each document. With no known word it is zero."""
        model = self._fitted
        return self._pool(model, Stream.of(model.analyzer, X, self))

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
        if model.table.subwords is not None:
            return model.stack(stream.map(model.pool_batch))
        return model.stack(stream.scan(model.spellings.terms, model.pool))

    def _idf(self, frequency: Array, n_documents: int) -> Array | None:
        if self.pooling != "idf":
            return None
        return inverse_document_frequency(frequency, n_documents, "sklearn", True)


class VectorTrainer(VectorTransformer):
    """Learns its vectors from the corpus."""

    _rules: ClassVar[Mapping[str, Rule]] = {
        **VectorTransformer._rules,
        **WINDOW_RULES,
        "n_components": integer(1, MAX_DIMENSIONS),
        "epochs": integer(1) | one_of("auto"),
        "learning_rate": POSITIVE,
        "random_state": RANDOM_STATE,
    }
    n_components: int
    epochs: int | str
    learning_rate: float
    random_state: int | np.random.RandomState | None

    def fit(self, X: Documents, y: object = None) -> Self:
        """Train vectors for the words of the documents `X`."""
        self._model = self._fit(X)[0]
        return self

    def fit_transform(self, X: Documents, y: object = None) -> Array:  # type: ignore[override]
        """Train on the documents `X` and give their rows, reading them once."""
        model, corpus = self._fit(X, keeps_all=self._reaches_pruned_words())
        if corpus.unpruned is None:
            rows = model.stack(map(model.pool, corpus.streams()))
        else:
            rows = model.pool_any(*corpus.unpruned)[0]
        self._model = model
        return rows

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        # Threads update the same vectors with no lock.
        tags.non_deterministic = self.n_jobs not in (None, 1)
        return tags

    def _train(self, corpus: Corpus, generator: np.random.Generator) -> VectorTable:
        """Give a vector for each word of the corpus, and then for any others."""
        raise NotImplementedError

    def _n_epochs(self, corpus: Corpus, fewest: int) -> int:
        if self.epochs != "auto":
            return int(self.epochs)
        return min(max(math.ceil(_ENOUGH_WORDS / corpus.n_words), fewest), _MOST_EPOCHS)

    def _reaches_pruned_words(self) -> bool:
        """Tell whether a word that is not trained may still have a vector."""
        return False

    def _fit(
        self, X: Documents, keeps_all: bool = False
    ) -> tuple[PoolingModel, Corpus]:
        self._check_parameters()
        corpus = Corpus.read(self, X, keeps_all=keeps_all)
        is_word = corpus.text >= 0
        if not (is_word[1:] & is_word[:-1]).any():
            raise InvalidInputError(
                "There is nothing to learn from: no document has two words that are "
                "frequent enough for min_count. Pass sentences, and not single words."
            )
        terms = corpus.statistics.terms
        advice = "Lower n_components or max_features, or raise min_count."
        check_memory((5, len(terms), self.n_components), np.float32, advice)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        table = self._train(corpus, np.random.default_rng(seed))
        self._check_not_diverged(table.values[: len(terms)])
        # Words that come from earlier vectors follow those of the corpus.
        frequency = np.pad(
            corpus.statistics.document_frequency, (0, len(table.terms) - len(terms))
        )
        n_documents = corpus.statistics.n_documents
        idf = self._idf(frequency, n_documents)
        # The words of the corpus are folded already.
        folds = named_folds(corpus.analyzer) if self._reaches_pruned_words() else ()
        settings = corpus.analyzer, table, self.pooling, idf, folds
        return PoolingModel(*settings, n_documents=n_documents), corpus

    def _check_not_diverged(self, values: Array) -> None:
        if not -_DIVERGED < values.min() <= values.max() < _DIVERGED:
            raise DivergenceError(
                f"Training diverged: with learning_rate={self.learning_rate} the "
                "vectors grew without bound. Lower learning_rate."
            )

    def _padded_width(self) -> int:
        """Give a row's width in the kernels. The columns that it adds stay zero."""
        return -(-int(self.n_components) // LANES) * LANES


def aligned_zeros(n_rows: int, width: int) -> Array:
    """Give float32 rows of which no vector instruction straddles two cache lines."""
    spare = np.zeros(n_rows * width + LANES, np.float32)
    start = -(spare.ctypes.data // spare.itemsize) % LANES
    return spare[start : start + n_rows * width].reshape(n_rows, width)


class DivergenceError(ValueError, FloatingPointError):
    """Training gave vectors that are not usable."""

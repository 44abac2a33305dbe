"""What Word2Vec and GloVe share: reading the corpus, and checking the training."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.utils import Tags, check_random_state

from .._core.resources import check_memory
from .._core.typing import Array, Documents
from .._core.validation import (
    POSITIVE,
    RANDOM_STATE,
    InvalidInputError,
    integer,
    one_of,
)
from .corpus import WINDOW_RULES, Corpus
from .formats import MAX_DIMENSIONS
from .lanes import LANES
from .pooling import PoolingModel, VectorTransformer
from .word_vectors import VectorTable, named_folds

# Trained vectors have a length of about 1 to 30.
_DIVERGED = 1e4
# epochs="auto" goes on until it has read so many words, or made so many passes.
_ENOUGH_WORDS, _MOST_EPOCHS = 5_000_000, 100


@dataclass(repr=False, eq=False, kw_only=True)
class VectorTrainer(VectorTransformer):
    """Learns its vectors from the corpus."""

    n_components: int = 100
    min_count: int | str = "auto"
    max_features: int | None = None
    epochs: int | str = "auto"
    learning_rate: float
    random_state: int | np.random.RandomState | None = None

    _rules = {
        **WINDOW_RULES,
        "n_components": integer(1, MAX_DIMENSIONS),
        "epochs": integer(1) | one_of("auto"),
        "learning_rate": POSITIVE,
        "random_state": RANDOM_STATE,
    }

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
        # Subwords and earlier vectors may know a token that the cut never gives.
        expects_texts = not (corpus.has_token_lists or self._reaches_pruned_words())
        model = PoolingModel(
            *settings, n_documents=n_documents, expects_texts=expects_texts
        )
        return model, corpus

    def _check_not_diverged(self, values: Array) -> None:
        if not -_DIVERGED < values.min() <= values.max() < _DIVERGED:
            raise DivergenceError(
                f"Training diverged: with learning_rate={self.learning_rate} the "
                "vectors grew without bound. Lower learning_rate."
            )

    def _padded_width(self) -> int:
        """Give a row's width in the kernels. The columns that it adds stay zero."""
        return -(-int(self.n_components) // LANES) * LANES


class DivergenceError(ValueError, FloatingPointError):
    """Training gave vectors that are not usable."""

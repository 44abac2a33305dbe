"""GloVe."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from .._core.progress import with_progress
from .._core.resources import count_threads, map_in_threads
from .._core.typing import Array
from .._core.validation import POSITIVE, number
from .._kernels.embeddings import glove
from .cooccurrence import count_neighbours
from .corpus import Corpus
from .lanes import LANES, aligned_zeros
from .trainer import VectorTrainer
from .word_vectors import VectorTable

_FEWEST_EPOCHS = 15
_CELLS_IN_A_JOB = 1 << 17


@dataclass(repr=False, eq=False)
class GloVe(VectorTrainer):
    """Learn word vectors whose dot products fit the logarithms of co-occurrence counts.

    The counts are those of ``Cooccurrence(window, weighting="distance")``. A word's
    vector is the sum of its word vector and its context vector.

    Parameters
    ----------
    window : int, default=10
        How many words on each side are counted.
    x_max : float, default=10
        A pair with a count of x weighs min(x / x_max, 1) ** alpha in the loss.
    alpha : float, default=0.75
        The power in that weight.
    epochs : int or "auto", default="auto"
        The number of passes over the matrix. ``"auto"`` makes enough of them to train
        on 5 million words, but from 15 to 100.
    learning_rate : float, default=0.05
        AdaGrad's rate at the start.
    n_components : int, default=100
        The number of dimensions.
    min_count : int or "auto", default="auto"
        Words that occur less often are removed before windows are formed. ``"auto"``
        is 1, and 1 more for each 100,000 words of the corpus, up to 5.
    max_features : int, default=None
        Keeps only this many of the most frequent terms.
    pooling : {"mean", "idf", "max"}, default="mean"
        How a document's word vectors become one: their mean, their mean weighted by
        IDF, or the maximum in each dimension.
    random_state : int or RandomState, default=None
        With a seed and one thread, each fit gives the same vectors.
    tokenizer : str, Tokenizer or callable, default=None
        How text is cut into words. None is `token_pattern` if given, else ``"auto"``.
    token_pattern : str, default=None
        A regular expression that matches a token.
    lowercase : bool, default=True
        Whether to lowercase.
    strip_accents : {"ascii", "unicode"} or callable, default=None
        Removes accents. ``"ascii"`` removes Chinese as well.
    preprocessor : callable, default=None
        Prepares each document, in place of `lowercase` and `strip_accents`.
    stop_words : str, collection of str or path, default=None
        Words to leave out, or ``"english"``, ``"chinese"`` or ``"chinese+english"``.
    input : {"content", "filename", "file"}, default="content"
        Whether a document is text, a path or an open file.
    encoding : str, default="utf-8"
        How bytes and files are decoded.
    decode_error : {"strict", "ignore", "replace"}, default="strict"
        What to do with bytes that are not in `encoding`.
    n_jobs : int, default=None
        The number of threads. -1 is one for each core.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    vectors_ : WordVectors
        The word vectors.

    See Also
    --------
    Word2Vec : Word vectors from predicting neighbours.
    Cooccurrence : Counts of the words that stand near each other.

    Notes
    -----
    X(i, j) counts how often the word j is within `window` words of the word i. An
    occurrence at a distance d adds 1 / d. Each word has a word vector w with a bias b,
    and a context vector c with a bias a. Training lowers the weighted squared error

        loss = sum over i, j of f(X(i, j)) * error(i, j) ** 2
        error(i, j) = w(i) · c(j) + b(i) + a(j) - log X(i, j)
        f(x) = min(x / x_max, 1) ** alpha

    The sum is over the pairs with X(i, j) > 0. The weight f makes rare pairs count
    less, and caps what frequent ones count. The pairs are shuffled once, and each
    epoch takes one AdaGrad step for each. `vectors_` holds w(i) + c(i).

    References
    ----------
    - J. Pennington, R. Socher and C. Manning (2014). "GloVe: Global Vectors for Word
      Representation". EMNLP, pages 1532-1543. doi:10.3115/v1/D14-1162.

    Examples
    --------
    >>> from sklearn_textrep import GloVe
    >>> model = GloVe(n_components=8, random_state=0)
    >>> model.fit_transform(["国足爱吃海参", "我爱吃面条"]).shape
    (2, 8)
    """

    n_components: int = 100
    _: KW_ONLY
    window: int = 10
    x_max: float = 10
    alpha: float = 0.75
    learning_rate: float = 0.05

    _rules = {"x_max": POSITIVE, "alpha": number(0)}

    def _train(self, corpus: Corpus, generator: np.random.Generator) -> VectorTable:
        cells = self._cells(corpus)
        glove.shuffle(cells, int(generator.integers(2**63)))
        n_words, n = len(corpus.statistics.terms), self.n_components
        words, contexts = (self._first_rows(n_words, generator) for _ in range(2))
        n_epochs = self._n_epochs(corpus, _FEWEST_EPOCHS)

        def schedule() -> Iterator[Array]:
            for _ in range(n_epochs):
                for start in range(0, len(cells), _CELLS_IN_A_JOB):
                    yield cells[start : start + _CELLS_IN_A_JOB]
                self._check_not_diverged(words[:, :n])

        def train(job: Array) -> int:
            glove.train(job, words, contexts, self.learning_rate)
            return len(job)

        sizes = map_in_threads(train, schedule(), count_threads(self.n_jobs))
        sum(with_progress(sizes, self.verbose, n_epochs * len(cells), "pairs", int))
        # If training diverged, this sum may overflow. fit then raises a clearer error.
        with np.errstate(all="ignore"):
            vectors: Array = words[:, :n] + contexts[:, :n]
        return VectorTable(corpus.statistics.terms, vectors)

    def _cells(self, corpus: Corpus) -> Array:
        """Give i, j, log X(i, j) and f(X(i, j)) for each pair that occurs."""
        blocks, first = [], 0
        n_threads = count_threads(self.n_jobs)
        for counts, columns, sizes in count_neighbours(
            corpus, self.window, True, n_threads
        ):
            block = np.empty(len(counts), glove.CELL)
            block["word"] = np.repeat(np.arange(first, first + len(sizes)), sizes)
            block["context"] = columns
            block["log_count"] = np.log(counts)
            block["weight"] = np.minimum(counts / self.x_max, 1) ** self.alpha
            blocks.append(block)
            first += len(sizes)
        # Free each block once it is copied. np.concatenate would double the memory.
        cells = np.empty(end := sum(map(len, blocks)), glove.CELL)
        while blocks:
            block = blocks.pop()
            cells[end - len(block) : end] = block
            end -= len(block)
        return cells

    def _first_rows(self, n_words: int, generator: np.random.Generator) -> Array:
        """Give each word's starting row, in the kernel's layout.

        A row holds a small random vector, AdaGrad's sums of squared gradients for it,
        a bias of 0, and AdaGrad's sum for the bias. The sums start at 1.
        """
        n, width = self.n_components, self._padded_width()
        rows = aligned_zeros(n_words, 2 * width + LANES)
        rows[:, :n] = (generator.random((n_words, n), np.float32) - 0.5) / n
        rows[:, width : 2 * width] = rows[:, 2 * width + 1] = 1
        return rows

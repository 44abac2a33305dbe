"""The matrix of words that occur near each other."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from .._core.base import Estimator
from .._core.records import Record
from .._core.resources import count_threads, map_in_threads
from .._core.typing import Array, Counts, Documents, Ids, Matrix, Offsets
from .._core.validation import NONE, one_of
from .._kernels.embeddings.cooccurrence import Occurrences
from ..counting.vocabulary import VOCABULARY_RULES
from ..discrete.matrix import check_indices, csr
from ..text.options import TextParameters
from ..text.positions import offsets_of
from ..text.terms import Terms
from .corpus import WINDOW_RULES, Corpus

_PAIRS_IN_A_BLOCK = 1 << 22


def count_neighbours(
    corpus: Corpus, window: int, by_distance: bool, n_threads: int
) -> Iterator[tuple[Array, Ids, Counts]]:
    """Give the matrix's rows in blocks: their sums, columns and sizes."""
    # Whole multiples of 1/distance add up exactly, in any order. Past a distance of
    # 20 they are not whole, and the two halves of the matrix may round differently.
    scale = math.lcm(*range(1, min(window, 20) + 1)) if by_distance else 1
    weights = scale / np.arange(1, window + 1) if by_distance else np.ones(window)
    counts = corpus.statistics.term_frequency
    occurrences = Occurrences(corpus.text, len(counts))
    block_of_word = np.cumsum(counts) * 2 * window // _PAIRS_IN_A_BLOCK
    bounds = [0, *(np.flatnonzero(np.diff(block_of_word)) + 1).tolist(), len(counts)]

    def count(words: tuple[int, int]) -> tuple[Array, Ids, Counts]:
        sums, columns, sizes = occurrences.rows(*words, weights)
        return sums / scale if by_distance else sums.astype(np.int64), columns, sizes

    return map_in_threads(count, pairwise(bounds), n_threads)


@dataclass(frozen=True, eq=False)
class CooccurrenceModel(Record, kind="cooccurrence_model"):
    terms: Terms
    sums: Array
    columns: Ids
    offsets: Offsets


@dataclass(repr=False, eq=False)
class Cooccurrence(TextParameters, Estimator[CooccurrenceModel]):
    """Count how often each word occurs near each other word.

    Parameters
    ----------
    window : int, default=5
        How many words on each side are near. A window stops at its document's ends.
    weighting : {"distance"} or None, default=None
        Whether a pair adds 1 / distance, or 1.
    min_count : int or "auto", default=1
        Words that occur less often are removed before windows are formed. ``"auto"``
        is as for `GloVe`.
    max_features : int, default=None
        Keeps only this many of the most frequent terms.
    vocabulary_order : {"sorted", "first_seen", "frequency"}, default="sorted"
        The order of the columns.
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
    matrix_ : sparse matrix of shape (n_words, n_words)
        The weighted count of each pair of words.
    vocabulary_ : dict
        Each word's row and column.

    See Also
    --------
    GloVe : Word vectors from counts of neighbours.

    Examples
    --------
    >>> from sklearn_textrep import Cooccurrence
    >>> counts = Cooccurrence(window=1).fit(["a b c b"])
    >>> counts.matrix_.toarray()
    array([[0, 1, 0],
           [1, 0, 2],
           [0, 2, 0]])
    """

    window: int = 5
    _: KW_ONLY
    weighting: str | None = None
    min_count: int | str = 1
    max_features: int | None = None
    vocabulary_order: str = "sorted"

    _rules = {
        **WINDOW_RULES,
        "weighting": NONE | one_of("distance"),
        "vocabulary_order": VOCABULARY_RULES["vocabulary_order"],
    }

    def fit(self, X: Documents, y: object = None) -> Self:
        """Count the windows of the documents `X`."""
        self._check_parameters()
        corpus = Corpus.read(self, X, self.vocabulary_order)
        blocks = count_neighbours(
            corpus,
            self.window,
            self.weighting == "distance",
            count_threads(self.n_jobs),
        )
        sums, columns, sizes = map(np.concatenate, zip(*blocks, strict=True))
        terms = corpus.statistics.terms
        self._model = CooccurrenceModel(terms, sums, columns, offsets_of(sizes))
        return self

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Give the word of each row and column."""
        return self._fitted.terms.names.copy()

    @property
    def matrix_(self) -> Matrix:
        """A copy of the CSR matrix of words by words, symmetric up to rounding."""
        model = self._fitted
        matrix = csr(model.sums, model.columns, model.offsets, len(model.terms))
        check_indices(matrix)
        return matrix.copy()

    def _is_ready(self, attribute: str) -> bool:
        return self._model is not None and len(self._model.sums) <= _PAIRS_IN_A_BLOCK

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each word's row and column."""
        return self._fitted.terms.mapping

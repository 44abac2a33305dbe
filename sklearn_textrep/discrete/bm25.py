"""BM25."""

from dataclasses import dataclass, field, replace
from typing import Self, cast

import numpy as np
from sklearn.exceptions import NotFittedError

from .._core.caching import cached_property
from .._core.records import parameters_for
from .._core.typing import Array
from .._core.validation import FLOAT_DTYPE, number, one_of
from ..counting.rows import Rows
from ..counting.statistics import Statistics
from ..counting.vocabulary import GivenTerms
from ..text.analyzer import Analyzer
from ..text.options import (
    TEXT_RULES,
    AnalyzerOption,
    TextOptions,
)
from ..text.profiles import SEARCH, SEARCH_AMONG_TERMS
from ..text.respell import Respelling, loosened, search_forms
from .model import Recipe, Weighting
from .vectorizer import Vectorizer


def bm25_idf(df: Array, n: int) -> Array:
    """Give the IDF of terms in `df` of `n` documents. One in none weighs 0."""
    idf: Array = np.log1p((n - df + 0.5) / (df + 0.5)) * (df > 0)
    return idf


def length_norm(dl: Array, avgdl: float, b: float) -> Array:
    """Give each document's length against the mean, counted by the share `b`."""
    return 1 - b + b * (dl / (avgdl or 1))


def saturated_tf(tf: Array, norm: Array, k1: float) -> Array:
    """Give a value that rises from 0 toward 1, and is a half at tf = k1 * norm."""
    saturated: Array = tf / (tf + k1 * norm)
    return saturated


@dataclass(frozen=True, eq=False)
class SearchAnalyzer(Analyzer, kind="search_analyzer"):
    """An index's analyzer. It is a class apart, so that saved ones keep their terms."""

    @cached_property
    def _respelling(self) -> Respelling | None:
        if all(grams.family == "unspaced" for grams in self.grams):
            return None  # Those scripts have no case and no stems.
        return loosened(search_forms(self.cutter.stems, self.normalizer.lowercases))


@dataclass(frozen=True, eq=False)
class BM25Weights(Weighting, kind="bm25_weights"):
    k1: float
    b: float
    idf: Array = field(default_factory=lambda: np.empty(0))
    # None if there was no corpus to learn from.
    average_length: float | None = None

    def learn(self, statistics: Statistics) -> Self:
        n = statistics.n_documents
        return replace(
            self,
            idf=bm25_idf(statistics.document_frequency, n),
            average_length=statistics.total_length / n if n else None,
        )

    def weigh(self, rows: Rows) -> Array:
        if self.average_length is None:
            raise NotFittedError("This BM25 has no statistics yet. Call fit first.")
        norm = rows.for_entries(length_norm(rows.lengths, self.average_length, self.b))
        weights = self.idf.take(rows.columns) * saturated_tf(rows.counts, norm, self.k1)
        return weights.astype(self.dtype, copy=False)

    @property
    def term_idf(self) -> Array:
        return self.idf

    @cached_property
    def may_give_zeros(self) -> bool:
        return not self.idf.all()


@dataclass(repr=False, eq=False, kw_only=True)
class BM25(Vectorizer):
    """Weigh terms by BM25, so that a query's score is the sum of its terms' weights.

    A term that occurs tf times in a document of length dl, and in df of the N training
    documents, whose mean length is avgdl, weighs as in Lucene::

        ln(1 + (N - df + 0.5) / (df + 0.5)) * tf / (tf + k1 * (1 - b + b * dl / avgdl))

    Parameters
    ----------
    k1 : float, default=1.5
        How slowly repeats of a term stop counting. With 0 they do not count at all.
    b : float, default=0.75
        How much a document's length counts against it, from 0 to 1.
    ngram_range : (int, int), default=(1, 1)
        The shortest and the longest n-gram.
    analyzer : str or callable, default="auto"
        Whether terms are made of words or of characters: ``"word"``, ``"char"``,
        ``"char_wb"`` or ``"char_nospace"``. ``"auto"`` is words. In a `SearchIndex`,
        with the ``"auto"`` tokenizer, it also finds what is within them.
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
    min_df : int or float, default=1
        Drops terms in fewer documents: a count, or a share if a float.
    max_df : int or float, default=1.0
        Drops terms in more documents: a count, or a share if a float.
    max_features : int, default=None
        Keeps only this many of the most frequent terms.
    vocabulary : collection of str or mapping, default=None
        The terms to use, in place of learning them.
    vocabulary_order : {"sorted", "first_seen", "frequency"}, default="sorted"
        The order of the columns.
    tie_break : {"sklearn", "term"}, default="term"
        How ties at the `max_features` cut are settled.
    input : {"content", "filename", "file"}, default="content"
        Whether a document is text, a path or an open file.
    encoding : str, default="utf-8"
        How bytes and files are decoded.
    decode_error : {"strict", "ignore", "replace"}, default="strict"
        What to do with bytes that are not in `encoding`.
    dtype : dtype, default=None
        The type of the result. None is int64 for counts and float64 for weights.
    sparse_output : bool, default=True
        Whether the result is CSR or dense.
    n_jobs : int, default=None
        The number of threads. -1 is one for each core.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    vocabulary_ : dict
        Each term's column.
    fixed_vocabulary_ : bool
        Whether the vocabulary was given, not learned.
    idf_ : ndarray of shape (n_terms,)
        Each column's inverse document frequency.
    average_length_ : float
        The mean number of terms in a training document.

    See Also
    --------
    SearchIndex : Finds the documents that match a query.
    SmoothedTfidf : Counts weighed by rarity.

    References
    ----------
    - S. Robertson and H. Zaragoza (2009). "The Probabilistic Relevance Framework: BM25
      and Beyond". Foundations and Trends in Information Retrieval 3(4).
    - C. Kamphuis, A. P. de Vries, L. Boytsov and J. Lin (2020). "Which BM25 Do You
      Mean? A Large-Scale Reproducibility Study of Scoring Variants". ECIR.

    Examples
    --------
    >>> from sklearn_textrep import BM25
    >>> BM25().fit_transform(["good good soup", "soup"]).toarray().round(2)
    array([[0.34, 0.06],
           [0.  , 0.09]])
    """

    k1: float = 1.5
    b: float = 0.75
    ngram_range: tuple[int, int] = (1, 1)
    analyzer: AnalyzerOption = "auto"
    tie_break: str = "term"

    _rules = {
        "analyzer": one_of("auto") | TEXT_RULES["analyzer"],
        "k1": number(0),
        "b": number(0, 1),
        "dtype": FLOAT_DTYPE,
    }

    @property
    def idf_(self) -> Array:
        """Each column's inverse document frequency."""
        return cast(BM25Weights, self._fitted.weighting).idf

    @property
    def average_length_(self) -> float:
        """The mean number of terms in a training document."""
        return cast(BM25Weights, self._fitted.weighting).average_length or 0.0

    def _text_options(self) -> TextOptions:
        analyzer = "word" if self.analyzer == "auto" else self.analyzer
        return TextOptions.of(self, analyzer=analyzer)

    def _recipe_for_search(self) -> Recipe:
        is_auto = self.analyzer == "auto" and self._text_options().is_auto
        profile = SEARCH if self.vocabulary is None else SEARCH_AMONG_TERMS
        recipe = self._recipe(profile=profile) if is_auto else self._recipe()
        if not recipe.analyzer.splits_words:
            return recipe
        return replace(recipe, analyzer=SearchAnalyzer(**recipe.analyzer.arguments()))

    @property
    def _is_default(self) -> bool:
        """Whether nothing is set that would change its rows."""
        given = vars(self) | {"n_jobs": None, "verbose": False}
        return type(self) is BM25 and all(
            type(given[name]) is type(default) and given[name] == default
            for name, default in parameters_for(BM25, BM25()).items()
        )

    def _learns_weights(self) -> bool:
        return True

    def _weighting(self, given: GivenTerms) -> BM25Weights:
        return BM25Weights(np.dtype(self.dtype).name, float(self.k1), float(self.b))

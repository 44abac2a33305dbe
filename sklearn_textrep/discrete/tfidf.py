"""TF-IDF."""

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from sklearn.exceptions import NotFittedError

from .._core.caching import cached_property
from .._core.caller import warn_of_setting
from .._core.typing import Array
from .._core.validation import NONE, InvalidInputError, one_of
from .._kernels.counting.sparse_rows import normalize_rows, scale_columns
from ..counting.rows import Rows
from ..counting.statistics import Statistics
from ..counting.vocabulary import GivenTerms
from ..text.options import AnalyzerOption
from .counts import MODE, TermFrequency, term_frequency
from .sklearn_compat import with_idf
from .vectorizer import Vectorizer


def inverse_document_frequency(
    df: Array, n: int, formula: str, smooth: bool, dtype: DTypeLike = np.float64
) -> Array:
    """Give the IDF of terms that occur in `df` of `n` documents."""
    if len(df) > n + 1:  # Then it is quicker to work out each frequency's once.
        idf = inverse_document_frequency(np.arange(n + 1), n, formula, smooth, dtype)
        return idf.take(df)
    df = df.astype(dtype)
    with np.errstate(divide="ignore"):
        if formula == "sklearn":
            idf = np.log((1 + n) / (1 + df) if smooth else n / df) + 1
        else:
            idf = np.log(n / (1 + df) if smooth else n / df)
    return without_infinities(idf)


def without_infinities(idf: Array) -> Array:
    """Weigh 0 a term that is in no document, as one of a given vocabulary may be."""
    is_finite = np.isfinite(idf)
    return idf if is_finite.all() else np.where(is_finite, idf, 0)


@dataclass(frozen=True, eq=False)
class TfidfWeights(TermFrequency, kind="tfidf_weights"):
    sublinear_tf: bool
    use_idf: bool
    norm: str | None
    idf_formula: str = "sklearn"
    smooth_idf: bool = True
    # None until it is learned or set.
    idf: Array | None = None

    def learn(self, statistics: Statistics) -> Self:
        df, n = statistics.document_frequency, statistics.n_documents
        if not (self.use_idf and n):
            return self
        idf = inverse_document_frequency(
            df, n, self.idf_formula, self.smooth_idf, self.dtype
        )
        return replace(self, idf=idf.astype(self.dtype, copy=False))

    def weigh(self, rows: Rows) -> Array:
        weights = super().weigh(rows)
        if self.sublinear_tf:
            weights = 1 + np.log(weights)
        if self.use_idf:
            scale_columns(weights, rows.columns, self.known_idf)
        if self.norm is not None:
            normalize_rows(weights, rows.offsets, self.norm == "l2")
        return weights

    @property
    def known_idf(self) -> Array:
        if self.idf is None:
            raise NotFittedError(
                "This SmoothedTfidf has a vocabulary but no IDF yet. Call fit first."
            )
        return self.idf

    @property
    def term_idf(self) -> Array | None:
        return self.idf

    @cached_property
    def may_give_zeros(self) -> bool:
        return self.idf is not None and not self.idf.all()


@dataclass(repr=False, eq=False, kw_only=True)
class SmoothedTfidf(Vectorizer):
    """Weigh each term by its frequency in the document and its rarity in the corpus.

    It takes every parameter of scikit-learn's ``TfidfVectorizer``.

    Parameters
    ----------
    norm : {"l2", "l1"} or None, default="l2"
        The norm that each row is scaled to 1 in.
    use_idf : bool, default=True
        Whether to multiply by the inverse document frequency.
    smooth_idf : bool, default=True
        Whether to add 1 to each document frequency.
    sublinear_tf : bool, default=False
        Whether a count becomes 1 + ln(count).
    idf_formula : {"sklearn", "textbook"}, default="sklearn"
        For a term in df of N documents, ``"sklearn"`` is ln((1 + N) / (1 + df)) + 1,
        or ln(N / df) + 1 without smoothing, and is always positive. ``"textbook"`` is
        ln(N / (1 + df)), or ln(N / df), and may be zero or negative.
    ngram_range : (int, int), default=(1, 1)
        The shortest and the longest n-gram.
    analyzer : {"word", "char", "char_wb", "char_nospace"} or callable, default="word"
        Whether terms are made of words or of characters.
    mode : {"count", "frequency", "binary"}, default="count"
        A term's count, its share of all the document's terms, or 1.
    binary : bool, default=False
        scikit-learn's spelling of ``mode="binary"``.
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
    tie_break : {"sklearn", "term"}, default="sklearn"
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

    See Also
    --------
    TextVectorizer : The first choice for classifying.
    BM25 : Term weights for search.

    Examples
    --------
    >>> from sklearn_textrep import SmoothedTfidf
    >>> tfidf = SmoothedTfidf()
    >>> tfidf.fit_transform(["面馆很好", "面馆不好"]).toarray().round(2)
    array([[0.  , 0.63, 0.63, 0.45],
           [0.81, 0.  , 0.  , 0.58]])
    >>> tfidf.get_feature_names_out()
    array(['不好', '好', '很', '面馆'], dtype=object)
    """

    norm: str | None = "l2"
    use_idf: bool = True
    smooth_idf: bool = True
    sublinear_tf: bool = False
    idf_formula: str = "sklearn"
    ngram_range: tuple[int, int] = (1, 1)
    analyzer: AnalyzerOption = "word"
    mode: str = "count"
    binary: bool = False

    _rules = {
        "mode": MODE,
        "norm": one_of("l2", "l1") | NONE,
        "idf_formula": one_of("sklearn", "textbook"),
    }

    @property
    def idf_(self) -> Array:
        """Each column's inverse document frequency, if `use_idf`. It can be set."""
        weights = cast(TfidfWeights, self._fitted.weighting)
        if not weights.use_idf:
            raise AttributeError("There is no idf_ with use_idf=False.")
        return weights.known_idf

    @idf_.setter
    def idf_(self, values: ArrayLike) -> None:
        self._model = with_idf(self._usable_model(), values)

    def _learns_weights(self) -> bool:
        return bool(self.use_idf)

    def _counts(self) -> TermFrequency:
        return term_frequency(self.mode, self.binary, np.dtype(self.dtype))

    def _weighting(self, given: GivenTerms) -> TfidfWeights:
        counts = self._counts()
        if counts.mode == "frequency" and self.sublinear_tf:
            raise InvalidInputError(
                "sublinear_tf=True takes the logarithm of counts, so it cannot go "
                "with mode='frequency'. Choose one."
            )
        if np.dtype(counts.dtype).kind != "f":
            warn_of_setting(
                f"dtype={counts.dtype} cannot hold weights, so they will be float64, "
                "as in scikit-learn."
            )
        return TfidfWeights(
            "float32" if counts.dtype == "float32" else "float64",
            "binary" if counts.is_binary else counts.mode,
            bool(self.sublinear_tf),
            bool(self.use_idf),
            self.norm,
            self.idf_formula,
            bool(self.smooth_idf),
        )

"""TF-IDF."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from sklearn.exceptions import NotFittedError

from .._kernels.sparse_rows import normalize_rows, scale_columns
from .._typing import Array
from .._validation import BOOLEAN, NONE, InvalidInputError, Rule, one_of
from ..text.counting import Rows, Statistics
from ..text.options import AccentOption, AnalyzerOption, Preprocessor, TokenizerOption
from ..text.stop_words import StopWords
from .counts import CountTransformer, TermFrequency
from .model import Encoder
from .vocabulary import VocabularyOption


def inverse_document_frequency(df: Array, n: int, formula: str, smooth: bool) -> Array:
    """Give the IDF of terms that occur in `df` of `n` documents."""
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
    # None until it is learned or set.
    idf: Array | None
    norm: str | None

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


class SmoothedTfidf(CountTransformer):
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
    stop_words : {"english", "chinese"}, collection of str or Path, default=None
        Words to leave out.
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

    _rules: ClassVar[Mapping[str, Rule]] = {
        **CountTransformer._rules,
        "norm": one_of("l2", "l1") | NONE,
        "use_idf": BOOLEAN,
        "smooth_idf": BOOLEAN,
        "sublinear_tf": BOOLEAN,
        "idf_formula": one_of("sklearn", "textbook"),
    }

    def __init__(
        self,
        *,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
        idf_formula: str = "sklearn",
        ngram_range: tuple[int, int] = (1, 1),
        analyzer: AnalyzerOption = "word",
        mode: str = "count",
        binary: bool = False,
        tokenizer: TokenizerOption = None,
        token_pattern: str | None = None,
        lowercase: bool = True,
        strip_accents: AccentOption = None,
        preprocessor: Preprocessor = None,
        stop_words: StopWords | None = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: VocabularyOption = None,
        vocabulary_order: str = "sorted",
        tie_break: str = "sklearn",
        input: str = "content",
        encoding: str = "utf-8",
        decode_error: str = "strict",
        dtype: DTypeLike | None = None,
        sparse_output: bool = True,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.norm = norm
        self.use_idf = use_idf
        self.smooth_idf = smooth_idf
        self.sublinear_tf = sublinear_tf
        self.idf_formula = idf_formula
        self.ngram_range = ngram_range
        self.analyzer = analyzer
        self.mode = mode
        self.binary = binary
        self.tokenizer = tokenizer
        self.token_pattern = token_pattern
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.preprocessor = preprocessor
        self.stop_words = stop_words
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.vocabulary = vocabulary
        self.vocabulary_order = vocabulary_order
        self.tie_break = tie_break
        self.input = input
        self.encoding = encoding
        self.decode_error = decode_error
        self.dtype = dtype
        self.sparse_output = sparse_output
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def idf_(self) -> Array:
        """Each column's inverse document frequency, if `use_idf`. It can be set."""
        weights = cast(TfidfWeights, self._fitted.encoder)
        if not weights.use_idf:
            raise AttributeError("There is no idf_ with use_idf=False.")
        return weights.known_idf

    @idf_.setter
    def idf_(self, values: ArrayLike) -> None:
        model = self._usable_model()
        weights = cast(TfidfWeights, model.encoder)
        if not weights.use_idf:
            raise ValueError("idf_ cannot be set with use_idf=False.")
        idf = np.array(values, weights.dtype)
        if idf.shape != (len(model.terms),) or not np.isfinite(idf).all():
            raise ValueError(
                f"idf_ must be {len(model.terms):,} finite numbers, one for each term "
                f"of the vocabulary. Got an array of shape {idf.shape}."
            )
        encoder = replace(weights, idf=idf)
        self._model = replace(model, encoder=encoder, is_complete=False)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.mode == "frequency" and self.sublinear_tf:
            raise InvalidInputError(
                "sublinear_tf=True takes the logarithm of counts, so it cannot go "
                "with mode='frequency'. Choose one."
            )
        if self._count_dtype().kind != "f":
            warnings.warn(
                f"dtype={self._count_dtype()} cannot hold weights, so they will be "
                "float64, as in scikit-learn.",
                stacklevel=2,
            )

    def _count_dtype(self) -> np.dtype[np.generic]:
        return np.dtype(self.dtype)  # None is float64.

    def _encoder(self, statistics: Statistics, given: Mapping[str, int]) -> Encoder:
        dtype = "float32" if self._count_dtype() == np.float32 else "float64"
        idf = None
        if self.use_idf and statistics.n_documents:
            idf = inverse_document_frequency(
                statistics.document_frequency.astype(dtype),
                statistics.n_documents,
                self.idf_formula,
                self.smooth_idf,
            ).astype(dtype, copy=False)
        mode = "binary" if self._count_dtype().kind == "b" else self._mode()
        return TfidfWeights(
            dtype, mode, bool(self.sublinear_tf), bool(self.use_idf), idf, self.norm
        )

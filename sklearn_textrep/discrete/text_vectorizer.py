"""Words, characters and subwords at once, weighed by rarity."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Self, cast

import numpy as np
from sklearn.exceptions import NotFittedError

from .._core.typing import Array
from .._core.validation import FLOAT_DTYPE, NONE, InvalidInputError
from .._kernels.counting.sparse_rows import normalize_by_sign, scale_counts
from ..counting.rows import Rows
from ..counting.statistics import Statistics
from ..counting.vocabulary import GivenTerms
from ..text.grams import Grams
from ..text.options import TEXT_RULES, TextOptions
from ..text.profiles import CLASSIFYING
from .model import Weighting
from .tfidf import inverse_document_frequency
from .vectorizer import Vectorizer

CHARACTER_PREFIX, SUBWORD_PREFIX = "char:", "sub:"


@dataclass(frozen=True, eq=False)
class TextWeights(Weighting, kind="text_weights"):
    # These are None until they are learned.
    idf: Array | None = None
    # What multiplies a term's 1 + ln tf. It is negated for characters and subwords.
    signed_factors: Array | None = None

    def learn(self, statistics: Statistics) -> Self:
        terms = statistics.terms
        if not statistics.n_documents:
            return self
        idf = inverse_document_frequency(
            statistics.document_frequency, statistics.n_documents, "sklearn", True
        )
        is_piece = terms.start_with(CHARACTER_PREFIX) | terms.start_with(SUBWORD_PREFIX)
        signed = idf.astype(self.dtype)
        np.negative(signed, out=signed, where=is_piece)
        return replace(self, idf=idf, signed_factors=signed)

    def weigh(self, rows: Rows) -> Array:
        if self.signed_factors is None:
            raise NotFittedError("This TextVectorizer has no IDF yet. Call fit first.")
        weights = scale_counts(rows.counts, rows.columns, self.signed_factors)
        normalize_by_sign(weights, rows.offsets)
        return weights

    @property
    def term_idf(self) -> Array | None:
        return self.idf


@dataclass(repr=False, eq=False)
class TextVectorizer(Vectorizer):
    """Give the sparse features that classify best with no tuning, for any text.

    Its terms are n-grams of words, with symbols kept; of characters, in the scripts
    that have no spaces and in Hangul; and of the letters within other words. They are
    named like ``"很 好"``, ``"char:很好"`` and ``"sub:<goo"``. Both Chinese scripts
    share their columns.

    Parameters
    ----------
    word_ngrams : (int, int) or None, default=(1, 2)
        The shortest and the longest n-gram of words. None turns the family off.
    char_ngrams : (int, int) or None, default=(1, 2)
        The same for characters.
    subword_ngrams : (int, int) or None, default=(4, 4)
        The same for the letters of a word between "<" and ">".
    tokenizer : str, Tokenizer or callable, default=None
        How text is cut into words. By default, symbols are words too.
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
    dtype : {float64, float32}, default=None
        The type of the result. None is float64.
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
    SmoothedTfidf : Counts weighed by rarity.
    explain_prediction : Why a model gave a text its label.

    Notes
    -----
    A term that occurs tf times in a document, and in df of N documents, weighs::

        (1 + ln tf) * (ln((1 + N) / (1 + df)) + 1)

    The words of a row are then scaled to length 1, as are its other terms together, and
    then the whole row.

    In a list of tokens, or under your own tokenizer, characters join only within a
    token.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.svm import LinearSVC
    >>> from sklearn_textrep import TextVectorizer
    >>> model = make_pipeline(TextVectorizer(), LinearSVC())
    >>> model = model.fit(["服务太差", "很好吃", "awful"], [0, 1, 0])
    >>> model.predict(["真好吃", "awfully"])
    array([1, 0])
    >>> TextVectorizer(word_ngrams=(1, 1)).build_analyzer()("好吃ok")
    ['char:好', 'char:吃', 'char:好吃', 'sub:<ok>', '好吃', 'ok']
    """

    word_ngrams: tuple[int, int] | None = (1, 2)
    char_ngrams: tuple[int, int] | None = (1, 2)
    subword_ngrams: tuple[int, int] | None = (4, 4)
    _: KW_ONLY
    tie_break: str = "term"

    _rules = {
        **dict.fromkeys(
            ["word_ngrams", "char_ngrams", "subword_ngrams"],
            NONE | TEXT_RULES["ngram_range"],
        ),
        "dtype": FLOAT_DTYPE,
    }

    @property
    def idf_(self) -> Array:
        """Each column's inverse document frequency."""
        return cast(Array, self._fitted.weighting.term_idf)

    def _text_options(self) -> TextOptions:
        families = [
            ("unspaced", "char_ngrams", CHARACTER_PREFIX),
            ("spaced_subwords", "subword_ngrams", SUBWORD_PREFIX),
            ("words", "word_ngrams", ""),
        ]
        grams = tuple(
            Grams(family, int(sizes[0]), int(sizes[1]), prefix, name)
            for family, name, prefix in families
            if (sizes := getattr(self, name)) is not None
        )
        if not grams:
            raise InvalidInputError(
                "word_ngrams, char_ngrams and subword_ngrams are all None, so there "
                "would be no terms. Set at least one."
            )
        return TextOptions.of(self, profile=CLASSIFYING, own_grams=grams)

    def _learns_weights(self) -> bool:
        return True

    def _weighting(self, given: GivenTerms) -> TextWeights:
        return TextWeights(np.dtype(self.dtype).name)

"""Counts of n-grams."""

from dataclasses import dataclass

from ..text.options import AnalyzerOption
from .counts import MODE, TermFrequency, term_frequency
from .vectorizer import Vectorizer


@dataclass(repr=False, eq=False, kw_only=True)
class NGramVectorizer(Vectorizer):
    """Count the runs of words or of characters in each document.

    It takes every parameter of scikit-learn's ``CountVectorizer``.

    Parameters
    ----------
    ngram_range : (int, int), default=(1, 2)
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

    See Also
    --------
    BagOfWords : Counts of words.
    HashedVectorizer : Counts with no vocabulary, for a stream.

    Examples
    --------
    >>> from sklearn_textrep import NGramVectorizer
    >>> NGramVectorizer().fit(["我喜欢玩"]).get_feature_names_out()
    array(['喜欢', '喜欢 玩', '我', '我 喜欢', '玩'], dtype=object)
    >>> NGramVectorizer(analyzer="char", ngram_range=(2, 2)).build_analyzer()("真不错")
    ['真不', '不错']
    """

    ngram_range: tuple[int, int] = (1, 2)
    analyzer: AnalyzerOption = "word"
    mode: str = "count"
    binary: bool = False

    _rules = {"mode": MODE}

    def _counts(self) -> TermFrequency:
        return term_frequency(self.mode, self.binary, self.dtype)

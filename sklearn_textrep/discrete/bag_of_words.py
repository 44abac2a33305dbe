"""The bag of words."""

from dataclasses import dataclass

from .counts import MODE, TermFrequency, term_frequency
from .vectorizer import Vectorizer


@dataclass(repr=False, eq=False, kw_only=True)
class BagOfWords(Vectorizer):
    """Count the words of each document, whatever their order.

    Parameters
    ----------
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
    NGramVectorizer : Counts of runs of words or characters.
    SmoothedTfidf : Counts weighed by rarity.

    Examples
    --------
    >>> from sklearn_textrep import BagOfWords
    >>> bag = BagOfWords()
    >>> bag.fit_transform(["面条很香，很好吃", "面条不好吃"]).toarray()
    array([[0, 1, 1, 1, 1],
           [1, 1, 0, 0, 1]])
    >>> bag.get_feature_names_out()
    array(['不', '好吃', '很', '很香', '面条'], dtype=object)
    """

    mode: str = "count"
    binary: bool = False

    _rules = {"mode": MODE}
    # Not a parameter. Tools that expect a CountVectorizer read it, as KeyBERT does.
    ngram_range = (1, 1)

    def _counts(self) -> TermFrequency:
        return term_frequency(self.mode, self.binary, self.dtype)

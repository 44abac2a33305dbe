"""One-hot vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.base import check_can_name
from .._core.typing import Array, Ids, Matrix
from .._core.validation import NONE, InvalidInputError, integer, one_of
from ..counting.rows import Rows
from ..counting.vocabulary import GivenTerms
from ..text.options import AnalyzerOption
from ..text.positions import MAX_LENGTH, TokenStream, offsets_of, ranges, truncate
from ..text.terms import Terms
from .counts import TermFrequency, term_frequency
from .matrix import csr, to_dense
from .model import Weighting
from .vectorizer import Vectorizer


@dataclass(frozen=True, eq=False)
class PositionalOneHot(Weighting, kind="positional_one_hot"):
    max_length: int

    @property
    def reads(self) -> type[TokenStream]:
        return TokenStream

    def n_columns(self, n_terms: int) -> int:
        return self.max_length * n_terms

    def arrange(self, stream: TokenStream, n_terms: int) -> Rows:
        lengths = np.minimum(stream.lengths, self.max_length)
        ids, offsets = truncate(stream, lengths, "post")
        known = ids >= 0
        positions = ranges(np.zeros_like(lengths), lengths)
        columns: Array = (positions * n_terms + ids)[known]
        ones = np.ones(len(columns), np.int32)
        return Rows(columns, ones, offsets_of(known)[offsets], lengths)

    def weigh(self, rows: Rows) -> Array:
        return rows.counts.astype(self.dtype)

    def columns_of_terms(self, ids: Ids, n_terms: int) -> Array:
        places = np.arange(len(ids))
        return np.where(
            (ids >= 0) & (places < self.max_length), places * n_terms + ids, -1
        )

    def name_columns(self, columns: Array, terms: Terms) -> list[str]:
        positions, ids = np.divmod(columns, len(terms))
        return list(map("{}:{}".format, positions.tolist(), terms.names[ids]))

    def column_names(self, terms: Terms) -> Array:
        check_can_name(self.n_columns(len(terms)))
        positions = np.array([f"{i}:" for i in range(self.max_length)], object)
        return np.ravel(positions[:, None] + terms.names)


@dataclass(repr=False, eq=False, kw_only=True)
class OneHot(Vectorizer):
    """Give each word a vector with a single 1, and combine those of a document.

    Parameters
    ----------
    layout : {"document", "position"}, default="document"
        ``"document"`` has 1 for each word that is present. ``"position"`` has the
        vectors of the first `max_length` tokens side by side, in columns named like
        ``"0:word"``. An unknown token's vector is all zeros.
    max_length : int, default=None
        The number of positions. ``layout="position"`` requires it.
    analyzer : {"word", "char", "char_wb", "char_nospace"} or callable, default="word"
        Whether terms are made of words or of characters.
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
        Each term's index.
    fixed_vocabulary_ : bool
        Whether the vocabulary was given, not learned.

    See Also
    --------
    BagOfWords : Counts of words.
    SequenceIndexer : Token ids for a neural network.

    Examples
    --------
    >>> from sklearn_textrep import OneHot
    >>> one_hot = OneHot(vocabulary_order="first_seen", sparse_output=False)
    >>> one_hot.fit_transform(["我爱你", "我 爱 猫"])
    array([[1, 0, 0, 0],
           [0, 1, 1, 1]])
    >>> one_hot.encode_document("猫 爱 狗")
    array([[0, 0, 0, 1],
           [0, 0, 1, 0],
           [0, 0, 0, 0]])
    """

    layout: str = "document"
    max_length: int | None = None
    analyzer: AnalyzerOption = "word"

    _rules = {
        "layout": one_of("document", "position"),
        "max_length": NONE | integer(1, MAX_LENGTH),
    }
    # Not a parameter. Tools that expect a CountVectorizer read it, as KeyBERT does.
    ngram_range = (1, 1)

    def encode_document(self, document: Any) -> Matrix:
        """Give one document's matrix of tokens by vocabulary.

        It is sparse or dense as `sparse_output` says. An unknown token is a zero row.
        """
        model = self._usable_model()
        analyzer = self._with_overrides(model.analyzer)
        ids, _ = analyzer.scan(
            analyzer.batch_of(document), model.terms.table, grow=False
        )
        known = ids >= 0
        ones = np.ones(known.sum(), model.weighting.dtype)
        matrix = csr(ones, ids[known], offsets_of(known), len(model.terms))
        return matrix if self.sparse_output else to_dense(matrix)

    def _counts(self) -> TermFrequency:
        return term_frequency("binary", True, self.dtype)

    def _weighting(self, given: GivenTerms) -> Weighting:
        if self.layout == "document":
            return self._counts()
        if self.max_length is None:
            raise InvalidInputError(
                "max_length=None is not allowed with layout='position'. It must be "
                "the number of tokens to encode, an integer of at least 1."
            )
        return PositionalOneHot(self._counts().dtype, int(self.max_length))

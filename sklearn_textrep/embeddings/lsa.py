"""Dense rows that are learned from text alone."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

import numpy as np
from sklearn.base import TransformerMixin

from .._core.base import Estimator, numbered_names
from .._core.records import Record
from .._core.resources import check_memory
from .._core.typing import Array, Documents, Matrix
from .._core.validation import integer
from .._kernels.embeddings.products import add_product
from ..counting.rows import Rows
from ..discrete.matrix import rows_of, to_matrix
from ..discrete.model import TermModel
from ..discrete.text_vectorizer import TextVectorizer
from ..text.analyzer import Analyzer
from ..text.in_force import kept_analyzer
from ..text.options import TextParameters
from ..text.positions import TokenStream
from ..text.stream import Stream
from .lsa_training import away_from, mean_of, product, term_vectors, unit

# With `max_features`, this bounds the model. A longer term is an address or a code.
_LONGEST_TERM = 64


@dataclass(frozen=True, eq=False)
class LsaModel(Record, kind="lsa_model"):
    terms: TermModel
    # A byte for each term and component. Such coarse values cost no accuracy.
    vectors: Array
    # Of the training documents' rows, before they are centred.
    mean: Array

    def __post_init__(self) -> None:
        if self.vectors.dtype != np.int8:
            raise ValueError("its vectors are not bytes")

    @property
    def analyzer(self) -> Analyzer:
        return self.terms.analyzer

    @property
    def n_documents(self) -> int:
        return self.terms.statistics.n_documents

    def rows(self, stream: TokenStream) -> Array:
        counts = self.terms.rows(stream)
        weights = self.terms.weighting.weigh(counts)
        sums = np.zeros((len(counts.lengths), self.vectors.shape[1]), np.float32)
        add_product(sums, weights, counts.columns, counts.offsets, self.vectors)
        return away_from(self.mean, unit(sums))


@dataclass(repr=False, eq=False)
class LsaVectorizer(TextParameters, TransformerMixin, Estimator[LsaModel]):
    """Learn a few dense columns from text with no labels, in any language.

    Texts that are about the same things get close rows, even if they share no word. The
    rows are float32 and have length 1. A text with no known term gets zeros.

    Parameters
    ----------
    n_components : int, default=100
        The number of columns. The first ones tell the training texts apart best. Those
        that a small corpus cannot fill are zero.
    word_ngrams, char_ngrams, subword_ngrams : (int, int) or None
        The families of terms, as in `TextVectorizer`.
    min_df : int or float, default=2
        Drops terms in fewer documents: a count, or a share if a float.
    max_df : int or float, default=1.0
        Drops terms in more documents: a count, or a share if a float.
    max_features : int or None, default=400_000
        Keeps only this many of the most frequent terms, which bounds the model's size.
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
    n_documents_ : int
        The number of documents that it learned from.

    See Also
    --------
    HybridVectorizer : These rows beside sparse terms, for a classifier with few labels.
    TextVectorizer : The sparse rows that these are made from.

    Notes
    -----
    It starts as latent semantic analysis does. X is `TextVectorizer`'s rows, and D
    holds its first left singular vectors, a row for each document. Then, twice::

        V = unit(X.T @ centre(unit(D)))    a term points where its documents do
        D = X @ V                          a document points where its terms do

    ``unit`` scales each row to length 1, and ``centre`` takes the mean row from each
    and does so again. So a rare term's vector is as long as a common one's, where a
    plain SVD all but ignores it. A text with the row x gets ``centre(unit(x @ V))``.

    A model holds a byte for each term and column, and none of the texts. A text also
    gets zeros if none of its terms tells the training texts apart.

    Examples
    --------
    >>> from sklearn_textrep import LsaVectorizer
    >>> texts = ["面条很香", "面条和米饭", "米饭很香", "train delay", "flight delay"]
    >>> meaning = LsaVectorizer(2).fit(texts)
    >>> noodles, rice, delay = meaning.transform(["面条", "米饭", "delay"])
    >>> bool(noodles @ rice > noodles @ delay)
    True
    """

    n_components: int = 100
    _: KW_ONLY
    word_ngrams: tuple[int, int] | None = (1, 2)
    char_ngrams: tuple[int, int] | None = (1, 2)
    subword_ngrams: tuple[int, int] | None = (4, 4)
    min_df: float = 2
    max_df: float = 1.0
    max_features: int | None = 400_000

    _rules = {**TextVectorizer._all_rules(), "n_components": integer(1, 4096)}

    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn a vector for each term of the documents `X`."""
        self._fit(X)
        return self

    def fit_transform(self, X: Documents, y: object = None) -> Array:  # type: ignore[override]
        """Fit on the documents `X` and give their rows, reading them once."""
        return self._fit(X)

    def transform(self, X: Documents) -> Array:
        """Give one row for each document in `X`."""
        model = self._fitted
        expects_texts = model.terms.expects_texts
        stream = Stream.of(model.analyzer, X, self, expects_texts=expects_texts)
        blocks = stream.scan(model.terms.terms, model.rows)
        return np.concatenate([np.empty((0, len(model.mean)), np.float32), *blocks])

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Name the columns after the class, as in ``"lsavectorizer0"``."""
        return numbered_names(self, len(self._fitted.mean))

    @property
    def n_documents_(self) -> int:
        """The number of documents that it learned from."""
        return self._fitted.n_documents

    def _fit(self, X: Documents) -> Array:
        self._check_parameters()
        terms, matrix, n_threads = self._sparse_rows(X)
        width = int(self.n_components)
        advice = "Lower n_components, or fit on a sample."
        check_memory((3, sum(matrix.shape), width), np.float32, advice)
        vectors = term_vectors(matrix, width, n_threads, bool(self.verbose))
        rows = unit(product(matrix, vectors, n_threads))
        model = LsaModel(terms, vectors, mean_of(rows))
        rows = away_from(model.mean, rows)
        self._model = model
        return rows

    def _sparse_rows(self, X: Documents) -> tuple[TermModel, Matrix, int]:
        shared = LsaVectorizer._get_param_names()  # type: ignore[no-untyped-call]
        settings = {n: getattr(self, n) for n in shared if n != "n_components"}
        vectorizer = TextVectorizer(**settings, dtype=np.float32)
        recipe = vectorizer._recipe(resolved=kept_analyzer(self))
        selection = replace(recipe.selection, max_bytes=_LONGEST_TERM)
        recipe = replace(recipe, selection=selection)
        stream = Stream.of(recipe.analyzer, X, self, fits=True)
        (model, corpus, column_of), n_threads = (
            recipe.fit(stream, Rows),
            stream.n_threads,
        )
        rows = rows_of(corpus, model, column_of, n_threads)
        del corpus
        return (
            model,
            to_matrix(rows, model.n_columns, model.weighting, n_threads),
            n_threads,
        )

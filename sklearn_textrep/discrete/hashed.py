"""Columns chosen by a hash of each term, in place of a vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from .._core.base import numbered_names
from .._core.records import Record
from .._core.typing import Array, Documents, Matrix
from .._core.validation import DTYPE, NONE, InvalidInputError, integer, one_of
from .._kernels.counting.row_sort import sort_rows
from .._kernels.counting.sparse_rows import normalize_rows
from .._kernels.discrete.hashing import hash_terms, subtract_rows
from .._kernels.text.term_table import TermTable
from ..counting.rows import Rows, RowStack
from ..text.analyzer import Analyzer, Batch
from ..text.options import TEXT_RULES, AnalyzerOption, TextOptions, TextParameters
from ..text.read import iterate_documents
from ..text.stream import Stream
from ..text.terms import Terms
from .matrix import CountOverflowError, to_dense, to_matrix
from .model import Weighting
from .sklearn_compat import SklearnVectorizer

_HOW_TO_RUN = ("sparse_output", "n_jobs", "verbose")


@dataclass(frozen=True, eq=False)
class HashedWeights(Weighting, kind="hashed_weights"):
    """The signed count or 1, with each row then scaled to length 1."""

    binary: bool
    norm: str | None

    def weigh(self, rows: Rows) -> Array:
        if self.binary:
            values = np.ones(len(rows.counts), self.dtype)
        else:
            values = rows.counts.astype(self.dtype)
            if values.dtype.kind != "f" and (values != rows.counts).any():
                raise CountOverflowError(
                    f"A count of {rows.counts[values != rows.counts][0]:,} does not "
                    f"fit dtype={self.dtype}. Choose a wider dtype."
                )
        if self.norm is not None:
            normalize_rows(values, rows.offsets, self.norm == "l2")
        return values


@dataclass(frozen=True, eq=False)
class HashedModel(Record, kind="hashed_model"):
    """A term t adds the sign of h(t) to the column |h(t)| mod `n_columns`."""

    analyzer: Analyzer
    n_columns: int
    alternate_sign: bool
    weighting: HashedWeights

    def count(self, analyzer: Analyzer, batch: Batch) -> Rows:
        """Give a batch's signed counts. Each distinct term in it is hashed once."""
        table = TermTable()
        stream = analyzer.scan(batch, table, grow=True)
        terms = Terms.from_table(table)
        positive, negative = hash_terms(terms.text, terms.offsets, self.n_columns)
        count_in = partial(sort_rows, stream.ids, None, stream.offsets)
        if self.alternate_sign:
            counts = subtract_rows(count_in(positive), count_in(negative))
        else:
            counts = count_in(np.maximum(positive, negative))
        return Rows(*counts, stream.lengths)


@dataclass(repr=False, eq=False, kw_only=True)
class HashedVectorizer(TextParameters, SklearnVectorizer[HashedModel]):
    """Count terms in columns that their hashes choose. It needs no fitting.

    It keeps no vocabulary, so it suits a stream, but it has no IDF and cannot name a
    column's terms. It takes every parameter of scikit-learn's ``HashingVectorizer``,
    and gives the same matrix for the same terms. Its word lists are read on first use,
    and again by `fit`.

    Parameters
    ----------
    n_features : int, default=2**20
        The number of columns. With fewer, more terms share one.
    alternate_sign : bool, default=True
        Whether half of the terms count as -1, so that those which share a column tend
        to cancel. Set it to False for naive Bayes, which takes no negative values.
    binary : bool, default=False
        Whether each column that has a term holds 1, before `norm`.
    norm : {"l2", "l1"} or None, default="l2"
        The norm in which each row has length 1.
    ngram_range : (int, int), default=(1, 1)
        The shortest and the longest n-gram.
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
    input : {"content", "filename", "file"}, default="content"
        Whether a document is text, a path or an open file.
    encoding : str, default="utf-8"
        How bytes and files are decoded.
    decode_error : {"strict", "ignore", "replace"}, default="strict"
        What to do with bytes that are not in `encoding`.
    dtype : dtype, default=None
        The type of the result. None is float64, and under a `norm` so is any type but
        float32.
    sparse_output : bool, default=True
        Whether the result is CSR or dense.
    n_jobs : int, default=None
        The number of threads. -1 is one for each core.
    verbose : bool, default=False
        Whether to show a progress bar.

    See Also
    --------
    NGramVectorizer : Counts of runs of words or characters.

    Examples
    --------
    >>> from sklearn_textrep import HashedVectorizer
    >>> hasher = HashedVectorizer(n_features=8, alternate_sign=False, norm=None)
    >>> hasher.transform(["好吃，面条好吃", "面条"]).toarray()
    array([[0., 1., 0., 0., 0., 0., 0., 2.],
           [0., 1., 0., 0., 0., 0., 0., 0.]])
    """

    n_features: int = 2**20
    alternate_sign: bool = True
    binary: bool = False
    norm: str | None = "l2"
    ngram_range: tuple[int, int] = (1, 1)
    analyzer: AnalyzerOption = "word"
    dtype: DTypeLike | None = None
    sparse_output: bool = True

    _rules = {
        **TEXT_RULES,
        "n_features": integer(1, 2**31 - 1),
        "norm": one_of("l2", "l1") | NONE,
        "dtype": DTYPE,
    }
    _first_use_fits = True

    def fit(self, X: Documents | None = None, y: object = None) -> Self:
        """Check the parameters and read the word lists. `X` is not read."""
        self._check_parameters()
        model = self._model_without_corpus()
        if X is not None:
            iterate_documents(X, model.analyzer.takes_any_type)  # Checks its form.
        self._model = model
        return self

    def partial_fit(self, X: Documents | None = None, y: object = None) -> Self:
        """Do as `fit` does on the first call, and nothing after it."""
        return self.fit(X) if self._model is None else self

    def transform(self, X: Documents) -> Matrix:
        """Give one row for each document in `X`."""
        model = self._fitted
        stream = Stream.of(self._with_overrides(model.analyzer), X, self)
        rows = RowStack.of(stream.map(partial(model.count, stream.analyzer)))
        matrix = to_matrix(rows, model.n_columns, model.weighting, stream.n_threads)
        return matrix if self.sparse_output else self._as_output(to_dense(matrix), X)

    def fit_transform(self, X: Documents, y: object = None) -> Matrix:  # type: ignore[override]
        """Read the word lists, and give one row for each document in `X`."""
        return self.fit().transform(X)

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Number the columns, as their terms are not kept."""
        return numbered_names(self, self._fitted.n_columns)

    def _model_without_corpus(self) -> HashedModel:
        dtype = np.dtype(np.float64 if self.dtype is None else self.dtype)
        if dtype.kind == "u" and self.alternate_sign:
            raise InvalidInputError(
                f"alternate_sign=True gives negative counts, which dtype={dtype} "
                "cannot hold. Set alternate_sign=False, or choose a signed dtype."
            )
        # As in scikit-learn, any number of terms adds up to True.
        binary = bool(self.binary) or dtype.kind == "b"
        if self.norm is not None and dtype != np.float32:
            dtype = np.dtype(np.float64)
        return HashedModel(
            TextOptions.of(self).resolve_for_fit(),
            int(self.n_features),
            bool(self.alternate_sign),
            HashedWeights(dtype.name, binary, self.norm),
        )

    def set_params(self, **params: Any) -> Self:
        """Set parameters. There is no fit to wait for, so they count at once."""
        super().set_params(**params)  # type: ignore[no-untyped-call]
        if any("__" in name for name in params):  # Those of its Tokenizer.
            self._start_over()
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._all_rules() and name not in _HOW_TO_RUN:
            self._start_over()
        super().__setattr__(name, value)

    def _needs_fit(self) -> bool:
        return False

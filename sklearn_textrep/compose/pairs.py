"""One row for each pair of texts."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from .._core.records import Record
from .._core.typing import Array, Matrix
from .._core.validation import BOOLEAN, NONE, InvalidInputError, Rule
from ..discrete.text_vectorizer import TextVectorizer
from ..text.read import check_not_numbers
from .columns import rows_of_table
from .members import TRANSFORMER, WithParts, is_fitted, rows_of, side_by_side, snapshot


@dataclass(frozen=True, eq=False)
class PairModel(Record, kind="pair_model"):
    vectorizer: Any


@dataclass(repr=False, eq=False)
class PairVectorizer(WithParts[PairModel]):
    """Say how two texts differ and what they share, whichever comes first.

    `X` is a table of two columns, or a list of pairs.

    Parameters
    ----------
    vectorizer : transformer, default=None
        Sparse or dense. One that is fitted stays as it is. Of any other, one clone is
        fitted on the texts of both sides. None is
        ``TextVectorizer(word_ngrams=(1, 1))``, as word pairs do not help here.
    sparse_output : bool, default=True
        Whether a sparse vectorizer gives CSR. A dense one always gives dense rows.

    Attributes
    ----------
    vectorizer_ : transformer
        The fitted vectorizer.

    See Also
    --------
    JoinColumns : Several texts a row that are parts of one document.

    Notes
    -----
    Let a and b be the two texts' rows, scaled to length 1. A pair's row is ``|a - b|``,
    then what they share, and last their cosine. What they share is ``min(a, b)`` for
    sparse rows, or the lesser size where both are negative, and ``a * b`` for dense
    ones. Each of the two blocks is scaled to length 1, so that a single word that
    differs counts in full.

    Examples
    --------
    >>> from sklearn_textrep import PairVectorizer
    >>> pairs = [("怎么退货", "怎么退货？"), ("怎么退货", "when will it ship")]
    >>> PairVectorizer().fit(pairs).similarity(pairs).round(1)
    array([0.8, 0. ])
    """

    vectorizer: Any = None
    _: KW_ONLY
    sparse_output: bool = True

    _may_be_fitted = "vectorizer"
    _rules: ClassVar[Mapping[str, Rule]] = {
        "vectorizer": NONE | TRANSFORMER,
        "sparse_output": BOOLEAN,
    }

    def fit(self, X: Any, y: object = None) -> Self:
        """Fit the vectorizer on the texts of the pairs `X`."""
        self._check_parameters()
        texts, given = _texts_of(X, fits=True), self.vectorizer
        fitted = (
            snapshot(given)
            if is_fitted(given)
            else self._new_vectorizer().fit(texts, None)
        )
        self._model = PairModel(fitted)
        return self

    def fit_transform(self, X: Any, y: object = None) -> Matrix:  # type: ignore[override]
        """Fit on the pairs `X` and give their rows, reading them once."""
        self._check_parameters()
        is_given = is_fitted(self.vectorizer)
        vectorizer = snapshot(self.vectorizer) if is_given else self._new_vectorizer()
        rows = self._compared(rows_of(vectorizer, _texts_of(X, True), not is_given))
        self._model = PairModel(vectorizer)
        return self._as_output(rows, X)

    def transform(self, X: Any) -> Matrix:
        """Give one row for each pair in `X`."""
        rows = rows_of(self.vectorizer_, _texts_of(X))
        return self._as_output(self._compared(rows), X)

    def similarity(self, X: Any) -> Array:
        """Give the cosine of each pair. It is 0 if a text has no known term."""
        return _cosines(*_sides(rows_of(self.vectorizer_, _texts_of(X))))

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Name the columns, as in ``differs__soup``, ``shared__soup``, ``cosine``."""
        names = np.asarray(self.vectorizer_.get_feature_names_out(), object)
        return np.concatenate(["differs__" + names, "shared__" + names, ["cosine"]])

    @property
    def vectorizer_(self) -> Any:
        """The fitted clone of `vectorizer`."""
        return self._fitted.vectorizer

    def _default_vectorizer(self) -> Any:
        return TextVectorizer(word_ngrams=(1, 1))

    def _compared(self, rows: Matrix) -> Matrix:
        (a, b), is_sparse = _sides(rows), sparse.issparse(rows)
        blocks = [
            _of_length_one(abs(a - b)),
            _of_length_one(
                a.minimum(b).maximum(0) - a.maximum(b).minimum(0)
                if is_sparse
                else a * b
            ),
            _cosines(a, b)[:, None],
        ]
        return side_by_side(blocks, is_sparse and self.sparse_output)


def _texts_of(X: Any, fits: bool = False) -> list[Any]:
    """Give the two texts of each pair in turn."""
    texts: list[Any] = []
    for number, row in enumerate(rows_of_table(X)):
        if len(row) != 2:
            raise InvalidInputError(
                f"Each row must be a pair of texts, but row {number} has {len(row)}. "
                "Pass two columns, as in df[['a', 'b']], or zip(a, b)."
            )
        texts.extend(row)
    for side in (texts[::2], texts[1::2]) if fits else ():
        check_not_numbers(side)
    return texts


def _sides(rows: Matrix) -> tuple[Matrix, Matrix]:
    units = _of_length_one(rows)
    return units[::2], units[1::2]


def _of_length_one(rows: Matrix) -> Matrix:
    return normalize(rows) if rows.shape[0] else rows


def _cosines(a: Matrix, b: Matrix) -> Array:
    return np.asarray((a * b).sum(axis=1)).ravel()

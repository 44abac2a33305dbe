"""One row for each pair of texts."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from .._core.records import Record
from .._core.typing import Array, Matrix
from .._core.validation import NONE, InvalidInputError
from ..discrete.sklearn_compat import MaybeSparse
from ..discrete.text_vectorizer import TextVectorizer
from ..text.read import check_not_numbers
from .all_terms import Entries, all_terms_of, has_all_it_saw
from .columns import rows_of_table
from .members import (
    TRANSFORMER,
    WithParts,
    fit_part,
    has_fitted_step,
    is_fitted,
    listed,
    rows_of,
    side_by_side,
    snapshot,
)

# Two rows of length 1 that are closer than this differ only by rounding.
_NOISE = 1e-5


@dataclass(frozen=True, eq=False)
class PairModel(Record, kind="pair_comparison"):
    vectorizer: Any

    def entries(self, texts: list[Any]) -> Entries:
        """Give the texts' rows, with their unknown terms where those can be had."""
        entries = all_terms_of(self.vectorizer, texts)
        return entries or Entries.of(rows_of(self.vectorizer, texts))

    def compare(self, entries: Entries, sparse_output: bool) -> Matrix:
        """Give a row for each two rows in turn."""
        a, b = _sides(entries.rows)
        if entries.is_sparse:
            shared = a.minimum(b).maximum(0) - a.maximum(b).minimum(0)
        else:
            shared = a * b
        blocks = [entries.known(self.direction(rows)) for rows in (abs(a - b), shared)]
        blocks.append(_cosines(a, b)[:, None])
        return side_by_side(blocks, entries.is_sparse and sparse_output)

    def direction(self, rows: Matrix) -> Matrix:
        """Scale each row to length 1, or to 0 if it is only rounding."""
        if not rows.shape[0]:
            return rows
        units = normalize(rows) * (row_norms(rows) > _NOISE)[:, None]
        return units.tocsr() if sparse.issparse(units) else units


@dataclass(repr=False, eq=False)
class PairVectorizer(WithParts[PairModel], MaybeSparse[PairModel]):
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

    If the vectorizer's columns are terms, one that it does not know counts in all of
    this as a rare term would, though it has no column in the result.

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
    _rules = {"vectorizer": NONE | TRANSFORMER}

    def fit(self, X: Any, y: object = None) -> Self:
        """Fit the vectorizer on the texts of the pairs `X`."""
        self._model = self._fit(_texts_of(X, fits=True))[0]
        return self

    def fit_transform(self, X: Any, y: object = None) -> Matrix:  # type: ignore[override]
        """Fit on the pairs `X` and give their rows, reading them once."""
        texts = _texts_of(X, fits=True)
        model, rows = self._fit(texts)
        if rows is None:
            entries = model.entries(texts)
        elif has_all_it_saw(model.vectorizer) and not has_fitted_step(self.vectorizer):
            entries = Entries.of(rows)
        else:
            entries = all_terms_of(model.vectorizer, listed(texts)) or Entries.of(rows)
        compared = model.compare(entries, self.sparse_output)
        self._model = model
        return self._as_output(compared, X)

    def transform(self, X: Any) -> Matrix:
        """Give one row for each pair in `X`."""
        model = self._fitted
        rows = model.compare(model.entries(_texts_of(X)), self.sparse_output)
        return self._as_output(rows, X)

    def similarity(self, X: Any) -> Array:
        """Give the cosine of each pair. It is 0 if a text is empty."""
        return _cosines(*_sides(self._fitted.entries(_texts_of(X)).rows))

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

    def _fit(self, texts: list[Any]) -> tuple[PairModel, Matrix | None]:
        """Give the model, and the texts' rows if the fit made them."""
        self._check_parameters()
        given = (
            self._default_vectorizer() if self.vectorizer is None else self.vectorizer
        )
        if is_fitted(given):
            return PairModel(snapshot(given)), None
        vectorizer, rows = fit_part(given, texts)
        return PairModel(vectorizer), rows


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
    units = normalize(rows) if rows.shape[0] else rows
    return units[::2], units[1::2]


def _cosines(a: Matrix, b: Matrix) -> Array:
    return np.asarray((a * b).sum(axis=1)).ravel()

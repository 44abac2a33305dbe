"""Sparse terms beside an encoder's dense rows."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import get_tags

from .._core.base import numbered_names
from .._core.records import Record
from .._core.typing import Array, Documents, Matrix
from .._core.validation import NONE, InvalidInputError, number, one_of
from ..contextual.base import ContextualEncoder
from ..discrete.sklearn_compat import MaybeSparse
from ..embeddings.lsa_training import away_from, mean_of, unit
from .members import (
    TRANSFORMER,
    WithParts,
    fit_part,
    has_fitted_step,
    listed,
    rows_of,
    side_by_side,
)
from .steps import steps_of

# Up to this many labelled texts, the dense block counts as much as the terms.
_FEW_LABELS = 300
LEAST_WEIGHT = 0.05


@dataclass(frozen=True, eq=False)
class HybridModel(Record, kind="hybrid_model"):
    vectorizer: Any
    encoder: Any
    # Of the encoder's rows for the training texts, each at length 1.
    mean: Array
    weight: float

    def dense_block(self, units: Array) -> Array:
        return away_from(self.mean, units) * np.float32(self.weight)


@dataclass(repr=False, eq=False)
class HybridVectorizer(WithParts[HybridModel], MaybeSparse[HybridModel]):
    """Put sparse terms beside an encoder's dense rows, scaled for a linear model.

    With few labels, what the encoder knows from other text adds much to the terms.

    Parameters
    ----------
    encoder : transformer
        Gives dense rows, as `LsaVectorizer`, `Word2Vec` and `SentenceEncoder` do. One
        that is fitted stays as it is, and clones share it. So does a fitted step of a
        Pipeline or FeatureUnion. Any other is cloned and fitted on the training texts.
    vectorizer : transformer, default=None
        Gives the terms. A clone of it is fitted. None is ``TextVectorizer()``.
    weight : float or "auto", default="auto"
        The length of each dense row. That of a row of terms is 1 by default.
    sparse_output : bool, default=True
        Whether the result is CSR or dense.

    Attributes
    ----------
    encoder_ : transformer
        The fitted encoder.
    vectorizer_ : transformer
        The fitted clone of `vectorizer`.
    weight_ : float
        The weight in use.

    See Also
    --------
    LsaVectorizer : An encoder that learns from your own unlabelled texts.
    SentenceEncoder : An encoder that was trained on much more.

    Notes
    -----
    A dense row is scaled to length 1, has the training rows' mean taken from it, and is
    scaled to the weight. For a pretrained network, ``"auto"`` is 1. Other encoders
    would hurt where labels are many. For n training texts, and an encoder that has
    learned from n + u, theirs is ``min(1, sqrt(300 / n), u / n)``, and 0.05 at least.
    That takes the training texts to be among those that the encoder has seen.

    Feature names start with ``terms__`` or ``encoder__``.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.svm import LinearSVC
    >>> from sklearn_textrep import HybridVectorizer, LsaVectorizer
    >>> texts = ["面条很香", "面条和米饭", "米饭很香", "train delay", "flight delay"]
    >>> meaning = LsaVectorizer(2).fit(texts)
    >>> model = make_pipeline(HybridVectorizer(meaning), LinearSVC())
    >>> model.fit(["面条", "delay"], ["food", "travel"]).predict(["米饭"])
    array(['food'], dtype='<U6')
    """

    encoder: Any
    vectorizer: Any = None
    weight: float | str = "auto"
    _: KW_ONLY
    sparse_output: bool = True

    _may_be_fitted = "encoder"
    _rules = {
        "encoder": TRANSFORMER,
        "vectorizer": NONE | TRANSFORMER,
        "weight": one_of("auto") | number(0),
    }

    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn the terms of the documents `X`, and the scale of the dense rows."""
        self._model = self._fit(X, y)[0]
        return self

    def fit_transform(self, X: Documents, y: object = None) -> Matrix:  # type: ignore[override]
        """Fit on the documents `X` and give their rows, reading them once."""
        model, terms, units = self._fit(X, y)
        rows = side_by_side([terms, model.dense_block(units)], self.sparse_output)
        self._model = model
        return self._as_output(rows, X)

    def transform(self, X: Documents) -> Matrix:
        """Give a row for each document in `X`: its terms, and then the dense block."""
        model, documents = self._fitted, listed(X)
        dense = model.dense_block(
            _dense_of_length_one(rows_of(model.encoder, documents))
        )
        blocks = [rows_of(model.vectorizer, documents), dense]
        return self._as_output(side_by_side(blocks, self.sparse_output), X)

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Name the columns as in ``"terms__soup"`` and ``"encoder__0"``."""
        model = self._fitted
        terms = "terms__" + np.asarray(model.vectorizer.get_feature_names_out(), object)
        return np.append(terms, numbered_names("encoder__", len(model.mean)))

    @property
    def encoder_(self) -> Any:
        """The fitted encoder."""
        return self._fitted.encoder

    @property
    def vectorizer_(self) -> Any:
        """The fitted clone of `vectorizer`."""
        return self._fitted.vectorizer

    @property
    def weight_(self) -> float:
        """The weight in use."""
        return self._fitted.weight

    def _fit(self, X: Documents, y: Any) -> tuple[HybridModel, Matrix, Array]:
        self._check_parameters()
        documents, is_given = listed(X), has_fitted_step(self.encoder)
        vectorizer = self._new_vectorizer()
        terms = rows_of(vectorizer, documents, True, y)
        encoder, rows = fit_part(self.encoder, documents, y)
        units = _dense_of_length_one(rows)
        weight = self.weight
        if isinstance(weight, str):
            weight = _auto_weight(encoder, len(documents), is_given)
        return (
            HybridModel(vectorizer, encoder, mean_of(units), float(weight)),
            terms,
            units,
        )


def _auto_weight(encoder: Any, n_texts: int, is_given: bool) -> float:
    steps = steps_of(encoder)
    if any(isinstance(step, ContextualEncoder) for step in steps):
        return 1
    is_pretrained = is_given or not any(get_tags(step).requires_fit for step in steps)
    models = (getattr(step, "_model", None) for step in steps)
    known = next(filter(None, (getattr(m, "n_documents", 0) for m in models)), None)
    n_seen = known or (math.inf if is_pretrained else n_texts)
    weight = min(1, math.sqrt(_FEW_LABELS / n_texts), (n_seen - n_texts) / n_texts)
    return float(max(weight, LEAST_WEIGHT))


def _dense_of_length_one(rows: Matrix) -> Array:
    if sparse.issparse(rows):
        raise InvalidInputError(
            "The encoder gives sparse rows. Pass it as vectorizer, and as encoder "
            "something such as LsaVectorizer()."
        )
    return unit(np.array(rows, np.float32))

"""From texts, some of them labelled, to labels and probabilities."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from .._core.base import Estimator, shallow_copy
from .._core.records import Record, parameters_for
from .._core.typing import Array, Documents, Matrix
from .._core.validation import (
    N_JOBS,
    NONE,
    POSITIVE,
    VERBOSE,
    InvalidInputError,
    Rule,
    one_of,
)
from ..compose.hybrid import LEAST_WEIGHT, HybridVectorizer
from ..compose.members import TRANSFORMER, WithParts, fitted_part, listed, rows_of
from ..counting.vocabulary import EmptyVocabularyError
from ..discrete.text_vectorizer import TextVectorizer
from ..discrete.vectorizer import Vectorizer
from ..embeddings.lsa import LsaVectorizer
from ..text.options import TextParameters
from .labels import read_labels, read_sample_weight
from .linear_model import LinearModel

# C="auto" is 1 from this many labels on. Fewer labels do better with up to _MOST_C.
_MANY_LABELS, _MOST_C = 5000, 5.0
_READING = "input", "encoding", "decode_error"


@dataclass(frozen=True, eq=False)
class ClassifierModel(Record, kind="classifier_model"):
    # The fitted vectorizer, or a HybridVectorizer of it and the encoder.
    features: Any
    linear: LinearModel


@dataclass(repr=False, eq=False)
class TextClassifier(ClassifierMixin, WithParts[ClassifierModel]):
    """Learn labels and their probabilities from texts, of which most may have no label.

    Parameters
    ----------
    vectorizer : transformer, default=None
        Gives the terms. A clone of it is fitted on the labelled texts, and does not
        see their labels. None is ``TextVectorizer()``.
    encoder : transformer, "auto" or None, default="auto"
        Gives dense rows that go beside the terms. ``"auto"`` learns an `LsaVectorizer`
        from all the texts, if at least one for every 20 labelled texts has no label. A
        fitted encoder stays as it is, and any other learns from all the texts.
    C : float or "auto", default="auto"
        How closely to fit the training texts, as in ``LinearSVC``. ``"auto"`` goes from
        5 for 200 labels down to 1 for 5,000.
    class_weight : dict or "balanced", default=None
        How much each class counts. ``"balanced"`` makes rare classes count as much as
        common ones, in the probabilities too.
    n_jobs : int, default=None
        The number of threads that work on the texts. It changes no result.
    verbose : bool, default=False
        Whether to show progress bars.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted. For an indicator matrix, the numbers of its columns.
    coef_ : ndarray of shape (n_classes, n_features)
        The weights. Two classes have one row, which speaks for the second.
    intercept_ : ndarray of shape (n_classes,)
        What is added to each score.
    vectorizer_ : transformer
        Gives the rows that `coef_` weighs: the fitted `vectorizer`, or a
        `HybridVectorizer` of that and the encoder.
    encoder_ : transformer or None
        The fitted encoder, if there is one.

    See Also
    --------
    TextVectorizer : The same terms, for any other model.
    explain_prediction : Why a text got its label.
    explain_model : The words that speak most for each class.

    Notes
    -----
    The model is that of ``LinearSVC``: each class against the rest, with the squared
    hinge loss and an L2 penalty. Training stops sooner, so the weights are close to
    its weights and not equal.

    The probabilities are a softmax of the scores times one factor, or a sigmoid of each
    if a text may have several labels. That factor, and a small correction that is part
    of `intercept_`, are fitted on the scores of held-out texts.

    Examples
    --------
    >>> from sklearn_textrep import TextClassifier
    >>> texts = ["房间干净", "服务太差", "很干净", "隔音太差", "早餐一般"]
    >>> model = TextClassifier().fit(texts, ["好", "差", "好", "差", None])
    >>> model.predict(["被子很干净", "太差了"]).tolist()
    ['好', '差']
    >>> model.predict_proba(["太差了"]).shape
    (1, 2)
    """

    vectorizer: Any = None
    encoder: Any = "auto"
    C: float | str = "auto"
    class_weight: Mapping[Any, float] | str | None = None
    _: KW_ONLY
    n_jobs: int | None = None
    verbose: bool = False

    _may_be_fitted = "encoder"
    _rules = {
        "vectorizer": NONE | TRANSFORMER,
        "encoder": one_of("auto") | NONE | TRANSFORMER,
        "C": one_of("auto") | POSITIVE,
        "class_weight": NONE
        | one_of("balanced")
        | Rule(
            "a dict from labels to numbers above 0",
            lambda value: (
                isinstance(value, Mapping)
                and all(map(POSITIVE.accepts, value.values()))
            ),
        ),
        "n_jobs": N_JOBS,
        "verbose": VERBOSE,
    }

    def fit(self, X: Documents, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the documents `X` and their labels `y`.

        `y` has a label for each document, or is a matrix of 0 and 1 with a column for
        each class. None, NaN, ``pd.NA`` and a blank string mean "not known", in a
        matrix for that cell alone. Labels that differ only by spaces are one class.
        """
        self._check_parameters()
        documents, labels = listed(X), read_labels(y)
        labels.check_length(len(documents))
        weights = read_sample_weight(sample_weight, len(documents))
        is_used = weights > 0  # As in scikit-learn, other rows count as removed.
        rows = np.flatnonzero(is_used & labels.is_labelled)
        labels, weights = labels._replace(signs=labels.signs[rows]), weights[rows]
        labels.check_has_classes()
        C = _auto_c(len(rows)) / weights.mean() if isinstance(self.C, str) else self.C
        costs = C * labels.costs(weights, self.class_weight)

        features = self._as_set_to_run(self._new_vectorizer())
        encoder = self._encoder(features, list(compress(documents, is_used)), len(rows))
        if encoder is not None:
            features = HybridVectorizer(encoder, features)
        labelled = [documents[row] for row in rows]
        # Rows that knew the labels would make the held-out scores too good.
        matrix = rows_of(features, labelled, fits=True)
        linear = LinearModel.fit(matrix, labels, costs, bool(self.verbose))
        self._model = ClassifierModel(features, linear)
        return self

    def predict(self, X: Documents) -> Array:
        """Give each document's likeliest label, or its row of an indicator matrix."""
        model = self._fitted
        return model.linear.labels(self._scores(model, X))

    def predict_proba(self, X: Documents) -> Array:
        """Give each document's probabilities, in the order of `classes_`."""
        model = self._fitted
        return model.linear.probabilities(self._scores(model, X))

    def decision_function(self, X: Documents) -> Array:
        """Give each document's scores. With two classes, it has the second's alone."""
        return _flat_if_one(self._scores(self._fitted, X))

    def score(
        self, X: Documents, y: Any, sample_weight: ArrayLike | None = None
    ) -> float:
        """Give the share of the labelled documents for which `predict` is right."""
        predicted, labels = self.predict(X), read_labels(y)
        labels.check_length(len(predicted))
        weights = read_sample_weight(sample_weight, len(predicted)) * labels.is_labelled
        if not weights.any():
            raise InvalidInputError("There is nothing to score: no row has a label.")
        return float(np.average(labels.agree_with(predicted), weights=weights))

    @property
    def classes_(self) -> Array:
        """The labels, sorted."""
        return self._fitted.linear.classes

    @property
    def coef_(self) -> Array:
        """The weights, with a row for each class or one for two classes."""
        return self._fitted.linear.weights.T

    @property
    def intercept_(self) -> Array:
        """What is added to each score."""
        return self._fitted.linear.intercepts

    @property
    def vectorizer_(self) -> Any:
        """Gives the rows that `coef_` weighs."""
        return self._fitted.features

    @property
    def encoder_(self) -> Any:
        """The fitted encoder, or None."""
        return getattr(self.vectorizer_, "encoder_", None)

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.classifier_tags.multi_label = True
        return tags  # type: ignore[no-any-return]

    def _default_vectorizer(self) -> Any:
        return TextVectorizer(dtype=np.float32)

    def _encoder(self, vectorizer: Any, documents: list[Any], n_labelled: int) -> Any:
        """Give the encoder, having let it learn from the texts that have no label."""
        n_others = len(documents) - n_labelled
        if not isinstance(self.encoder, str):
            learns = self.encoder is not None and n_others
            return fitted_part(self.encoder, documents) if learns else self.encoder
        if n_others < LEAST_WEIGHT * n_labelled:  # Its rows would hardly count.
            return None
        # It must read the documents as the vectorizer does, and if it can, cut them so.
        named = {k.split("__")[-1]: v for k, v in vectorizer.get_params().items()}
        settings = {name: named[name] for name in _READING if name in named}
        if isinstance(vectorizer, TextParameters):
            settings = parameters_for(TextParameters, vectorizer)
        try:
            return self._as_set_to_run(LsaVectorizer(**settings)).fit(documents)
        except EmptyVocabularyError:  # No two texts share a term.
            return None

    def _as_set_to_run(self, part: Any) -> Any:
        """Give a twin of one of our vectorizers, with this `n_jobs` and `verbose`."""
        if isinstance(part, HybridVectorizer) and (model := part._model) is not None:
            vectorizer, encoder = map(
                self._as_set_to_run, (model.vectorizer, model.encoder)
            )
            part = shallow_copy(part)
            part._model = replace(model, vectorizer=vectorizer, encoder=encoder)
        elif isinstance(part, Vectorizer | LsaVectorizer):
            part = shallow_copy(part)
            part.n_jobs, part.verbose = self.n_jobs or part.n_jobs, self.verbose
        return part

    def _scores(self, model: ClassifierModel, X: Documents) -> Array:
        features = self._as_set_to_run(model.features)
        if isinstance(features, Estimator):  # It takes any form of X as it is.
            return model.linear.scores(features.transform(X))  # type: ignore[attr-defined]
        return model.linear.scores(rows_of(features, listed(X)))

    def _steps(self) -> list[Any]:
        """Give the Pipeline that this stands for, which explanations follow."""
        model = self._fitted
        return [model.features, _LastStep(model.linear)]


class _LastStep(ClassifierMixin, BaseEstimator):
    """A LinearModel with the names of scikit-learn's linear classifiers."""

    def __init__(self, model: LinearModel) -> None:
        self.model, self.classes_, self.coef_ = model, model.classes, model.weights.T

    def fit(self, X: Matrix, y: Any) -> Self:
        return self

    def decision_function(self, X: Matrix) -> Array:
        return _flat_if_one(self.model.scores(X))


def _flat_if_one(scores: Array) -> Array:
    return scores[:, 0] if scores.shape[1] == 1 else scores


def _auto_c(n_labels: int) -> float:
    return min(max(math.sqrt(_MANY_LABELS / n_labels), 1.0), _MOST_C)

"""Following the parts of one row through steps that are linear for that row.

No step is known by its class. Each is called on the parts, and trusted only if what it
makes of them adds up to what it makes of the whole.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import GammaRegressor, PoissonRegressor, TweedieRegressor
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier, MultiOutputRegressor
from sklearn.utils.validation import check_is_fitted

from .._core.extras import import_extra
from .._core.typing import Array, Matrix
from .._core.validation import InvalidInputError

Function = Callable[[Matrix], Matrix]

_CELLS_AT_ONCE = 1 << 22


def cannot(what: str, why: str) -> InvalidInputError:
    return InvalidInputError(f"Cannot explain {what}. {why}")


def as_matrix(rows: Any) -> Matrix:
    """Give any step's output as CSR or an array."""
    return sparse.csr_array(rows) if sparse.issparse(rows) else np.asarray(rows, float)


def flat(row: Matrix) -> Array:
    return np.ravel(row.toarray() if sparse.issparse(row) else row).astype(float)


def are_close(one: Array, other: Array) -> bool:
    """Allow for the rounding of float32, over many parts."""
    scale = max(abs(other).max(initial=0), 1e-6)
    return one.shape == other.shape and bool(
        abs(one - other).max(initial=0) <= 1e-3 * scale
    )


def calling(step: Any, method: Function, is_sparse: bool) -> Function:
    """Give a step's method sparse rows, or a frame, only if that is what it knows."""

    def call(rows: Matrix) -> Matrix:
        if is_sparse:
            # Made anew, it has the 32-bit indices that libsvm needs.
            entries = rows.data, rows.indices, rows.indptr
            return as_matrix(method(sparse.csr_matrix(entries, rows.shape)))
        results, size = [], max(_CELLS_AT_ONCE // rows.shape[1], 1)
        for start in range(0, rows.shape[0], size):
            block = sparse.csr_array(rows[start : start + size]).toarray()
            if hasattr(step, "feature_names_in_"):
                pandas = import_extra("pandas", "demo")
                block = pandas.DataFrame(block, columns=step.feature_names_in_)
            results.append(as_matrix(method(block)))
        is_dense = not sparse.issparse(results[0])
        return np.concatenate(results) if is_dense else sparse.vstack(results, "csr")

    return call


def parts_after(function: Function, row: Matrix, parts: Matrix) -> Matrix | None:
    """Give what each part of a row adds to `function(row)`, or None if none can say.

    `parts` has a row for each. What they leave of `row` belongs to no part.
    """
    with np.errstate(all="ignore"):
        added = added_by_each(function, row, parts)
        return _scaled_by_column(function, row, parts) if added is None else added


def added_by_each(function: Function, row: Matrix, parts: Matrix) -> Matrix | None:
    """For a function that is a sum over the parts, such as a projection."""
    whole = flat(row)
    rest = whole - flat(parts.sum(axis=0))
    rest[abs(rest) <= 1e-6 * abs(whole)] = 0
    try:
        results = function(
            sparse.vstack([0 * row_of(rest), row_of(rest), parts], "csr")
        )
    except ValueError:  # A part may be negative where no row is.
        return None
    origin, added = flat(results[:1]), results[2:]
    if origin.any():
        added = (added.toarray() if sparse.issparse(added) else added) - origin
    total = flat(added.sum(axis=0)) + flat(results[1:2])
    return sparse.csr_array(added) if are_close(total, flat(function(row))) else None


def _scaled_by_column(function: Function, row: Matrix, parts: Matrix) -> Matrix | None:
    """For a function that only scales each column, by a factor that the row decides."""
    whole = flat(row)
    origin = flat(function(row_of(0 * whole)))
    if origin.shape != whole.shape:
        return None
    kept = np.random.RandomState(0).random_sample((4, len(whole))) < 0.5
    for probe in (*(whole * kept), *(whole * ~kept), whole):
        change = flat(function(row_of(probe))) - origin
        if change[probe == 0].any() or not np.isfinite(change).all():
            return None
    factors = np.divide(change, whole, out=np.zeros_like(whole), where=whole != 0)
    return sparse.csr_array(parts.multiply(factors))


def row_of(values: Array) -> Matrix:
    return sparse.csr_array(values[None])


class Scorer(NamedTuple):
    """A linear model's score for each of its labels."""

    labels: list[Any]
    # From rows to a column for each label.
    scores: Function
    # Whether only the differences between labels count, as in naive Bayes.
    is_relative: bool = False

    @classmethod
    def of(cls, model: Any) -> "Scorer":
        check_is_fitted(model)
        if isinstance(model, _ONE_FOR_EACH_LABEL):
            parts = list(map(_score_of_yes, model.estimators_))
            labels: Any = range(len(parts))
            if isinstance(model, OneVsRestClassifier):
                labels = model.classes_
            return cls._with_labels(
                labels, lambda X: np.column_stack([p(X) for p in parts])
            )
        if isinstance(getattr(model, "feature_log_prob_", None), np.ndarray):
            return cls(model.classes_.tolist(), model.predict_joint_log_proba, True)
        if not hasattr(model, "coef_"):
            raise cannot(
                type(model).__name__,
                "It has no weights in coef_. Use a linear model, such as LinearSVC, "
                "LogisticRegression or Ridge, or MultinomialNB. For trees and kernels, "
                "try SHAP: see 'With other tools' in the manual.",
            )
        if len(getattr(model, "n_support_", ())) > 2 or isinstance(model, _WITH_LINK):
            raise not_a_sum(model)
        if is_classifier(model):
            return cls._with_labels(model.classes_, model.decision_function)
        n_outputs = model.coef_.shape[0] if model.coef_.ndim > 1 else 1
        return cls._with_labels(
            range(n_outputs) if n_outputs > 1 else [None], model.predict
        )

    @classmethod
    def _with_labels(cls, labels: Any, score: Function) -> "Scorer":
        def scores(X: Matrix) -> Array:
            columns = np.reshape(score(X), (X.shape[0], -1))
            return columns if len(labels) == columns.shape[1] else columns * [-1, 1]

        return cls(np.asarray(labels).tolist(), scores)


_WITH_LINK = (GammaRegressor, PoissonRegressor, TweedieRegressor)
_ONE_FOR_EACH_LABEL = (OneVsRestClassifier, MultiOutputClassifier, MultiOutputRegressor)


def _score_of_yes(model: Any) -> Function:
    if hasattr(model, "y_"):  # A constant, for a label that all or no rows had.
        return cast(Function, model.decision_function)
    if isinstance(model, CalibratedClassifierCV):
        folds = [
            _score_of_yes(fold.estimator) for fold in model.calibrated_classifiers_
        ]
        return lambda X: np.mean([score(X) for score in folds], axis=0)
    scorer = Scorer.of(model)
    if len(scorer.labels) > 2:
        raise not_a_sum(model)
    weights = [-1, 1] if scorer.is_relative else [0, 1][-len(scorer.labels) :]
    return lambda X: scorer.scores(X) @ weights


def not_a_sum(model: Any) -> InvalidInputError:
    return cannot(
        f"this {type(model).__name__}",
        "Its scores are not finite sums of weights: it votes among pairs of classes, "
        "has a link function, or has alpha=0. Use a model such as LinearSVC or Ridge.",
    )

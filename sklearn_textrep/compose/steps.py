"""Looking into scikit-learn's wrappers."""

from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from .._core.base import Estimator
from .._core.validation import InvalidInputError


def steps_of(estimator: Any) -> list[Any]:
    """Give the steps within any Pipeline, search, threshold or other wrapper."""
    if isinstance(estimator, FrozenEstimator):
        return steps_of(estimator.estimator)
    if isinstance(estimator, Estimator) and hasattr(estimator, "_steps"):
        return [inner for step in estimator._steps() for inner in steps_of(step)]
    if isinstance(estimator, FixedThresholdClassifier | TunedThresholdClassifierCV):
        return steps_of(getattr(estimator, "estimator_", estimator.estimator))
    if all(hasattr(estimator, name) for name in ("estimator", "refit", "cv")):
        if not hasattr(estimator, "best_estimator_"):
            raise InvalidInputError(
                "This search has no model. Fit it first, with refit=True."
            )
        return steps_of(estimator.best_estimator_)
    if not isinstance(estimator, Pipeline):
        return [estimator]
    steps = (step for _, step in estimator.steps if step not in (None, "passthrough"))
    return [inner for step in steps for inner in steps_of(step)]

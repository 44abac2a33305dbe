"""Looking into scikit-learn's wrappers."""

from typing import Any

from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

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


def outer_steps(vectorizer: Any) -> list[Any]:
    """Give the steps within Pipelines. A frozen one stays whole."""
    if not isinstance(vectorizer, Pipeline):
        return [vectorizer]
    steps = (s for _, s in vectorizer.steps if s not in (None, "passthrough"))
    return [inner for step in steps for inner in outer_steps(step)]


def learns(vectorizer: Any) -> bool:
    """Tell whether a document's row depends on the other documents."""
    # In scikit-learn 1.6, HashingVectorizer's tags claim that it needs a fit.
    fixed, steps = (FrozenEstimator, HashingVectorizer), outer_steps(vectorizer)
    return any(not isinstance(s, fixed) and get_tags(s).requires_fit for s in steps)

"""Which analyzer an estimator uses, and how a later fit can use the same one.

The analyzer in force is that of the model. An estimator with no model may hold a
`KeptAnalyzer`, which its first fit takes. If it has neither, its parameters decide.
"""

from dataclasses import dataclass
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from .._core.base import Estimator
from .._core.records import Record
from .._saved.stemmer import has_other_stems, with_installed_stems
from .analyzer import Analyzer


@dataclass(frozen=True, eq=False)
class KeptAnalyzer(Record, kind="kept_analyzer"):
    """A model builder with the word lists read, so that their files may be gone."""

    analyzer: Analyzer

    def __call__(self, estimator: Estimator[Any]) -> Any:
        return estimator._model_without_corpus()


def analyzer_in_force(estimator: Estimator[Any]) -> Analyzer | None:
    """Give the estimator's analyzer, or None if its parameters still decide."""
    if (kept := kept_analyzer(estimator)) is not None:
        return kept
    model, builder = estimator._model, estimator._model_builder
    if model is None and builder is not None and not estimator._needs_fit():
        model = builder(estimator)
    return model if isinstance(model, Analyzer) else getattr(model, "analyzer", None)


def kept_analyzer(estimator: object) -> Analyzer | None:
    """Give the analyzer that a fit must take, in place of reading the parameters."""
    if isinstance(estimator, Estimator) and estimator._model is None:
        return getattr(estimator._model_builder, "analyzer", None)
    return None


def clone_with_analyzers(transformer: Any) -> Any:
    """Give a clone whose first fit cuts text as `transformer` does now.

    A new fit can take the stems of the installed PyStemmer, and does.
    """
    twin = clone(transformer)
    for old, new in zip(ours_in(transformer), ours_in(twin), strict=True):
        if old._model is None:
            new._start_over(with_installed_stems(old._model_builder))
        elif (analyzer := analyzer_in_force(old)) is not None:
            new._start_over(KeptAnalyzer(with_installed_stems(analyzer)))
    return twin


def uses_other_stems(transformer: Any) -> bool:
    """Tell whether a step that is not frozen was saved under another PyStemmer."""
    return any(
        has_other_stems(step._model_builder if step._model is None else step._model)
        for step in ours_in(transformer)
    )


def ours_in(transformer: Any) -> list[Estimator[Any]]:
    """List our estimators within a transformer, except those that are frozen."""
    steps = (transformer, *transformer.get_params().values())
    frozen = [
        inner
        for step in steps
        if isinstance(step, FrozenEstimator)
        for inner in ours_in(step.estimator)
    ]
    return [
        step for step in steps if isinstance(step, Estimator) and step not in frozen
    ]

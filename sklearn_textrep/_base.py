"""What every estimator shares: checked parameters, one fitted model, saved state."""

from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar

from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from ._records import Record, from_plain, to_plain
from ._validation import Rule

FORMAT_VERSION = 1

Model = TypeVar("Model", bound=Record)


class Estimator(BaseEstimator, Generic[Model]):
    """Keeps all that `fit` learns in one immutable model.

    `fit` assigns it as its last step, so a failed fit changes nothing and a thread in
    `transform` sees either the old model or the new. Fitted attributes are properties.
    """

    _rules: ClassVar[Mapping[str, Rule]] = {}
    _model: Model | None = None

    @property
    def _fitted(self) -> Model:
        if self._model is None:
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet. Call fit first."
            )
        return self._model

    def _check_parameters(self) -> None:
        for name, rule in self._rules.items():
            if name in vars(self):
                rule.check(name, getattr(self, name))

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.string = True
        tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        if tags.transformer_tags is not None:
            tags.transformer_tags.preserves_dtype = []
        return tags

    def __getstate__(self) -> dict[str, Any]:
        attributes = dict(sorted(vars(self).items()))
        return {
            "format_version": FORMAT_VERSION,
            "model": to_plain(attributes.pop("_model", None)),
            "attributes": attributes,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format_version"] > FORMAT_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was saved in format version "
                f"{state['format_version']}, and this release of sklearn_textrep reads "
                f"up to version {FORMAT_VERSION}. Upgrade sklearn_textrep to load it."
            )
        vars(self).update(state["attributes"])
        if state["model"] is not None:
            self._model = from_plain(state["model"])


def output_container(estimator: BaseEstimator) -> str:
    """Give "default", "pandas" or "polars". scikit-learn has no public way to ask."""
    chosen = getattr(estimator, "_sklearn_output_config", {})
    return str(chosen.get("transform") or get_config()["transform_output"])

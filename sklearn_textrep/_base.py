"""What every estimator shares: checked parameters, one fitted model, saved state."""

from collections.abc import Mapping
from copy import copy
from typing import Any, ClassVar, Generic, TypeVar, cast

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from ._records import Record, from_plain, to_plain
from ._typing import Array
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
        if self._model is not None:
            return self._model
        if self._needs_fit():
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet. Call fit first."
            )
        # On a copy, so that this one goes on following its parameters.
        return cast(Model, cast(Any, copy(self)).fit()._model)

    def _needs_fit(self) -> bool:
        """Tell whether there is anything to learn from a corpus."""
        return True

    def _check_parameters(self) -> None:
        for name, rule in self._rules.items():
            if name in vars(self):
                rule.check(name, getattr(self, name))

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None or not self._needs_fit()

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.requires_fit = self._needs_fit()
        tags.input_tags.string = True
        tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        if tags.transformer_tags is not None:
            tags.transformer_tags.preserves_dtype = []
        return tags

    def __dir__(self) -> list[str]:
        # scikit-learn's HTML repr reads every attribute that is listed here.
        names = [n for n in object.__dir__(self) if not self._is_costly_to_read(n)]
        return [name for name in names if hasattr(self, name)]

    def _is_costly_to_read(self, name: str) -> bool:
        is_fitted_attribute = name.endswith("_") and not name.startswith("_")
        return name == "_fitted" or (is_fitted_attribute and not self._is_ready(name))

    def _is_ready(self, attribute: str) -> bool:
        """Tell whether a fitted attribute can be read without real work."""
        return self._model is not None

    def __getstate__(self) -> dict[str, Any]:
        attributes = dict(sorted(vars(self).items()))
        model = attributes.pop("_model", None)
        # A set's order differs between processes, and the saved bytes must not.
        sets = {
            name: (type(value) is frozenset, sorted(attributes.pop(name), key=repr))
            for name, value in list(attributes.items())
            if type(value) in (set, frozenset)
        }
        return saved_state(model) | {"attributes": attributes, "sets": sets}

    def __setstate__(self, state: dict[str, Any]) -> None:
        model = load_model(state, type(self).__name__)
        vars(self).update(state["attributes"])
        for name, (is_frozen, items) in state["sets"].items():
            vars(self)[name] = frozenset(items) if is_frozen else set(items)
        if model is not None:
            self._model = model


def saved_state(model: Record | None) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "model": to_plain(model)}


def load_model(state: dict[str, Any], name: str) -> Any:
    """Read what `saved_state` gave. Migrations of earlier versions belong here."""
    if state["format_version"] > FORMAT_VERSION:
        raise ValueError(
            f"This {name} was saved in format version {state['format_version']}, and "
            f"this release of sklearn_textrep reads up to version {FORMAT_VERSION}. "
            "Upgrade sklearn_textrep to load it."
        )
    try:
        return from_plain(state["model"])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ValueError(f"This saved {name} is damaged: {error}.") from error


def numbered_names(estimator: BaseEstimator, n_columns: int) -> Array:
    prefix = type(estimator).__name__.lower()
    return np.array([f"{prefix}{i}" for i in range(n_columns)], dtype=object)


def output_container(estimator: BaseEstimator) -> str:
    """Give "default", "pandas" or "polars". scikit-learn has no public way to ask."""
    chosen = getattr(estimator, "_sklearn_output_config", {})
    return str(chosen.get("transform") or get_config()["transform_output"])

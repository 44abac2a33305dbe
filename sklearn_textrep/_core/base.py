"""What every estimator shares: checked parameters, one fitted model, saved state."""

import pickle
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import fields, is_dataclass
from functools import cache
from inspect import ismethod
from typing import Any, ClassVar, Generic, Self, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from .._saved import estimator_state, restore_estimator
from .caching import ProcessLock
from .records import Saveable
from .typing import Array
from .validation import BOOLEAN, InvalidInputError, Rule

Model = TypeVar("Model", bound=Saveable)
Copied = TypeVar("Copied")

MAX_NAMES = 1 << 22
_SWAPPING = ProcessLock()
# By id. It is kept apart from the estimators, so that no clone or saved file shows it.
_CLONES_OF_FITTED: WeakValueDictionary[int, object] = WeakValueDictionary()
_OURS_IN_PLACE_OF = {
    "jieba": "tokenizer='jieba', or Tokenizer('jieba', for_search=True)",
    "opencc": "tokenizer=Tokenizer(script='simplified')",
}


class Estimator(BaseEstimator, Generic[Model]):
    """Keeps all that `fit` learns in one model.

    `fit` assigns it as its last step, so a failed fit changes nothing and a thread in
    `transform` sees either the old model or the new. Fitted attributes are properties.
    """

    # For this class's parameters. Those of its bases hold too, and a bool needs none.
    _rules: ClassVar[Mapping[str, Rule]] = {}
    # Whether use without a fit counts as one. If not, each use reads the parameters.
    _first_use_fits: ClassVar[bool] = False
    _model: Model | None = None
    # What an estimator with no model starts from: the rules of the release that saved
    # it, or the analyzer of an earlier fit.
    _model_builder: Callable[[Any], Model] | None = None

    @property
    def _fitted(self) -> Model:
        model = self._model
        if model is not None:
            return model
        if self._needs_fit():
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet. Call fit first."
            )
        return self._fit_on_use()

    def _needs_fit(self) -> bool:
        """Tell whether there is anything to learn from a corpus."""
        return True

    def _model_without_corpus(self) -> Model:
        """Make the model of an estimator that is used without a fit."""
        return cast(Model, cast(Any, copy(self)).fit()._model)

    def _fit_on_use(self) -> Model:
        self._check_parameters()
        builder = self._model_builder
        model = self._model_without_corpus() if builder is None else builder(self)
        if self._first_use_fits:
            self._swap_model(None, model)
        return model

    def _start_over(self, builder: Callable[[Any], Model] | None = None) -> None:
        """Forget the model. The next one comes from `builder`, or the parameters."""
        vars(self).pop("_model", None)
        vars(self).pop("_model_builder", None)
        if builder is not None:
            self._model_builder = builder

    def _keep_analyzer(self) -> None:
        """Read any word lists now, and keep their analyzer for the first fit."""

    def _swap_model(self, old: Model | None, new: Model) -> bool:
        """Put in `new`, unless another thread has replaced `old` in the meantime."""
        with _SWAPPING():
            if self._model is not old:
                return False
            self._model = new
            return True

    @classmethod
    @cache
    def _all_rules(cls) -> Mapping[str, Rule]:
        rules: dict[str, Rule] = {}
        for base in reversed(cls.__mro__):
            if base.__module__.startswith("sklearn_textrep.") and is_dataclass(base):
                rules = {
                    f.name: BOOLEAN for f in fields(base) if f.type is bool
                } | rules
            rules |= vars(base).get("_rules", {})
        return rules

    def _check_parameters(self) -> None:
        for name, rule in self._all_rules().items():
            if hasattr(self, name):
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

    def __sklearn_clone__(self) -> Self:
        twin = self._with_same_parameters()
        if self._model is not None and self._needs_fit():
            _CLONES_OF_FITTED[id(twin)] = twin
        return twin

    def _with_same_parameters(self) -> Self:
        try:
            return cast(Self, super().__sklearn_clone__())  # type: ignore[no-untyped-call]
        except TypeError:
            # The object behind a method such as jieba.lcut cannot be copied: share it.
            methods = self._methods_given()
            if not methods:
                raise
        without = cast(Any, copy(self)).set_params(**dict.fromkeys(methods))
        return cast(Self, clone(without).set_params(**methods))

    def __dask_tokenize__(self) -> object:
        # Dask tells dataclasses apart by their fields, and would confuse two fits.
        from dask.base import normalize_token

        return normalize_token((type(self), estimator_state(self, is_copy=True)))

    def _methods_given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if ismethod(value)}

    def __copy__(self) -> Self:
        twin = type(self).__new__(type(self))
        twin.__setstate__(estimator_state(self, is_copy=True))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        for name, method in self._methods_given().items():
            _check_can_be_saved(name, method)
        return estimator_state(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore_estimator(self, state)


def _check_can_be_saved(name: str, method: Any) -> None:
    library = type(method.__self__).__module__.partition(".")[0]
    if library in _OURS_IN_PLACE_OF:
        try:
            pickle.dumps(method)
        except TypeError as error:
            raise TypeError(
                f"{name} is {library}'s method {method.__name__}, which cannot be "
                f"saved or sent to another process. Use {_OURS_IN_PLACE_OF[library]}, "
                "or call the method from a function of your own."
            ) from error


def has_lost_its_fit(estimator: object) -> bool:
    """Tell whether it is an unfitted clone of one of ours that was fitted."""
    return id(estimator) in _CLONES_OF_FITTED and cast(Any, estimator)._model is None


def shallow_copy(estimator: Copied) -> Copied:
    """Give a twin that shares the model, with its compiled tables."""
    twin = object.__new__(type(estimator))
    vars(twin).update(vars(estimator))
    return twin


def numbered_names(owner: BaseEstimator | str, n_columns: int) -> Array:
    """Name columns by a prefix, or an estimator's class, and their numbers."""
    check_can_name(n_columns)
    prefix = owner if isinstance(owner, str) else type(owner).__name__.lower()
    # Adding strings in NumPy is several times as fast as formatting each.
    thousands = np.array([f"{prefix}{i}" for i in range(n_columns // 1000 + 1)], object)
    names = np.ravel(
        thousands[:, None] + np.array([f"{i:03}" for i in range(1000)], object)
    )
    names[:1000] = [f"{prefix}{i}" for i in range(1000)]
    return names[:n_columns]


def check_can_name(n_columns: int) -> None:
    """A notebook's diagram asks for every name, so making them must not take long."""
    if n_columns > MAX_NAMES:
        raise InvalidInputError(
            f"There are {n_columns:,} columns, and at most {MAX_NAMES:,} can be named."
        )


def output_container(estimator: BaseEstimator) -> str:
    """Give "default", "pandas" or "polars". scikit-learn has no public way to ask."""
    chosen = getattr(estimator, "_sklearn_output_config", {})
    return str(chosen.get("transform") or get_config()["transform_output"])

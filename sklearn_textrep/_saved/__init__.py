"""The saved form of estimators. No module outside this package knows of formats."""

import inspect
from functools import cache
from typing import Any

from .._core.records import Saveable, from_plain, to_plain
from .checksum import checksum_of
from .compact import compacted
from .migrations import FORMAT_VERSION, migrate_attributes, migrate_model
from .path_parameters import paths_as_strings, paths_restored
from .plain import Plain
from .stemmer import StemmedBy, asks_for_stems, installed_release

__all__ = [
    "FORMAT_VERSION",
    "estimator_state",
    "load_model",
    "model_state",
    "restore_estimator",
    "unchecked_state",
]

_PACKAGE = __name__.partition(".")[0]
_CHECKED = ("model", "attributes", "sets", "paths", "stemmer")


def model_state(model: Saveable | None) -> Plain:
    return _with_checksum(unchecked_state(model))


def unchecked_state(model: Saveable | None) -> Plain:
    """Give the state with no checksum, for a copy or for text that may be edited."""
    return {"format_version": FORMAT_VERSION, "model": to_plain(model)}


def load_model(state: Plain, owner: object) -> Any:
    """Read what `model_state` gave, in this release or an earlier one."""
    _check(state, owner)
    return _model_in(state, owner)


def _model_in(state: Plain, owner: object) -> Any:
    try:
        return from_plain(migrate_model(state, owner))
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        name = type(owner).__name__
        raise ValueError(f"This saved {name} is damaged: {error}.") from error


def estimator_state(estimator: object, is_copy: bool = False) -> Plain:
    """A copy shares the model's arrays, so it does not make them compact."""
    attributes = dict(sorted(vars(estimator).items()))
    model = attributes.pop("_model", None)
    builder = attributes.pop("_model_builder", None)
    if builder is not None and model is None:
        attributes["_model_builder"] = to_plain(builder)
    # A set's order differs between processes, and the saved bytes must not.
    sets = {
        name: (type(value) is frozenset, sorted(attributes.pop(name), key=repr))
        for name, value in list(attributes.items())
        if type(value) in (set, frozenset)
    }
    state = unchecked_state(model) | {"attributes": attributes, "sets": sets}
    if model is None and builder is None and asks_for_stems(estimator):
        state["stemmer"] = installed_release()
    if is_copy:
        return state
    state = paths_as_strings(state) | {"model": compacted(state["model"])}
    return _with_checksum(state)


def restore_estimator(estimator: object, state: Plain) -> None:
    _check(state, estimator)
    state = paths_restored(state)
    cls: type = type(estimator)
    ours = next(c for c in cls.__mro__ if c.__module__.startswith(f"{_PACKAGE}."))
    attributes = vars(estimator)
    attributes.update(migrate_attributes(state, ours.__name__))
    for name, (is_frozen, items) in state["sets"].items():
        attributes[name] = frozenset(items) if is_frozen else set(items)
    # A parameter that is newer than the saved estimator gets its default.
    for name, default in _defaults(ours).items():
        if getattr(cls, name, default) is default:  # A subclass may have its own.
            attributes.setdefault(name, default)
    if "_model_builder" in attributes:
        attributes["_model_builder"] = from_plain(attributes["_model_builder"])
    elif "stemmer" in state and state["stemmer"] != installed_release():
        attributes["_model_builder"] = StemmedBy(state["stemmer"])
    if (model := _model_in(state, estimator)) is not None:
        attributes["_model"] = model


def _with_checksum(state: Plain) -> Plain:
    return state | {"checksum": _checksum(state)}


def _checksum(state: Plain) -> int:
    return checksum_of([state.get(name) for name in _CHECKED])


def _check(state: Plain, owner: object) -> None:
    version = state.get("format_version", 1)
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This {type(owner).__name__} was saved in format version {version}, and "
            f"this release of sklearn_textrep reads up to version {FORMAT_VERSION}. "
            "Upgrade sklearn_textrep to load it."
        )
    if version >= 4 and "checksum" in state and state["checksum"] != _checksum(state):
        raise ValueError(
            f"This saved {type(owner).__name__} is damaged: it does not match its "
            "checksum. Copy the file again, or save the model again."
        )


@cache
def _defaults(cls: type) -> Plain:
    parameters = inspect.signature(cls).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}

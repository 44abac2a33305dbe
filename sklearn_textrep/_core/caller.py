"""Warnings, which point at the line that the user wrote."""

import sys
import warnings

# A user's call reaches us through these, as in a Pipeline or a grid search.
_LIBRARIES = ("sklearn_textrep", "sklearn", "joblib", "contextlib", "functools")


class ParameterWarning(UserWarning):
    """A setting has no effect, or not the one that it seems to have."""


class DataWarning(UserWarning):
    """A document, a file or a model is ambiguous, or does not fit the settings."""


def warn_of_setting(message: str) -> None:
    _warn(ParameterWarning(message))


def warn_of_data(message: str) -> None:
    _warn(DataWarning(message))


def _warn(warning: Warning) -> None:
    level, frame = 1, sys._getframe()
    while frame.f_back is not None:
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES:
            break
        level, frame = level + 1, frame.f_back
    warnings.warn(warning, stacklevel=level)

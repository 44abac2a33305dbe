"""Rules for parameters, and the error that a broken one gives."""

import math
import reprlib
from collections.abc import Callable, Iterable, Iterator
from numbers import Integral, Real
from os import PathLike
from typing import Any, NamedTuple

import numpy as np


class InvalidInputError(ValueError, TypeError):
    """A wrong parameter, document or file.

    It is a ``ValueError`` and a ``TypeError``, as scikit-learn raises either.
    """


class Rule(NamedTuple):
    """What a parameter may be, in words and as a test."""

    allowed: str
    accepts: Callable[[Any], object]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.allowed} or {other.allowed}",
            lambda value: self.accepts(value) or other.accepts(value),
        )

    def check(self, name: str, value: object) -> None:
        if not self.accepts(value):
            raise InvalidInputError(
                f"{name}={reprlib.repr(value)} is not allowed. "
                f"{name} must be {self.allowed}."
            )


def one_of(*choices: str) -> Rule:
    return Rule(
        " or ".join(map(repr, choices)),
        lambda value: isinstance(value, str) and value in choices,
    )


def integer(low: int, high: float = math.inf) -> Rule:
    bounds = f"of at least {low}" if high == math.inf else f"from {low} to {high:,}"
    return Rule(
        f"an integer {bounds}",
        lambda value: (
            isinstance(value, Integral)
            and not isinstance(value, bool)
            and low <= int(value) <= high
        ),
    )


def number(low: float, high: float = math.inf) -> Rule:
    bounds = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
    return Rule(
        f"a number {bounds}",
        lambda value: (
            isinstance(value, Real)
            and not isinstance(value, bool)
            and math.isfinite(value)
            and low <= float(value) <= high
        ),
    )


def _is_number_dtype(value: Any) -> bool:
    try:
        dtype = np.dtype(value)
    except (TypeError, ValueError):
        return False
    return dtype.kind in "biuf" and dtype != np.float16


NONE = Rule("None", lambda value: value is None)
BOOLEAN = Rule("True or False", lambda value: isinstance(value, bool | np.bool_))
CALLABLE = Rule("a callable", callable)
STRING = Rule("a string", lambda value: isinstance(value, str))
PATH = Rule("a path", lambda value: isinstance(value, str | PathLike))
POSITIVE = Rule("a number above 0", lambda value: number(0).accepts(value) and value)
ITERABLE = Rule(
    "a collection of strings",
    lambda value: (
        isinstance(value, Iterable)
        and not isinstance(value, str | bytes)
        # Iterating a frame gives the names of its columns.
        and len(getattr(value, "shape", (0,))) == 1
    ),
)
# An iterator would be empty by the second fit.
COLLECTION = Rule(
    "a list, set or column of strings",
    lambda value: ITERABLE.accepts(value) and not isinstance(value, Iterator),
)
DTYPE = NONE | Rule("a NumPy integer type, bool, float32 or float64", _is_number_dtype)
FLOAT_DTYPE = NONE | Rule(
    "float32 or float64",
    lambda value: _is_number_dtype(value) and np.dtype(value) in ("f4", "f8"),
)
N_JOBS = NONE | Rule(
    "an integer other than 0",
    lambda value: isinstance(value, Integral) and value != 0,
)
RANDOM_STATE = (
    NONE
    | integer(0, 2**32 - 1)
    | Rule("a RandomState", lambda value: isinstance(value, np.random.RandomState))
)
VERBOSE = BOOLEAN | integer(0)


def check_strings(name: str, values: Iterable[Any]) -> list[str]:
    """Read a collection of words. A set comes sorted, so that results repeat."""
    strings = list(values)
    for value in strings:
        if not isinstance(value, str):
            raise InvalidInputError(
                f"{name} holds {reprlib.repr(value)}, of type {type(value).__name__}. "
                "It may hold only strings."
            )
    strings = list(map(str, strings))
    return sorted(strings) if isinstance(values, set | frozenset) else strings


def not_a_token(token: object, row: int) -> InvalidInputError:
    return InvalidInputError(
        f"The document in row {row} has a token of type {type(token).__name__}, "
        f"{reprlib.repr(token)}. Tokens and terms must be str: convert them, for "
        "example with str()."
    )


def too_long(n_characters: int, row: int) -> ValueError:
    return InvalidInputError(
        f"The document in row {row} has {n_characters:,} characters, and the limit is "
        "100,000,000. Split it into several documents."
    )

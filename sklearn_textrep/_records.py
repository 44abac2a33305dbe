"""Immutable results of fitting, and their saved form as plain data."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

_CLASS_OF_KIND: dict[str, type["Record"]] = {}


@dataclass(frozen=True, eq=False)
class Record:
    """A frozen dataclass that is saved as a dict of its fields.

    `kind` names the class in saved models, so it and the field names are part of the
    format, while the class may move. Cached properties are rebuilt, never saved.
    """

    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:  # An abstract class has none.
            cls.kind = kind
            _CLASS_OF_KIND[kind] = cls

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def to_plain(value: Any) -> Any:
    if not isinstance(value, Record):
        return value
    state = value.__getstate__()
    return {"record": value.kind} | {name: to_plain(state[name]) for name in state}


def from_plain(value: Any) -> Any:
    if not (isinstance(value, dict) and "record" in value):
        return value
    state = {name: from_plain(value[name]) for name in value if name != "record"}
    return _CLASS_OF_KIND[value["record"]](**state)

"""The parts of a fitted model, and their form as plain data."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

_CLASS_OF_KIND: dict[str, type["Saveable"]] = {}


class Saveable:
    """An object that is saved as the arguments of its constructor.

    `kind` names the class in saved models. So it and the arguments' names are part of
    the format, while the class may move. Cached properties are never saved.
    """

    kind: ClassVar[str | None]

    def __init_subclass__(cls, kind: str | None = None) -> None:
        super().__init_subclass__()
        cls.kind = kind  # Not inherited, or the class would load as its parent.
        if kind is not None:
            _CLASS_OF_KIND[kind] = cls

    def arguments(self) -> dict[str, Any]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Record(Saveable):
    """A frozen dataclass that is saved as its fields."""

    def arguments(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __getstate__(self) -> dict[str, Any]:
        return self.arguments()


def to_plain(value: Any) -> Any:
    # Only the first item that is not None tells, as a tuple may hold many documents.
    items = value if isinstance(value, tuple) else ()
    if isinstance(next((item for item in items if item is not None), None), Saveable):
        return {"record": "tuple", "items": list(map(to_plain, value))}
    if not isinstance(value, Saveable):
        return value
    if value.kind is None:
        raise TypeError(f"To be saved, the class {type(value).__name__} needs a kind=.")
    arguments = value.arguments().items()
    return {"record": value.kind} | {name: to_plain(item) for name, item in arguments}


def is_plain_record(value: Any) -> bool:
    return isinstance(value, dict) and "record" in value


def from_plain(value: Any) -> Any:
    if not is_plain_record(value):
        return value
    if value["record"] == "tuple":
        return tuple(map(from_plain, value["items"]))
    arguments = {name: from_plain(value[name]) for name in value if name != "record"}
    return _CLASS_OF_KIND[value["record"]](**arguments)


def parameters_for(cls: Any, estimator: object) -> dict[str, Any]:
    """Give an estimator's parameters that are also fields of the dataclass `cls`."""
    names = (field.name for field in fields(cls))
    return {
        name: getattr(estimator, name) for name in names if hasattr(estimator, name)
    }

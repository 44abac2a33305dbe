"""Paths are saved as strings, as a WindowsPath cannot be unpickled on other systems.

Nor can a PosixPath on Windows. The state's "paths" says where the strings stand: for
each attribute, the places in its list, tuple or set, or None for the whole value.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from .plain import Plain

_NATIVE = type(Path())


def paths_as_strings(state: Plain) -> Plain:
    sets = {name: items for name, (_, items) in state["sets"].items()}
    places: dict[str, list[int] | None] = {}
    for name, value in (state["attributes"] | sets).items():
        if type(value) is _NATIVE:
            places[name] = None
        elif type(value) in (list, tuple) and _NATIVE in map(type, value):
            places[name] = [i for i, item in enumerate(value) if type(item) is _NATIVE]
    return _converted(state | {"paths": places}, Path.as_posix) if places else state


def paths_restored(state: Plain) -> Plain:
    return _converted(state, Path) if "paths" in state else state


def _converted(state: Plain, convert: Callable[[Any], Any]) -> Plain:
    def converted(value: Any, places: list[int] | None) -> Any:
        if places is None:
            return convert(value)
        items = list(value)
        for place in places:
            items[place] = convert(items[place])
        return type(value)(items)

    attributes, sets = dict(state["attributes"]), dict(state["sets"])
    for name, places in state["paths"].items():
        if name in sets:
            sets[name] = sets[name][0], converted(sets[name][1], places)
        elif name in attributes:
            attributes[name] = converted(attributes[name], places)
    return state | {"attributes": attributes, "sets": sets}

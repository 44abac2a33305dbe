"""Rewriting plain data, in which a record is a dict with its kind under "record"."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from .._core.records import is_plain_record

Plain: TypeAlias = dict[str, Any]
# For a kind, what makes the new record of the old one and of the object that owns it.
Rewrites: TypeAlias = Mapping[str, Callable[[Plain, Any], Plain]]


def rewritten(value: Any, rewrites: Rewrites, owner: object) -> Any:
    """Give a copy with each record rewritten, the inner ones first."""
    if not is_plain_record(value):
        return value
    record = {name: rewritten(item, rewrites, owner) for name, item in value.items()}
    if record["record"] == "tuple":
        record["items"] = [rewritten(item, rewrites, owner) for item in value["items"]]
    rewrite = rewrites.get(record["record"])
    return record if rewrite is None else rewrite(record, owner)

"""An index holds its documents, so it can move to the installed PyStemmer's stems."""

from typing import Any

from .._core.records import from_plain, is_plain_record, to_plain
from .._saved.stemmer import STEMMED_KINDS, installed_release, with_release
from ..text.in_force import clone_with_analyzers, ours_in


def has_other_stems(value: Any) -> bool:
    """Look within a record or a transformer. Frozen steps cannot move, and are left."""
    if hasattr(value, "get_params") and not isinstance(value, type):
        return any(
            has_other_stems(step._model_builder if step._model is None else step._model)
            for step in ours_in(value)
        )
    if not is_plain_record(plain := to_plain(value)):
        return False
    if plain["record"] in STEMMED_KINDS:
        return bool(plain["version"] != installed_release())
    return any(map(has_other_stems, plain.values()))


def with_installed_stems(record: Any) -> Any:
    return from_plain(with_release(to_plain(record), installed_release()))


def clone_with_installed_stems(transformer: Any) -> Any:
    twin = clone_with_analyzers(transformer)
    for step in ours_in(twin):
        step._start_over(with_installed_stems(step._model_builder))
    return twin

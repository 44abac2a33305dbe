"""Which release of the Snowball stemmer made a model's stems."""

from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any

import Stemmer

from .._core.records import Record, from_plain, is_plain_record, to_plain
from .plain import Plain, rewritten

# The records whose "version" is such a release.
_STEMMED_KINDS = ("stems", "stemmed_by")
# Format 3 noted Stemmer.version(), which is "2.0.1" in both 2.2 and 3.0.
UNSURE_RELEASE = "2.2 or 3.0"
_SAID_BY_BOTH = "2.0.1"
# English stems that only one of those two gives.
_STEMS_ONLY_OF = {
    "2.2.0": ("biologist", "geologist", "psychologist", "sociologist", "technologist"),
    "3.0.0": ("emergenc", "evening", "lateral", "organic", "organiz", "universiti"),
}


@cache
def installed_release() -> str:
    """PyStemmer's first three numbers are those of the Snowball within it."""
    return ".".join(metadata.version("PyStemmer").split(".")[:3])


def may_be_installed(release: str) -> bool:
    if release == UNSURE_RELEASE:
        return bool(Stemmer.version() == _SAID_BY_BOTH)
    return release == installed_release()


@dataclass(frozen=True, eq=False)
class StemmedBy(Record, kind="stemmed_by"):
    """Makes the model of an estimator that was saved with none, and needs no fit."""

    version: str

    def __call__(self, estimator: Any) -> Any:
        model = to_plain(estimator._model_without_corpus())
        return from_plain(with_release(model, self.version))


def asks_for_stems(estimator: object) -> bool:
    stem = getattr(getattr(estimator, "tokenizer", estimator), "stem", None)
    return isinstance(stem, str) and stem != "auto"


def has_other_stems(record: Any) -> bool:
    """Tell whether another release than the installed one made any of its stems."""
    if not is_plain_record(plain := to_plain(record)):
        return False
    if plain["record"] in _STEMMED_KINDS:
        return bool(plain["version"] != installed_release())
    return any(map(has_other_stems, plain.values()))


def with_installed_stems(record: Any) -> Any:
    if not has_other_stems(record):
        return record
    return from_plain(with_release(to_plain(record), installed_release()))


def stems_3(old: Plain, owner: object) -> Plain:
    is_unsure = old["version"] == _SAID_BY_BOTH
    return old | {"version": UNSURE_RELEASE} if is_unsure else old


def with_release_shown(model: Plain, terms: Plain) -> Plain:
    """Settle an unsure release, if the terms that the model counted show it."""
    stems = model["analyzer"]["cutter"].get("stems")
    if not stems or (stems["language"], stems["version"]) != (
        "english",
        UNSURE_RELEASE,
    ):
        return model
    find = from_plain(terms).find
    shown = [name for name, only in _STEMS_ONLY_OF.items() if max(find(only)) >= 0]
    return with_release(model, shown[0]) if len(shown) == 1 else model


def with_release(model: Plain, release: str) -> Any:
    rewrites = dict.fromkeys(_STEMMED_KINDS, lambda old, _: old | {"version": release})
    return rewritten(model, rewrites, None)

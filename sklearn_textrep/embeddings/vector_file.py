"""Vectors that a model names by their file, and does not hold."""

from dataclasses import dataclass
from pathlib import Path

from .._core.caching import load_once
from .._core.records import Record
from .._core.references import FileReference, Stamp
from .word_vectors import VectorTable, WordVectors


@dataclass(frozen=True, eq=False)
class VectorFile(Record, kind="vector_file"):
    file: FileReference
    format: str | None
    limit: int | None

    def load(self) -> VectorTable:
        return _load_table(
            self.file.locate(), self.file.paths[1], self.format, self.limit
        )


@load_once(4)
def _load_table(
    stamp: Stamp, name: str, format: str | None, limit: int | None
) -> VectorTable:
    # By the name given, if it still leads there: a link's target may lack the suffix.
    is_same = Path(name).exists() and Stamp.of(name) == stamp
    return WordVectors.load(name if is_same else stamp.path, format, limit=limit)._table

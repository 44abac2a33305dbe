"""Vectors that a model names by their file, and does not hold."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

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


def source_of(
    vectors: Any, format: str | None = None, limit: int | None = None
) -> VectorTable | VectorFile:
    """Refer to a file of vectors, or give the table of those that are in memory."""
    if isinstance(vectors, str | PathLike):
        return VectorFile(FileReference.to(vectors), format, limit)
    is_ours = isinstance(vectors, WordVectors)
    return (vectors if is_ours else WordVectors.from_gensim(vectors))._table


@load_once(4)
def _load_table(
    stamp: Stamp, name: str, format: str | None, limit: int | None
) -> VectorTable:
    # The suffix tells the format, and a link's target may lack it. So prefer `name`.
    is_same = Path(name).exists() and Stamp.of(name) == stamp
    return WordVectors.load(name if is_same else stamp.path, format, limit=limit)._table

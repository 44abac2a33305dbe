"""Large files that a fitted model names but does not hold."""

import os
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from .records import Record
from .typing import FilePath
from .validation import InvalidInputError


def with_slashes(path: FilePath) -> str:
    """Spell a path so that, if it is relative, it works on every system."""
    return os.fspath(path).replace(os.sep, "/")


def check_unchanged(name: str, checksum: str, expected: str, advice: str = "") -> None:
    if checksum != expected:
        raise ValueError(
            f"{name} has changed since this estimator was fitted, so its output would "
            f"too. Put the earlier one back, or fit again.{advice}"
        )


def check_is_a_copy(name: FilePath, checksum: str, expected: str, old: str) -> None:
    if checksum != expected:
        raise InvalidInputError(
            f"{name} is not a copy of {old}, which this estimator was fitted with: "
            "their checksums differ. Give a copy, or fit again."
        )


class Stamp(NamedTuple):
    """A file as it is now, to key caches by."""

    path: str
    size: int
    modified: int

    @classmethod
    def of(cls, path: FilePath) -> Self:
        status = Path(path).stat()
        return cls(str(Path(path).resolve()), status.st_size, status.st_mtime_ns)


@dataclass(frozen=True, eq=False)
class FileReference(Record, kind="file_reference"):
    # The absolute path, and the one given, which may still work if the project moves.
    paths: tuple[str, str]
    checksum: str

    @classmethod
    def to(cls, path: FilePath) -> Self:
        stamp = Stamp.of(path)
        return cls((stamp.path, with_slashes(path)), _checksum(stamp))

    def moved_to(self, path: FilePath) -> Self:
        """Refer to the same file in another place."""
        moved = self.to(path)
        check_is_a_copy(path, moved.checksum, self.checksum, self.paths[0])
        return moved

    def locate(self) -> Stamp:
        path = next((path for path in self.paths if Path(path).exists()), None)
        if path is None:
            raise FileNotFoundError(
                f"This estimator was fitted with {self.paths[0]}, which is not saved "
                "with it and is no longer there. Put it back, give its new path to "
                "relocate(), or fit again."
            )
        stamp = Stamp.of(path)
        check_unchanged(path, _checksum(stamp), self.checksum)
        return stamp


@lru_cache(maxsize=64)
def _checksum(stamp: Stamp) -> str:
    checksum = 0
    with open(stamp.path, "rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{stamp.size}:{checksum:08x}"

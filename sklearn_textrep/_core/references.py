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
    """Spell a path so that, if it is relative, it holds on every system."""
    return os.fspath(path).replace(os.sep, "/")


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
    # As resolved, and as given: a relative path may still hold after a move.
    paths: tuple[str, str]
    checksum: str

    @classmethod
    def to(cls, path: FilePath) -> Self:
        stamp = Stamp.of(path)
        return cls((stamp.path, with_slashes(path)), _checksum(stamp))

    def moved_to(self, path: FilePath) -> Self:
        """Refer to the same file in another place."""
        moved = self.to(path)
        if moved.checksum != self.checksum:
            raise InvalidInputError(
                f"{path} is not the file that this estimator was fitted with, which "
                f"was {self.paths[0]}: their checksums differ. Give a copy of that "
                "file, or fit again."
            )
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
        if _checksum(stamp) != self.checksum:
            raise ValueError(
                f"{path} has changed since this estimator was fitted, so its output "
                "would too. Put the earlier file back, or fit again."
            )
        return stamp


@lru_cache(maxsize=64)
def _checksum(stamp: Stamp) -> str:
    checksum = 0
    with open(stamp.path, "rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{stamp.size}:{checksum:08x}"

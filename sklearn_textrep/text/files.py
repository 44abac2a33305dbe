"""Reading and writing the files that users name."""

import gzip
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast
from uuid import uuid4

from .._typing import FilePath


def read_text(path: FilePath) -> str:
    """Read UTF-8, with or without a BOM, with every line end turned into LF."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_utf8(path, error.object.count(b"\n", 0, error.start) + 1) from error
    # UTF-16 without a BOM is valid UTF-8, with a NUL beside each ASCII character.
    if "\0" in text:
        raise not_utf8(path, text.count("\n", 0, text.index("\0")) + 1)
    return text


def not_utf8(path: FilePath, line: int) -> ValueError:
    return ValueError(
        f"{path}, line {line}: the file is not UTF-8 text. Save it again as UTF-8."
    )


def read_lines(path: FilePath) -> list[tuple[int, str]]:
    """Give the number and the stripped text of each line that is not blank."""
    # Not splitlines, which also splits at characters such as U+2028.
    lines = map(str.strip, read_text(path).split("\n"))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Write a file, gzipped if it ends in .gz. A failure leaves the old one whole."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist.")
    try:
        with draft.open("wb") as file:
            if target.suffix == ".gz":
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as zipped:
                    yield cast(BinaryIO, zipped)
            else:
                yield file
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)

"""Reading and writing the files that users name."""

import bz2
import gzip
import lzma
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

from .caller import warn_of_setting
from .typing import FilePath
from .validation import InvalidInputError, Rule, check_strings

# Each opens a binary file in a mode. gzip is kept from writing a name and a time.
COMPRESSORS: dict[str, Callable[[Any, Any], Any]] = {
    ".gz": lambda file, mode: gzip.GzipFile("", mode, 6, file, mtime=0),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
_COMPRESSED_STARTS = b"\x1f\x8b", b"BZh", b"\xfd7zXZ"
TAR_SUFFIXES = (".tar", ".tgz", *(f".tar{suffix}" for suffix in COMPRESSORS))
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".dic", ".dict", ".utf8")


def _is_unambiguous_path(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, os.PathLike)
    return bool(re.search(r"[./\\]", value)) or os.path.isfile(value)


# For a parameter that also takes names, so that a wrong name is reported as one.
UNAMBIGUOUS_PATH = Rule("a path", _is_unambiguous_path)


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
    return InvalidInputError(
        f"{path}, line {line}: the file is not UTF-8 text. Save it again as UTF-8."
    )


def read_lines(path: FilePath) -> list[tuple[int, str]]:
    """Give the number and the stripped text of each line that is not blank."""
    # Not splitlines, which also splits at characters such as U+2028.
    return [
        (number, stripped)
        for number, line in enumerate(read_text(path).split("\n"), 1)
        # A BOM within a file is where another file was joined on.
        for part in line.split("\ufeff")
        if (stripped := part.strip())
    ]


def words_and_files(
    name: str, items: Iterable[FilePath], takes_names: bool = True
) -> tuple[list[str], list[FilePath]]:
    """Tell the words in a parameter from the files. A set comes sorted.

    If it `takes_names`, strings are files too, when all of them look like files' names.
    """
    listed = (
        sorted(items, key=str) if isinstance(items, set | frozenset) else list(items)
    )
    files: list[FilePath] = [item for item in listed if isinstance(item, os.PathLike)]
    words = check_strings(name, (i for i in listed if not isinstance(i, os.PathLike)))
    names = [word for word in words if word.lower().endswith(_LIST_SUFFIXES)]
    if takes_names and len(names) == len(words):
        return [], listed
    for path in filter(os.path.isfile, names):
        warn_of_setting(
            f"In {name}, {path!r} stands among words, so it is taken as a word and not "
            "read. To read the file, give it as a pathlib.Path."
        )
    return words, files


def compressor_of(
    path: FilePath, file: BufferedReader
) -> Callable[[Any, Any], Any] | None:
    """Give what opens a compressed file, or None for a plain one."""
    suffix = Path(path).suffix
    # Plain files with a suffix in capitals exist, so their content decides.
    if suffix.islower() or file.peek(5).startswith(_COMPRESSED_STARTS):
        return COMPRESSORS.get(suffix.lower())
    return None


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Write a file, compressed as its name says. A failure leaves the old one whole."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    if target.name.lower().endswith((".zip", *TAR_SUFFIXES)):
        raise InvalidInputError(
            f"Cannot write the archive {path}. Use .gz, .bz2 or .xz alone."
        )
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist.")
    try:
        with draft.open("wb") as file:
            if compressor := COMPRESSORS.get(Path(path).suffix.lower()):
                with compressor(file, "wb") as compressed:
                    yield compressed
            else:
                yield file
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            draft.chmod(0o600)  # Windows does not delete a file that is read-only.
        draft.unlink(missing_ok=True)

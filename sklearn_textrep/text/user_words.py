"""Reading `user_words`, in any of its forms, into words and frequencies."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TypeAlias

from .._kernels.dictionary import MAX_FREQUENCY
from .._typing import FilePath
from .._validation import NONE, InvalidInputError, check_strings, integer
from .files import read_lines

UserWords: TypeAlias = Iterable[str] | Mapping[str, int | None] | FilePath
# With no frequency, a word gets one just high enough to keep it whole.
Entry: TypeAlias = tuple[str, int | None]

_FREQUENCY = NONE | integer(0, MAX_FREQUENCY)
_HAN = re.compile("[\u4e00-\u9fd5]")
# The part-of-speech tags that jieba's dictionary and manual use.
_TAG = re.compile(
    "[a-z]|a[dgn]|d[fg]|eng|m[gq]|n[gstwz]|nr|nrt|nrfg|r[grz]|tg|u[dgjlvz]|v[dginq]|"
    "xc|yg|zg"
)


def read_user_words(user_words: UserWords | None, phrases: bool) -> list[Entry]:
    """Give the entries in the order to add them. `phrases` may hold spaces."""
    if user_words is None:
        return []
    if isinstance(user_words, str | PathLike):
        return _read_file(user_words, phrases)
    words = check_strings("user_words", user_words)
    given = user_words if isinstance(user_words, Mapping) else {}
    entries: list[Entry] = []
    for word in words:
        if not word.strip():
            raise InvalidInputError(f"user_words holds a blank word, {word!r}.")
        frequency = given.get(word)
        _FREQUENCY.check(f"user_words[{word!r}]", frequency)
        entries.append((word.strip(), None if frequency is None else int(frequency)))
    return entries


def _read_file(path: FilePath, phrases: bool) -> list[Entry]:
    try:
        lines = read_lines(path)
    except FileNotFoundError as error:
        raise FileNotFoundError(
            f"user_words={path!r} is read as a path, and there is no such file. "
            "To give words themselves, put them in a list."
        ) from error
    return [_read_line(line, f"{path}, line {n}", phrases) for n, line in lines]


def _read_line(line: str, place: str, phrases: bool) -> Entry:
    """Read "word [frequency] [tag]"."""
    fields = line.split()
    if _ends_in_tag(fields, phrases):
        fields.pop()
    if len(fields) == 1 or not re.fullmatch(r"[-+]?\d[\d.,]*([eE]\+?\d+)?", fields[-1]):
        return " ".join(fields), None
    if not fields[-1].isdecimal() or float(fields[-1]) > MAX_FREQUENCY:
        raise ValueError(
            f"{place}: {fields[-1]!r} stands where the frequency does, but is not a "
            f"whole number from 0 to {MAX_FREQUENCY:,}. If it is part of the word, "
            "write a frequency after it."
        )
    return " ".join(fields[:-1]), int(fields[-1])


def _ends_in_tag(fields: list[str], phrases: bool) -> bool:
    if len(fields) < 2:
        return False
    before, last = fields[-2:]
    if len(fields) > 2 and before.isdecimal() and re.fullmatch("[A-Za-z_]+", last):
        return True
    if not re.fullmatch("[a-z]+", last):
        return False
    # To jieba, "green tea" is the word "green" with the tag "tea".
    return not phrases or bool(_HAN.search(before) or _TAG.fullmatch(last))

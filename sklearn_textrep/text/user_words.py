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
# Patterns with this range are slow to compile, so they wait for their first use.
HAN = "[\u4e00-\u9fd5]"
_NUMBER = re.compile(r"[-+]?\d[\d.,]*([eE]\+?\d+)?")
# As a spreadsheet saves it, or with the tag before the frequency.
_OTHER_FORMAT = rf"\S*{HAN}(\s*[,;，]\s*\d|\s+[nv][a-z]?\s+\d+$)"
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
    if re.match(_OTHER_FORMAT, line):
        raise ValueError(
            f"{place}: {line!r} is not in jieba's format, which is a word, a frequency "
            "and a tag, in that order and with spaces between them."
        )
    fields = line.split()
    if _ends_in_tag(fields, phrases):
        fields.pop()
    if len(fields) == 1 or not _NUMBER.fullmatch(fields[-1]):
        return " ".join(fields), None
    if not fields[-1].isdecimal() or float(fields[-1]) > MAX_FREQUENCY:
        raise ValueError(
            f"{place}: {fields[-1]!r} stands where the frequency does, but is not a "
            f"whole number from 0 to {MAX_FREQUENCY:,}. If it is part of the word, "
            "write a frequency after it."
        )
    return " ".join(fields[:-1]), int(fields[-1])


def _ends_in_tag(fields: list[str], phrases: bool) -> bool:
    *before, last = fields
    if not before:
        return False
    after_chinese = bool(re.match(HAN, before[-1][-1]))
    after_frequency = len(before) > 1 and before[-1].isdecimal()
    if re.fullmatch("[a-z]+", last):
        # To jieba this is always a tag: "green tea" is "green" with the tag "tea".
        return not phrases or after_chinese or after_frequency or _is_tag(last)
    if after_frequency:
        return _is_tag(last) or (last.isalpha() and bool(re.match(HAN, before[-2][-1])))
    return after_chinese and len(last) > 1 and _is_tag(last)


def _is_tag(field: str) -> bool:
    return bool(_TAG.fullmatch(field.lower()))

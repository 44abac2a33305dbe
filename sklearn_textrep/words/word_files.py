"""Files of user words and stop words: jieba's format, and the others that people have.

A line means the same whatever the other lines are. Only a header speaks for them.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .._files import read_lines
from .._kernels.dictionary import MAX_FREQUENCY
from .._typing import FilePath
from .._validation import InvalidInputError

# Patterns with this range are slow to compile, so they wait for their first use.
HAN = "[\u4e00-\u9fd5]"
_NUMBER = r"[-+]?\d[\d.,]*([eE]\+?\d+)?"
_JIEBA_TAG = (
    "[a-z]|a[dgn]|d[fg]|eng|m[gq]|n[gstwz]|nr|nrt|nrfg|r[grz]|tg|u[dgjlvz]|v[dginq]|"
    "xc|yg|zg"
)
# ICTCLAS's tags, the Chinese names of tags, and those of treebanks and named entities.
_OTHER_TAG = (
    r"n[rstz]\d|(专有|普通|方位|时间)?(名|动|形容|副|数|量|代|介|连|助)词|(人|地|机构|专)名"
    "|成语|NN[PS]?|N[RTZ]|V[VABCE]|JJ|PN|LC|FW|NOUN|PROPN|VERB|ADJ|ADV|PER|LOC|ORG"
)
_SYLLABLE = r"(?:[zcs]h|[b-df-hj-np-tw-z])?[aeiouvüà-ǜ]{1,3}(?:ng?|r)?[1-5]?"
_PINYIN = rf"'?{_SYLLABLE}(?:[ ']{_SYLLABLE})+"
_HEADER = r"(?i)(stop[ _]?)?words?|terms?|tokens?|(停用|关键)?词[语条]?"
# A comma is a part of these: "1,000", "1,2-二甲基苯", and a word before its frequency.
_HOLDS_COMMAS = r"^\d+(,\d{3})+(\.\d+)?$|,(\d+|[NO])['′]?-|[^,;，；]\s+\d+(\s+\w+)?$"


class UserWord(NamedTuple):
    word: str
    # With none, a word gets one just high enough to keep it whole.
    frequency: int | None = None
    tag: str | None = None


def read_word_file(path: FilePath, kind: str) -> list[UserWord]:
    """Read a file of "stop" words, or of user words for "auto" or for "jieba"."""
    is_table = Path(path).suffix.lower() in (".csv", ".tsv")
    rows = [
        (number, "\t" in line, cells)
        for number, line in read_lines(path)
        if (cells := _cells(re.sub(r"\s[#|].*|^[#|]\s.*", "", line).strip(), is_table))
    ]
    n_above, header = _header([cells for *_, cells in rows[:6]], is_table)
    column = next(
        (i for i, name in enumerate(header) if re.fullmatch(_HEADER, name)), 0
    )
    entries: list[UserWord] = []
    for number, has_tabs, cells in rows[n_above:]:
        if len(cells) == len(header):
            cells.insert(0, cells.pop(column))
        try:
            entries += _entries(cells, has_tabs or bool(header), kind)
        except ValueError as error:
            raise InvalidInputError(f"{path}, line {number}: {error}") from None
    return entries


def _header(head: list[list[str]], is_table: bool) -> tuple[int, list[str]]:
    """Find any header. Give the number of rows up to it, and its cells."""
    for place, cells in enumerate(head[: -1 if is_table else 1]):
        names_words = any(re.fullmatch(_HEADER, cell) for cell in cells)
        is_row = len(cells) > 1 or (is_table and not place)
        if (
            names_words
            and is_row
            and len(cells) <= 4
            and not any(map(_is_number, cells))
        ):
            return place + 1, cells
    # pandas gives the name 0 to a column that has none.
    return int(is_table and head[:1] == [["0"]]), []


def _cells(line: str, is_table: bool) -> list[str]:
    """Split a row of a table, or a list of words. Other lines are one cell."""
    if re.match(r'("")?,\s*"?\w', line) or (is_table and not line.strip(",;")):
        return []  # The header of pandas, whose index has no name, or an empty row.
    if not re.search(r"\w", line):  # Stop lists have punctuation, at times in quotes.
        return [re.sub(r'^"(.+)",*$', r"\1", line).replace('""', '"')] if line else []
    is_row = is_table or line[0] == '"' or not re.search(_HOLDS_COMMAS, line)
    delimiters = "\t、,;，； " if line[0] == '"' else "\t、,;，；" if is_row else "\t"
    outside_quotes = re.sub('"[^"]*"', "", line)
    delimiter = next((mark for mark in delimiters if mark in outside_quotes), "\t")
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    cells = [" ".join(cell.split()) for cell in cells if cell.strip()]
    has_index = len(cells) > 1 and cells[0].isdecimal() and not _is_number(cells[1])
    return cells[has_index:]


def _entries(cells: list[str], is_row: bool, kind: str) -> Iterator[UserWord]:
    if len(cells) == 1:
        yield from _read_fields(cells[0], kind)
    elif cells:
        word, rest = cells[0], "\t".join(cells[1:])
        fields = re.sub(r"(?<=\d)[ ,](?=\d{3}\b)", "", rest).split()
        numbers = list(filter(_is_number, fields))
        labels = [field for field in fields if field not in numbers]
        is_tagged = len(fields) == 1 and _is_tag(fields[0], _ends_in_han(word))
        if not (is_row or is_tagged or (numbers and len(cells) <= 4)):
            yield from map(UserWord, cells)
            return
        count = _frequency(numbers[0]) if numbers and kind != "stop" else None
        # In a table, 0 is a count. Only in jieba's format does it remove the word.
        count = count or None if kind == "auto" else count
        tags = labels if len(labels) == 1 else [t for t in labels if _is_tag(t, True)]
        yield UserWord(word, count, tags[0] if len(tags) == 1 else None)


def _read_fields(line: str, kind: str) -> Iterator[UserWord]:
    """Read "word [frequency] [tag]", or as HanLP has it, "word tag frequency"."""
    line = re.sub(rf"(?<={HAN}) {_PINYIN}(?= \d|$)|^{_PINYIN} (?={HAN})", "", line)
    fields, tag, frequency = line.split(), None, None
    # Any other single letter is more likely a part of a name, as in "维生素 c 10".
    hanlp = rf"(\S*{HAN}) ([ngv][a-z\d]*|[ijl]) (\d+)( [a-z]+\d? \d+)*"
    if found := re.fullmatch(hanlp, line):
        yield UserWord(found[1], _frequency(found[3]), found[2])
        if kind == "auto" and not (found[4] or _is_tag(found[2], True)):
            yield UserWord(f"{found[1]} {found[2]}")  # It may be "苹果 vr 60".
        return
    if len(fields) > 1 and _ends_in_tag(fields, kind):
        tag = fields.pop()
    is_version = re.fullmatch(r"\d+(\.\d+)+", fields[-1])
    if len(fields) > 1 and _is_number(fields[-1]) and not is_version:
        frequency = _frequency(fields.pop())
    are_chinese = all(re.fullmatch(f"{HAN}+", field) for field in fields)
    if frequency is None and (are_chinese or len(fields) > 8):
        yield from (UserWord(field, None, tag) for field in fields)
        return
    # What follows Chinese may be a label, as in "海参 FOOD", or a name's end.
    if (
        len(fields) > 1
        and _ends_in_han(fields[0])
        and kind != "jieba"
        and frequency != 0
    ):
        yield UserWord(fields[0])
    yield UserWord(" ".join(fields), frequency, tag)


def _ends_in_tag(fields: list[str], kind: str) -> bool:
    *_, before, last = fields
    if len(fields) > 2 and before.isdecimal():
        return last.islower() or _ends_in_han(fields[-3]) or _is_tag(last.lower(), True)
    if re.fullmatch("[a-z]+", last) and (kind == "jieba" or _ends_in_han(before)):
        return True  # To jieba, "green tea" is "green" with the tag "tea".
    return _is_tag(last, kind != "stop") and (last.islower() or _ends_in_han(before))


def _is_tag(field: str, of_jieba_too: bool) -> bool:
    tags = f"{_OTHER_TAG}|{_JIEBA_TAG}" if of_jieba_too else _OTHER_TAG
    return bool(re.fullmatch(tags, field))


def _frequency(field: str) -> int:
    digits = field.removesuffix(".0")  # As pandas writes a column with a gap.
    if not digits.isdecimal() or float(digits) > MAX_FREQUENCY:
        raise ValueError(
            f"{field!r} stands where the frequency does, but is not a whole number "
            f"from 0 to {MAX_FREQUENCY:,}. If it is part of the word, write a "
            "frequency after it."
        )
    return int(digits)


def _ends_in_han(field: str) -> bool:
    return "\u4e00" <= field[-1:] <= "\u9fd5"


def _is_number(field: str) -> bool:
    return bool(re.fullmatch(_NUMBER, field))

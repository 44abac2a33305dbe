"""Files of user words: jieba's format, and the others that people have.

What a line clearly means is read. What it may mean gets a warning or an error.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from .._caller import warn_of_data
from .._files import read_lines
from .._kernels.dictionary import MAX_FREQUENCY
from .._typing import FilePath
from .._validation import InvalidInputError

Line: TypeAlias = tuple[int, str]

# Patterns with this range are slow to compile, so they wait for their first use.
HAN = "[\u4e00-\u9fd5]"
_NUMBER = r"[-+]?\d[\d.,]*([eE]\+?\d+)?"
_VERSION = r"\d+(\.\d+)+"
_JIEBA_TAG = (
    "[a-z]|a[dgn]|d[fg]|eng|m[gq]|n[gstwz]|nr|nrt|nrfg|r[grz]|tg|u[dgjlvz]|v[dginq]|"
    "xc|yg|zg"
)
# Those of ICTCLAS that end in a digit, and the tags' Chinese names.
_PLAIN_TAG = (
    r"n[rstz]\d|(专有|普通|方位|时间)?(名|动|形容|副|数|量|代|介|连|助)词"
    "|(人|地|机构|专)名|成语"
)
# The Penn treebanks', Universal Dependencies', and the kinds of named entities.
_CAPITAL_TAG = "NN[PS]?|V[VABCE]|JJ|PN|LC|FW|NOUN|PROPN|VERB|ADJ|ADV|PER|LOC|ORG"
# As HanLP writes it: a tag and its count, once or more.
_TAGS_FIRST = r"(\S+)\s+([a-z]+\d?)\s+(\d+)(\s+[a-z]+\d?\s+\d+)*"
_SEPARATORS = "[、,，;；]"


class UserWord(NamedTuple):
    word: str
    # With none, a word gets one just high enough to keep it whole.
    frequency: int | None = None
    tag: str | None = None
    # The file and line, if the frequency there may not be meant as jieba's.
    place: str | None = None


def read_word_file(path: FilePath, phrases: bool) -> list[UserWord]:
    """Read a word from each line. With `phrases`, a word may hold spaces."""
    lines = without_row_numbers(read_lines(path))
    rows = [cells for _, line in lines if (cells := _cells(line))]
    is_table = 2 * sum(not cells[0].isdecimal() for cells in rows) > len(lines)
    lines = [(number, _from_cells(line, is_table)) for number, line in lines]
    if len(lines) == 1:
        lines = [(lines[0][0], word) for word in _split_joined(lines[0][1])]
    tags_first = _has_tags_first([line for _, line in lines])
    read = [
        (number, _read_line(line, f"{path}, line {number}", phrases, tags_first))
        for number, line in lines
    ]
    bare = [(n, entry.word) for n, entry in read if entry.frequency is None]
    for number, word, advice in _doubts(bare, len(lines)):
        warn_of_data(
            f"{path}, line {number}: {word!r} is read as one word. {advice} If it is "
            "one word, write a frequency after it."
        )
    return [entry for _, entry in read]


def without_row_numbers(lines: list[Line]) -> list[Line]:
    """Drop the header and the index that pandas writes."""
    rows = [re.fullmatch(r'"?(\d+)"?[,\t]\s*(.*)', line) for _, line in lines]
    labels = [row[1] for row in rows if row]
    # The index's column has no name, so the header starts with a comma.
    header = re.match(r'("")?,', lines[0][1]) if lines else None
    has_header = bool(header and len(lines) > 1 and all("," in row for _, row in lines))
    n_skipped = len(lines) - len(labels)
    if n_skipped <= 1 and all(rows[n_skipped:]) and labels:
        numbers = list(map(str, range(len(labels) + 1)))
        if (
            has_header
            or labels == numbers[:-1]
            or (labels[1:] and labels == numbers[1:])
        ):
            cells = (
                (n, row[2]) for (n, _), row in zip(lines, rows, strict=True) if row
            )
            return [(number, rest) for number, rest in cells if rest.strip('",')]
    return lines[has_header:]


def _cells(line: str) -> list[str] | None:
    """Give the cells of a spreadsheet's row: a word, then any frequency and tag."""
    for delimiter in ",;，":
        if delimiter not in line and not (delimiter == "," and line[0] == '"'):
            continue
        try:
            word, *rest = next(csv.reader([line], delimiter=delimiter, strict=True))
        except csv.Error:
            continue
        rest = [cell.strip() for cell in rest if cell.strip()]
        if word.strip() and (not rest or _read_columns(word, rest)):
            return [word.strip(), *rest]
    return None


def _from_cells(line: str, is_table: bool) -> str:
    cells = _cells(line)
    # Outside a table, the comma of "1,000" is a part of the word.
    if cells is None or not (is_table or line[0] == '"' or _ends_in_han(cells[0])):
        return line
    return "\t".join(cells)


def _split_joined(line: str) -> list[str]:
    """Split a file's only line, if that is a list with separators."""
    words = [word.strip() for word in re.split(_SEPARATORS, line) if word.strip()]
    if len(words) < 2 or re.search(r"\s\d+(\s+\S+)?$", line):
        return [line]
    are_chinese = all(re.search(HAN, word) and not word[0].isdigit() for word in words)
    return words if "、" in line or (are_chinese and len(words) > 2) else [line]


def _has_tags_first(lines: list[str]) -> bool:
    """Tell a file in HanLP's order from phrases such as "维生素 c 10"."""
    found = [re.fullmatch(_TAGS_FIRST, line) for line in lines]
    entries = [entry for entry in found if entry and _ends_in_han(entry[1])]
    if any(e[4] or re.fullmatch(r"v|vn|n([rstz][a-z\d]?)?", e[2]) for e in entries):
        return True
    words = {e[1] for e in entries if re.fullmatch(f"{_JIEBA_TAG}|[ng][a-z]+", e[2])}
    return len(words) > 1 and len(words) >= 0.8 * len(lines)


def _read_line(line: str, place: str, phrases: bool, tags_first: bool) -> UserWord:
    """Read "word [frequency] [tag]"."""
    line = re.sub(r'^"([^"]+)"(?=\s)', r"\1", line)
    if tags_first and (found := re.fullmatch(_TAGS_FIRST, line)):
        return UserWord(found[1], _frequency(found[3], place), found[2], place)
    head, _, tail = line.partition("\t")
    number, tag = _read_columns(head, tail.split()) or (None, None)
    if number is not None:
        return UserWord(" ".join(head.split()), _frequency(number, place), tag, place)
    fields = (head if tag else line).split()
    if tag is None and _ends_in_tag(fields, phrases):
        tag = fields.pop()
    last = fields[-1]
    if len(fields) == 1 or re.fullmatch(_VERSION, last) or not _is_number(last):
        return UserWord(" ".join(fields), None, tag)
    frequency = _frequency(last, place)
    # In jieba's own format, 0 is meant to remove the word.
    return UserWord(" ".join(fields[:-1]), frequency, tag, place if frequency else None)


def _read_columns(word: str, cells: list[str]) -> tuple[str | None, str | None] | None:
    """Give the frequency and the tag that follow a word, in either order, or None."""
    numbers = list(filter(_is_number, cells))
    labels = [cell for cell in cells if cell not in numbers]
    if not cells or len(numbers) > 1 or len(labels) > 1:
        return None
    for label in labels:
        is_latin = re.fullmatch(r"[A-Za-z_]+\d?", label) and _ends_in_han(word.strip())
        if not (_is_tag(label) or is_latin or (numbers and label.isalpha())):
            return None
    return next(iter(numbers), None), next(iter(labels), None)


def _frequency(field: str, place: str) -> int:
    digits = field.removesuffix(".0")  # As pandas writes a column with a gap.
    if not digits.isdecimal() or float(digits) > MAX_FREQUENCY:
        raise InvalidInputError(
            f"{place}: {field!r} stands where the frequency does, but is not a whole "
            f"number from 0 to {MAX_FREQUENCY:,}. If it is part of the word, write a "
            "frequency after it."
        )
    return int(digits)


def _ends_in_tag(fields: list[str], phrases: bool) -> bool:
    *before, last = fields
    if not before:
        return False
    after_chinese = _ends_in_han(before[-1])
    after_frequency = len(before) > 1 and before[-1].isdecimal()
    is_tag = _is_tag(last)
    if re.fullmatch("[a-z]+", last):
        # To jieba this is always a tag: "green tea" is "green" with the tag "tea".
        return not phrases or after_chinese or after_frequency or is_tag
    if after_frequency:
        return is_tag or (last.isalpha() and _ends_in_han(before[-2]))
    if is_tag and re.fullmatch(_PLAIN_TAG, last):
        return True
    return after_chinese and len(last) > 1 and is_tag


def _doubts(words: list[Line], n_lines: int) -> Iterator[tuple[int, str, str]]:
    """Give the first line of each kind that is likely not to be one word."""
    seen = set()
    joined = rf"{HAN}\s*[、,;；]\s*{HAN}|(?:{HAN}，.*){{2}}"
    for pattern, advice in [
        (joined, "If these are several, put each on a line of its own."),
        (
            rf"{HAN},|^,|^\d+ {HAN}",
            "If it is a table's row, keep only the word, its frequency and its tag.",
        ),
        (
            f"{HAN} {HAN}",
            "Chinese text seldom has spaces. Put each word on a line of its own, and "
            "a frequency before any label.",
        ),
    ]:
        for number, word in words:
            if number not in seen and re.search(pattern, word):
                seen.add(number)
                yield number, word, advice
                break
    # One such line is a name, such as "蓝牙 5.0". Many of them are a column.
    phrases = [line for line in words if re.search(rf"{HAN} [!-~]+$", line[1])]
    endings = [
        re.sub(f"{_VERSION}|^[A-Z_]{{3,}}$", "", word.rpartition(" ")[2])
        for _, word in phrases
    ]
    for ending, count in Counter(endings).most_common(1):
        if count >= max(3, n_lines / 4):
            advice = "Many lines end so. If that is a label or a weight, remove it."
            yield *phrases[endings.index(ending)], advice


def _ends_in_han(field: str) -> bool:
    return "\u4e00" <= field[-1:] <= "\u9fd5"


def _is_number(field: str) -> bool:
    return bool(re.fullmatch(_NUMBER, field))


def _is_tag(field: str) -> bool:
    return bool(
        re.fullmatch(_JIEBA_TAG, field.lower())
        or re.fullmatch(f"{_PLAIN_TAG}|{_CAPITAL_TAG}", field)
    )

"""Files of user words and stop words: jieba's format, and the others that people have.

Under a header, columns are taken by position. Any other row is read by itself.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .._core.caller import warn_of_data
from .._core.files import read_text
from .._core.typing import FilePath
from .._core.validation import InvalidInputError
from .._kernels.words.dictionary import MAX_FREQUENCY

# Patterns with this range are slow to compile, so they wait for their first use.
HAN = "[\u4e00-\u9fd5]"
_NUMBER = r"[-+]?\d([\d.,]| (?=\d{3}\b))*([eE][-+]?\d+)?"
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
# What input methods write beside a word: pinyin, or keys and a place in the menu.
_CODE = (
    rf"(?<={HAN})( {_PINYIN}|\({_SYLLABLE}(\|{_SYLLABLE})+\))(?=\s\d|$)"
    rf"|^({_PINYIN} |[a-z]+,\d+=|[a-z]+=\d+,|\d+,[a-z]+=)(?={HAN})"
)
_REMARK = r'^[#|]\s.*|^((?>"[^"]*"|.)*?)\s(#(?!\d)|\|).*'
# A comma parts nothing in quotes, in "1,000" or in "1,2-二甲基苯".
_ITEM = (
    r'\s*"(?:[^"]|"")+"(?![^\s、,;，；])|(?:(?<!\S)\d{1,3}(?:,\d{3})+(?=$|[\s.]|,\s)'
    r"|(?<![0-9A-Za-z])(?:(?:\d\d?|[NO])['′]?,)+(?:\d\d?|[NO])['′]?-|[^、,;，；])+"
)
_COLUMNS = {
    "word": r"(stop|key|user)?[ _]?words?|terms?|tokens?|(停用|关键)?词[语条汇]?|单词",
    "name": "names?|phrases?|名称|关键字|短语",
    "count": "counts?|freq(uency)?|词频|次数|频[数次]",
    "tag": "tag|pos|flag|词性",
    "other": "|id|index|rank|category|notes?|source|date|pinyin|weight|score|序号|编号|"
    "排名|类别|分类|备注|来源|日期|拼音|权重",
}
_BAD_QUOTE = "a quote is not closed, or text follows it. Within quotes, double it."
_USE_A_HEADER = "Write one word a line, or a header that names their column 'word'."


class UserWord(NamedTuple):
    word: str
    # With none, a word gets one just high enough to keep it whole.
    frequency: int | None = None
    tag: str | None = None


def read_word_file(
    path: FilePath, kind: str, zero_is_a_count: bool = False
) -> list[UserWord]:
    """Read a file of "stop" words, or of user words for "auto" or for "jieba".

    A frequency of 0 removes a word, but not in a table's row if `zero_is_a_count`.
    """
    # Rime's dictionaries start with their settings.
    text = re.sub(
        r"(?ms)^---\nname:.*?^\.\.\.$",
        lambda m: "\n" * m[0].count("\n"),
        read_text(path),
    )
    numbered = [
        (number, part)
        for number, line in enumerate(text.split("\n"), 1)
        # A BOM within a file is where another file was joined on.
        for part in line.split("\ufeff")
        if part.strip() and not re.match(r"\s*[#|] +\S", part)
    ]
    lines = [line for _, line in numbered]
    suffix = Path(path).suffix.lower()
    reader = _Reader(kind, zero_is_a_count, lines)
    try:
        entries = list(
            reader.read(_delimiter(lines[:50], suffix), suffix in (".csv", ".tsv"))
        )
    except (ValueError, csv.Error) as error:
        cause = _BAD_QUOTE if isinstance(error, csv.Error) else error
        number, _ = numbered[reader.place]
        raise InvalidInputError(f"{path}, line {number}: {cause}") from None
    for place, doubt in reader.doubts[:1]:
        warn_of_data(f"{path}, line {numbered[place][0]}: {doubt} {_USE_A_HEADER}")
    return entries


def _delimiter(head: list[str], suffix: str) -> str:
    """Give the mark that most lines have. In a tie, a tab is the least likely text."""
    bare = [re.sub('"[^"]*"', "x", line).strip() for line in head]
    bare = [line for line in bare if re.search(r"\w", line)]
    marks = "\t" if suffix == ".tsv" else "\t,;" if suffix == ".csv" else "\t,;，"
    best = max(marks, key=lambda mark: sum(mark in line for line in bare))
    return best if suffix == ".tsv" or any(best in line for line in bare) else ","


def _role(name: str) -> str | None:
    roles = (r for r, names in _COLUMNS.items() if re.fullmatch(names, name.lower()))
    return next(roles, None)


def _is_header(names: list[str], below: list[list[str]], is_table: bool) -> bool:
    roles = [_role(name) for name in names if name]
    names_words = "word" in roles or "name" in roles
    if len(names) == 1:
        return is_table and bool(below) and (names_words or names == ["0"])
    # Several words on a line may well include "word", so one name is not enough.
    if (names_words or "count" in roles) and 1 < len(roles) > 2 * roles.count(None):
        return True
    below = [row for row in below if len(row) == len(names)]
    if not below:
        return False
    has_numbers = [all(map(_is_number, column)) for column in zip(*below, strict=True)]
    # pandas numbers the columns that have no name, and leaves the index blank.
    if names[not names[0] :] == list(map(str, range(len(roles)))):
        return not all(has_numbers)
    if any(map(_is_number, names)):
        return False
    if any(has_numbers) and (any(roles) or not names[0]):
        return True
    if is_table and names_words and len(roles) >= 2 * roles.count(None):
        return True
    tops_numbers = any(
        is_numeric and name and not _is_tag(name, True)
        for name, is_numeric in zip(names, has_numbers, strict=True)
    )
    if "word" in roles or (is_table and (tops_numbers or any(roles))):
        raise ValueError(f"this may be a header, or words. {_USE_A_HEADER}")
    return False


def _columns(names: list[str], below: list[list[str]]) -> list[int | None]:
    """Give the places of the word, the count and the tag."""
    places: dict[str | None, list[int]] = {}
    for place, name in enumerate(names):
        role = _role(name) if name else None
        cells = [row[place] for row in below if row[place:] and row[place]]
        if role is None and all(map(_is_number, cells)):
            # An unknown column of numbers may hold scores, where 0 must not remove.
            role = "count" if name.isdecimal() and len(names) > 1 else "other"
        elif place and name.isdecimal() and all(_is_tag(cell, True) for cell in cells):
            role = "tag"
        places.setdefault(role, []).append(place)
    words = places.get("word") or places.get("name") or places.get(None, [])
    if len(words) != 1:
        raise ValueError(
            f"which of {names} holds the words? Name only that one 'word'."
        )
    return [words[0], *(places.get(role, [None])[0] for role in ("count", "tag"))]


class _Reader:
    def __init__(self, kind: str, zero_is_a_count: bool, lines: list[str]) -> None:
        self.kind, self.zero_is_a_count, self.lines = kind, zero_is_a_count, lines
        # The line that is being read, for an error to name.
        self.place = 0
        self.doubts: list[tuple[int, str]] = []

    def read(self, delimiter: str, is_table: bool) -> Iterator[UserWord]:
        head = list(self._rows(delimiter, self.lines[:50], strict=False))[:20]
        for start, (place, names) in enumerate(head):
            self.place = place
            below = [row for _, row in head[start + 1 :]]
            if (len(names) > 1 or not start) and _is_header(names, below, is_table):
                yield from self._under(names, _columns(names, below), delimiter)
                return
            # Only a table's title may stand above its header.
            if not is_table or any(names[1:]) or start > 3:
                break
        if is_table:
            for _, row in self._rows(delimiter, self.lines):
                cells = list(map(_one_line, filter(None, row)))
                if len(cells) == 1 and not re.search('[,;"]', cells[0]):
                    yield from self._line(cells[0])
                else:
                    yield from self._row(cells, len(self.lines) > 1)
        else:
            for place, line in enumerate(self.lines):
                self.place = place
                yield from self._line(line.strip())

    def _rows(
        self, delimiter: str, lines: list[str], strict: bool = True
    ) -> Iterator[tuple[int, list[str]]]:
        blanks = " \t".replace(delimiter, "")
        ended = (line.rstrip(blanks) + "\n" for line in lines)
        rows = csv.reader(
            ended, delimiter=delimiter, skipinitialspace=True, strict=strict
        )
        self.place = 0
        for row in rows:
            # A line end at a cell's start is kept, as it shows a stray quote.
            if any(cells := [cell.rstrip().lstrip(" \t\u3000") for cell in row]):
                yield self.place, cells
            self.place = min(rows.line_num, len(lines) - 1)

    def _under(
        self, names: list[str], columns: list[int | None], delimiter: str
    ) -> Iterator[UserWord]:
        start = self.place
        for place, row in self._rows(delimiter, self.lines):
            if place < start or row == names:
                continue
            if any(row[len(names) :]) or not row[columns[0] :]:
                raise ValueError(
                    f"the header has {len(names)} cells, and this row {len(row)}. Put "
                    f"quotes around a cell that holds {delimiter!r}."
                )
            cells: dict[int | None, str] = dict(enumerate(row))
            word, count, tag = (cells.get(column, "") for column in columns)
            if word:
                yield self._entry(_one_line(word), count, tag)

    def _line(self, line: str) -> Iterator[UserWord]:
        if not re.search(
            r"\w", line
        ):  # Stop lists have punctuation, at times in quotes.
            line = re.sub(r"\s+[#|]\s.*", "", line)
            yield UserWord(re.sub(r'^"(.+)",*$', r"\1", line).replace('""', '"'))
            return
        if "#" in line or "|" in line:
            line = re.sub(_REMARK, r"\1", line).strip()
        if re.fullmatch(r"""\[["'].*["']\]""", line):  # A list that Python printed.
            line = line[1:-1]
        line = re.sub(_CODE, "", line)
        if "\t" in line:
            cells = line.split("\t")
        elif self.kind != "stop" and re.search(
            r'^[^"]*[^",;，；\s] +\d+( +\w+)?$', line
        ):
            cells = [line]  # A frequency shows that all before it is one word.
        else:
            cells = re.findall(_ITEM, line)
        cells = list(filter(None, map(_unquoted, cells)))
        # This mark parts words only, unless it numbers them as in "1、云吞面馆".
        if (
            "、" in line
            and not {"\t", ","} & set(line)
            and cells[1:]
            and not re.fullmatch(r"\d+、[^、]+", line)
        ):
            yield from map(UserWord, cells)
        else:
            yield from self._row(cells, "\t" in line)

    def _row(self, cells: list[str], in_columns: bool) -> Iterator[UserWord]:
        """Read cells with no header: one word and its details, or several words."""
        if len(cells) < 2:
            for cell in cells:
                yield from _read_fields(cell, self.kind)
            return
        is_stop = self.kind == "stop"
        if len(cells) == 2 and re.fullmatch(r"\d+ [a-z]+", cells[1]) and not is_stop:
            cells = [cells[0], *cells[1].split()]
        if in_columns and any(map(_ends_in_han, cells)):
            cells = [c for c in cells if not re.fullmatch(rf"{_PINYIN}|[\d.]+%", c)]
        # A letter for each cell: a number, a tag, or a word.
        takes_any_tag = not is_stop or _ends_in_han(cells[0])
        shape = "".join(
            "n"
            if _is_number(cell)
            else "t"
            if i and _is_tag(cell, takes_any_tag)
            else "w"
            for i, cell in enumerate(cells)
        )
        if in_columns and not is_stop and shape in ("ww", "wwn"):
            if _ends_in_han(cells[0]) and re.fullmatch("[a-z]+|[A-Z_]+", cells[1]):
                shape = shape.replace("ww", "wt")  # A label, or an input method's keys.
            elif _ends_in_han(cells[1]) and re.fullmatch("[a-z]+", cells[0]):
                raise ValueError(
                    f"{cells[0]!r} may be a word, or the keys of an input method. "
                    + _USE_A_HEADER
                )
        if shape == "wwn" and not is_stop:
            shape = "wtn"
            self.doubts.append(
                (self.place, f"{cells[1]!r} is read as a tag, not a word.")
            )
        elif shape == "ww" and in_columns:
            self.doubts.append(
                (self.place, f"{cells[1]!r} is read as a word, not a label.")
            )
        # A label may follow a user word's count. Numbers before a word are an index.
        record = "n?(w)n{0,2}t?n?" if is_stop else "n?(w)(n*t?n?|nt?w)"
        found = re.fullmatch(record, shape) or re.fullmatch("(n)(n|n?t|tn)", shape)
        if found and not (shape == "nt" and _ends_in_han(cells[1])):
            word, *rest = cells[found.start(1) :]
            count = next(filter(_is_number, rest), "")
            yield self._entry(
                word, count, next((c for c in rest if not _is_number(c)), "")
            )
        elif "n" not in shape or (
            is_stop
            and (set(shape) == {"n"} or not (in_columns or shape in ("wnw", "nt")))
        ):
            yield from map(UserWord, cells)
        else:
            raise ValueError(
                f"{cells[:6]} may be several words, or one with its count and remarks. "
                + _USE_A_HEADER
            )

    def _entry(self, word: str, count: str, tag: str) -> UserWord:
        frequency = _frequency(count) if count and self.kind != "stop" else None
        if frequency == 0 and self.zero_is_a_count:
            frequency = None
        return UserWord(word, frequency, tag or None)


def _unquoted(cell: str) -> str:
    cell = " ".join(cell.split())
    is_quoted = len(cell) > 2 and cell[0] == cell[-1] and cell[0] in "\"'"
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _one_line(cell: str) -> str:
    if "\n" in cell:
        raise ValueError(
            f"{cell[:30]!r} runs over several lines. Is a quote not closed?"
        )
    return " ".join(cell.split())


def _read_fields(line: str, kind: str) -> Iterator[UserWord]:
    """Read "word [frequency] [tag]", or as HanLP has it, "word tag frequency"."""
    fields, tag, frequency = line.split(), None, None
    # Any other single letter is more likely a part of a name, as in "维生素 c 10".
    hanlp = rf"(\S*{HAN}) ([ngv][a-z\d]*|[ijl]) (\d+)( [a-z]+\d? \d+)*"
    if found := re.fullmatch(hanlp, line):
        is_sure = found[4] or _is_tag(found[2], True)  # It may be "苹果 vr 60".
        if is_sure or kind != "stop":
            yield UserWord(found[1], _frequency(found[3]), found[2])
        if not is_sure and kind != "jieba":
            yield UserWord(f"{found[1]} {found[2]}")
        return
    if len(fields) > 1 and _ends_in_tag(fields, kind):
        tag = fields.pop()
    is_version = re.fullmatch(r"\d+(\.\d+)+", fields[-1])
    if kind == "stop" and len(fields) == 2 and re.fullmatch(r"0\.\d+", fields[1]):
        fields.pop()  # A share of the corpus.
    elif len(fields) > 1 and _is_number(fields[-1]) and not is_version:
        frequency = _frequency(fields.pop())
    are_chinese = all(re.fullmatch(f"{HAN}+", field) for field in fields)
    if frequency is None and (are_chinese or len(fields) > 8):
        yield from (UserWord(field, None, tag) for field in fields)
        return
    # What follows Chinese may be a label, as in "海参 FOOD", or a name's end.
    if (
        len(fields) > 1
        and _ends_in_han(fields[0])
        and kind == "auto"
        and frequency != 0
    ):
        yield UserWord(fields[0])
    yield UserWord(" ".join(fields), frequency, tag)


def _ends_in_tag(fields: list[str], kind: str) -> bool:
    *_, before, last = fields
    if len(fields) > 2 and before.replace(",", "").isdecimal():
        return last.islower() or _ends_in_han(fields[-3]) or _is_tag(last.lower(), True)
    if kind == "stop":  # Taking "tea" for a tag would remove the bare word before it.
        return _ends_in_han(before) and _is_tag(last, True)
    if re.fullmatch("[a-z]+", last) and (kind == "jieba" or _ends_in_han(before)):
        return True  # To jieba, "green tea" is "green" with the tag "tea".
    return _is_tag(last, True) and (last.islower() or _ends_in_han(before))


def _is_tag(field: str, of_jieba_too: bool) -> bool:
    tags = f"{_OTHER_TAG}|{_JIEBA_TAG}" if of_jieba_too else _OTHER_TAG
    return bool(re.fullmatch(tags, field))


def _frequency(field: str) -> int:
    # pandas writes ".0" in a column with a gap, and spreadsheets group thousands.
    digits = re.sub(r"\.0$|(?<=\d)[ ,](?=\d{3}\b)", "", field)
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

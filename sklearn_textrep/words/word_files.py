"""The entries in a file of user words or stop words, by the grammar in the manual."""

import re
from typing import NamedTuple

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from .._core.caller import warn_of_data
from .._core.typing import FilePath
from .._kernels.words.dictionary import MAX_FREQUENCY
from .list_files import (
    USE_A_HEADER,
    Row,
    is_number,
    is_table,
    read_list,
    role_of,
    split_cells,
)
from .scripts import HAN

# The tags of jieba and ICTCLAS, of treebanks, and their Chinese names.
_TAG = (
    r"[a-z]|a[dgn]|d[fg]|eng|m[gq]|n[gw]|n[rstz]\d?|n[inrt][cost]|nrfg|r[grz]|[tyz]g|xc"
    "|u[dgjlvz]|v[dginq]|NN[PS]?|N[RTZ]|V[VABCE]|JJ|PN|NOUN|PROPN|VERB|ADJ|ADV|PER|LOC"
    "|ORG|(专有)?(名|动|形容|副|数|量|代|介|连|助)词|(人|地|机构|专)名|成语"
)
_SYLLABLE = r"(?:[zcs]h|[b-df-hj-np-tw-z])?[aeiouvüà-ǜ]{1,3}(?:ng?|r)?[1-5]?"
# A row's number or bullet, an input method's keys, or pinyin after a word.
_CODE = (
    rf"^(\(?\d+([.)] +|[.、)]\s*(?=[{HAN}]))(?=[^、]+$)|[-*•] +(?=\w))"
    rf"|^([a-z']+\s|[a-z\d]+[,=][a-z\d]+[,=](?<!,\d,))(?=[{HAN}]+(\t\d+)?$)"
    rf"|(?<=[{HAN}])[\s(]{_SYLLABLE}([ '|]{_SYLLABLE})+(\)|\t[\d.]+%)?(?=\s\d|$)"
)
# These show that a line is in one of the other forms.
_NOT_JIEBAS = rf"""[\t,;，；、"']|[{HAN}][\s(]"""
# No phrase is as long, so the spaces in such a line part words.
_MOST_WORDS_IN_A_PHRASE = 8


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
    header, rows = read_list(path)
    columns = _columns(header, rows) if header else []
    n_counted = sum(bool(re.fullmatch(r"\S+ +[\d.]+", row.line)) for row in rows)
    has_counts = kind != "stop" or n_counted > max(2, len(rows) / 2)
    entries, doubts = [], []
    for row in rows:
        if header:
            found = _under_header(row, len(header.cells), columns)
        else:
            found = _of_line(row, kind, has_counts)
        if len(found) == len(row.cells) == 2 and (is_table(path) or "\t" in row.line):
            doubts.append(f"{row.place}: {row.cells[1]!r} is read as a word.")
        for word, count, tag in found:
            frequency = _frequency(row, count) if count and kind != "stop" else None
            if frequency == 0 and zero_is_a_count and row.cells[1:]:
                frequency = None
            entries.append(UserWord(word, frequency, tag or None))
    if doubts:
        warn_of_data(f"{doubts[0]} It may be a label. {USE_A_HEADER}")
    return entries


def _columns(header: Row, rows: list[Row]) -> list[int | None]:
    """Give the places of the word, the count and the tag."""
    places: dict[str | None, list[int]] = {}
    for place, name in enumerate(header.cells):
        cells = [row.cells[place] for row in rows if row.cells[place]]
        role = role_of(name) if name or not cells else None
        if role is None and all(map(is_number, cells)):
            # An unknown column of numbers may hold scores, where 0 must not remove.
            role = "count" if name.isdecimal() and header.cells[1:] else "other"
        elif place and name.isdecimal() and all(map(_is_tag, cells)):
            role = "tag"
        places.setdefault(role, []).append(place)
    words = places.get("word") or places.get("name") or places.get(None, [])
    if len(words) != 1:
        raise header.error(
            f"which of {header.cells} holds the words? Name only that one 'word'."
        )
    return [words[0], *(places.get(role, [None])[0] for role in ("count", "tag"))]


def _under_header(row: Row, width: int, columns: list[int | None]) -> list[list[str]]:
    word, count, tag = ("" if at is None else row.cells[at] for at in columns)
    if any(row.cells[width:]) or "\n" in word:
        raise row.error(
            f"this row does not fit the header's {width} cells. Put quotes around a "
            "cell that holds the delimiter, and close them on the same line."
        )
    return [[" ".join(word.split()), count, tag]] if word else []


def _of_line(row: Row, kind: str, has_counts: bool) -> list[list[str]]:
    """Give each word of a row that has no header, with its count and its tag."""
    # jieba's own format, which is quick to read. To it, any text may be one word.
    word = ".+?" if kind == "jieba" else f"[{HAN}]+"
    plain = re.fullmatch(rf"({word})(?: (\d+))?(?: ([a-z]+))?", row.line)
    if plain and kind != "stop" and not re.search(_NOT_JIEBAS, plain[1]):
        return [list(plain.groups(""))]
    line = re.sub(rf"(?<=[{HAN}])/(?=({_TAG})\b)", " ", re.sub(_CODE, "", row.line))
    # In a column beside Chinese, letters are a label or an input method's keys.
    labelled = re.fullmatch(rf"(\S*[{HAN}])\t([A-Za-z_]+)\t?(\d*)", line)
    if labelled and kind != "stop":
        return [list(labelled.group(1, 3, 2))]
    cells = row.cells if line == row.line else split_cells(line)
    if line and not re.search(r"""\w|["'], +["']""", line):
        # Stop lists have punctuation, at times in quotes.
        return [[cells[0] if re.fullmatch('".+",*', line) else line, "", ""]]
    # As in jieba's files, all that stands before a space and a frequency is one word.
    if kind != "stop" and re.fullmatch(r'[^"\t]*[^",;，；\s] +\d+( +\w+)?', line):
        return _of_phrase(line.split(), kind, has_counts)
    if len(cells) == 1 and line.lstrip(",;").startswith(cells[0]):
        return _of_phrase(cells[0].split(), kind, has_counts)
    if len(cells) == 2 and re.fullmatch(r"\d+ [a-z]+", cells[1]):
        cells = [cells[0], *cells[1].split()]
    if "、" not in line and not line.startswith(("[", "(", "{")):
        is_numbered = len(cells) > 1 and cells[0].isdecimal() and not _is_tag(cells[1])
        columns = cells[is_numbered and not is_number(cells[1]) :]
        words, count, tag = _without_details(columns, kind)
        if len(words) == 1:
            return [[words[0], count, tag]]
        # A stop list may hold numbers, but "the,120,article" is a table's row.
        is_record = len(cells) == 3 and is_number(cells[0]) != is_number(cells[1])
        if any(map(is_number, cells)) and (kind != "stop" or is_record):
            raise row.error(
                f"{cells[:6]} may be several words, or one with its count and "
                f"remarks. {USE_A_HEADER}"
            )
    return [[cell, "", ""] for cell in cells]


def _of_phrase(fields: list[str], kind: str, has_counts: bool) -> list[list[str]]:
    """Read a line whose only marks are spaces."""
    words, count, tag = _without_details(fields, kind)
    # The numbers in "蓝牙 5.0" and in the stop word "Windows 11" are no counts.
    is_version = "." in count and not (kind == "stop" and count.startswith("0."))
    is_name = words[0].isascii() and words[-1] not in ENGLISH_STOP_WORDS
    if not tag and (is_version or (is_name and not has_counts)):
        words, count = fields, ""
    if count and words[2:] and _ends_in_han(words[0]) and _is_tag(words[1]):
        return [[words[0], "", words[1]]]  # HanLP lists each tag with a count.
    chinese = list(filter(_ends_in_han, words))
    if len(words) > _MOST_WORDS_IN_A_PHRASE or (chinese[1:] and not count):
        return [[word, "", tag] for word in fields if word != tag]
    entry = [" ".join(words), count, tag]
    # What stands beside Chinese may be a label, as in "海参 FOOD", or a part of a name.
    is_apart = _ends_in_han(words[0]) or (words[0].isdecimal() and not count)
    if words[1:] and chinese and is_apart and kind == "auto" and count != "0":
        return [[chinese[0], "", ""], entry]
    return [entry]


def _without_details(fields: list[str], kind: str) -> tuple[list[str], str, str]:
    """Take a count and a tag, in either order, off the end of a line's fields."""
    *words, last = fields or [""]
    # Among English stop words, "a" and "i" are words.
    takes_tag = bool(words) and (kind != "stop" or _ends_in_han(words[-1]))
    if words and is_number(last):
        is_tagged = words[1:] and _ends_in_han(words[-2]) and _is_tag(words[-1])
        if is_tagged and words[-1] not in "abcdek":  # As in "维生素 c 10".
            return words[:-1], last, words[-1]
        return words, last, ""
    if words[1:] and is_number(words[-1]) and not is_number(words[-2]):
        if (
            _is_tag(last)
            or _is_tag(last.lower())
            or _ends_in_han(words[-2])
            or (takes_tag and last.islower())
        ):
            return words[:-1], words[-1], last
    elif takes_tag and _is_tag(last):
        return words, "", last
    return fields, "", ""


def _frequency(row: Row, count: str) -> int:
    # pandas writes ".0" in a column with a gap, and spreadsheets group thousands.
    digits = re.sub(r"\.0$|(?<=\d)[ ,](?=\d{3}\b)", "", count)
    if not digits.isdecimal() or float(digits) > MAX_FREQUENCY:
        raise row.error(
            f"{count!r} stands where the frequency does, but is not a whole number "
            f"from 0 to {MAX_FREQUENCY:,}. If it is part of the word, write a "
            "frequency after it."
        )
    return int(digits)


def _is_tag(field: str) -> bool:
    return bool(re.fullmatch(_TAG, field))


def _ends_in_han(field: str) -> bool:
    return bool(re.match(f"[{HAN}]", field[-1:]))

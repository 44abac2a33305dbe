"""The rows of a file of words, synonyms or similarities, and the header above them."""

import ast
import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from .._core.files import read_text
from .._core.typing import FilePath
from .._core.validation import InvalidInputError
from .scripts import HAN, UNSPACED

Words: TypeAlias = tuple[str, ...]

# In Solr's synonyms it points from a word to others. It is a cell of its own.
ARROW = "=>"
USE_A_HEADER = "Write one entry a line, or a header that names a column 'word'."
_ROLES = {
    "word": r"((stop|key|user)?[ _]?words?|terms?|tokens?|synonyms?|alias(es)?|单词"
    r"|(停用|关键|同义|近义)?词[语条汇]?)(\W?\d+|[ _]?[ab])?|w[12]",
    "name": "names?|phrases?|名称|关键字|短语",
    "count": "counts?|freq(uency)?|词频|次数|频[数次]",
    "tag": "tag|pos|flag|词性",
    "score": r"score|sim(ilarity|lex999)?|rating|mean|human( \(mean\))?|相似度|得分",
    "index": "|id|index|unnamed: 0|序号|编号",
    "other": "rank|category|notes?|remarks?|source|date|pinyin|weight|排名|类别|分类"
    "|备注|来源|日期|拼音|权重|antonyms?|definitions?|meanings?|examples?|反义词|释义"
    "|解释|例句",
}
# Patterns with the range of Han are slow to compile, so they wait for their first use.
_MARK = rf"[\t,;，；、|]|{ARROW}|(?<=[{HAN}])(?:/(?=[{HAN}])|[:：](?= *\d))"
_QUOTED = r""""(?:[^"]|"")+"(?![^\s,;，；、|])|'[^']+'(?![^\s,;，；、|])|“[^”]+”"""
# The commas in "1,000" and in the chemical name "1,2-二甲基苯" part nothing.
_DIGITS = r"(?<!\S)\d{1,3}(?:,\d{3}){1,5}(?=$|[\s.]|,\s)|(?<!\w)(?:[\dNO],){1,9}[\dNO]-"
_CELL = rf"{ARROW}| *(?:{_QUOTED})|(?:\\,|{_DIGITS}|(?!{_MARK}).)+"
# A list, set or dict as Python prints it, with any name or call before it.
_PRINTED = r"""(?s)\s*(\w+ *= *)?\w*(?P<literal>[\[({]+\s*["'].*)"""
# A line of 同义词词林 has a code, and then = for synonyms or # or @ for other words.
_CILIN = r"[A-L][a-z]\d\d[A-Z]\d\d([=#@])(.*)"
_RIME_SETTINGS = r"(?ms)^---\nname:.*?^\.\.\.$"


class Row(NamedTuple):
    # The file and the line, for a message.
    place: str
    cells: list[str]
    # The line without its remark. It is empty if `csv` or `json` gave the cells.
    line: str = ""

    def error(self, cause: str) -> InvalidInputError:
        return InvalidInputError(f"{self.place}: {cause}")


def read_list(path: FilePath) -> tuple[Row | None, list[Row]]:
    """Give the header, if there is one, and the rows that are not empty."""
    text = re.sub(_RIME_SETTINGS, lambda m: "\n" * m[0].count("\n"), read_text(path))
    if Path(path).suffix.lower() == ".json":
        try:
            return _rows_of(json.loads(text), path)
        except json.JSONDecodeError as error:
            raise Row(f"{path}, line {error.lineno}", []).error(error.msg) from None
    if printed := re.fullmatch(_PRINTED, text):
        with suppress(SyntaxError, ValueError):  # Then it is read line by line.
            return _rows_of(ast.literal_eval(printed["literal"]), path)
    # Snowball's lists start remarks with a bar. In other files it parts words.
    remark = "[#|]" if re.search(r"(?m)^ *\| +\w[^|\n]*$", text) else "#"
    no_entry = rf"\s*({remark} +\S.*|```\w*)?" + (r"|[\s,;]*" if is_table(path) else "")
    lines = [
        (f"{path}, line {number}", part)
        for number, line in enumerate(text.split("\n"), 1)
        # A BOM within a file is where another file was joined on.
        for part in line.split("\ufeff")
        if not re.fullmatch(no_entry, part)
    ]
    if found := _find_header(lines[:30], is_table(path)):
        start, delimiter = found
        header, *rows = _read_table(lines[start:], delimiter)
        return header, [row for row in rows if row.cells != header.cells]
    quote_or_remark = re.compile(rf'("[^"]*")|\s{remark}(?!\d).*')
    bare = [(place, quote_or_remark.sub(r"\1", line.strip())) for place, line in lines]
    return None, [Row(place, split_cells(line), line.strip()) for place, line in bare]


def read_synonyms(
    path: FilePath,
) -> tuple[tuple[Words, ...], tuple[tuple[Words, Words], ...]]:
    """Give the groups, and the two sides of each line that has an arrow."""
    header, rows = read_list(path)
    # Row numbers, counts and notes are no synonyms. Later columns need no name.
    unread = {
        at
        for at, name in enumerate(header.cells if header else [])
        if role_of(name) not in ("word", "name", None) and (name or not at)
    }
    groups, one_way = [], []
    rows = [row for row in rows if not row.line.startswith("#")]
    for row in rows:
        cells = [cell for at, cell in enumerate(row.cells) if cell and at not in unread]
        if header:  # A word's synonyms often share one cell.
            cells[1:] = [e for cell in cells[1:] for e in _entries(split_cells(cell))]
        if coded := re.fullmatch(_CILIN, row.line):
            cells = coded[2].split() if coded[1] == "=" else []
        if ARROW in cells:
            at = cells.index(ARROW)
            if cells.count(ARROW) > 1 or at in (0, len(cells) - 1):
                raise row.error(
                    f"a line may have one {ARROW}, with words on each side."
                )
            one_way.append((_entries(cells[:at]), _entries(cells[at + 1 :])))
        elif len(group := _entries(cells)) > 1:
            groups.append(group)
    if rows and not (groups or one_way):
        raise rows[0].error(
            "no line has synonyms. Put commas between those of a group."
        )
    return tuple(groups), tuple(one_way)


def _entries(cells: list[str]) -> Words:
    # Only in Chinese is a space sure to be between two words.
    if len(cells) == 1 and not re.search(f"(^| )[^ {UNSPACED}]+( |$)", cells[0]):
        return tuple(cells[0].split())
    return tuple(cells)


def is_table(path: FilePath) -> bool:
    return Path(path).suffix.lower() in (".csv", ".tsv")


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\.?\d([\d.,]| (?=\d{3}\b))*([eE][-+]?\d+)?", cell))


def role_of(name: str) -> str | None:
    """Tell what a column holds by its name."""
    roles = (role for role in _ROLES if re.fullmatch(_ROLES[role], name.lower()))
    return next(roles, None)


def split_cells(line: str) -> list[str]:
    """Split at list marks. Brackets go if they are round a list, as Python prints."""
    line = re.sub(r"""^\w*[\[({]+(?=["'])|(?<=["'])[\])}]{1,2}$""", "", line.strip())
    cells = []
    for cell in re.findall(_CELL, line):
        cell = " ".join(cell.split()).replace("\\,", ",")
        if re.fullmatch(_QUOTED, cell):
            cell = cell[1:-1].replace('""', '"').strip()
        cells.append(cell)
    return list(filter(None, cells))


def _find_header(
    lines: list[tuple[str, str]], in_table: bool
) -> tuple[int, str] | None:
    """Give the header's place among a file's first lines, and the delimiter."""
    # Marks in quotes part nothing.
    starts = [re.sub(r'"[^"]*"', _without_marks, line.rstrip()) for _, line in lines]
    delimiter = max("\t,;，", key=lambda mark: sum(mark in line for line in starts))
    if not any(delimiter in line for line in starts):
        delimiter = "," if in_table else " "
    rows = [[cell.strip(' "') for cell in line.split(delimiter)] for line in starts]
    has_rows_above = False
    for start, names in enumerate(rows[:5]):
        below = [row for row in rows[start + 1 :] if len(row) == len(names)]
        roles = [role_of(name) for name in names if name]
        names_words = "word" in roles or "name" in roles
        if not any(names[1:]):  # A title, or a single column.
            is_name = names_words or (names == ["0"] and below and not start)
            if in_table and is_name and not any(any(row[1:]) for row in rows[start:]):
                return start, delimiter
            continue
        has_numbers = [
            any(column) and all(map(is_number, filter(None, column)))
            for column in zip(*below, strict=True)
        ]
        tops_numbers = any(
            is_numeric and not is_number(name) and role_of(name) != "word"
            for name, is_numeric in zip(names, has_numbers, strict=False)
        )
        # pandas numbers the columns that have no name, and leaves the index blank.
        is_numbered = names[not names[0] :] == list(map(str, range(len(roles))))
        # A line of words may well include "word", so one known name is not enough.
        is_named = names_words and 1 < len(roles) > 2 * roles.count(None)
        if has_rows_above:
            is_doubtful = is_named and in_table
        elif (
            is_named
            or (tops_numbers and (any(roles) or not names[0]))
            or (is_numbered and not all(has_numbers))
            or (in_table and names_words and len(roles) == 2 and below)
        ):
            return start, delimiter
        else:
            is_doubtful = "word" in roles or (in_table and tops_numbers)
        if is_doubtful and below and delimiter != " ":
            row = Row(lines[start][0], names)
            raise row.error(f"this may be a header, or words. {USE_A_HEADER}")
        has_rows_above = True
    return None


def _without_marks(quoted: re.Match[str]) -> str:
    return re.sub("[\t,;，]", "", quoted[0])


def _read_table(lines: list[tuple[str, str]], delimiter: str) -> Iterator[Row]:
    """Give the header and the rows under it. Short rows are filled with blanks."""
    ended = (line.rstrip(" \t".replace(delimiter, "")) + "\n" for _, line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    start, width = 0, 0
    try:
        for cells in reader:
            width = width or len(cells)
            # A cell keeps a line end at its start, as that shows a stray quote.
            cells = [cell.rstrip().lstrip(" \t\u3000") for cell in cells]
            if any(cells):
                yield Row(lines[start][0], cells + [""] * (width - len(cells)))
            start = reader.line_num
    except csv.Error:
        raise Row(lines[start][0], []).error(
            "a quote is not closed, or text follows it. Within quotes, double it."
        ) from None


def _rows_of(content: Any, path: FilePath) -> tuple[Row | None, list[Row]]:
    """Read a list of words, of rows or of records, or a mapping from words."""
    if isinstance(content, dict):
        values = list(content.values())
        is_named_list = len(values) == 1 and isinstance(values[0], list)
        content = values[0] if is_named_list else list(content.items())
    if isinstance(content, set):
        content = sorted(content, key=str)
    items = content if isinstance(content, list | tuple) else [content]
    header, rows = None, []
    if items and all(isinstance(item, dict) for item in items):
        header = Row(str(path), list({name: 0 for item in items for name in item}))
        items = [[item.get(name) for name in header.cells] for item in items]
    for number, item in enumerate(items, 1):
        cells = item if isinstance(item, list | tuple) else [item]
        texts = ["" if cell is None else str(cell).strip() for cell in cells]
        rows.append(Row(f"{path}, item {number}", texts))
        if not all(isinstance(cell, str | int | float | None) for cell in cells):
            raise rows[-1].error(f"expected words or numbers, not {str(item)[:60]}.")
    return header, [row for row in rows if any(row.cells)]

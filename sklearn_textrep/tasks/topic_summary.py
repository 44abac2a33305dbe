"""The table of a corpus's topics, for terminals, notebooks and pandas."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from .._core.extras import import_extra
from .._core.tables import as_label, display_width, escaped
from .._core.typing import Array
from .._core.validation import InvalidInputError
from ..phrases.group_phrases import column_of
from ..phrases.group_table import GroupPhrase, percent
from .labels import in_order

NO_TOPIC = "(no topic)"
_N_EXAMPLES, _MOST_GROUPS = 3, 100
# An example is chosen from this many texts, and has a lower cosine with the others.
_EXAMPLE_CANDIDATES, _SAME_TEXT = 30, 0.95
# What is shown. A Chinese character is two cells wide.
_PHRASES_SHOWN, _CELLS_OF_A_TEXT = 6, 84


class Breakdown(NamedTuple):
    """What `by` adds to the table: the mean of a number, or each group's share."""

    columns: list[str]
    # For each document, its number or the place of its group. NaN is a missing one.
    values: Array
    is_number: bool

    @classmethod
    def of(cls, by: Any, n_documents: int) -> Self:
        values = _values_of(by, n_documents)
        found = [value for value in dict.fromkeys(values) if value is not None]
        is_category = getattr(getattr(by, "dtype", None), "name", "") == "category"
        if not is_category and all(map(_is_quantity, found)):
            name = getattr(by, "name", None)
            column = f"mean {name}" if name and isinstance(name, str) else "mean"
            return cls([column], np.array(values, float), is_number=True)
        if len(found) > _MOST_GROUPS:
            raise InvalidInputError(
                f"by has {len(found):,} different labels, such as "
                f"{reprlib.repr(found[0])}, and each would be a column. Join them into "
                f"{_MOST_GROUPS} groups at most, as dates into months."
            )
        place_of = {group: place for place, group in enumerate(in_order(found))}
        places = np.array([place_of.get(value) for value in values], float)
        return cls([f"share of {group}" for group in place_of], places, is_number=False)

    def among(self, members: Array) -> list[float]:
        """Give a figure for each column, from those documents that have a value."""
        values = self.values[members]
        values = values[~np.isnan(values)]
        if not len(values):
            return [np.nan] * len(self.columns)
        if self.is_number:
            return [float(values.mean())]
        counts = np.bincount(values.astype(int), minlength=len(self.columns))
        return [count / len(values) for count in counts.tolist()]

    def written(self, figure: float) -> str:
        if np.isnan(figure):
            return ""
        if not self.is_number:
            return percent(figure)
        return f"{figure:.2g}" if 0 < abs(figure) < 0.01 else f"{figure:,.2f}"


def _values_of(by: Any, n_documents: int) -> list[Any]:
    """Give a value for each document, with None for any kind of missing one."""
    if (values := column_of(by)) is None:
        raise InvalidInputError(
            "by must be one column with a value for each document, as in "
            f"by=table['rating'], but is {reprlib.repr(by)}."
        )
    if len(values) != n_documents:
        raise InvalidInputError(
            f"X has {n_documents:,} documents, but by has {len(values):,} values."
        )
    return values


def _is_quantity(value: object) -> bool:
    is_label = isinstance(value, bool | np.timedelta64)
    return isinstance(value, Real | Decimal) and not is_label


class TopicRow(NamedTuple):
    topic: int
    name: str
    size: int
    share: float
    # One for each column of the breakdown.
    figures: list[float]
    phrases: list[GroupPhrase]
    examples: list[str]


@dataclass(frozen=True, repr=False, eq=False)
class TopicSummary:
    """A row for each topic, and one for the texts that have none."""

    rows: list[TopicRow]
    breakdown: Breakdown | None

    def to_frame(self) -> Any:
        """Give a pandas frame, indexed by topic.

        Its ``phrases`` are lists of (phrase, number of the topic's documents that have
        it), and its ``examples`` are lists of whole texts.
        """
        columns = ["name", "size", "share", *self._added, "phrases", "examples"]
        cells = []
        for row in self.rows:
            counts = [(found.phrase, found.documents) for found in row.phrases]
            figures = [row.size, row.share, *row.figures]
            cells.append([row.name, *figures, counts, row.examples])
        index = [row.topic for row in self.rows]
        frame = import_extra("pandas", "demo").DataFrame(cells, index, columns)
        return frame.rename_axis("topic")

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        table = self._table()
        widths = [
            max(map(display_width, column)) for column in zip(*table, strict=True)
        ]
        lines = [_aligned(table[0], widths)]
        indent = " " * (widths[0] + 2)
        for row, cells in zip(self.rows, table[1:], strict=False):
            lines.append(_aligned(cells, widths))
            lines += [indent + _counted(row.phrases)] if row.phrases else []
            lines += [f"{indent}> {_clipped(text)}" for text in row.examples]
        return "\n".join([*lines, _aligned(table[-1], widths)])

    def _repr_html_(self) -> str:
        header, *body, total = self._table()
        lines = [_html_row("th", header, ["phrases (texts)"], ["typical texts"])]
        for row, cells in zip(self.rows, body, strict=True):
            examples = list(map(_clipped, row.examples))
            lines.append(_html_row("td", cells, [_counted(row.phrases)], examples))
        lines.append(_html_row("th", total, [], []))
        # The classes keep MathJax from reading dollar signs in the text as formulas.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table>{''.join(lines)}</table></div>"
        )

    @property
    def _added(self) -> list[str]:
        return [] if self.breakdown is None else self.breakdown.columns

    def _table(self) -> list[list[str]]:
        """Give the short cells: a header, each topic's, and the whole corpus's."""
        by, n_texts = self.breakdown, sum(row.size for row in self.rows)

        def cells(size: int, figures: list[float]) -> list[str]:
            added = [] if by is None else map(by.written, figures)
            return [f"{size:,}", percent(size / max(n_texts, 1)), *added]

        table = [["topic", "name", "size", "share", *map(as_label, self._added)]]
        for row in self.rows:
            start = [str(row.topic), as_label(row.name)]
            table.append([*start, *cells(row.size, row.figures)])
        overall = [] if by is None else by.among(np.arange(n_texts))
        return [*table, ["", "all texts", *cells(n_texts, overall)]]


def summarize(
    texts: list[str],
    rows: Array,
    labels: Array,
    names: Sequence[str],
    phrases: list[list[GroupPhrase]],
    breakdown: Breakdown | None,
) -> TopicSummary:
    table = []
    topics = list(zip(range(len(names)), names, phrases, strict=True))
    for topic, name, found in [*topics, (-1, NO_TOPIC, [])]:
        members = np.flatnonzero(labels == topic)
        if topic < 0 and not len(members):
            continue
        size, share = len(members), len(members) / max(len(texts), 1)
        figures = [] if breakdown is None else breakdown.among(members)
        examples = _typical([texts[row] for row in members], rows[members])
        table.append(TopicRow(topic, name, size, share, figures, found, examples))
    return TopicSummary(table, breakdown)


def _typical(texts: list[str], rows: Array) -> list[str]:
    """Give texts near the middle of the topic that can be read at a glance."""
    place_of = {text.strip(): place for place, text in enumerate(texts) if text.strip()}
    closeness = rows @ rows.sum(axis=0)
    nearest = sorted(place_of.values(), key=lambda place: -closeness[place])
    # Long texts are the nearest, as they have the most of a topic's words. So of the
    # nearer half, those come first that the table can show whole.
    nearer_half = nearest[: max(len(nearest) // 2, _N_EXAMPLES)]
    short = (p for p in nearer_half if len(texts[p]) <= _CELLS_OF_A_TEXT)
    fitting = (p for p in short if display_width(texts[p]) <= _CELLS_OF_A_TEXT)
    whole = list(islice(fitting, _EXAMPLE_CANDIDATES))
    candidates = list(dict.fromkeys(whole + nearer_half))[:_EXAMPLE_CANDIDATES]
    chosen: list[int] = []
    while candidates and len(chosen) < _N_EXAMPLES:
        # Near copies of a chosen text are taken only if there is nothing else.
        is_copy = (rows[candidates] @ rows[chosen].T > _SAME_TEXT).any(axis=1)
        chosen.append(candidates.pop(int(is_copy.argmin())))
    return [texts[place] for place in chosen]


def _counted(phrases: list[GroupPhrase]) -> str:
    shown = phrases[:_PHRASES_SHOWN]
    return ", ".join(f"{as_label(p.phrase)} ({p.documents:,})" for p in shown)


def _clipped(text: str) -> str:
    line = as_label(" ".join(text.split(maxsplit=_CELLS_OF_A_TEXT))[:1000])
    return clipped(line, _CELLS_OF_A_TEXT)


def clipped(line: str, n_cells: int) -> str:
    start = line[:n_cells]
    if start == line and display_width(line) <= n_cells:
        return line
    while (excess := display_width(start) + 1 - n_cells) > 0:
        start = start[: -((excess + 1) // 2)]
    return start + "…"


def _aligned(cells: list[str], widths: list[int]) -> str:
    """Put the name, which is second, on the left, and the figures on the right."""
    padded = []
    for column, (cell, width) in enumerate(zip(cells, widths, strict=True)):
        padding = " " * (width - display_width(cell))
        padded.append(cell + padding if column == 1 else padding + cell)
    return "  ".join(padded).rstrip()


def _html_row(
    tag: str, cells: list[str], phrases: list[str], examples: list[str]
) -> str:
    topic, name, *figures = map(escaped, cells)
    sides = [
        ("right", topic),
        ("left;min-width:8em;font-weight:bold", name),
        *(("right", figure) for figure in figures),
        ("left", "".join(map(escaped, phrases))),
        ("left", "".join(f"<div>{escaped(text)}</div>" for text in examples)),
    ]
    tagged = (
        f'<{tag} style="vertical-align:top;text-align:{side}">{content}</{tag}>'
        for side, content in sides
    )
    return f"<tr>{''.join(tagged)}</tr>"

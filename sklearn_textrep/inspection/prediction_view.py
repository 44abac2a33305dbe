"""The result of explain_prediction, and how it is shown."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .._core.caching import cached_property
from .._core.extras import import_extra
from .._core.tables import as_html, as_text, escaped, legible, number
from .._core.typing import Array
from ..text.analysis import Analysis
from ..text.offsets import stretches
from ..text.positions import ranges
from ..text.tokenizer import Tokenizer
from .sources import Sources

_N_FOR, _N_AGAINST = 12, 6
_MAX_CHARACTERS = 10_000
# Blue and orange can be told apart with any common form of colour blindness.
_FOR, _AGAINST = "30,130,230", "245,130,20"


class Contribution(NamedTuple):
    term: str
    contribution: float
    # The term's entry in the document's row.
    value: float


class Passage(NamedTuple):
    """A text, and what each of its characters contributes."""

    column: str | None
    text: str
    shares: Array
    # The spans of its words. A later one wins where they overlap.
    words: Array


class PredictionExplanation:
    """The result of ``explain_prediction``, whose docstring describes the fields."""

    def __init__(
        self, label: Any, score: float, shares: list[tuple[Sources, Array]]
    ) -> None:
        self.label, self.score, self._sources = label, score, shares
        self.intercept = score - sum(float(added.sum()) for _, added in shares)

    @cached_property
    def rows(self) -> list[Contribution]:
        return _summed(
            (name, contribution, value)
            for sources, added in self._sources
            for name, contribution, value in zip(
                sources.names, added.tolist(), sources.values.tolist(), strict=True
            )
        )

    @cached_property
    def words(self) -> list[Contribution]:
        entries: list[tuple[str, float, float]] = []
        for sources, added in self._sources:
            is_unplaced = np.bincount(sources.owners, minlength=len(added)) == 0
            fields = sources.names, added, sources.values
            entries += zip(
                *(field[is_unplaced].tolist() for field in fields), strict=True
            )
        for passage in self._passages:
            is_named = len(self._passages) > 1 and passage.column
            prefix = f"{passage.column}: " if is_named else ""
            entries += ((prefix + w, share, n) for w, share, n in _words_of(passage))
        return _summed(entries)

    @cached_property
    def columns(self) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for sources, added in self._sources:
            for column, share in zip(sources.columns, added.tolist(), strict=True):
                if column is not None:
                    totals[column] += share
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    def to_frame(self) -> Any:
        """Give all the rows as a pandas frame."""
        pandas = import_extra("pandas", "demo")
        return pandas.DataFrame(self.rows, columns=Contribution._fields)

    def __repr__(self) -> str:
        return f"{self._title()}\n{as_text(self._table(), self._notes())}"

    def _repr_html_(self) -> str:
        legend = f"{_painted('for', 1)} {_painted('against', -1)}"
        above = f"<p><b>{escaped(self._title())}</b>  {legend}</p>"
        pieces = list(map(_pieces_of, self._passages))
        strongest = max((abs(n) for each in pieces for _, n in each), default=0) or 1
        for passage, each in zip(self._passages, pieces, strict=True):
            name = f"<b>{escaped(passage.column)}</b>  " if passage.column else ""
            text = "".join(
                _painted(piece, n / strongest, number(n)) for piece, n in each
            )
            above += f'<p style="line-height:1.8">{name}{text}</p>'
        return as_html(self._table(), self._notes(), above)

    @cached_property
    def _passages(self) -> list[Passage]:
        passages: dict[tuple[str | None, str], Passage] = {}
        for sources, added in self._sources:
            if (analysis := sources.analysis) is None or not len(added):
                continue
            key = sources.columns[0], analysis.text
            if key not in passages:
                passages[key] = Passage(
                    *key, np.zeros(len(key[1])), _word_spans(analysis)
                )
            # A term's contribution is spread evenly over the characters that it covers.
            starts, lengths = sources.spans[:, 0], np.diff(sources.spans)[:, 0]
            owners = np.repeat(sources.owners, lengths)
            shares = added[owners] / np.bincount(owners)[owners]
            passages[key].shares[:] += np.bincount(
                ranges(starts, lengths), shares, len(key[1])
            )
        return list(passages.values())

    def _title(self) -> str:
        if self.label is None:
            return f"Prediction {number(self.score)}"
        return f"Label {legible(str(self.label))}, score {number(self.score)}"

    def _table(self) -> list[list[str]]:
        rows = [(legible(row.term), row.contribution) for row in self.words]
        if len(rows) > _N_FOR + _N_AGAINST + 1:
            hidden = [contribution for _, contribution in rows[_N_FOR:-_N_AGAINST]]
            rows[_N_FOR:-_N_AGAINST] = [(f"({len(hidden):,} more)", sum(hidden))]
        rows.append(("(intercept)", self.intercept))
        return [["word", "contribution"], *([term, number(n)] for term, n in rows)]

    def _notes(self) -> list[str]:
        if not self.words:
            return ["No term has a column, so the intercept decides."]
        shares = [f"{legible(name)} {number(n)}" for name, n in self.columns.items()]
        return [f"By column: {', '.join(shares)}"] if shares else []


def _summed(entries: Iterable[tuple[str, float, float]]) -> list[Contribution]:
    """Add up those of one name, as the folds of a calibration give them."""
    totals: dict[str, tuple[float, float]] = {}
    for name, contribution, value in entries:
        so_far, known = totals.get(name, (0.0, 0.0))
        totals[name] = so_far + contribution, value or known
    rows = (Contribution(name, *total) for name, total in totals.items() if total[1])
    return sorted(rows, key=lambda row: -row.contribution)


def _word_spans(analysis: Analysis) -> Array:
    """Give the tokens' spans, or if those are only characters, the default words'."""
    spans = analysis.tokens["span"]
    if np.diff(spans).max(initial=0) <= 1:
        spans = np.array([span for _, *span in Tokenizer().spans(analysis.text)], int)
    spans = spans.reshape(-1, 2)
    return spans[spans[:, 0] < spans[:, 1]]


def _words_of(passage: Passage) -> Iterator[tuple[str, float, int]]:
    """Give each word's share and count. A character outside the words is its own."""
    places = np.arange(len(passage.text))
    starts, ends = places.copy(), places + 1
    lengths = np.diff(passage.words)[:, 0]
    inside = ranges(passage.words[:, 0], lengths)
    starts[inside], ends[inside] = np.repeat(passage.words, lengths, axis=0).T
    totals, counts = defaultdict[str, float](float), Counter[str]()
    sums = np.bincount(starts, passage.shares, len(places))
    last = np.zeros(len(places), int)
    last[starts] = ends
    for start in np.flatnonzero(sums).tolist():
        word = passage.text[start : last[start]]
        totals[word] += float(sums[start])
        counts[word] += 1
    return ((word, total, counts[word]) for word, total in totals.items())


def _pieces_of(passage: Passage) -> list[tuple[str, float]]:
    """A word of a script with spaces has one colour, and other characters their own."""
    text = passage.text[:_MAX_CHARACTERS]
    pattern = r"(?s)([^\W\u0e00-\U0010ffff]+)|[\W\u0e00-\U0010ffff]+"
    spans = (
        slice(word.start() + start, word.start() + end)
        for word in re.finditer(pattern, text)
        for start, end in stretches(word[0], len(word[0]) if word[1] else 1)
    )
    pieces = [(text[span], float(passage.shares[span].sum())) for span in spans]
    return pieces + ([("…", 0.0)] if len(passage.text) > len(text) else [])


def _painted(text: str, strength: float, title: str = "") -> str:
    if not strength:
        return escaped(text)
    colour = f"rgba({_FOR if strength > 0 else _AGAINST},{0.6 * abs(strength):.2f})"
    return f'<span style="background:{colour}" title="{title}">{escaped(text)}</span>'

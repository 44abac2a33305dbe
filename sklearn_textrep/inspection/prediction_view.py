"""The result of explain_prediction, and how it is shown."""

import html
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._extras import import_extra
from .._tables import as_html, as_text, legible, number
from .._typing import Array
from ..text.offsets import stretches

_N_FOR, _N_AGAINST = 12, 6
_MAX_CHARACTERS = 10_000
# Blue and orange can be told apart with any common form of colour blindness.
_FOR, _AGAINST = "30,130,230", "245,130,20"


class Contribution(NamedTuple):
    term: str
    contribution: float
    # The term's entry in the document's row.
    value: float


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PredictionExplanation:
    """The result of ``explain_prediction``, whose docstring describes the fields."""

    rows: list[Contribution]
    intercept: float
    score: float
    label: Any
    _text: str
    # What each character of the text contributes.
    _shares: Array

    def to_frame(self) -> Any:
        """Give all the rows as a pandas frame."""
        pandas = import_extra("pandas", "demo")
        return pandas.DataFrame(self.rows, columns=Contribution._fields)

    def __repr__(self) -> str:
        return f"{self._title()}\n{as_text(self._table(), self._notes())}"

    def _repr_html_(self) -> str:
        legend = f"{_painted('for', 1)} {_painted('against', -1)}"
        above = (
            f"<p><b>{html.escape(self._title())}</b>  {legend}</p>"
            f'<p style="line-height:1.8">{self._coloured_text()}</p>'
        )
        return as_html(self._table(), self._notes(), above)

    def _title(self) -> str:
        if self.label is None:
            return f"Prediction {number(self.score)}"
        return f"Label {legible(str(self.label))}, score {number(self.score)}"

    def _table(self) -> list[list[str]]:
        rows = [(legible(row.term), row.contribution) for row in self.rows]
        if len(rows) > _N_FOR + _N_AGAINST + 1:
            hidden = [contribution for _, contribution in rows[_N_FOR:-_N_AGAINST]]
            rows[_N_FOR:-_N_AGAINST] = [(f"({len(hidden):,} more)", sum(hidden))]
        rows.append(("(intercept)", self.intercept))
        return [["term", "contribution"], *([term, number(n)] for term, n in rows)]

    def _notes(self) -> list[str]:
        return [] if self.rows else ["No term has a column, so the intercept decides."]

    def _coloured_text(self) -> str:
        text = self._text[:_MAX_CHARACTERS]
        # A word of a script with spaces has one colour, and other characters their own.
        parts = [
            (word.start() + start, word.start() + end)
            for word in re.finditer(
                r"(?s)([^\W\u0e00-\U0010ffff]+)|[\W\u0e00-\U0010ffff]+", text
            )
            for start, end in stretches(word[0], len(word[0]) if word[1] else 1)
        ]
        sums = [float(self._shares[start:end].sum()) for start, end in parts]
        strongest = max(map(abs, sums), default=0) or 1
        painted = (
            _painted(text[start:end], total / strongest, number(total))
            for (start, end), total in zip(parts, sums, strict=True)
        )
        return "".join(painted) + ("…" if len(self._text) > len(text) else "")


def _painted(text: str, strength: float, title: str = "") -> str:
    # A notebook cannot send a lone surrogate to the browser.
    escaped = html.escape(re.sub("[\0\ud800-\udfff]", "\ufffd", text))
    if not strength:
        return escaped
    colour = f"rgba({_FOR if strength > 0 else _AGAINST},{0.6 * abs(strength):.2f})"
    return f'<span style="background:{colour}" title="{title}">{escaped}</span>'

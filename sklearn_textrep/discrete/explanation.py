"""What a vectorizer made of one document, as a table for terminals and notebooks."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

from .._core.extras import import_extra
from .._core.tables import as_html, as_text, legible, number
from ..text.analysis import Analysis
from .model import TermModel

_MAX_SHOWN = 50


class TermRow(NamedTuple):
    term: str
    count: int  # type: ignore[assignment]  # It hides tuple.count.
    idf: float | None
    weight: float


@dataclass(frozen=True, repr=False, kw_only=True)
class Explanation:
    """The result of ``explain``, whose docstring describes the fields."""

    rows: list[TermRow]
    stop_words: list[str]
    out_of_vocabulary: list[str]
    truncated: list[str]

    def to_frame(self) -> Any:
        """Give all the rows as a pandas frame."""
        return import_extra("pandas", "demo").DataFrame(
            self.rows, columns=TermRow._fields
        )

    def __repr__(self) -> str:
        return as_text(self._table(), self._notes())

    def _repr_html_(self) -> str:
        return as_html(self._table(), self._notes())

    def _table(self) -> list[list[str]]:
        if not self.rows:
            return []
        has_idf = self.rows[0].idf is not None
        table = [["term", "count", *(["idf"] if has_idf else []), "weight"]]
        for term, *numbers in self.rows[:_MAX_SHOWN]:
            cells = [number(value) for value in numbers if value is not None]
            table.append([legible(term), *cells])
        return table

    def _notes(self) -> list[str]:
        notes = []
        if not self.rows:
            notes.append("No term has a column, so the row is all zeros.")
        elif len(self.rows) > _MAX_SHOWN:
            notes.append(f"... and {len(self.rows) - _MAX_SHOWN:,} more")
        for title, terms in (
            ("Stop words", self.stop_words),
            ("Outside the vocabulary", self.out_of_vocabulary),
            ("Past max_length", self.truncated),
        ):
            shown = list(map(legible, terms[:_MAX_SHOWN]))
            if len(terms) > _MAX_SHOWN:
                shown.append(f"... and {len(terms) - _MAX_SHOWN:,} more")
            if shown:
                notes.append(f"{title}: {', '.join(shown)}")
        return notes


def explain_row(model: TermModel, analysis: Analysis) -> Explanation:
    terms, known = analysis.term_strings(), analysis.ids_in(model.terms)
    entries, weighting = model.row_of(known), model.weighting
    ids, idf = entries.columns % len(model.terms), weighting.term_idf
    rows = map(
        TermRow,
        weighting.name_columns(entries.columns, model.terms),
        entries.counts.tolist(),
        [None] * len(ids) if idf is None else idf[ids].tolist(),
        weighting.weigh(entries).tolist(),
    )
    n_read = int(entries.lengths[0])
    removed = compress(analysis.token_strings(), analysis.tokens["is_stop"])
    return Explanation(
        rows=sorted(rows, key=lambda row: -row.weight),
        stop_words=_distinct(word for word in removed if word != " "),
        out_of_vocabulary=_distinct(compress(terms, known[:n_read] < 0)),
        truncated=_distinct(terms[n_read:]),
    )


def _distinct(terms: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(terms))

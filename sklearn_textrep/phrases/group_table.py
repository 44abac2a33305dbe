"""What `extract_groups` gives: a dict of phrases that also has their counts."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._core.extras import import_extra
from .._core.tables import as_html
from .keyword_model import Keywords

_MOST_ROWS_SHOWN = 200


class GroupPhrase(NamedTuple):
    """A phrase, and the documents that have it inside its group and outside."""

    phrase: str
    score: float
    documents: int
    share: float
    other_documents: int
    other_share: float


class GroupPhrases(dict[Any, Keywords]):
    """Each group's (phrase, score) pairs. `counts` has a `GroupPhrase` for each."""

    def __init__(self, counts: Mapping[Any, list[GroupPhrase]]) -> None:
        self.counts = dict(counts)
        for group, rows in counts.items():
            self[group] = [(row.phrase, row.score) for row in rows]

    def counts_of(self, group: Any) -> list[GroupPhrase] | None:
        """Give the counts of a group's pairs, or None if a user has added to them."""
        known = {row[:2]: row for row in self.counts.get(group, ())}
        rows = [known[pair[0], pair[1]] for pair in self[group] if (*pair,) in known]
        return rows if len(rows) == len(self[group]) else None

    def to_frame(self) -> Any:
        """Give a pandas frame with a row for each phrase of each group."""
        rows = [(group, *row) for group, row in self._rows()]
        return import_extra("pandas", "demo").DataFrame(
            rows, columns=["group", *GroupPhrase._fields]
        )

    def _rows(self) -> list[tuple[Any, GroupPhrase]]:
        return [(group, row) for group in self for row in self.counts_of(group) or ()]

    def _repr_html_(self) -> str:
        rows = self._rows()
        table = [["group", "phrase", "score", "in the group", "in the rest"]]
        for group, row in rows[:_MOST_ROWS_SHOWN]:
            inside = f"{row.documents:,} ({percent(row.share)})"
            outside = f"{row.other_documents:,} ({percent(row.other_share)})"
            table.append([str(group), row.phrase, f"{row.score:.1f}", inside, outside])
        notes = []
        if (n_hidden := len(rows) - _MOST_ROWS_SHOWN) > 0:
            notes.append(f"... and {n_hidden:,} more. to_frame() has them all.")
        if empty := [str(group) for group in self if not self[group]]:
            notes.append(f"No phrase sets these apart: {', '.join(empty)}")
        return as_html(table, notes)


def percent(share: float) -> str:
    """Write a share so that a small one does not look like none."""
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"

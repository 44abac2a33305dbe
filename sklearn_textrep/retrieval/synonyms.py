"""Groups of words that find each other, as other wordings of a query."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice, product
from os import PathLike
from typing import Any, NamedTuple, Self

from .._core.caching import cached_property, load_once
from .._core.records import Record
from .._core.typing import FilePath
from .._core.validation import COLLECTION, InvalidInputError
from ..text.respell import Stems, without_accents
from ..text.tokenizer import Tokenizer
from ..words.list_files import ARROW, read_list, role_of

_MOST_WORDINGS = 32
# So that the user's own word comes first.
_DISCOUNT = 0.9


class _Unit(NamedTuple):
    """A word of a script with spaces, or a character of a Chinese word."""

    key: str
    start: int
    end: int
    is_whole_word: bool


@dataclass(frozen=True, eq=False)
class Synonyms(Record, kind="synonyms"):
    groups: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def read(cls, given: Any) -> Self:
        if isinstance(given, str | PathLike):
            given = _read_file(given)
        groups = [] if given is None else list(given)
        for group in groups:
            is_list = COLLECTION.accepts(group) and len(group) > 1
            if not (is_list and all(isinstance(word, str) for word in group)):
                raise InvalidInputError(
                    "synonyms must be groups of words, such as [['番茄', '西红柿']], "
                    f"but it holds {group!r}."
                )
        return cls(tuple(tuple(sorted(set(map(str.strip, g)) - {""})) for g in groups))

    def wordings(self, query: Any) -> list[tuple[Any, float]]:
        """Give the query and its other wordings, each with a factor for its scores."""
        is_text = isinstance(query, str)
        if not (self.groups and (is_text or isinstance(query, list | tuple))):
            return [(query, 1)]
        if is_text:
            units = _units(query)
        else:
            units = [_Unit(_key(t), at, at + 1, True) for at, t in enumerate(query)]
        matches, found = list(self._matches(units)), [(query, 1.0)]
        # Each word's synonyms alone come before any together.
        changes = (
            change
            for n_changed in range(1, len(matches) + 1)
            for chosen in combinations(matches, n_changed)
            for change in product(*chosen)
        )
        for change in islice(changes, _MOST_WORDINGS - 1):
            pieces = list(query)
            for start, end, other in reversed(change):
                pieces[start:end] = [other]
            wording = "".join(pieces) if is_text else pieces
            # A longer wording has more terms, and so higher scores.
            size = len(_units(wording) if isinstance(wording, str) else wording)
            found.append((wording, _DISCOUNT * min(len(units) / max(size, 1), 1)))
        return found

    def _matches(self, units: list[_Unit]) -> Iterator[list[tuple[int, int, str]]]:
        """Give, for each listed word in the units, its span with each other word."""
        first = 0
        while first < len(units):
            for last in range(
                min(first + self._longest, len(units)) - 1, first - 1, -1
            ):
                key = "".join(unit.key for unit in units[first : last + 1])
                # 酒 is not the 酒 of 酒店.
                if key in self._others and (last > first or units[first].is_whole_word):
                    span = units[first].start, units[last].end
                    yield [(*span, other) for other in self._others[key]]
                    break
            first = last + 1

    @cached_property
    def _others(self) -> dict[str, list[str]]:
        others: dict[str, list[str]] = defaultdict(list)
        for group in filter(lambda group: group[1:], self.groups):
            for word in group:
                others[_key(word)] += [other for other in group if other != word]
        return dict(others)

    @cached_property
    def _longest(self) -> int:
        return max([1, *map(len, self._others)])


@load_once(1)
def _tools() -> tuple[Tokenizer, Stems]:
    return Tokenizer(script="simplified").fit(), Stems("english")


def _units(text: str) -> list[_Unit]:
    tokenizer, stems = _tools()
    units = []
    for word, start, end in tokenizer.spans(text):
        if word >= "\u2e80" and len(word) == end - start > 1:
            units += [_Unit(c, at, at + 1, False) for at, c in enumerate(word, start)]
        else:
            key = stems.of_word(without_accents(word.casefold()))
            units.append(_Unit(key, start, end, True))
    return units


def _key(word: str) -> str:
    return "".join(unit.key for unit in _units(word))


def _read_file(path: FilePath) -> Iterator[list[str]]:
    header, rows = read_list(path)
    # Row numbers, counts and notes are no synonyms. Later columns need no name.
    unread = {
        at
        for at, name in enumerate(header.cells if header else [])
        if role_of(name) not in ("word", "name", None) and (name or not at)
    }
    for row in rows:
        cells = [cell for at, cell in enumerate(row.cells) if cell and at not in unread]
        # Only in Chinese is a space sure to be between two words.
        if len(cells) == 1 and all(word >= "\u2e80" for word in cells[0].split()):
            cells = cells[0].split()
        words = [cell for cell in cells if cell != ARROW]
        if not words or row.line.startswith("#"):
            continue
        if len(words) == 1:
            raise row.error(
                f"{words[0]!r} has no synonym. Put commas between the words of a group."
            )
        yield words

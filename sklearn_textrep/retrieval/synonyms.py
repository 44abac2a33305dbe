"""Words that find each other, and where a query has them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from os import PathLike
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

from .._core.caching import cached_property
from .._core.records import Record
from .._core.validation import COLLECTION, InvalidInputError
from ..text.analyzer import Analyzer
from ..text.grams import SINGLE_WORDS
from ..words.function_words import FUNCTION_WORDS, LIGHT_IN_SEARCH
from ..words.list_files import read_synonyms
from ..words.scripts import UNSPACED

# A synonym counts as this much of the query's own word, so that comes first.
SYNONYM_WEIGHT = 0.75
_FUNCTION_WORDS = FUNCTION_WORDS | LIGHT_IN_SEARCH
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
is_unspaced = UNSPACED_RUN.fullmatch


class Entry(NamedTuple):
    text: str
    key: str
    # What a text must hold as well, if the terms alone are another word: .NET, or US.
    literal: re.Pattern[str] | None

    def is_spelt_at(self, text: str, place: int) -> bool:
        found = self.literal.finditer(text) if self.literal else ()
        return not self.literal or any(place in range(*each.span()) for each in found)


class Match(NamedTuple):
    """Words of a query, and the entries that they call up."""

    text: str
    others: list[Entry]


class _Unit(NamedTuple):
    """A token as the index spells it, or a character of a Chinese token."""

    term: str
    start: int
    end: int
    token: list[int]  # Its span.


@dataclass(frozen=True, eq=False)
class Synonyms(Record, kind="synonyms"):
    groups: tuple[tuple[str, ...], ...] = ()
    # Pairs of words, and those that they find.
    one_way: tuple[tuple[tuple[str, ...], tuple[str, ...]], ...] = ()

    @classmethod
    def read(cls, given: Any) -> Self:
        if isinstance(given, str | PathLike):
            return cls(*read_synonyms(given))
        groups = [] if given is None else list(given)
        for group in groups:
            is_list = COLLECTION.accepts(group) and len(group) > 1
            if not (is_list and all(isinstance(word, str) for word in group)):
                raise InvalidInputError(
                    "synonyms must be groups of words, such as [['番茄', '西红柿']], "
                    f"but it holds {group!r}."
                )
        return cls(tuple(tuple(sorted(set(map(str.strip, g)) - {""})) for g in groups))

    def matches(self, query: Any, analyzer: Analyzer) -> list[Match]:
        """Find the entries in a query, from the left, and the longest first."""
        if not (text := analyzer.text_of(query)):
            return []
        if analyzer not in self._tables:
            self._tables[analyzer] = _Table(self, analyzer)
        return list(self._tables[analyzer].matches(query, text))

    @cached_property
    def _tables(self) -> WeakKeyDictionary[Analyzer, "_Table"]:
        return WeakKeyDictionary()


class _Table:
    """The entries by their keys, under one analyzer. One with no terms is left out."""

    def __init__(self, synonyms: Synonyms, analyzer: Analyzer) -> None:
        self.analyzer = analyzer.for_text.with_grams(*SINGLE_WORDS)
        rules = [*((group, group) for group in synonyms.groups), *synonyms.one_way]
        words = {word for rule in rules for side in rule for word in side}
        entries = {word: _entry(word, _units(word, self.analyzer)) for word in words}
        self._rules = defaultdict(list)
        for sources, targets in rules:
            found = list(filter(None, map(entries.get, targets)))
            for entry in filter(None, map(entries.get, sources)):
                self._rules[entry.key].append((entry, found))
        self._starts = {start for key in self._rules for start in accumulate(key)}

    def matches(self, query: Any, text: str) -> Iterator[Match]:
        units, first = _units(query, self.analyzer), 0
        while first < len(units):
            match, end, following = None, first + 1, first + 1
            while end <= len(units) and _key(text, units[first:end]) in self._starts:
                if longer := self._match(text, units[first:end]):
                    match, following = longer, end
                end += 1
            yield from [match] if match else []
            first = following

    def _match(self, text: str, units: list[_Unit]) -> Match | None:
        head, tail, key = units[0], units[-1], _key(text, units)
        # 番茄 is in 番茄酱, but 酒 is not in 酒店, nor 和服 in 和服务员.
        is_whole = (head.start, tail.end) == (head.token[0], tail.token[1])
        if not (is_whole or (head != tail and head.token == tail.token)):
            return None
        # Of the spellings of one term, such as car and cars, only one may count.
        others = {
            (other.key, other.literal): other
            for entry, found in self._rules.get(key, ())
            if entry.is_spelt_at(text, head.start)
            for other in found
            if other.key != key
        }
        return (
            Match(text[head.start : tail.end], [*others.values()]) if others else None
        )


def _units(content: Any, analyzer: Analyzer) -> list[_Unit]:
    analysis, units = analyzer.analyze(content), list[_Unit]()
    for term, span in zip(
        analysis.term_strings(), analysis.terms["span"].tolist(), strict=True
    ):
        start, end = span
        # A token's first term is its whole word, and the others are its parts.
        if start < 0 or term.isspace() or (units and units[-1].token == span):
            continue
        if analyzer.splits_words and is_unspaced(term) and len(term) == end - start:
            units += [_Unit(c, at, at + 1, span) for at, c in enumerate(term, start)]
        else:
            units.append(_Unit(term, start, end, span))
    return units


def _key(text: str, units: list[_Unit]) -> str:
    """Join the terms with what lies between them. A hyphen makes one word: wi-fi."""
    key, end = "", units[0].start
    for unit in units:
        gap, end = text[end : unit.start], unit.end
        key += ("" if gap in "-" else gap.strip().lower() or " ") + unit.term
    return key


def _entry(text: str, units: list[_Unit]) -> Entry | None:
    if not units:
        return None
    needs_capitals = text.isupper() and text.lower() in _FUNCTION_WORDS
    if not needs_capitals and (units[0].start, units[-1].end) == (0, len(text)):
        return Entry(text, _key(text, units), None)
    pattern = rf"(?<![A-Za-z]){re.escape(text)}(?![A-Za-z])"
    literal = re.compile(pattern, 0 if needs_capitals else re.IGNORECASE)
    return Entry(text, _key(text, units), literal)

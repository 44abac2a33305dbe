"""Groups of words that find each other, as other wordings of a query."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from os import PathLike
from typing import Any, Self

from .._caching import cached_property
from .._files import read_lines
from .._records import Record
from .._validation import COLLECTION, InvalidInputError
from ..text.dictionary_cutter import AUTO_FOLDS
from ..text.normalize import SCRIPT_FOLDS, Normalizer

_FOLD = Normalizer((*AUTO_FOLDS, *SCRIPT_FOLDS["simplified"], "case"))
_MOST_WORDINGS = 32
# So that the user's own word comes first.
_DISCOUNT = 0.9
# A word of a script with spaces, or any other character.
_UNITS = re.compile(r"(?s)[^\W\u0e00-\U0010ffff]+|.")


@dataclass(frozen=True, eq=False)
class Synonyms(Record, kind="synonyms"):
    groups: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def read(cls, given: Any) -> Self:
        if isinstance(given, str | PathLike):
            lines = (line for _, line in read_lines(given) if not line.startswith("#"))
            groups = [re.split("[,，、;；\t]", line) for line in lines]
            groups = [group if group[1:] else group[0].split() for group in groups]
        else:
            groups = [] if given is None else list(given)
        for group in groups:
            if not (
                COLLECTION.accepts(group) and all(isinstance(w, str) for w in group)
            ):
                raise InvalidInputError(
                    "synonyms must be groups of words, such as [['番茄', '西红柿']], "
                    f"but it holds {group!r}."
                )
        words = (
            {" ".join(_FOLD(word).strip('" ').split()) for word in g} - {""}
            for g in groups
        )
        return cls(tuple(tuple(sorted(group)) for group in words if len(group) > 1))

    def wordings(self, query: Any) -> list[tuple[Any, float]]:
        """Give the query and its other wordings, each with a factor for its scores."""
        is_text = isinstance(query, str)
        if not (self.groups and (is_text or isinstance(query, list | tuple))):
            return [(query, 1)]
        units = _UNITS.findall(_FOLD(query)) if is_text else list(map(_FOLD, query))
        choices = list(self._choices(units, self._longest if is_text else 1))
        found = [(query, 1.0)]
        for words in islice(product(*choices), 1, _MOST_WORDINGS):
            # A longer wording has more terms, and so higher scores.
            length = (
                min(len(units) / len(_UNITS.findall("".join(words))), 1)
                if is_text
                else 1
            )
            found.append(
                ("".join(words) if is_text else list(words), _DISCOUNT * length)
            )
        return found

    def _choices(self, units: list[str], longest: int) -> Iterator[list[str]]:
        """Part the units into pieces, and give each with what may take its place."""
        start = 0
        while start < len(units):
            for end in range(min(start + longest, len(units)), start, -1):
                piece = "".join(units[start:end])
                others = self._others.get(piece) or self._others.get(
                    piece.removesuffix("s")
                )
                if others:
                    break
            yield [piece, *(others or ())]
            start = end

    @cached_property
    def _others(self) -> dict[str, list[str]]:
        others: dict[str, list[str]] = defaultdict(list)
        for group in self.groups:
            for word in group:
                others[word] += [other for other in group if other != word]
        return dict(others)

    @cached_property
    def _longest(self) -> int:
        return max(len(_UNITS.findall(word)) for word in self._others)

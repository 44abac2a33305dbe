"""A list of terms that needs no Python object for each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import compress, pairwise
from typing import Any, Self

import numpy as np

from .._core.caching import cached_property
from .._core.records import Record
from .._core.resources import map_in_threads
from .._core.typing import Array, Bytes, Ids, Offsets
from .._kernels.text import packed_terms
from .._kernels.text.term_table import TermTable
from ..words.scripts import SIMPLIFY, simplifier

_WORTH_THREADS = 20_000


@dataclass(frozen=True, eq=False)
class Terms(Record, kind="terms"):
    """Distinct terms, packed as UTF-8. A term's id is its place in the list."""

    text: Bytes
    offsets: Offsets

    @classmethod
    def from_strings(cls, strings: Iterable[str]) -> Self:
        return cls.from_bytes([s.encode("utf-8", "surrogatepass") for s in strings])

    @classmethod
    def from_bytes(cls, encoded: list[bytes]) -> Self:
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    @classmethod
    def from_table(cls, table: TermTable) -> Self:
        return cls(*table.packed())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def strings(self) -> list[str]:
        return packed_terms.decode(self.text, self.offsets)

    def followed_by(self, other: "Terms") -> Self:
        ends = other.offsets[1:] + len(self.text)
        return type(self)(
            np.append(self.text, other.text), np.append(self.offsets, ends)
        )

    def take(self, ids: Array) -> "Terms":
        return Terms(*packed_terms.take(self.text, self.offsets, _as_ids(ids)))

    def sort(self, ids: Array, n_threads: int = 1) -> Ids:
        """Give rising `ids` in the order of their terms."""
        if self.is_sorted:
            return _as_ids(ids)
        sort = partial(packed_terms.sort, self.text, self.offsets)
        if n_threads == 1 or len(ids) < _WORTH_THREADS:
            return sort(_as_ids(ids))
        # Each thread takes a range of first bytes. An empty term has none.
        starts = self.offsets[:-1]
        firsts = self.text.take(starts, mode="clip") * (starts < self.offsets[1:])
        firsts = firsts.take(ids)
        sample = np.sort(firsts[:: len(ids) // 256])
        bounds = [0, *sample[np.arange(1, n_threads) * len(sample) // n_threads], 256]

        def sort_range(bound: tuple[int, int]) -> Ids:
            is_in_range = (firsts >= bound[0]) & (firsts <= bound[1] - 1)
            return sort(_as_ids(ids.compress(is_in_range)))

        ranges = pairwise(sorted(set(map(int, bounds))))
        return np.concatenate(list(map_in_threads(sort_range, ranges, n_threads)))

    @property
    def is_sorted(self) -> bool:
        return packed_terms.is_sorted(self.text, self.offsets)

    def union(self, other: "Terms") -> tuple[Self, Ids, Ids]:
        """Merge two sorted lists. Also gives the new ids of the terms of each."""
        union, *ids = packed_terms.merge(
            self.text, self.offsets, other.text, other.offsets
        )
        return type(self)(*union), ids[0], ids[1]

    def start_with(self, prefix: str) -> Array:
        """Tell for each term whether it starts so."""
        return packed_terms.start_with(self.text, self.offsets, prefix.encode())

    def ids_in(self, table: TermTable, grow: bool = False) -> Ids:
        return table.encode(self.text, self.offsets, grow)

    def new_spellings(self, folded: Iterable[str]) -> dict[str, int]:
        """Give the id of the term that each of the terms' `folded` forms should find.

        A form that is itself a term is left out. Of several alike, the first wins.
        """
        ids: dict[str, int] = {}
        for id_, (name, form) in enumerate(zip(self.strings(), folded, strict=True)):
            if form != name:
                ids.setdefault(form, id_)
        return dict(compress(ids.items(), self.find(ids) < 0))

    def folded(self, fold: Callable[[str], str]) -> "Terms":
        """Keep the names, but look each term up by its new spelling, if it has one."""
        names = self.strings()
        new = self.new_spellings([fold(name) or name for name in names])
        for spelling, id_ in new.items():
            names[id_] = spelling
        spellings = Terms.from_strings(names)
        return RespeltTerms(self.text, self.offsets, spellings) if new else self

    def simplified(self) -> list[str]:
        """Write each term in Simplified characters, whatever the other terms are."""
        return [t if t.isascii() else simplifier(SIMPLIFY)(t) for t in self.strings()]

    def find(self, strings: Iterable[str]) -> Ids:
        """Give each string's id, or -1."""
        return Terms.from_strings(strings).ids_in(self.table)

    def new_table(self) -> TermTable:
        table = TermTable()
        self.ids_in(table, grow=True)
        if len(table) != len(self):
            raise ValueError("The data is damaged: its vocabulary repeats a term.")
        return table

    @cached_property
    def table(self) -> TermTable:
        """The compiled table. It is shared, so nothing may be added to it."""
        return self.new_table()

    @cached_property
    def names(self) -> Array:
        """The terms as an array of str. It is shared, so give users a copy."""
        return np.fromiter(self.strings(), object, len(self))

    @cached_property
    def mapping(self) -> dict[str, int]:
        # With a key that is no str, CPython keeps the hashes in the table. It then
        # need not visit the strings as it grows, and fills a third sooner, for
        # 8 more bytes a term.
        mapping: dict[Any, int] = {None: 0}
        mapping.update(zip(self.strings(), range(len(self)), strict=True))
        del mapping[None]
        return mapping


@dataclass(frozen=True, eq=False)
class RespeltTerms(Terms, kind="respelt_terms"):
    """Terms that keep the names given, and are looked up as `spellings` has them."""

    spellings: Terms

    def ids_in(self, table: TermTable, grow: bool = False) -> Ids:
        return self.spellings.ids_in(table, grow)


NO_TERMS = Terms.from_strings([])


def _as_ids(ids: Array) -> Ids:
    return np.ascontiguousarray(ids, dtype=np.int32)


def columns_of(ids: Ids, n_terms: int) -> Ids:
    """Invert a choice of terms: give each term's column, or -1."""
    columns = np.full(n_terms, -1, np.int32)
    columns.put(ids, np.arange(len(ids), dtype=np.int32))
    return columns

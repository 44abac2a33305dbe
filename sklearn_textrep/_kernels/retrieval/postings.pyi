from collections.abc import Iterable

from ..._core.typing import Array, Counts, Ids, Offsets

class Postings:
    n_slots: int
    n_documents: int
    total_length: int
    def add(
        self, terms: Ids, counts: Ids, offsets: Offsets, lengths: Counts, n_terms: int
    ) -> None: ...
    def remove(self, slots: Offsets) -> None: ...
    def rows(self) -> tuple[Ids, Ids, Offsets, Counts]: ...
    def frequencies(self, terms: Ids) -> Counts: ...
    def counts_of(self, term: int) -> tuple[Ids, Ids]: ...
    def totals(self) -> Counts: ...
    def with_all(
        self, terms: Ids, offsets: Offsets, limit: int
    ) -> tuple[Ids, Offsets]: ...
    def search(
        self,
        terms: Ids,
        idf: Array,
        is_minor: Array,
        offsets: Offsets,
        k_fixed: float,
        k_per_term: float,
        k: int,
        allowed: Array | None,
        merged: Iterable[tuple[float, bool, Ids, Array]] = (),
    ) -> tuple[Ids, Array, Offsets]: ...

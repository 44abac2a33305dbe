from .._typing import Counts, Ids, Offsets

class Tally:
    def count(
        self, ids: Ids, offsets: Offsets, n_terms: int
    ) -> tuple[Ids, Ids, Offsets]: ...
    def add(
        self,
        ids: Ids,
        documents: Counts,
        occurrences: Counts,
        n_terms: int,
        n_documents: int,
    ) -> None: ...
    def frequencies(self, n_terms: int) -> tuple[Counts, Counts]: ...

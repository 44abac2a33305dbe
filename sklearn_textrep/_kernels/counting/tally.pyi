from ..._core.typing import Counts, Ids, Offsets

class Tally:
    n_terms: int
    n_documents: int
    total_length: int
    longest_document: int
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
        total_length: int,
        longest_document: int,
    ) -> None: ...
    def frequencies(self, n_terms: int) -> tuple[Counts, Counts]: ...

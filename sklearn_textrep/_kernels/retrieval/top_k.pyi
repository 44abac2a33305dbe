from ..._core.typing import Array, Ids, Offsets

def best_of_rows(scores: Array, k: int) -> tuple[Ids, Array, Offsets]: ...

class InvertedIndex:
    def __init__(
        self, weights: Array, documents: Ids, offsets: Offsets, n_documents: int
    ) -> None: ...
    def search(
        self,
        weights: Array,
        terms: Ids,
        offsets: Offsets,
        k: int,
        allowed: Array | None,
    ) -> tuple[Ids, Array, Offsets]: ...

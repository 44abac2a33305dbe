from ..._core.typing import Array, Ids, Offsets

class SparseRows:
    n_rows: int
    n_terms: int
    def __init__(
        self, values: Array, terms: Ids, offsets: Offsets, n_terms: int
    ) -> None: ...
    def add_scores(self, weights: Array, scores: Array) -> None: ...
    def add_weights(self, steps: Array, weights: Array) -> None: ...
    def without_lone_terms(self) -> tuple[SparseRows, Array, Array]: ...

def descend(
    X: SparseRows,
    order: Array,
    labels: Array,
    squares: Array,
    diagonal: Array,
    alphas: Array,
    weights: Array,
    slack: Array,
) -> float: ...

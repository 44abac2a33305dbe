from ..._core.typing import Array, Ids, Offsets

def add_product(
    out: Array, weights: Array, columns: Ids, offsets: Offsets, vectors: Array
) -> None: ...

from ..._core.typing import Array, Ids, Offsets

def pool(
    vectors: Array, words: Ids, offsets: Offsets, weights: Array | None
) -> Array: ...

from ..._core.typing import Array, Ids, Offsets

def group_similar(
    values: Array, columns: Ids, offsets: Offsets, n_columns: int, least: float
) -> Ids: ...

from collections.abc import Sequence

from ..._core.typing import Array, Ids, Offsets

def sum_rows(
    blocks: Sequence[tuple[Ids, Array | None, Offsets]],
    members: Offsets,
    groups: Offsets,
    n_columns: int,
) -> tuple[Ids, Array, Offsets]: ...
def entropies(
    columns: Ids,
    counts: Array,
    offsets: Offsets,
    scales: Array,
    share: float,
    n_columns: int,
) -> Array: ...

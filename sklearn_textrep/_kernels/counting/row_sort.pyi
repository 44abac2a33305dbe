from ..._core.typing import Ids, Offsets

def sort_rows(
    ids: Ids, counts: Ids | None, offsets: Offsets, column_of: Ids | None
) -> tuple[Ids, Ids, Offsets]: ...

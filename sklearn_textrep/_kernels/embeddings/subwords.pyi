from ..._core.typing import Bytes, Ids, Offsets

def hash_subwords(
    text: Bytes, offsets: Offsets, shortest: int, longest: int, n_buckets: int
) -> tuple[Ids, Offsets]: ...

from collections.abc import Iterable, Sequence

from ..._core.typing import Array
from .trie import Trie

class Tagger:
    names: tuple[str, ...]
    def __init__(
        self,
        words: Trie,
        names: Sequence[str],
        listed: Iterable[tuple[str, int]],
        by_user: Iterable[tuple[str, int]],
        uses_context: bool,
        start: Array,
        transition: Array,
        emission: Array,
    ) -> None: ...

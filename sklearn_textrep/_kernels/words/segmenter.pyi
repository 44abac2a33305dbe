from ..._core.typing import Array
from .trie import Trie

class Segmenter:
    def __init__(
        self,
        words: Trie,
        total: float,
        model: tuple[Array, Array, Array] | None,
        split_words: Trie | None,
    ) -> None: ...

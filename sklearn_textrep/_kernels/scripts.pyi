from collections.abc import Mapping

from .trie import Trie

class Simplifier:
    def __init__(
        self,
        forms: Mapping[int, int],
        doubtful: Mapping[int, int] | None = None,
        words: Trie | None = None,
    ) -> None: ...
    def __call__(self, string: str) -> str: ...

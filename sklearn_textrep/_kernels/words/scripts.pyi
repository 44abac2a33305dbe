from collections.abc import Iterable, Mapping

from .trie import Trie

LISTED_FREQUENCY: int

class Simplifier:
    def __init__(
        self,
        forms: Mapping[int, int],
        doubtful: Mapping[int, int] | None = None,
        words: Trie | None = None,
        only_simplified: Iterable[int] = (),
    ) -> None: ...
    def __call__(self, string: str) -> str: ...

from ..._core.typing import Array, Counts, Ids

class Occurrences:
    def __init__(self, text: Ids, n_words: int) -> None: ...
    def rows(
        self, first: int, last: int, weights: Array
    ) -> tuple[Array, Ids, Counts]: ...

from collections.abc import Callable, Collection, Iterable

from ..words.segmenter import Segmenter

def matching_form(phrase: str) -> str: ...

class AutoCutter:
    def __init__(
        self,
        segmenter: Segmenter,
        phrases: Iterable[tuple[str, int]],
        keep_symbols: bool,
        after_numbers: Collection[str] = (),
        keep_whole: Collection[str] = (),
        find_whole: Callable[[str], Iterable[tuple[int, int]]] | None = None,
    ) -> None: ...

from collections.abc import Iterable

from .segmenter import Segmenter

class AutoCutter:
    def __init__(
        self,
        segmenter: Segmenter,
        phrases: Iterable[tuple[str, int]],
        keep_symbols: bool,
    ) -> None: ...

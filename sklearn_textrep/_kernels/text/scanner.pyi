from collections.abc import Iterable, Sequence

from ..._core.typing import Ids, Offsets
from .grams import WordCache
from .stop_list import StopList
from .term_table import TermTable
from .text_cutter import TextCutter

MAX_DOCUMENT_LENGTH: int

class FoldedTokens(list[str]): ...
class TokensAndGaps(list[str]): ...

class Scanner:
    def __init__(
        self,
        cutter: TextCutter,
        stop_list: StopList | None,
        grams: Iterable[tuple[str, int, int, str]],
    ) -> None: ...
    def scan(
        self,
        documents: Iterable[str | Sequence[str]],
        table: TermTable,
        grow: bool,
        first_row: int = 0,
        cache: WordCache | None = None,
    ) -> tuple[Ids, Offsets]: ...

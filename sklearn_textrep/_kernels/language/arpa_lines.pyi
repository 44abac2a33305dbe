from ..._core.typing import Array, Counts, Ids
from ..text.term_table import TermTable

class LineReader:
    def __init__(self, table: TermTable) -> None: ...
    def read(
        self, block: bytes, n: int
    ) -> tuple[Ids, Array, Array, Counts, int, int]: ...

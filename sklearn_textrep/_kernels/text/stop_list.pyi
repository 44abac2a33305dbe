from collections.abc import Iterable

from .term_table import TermTable

class StopList:
    def __init__(self, table: TermTable, stops: Iterable[tuple[bool, int]]) -> None: ...

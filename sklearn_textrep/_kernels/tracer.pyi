from collections.abc import Sequence

from .._typing import Array
from .scanner import Scanner
from .tagger import Tagger
from .term_table import TermTable

def trace(
    scanner: Scanner,
    document: str | Sequence[str],
    spans: Array | None,
    words: TermTable,
    table: TermTable,
    tagger: Tagger | None,
) -> tuple[Array, Array, bool]: ...

from collections.abc import Sequence

from ..._core.typing import Array
from ..words.tagger import Tagger
from .scanner import Scanner
from .term_table import TermTable

def trace(
    scanner: Scanner,
    document: str | Sequence[str],
    spans: Array | None,
    words: TermTable,
    table: TermTable,
    tagger: Tagger | None,
) -> tuple[Array, Array, bool]: ...

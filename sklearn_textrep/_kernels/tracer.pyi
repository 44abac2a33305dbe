from collections.abc import Iterable, Sequence

from .._typing import Array, Offsets
from .scanner import Scanner
from .tagger import Tagger
from .term_table import TermTable

def trace(
    scanner: Scanner,
    documents: Iterable[str | Sequence[str]],
    words: TermTable,
    table: TermTable,
    grow: bool,
    tagger: Tagger | None = None,
) -> tuple[Array, Offsets, Array, Offsets, bool]: ...

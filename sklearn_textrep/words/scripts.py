"""The folds that write Traditional Chinese in Simplified characters."""

from collections.abc import Iterator
from functools import cache
from itertools import islice, product

from .._caching import load_once
from .._kernels.scripts import Simplifier
from .._unicode import DOUBTFUL, MORE_SIMPLIFIED, SIMPLIFIED
from .lexicon import load_lexicon

SIMPLIFY = "token_simplified"
# Each fold's forms, and those that the dictionary must confirm. Saved models name a
# fold, so a better table needs a new one.
TABLES: dict[str, tuple[dict[int, int], dict[int, int]]] = {
    "token_script": (SIMPLIFIED, {}),
    SIMPLIFY: (SIMPLIFIED | MORE_SIMPLIFIED, DOUBTFUL),
}
_MOST_SPELLINGS = 256


@load_once(len(TABLES))
def simplifier(fold: str) -> Simplifier:
    forms, doubtful = TABLES[fold]
    words = load_lexicon(None, (), True, False).words if doubtful else None
    return Simplifier(forms, doubtful, words)


def in_both_scripts(word: str, fold: str) -> Iterator[str]:
    """Give the spellings that the fold makes one with this word."""
    simplify = simplifier(fold)
    plain = simplify(word)
    choices = [c + _traditional_forms(fold).get(c, "") for c in plain]
    spellings = map("".join, islice(product(*choices), _MOST_SPELLINGS))
    return (form for form in spellings if form == plain or simplify(form) == plain)


@cache
def _traditional_forms(fold: str) -> dict[str, str]:
    forms: dict[str, str] = {}
    for table in TABLES[fold]:
        for traditional, simplified in table.items():
            forms[chr(simplified)] = forms.get(chr(simplified), "") + chr(traditional)
    return forms

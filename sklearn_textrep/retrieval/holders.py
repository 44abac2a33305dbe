"""The phrases of a query that a document must hold, to come first."""

import re
import unicodedata
from collections.abc import Callable
from itertools import groupby, pairwise

from ..text.normalize import Normalizer
from ..text.respell import without_accents

_QUOTED = re.compile(r'["＂“”「『]([^"＂“”「」『』]+)["＂“”」』]')
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u2e80-\U0010ffff]")


def has_quotes(query: str) -> bool:
    return _QUOTED.search(query) is not None


def phrases_of(query: str) -> list[str]:
    """Give what a folded query has in quotes, or else itself if it is one phrase."""
    if quoted := [phrase for phrase in _QUOTED.findall(query) if _runs(phrase)]:
        return quoted
    phrase = "".join(_runs(query))
    is_unbroken = len(phrase) > 1 and phrase in query
    return [phrase] if is_unbroken and _UNSPACED.search(phrase) else []


def holds_all(phrases: list[str], fold: Normalizer) -> Callable[[str], bool]:
    """Give the test of a text. Any spaces and punctuation may part the words."""
    lower = str.casefold if fold.lowercases else str
    searches = [_search_for(without_accents(lower(phrase))) for phrase in phrases]

    def has_all(text: str) -> bool:
        return all(search(text) for search in searches)

    def holds(text: str) -> bool:
        # The other folds are slow, and few texts need them.
        return has_all(lower(text)) or (
            not text.isascii() and has_all(without_accents(lower(fold(text))))
        )

    return holds


def _search_for(phrase: str) -> Callable[[str], bool]:
    runs = _runs(phrase)
    pattern = re.escape(runs[0])
    for before, run in pairwise(runs):
        is_needed = _kind(before[-1]) == _kind(run[0]) == "digit"
        pattern += (r"[\W_]+" if is_needed else r"[\W_]*") + re.escape(run)
    find = re.compile(pattern).search
    # 8元 is not in 848元, nor "new" in "renew". But T恤 is in XT恤.
    kept_whole = {"digit"} if _UNSPACED.search(phrase) else {"digit", "letter"}

    def goes_on(last: str, beyond: str) -> bool:
        return bool(beyond) and _kind(last) == _kind(beyond) in kept_whole

    def search(text: str) -> bool:
        start = -1
        while match := find(text, start + 1):
            start, end = match.span()
            before, after = text[start - 1 : start], text[end : end + 1]
            if not (goes_on(text[start], before) or goes_on(text[end - 1], after)):
                return True
        return False

    return search


def _runs(phrase: str) -> list[str]:
    """Give the runs of digits, of letters and of unspaced scripts. C++ is one."""
    runs, last = [], ""
    for kind, characters in groupby(phrase, _kind):
        run = "".join(characters)
        if kind != "gap":
            runs.append(run)
        elif last == "letter":
            runs[-1] += run.removesuffix(run.lstrip("+#"))
        last = kind
    return runs


def _kind(character: str) -> str:
    if unicodedata.category(character)[0] not in "LNM":
        return "gap"
    if character.isdecimal():
        return "digit"
    return "unspaced" if _UNSPACED.match(character) else "letter"

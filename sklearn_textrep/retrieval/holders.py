"""The phrases of a query, and the documents that hold them."""

import re
import unicodedata
from collections.abc import Callable
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from .._core.typing import Array
from .._kernels.text.term_table import TermTable
from ..text.analyzer import Analyzer
from ..text.normalize import Normalizer
from ..text.positions import concatenate
from ..text.respell import without_accents
from ..text.stream import Stream
from ..words.scripts import UNSPACED

_QUOTED = re.compile(r'["＂“”「『]([^"＂“”「」『』]+)["＂“”」』]')
_UNSPACED = re.compile(f"[{UNSPACED}]+")
is_unspaced = _UNSPACED.fullmatch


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


def count_phrase(phrase: Any, documents: list[Any], analyzer: Analyzer) -> Array:
    """Tell how often each document has the phrase's terms in a row."""
    table = TermTable()
    wanted = analyzer.scan(analyzer.batch_of(phrase), table, True).ids
    batches = Stream.of(analyzer, documents).batches if documents else ()
    ids, offsets = concatenate([analyzer.scan(b, table, False) for b in batches])
    rows = np.repeat(np.arange(len(documents)), np.diff(offsets))
    starts = np.arange(len(ids) - len(wanted) + 1)
    for step, id_ in enumerate(wanted):
        at = starts + step
        starts = starts[(ids[at] == id_) & (rows[at] == rows[starts])]
    return np.bincount(rows[starts], minlength=len(documents))


def _search_for(phrase: str) -> Callable[[str], bool]:
    pattern = ""
    for before, run in pairwise([" ", *_runs(phrase)]):
        if pattern:
            is_needed = _kind(before[-1]) == _kind(run[0]) == "digit"
            pattern += r"[\W_]+" if is_needed else r"[\W_]*"
        # A hyphen may part any letters, as the index takes e-mail for email.
        pattern += ("-?" if _kind(run[0]) == "letter" else "").join(map(re.escape, run))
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

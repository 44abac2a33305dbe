"""The phrases of a query that a document must hold, to come first."""

import re
import unicodedata
from collections.abc import Callable

from ..text.normalize import Normalizer
from ..text.respell import without_accents

_QUOTED = re.compile(r'["＂“”「『]([^"＂“”「」『』]+)["＂“”」』]')
# A letter or digit of a script with spaces.
_SPACED = r"[^\W_\u0e00-\u109f\u1780-\u17ff\u2e80-\U0010ffff]"


def has_quotes(query: str) -> bool:
    return _QUOTED.search(query) is not None


def phrases_of(query: str) -> list[str]:
    """Give what a folded query has in quotes, or else itself if it is one phrase."""
    if quoted := [phrase for each in _QUOTED.findall(query) if (phrase := _bare(each))]:
        return quoted
    phrase = _bare(query)
    is_unbroken = all(map(_is_in_words, phrase))
    has_unspaced = bool(re.sub(f"{_SPACED}|_", "", phrase))
    return [phrase] if is_unbroken and has_unspaced and len(phrase) > 1 else []


def holds_all(phrases: list[str], fold: Normalizer) -> Callable[[str], bool]:
    """Give the test of a text. Any spaces and punctuation may part the words."""
    searches = [re.compile(_pattern(without_accents(p))).search for p in phrases]
    lower = str.lower if fold.lowercases else str

    def has_all(text: str) -> bool:
        return all(search(text) for search in searches)

    def holds(text: str) -> bool:
        # The other folds are slow, and few texts need them.
        return has_all(lower(text)) or (
            not text.isascii() and has_all(without_accents(fold(text)))
        )

    return holds


def _pattern(phrase: str) -> str:
    words = "".join(c if _is_in_words(c) else " " for c in phrase).split()
    first, *rest = map(re.escape, words)
    # Only a quoted word of a script with spaces must be whole: T恤 is in XT恤.
    if not re.fullmatch(rf"(?:{_SPACED}|[\W_])+", phrase):
        return r"\W+".join([first, *rest])
    # A pattern that starts with plain text is sought many times as fast.
    return r"\W+".join([f"{first}(?<!{_SPACED}{first})", *rest]) + f"(?!{_SPACED})"


def _bare(text: str) -> str:
    places = [place for place, character in enumerate(text) if _is_in_words(character)]
    return text[places[0] : places[-1] + 1] if places else ""


def _is_in_words(character: str) -> bool:
    return character == "_" or unicodedata.category(character)[0] in "LNM"

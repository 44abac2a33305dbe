"""The normalize stage: an ordered list of folds, which make alike spellings one."""

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

from .._core.records import Record
from .._core.typing import Array
from .._core.unicode import RADICALS
from ..words.scripts import SIMPLIFY, TABLES, simplifier
from .offsets import before_fold, before_rewrite, stretches

# The name of a built-in fold, or the user's function that strips accents.
Fold: TypeAlias = str | Callable[[str], str]

_FULL_WIDTH = {0x3000: 0x20} | {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_LOOKALIKES = RADICALS | str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
)
_INVISIBLE = (
    # Soft hyphens, joiners of words, marks of direction, and the BOM.
    "[\xad\u034f\u061c\u180e\u200c\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
    # A zero-width space, except where it parts words: in Thai, Lao, Burmese and Khmer.
    "|\u200b(?<![\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff].)"
    # A joiner within a word, and not one within an emoji.
    "|\u200d(?<=[\\w\u0900-\u0dff].)"
    # The choice of a glyph for a Han character.
    "|[\ufe00-\ufe0f](?<=[\u3400-\u9fff].)|[\U000e0100-\U000e01ef]"
)
_LETTER = r"[^\W\d_\u02b0-\u036f\u0530-\U0010ffff]"  # Latin, Greek or Cyrillic
# What people type for one within a word. A backtick also quotes code, so it needs more.
_APOSTROPHE = (
    rf"[‘ʼ´`](?<={_LETTER}.)(?:(?<!`)(?={_LETTER})"
    r"|(?=(?ai:s|t|d|m|ll|re|ve)(?!`|[^\W\u0530-\U0010ffff])))"
)


def _translation(table: dict[int, Any]) -> Callable[[str], str]:
    """Do as `str.translate` does, but sooner where few characters are in the table."""
    pattern = f"[{''.join(map(chr, table))}]+"
    return lambda text: re.sub(pattern, lambda found: found[0].translate(table), text)


_USUAL_PUNCTUATION = _translation(str.maketrans("’•‧・", "'···"))


def _plain_punctuation(text: str) -> str:
    return re.sub(_APOSTROPHE, "'", _USUAL_PUNCTUATION(text))


def _compose(text: str) -> str:
    # In parts, as the time to order a run of marks grows as its square.
    parts = (text[start:end] for start, end in stretches(text, 500))
    return "".join(unicodedata.normalize("NFC", part) for part in parts)


# Saved models name their folds, so what a name does must never change.
FOLDS: dict[str, Callable[[str], str]] = {
    "ascii_accents": strip_accents_ascii,
    "unicode_accents": strip_accents_unicode,
    "width": _translation(_FULL_WIDTH),
    # Radicals and ligatures, which text from a PDF has in place of characters.
    "lookalikes": _translation(_LOOKALIKES),
    "invisible": lambda text: re.sub(_INVISIBLE, "", text),
    "compose": _compose,
    # The apostrophe, and the dot within a name such as 玛丽·居里.
    "punctuation": _plain_punctuation,
    "case": lambda text: text.lower(),
    # For a language model whose words are all in capitals.
    "upper_case": lambda text: text.upper(),
    # The kernel applies these after the cut, to each token.
    "token_script": lambda text: simplifier("token_script")(text),
    SIMPLIFY: lambda text: simplifier(SIMPLIFY)(text),
    "token_case": lambda text: text.lower(),
}
# Few texts need these. The kernel finds those that do, by the trait UNUSUAL.
RARE_FOLDS = ("lookalikes", "invisible", "compose")
CASE_FOLDS = ("case", "token_case")
SCRIPT_FOLDS = {"keep": (), "simplified": (SIMPLIFY,)}
_BEYOND_ASCII = ("width", *RARE_FOLDS, *TABLES)
_ONE_TO_ONE = ("width", "punctuation", *TABLES)


@dataclass(frozen=True, eq=False)
class Normalizer(Record, kind="normalizer"):
    folds: tuple[Fold, ...] = ()
    # The user's. It gets each document first, whatever the document's type.
    preprocessor: Callable[[Any], Any] | None = None

    @classmethod
    def of(
        cls,
        lowercase: bool,
        strip_accents: Fold | None,
        preprocessor: Callable[[Any], Any] | None = None,
    ) -> Self:
        """Take scikit-learn's steps: the preprocessor, or case and then accents."""
        if preprocessor is not None:
            return cls((), preprocessor)
        if isinstance(strip_accents, str):
            strip_accents = f"{strip_accents}_accents"
        folds = ["case" if lowercase else None, strip_accents]
        return cls(tuple(fold for fold in folds if fold is not None))

    def __call__(self, text: str) -> str:
        """Apply the folds."""
        for fold in self.folds:
            if not (fold in _BEYOND_ASCII and text.isascii()):
                text = _function(fold)(text)
        return text

    def spans_before(self, text: str, spans: Array) -> Array:
        """Take spans of the folded text back to `text`."""
        if not self.folds:
            return spans
        fold, function = self.folds[0], _function(self.folds[0])
        folded = function(text)
        spans = Normalizer(self.folds[1:]).spans_before(folded, spans)
        if folded == text or fold in _ONE_TO_ONE:
            return spans
        if isinstance(fold, str):
            return before_fold(spans, text, folded, function)
        return before_rewrite(spans, text, folded)

    @property
    def lowercases(self) -> bool:
        return any(fold in CASE_FOLDS for fold in self.folds)

    def without(self, names: Collection[str]) -> "Normalizer":
        return replace(self, folds=tuple(f for f in self.folds if f not in names))

    def with_case_last(self, *before: str, case: str = "case") -> "Normalizer":
        """Add the folds `before`, and move any lowercasing to the end."""
        last = [*before, case] if self.lowercases else before
        return replace(self, folds=(*self.without(CASE_FOLDS).folds, *last))

    def with_case_first(self) -> "Normalizer":
        first = ["case"] if self.lowercases else []
        return replace(self, folds=(*first, *self.without(CASE_FOLDS).folds))

    def split(self, fused: Collection[str]) -> tuple["Normalizer", tuple[str, ...]]:
        """Give the folds left to Python, and the last ones, which a cutter can fuse."""
        folds, last = list(self.folds), []
        while folds and isinstance(fold := folds[-1], str) and fold in fused:
            last.append(fold)
            folds.pop()
        return Normalizer(tuple(folds)), tuple(reversed(last))


def _function(fold: Fold) -> Callable[[str], str]:
    return FOLDS[fold] if isinstance(fold, str) else fold

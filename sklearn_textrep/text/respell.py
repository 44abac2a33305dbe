"""The respelling stage: stems, and the forms by which a search finds a word.

It works on a batch's distinct terms, after the grams, so a term keeps its span.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain

import numpy as np
import Stemmer

from .._core.caching import cached_property
from .._core.caller import warn_of_data, warn_of_setting
from .._core.records import Record
from .._core.typing import Array
from .._core.validation import InvalidInputError
from .._saved.stemmer import installed_release, may_be_installed
from ..words.function_words import LIGHT_IN_SEARCH
from .positions import TokenStream, offsets_of, ranges
from .terms import Terms

# From a term to those that take its place.
Respelling = Callable[[str], Sequence[str]]

LANGUAGES = tuple(Stemmer.algorithms())
_N_REMEMBERED = 1 << 17
_LETTERS = r"[^\W\d_\u0530-\u1dff\u1f00-\U0010ffff]"  # Latin, Greek or Cyrillic
_RUNS = re.compile(rf"{_LETTERS}+|\d+(?:\.\d+)*")
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Such as the Mate60 of Mate60Pro, the GPU of GPUs and the 99 of 99.00.
_HEADS = re.compile(rf"(?<!{_LETTERS}){_LETTERS}++\d+|[A-Z]{{2,}}(?=s$)|^\d+(?=\.0+$)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_ACCENTS = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
_GREEK_ACCENTS = re.compile("(?<=[Α-ω])[\u0300-\u036f]+")
_VERSION = re.compile(r"\d+(?:\.\d+){2,3}")
_STROKES = str.maketrans("łŁøØđĐı", "lLoOdDi") | {ord("œ"): "oe", ord("æ"): "ae"}


@dataclass(frozen=True, eq=False)
class Stems(Record, kind="stems"):
    language: str
    # The release of PyStemmer that made them, as its rules change between releases.
    version: str = field(default_factory=installed_release)

    @property
    def is_current(self) -> bool:
        return self.version == installed_release()

    @cached_property
    def of_word(self) -> Callable[[str], str]:
        if not self.is_current:
            problem = (
                f"This model has the stems of PyStemmer {self.version}, and may miss "
                f"some of its words under {installed_release()}. Fit a clone of it, or "
                "install the release that it was fitted with."
            )
            if not may_be_installed(self.version):
                raise InvalidInputError(problem)
            warn_of_data(f"{problem} The saved model does not say which that was.")
        stem = Stemmer.Stemmer(self.language, 0).stemWord

        def of_word(word: str) -> str:
            try:
                return stem(word) or word
            except UnicodeError:  # A lone surrogate.
                return word

        return lru_cache(_N_REMEMBERED)(of_word)

    def of_term(self, term: str) -> str:
        return " ".join(map(self.of_word, term.split(" ")))

    def check_match(self, listed: Terms, name: str) -> None:
        """Warn of a list of whole words. Stemming it would spoil a list of stems."""
        terms = listed.take(
            np.arange(0, len(listed), len(listed) // 1000 + 1)
        ).strings()
        whole = [term for term in terms if self.of_term(term) != term]
        # A few stems have a shorter stem of their own.
        if len(whole) > len(terms) / 5:
            warn_of_setting(
                f"The text is stemmed, so {whole[0]!r} in {name} can never match. "
                f"List stems such as {self.of_term(whole[0])!r}, or set stem=None."
            )


def without_accents(text: str) -> str:
    """Strip accents from Latin letters only. Elsewhere a mark changes the letter."""
    if text.isascii():
        return text
    return unicodedata.normalize(
        "NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text).translate(_STROKES))
    )


def stemming(stems: Stems, prefixes: tuple[str, ...]) -> Respelling:
    """Stem each term, except the pieces of words, which start with `prefixes`."""
    return lambda term: (term if term.startswith(prefixes) else stems.of_term(term),)


def light_terms(stems: Stems | None) -> frozenset[str]:
    """Give English function words, as they are spelt after stemming."""
    return frozenset(map(stems.of_word, LIGHT_IN_SEARCH)) if stems else LIGHT_IN_SEARCH


def search_forms(stems: Stems | None, lowercases: bool) -> Respelling:
    """iPhone15 gives iphone15, iphone, 15 and phone. Wi-Fi, as a term, gives wifi."""

    light = light_terms(stems)

    def plain(word: str) -> str:
        word = without_accents(word.casefold()) if lowercases else word
        return stems.of_term(word) if stems else word

    @lru_cache(_N_REMEMBERED)
    def forms(term: str) -> Sequence[str]:
        word = _THOUSANDS.sub("", without_accents(term))
        if "-" in word.strip("-"):
            return (plain(word.replace("-", "")),)
        if " " in word or word.lower().endswith("n't"):
            return (plain(word),)
        runs = _RUNS.findall(word)
        humps = chain.from_iterable(map(_HUMPS.split, runs))
        parts = chain(runs, humps, _HEADS.findall(word))
        # Single letters are dropped, or "I'd" would find "vitamin D".
        kept = (part for part in parts if len(part) > 1 or part.isdigit())
        found = list(map(plain, chain([word], kept)))
        # The stem of "canned" is that of a function word, which counts for little.
        if found[0] in light and word.lower() not in LIGHT_IN_SEARCH:
            found.append(word.casefold() if lowercases else word)
        return tuple(dict.fromkeys(found))

    return forms


def loosened(forms: Respelling) -> Respelling:
    """Also let 3.10.2 give 3.10, and strip Greek accents, which capitals never have."""

    @lru_cache(_N_REMEMBERED)
    def looser(term: str) -> Sequence[str]:
        if not term.isascii():
            bare = _GREEK_ACCENTS.sub("", unicodedata.normalize("NFD", term))
            term = unicodedata.normalize("NFC", bare)
        versions = [version.split(".") for version in _VERSION.findall(term)]
        series = (".".join(v[:n]) for v in versions for n in range(2, len(v)))
        return tuple(dict.fromkeys([*forms(term), *series]))

    return looser


def respelt(
    terms: Terms, stream: TokenStream, respell: Respelling
) -> tuple[Terms, TokenStream]:
    """Replace each term of the stream by its forms, as `expanded` does."""
    # Chinese and the like have no case and no stems, and are most of the terms.
    n_spaced = offsets_of((terms.text < 0x80) | (terms.text - np.uint8(0xC0) < 0x22))
    chosen = np.flatnonzero(np.diff(n_spaced[terms.offsets]))
    forms = list(map(respell, terms.take(chosen).strings()))
    return expanded(terms, stream, chosen, forms)


def expanded(
    terms: Terms, stream: TokenStream, chosen: Array, forms: Sequence[Sequence[str]]
) -> tuple[Terms, TokenStream]:
    """Replace each `chosen` term by its `forms`, of which it has at least one.

    Gives the new list of terms, which may repeat one, and the stream as places in it.
    """
    if not len(chosen):
        return terms, stream
    sizes, starts = np.ones(len(terms), int), np.arange(len(terms))
    sizes[chosen] = list(map(len, forms))
    starts[chosen] = len(terms) + offsets_of(sizes[chosen])[:-1]
    both = terms.followed_by(Terms.from_strings(chain.from_iterable(forms)))
    firsts = offsets_of(sizes).astype(np.int32)
    # Most tokens have one form, so only the further forms of the others are inserted.
    places = np.flatnonzero((sizes > 1).take(stream.ids))
    split = stream.ids[places]
    further = ranges(firsts[split] + 1, sizes[split] - 1)
    places = np.repeat(places, sizes[split] - 1)
    ids = np.insert(firsts.take(stream.ids), places + 1, further)
    offsets = stream.offsets + np.searchsorted(places, stream.offsets)
    return both.take(ranges(starts, sizes)), TokenStream(ids, offsets)

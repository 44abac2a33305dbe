"""The cutter behind "auto" and "jieba"."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from .._core.caching import cached_property
from .._core.caller import warn_of_setting
from .._core.unicode import SIMPLIFIED
from .._kernels.text.auto_cutter import AutoCutter
from .._kernels.text.text_cutter import TextCutter
from .._kernels.words.scripts import Simplifier
from .._kernels.words.segmenter import Segmenter
from .._kernels.words.tagger import Tagger
from ..words import jieba_data
from ..words.guesses import can_be_guessed
from ..words.lexicon import Entry, Lexicon, load_lexicon
from ..words.scripts import HAN, SIMPLIFY, TABLES, simplifier, simplifier_for
from ..words.stop_words import spellings, with_contractions
from ..words.tags import load_tagger
from ..words.word_files import UserWord
from .cut import Cutter
from .normalize import CASE_FOLDS, RARE_FOLDS, Normalizer

DICTIONARY_METHODS = ("auto", "jieba")
AUTO_FOLDS = ("width", "punctuation", *RARE_FOLDS)
# For each choice of `keep_whole`, its patterns here and its rules in auto_cutter.pyx.
KEEP_WHOLE = {
    "url": ("url", "www_in_any_case"),
    "email": ("email",),
    "number": ("number", "percent"),
    "contraction": ("contraction",),
}
WORD_RULES = (*KEEP_WHOLE["number"], "contraction_not_possessive", "no_possessive")

_TRADITIONAL = frozenset(map(chr, SIMPLIFIED))
_OUTER_UNDERSCORES = re.compile(r"_\w+|\w+_")
_POSSESSIVE = re.compile(r"\w[\w']*'[sS]")
# Punctuation is a part of a URL only where more of the URL follows.
_URL_PART = r"(?:[\w/#$%&*+=@~-]|\([\w%-]+\))"
_WHOLE_PATTERNS = {
    "url": rf"\b(?:https?://|ftp://|www\.)(?:(?:[.:?!;]{{1,3}}|(?<=\d),(?=\d))?{_URL_PART})++",
    "email": r"\b\w[\w.%+-]{0,63}+@(?:[a-z0-9-]{1,63}+\.){1,20}[a-z]{2,63}\b",
}


@dataclass(frozen=True, eq=False)
class DictionaryCutter(Cutter, kind="dictionary_cutter"):
    """Cuts Chinese by a dictionary: a Tokenizer's settings, with its files read."""

    # "auto" or "jieba".
    method: str
    user_words: tuple[Entry, ...] = ()
    # The text of the main dictionary, or None for jieba's.
    dictionary: str | None = None
    hmm: bool = True
    keep_symbols: bool = False
    # Of the files of jieba's that it uses, which are not saved with it.
    checksum: str = ""
    user_tags: tuple[tuple[str, str], ...] = ()
    keep_whole: tuple[str, ...] = ()
    keep_tags: tuple[str, ...] | None = None
    for_search: bool = False
    # Whether Traditional text is cut as its Simplified form would be.
    cuts_as_simplified: bool = False
    # Whether a user word may start where a number ends, as in "6.1mmol/L".
    splits_numbers: bool = False
    # Whether a user word's frequency is raised as far as keeps it whole.
    keeps_words_whole: bool = False
    # The fold that gives a text's Simplified form.
    script_fold: str = SIMPLIFY
    # Words of a given vocabulary that keep their 's or outer underscores.
    untrimmed: tuple[str, ...] = ()
    # Words of a given vocabulary that only a user word could keep whole.
    vocabulary_words: tuple[str, ...] = ()

    fused_folds = ("case", *AUTO_FOLDS, *TABLES, "token_case")

    @classmethod
    def load(
        cls,
        method: str,
        user_words: Sequence[UserWord] = (),
        dictionary: str | None = None,
        **settings: Any,
    ) -> Self:
        cutter = cls(method, dictionary=dictionary, **settings)
        cutter = cutter._with_rules().with_words(user_words)
        cutter = replace(cutter, checksum=jieba_data.checksum(*cutter._files))
        cutter._warn_of_unknown_tags()
        return cutter

    @cached_property
    def tagger(self) -> Tagger:
        return load_tagger(
            self._lexicon.words, self.dictionary, self.user_tags, self.hmm
        )

    @property
    def plain(self) -> Self:
        if self.keep_tags is None and not self.for_search:
            return self
        return replace(
            self, keep_tags=None, for_search=False, checksum=self._plain_checksum
        )

    @property
    def drops_possessives(self) -> bool:
        return "no_possessive" in self.keep_whole

    @property
    def joins_parts(self) -> bool:
        return not {*WORD_RULES, "contraction"}.isdisjoint(self.keep_whole)

    def with_terms(self, terms: Iterable[str], longest: int) -> Self:
        """Add the words that the cut could never give, as if they were user words.

        A learned vocabulary has none, so it leaves the cut as it was at that fit.
        """
        if "inner_underscore" not in self.keep_whole:
            return self
        words = self._words_of(terms, longest)
        untrimmed = set(filter(_OUTER_UNDERSCORES.fullmatch, words))
        if self.drops_possessives:
            untrimmed.update(filter(_POSSESSIVE.fullmatch, words))
        cutter = replace(self, untrimmed=tuple(sorted(untrimmed)), vocabulary_words=())
        lost = {s for word in cutter._never_given(words) for s in self._spellings(word)}
        # The user's own entry wins, even one that splits the word.
        lost -= {word for word, _ in self.user_words}
        return replace(cutter, vocabulary_words=tuple(sorted(lost)))

    def can_give(self, word: str) -> bool:
        return not self._never_given({word})

    def _words_of(self, terms: Iterable[str], longest: int) -> set[str]:
        """Take n-grams apart. A term with too many words to be one is a phrase."""
        spaced = [word for word, _ in self.user_words if " " in word]
        listed = map(re.escape, sorted(spaced, key=len, reverse=True))
        word = re.compile(rf"(?:{'|'.join([*listed, '[^ ]+'])})(?![^ ])", re.IGNORECASE)
        words: set[str] = set()
        for term in terms:
            parts = word.findall(term)
            words.update(parts if len(parts) <= longest else [term])
        return words

    def _never_given(self, words: set[str]) -> list[str]:
        """Give the words that are not one token in any text."""
        cut = self.plain.kernel(()).tokens
        lost = [word for word in words if word.strip() and cut(word) != [word]]
        if self.for_search:  # It also gives the listed words within longer ones.
            lost = [word for word in lost if not self.knows(word)]
        return [word for word in lost if not (self.hmm and self._may_guess(word))]

    def _may_guess(self, word: str) -> bool:
        """Whether the HMM gives this word in some text."""
        if not re.fullmatch(f"[{HAN}]{{2,}}", word):
            return False
        # It joins only what the dictionary leaves as single characters.
        if len(self._cut_without_guesses(word)) < len(word):
            return False
        sure, doubtful = TABLES[self.script_fold]
        plain = word.translate(sure) if self.cuts_as_simplified else word
        # The context also decides whether such a character as 著 is read as 着.
        return any(map(can_be_guessed, {plain, plain.translate(doubtful)}))

    @cached_property
    def _cut_without_guesses(self) -> Callable[[str], list[str]]:
        return self.without_guesses.kernel(()).tokens

    @property
    def without_guesses(self) -> Self:
        """The plain cutter with no HMM, which gives known words and characters."""
        cutter = replace(self.plain, hmm=False)
        return replace(cutter, checksum=cutter._plain_checksum)

    def knows(self, word: str) -> bool:
        """Whether the dictionary or the user words have this Chinese word."""
        return any(self._lexicon.words.frequency(w, 0) for w in self._spellings(word))

    def word_lists(self) -> tuple[list[UserWord], str | None]:
        """Give the user words and the dictionary, as `load` takes them."""
        tags = dict(self.user_tags)
        words = [UserWord(word, n, tags.get(word)) for word, n in self.user_words]
        return words, self.dictionary

    def without_accents(self, normalizer: Normalizer) -> Self:
        accents = normalizer.without(CASE_FOLDS).folds
        if self.method != "auto" or not accents:
            return self
        # Stripping accents takes Hangul apart, and the fold "compose" joins it again.
        fold = Normalizer((*accents, *{"compose"} & set(self.own_folds)))

        def respelt(entries: Sequence[tuple[str, Any]]) -> tuple[tuple[str, Any], ...]:
            pairs = ((fold(word).strip(), value) for word, value in entries)
            return tuple(pair for pair in pairs if pair[0])

        words, tags = respelt(self.user_words), respelt(self.user_tags)
        return replace(self, user_words=words, user_tags=tags)

    def stop_tokens(self, words: set[str]) -> set[str]:
        forms = set().union(*(spellings(word, self.script_fold) for word in words))
        return with_contractions(forms) if self.drops_possessives else forms

    def unmatchable_words(self, normalizer: Normalizer) -> list[str]:
        if self.method == "auto" or not normalizer.lowercases:
            return []
        return [word for word, _ in self.user_words if word != word.lower()]

    def place_folds(self, normalizer: Normalizer) -> Normalizer:
        if self.method != "auto":
            return super().place_folds(normalizer)
        return normalizer.with_case_last(*self.own_folds, case="token_case")

    def kernel(self, folds: Sequence[str]) -> TextCutter:
        jieba_data.check_unchanged(self.checksum, *self._files)
        rare = tuple(fold for fold in folds if fold in RARE_FOLDS)
        needs_script = self.cuts_as_simplified or self.script_fold in folds
        return TextCutter(
            self.method,
            self._cutting_kernel,
            folds,
            Normalizer(rare) if rare else None,
            self._simplifier if needs_script else None,
            self.cuts_as_simplified,
            self.for_search,
            None if self.keep_tags is None else self.tagger,
            self.keep_tags or (),
        )

    @cached_property
    def _simplifier(self) -> Simplifier:
        if not self.cuts_as_simplified:
            return simplifier(self.script_fold)
        words = (word for word, frequency in self._added_words if frequency != 0)
        return simplifier_for(self.script_fold, words, self.dictionary)

    @property
    def _added_words(self) -> tuple[Entry, ...]:
        return (*self.user_words, *((word, None) for word in self.vocabulary_words))

    @property
    def _lexicon(self) -> Lexicon:
        words = self._added_words
        return load_lexicon(
            self.dictionary, words, self.hmm, self.keeps_words_whole and bool(words)
        )

    @cached_property
    def _cutting_kernel(self) -> AutoCutter | Segmenter:
        lexicon = self._lexicon
        segmenter = Segmenter(
            lexicon.words, lexicon.total, lexicon.hmm, lexicon.split_words
        )
        if self.method == "jieba":
            return segmenter
        units = lexicon.latin_user_words if self.splits_numbers else ()
        patterns = [p for kind, p in _WHOLE_PATTERNS.items() if kind in self.keep_whole]
        return AutoCutter(
            segmenter,
            [*((word, 1) for word in self.untrimmed), *lexicon.phrases],
            self.keep_symbols,
            units,
            self.keep_whole,
            _finder("|".join(patterns), "www_in_any_case" in self.keep_whole)
            if patterns
            else None,
        )

    def _with_rules(self) -> Self:
        is_auto = self.method == "auto"
        # A dictionary that has Traditional words is trusted to cut them.
        is_traditional = not _TRADITIONAL.isdisjoint(self.dictionary or "")
        reads_both = is_auto or self.script_fold in self.own_folds
        return replace(
            self,
            own_folds=(*(AUTO_FOLDS if is_auto else ()), *self.own_folds),
            cuts_as_simplified=reads_both and not is_traditional,
            splits_numbers=is_auto,
            keep_whole=(*self.keep_whole, "inner_underscore") if is_auto else (),
        )

    def with_words(self, given: Sequence[UserWord]) -> Self:
        words = [
            (form, entry) for entry in given for form in self._spellings(entry.word)
        ]
        return replace(
            self,
            user_words=tuple((word, entry.frequency) for word, entry in words),
            user_tags=tuple((word, entry.tag) for word, entry in words if entry.tag),
        )

    def _spellings(self, word: str) -> Iterable[str]:
        """Spell a user word as the text will be spelt when it is cut."""
        if "compose" in self.own_folds:
            folds = (fold for fold in AUTO_FOLDS[1:] if fold in self.own_folds)
            word = Normalizer(tuple(folds))(word).strip()
        elif not self.cuts_as_simplified:
            return [word]
        forms = [
            simplifier(self.script_fold)(word),
            *([] if self.cuts_as_simplified else [word]),
        ]
        return filter(None, dict.fromkeys(forms))

    @property
    def _files(self) -> list[str]:
        return [
            *([jieba_data.DICTIONARY] if self.dictionary is None else []),
            *(jieba_data.HMM_TABLES if self.hmm else []),
            *([] if self.keep_tags is None else jieba_data.TAG_TABLES),
        ]

    @property
    def _plain_checksum(self) -> str:
        return jieba_data.checksum(*replace(self, keep_tags=None)._files)

    def _warn_of_unknown_tags(self) -> None:
        unknown = [tag for tag in self.keep_tags or () if tag not in self.tagger.names]
        if unknown:
            warn_of_setting(
                f"In keep_tags, {unknown} can never match. The tags are jieba's, such "
                "as 'n', 'nr', 'ns', 'v' and 'eng', and those of your own words."
            )


def _finder(pattern: str, takes_any_case: bool) -> Any:
    search = re.compile(pattern, re.ASCII | re.IGNORECASE).finditer

    def find(text: str) -> list[tuple[int, int]]:
        plain = text.lower() if takes_any_case else text
        if not ("://" in text or "@" in text or "www." in plain or "WWW." in text):
            return []
        return [match.span() for match in search(text)]

    return find

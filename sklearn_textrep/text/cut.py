"""The cut stage: each Cutter is one source of tokens."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self, TypeAlias

import numpy as np

from .._core.caching import cached_property
from .._core.records import Record
from .._core.typing import Array, Ids, Offsets
from .._kernels.text.grams import WordCache
from .._kernels.text.scanner import Scanner, TokensAndGaps
from .._kernels.text.stop_list import StopList
from .._kernels.text.term_table import TermTable
from .._kernels.text.text_cutter import TextCutter
from .._kernels.words.tagger import Tagger
from ..words.scripts import TABLES, simplifier
from ..words.stop_words import spellings
from .grams import Grams
from .normalize import Normalizer
from .offsets import find_tokens
from .patterns import compile_run
from .read import as_tokens
from .respell import Stems

METHODS = ("auto", "jieba", "sklearn", "whitespace")

# A document that is ready for the kernel: a text, or its tokens.
Content: TypeAlias = str | Sequence[str]


class Scans(Protocol):
    """What a Cutter compiles to: see `Scanner.scan`."""

    def scan(
        self,
        documents: Sequence[Content],
        table: TermTable,
        grow: bool,
        first_row: int,
        cache: WordCache | None,
    ) -> tuple[Ids, Offsets]: ...


@dataclass(frozen=True, eq=False)
class Cutter(Record):
    """It either `cuts_in_python`, or compiles to a kernel that cuts."""

    # The folds that it asks for itself, beside those of the parameters.
    own_folds: tuple[str, ...] = field(default=(), kw_only=True)
    # What its tokens are reduced to, once the stop words are gone.
    stems: Stems | None = field(default=None, kw_only=True)

    @property
    def fused_folds(self) -> tuple[str, ...]:
        """The folds that its kernel can apply while it cuts."""
        return ()

    @property
    def cuts_in_python(self) -> Callable[[Any], Any] | None:
        """The function from a text to its tokens, if no kernel does that."""
        return None

    @property
    def keeps_token_lists(self) -> bool:
        """Whether a token list is taken as it is, and not joined and cut again."""
        return True

    @property
    def plain(self) -> Self:
        """The same cutter, without any step that adds or removes tokens."""
        return self

    @property
    def tagger(self) -> Tagger | None:
        """What gives its tokens' parts of speech, if it has a dictionary."""
        return None

    @property
    def is_callable(self) -> bool:
        """Whether it is a function of the user's, which may not take any text."""
        return False

    @property
    def is_whole_analyzer(self) -> bool:
        """Whether it gets each document, whatever its type, and does all the work."""
        return False

    @property
    def drops_possessives(self) -> bool:
        """Whether it leaves out the 's of a word."""
        return False

    @property
    def joins_parts(self) -> bool:
        """Whether it is "auto", and makes one token of such as don't or 12.5%."""
        return False

    def with_terms(self, terms: Iterable[str], longest: int) -> Self:
        """Keep a given vocabulary's words whole. An n-gram has `longest` at most."""
        return self

    def can_give(self, word: str) -> bool:
        """Tell whether it is known to give this as one token in some context."""
        return False

    def without_accents(self, normalizer: Normalizer) -> Self:
        """Spell any words of its own as the text will be once its accents are gone."""
        return self

    def unmatchable_words(self, normalizer: Normalizer) -> list[str]:
        """Give the user's words that no text can have after these folds."""
        return []

    def stop_tokens(self, words: set[str]) -> set[str]:
        """Give the forms in which folded stop words may stand among its tokens."""
        return set().union(*(spellings(word, "token_script") for word in words))

    def locate(self, tokens: Sequence[str], text: str) -> Array:
        """Give the spans of the tokens that `cuts_in_python` made of a text."""
        return find_tokens(tokens, text)

    def with_gaps(self, text: str, row: int) -> TokensAndGaps:
        """Cut in Python, and keep what is known of the text between the tokens."""
        raise NotImplementedError

    def place_folds(self, normalizer: Normalizer) -> Normalizer:
        """Fit scikit-learn's folds to this cutter, and add any of its own."""
        return replace(normalizer, folds=normalizer.folds + self.own_folds)

    def compile(
        self, folds: Sequence[str], stop_list: StopList | None, grams: Sequence[Grams]
    ) -> Scans:
        """Fuse the last folds, the cut, the stop words and the grams in one kernel."""
        families = [(family.family, *family.range, family.prefix) for family in grams]
        return Scanner(self.kernel(folds), stop_list, families)

    def kernel(self, folds: Sequence[str]) -> TextCutter:
        """Give the kernel for one text: the last folds, and the cut."""
        return TextCutter("whitespace", None, folds)  # It is given only tokens.


@dataclass(frozen=True, eq=False)
class CallableCutter(Cutter, kind="callable_cutter"):
    function: Callable[[Any], Any]
    # As a callable `analyzer` does: it gets each document, and not only the texts.
    takes_any_type: bool = False

    is_callable = True

    @property
    def is_whole_analyzer(self) -> bool:
        return self.takes_any_type

    @property
    def cuts_in_python(self) -> Callable[[Any], Any]:
        return self.function

    def with_gaps(self, text: str, row: int) -> TokensAndGaps:
        pieces = TokensAndGaps([""])
        for line in text.splitlines():
            for token in as_tokens(self.function(line), row):
                pieces += token, " "
            pieces[-1] = "\n"
        return pieces


@dataclass(frozen=True, eq=False)
class PatternCutter(Cutter, kind="pattern_cutter"):
    """Finds a regular expression: in the kernel if it is a run, and else with `re`."""

    pattern: str

    @property
    def fused_folds(self) -> tuple[str, ...]:
        return () if self.cuts_in_python else ("case",)

    @cached_property
    def cuts_in_python(self) -> Callable[[Any], Any] | None:
        return None if compile_run(self.pattern) else re.compile(self.pattern).findall

    def locate(self, tokens: Sequence[str], text: str) -> Array:
        if not self.cuts_in_python:  # Then a preprocessor has made the tokens.
            return super().locate(tokens, text)
        pattern = re.compile(self.pattern)
        spans = [found.span(pattern.groups) for found in pattern.finditer(text)]
        return np.array(spans, np.int64).reshape(-1, 2)

    def with_gaps(self, text: str, row: int) -> TokensAndGaps:
        pieces, done = TokensAndGaps(), 0
        for start, end in self.locate((), text).tolist():
            pieces += text[done : max(start, 0)], text[start:end]
            done = max(end, done)
        pieces.append(text[done:])
        return pieces

    def kernel(self, folds: Sequence[str]) -> TextCutter:
        run = compile_run(self.pattern)
        return super().kernel(folds) if run is None else TextCutter("runs", run, folds)


@dataclass(frozen=True, eq=False)
class RuleCutter(Cutter, kind="rule_cutter"):
    """Cuts by the class of each character."""

    # "sklearn", "whitespace", or the name of a character analyzer.
    method: str

    fused_folds = ("case", *TABLES)

    @property
    def keeps_token_lists(self) -> bool:
        return self.method in METHODS

    def kernel(self, folds: Sequence[str]) -> TextCutter:
        method = "whitespace" if self.method == "char_wb" else self.method
        simplify = next((simplifier(fold) for fold in folds if fold in TABLES), None)
        return TextCutter(method, None, folds, None, simplify)

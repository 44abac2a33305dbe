"""The cut stage: each Cutter is one source of tokens."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self, TypeAlias

from .._caching import cached_property
from .._kernels.grams import WordCache
from .._kernels.scanner import Scanner
from .._kernels.stop_list import StopList
from .._kernels.term_table import TermTable
from .._kernels.text_cutter import TextCutter
from .._records import Record
from .._typing import Ids, Offsets
from .grams import Grams
from .normalize import Normalizer
from .patterns import compile_run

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

    @property
    def cuts_in_python(self) -> Callable[[Any], Any]:
        return self.function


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

    def kernel(self, folds: Sequence[str]) -> TextCutter:
        run = compile_run(self.pattern)
        return super().kernel(folds) if run is None else TextCutter("runs", run, folds)


@dataclass(frozen=True, eq=False)
class RuleCutter(Cutter, kind="rule_cutter"):
    """Cuts by the class of each character."""

    # "sklearn", "whitespace", or the name of a character analyzer.
    method: str

    fused_folds = ("case", "token_script")

    @property
    def keeps_token_lists(self) -> bool:
        return self.method in METHODS

    def kernel(self, folds: Sequence[str]) -> TextCutter:
        method = "whitespace" if self.method == "char_wb" else self.method
        return TextCutter(method, None, folds)

"""The text parameters that estimators share, resolved into an Analyzer."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from .._core.caller import warn_of_setting
from .._core.records import parameters_for
from .._core.validation import (
    BOOLEAN,
    CALLABLE,
    N_JOBS,
    NONE,
    STRING,
    VERBOSE,
    InvalidInputError,
    Rule,
    integer,
    one_of,
)
from ..words.stop_words import (
    BUILT_IN,
    STOP_WORDS,
    StopWords,
    in_any_case,
    read_stop_words,
)
from .analyzer import Analyzer
from .cut import METHODS, CallableCutter, Cutter, PatternCutter, RuleCutter
from .grams import SINGLE_WORDS, Grams
from .in_force import kept_analyzer
from .normalize import SCRIPT_FOLDS, Normalizer
from .profiles import PLAIN, Profile
from .read import Reader
from .stream import Stream
from .tokenizer import Tokenizer

AnalyzerOption: TypeAlias = str | Callable[[Any], Any]
TokenizerOption: TypeAlias = str | Tokenizer | Callable[[Any], Any] | None
AccentOption: TypeAlias = str | Callable[[str], str] | None
Preprocessor: TypeAlias = Callable[[Any], Any] | None

MAX_NGRAM = 256
SKLEARN_PATTERN = r"(?u)\b\w\w+\b"
_FAMILY_OF = {"char": "characters", "char_nospace": "characters", "char_wb": "subwords"}


def _is_ngram_range(value: Any) -> bool:
    return (
        isinstance(value, tuple | list)
        and len(value) == 2
        and all(map(integer(1, MAX_NGRAM).accepts, value))
        and value[0] <= value[1]
    )


def _is_encoding(value: Any) -> bool:
    try:
        "".encode(value)
    except (LookupError, TypeError, ValueError):
        return False
    return True


_CUTS_TEXT = Rule(
    "a Tokenizer instance or a callable",
    lambda value: callable(value) and value is not Tokenizer,
)
TEXT_RULES: Mapping[str, Rule] = {
    "input": one_of("content", "filename", "file"),
    "encoding": Rule("the name of an encoding, such as 'utf-8'", _is_encoding),
    "decode_error": one_of("strict", "ignore", "replace"),
    "analyzer": one_of("word", "char", "char_wb", "char_nospace") | CALLABLE,
    "tokenizer": NONE | one_of(*METHODS) | _CUTS_TEXT,
    "token_pattern": NONE | STRING,
    "lowercase": BOOLEAN,
    "strip_accents": NONE | one_of("ascii", "unicode") | CALLABLE,
    "preprocessor": NONE | CALLABLE,
    "stop_words": STOP_WORDS,
    "ngram_range": Rule(
        f"a pair of integers (low, high) with 1 <= low <= high <= {MAX_NGRAM}",
        _is_ngram_range,
    ),
    "n_jobs": N_JOBS,
    "verbose": VERBOSE,
}


@dataclass(repr=False, eq=False, kw_only=True)
class ReadingParameters:
    """The parameters of every estimator that reads documents."""

    input: str = "content"
    encoding: str = "utf-8"
    decode_error: str = "strict"
    verbose: bool = False


@dataclass(repr=False, eq=False, kw_only=True)
class TextParameters(ReadingParameters):
    """The parameters of every estimator that cuts text into terms."""

    tokenizer: TokenizerOption = None
    token_pattern: str | None = None
    lowercase: bool = True
    strip_accents: AccentOption = None
    preprocessor: Preprocessor = None
    stop_words: StopWords | None = None
    n_jobs: int | None = None


@dataclass(kw_only=True)
class TextOptions(TextParameters):
    """An estimator's text parameters. The defaults stand in for those it lacks."""

    analyzer: AnalyzerOption = "word"
    ngram_range: tuple[int, int] = (1, 1)
    # These come from the estimator's class, and not from the user.
    profile: Profile = PLAIN
    own_cutter: Cutter | None = None
    own_grams: tuple[Grams, ...] = ()
    kept_tokens: tuple[str, ...] = ()
    # If an earlier fit has resolved the options above, its result.
    resolved: Analyzer | None = None

    @classmethod
    def of(cls, estimator: object, **settled: Any) -> Self:
        given = parameters_for(cls, estimator)
        options = {name: given[name] for name in given if name in TEXT_RULES}
        options["resolved"] = kept_analyzer(estimator)
        return cls(**options | settled)

    def resolve(self) -> Analyzer:
        """Read the word lists and build the stages, as every estimator does."""
        if self.resolved is not None:
            return self.resolved
        reader, profile = Reader.of(self), self.profile
        if callable(self.analyzer):
            return Analyzer(reader, cutter=CallableCutter(self.analyzer, True))
        normalizer = Normalizer.of(
            self.lowercase, self.strip_accents, self.preprocessor
        )
        cutter = self.own_cutter or RuleCutter(self.analyzer)
        stop_words, kept_tokens = None, self.kept_tokens[:0]
        if self.analyzer == "word":
            cutter = self._cutter().without_accents(normalizer)
            stop_words, kept_tokens = self._stop_words(normalizer), self.kept_tokens
        normalizer = cutter.place_folds(normalizer)
        return Analyzer(
            reader,
            normalizer,
            cutter,
            stop_words,
            self.is_auto or profile.has_strict_stop_words,
            profile.drops_spaces,
            self.own_grams or (*profile.pieces, self._grams(self.analyzer)),
            tuple(token for token in kept_tokens if normalizer(token) != token),
            profile.splits_words,
        )

    def resolve_for_fit(self) -> Analyzer:
        """Also warn of the settings that will not do what they seem to."""
        analyzer = self.resolve()
        if self.resolved is None:
            for problem in filter(None, self._problems(analyzer)):
                warn_of_setting(problem)
        return analyzer

    @property
    def is_auto(self) -> bool:
        """Whether text is cut by "auto", which need not match scikit-learn."""
        method = self.tokenizer
        if method is None and self.token_pattern is None:
            method = "auto"
        elif isinstance(method, Tokenizer):
            method = method.method
        return self.analyzer == "word" and method == "auto"

    def _cutter(self) -> Cutter:
        tokenizer = self.tokenizer
        if tokenizer is None and self.token_pattern in (None, SKLEARN_PATTERN):
            tokenizer = "sklearn" if self.token_pattern else "auto"
        if isinstance(tokenizer, str):
            tokenizer = Tokenizer(tokenizer)
        is_plain = type(tokenizer).__call__ is Tokenizer.__call__
        if isinstance(tokenizer, Tokenizer) and is_plain:
            return tokenizer._cutter(self.profile)
        folds = SCRIPT_FOLDS[self.profile.script]
        if tokenizer is not None:
            return CallableCutter(tokenizer, own_folds=folds)
        return PatternCutter(_checked_pattern(str(self.token_pattern)), own_folds=folds)

    def _stop_words(self, normalizer: Normalizer) -> tuple[str, ...] | None:
        is_auto = isinstance(self.stop_words, str) and self.stop_words == "auto"
        words: Iterable[str] | None = self.profile.stop_words
        if words is None or not is_auto:
            words = read_stop_words(self.stop_words, takes_names=self.is_auto)
        if words and self.profile.has_strict_stop_words and not normalizer.lowercases:
            words = in_any_case(words)
        return None if words is None else tuple(sorted(words))

    def _grams(self, analyzer: str) -> Grams:
        shortest, longest = map(int, self.ngram_range)
        of_words = self.profile.word_family if longest > 1 else "words"
        return Grams(_FAMILY_OF.get(analyzer, of_words), shortest, longest)

    def _problems(self, analyzer: Analyzer) -> Iterator[str | None]:
        yield self._unused_parameters()
        if lost := analyzer.cutter.unmatchable_words(analyzer.normalizer):
            yield (
                "With method='jieba' the text is lowercased before it is cut, so user "
                f"words such as {lost[:5]} can never match. Write them in lower case, "
                "set lowercase=False, or use method='auto'."
            )
        is_built_in = isinstance(self.stop_words, str) and self.stop_words in BUILT_IN
        if analyzer.calls_users_code or not is_built_in:
            yield _split_stop_words(analyzer)

    def _unused_parameters(self) -> str | None:
        unused = []
        if self.token_pattern not in (None, SKLEARN_PATTERN):
            unused.append("token_pattern")
        if self.analyzer == "word":
            both = unused and self.tokenizer is not None
            return "token_pattern has no effect with a tokenizer." if both else None
        names = ["tokenizer", "stop_words"]
        if callable(self.analyzer):
            names.append("preprocessor")
            # (1, 2) is NGramVectorizer's default, so the user may not have chosen it.
            if tuple(self.ngram_range) not in ((1, 1), (1, 2)):
                unused.append("ngram_range")
        unused += [name for name in names if getattr(self, name) is not None]
        if not unused:
            return None
        return f"analyzer={self.analyzer!r} does not use {' or '.join(unused)}."


def _checked_pattern(pattern: str) -> str:
    try:
        n_groups = re.compile(pattern).groups
    except re.error as error:
        raise InvalidInputError(
            f"token_pattern={pattern!r} must be a regular expression: {error}."
        ) from error
    if n_groups > 1:
        raise InvalidInputError(
            f"token_pattern={pattern!r} has {n_groups} capturing groups, and may have "
            "one at most. Write the others as (?:...)."
        )
    return pattern


def _split_stop_words(analyzer: Analyzer) -> str | None:
    stop_words = analyzer.stop_words
    if not stop_words or analyzer.folds_stop_words:
        return None
    words = Stream.of(analyzer.for_text.with_grams(*SINGLE_WORDS), stop_words)
    try:
        left = sorted({token for tokens in words.term_lists() for token in tokens})
    except Exception:  # The user's callable may take nothing but documents.
        return None
    if not left:
        return None
    return (
        "Some stop_words are inconsistent with how text is cut and lowercased: they "
        f"become tokens that are not stop words, such as {left[:8]}. Add those tokens "
        "to stop_words to remove them."
    )

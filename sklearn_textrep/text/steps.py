"""scikit-learn's public methods for the steps of analysis."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar

from .._validation import Rule
from .analyzer import Analyzer
from .documents import Reader
from .options import TextOptions
from .stop_words import read_stop_words


class AnalysisSteps:
    """Gives an estimator's steps as functions, and honours a subclass's own."""

    _rules: ClassVar[Mapping[str, Rule]]

    def decode(self, doc: Any) -> Any:
        """Give a document's content, as ``input`` and ``encoding`` say.

        It reads files and bytes. For ids or rows, see ``inverse_transform``.
        """
        options = TextOptions.of(self)
        return Reader(options.input, options.encoding, options.decode_error).decode(doc)

    def build_preprocessor(self) -> Callable[[Any], Any]:
        """Give the function that prepares a text before it is cut."""
        options = self._checked_options()
        return (
            options.preprocessor
            or Analyzer(
                lowercase=options.lowercase, strip_accents=options.strip_accents
            ).preprocess
        )

    def build_tokenizer(self) -> Callable[[str], list[str]]:
        """Give the function that cuts a text into tokens."""
        fitted = self._fitted_word_analyzer()
        options = self._checked_options()
        tokenizer = fitted.tokenizer if fitted else options.resolve_tokenizer()
        return tokenizer if callable(tokenizer) else Analyzer(tokenizer=tokenizer)

    def get_stop_words(self) -> frozenset[str] | None:
        """Give the stop words in force."""
        fitted = self._fitted_word_analyzer()
        options = self._checked_options()
        words = fitted.stop_words if fitted else read_stop_words(options.stop_words)
        return None if words is None else frozenset(words)

    def build_analyzer(self) -> Callable[[Any], list[str]]:
        """Give the function that turns one document into its terms."""
        return self._with_own_steps(self._plain_analyzer())

    def _plain_analyzer(self) -> Analyzer:
        return self._fitted_word_analyzer() or self._checked_options().resolve()

    def _fitted_word_analyzer(self) -> Analyzer | None:
        """Give the analyzer that holds the word lists as they were read at `fit`."""
        analyzer: Analyzer | None = getattr(vars(self).get("_model"), "analyzer", None)
        # A subclass's steps are also asked for during a refit.
        if analyzer is None or analyzer.unit != "word" or self._overridden_steps():
            return None
        return analyzer

    @classmethod
    @cache
    def _overridden_steps(cls) -> frozenset[str]:
        steps = vars(AnalysisSteps)
        public = (name for name in steps if not name.startswith("_"))
        return frozenset(name for name in public if getattr(cls, name) != steps[name])

    def _checked_options(self) -> TextOptions:
        options = TextOptions.of(self)
        options.check(self._rules)
        return options

    def _resolve_analyzer(self) -> Analyzer:
        return TextOptions.of(self).resolve_for_fit()

    def _with_overrides(self, analyzer: Analyzer) -> Analyzer:
        """Put in a subclass's steps. They are often closures, so are never saved."""
        overridden = self._overridden_steps()
        if "build_analyzer" in overridden:
            return Analyzer(self.build_analyzer())
        return self._with_own_steps(analyzer) if overridden else analyzer

    def _with_own_steps(self, analyzer: Analyzer) -> Analyzer:
        overridden = self._overridden_steps()
        if "build_preprocessor" in overridden and not callable(analyzer.unit):
            analyzer = replace(analyzer, preprocessor=self.build_preprocessor())
        if "build_tokenizer" in overridden and analyzer.unit == "word":
            analyzer = replace(analyzer, tokenizer=self.build_tokenizer())
        if "get_stop_words" in overridden and analyzer.unit == "word":
            stop_words = read_stop_words(self.get_stop_words())
            analyzer = replace(analyzer, stop_words=stop_words)
        if "decode" in overridden:
            steps = replace(analyzer, reader=Reader())
            return Analyzer(lambda document: steps(self.decode(document)))
        return analyzer

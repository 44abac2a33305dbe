"""How the text of an ARPA file's model is prepared.

A file of ours holds its analyzer as JSON, in a comment, without the user's functions
and word lists. For any other file, its words show their case and whether white space
counts. What the user sets wins over both.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from .._core.validation import InvalidInputError
from .._saved import load_model, unchecked_state
from ..text.analyzer import Analyzer
from ..text.cut import RuleCutter
from ..text.normalize import Normalizer
from ..text.options import TextOptions
from ..text.read import Reader
from .arpa_reader import SETTINGS_MARK, ArpaFile
from .markers import word_of

_CUTS = {"analyzer": "word", "tokenizer": None, "token_pattern": None}
_PREPARING = {*_CUTS, "lowercase", "strip_accents", "preprocessor", "stop_words"}
# A file may come from anyone, so it can name no other record.
_KINDS = {"analyzer", "reader", "normalizer", "grams", "tuple"}
_KINDS |= {"rule_cutter", "pattern_cutter", "dictionary_cutter", "stems"}
_LISTS_OF_A_CUTTER = ("user_words", "user_tags", "dictionary", "untrimmed")
_UPPER = "upper_case"
# U+3000 is the last white space in Unicode.
_SPACES = ("\r\n", *filter(str.isspace, map(chr, range(0x3001))))


def settings_line(analyzer: Analyzer) -> str:
    """Give the comment. The user's functions and word lists are only named."""
    cutter, normalizer = analyzer.cutter, analyzer.normalizer
    folds = tuple(fold for fold in normalizer.folds if isinstance(fold, str))
    is_function = {
        "tokenizer": cutter.is_callable,
        "preprocessor": normalizer.preprocessor is not None,
        "strip_accents": folds != normalizer.folds,
    }
    # White space is no word of the user's: `Preparation` adds it to the stop words.
    spaces = tuple(filter(str.isspace, analyzer.stop_words or ()))
    has_list = {
        "tokenizer": any(getattr(cutter, name, None) for name in _LISTS_OF_A_CUTTER),
        "stop_words": len(analyzer.stop_words or ()) > len(spaces),
    }
    keeps_cutter = not (cutter.is_callable or has_list["tokenizer"])
    data = replace(
        analyzer,
        reader=Reader(),
        normalizer=Normalizer(folds),
        cutter=cutter if keeps_cutter else RuleCutter("whitespace"),
        stop_words=spaces or None,
    )
    functions = [name for name in is_function if is_function[name]]
    lists = [name for name in has_list if has_list[name]]
    state = unchecked_state(data) | {"functions": functions, "lists": lists}
    text = json.dumps(state, separators=(",", ":"), default=lambda n: n.item())
    # Readers of these files merge runs of spaces.
    return SETTINGS_MARK + text.replace(" ", "\\u0020") + "\n"


class Preparation(NamedTuple):
    """What a file says or shows of its text, with the user's parameters over it."""

    # The estimator's, as near as they can describe it.
    parameters: dict[str, Any]
    # The names of those with which the user departs from the file.
    changed: set[str]
    # From a file of ours: its analyzer, and the parameters that it leaves out.
    stored: Analyzer | None
    left_out: set[str]
    is_upper: bool
    lacks_spaces: bool

    @classmethod
    def of(cls, file: ArpaFile, given: Mapping[str, Any]) -> "Preparation":
        words = list(map(word_of, file.words))
        stored, left_out = _read_settings(file)
        if lacking := sorted(left_out - given.keys()):
            raise InvalidInputError(
                f"{file.path} was made with a function or word list in "
                f"{' and '.join(lacking)}, which the file does not hold. Give it to "
                f"from_arpa, as {'=..., '.join(lacking)}=..."
            )
        if stored is None:
            text = "".join(words)
            own = _CUTS | {"tokenizer": "whitespace", "lowercase": text.islower()}
            is_upper = text.isupper()
        else:
            own, is_upper = _parameters_of(stored), _UPPER in stored.normalizer.folds
        changed = {
            name
            for name in _PREPARING & given.keys()
            if name == "stop_words" or given[name] != own.get(name)
        }
        if changed & _CUTS.keys():
            own |= _CUTS
        is_upper &= not ("lowercase" in given or "preprocessor" in changed)
        lacks_spaces = stored is None and not any(map(str.isspace, words))
        parameters = own | dict(given)
        return cls(parameters, changed, stored, left_out, is_upper, lacks_spaces)

    @property
    def is_known(self) -> bool:
        """Whether text is prepared just as the model's own was."""
        return self.stored is not None and self.changed <= self.left_out

    def analyzer(self, options: TextOptions) -> Analyzer:
        """Give what `options` make, with the word lists that only the file has."""
        analyzer, stored = options.resolve_for_fit(), self.stored
        if stored is not None and not self.changed:
            analyzer = replace(stored, reader=analyzer.reader, grams=analyzer.grams)
        elif stored is not None:
            analyzer = self._with_lists(analyzer, stored, options)
        normalizer = analyzer.normalizer.without([_UPPER])
        if self.is_upper:
            normalizer = replace(normalizer, folds=(_UPPER, *normalizer.folds))
        analyzer = replace(analyzer, normalizer=normalizer)
        can_be_tried = not analyzer.calls_users_code
        if self.lacks_spaces and can_be_tried and " " in analyzer.for_text("a b"):
            words = sorted({*(analyzer.stop_words or ()), *_SPACES})
            analyzer = replace(analyzer, stop_words=tuple(words))
        return analyzer

    def _with_lists(
        self, analyzer: Analyzer, stored: Analyzer, options: TextOptions
    ) -> Analyzer:
        if not self.changed & _CUTS.keys():
            folds = Normalizer.of(
                options.lowercase, options.strip_accents, options.preprocessor
            )
            cutter = stored.cutter.without_accents(folds)
            normalizer = cutter.place_folds(folds)
            analyzer = replace(analyzer, cutter=cutter, normalizer=normalizer)
        cuts_alike = analyzer.cuts_words == stored.cuts_words
        if cuts_alike and "stop_words" not in self.changed:
            analyzer = replace(analyzer, stop_words=stored.stop_words)
        elif stored.stop_words and "stop_words" in self.left_out:
            words = sorted({*(analyzer.stop_words or ()), *stored.stop_words})
            analyzer = replace(analyzer, stop_words=tuple(words))
        return analyzer


def _parameters_of(analyzer: Analyzer) -> dict[str, Any]:
    cutter, folds = analyzer.cutter.arguments(), analyzer.normalizer.folds
    accents = [kind for kind in ("ascii", "unicode") if f"{kind}_accents" in folds]
    return _CUTS | {
        "tokenizer" if analyzer.cuts_words else "analyzer": cutter.get("method"),
        "token_pattern": cutter.get("pattern"),
        "lowercase": analyzer.normalizer.lowercases,
        "strip_accents": accents[0] if accents else None,
    }


def _read_settings(file: ArpaFile) -> tuple[Analyzer | None, set[str]]:
    if file.settings is None:
        return None, set()
    try:
        state = json.loads(file.settings, object_hook=_checked_record)
        stored = load_model(state, file)
        # A trial shows damage now, and not at the first score.
        analyzer = replace(stored, reader=Reader(), grams=Analyzer().grams)
        analyzer("a")
        return analyzer, {*state["functions"], *state.get("lists", ())} & _PREPARING
    except Exception as error:
        raise InvalidInputError(
            f"{file.path}: cannot use the line that starts with {SETTINGS_MARK!r}. "
            f"Delete it, and give from_arpa the parameters. The cause was: {error}"
        ) from error


def _checked_record(record: dict[str, Any]) -> dict[str, Any]:
    if record.get("record", "tuple") not in _KINDS:
        raise ValueError(f"{record['record']!r} is no part of an analyzer")
    return {name: _with_tuples(value) for name, value in record.items()}


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value

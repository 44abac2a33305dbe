"""The public Tokenizer."""

from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self, cast

import numpy as np
from sklearn.base import TransformerMixin

from .._core.base import Estimator, output_container
from .._core.caller import warn_of_setting
from .._core.typing import Array, Documents, FilePath
from .._core.validation import (
    BOOLEAN,
    COLLECTION,
    NONE,
    PATH,
    STRING,
    InvalidInputError,
    Rule,
    one_of,
)
from .._kernels.text.term_table import TermTable
from .._kernels.text.token_lists import token_lists
from ..words.lexicon import read_dictionary_file
from ..words.user_words import UserWords, read_user_words
from ..words.word_files import UserWord
from .analyzer import Analyzer
from .cut import METHODS, Cutter, RuleCutter
from .dictionary_cutter import DICTIONARY_METHODS, KEEP_WHOLE, DictionaryCutter
from .in_force import KeptAnalyzer, kept_analyzer
from .normalize import SCRIPT_FOLDS
from .positions import concatenate
from .profiles import PLAIN, Profile
from .read import Reader
from .respell import LANGUAGES, Stems
from .stream import Stream
from .terms import Terms

_KINDS = (*KEEP_WHOLE, "auto")


@dataclass(repr=False, eq=False)
class Tokenizer(TransformerMixin, Estimator[Analyzer]):
    """Cut Chinese, English or mixed text into words. It does not change their case.

    Call it on one string, use it as a transformer from documents to token lists, or
    pass it as ``tokenizer`` to another estimator. It needs no fitting. Its word lists
    are read on first use, and again by `fit`.

    Where `keep_symbols`, `script`, `keep_whole` or `stem` is ``"auto"``, the estimator
    that it is passed to chooses what suits its job. Alone, it gives plain words.

    Parameters
    ----------
    method : {"auto", "jieba", "sklearn", "whitespace"}, default="auto"
        ``"auto"`` cuts Chinese as jieba does and other scripts into runs of word
        characters. The others are exactly ``jieba.lcut``, scikit-learn's default
        pattern and ``str.split``.
    user_words : collection of str, mapping or path, default=None
        Words to keep whole: words, one or several files of them, or a mapping from
        word to frequency or to (frequency, tag). A frequency of 0 removes a word.
    dictionary : path, default=None
        A main dictionary in jieba's format, to use in place of jieba's own.
    hmm : bool, default=True
        Whether to guess Chinese words that are not in the dictionary.
    keep_symbols : bool or "auto", default="auto"
        Whether ``"auto"`` keeps punctuation and emoji as tokens.
    script : {"auto", "keep", "simplified"}, default="auto"
        Whether tokens keep their characters, or are written in Simplified ones.
    keep_whole : collection of {"url", "email", "number", "contraction"}, default="auto"
        What else the ``"auto"`` method makes one token: addresses, 1,299.00, 12.5% and
        don't. By default it is numbers and contractions, and ``'s`` is left out. A list
        replaces that, unless ``"auto"`` is in it, as in ``["auto", "url"]``.
    keep_tags : collection of str, default=None
        Keeps only the words with these part-of-speech tags, such as ``["n", "ns"]``.
    for_search : bool, default=False
        Whether the words inside a long word come before it. With ``"jieba"`` this is
        exactly ``jieba.lcut_for_search``.
    user_frequencies : bool or "auto", default="auto"
        Whether the frequencies in `user_words` count as they are, or not at all. By
        default the ``"auto"`` method raises each as far as keeps its word whole.
    stem : str or None, default="auto"
        One of Snowball's languages, such as ``"english"``, to reduce words to their
        stems. Stop words go first. By default only a `SearchIndex` has stems.

    See Also
    --------
    TextVectorizer : The first choice for classifying.

    Notes
    -----
    The finer rules of ``"auto"``:

    - Before the cut, full-width ASCII, radicals, ligatures, apostrophes and the dots of
      names get one spelling, and accents are composed. Invisible characters go, but a
      zero-width space parts words in Thai, Lao, Burmese and Khmer.
    - One or two underscores belong to a word only within it.
    - With `keep_symbols`, an emoji of several code points is one token.
    - A URL starts with ``http://``, ``https://``, ``ftp://`` or ``www.``. An address
      ends at the first character that is not ASCII. ``"contraction"`` keeps ``'s`` too.
    - Listed words that are not wholly Chinese, such as ``C++``, match in either case,
      and with exactly their spaces. They never start or end inside a Latin word, but a
      user word may follow a number, as in ``6.1mmol/L``.
    - In a file, a 0 after a tab or a comma is taken for a count, and removes its word
      only with ``user_frequencies=True``.

    In a list of `user_words`, a ``pathlib.Path`` is a file. Strings are files if all of
    them end in .txt, .csv, .tsv, .dic, .dict or .utf8.

    jieba's dictionary loads once in a process. jieba's global state is neither read nor
    changed.

    Examples
    --------
    >>> from sklearn_textrep import Tokenizer
    >>> Tokenizer()("买了T恤，I use C++!")
    ['买', '了', 'T恤', 'I', 'use', 'C++']
    >>> Tokenizer(user_words=["云吞面馆"]).transform(["这家云吞面馆很好", None])
    [['这家', '云吞面馆', '很', '好'], []]
    """

    method: str = "auto"
    _: KW_ONLY
    user_words: UserWords | None = None
    dictionary: FilePath | None = None
    hmm: bool = True
    keep_symbols: bool | str = "auto"
    script: str = "auto"
    keep_whole: Collection[str] = "auto"
    keep_tags: Collection[str] | None = None
    for_search: bool = False
    user_frequencies: bool | str = "auto"
    stem: str | None = "auto"

    _rules = {
        "method": one_of(*METHODS),
        "user_words": NONE | COLLECTION | PATH,
        "dictionary": NONE | PATH,
        "keep_symbols": BOOLEAN | one_of("auto"),
        "script": one_of("auto", *SCRIPT_FOLDS),
        "keep_whole": one_of("auto")
        | Rule(
            f"a list of any of {', '.join(map(repr, _KINDS))}",
            lambda value: COLLECTION.accepts(value) and all(k in _KINDS for k in value),
        ),
        "keep_tags": NONE
        | Rule(
            "a list of one or more tags, such as ['n', 'ns']",
            lambda value: (
                COLLECTION.accepts(value)
                and {STRING.accepts(t) for t in value} == {True}
            ),
        ),
        "user_frequencies": BOOLEAN | one_of("auto"),
        "stem": NONE | one_of("auto", *LANGUAGES),
    }
    _first_use_fits = True

    def __call__(self, text: str) -> list[str]:
        """Give the tokens of one text."""
        analyzer = self._model or self._fitted  # The property would cost a call.
        if type(text) is str and analyzer.cutter.stems is None:
            return analyzer.text_cutter.tokens(text)
        return analyzer(text)

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """Give each token with its start and end in `text` as it was given.

        Examples
        --------
        >>> from sklearn_textrep import Tokenizer
        >>> Tokenizer().spans("住了３天")
        [('住', 0, 1), ('了', 1, 2), ('3', 2, 3), ('天', 3, 4)]
        """
        analysis = self._fitted.analyze(_one_text(text))
        starts, ends = analysis.tokens["span"].T.tolist()
        return list(zip(analysis.term_strings(), starts, ends, strict=True))

    def tag(self, text: str) -> list[tuple[str, str]]:
        """Give each token with its part of speech, in jieba's set of tags.

        A word has the user's tag, or else the dictionary's, or else the likeliest under
        jieba's model. Unless ``hmm=False``, a single character beside another or beside
        an unknown word gets the likeliest in that context. Words that are not Chinese
        are ``eng``, numbers ``m`` and symbols ``x``.

        Examples
        --------
        >>> from sklearn_textrep import Tokenizer
        >>> Tokenizer().tag("我爱北京")
        [('我', 'r'), ('爱', 'v'), ('北京', 'ns')]
        """
        analyzer = self._fitted
        if (tagger := analyzer.cutter.tagger) is None:
            raise InvalidInputError(
                f"method={self.method!r} has no dictionary to tag by. Use 'auto' or "
                "'jieba'."
            )
        tagged = analyzer.text_cutter.tagged(_one_text(text), tagger)
        stems = analyzer.cutter.stems
        return [(stems.of_term(word), tag) for word, tag in tagged] if stems else tagged

    def fit(self, X: Documents | None = None, y: object = None) -> Self:
        """Check the parameters and read the word lists. `X` is not read."""
        self._model = self._model_without_corpus()
        return self

    def transform(self, X: Documents) -> list[list[str]]:
        """Give the tokens of each document.

        Under ``set_output`` they are a frame's one column, which keeps the index.
        """
        analyzer, table = self._fitted, TermTable()
        batches = Stream.of(analyzer, X).batches
        tokens = concatenate([analyzer.scan(b, table, grow=True) for b in batches])
        strings = Terms.from_table(table).strings()
        rows = token_lists(strings, tokens.ids, tokens.offsets)
        if output_container(self) == "default":
            return rows
        return cast("list[list[str]]", np.fromiter(rows, object, len(rows))[:, None])

    def fit_transform(self, X: Documents, y: object = None) -> list[list[str]]:  # type: ignore[override]
        """Read the word lists, and give the tokens of each document."""
        return self.fit().transform(X)

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Name the one column of token lists, for a Pipeline's feature names."""
        return np.array(["tokens"], dtype=object)

    def _model_without_corpus(self) -> Analyzer:
        return kept_analyzer(self) or Analyzer.of_cutter(self._load(PLAIN, None))

    def _keep_analyzer(self) -> None:
        self._start_over(KeptAnalyzer(self._model_without_corpus()))

    def _cutter(self, profile: Profile = PLAIN) -> Cutter:
        """Give the cutter for another estimator's job. This Tokenizer is unchanged."""
        return self._load(profile, self._model)

    def _load(self, profile: Profile, earlier: Analyzer | None) -> Cutter:
        """Read the parameters. If a file is gone, any `earlier` model has its words."""
        self._check_parameters()
        for name in self._unused_parameters():
            warn_of_setting(f"{name} has no effect with method={self.method!r}.")

        def setting(name: str) -> Any:
            return getattr(profile if _is_auto(getattr(self, name)) else self, name)

        folds, path = SCRIPT_FOLDS[setting("script")], self.dictionary
        stems = Stems(setting("stem")) if setting("stem") else None
        if self.method not in DICTIONARY_METHODS:
            return RuleCutter(self.method, own_folds=folds, stems=stems)
        try:
            words = self._read_user_words()
            dictionary = None if path is None else read_dictionary_file(path)
        except FileNotFoundError:
            if earlier is None:
                raise
            words, dictionary = cast(DictionaryCutter, earlier.cutter).word_lists()
        tags = self.keep_tags
        return DictionaryCutter.load(
            self.method,
            words,
            dictionary,
            own_folds=folds,
            stems=stems,
            hmm=bool(self.hmm),
            keep_symbols=bool(setting("keep_symbols")),
            keep_whole=self._rules_for_words(profile),
            keeps_words_whole=self.method == "auto" and _is_auto(self.user_frequencies),
            keep_tags=None if tags is None else tuple(sorted(map(str, tags))),
            for_search=bool(self.for_search),
        )

    def _rules_for_words(self, profile: Profile) -> tuple[str, ...]:
        if _is_auto(self.keep_whole):
            return profile.keep_whole
        rules_of = KEEP_WHOLE | {"auto": profile.keep_whole}
        rules = {rule for kind in self.keep_whole for rule in rules_of[kind]}
        if "contraction" in rules:  # It keeps the 's that "auto" leaves out.
            rules -= {"contraction_not_possessive", "no_possessive"}
        return tuple(sorted(rules))

    def _unused_parameters(self) -> list[str]:
        keeps_whole = not _is_auto(self.keep_whole) and len(self.keep_whole)
        unused = ["keep_whole"] if self.method != "auto" and keeps_whole else []
        gives_symbols = self.method != "sklearn"
        if self.method != "auto" and self.keep_symbols not in ("auto", gives_symbols):
            unused.append("keep_symbols")
        if self.method not in DICTIONARY_METHODS:
            lists = ("user_words", "dictionary", "keep_tags")
            unused += [name for name in lists if getattr(self, name) is not None]
            unused += ["for_search"] if self.for_search else []
        return unused

    def _read_user_words(self) -> list[UserWord]:
        keeps_whole = self.method == "auto" and _is_auto(self.user_frequencies)
        entries = read_user_words(self.user_words, self.method, keeps_whole)
        if not self.user_frequencies:
            entries = [entry._replace(frequency=None) for entry in entries]
        elif not keeps_whole:
            return entries
        # Shortest first, so that each word is weighed against all those within it.
        return sorted(entries, key=lambda entry: len(entry.word))

    def __setattr__(self, name: str, value: Any) -> None:
        # There is no fit to wait for, so a new parameter counts at once.
        if name in self._all_rules():
            self._start_over()
        super().__setattr__(name, value)

    def _needs_fit(self) -> bool:
        return False


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"


def _one_text(text: object) -> str:
    if isinstance(text, str):
        return text
    content = Reader().read(text, 0)
    if len(content):  # Only a missing document has none.
        STRING.check("text", content)
    return content if isinstance(content, str) else ""

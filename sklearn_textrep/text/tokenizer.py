"""The public Tokenizer."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Self, cast

import numpy as np
from sklearn.base import TransformerMixin

from .._base import Estimator, output_container
from .._caller import warn
from .._kernels.term_table import TermTable
from .._kernels.token_lists import token_lists
from .._saved import rules_of_format
from .._typing import Array, Documents, FilePath
from .._validation import BOOLEAN, COLLECTION, NONE, PATH, STRING, Rule, one_of
from .analyzer import Analyzer
from .cut import METHODS, Cutter, RuleCutter
from .dictionary_cutter import DICTIONARY_METHODS, KEEP_WHOLE, DictionaryCutter
from .offsets import through
from .positions import concatenate
from .read import Reader
from .stream import Stream
from .terms import Terms
from .user_words import UserWords, read_user_words
from .word_files import UserWord


class Tokenizer(TransformerMixin, Estimator[Analyzer]):
    """Cut Chinese, English or mixed text into words. It does not change their case.

    Call it on one string, use it as a transformer from documents to token lists, or
    pass it as ``tokenizer`` to another estimator. It needs no fitting. Its word lists
    are read on first use, and again by `fit`.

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
    keep_symbols : bool, default=False
        Whether ``"auto"`` keeps punctuation and emoji as tokens.
    script : {"keep", "simplified"}, default="keep"
        Whether tokens keep their characters, or are written in Simplified ones.
    keep_whole : collection of {"url", "email", "number", "contraction"}, default=()
        What else ``"auto"`` makes one token: addresses, 1,299.00 and don't.
    keep_tags : collection of str, default=None
        Keeps only the words with these part-of-speech tags, such as ``["n", "ns"]``.
    for_search : bool, default=False
        Whether the words inside a long word come before it. With ``"jieba"`` this is
        exactly ``jieba.lcut_for_search``.
    user_frequencies : bool, default=True
        Whether the frequencies in `user_words` count. If not, each word stays whole.

    Examples
    --------
    >>> from sklearn_textrep import Tokenizer
    >>> Tokenizer()("买了T恤，I use C++!")
    ['买', '了', 'T恤', 'I', 'use', 'C++']
    >>> Tokenizer(user_words=["云吞面馆"]).transform(["这家云吞面馆很好", None])
    [['这家', '云吞面馆', '很', '好'], []]
    """

    _rules: ClassVar[Mapping[str, Rule]] = {
        "method": one_of(*METHODS),
        "user_words": NONE | COLLECTION | PATH,
        "dictionary": NONE | PATH,
        "hmm": BOOLEAN,
        "keep_symbols": BOOLEAN,
        "script": one_of("keep", "simplified"),
        "keep_whole": Rule(
            f"a list of any of {', '.join(map(repr, KEEP_WHOLE))}",
            lambda value: (
                COLLECTION.accepts(value) and all(k in KEEP_WHOLE for k in value)
            ),
        ),
        "keep_tags": NONE
        | Rule(
            "a list of one or more tags, such as ['n', 'ns']",
            lambda value: (
                COLLECTION.accepts(value)
                and {STRING.accepts(t) for t in value} == {True}
            ),
        ),
        "for_search": BOOLEAN,
        "user_frequencies": BOOLEAN,
    }
    _first_use_fits = True

    def __init__(
        self,
        method: str = "auto",
        *,
        user_words: UserWords | None = None,
        dictionary: FilePath | None = None,
        hmm: bool = True,
        keep_symbols: bool = False,
        script: str = "keep",
        keep_whole: Collection[str] = (),
        keep_tags: Collection[str] | None = None,
        for_search: bool = False,
        user_frequencies: bool = True,
    ) -> None:
        self.method = method
        self.user_words = user_words
        self.dictionary = dictionary
        self.hmm = hmm
        self.keep_symbols = keep_symbols
        self.script = script
        self.keep_whole = keep_whole
        self.keep_tags = keep_tags
        self.for_search = for_search
        self.user_frequencies = user_frequencies

    def __call__(self, text: str) -> list[str]:
        """Give the tokens of one text."""
        analyzer = self._model or self._fitted  # The property would cost a call.
        if type(text) is str:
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
        analyzer, text = self._fitted, _one_text(text)
        spans = analyzer.text_cutter.spans(text)
        _, origins = analyzer.normalizer.with_origins(text)
        if origins is None:
            return spans
        return [(token, *through(origins, start, end)) for token, start, end in spans]

    def tag(self, text: str) -> list[tuple[str, str]]:
        """Give each token with its part of speech, in jieba's set of tags.

        Examples
        --------
        >>> from sklearn_textrep import Tokenizer
        >>> Tokenizer().tag("我爱北京")
        [('我', 'r'), ('爱', 'v'), ('北京', 'ns')]
        """
        analyzer = self._fitted
        if not isinstance(analyzer.cutter, DictionaryCutter):
            raise ValueError(
                f"method={self.method!r} has no dictionary to tag by. Use 'auto' or "
                "'jieba'."
            )
        return analyzer.text_cutter.tagged(_one_text(text), analyzer.cutter.tagger)

    def fit(self, X: Documents | None = None, y: object = None) -> Self:
        """Check the parameters and read the word lists. `X` is not read."""
        self._model = self._model_without_corpus()
        vars(self).pop("_format", None)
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
        return Analyzer.of_cutter(self._load_cutter())

    def _cutter(self) -> Cutter:
        """Give what this cuts with, leaving it unchanged: it may be a parameter."""
        try:
            with rules_of_format(self._format):
                return self._load_cutter()
        except FileNotFoundError:
            if self._model is None:
                raise
            return self._model.cutter

    def _load_cutter(self) -> Cutter:
        self._check_parameters()
        for name in self._unused_parameters():
            warn(f"{name} has no effect with method={self.method!r}.")
        folds = ("token_script",) if self.script == "simplified" else ()
        if self.method not in DICTIONARY_METHODS:
            return RuleCutter(self.method, own_folds=folds)
        tags = self.keep_tags
        return DictionaryCutter.load(
            self.method,
            self._read_user_words(),
            self.dictionary,
            own_folds=folds,
            hmm=bool(self.hmm),
            keep_symbols=bool(self.keep_symbols),
            keep_whole=tuple(
                kind for kind in KEEP_WHOLE if kind in set(self.keep_whole)
            ),
            keep_tags=None if tags is None else tuple(sorted(map(str, tags))),
            for_search=bool(self.for_search),
        )

    def _unused_parameters(self) -> list[str]:
        unused = (
            ["keep_whole"] if self.method != "auto" and len(self.keep_whole) else []
        )
        if self.method not in DICTIONARY_METHODS:
            lists = ("user_words", "dictionary", "keep_tags")
            unused += [name for name in lists if getattr(self, name) is not None]
            unused += ["for_search"] if self.for_search else []
        return unused

    def _read_user_words(self) -> list[UserWord]:
        entries = read_user_words(self.user_words, phrases=self.method == "auto")
        if self.user_frequencies:
            return entries
        # Shortest first, so that each word is weighed against all those within it.
        entries.sort(key=lambda entry: len(entry.word))
        return [UserWord(entry.word, tag=entry.tag) for entry in entries]

    def __setattr__(self, name: str, value: Any) -> None:
        # There is no fit to wait for, so a new parameter counts at once.
        if name in self._rules:
            vars(self).pop("_model", None)
            vars(self).pop("_format", None)
        super().__setattr__(name, value)

    def _needs_fit(self) -> bool:
        return False


def _one_text(text: object) -> str:
    if isinstance(text, str):
        return text
    content = Reader().read(text, 0)
    if len(content):  # Only a missing document has none.
        STRING.check("text", content)
    return content if isinstance(content, str) else ""

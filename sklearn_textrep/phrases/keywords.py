"""Key phrases of documents and of groups."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar, Self

from .._core.base import Estimator
from .._core.files import UNAMBIGUOUS_PATH
from .._core.typing import Documents, FilePath
from .._core.validation import BOOLEAN, NONE, Rule, integer, one_of
from ..counting.statistics import count_corpus
from ..text.analyzer import Analyzer
from ..text.options import TEXT_RULES, TextOptions, TextParameters
from ..text.profiles import KEYWORDS, PHRASES
from ..text.stream import Stream
from ..words import jieba_data
from ..words.stop_words import STOP_WORDS, StopWords
from .group_phrases import entries_of, phrases_of_groups
from .group_table import GroupPhrases
from .idf_tables import IdfTable, read_idf_file
from .keyword_model import KeywordModel, Keywords
from .phrase_model import PhraseModel


@dataclass(repr=False, eq=False)
class KeywordExtractor(TextParameters, Estimator[KeywordModel | PhraseModel]):
    """Find the phrases that say most about each document, or set a group apart.

    It needs no fit. One on documents of the same kind tells it which words are common.

    Parameters
    ----------
    top_k : int or None, default=10
        The number of keywords of a document, at most. None is all.
    method : {"phrases", "tfidf"}, default="phrases"
        Phrases as the text spells them, or the textbook's terms: each weighs its share
        of the document's candidates, times its IDF.
    idf : {"corpus", "jieba"} or path, default="corpus"
        Whether `fit` learns the IDF, which ``"tfidf"`` then needs. The others are
        jieba's table for general Chinese, and a file with a term and its IDF a line.
    min_length : int, default=2
        The fewest characters in a keyword.
    keep_numbers : bool, default=False
        Whether a bare number can be a keyword.
    stop_words : str, collection of str, path or None, default="auto"
        Words that no keyword may hold. For ``"tfidf"``, ``"auto"`` is both built-in
        lists. Phrases end at function words, whatever this is.
    ngram_range : (int, int) or "auto", default="auto"
        The fewest and the most words. ``"auto"`` is (1, 4) for phrases, else (1, 1).
    join_chinese : bool, default=False
        For ``"tfidf"``, whether a term has no space beside a Chinese character.
    tokenizer : str, Tokenizer or callable, default=None
        How text is cut into words. None is `token_pattern` if given, else ``"auto"``.
    token_pattern : str, default=None
        A regular expression that matches a token.
    lowercase : bool, default=True
        Whether to lowercase.
    strip_accents : {"ascii", "unicode"} or callable, default=None
        Removes accents. ``"ascii"`` removes Chinese as well.
    preprocessor : callable, default=None
        Prepares each document, in place of `lowercase` and `strip_accents`.
    input : {"content", "filename", "file"}, default="content"
        Whether a document is text, a path or an open file.
    encoding : str, default="utf-8"
        How bytes and files are decoded.
    decode_error : {"strict", "ignore", "replace"}, default="strict"
        What to do with bytes that are not in `encoding`.
    n_jobs : int, default=None
        The number of threads. -1 is one for each core.
    verbose : bool, default=False
        Whether to show a progress bar.

    See Also
    --------
    plot_terms : Draws what `extract_groups` gives.
    find_new_words : Chinese words that the dictionary lacks.

    Examples
    --------
    >>> from sklearn_textrep import KeywordExtractor
    >>> texts = ["The Bank of England said so", "我们在2024年研究了机器学习"]
    >>> [phrases[0][0] for phrases in KeywordExtractor().extract(texts)]
    ['Bank of England', '机器学习']
    """

    top_k: int | None = 10
    _: KW_ONLY
    method: str = "phrases"
    idf: FilePath = "corpus"
    min_length: int = 2
    keep_numbers: bool = False
    stop_words: StopWords | None = "auto"
    ngram_range: tuple[int, int] | str = "auto"
    join_chinese: bool = False

    _rules: ClassVar[Mapping[str, Rule]] = {
        **TEXT_RULES,
        "top_k": NONE | integer(1),
        "method": one_of("phrases", "tfidf"),
        "ngram_range": one_of("auto") | TEXT_RULES["ngram_range"],
        "idf": one_of("corpus", "jieba") | UNAMBIGUOUS_PATH,
        "join_chinese": BOOLEAN,
        "min_length": integer(1),
        "keep_numbers": BOOLEAN,
        "stop_words": one_of("auto") | STOP_WORDS,
    }

    def fit(self, X: Documents | None = None, y: object = None) -> Self:
        """Learn the IDF from the documents `X`. With a table, `X` is not read."""
        self._check_parameters()
        documents = [] if X is None or self.idf != "corpus" else X
        if self.method == "tfidf":
            self._model = self._tfidf_model(documents)
        else:
            model = self._phrase_model()
            self._model = model.learn(model.stream(documents, self, fits=True))
        return self

    def extract(self, X: Documents) -> list[Keywords]:
        """Give each document's (phrase, weight) pairs, heaviest first."""
        model = self._fitted
        self._rules["top_k"].check("top_k", self.top_k)
        batches = model.stream(X, self).map(lambda b: model.extract(b, self.top_k))
        return [keywords for batch in batches for keywords in batch]

    def extract_groups(self, X: Documents, groups: Any) -> GroupPhrases:
        """Give the phrases that are most surely commoner in each group than outside.

        It needs no fit, and takes phrases under either `method`.

        Parameters
        ----------
        X : collection of documents
        groups : collection of labels
            One for each document, such as a clusterer's ``labels_``. A document whose
            label is missing is outside every group.

        Returns
        -------
        phrases : dict
            For each label, at most `top_k` pairs of (phrase, z-score), highest first.
            Its ``counts`` gives, in the same order, each ``phrase`` and ``score`` with
            the ``documents`` of the group that have it, their ``share``, and the
            ``other_documents`` and ``other_share`` of the rest. ``to_frame()`` gives
            those as a pandas frame.
        """
        self._check_parameters()
        model = self._model
        if not isinstance(model, PhraseModel):
            model = self._phrase_model()
        batches = model.stream(X, self, fits=True).map(partial(entries_of, model))
        return phrases_of_groups(batches, groups, self.top_k)

    def _phrase_model(self) -> PhraseModel:
        options = TextOptions.of(self, profile=PHRASES, ngram_range=(1, 1))
        analyzer = options.resolve_for_fit()
        settings = int(self.min_length), bool(self.keep_numbers), self._table(analyzer)
        return PhraseModel(analyzer, self._lengths((1, 4)), *settings)

    def _tfidf_model(self, X: Documents) -> KeywordModel:
        options = TextOptions.of(
            self, profile=KEYWORDS, ngram_range=self._lengths((1, 1))
        )
        analyzer, idf = options.resolve_for_fit(), None
        if self.idf == "corpus":
            stream = Stream.of(analyzer, X, self, fits=True)
            idf = IdfTable.learn(count_corpus(stream).statistics)
        return KeywordModel(
            analyzer,
            (),
            int(self.min_length),
            bool(self.keep_numbers),
            idf or self._table(analyzer),
            bool(self.join_chinese),
            idf_in_either_script=idf is None,
        )

    def _lengths(self, auto: tuple[int, int]) -> tuple[int, int]:
        low, high = auto if isinstance(self.ngram_range, str) else self.ngram_range
        return int(low), int(high)

    def _table(self, analyzer: Analyzer) -> IdfTable | str:
        if self.idf in ("corpus", "jieba"):
            return jieba_data.checksum(jieba_data.IDF_TABLE)
        return read_idf_file(self.idf, analyzer.normalizer)

    def _needs_fit(self) -> bool:
        return self.method == "tfidf" and self.idf == "corpus"

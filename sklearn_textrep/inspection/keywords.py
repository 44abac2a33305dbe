"""Keywords by TF-IDF."""

from collections.abc import Mapping
from typing import ClassVar, Self

from .._base import Estimator
from .._files import UNAMBIGUOUS_PATH
from .._typing import Documents, FilePath
from .._validation import BOOLEAN, NONE, Rule, integer, one_of
from ..counting.statistics import count_corpus
from ..text.analyzer import Analyzer
from ..text.options import (
    TEXT_RULES,
    AccentOption,
    Preprocessor,
    TextOptions,
    TokenizerOption,
)
from ..text.profiles import KEYWORDS
from ..text.stream import Stream
from ..words import jieba_data
from ..words.stop_words import STOP_WORDS, StopWords
from .idf_tables import IdfTable, read_idf_file
from .keyword_model import KeywordModel, Keywords


class KeywordExtractor(Estimator[KeywordModel]):
    """Find the terms that say most about each document.

    A term's weight is its share of the document's candidate terms, times its IDF.

    Parameters
    ----------
    top_k : int or None, default=10
        The number of keywords of a document, at most. None is all.
    idf : {"corpus", "jieba"} or path, default="corpus"
        Whether `fit` learns the IDF. jieba's table for general Chinese needs no fit,
        nor does a file like it, with a term and its IDF on each line.
    min_length : int, default=2
        The fewest characters in a keyword.
    keep_numbers : bool, default=False
        Whether a bare number can be a keyword.
    stop_words : str, collection of str, path or None, default="auto"
        Words that no keyword may hold. ``"auto"`` is both built-in lists.
    ngram_range : (int, int), default=(1, 1)
        The shortest and the longest n-gram.
    join_chinese : bool, default=False
        Whether a phrase is written with no space beside a Chinese character.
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
    SmoothedTfidf : Counts weighed by rarity.

    Examples
    --------
    >>> from sklearn_textrep import KeywordExtractor
    >>> extractor = KeywordExtractor(top_k=2, idf="jieba")
    >>> [term for term, _ in extractor.extract(["我们在2024年吃了海参，海参配米饭"])[0]]
    ['海参', '米饭']
    """

    _rules: ClassVar[Mapping[str, Rule]] = {
        **TEXT_RULES,
        "top_k": NONE | integer(1),
        "idf": one_of("corpus", "jieba") | UNAMBIGUOUS_PATH,
        "join_chinese": BOOLEAN,
        "min_length": integer(1),
        "keep_numbers": BOOLEAN,
        "stop_words": one_of("auto") | STOP_WORDS,
    }

    def __init__(
        self,
        top_k: int | None = 10,
        *,
        idf: FilePath = "corpus",
        min_length: int = 2,
        keep_numbers: bool = False,
        stop_words: StopWords | None = "auto",
        ngram_range: tuple[int, int] = (1, 1),
        join_chinese: bool = False,
        tokenizer: TokenizerOption = None,
        token_pattern: str | None = None,
        lowercase: bool = True,
        strip_accents: AccentOption = None,
        preprocessor: Preprocessor = None,
        input: str = "content",
        encoding: str = "utf-8",
        decode_error: str = "strict",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.top_k = top_k
        self.idf = idf
        self.min_length = min_length
        self.keep_numbers = keep_numbers
        self.stop_words = stop_words
        self.ngram_range = ngram_range
        self.join_chinese = join_chinese
        self.tokenizer = tokenizer
        self.token_pattern = token_pattern
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.preprocessor = preprocessor
        self.input = input
        self.encoding = encoding
        self.decode_error = decode_error
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Documents | None = None, y: object = None) -> Self:
        """Learn the IDF from the documents `X`. With a table, `X` is not read."""
        self._check_parameters()
        analyzer = TextOptions.of(self, profile=KEYWORDS).resolve_for_fit()
        self._model = KeywordModel(
            analyzer,
            (),
            int(self.min_length),
            bool(self.keep_numbers),
            self._idf(analyzer, X),
            bool(self.join_chinese),
            idf_in_either_script=not self._needs_fit(),
        )
        return self

    def extract(self, X: Documents) -> list[Keywords]:
        """Give each document's (term, weight) pairs, heaviest first, ties by term."""
        model = self._fitted
        self._rules["top_k"].check("top_k", self.top_k)
        stream = Stream.of(model.analyzer, X, self)
        batches = stream.map(lambda batch: model.extract(batch, self.top_k))
        return [keywords for batch in batches for keywords in batch]

    def _idf(self, analyzer: Analyzer, X: Documents | None) -> IdfTable | str:
        if self._needs_fit():
            documents = [] if X is None else X
            stream = Stream.of(analyzer, documents, self, fits=True)
            return IdfTable.learn(count_corpus(stream).statistics)
        if self.idf == "jieba":
            return jieba_data.checksum(jieba_data.IDF_TABLE)
        return read_idf_file(self.idf, analyzer.normalizer)

    def _needs_fit(self) -> bool:
        return self.idf == "corpus"

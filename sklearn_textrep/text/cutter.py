"""How text is cut into words: a Tokenizer's settings, with its files read."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

from .._kernels.auto_cutter import AutoCutter
from .._kernels.dictionary import read_dictionary
from .._kernels.scanner import Scanner
from .._kernels.segmenter import Segmenter
from .._kernels.term_table import TermTable
from .._kernels.trie import Trie
from .._records import Record
from .._typing import Array, FilePath
from . import jieba_data
from .files import read_text
from .terms import Terms
from .user_words import HAN, Entry, UserWords, read_user_words

METHODS = ("auto", "jieba", "sklearn", "whitespace")
DICTIONARY_METHODS = ("auto", "jieba")

_LOADING = threading.Lock()


@dataclass(frozen=True, eq=False)
class Cutter(Record, kind="cutter"):
    method: str
    user_words: tuple[Entry, ...] = ()
    # The text of the main dictionary, or None for jieba's.
    dictionary: str | None = None
    hmm: bool = True
    keep_symbols: bool = False
    # Of the files of jieba's that it uses, which are not saved with it.
    checksum: str = ""

    @classmethod
    def load(
        cls,
        method: str,
        user_words: UserWords | None = None,
        dictionary: FilePath | None = None,
        hmm: bool = True,
        keep_symbols: bool = False,
    ) -> Self:
        if method not in DICTIONARY_METHODS:
            return cls(method)
        entries = tuple(read_user_words(user_words, phrases=method == "auto"))
        content = None if dictionary is None else read_text(dictionary)
        if content is not None:
            try:
                with _LOADING:
                    _load_lexicon(content, entries, bool(hmm))
            except ValueError as error:
                raise ValueError(f"{dictionary}: {error}.") from None
        checksum = jieba_data.checksum(*_files(content, hmm))
        return cls(method, entries, content, bool(hmm), bool(keep_symbols), checksum)

    def compile(self) -> AutoCutter | Segmenter | None:
        if self.method not in DICTIONARY_METHODS:
            return None
        jieba_data.check_unchanged(self.checksum, *_files(self.dictionary, self.hmm))
        with _LOADING:
            lexicon = _load_lexicon(self.dictionary, self.user_words, self.hmm)
        segmenter = Segmenter(
            lexicon.words, lexicon.total, lexicon.hmm, lexicon.split_words
        )
        if self.method == "jieba":
            return segmenter
        return AutoCutter(segmenter, lexicon.phrases, self.keep_symbols)


def _files(dictionary: str | None, hmm: bool) -> list[str]:
    names = [jieba_data.DICTIONARY] if dictionary is None else []
    return [*names, *jieba_data.HMM_TABLES] if hmm else names


class _Lexicon(NamedTuple):
    words: Trie
    total: int
    # The entries that are not wholly Chinese.
    phrases: list[tuple[str, int]]
    # User words of frequency 0, which even the HMM may not put together.
    split_words: Trie | None
    hmm: tuple[Array, Array, Array] | None


@lru_cache(maxsize=8)
def _load_lexicon(
    dictionary: str | None, user_words: tuple[Entry, ...], hmm: bool
) -> _Lexicon:
    if dictionary is None:
        content = jieba_data.read_bytes(jieba_data.DICTIONARY)
    else:
        content = dictionary.encode("utf-8", "surrogatepass")
    n_characters = sum(len(word) for word, _ in user_words)
    # The two take about as long, and the first needs no GIL.
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read_dictionary, content, n_characters)
        model = jieba_data.hidden_markov_model() if hmm else None
    words, total, phrases = reading.result()
    if not total:
        raise ValueError("the dictionary has no word with a frequency above 0")

    split_words = None
    for word, frequency in user_words:
        if frequency is None:
            frequency = _frequency_to_keep_whole(word, words, total)
        words.add(word, frequency)
        total += frequency
        if not re.fullmatch(f"{HAN}+", word):
            phrases.append((word, frequency))
        elif frequency == 0:
            split_words = split_words or Trie(n_characters)
            split_words.add(word, 1)
    return _Lexicon(words, total, phrases, split_words, model)


def _frequency_to_keep_whole(word: str, words: Trie, total: int) -> int:
    """Give the least frequency at which a word beats the pieces it now falls into."""
    table = TermTable()
    scanner = Scanner("jieba", Segmenter(words, total, None, None))
    ids, _ = scanner.scan([word], table, True)
    pieces = Terms.from_table(table).strings()
    probability = 1.0
    for piece in ids:
        probability *= words.frequency(pieces[piece], 1) / total
    return max(int(probability * total) + 1, words.frequency(word, 1))

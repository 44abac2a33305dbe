"""The words that Chinese is cut by: a dictionary with the user's words, loaded once."""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeAlias

from .._core.caching import load_once
from .._core.files import read_text
from .._core.typing import Array, FilePath
from .._core.validation import InvalidInputError
from .._kernels.text.text_cutter import TextCutter
from .._kernels.words.dictionary import read_dictionary
from .._kernels.words.segmenter import Segmenter
from .._kernels.words.trie import Trie
from . import jieba_data
from .scripts import HAN

# A word and its frequency. With none, it gets one just high enough to keep it whole.
Entry: TypeAlias = tuple[str, int | None]


class Lexicon(NamedTuple):
    words: Trie
    total: int
    # The entries that are not wholly Chinese.
    phrases: list[tuple[str, int]]
    # The user words that start with a letter, and so may be units such as "mmol/L".
    latin_user_words: list[str]
    # User words of frequency 0, which even the HMM may not put together.
    split_words: Trie | None
    hmm: tuple[Array, Array, Array] | None


@load_once(8)
def load_lexicon(
    dictionary: str | None, user_words: tuple[Entry, ...], hmm: bool, keeps_whole: bool
) -> Lexicon:
    """If it `keeps_whole`, a user word's frequency is raised as far as that needs."""
    if dictionary is None:
        content = jieba_data.read_bytes(jieba_data.DICTIONARY)
    else:
        content = dictionary.encode("utf-8", "surrogatepass")
    n_characters = sum(len(word) for word, _ in user_words)
    # The dictionary is read without the GIL, so the HMM can load meanwhile.
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read_dictionary, content, n_characters)
        model = jieba_data.hidden_markov_model() if hmm else None
    words, total, phrases = reading.result()
    if not total:
        raise ValueError("the dictionary has no word with a frequency above 0")

    split_words, n_listed = None, len(phrases)
    for word, frequency in user_words:
        if frequency is None or (frequency and keeps_whole):
            frequency = max(
                _frequency_to_keep_whole(word, words, total), frequency or 0
            )
        words.add(word, frequency)
        total += frequency
        if not re.fullmatch(f"[{HAN}]+", word):
            phrases.append((word, frequency))
        elif frequency == 0:
            split_words = split_words or Trie(n_characters)
            split_words.add(word, 1)
    latin = [
        word
        for word, frequency in dict(phrases[n_listed:]).items()
        if frequency and word[0].isalpha() and not re.match(f"[{HAN}]", word)
    ]
    return Lexicon(words, total, phrases, latin, split_words, model)


def read_dictionary_file(path: FilePath) -> str:
    # Each of several files that were joined may have brought its BOM.
    content = read_text(path).replace("\n\ufeff", "\n").replace("\ufeff", "\n")
    try:
        load_lexicon(content, (), True, False)
    except ValueError as error:
        raise InvalidInputError(f"{path}: {error}.") from None
    return content


def _frequency_to_keep_whole(word: str, words: Trie, total: int) -> int:
    """Give the least frequency at which a word beats the pieces it now falls into."""
    probability = 1.0
    for piece in TextCutter("jieba", Segmenter(words, total, None, None)).tokens(word):
        probability *= words.frequency(piece, 1) / total
    return max(int(probability * total) + 1, words.frequency(word, 1))

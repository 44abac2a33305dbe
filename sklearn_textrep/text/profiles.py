"""The defaults that suit each job. What the user has set wins over them."""

from dataclasses import dataclass

from ..words.stop_words import KEYWORD_STOP_WORDS
from .dictionary_cutter import WORD_RULES
from .grams import Grams


@dataclass(frozen=True)
class Profile:
    # What "auto" means for these parameters of a Tokenizer.
    keep_symbols: bool = False
    script: str = "keep"
    keep_whole: tuple[str, ...] = WORD_RULES
    stem: str | None = None
    # What "auto" means for `stop_words`, where that is a choice.
    stop_words: frozenset[str] | None = None
    # Whether stop words are folded under every tokenizer, and go in capitals too.
    has_strict_stop_words: bool = False
    # Whether a token that is one space, as jieba gives them, is dropped.
    drops_spaces: bool = False
    # The family of the n-grams of words, and any families that come with it.
    word_family: str = "words"
    pieces: tuple[Grams, ...] = ()
    splits_words: bool = False


PLAIN = Profile()
CLASSIFYING = Profile(keep_symbols=True, script="simplified", drops_spaces=True)
# A word and the same characters are one term, so a real word counts twice.
SEARCH = Profile(
    script="simplified",
    stem="english",
    pieces=(Grams("unspaced", 1, 2), Grams("hyphenated")),
    splits_words=True,
)
# A given vocabulary has words as they are spelt.
SEARCH_AMONG_TERMS = Profile(script="simplified", pieces=SEARCH.pieces[:1])
KEYWORDS = Profile(
    stop_words=KEYWORD_STOP_WORDS,
    has_strict_stop_words=True,
    drops_spaces=True,
    word_family="phrases",
)
# Phrases end at function words of their own.
PHRASES = Profile(stop_words=frozenset(), has_strict_stop_words=True)
# ELMo was trained on text with its punctuation, and with each 's.
ELMO = Profile(keep_symbols=True, keep_whole=("number",))

"""The ranges of scripts, and the folds from Traditional to Simplified Chinese."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, product

from .._core.caching import load_once
from .._core.unicode import DOUBTFUL, MORE_SIMPLIFIED, SIMPLIFIED
from .._kernels.words.dictionary import read_dictionary
from .._kernels.words.scripts import LISTED_FREQUENCY, Simplifier
from .._kernels.words.trie import Trie
from . import jieba_data

# Each is the inside of a regex character class. HAN is what jieba cuts as Chinese.
HAN = f"{chr(jieba_data.FIRST_HAN)}-{chr(jieba_data.LAST_HAN)}"
UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese and Khmer
    "\u2e80-\ud7ff\uff66-\uffdc"  # Han, kana, Yi and Hangul, also at half width
    "\uf900-\ufaff\U00020000-\U0003ffff"  # Rare Han
)

SIMPLIFY = "token_simplified"
# For each fold, the characters that it always changes, and those that it changes only
# where the dictionary agrees. Saved models name a fold, so its tables must not change.
TABLES: dict[str, tuple[dict[int, int], dict[int, int]]] = {
    "token_script": (SIMPLIFIED, {}),
    SIMPLIFY: (SIMPLIFIED | MORE_SIMPLIFIED, DOUBTFUL),
}
_MOST_SPELLINGS = 256
_DOUBTFUL = "".join(map(chr, DOUBTFUL))


@load_once(len(TABLES))
def simplifier(fold: str) -> Simplifier:
    forms, doubtful = TABLES[fold]
    if not doubtful:
        return Simplifier(forms)
    return Simplifier(forms, doubtful, _stock_words(), _only_simplified())


def simplifier_for(
    fold: str, words: Iterable[str], dictionary: str | None
) -> Simplifier:
    """Give a simplifier that also knows the user's `words` and `dictionary`."""
    if not TABLES[fold][1]:
        return simplifier(fold)
    is_at_stake = re.compile(f"[{_DOUBTFUL}{_DOUBTFUL.translate(DOUBTFUL)}]").search
    listed = tuple(filter(is_at_stake, words))
    listed += _new_doubtful_words(dictionary) if dictionary else ()
    return _simplifier_with(fold, listed) if listed else simplifier(fold)


@load_once(4)
def _simplifier_with(fold: str, listed: tuple[str, ...]) -> Simplifier:
    content = jieba_data.read_bytes(jieba_data.DICTIONARY)
    words = read_dictionary(content, sum(map(len, listed)))[0]
    for word in listed:
        words.add(word, LISTED_FREQUENCY)
    return Simplifier(*TABLES[fold], words, _only_simplified())


@load_once(4)
def _new_doubtful_words(dictionary: str) -> tuple[str, ...]:
    stock = _stock_words()
    found = re.findall(rf"(?m)^[^\s{_DOUBTFUL}]*+[{_DOUBTFUL}]\S*", dictionary)
    return tuple(word for word in found if not stock.frequency(word, 0))


def _stock_words() -> Trie:
    from .lexicon import load_lexicon  # Imported late, as it needs HAN.

    return load_lexicon(None, (), True, False).words


@cache
def _only_simplified() -> list[int]:
    """Give the Simplified forms that Big5 lacks. It has 后 and 里, which both use."""
    return [c for c in set(SIMPLIFIED.values()) if not chr(c).encode("big5", "ignore")]


def in_both_scripts(word: str, fold: str) -> Iterator[str]:
    """Give every spelling that simplifies to the same word as this one."""
    simplify = simplifier(fold)
    plain = simplify(word)
    choices = [c + _traditional_forms(fold).get(c, "") for c in plain]
    spellings = map("".join, islice(product(*choices), _MOST_SPELLINGS))
    return (form for form in spellings if form == plain or simplify(form) == plain)


@cache
def _traditional_forms(fold: str) -> dict[str, str]:
    forms: dict[str, str] = {}
    for table in TABLES[fold]:
        for traditional, simplified in table.items():
            forms[chr(simplified)] = forms.get(chr(simplified), "") + chr(traditional)
    return forms

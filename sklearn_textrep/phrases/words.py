"""What each word is to a key phrase, whatever stands round it."""

import re
from collections.abc import Container

from .._kernels.phrases.chunks import Word
from ..words.function_words import FUNCTION_TAGS, FUNCTION_WORDS, NOT_FUNCTION, ROLES
from ..words.scripts import HAN

NUMBER = re.compile(r"[-+]?\d[\d.,:/-]*%?")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")
HAS_HAN = re.compile(f"[{HAN}]")
# Removed so that a plural equals its singular: virus and viruses both give viru.
_ENDING = re.compile(
    r"(?<=\w\w\w)(?:(?<=[ui])s(?:es?)?|(?<=ss|.x)es|(?<=[cs]h|.o)es?|(?<!s)(?<!^new)s)$"
)
# Their plurals look like those of words in -y. Other words in -ie are mostly names.
_NOUNS_IN_IE = frozenset(
    "brownie calorie cookie foodie freebie goalie hippie hoodie movie newbie "
    "prairie rookie selfie smoothie sortie veggie zombie".split()
)


def describe(
    spelling: str,
    tag: str,
    is_barred: bool,
    rarity: float,
    users_words: Container[str],
    keep_numbers: bool,
) -> Word:
    plain = spelling.lower().replace("’", "'")
    role, is_han = ROLES.get(plain, ""), HAS_HAN.search(plain) is not None
    is_content, is_inflected = plain not in FUNCTION_WORDS, role == "particle"
    if is_han:
        keys = spelling, spelling
        if tag.startswith(FUNCTION_TAGS) and tag != "eng":
            is_content = plain in NOT_FUNCTION
        if is_content and len(plain) == 1 and tag.startswith(("a", "v")):
            role = role or "short verb"
    else:
        keys = f" {_singular(spelling)} ", f" {spelling} "
        is_inflected |= len(plain) > 6 and plain.endswith(("ed", "ly"))
        is_content &= keep_numbers or not NUMBER.fullmatch(plain)
    is_content |= plain in users_words
    is_content &= not is_barred
    # A "not" that is a stop word still denies, so that "clean" is not listed bare.
    if is_barred and role not in ("of", "negation", "degree"):
        role = "barred"
    return Word(keys, role, rarity, is_han, is_content, is_inflected, is_barred)


def _singular(word: str) -> str:
    if (len(word) > 4 and word.endswith("ies")) or word in _NOUNS_IN_IE:
        return word[: word.rindex("i")] + "y"
    return _ENDING.sub("", word) if word.endswith(("s", "se", "he", "oe")) else word

"""The three words of a language model that are not in the text, and their names."""

import re

MARKERS = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END, FIRST_WORD = range(4)

_UNWRITABLE = r"[\s\x00\ud800-\udfff]"


def name_of(word: str) -> str:
    """Spell a word of the text so that it cannot be taken for a marker."""
    if word in MARKERS or "<U+" in word:
        return word.replace("<", "<U+003C>")
    return word


def arpa_name(name: str) -> str:
    """Also spell out what a file of space-separated UTF-8 cannot hold."""
    if name == "<UNK>":  # KenLM reads it as <unk>.
        return "<U+003C>UNK>"
    return re.sub(_UNWRITABLE, lambda match: f"<U+{ord(match[0]):04X}>", name) or "<U+>"


def word_of(spelling: str) -> str:
    """Undo `name_of` and `arpa_name`. What they would not have written is kept."""
    if "<U+" not in spelling:
        return spelling
    word = re.sub(
        r"<U\+([0-9A-F]{4})?>",
        lambda match: chr(int(match[1], 16)) if match[1] else "",
        spelling,
    )
    return (
        word if word != spelling and arpa_name(name_of(word)) == spelling else spelling
    )

"""Reading `user_words`, in any of its forms."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, TypeAlias

from .._core.files import words_and_files
from .._core.typing import FilePath
from .._core.validation import NONE, STRING, InvalidInputError, check_strings, integer
from .._kernels.words.dictionary import MAX_FREQUENCY
from .word_files import UserWord, read_word_file

Frequency: TypeAlias = int | None
UserWords: TypeAlias = (
    Iterable[FilePath | tuple[str, float]]
    | Mapping[str, Frequency | tuple[Frequency, str]]
    | FilePath
)

_FREQUENCY = NONE | integer(0, MAX_FREQUENCY)


def read_user_words(
    user_words: UserWords | None, method: str, zero_is_a_count: bool = False
) -> list[UserWord]:
    """Give the entries in the order to add them. The `method` is a Tokenizer's."""
    if user_words is None:
        return []
    if isinstance(user_words, Mapping):
        check_strings("user_words", user_words)
        return [_entry(word, value) for word, value in user_words.items()]
    words: list[str]
    files: list[FilePath]
    if isinstance(user_words, str | PathLike):
        words, files = [], [user_words]
    else:
        is_set = isinstance(user_words, set | frozenset)
        given = (set if is_set else list)(map(_unscored, user_words))
        words, files = words_and_files("user_words", given)
    entries = [
        entry for path in files for entry in _read_file(path, method, zero_is_a_count)
    ]
    return entries + [_entry(word, None) for word in words]


def _unscored(item: Any) -> Any:
    """`find_new_words` gives each word with its score."""
    is_pair = isinstance(item, tuple) and len(item) == 2
    return item[0] if is_pair and isinstance(item[1], float) else item


def _entry(word: str, value: Any) -> UserWord:
    if not word.strip():
        raise InvalidInputError(f"user_words holds a blank word, {word!r}.")
    frequency, tag = (
        value if isinstance(value, tuple) and len(value) == 2 else (value, None)
    )
    _FREQUENCY.check(f"user_words[{word!r}]", frequency)
    (NONE | STRING).check(f"user_words[{word!r}][1]", tag)
    return UserWord(str(word).strip(), frequency and int(frequency), tag)


def _read_file(path: FilePath, method: str, zero_is_a_count: bool) -> list[UserWord]:
    try:
        return read_word_file(path, method, zero_is_a_count)
    except FileNotFoundError as error:
        raise FileNotFoundError(
            f"In user_words, {path!r} is read as a path, and there is no such file. "
            "To give words themselves, put them in a list, or in a dict if they look "
            "like names of files."
        ) from error

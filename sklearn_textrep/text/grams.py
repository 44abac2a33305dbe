"""The grams stage: how tokens are put together as terms."""

from dataclasses import dataclass

from .._core.records import Record


@dataclass(frozen=True, eq=False)
class Grams(Record, kind="grams"):
    """One family of n-grams, for each n from `shortest` to `longest`.

    - "words": tokens joined by spaces. It comes last, as it rewrites the tokens.
    - "phrases": the same, where only spaces lie between them in the text.
    - "characters": tokens, each one character, joined by nothing.
    - "unspaced": adjacent characters of the scripts without spaces, and of Hangul.
    - "subwords": the characters of one token, with a space on each side.
    - "spaced_subwords": those of a word in any other script, between "<" and ">".
    - "hyphenated": two ASCII tokens with the hyphen between them, such as "wi-fi".
    """

    family: str = "words"
    shortest: int = 1
    longest: int = 1
    # Starts each term of characters within tokens, to keep it apart from a word.
    prefix: str = ""
    # What the user calls the range, for messages.
    parameter: str = "ngram_range"

    def __post_init__(self) -> None:
        if not 1 <= self.shortest <= self.longest:
            raise ValueError(f"the n-gram range {self.range} is not valid")

    @property
    def range(self) -> tuple[int, int]:
        return self.shortest, self.longest


SINGLE_WORDS = (Grams(),)

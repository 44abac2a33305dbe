"""The parts that stand for a token with no vector, such as "do" and "n't"."""

import re
from collections.abc import Iterator
from itertools import compress

import numpy as np

from ..text.positions import TokenStream
from ..text.respell import expanded
from ..text.terms import Terms

_JOINTS = "',%"


def with_parts(
    words: Terms, stream: TokenStream, known: Terms
) -> tuple[Terms, TokenStream]:
    """Put its parts in the place of each of the `words` that is not `known`."""
    joints = np.concatenate([np.flatnonzero(words.text == ord(c)) for c in _JOINTS])
    joined = np.unique(np.searchsorted(words.offsets, joints, "right") - 1)
    joined = joined[words.take(joined).ids_in(known.table) < 0]
    parts = _best_parts(words.take(joined).strings(), known)
    return expanded(words, stream, joined, parts)


def _best_parts(words: list[str], known: Terms) -> list[list[str]]:
    """Take each word's first cut with no unknown part, or what is known of the last."""
    cuts = [list(_cuts(word)) for word in words]
    pieces = list({piece for ways in cuts for cut in ways for piece in cut})
    listed = set(compress(pieces, known.find(pieces) >= 0))
    best = []
    for word, ways in zip(words, cuts, strict=True):
        cut = next(filter(listed.issuperset, ways), ways[-1])
        best.append([piece for piece in cut if piece in listed] or [word])
    return best


def _cuts(word: str) -> Iterator[list[str]]:
    """Give the ways in which other tokenizers write a word, the barest last."""
    if "'" in word:
        yield re.split("(?=n't$)|(?<!n)(?=')|(?='(?!t$))", word)  # do n't, we 'll
        yield re.split("(?<=')", word)  # l' amour
    if "," in word:
        yield [word.removesuffix("%")]
        yield [word.removesuffix("%").replace(",", "")]
    yield re.findall(f"[^{_JOINTS}]+", word)

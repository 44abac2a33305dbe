"""The parts that stand for a token with no vector, such as "do" and "n't"."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from .._core.typing import Ids
from ..text.positions import TokenStream, offsets_of, ranges
from ..text.terms import Terms

_JOINTS = "',%"


def ids_or_parts(words: Terms, stream: TokenStream, known: Terms) -> TokenStream:
    """Take ids in `words` to `known`. A word that it lacks gives those of its parts."""
    ids = words.ids_in(known.table)
    joints = np.concatenate([np.flatnonzero(words.text == ord(c)) for c in _JOINTS])
    joined = np.unique(np.searchsorted(words.offsets, joints, "right") - 1)
    joined = joined[ids[joined] < 0]
    if not len(joined):
        return TokenStream(ids[stream.ids], stream.offsets)
    parts = _best_parts(words.take(joined).strings(), known)
    starts, sizes = np.arange(len(ids)), np.ones(len(ids), np.int64)
    sizes[joined] = list(map(len, parts))
    starts[joined] = len(ids) + offsets_of(sizes[joined])[:-1]
    all_ids: Ids = np.append(ids, np.fromiter(chain.from_iterable(parts), np.int32))
    # Most tokens are one id, so only the further parts of the others are inserted.
    places = np.flatnonzero((sizes > 1).take(stream.ids))
    split = stream.ids[places]
    further = all_ids[ranges(starts[split] + 1, sizes[split] - 1)]
    places = np.repeat(places, sizes[split] - 1)
    return TokenStream(
        np.insert(all_ids[starts].take(stream.ids), places + 1, further),
        stream.offsets + np.searchsorted(places, stream.offsets),
    )


def _best_parts(words: list[str], known: Terms) -> list[list[int]]:
    """Take each word's first cut with no unknown part, or what is known of the last."""
    cuts = [list(_cuts(word)) for word in words]
    pieces = list({piece for ways in cuts for cut in ways for piece in cut})
    id_of = dict(zip(pieces, known.find(pieces).tolist(), strict=True))
    best = []
    for ways in cuts:
        cut = next((c for c in ways if all(id_of[p] >= 0 for p in c)), ways[-1])
        best.append([id_of[piece] for piece in cut if id_of[piece] >= 0] or [-1])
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

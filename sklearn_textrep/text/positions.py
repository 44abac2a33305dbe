"""The token stream, and arithmetic on the places of tokens in their documents."""

from typing import NamedTuple

import numpy as np

from .._core.typing import Array, Counts, Ids, Offsets

MAX_LENGTH = 100_000_000


class TokenStream(NamedTuple):
    """Document i has the terms ids[offsets[i]:offsets[i + 1]]. Unknown ones are -1."""

    ids: Ids
    offsets: Offsets

    @property
    def lengths(self) -> Counts:
        return self.offsets[1:] - self.offsets[:-1]


def offsets_of(lengths: Array) -> Offsets:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Offsets:
    """Join range(start, start + length) for each pair."""
    offsets = offsets_of(lengths)
    steps: Offsets = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
    return steps


def truncate(stream: TokenStream, lengths: Array, side: str) -> TokenStream:
    """Shorten the rows to `lengths`, from their end ("post") or start ("pre")."""
    if lengths.sum() == len(stream.ids):
        return stream
    starts = stream.offsets[:-1] if side == "post" else stream.offsets[1:] - lengths
    return TokenStream(stream.ids[ranges(starts, lengths)], offsets_of(lengths))


def join_rows(*parts: TokenStream) -> TokenStream:
    """Put streams with equally many rows side by side."""
    offsets = offsets_of(np.sum([part.lengths for part in parts], axis=0))
    ids = np.empty(offsets[-1], np.int32)
    starts = offsets[:-1]
    for part in parts:
        ids[ranges(starts, part.lengths)] = part.ids
        starts = starts + part.lengths
    return TokenStream(ids, offsets)


def concatenate(streams: list[TokenStream]) -> TokenStream:
    """Put streams one below the other."""
    ids = np.concatenate([np.empty(0, np.int32), *(part.ids for part in streams)])
    lengths = np.concatenate([np.empty(0, int), *(part.lengths for part in streams)])
    return TokenStream(ids, offsets_of(lengths))

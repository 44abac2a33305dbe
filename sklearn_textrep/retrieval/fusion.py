"""One ranking from those of a hybrid's parts."""

import math
from collections.abc import Sequence

import numpy as np

from .._core.typing import Array, Hits

# How many of each part's best hits are fused.
DEPTH = 100
# The spread of cosines that is assumed, and for how many documents that counts.
_USUAL_SPREAD, _PRIOR_SIZE = 0.1, 5


def bm25_scale(n_documents: int) -> float:
    """Give BM25's factor. Among few documents no IDF is high, so it is larger there."""
    return 0.2 * max(math.log1p(1000 / 1.5) / math.log1p(max(n_documents, 1) / 1.5), 1)


def spreads(cosines: Array) -> Array:
    """Give each row's standard deviation. NaN, for no hit, counts as 0."""
    n = cosines.shape[1]
    squares = np.nan_to_num(cosines).var(axis=1, keepdims=True) * n
    return np.asarray(
        np.sqrt((squares + _PRIOR_SIZE * _USUAL_SPREAD**2) / (n + _PRIOR_SIZE))
    )


def fused(rankings: Sequence[Hits], weights: Sequence[float], depth: int) -> Hits:
    """Add up the parts' scores. What is not among a part's best scores as its last."""
    scores = {slot: 0.0 for hits in rankings for slot, _ in hits}
    for hits, weight in zip(rankings, weights, strict=True):
        own, last = dict(hits), hits[-1][1] if hits else 0
        least = last if len(hits) >= depth else min(last, 0)
        for slot in scores:
            scores[slot] += weight * own.get(slot, least)
    return sorted(scores.items(), key=lambda hit: (-hit[1], hit[0]))

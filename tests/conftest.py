from collections import Counter, defaultdict

import numpy as np
import pytest

from sklearn_textrep import SearchIndex
from sklearn_textrep.text import stream


@pytest.fixture
def tiny_batches(monkeypatch):
    """Spread even a small corpus over many batches, and so over threads."""
    monkeypatch.setattr(stream, "BATCH_CHARACTERS", 60)


@pytest.fixture
def fusing_ranks(monkeypatch):
    """Let hybrids rank as format 2 did, so that its samples still check their parts."""

    def by_ranks(method):
        def fused(index, *queries, k=10):
            if not isinstance(index.vectorizer, list):
                return method(index, *queries, k=k)
            scores = defaultdict(Counter)
            for weights in np.eye(len(index.vectorizer)):
                found = method(index.set_params(weights=weights), *queries, k=100)
                for row, hits in enumerate(found):
                    ranks = enumerate(hits, 61)
                    scores[row].update({id_: 1 / rank for rank, (id_, _) in ranks})
            return [
                sorted(row.items(), key=lambda h: (-h[1], index.ids_.index(h[0])))[:k]
                for row in scores.values()
            ]

        return fused

    for name in ("search_many", "neighbors"):
        monkeypatch.setattr(SearchIndex, name, by_ranks(getattr(SearchIndex, name)))

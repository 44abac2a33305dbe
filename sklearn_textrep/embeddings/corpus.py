"""A corpus as one array of word ids, which is what windows slide over."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self, cast

import numpy as np

from .._resources import count_threads
from .._typing import Documents, Ids
from .._validation import NONE, Rule, integer
from ..discrete.vocabulary import columns_of, why_no_terms
from ..text.analyzer import Analyzer, TokenStream
from ..text.counting import Statistics, count_corpus
from ..text.options import TEXT_RULES, TextOptions
from ..text.positions import offsets_of

END_OF_DOCUMENT = -1
WINDOW_RULES: Mapping[str, Rule] = {
    **TEXT_RULES,
    "window": integer(1, 1000),
    "min_count": integer(1),
    "max_features": NONE | integer(1),
}


class Corpus(NamedTuple):
    analyzer: Analyzer
    statistics: Statistics
    # Each document's words and END_OF_DOCUMENT. Pruned words leave no gap.
    text: Ids

    @classmethod
    def read(cls, estimator: object, X: Documents, order: str = "frequency") -> Self:
        """Read `X` once, by the estimator's parameters of WINDOW_RULES."""
        settings = vars(estimator)
        analyzer = TextOptions.of(estimator).resolve_for_fit()
        counted = count_corpus(
            analyzer,
            analyzer.batches(X, settings["verbose"]),
            keep=TokenStream,
            n_threads=count_threads(settings["n_jobs"]),
            first_seen=order == "first_seen",
        )
        statistics = counted.statistics
        if not len(statistics.terms):
            raise ValueError(f"The vocabulary is empty: {why_no_terms(analyzer)}")
        kept = _choose(
            statistics, settings["min_count"], settings["max_features"], order
        )
        new_ids = counted.by_thread(columns_of(kept, len(statistics.terms)))

        parts = []
        while counted.blocks:
            thread, stream = cast(tuple[int, TokenStream], counted.blocks.pop())
            ids = new_ids[thread].take(stream.ids)
            ends = offsets_of(ids >= 0)[stream.offsets[1:]]
            parts.append(np.insert(ids[ids >= 0], ends, END_OF_DOCUMENT))
        return cls(analyzer, statistics.take(kept), np.concatenate(parts[::-1]))

    def streams(self, n_documents: int = 4096) -> Iterator[TokenStream]:
        ends = np.flatnonzero(self.text == END_OF_DOCUMENT) + 1
        bounds = np.append(0, ends)
        for first in range(0, len(ends), n_documents):
            offsets = bounds[first : first + n_documents + 1]
            yield TokenStream(self.text[offsets[0] : offsets[-1]], offsets - offsets[0])


def _choose(
    statistics: Statistics, min_count: int, max_features: int | None, order: str
) -> Ids:
    totals = statistics.term_frequency
    if totals.max() < min_count:
        raise ValueError(
            f"The vocabulary is empty: min_count={min_count} drops every word, as the "
            f"commonest occurs {totals.max()} time(s). Lower min_count, or add text."
        )
    ids = statistics.terms.sort(np.flatnonzero(totals >= min_count))
    ranking = np.argsort(-totals[ids], kind="stable")[:max_features]
    if order == "frequency":
        return ids[ranking]
    return np.sort(ids[ranking]) if order == "first_seen" else ids[np.sort(ranking)]

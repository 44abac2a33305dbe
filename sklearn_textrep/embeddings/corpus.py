"""A corpus as one array of word ids, which is what windows slide over."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self, cast

import numpy as np

from .._core.typing import Documents, Ids
from .._core.validation import NONE, Rule, integer, one_of
from ..counting.statistics import Statistics, count_corpus
from ..counting.vocabulary import Selection
from ..text.analyzer import Analyzer
from ..text.options import TEXT_RULES, TextOptions
from ..text.positions import TokenStream, offsets_of
from ..text.stream import Stream
from ..text.terms import Terms, columns_of

END_OF_DOCUMENT = -1
# min_count="auto" rises by one for each so many words, up to a limit.
_WORDS_FOR_A_COUNT, _HIGHEST_MIN_COUNT = 100_000, 5
WINDOW_RULES: Mapping[str, Rule] = {
    **TEXT_RULES,
    "window": integer(1, 1000),
    "min_count": integer(1) | one_of("auto"),
    "max_features": NONE | integer(1),
}


class Corpus(NamedTuple):
    analyzer: Analyzer
    statistics: Statistics
    # Each document's words and END_OF_DOCUMENT. Pruned words leave no gap.
    text: Ids
    has_token_lists: bool
    # On request: all the words, pruned or not, and each batch's ids in them.
    unpruned: tuple[Terms, list[TokenStream]] | None = None

    @classmethod
    def read(
        cls,
        estimator: Any,
        X: Documents,
        order: str = "frequency",
        keeps_all: bool = False,
    ) -> Self:
        """Read `X` once, by the estimator's parameters of WINDOW_RULES."""
        analyzer = TextOptions.of(estimator).resolve_for_fit()
        stream = Stream.of(analyzer, X, estimator, fits=True)
        counted = count_corpus(
            stream, keep=TokenStream, first_seen=order == "first_seen"
        )
        statistics = counted.statistics
        min_count = estimator.min_count
        if min_count == "auto":
            n_words = int(statistics.term_frequency.sum())
            min_count = min(1 + n_words // _WORDS_FOR_A_COUNT, _HIGHEST_MIN_COUNT)
        selection = Selection(
            min_count=min_count,
            max_features=estimator.max_features,
            vocabulary_order=order,
        )
        kept = selection.choose(statistics, analyzer, stream.n_threads)
        new_ids = counted.by_thread(columns_of(kept, len(statistics.terms)))

        unpruned = None
        if keeps_all:
            same = counted.by_thread(np.arange(len(statistics.terms), dtype=np.int32))
            blocks = cast(list[tuple[int, TokenStream]], counted.blocks)
            streams = [TokenStream(same[t].take(b.ids), b.offsets) for t, b in blocks]
            unpruned = statistics.terms, streams
        parts = []
        while counted.blocks:
            thread, tokens = cast(tuple[int, TokenStream], counted.blocks.pop())
            ids = new_ids[thread].take(tokens.ids)
            ends = offsets_of(ids >= 0)[tokens.offsets[1:]]
            parts.append(np.insert(ids[ids >= 0], ends, END_OF_DOCUMENT))
        text, has_token_lists = np.concatenate(parts[::-1]), list in stream.forms
        return cls(analyzer, statistics.take(kept), text, has_token_lists, unpruned)

    @property
    def n_words(self) -> int:
        """The length of the text, without the words that were pruned."""
        return int(self.statistics.term_frequency.sum())

    def streams(self, n_documents: int = 4096) -> Iterator[TokenStream]:
        ends = np.flatnonzero(self.text == END_OF_DOCUMENT) + 1
        bounds = np.append(0, ends)
        for first in range(0, len(ends), n_documents):
            offsets = bounds[first : first + n_documents + 1]
            yield TokenStream(self.text[offsets[0] : offsets[-1]], offsets - offsets[0])

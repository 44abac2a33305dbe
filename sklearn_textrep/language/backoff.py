"""A fitted n-gram model, in the back-off form that ARPA files have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._core.caching import cached_property
from .._core.records import Record
from .._core.typing import Array, Ids
from .._kernels.language.ngram_tree import NGramTree
from ..text.analyzer import Analyzer, Batch
from ..text.positions import TokenStream
from ..text.terms import Terms
from .markers import FIRST_WORD, MARKERS, START, UNKNOWN, arpa_name, name_of
from .smoothing import ALMOST_ZERO

_LINES_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class BackoffModel(Record, kind="backoff_model"):
    analyzer: Analyzer
    terms: Terms
    order: int
    # One entry for each n-gram, as in smoothing.NGrams. Logarithms are natural.
    context: Ids
    word: Ids
    log_probability: Array
    log_backoff: Array
    # Whether all its words are known to have been cut from texts.
    expects_texts: bool = field(default=False, kw_only=True)

    def score(self, stream: TokenStream) -> Array:
        return self._tree.score(*stream, self.log_probability, self.log_backoff)

    def ids_of(self, text: Any) -> list[int]:
        """Give the ids of a text, or of tokens, which may also be names of markers."""
        if not isinstance(text, list | tuple):
            return self._scan(text)
        ids = []
        for token in text:
            if token in MARKERS:
                ids.append(MARKERS.index(token))
            elif isinstance(token, str) and token in self.vocabulary:
                ids.append(self.vocabulary[token])
            else:
                ids += self._scan([token])
        return ids

    def history_of(self, context: Any) -> list[int]:
        """Give the ids of the sentence so far."""
        return self.ids_of(context)

    def next_word_probabilities(self, history: Sequence[int]) -> Array:
        """Give each word's probability after the start of a sentence and `history`."""
        followers, starts = self._followers
        logs = np.zeros(len(self.names))
        for context in self._tree.contexts_after(history[-self.order :]):
            seen = followers[starts[context] : starts[context + 1]]
            logs += self.log_backoff[context]
            logs[self.word[seen]] = self.log_probability[seen]
        probabilities = np.exp(logs)
        probabilities[probabilities < 2 * ALMOST_ZERO] = 0
        probabilities[START] = 0  # A file's back-off weights may be above 1.
        return probabilities

    def arpa_text(self) -> Iterator[str]:
        words = np.array([arpa_name(name) for name in self.names], object)
        levels = list(self._levels())
        if self.order == 1:
            levels.append(levels[0][:0])  # KenLM reads no file without bigrams.
        yield "\\data\\\n"
        yield from (f"ngram {n}={len(level)}\n" for n, level in enumerate(levels, 1))
        spellings = np.full(len(self.word), "", object)
        for n, level in enumerate(levels, 1):
            yield f"\n\\{n}-grams:\n"
            line = "{:.8g}\t{}\n" if n == len(levels) else "{:.8g}\t{}\t{:.8g}\n"
            for start in range(0, len(level), _LINES_AT_ONCE):
                nodes = level[start : start + _LINES_AT_ONCE]
                names = spellings[self.context[nodes]] + words[self.word[nodes]]
                spellings[nodes] = names + " "
                probabilities, backoffs = (
                    (logs[nodes] / np.log(10)).tolist()
                    for logs in (self.log_probability, self.log_backoff)
                )
                yield "".join(map(line.format, probabilities, names, backoffs))
        yield "\n\\end\\\n"

    @cached_property
    def names(self) -> list[str]:
        return [*MARKERS, *map(name_of, self.terms.strings())]

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        return {name: id_ for id_, name in enumerate(self.names) if id_ != START}

    def _scan(self, document: Any) -> list[int]:
        analyzer = self.analyzer.for_text
        if isinstance(document, list) and analyzer.takes_any_type:
            batch = Batch(0, [document])  # A preprocessor expects text.
        else:
            batch = analyzer.batch_of(document)
        ids, _ = analyzer.scan(batch, self.terms.table, grow=False)
        return [id_ + FIRST_WORD if id_ >= 0 else UNKNOWN for id_ in ids.tolist()]

    def _levels(self) -> Iterator[Array]:
        """Give the n-grams of each length in turn."""
        is_in_level = np.arange(len(self.word)) == 0
        for _ in range(self.order):
            is_in_level = is_in_level[self.context]
            is_in_level[0] = False
            yield np.flatnonzero(is_in_level)

    @cached_property
    def _tree(self) -> NGramTree:
        return NGramTree(self.order, self.context, self.word)

    @cached_property
    def _followers(self) -> tuple[Array, Array]:
        """The n-grams grouped by context, and where each group starts."""
        sizes = np.bincount(self.context[1:], minlength=len(self.context))
        return np.argsort(self.context[1:]) + 1, np.append(0, np.cumsum(sizes))

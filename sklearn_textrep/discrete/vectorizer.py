"""The transformers whose columns stand for terms, and so can be explained."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..text.analyzer import Analyzer, Batch
from .base import TermTransformer
from .explanation import Explanation, TermRow


class Vectorizer(TermTransformer):
    def explain(self, document: Any) -> Explanation:
        """Show what becomes of one document: its terms' weights, and what is left out.

        The result prints as a table, in a terminal and in a notebook, with the first 50
        items of each attribute. Its ``to_frame()`` gives all the rows to pandas.

        Parameters
        ----------
        document : str or list of str
            One document, as a row of ``transform``'s input. A list is its tokens.

        Returns
        -------
        explanation : object
            It has these attributes:

            - ``rows``: ``(term, count, idf, weight)`` for each term that has a column,
              heaviest first, ties by column. The weight is what ``transform`` gives.
              The IDF is None if the vectorizer uses none.
            - ``stop_words``: the stop words that were removed.
            - ``out_of_vocabulary``: the terms that were never seen, or were pruned.
            - ``truncated``: the tokens after the last position of
              ``OneHot(layout="position")``.
        """
        model = self._usable_model()
        analyzer, encoder = self._with_overrides(model.analyzer), model.encoder
        [batch] = analyzer.batches([document])
        [terms] = analyzer.term_lists(batch)
        stream = analyzer.scan(batch, model.terms.table, grow=False)
        entries = model.rows(stream)
        ids, idf = entries.columns % len(model.terms), encoder.term_idf
        rows = map(
            TermRow,
            encoder.name_columns(entries.columns, model.terms),
            entries.counts.tolist(),
            [None] * len(ids) if idf is None else idf[ids].tolist(),
            encoder.weigh(entries).tolist(),
        )
        n_read = int(entries.lengths[0])
        unknown = np.flatnonzero(stream.ids[:n_read] < 0)
        return Explanation(
            rows=sorted(rows, key=lambda row: -row.weight),
            stop_words=_distinct(_stop_words_in(batch, analyzer)),
            out_of_vocabulary=_distinct(terms[place] for place in unknown),
            truncated=_distinct(terms[n_read:]),
        )


def _stop_words_in(batch: Batch, analyzer: Analyzer) -> list[str]:
    if not analyzer.stop_words:
        return []
    stop_words = set(analyzer.stop_words)
    [words] = replace(analyzer, stop_words=None, ngram_range=(1, 1)).term_lists(batch)
    return [word for word in words if word in stop_words]


def _distinct(terms: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(terms))

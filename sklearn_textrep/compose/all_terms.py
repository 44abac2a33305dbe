"""A vectorizer's rows with the terms that it does not know left in."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn import config_context

from .._core.typing import Counts, Ids, Matrix
from .._kernels.text.term_table import TermTable
from ..counting.rows import Rows
from ..discrete.vectorizer import Vectorizer
from ..text.positions import concatenate
from ..text.terms import Terms
from .steps import steps_of


class Entries(NamedTuple):
    """Rows whose columns may be other than the vectorizer's."""

    rows: Matrix
    # Whether the vectorizer's own rows are sparse, and their width.
    is_sparse: bool
    n_columns: int
    # The vectorizer's column for each one here, or -1. None if they are the same.
    columns: Ids | None = None

    @classmethod
    def of(cls, rows: Matrix) -> Self:
        return cls(rows, sparse.issparse(rows), rows.shape[1])

    def known(self, rows: Matrix) -> Matrix:
        """Move rows with these columns to the vectorizer's, and drop the rest."""
        if self.columns is None:
            return rows
        cells = rows.tocoo()
        columns = self.columns[cells.col]
        kept = columns >= 0
        moved = cells.data[kept], (cells.row[kept], columns[kept])
        return sparse.csr_array(moved, (rows.shape[0], self.n_columns))


def has_all_it_saw(part: Any) -> bool:
    """Tell whether the rows of its own training texts lack no term."""
    last = steps_of(part)[-1]
    if not _counts_terms(last):
        return True
    return bool(last._fitted.is_complete and not last._fitted.is_fixed)


def all_terms_of(part: Any, texts: list[Any]) -> Entries | None:
    """Weigh every term of the texts, or give None if `part` has no rule for that."""
    *before, last = steps_of(part)
    if not (texts and _counts_terms(last)):
        return None
    with config_context(transform_output="default"):
        for step in before:
            texts = step.transform(texts)
    model, table = last._fitted, TermTable()
    stream = last._stream(model.analyzer, texts)
    tokens = concatenate([stream.analyzer.scan(b, table, True) for b in stream.batches])
    terms, counted = Terms.from_table(table), model.statistics
    if not len(terms):
        return None
    columns = terms.ids_in(model.terms.table)
    is_known = columns >= 0
    # An unknown term is a rare one, unless max_df may have dropped it as too common.
    drops_common = last.max_df != 1.0 and not model.is_complete
    frequency: Counts = np.full(
        len(terms), counted.n_documents if drops_common else 1, np.int64
    )
    frequency[is_known] = counted.document_frequency[columns[is_known]]
    local = replace(counted, terms=terms, document_frequency=frequency)
    weighting = model.weighting.learn(local)
    idf, own = weighting.term_idf, model.weighting.term_idf
    if (
        idf is not None
        and own is not None
        and not (
            counted.n_documents and np.allclose(idf[is_known], own[columns[is_known]])
        )
    ):
        return None  # Its IDF was set by hand, so no formula gives an unknown term's.
    counts = Rows.from_stream(tokens)
    values = weighting.weigh(counts), counts.columns, counts.offsets
    rows = sparse.csr_array(values, (len(texts), len(terms)))
    return Entries(rows, last.sparse_output, model.n_columns, columns)


def _counts_terms(step: Any) -> bool:
    """Tell whether a row is the weights of a text's terms, with a column for each."""
    return (
        isinstance(step, Vectorizer)
        and type(step).transform is Vectorizer.transform
        and step._fitted.weighting.reads is Rows
    )

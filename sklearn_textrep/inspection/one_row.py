"""Reading what a user gives as the one row to explain."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import ColumnTransformer

from .._core.extras import import_extra
from .._core.validation import InvalidInputError
from ..compose.columns import JoinColumns
from ..text.read import TOKEN_LISTS
from .sources import around_terms, term_models


class _ReadFile(NamedTuple):
    """An open file that can be read again and again."""

    content: Any

    def read(self) -> Any:
        return self.content


def as_one_row(document: Any, steps: list[Any]) -> Any:
    """Give the `X` that `predict` would take for the document."""
    before, first, _ = around_terms(steps)
    takes_table = isinstance(first, ColumnTransformer) or any(
        isinstance(step, JoinColumns) and (step._fitted.names or not _is_text(document))
        for step in before
    )
    X = _table(document) if takes_table else _column(document, steps)
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    if n_rows != 1:
        raise InvalidInputError(
            f"explain_prediction takes one document or row, and got {n_rows:,}. "
            "Call it for each. A list is a document's tokens only if the model was "
            "fitted on tokens."
        )
    return X


def _is_text(document: Any) -> bool:
    """Whether it is texts as `predict` takes them, if the model saw no table."""
    return isinstance(document, TOKEN_LISTS) and all(
        isinstance(d, str) for d in document
    )


def _table(row: Any) -> Any:
    if isinstance(row, Mapping) or (hasattr(row, "iloc") and row.ndim == 1):
        pandas = import_extra("pandas", "demo")
        # Taken from its column, NA has no type, and no step can make a number of it.
        cells = {name: np.nan if x is pandas.NA else x for name, x in row.items()}
        return pandas.DataFrame([cells])
    if isinstance(row, TOKEN_LISTS):
        return np.atleast_2d(np.array(row, object))
    return row if hasattr(row, "shape") else [row]


def _column(document: Any, steps: list[Any]) -> Any:
    if hasattr(document, "read"):
        return [_ReadFile(document.read())]
    if not isinstance(document, TOKEN_LISTS):
        is_column = getattr(document, "shape", ()) or hasattr(document, "to_pylist")
        return document if is_column else [document]
    if not all(isinstance(item, str) for item in document):
        return document
    # None is a model that cannot tell what it was fitted on.
    on_tokens = next((model.saw_token_lists for model in term_models(steps[:1])), False)
    is_tokens = len(document) != 1 if on_tokens is None else on_tokens
    return [document] if is_tokens or not len(document) else document

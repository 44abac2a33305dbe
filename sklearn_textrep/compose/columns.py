"""Several text columns as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np
from sklearn.base import TransformerMixin

from .._core.base import Estimator, output_container
from .._core.records import Record
from .._core.typing import Array
from .._core.validation import InvalidInputError
from ..text.read import Reader, as_list, check_tokens, is_arrow, iterate_documents


@dataclass(frozen=True, eq=False)
class Columns(Record, kind="columns"):
    names: tuple[str | None, ...]


class JoinColumns(TransformerMixin, Estimator[Columns]):
    r"""Make one document of each row of a table, for the vectorizer that follows.

    It takes a pandas, polars or Arrow frame, an array or a list of rows, and needs no
    fitting. Each cell is a line of the document. A missing one adds nothing.

    See Also
    --------
    PairVectorizer : Two texts a row that are to be compared.
    TextVectorizer : The first choice for classifying.

    Examples
    --------
    >>> from sklearn_textrep import JoinColumns
    >>> JoinColumns().transform([["Good soup", "I will be back"], [None, 666]])
    ['Good soup\nI will be back', '666']
    """

    def fit(self, X: Any = None, y: object = None) -> Self:
        """Note a table's columns, so that no others are joined later."""
        self._model = Columns(_columns_of(X))
        return self

    def transform(self, X: Any) -> list[str]:
        """Give the document of each row.

        Under ``set_output`` they are a frame's one column, which keeps the index.
        """
        known, given = self._fitted.names, _columns_of(X)
        are_named = known and given and None not in (*known, *given)
        if (
            known
            and given
            and (given != known if are_named else len(given) != len(known))
        ):
            raise InvalidInputError(
                f"JoinColumns was fitted on {_listed(known)}, and got {_listed(given)}."
            )
        documents = [
            "\n".join(filter(None, (_text_of(cell, number) for cell in row)))
            for number, row in enumerate(rows_of_table(X))
        ]
        if output_container(self) == "default":
            return documents
        return cast("list[str]", np.array(documents, object)[:, None])

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Name the one column of documents, for a Pipeline's feature names."""
        return np.array(["text"], dtype=object)

    def _needs_fit(self) -> bool:
        return False


def _columns_of(X: Any) -> tuple[str | None, ...]:
    """Give a name or None for each column. What is no table has none."""
    shape: Any = getattr(X, "shape", ())
    if len(shape) != 2:
        return ()
    names = X.column_names if is_arrow(X) else getattr(X, "columns", [None] * shape[1])
    return tuple(name if isinstance(name, str) else None for name in names)


def _listed(names: tuple[str | None, ...]) -> str:
    return f"{len(names)} columns" if None in names else f"the columns {list(names)}"


def rows_of_table(X: Any) -> Iterator[Any]:
    """Give the cells of each row. In one column, each row is one cell."""
    if len(getattr(X, "shape", ())) != 2:
        rows = iterate_documents(X, any_type=True)
        return (r if isinstance(r, list | tuple | np.ndarray) else [r] for r in rows)
    if hasattr(X, "iloc"):  # By place, as names may repeat.
        columns = [X.iloc[:, place] for place in range(X.shape[1])]
    elif hasattr(X, "columns"):
        columns = X.get_columns() if hasattr(X, "get_columns") else X.columns
    elif isinstance(X, np.ndarray):
        columns = list(X.T)
    else:
        raise InvalidInputError(f"Expected a table of text, not {type(X).__name__}.")
    return zip(*map(as_list, columns), strict=True)


def _text_of(cell: Any, row: int) -> str:
    content = Reader().read(cell, row)
    if isinstance(content, str):
        return content
    check_tokens(content, row)
    return " ".join(content)

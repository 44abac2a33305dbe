"""Using another transformer as a part."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context

from .._typing import Documents, Matrix
from .._validation import InvalidInputError, Rule
from ..discrete.matrix import csr, to_dense
from ..text.read import iterate_documents
from ..text.tokenizer import Tokenizer

TRANSFORMER = Rule(
    "a transformer of text, such as TextVectorizer() or LsaVectorizer()",
    lambda value: (
        hasattr(value, "transform")
        and hasattr(value, "get_params")
        and not isinstance(value, type | Tokenizer)
    ),
)


def listed(X: Documents) -> list[Any]:
    """Give the documents in a form that several parts can read."""
    documents = list(iterate_documents(X))
    if any(hasattr(document, "read") for document in documents[:1]):
        raise InvalidInputError(
            "An open file can be read only once. Pass the texts, or the files' names."
        )
    return documents


def rows_of(
    part: Any, documents: list[Any], fits: bool = False, y: Any = None
) -> Matrix:
    """Give a part's rows as CSR or an array, whatever output it is set to."""
    with config_context(transform_output="default"):
        rows = part.fit_transform(documents, y) if fits else part.transform(documents)
    return sparse.csr_array(rows) if sparse.issparse(rows) else np.asarray(rows)


def side_by_side(blocks: list[Matrix], is_sparse: bool) -> Matrix:
    if not is_sparse:
        return np.hstack([to_dense(b) if sparse.issparse(b) else b for b in blocks])
    rows = sparse.hstack(list(map(sparse.csr_array, blocks)), "csr")
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return csr(rows.data, rows.indices, rows.indptr, rows.shape[1])

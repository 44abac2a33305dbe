"""Reading the documents and the ids that an index is given."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

from .._core.typing import Documents
from .._core.validation import InvalidInputError
from ..text.read import Reader, as_list, is_missing, iterate_documents, number_as_text


def take_reader(vectorizers: list[Any]) -> Reader:
    """Give the reader that any of them asks for. Files are read once, by the index."""
    chosen = Reader()
    # A FrozenEstimator shows its estimator's parameters, but cannot change them.
    for vectorizer in (v for v in vectorizers if not isinstance(v, FrozenEstimator)):
        reader = Reader.of(vectorizer)
        if reader.input != "content":
            vectorizer.set_params(input="content")
        if chosen.arguments() == Reader().arguments():
            chosen = reader
    return chosen


def read_documents(X: Documents, reader: Reader, fits: bool = False) -> list[Any]:
    """Copy the documents in a form that any vectorizer takes and no caller can edit."""
    documents = []
    for row, document in enumerate(iterate_documents(X, fits=fits)):
        if reader.input != "content" or type(document) is not str:
            document = reader.decode(document, row)
            if isinstance(document, list | np.ndarray):
                document = document.copy()
            document = "" if is_missing(document) else number_as_text(document)
        documents.append(document)
    return documents


def read_ids(name: str, ids: Iterable[Hashable]) -> list[Hashable]:
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise InvalidInputError(f"{name} must be a collection. Put one id in a list.")
    # NumPy's tolist turns nanoseconds into integers.
    are_times = isinstance(ids, np.ndarray) and ids.dtype.kind == "M"
    listed = list(ids) if are_times else as_list(ids)
    return [id_ if type(id_) in (int, str) else _as_id(name, id_) for id_ in listed]


def _as_id(name: str, id_: Any) -> Hashable:
    if isinstance(id_, bool | np.bool_):
        raise InvalidInputError(
            f"{name} takes ids, not a mask. Pass those of ids_ that the mask selects."
        )
    if isinstance(id_, np.datetime64) and isinstance(id_.item(), int):
        id_ = id_.astype("datetime64[us]")  # Python's times have no nanoseconds.
    plain = id_.item() if isinstance(id_, np.generic) else id_
    if is_missing(plain) or not isinstance(plain, Hashable):
        raise InvalidInputError(
            f"{name} holds {id_!r}. An id is a string, a number or a tuple."
        )
    return plain


def ids_for(
    documents: list[Any], ids: Iterable[Hashable] | None
) -> list[Hashable] | None:
    if ids is None:
        return None
    if isinstance(ids, set | frozenset):
        raise InvalidInputError("ids must be in the order of the documents, not a set.")
    listed = read_ids("ids", ids)
    if len(listed) != len(documents):
        raise InvalidInputError(
            f"There are {len(documents):,} documents and {len(listed):,} ids."
        )
    if len(set(listed)) < len(listed):
        [(repeated, _)] = Counter(listed).most_common(1)
        raise InvalidInputError(f"ids holds {repeated!r} more than once.")
    return listed

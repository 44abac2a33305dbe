"""The read stage, which is the input contract: columns and documents."""

import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from .._core.caller import warn_of_data
from .._core.records import Record, parameters_for
from .._core.typing import Documents
from .._core.validation import InvalidInputError, not_a_token, too_long
from .._kernels.text.scanner import MAX_DOCUMENT_LENGTH
from ..words.scripts import HAN

_SLICE = 4096
TOKEN_LISTS = (list, tuple, np.ndarray)
_SENTENCE = rf"\w\s+\w|\w[，。！？；]|[{HAN}]{{5}}"


def iterate_documents(
    X: Documents, any_type: bool = False, fits: bool = False
) -> Iterator[Any]:
    """Go once through a collection, a column or a one-column table.

    With `any_type`, the user's callable reads the documents, so each row of a wide
    array is one. Only what `fits` on a whole column can tell that it is not text.
    """
    documents = iter(X) if type(X) is list else _documents_of(X, any_type)
    if any_type or not fits or (type(X) is list and X and type(X[0]) is str):
        return documents
    return chain.from_iterable(_unless_all_numbers(documents))


def _unless_all_numbers(documents: Iterator[Any]) -> Iterator[Iterable[Any]]:
    head = []
    for document in documents:
        head.append(document)
        if not (is_missing(document) or _is_number(document)):
            break
    check_not_numbers(head)
    yield from (head, documents)


def check_not_numbers(documents: Sequence[Any]) -> None:
    """Refuse a column of numbers. Among texts, a number such as 666 is a text."""
    present = [document for document in documents if not is_missing(document)]
    if present and all(map(_is_number, present)):
        raise InvalidInputError(
            f"The documents are all numbers, such as {present[0]}. Check that you "
            "selected the text column, or convert them with str()."
        )


def stand_in(documents: Iterable[Any]) -> list[Any]:
    """Give one document at most, which tells `check_not_numbers` as much as all."""
    present = [document for document in documents if not is_missing(document)]
    return present[:1] if all(map(_is_number, present)) else [""]


def _is_number(document: object) -> bool:
    is_bool = isinstance(document, bool | np.bool_)
    return isinstance(document, int | float | np.integer | np.floating) and not is_bool


def _documents_of(X: Documents, any_type: bool) -> Iterator[Any]:
    if isinstance(X, str | bytes | bytearray | PathLike):
        raise InvalidInputError(
            f"Expected a collection of documents, but got one {type(X).__name__}, "
            f"{reprlib.repr(X)}. Put a single document in a list: [document]."
        )
    if isinstance(X, Mapping):
        raise InvalidInputError(
            "Expected a collection of documents, but got a mapping. Pass its "
            "values(), or the entry that holds the text."
        )
    if type(X).__name__ == "LazyFrame":
        raise InvalidInputError(
            "A LazyFrame has no rows yet. Call its collect() first."
        )
    column: Any = X
    shape = getattr(X, "shape", ())
    if len(shape) > 1:
        if tuple(shape[1:]) == (1,):
            column = _only_column(X)
        elif not (any_type and isinstance(X, np.ndarray)):
            raise InvalidInputError(
                f"Expected one column of documents, but got a table of shape {shape}. "
                "Select the text column, as in df['text']. To make one document of "
                "several, put JoinColumns() first. To compare two, use PairVectorizer."
            )
    try:
        return _iterate_column(column)
    except TypeError as error:
        raise InvalidInputError(
            "Expected a collection of documents, such as a list of strings or a "
            f"column, but got {type(X).__name__}."
        ) from error


def is_arrow(table: Any) -> bool:
    # The class is asked, as a pandas frame has an attribute for each column.
    return hasattr(type(table), "column_names")


def _only_column(table: Any) -> Any:
    if is_arrow(table):
        return table.column(0)
    if hasattr(table, "columns"):
        return table[table.columns[0]]
    return table.ravel() if np.ma.isMA(table) else np.asarray(table).ravel()


def _iterate_column(column: Any) -> Iterator[Any]:
    # A slice converts many times faster than its items one by one.
    rows = getattr(column, "iloc", column)
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method) and getattr(column, "ndim", 1) == 1:
            return chain.from_iterable(
                getattr(rows[start : start + _SLICE], method)()
                for start in range(0, len(column), _SLICE)
            )
    documents: Iterator[Any] = iter(column)
    return documents


def as_list(column: Any) -> list[Any]:
    """Give a column's items, as Python's own types if it is an array."""
    return list(column if type(column) is list else _iterate_column(column))


def is_missing(document: object) -> bool:
    if isinstance(document, float | np.floating):
        return bool(document != document)
    # By name, as pandas is not a dependency.
    return document is None or type(document).__name__ in ("NAType", "NaTType")


def is_missing_label(label: Any) -> bool:
    """A blank cell is no label either."""
    if isinstance(label, np.datetime64 | np.timedelta64):
        return bool(np.isnat(label))
    is_blank = isinstance(label, str | bytes) and not label.strip()
    return is_blank or is_missing(label)


@dataclass(frozen=True, eq=False)
class Reader(Record, kind="reader"):
    """Gets a document's content, by scikit-learn's three parameters for that."""

    input: str = "content"
    encoding: str = "utf-8"
    decode_error: str = "strict"

    @classmethod
    def of(cls, estimator: object) -> Self:
        """Read those of the three parameters that an estimator has."""
        return cls(**parameters_for(cls, estimator))

    def decode(self, document: Any, row: int = 0) -> Any:
        """Read a file and decode bytes. Anything else is returned as it is."""
        if self.input != "content" and not is_missing(document):
            document = self._read_file(document, row)
        if not isinstance(document, bytes):
            return document
        try:
            return document.decode(self.encoding, self.decode_error)
        except UnicodeDecodeError as error:
            error.reason += (
                f", in the document in row {row}. Set encoding (older Chinese text is "
                "often 'gb18030') or decode_error"
            )
            raise

    def read(self, document: Any, row: int) -> str | Sequence[str]:
        """Give a document as text or as tokens. A missing one has no tokens."""
        return text_or_tokens(self.decode(document, row), row)

    def texts(self, X: Documents) -> Iterator[str]:
        """Give each document as one text, with any tokens joined by spaces."""
        for row, document in enumerate(iterate_documents(X)):
            content = self.read(document, row)
            if not isinstance(content, str):
                check_tokens(content, row)
                content = " ".join(content)
            check_length(content, row)
            yield str(content)

    def _read_file(self, document: Any, row: int) -> Any:
        if self.input == "file" and hasattr(document, "read"):
            return document.read()
        if self.input == "filename" and isinstance(document, str | PathLike):
            return Path(document).read_bytes()
        raise InvalidInputError(
            f"With input={self.input!r}, each document must be "
            f"{'an open file' if self.input == 'file' else 'a path'}, but the one in "
            f"row {row} is {reprlib.repr(document)}."
        )


def text_or_tokens(document: Any, row: int) -> str | Sequence[str]:
    if isinstance(document, np.ndarray) and document.ndim == 1:
        document = document.tolist()  # How pandas reads a Parquet column of lists.
    if isinstance(document, str | list | tuple):
        return document
    if is_missing(document):
        return []
    if _is_number(document):
        return str(number_as_text(document))
    fix = "Convert it with str(), or check that you selected the text column."
    if isinstance(document, PathLike) or hasattr(document, "read"):
        fix = "To read files, set input='filename' or input='file'."
    raise InvalidInputError(
        f"The document in row {row} is of type {type(document).__name__}, "
        f"{reprlib.repr(document)}, and not text or a list of tokens. {fix}"
    )


def number_as_text(document: Any) -> Any:
    """Write a number in plain digits. Anything else is returned as it is."""
    if isinstance(document, float | np.floating):
        # A spreadsheet's 666 may come as 666.0, and a long id as 1e16.
        return np.format_float_positional(document, trim="-")
    return str(document) if _is_number(document) else document


def as_tokens(result: Any, row: int) -> list[str]:
    """Take what a user's tokenizer or analyzer gave."""
    if not isinstance(result, Iterable) and not hasattr(result, "__getitem__"):
        raise InvalidInputError(
            f"For the document in row {row}, the tokenizer or analyzer returned "
            f"{reprlib.repr(result)}. It must return a list of strings."
        )
    return list(result)


def check_length(content: object, row: int) -> None:
    if isinstance(content, str) and len(content) > MAX_DOCUMENT_LENGTH:
        raise too_long(len(content), row)


def check_tokens(tokens: Sequence[Any], row: int) -> None:
    for token in tokens:
        if not isinstance(token, str):
            raise not_a_token(token, row)


def check_not_wrapped(documents: Sequence[Any], is_fit: bool) -> None:
    """Refuse a table's rows of sentences, which would be read as lists of tokens.

    Outside a fit, and for one document, they may well be tokens, so that only warns.
    """
    texts, n_rows, width = _cells_if_table(documents)
    # Many rows of equal width are likely a table, so four Han characters suffice.
    pattern = _SENTENCE + f"|[{HAN}]{{4}}" * (width > 1 and n_rows >= 10)
    sentences = [text for text in texts if re.search(pattern, text)]
    if sentences and 2 * len(sentences) >= len(texts):
        message = _wrapped(sentences[0], width, "set preprocessor=list")
        if is_fit and n_rows > 1:
            raise InvalidInputError(message)
        warn_of_data(message)


def check_cells_are_tokens(
    documents: Sequence[Any], is_several_words: Callable[[str], bool]
) -> None:
    """Refuse a table's rows if most of its cells could not be tokens."""
    texts, _, width = _cells_if_table(documents)
    sample = texts[:200]
    sentences = list(filter(is_several_words, sample))
    if 2 * len(sentences) > len(sample):
        raise InvalidInputError(_wrapped(sentences[0], width, "fit on tokens too"))


def _cells_if_table(documents: Sequence[Any]) -> tuple[list[str], int, int]:
    """Give the first texts, the height and the width, if these are a table's rows."""
    rows = [item for item in documents if not is_missing(item)]
    widths = {len(row) if isinstance(row, TOKEN_LISTS) else 0 for row in rows}
    if len(widths) != 1 or not (width := widths.pop()) or (width > 1 and len(rows) < 2):
        return [], 0, 0
    texts = [cell for row in rows[:200] for cell in row if isinstance(cell, str)]
    return texts, len(rows), width


def _wrapped(sentence: str, width: int, fix_for_tokens: str) -> str:
    fix = "Pass the strings themselves, as in df['text'] or [row[0] for row in X]."
    if width > 1:
        fix = "To compare two texts, use PairVectorizer. To join them, JoinColumns."
    return (
        "Each document is a list, whose items would be its tokens, but "
        f"{reprlib.repr(sentence)} looks like a sentence. {fix} If they are "
        f"tokens, {fix_for_tokens}."
    )


def check_paired(n_documents: int, n_pairs: int) -> None:
    if n_documents != n_pairs:
        raise InvalidInputError(
            f"X has {n_documents:,} documents and pairs has {n_pairs:,}. Each document "
            "needs one pair."
        )

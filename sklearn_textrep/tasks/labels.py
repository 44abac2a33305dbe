"""A classifier's `y`: a label for each row or an indicator matrix, with gaps."""

import reprlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._core.resources import check_memory
from .._core.typing import Array
from .._core.validation import InvalidInputError
from ..text.read import as_list, is_missing

FEWER_CLASSES = "Check that y is the column of labels, or join rare classes."


class Labels(NamedTuple):
    classes: Array
    # A column for each class: 1 if the row is of it, -1 if not, and 0 if unknown.
    signs: Array
    is_multilabel: bool

    @property
    def is_labelled(self) -> Array:
        return np.asarray(self.signs.any(axis=1))

    def as_given(self) -> Array:
        """Give `y` in scikit-learn's form. Every row must have a label."""
        is_member = self.signs > 0
        return (
            is_member.astype(int)
            if self.is_multilabel
            else self.classes[is_member.argmax(axis=1)]
        )

    def agree_with(self, predicted: Array) -> Array:
        """Tell for each row whether all that is known of it was predicted."""
        if predicted.shape[1:] != (self.signs.shape[1:] if self.is_multilabel else ()):
            raise InvalidInputError(
                "y does not have the columns that it had in the fit."
            )
        if self.is_multilabel:
            return np.asarray((self.signs != 1 - 2 * predicted).all(axis=1))
        return np.asarray(self.as_given().astype(object) == predicted.astype(object))

    def costs(self, sample_weight: Array, class_weight: Any) -> Array:
        """Give each row's weight as one of the rest, and in its own class.

        As in LinearSVC, a class's weight counts only in that class's own SVM.
        """
        if class_weight is None:
            return np.column_stack([sample_weight, sample_weight])
        if self.is_multilabel:
            raise InvalidInputError(
                "class_weight needs one label in a row. Pass sample_weight instead."
            )
        classes, places = self.classes.tolist(), self.signs.argmax(axis=1)
        if class_weight == "balanced":
            sizes = np.bincount(places, sample_weight, len(classes))
            own = sizes.sum() / len(classes) / sizes[places]
        else:
            unknown = [label for label in class_weight if label not in classes]
            if unknown and not set(classes) <= set(class_weight):
                raise InvalidInputError(
                    f"class_weight names {unknown[0]!r}, which is not one of the "
                    f"labels, {reprlib.repr(classes)}."
                )
            own = np.array([class_weight.get(label, 1) for label in classes])[places]
        # Two classes have one SVM, in which each is the other's rest.
        rest = own if len(classes) == 2 else 1
        return np.column_stack([sample_weight * rest, sample_weight * own])

    def check_length(self, n_documents: int) -> None:
        if len(self.signs) != n_documents:
            raise InvalidInputError(
                f"X has {n_documents:,} documents, but y has {len(self.signs):,} rows."
            )

    def check_has_classes(self) -> None:
        found = self.classes[(self.signs > 0).any(axis=0)].tolist()
        if len(found) < (1 if self.is_multilabel else 2):
            raise InvalidInputError(
                "A classifier needs examples of two classes or more, but y has "
                + (f"only one class, {found[0]!r}." if found else "no label.")
            )


def read_sample_weight(given: Any, n_documents: int) -> Array:
    weights = np.asarray(np.ones(n_documents) if given is None else given, float)
    if weights.shape != (n_documents,) or not all((weights >= 0) & (weights < np.inf)):
        raise InvalidInputError(
            f"sample_weight must be {n_documents:,} finite numbers of at least 0, one "
            "for each document."
        )
    return weights


def is_missing_label(label: object) -> bool:
    is_blank = isinstance(label, str | bytes) and not label.strip()
    return is_blank or is_missing(label)


def read_labels(y: Any) -> Labels:
    if isinstance(y, str | bytes | Mapping) or not hasattr(y, "__iter__"):
        raise InvalidInputError(
            f"y must have a label for each document, but is {reprlib.repr(y)}."
        )
    if sparse.issparse(y):
        check_memory(y.shape, np.float64, FEWER_CLASSES)
        y = y.toarray()
    is_table = len(getattr(y, "shape", ())) == 2
    rows = np.asarray(y) if is_table else as_list(y)
    if not (is_table or (len(rows) and isinstance(rows[0], list | np.ndarray))):
        return _of_column(list(rows))
    table = rows if isinstance(rows, np.ndarray) else np.array(rows, object)
    if table.shape[1:] == (1,):
        return _of_column(as_list(table[:, 0]))
    return _of_indicators(table)


def _of_column(labels: list[Any]) -> Labels:
    try:
        found = [
            label for label in dict.fromkeys(labels) if not is_missing_label(label)
        ]
    except TypeError:
        raise _not_indicators() from None
    for label in found:
        if isinstance(label, float | np.floating) and not float(label).is_integer():
            raise InvalidInputError(
                f"y holds {label}, which is a quantity and not a class. To predict "
                "numbers, use make_pipeline(TextVectorizer(), Ridge())."
            )
    classes = _as_array(found := _in_order(found))
    check_memory((3, len(labels), len(classes)), np.float32, FEWER_CLASSES)
    place_of = {label: place for place, label in enumerate(found)}
    places = np.array([place_of.get(label, -1) for label in labels], int)
    signs = np.where(
        places[:, None] == np.arange(len(classes)), np.int8(1), np.int8(-1)
    )
    signs[places < 0] = 0
    return Labels(classes, signs, is_multilabel=False)


def _in_order(labels: list[Any]) -> list[Any]:
    try:
        return sorted(labels)
    except TypeError:  # A spreadsheet's column may hold both 1 and "other".
        return sorted(labels, key=lambda label: (type(label).__name__, str(label)))


def _as_array(labels: list[Any]) -> Array:
    """Give NumPy's own type only if it changes no label, as it would 1 beside "a"."""
    objects = np.fromiter(labels, object, len(labels))
    if all(np.isscalar(label) for label in labels):
        typed = np.array(objects.tolist())
        if typed.tolist() == objects.tolist():
            return typed
    return objects


def _of_indicators(table: Array) -> Labels:
    if table.dtype.kind not in "biuf":
        is_gap = np.vectorize(is_missing_label, [bool])(table)
        try:
            table = np.where(is_gap, np.nan, table).astype(np.float32)
        except (TypeError, ValueError):
            raise _not_indicators() from None
    signs = (table == 1).astype(np.int8) - (table == 0)
    if table.ndim != 2 or not np.isnan(table[signs == 0]).all():
        raise _not_indicators()
    return Labels(np.arange(table.shape[1]), signs, is_multilabel=True)


def _not_indicators() -> InvalidInputError:
    return InvalidInputError(
        "With several labels in a row, y must be a matrix of 0 and 1, with a column "
        "for each class. scikit-learn's MultiLabelBinarizer makes one."
    )

"""A classifier's `y`: a label for each row or an indicator matrix, with gaps."""

import reprlib
from collections.abc import Mapping
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._core.caller import warn_of_data
from .._core.resources import check_memory
from .._core.typing import Array
from .._core.validation import InvalidInputError
from ..text.read import as_list, is_missing_label

FEWER_CLASSES = "Check that y is the column of labels, or join rare classes."


class Labels(NamedTuple):
    classes: Array
    # A column for each class: 1 if the row is of it, -1 if not, and 0 if unknown.
    signs: Array
    is_multilabel: bool

    @property
    def is_labelled(self) -> Array:
        return np.asarray(self.signs.any(axis=1))

    def agree_with(self, predicted: Array) -> Array:
        """Tell for each row whether all that is known of it was predicted."""
        if predicted.shape[1:] != (self.signs.shape[1:] if self.is_multilabel else ()):
            raise InvalidInputError(
                "y does not have the columns that it had in the fit."
            )
        if self.is_multilabel:
            is_right = np.where(predicted, self.signs >= 0, self.signs <= 0)
            return np.asarray(is_right.all(axis=1))
        true = self.classes[self.signs.argmax(axis=1)]
        pairs = zip(true, predicted, strict=True)
        return np.array([_name(one) == _name(other) for one, other in pairs], bool)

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
        if self.is_multilabel and not (self.signs < 0).any():
            raise InvalidInputError(
                "y has no 0, and a blank cell means that the answer is not known. If "
                "blank cells mean no, fill them in, as with y.fillna(0)."
            )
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


def read_labels(y: Any) -> Labels:
    if isinstance(y, str | bytes | Mapping) or not hasattr(y, "__iter__"):
        raise InvalidInputError(
            f"y must have a label for each document, but is {reprlib.repr(y)}."
        )
    if sparse.issparse(y):
        check_memory(y.shape, np.float64, FEWER_CLASSES)
        y = y.toarray()
    if len(getattr(y, "shape", ())) < 2:
        # As Python's own types, NumPy's dates would be integers.
        y = list(y) if isinstance(y, np.ndarray) else as_list(y)
        first = next(filterfalse(is_missing_label, y), None)
        if not isinstance(first, list | tuple | np.ndarray):
            return _of_column(y)
        gap = [None] * len(first)
        y = np.array([gap if is_missing_label(row) else row for row in y], object)
    table = np.asarray(y)
    if table.shape[1:] == (1,):
        return _of_column(list(table[:, 0]))
    return _of_indicators(table)


def _of_column(labels: list[Any]) -> Labels:
    try:
        spellings = list(filterfalse(is_missing_label, dict.fromkeys(labels)))
    except TypeError:
        raise _not_indicators() from None
    # A spreadsheet gives "a " for "a", and "1" for 1. The plainest names the class.
    label_of: dict[str, Any] = {}
    for label in sorted(spellings, key=lambda x: isinstance(x, str) and len(x)):
        label_of.setdefault(_name(label), label)
    if "nan" in label_of:
        warn_of_data(
            "y has the string 'nan', which is taken as a class. If it means no label, "
            "pass y as it was before it was converted to strings."
        )
    classes = in_order(list(label_of.values()))
    check_memory((3, len(labels), len(classes)), np.float32, FEWER_CLASSES)
    place_of_name = {_name(label): place for place, label in enumerate(classes)}
    place_of = {label: place_of_name[_name(label)] for label in spellings}
    places = np.array([place_of.get(label, -1) for label in labels], int)
    is_member = places[:, None] == np.arange(len(classes))
    signs = np.where(is_member, np.int8(1), np.int8(-1))
    signs[places < 0] = 0
    return Labels(_as_array(classes), signs, is_multilabel=False)


def _name(label: Any) -> str:
    if not isinstance(label, int | float | np.integer | np.floating | np.bool_):
        return str(label).strip()
    if not float(label).is_integer():
        raise InvalidInputError(
            f"y holds {label}, which is a quantity and not a class. To predict "
            "numbers, use make_pipeline(TextVectorizer(), Ridge())."
        )
    return str(int(label))


def in_order(labels: list[Any]) -> list[Any]:
    try:
        return sorted(labels)
    except TypeError:  # A spreadsheet's column may hold both 1 and "other".
        return sorted(labels, key=lambda label: (type(label).__name__, str(label)))


def _as_array(labels: list[Any]) -> Array:
    """Give NumPy's own type only if it changes no label, as it would 1 beside "a"."""
    objects = np.fromiter(labels, object, len(labels))
    if all(np.isscalar(label) for label in labels):
        typed = np.array(objects.tolist())
        if list(typed) == labels:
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

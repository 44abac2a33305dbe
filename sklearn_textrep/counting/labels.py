"""The classes of documents, and in how many documents of each class a term occurs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, pairwise
from numbers import Number
from typing import Any, NamedTuple, Self, cast

import numpy as np
from scipy import sparse

from .._core.records import Record
from .._core.resources import map_in_threads
from .._core.typing import Array, Counts, Ids, Offsets
from .._core.validation import InvalidInputError
from .._kernels.counting.row_sums import sum_rows
from ..text.positions import offsets_of
from ..text.read import as_list, is_missing

_SEVERAL = (list, tuple, set, frozenset, np.ndarray)


class Labels(NamedTuple):
    # Each class's repr, sorted, by which batches match their classes.
    names: tuple[str, ...]
    # CSR, of documents by classes. A row may have none, or several.
    matrix: Any
    is_continuous: bool = False

    @classmethod
    def read(cls, y: Any) -> Self:
        """Read a column of labels, a list of labels for each row, or a table."""
        if isinstance(y, str | bytes | Mapping) or not isinstance(y, Iterable):
            raise InvalidInputError(
                f"y must have a label for each document, but is one {type(y).__name__}."
            )
        is_table = len(getattr(y, "shape", ())) == 2
        labels, sizes = _read_table(y) if is_table else _read_column(y)
        places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
        if any(map(_is_fraction, places)):
            return cls((), sparse.csr_array((len(sizes), 0)), is_continuous=True)
        names, classes = np.unique(list(map(_name, places)), return_inverse=True)
        members = classes[np.fromiter(map(places.get, labels), int, len(labels))]
        entries = np.ones(len(members), bool), members, offsets_of(sizes)
        matrix = sparse.csr_array(entries, shape=(len(sizes), len(names)))
        matrix.sum_duplicates()
        return cls(tuple(names.tolist()), matrix)

    def check_length(self, n_documents: int, is_final: bool) -> None:
        n_labels = self.matrix.shape[0]
        if n_documents > n_labels or (is_final and n_documents < n_labels):
            raise InvalidInputError(
                f"y has {n_labels:,} rows, but X has "
                f"{f'{n_documents:,}' if is_final else 'more'} documents."
            )


def _read_column(y: Any) -> tuple[list[Any], Array]:
    """Give all the labels in turn, and how many each row has."""
    values = as_list(y)
    if set(map(type, values)) <= {str, int, bool}:
        return values, np.ones(len(values), int)
    return _flatten(
        value if isinstance(value, _SEVERAL) else [value] for value in values
    )


def _read_table(y: Any) -> tuple[list[Any], Array]:
    """Take each column and value as a label, but for the 0 or -1 that says "no".

    The rule must not depend on which values there are, or batches would disagree.
    """
    if y.shape[1] == 1:
        return _read_column(np.asarray(y.toarray() if sparse.issparse(y) else y)[:, 0])
    if not sparse.issparse(y) and (y := np.asarray(y)).dtype.kind not in "biuf":
        return _flatten(filter(_says_yes, enumerate(row)) for row in y.tolist())
    cells = sparse.csr_array(y if sparse.issparse(y) else np.where(y == -1, 0, y))
    pairs = list(zip(cells.indices.tolist(), cells.data.tolist(), strict=True))
    return _flatten(filter(_says_yes, pairs[a:b]) for a, b in pairwise(cells.indptr))


def _says_yes(cell: tuple[int, Any]) -> bool:
    return not is_missing(cell[1]) and cell[1] not in (0, -1)


def _flatten(rows: Iterable[Iterable[Any]]) -> tuple[list[Any], Array]:
    labels: list[Any] = []
    ends = [0]
    for row in rows:
        labels += filterfalse(is_missing, row)
        ends.append(len(labels))
    return labels, np.diff(ends)


def _is_fraction(label: Any) -> bool:
    value: Any = label[-1] if isinstance(label, tuple) and label else label
    return isinstance(value, Number) and not float(cast(Any, value)).is_integer()


def _name(label: Any) -> str:
    """Spell 1, 1.0, True and NumPy's forms of them alike."""
    if isinstance(label, tuple):
        return ",".join(map(_name, label))
    if isinstance(label, int | float | np.number | np.bool_):
        return str(int(label))
    return repr(str(label))


@dataclass(frozen=True, eq=False)
class ClassCounts(Record, kind="class_counts"):
    """A sparse row for each class, so that memory does not grow as classes × terms."""

    names: tuple[str, ...]
    # The documents in each class.
    sizes: Counts
    terms: Ids
    counts: Array
    offsets: Offsets
    # Whether some `y` was no set of classes. Then none of them counts.
    is_continuous: bool = False

    @property
    def has_classes(self) -> bool:
        return not self.is_continuous and int(np.count_nonzero(self.sizes)) > 1

    @classmethod
    def of_documents(
        cls, blocks: Sequence[tuple[int, Ids, Offsets]], labels: Labels, n_terms: int
    ) -> Self:
        """Count batches, each its first row and its documents' distinct terms."""
        rows = [first + np.arange(len(offsets) - 1) for first, _, offsets in blocks]
        by_class = labels.matrix[np.concatenate([np.empty(0, int), *rows])].tocsc()
        members, groups = (
            a.astype(np.int64) for a in (by_class.indices, by_class.indptr)
        )
        documents = [(terms, None, offsets) for _, terms, offsets in blocks]
        sums = sum_rows(documents, members, groups, n_terms)
        return cls(labels.names, np.diff(groups), *sums, labels.is_continuous)

    @classmethod
    def sum(cls, parts: Sequence[Self], n_terms: int, n_threads: int = 1) -> Self:
        if len(parts) == 1:
            return parts[0]
        names, classes = np.unique(
            [name for part in parts for name in part.names], return_inverse=True
        )
        sizes = np.zeros(len(names), np.int64)
        np.add.at(sizes, classes, np.concatenate([part.sizes for part in parts]))
        members = np.argsort(classes).astype(np.int64)
        groups = offsets_of(np.bincount(classes, minlength=len(names)))
        rows = [(part.terms, part.counts, part.offsets) for part in parts]
        return cls(
            tuple(names.tolist()),
            sizes,
            *_sum_in_threads(rows, members, groups, n_terms, n_threads),
            any(part.is_continuous for part in parts),
        )

    def renumbered(self, new_ids: Ids) -> Self:
        """Give each term its new id, or drop it for -1."""
        terms = new_ids.take(self.terms)
        if terms.min(initial=0) >= 0:
            return replace(self, terms=terms)
        is_kept = terms >= 0
        offsets = offsets_of(is_kept)[self.offsets]
        return replace(
            self, terms=terms[is_kept], counts=self.counts[is_kept], offsets=offsets
        )


def _sum_in_threads(
    rows: list[tuple[Ids, Array, Offsets]],
    members: Array,
    groups: Offsets,
    n_terms: int,
    n_threads: int,
) -> tuple[Ids, Array, Offsets]:
    """Do as `sum_rows` does, with a range of the groups on each thread."""
    n_groups = len(groups) - 1
    if min(n_threads, n_groups) < 2:
        return sum_rows(rows, members, groups, n_terms)
    bounds = np.linspace(0, n_groups, min(n_threads, n_groups) + 1, dtype=int)
    ranges = [groups[first : last + 1] for first, last in pairwise(bounds)]
    sums = map_in_threads(
        lambda r: sum_rows(rows, members, r, n_terms), ranges, n_threads
    )
    terms, counts, offsets = zip(*sums, strict=True)
    sizes = np.concatenate(list(map(np.diff, offsets)))
    return np.concatenate(terms), np.concatenate(counts), offsets_of(sizes)


class ClassCounter:
    """ClassCounts as they grow. Parts are added up only once they are worth it."""

    # Entries that may wait, beyond as many as have been added up.
    _SLACK = 1 << 24

    def __init__(self, labels: Labels | None, rows_are_kept: bool) -> None:
        self._labels, self._rows_are_kept = labels, rows_are_kept
        self._batches: list[tuple[int, Ids, Offsets]] = []
        # Each with the number of documents in the corpus once it was added.
        self._parts: list[tuple[int, ClassCounts]] = []
        self._n_waiting = self._n_summed = 0

    def count(self, first_row: int, terms: Ids, offsets: Offsets, n_terms: int) -> None:
        if self._labels is not None:
            self._labels.check_length(first_row + len(offsets) - 1, is_final=False)
            if not self._rows_are_kept:  # Else adding up would free no memory.
                self._sum_if_due(n_terms)
            self._batches.append((first_row, terms, offsets))
            self._n_waiting += len(terms)

    def add(self, part: ClassCounts, n_documents: int, n_terms: int) -> None:
        self._sum_if_due(n_terms)
        self._parts.append((n_documents, part))
        self._n_waiting += len(part.terms) + 256  # Small parts have a cost too.

    def forget_past(self, n_documents: int) -> None:
        """Drop a part whose documents never came to be counted."""
        while self._parts and self._parts[-1][0] > n_documents:
            self._parts.pop()

    def total(self, n_terms: int) -> ClassCounts | None:
        parts = [part for _, part in self._parts]
        if self._labels is not None and self._batches:
            parts.append(ClassCounts.of_documents(self._batches, self._labels, n_terms))
        if not parts:
            return None
        total = ClassCounts.sum(parts, n_terms)
        self._parts, self._batches = [(0, total)], []
        self._n_waiting, self._n_summed = 0, len(total.terms)
        return total

    def _sum_if_due(self, n_terms: int) -> None:
        if self._n_waiting > self._n_summed + self._SLACK:
            self.total(n_terms)

"""The classifier's own part: SVMs on rows of numbers, and their probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._core.caller import warn_of_data
from .._core.records import Record
from .._core.resources import check_memory
from .._core.typing import Array, Matrix
from .calibration import calibrate, probabilities
from .labels import FEWER_CLASSES, Labels
from .svm import Svm, sparse_rows

# Closer solutions gain no accuracy. Those that give held-out scores may be rougher.
TOLERANCE, _HELD_OUT_TOLERANCE = 0.15, 0.9
_N_FOLDS = 5
# Folds are held out in turn until there are so many scores.
_ENOUGH_HELD_OUT = 2000


@dataclass(frozen=True, eq=False)
class LinearModel(Record, kind="linear_model"):
    classes: Array
    is_multilabel: bool
    # A row for each term, and a column for each class. Two classes share one column.
    weights: Array
    intercepts: Array
    # What the scores are multiplied by to give logits: 1 / the temperature.
    sharpness: float

    @classmethod
    def fit(
        cls, matrix: Matrix, labels: Labels, costs: Array, verbose: bool = False
    ) -> Self:
        """`costs` has the weight of each row as one of the rest, and in its class."""
        is_binary = len(labels.classes) == 2 and not labels.is_multilabel
        signs = labels.signs[:, 1:].copy() if is_binary else labels.signs
        advice = f"{FEWER_CLASSES} Or pass TextVectorizer(max_features=100_000)."
        shape = matrix.shape[1] + 3 * matrix.shape[0], signs.shape[1]
        check_memory(shape, np.float32, advice)
        svm, rows = Svm(matrix, signs, costs), np.arange(len(signs))
        scores, folds = [np.empty((0, signs.shape[1]))], _folds(labels, svm.originals())
        for fold in folds:
            svm.forget()
            svm.train(np.setdiff1d(rows, fold), _HELD_OUT_TOLERANCE)
            scores.append(svm.scores(fold))
        held_out = np.concatenate([rows[:0], *folds])
        row_weights = costs[held_out, 1] / costs[:, 1].mean()
        is_exclusive = signs.shape[1] > 1 and not labels.is_multilabel
        sharpness, biases = calibrate(
            np.concatenate(scores), signs[held_out], row_weights, is_exclusive
        )
        if not svm.train(rows, TOLERANCE, verbose):
            warn_of_data(
                "Training did not converge. Lower C, or scale the vectorizer's rows to "
                "a length of about 1."
            )
        weights, intercepts = svm.finish()
        parts = weights, intercepts + biases, sharpness
        return cls(labels.classes, labels.is_multilabel, *parts)

    def scores(self, matrix: Matrix) -> Array:
        sums = np.zeros((matrix.shape[0], len(self.intercepts)), np.float32)
        sparse_rows(matrix).add_scores(self.weights, sums)
        return np.asarray(sums + self.intercepts)

    def probabilities(self, scores: Array) -> Array:
        if self.is_multilabel:
            return probabilities(self.sharpness * scores, is_exclusive=False)
        return probabilities(self.sharpness * self._for_each_class(scores), True)

    def labels(self, scores: Array) -> Array:
        if self.is_multilabel:
            return (scores > 0).astype(int)
        places: Array = self._for_each_class(scores).argmax(axis=1)
        return self.classes[places]

    def _for_each_class(self, scores: Array) -> Array:
        """The first of two classes has the score 0."""
        return np.hstack([0 * scores, scores]) if scores.shape[1] == 1 else scores


def _folds(labels: Labels, originals: Array) -> list[Array]:
    """Give the rows to hold out in turn. Each fold has its share of every class.

    `originals` has the first row that equals each. Equal rows are held out together, as
    a copy among the training rows would give the answer away.
    """
    is_member, rows = labels.signs > 0, np.unique(originals)
    # With its only example held out, a class could not be learned.
    is_lone_class = is_member[rows].sum(axis=0) == 1
    rows = rows[is_member[rows][:, is_lone_class].sum(axis=1) == 0]
    rows = np.random.RandomState(0).permutation(rows)
    rows = rows[np.argsort(is_member[rows].argmax(axis=1), kind="stable")]
    step = max(_N_FOLDS, len(rows) // _ENOUGH_HELD_OUT)
    folds: list[Array] = []
    for start in range(min(step, len(rows))):
        if sum(map(len, folds)) < _ENOUGH_HELD_OUT:
            folds.append(np.flatnonzero(np.isin(originals, rows[start::step])))
    return folds

"""Training LinearSVC's model: a linear SVM for each class against the rest."""

import numpy as np
from scipy import sparse

from .._core.progress import with_progress
from .._core.typing import Array, Matrix
from .._core.validation import InvalidInputError
from .._kernels.tasks.svm import SparseRows, descend

MOST_PASSES = 1000  # As in LinearSVC.
# A row that is so far outside every margin is left out of the next passes.
_SAFE_SLACK, _PASSES_SKIPPED = 0.2, 2


def sparse_rows(matrix: Matrix) -> SparseRows:
    if getattr(matrix, "format", None) != "csr":
        matrix = sparse.csr_array(
            matrix if sparse.issparse(matrix) else np.asarray(matrix)
        )
    values = np.ascontiguousarray(matrix.data, np.float32)
    terms = np.ascontiguousarray(matrix.indices, np.int32)
    return SparseRows(values, terms, matrix.indptr.astype(np.int64), matrix.shape[1])


class Svm:
    """The SVMs of one matrix, trained on any of its rows.

    `labels` has a column for each SVM, of 1, -1, or 0 for none. `costs` has each row's
    C for its labels of -1 and of 1, and a row that costs nothing is not learned from.
    """

    def __init__(self, matrix: Matrix, labels: Array, costs: Array) -> None:
        self._all_terms = sparse_rows(matrix)
        # Most terms are in one row only. Such a term's weight is that row's alpha times
        # its value, so it needs no place in the loop: its square joins the diagonal.
        self._rows, self._squares, lone_squares = self._all_terms.without_lone_terms()
        if not np.isfinite(self._squares + lone_squares).all():
            raise InvalidInputError("The vectorizer's rows hold NaN or infinity.")
        shared_squares = self._squares - 1  # Without the intercept's constant.
        self._stretch = _stretch(shared_squares, lone_squares)
        is_free = np.where(labels > 0, costs[:, 1:] == 0, costs[:, :1] == 0)
        self._labels = np.where(is_free, np.int8(0), labels)
        self._diagonal = lone_squares[:, None] + 0.5 / np.where(costs == 0, 1, costs)
        self._alphas = np.zeros(labels.shape, np.float32)
        self._weights = np.zeros((self._rows.n_terms, labels.shape[1]), np.float32)

    def originals(self) -> Array:
        """Give the first row that equals each. Two random sums tell rows apart."""
        shape = self._all_terms.n_terms, 2
        sums = np.zeros((self._all_terms.n_rows, 2), np.float32)
        factors = np.random.default_rng(0).random(shape, np.float32)
        self._all_terms.add_scores(factors, sums)
        keys = sums.view(np.int64).ravel()
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        return firsts.take(groups)

    def forget(self) -> None:
        self._alphas.fill(0)
        self._weights.fill(0)

    def train(self, rows: Array, tolerance: float, verbose: bool = False) -> bool:
        """Pass over the rows until no projected gradient is over the tolerance.

        It goes on from the weights so far, which must come from some of these rows.
        Tell whether it got there.
        """
        rows, shuffler = rows.astype(np.int64), np.random.RandomState(0)
        slack = np.zeros(len(self._labels), np.float32)
        next_pass = np.zeros(len(self._labels), int)
        problem = self._labels, self._squares, self._diagonal
        for number in with_progress(range(MOST_PASSES), verbose, None, "passes"):
            order = shuffler.permutation(rows[next_pass[rows] <= number])
            worst = descend(
                self._rows, order, *problem, self._alphas, self._weights, slack
            )
            if worst > tolerance:
                is_safe = slack[order] > _SAFE_SLACK
                next_pass[order[is_safe]] = number + 1 + _PASSES_SKIPPED
            elif len(order) == len(rows):
                return True
            else:  # The rows that were left out must pass the test too.
                next_pass.fill(0)
        return False

    def scores(self, rows: Array) -> Array:
        """Give the scores that rows which were held out would get as new texts."""
        scores = np.zeros(self._labels.shape, np.float32)
        self._rows.add_scores(self._weights, scores)
        intercepts = self._weights[0]
        of_terms = (scores[rows] - intercepts) * self._stretch[rows, None]
        return np.asarray(of_terms + intercepts)

    def finish(self) -> tuple[Array, Array]:
        """Give each term's weights, and the intercepts. Nothing can follow."""
        intercepts = self._weights[0].astype(np.float64)
        del self._rows, self._weights
        weights = np.zeros((self._all_terms.n_terms, len(intercepts)), np.float32)
        self._all_terms.add_weights(self._alphas * self._labels, weights)
        return weights, intercepts


def _stretch(shared_squares: Array, lone_squares: Array) -> Array:
    """Give how much larger each row's shared terms would be in a new text.

    A vectorizer that scales its rows to one length leaves unknown terms out first.
    Held-out scores that ignored this would make the probabilities too sure.
    """
    squares = shared_squares + lone_squares
    has_one_length = np.isclose(squares, np.median(squares), rtol=1e-3).mean() > 0.9
    can_stretch = has_one_length & (shared_squares > 1e-6)
    ones = np.ones(len(squares))
    ratios: Array = np.divide(squares, shared_squares, out=ones, where=can_stretch)
    return ratios**0.5

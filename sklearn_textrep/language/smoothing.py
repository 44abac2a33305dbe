"""From n-gram counts to probabilities.

Each method gives a back-off model: the probability of every n-gram that was seen, and
for every context the weight of the shorter context, for the words not seen after it.
"""

from typing import NamedTuple

import numpy as np

from .._typing import Array, Bytes, Counts, Ids

# Stands for zero, as in ARPA files, so that every logarithm is finite.
ALMOST_ZERO = 1e-99
# Of n-grams seen once, twice and more often, where a corpus is too small to tell.
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


class NGrams(NamedTuple):
    """One entry for each n-gram. Number 0 is the empty one."""

    # The n-gram without its last word, that word, and the n-gram without its first.
    context: Ids
    word: Ids
    suffix: Ids
    length: Bytes
    counts: Counts

    def sum_by_context(self, values: Array) -> Array:
        return np.bincount(self.context, values, len(self.context))

    def left_extensions(self) -> Array:
        """Count the distinct words that come before each n-gram."""
        extensions = np.bincount(self.suffix, minlength=len(self.suffix))
        extensions[0] = 0
        return extensions


def kneser_ney(ngrams: NGrams, n_words: int) -> tuple[Array, Array]:
    """Interpolated modified Kneser-Ney, after Chen and Goodman."""
    # A shorter n-gram counts once for each word before it. The longest have none
    # before them in the table, nor do those that start a sentence.
    extensions = ngrams.left_extensions()
    counts = np.where(extensions > 0, extensions, ngrams.counts)

    classes = ngrams.length * np.intp(5) + np.where(counts > 4, 0, counts)
    sizes = np.bincount(classes, minlength=5 * (int(ngrams.length.max()) + 1))
    table = [_discounts(*by_count[1:]) for by_count in sizes.reshape(-1, 5).tolist()]
    # Class 0 is every count above four, and the markers that were never counted.
    by_class = np.array([[three, one, two, three, three] for one, two, three in table])
    discounts = np.minimum(by_class.take(classes), counts)

    totals = ngrams.sum_by_context(counts)
    backoffs = _share(ngrams.sum_by_context(discounts), totals)
    probabilities = (counts - discounts) / totals.take(ngrams.context)
    probabilities[0] = 1 / n_words
    for length in range(1, len(table)):
        level = np.flatnonzero(ngrams.length == length)
        shorter = probabilities.take(ngrams.suffix.take(level))
        probabilities[level] += backoffs.take(ngrams.context.take(level)) * shorter
    return probabilities, backoffs


def _discounts(n1: int, n2: int, n3: int, n4: int) -> tuple[float, float, float]:
    """Estimate the discounts from how many n-grams have the counts one to four."""
    if not (n1 and n2 and n3):
        return FALLBACK_DISCOUNTS
    y = n1 / (n1 + 2 * n2)
    discounts = 1 - 2 * y * n2 / n1, 2 - 3 * y * n3 / n2, 3 - 4 * y * n4 / n3
    return discounts if min(discounts) > 0 else FALLBACK_DISCOUNTS


def additive(ngrams: NGrams, n_words: int, alpha: float) -> tuple[Array, Array]:
    """Add `alpha` to the count of every word after each whole context."""
    # Only an n-gram with nothing before it has a whole context. Shorter ones are
    # uniform, which is what an unseen word or context backs off to.
    is_whole = ngrams.left_extensions() == 0
    has_whole_words = ngrams.sum_by_context(is_whole & (ngrams.counts > 0)) > 0
    totals = ngrams.sum_by_context(ngrams.counts) + alpha * n_words
    smoothed = (ngrams.counts + alpha) / totals.take(ngrams.context)
    probabilities = np.where(
        has_whole_words.take(ngrams.context), smoothed, 1 / n_words
    )
    return probabilities, np.where(has_whole_words, alpha * n_words / totals, 1)


def relative_frequency(ngrams: NGrams) -> tuple[Array, Array]:
    """No smoothing. Only a context that was never seen backs off."""
    totals = ngrams.sum_by_context(ngrams.counts)
    probabilities = ngrams.counts / totals.take(ngrams.context)
    return np.maximum(probabilities, ALMOST_ZERO), np.where(totals, ALMOST_ZERO, 1)


def _share(parts: Array, totals: Array) -> Array:
    """Divide, and give 1 for an n-gram that nothing follows."""
    return np.divide(parts, totals, out=np.ones(len(totals)), where=totals > 0)

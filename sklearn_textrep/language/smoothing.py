"""From n-gram counts to probabilities.

Each method gives a back-off model as two arrays, with an entry for each n-gram:
P(w | h) for the n-gram "h w", and the back-off weight of the n-gram as a context h.
If the word w was never seen after h, then

    P(w | h) = backoff(h) * P(w | h')

where h' is h without its first word. `n_words` is the size of the vocabulary.
"""

from typing import NamedTuple

import numpy as np

from .._core.typing import Array, Bytes, Counts, Ids

# Stands for zero, as in ARPA files, so that every logarithm is finite.
ALMOST_ZERO = 1e-99
# D(1), D(2) and D(3), for a corpus that is too small to estimate them from.
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


class NGrams(NamedTuple):
    """One entry for each n-gram. Entry 0 is the empty n-gram."""

    context: Ids  # The entry of the n-gram without its last word.
    word: Ids  # Its last word.
    suffix: Ids  # The entry of the n-gram without its first word.
    length: Bytes
    counts: Counts

    def sum_by_context(self, values: Array) -> Array:
        """Give, for each context h, the sum of `values` over the n-grams "h w"."""
        return np.bincount(self.context, values, len(self.context))

    def left_extensions(self) -> Array:
        """Count the distinct words that come before each n-gram."""
        extensions = np.bincount(self.suffix, minlength=len(self.suffix))
        extensions[0] = 0
        return extensions


def kneser_ney(ngrams: NGrams, n_words: int) -> tuple[Array, Array]:
    """Smooth by interpolated modified Kneser-Ney (Chen and Goodman, 1998).

    Each count c(h w) gives up a discount D. What the words after h give up is shared
    out as the shorter context h' predicts:

        P(w | h)   = (c(h w) - D(c(h w))) / total(h) + backoff(h) * P(w | h')
        total(h)   = sum over w of c(h w)
        backoff(h) = (sum over w of D(c(h w))) / total(h)

    For the empty context, P(w | h') is 1 / n_words.
    """
    counts = _continuation_counts(ngrams)
    discounts = _discount_of_each(counts, ngrams.length)
    totals = ngrams.sum_by_context(counts)
    backoffs = _share(ngrams.sum_by_context(discounts), totals)
    probabilities = (counts - discounts) / totals.take(ngrams.context)

    # Add the second term, from short n-grams to long, so that P(w | h') is complete.
    probabilities[0] = 1 / n_words
    for length in range(1, int(ngrams.length.max()) + 1):
        level = np.flatnonzero(ngrams.length == length)
        lower_order = probabilities.take(ngrams.suffix.take(level))
        probabilities[level] += backoffs.take(ngrams.context.take(level)) * lower_order
    return probabilities, backoffs


def _continuation_counts(ngrams: NGrams) -> Array:
    """Give Kneser-Ney's c: the number of distinct words seen before each n-gram.

    The longest n-grams, and those that start a sentence, have no word before them in
    the table. They keep their plain counts.
    """
    extensions = ngrams.left_extensions()
    return np.where(extensions > 0, extensions, ngrams.counts)


def _discount_of_each(counts: Array, lengths: Bytes) -> Array:
    """Give D(c) for each n-gram. Each length of n-gram has its own discounts."""
    # Both tables have a row for each length. Columns 1 to 4 are for those counts, and
    # column 0 is for all others.
    n_rows, n_columns = int(lengths.max()) + 1, 5
    cells = lengths * np.intp(n_columns) + np.where(counts > 4, 0, counts)
    counts_of_counts = np.bincount(cells, minlength=n_rows * n_columns)
    table = np.empty((n_rows, n_columns))
    for length, row in enumerate(counts_of_counts.reshape(table.shape).tolist()):
        d1, d2, d3 = _estimate_discounts(*row[1:])
        table[length] = d3, d1, d2, d3, d3
    # A marker such as <unk> has a count of 0, and so has nothing to give up.
    discounts: Array = np.minimum(table.take(cells), counts)
    return discounts


def _estimate_discounts(
    n1: int, n2: int, n3: int, n4: int
) -> tuple[float, float, float]:
    """Give D(1), D(2) and D(3), which also serves for every count above 3.

    `n1` to `n4` are the numbers of n-grams whose counts are 1 to 4.
    """
    if not (n1 and n2 and n3):
        return FALLBACK_DISCOUNTS
    y = n1 / (n1 + 2 * n2)
    d1 = 1 - 2 * y * n2 / n1
    d2 = 2 - 3 * y * n3 / n2
    d3 = 3 - 4 * y * n4 / n3
    return (d1, d2, d3) if min(d1, d2, d3) > 0 else FALLBACK_DISCOUNTS


def additive(ngrams: NGrams, n_words: int, alpha: float) -> tuple[Array, Array]:
    """Give P(w | h) = (count(h w) + alpha) / (count(h) + alpha * n_words)."""
    # The formula is for full contexts: those of the longest n-grams, and those that
    # start a sentence. After any other context all words are equally likely, so
    # backing off gives an unseen word or context just what the formula would.
    is_full_ngram = ngrams.left_extensions() == 0
    is_full_context = ngrams.sum_by_context(is_full_ngram & (ngrams.counts > 0)) > 0
    totals = ngrams.sum_by_context(ngrams.counts) + alpha * n_words
    smoothed = (ngrams.counts + alpha) / totals.take(ngrams.context)
    probabilities = np.where(
        is_full_context.take(ngrams.context), smoothed, 1 / n_words
    )
    return probabilities, np.where(is_full_context, alpha * n_words / totals, 1)


def relative_frequency(ngrams: NGrams) -> tuple[Array, Array]:
    """Give P(w | h) = count(h w) / count(h). Only an unseen context backs off."""
    totals = ngrams.sum_by_context(ngrams.counts)
    probabilities = ngrams.counts / totals.take(ngrams.context)
    return np.maximum(probabilities, ALMOST_ZERO), np.where(totals, ALMOST_ZERO, 1)


def _share(parts: Array, totals: Array) -> Array:
    """Divide, and give 1 for an n-gram that nothing follows."""
    return np.divide(parts, totals, out=np.ones(len(totals)), where=totals > 0)

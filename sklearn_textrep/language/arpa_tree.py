"""From the n-grams of an ARPA file to the tree of a back-off model."""

import numpy as np

from .._core.typing import Array, Ids
from .._core.validation import InvalidInputError
from .._kernels.language.ngram_tree import NGramTree
from .arpa_reader import ArpaFile
from .markers import START, UNKNOWN
from .smoothing import ALMOST_ZERO, NGrams

# What KenLM gives "<unk>" if a file lacks it, to base 10.
_MISSING_UNKNOWN = -100.0


def tree_of(
    file: ArpaFile, order: int
) -> tuple[NGramTree, tuple[Ids, Ids, Array, Array]]:
    """Give the tree, and each n-gram's context, word, log-probability and back-off.

    The tree needs every n-gram's context (without the last word) and suffix (without
    the first), and pruning may have removed either. Such an n-gram "h w" is put back
    with a back-off weight of 1 and the probability that the file implies:

        P(w | h) = backoff(h) * P(w | h')

    So no score changes. The logarithms given are natural.
    """
    tree = NGramTree(order)
    tree.reserve(sum(len(level.words) for level in file.levels) + 1)
    given = [_add_level(tree, file, n) for n in range(len(file.levels))]
    (unknown,) = tree.add(np.full((1, 1), UNKNOWN, np.int32))
    ngrams = NGrams(*tree.release())

    probability, backoff = np.full(len(ngrams.word), np.nan), np.zeros(len(ngrams.word))
    probability[[0, unknown]] = 0, _MISSING_UNKNOWN
    for level, (nodes, chosen) in zip(file.levels, given, strict=True):
        probability[nodes] = level.log_probability[chosen]
        backoff[nodes] = level.log_backoff[chosen]
    put_back = np.flatnonzero(np.isnan(probability))
    for length in range(2, order):  # From short to long, as each needs its suffix.
        nodes = put_back[ngrams.length[put_back] == length]
        implied = backoff[ngrams.context[nodes]] + probability[ngrams.suffix[nodes]]
        probability[nodes] = np.minimum(implied, 0)
    probability *= np.log(10)
    backoff *= np.log(10)
    probability[ngrams.word == START] = np.log(ALMOST_ZERO)  # Some tools give it 1.
    return tree, (ngrams.context, ngrams.word, probability, backoff)


def _add_level(
    tree: NGramTree, file: ArpaFile, index: int
) -> tuple[Ids, Array | slice]:
    """Give a level's distinct nodes, and the rows from which they take their values."""
    level = file.levels[index]
    nodes = tree.add(level.words)
    if (nodes[1:] > nodes[:-1]).all():  # A new node has the highest number so far.
        return nodes, slice(None)
    distinct, chosen = np.unique(nodes, return_index=True)
    repeats = np.delete(np.arange(len(nodes)), chosen)
    if file.has_two_unknowns:
        # As in KenLM, the last of their 1-grams counts, and the first of the others.
        repeats = repeats[(level.words[repeats] != UNKNOWN).all(axis=1)]
        if index == 0:
            first, *_, last = np.flatnonzero(level.words == UNKNOWN)
            chosen[chosen == first] = last
    if len(repeats):
        original = np.argmax(nodes == nodes[repeats[0]])
        raise InvalidInputError(
            f"{file.path}, line {level.line[repeats[0]]}: this repeats the "
            f"{index + 1}-gram of line {level.line[original]}."
        )
    return distinct, chosen

"""From the n-grams of an ARPA file to the tree of a back-off model."""

import numpy as np

from .._kernels.term_table import TermTable
from .._typing import Array, Ids
from .._validation import InvalidInputError
from .arpa_reader import ArpaFile
from .markers import START, UNKNOWN
from .smoothing import ALMOST_ZERO

# What KenLM gives "<unk>" if a file lacks it, to base 10.
_MISSING_UNKNOWN = -100.0


def tree_of(file: ArpaFile) -> tuple[Ids, Ids, Array, Array]:
    """Give each n-gram's context, word, and natural log-probability and back-off.

    The tree needs every n-gram's context (without the last word) and suffix (without
    the first), and pruning may have removed either. Such an n-gram "h w" is put back
    with a back-off weight of 1 and the probability that the file implies:

        P(w | h) = backoff(h) * P(w | h')

    So no score changes.
    """
    table = TermTable()
    _entries(table, np.empty((1, 0), np.int32))  # Entry 0 is the empty n-gram.
    given = [_add_level(table, file, n) for n in range(len(file.levels))]
    n_given = len(table)

    # From long n-grams to short, as one that is put back may lack its own context.
    links = []
    put_back = np.empty((0, len(file.levels)), np.int32)
    for level in reversed(file.levels):
        rows = np.concatenate([level.words, put_back])
        if rows.shape[1] == 1:
            rows = np.append(rows, np.full((1, 1), UNKNOWN, np.int32), axis=0)
        entries, n_before = _entries(table, rows), len(table)
        shorter = np.concatenate([rows[:, :-1], rows[:, 1:]])
        found = _entries(table, shorter)
        is_new = found >= n_before
        put_back = shorter[is_new][np.unique(found[is_new], return_index=True)[1]]
        links.append((entries, rows[:, -1].copy(), *np.split(found, 2)))

    context, word = np.zeros((2, len(table)), np.int32)
    probability, backoff = np.zeros((2, len(table)))
    for level, (entries, chosen) in zip(file.levels, given, strict=True):
        probability[entries] = level.log_probability[chosen]
        backoff[entries] = level.log_backoff[chosen]
    for n, (entries, words, contexts, suffixes) in enumerate(reversed(links), 1):
        context[entries], word[entries] = contexts, words
        missing = entries >= n_given
        implied = backoff[contexts[missing]] + probability[suffixes[missing]]
        # Of the 1-grams, only "<unk>" can be missing.
        probability[entries[missing]] = (
            _MISSING_UNKNOWN if n == 1 else np.minimum(implied, 0)
        )
    probability *= np.log(10)
    backoff *= np.log(10)
    probability[word == START] = np.log(ALMOST_ZERO)  # Some tools give it 1.
    return context, word, probability, backoff


def _add_level(table: TermTable, file: ArpaFile, index: int) -> tuple[Ids, Array]:
    """Give a level's distinct entries, and the row from which each takes its values."""
    level = file.levels[index]
    entries = _entries(table, level.words)
    distinct, chosen = np.unique(entries, return_index=True)
    repeats = np.delete(np.arange(len(entries)), chosen)
    if file.has_two_unknowns:
        # As in KenLM, the last of their 1-grams counts, and the first of the others.
        repeats = repeats[(level.words[repeats] != UNKNOWN).all(axis=1)]
        if index == 0:
            first, *_, last = np.flatnonzero(level.words == UNKNOWN)
            chosen[chosen == first] = last
    if len(repeats):
        original = np.argmax(entries == entries[repeats[0]])
        raise InvalidInputError(
            f"{file.path}, line {level.line[repeats[0]]}: this repeats the "
            f"{index + 1}-gram of line {level.line[original]}."
        )
    return distinct, chosen


def _entries(table: TermTable, rows: Ids) -> Ids:
    """Number n-grams in the order first seen. An n-gram's key is its ids' bytes."""
    offsets = np.arange(len(rows) + 1, dtype=np.int64) * rows.shape[1] * rows.itemsize
    return table.encode(rows.ravel().view(np.uint8), offsets, True)

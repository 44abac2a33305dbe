"""What sets each group of documents apart from the rest."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from .._core.typing import Array
from .._core.validation import InvalidInputError
from ..text.read import as_list, is_missing
from .group_table import GroupPhrase, GroupPhrases
from .runs import Runs


def phrases_of_groups(
    batches: Iterable[Runs], groups: Any, top_k: int | None
) -> GroupPhrases:
    labels, found = _labels_of(groups), list(batches)
    n_documents = sum(len(runs.units.hashes) for runs in found)
    if len(labels) != n_documents:
        raise InvalidInputError(
            f"There are {n_documents:,} documents and {len(labels):,} labels in groups."
        )
    names = [label for label in dict.fromkeys(labels) if not _is_no_label(label)]
    with suppress(TypeError):  # Labels with no order stay as they came.
        names = sorted(names)
    number_of = {name: number for number, name in enumerate(names)}
    group = np.array([number_of.get(label, -1) for label in labels], int)
    if len(set(group.tolist())) < 2:
        raise InvalidInputError("groups must have two labels or more, to compare.")

    phrases = _Phrases(found)
    # A text that is pasted many times counts once.
    hashes = [each for runs in found for each in runs.units.hashes]
    is_counted = np.zeros(n_documents, bool)
    is_counted[np.unique(np.c_[group, hashes], True, axis=0)[1]] = True
    counted = is_counted[phrases.document]
    overall = np.bincount(phrases.ids[counted], minlength=phrases.n)
    result = {}
    for number, name in enumerate(names):
        within = phrases.ids[counted & (group == number)[phrases.document]]
        ids, counts = np.unique(within, return_counts=True)
        size = int((is_counted & (group == number)).sum())
        scores = z_scores(counts, size, overall[ids] - counts, is_counted.sum() - size)
        # One document is no evidence, unless the group has no more.
        is_good = (scores > 1e-9) & (counts >= min(size, 2))
        result[name], n_inside = [], int((group == number).sum())
        for phrase, score, documents in islice(
            phrases.best(ids[is_good], scores[is_good]), top_k
        ):
            inside = int((group[documents] == number).sum())
            outside = len(documents) - inside
            shares = inside / n_inside, outside / (n_documents - n_inside)
            result[name].append(
                GroupPhrase(phrase, score, inside, shares[0], outside, shares[1])
            )
    return GroupPhrases(result)


def _is_no_label(label: object) -> bool:
    if isinstance(label, np.datetime64 | np.timedelta64):
        return bool(np.isnat(label))
    return not label.strip() if isinstance(label, str) else is_missing(label)


def _labels_of(groups: Any) -> list[Any]:
    shape = getattr(groups, "shape", ())
    if shape[1:] == (1,):
        groups, shape = np.asarray(groups).ravel(), shape[:1]
    is_odd = isinstance(groups, str | bytes | Mapping | Set) or len(shape) > 1
    if not is_odd and isinstance(groups, Iterable):
        # tolist() would make numbers of NumPy's dates.
        has_dates = isinstance(groups, np.ndarray) and groups.dtype.kind in "mM"
        labels = list(groups) if has_dates else as_list(groups)
        if all(isinstance(label, Hashable) for label in labels):
            return labels
    raise InvalidInputError(
        "groups must be one label for each document, in order, such as a clusterer's "
        "labels_."
    )


def z_scores(inside: Array, n_inside: int, outside: Array, n_outside: int) -> Array:
    """Give the difference of the log-odds, over its standard error.

    As in Monroe, Colaresi and Quinn (2008), both sides get a prior at the overall rate.
    It weighs as half of the smaller side.
    """
    weight = min(n_inside, n_outside) / 2
    prior = weight * (inside + outside) / (n_inside + n_outside + 1)
    has = np.array([inside, outside]) + prior
    lacks = np.array([[n_inside], [n_outside]]) + weight - has
    odds = np.log(has / lacks)
    return np.asarray((odds[0] - odds[1]) / np.sqrt((1 / has + 1 / lacks).sum(axis=0)))


class _Phrases:
    """An entry for each phrase of each document, with its first place there."""

    def __init__(self, batches: list[Runs]) -> None:
        self._units, columns, first_row = [], [], 0
        for number, runs in enumerate(batches):
            start, end = runs.firsts()
            documents = runs.units.document[start] + first_row
            columns.append(
                (
                    runs.code[runs.groups],
                    documents,
                    np.full(len(start), number),
                    start,
                    end,
                )
            )
            self._units.append(runs.units)
            first_row += len(runs.units.hashes)
        codes, documents, *places = map(np.concatenate, zip(*columns, strict=True))
        order = np.lexsort((documents, codes))
        self.document = documents[order]
        self._places = np.transpose(places)[order]
        _, firsts, self.ids = np.unique(codes[order], True, True)
        self.n, self._bounds = len(firsts), np.append(firsts, len(order))

    def best(self, ids: Array, scores: Array) -> Iterator[tuple[str, float, Array]]:
        """Give them best first, but none that is in an earlier one or holds it."""
        _, start, end = self._places[self._bounds[ids]].T
        chosen: list[str] = []
        for place in np.lexsort((start - end, -scores)).tolist():
            low, high = self._bounds[ids[place] : ids[place] + 2]
            batch, first, last = self._places[low]
            units = self._units[batch]
            folded = units.folded[units.bounds[first] : units.bounds[last]]
            if not any(folded in other or other in folded for other in chosen):
                chosen.append(folded)
                yield (
                    self._commonest_spelling(low, high),
                    float(scores[place]),
                    self.document[low:high],
                )

    def _commonest_spelling(self, low: int, high: int) -> str:
        places = self._places[low:high][:50].tolist()
        spellings = Counter(
            self._units[b].spelt(start, end) for b, start, end in places
        )
        return str(spellings.most_common(1)[0][0])

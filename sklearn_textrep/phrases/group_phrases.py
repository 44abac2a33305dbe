"""What sets each group of documents apart from the rest."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import Stemmer

from .._core.typing import Array
from .._core.validation import InvalidInputError
from .._kernels.phrases.scores import parts_of
from .._kernels.text.term_table import TermTable
from ..text.analyzer import Batch
from ..text.positions import offsets_of, ranges
from ..text.read import as_list, is_missing_label
from ..text.terms import Terms
from .group_table import GroupPhrase, GroupPhrases
from .phrase_model import PhraseModel

# Two phrases are twins if this share of the documents with either have both.
_NEARLY_ALL = 0.8
# A phrase gives way to a longer one that holds it in this share of its documents.
_MOST = 2 / 3
# In fewer documents than this, phrases are often together by chance.
_FEWEST_TOGETHER = 3


class Entries(NamedTuple):
    """A batch has an entry for each phrase of each document."""

    keys: Terms
    spellings: Terms
    # For each document, its number of entries, and a hash to tell its copies by.
    sizes: list[int]
    hashes: list[int]


def entries_of(model: PhraseModel, batch: Batch) -> Entries:
    keys, spellings, sizes, hashes = [], [], [], []
    for text, _, phrases in model.candidates(batch):
        keys += [phrase.key for phrase in phrases]
        spellings += [text[phrase.start : phrase.end] for phrase in phrases]
        sizes.append(len(phrases))
        hashes.append(hash(text))
    return Entries(
        Terms.from_strings(keys), Terms.from_strings(spellings), sizes, hashes
    )


def phrases_of_groups(
    batches: Iterable[Entries], groups: Any, top_k: int | None
) -> GroupPhrases:
    if (labels := column_of(groups)) is None:
        raise InvalidInputError(
            "groups must be one label for each document, in order, such as a "
            "clusterer's labels_."
        )
    names = [label for label in dict.fromkeys(labels) if label is not None]
    with suppress(TypeError):  # Labels with no order stay as they came.
        names = sorted(names)
    number_of = {name: number for number, name in enumerate(names)}
    corpus = _Corpus(batches, [number_of.get(label, -1) for label in labels])
    result = {}
    for number, name in enumerate(names):
        rows = islice(_Group(corpus, number).best_first(), top_k)
        result[name] = sorted(rows, key=lambda row: -row.score)
    return GroupPhrases(result)


class _Corpus:
    """The entries of all documents, with ids for their keys and spellings."""

    def __init__(self, batches: Iterable[Entries], groups: list[int]) -> None:
        keys, spellings = TermTable(), TermTable()
        key_ids, spelling_ids, sizes, hashes = [], [], [], []
        for batch in batches:
            key_ids.append(batch.keys.ids_in(keys, grow=True))
            spelling_ids.append(batch.spellings.ids_in(spellings, grow=True))
            sizes += batch.sizes
            hashes += batch.hashes
        if len(groups) != len(sizes):
            raise InvalidInputError(
                f"There are {len(sizes):,} documents and {len(groups):,} labels in "
                "groups."
            )
        if len(set(groups)) < 2:
            raise InvalidInputError("groups must have two labels or more, to compare.")
        self.keys, self.spellings = Terms.from_table(keys), Terms.from_table(spellings)
        self.key_ids = np.concatenate(key_ids)
        self.spelling_ids = np.concatenate(spelling_ids)
        self.sizes = np.array(sizes)
        self.offsets = offsets_of(self.sizes)
        # For the scores, a text that is pasted many times into a group counts once.
        pairs, self.distinct, self.copies = np.unique(
            np.c_[groups, hashes], return_index=True, return_counts=True, axis=0
        )
        self.group_bounds = np.searchsorted(pairs[:, 0], range(max(groups) + 2))
        self.n_documents_with = np.bincount(self.key_ids)
        self.n_distinct_with = np.bincount(self.key_ids[self.entries(self.distinct)])
        self._stemmer = Stemmer.Stemmer("english")

    def stemmed(self, key: str) -> str:
        return " ".join(self._stemmer.stemWords(key.split(" ")))

    def entries(self, documents: Array) -> Array:
        return ranges(self.offsets[documents], self.sizes[documents])


class _Group:
    """The phrases that are commoner in one group, and the texts that have them."""

    def __init__(self, corpus: _Corpus, number: int) -> None:
        members = slice(*corpus.group_bounds[number : number + 2])
        texts, self.copies = corpus.distinct[members], corpus.copies[members]
        self.corpus, self.entries = corpus, corpus.entries(texts)
        self.n_documents = int(self.copies.sum())
        # From here on, texts and phrases have numbers of the group's own.
        self.ids, self.phrase_of, self.counts = np.unique(
            corpus.key_ids[self.entries], return_inverse=True, return_counts=True
        )
        self.sizes = corpus.sizes[texts]
        self.offsets = offsets_of(self.sizes)
        self.text_of = np.arange(len(texts)).repeat(self.sizes)
        self.by_phrase = np.argsort(self.phrase_of, kind="stable")
        self.bounds = offsets_of(self.counts)
        outside = corpus.n_distinct_with[self.ids] - self.counts
        n_outside = len(corpus.distinct) - len(texts)
        self.scores = z_scores(self.counts, len(texts), outside, n_outside)
        self.with_copies = np.bincount(self.phrase_of, self.copies[self.text_of])
        # One text is no evidence, unless it and its copies are half of the group.
        half = max(self.n_documents / 2, min(self.n_documents, 2))
        is_common = (self.counts > 1) | (self.with_copies >= half)
        self.is_good = (self.scores > 1e-9) & is_common

    def best_first(self) -> Iterator[GroupPhrase]:
        """Give no phrase that is in an earlier one, holds it or is its twin."""
        good = np.flatnonzero(self.is_good)
        strings = self.corpus.keys.take(self.ids[good]).strings()
        keys = dict(zip(good.tolist(), strings, strict=True))
        # Of equals, the longer is first. No tie goes by the order of the documents.
        order = sorted(keys, key=lambda p: (-self.scores[p], -len(keys[p]), keys[p]))
        # By their stems, so that a list does not have both "declined" and "declining".
        stemmed = self.corpus.stemmed
        chosen: set[str] = set()
        covered: set[str] = set()

        def is_new(phrase: int) -> bool:
            stems = stemmed(keys[phrase])
            return stems not in covered and chosen.isdisjoint(parts_of(stems))

        for phrase in filter(is_new, order):
            # 石锅拌 gives way to 石锅拌饭, and "debit" to "direct debit".
            wholes = [
                other
                for other in self._companions(phrase, _MOST)
                if keys[phrase] in keys[other] and is_new(other)
            ]
            whole = max(wholes, key=lambda other: (len(keys[other]), keys[other]))
            yield self._row(whole)
            chosen.add(stemmed(keys[whole]))
            covered |= parts_of(stemmed(keys[whole]))
            covered |= {stemmed(keys[t]) for t in self._companions(whole, _NEARLY_ALL)}

    def _entries_of(self, phrase: int) -> Array:
        return self.by_phrase[self.bounds[phrase] : self.bounds[phrase + 1]]

    def _companions(self, phrase: int, share: float) -> list[int]:
        """Give the good phrases that are with this one in a share of their texts.

        The share is of the texts that have either. The phrase itself is included.
        """
        if self.counts[phrase] < _FEWEST_TOGETHER:
            return [phrase]
        texts = self.text_of[self._entries_of(phrase)]
        beside = self.phrase_of[ranges(self.offsets[texts], self.sizes[texts])]
        others, both = np.unique(beside[self.is_good[beside]], return_counts=True)
        either = len(texts) + self.counts[others] - both
        return list(others[both >= share * either].tolist())

    def _row(self, phrase: int) -> GroupPhrase:
        corpus, entries = self.corpus, self.entries[self._entries_of(phrase)]
        ids, times = np.unique(corpus.spelling_ids[entries], return_counts=True)
        inside = int(self.with_copies[phrase])
        outside = int(corpus.n_documents_with[self.ids[phrase]]) - inside
        return GroupPhrase(
            max(corpus.spellings.take(ids[times == times.max()]).strings()),
            float(self.scores[phrase]),
            inside,
            inside / self.n_documents,
            outside,
            outside / (len(corpus.sizes) - self.n_documents),
        )


def column_of(values: Any) -> list[Any] | None:
    """Give a column's values, with None for the missing. What is no column is None."""
    if getattr(values, "shape", ())[1:] == (1,):
        values = np.asarray(values).ravel()
    is_odd = isinstance(values, str | bytes | Mapping | Set)
    if is_odd or getattr(values, "ndim", 1) != 1 or not isinstance(values, Iterable):
        return None
    # tolist() would make numbers of NumPy's dates.
    has_dates = isinstance(values, np.ndarray) and values.dtype.kind in "mM"
    column = list(values) if has_dates else as_list(values)
    if not all(isinstance(value, Hashable) for value in column):
        return None
    return [None if is_missing_label(value) else value for value in column]


def z_scores(inside: Array, n_inside: int, outside: Array, n_outside: int) -> Array:
    """Give the difference of the log-odds, over its standard error.

    As in Monroe, Colaresi and Quinn (2008), both sides get a prior at the overall rate.
    It weighs as half of its side. A lighter one would leave the rest's odds so unsure
    that a phrase which only a small group has would come last.
    """
    sizes = np.array([[n_inside], [n_outside]])
    weight = sizes / 2
    prior = weight * (inside + outside) / (n_inside + n_outside + 1)
    has = np.array([inside, outside]) + prior
    lacks = sizes + weight - has
    odds = np.log(has / lacks)
    return np.asarray((odds[0] - odds[1]) / np.sqrt((1 / has + 1 / lacks).sum(axis=0)))

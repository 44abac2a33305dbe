"""The kernels of counting, at the sizes where they change their method."""

import random
from collections import Counter

import numpy as np
import pytest

from sklearn_textrep import NGramVectorizer, TextVectorizer
from sklearn_textrep._kernels.core.memory import GrowingArray
from sklearn_textrep._kernels.counting.row_sort import sort_rows
from sklearn_textrep._kernels.text.term_table import TermTable
from sklearn_textrep.text import stream
from sklearn_textrep.text.positions import offsets_of
from sklearn_textrep.text.terms import Terms


@pytest.mark.parametrize("n_columns", [1, 50, 2**11 + 1, 2**22 + 1, 2**31 - 1])
@pytest.mark.parametrize("is_counted", [False, True])
def test_rows_of_every_length_are_sorted_and_added_up(n_columns, is_counted):
    rng = np.random.default_rng(n_columns)
    lengths = np.array([*range(70), 255, 256, 257, 1023, 1024, 1025, 3000, 0])
    offsets = offsets_of(lengths)
    column_of = rng.integers(-1, n_columns, 2000).astype(np.int32)
    column_of[:2] = -1, n_columns - 1
    ids = rng.integers(-1, len(column_of), offsets[-1]).astype(np.int32)
    counts = np.ones(len(ids), np.int32)
    if is_counted:
        counts = rng.choice([1, 2, 256, 257], len(ids), p=[0.9, 0.08, 0.01, 0.01])
        counts = counts.astype(np.int32)
    columns, totals, ends = sort_rows(
        ids, counts if is_counted else None, offsets, column_of
    )
    for row in range(len(lengths)):
        expected = Counter()
        for i in range(offsets[row], offsets[row + 1]):
            if ids[i] >= 0 and column_of[ids[i]] >= 0:
                expected[column_of[ids[i]]] += counts[i]
        part = slice(ends[row], ends[row + 1])
        found = list(zip(columns[part], totals[part], strict=True))
        assert found == sorted(expected.items())


def random_terms(seed, n):
    """They share long beginnings, and differ by NULs and by their lengths."""
    rng = random.Random(seed)
    starts = ["", "", "a", "char:", "很好 不错 " * 2]
    return {
        rng.choice(starts) + "".join(rng.choices("\0ab é好", k=rng.randrange(12)))
        for _ in range(n)
    }


@pytest.mark.parametrize("n", [0, 1, 300, 150_000])
def test_terms_sort_and_merge_as_strings_do(n):
    first, second = sorted(random_terms(0, n)), sorted(random_terms(1, n // 2))
    shuffled = Terms.from_strings(random.Random(0).sample(first, len(first)))
    ordered = shuffled.take(shuffled.sort(np.arange(len(first))))
    assert ordered.strings() == first
    assert ordered.is_sorted
    assert shuffled.is_sorted == (n < 2)
    assert ordered.start_with("char:").tolist() == [t[:5] == "char:" for t in first]
    union, *ids = ordered.union(Terms.from_strings(second))
    assert union.strings() == sorted({*first, *second})
    assert [union.take(own).strings() for own in ids] == [first, second]


def test_a_growing_table_keeps_its_numbers():
    terms = [*random_terms(2, 30_000), "x" * 2**24, "x" * (2**24 + 1)]
    table = TermTable()
    for end in (10, 1000, len(terms), len(terms)):
        ids = Terms.from_strings(terms[:end]).ids_in(table, grow=True)
        assert ids.tolist() == list(range(end))
    assert Terms.from_strings(["x" * (2**24 + 2), "z"]).ids_in(table).max() == -1
    assert Terms(*table.release()).strings() == terms
    assert len(table) == 0


@pytest.mark.parametrize("size", [0, 5, 2**21 - 1, 2**21, 3 * 2**21])
def test_a_growing_array_holds_its_parts(size):
    values, growing = np.arange(size, dtype=np.int32), GrowingArray(np.int32)
    for part in np.array_split(values, 7):
        growing.extend(part)
    assert np.array_equal(growing.release(), values)


@pytest.mark.parametrize("n_jobs", [2, 3, 5])
@pytest.mark.parametrize("make", [TextVectorizer, NGramVectorizer])
def test_threads_merge_to_the_result_of_one(make, n_jobs, monkeypatch):
    monkeypatch.setattr(stream, "BATCH_CHARACTERS", 4000)
    rng, words = random.Random(0), sorted(random_terms(3, 2000))
    texts = [" ".join(rng.choices(words, k=20)) for _ in range(600)]
    labels = rng.choices("xyz", k=len(texts))
    one, many = make(), make(n_jobs=n_jobs)
    expected = one.fit_transform(texts, labels)
    assert (many.fit_transform(texts, labels) != expected).nnz == 0
    assert many.vocabulary_ == one.vocabulary_

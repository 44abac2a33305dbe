import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize
from support import REVIEWS, dense

from sklearn_textrep import (
    BagOfWords,
    HybridVectorizer,
    LsaVectorizer,
    PairVectorizer,
    TextVectorizer,
)

FIRST, SECOND = [*REVIEWS, "good soup"], [*REVIEWS[1:], None, "good soup"]
PAIRS = list(zip(FIRST, SECOND, strict=True))


@pytest.mark.parametrize(
    ("vectorizer", "shared"),
    [(None, np.minimum), (BagOfWords(), np.minimum), (LsaVectorizer(3), np.multiply)],
)
def test_a_row_is_what_differs_what_is_shared_and_the_cosine(vectorizer, shared):
    pairs = PairVectorizer(vectorizer)
    rows = dense(pairs.fit_transform(iter(PAIRS)))
    a, b = (normalize(dense(pairs.vectorizer_.transform(s))) for s in (FIRST, SECOND))
    cosines = cosine_similarity(a, b).diagonal()
    expected = np.c_[normalize(abs(a - b)), normalize(shared(a, b)), cosines]
    assert rows == pytest.approx(expected, abs=1e-5)
    assert pairs.similarity(PAIRS) == pytest.approx(cosines, abs=1e-5)
    assert len(pairs.get_feature_names_out()) == rows.shape[1]
    swapped = np.array([SECOND, FIRST], object).T
    copy = pickle.loads(pickle.dumps(pairs))
    assert dense(copy.transform(swapped)) == pytest.approx(rows, abs=1e-5)


def test_two_columns_of_a_frame():
    frame = pytest.importorskip("pandas").DataFrame(PAIRS)
    rows, expected = (PairVectorizer().fit_transform(X) for X in (frame, PAIRS))
    assert np.array_equal(dense(rows), dense(expected))


@pytest.mark.parametrize("X", [REVIEWS, [("a", "b", "c")], [("a", "b"), ("c",)]])
def test_what_is_no_pair_is_refused(X):
    with pytest.raises(ValueError, match="must be a pair"):
        PairVectorizer().fit(X)


def test_a_vectorizer_refuses_pairs_of_sentences_but_not_of_tokens():
    sentences = [
        ("how do I pay", "can I pay by card"),
        ("怎么申请退货", "如何办理退货"),
    ]
    for X in (sentences, iter(sentences), list(map(list, sentences))):
        with pytest.raises(ValueError, match="PairVectorizer"):
            TextVectorizer().fit(X)
    assert len(BagOfWords().fit([("new york", "a"), ("b", "c")]).vocabulary_) == 4


def test_short_chinese_pairs_and_a_column_of_labels_are_refused():
    with pytest.raises(ValueError, match="PairVectorizer"):
        TextVectorizer().fit([("怎么退货", "何时发货")] * 10)
    with pytest.raises(ValueError, match="all numbers"):
        PairVectorizer().fit(zip(REVIEWS, range(8), strict=True))


def test_a_fitted_vectorizer_stays_and_an_empty_text_shares_nothing():
    hybrid = HybridVectorizer(LsaVectorizer(3), weight=1).fit(REVIEWS)
    pairs = clone(PairVectorizer(hybrid)).fit([("tea", "rice")])
    width = len(hybrid.get_feature_names_out())
    [row] = dense(pairs.transform([(REVIEWS[0], "")]))
    assert len(row) == 2 * width + 1
    assert row[:width].any()
    assert not row[width:].any()

import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from support import REVIEWS, dense

from sklearn_textrep import (
    BagOfWords,
    HybridVectorizer,
    LsaVectorizer,
    PairVectorizer,
    SmoothedTfidf,
    TextVectorizer,
    Tokenizer,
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


@pytest.mark.parametrize(
    "vectorizer",
    [
        None,
        BagOfWords(sparse_output=False),
        SmoothedTfidf(),
        make_pipeline(Tokenizer(), SmoothedTfidf()),
    ],
)
def test_unknown_terms_count(vectorizer):
    known = [("怎么退货", "如何退货"), ("怎么付款", "何时发货")]
    pairs = PairVectorizer(vectorizer).fit(known)
    X = [
        ("怎么注销", "怎么充值"),
        ("注销账号", "注销账号"),
        ("怎么注销", "怎么注销"),
        ("", ""),
    ]
    similarity, rows = pairs.similarity(X), dense(pairs.transform(X))
    assert 0.1 < similarity[0] < 0.6
    assert similarity[1:] == pytest.approx([1, 1, 0])
    assert rows[:, -1] == pytest.approx(similarity)
    assert rows.shape[1] == len(pairs.get_feature_names_out())


@pytest.mark.parametrize("settings", [{"min_df": 2}, {"vocabulary": ["tea", "red"]}])
def test_the_rows_are_the_known_columns_of_the_rows_with_all_terms(settings):
    X = [("red tea", "green tea tea"), ("red wine", "red red bean")]
    full = CountVectorizer().fit([text for pair in X for text in pair])
    a, b = (normalize(dense(full.transform(side))) for side in zip(*X, strict=True))
    pairs = PairVectorizer(BagOfWords(**settings))
    rows = dense(pairs.fit_transform(X))
    known = [full.vocabulary_[t] for t in pairs.vectorizer_.get_feature_names_out()]
    blocks = [normalize(block)[:, known] for block in (abs(a - b), np.minimum(a, b))]
    assert rows == pytest.approx(np.c_[*blocks, (a * b).sum(axis=1)])
    assert dense(pairs.transform(X)) == pytest.approx(rows)


def test_a_term_that_max_df_dropped_is_not_taken_for_a_rare_one():
    X = [("the tea", "the rice"), ("the soup", "the bill")]
    pairs = PairVectorizer(SmoothedTfidf(max_df=0.5)).fit(X)
    assert pairs.similarity(X)[0] == pytest.approx(1 / (1 + (np.log(5 / 2) + 1) ** 2))


def test_an_idf_that_was_set_by_hand_is_used():
    tfidf = SmoothedTfidf().fit(["red tea", "tea"])
    tfidf.idf_ = np.array([3.0, 4.0])
    X = [("red tea", "tea")]
    assert PairVectorizer(tfidf).fit(X).similarity(X) == pytest.approx([0.8])


@pytest.mark.parametrize(
    "vectorizer", [None, TextVectorizer((1, 1), dtype=np.float32), BagOfWords()]
)
def test_rounding_is_no_difference(vectorizer):
    X = [("lost card", " ".join(["lost card"] * n)) for n in range(2, 9)]
    pairs = PairVectorizer(vectorizer).fit([*PAIRS, ("lost card", "card")])
    rows = dense(pairs.transform(X))
    assert not rows[:, : rows.shape[1] // 2].any()


def test_one_that_release_0_2_0_saved_keeps_its_rows():
    saved = Path(__file__).with_name("pairs_0.2.0.pickle").read_bytes()
    pairs, X, rows, similarity = pickle.loads(saved)
    for model in (pairs, pickle.loads(pickle.dumps(pairs))):
        assert dense(model.transform(X)) == pytest.approx(np.array(rows))
        assert model.similarity(X) == pytest.approx(similarity)
    assert similarity[:2] == pytest.approx([1, 0])
    assert pairs.fit([("怎么退货", "如何退货")]).similarity(X)[1] == pytest.approx(1)

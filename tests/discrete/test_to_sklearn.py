"""`to_sklearn` gives a vectorizer with our output, or names what has no equal."""

import pickle
import random

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from support import REVIEWS, assert_same_matrix, assert_same_vectorizer, random_corpus
from test_sklearn_parity import PAIRS, random_settings

from sklearn_textrep import (
    BM25,
    BagOfWords,
    NGramVectorizer,
    OneHot,
    SequenceIndexer,
    SmoothedTfidf,
    TextVectorizer,
    Tokenizer,
    from_sklearn,
    to_sklearn,
)

# The ways to cut that scikit-learn has no parameter for.
OUR_CUTS = [
    {"tokenizer": None},
    {"tokenizer": None, "stop_words": "chinese+english"},
    {"tokenizer": None, "stop_words": ["Green Tea", "這個", "don't"]},
    {"tokenizer": Tokenizer(keep_symbols=True, script="simplified", for_search=True)},
    {"tokenizer": Tokenizer("whitespace", script="simplified")},
    {"analyzer": "char_nospace"},
]


def assert_same_output(ours, theirs, documents):
    assert type(theirs) in (CountVectorizer, TfidfVectorizer)
    assert list(theirs.get_feature_names_out()) == list(ours.get_feature_names_out())
    expected, actual = ours.transform(documents), theirs.transform(documents)
    assert actual.dtype == expected.dtype
    tolerance = 1e-5 if expected.dtype == np.float32 else 1e-12
    np.testing.assert_allclose(
        actual.toarray().astype(float), expected.toarray(), tolerance, tolerance
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("cls", [cls for cls, _ in PAIRS])
@pytest.mark.parametrize("seed", range(2))
def test_random_text_and_settings(cls, seed):
    rng, n_compared = random.Random(seed), 0
    for _ in range(60):
        settings, _ = random_settings(rng, cls is SmoothedTfidf)
        if rng.random() < 0.4:
            settings |= {"token_pattern": None} | rng.choice(OUR_CUTS)
        ours = cls(**settings)
        documents, unseen = random_corpus(rng), random_corpus(rng)
        unfitted = to_sklearn(ours)
        try:
            ours.fit(documents)
        except ValueError:
            with pytest.raises(ValueError, match=r"vocabulary|no terms|max_df"):
                unfitted.fit(documents)
            continue
        fitted = to_sklearn(ours)
        for theirs in (unfitted.fit(documents), fitted):
            assert_same_output(ours, theirs, documents + unseen)
        assert_same_output(from_sklearn(fitted), fitted, unseen)
        n_compared += 1
    assert n_compared > 30


@pytest.mark.parametrize(
    "theirs",
    [
        CountVectorizer(),
        CountVectorizer(analyzer="char_wb", ngram_range=(2, 3), binary=True, min_df=2),
        CountVectorizer(vocabulary={"soup": 1, "bad": 0}, dtype=np.int32),
        TfidfVectorizer(stop_words="english", strip_accents="unicode", max_features=5),
        TfidfVectorizer(tokenizer=str.split, token_pattern=None, use_idf=False),
        TfidfVectorizer(preprocessor=str.upper, norm="l1", encoding="gb18030"),
    ],
)
def test_a_round_trip_keeps_the_parameters(theirs):
    for original in (theirs, clone(theirs).fit(REVIEWS)):
        back = to_sklearn(from_sklearn(original))
        assert type(back) is type(original)
        assert back.get_params() == original.get_params()
    assert back.fixed_vocabulary_ == original.fixed_vocabulary_
    assert_same_output(original, back, REVIEWS)


@pytest.mark.parametrize("cls", [BagOfWords, NGramVectorizer, OneHot, SmoothedTfidf])
@pytest.mark.parametrize("tokenizer", ["sklearn", "whitespace", Tokenizer("sklearn")])
def test_it_holds_nothing_of_ours(cls, tokenizer):
    ours = cls(tokenizer=tokenizer, stop_words=["and"]).fit(REVIEWS)
    saved = pickle.dumps(to_sklearn(ours))
    assert b"textrep" not in saved
    assert_same_output(ours, pickle.loads(saved), REVIEWS)


def test_the_default_tokenizer_is_saved_and_cloned_with_it():
    ours = SmoothedTfidf(stop_words="chinese", ngram_range=(1, 2))
    theirs = clone(pickle.loads(pickle.dumps(to_sklearn(ours))))
    assert_same_vectorizer(ours, theirs, REVIEWS, ["ＧＯＯＤ的面条"])
    assert "面条 好吃" in theirs.vocabulary_


def test_token_lists_are_joined_by_spaces():
    tokens = Tokenizer().transform(REVIEWS)
    ours = SmoothedTfidf(tokenizer="whitespace", ngram_range=(1, 2)).fit(tokens)
    rows = to_sklearn(ours).transform([" ".join(row) for row in tokens])
    assert_same_matrix(ours.transform(tokens), rows)


def test_files_are_read_once(tmp_path):
    (tmp_path / "a").write_text(REVIEWS[0], "gb18030")
    ours = SmoothedTfidf(input="filename", encoding="gb18030", use_idf=False)
    assert_same_output(ours.fit([tmp_path / "a"]), to_sklearn(ours), [tmp_path / "a"])


def test_it_follows_the_fit_and_not_later_parameters(tmp_path):
    (tmp_path / "stop.txt").write_text("soup\nand\n")
    ours = SmoothedTfidf(
        tokenizer="sklearn", stop_words=tmp_path / "stop.txt", ngram_range=(1, 2)
    ).fit(REVIEWS)
    (tmp_path / "stop.txt").unlink()
    ours.set_params(tokenizer="jieba", lowercase=False, norm=None, mode="frequency")
    assert_same_output(ours, to_sklearn(ours), REVIEWS)


def test_it_shares_nothing_with_ours():
    ours = SmoothedTfidf().partial_fit(REVIEWS[:4]).partial_fit(REVIEWS[4:])
    theirs = to_sklearn(ours)
    assert_same_output(ours, theirs, REVIEWS)
    theirs.idf_[:] = 0
    theirs.vocabulary_.clear()
    assert_same_output(ours, to_sklearn(SmoothedTfidf().fit(REVIEWS)), REVIEWS)
    assert "面条" in ours.vocabulary_


def test_a_vocabulary_without_an_idf_is_not_fitted():
    ours = SmoothedTfidf(vocabulary=["面条"])
    assert list(ours.get_feature_names_out()) == ["面条"]
    with pytest.raises(NotFittedError):
        to_sklearn(ours).transform(REVIEWS)


def test_a_norm_makes_frequencies_equal_to_counts():
    ours = SmoothedTfidf(mode="frequency", min_df=2).fit(REVIEWS)
    assert_same_output(ours, to_sklearn(ours), REVIEWS)


@pytest.mark.parametrize(
    ("ours", "setting"),
    [
        (SmoothedTfidf(idf_formula="textbook"), "idf_formula='textbook'"),
        (SmoothedTfidf(smooth_idf=False, vocabulary=["汤", "x"]), "smooth_idf=False"),
        (BagOfWords(vocabulary_order="frequency"), "vocabulary_order='frequency'"),
        (BagOfWords(tie_break="term", max_features=9), "tie_break='term'"),
    ],
)
def test_some_settings_convert_only_once_fitted(ours, setting):
    with pytest.raises(ValueError, match=f"{setting}.* Fit it first"):
        to_sklearn(ours)
    ours = clone(ours).fit(REVIEWS)
    assert_same_output(ours, to_sklearn(ours), REVIEWS)


class Stemming(BagOfWords):
    def build_tokenizer(self):
        return lambda text: [word[:3] for word in text.split()]


@pytest.mark.parametrize(
    ("ours", "cause"),
    [
        (BagOfWords(mode="frequency"), "mode='frequency'"),
        (SmoothedTfidf(mode="frequency", norm=None), "mode='frequency'"),
        (OneHot(layout="position", max_length=3), "layout='position'"),
        (SmoothedTfidf(sparse_output=False), "sparse_output=False"),
        (BM25(), "BM25"),
        (TextVectorizer(), "TextVectorizer"),
        (SequenceIndexer(), "SequenceIndexer"),
        (Stemming(), "Stemming"),
        (make_pipeline(BagOfWords()), "Pipeline"),
    ],
)
def test_the_error_names_what_has_no_equal(ours, cause):
    for vectorizer in (ours, clone(ours).fit(REVIEWS)):
        with pytest.raises(ValueError, match=f"^{cause} has no equal"):
            to_sklearn(vectorizer)

"""Explanations of what users really build."""

import random

import numpy as np
import pytest
from sklearn import preprocessing as scale
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import VarianceThreshold
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
from support import LABELS, REVIEWS, Page, dense

import sklearn_textrep as textrep
from sklearn_textrep import BagOfWords, TextVectorizer, explain_prediction

DOCUMENT = "服务太差了，Bad soup 不好 鲸鱼"


def assert_adds_up(explanation, score):
    assert explanation.score == pytest.approx(score, abs=1e-5)
    for rows in (explanation.rows, explanation.words):
        total = explanation.intercept + sum(row.contribution for row in rows)
        assert total == pytest.approx(score, abs=1e-5)


def test_a_list_holds_documents_unless_the_model_knows_tokens():
    model = make_pipeline(TextVectorizer(), LinearSVC()).fit(REVIEWS, LABELS)
    alone = explain_prediction(model, DOCUMENT)
    for X in ([DOCUMENT], (DOCUMENT,), np.array([DOCUMENT])):
        assert explain_prediction(model, X).rows == alone.rows
    with pytest.raises(ValueError, match="one document or row, and got 2"):
        explain_prediction(model, ["bad soup", "good"])
    model = make_pipeline(BagOfWords(), LinearSVC()).fit([["a-b", "c"], ["d"]], [0, 1])
    for tokens in (["a-b"], [["a-b"]], ["a-b", "x"]):
        assert [row.term for row in explain_prediction(model, tokens).rows] == ["a-b"]


def test_a_word_is_one_line_as_it_is_written():
    texts = ["Is there a list of ATM machines?", "my atm card", "good soup", "bad"]
    model = make_pipeline(TextVectorizer(), LinearSVC()).fit(texts, [1, 1, 0, 0])
    explanation = explain_prediction(model, texts[0])
    words = {row.term for row in explanation.words}
    assert words == {"Is", "there", "a", "list", "of", "ATM", "machines", "?"}
    assert "sub:" not in repr(explanation) + explanation._repr_html_()
    assert "sub:<atm" in {row.term for row in explanation.rows}


VECTORIZERS = [
    TextVectorizer(),
    BagOfWords(),
    make_pipeline(textrep.JoinColumns(), textrep.BM25()),
    make_union(textrep.SmoothedTfidf(analyzer="char"), TextVectorizer()),
    textrep.LsaVectorizer(4),
    textrep.HybridVectorizer(textrep.LsaVectorizer(4), weight=0.7),
]
BETWEEN = [
    scale.Normalizer(),
    scale.Normalizer("l1"),
    scale.MaxAbsScaler(),
    scale.StandardScaler(with_mean=False),
    TfidfTransformer(),
    TruncatedSVD(3, random_state=0),
    VarianceThreshold(),
]


@pytest.mark.parametrize("seed", range(30))
def test_contributions_add_up_and_the_intercept_hides_no_term(seed):
    chance = random.Random(seed)
    vectorizer = VECTORIZERS[seed % len(VECTORIZERS)]
    steps = chance.sample(BETWEEN, chance.randrange(4))
    model = chance.choice([LinearSVC(), LogisticRegression(), RidgeClassifier()])
    pipeline = clone(make_pipeline(vectorizer, *steps, model))
    pipeline.fit(REVIEWS, np.arange(8) % 3)
    text = " ".join(chance.sample(REVIEWS, 2))
    [scores], explanation = (
        pipeline.decision_function([text]),
        explain_prediction(pipeline, text),
    )
    assert explanation.label == pipeline.predict([text])
    assert_adds_up(explanation, scores.max())
    if "Lsa" not in repr(vectorizer):  # Its mean belongs to no word.
        intercept = pipeline[-1].intercept_[scores.argmax()]
        assert explanation.intercept == pytest.approx(intercept, abs=1e-5)


def test_a_term_s_share_through_a_projection_is_the_product_of_the_matrices():
    steps = BagOfWords(), scale.Normalizer(), TruncatedSVD(3), LinearSVC()
    words, _, svd, svc = steps
    pipeline = make_pipeline(*steps).fit(REVIEWS, LABELS)
    [counts] = dense(words.transform([DOCUMENT]))
    shares = counts / np.linalg.norm(counts) * (svc.coef_ @ svd.components_)[0]
    expected = {t: shares[i] for t, i in words.vocabulary_.items() if counts[i]}
    rows = explain_prediction(pipeline, DOCUMENT, 1).rows
    assert {row.term: row.contribution for row in rows} == pytest.approx(expected)


def test_the_words_of_lsa_carry_the_score():
    texts = ["good tasty soup", "tasty good rice", "bad cold soup", "cold bad rice"] * 3
    model = make_pipeline(textrep.LsaVectorizer(3), LinearSVC()).fit(
        texts, [1, 1, 0, 0] * 3
    )
    words = explain_prediction(model, "tasty but cold", 1).words
    assert (words[0].term, words[-1].term) == ("tasty", "cold")
    assert words[0].contribution > 0.2 > -0.2 > words[-1].contribution


@pytest.fixture
def table():
    pandas = pytest.importorskip("pandas")
    columns = {"title": REVIEWS[::-1], "body": [None, *REVIEWS[1:]], "note": REVIEWS}
    return pandas.DataFrame(columns | {"kind": list("aabbabab"), "price": range(8)})


@pytest.mark.parametrize("threshold", [0, 1])
def test_each_column_s_share(table, threshold):
    columns = make_column_transformer(
        (make_pipeline(textrep.JoinColumns(), TextVectorizer()), ["title", "body"]),
        (BagOfWords(), "note"),
        (scale.OneHotEncoder(), ["kind"]),
        remainder=scale.StandardScaler(),
        sparse_threshold=threshold,
    )
    model = make_pipeline(columns, LinearSVC()).fit(table, LABELS)
    products = dense(columns.transform(table[3:4]))[0] * model[-1].coef_[0]
    expected = [products[span].sum() for span in columns.output_indices_.values()]
    for row in (table[3:4], table.iloc[3], table.iloc[3].to_dict()):
        explanation = explain_prediction(model, row, 1)
        names = ["title, body", "note", "kind", "price"]
        assert explanation.columns == pytest.approx(
            dict(zip(names, expected, strict=True))
        )
        assert_adds_up(explanation, model.decision_function(table[3:4])[0])
    assert [passage.column for passage in explanation._passages] == names[:2]
    assert "span" in Page(explanation._repr_html_()).tags
    with pytest.raises(ValueError, match="got 8"):
        explain_prediction(model, table)


def test_joined_columns(table):
    X = table[["title", "body"]]
    model = make_pipeline(textrep.JoinColumns(), TextVectorizer(), LinearSVC())
    scores = model.fit(X, LABELS).decision_function(X)
    for row in (X[:1], X.iloc[0], [X.title[0], None]):
        assert_adds_up(explain_prediction(model, row, 1), scores[0])


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(TextVectorizer(), CalibratedClassifierCV(LinearSVC(), cv=2)),
        CalibratedClassifierCV(make_pipeline(TextVectorizer(), LinearSVC()), cv=2),
        make_pipeline(TextVectorizer(), TunedThresholdClassifierCV(LinearSVC(), cv=2)),
        TunedThresholdClassifierCV(make_pipeline(BagOfWords(), LinearSVC()), cv=2),
        make_pipeline(BagOfWords(), ComplementNB()),
    ],
)
def test_the_label_is_that_of_predict(model):
    model.fit(REVIEWS * 2, list(LABELS) * 2)
    for text in ["bad", "good", "鲸鱼", DOCUMENT]:
        explanation = explain_prediction(model, text)
        assert explanation.label == model.predict([text])
        assert_adds_up(explanation, explanation.score)
    shares = {
        row.term: row.contribution
        for row in explain_prediction(model, "bad good", 1).words
    }
    assert shares["good"] > 0 > shares["bad"]


def test_a_model_for_each_label():
    y = np.c_[LABELS, np.arange(8) % 3 == 0]
    model = make_pipeline(TextVectorizer(), MultiOutputClassifier(LinearSVC()))
    row = model.fit(REVIEWS, y)[0].transform([DOCUMENT])
    for number, part in enumerate(model[-1].estimators_):
        explanation = explain_prediction(model, DOCUMENT, number)
        assert_adds_up(explanation, part.decision_function(row)[0])


class Doubled(TextVectorizer):
    def fit_transform(self, X, y=None):
        return self.fit(X).transform(X)

    def transform(self, X):
        return 2 * super().transform(X)


class Narrow(Doubled):
    def transform(self, X):
        return super().transform(X)[:, 5:]


def test_a_subclass_gets_its_own_score_or_an_error():
    model = make_pipeline(Doubled(), LinearSVC()).fit(REVIEWS, LABELS)
    explanation = explain_prediction(model, DOCUMENT, 1)
    assert_adds_up(explanation, model.decision_function([DOCUMENT])[0])
    assert explanation.intercept == pytest.approx(model[-1].intercept_[0])
    model = make_pipeline(Narrow(), LinearSVC()).fit(REVIEWS, LABELS)
    with pytest.raises(ValueError, match="this Narrow"):
        explain_prediction(model, DOCUMENT)


def test_a_category_belongs_to_its_own_column(table):
    table = table.assign(kind=["brand new", "old"] * 4, brand="x")
    parts = (BagOfWords(), "note"), (scale.OneHotEncoder(), ["kind", "brand"])
    steps = scale.FunctionTransformer(), make_column_transformer(*parts), LinearSVC()
    model = make_pipeline(*steps).fit(table, [1, 0] * 4)
    shares = explain_prediction(model, table.iloc[0]).columns
    assert shares["kind"] == pytest.approx(model[-1].coef_[0, -3])


def test_two_texts_are_no_row_of_a_model_that_saw_no_table():
    model = make_pipeline(textrep.JoinColumns(), BagOfWords(), LinearSVC())
    with pytest.raises(ValueError, match="got 2"):
        explain_prediction(model.fit(REVIEWS, LABELS), ["bad", "good"])


def test_a_calibrated_model_for_each_label():
    each = OneVsRestClassifier(CalibratedClassifierCV(LinearSVC(), cv=2))
    model = make_pipeline(BagOfWords(), each).fit(REVIEWS, np.c_[LABELS, LABELS])
    row = model[0].transform([DOCUMENT])
    folds = each.estimators_[1].calibrated_classifiers_
    score = np.mean([fold.estimator.decision_function(row) for fold in folds])
    assert_adds_up(explain_prediction(model, DOCUMENT, 1), score)

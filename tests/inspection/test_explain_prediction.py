import numpy as np
import pytest
from sklearn import linear_model as linear
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.kernel_approximation import RBFSampler
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.svm import SVC, LinearSVC
from support import LABELS, REVIEWS, Page, dense

import sklearn_textrep as textrep
from sklearn_textrep import SmoothedTfidf, TextVectorizer, explain_prediction

THREE = ["food", "service", "food", "service", "goods", "goods", "food", "service"]
DOCUMENT = "服务太差了，Bad soup 不好 鲸鱼"


def union():
    parts = [("words", textrep.BM25()), ("none", "drop"), ("all", TextVectorizer())]
    return FeatureUnion(parts, transformer_weights={"words": 0.5})


def total(explanation):
    return explanation.intercept + sum(row.contribution for row in explanation.rows)


@pytest.mark.parametrize(
    "steps",
    [
        lambda: [TextVectorizer()],
        lambda: [textrep.OneHot(layout="position", max_length=4)],
        lambda: [textrep.Tokenizer(), textrep.BagOfWords(sparse_output=False)],
        lambda: [union(), "passthrough", SelectKBest(chi2, k=40)],
    ],
)
@pytest.mark.parametrize(
    "model", [LinearSVC(), linear.LogisticRegression(), linear.RidgeClassifier()]
)
def test_each_contribution_is_a_value_times_a_weight(steps, model):
    pipeline = make_pipeline(*steps(), model).fit(REVIEWS, THREE)
    [row] = dense(pipeline[:-1].transform([DOCUMENT]))
    names = pipeline[:-1].get_feature_names_out()
    assert explain_prediction(pipeline, DOCUMENT).label == pipeline.predict([DOCUMENT])
    for number, label in enumerate(model.classes_):
        explanation = explain_prediction(pipeline, DOCUMENT, label)
        expected = {names[i]: row[i] * model.coef_[number, i] for i in row.nonzero()[0]}
        assert {r.term: r.contribution for r in explanation.rows} == pytest.approx(
            expected
        )
        assert explanation.intercept == pytest.approx(model.intercept_[number])
        [scores] = pipeline.decision_function([DOCUMENT])
        assert total(explanation) == pytest.approx(scores[number])


@pytest.mark.parametrize("model", [LinearSVC(), SVC(kernel="linear")])
def test_with_two_classes_it_points_toward_the_label(model):
    pipeline = make_pipeline(SmoothedTfidf(), model).fit(REVIEWS, LABELS)
    [score] = pipeline.decision_function(["bad, good bad"])
    bad, good = (explain_prediction(pipeline, "bad, good bad", t) for t in (None, 1))
    assert (bad.label, [row.term for row in bad.rows]) == (0, ["bad", "good"])
    assert (total(bad), total(good)) == pytest.approx((-score, score))


@pytest.mark.parametrize("y", [LABELS, THREE])
def test_naive_bayes(y):
    pipeline = make_pipeline(textrep.BagOfWords(), MultinomialNB()).fit(REVIEWS, y)
    explanation = explain_prediction(pipeline, "bad bad good")
    [scores] = pipeline[-1].predict_joint_log_proba(
        pipeline[0].transform(["bad bad good"])
    )
    assert total(explanation) == pytest.approx(scores.max())
    logs = pipeline[-1].feature_log_prob_[:, pipeline[0].vocabulary_["bad"]]
    lead = logs[scores.argmax()] - logs.mean()
    assert explanation.rows[0] == ("bad", pytest.approx(2 * lead), 2)


def test_regression_with_one_output_or_several():
    pipeline = make_pipeline(TextVectorizer(), linear.Ridge())
    y = np.linspace(0, 5, 16).reshape(8, 2) ** 2
    explanation = explain_prediction(pipeline.fit(REVIEWS, y[:, 0]), DOCUMENT)
    assert explanation.label is None
    assert total(explanation) == pytest.approx(pipeline.predict([DOCUMENT])[0])
    with pytest.raises(ValueError, match="no target"):
        explain_prediction(pipeline, DOCUMENT, 1)
    explanation = explain_prediction(pipeline.fit(REVIEWS, y), DOCUMENT, 0)
    assert total(explanation) == pytest.approx(pipeline.predict([DOCUMENT])[0, 0])


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_model_that_tunes_itself_is_no_search():
    model = linear.LogisticRegressionCV(Cs=2, cv=2)
    pipeline = make_pipeline(SmoothedTfidf(), model).fit(REVIEWS, LABELS)
    assert explain_prediction(pipeline, DOCUMENT).label == pipeline.predict([DOCUMENT])


@pytest.mark.filterwarnings("ignore:Label not 2 is present")
def test_several_labels_a_row():
    y = np.c_[LABELS, np.array(THREE) == "food", [0] * 8]
    pipeline = make_pipeline(TextVectorizer(), OneVsRestClassifier(LinearSVC()))
    [scores] = pipeline.fit(REVIEWS, y).decision_function([DOCUMENT])
    assert total(explain_prediction(pipeline, DOCUMENT, 1)) == pytest.approx(scores[1])


def test_a_grid_search_stands_for_its_best():
    pipeline = make_pipeline(TextVectorizer(), LinearSVC(random_state=0))
    search = GridSearchCV(pipeline, {"linearsvc__C": [0.1, 1]}, cv=2)
    with pytest.raises(ValueError, match="Fit it first"):
        explain_prediction(search, DOCUMENT)
    explanation = explain_prediction(search.fit(REVIEWS, LABELS), DOCUMENT, 1)
    assert total(explanation) == pytest.approx(search.decision_function([DOCUMENT])[0])
    assert list(explanation.to_frame()) == ["term", "contribution", "value"]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([SmoothedTfidf(), RandomForestClassifier(2)], "RandomForest.*SHAP"),
        ([SmoothedTfidf(), SVC()], "no weight"),
        ([SmoothedTfidf(), SVC(kernel="linear")], "pairs of classes"),
        (
            [SmoothedTfidf(), SVC(kernel="linear", decision_function_shape="ovo")],
            "pairs of classes",
        ),
        ([SmoothedTfidf(), linear.PoissonRegressor()], "link function"),
        ([SmoothedTfidf(), RBFSampler(), LinearSVC()], "after RBFSampler"),
        ([textrep.BagOfWords(), MultinomialNB(alpha=0)], "alpha=0"),
        ([TfidfVectorizer(), LinearSVC()], "from_sklearn"),
        ([textrep.HashedVectorizer(n_features=9), LinearSVC()], "hashed column"),
        ([textrep.SequenceIndexer(), linear.Ridge()], "must be terms"),
        ([SmoothedTfidf()], "alone"),
    ],
)
@pytest.mark.filterwarnings("ignore:divide by zero")
def test_anything_else_says_why(steps, message):
    pipeline = make_pipeline(*steps).fit(REVIEWS, np.arange(8) % 3)
    with pytest.raises(ValueError, match=message):
        explain_prediction(pipeline, DOCUMENT)


def test_mistakes_and_empty_documents():
    pipeline = make_pipeline(TextVectorizer(), LinearSVC())
    with pytest.raises(NotFittedError):
        explain_prediction(pipeline, DOCUMENT)
    with pytest.raises(ValueError, match=r"'tea'.*'food'"):
        explain_prediction(pipeline.fit(REVIEWS, THREE), DOCUMENT, "tea")
    for nothing in (None, "", []):
        assert (
            "intercept decides" in explain_prediction(pipeline, nothing)._repr_html_()
        )


@pytest.mark.parametrize(
    "vectorizer",
    [
        TextVectorizer(stop_words=["的"]),
        SmoothedTfidf(tokenizer="sklearn", strip_accents="unicode", ngram_range=(1, 2)),
        TextVectorizer(tokenizer="jieba"),
        SmoothedTfidf(tokenizer="jieba"),
        SmoothedTfidf(tokenizer=str.split),
        SmoothedTfidf(token_pattern=r"(\w)\w*"),
        SmoothedTfidf(preprocessor=str.strip),
        SmoothedTfidf(analyzer="char", ngram_range=(1, 3)),
        SmoothedTfidf(analyzer="char_wb", ngram_range=(2, 4)),
    ],
)
def test_the_text_carries_all_the_contributions_and_stays_text(vectorizer):
    text = " \u200bＢａｄ cafe\u0301 的  服务太差<script>$x$ & 鐵路 soupです"
    labels = ["<b>", *THREE]
    pipeline = make_pipeline(vectorizer, LinearSVC()).fit([text, *REVIEWS], labels)
    explanation = explain_prediction(pipeline, text)
    if vectorizer.get_params().get("analyzer") != "char_wb":  # Its " " is nowhere.
        assert explanation._passages[0].shares.sum() == pytest.approx(
            total(explanation) - explanation.intercept
        )
    page = Page(explanation._repr_html_())
    assert page.tags <= {"div", "table", "tr", "th", "td", "p", "b", "span"}
    assert "<script>" not in explanation._repr_html_()
    assert "&lt;b&gt;" in explanation._repr_html_()


def test_the_colour_is_on_the_word_that_earned_it():
    pipeline = make_pipeline(SmoothedTfidf(), LinearSVC()).fit(REVIEWS, LABELS)
    shares = explain_prediction(pipeline, "\u200bｂａｄ, good?", 0)._passages[0].shares
    assert np.sign(shares).tolist() == [0, 1, 1, 1, 0, 0, -1, -1, -1, -1, 0]

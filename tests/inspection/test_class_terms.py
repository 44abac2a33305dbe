import io
import warnings

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from support import LABELS, REVIEWS

import sklearn_textrep as textrep
from sklearn_textrep import TextVectorizer, explain_model, plot_terms

TEXTS = ["高考成绩公布", "高考报名", "今年高考", "股票大涨", "股票成绩", "今年股票"]
TOPICS = ["school"] * 3 + ["money"] * 3


def test_for_plain_words_the_weights_are_the_model_s():
    words, svc = textrep.SmoothedTfidf(), LinearSVC()
    found = explain_model(make_pipeline(words, svc).fit(REVIEWS, np.arange(8) % 3), 3)
    for label, weights in enumerate(svc.coef_):
        assert [w for _, w in found[label]] == pytest.approx(np.sort(weights)[:-4:-1])
        for term, weight in found[label]:
            assert weight == pytest.approx(weights[words.vocabulary_[term]])


@pytest.mark.parametrize(
    "steps",
    [
        [TextVectorizer(), LinearSVC()],
        [TextVectorizer(), MultinomialNB()],
        [textrep.HybridVectorizer(textrep.LsaVectorizer(3), weight=1), LinearSVC()],
        [textrep.JoinColumns(), TextVectorizer(), LinearSVC()],
    ],
)
def test_it_lists_words_and_no_pieces_of_them(steps):
    found = explain_model(make_pipeline(*steps).fit(TEXTS, TOPICS))
    assert (found["school"][0][0], found["money"][0][0]) == ("高考", "股票")
    terms = {term for pairs in found.values() for term, _ in pairs}
    assert terms <= set(textrep.Tokenizer().transform([" ".join(TEXTS)])[0])


def test_a_phrase_is_listed_if_it_says_more_than_its_words():
    texts = ["not bad", "good", "very good", "not good", "bad", "very bad"]
    words = textrep.SmoothedTfidf(ngram_range=(1, 2), norm=None)
    model = make_pipeline(words, LinearSVC()).fit(texts, [1, 1, 1, 0, 0, 0])
    assert set(dict(explain_model(model, 2)[1])) == {"good", "not bad"}


def test_the_columns_of_a_table_and_a_regression():
    table = np.array([TEXTS, ["same"] * 5 + ["rare"], range(6)], object).T
    parts = (TextVectorizer(), 0), (TextVectorizer(), 1)
    columns = make_column_transformer(*parts, remainder="drop")
    found = explain_model(
        make_pipeline(columns, Ridge()).fit(table, [5, 5, 5, 1, 1, 1])
    )
    assert (found["higher"][0][0], found["lower"][0][0]) == ("0: 高考", "0: 股票")


def test_a_tree_is_refused():
    model = make_pipeline(TextVectorizer(), RandomForestClassifier(2))
    with pytest.raises(ValueError, match="SHAP"):
        explain_model(model.fit(REVIEWS, LABELS))


def test_the_plot_has_a_bar_for_each_term_and_text_stays_text():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    terms = {"$a": [(r"$\no$", 2.0), ("b", 1.0)], 2: [("c", 0.5)], "none": []}
    figure = plot_terms(terms)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        figure.savefig(io.BytesIO())
    pyplot.close(figure)
    for ax, (label, pairs) in zip(figure.axes, terms.items(), strict=True):
        assert ax.get_title("left") == str(label)
        bars = zip(ax.get_yticklabels(), ax.patches, strict=True)
        assert [(name.get_text(), bar.get_width()) for name, bar in bars] == pairs
    with pytest.raises(ValueError, match="must be a dict"):
        plot_terms([("b", 1.0)])


def test_a_model_with_no_words_has_empty_lists():
    model = make_pipeline(TextVectorizer(), LinearSVC()).fit(["!", "?"], [0, 1])
    assert explain_model(model) == {0: [], 1: []}

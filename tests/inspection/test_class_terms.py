import cProfile
import io
import pstats
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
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


DRINKS = ["expensive,green tea", "green tea", "expensive,milk", "cheap,tea", "green"]
LIKED = [1, 1, 1, 0, 0]


def moved_by(model, document, empty=""):
    return np.diff(model.decision_function([empty, document]))[0]


@pytest.mark.parametrize("ngrams", [(1, 1), (1, 2)])
@pytest.mark.parametrize(
    ("settings", "texts", "term"),
    [
        ({"tokenizer": textrep.Tokenizer(stem="english")}, DRINKS, "expens"),
        (
            {"tokenizer": textrep.Tokenizer(user_words=["Green Tea"])},
            [*DRINKS[:3], "cheap,tea,tea", "green"],
            "green tea",
        ),
        ({"token_pattern": "[^,]+"}, DRINKS, "green tea"),
        ({}, [text.split(",") for text in DRINKS], "green tea"),
    ],
)
def test_a_term_is_not_analysed_again(settings, texts, term, ngrams):
    words, svc = textrep.SmoothedTfidf(**settings, ngram_range=ngrams), LinearSVC()
    found = dict(explain_model(make_pipeline(words, svc).fit(texts, LIKED))[1])
    assert found[term] == pytest.approx(svc.coef_[0, words.vocabulary_[term]])


def test_a_user_word_is_whole_though_its_words_are_commoner():
    tokenizer = textrep.Tokenizer(user_words=["Green Tea"])
    words = textrep.SmoothedTfidf(tokenizer=tokenizer, ngram_range=(1, 2))
    texts = ["green tea", "green", "tea", "green", "tea"]
    model = make_pipeline(words, LinearSVC()).fit(texts, [1, 0, 0, 0, 0])
    assert explain_model(model)[1] == [
        ("green tea", pytest.approx(moved_by(model, "green tea")))
    ]


def hybrid(**settings):
    return textrep.HybridVectorizer(
        textrep.LsaVectorizer(3, **settings), TextVectorizer(**settings), weight=1
    )


@pytest.mark.parametrize(
    ("first", "word"),
    [
        (TextVectorizer(token_pattern="[^,]+"), "green tea"),
        (textrep.LsaVectorizer(3, token_pattern="[^,]+"), "green tea"),
        (hybrid(token_pattern="[^,]+"), "green tea"),
        (hybrid(), "expensive"),
        (
            textrep.HybridVectorizer(textrep.Word2Vec(min_count=1), weight=1),
            "expensive",
        ),
        (
            make_union(
                textrep.SmoothedTfidf(),
                textrep.SmoothedTfidf(analyzer="char_wb", ngram_range=(1, 3)),
                textrep.SmoothedTfidf(tokenizer=textrep.Tokenizer(stem="english")),
            ).set_params(transformer_weights={"smoothedtfidf-2": 3}),
            "expensive",
        ),
    ],
)
def test_a_word_weighs_what_it_does_as_a_text(first, word):
    model = make_pipeline(first, LinearSVC()).fit(DRINKS, LIKED)
    weight = dict(explain_model(model, 30)[1])[word]
    assert weight == pytest.approx(moved_by(model, word), abs=1e-5)


@pytest.mark.parametrize("make", [TextVectorizer, hybrid])
def test_a_model_of_files_is_explained_as_one_of_their_texts(make, tmp_path):
    paths = [tmp_path / f"{n}.txt" for n in range(len(DRINKS))]
    for path, text in zip(paths, DRINKS, strict=True):
        path.write_text(text)
    of_files, of_texts = (
        make_pipeline(make(input=kind), LinearSVC(random_state=0)).fit(X, LIKED)
        for kind, X in [("filename", paths), ("content", DRINKS)]
    )
    assert explain_model(of_files) == explain_model(of_texts)
    assert "expensive" in dict(explain_model(of_files)[1])


def test_a_model_of_pieces_lists_them_with_their_own_weights():
    pieces, svc = TextVectorizer(word_ngrams=None), LinearSVC()
    found = explain_model(make_pipeline(pieces, svc).fit(DRINKS, LIKED), 50)[1]
    column = pieces.vocabulary_["sub:<exp"]
    assert dict(found)["<exp"] == pytest.approx(svc.coef_[0, column])


def test_the_work_is_linear_in_k():
    texts = [" ".join(f"{letter}{n}" for n in range(400)) for letter in "ab"]
    model = make_pipeline(textrep.SmoothedTfidf(), LinearSVC()).fit(texts, [0, 1])

    def n_calls(k):
        with cProfile.Profile() as profile:
            assert len(explain_model(model, k)[1]) == k
        return pstats.Stats(profile).total_calls

    n_calls(1)
    few, more, most = map(n_calls, (100, 200, 300))
    assert most - more < 1.2 * (more - few)


@pytest.mark.parametrize("labels", [["no", "yes"], ["a", "b", "c"]])
def test_a_calibration_by_temperature_keeps_the_labels(labels):
    if tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 8):
        pytest.skip("scikit-learn has no temperature scaling before 1.8")
    calibrated = CalibratedClassifierCV(LinearSVC(), method="temperature", cv=2)
    texts = [f"is{label}" for label in labels] * 4
    model = make_pipeline(TextVectorizer(), calibrated).fit(texts, labels * 4)
    for label in labels:
        assert explain_model(model)[label][0][0] == f"is{label}"
        explanation = textrep.explain_prediction(model, f"is{label}")
        assert explanation.label == label
        assert explanation.words[0].contribution > 0


def test_a_row_with_na_is_explained_as_its_frame_is():
    pandas = pytest.importorskip("pandas")
    stars = pandas.array([None, 5, 4, 1, 2], "Int64")
    frame = pandas.DataFrame({"text": DRINKS, "stars": stars})
    parts = (TextVectorizer(), "text"), (SimpleImputer(), ["stars"])
    model = make_pipeline(make_column_transformer(*parts), LinearSVC())
    model.fit(frame, LIKED)
    explanation = textrep.explain_prediction(model, frame.iloc[0], target=1)
    assert explanation.score == pytest.approx(model.decision_function(frame)[0])


@pytest.mark.parametrize("character", "\0\x01\x1b\x1f\x9b\ud800\uffff", ids=ascii)
def test_a_control_character_is_spelt_out_in_plots_and_html(character):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    term, shown = f"a{character}b", ascii(f"a{character}b")[1:-1]
    vectors = textrep.WordVectors([term, "c"], np.eye(2))
    for figure in plot_terms({term: [(term, 1.0)]}), vectors.plot([term, "c"]).figure:
        figure.savefig(svg := io.StringIO(), format="svg")
        pyplot.close(figure)
        ElementTree.fromstring(svg.getvalue())
        assert shown in svg.getvalue()
    words = textrep.SmoothedTfidf(token_pattern="[^,]+")
    model = make_pipeline(words, LinearSVC()).fit([term, "c"], ["x", "y"])
    for view in textrep.explain_prediction(model, term), words.explain(term):
        assert character not in view._repr_html_()
        assert shown in "".join(ElementTree.fromstring(view._repr_html_()).itertext())


def test_a_subclass_with_rows_of_its_own_is_refused():
    class Doubled(TextVectorizer):
        def transform(self, X):
            return 2 * super().transform(X)

    with pytest.raises(ValueError, match="other columns"):
        explain_model(make_pipeline(Doubled(), LinearSVC()).fit(DRINKS, LIKED))


def test_a_phrase_with_a_pruned_word_is_still_a_phrase():
    texts = ["the soup", "the soup", "the rice", "the rice", "the soup rice"]
    model = make_pipeline(TextVectorizer(max_df=0.9), LinearSVC())
    found = explain_model(model.fit(texts, [1, 1, 0, 0, 0]))[0]
    assert found[0] == ("rice", pytest.approx(-moved_by(model, "rice")))
    assert "the rice" not in dict(found)

import datetime
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import log_loss, recall_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    TunedThresholdClassifierCV,
    cross_val_score,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
from support import LABELS, REVIEWS, ctrl_c_after

from sklearn_textrep import (
    BagOfWords,
    DataWarning,
    InvalidInputError,
    JoinColumns,
    LsaVectorizer,
    SmoothedTfidf,
    TextClassifier,
    TextVectorizer,
    Tokenizer,
    explain_model,
    explain_prediction,
)
from sklearn_textrep._kernels.tasks.svm import SparseRows
from sklearn_textrep.tasks import linear_model


def corpus(n_texts, n_classes, seed=0, on_topic=0.3, n_words=8, n_lone=2):
    """Each class has 40 words of its own. Others are common, or in one text only."""
    rng = np.random.RandomState(seed)
    y = np.arange(n_texts) % n_classes

    def word(label):
        topic = label if rng.rand() < on_topic else rng.randint(n_classes)
        return f"t{topic}w{rng.randint(40)}"

    texts = [
        [word(label) for _ in range(n_words)]
        + [f"x{seed}r{row}n{n}" for n in range(n_lone)]
        for row, label in enumerate(y)
    ]
    return list(map(" ".join, texts)), y


def by_words(**settings):
    return TextClassifier(SmoothedTfidf(), **settings)


@pytest.fixture
def exactly(monkeypatch):
    """Solve closely, and leave the intercepts as the SVM has them."""
    monkeypatch.setattr(linear_model, "TOLERANCE", 1e-4)
    monkeypatch.setattr(linear_model, "calibrate", lambda *_: (1.0, 0))


@pytest.mark.usefixtures("exactly")
@pytest.mark.parametrize("n_classes", [2, 3, 11])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3, 1: 0.5}])
@pytest.mark.parametrize("is_weighed", [False, True])
def test_the_weights_are_linear_svcs(n_classes, class_weight, is_weighed):
    texts, y = corpus(150, n_classes)
    y[:30] = 0
    weights = np.random.RandomState(0).rand(150) * 2 if is_weighed else None
    if class_weight == "balanced" and is_weighed:
        weights = np.full(150, 0.5)  # scikit-learn 1.6 balances by counts alone.
    ours = by_words(C=2, class_weight=class_weight).fit(texts, y, weights)
    theirs = LinearSVC(C=2, class_weight=class_weight, tol=1e-8, dual=False)
    theirs.fit(ours.vectorizer_.transform(texts), y, weights)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=2e-3)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=2e-3)


@pytest.mark.usefixtures("exactly")
@pytest.mark.parametrize("form", [np.array, sparse.csr_array, pd.DataFrame, list])
def test_several_labels_in_a_row_are_one_svm_each(form):
    texts, y = corpus(90, 3)
    table = np.column_stack([y == 0, y > 0, y == 2]).astype(int)
    ours = by_words(C=1).fit(texts, form(table))
    rows = ours.vectorizer_.transform(texts)
    theirs = OneVsRestClassifier(LinearSVC(tol=1e-8, dual=False)).fit(rows, table)
    scores = theirs.decision_function(rows)
    np.testing.assert_allclose(ours.decision_function(texts), scores, atol=2e-3)
    assert (ours.predict(texts) == (ours.predict_proba(texts) > 0.5)).all()
    assert ours.score(texts, form(table)) == theirs.score(rows, table)


@pytest.mark.usefixtures("exactly")
def test_a_gap_in_an_indicator_matrix_teaches_that_class_nothing():
    texts, y = corpus(90, 3)
    table = np.column_stack([y == 0, y == 1]).astype(float)
    table[:30, 1] = np.nan
    ours = by_words(C=1).fit(texts, table)
    rows = ours.vectorizer_.transform(texts)
    theirs = LinearSVC(tol=1e-8, dual=False).fit(rows[30:], table[30:, 1])
    np.testing.assert_allclose(ours.coef_[1], theirs.coef_[0], atol=2e-3)


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("n_texts", [300, 3000])
def test_probabilities_are_as_sure_as_they_are_right(n_classes, n_texts):
    texts, y = corpus(4000, n_classes, seed=99, n_lone=8)
    # A few hundred texts settle the temperature only roughly, so several fits count.
    fits = [
        corpus(n_texts, n_classes, seed, n_lone=8) for seed in range(3000 // n_texts)
    ]
    models = [by_words().fit(*training) for training in fits]
    chances = np.concatenate([model.predict_proba(texts) for model in models])
    predicted = np.concatenate([model.predict(texts) for model in models])
    y = np.tile(y, len(models))
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert (chances.argmax(axis=1) == predicted).all()
    assert chances.max(axis=1).mean() == pytest.approx(
        (predicted == y).mean(), abs=0.04
    )
    for power in (0.7, 1.4):
        other = chances**power / (chances**power).sum(axis=1, keepdims=True)
        assert log_loss(y, chances) < log_loss(y, other)


def test_copies_of_a_text_do_not_make_it_surer():
    texts, y = corpus(300, 2, on_topic=0.15)
    unseen, truth = corpus(1000, 2, seed=1, on_topic=0.15)
    model = by_words().fit(texts * 3, np.tile(y, 3))
    sureness = model.predict_proba(unseen).max(axis=1).mean()
    assert sureness == pytest.approx(model.score(unseen, truth), abs=0.08)


def test_a_class_with_one_example_keeps_the_svms_intercept(monkeypatch):
    monkeypatch.setattr(linear_model, "TOLERANCE", 1e-4)
    texts, y = corpus(61, 3)
    y[60] = 3
    ours = by_words(C=1).fit(texts, y)
    theirs = LinearSVC(tol=1e-8, dual=False).fit(ours.vectorizer_.transform(texts), y)
    assert ours.intercept_[3] == pytest.approx(theirs.intercept_[3], abs=2e-3)


def test_the_vectorizer_never_sees_the_labels():
    class Spy(SmoothedTfidf):
        def fit_transform(self, X, y=None):
            self.saw = y
            return super().fit_transform(X)

    assert TextClassifier(Spy()).fit(REVIEWS, LABELS).vectorizer_.saw is None


def test_training_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr("sklearn_textrep.tasks.svm.MOST_PASSES", 1)
    with pytest.warns(DataWarning, match="did not converge"):
        by_words().fit(*corpus(60, 2))


def test_sample_weights_count_against_each_other_and_0_removes_a_row():
    texts, y = corpus(90, 2)
    weighed = by_words().fit(texts, y, np.repeat([0.01, 0], [60, 30]))
    plain = by_words().fit(texts[:60], y[:60])
    np.testing.assert_allclose(weighed.coef_, plain.coef_, atol=1e-5)


def test_labels_as_spreadsheets_give_them():
    model = TextClassifier().fit(REVIEWS[:4], ["a ", "b", "a", " b"])
    assert model.classes_.tolist() == ["a", "b"]
    model.fit(REVIEWS[:4], ["1", 2.0, 1, "2"])
    assert model.classes_.tolist() == [1, 2]
    assert model.score(REVIEWS[:4], ["1", "2", "1", "1"]) == 0.75
    days = np.array(["2020-01-01", "2021-01-01", "NaT"], "M8[ns]")
    assert (model.fit(REVIEWS[:3], days).predict(REVIEWS[:2]) == days[:2]).all()
    model.fit(REVIEWS[:4], [None, (0, 1), (1, 0), (1, 1)])
    assert model.predict(REVIEWS[1:4]).tolist() == [[0, 1], [1, 0], [1, 1]]
    with pytest.warns(DataWarning, match="'nan'"):
        model.fit(REVIEWS[:3], np.array(["a", "b", np.nan]))


def test_the_encoder_reads_files_if_the_vectorizer_does(tmp_path):
    paths = [tmp_path / f"{number}.txt" for number in range(3)]
    for path in paths:
        path.write_text("good soup")
    for words in (
        TfidfVectorizer(input="filename"),
        make_union(BagOfWords(input="filename")),
    ):
        model = TextClassifier(words).fit(list(map(str, paths)), [0, 1, None])
        assert model.encoder_._fitted.terms.terms.find(["soup"])[0] >= 0


def test_scores_are_the_rows_times_the_weights():
    texts, y = corpus(60, 3)
    model = TextClassifier().fit(texts, y)
    expected = model.vectorizer_.transform(texts) @ model.coef_.T + model.intercept_
    np.testing.assert_allclose(model.decision_function(texts), expected, atol=1e-5)


def test_balanced_classes_find_the_rare_one():
    texts, y = corpus(400, 8, on_topic=0.2)
    unseen, truth = corpus(800, 8, seed=1, on_topic=0.2)
    recalls = [
        recall_score(
            truth == 0, by_words(class_weight=w).fit(texts, y == 0).predict(unseen)
        )
        for w in (None, "balanced")
    ]
    assert recalls[1] > recalls[0] + 0.2


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("好", "差"),
        (False, True),
        (-1, 1),
        (2.0, 10.0),
        (1, "other"),
        (b"a", b"b"),
        (datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)),
    ],
)
def test_any_type_of_label(bad, good):
    y = [good if label else bad for label in LABELS]
    model = TextClassifier().fit(REVIEWS, y)
    assert model.classes_.tolist() == [bad, good]
    assert model.predict(REVIEWS).tolist() == y
    assert model.score(REVIEWS, y) == 1


@pytest.mark.parametrize(
    "form",
    [
        list,
        lambda y: [" " if label is None else label for label in y],
        lambda y: [np.nan if label is None else label for label in y],
        lambda y: pd.Series(y, dtype="string"),
        lambda y: pd.Series(y, dtype="category", index=range(len(y), 0, -1)),
        lambda y: pd.DataFrame({"label": y}),
        pl.Series,
    ],
)
def test_each_form_of_a_missing_label(form):
    texts, y = corpus(60, 2)
    y = [None if row % 3 == 0 else "ab"[label] for row, label in enumerate(y)]
    model = TextClassifier().fit(texts, form(y))
    assert model.classes_.tolist() == ["a", "b"]
    assert model.encoder_.n_documents_ == 60
    assert (model.coef_ == TextClassifier().fit(texts, y).coef_).all()
    assert model.score(texts, form(y)) == 1
    assert model.score(texts, form([label and "a" for label in y])) == 0.5


def test_unlabelled_texts_are_learned_from():
    texts, y = corpus(600, 4, on_topic=0.9, n_words=4)
    unseen = corpus(400, 4, seed=1, on_topic=0.9, n_words=4)
    few = np.where(np.arange(600) < 12, y, np.nan)
    words = TextVectorizer((1, 1), None, None)
    alone = TextClassifier(words, encoder=None).fit(texts, few)
    encoder = LsaVectorizer(4, word_ngrams=(1, 1), subword_ngrams=None)
    helped = TextClassifier(words, encoder).fit(texts, few)
    assert (alone.encoder_, helped.encoder_.n_documents_) == (None, 600)
    assert helped.score(*unseen) > alone.score(*unseen) + 0.25


def test_the_encoder_cuts_text_as_the_vectorizer_does():
    words = SmoothedTfidf(tokenizer=Tokenizer(user_words=["云吞面馆"]))
    model = TextClassifier(words).fit(["云吞面馆好", "云吞面馆差", "好"], [1, 0, None])
    assert model.encoder_._fitted.analyzer("云吞面馆")[-1] == "云吞面馆"


def test_a_fitted_encoder_stays_as_it_is():
    texts, y = corpus(100, 2)
    lsa = LsaVectorizer(3).fit(texts)
    for encoder in (lsa, make_union(lsa, LsaVectorizer(2).fit(texts))):
        for labels in (y[:10], [*y[:8], None, None]):
            model = clone(TextClassifier(encoder=encoder)).fit(texts[:10], labels)
            assert (model.encoder_.transform(texts) == encoder.transform(texts)).all()


def test_the_same_model_whatever_the_threads(tiny_batches):
    texts, y = corpus(200, 3)
    y = [*y[:100], *[None] * 100]
    one, three = (TextClassifier(n_jobs=n).fit(texts, y) for n in (None, 3))
    assert (one.coef_ == three.coef_).all()
    assert (one.predict_proba(texts) == three.predict_proba(texts)).all()


@pytest.mark.parametrize(
    ("texts", "y"),
    [
        (["好吃", "难吃", "很好", "太差"], [1, 0, 1, 0]),
        (["red", "green", "blue", "pink"], [0, 1, 2, 3]),
        (["red", "green"], ["a", "b"]),
        (["red", "red wine", "red hat", "green"], [0, 0, 0, 1]),
    ],
)
def test_very_few_texts(texts, y):
    for more in ([], ["x"]):
        model = TextClassifier().fit(texts + more, y + [None] * len(more))
        assert model.predict(texts).tolist() == y
        assert model.predict_proba(["", None]).sum(axis=1) == pytest.approx([1, 1])
    assert model.predict_proba([]).shape == (0, len(set(y)))


@pytest.mark.parametrize(
    ("y", "more", "message"),
    [
        ([1] * 8, {}, "only one class, 1"),
        ([None] * 8, {}, "no label"),
        (LABELS, {"sample_weight": LABELS}, "only one class, 1"),
        (LABELS, {"sample_weight": [1]}, "8 finite numbers"),
        (LABELS, {"sample_weight": [-1] * 8}, "8 finite numbers"),
        (LABELS[1:], {}, "8 documents, but y has 7"),
        (np.array([[1, np.nan], [np.nan, 1]] * 4), {}, "fillna"),
        (None, {}, "label for each document"),
        (np.linspace(0, 1, 8), {}, "quantity"),
        ([["a"], ["a", "b"]] * 4, {}, "MultiLabelBinarizer"),
        ([{"a"}, {"b"}] * 4, {}, "MultiLabelBinarizer"),
        (np.arange(16).reshape(8, 2), {}, "MultiLabelBinarizer"),
    ],
)
def test_a_bad_fit_is_refused_and_changes_nothing(y, more, message):
    model = TextClassifier().fit(REVIEWS, LABELS)
    with pytest.raises(InvalidInputError, match=message):
        model.fit(REVIEWS, y, **more)
    assert model.predict(REVIEWS).tolist() == LABELS


def test_a_misspelt_class_weight_is_refused():
    with pytest.raises(InvalidInputError, match="names '1'"):
        TextClassifier(class_weight={"1": 2}).fit(REVIEWS, LABELS)


@pytest.mark.parametrize(("n_texts", "n_words"), [(3000, 1), (300, 100)])
def test_too_many_classes_are_refused_before_the_memory_is_taken(
    n_texts, n_words, monkeypatch
):
    monkeypatch.setattr("sklearn_textrep._core.resources._bytes_of_memory", lambda: 2e7)
    texts = [" ".join(f"w{i}x{j}" for j in range(n_words)) for i in range(n_texts)]
    model = by_words().fit(REVIEWS, LABELS)
    tracemalloc.start()
    with pytest.raises(MemoryError, match="rare classes"):
        model.fit(texts, range(n_texts))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6


def test_in_scikit_learns_tools():
    texts, y = corpus(120, 2, on_topic=0.9)
    assert is_classifier(TextClassifier())
    assert cross_val_score(by_words(), texts, y, scoring="roc_auc").min() > 0.9
    grid = {"C": [1e-6, 1], "vectorizer__min_df": [1, 2]}
    search = GridSearchCV(TextClassifier(), grid, cv=2, scoring="neg_log_loss")
    assert search.fit(texts, y).best_params_["C"] == 1
    tuned = TunedThresholdClassifierCV(by_words(), cv=2).fit(texts, y)
    assert tuned.score(texts, y) > 0.9
    gaps = [label if row % 3 else None for row, label in enumerate(y)]
    assert cross_val_score(by_words(), texts, gaps, cv=KFold(2)).min() > 0.8
    table = pd.DataFrame({"title": "hello", "body": texts})
    joined = make_pipeline(JoinColumns(), TextClassifier()).fit(table, y)
    assert joined.score(table, y) == 1
    assert explain_prediction(joined, table.iloc[0]).label == y[0]


@pytest.mark.parametrize(
    "vectorizer", [TfidfVectorizer(), BagOfWords(), LsaVectorizer(5)], ids=str
)
def test_any_vectorizer_and_form_of_input(vectorizer):
    texts, y = corpus(60, 2, on_topic=1)
    model = TextClassifier(vectorizer).fit(iter(texts), iter(y))
    assert model.score(pd.DataFrame({"text": texts}), y) == 1


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("n_labels", [30, 90])
def test_it_is_explained_as_it_is(n_classes, n_labels):
    texts, y = corpus(90, n_classes, on_topic=1)
    model = by_words().fit(texts, [*y[:n_labels], *[None] * (90 - n_labels)])
    explanation = explain_prediction(model, texts[1])
    score = np.ravel(model.decision_function(texts[1:2]))[min(n_classes - 2, 1)]
    assert (explanation.label, explanation.score) == (1, pytest.approx(score, 1e-4))
    assert explanation.words[0].term.startswith("t1")
    for label, terms in explain_model(model, k=3).items():
        assert {term[:2] for term, _ in terms} == {f"t{label}"}


def test_saved_it_gives_the_same_and_holds_no_text():
    texts = [f"{review} one two three four" for review in REVIEWS]
    model = TextClassifier().fit(texts, [*LABELS[:6], None, None])
    saved = pickle.dumps(model)
    assert b"one two three" not in saved
    loaded, expected = pickle.loads(saved), model.predict_proba(REVIEWS)
    with ThreadPoolExecutor(4) as pool:
        for chances in pool.map(loaded.predict_proba, [REVIEWS] * 8):
            assert (chances == expected).all()


def test_before_a_fit():
    with pytest.raises(NotFittedError):
        TextClassifier().predict(REVIEWS)
    for name in TextClassifier().get_params():
        with pytest.raises(InvalidInputError, match=f"{name}=1j.*must be"):
            TextClassifier(**{name: 1j}).fit(REVIEWS, LABELS)


def test_verbose_shows_the_texts_and_the_passes(capsys):
    model = TextClassifier().fit(REVIEWS, LABELS)
    assert capsys.readouterr().err == ""
    model.set_params(verbose=True).predict(REVIEWS)
    assert "documents" in capsys.readouterr().err
    model.fit(REVIEWS, LABELS)
    assert "passes" in capsys.readouterr().err


def test_ctrl_c_stops_the_training_and_changes_nothing(monkeypatch):
    texts, y = corpus(300, 3)
    model = by_words().fit(REVIEWS, LABELS)
    monkeypatch.setattr(linear_model, "TOLERANCE", -1)
    monkeypatch.setattr("sklearn_textrep.tasks.svm.MOST_PASSES", 10**9)
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(0.2):
        model.fit(texts, y)
    assert model.predict(REVIEWS).tolist() == LABELS


def test_the_kernel_refuses_what_would_lead_outside_its_arrays():
    values, offsets = np.ones(2, np.float32), np.array([0, 2], np.int64)
    with pytest.raises(ValueError, match="damaged"):
        SparseRows(values, np.array([0, 3], np.int32), offsets, 3)
    rows = SparseRows(values, np.array([0, 2], np.int32), offsets, 3)
    with pytest.raises(ValueError, match="damaged"):
        rows.add_scores(np.ones((2, 1), np.float32), np.ones((1, 1), np.float32))

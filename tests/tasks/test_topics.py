import inspect
import pickle
import re
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from sklearn.base import clone, is_clusterer
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_union
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_info, threadpool_limits

from sklearn_textrep import (
    InvalidInputError,
    KeywordExtractor,
    LsaVectorizer,
    SmoothedTfidf,
    TopicModel,
)
from sklearn_textrep.phrases.group_table import GroupPhrase
from sklearn_textrep.tasks import topic_map
from sklearn_textrep.tasks.clusters import find_centres, nearest_centres
from sklearn_textrep.tasks.topic_names import NO_NAME, name_first, name_of

SUBJECTS = {
    "breakfast": ["coffee", "toast", "eggs", "juice", "bacon"],
    "parking": ["garage", "ticket", "barrier", "ramp", "valet"],
    "shower": ["towel", "drain", "soap", "mould", "tiles"],
}
TRUTH = [0] * 10 + [1] * 8 + [2] * 6
TEXTS = [
    f"{subject}, {first}, {second}"
    for (subject, words), size in zip(SUBJECTS.items(), (10, 8, 6), strict=True)
    for first, second in list(combinations(words, 2))[:size]
]


@pytest.fixture(scope="module")
def model():
    return TopicModel(3).fit(TEXTS)


@pytest.fixture
def pyplot():
    pytest.importorskip("matplotlib", exc_type=ImportError).use("Agg")
    pyplot = pytest.importorskip("matplotlib.pyplot")
    yield pyplot
    pyplot.close("all")


def subject_counts(texts):
    """Stand in for a sentence model: even an empty text gets a row that is not zero."""
    return np.array([[0.1 + (s in text) for s in SUBJECTS] for text in texts])


def test_topics_are_the_subjects_from_the_largest_down(model):
    assert model.labels_.tolist() == model.predict(TEXTS).tolist() == TRUTH
    assert model.sizes_.tolist() == [10, 8, 6]
    assert all(s in name for s, name in zip(SUBJECTS, model.names_, strict=True))
    assert model.predict(["no towel or soap", "cold coffee"]).tolist() == [2, 0]
    assert model.predict([]).tolist() == []


def test_it_is_a_clusterer_with_the_parameters_that_it_documents(model):
    assert is_clusterer(model)
    assert clone(model).fit_predict(iter(TEXTS)).tolist() == TRUTH
    with pytest.raises(NotFittedError):
        clone(model).predict(TEXTS)
    documented = re.findall(r"(?m)^([a-z_]+) : ", inspect.getdoc(TopicModel))
    attributes = [name for name in dir(model) if re.fullmatch(r"[a-z].*_", name)]
    assert sorted(documented) == sorted([*model.get_params(), *attributes])


@pytest.mark.parametrize(("n_clusters", "size"), [(3, 12), (10, 40)])
def test_the_number_of_clear_clusters_is_found(n_clusters, size):
    truth = np.repeat(range(n_clusters), size)
    rows = np.eye(20)[truth] + np.random.default_rng(0).normal(
        0, 0.05, (len(truth), 20)
    )
    found = nearest_centres(rows, find_centres(rows, None, False))
    assert adjusted_rand_score(truth, found) == 1


def test_of_numbers_that_do_about_as_well_the_middle_is_taken(monkeypatch):
    scores = iter([1.0, 0.2, 0.8, 0.95, 0.92])  # For 2 to 6 clusters.
    path = "sklearn_textrep.tasks.clusters.silhouette_score"
    monkeypatch.setattr(path, lambda *args, **kwargs: next(scores))
    rows = np.random.default_rng(0).normal(size=(40, 5))
    assert len(find_centres(rows, None, False)) == 5


def test_the_order_of_the_texts_changes_nothing():
    rng = np.random.default_rng(0)
    words = [word for group in SUBJECTS.values() for word in group]
    texts = np.array([", ".join(rng.choice(words, 4)) for _ in range(60)])
    order = rng.permutation(len(texts))
    one, other = TopicModel(5).fit(texts), TopicModel(5, n_jobs=2).fit(texts[order])
    assert one.labels_[order].tolist() == other.labels_.tolist()
    assert one.names_ == other.names_


def test_k_means_runs_on_one_thread_whatever_is_set(monkeypatch):
    fit, threads = KMeans.fit, set()

    def watched(self, *args, **kwargs):
        if not threads or not isinstance(self.init, str):
            threads.update(pool["num_threads"] for pool in threadpool_info())
        return fit(self, *args, **kwargs)

    monkeypatch.setattr(KMeans, "fit", watched)
    with threadpool_limits(2):
        TopicModel(3).fit(TEXTS)
    assert threads == {1}


@pytest.mark.parametrize("encoder", [None, FunctionTransformer(subject_counts)])
def test_empty_texts_have_no_topic(encoder):
    texts = ["", None, *TEXTS, " \n", np.nan]
    model = TopicModel(3, encoder).fit(texts)
    assert model.labels_.tolist() == [-1, -1, *TRUTH, -1, -1]
    assert model.predict(texts).tolist() == model.labels_.tolist()
    assert model.sizes_.tolist() == [10, 8, 6]
    assert model.summary(texts).rows[-1][:4] == (-1, "(no topic)", 4, 4 / 28)


def test_a_text_of_unknown_words_has_no_topic(model):
    assert model.predict(["完全不同"]).tolist() == [-1]
    assert [row.size for row in model.summary(["完全不同"]).rows] == [0, 0, 0, 1]


def test_the_encoder_may_be_a_union():
    union = make_union(LsaVectorizer(3), FunctionTransformer(subject_counts))
    assert TopicModel(3, union).fit_predict(TEXTS).tolist() == TRUTH


def test_a_fitted_encoder_is_kept_also_by_a_clone():
    encoder = LsaVectorizer(5).fit(TEXTS)
    model = clone(TopicModel(3, encoder)).fit(TEXTS[::2])
    encoder.fit(TEXTS[:5])
    assert model.encoder_.n_documents_ == len(TEXTS)


def test_the_default_parts_can_be_tuned():
    model = TopicModel(3).set_params(
        encoder__n_components=4, keywords__stop_words=["parking"], keywords__top_k=2
    )
    assert model.fit(TEXTS).encoder_.transform(TEXTS).shape == (24, 4)
    assert "garage" in model.names_[1]
    assert "parking" not in model.names_[1]
    assert [len(row.phrases) for row in model.summary(TEXTS).rows] == [2, 2, 2]


@pytest.mark.parametrize(
    "part",
    [
        {"encoder": LsaVectorizer(input="filename")},
        {"keywords": KeywordExtractor(input="filename")},
    ],
)
def test_both_parts_read_files_if_one_does(part, model, tmp_path):
    paths = [tmp_path / f"{number}.txt" for number in range(len(TEXTS))]
    for path, text in zip(paths, TEXTS, strict=True):
        path.write_text(text)
    summary = TopicModel(3, **part).fit(paths).summary(paths)
    assert repr(summary) == repr(model.summary(TEXTS))


def test_too_few_texts_get_fewer_topics():
    texts = ["cold coffee", "cold coffee", "cold coffee", "full garage", "full garage"]
    assert TopicModel(8).fit_predict(texts).tolist() == [0, 0, 0, 1, 1]
    alone = TopicModel().fit(["coffee, toast", "coffee, eggs", "toast, jam"])
    assert alone.sizes_.tolist() == [3]
    assert sorted(alone.names_[0].split(", ")) == ["coffee", "toast"]


@pytest.mark.parametrize(
    ("settings", "texts", "message"),
    [
        ({}, [], "there is no text"),
        ({}, ["", None], "there is no text"),
        ({}, ["one review"], "several different texts"),
        ({}, ["早餐", "parking"], "several different texts"),
        ({}, ["the same text"] * 9, "several different texts"),
        ({}, [1, 2, 3], "all numbers"),
        ({}, "one string", "in a list"),
        ({"n_topics": 0}, TEXTS, "n_topics must be"),
        ({"keywords": LsaVectorizer()}, TEXTS, "a KeywordExtractor"),
        ({"encoder": SmoothedTfidf()}, TEXTS, "dense rows"),
    ],
)
def test_bad_input_gets_a_clear_error(settings, texts, message):
    with pytest.raises(InvalidInputError, match=message):
        TopicModel(**settings).fit(texts)


def test_a_saved_model_works_and_holds_no_text():
    texts = [text.replace(",", " and") for text in TEXTS] + ["toast for guest X4471902"]
    model = TopicModel(3).fit(texts)
    expected = repr(model.summary(texts))
    saved = pickle.dumps(model)
    assert [text for text in [*texts, "4471902"] if text.encode() in saved] == []
    assert repr(pickle.loads(saved).summary(texts)) == expected


def phrase(text, documents=30, share=0.3, other_share=0.01):
    return GroupPhrase(text, 5.0, documents, share, 1, other_share)


@pytest.mark.parametrize(
    "unfit",
    [
        phrase("rare", share=0.02, other_share=0),
        phrase("once", documents=1),
        phrase("everywhere", share=0.9, other_share=0.8),
    ],
)
def test_a_name_comes_from_phrases_that_many_texts_have(unfit):
    assert name_of([unfit]) == NO_NAME
    assert name_of([unfit, *map(phrase, ["a", "b", "c", "d"])]) == "a, b, c"


def test_a_name_leaves_out_what_is_far_rarer_than_its_first_phrase():
    found = [phrase("activate", share=0.9), phrase("lost", share=0.07)]
    found.append(phrase("card", share=0.12))
    assert name_of(found) == "activate, card"


def test_the_phrases_of_the_name_are_listed_first():
    found = name_first([phrase("rare"), phrase("bed"), phrase("noise")], "bed, noise")
    assert [each.phrase for each in found] == ["bed", "noise", "rare"]


def test_a_name_says_a_word_once():
    found = map(phrase, ["card declined", "Decline", "top-up card", "online"])
    assert name_of(list(found)) == "card declined, online"


def test_a_topic_with_no_common_phrase_says_so():
    texts = [*TEXTS[:10], "apples", "rivers", "violins"]
    model = TopicModel(2, FunctionTransformer(subject_counts)).fit(texts)
    assert re.search(r"1  \(no common phrase\) +3 ", repr(model.summary(texts)))


def test_the_summary_counts_the_texts_that_it_is_given(model):
    texts = ["shower, soap", "shower, drain", "shower, drain, soap, towel", "toast"]
    rows = model.summary(texts).rows
    assert [row.name for row in rows] == model.names_
    assert [(row.size, row.share) for row in rows] == [(1, 0.25), (0, 0), (3, 0.75)]
    assert [sorted(row.examples) for row in rows] == [["toast"], [], sorted(texts[:3])]
    counts = Counter(word for text in texts for word in text.split(", "))
    assert rows[2].phrases[0].documents == 3
    assert all(found.documents == counts[found.phrase] for found in rows[2].phrases)
    assert [row.size for row in model.summary(texts[:3]).rows] == [0, 0, 3]
    assert "all texts" in repr(model.summary([]))


def test_typical_texts_are_central_distinct_and_short(model):
    odd, long = "breakfast, coffee, garage", ", ".join(TEXTS[:10])
    texts = [odd, long, *TEXTS, TEXTS[0], TEXTS[0], TEXTS[0] + " "]
    assert model.predict([odd, long]).tolist() == [0, 0]
    examples = model.summary(texts).rows[0].examples
    assert len({text.strip() for text in examples} & set(TEXTS[:10])) == 3


def test_by_gives_means_and_shares_as_pandas_does(model):
    pd = pytest.importorskip("pandas")
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "topic": TRUTH,
            "rating": pd.array(rng.choice([1, 3, 5, None], 24), "Int64"),
            "city": rng.choice(["上海", "size", None], 24),
        },
        index=rng.permutation(24),
    )
    frame = model.summary(TEXTS, by=table["rating"]).to_frame()
    assert list(frame) == [
        "name",
        "size",
        "share",
        "mean rating",
        "phrases",
        "examples",
    ]
    means = table.groupby("topic")["rating"].mean()
    assert frame["mean rating"].tolist() == pytest.approx(means.tolist())
    for by in table["city"], table["rating"].astype("category"):
        shares = model.summary(TEXTS, by=by).to_frame().filter(like="share of")
        expected = pd.crosstab(table["topic"], by, normalize="index")
        assert list(shares) == [f"share of {group}" for group in expected]
        np.testing.assert_allclose(shares, expected)


@pytest.mark.parametrize(
    "by",
    [
        [False, True, None, True],
        ["a", "b", " ", "b"],
        np.array(["2024-01", "2024-02", "NaT", "2024-02"], "datetime64[ns]"),
    ],
)
def test_truths_and_dates_are_groups_and_missing_ones_are_left_out(model, by):
    rows = model.summary(TEXTS[:4], by=by).rows
    assert rows[0].figures == pytest.approx([1 / 3, 2 / 3])
    assert np.isnan(rows[1].figures).all()


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("rating", "one column"),
        (np.ones((120, 2)), "one column"),
        ([1, 2], "120 documents, but by has 2"),
        ([f"id{number}" for number in range(120)], "120 different labels"),
    ],
)
def test_a_wrong_by_gets_a_clear_error(model, by, message):
    with pytest.raises(InvalidInputError, match=message):
        model.summary(TEXTS * 5, by=by)


def test_texts_stay_text_and_are_cut_short(model):
    texts = ["toast <b>&\x1b[2J\n" + "coffee " * 50, "soap"]
    summary = model.summary(texts, by=["<i>", "好评"])
    page, lines = summary._repr_html_(), repr(summary).split("\n")
    assert "toast &lt;b&gt;&amp;\\x1b[2J coffee" in page
    assert "share of &lt;i&gt;" in page
    assert all(line.isprintable() and len(line) < 100 for line in lines)
    # The two Chinese characters take four cells.
    assert len(lines[0]) + 2 == len(lines[1]) == len(lines[-1])
    assert summary.rows[0].examples == texts[:1]


def test_the_map_names_the_topics_of_new_texts_and_draws_a_sample(
    model, pyplot, monkeypatch
):
    monkeypatch.setattr(topic_map, "_MOST_DOTS", 20)
    (ax,) = model.plot(["soap"] * 30 + ["toast"] * 10).axes
    captions = [text.get_text() for text in ax.texts]
    assert [caption.split("\n")[-1] for caption in captions] == ["#2 · 75%", "#0 · 25%"]
    assert "shower" in captions[0]
    assert [len(dots.get_offsets()) for dots in ax.collections] == [15, 5]
    assert (ax.patches[0].radius / ax.patches[1].radius) ** 2 == pytest.approx(3)
    with pytest.raises(InvalidInputError, match="nothing to draw"):
        model.plot([""])


def test_islands_and_names_lie_apart_and_on_the_page(pyplot):
    rng = np.random.default_rng(0)
    labels = np.repeat(range(12), [200, *range(11, 0, -1)])
    centres = rng.normal(size=(12, 6))
    rows = centres[labels] + rng.normal(size=(len(labels), 6))
    names = [r"$\wrong$, exchange rate, international"] * 12
    figure = topic_map.draw_map(rows, labels, centres, names)
    figure.draw_without_rendering()
    (ax,) = figure.axes
    for one, other in combinations(ax.patches, 2):
        assert np.hypot(*(one.center - other.center)) > one.radius + other.radius
    for disc, dots in zip(ax.patches, ax.collections, strict=True):
        assert np.hypot(*(dots.get_offsets() - disc.center).T).max() < disc.radius
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)

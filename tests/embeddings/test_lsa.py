import pickle
import random

import corpora
import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from support import REVIEWS, data_path

from sklearn_textrep import HybridVectorizer, LsaVectorizer, TextVectorizer
from sklearn_textrep.embeddings import lsa_training


def planted_topics(n_texts=400):
    """Give short texts of four topics. Most pairs of one topic share no word."""
    rng, topics = random.Random(0), [number % 4 for number in range(n_texts)]
    texts = [" ".join(f"t{t}w{rng.randrange(60)}" for _ in range(4)) for t in topics]
    return texts, topics


def test_it_follows_the_formula(monkeypatch):
    monkeypatch.setattr(lsa_training, "_N_ROUNDS", 30)  # So that the SVD is exact.
    texts, _ = planted_topics()
    X = TextVectorizer(min_df=2).fit_transform(texts).toarray()

    def centre(rows):
        return normalize(rows - rows.mean(axis=0))

    documents = np.linalg.svd(X, full_matrices=False)[0][:, :4]
    for _ in range(2):
        documents = X @ normalize(X.T @ centre(normalize(documents)))
    expected, rows = centre(normalize(documents)), LsaVectorizer(4).fit_transform(texts)
    assert rows.dtype == np.float32
    # The columns may be turned, so the cosines are compared.
    np.testing.assert_allclose(rows @ rows.T, expected @ expected.T, atol=0.01)
    assert list(rows.var(axis=0).round(2)) == sorted(rows.var(axis=0).round(2))[::-1]


def test_texts_that_share_no_word_are_close_if_their_words_meet_elsewhere():
    texts, topics = planted_topics()
    lsa = LsaVectorizer(8, subword_ngrams=None).fit(texts)
    clusters = KMeans(4, n_init=3, random_state=0).fit_predict(lsa.transform(texts))
    assert adjusted_rand_score(topics, clusters) == 1


def test_the_same_fit_gives_the_same_model_on_any_threads(tiny_batches):
    texts, _ = planted_topics()
    one, three = (LsaVectorizer(n_jobs=n).fit(texts) for n in (1, 3))
    assert pickle.dumps(one) == pickle.dumps(three.set_params(n_jobs=1))


@pytest.mark.parametrize("texts", [REVIEWS, ["a b", "a b"], ["a b", "a", "", None]])
def test_a_small_corpus_gives_every_column(texts):
    lsa = LsaVectorizer().fit(texts)
    rows = lsa.transform([*texts, "鲸鱼 qqqq", None])
    assert rows.shape == (len(texts) + 2, 100)
    assert set(np.linalg.norm(rows, axis=1).round(4)) <= {0, 1}
    assert not rows[-2:].any()
    assert not rows[:, len(texts) :].any()


def test_a_corpus_with_no_shared_term_is_an_error():
    with pytest.raises(ValueError, match="Lower min_df"):
        LsaVectorizer().fit(["soup", "tea"])


def test_the_model_is_bounded_and_holds_no_text():
    texts = [*planted_topics()[0], "my secret", *["x" * 500] * 2]
    saved = pickle.dumps(LsaVectorizer(max_features=200).fit(texts))
    assert len(saved) < 200 * 200
    saved = pickle.dumps(LsaVectorizer().fit(texts))
    assert b"secret" not in saved
    assert b"x" * 65 not in saved


@pytest.mark.slow
def test_unlabelled_titles_make_up_for_labels():
    (texts, labels), testing = corpora.split(
        data_path(""), "zh_thucnews_titles", limit=12_500
    )
    terms, both = (
        make_pipeline(step, LinearSVC()).fit(texts[:200], labels[:200]).score(*testing)
        for step in (TextVectorizer(), HybridVectorizer(LsaVectorizer().fit(texts)))
    )
    assert both > terms + 0.15


def test_a_small_corpus_is_not_worked_on_in_more_columns_than_it_can_fill(monkeypatch):
    texts, widths, eigh = planted_topics(50)[0], [], np.linalg.eigh
    expected = LsaVectorizer(50).fit_transform(texts)
    monkeypatch.setattr(np.linalg, "eigh", lambda a: widths.append(len(a)) or eigh(a))
    rows = LsaVectorizer(4096).fit_transform(texts)
    assert max(widths) <= 64
    np.testing.assert_allclose(rows, np.pad(expected, [(0, 0), (0, 4046)]), atol=1e-6)


def test_a_model_of_texts_refuses_them_in_lists_but_takes_tokens():
    texts, wrapped = ["面条好吃", "服务太差"] * 2, [["面条好吃"], ["服务太差"]]
    model = LsaVectorizer(2).fit(texts)
    for X in (wrapped, wrapped[:1]):
        with pytest.raises(ValueError, match="Pass the strings themselves"):
            model.transform(X)
    for X in ([["面条"], ["服务"]], [["面条", "好吃"], ["服务", "太差"]]):
        assert model.transform(X).any(axis=1).all()
    assert LsaVectorizer(2).fit(wrapped * 2).transform(wrapped).any(axis=1).all()

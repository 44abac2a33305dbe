"""Cooccurrence, Word2Vec and GloVe."""

import random
from collections import Counter

import numpy as np
import pytest
from support import ctrl_c_after, dense

from sklearn_textrep import Cooccurrence, GloVe, Word2Vec
from sklearn_textrep._kernels.embeddings import glove
from sklearn_textrep._kernels.embeddings.word2vec import Trainer

TOPICS = ["猫 狗 兔子 老鼠 老虎".split(), "汽车 火车 飞机 轮船 地铁".split()]
TRAINERS = [
    Word2Vec(epochs=5, subsample=0),
    Word2Vec("cbow", epochs=5, subsample=0),
    GloVe(epochs=200),
]


def topical_documents(n):
    rng = random.Random(0)
    # A few mix the topics: GloVe learns nothing of words that never meet.
    topics = rng.choices([*TOPICS, TOPICS[0] + TOPICS[1]], [10, 10, 1], k=n)
    return ["，".join(rng.choices(topic, k=8)) for topic in topics]


def assert_topics_are_apart(vectors):
    for topic in TOPICS:
        assert {word for word, _ in vectors.most_similar(topic[0], 4)} == set(topic[1:])


def test_the_textbook_table():
    model = Cooccurrence(window=2, vocabulary_order="first_seen")
    model.fit(["i love you but you love him i am sad"])
    model.matrix_.data[:] = 0  # Only a copy.
    assert " ".join(model.vocabulary_) == "i love you but him am sad"
    assert dense(model.matrix_).tolist() == [
        [0, 2, 1, 0, 1, 1, 1],
        [2, 0, 2, 2, 1, 0, 0],
        [1, 2, 2, 2, 1, 0, 0],
        [0, 2, 2, 0, 0, 0, 0],
        [1, 1, 1, 0, 0, 1, 0],
        [1, 0, 0, 0, 1, 0, 1],
        [1, 0, 0, 0, 0, 1, 0],
    ]


@pytest.mark.usefixtures("tiny_batches")
@pytest.mark.parametrize(("window", "n_jobs"), [(1, 1), (7, 3), (30, 1)])
def test_distance_weights_equal_a_plain_loop(window, n_jobs):
    rng = random.Random(window)
    documents = [
        [f"w{int(rng.expovariate(0.1))}" for _ in range(rng.randint(0, 40))]
        for _ in range(60)
    ]
    model = Cooccurrence(window, weighting="distance", min_count=3, n_jobs=n_jobs)
    index = model.fit(documents).vocabulary_
    totals = Counter(word for document in documents for word in document)
    assert list(index) == sorted(word for word in totals if totals[word] >= 3)
    expected = np.zeros((len(index), len(index)))
    for document in documents:
        ids = [index[word] for word in document if word in index]
        for i, word in enumerate(ids):
            for distance, other in enumerate(ids[i + 1 : i + 1 + window], 1):
                expected[word, other] += 1 / distance
    np.testing.assert_allclose(dense(model.matrix_), expected + expected.T, rtol=1e-12)


@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize(("width", "n_negative"), [(8, 1), (56, 8)])
def test_word2vec_steps_equal_numpy(cbow, width, n_negative):
    rows = np.random.default_rng(0).normal(0, 0.3, (2, 4, width)).astype(np.float32)
    inputs, outputs = rows.astype(np.float64)
    # The window is 1 and all the noise is word 3, so nothing is left to chance.
    noise = np.array([0.0, 0, 0, 1])
    trainer = Trainer(*rows, np.ones(4, np.float32), noise, 1, n_negative, cbow)
    trainer.train(np.array([0, 1, 2, -1, 1], np.int32), 0.1, 0.1, 0)

    for centre, context in [(0, [1]), (1, [0, 2]), (2, [1])]:
        targets = [centre] + [3] * n_negative
        hidden = inputs[context].mean(axis=0)[None] if cbow else inputs[context]
        predicted = 1 / (1 + np.exp(-hidden @ outputs[targets].T))
        gradient = 0.1 * (np.eye(len(targets))[0] - predicted)
        inputs[context] += gradient @ outputs[targets]
        np.add.at(outputs, targets, gradient.T @ hidden)
    np.testing.assert_allclose(rows, [inputs, outputs], atol=5e-4)


def test_a_glove_step_equals_numpy():
    width, rng = 16, np.random.default_rng(0)
    rows = rng.uniform(0.5, 1, (2, 3, 2 * width + 8)).astype(np.float32)
    expected = rows.astype(np.float64)
    loss = glove.train(np.array([(2, 1, 1.5, 0.25)], glove.CELL), *rows, 0.05)

    word, context = expected[0, 2], expected[1, 1]
    error = word[:width] @ context[:width] + word[32] + context[32] - 1.5
    steps = 0.05 * 0.25 * error * np.array([context[:width], word[:width]])
    for row, step in zip((word, context), steps, strict=True):
        row[:width] -= step / np.sqrt(row[width:32])
        row[width:32] += step**2
        row[32] -= 0.25 * error / np.sqrt(row[33])
        row[33] += (0.25 * error) ** 2
    np.testing.assert_allclose(rows, expected, rtol=1e-4)
    assert loss == pytest.approx(0.25 * error**2, rel=1e-5)


@pytest.mark.parametrize("model", TRAINERS)
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_raw_text_gives_vectors_of_words(model, n_jobs):
    model.set_params(n_components=10, random_state=0, n_jobs=n_jobs)
    vectors = model.fit(topical_documents(1000)).vectors_
    assert set(vectors) == {*TOPICS[0], *TOPICS[1]}
    assert_topics_are_apart(vectors)


def test_the_tail_of_a_long_document_trains():
    filler = [f"w{i % 500}" for i in range(120_000)]
    rng = random.Random(0)
    tail = [w for _ in range(200) for w in rng.choices(rng.choice(TOPICS), k=30)]
    model = Word2Vec(n_components=10, epochs=5, subsample=0, random_state=0)
    assert_topics_are_apart(model.fit([filler + tail]).vectors_)


@pytest.mark.parametrize(
    ("cls", "n_words", "settings"),
    [
        (Word2Vec, 100, {"min_count": 1, "epochs": 100, "subsample": 0.1}),
        (Word2Vec, 150_000, {"min_count": 2, "epochs": 34, "subsample": 0.001}),
        (Word2Vec, 1_500_000, {"min_count": 5, "epochs": 5, "subsample": 0.001}),
        (GloVe, 100, {"min_count": 1, "epochs": 100}),
        (GloVe, 150_000, {"min_count": 2, "epochs": 34}),
        (GloVe, 600_000, {"min_count": 5, "epochs": 15}),
    ],
)
def test_the_defaults_follow_the_size_of_the_corpus(cls, n_words, settings):
    rare = [f"w{count}" for count in range(1, 7) for _ in range(count)]
    documents = [" ".join(rare) + " a" * (n_words - len(rare))]
    auto, fixed = (
        cls(n_components=8, random_state=0, **given).fit(documents).vectors_
        for given in ({}, settings)
    )
    assert set(auto) == {"a", *(f"w{n}" for n in range(settings["min_count"], 7))}
    np.testing.assert_array_equal(auto.vectors, fixed.vectors)


@pytest.mark.parametrize("cls", [Word2Vec, GloVe])
def test_three_sentences_train(cls):
    sentences = ["I like deep learning.", "I like NLP.", "I enjoy flying."]
    trained, untrained = (
        cls(random_state=0, **given).fit(sentences).vectors_
        for given in ({}, {"learning_rate": 1e-9})
    )
    assert set(trained) == set("i like deep learning nlp enjoy flying".split())
    moved = np.linalg.norm(trained.vectors - untrained.vectors)
    assert moved > np.linalg.norm(untrained.vectors) / 2


@pytest.mark.parametrize("cls", [Word2Vec, GloVe])
def test_failures_say_why(cls):
    with pytest.raises(ValueError, match="min_count=5 drops every word"):
        cls(min_count=5).fit(["too short"])
    with pytest.raises(ValueError, match="not single words"):
        cls().fit(["a", "b"] * 9)
    with pytest.raises(ValueError, match=r"diverged.*learning_rate"):
        cls(learning_rate=1e6).fit(topical_documents(200))


@pytest.mark.parametrize("cls", [Word2Vec, GloVe])
def test_progress_and_ctrl_c(cls, capsys):
    model = cls(epochs=10**9, verbose=True)
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(1):
        model.fit(topical_documents(50))
    assert not hasattr(model, "vectors_")
    assert "%|" in capsys.readouterr().err

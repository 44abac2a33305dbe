"""Word2Vec with subwords and earlier vectors."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from support import REVIEWS

from sklearn_textrep import PretrainedVectors, Word2Vec, WordVectors
from sklearn_textrep._kernels.embeddings.word2vec import Trainer

SMALL = {"n_components": 8, "min_count": 1, "random_state": 0}
TOPICS = [["hotel", "room", "bed", "shower"], ["apple", "fruit", "sweet", "juice"]]


def topical(n_documents=300):
    rng = np.random.default_rng(0)
    return [rng.choice(TOPICS[i % 2], 8).tolist() for i in range(n_documents)]


@pytest.mark.parametrize("cbow", [False, True])
def test_a_step_equals_numpy(cbow):
    rng = np.random.default_rng(0)
    rows = [rng.uniform(-0.5, 0.5, (n, 8)).astype(np.float32) for n in (5, 3)]
    inputs, outputs = (part.astype(float) for part in rows)
    pieces = np.array([3, 4, 4], np.int32), np.array([0, 2, 3, 3], np.int64)
    trainer = Trainer(*rows, np.ones(3, np.float32), np.eye(3)[2], 1, 1, cbow, pieces)
    trainer.train(np.array([0, 1], np.int32), 0.1, 0.1, 0)
    for centre, parts in [(0, [1, 4]), (1, [0, 3, 4])]:
        hidden, targets = inputs[parts].mean(axis=0), [centre, 2]
        gradient = 0.1 * ([1, 0] - 1 / (1 + np.exp(-outputs[targets] @ hidden)))
        inputs[parts] += gradient @ outputs[targets]
        outputs[targets] += np.outer(gradient, hidden)
    np.testing.assert_allclose(np.vstack(rows), np.vstack([inputs, outputs]), atol=5e-4)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_an_unseen_word_is_near_its_topic(architecture, tmp_path):
    model = Word2Vec(architecture, subword_range=(3, 5), subsample=0, **SMALL)
    vectors = pickle.loads(pickle.dumps(model.fit(topical()))).vectors_
    for word, topic in zip(["showers", "juices"], TOPICS, strict=True):
        assert word not in vectors
        assert {other for other, _ in vectors.most_similar(word, 4)} == set(topic)
    [row] = model.transform(["showers bed 鲸"])
    np.testing.assert_allclose(
        row, (vectors["showers"] + vectors["bed"]) / 2, atol=1e-6
    )
    with pytest.warns(UserWarning, match="No subword of '鲸'"):
        assert not vectors["鲸"].any()
    with pytest.warns(UserWarning, match="only the listed words"):
        vectors.save(tmp_path / "v.txt")


@pytest.mark.parametrize("pooling", ["mean", "idf", "max"])
@pytest.mark.parametrize(
    "settings",
    [
        {"subword_range": (1, 3)},
        {"initial_vectors": WordVectors(["汤"], np.ones((1, 8)))},
    ],
)
@pytest.mark.filterwarnings("ignore:initial_vectors have no word")
def test_fit_transform_also_reaches_the_pruned_words(pooling, settings):
    model = Word2Vec(pooling=pooling, **SMALL | {"min_count": 2} | settings)
    expected = clone(model).fit(REVIEWS).transform(REVIEWS)
    np.testing.assert_allclose(model.fit_transform(iter(REVIEWS)), expected, atol=1e-6)


@pytest.mark.parametrize("subword_range", [None, (3, 4)])
def test_training_goes_on_from_earlier_vectors(subword_range, tmp_path):
    settings = SMALL | {"subword_range": subword_range}
    earlier = Word2Vec(**settings).fit(topical()).vectors_
    later = Word2Vec(initial_vectors=earlier, learning_rate=1e-9, **settings)
    vectors = later.fit(["hotel inn bed"]).vectors_
    assert set(vectors) == {*earlier, "inn"}
    for word in earlier:
        np.testing.assert_allclose(vectors[word], earlier[word], atol=1e-5)
    later.set_params(learning_rate=0.025, subsample=0, max_features=4).fit(
        ["hotel inn bed"]
    )
    assert len(later.vectors_) == 4
    assert np.abs(later.vectors_["hotel"] - earlier["hotel"]).max() > 1e-4


def test_initial_vectors_that_do_not_fit(tmp_path):
    WordVectors(["苹果"], np.ones((1, 8))).save(tmp_path / "v.txt")
    with pytest.raises(ValueError, match="Set n_components=8"):
        Word2Vec(initial_vectors=tmp_path / "v.txt").fit(topical())
    with pytest.warns(UserWarning, match="no word of the corpus"):
        Word2Vec(initial_vectors=str(tmp_path / "v.txt"), **SMALL).fit(topical())


def test_vectors_with_capitals_and_subwords():
    texts, settings = ["PARIS GPU and more"] * 9, {"min_count": 1, "n_components": 4}
    cased = Word2Vec(subword_range=(3, 6), lowercase=False, **settings).fit(texts)
    np.testing.assert_array_equal(
        PretrainedVectors(cased.vectors_).transform(texts), cased.transform(texts)
    )
    with pytest.warns(UserWarning, match="Most tokens have no vector"):
        PretrainedVectors(cased.vectors_).transform(["这家的面条很香"] * 9)
    later = Word2Vec(initial_vectors=cased.vectors_, learning_rate=1e-9, **settings)
    np.testing.assert_allclose(
        later.fit(texts).vectors_["mores"], cased.vectors_["mores"], atol=1e-6
    )


def test_training_goes_on_from_vectors_with_capitals():
    earlier = WordVectors(["Paris", "GPU"], np.eye(2, 8))
    model = Word2Vec(initial_vectors=earlier, learning_rate=1e-9, **SMALL)
    rows = model.fit(["Paris is big"]).transform(["Paris", "gpu"])
    np.testing.assert_allclose(rows, earlier.vectors, atol=1e-5)

import pickle
import random
import weakref

import pytest
from sklearn.base import clone
from support import REVIEWS, assert_same_matrix, random_corpus

from sklearn_textrep import (
    BM25,
    BagOfWords,
    NGramVectorizer,
    OneHot,
    SequenceIndexer,
    SmoothedTfidf,
    TextVectorizer,
)

ESTIMATORS = [
    OneHot(max_features=9),
    OneHot(layout="position", max_length=3, vocabulary_order="frequency"),
    BagOfWords(mode="frequency", vocabulary_order="first_seen", n_jobs=2),
    NGramVectorizer(min_df=2, max_df=0.3, max_features=20),
    SmoothedTfidf(min_df=0.05),
    SmoothedTfidf(vocabulary=["the", "的", "absent"]),
    BM25(analyzer="char", min_df=2),
    SequenceIndexer(max_features=30),
    SequenceIndexer(vocabulary={"[PAD]": 0, "[UNK]": 4, "the": 9}),
    TextVectorizer(min_df=2),
]


def assert_same_fit(actual, expected, documents):
    assert list(actual.vocabulary_.items()) == list(expected.vocabulary_.items())
    assert_same_matrix(actual.transform(documents), expected.transform(documents), 0)


@pytest.mark.usefixtures("tiny_batches")
@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("seed", range(3))
def test_any_split_equals_one_fit(estimator, seed):
    rng = random.Random(seed)
    documents = [*REVIEWS * 2, None, *random_corpus(rng, 60)]
    streamed, start = clone(estimator), 0
    for end in [*sorted(rng.choices(range(len(documents)), k=8)), len(documents)]:
        streamed.partial_fit(iter(documents[start:end]))
        start = end
        if rng.random() < 0.3:
            streamed = pickle.loads(pickle.dumps(streamed))
        if end >= 16 and rng.random() < 0.5:
            assert_same_fit(streamed, clone(estimator).fit(documents[:end]), documents)
    assert_same_fit(streamed, clone(estimator).fit(documents), documents)


@pytest.mark.parametrize(
    "estimator",
    [*ESTIMATORS[1:3], ESTIMATORS[5], ESTIMATORS[8], BM25(), SequenceIndexer()],
)
def test_it_goes_on_from_a_fit_and_fit_starts_afresh(estimator):
    streamed = clone(estimator).fit(REVIEWS[:3]).partial_fit(REVIEWS[3:])
    assert_same_fit(streamed, clone(estimator).fit(REVIEWS), REVIEWS)
    assert_same_fit(
        streamed.fit(REVIEWS[:2]), clone(estimator).fit(REVIEWS[:2]), REVIEWS
    )


def test_it_refuses_to_go_on_from_a_fit_that_pruned():
    with pytest.raises(ValueError, match="min_df, max_df or max_features dropped"):
        BagOfWords(min_df=2).fit(REVIEWS).partial_fit(REVIEWS)


def test_pruning_waits_until_a_result_is_asked_for():
    bag = BagOfWords(min_df=2).partial_fit(["soup"])
    assert "BagOfWords" in bag._repr_html_()
    with pytest.raises(ValueError, match="min_df=2"):
        bag.transform(["soup"])
    assert bag.partial_fit(["soup tea"]).vocabulary_ == {"soup": 0}


def test_a_failed_batch_counts_for_nothing():
    bag = BagOfWords().partial_fit(["soup"])
    with pytest.raises(ValueError, match="row 99999"):
        bag.partial_fit(["tea " * 9] * 99_999 + [{}])
    assert bag.vocabulary_ == {"soup": 0}


def test_only_partial_fit_saves_pruned_terms():
    documents = ["soup secret", "soup"]
    assert b"secret" not in pickle.dumps(BagOfWords(min_df=2).fit(documents))
    assert b"secret" in pickle.dumps(BagOfWords(min_df=2).partial_fit(documents))


@pytest.mark.usefixtures("tiny_batches")
@pytest.mark.parametrize("method", ["fit", "fit_transform", "transform", "partial_fit"])
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_generators_text_is_not_held(method, n_jobs, capsys):
    class Text(str):
        __hash__ = object.__hash__

    alive, most_alive = weakref.WeakSet(), []

    def stream():
        for number in range(500):
            text = Text(f"good soup {number} " * 4)
            alive.add(text)
            most_alive.append(len(alive))
            yield text

    getattr(SmoothedTfidf(n_jobs=n_jobs, verbose=True).fit(REVIEWS), method)(stream())
    assert max(most_alive) < 30
    assert "500 documents" in capsys.readouterr().err


def test_parameters_count_from_the_next_batch():
    bag = BagOfWords().partial_fit(["a b", "a"]).set_params(min_df=2)
    assert list(bag.vocabulary_) == ["a", "b"]
    assert list(bag.partial_fit([]).vocabulary_) == ["a"]

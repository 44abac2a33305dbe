"""A model that was saved under one release of PyStemmer, and loaded under another."""

import pickle
from importlib import metadata

import pytest
import Stemmer
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

from sklearn_textrep import (
    BM25,
    BagOfWords,
    DataWarning,
    HashedVectorizer,
    SearchIndex,
    SmoothedTfidf,
    Tokenizer,
)
from sklearn_textrep._saved.stemmer import installed_release

TEXTS = ["the university", "one evening", "cold soup"]
OLD, NEW = "2.2.0.3", "3.0.0"
STEMS = {
    "2.2.0": {"university": "univers", "evening": "even"},
    "3.0.0": {"university": "universiti"},
}


@pytest.fixture
def install(monkeypatch):
    """Stand in for a release. As the real two do, all call themselves 2.0.1."""

    def install(release):
        class StandIn:
            def __init__(self, *_):
                self.stemWord = lambda word: STEMS[release[:5]].get(word, word)

        monkeypatch.setattr(Stemmer, "Stemmer", StandIn)
        monkeypatch.setattr(Stemmer, "version", lambda: "2.0.1")
        monkeypatch.setattr(metadata, "version", lambda _: release)
        installed_release.cache_clear()

    install(OLD)
    yield install
    installed_release.cache_clear()


def stemmed(cls):
    return cls(tokenizer=Tokenizer(stem="english"))


@pytest.mark.parametrize("adds_first", [False, True])
@pytest.mark.parametrize(
    "vectorizer",
    [
        BM25(),
        stemmed(SmoothedTfidf),
        stemmed(HashedVectorizer),
        make_pipeline(stemmed(BM25)),
        make_pipeline(Tokenizer(stem="english"), BM25()),
    ],
)
def test_an_index_finds_its_words(install, vectorizer, adds_first):
    saved = pickle.dumps(SearchIndex(vectorizer).fit(TEXTS))
    install(NEW)
    index = pickle.loads(saved)
    if adds_first:
        index.add(["hot tea"])
        index.remove([2])
    for id_, word in enumerate(["university", "evening"]):
        assert [hit[0] for hit in index.search(word)] == [id_]


def test_an_index_with_frozen_stems_refuses_but_keeps_its_documents(install):
    frozen = FrozenEstimator(stemmed(BM25).fit(TEXTS))
    saved = pickle.dumps(SearchIndex(frozen).fit(TEXTS))
    install(NEW)
    with pytest.raises(ValueError, match=r"PyStemmer 2\.2\.0"):
        pickle.loads(saved).search("evening")
    assert pickle.loads(saved).n_documents_ == 3


@pytest.mark.parametrize(
    ("cls", "is_fitted"),
    [(BagOfWords, True), (HashedVectorizer, True), (HashedVectorizer, False)],
)
def test_a_vectorizer_gives_the_same_rows_or_an_error(install, cls, is_fitted):
    model = stemmed(cls).fit(TEXTS) if is_fitted else stemmed(cls)
    saved, rows = pickle.dumps(model), model.transform(TEXTS)
    install("2.2.0.1")
    assert (pickle.loads(saved).transform(TEXTS) != rows).nnz == 0
    install(NEW)
    loaded = pickle.loads(pickle.dumps(pickle.loads(saved)))
    with pytest.raises(ValueError, match=r"PyStemmer 2\.2\.0, .* under 3\.0\.0"):
        loaded.transform(TEXTS)
    for refitted in (clone(loaded).fit(TEXTS), loaded.fit(TEXTS)):
        assert refitted.transform(["evening"]).nnz == 1


def state_of_format_3(model):
    state = model.__getstate__() | {"format_version": 3}
    state["model"]["analyzer"]["cutter"]["stems"]["version"] = "2.0.1"
    return state


def loaded_from(state, cls):
    model = cls()
    model.__setstate__(state)
    return model


@pytest.mark.parametrize("cls", [BagOfWords, HashedVectorizer])
def test_format_3_does_not_say_which_release(install, monkeypatch, cls):
    state = state_of_format_3(stemmed(cls).fit(TEXTS))
    with pytest.warns(DataWarning, match=r"2\.2 or 3\.0"):
        assert loaded_from(state, cls).transform(["evening"]).nnz == 1
    monkeypatch.setattr(Stemmer, "version", lambda: "3.1.0")
    with pytest.raises(ValueError, match=r"2\.2 or 3\.0"):
        loaded_from(state, cls).transform(TEXTS)


@pytest.mark.parametrize(("own", "other"), [(OLD, NEW), (NEW, OLD)])
def test_the_terms_of_format_3_may_show_the_release(install, own, other):
    install(own)
    texts = TEXTS if own == NEW else ["a geologist", *TEXTS]
    state = state_of_format_3(stemmed(BagOfWords).fit(texts))
    assert loaded_from(state, BagOfWords).transform(["evening"]).nnz == 1
    install(other)
    with pytest.raises(ValueError, match=f"PyStemmer {own[:5]}"):
        loaded_from(state, BagOfWords).transform(TEXTS)

import random

import corpora
import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import REVIEWS, data_path, dense

from sklearn_textrep import BM25, BagOfWords, SearchIndex, SmoothedTfidf, Tokenizer


def zipf_documents(seed, n_documents, longest):
    """Give token lists with common words, rare words, repeats and empty documents."""
    rng = random.Random(seed)
    words, weights = [f"w{i}" for i in range(300)], [1 / i for i in range(1, 301)]
    return [
        rng.choices(words, weights, k=rng.randint(0, longest))
        for _ in range(n_documents)
    ]


def assert_best(hits, scores, k):
    """Check hits against every document's score, where NaN is no hit."""
    expected = np.sort(scores[~np.isnan(scores)])[::-1][:k]
    np.testing.assert_allclose([score for _, score in hits], expected, atol=1e-9)
    np.testing.assert_allclose(
        [scores[index] for index, _ in hits], expected, atol=1e-9
    )
    assert hits == sorted(set(hits), key=lambda hit: (-hit[1], hit[0]))


def test_bm25_by_hand_on_an_unseen_document():
    bm25 = BM25(k1=2, b=0.5).fit(["a b b", "a"])
    # Of 2 documents of mean length 2, one has b. This one has it twice in 4 words.
    expected = np.log(1 + 1.5 / 1.5) * 2 / (2 + 2 * (0.5 + 0.5 * 4 / 2))
    assert dense(bm25.transform(["b b new new"])).tolist() == [
        [0, pytest.approx(expected)]
    ]
    assert bm25.average_length_ == 2


def test_bm25_with_a_given_vocabulary():
    bm25 = BM25(vocabulary=["a", "z"])
    with pytest.raises(NotFittedError):
        bm25.transform(["a"])
    assert bm25.fit(["a", "b"]).transform(["a z"]).indices.tolist() == [0]


@pytest.mark.parametrize(("k1", "b"), [(1.5, 0.75), (0.9, 0.4), (2.0, 1.0)])
def test_scores_equal_bm25s(k1, b):
    bm25s = pytest.importorskip("bm25s")
    documents = zipf_documents(0, 1500, 40)
    theirs = bm25s.BM25(k1=k1, b=b, method="lucene", dtype="float64")
    theirs.index(documents, show_progress=False)
    index = SearchIndex(BM25(k1=k1, b=b, analyzer="word")).fit(documents)
    for query in filter(None, zipf_documents(1, 200, 12)):
        scores = theirs.get_scores(query)
        for k in (1, 10, 5000):
            assert_best(index.search(query, k), np.where(scores, scores, np.nan), k)


@pytest.mark.parametrize(
    "vectorizer",
    [
        SmoothedTfidf(),
        SmoothedTfidf(idf_formula="textbook", norm=None),
        BagOfWords(dtype=np.uint8),
        HashingVectorizer(n_features=64),
        make_pipeline(TfidfVectorizer(), TruncatedSVD(8, random_state=0)),
    ],
)
def test_cosine_search_neighbors_and_add(vectorizer):
    documents = [" ".join(words) for words in zipf_documents(2, 700, 25)]
    queries = [" ".join(words) for words in zipf_documents(3, 40, 6)]
    index = SearchIndex(vectorizer, n_jobs=2).fit(documents[:300])
    index.add(documents[300:650]).add([]).add(documents[650:])
    assert index.n_documents_ == 700
    matrix = vectorizer.fit_transform(documents)

    def all_scores(rows):
        scores = cosine_similarity(rows, matrix)
        return np.where(np.abs(scores) > 1e-14, scores, np.nan)

    expected = all_scores(vectorizer.transform(queries))
    for hits, scores in zip(index.search_many(queries, 5), expected, strict=True):
        assert_best(hits, scores, 5)
    expected = all_scores(matrix)
    np.fill_diagonal(expected, np.nan)
    for hits, scores in zip(index.neighbors(3), expected, strict=True):
        assert_best(hits, scores, 3)


@pytest.mark.parametrize(
    "vectorizer", [None, make_pipeline(Tokenizer(), BM25(min_df=3))]
)
def test_adding_equals_a_refit_and_neighbors_are_searches(vectorizer):
    documents = zipf_documents(4, 600, 20)
    whole = SearchIndex(vectorizer).fit(documents)
    grown = SearchIndex(vectorizer).add(documents[:100]).add(documents[100:])
    neighbors = grown.neighbors(4)
    for number, hits in enumerate(whole.search_many(documents, 5)):
        assert neighbors[number] == [hit for hit in hits if hit[0] != number][:4]


@pytest.mark.parametrize("vectorizer", [None, SmoothedTfidf(sparse_output=False)])
def test_no_hits_all_hits_and_ties(vectorizer):
    index = SearchIndex(vectorizer).fit(["soup", None, "soup tea", "soup"])
    assert index.search("absent") == index.search("") == index.search(None) == []
    assert [number for number, _ in index.search("soup", k=10**20)] == [0, 3, 2]
    assert index.search_many([]) == []
    with pytest.raises(ValueError, match="k=0"):
        index.search("soup", k=0)


def test_a_bad_addition_loses_nothing():
    index = SearchIndex().fit(REVIEWS)
    with pytest.raises(ValueError, match="row 1"):
        index.add(["whale", {}])
    assert (index.n_documents_, index.search("whale")) == (len(REVIEWS), [])


def test_files_are_read_once_and_queries_are_text(tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for path, text in zip(paths, ["soup", "tea"], strict=True):
        path.write_text(text)
    index = SearchIndex(BM25(input="filename")).fit(paths[:1]).add(paths[1:])
    paths[1].unlink()
    assert index.search("tea")[0][0] == 1


def test_chinese_questions_find_their_passages():
    passages = corpora.read_records(data_path(""), "zh_cmrc2018")

    def accuracy(index):
        index.fit(passage["text"] for passage in passages)
        return np.mean(
            [
                [hit[0] for hit in hits] == [number]
                for number, passage in enumerate(passages)
                for hits in index.search_many(passage["questions"], k=1)
            ]
        )

    whole_words = accuracy(SearchIndex(BM25(analyzer="word")))
    assert accuracy(SearchIndex()) >= max(0.96, whole_words + 0.004)


@pytest.mark.parametrize("cls", [BM25, SmoothedTfidf])
def test_a_frozen_vectorizer_ranks_as_it_was_fitted(cls):
    frozen = FrozenEstimator(cls().fit(REVIEWS))
    index = SearchIndex(frozen).fit(REVIEWS[:3]).add(REVIEWS[3:])
    expected = dict(SearchIndex(cls(analyzer="word")).fit(REVIEWS).search("good 面条"))
    assert dict(index.search("good 面条")) == pytest.approx(expected)


def test_dense_output_adds_no_false_hits():
    documents = ["soup", "tea", None]
    assert len(SearchIndex(BM25(sparse_output=False)).fit(documents).search("tea")) == 1
    centred = make_pipeline(SmoothedTfidf(sparse_output=False), StandardScaler())
    assert SearchIndex(centred).fit(documents).search("") == []


def test_the_default_finds_the_parts_of_a_word():
    texts = ["增长了12.5%", "l'amour", "Mr O’Brien", "can't", "amour 5%"]
    index = SearchIndex().fit(texts)

    def found(query):
        return [id_ for id_, _ in index.search(query)]

    assert [found(q) for q in ("12.5", "Brien", "5", "don't")] == [[0], [2], [4], []]
    assert sorted(found("amour")) == found("l'amour") == [1, 4]
    assert [tuple(span) for span in index.highlight("Brien", 2)] == [(3, 10)]

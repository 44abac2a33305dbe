"""OneHot, BagOfWords, NGramVectorizer and SmoothedTfidf on worked examples."""

import pickle
import random
from collections import Counter

import numpy as np
import pytest
from sklearn import config_context, get_config
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from support import REVIEWS, as_users_save_it, dense, random_corpus

from sklearn_textrep import (
    BagOfWords,
    NGramVectorizer,
    OneHot,
    SmoothedTfidf,
    to_sklearn,
)

TEXTBOOK = {"vocabulary_order": "first_seen", "lowercase": False}
SIX_WORDS = "我 先 挣 它 一个 亿".split()
COURSES = [
    "今天 上 NLP 课程".split(),
    "今天 的 课程 有 意思".split(),
    "数据 课程 也 有 意思".split(),
]


def test_one_hot_of_a_sentence_is_the_identity():
    one_hot = OneHot(**TEXTBOOK).fit([SIX_WORDS])
    assert dense(one_hot.encode_document(SIX_WORDS)).tolist() == np.eye(6).tolist()
    assert dense(one_hot.encode_document(["猫", "我"])).sum(axis=1).tolist() == [0, 1]
    assert one_hot.encode_document(None).shape == (0, 6)


def test_one_hot_of_categories():
    matrix = OneHot(**TEXTBOOK).fit_transform(["男", "女", "男 男"])
    assert dense(matrix).tolist() == [[1, 0], [0, 1], [1, 0]]


def test_one_hot_by_position():
    one_hot = OneHot(layout="position", max_length=3).fit(["a b"])
    matrix = one_hot.transform(["b x a b", "a", None])
    assert dense(matrix).tolist() == [[0, 1, 0, 0, 1, 0], [1, 0, 0, 0, 0, 0], [0] * 6]
    assert list(one_hot.get_feature_names_out()[:3]) == ["0:a", "0:b", "1:a"]
    assert list(one_hot.inverse_transform(matrix)[0]) == ["b", "a"]


def test_indices_widen_when_the_columns_need_it():
    words = [f"w{i:05}" for i in range(50_000)]
    matrix = OneHot(layout="position", max_length=50_000).fit_transform([words, []])
    assert matrix.indices.dtype == matrix.indptr.dtype == np.int64
    assert matrix.indices[-1] == 50_000**2 - 1


def test_bag_of_words():
    documents = ["我 先 挣 一个 亿".split(), "我 挣 它 一个 亿".split()]
    counts = BagOfWords(**TEXTBOOK).fit([SIX_WORDS]).transform(documents)
    assert dense(counts).tolist() == [[1, 1, 1, 0, 1, 1], [1, 0, 1, 1, 1, 1]]
    assert cosine_similarity(counts)[0, 1] == pytest.approx(0.8)
    shares = BagOfWords(mode="frequency", vocabulary=SIX_WORDS).transform(documents)
    assert shares.data.tolist() == [0.2] * 10


def test_frequency_divides_by_unknown_terms_too():
    bag = BagOfWords(mode="frequency", max_features=1, stop_words=["the"])
    assert dense(bag.fit_transform(["the a a b c"])).tolist() == [[0.5]]


def test_only_bigrams_see_word_order():
    documents = ["我 爱 你".split(), "你 爱 我".split()]
    first, second = dense(BagOfWords().fit_transform(documents)).tolist()
    assert first == second
    first, second = dense(NGramVectorizer().fit_transform(documents)).tolist()
    assert first != second


@pytest.mark.parametrize(
    ("analyzer", "n", "document", "terms"),
    [
        ("word", 2, "我喜欢玩GTA6", "我 喜欢|喜欢 玩|玩 GTA6"),
        ("word", 3, "我喜欢玩GTA6", "我 喜欢 玩|喜欢 玩 GTA6"),
        ("word", 2, "it is a good day", "it is|is a|a good|good day"),
        ("word", 2, ["今天", "天气", "真不错"], "今天 天气|天气 真不错"),
        ("char", 2, "今天天气真不错", "今天|天天|天气|气真|真不|不错"),
        ("char", 2, "it is", "it|t | i|is"),
        ("char", 2, ["it", "is"], "it|t | i|is"),
        ("char_nospace", 2, "it is a good day", "it|ti|is|sa|ag|go|oo|od|dd|da|ay"),
    ],
)
def test_ngrams(analyzer, n, document, terms):
    vectorizer = NGramVectorizer(analyzer=analyzer, ngram_range=(n, n), **TEXTBOOK)
    assert list(vectorizer.fit([document]).get_feature_names_out()) == terms.split("|")


def test_textbook_tfidf():
    tfidf = SmoothedTfidf(
        mode="frequency", idf_formula="textbook", norm=None, **TEXTBOOK
    )
    matrix = tfidf.fit_transform(COURSES)
    assert " ".join(tfidf.vocabulary_) == "今天 上 NLP 课程 的 有 意思 数据 也"
    assert dense(matrix).round(4).tolist() == [
        [0, 0.1014, 0.1014, -0.0719, 0, 0, 0, 0, 0],
        [0, 0, 0, -0.0575, 0.0811, 0, 0, 0, 0],
        [0, 0, 0, -0.0575, 0, 0, 0, 0.0811, 0.0811],
    ]
    assert matrix.nnz == 8
    unsmoothed = dense(tfidf.set_params(smooth_idf=False).fit_transform(COURSES))
    assert unsmoothed[0].round(4).tolist() == [0.1014, 0.2747, 0.2747, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("formula", ["sklearn", "textbook"])
def test_a_term_in_no_document_weighs_nothing(formula):
    tfidf = SmoothedTfidf(vocabulary=["a", "z"], smooth_idf=False, idf_formula=formula)
    assert dense(tfidf.fit(["a", "b"]).transform(["a z"])).tolist() == [[1, 0]]


def test_tfidf_with_a_vocabulary_still_needs_its_idf():
    with pytest.raises(NotFittedError, match="no IDF"):
        SmoothedTfidf(vocabulary=["a"]).transform(["a"])


@pytest.mark.usefixtures("tiny_batches")
@pytest.mark.parametrize("n_jobs", [1, 4])
def test_vocabulary_orders_and_ties(n_jobs):
    documents = random_corpus(random.Random(4), 300)
    analyze = NGramVectorizer().build_analyzer()
    totals = Counter(term for document in documents for term in analyze(document))
    by_frequency = sorted(totals, key=lambda term: (-totals[term], term))[:200]
    for order, expected in [
        ("frequency", by_frequency),
        ("sorted", sorted(by_frequency)),
        ("first_seen", [term for term in totals if term in by_frequency]),
    ]:
        vectorizer = NGramVectorizer(
            vocabulary_order=order, max_features=200, tie_break="term", n_jobs=n_jobs
        )
        sums = dense(vectorizer.fit_transform(documents)).sum(axis=0)
        assert list(vectorizer.vocabulary_) == expected
        assert sums.tolist() == [totals[term] for term in expected]


@pytest.mark.parametrize(
    ("settings", "documents", "cause"),
    [
        ({"max_df": 0.9}, ["good soup"], "max_df=0.9"),
        ({"min_df": 2}, ["good", "soup"], "min_df=2"),
        ({"ngram_range": (3, 3)}, ["good soup"], r"ngram_range=\(3, 3\)"),
        ({"stop_words": "english"}, ["the a"], "stop_words"),
        ({}, ["", None, "！"], "documents are empty"),
        ({}, [], "no documents"),
    ],
)
def test_an_empty_vocabulary_names_its_cause(settings, documents, cause):
    with pytest.raises(ValueError, match=cause) as error:
        NGramVectorizer(**settings).fit(documents)
    innocent = {"min_df", "max_df", "stop_words"} - set(settings)
    assert not any(name in str(error.value) for name in innocent)


def test_a_count_that_overflows_is_an_error():
    bag = BagOfWords(dtype=np.uint8)
    assert bag.fit_transform(["a " * 255])[0, 0] == 255
    with pytest.raises(ValueError, match=r"300.*uint8"):
        bag.transform(["a " * 300])


def test_chinese_stop_words_keep_negations():
    analyze = BagOfWords(stop_words="chinese").build_analyzer()
    assert analyze("我 的 面 不 好吃 了 没有 汤") == ["面", "不", "好吃", "没有", "汤"]


def test_stop_word_files_in_every_form(tmp_path):
    path = tmp_path / "stop.txt"
    for content in as_users_save_it(["的", "", " soup"]):
        path.write_bytes(content)
        assert BagOfWords(stop_words=path).get_stop_words() == {"的", "soup"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stop_words": ["Soup"], "tokenizer": "sklearn"}, "inconsistent.*soup"),
        ({"vocabulary": ["Soup"], "tokenizer": "sklearn"}, "Upper case.*Soup"),
        ({"analyzer": "char", "stop_words": "english"}, "does not use stop_words"),
        ({"tokenizer": "auto", "token_pattern": "a"}, "token_pattern has no effect"),
    ],
)
def test_settings_that_do_not_apply_warn(settings, message):
    with pytest.warns(UserWarning, match=message):
        NGramVectorizer(**settings).fit(REVIEWS)


@pytest.mark.parametrize("documents", [REVIEWS, REVIEWS[:1]])
def test_the_sparse_interface_setting_is_followed(documents):
    assert type(BagOfWords().fit_transform(documents)).__name__ == "csr_matrix"
    if "sparse_interface" in get_config():
        with config_context(sparse_interface="sparray"):
            matrix = BagOfWords().fit_transform(documents)
        assert type(matrix).__name__ == "csr_array"
        matrix.check_format()


def test_the_html_repr_does_not_build_a_large_vocabulary():
    bag = BagOfWords().fit([[f"w{i}" for i in range(60_000)]])
    assert "BagOfWords" in bag._repr_html_()
    assert "mapping" not in vars(bag._fitted.terms)
    assert bag.vocabulary_["w0"] == 0


@pytest.mark.parametrize("base", [NGramVectorizer, CountVectorizer])
def test_a_subclass_may_compute_a_parameter(base):
    class WithoutSoup(base):
        stop_words = property(lambda self: ["soup"], lambda self, value: None)
        min_df = property(lambda self: 2, lambda self, value: None)

    assert list(WithoutSoup().fit(["good soup", "good soup tea"]).vocabulary_) == [
        "good"
    ]


def test_a_subclass_may_have_parameters_of_its_own():
    class Counting(SmoothedTfidf):
        min_count = 2

    assert len(Counting().fit(["the cat", "the dog"]).vocabulary_) == 3


def test_the_steps_follow_the_model_until_the_next_fit():
    class Doubled(NGramVectorizer):
        def build_analyzer(self):
            return lambda text: 2 * super(Doubled, self).build_analyzer()(text)

    for cls, times in [(NGramVectorizer, 1), (Doubled, 2)]:
        counts = cls(analyzer="char", ngram_range=(1, 1)).fit(["Ab"])
        counts.set_params(lowercase=False, ngram_range=(2, 2))
        assert counts.build_analyzer()("Ab") == ["a", "b"] * times
        assert counts.build_preprocessor()("Ab") == "ab"
        assert counts.fit_transform(["Ab"]).toarray().tolist() == [[times]]
        assert counts.vocabulary_ == {"Ab": 0}


def test_a_vocabulary_is_folded_as_the_text_is_and_keeps_its_names():
    terms, texts = ["GPU", "New York", "ｗｉｆｉ"], ["gpu GPU", "new YORK WiFi"]
    counts, expected = NGramVectorizer(vocabulary=terms), [[2, 0, 0], [0, 1, 1]]
    assert counts.transform(texts).toarray().tolist() == expected
    assert list(counts.get_feature_names_out()) == list(counts.vocabulary_) == terms
    assert to_sklearn(counts).transform(texts).toarray().tolist() == expected
    tfidf = SmoothedTfidf(vocabulary=terms, n_jobs=2).fit(texts).partial_fit(["Gpu"])
    idf = pickle.loads(pickle.dumps(tfidf)).idf_
    np.testing.assert_allclose(idf, np.log(4 / np.array([3, 2, 2])) + 1)
    with pytest.warns(UserWarning, match="'GPU' and 'gpu' .* 'GPU' can never match"):
        both = BagOfWords(vocabulary=["GPU", "gpu"]).transform(texts)
    assert both.toarray().tolist() == [[0, 2], [0, 0]]


def test_a_term_of_a_vocabulary_keeps_what_the_cut_would_trim():
    terms = ["Apple's", "apple", "McDonald’s menu", "_id", "id", "__init__"]
    texts = ["Apple's McDonald's menu _id __init__", "apple id user_id é"]
    expected = [[1, 0, 1, 1, 0, 1], [0, 1, 0, 0, 1, 0]]
    counts = NGramVectorizer(vocabulary=terms).fit(texts)
    for same in counts, pickle.loads(pickle.dumps(counts)), to_sklearn(counts):
        assert same.transform(texts).toarray().tolist() == expected
    assert counts.transform([["_id", "Apple's"]]).indices.tolist() == [0, 3]

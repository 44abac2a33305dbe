"""What the default search finds, and how a hybrid ranks."""

import math
from itertools import pairwise

import corpora
import numpy as np
import pytest
import Stemmer
from sklearn.preprocessing import FunctionTransformer
from support import REVIEWS, data_path

import sklearn_textrep as textrep
from sklearn_textrep import BM25, SearchIndex, Tokenizer

OTHERS = ["a cold soup", "自行车坏了", "I don't know"]


def found(query, documents, **settings):
    index = SearchIndex(**settings).fit([*documents, *OTHERS])
    return [id_ for id_, _ in index.search(query)]


@pytest.mark.parametrize(
    ("query", "document"),
    [
        *(
            ("shoe", "running shoes"),
            ("refund", "Refunds"),
            ("cleaning rooms", "clean room"),
        ),
        *(
            ("mate60", "华为Mate60Pro手机"),
            ("A6", "奥迪 A6L"),
            ("QX2041", "固件 QX2041_B_3.2 发布"),
        ),
        *(
            ("profile", "load_user_profile"),
            ("order", "getOrderTotal()"),
            ("http", "HTTPServer"),
        ),
        *(
            ("cafe", "Café"),
            ("fussball", "Fußball"),
            ("istanbul", "İstanbul"),
            ("café", "CAFE"),
        ),
        *(
            ("1299", "售价1,299元"),
            ("12.5", "上升12.5%"),
            ("wifi", "Wi-Fi"),
            ("Wi-Fi", "WiFi"),
        ),
        *(("the who", "The Who"), ("银行", "中国农业银行")),
        *(("gpu", "two GPUs"), ("1299", "$1,299.00"), ("lodz", "Łódź")),
        *(("3.10", "Python 3.10.2"), ("ΕΛΛΑΔΑ", "Ελλάδα"), ("Ελλάδα", "ΕΛΛΑΔΑ")),
    ],
)
def test_it_is_found_and_marked(query, document):
    index = SearchIndex().fit([document, *OTHERS])
    assert next(id_ for id_, _ in index.search(query)) == 0
    assert index.highlight(query, 0)
    assert 2 not in dict(index.search(query))


@pytest.mark.parametrize("query", ["iPhone 15", "iphone15"])
def test_a_model_s_number_counts_with_or_without_a_space(query):
    documents = ["iPhone 14 保护膜", "苹果iPhone15手机壳", "iPhone 15 保护膜"]
    assert found(query, documents)[2] == 0


@pytest.mark.parametrize(
    ("query", "other", "holder"),
    [
        *(
            (
                query,
                "第一千零三十三条 零三条 第一千零三",
                "第一千零三条 自然人享有身体权，任何组织或者个人不得侵害",
            )
            for query in ('"第一千零三条"', "第一千零三条？", "「第一千零三条」是什么")
        ),
        (
            '"new york"',
            "york has new shoes",
            "I have been to New\nYork, and it was big and loud",
        ),
        ('"new york" shoes', "new yorkshire shoes, york", "the New York of my dreams"),
        ("น้ำมัน", "มัน น้ำ น้ำม มัน", "ราคาน้ำมันวันนี้สูงขึ้นมาก"),
    ],
)
def test_the_holder_of_a_phrase_comes_first(query, other, holder):
    assert found(query, [other, holder])[:2] == [1, 0]


def test_scores_by_hand():
    index = SearchIndex().fit(["the shoes of the shoe", "the sock", "sock"])
    # Function words do not count toward the lengths, which are 2, 1 and 1.
    half = 1.5 * (0.25 + 0.75 * 2 / (4 / 3))
    shoe, the = (math.log1p((3.5 - df) / (df + 0.5)) for df in (1, 2))
    assert index.search("the shoe")[0] == (
        0,
        pytest.approx((shoe + 0.1 * the) * 2 / (2 + half)),
    )


def test_a_character_raises_a_hit_but_makes_none():
    assert found("银行 手续费", ["银行旁边", "银行收费", "费力"]) == [1, 0]


@pytest.mark.parametrize(
    ("query", "other", "holder"),
    [
        ("奥迪A6", "奥迪A60", "奥迪 A6 轿车"),
        ("15元", "售价115元", "这个的售价是 15 元"),
        ('"c++"', "c", "C++ primer, fifth edition"),
        ('"iPhone 15"', "15 iPhone", "苹果iPhone15手机壳"),
        ('"fussball club"', "club fussball", "Fußball club of a small town"),
        ('"user profile"', "profile user", "def load_user_profile(name)"),
        ('"email address"', "address email", "an e-mail address"),
        ("3.10.2", "Python 3.10.5", "the release of Python 3.10.2"),
        ("canned tuna", "tuna", "canned tuna in oil"),
    ],
)
def test_the_exact_match_comes_first(query, other, holder):
    assert found(query, [other, holder])[0] == 1


def test_quotes_count_in_a_hybrid_but_not_within_documents():
    documents = ["york new", "New York is a city of note", "york"]
    hybrid = [None, textrep.SmoothedTfidf(), textrep.OneHot()]
    assert found('"new york"', documents, vectorizer=hybrid)[0] == 1
    documents = ['he said "yes" to hotel breakfast', "hotel breakfast", "yes book"]
    assert SearchIndex().fit(documents).neighbors(1)[0][0][0] == 1


def test_highlight_marks_whole_words_and_no_function_words():
    index = SearchIndex().fit(["The running shoes", "我的鞋"])
    assert index.highlight("the shoe runs", 0) == [(4, 11), (12, 17)]
    assert index.highlight("the", 0) == [(0, 3)]
    assert (index.highlight("的 鞋", 1), index.highlight("的", 1)) == (
        [(2, 3)],
        [(1, 2)],
    )


def test_neighbors_use_no_single_characters():
    documents = ["银行 手续费", "银行 旁边", "银行 收费"]
    index = SearchIndex().fit(documents)
    [(_, beside), (_, charging)] = index.neighbors()[0]
    assert beside == charging
    assert dict(index.search(documents[0]))[2] > charging


@pytest.mark.parametrize("vectorizer", [None, BM25(n_jobs=2)])
def test_a_shared_rare_word_makes_no_duplicates(vectorizer):
    documents = ["When will my card arrive?", "when will my transfer arrive"]
    documents += ["好吃,包装也很好", "不错,包装也很好", "when will my card arrive?"]
    documents += ["card transfer 好吃 不错 " + "x" * n for n in range(2, 30)]
    assert SearchIndex(vectorizer).fit(documents).duplicates(0.9)[0] == [0, 4]
    assert SearchIndex(vectorizer).fit(["a", "", " "]).remove([0]).duplicates(0.9) == []


def test_duplicates_of_real_questions_have_the_intent_of_their_first():
    records = list(corpora.read_records(data_path(""), "en_banking77"))[:6000]
    groups = SearchIndex().fit(r["text"] for r in records).duplicates(0.9)
    are_other = [
        records[row]["label"] != records[first]["label"]
        for first, *rest in groups
        for row in rest
    ]
    assert len(are_other) >= 60
    assert sum(are_other) <= 1


@pytest.mark.parametrize("vectorizer", [None, BM25(analyzer="word")])
def test_equal_texts_with_no_terms_are_duplicates_and_can_be_read(vectorizer):
    index = SearchIndex(vectorizer).fit(
        ["👍👍", "soup", "", "👍👍", "soup", "👎", ""], ids=[*"abcdefg"]
    )
    assert index.duplicates(0.9) == [["a", "d"], ["b", "e"]]
    assert index.document("f") == "👎"
    with pytest.raises(KeyError, match="No document"):
        index.remove(["f"]).document("f")


@pytest.mark.parametrize("method", ["auto", "sklearn", "jieba"])
def test_any_vectorizer_can_have_stems(method):
    text, stem = "The ponies were running quickly", Stemmer.Stemmer("english").stemWords
    tokenizer = Tokenizer(method, stem="english")
    assert tokenizer(text) == stem(Tokenizer(method)(text))
    assert [word for word, *_ in tokenizer.spans(text)] == tokenizer(text)
    words = textrep.SmoothedTfidf(
        tokenizer=tokenizer, ngram_range=(1, 2), stop_words=["were", " "]
    )
    stems = ["the", "poni", "run", "quick"]
    expected = {*stems, *map(" ".join, pairwise(stems))}
    assert set(words.fit([text]).vocabulary_) == expected
    assert set(textrep.to_sklearn(words).build_analyzer()(text)) == expected


def test_whole_words_that_stems_cannot_match_are_named():
    stems = {"tokenizer": Tokenizer(stem="english")}
    with pytest.warns(textrep.ParameterWarning, match="'dogs' in vocabulary.*'dog'"):
        textrep.BagOfWords(vocabulary=["dogs"], **stems).fit(["dogs"])
    vectors = textrep.WordVectors(["happy"], [[1.0, 2.0]])
    with pytest.warns(textrep.ParameterWarning, match="'happy' in vectors.*'happi'"):
        textrep.PretrainedVectors(vectors, **stems).fit()
    text = ["we agreed that dogs like running and noodles"]  # "agre" stems to "agr".
    learned = textrep.BagOfWords(**stems).fit(text).vocabulary_
    assert textrep.BagOfWords(vocabulary=learned, **stems).transform(text).sum() == 8


@pytest.mark.parametrize(("method", "keeps"), [("sklearn", True), ("jieba", False)])
def test_keep_symbols_is_only_for_auto(method, keeps):
    with pytest.warns(textrep.ParameterWarning, match="keep_symbols has no effect"):
        assert ("!" in Tokenizer(method, keep_symbols=keeps)("aa!")) != keeps


def test_stems_can_be_turned_off_and_stop_words_go_in_any_case():
    assert (
        found("shoe", ["shoes"], vectorizer=BM25(tokenizer=Tokenizer(stem=None))) == []
    )
    assert found("Shoes", ["SHOES"], vectorizer=BM25(stop_words=["shoes"])) == []


def angles(texts):
    """A text's vector turns with its length."""
    turns = np.array([len(text) / 40 for text in texts])
    return np.c_[np.cos(turns), np.sin(turns)]


@pytest.mark.parametrize("weights", [None, [2, 0.5]])
def test_a_hybrid_adds_scaled_scores(weights):
    meaning, query, n = FunctionTransformer(angles), "good soup", len(REVIEWS)
    words = dict(SearchIndex().fit(REVIEWS).search(query))
    cosines = angles(REVIEWS) @ angles([query])[0]
    spread = math.sqrt((cosines.var() * n + 5 * 0.1**2) / (n + 5))
    scale, (a, b) = (
        0.2 * math.log1p(1000 / 1.5) / math.log1p(n / 1.5),
        weights or (1, 1),
    )
    expected = {
        i: a * scale * words.get(i, 0) + b * cosines[i] / spread for i in range(n)
    }
    index = SearchIndex([None, meaning], weights=weights).fit(REVIEWS)
    assert dict(index.search(query)) == pytest.approx(expected)
    among = dict(index.search(query, among=[1, 2]))
    assert among == pytest.approx({i: expected[i] for i in (1, 2)})


def test_a_hybrid_of_three_documents_three_parts_or_a_part_that_finds_nothing():
    meaning, documents = FunctionTransformer(angles), ["tea", "soup", "firmware QX2041"]
    index = SearchIndex([None, meaning, textrep.SmoothedTfidf()]).fit(documents)
    assert index.search("QX2041")[0][0] == 2
    assert [id_ for id_, _ in index.search("rice")] == [1, 0, 2]
    assert index.set_params(weights=[1, 0, 1]).search("rice") == []
    assert SearchIndex([None, meaning]).fit(documents).search("QX2041")[0][0] == 2
    with pytest.raises(ValueError, match="one for each of the 3"):
        index.set_params(weights=[1, 1]).search("rice")

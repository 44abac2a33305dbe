"""Synonyms mean what they say, in a list or a file."""

import math
import pickle
import random

import pytest
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from support import as_users_save_it
from test_finding import OTHERS, found

from sklearn_textrep import BM25, SearchIndex, SmoothedTfidf, TextVectorizer, Tokenizer

NO_STEMS = BM25(analyzer="word")


def ids_of(index, *queries):
    return [[id_ for id_, _ in hits] for hits in index.search_many(queries)]


def test_a_group_is_one_term_with_one_idf():
    documents = ["television set", "tv set", "tv stand", "tv television", "red set"]
    index = SearchIndex(synonyms=[["tv", "television"]]).fit(documents)
    idf = math.log1p((5 - 3 + 0.5) / (3 + 0.5))  # That of tv, the commoner.
    for query, counts in (
        ("tv", [0.75, 1, 1, 1.75]),
        ("television", [1, 0.75, 0.75, 1.75]),
    ):
        expected = {i: idf * tf / (tf + 1.5) for i, tf in enumerate(counts)}
        assert dict(index.search(query)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "vectorizer", [None, NO_STEMS, make_pipeline(Tokenizer(), BM25())]
)
@pytest.mark.parametrize(
    ("query", "own", "other"),
    [
        ("tv", "tv", "television"),
        ("酒店 早餐", "酒店", "宾馆"),
        ("酒店", "酒店", "宾馆"),
    ],
)
def test_the_own_word_comes_before_a_rarer_synonym(query, own, other, vectorizer):
    settings = {"vectorizer": vectorizer, "synonyms": [[own, other]]}
    assert found(query, [other, *[own] * 5], **settings) == [1, 2, 3, 4, 5, 0]


@pytest.mark.parametrize(
    ("group", "query", "document", "is_found"),
    [
        (["酒", "白酒"], "酒店", "白酒很香", False),
        (["酒", "黄汤"], "酒", "黄汤", True),
        (["番茄", "西红柿"], "番茄酱", "西红柿", True),
        (["番茄", "西红柿"], "番茄", "西红，红柿", False),
        (["buy", "purchase"], "buying", "purchased", True),
        (["new", "novel"], "news", "novel idea", False),
        (["wi-fi", "wlan"], "WIFI", "wlan", True),
        (["wi-fi", "wlan"], "wlan", "Wi-Fi", True),
        (["wi-fi", "wlan"], "wlan", "wifi", True),
        (["café", "bistro"], "cafe", "bistro", True),
        (["js", "JavaScript"], "js", "javascript", True),
        (["苹果手机", "iPhone"], "苹果手机", "iphone", True),
        (["mbp", "macbook pro"], "mbp", "a MacBook Pro", True),
        (["和服", "浴衣"], "我和服务员吵架", "浴衣", False),
        (["和服", "浴衣"], "和，服", "浴衣", False),
        (["carpet", "rug"], "car pet hair", "rug", False),
        (["手机", "phone"], "5G手机", "phone", True),
        (["T恤", "tee"], "tee", "白色T恤", True),
        (["OR", "Oregon"], "tea or coffee", "Oregon", False),
        (["OR", "Oregon"], "Portland, OR", "Oregon", True),
        (["OR", "Oregon"], "oregon", "tea or coffee", False),
        (["OR", "Oregon"], "oregon", "Portland, OR", True),
        (["US", "United States"], "contact us", "United States", False),
        (["US", "United States"], "US news", "United States", True),
        (["NYC", "new york"], "nyc", "New York", True),
        (["nyc", "new york"], "nyc", "new shoes", False),
        (["nyc", "new york"], "nyc", "york has new shoes", False),
        (["nyc", "new york"], "new, york", "nyc", False),
        (["visa", "credit card"], "visa", "two credit cards", True),
        (["🍕", "pizza"], "🍔", "pizza", False),
        (["🍕 pie", "pizza"], "pie", "pizza", False),
        ([".NET", "dotnet"], "net", "dotnet", False),
        ([".NET", "dotnet"], "dotnet", "a fishing net", False),
        ([".NET", "dotnet"], "learn .net", "dotnet", True),
        ([".NET", "dotnet"], "dotnet", "the .NET runtime", True),
    ],
)
def test_synonyms_match_as_the_index_does(group, query, document, is_found):
    index = SearchIndex(synonyms=[group]).fit([document, *OTHERS])
    assert (0 in dict(index.search(query))) == is_found
    assert index.highlight(query, 0) or not is_found


def test_an_index_with_no_stems_has_none_in_its_synonyms():
    settings = {"vectorizer": NO_STEMS, "synonyms": [["animation", "cartoon"]]}
    assert found("animal", ["cartoon"], **settings) == []
    assert found("animation", ["cartoon"], **settings) == [0]


def test_a_quoted_word_comes_before_its_synonym():
    documents = ["couch couch couch", "a long tale in which one sofa stands by a wall"]
    assert found('"sofa"', documents, synonyms=[["sofa", "couch"]]) == [1, 0]


def test_every_word_of_a_query_gets_its_synonyms():
    words = [f"{a}{b}x" for a in "bcdfgh" for b in "aeiou"]
    groups = [[word, f"{word}q", f"{word}z"] for word in words]
    assert found(" ".join(words), [f"{words[-1]}z"], synonyms=groups) == [0]
    documents = ["NYC", "New York hotel", "hotel"]
    assert found("nyc hotel", documents, synonyms=[["nyc", "new york"]])[0] == 1


@pytest.mark.parametrize(
    "vectorizer",
    [
        SmoothedTfidf(),
        HashingVectorizer(),
        BM25(analyzer="char_wb", ngram_range=(3, 3)),
    ],
)
def test_other_vectorizers_get_the_synonyms_too(vectorizer):
    settings = {"vectorizer": vectorizer, "synonyms": [["sofa", "couch"]]}
    assert found("sofa", ["couch", "sofa"], **settings)[:2] == [1, 0]


def test_synonyms_follow_changes():
    settings = {"synonyms": [["nyc", "new york", "big apple"]]}
    index = SearchIndex(**settings).fit(["new york", "nyc", "big apple"])
    index.search("nyc")
    index.remove([0]).add(["in New York"])
    kept = ["nyc", "big apple", "in New York"]
    fitted = SearchIndex(**settings).fit(kept, ids=[1, 2, 3])
    assert index.search("nyc") == fitted.search("nyc")
    assert index.search("nyc", among=[3]) == [index.search("nyc")[-1]]


@pytest.mark.parametrize("vectorizer", [None, NO_STEMS, [None, SmoothedTfidf()]])
def test_synonyms_that_are_in_no_query_change_no_score(vectorizer):
    rng = random.Random(0)
    asked = "soup rice the tea 酒店 早餐 好 new".split()
    others = ["broth", "new york", "宾馆", "西红柿", "OR", ".NET", "早饭", "🍕"]
    for _ in range(5):
        documents = [" ".join(rng.choices(asked + others, k=5)) for _ in range(20)]
        queries = [" ".join(rng.choices(asked, k=rng.randint(1, 4))) for _ in range(9)]
        groups = [rng.sample(others, 3) for _ in range(3)]
        plain = SearchIndex(vectorizer).fit(documents)
        index = SearchIndex(vectorizer, synonyms=groups).fit(documents)
        assert index.search_many(queries, 20) == plain.search_many(queries, 20)


def test_a_list_and_a_file_as_users_save_it(tmp_path):
    documents = ["西红柿炒蛋", "番茄炒蛋", "a new automobile"]
    contents = as_users_save_it(["番茄，西红柿", "car, automobile"])
    paths = [tmp_path / f"{n}.txt" for n in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    for synonyms in ([["番茄", "西红柿"], ["Car", "automobile"]], *paths):
        index = SearchIndex(synonyms=synonyms).fit([*documents, *OTHERS])
        index = pickle.loads(pickle.dumps(index))
        hits = ids_of(index, "番茄", "西紅柿", "cars", "carpet", ["番茄"])
        assert hits == [[1, 0], [0, 1], [2], [], [1, 0]]
        assert index.highlight("番茄", 0) == [(0, 3)]
    with pytest.raises(ValueError, match="groups of words"):
        SearchIndex(synonyms=["番茄", "西红柿"]).fit(documents)


@pytest.mark.parametrize(
    "content",
    [
        "番茄|西红柿",
        "番茄 西红柿",
        "番茄 西红柿 T恤",
        "番茄 => 西红柿 # common",
        "word,synonym\n番茄,西红柿,,",
        ',0,1\n7,"番茄", "西红柿"',
        "序号,词语,同义词\n1,番茄,西红柿",
        "词语,同义词,反义词\n番茄,西红柿,土豆",
        "词语,同义词\n番茄,洋柿子、西红柿",
        "word\tsynonyms\n番茄\ttomato, 西红柿",
        "Bh07A14= 番茄 西红柿\nBh07A15# 番茄 土豆\nBh07A16@ 土豆",
        "土豆\n番茄,西红柿",
    ],
)
def test_files_of_synonyms(content, tmp_path):
    (path := tmp_path / "synonyms.txt").write_text(content, "utf-8")
    index = SearchIndex(synonyms=path).fit(
        ["西红柿", "7 common synonym 1 土豆 Bh07A14"]
    )
    assert ids_of(index, "番茄", "word", "0") == [[0], [], []]


def test_solr_s_arrow_goes_one_way_and_a_comma_may_be_escaped(tmp_path):
    lines = "device, gadget => laptop, tablet\nsalt\\, pepper, seasoning"
    (path := tmp_path / "synonyms.txt").write_text(lines)
    documents = ["device", "laptop", "tablet", "seasoning"]
    index = pickle.loads(pickle.dumps(SearchIndex(synonyms=path).fit(documents)))
    hits = ids_of(index, "laptop", "device", "gadget", "salt", "salt, pepper")
    assert hits == [[1], [0, 1, 2], [1, 2], [], [3]]


@pytest.mark.parametrize(
    ("content", "message"),
    [("土豆-马铃薯\ntv television", "no line has synonyms"), ("tv =>", "on each side")],
)
def test_a_file_that_cannot_be_meant_is_refused(content, message, tmp_path):
    (path := tmp_path / "synonyms.txt").write_text(content, "utf-8")
    with pytest.raises(ValueError, match=f"line 1: .*{message}"):
        SearchIndex(synonyms=path).fit(["tv"])


def test_a_synonym_that_holds_another_counts_once():
    synonyms = [["nyc", "new york", "new york city"]]
    documents = ["new york city", "nyc hotel room"]
    assert found("nyc", documents, synonyms=synonyms) == [1, 0]


@pytest.mark.parametrize("vectorizer", [TextVectorizer(), [None, TextVectorizer()]])
def test_by_cosine_the_own_word_comes_before_a_longer_synonym(vectorizer):
    settings = {"vectorizer": vectorizer, "synonyms": [["tv", "television"]]}
    assert found("tv", ["television", "tv"], **settings)[:2] == [1, 0]


def test_an_entry_that_an_earlier_step_erases_is_left_out():
    erase = FunctionTransformer(lambda texts: [t.replace("911", "") for t in texts])
    index = SearchIndex(make_pipeline(erase, BM25()), synonyms=[["emergency", "911"]])
    assert ids_of(index.fit(["emergency call", "call 911"]), "emergency") == [[0]]


def test_a_frozen_bm25_scores_synonyms_after_a_removal_as_a_new_fit_does():
    frozen = FrozenEstimator(BM25().fit(["tv show", "tv set", "tv news", "television"]))
    index = SearchIndex(frozen, synonyms=[["tv", "television"]])
    documents = ["tv show", "television set", "radio"]
    expected = index.fit(documents[1:], ids=[1, 2]).search("tv")
    assert index.fit(documents).remove([0]).search("tv") == expected != []

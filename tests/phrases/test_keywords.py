import math
import pickle
import warnings
from functools import partial

import pytest
from support import REVIEWS, as_users_save_it

from sklearn_textrep import KeywordExtractor, Tokenizer

by_tfidf = partial(KeywordExtractor, method="tfidf")


def terms(extractor, document):
    return [term for term, _ in extractor.fit(REVIEWS).extract([document])[0]]


def test_weights_by_hand_with_an_unseen_word():
    extractor = by_tfidf().fit(["soup tea", "soup", "rice"])
    [keywords] = extractor.extract(["The soup, soup and whale tea"])
    assert dict(keywords) == pytest.approx(
        {
            "soup": 2 / 4 * (math.log(4 / 3) + 1),
            "whale": 1 / 4 * (math.log(4 / 1) + 1),
            "tea": 1 / 4 * (math.log(4 / 2) + 1),
        }
    )
    assert [term for term, _ in keywords] == ["soup", "whale", "tea"]


def test_what_is_left_out():
    text = "我们 the 2024 3.5 猫 gpu4 海参"
    assert terms(by_tfidf(), text) == ["gpu4", "海参"]
    assert terms(by_tfidf(top_k=1), text) == ["gpu4"]
    everything = by_tfidf(None, min_length=1, keep_numbers=True, stop_words=None)
    assert sorted(terms(everything, text)) == sorted(text.split())
    assert terms(by_tfidf(tokenizer="jieba"), "海参 ... 50%") == ["海参"]


def test_an_empty_document_has_no_keywords():
    assert by_tfidf().fit(REVIEWS).extract(["", None, "the"]) == [[], [], []]


def test_phrases_bridge_neither_stop_words_nor_punctuation():
    extractor = by_tfidf(ngram_range=(2, 2))
    assert terms(extractor, "deep learning of cats, iphone 15 16") == [
        "deep learning",
        "iphone 15",
    ]


def test_a_user_phrase_may_hold_stop_words():
    extractor = by_tfidf(tokenizer=Tokenizer(user_words=["state of the art"]))
    assert terms(extractor, "the state of the art") == ["state of the art"]


def test_jieba_idf_equals_jieba_and_needs_no_fit():
    with warnings.catch_warnings(action="ignore"):
        from jieba import analyse

    text = (
        "机器学习是人工智能的核心，机器学习研究计算机怎样模拟人类的学习行为，杭研大厦"
    )
    extractor = by_tfidf(top_k=None, idf="jieba", stop_words=None)
    expected = analyse.extract_tags(text, topK=None, withWeight=True)
    assert dict(extractor.extract([text])[0]) == pytest.approx(dict(expected))


def test_no_corpus_points_to_jieba():
    with pytest.raises(ValueError, match="idf='jieba'"):
        by_tfidf().fit([])


def test_english_stubs_capitals_and_jiebas_spaces():
    assert terms(by_tfidf(lowercase=False), "The soup isn't") == ["soup"]
    phrases = by_tfidf(tokenizer="jieba", ngram_range=(2, 2))
    assert terms(phrases, "green tea") == ["green tea"]


def test_use_without_a_fit_runs_a_subclasss_fit():
    class WithoutNoodles(KeywordExtractor):
        def fit(self, X=None, y=None):
            self.stop_words = ["面条"]
            return super().fit(X)

    [[(term, _)]] = WithoutNoodles(idf="jieba").extract(["面条好吃"])
    assert term == "好吃"


@pytest.mark.parametrize(
    ("settings", "text", "expected"),
    [
        ({}, "It won't boot. We’ll see", ["boot"]),
        ({}, "Apple's O'Brien won", ["apple", "o'brien", "won"]),
        ({"stop_words": None}, "won't", ["won't"]),
        ({"tokenizer": "jieba"}, "It won't boot", ["boot"]),
        ({"ngram_range": (2, 2)}, "收入1,250万元", ["1,250 万元", "收入 1,250"]),
        ({"lowercase": False}, "THE soup OF The US WON'T", ["US", "soup"]),
        ({"lowercase": False, "stop_words": "english"}, "THE soup", ["soup"]),
        ({"keep_numbers": True}, "销量120，130", ["120", "130", "销量"]),
        ({"ngram_range": (2, 2)}, "会议10:30开始，COVID-19 big\xa0data", ["big data"]),
        ({"tokenizer": "jieba"}, "這個，問題", ["問題"]),
        ({}, "我們這個鐵路", ["鐵路"]),
        (
            {"stop_words": ["green tea"], "ngram_range": (1, 2)},
            "hot green tea cup, tea",
            ["cup", "hot", "tea"],
        ),
        (
            {"ngram_range": (2, 2), "join_chinese": True},
            "机器学习，green tea，iPhone手机",
            ["green tea", "iphone手机", "机器学习"],
        ),
        (
            {"ngram_range": (1, 2), "tokenizer": Tokenizer(keep_tags=["n", "ns"])},
            "北京欢迎朋友",
            ["北京", "朋友"],
        ),
    ],
)
def test_no_junk(settings, text, expected):
    assert sorted(terms(by_tfidf(**settings), text)) == expected


@pytest.mark.parametrize(
    "tokenizer", [None, "jieba", "sklearn", "whitespace", str.split]
)
@pytest.mark.parametrize("end", ["\n", "\r\n", " \u2028"])
def test_phrases_end_with_their_lines(tokenizer, end):
    extractor = by_tfidf(ngram_range=(2, 2), tokenizer=tokenizer)
    assert terms(extractor, f"green tea{end}hot soup") == ["green tea", "hot soup"]


def test_a_joined_phrase_and_the_word_spelt_so_are_one():
    extractor = by_tfidf(ngram_range=(1, 2), join_chinese=True, min_length=4)
    [keywords] = extractor.fit(["人工智能"]).extract(["人工智能，人工 智能"])
    assert keywords == [("人工智能", 1.0)]


def test_idf_from_a_file_in_every_form(tmp_path):
    lines = ["海参 9", "", "Green tea\t4.5", "面条 1e0", "米饭 2"]
    for number, content in enumerate(as_users_save_it(lines)):
        (path := tmp_path / f"{number}.txt").write_bytes(content)
        extractor = by_tfidf(idf=str(path), ngram_range=(1, 2))
        assert extractor.extract(["海參，麵條，鲸鱼"]) == [
            [("海參", 3.0), ("鲸鱼", 1.5), ("麵條", 1 / 3)]
        ]
    saved = pickle.dumps(extractor.fit())
    path.unlink()
    assert pickle.loads(saved).extract(["海参"]) == [[("海参", 9.0)]]
    with pytest.raises(FileNotFoundError, match="'jieba'"):
        extractor.fit()
    path.write_text("海参 9\n面条\n", encoding="utf-8")
    with pytest.raises(ValueError, match=r"line 2.*面条"):
        extractor.fit()


@pytest.mark.parametrize("pattern", [r"\w+", r"[a-z]\w*"])
def test_no_phrase_crosses_what_a_pattern_leaves_out(pattern):
    extractor = by_tfidf(idf="jieba", token_pattern=pattern, ngram_range=(2, 2))
    [keywords] = extractor.extract(["red wine, green tea"])
    assert sorted(dict(keywords)) == ["green tea", "red wine"]

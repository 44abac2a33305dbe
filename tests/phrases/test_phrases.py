import math
import random

import pytest

from sklearn_textrep import KeywordExtractor, Tokenizer
from sklearn_textrep.text import read


def phrases(document, **settings):
    [found] = KeywordExtractor(None, **settings).extract([document])
    return [phrase for phrase, _ in found]


@pytest.mark.parametrize(
    "phrase",
    [
        *("Bank of England", "COVID-19", "IL-6", "Wi-Fi", "state-of-the-art", "IT"),
        *(
            "机器学习",
            "U.S. economy",
            "Café Müller",
            "Ｊａｖａ虚拟机",
            "operating system",
            "Alzheimer's disease",
            "Node.js",
            "COVID－19",
            "Bank of Österreich",
            "not very clean",
            "never arrived",
            "isn't waterproof",
        ),
    ],
)
def test_a_phrase_is_spelt_as_in_the_text(phrase):
    found = phrases(f"\u200bThey said that it was the {phrase} in 2024.")
    assert found[-1] == phrase
    assert all(part in phrase for part in found)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("neural network", "Neural Networks"),
        ("鐵路", "铁路"),
        ("o'brien", "O’Brien"),
        *(("policies", "policy"), ("movie", "movies"), ("box", "boxes")),
        *(("cache", "caches"), ("class", "classes"), ("branch", "branches")),
        *(("GPU", "GPUs"), ("API", "APIs"), ("menu", "menus"), ("hero", "heroes")),
        *(("virus", "viruses"), ("house", "houses"), ("shoe", "shoes")),
    ],
)
def test_two_forms_are_one_phrase(one, other):
    alone, both = KeywordExtractor().extract([one, f"{one}, {other}"])
    assert [phrase for phrase, _ in both] == [one]
    assert both[0][1] == pytest.approx(alone[0][1] * 2 * 2**0.75, 1e-4)


def test_weights_by_hand():
    text = "solar eclipse, the total solar eclipse"
    [found] = KeywordExtractor(ngram_range=(2, 2)).extract([text])
    twice = 2 * math.exp(3 / 4) * 2**0.75 * (6 / 12) ** 1.5
    once = math.exp(1 / 2) * 2**0.375 * (5 / 12) ** 1.5 / 1.3**0.5
    assert dict(found) == pytest.approx(
        {"solar eclipse": twice, "total solar": once}, 1e-4
    )


def test_a_fit_lowers_common_words_and_raises_shared_phrases():
    corpus = ["hotel", "hotel, bakery", "hotel, room rate", "hotel, room rate"]
    text = ["hotel, the bakery, room rate"]
    [before], [after] = (
        KeywordExtractor().fit(X).extract(text) for X in (None, corpus)
    )
    factors = {phrase: dict(after)[phrase] / weight for phrase, weight in before}
    rarity = {n: (1 + math.log(5 / n)) ** 0.5 for n in (1, 2, 4)}
    expected = {"hotel": rarity[4], "bakery": rarity[1], "room rate": 1.5 * rarity[2]}
    assert factors == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_a_list_is_that_of_its_document_and_has_no_part_of_a_higher_phrase(seed):
    chance = random.Random(seed)
    words = "机器,学习,深度,的,，, deep , learning , of , Bank ,-,\n,7,不".split(",")
    texts = ["".join(chance.choices(words, k=chance.randrange(30))) for _ in range(40)]
    extractor = KeywordExtractor(None)
    for text, found in zip(texts, extractor.extract(texts), strict=True):
        assert dict(found) == pytest.approx(dict(extractor.extract([text])[0]))
        for place, (phrase, _) in enumerate(found):
            assert phrase in text
            assert not {"\n", "的"} & set(phrase)
            assert not any(phrase in higher for higher, _ in found[:place])


@pytest.mark.parametrize(
    ("settings", "document", "expected"),
    [
        ({}, "start, art", {"start", "art"}),
        ({}, "央行降息 股市大涨\nbank\nrate", {"央行降息", "股市大涨", "bank", "rate"}),
        ({}, ["机器", "学习", "的", "deep", "learning"], {"机器学习", "deep learning"}),
        ({}, "2024, 猫, the", set()),
        ({}, "AIDS, aid, car, care", {"AIDS", "aid", "car", "care"}),
        ({}, ["Bank", "of", "England"], {"Bank of England"}),
        ({"stop_words": ["not", "it"]}, "not clean, IT staff", {"staff"}),
        ({"stop_words": "english"}, "room not very clean, sign up", {"room", "sign"}),
        ({}, "not  very  clean", {"not  very  clean"}),
        ({}, "房间 不 太 干净", {"房间", "不 太 干净"}),
        ({}, "早餐没有 干净", {"早餐", "干净"}),
        ({}, "example.co.uk/page youtu.be/xyz WWW.FOO.DE/bar, hotel", {"hotel"}),
        ({}, "https://a.org/酒店?utm_source=mail", {"酒店"}),
        ({}, "Node.js/React, ASP.NET/PHP", {"Node.js/React", "ASP.NET/PHP"}),
        ({}, '<p class="big">pool&nbsp;spa<br />gym</p>', {"pool", "spa", "gym"}),
        ({}, "<Harry Potter>, R&D; <三体>", {"Harry Potter", "R&D", "三体"}),
        ({"tokenizer": str.split}, "机器 学习 的 方法", {"机器 学习", "方法"}),
        ({"tokenizer": "whitespace"}, "green tea, (rice)", {"green tea", "rice"}),
        ({"tokenizer": Tokenizer(user_words=["12306"])}, "12306, 7", {"12306"}),
        (
            {"tokenizer": Tokenizer("jieba", user_words={"三隻": (900, "m")})},
            "三隻",
            {"三隻"},
        ),
        ({"keep_numbers": True, "min_length": 1}, "2024, 猫", {"2024", "猫"}),
        (
            {"ngram_range": (1, 1)},
            "机器学习, Wi-Fi router",
            {"机器", "学习", "Wi-Fi", "router"},
        ),
        ({"stop_words": ["green", "机器"]}, "the green tea, 機器學習", {"tea", "學習"}),
        ({"stop_words": "english"}, "Bank of England", {"Bank of England"}),
        (
            {"tokenizer": Tokenizer(user_words=["三只松鼠", "The Who"])},
            "三只松鼠, The Who",
            {"三只松鼠", "The Who"},
        ),
        (
            {"tokenizer": Tokenizer(keep_tags=["n", "ns"])},
            "北京欢迎朋友",
            {"北京", "朋友"},
        ),
        (
            {"tokenizer": "jieba"},
            "机器学习的 Wi-Fi router",
            {"机器学习", "Wi-Fi router"},
        ),
        ({"tokenizer": str.split}, "Green tea and rice", {"Green tea", "rice"}),
        (
            {"preprocessor": lambda row: row["text"]},
            {"text": "green tea"},
            {"green tea"},
        ),
    ],
)
def test_settings_apply(settings, document, expected):
    assert set(phrases(document, **settings)) == expected


def test_empty_documents_keep_their_places():
    found = KeywordExtractor().extract(["", None, "soup", "！", "the"])
    assert list(map(len, found)) == [0, 0, 1, 0, 0]
    assert KeywordExtractor().extract([""]) == [[]]
    assert KeywordExtractor().extract([]) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("房间不干净", {"房间", "不干净"}),
        ("尺码不合适", {"尺码", "不合适"}),
        ("一点也不好吃", {"不好吃"}),
        ("房间不是很干净", {"房间", "不是很干净"}),
        ("不是特别的满意", {"不是特别的满意"}),
        ("没有的东西", {"东西"}),
        ("I didn't know that breakfast ends", {"didn't know", "breakfast ends"}),
        ("不觉得好吃", {"不觉得好吃"}),
        ("It didn't look clean", {"didn't look clean"}),
        ("不怎么新鲜，不大方便", {"不怎么新鲜", "不大方便"}),
        ("房间不大", {"房间", "不大"}),
        ("It wasn't at all clean", {"wasn't at all clean"}),
        ("I haven't received it, or not", {"haven't received"}),
        ("服务不好", {"服务不好"}),
        ("饭都凉了，汤洒了", {"凉了", "汤洒"}),
        ("I want to top up", {"top up"}),
        ("from New York to New Delhi", {"New York", "New Delhi"}),
        ("New York is new", {"New York"}),
        ("on Black Friday", {"Black Friday"}),
        ("Yesterday John came on Friday", {"John"}),
        ("How To Reset Your Card", {"Reset", "Card"}),
        ("Marie, Mary", {"Marie", "Mary"}),
        ("The R&D budget grew", {"R&D budget grew"}),
        ("ASP.NET and TCP/IP and/or AT&T", {"ASP.NET", "TCP/IP", "AT&T"}),
        ("shoes https://a.example/sale?utm_source=news socks", {"shoes", "socks"}),
        ("详见www.example.cn/sale活动, example.com/a?b=c", {"详见", "活动"}),
        ("mail jo.ann@mail.example.org", {"mail"}),
    ],
)
def test_a_phrase_says_what_the_text_says(text, expected):
    found = set(phrases(text))
    assert expected <= found
    # The rest may only be longer: never a bare word, or a piece of a name or a link.
    assert all(any(phrase in other for phrase in expected) for other in found)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "林晓峰介绍了产品。赵雨桐出席了会议。林晓峰和赵雨桐都很满意。",
            ["林晓峰", "赵雨桐"],
        ),
        (
            "Marie Curie visited Paris. Max Planck met her. Marie Curie and Max Planck",
            ["Curie", "Planck"],
        ),
    ],
)
def test_a_repeated_name_is_listed_once(text, names):
    assert [sum(name in p for p in phrases(text)) for name in names] == [1, 1]


def weight(text, phrase, n_words=1, **settings):
    extractor = KeywordExtractor(None, ngram_range=(n_words, n_words), **settings)
    return dict(extractor.extract([text])[0])[phrase]


@pytest.mark.parametrize(
    ("factor", "text", "other_text"),
    [
        pytest.param(2, "tea cup, tea pot", "tea cup, tea cup", id="variety"),
        pytest.param(math.exp(1 / 2), "tea, cup", "tea cup", id="wholeness"),
        pytest.param(2**0.75, "tea cup, tea cup", "tea cup", id="count"),
        pytest.param(1.2**0.5, "tea", "it is tea", id="position"),
    ],
)
def test_the_factors_of_a_words_place(factor, text, other_text):
    assert weight(text, "tea") / weight(other_text, "tea") == pytest.approx(factor)


@pytest.mark.parametrize(
    ("factor", "phrase", "n_words"),
    [
        pytest.param(1, "铁路", 1, id="none"),
        pytest.param(0.5**1.5, "米饭", 1, id="rarity"),
        pytest.param(0.7**3, "中华人民共和国", 1, id="long"),
        pytest.param(0.2, "tea", 1, id="lone"),
        pytest.param(0.5, "tea spilled", 2, id="inflected"),
    ],
)
def test_the_factors_of_the_words_themselves(factor, phrase, n_words, tmp_path):
    (path := tmp_path / "idf.txt").write_text("米饭 2\n铁路 4\n面条 4", "utf-8")
    assert weight(phrase, phrase, n_words, idf=path) == pytest.approx(math.e * factor)


@pytest.mark.parametrize(
    "settings",
    [{}, {"stop_words": ["green tea"]}, {"tokenizer": Tokenizer(user_words=["a tea"])}],
)
def test_phrases_do_not_depend_on_the_batch(settings):
    words = "green,tea,a,not,New,York,of,U.,S.,'s,-,www.,不,凉,了,干净,鐵路,İ, , ,\n"
    chance, extractor = random.Random(0), KeywordExtractor(None, **settings)
    texts = ["".join(chance.choices(words.split(","), k=n % 9)) for n in range(150)]
    texts += ["green", "tea", "a", "tea", "end"]
    assert extractor.extract(texts) == [extractor.extract([t])[0] for t in texts]


def test_the_limit_of_size_is_for_each_document(monkeypatch):
    monkeypatch.setattr(read, "MAX_DOCUMENT_LENGTH", 20)
    found = KeywordExtractor().extract(["green tea", "tea, " * 4])
    assert [pairs[0][0] for pairs in found] == ["green tea", "tea"]


@pytest.mark.parametrize("text", ["a1-" * 500, "not " + "very " * 500 + "good"])
def test_no_unit_grows_without_end(text):
    assert max(map(len, phrases(text))) < 100


def test_a_phrase_keeps_the_code_that_saved_models_have():
    corpus = KeywordExtractor().fit(["Movies"] * 2)._model.corpus
    code = sum(ord(c) * 0x9E3779B97F4A7C15**i for i, c in enumerate(" movy "))
    assert corpus.codes.tolist() == [code % 2**64]

import math
import random
from enum import Enum

import numpy as np
import pytest
from support import REVIEWS

from sklearn_textrep import KeywordExtractor, Tokenizer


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
        ({"stop_words": ["not", "it"]}, "not clean, IT staff", {"clean", "staff"}),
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


def planted(rates, n=400):
    chance, noise = random.Random(0), [f"noise{i}" for i in range(300)]
    texts = [
        ", ".join(
            [
                *(p for p in rates if chance.random() < rates[p][i % 2]),
                *chance.sample(noise, 5),
            ]
        )
        for i in range(2 * n)
    ]
    return texts, np.arange(2 * n) % 2


def test_groups_find_phrases_that_are_planted_at_known_rates():
    rates = {
        "slow delivery": (0.4, 0.02),
        "隔音效果": (0.3, 0.1),
        "hotel": (0.9, 0.9),
        "friendly staff": (0.05, 0.3),
    }
    texts, groups = planted(rates)
    found = KeywordExtractor(20).extract_groups(iter(texts), groups)
    first, second = dict(found[0]), dict(found[1])
    assert list(first)[:2] == ["slow delivery", "隔音效果"]
    assert next(iter(second)) == "friendly staff"
    assert not first.keys() & second.keys()
    assert (first | second).get("hotel", 0) < 3
    inside, outside = (sum("隔音" in text for text in texts[i::2]) for i in (0, 1))
    prior = 200 * (inside + outside) / 801
    cells = np.array([[n + prior, 600 - n - prior] for n in (inside, outside)])
    odds = math.log(cells[0, 0] * cells[1, 1] / cells[0, 1] / cells[1, 0])
    assert first["隔音效果"] == pytest.approx(odds / math.sqrt((1 / cells).sum()))


def test_one_long_or_repeated_text_does_not_decide():
    texts, groups = planted({"slow delivery": (0.2, 0.02)}, 100)
    texts += ["long rant, " * 500, *["buy pills"] * 80]
    found = KeywordExtractor(None).extract_groups(texts, [*groups, *[0] * 81])
    assert found[0][0][0] == "slow delivery"
    assert not {"long rant", "buy pills"} & dict(found[0]).keys()


def test_a_negation_stays_with_its_phrase():
    texts = ["房间不干净", "床单，不干净", "不干净啊", "房间干净", "床单干净", "很干净"]
    found = KeywordExtractor().extract_groups(texts, ["bad"] * 3 + ["good"] * 3)
    assert found["bad"][0][0] == "不干净"


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([0, 1], "8 documents and 2"),
        ([1] * 8, "two labels"),
        *((odd, "for each document") for odd in (3, set(range(8)), [[0], [1]] * 4)),
        (dict.fromkeys(range(8), 1), "for each document"),
    ],
)
def test_groups_that_cannot_be_compared(groups, message):
    with pytest.raises(ValueError, match=message):
        KeywordExtractor().extract_groups(REVIEWS, groups)


@pytest.mark.parametrize(
    "groups",
    [
        list(Enum("Mood", "bad good")),
        [("a", 1), 2],
        np.array(["2024-01-01", "2025-01-01"], "datetime64[ns]"),
        np.array([[3], [4]]),
    ],
)
def test_labels_of_any_type_are_the_keys(groups):
    found = KeywordExtractor().extract_groups(["tea", "rice"], groups)
    labels = groups.ravel() if isinstance(groups, np.ndarray) else groups
    assert [found[label][0][0] for label in labels] == ["tea", "rice"]


def test_a_missing_label_is_no_group():
    found = KeywordExtractor().extract_groups(
        ["tea", "rice", "", "!"], ["a", None, np.nan, "b"]
    )
    assert {label: list(dict(pairs)) for label, pairs in found.items()} == {
        "a": ["tea"],
        "b": [],
    }


@pytest.mark.parametrize("missing", [" ", np.datetime64("NaT"), np.timedelta64("NaT")])
def test_nat_and_a_blank_are_no_group(missing):
    found = KeywordExtractor().extract_groups(["tea", "rice", "ham"], [1, 2, missing])
    assert list(found) == [1, 2]


def test_groups_give_their_counts():
    texts = [
        "cold soup",
        "cold soup",
        "the cold soup",
        "rice",
        "a cold soup",
        "tea",
        "ham",
        "egg",
    ]
    found = KeywordExtractor(1).extract_groups(texts, ["<b>"] * 4 + ["good", None] * 2)
    [(phrase, score)] = found["<b>"]
    assert found.counts["<b>"] == [(phrase, score, 3, 3 / 4, 1, 1 / 4)]
    assert "&lt;b&gt;" in found._repr_html_()
    assert "3 (75%)" in found._repr_html_()
    pytest.importorskip("pandas")
    assert found.to_frame().iloc[0].to_dict() == {
        "group": "<b>",
        **found.counts["<b>"][0]._asdict(),
    }

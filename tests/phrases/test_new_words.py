import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest

from sklearn_textrep import DataWarning, InvalidInputError, Tokenizer, find_new_words
from sklearn_textrep.text import stream
from sklearn_textrep.words import jieba_data
from sklearn_textrep.words.stop_words import BUILT_IN

COMMON = (
    "酒店 手机 喜欢 质量 服务 价格 觉得 朋友 非常 已经 东西 今天 问题 包装 速度".split()
)
PLANTED = ["钢化膜", "快递员", "潘婷"]


def reviews(planted=PLANTED, seed=0):
    rng, texts = random.Random(seed), []
    for row in range(150):
        words = rng.choices(COMMON, k=8)
        if row % 2:
            words.insert(rng.randrange(9), rng.choice(planted))
        texts.append("".join(words))
    return texts


def words_of(*arguments, **options):
    return [word for word, _ in find_new_words(*arguments, **options)]


def entropy_and_share(neighbours):
    times = Counter(filter(None, neighbours)).values()
    shares = [t / len(neighbours) for t in [*times, *[1] * neighbours.count(None)]]
    return -sum(p * math.log(p) for p in shares), max(times, default=0) / len(
        neighbours
    )


def odds(character, state):
    logs = [
        max(x, -16)
        for x in jieba_data.hidden_markov_model()[2][ord(character) - 0x4E00]
    ]
    return math.exp(min(max(logs["BMES".index(state)] - logs[3], -3), 3))


def plain_scores(texts, tokenizer, known):
    seen = defaultdict(list)
    for text in set(texts):
        row = [None, *(t if t in known else None for t in tokenizer(text)), None]
        for start in range(len(row)):
            for end in range(start + 1, start + 6):
                if None not in (run := tuple(row[start:end])):
                    seen[run].append((text, row[start - 1], row[end]))
    scores = {}
    for run, places in seen.items():
        word, n = "".join(run), len(places)
        documents, *sides = zip(*places, strict=True)
        entropies, shares = zip(*map(entropy_and_share, sides), strict=True)
        if (
            word in known
            or len(word) > 8
            or len(set(documents)) < 5
            or max(shares) > 0.7
        ):
            continue
        apart = max(len(seen[run[:i]]) * len(seen[run[i:]]) for i in range(1, len(run)))
        score = (n - 4) / math.sqrt(apart) * (0.1 + min(entropies)) / 2 ** len(word)
        score *= math.sqrt(min(odds(word[0], "B"), odds(word[-1], "E")))
        scores[word] = score / (4 if BUILT_IN["chinese"] & set(run) else 1)
    return scores


@pytest.mark.parametrize("seed", range(3))
def test_the_scores_are_those_of_a_plain_loop(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "BATCH_CHARACTERS", 500)
    known = {"的": 900, "膜": 900, "很": 900, "酒店": 90, "计算机": 90, "膜膜": 1}
    path = tmp_path / "dictionary.txt"
    path.write_text("\n".join(f"{word} {n}" for word, n in known.items()), "utf-8")
    rng, pieces = random.Random(seed), [*known, "计算机", "很的酒店膜", " ", "，", "ok"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(25))) for _ in range(400)]
    texts += texts[:100]
    found = find_new_words(texts, None, Tokenizer(dictionary=path))
    expected = plain_scores(
        texts, Tokenizer("jieba", dictionary=path, hmm=False), known
    )
    assert len(found) == len(expected) > 100
    assert dict(found) == pytest.approx(expected)
    assert found == sorted(found, key=lambda pair: -pair[1])
    assert find_new_words(texts[::-1], 50, Tokenizer(dictionary=path)) == found[:50]


@pytest.mark.parametrize(
    "tokenizer", [None, "jieba", Tokenizer(for_search=True, keep_tags=["v"])], ids=repr
)
def test_planted_words_come_first(tokenizer):
    assert set(words_of(reviews(), 3, tokenizer)) == set(PLANTED)


def test_user_words_are_known_and_removed_words_are_not():
    tokenizer = Tokenizer(user_words={"鋼化膜": None, "冰箱": 0})
    found = words_of(reviews([*PLANTED, "冰箱"]), None, tokenizer)
    assert set(found[:3]) == {"快递员", "潘婷", "冰箱"}
    assert "钢化膜" not in found


def test_only_split_leaves_out_what_the_hmm_keeps_whole():
    assert Tokenizer()("潘婷") == ["潘婷"]
    assert set(words_of(reviews(), 2, only_split=True)) == {"钢化膜", "快递员"}
    assert "潘婷" in words_of(reviews(), 3, Tokenizer(hmm=False), only_split=True)


@pytest.mark.parametrize("script", ["keep", "simplified"])
def test_both_scripts_count_together_under_the_commoner_spelling(script):
    mixed = reviews(["鋼化膜", "鋼化膜", "钢化膜", "快遞員"])
    found = find_new_words(mixed, 2, Tokenizer(script=script))
    plain = dict(find_new_words(reviews(["钢化膜"] * 3 + ["快递员"]), 2))
    assert dict(found) == {"鋼化膜": plain["钢化膜"], "快遞員": plain["快递员"]}
    tokenizer = Tokenizer(user_words=list(dict(found)))
    assert tokenizer("快遞員送鋼化膜") == ["快遞員", "送", "鋼化膜"]


@pytest.mark.parametrize(
    "form",
    [
        iter,
        np.array,
        lambda texts: np.array(texts)[:, None],
        lambda texts: pytest.importorskip("pandas").DataFrame({"text": texts}),
        lambda texts: [None, math.nan, 666, "\ud800", *map(str.encode, texts)],
        lambda texts: Tokenizer().transform(texts),
    ],
)
def test_every_form_of_input_gives_the_same(form):
    assert find_new_words(form(reviews())) == find_new_words(reviews())


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        ([], "no Chinese"),
        ([None, "", "new words, 12"], "no Chinese"),
        (["，".join(reviews())] * 9, "have 1 with Chinese"),
    ],
)
def test_too_little_chinese_warns_at_the_callers_line(texts, reason):
    with pytest.warns(DataWarning, match=reason) as caught:
        assert find_new_words(texts) == []
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"texts": "钢化膜"}, "in a list"),
        ({"k": 0}, "k=0"),
        ({"only_split": "yes"}, "only_split"),
        ({"tokenizer": 3}, "tokenizer=3"),
        ({"tokenizer": "whitespace"}, "no dictionary"),
        ({"tokenizer": str.split}, "no dictionary"),
    ],
)
def test_wrong_arguments_are_named(options, message):
    with pytest.raises(InvalidInputError, match=message):
        find_new_words(**{"texts": reviews(), **options})


@pytest.mark.parametrize("document", ["好 " * 30, ["好"] * 60])
def test_a_document_that_is_too_long_is_refused_before_it_is_cut(document, monkeypatch):
    # The kernel keeps its own limit, so only the check before it can refuse this.
    monkeypatch.setattr("sklearn_textrep.text.read.MAX_DOCUMENT_LENGTH", 50)
    with pytest.raises(ValueError, match="row 2"):
        find_new_words(["好", "好", document])

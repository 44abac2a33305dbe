import random
import unicodedata
import warnings
from itertools import pairwise

import jieba
import pytest
from support import corpus, random_text
from test_auto_rules import HAN, folded, simplify

from sklearn_textrep import BagOfWords, Tokenizer
from sklearn_textrep._core.unicode import DOUBTFUL


@pytest.fixture(scope="module")
def posseg():
    with warnings.catch_warnings(action="ignore"):
        from jieba import posseg
    return posseg


def test_spans_point_into_the_text_as_given():
    text = "\u200b\u2f08\u2f2f，in\xadfor\u200b cafe\u0301 ﬁx住了３天"
    pieces = [(token, text[start:end]) for token, start, end in Tokenizer().spans(text)]
    assert pieces[:4] == [
        ("人工", "\u2f08\u2f2f"),
        ("infor", "in\xadfor"),
        ("café", "cafe\u0301"),
        ("fix", "ﬁx"),
    ]
    assert pieces[-2] == ("3", "３")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"keep_symbols": True, "script": "simplified"},
        {"for_search": True, "keep_tags": ["n", "nt", "eng", "m"]},
        {"keep_whole": ["number", "contraction", "url"], "user_words": ["mg", "a b"]},
    ],
)
def test_spans_hold_for_arbitrary_text(settings):
    rng, tokenizer = random.Random(0), Tokenizer(**settings)
    for _ in range(3000):
        text = random_text(rng)
        spans = tokenizer.spans(text)
        assert [token for token, _, _ in spans] == tokenizer.transform([text])[0]
        for token, start, end in spans:
            assert 0 <= start < end <= len(text)
            piece = folded(text[start:end])
            if "script" in settings:
                piece = simplify(piece).translate(DOUBTFUL)  # Its neighbours decide.
                token = token.translate(DOUBTFUL)
            # A span that starts among a character's marks cannot always part them.
            assert piece == token or unicodedata.category(token[0]) in "Mn Mc Me Cf"
        if "for_search" not in settings:
            assert all(a[2] <= b[1] for a, b in pairwise(spans)), ascii(text)


@pytest.mark.parametrize(("for_search", "mode"), [(False, "default"), (True, "search")])
def test_spans_with_jieba_are_jiebas(for_search, mode):
    rng, tokenizer = random.Random(1), Tokenizer("jieba", for_search=for_search)
    for text in (random_text(rng) for _ in range(500)):
        assert tokenizer.spans(text) == list(jieba.tokenize(text, mode))


@pytest.mark.parametrize("method", ["spans", "tag"])
def test_one_text_is_read_as_any_document(method):
    call = getattr(Tokenizer(), method)
    assert call(None) == call("") == call(float("nan")) == []
    assert call("海参".encode()) == call("海参")
    with pytest.raises(ValueError, match="must be a string"):
        call(["海参"])


def test_each_kind_of_word_has_its_tag(tmp_path):
    (tmp_path / "words.txt").write_text(
        "云吞面馆 9 shop\n海参 v\n北京", encoding="utf-8"
    )
    tokenizer = Tokenizer(user_words=tmp_path / "words.txt", keep_symbols=True)
    tagged = tokenizer.tag("雲吞麵館 海参 北京 鐵路 t恤 王小虎 GPU 3.5！")
    assert [tag for _, tag in tagged] == "shop v ns n n nr eng m x".split()
    given = Tokenizer(user_words={"Green Tea": (None, "drink")})
    assert given.tag("green tea") == [("green tea", "drink")]


@pytest.mark.parametrize("method", ["auto", "jieba"])
def test_tagging_never_changes_the_cut(method):
    rng, kept = random.Random(2), {"n", "v", "eng", "x"}
    tokenizer, filtering = Tokenizer(method), Tokenizer(method, keep_tags=kept)
    for text in (random_text(rng) for _ in range(1000)):
        tagged = tokenizer.tag(text)
        assert [token for token, _ in tagged] == tokenizer(text)
        assert filtering.tag(text) == [pair for pair in tagged if pair[1] in kept]
        assert filtering.transform([text]) == [[t for t, _ in filtering.tag(text)]]


def test_an_unknown_word_gets_the_models_best_tag(posseg):
    def score(word, tag):
        states = [(place, tag) for place in "B" + "M" * (len(word) - 2) + "E"]
        return (
            posseg.start_P[states[0]]
            + sum(posseg.trans_P[a].get(b, -1e100) for a, b in pairwise(states))
            + sum(
                posseg.emit_P[s].get(c, -1e100)
                for s, c in zip(states, word, strict=True)
            )
        )

    rng = random.Random(3)
    words = {
        "".join(rng.choices("王李小大山河区市高飞红花", k=k)) for k in [2, 3, 4] * 60
    }
    words = sorted(words - posseg.dt.word_tag_tab.keys())
    tags = {tag for _, tag in posseg.start_P}
    tokenizer = Tokenizer(user_words=words, user_frequencies=False)
    for word in words:
        [(_, tag)] = tokenizer.tag(word)
        assert score(word, tag) == pytest.approx(max(score(word, t) for t in tags))


def test_keep_tags_in_a_vectorizer_and_its_mistakes():
    nouns = BagOfWords(tokenizer=Tokenizer(keep_tags=["n", "ns"]), stop_words=["朋友"])
    assert list(nouns.fit(["北京欢迎朋友", "plain ascii"]).vocabulary_) == ["北京"]
    with pytest.warns(UserWarning, match=r"\['NOUN'\] can never match"):
        Tokenizer(keep_tags=["n", "NOUN"]).fit()
    for wrong in ("nr", []):
        with pytest.raises(ValueError, match="one or more tags"):
            Tokenizer(keep_tags=wrong).fit()
    with pytest.raises(ValueError, match="no dictionary"):
        Tokenizer("whitespace").tag("a")


@pytest.mark.slow
def test_tags_agree_with_jieba_on_real_text(posseg):
    tokenizer, agreed = Tokenizer("jieba"), []
    for text in corpus("zh_shopping")[:1000]:
        theirs, start = {}, 0
        for word, tag in posseg.cut(text):
            theirs[start, word] = tag
            start += len(word)
        pairs = zip(tokenizer.spans(text), tokenizer.tag(text), strict=True)
        agreed += [
            theirs[start, word] == tag
            for (word, start, _), (_, tag) in pairs
            if (start, word) in theirs and HAN.fullmatch(word)
        ]
    assert sum(agreed) / len(agreed) >= 0.99


def test_single_characters_in_a_row_are_tagged_together(posseg):
    expected = [tuple(pair) for pair in posseg.cut("质量很好")]
    assert Tokenizer().tag("质量很好") == expected
    assert expected[1] == ("很", "d")
    assert (
        Tokenizer(hmm=False).tag("质量很好")[1]
        == Tokenizer().tag("很")[0]
        == ("很", "zg")
    )
    assert Tokenizer(user_words={"很": (None, "very")}).tag("很好")[0] == ("很", "very")

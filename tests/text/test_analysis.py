"""Tokens and terms have their true places in the text, or none."""

import random
import re

import jieba
import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from support import random_text

import sklearn_textrep as textrep
from sklearn_textrep import BM25, SearchIndex, SmoothedTfidf, TextVectorizer, Tokenizer
from sklearn_textrep._kernels.text.auto_cutter import AutoCutter
from sklearn_textrep.text import dictionary_cutter, profiles
from sklearn_textrep.text.options import TextOptions

PROFILES = {n: p for n, p in vars(profiles).items() if isinstance(p, profiles.Profile)}
SETTINGS = [
    {},
    {"ngram_range": (1, 3), "stop_words": ["的", "green tea", "don't"]},
    {"tokenizer": Tokenizer(for_search=True), "stop_words": ["北京大学"]},
    {"tokenizer": "jieba", "ngram_range": (2, 2), "strip_accents": "unicode"},
    {"tokenizer": str.split, "ngram_range": (1, 2)},
    {"token_pattern": r"\S+", "lowercase": False},
    {"token_pattern": r"(\w)\w*|,", "ngram_range": (1, 2)},
    {"preprocessor": lambda text: text[::-1].upper()},
    {"analyzer": "char", "ngram_range": (1, 2), "strip_accents": "ascii"},
    {"analyzer": "char_nospace"},
    {"analyzer": "char_wb", "ngram_range": (1, 5)},
]
SOUP = "The soup  was hot and the tea  was cold. " * 10


def squeezed(text):
    return " ".join(text.split())


def placed(analyzer, document):
    """Give each term with the pieces of the text that it covers."""
    analysis = analyzer.analyze(document)
    found = [(term, []) for term in analysis.term_strings()]
    for term, (start, end) in zip(
        *analysis.pieces(np.ones(len(found), bool)), strict=True
    ):
        found[term][1].append(analysis.text[start:end])
    return found


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("profile", PROFILES)
def test_the_terms_of_analyze_are_those_of_scan(profile, settings):
    rng, options = random.Random(0), {"profile": PROFILES[profile], **settings}
    if profile == "CLASSIFYING" and "analyzer" not in settings:
        options["own_grams"] = TextVectorizer()._text_options().own_grams
    analyzer = TextOptions(**options).resolve()
    for _ in range(80):
        text = random_text(rng)
        is_cut = "preprocessor" not in settings and rng.random() < 0.2
        document = text.split() if is_cut else text
        analysis = analyzer.analyze(document)
        assert analysis.term_strings() == analyzer(document), ascii(document)
        for start, end in [*analysis.tokens["span"], *analysis.pieces(True)[1]]:
            assert start == end == -1 or 0 <= start <= end <= len(analysis.text)


@pytest.mark.parametrize(
    "vectorizer",
    [
        TextVectorizer(stop_words=["the", "的"]),
        TextVectorizer(tokenizer="jieba"),
        TextVectorizer(token_pattern=r"\w\w?"),
        SmoothedTfidf(analyzer="char_wb", ngram_range=(2, 4)),
        SmoothedTfidf(analyzer="char", ngram_range=(1, 3)),
    ],
)
def test_each_family_covers_the_characters_that_it_spells(vectorizer):
    rng, analyzer = random.Random(0), vectorizer.build_analyzer()
    parts = [
        *"我们 北京大学 的 T恤 the Said café ไทย ひらがな 한국어 3.5 ,".split(),
        " ",
        "  ",
    ]
    for _ in range(200):
        text = "".join(rng.choices(parts, k=12))
        for term, pieces in placed(analyzer, text):
            spelt = re.sub(r"^(char|sub):|[<> ]", "", term)
            assert "".join(pieces).lower().replace(" ", "") == spelt, text


def test_a_token_has_its_tag_and_tells_stop_words_and_breaks():
    analyzer = SmoothedTfidf(stop_words=["的"]).build_analyzer()
    analysis = analyzer.analyze("北京的 Tea，好", tags=True)
    names = [analyzer.cutter.tagger.names[tag] for tag in analysis.tokens["tag"]]
    assert names == [tag for _, tag in Tokenizer().tag("北京的 Tea，好")]
    assert analysis.token_strings() == ["北京", "的", "tea", "好"]
    assert analysis.tokens["span"].tolist() == [[0, 2], [2, 3], [4, 7], [8, 9]]
    assert analysis.tokens["is_stop"].tolist() == [False, True, False, False]
    assert analysis.tokens["follows_break"].tolist() == [True, False, False, True]


def test_a_latin_word_is_not_highlighted_within_others():
    index = SearchIndex().fit(["She said AI will fail again"])
    assert index.highlight("AI", 0) == [(9, 11)]


def test_each_repeat_is_placed_after_a_preprocessor():
    expected = [found.span() for found in re.finditer("tea", SOUP)]
    index = SearchIndex(BM25(preprocessor=squeezed)).fit([SOUP])
    assert index.highlight("tea", 0) == expected
    model = make_pipeline(SmoothedTfidf(preprocessor=squeezed), LinearSVC())
    shares = (
        textrep.explain_prediction(model.fit(["tea", "x"], [1, 0]), SOUP)
        ._passages[0]
        .shares
    )
    assert np.flatnonzero(shares).tolist() == [i for s in expected for i in range(*s)]


@pytest.mark.parametrize(
    ("preprocessor", "text", "query", "expected"),
    [
        (str.upper, "Straße, İ tea", "tea", [(10, 13)]),
        (
            lambda t: re.sub("<.*?>", "", t),
            "<i tea>rice</i> tea <b>x",
            "tea",
            [(16, 19)],
        ),
        (lambda t: t.replace("cocoa", "tea"), "cocoa or rice", "tea", []),
        (lambda t: t.replace("cocoa", "tea"), "cocoa or tea", "tea", [(9, 12)]),
        (lambda t: t.removeprefix("tea "), "tea tea x", "x tea", [(8, 9)]),
        (lambda t: t.replace("很多字", ""), "银很多字行", "银行", []),
        (lambda t: re.sub("<.*?>", "", t), "中国<i>家用", "国家", []),
        (lambda t: re.sub(r"\W", "", t), "共和国，家用电器", "国家", [(2, 3), (4, 5)]),
        (lambda t: re.sub(r"[^\w\s]", "", t), "e-mail me", "email", [(0, 6)]),
        (
            lambda t: re.sub("(?=[A-Z])", " ", t).lower(),
            "getUserName",
            "user",
            [(3, 7)],
        ),
        (lambda t: t[:11], "tea and tea and tea", "tea", [(0, 3), (8, 11)]),
        (lambda t: " ".join(t), "好 " * 3 + "茶", "茶", [(6, 7)]),
    ],
)
def test_a_rewritten_token_gets_no_span(preprocessor, text, query, expected):
    index = SearchIndex(BM25(preprocessor=preprocessor)).fit([text])
    assert index.highlight(query, 0) == expected


@pytest.mark.parametrize(
    ("tokenizer", "text", "query", "expected"),
    [
        (
            lambda t: [w for w in t.split() if w != "said"],
            "he said ai",
            "ai",
            [(8, 10)],
        ),
        (
            lambda t: [w.removesuffix("s") for w in t.split()],
            "a cats b",
            "cat",
            [(2, 5)],
        ),
        (lambda t: t.replace("this was", "is").split(), "this was fine", "is", []),
        (jieba.lcut_for_search, "他在中国科学院", "科学", [(4, 6)]),
    ],
)
def test_the_tokens_of_a_callable_are_found(tokenizer, text, query, expected):
    index = SearchIndex(BM25(tokenizer=tokenizer)).fit([text])
    assert index.highlight(query, 0) == expected


@pytest.mark.parametrize("preprocessor", [None, squeezed])
def test_a_long_text_is_placed(preprocessor):
    text = "\u200b服务  很好，e\u0301的面条" * 10_000
    index = SearchIndex(BM25(preprocessor=preprocessor)).fit([text])
    assert index.highlight("面条", 0) == [m.span() for m in re.finditer("面条", text)]


def test_user_phrases_are_compiled_once(monkeypatch):
    compiled = []
    monkeypatch.setattr(
        dictionary_cutter, "AutoCutter", lambda *a: compiled.append(1) or AutoCutter(*a)
    )
    tokenizer, texts = Tokenizer(user_words=["green tea"]), ["green tea", "rice"]
    index = SearchIndex(BM25(tokenizer=tokenizer, stop_words=["a b"])).fit(texts)
    model = make_pipeline(TextVectorizer(tokenizer=tokenizer), LinearSVC())
    model.fit(texts, [0, 1])
    assert index.highlight("green tea", 0) == [(0, 9)]
    textrep.explain_prediction(model, "green tea")
    assert len(compiled) == 2

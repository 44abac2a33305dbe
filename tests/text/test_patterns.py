"""A token pattern finds what `re` finds, whether or not the kernel runs it."""

import pickle
import random
import re
import sys

import pytest
from estimators import outcome
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from support import LABELS, REVIEWS, random_text

import sklearn_textrep as textrep
from sklearn_textrep.text.patterns import compile_run

RUNS = [
    r"(?u)\b\w+\b",
    r"\b\w{1,}\b",
    r"\b\w\w\w+\b",
    r"\w\w*",
    r"\b(\w+)\b",
    r"[a-zA-Z]{3,}",
    r"(?i)\b[a-z]+\b",
    r"\b[^\d\W]{2,}\b",
    r"\b[\w']+",
    r"\S+",
    r"\S{2,}\b",
    r"\b\W+\b",
    r"[^,]+",
    r"[]\\a-]+",
    r"[\u4e00-\u9fa5]+",
    "[\u4e00-\u9fa5]+",
]
OTHERS = [
    *r"\w \w* \w{0,} \w+? \w{2} \w{1,3} \w{,3} \w{２,} (\w)+ \w+\B \w+|\S".split(),
    *r"(?a)\b\w+\b [a-z]\w+ [a][b]+ []a]b]+ [^]a]b]+ [\\]]+ \\w+".split(),
    r"^\w+",
    "\\w+\n",
    r"(?x)[a-z]+",
]


def analyzer(pattern, lowercase=False):
    words = textrep.BagOfWords(token_pattern=pattern, lowercase=lowercase)
    return words.build_analyzer()


def test_which_patterns_are_compiled():
    assert [pattern for pattern in RUNS + OTHERS if compile_run(pattern)] == RUNS


def random_pattern(rng):
    members = rng.choice([r"\w", r"\S", r"\W", r"\d", r"[a-t]", r"[^\s,é]", r"[\w' ]"])
    run = members * rng.randint(1, 3) + rng.choice(["+", "*", "{0,}", "{2,}", "{4,}"])
    return "".join(
        [
            rng.choice(["", "(?u)", "(?i)"]),
            rng.choice(["", r"\b"]),
            rng.choice([run, f"({run})"]),
            rng.choice(["", r"\b"]),
        ]
    )


@pytest.mark.parametrize("seed", range(2))
def test_random_text(seed):
    rng = random.Random(seed)
    listed = (RUNS + OTHERS)[seed::2]
    for pattern in [*listed, *(random_pattern(rng) for _ in range(20))]:
        as_it_is, lowercased = analyzer(pattern), analyzer(pattern, lowercase=True)
        for _ in range(60):
            text = random_text(rng, rng.choice([3, 30, 100]))
            assert as_it_is(text) == re.findall(pattern, text), (pattern, text)
            assert lowercased(text) == re.findall(pattern, text.lower()), pattern


@pytest.mark.parametrize("letter", ["a", "é"])
@pytest.mark.parametrize("pattern", [r"\b\S+\b", r"[^,]+"])
def test_a_token_may_end_anywhere_in_a_block(pattern, letter):
    cut = analyzer(pattern)
    for length in range(200):
        for text in (letter * length, (f"{letter}, " * length)[:length]):
            assert cut(text) == re.findall(pattern, text)


def test_the_ends_of_unicode():
    codes = [*range(0x3100), *range(0xD7F0, 0xD810), 0xFFFF, 0x10000, sys.maxunicode]
    text = "".join(f"{chr(code)}a " for code in codes)
    for pattern in (r"\b\S+\b", r"(?i)[a-z]{2,}", r"[^\0-\uffff]+"):
        assert analyzer(pattern)(text) == re.findall(pattern, text)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("pattern", [r"\b\w+\b", r"[^,]+"])
@pytest.mark.parametrize(
    ("cls", "settings"),
    [
        (textrep.SmoothedTfidf, {"ngram_range": (1, 3), "stop_words": ["a", "a tea"]}),
        (textrep.BagOfWords, {"strip_accents": "unicode"}),
        (textrep.BagOfWords, {"preprocessor": str}),
        (textrep.TextVectorizer, {}),
        (textrep.SequenceIndexer, {}),
        (textrep.KeywordExtractor, {}),
        (textrep.KeywordExtractor, {"method": "tfidf"}),
        (textrep.KeywordExtractor, {"method": "tfidf", "ngram_range": (1, 2)}),
    ],
)
def test_estimators_give_what_they_give_through_re(cls, settings, pattern):
    rng = random.Random(0)
    documents = [*REVIEWS, *(random_text(rng) for _ in range(40)), None]
    documents += ["we'll go, won't go\nhome 10:30"]
    documents += [] if "preprocessor" in settings else [["Cut", "İ", "a tea"]]
    compiled = cls(token_pattern=pattern, **settings).fit(documents)
    through_re = cls(token_pattern=f"(?:{pattern})", **settings).fit(documents)
    loaded = pickle.loads(pickle.dumps(compiled))
    assert outcome(loaded, documents) == outcome(through_re, documents)


def test_highlights_are_the_same():
    def explained(pattern):
        model = make_pipeline(textrep.BagOfWords(token_pattern=pattern), LinearSVC())
        model.set_params(linearsvc__random_state=0).fit(REVIEWS, LABELS)
        return textrep.explain_prediction(model, "İ Good soup, BAD")._repr_html_()

    assert explained(r"[a-z]+") == explained(r"(?:[a-z]+)")

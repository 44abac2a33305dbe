import io
import math
import random
from collections import Counter

import pytest
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from support import REVIEWS, Page, dense, random_corpus, random_text

from sklearn_textrep import BM25, BagOfWords, NGramVectorizer, OneHot, SmoothedTfidf

COURSES = ["今天 上 NLP 课程", "今天 的 课程 有 意思", "数据 课程 也 有 意思"]


def test_the_textbooks_numbers_with_a_zero_and_a_negative_weight():
    tfidf = SmoothedTfidf(mode="frequency", idf_formula="textbook", norm=None)
    frame = tfidf.fit(COURSES).explain(COURSES[0]).to_frame()
    assert list(frame.columns) == ["term", "count", "idf", "weight"]
    assert list(frame["term"]) == ["nlp", "上", "今天", "课程"]
    assert list(frame["weight"].round(4)) == [0.1014, 0.1014, 0, -0.0719]
    assert list(frame["idf"]) == pytest.approx([math.log(3 / n) for n in (2, 2, 3, 4)])


@pytest.mark.parametrize("seed", range(30))
def test_it_agrees_with_scikit_learn(seed):
    rng = random.Random(seed)
    corpus, document = [*random_corpus(rng), "good soup"], random_text(rng, 60)
    stop_words = ["the", "and", "tea", "我们"]
    settings = {"ngram_range": (1, rng.randint(1, 3)), "stop_words": stop_words}
    theirs = TfidfVectorizer(**settings).fit(corpus)
    ours = SmoothedTfidf(tokenizer="sklearn", **settings).fit(corpus).explain(document)

    counts, columns = Counter(theirs.build_analyzer()(document)), theirs.vocabulary_
    row = dense(theirs.transform([document]))[0]
    assert {term: numbers for term, *numbers in ours.rows} == {
        term: pytest.approx([count, theirs.idf_[columns[term]], row[columns[term]]])
        for term, count in counts.items()
        if term in columns
    }
    assert set(ours.out_of_vocabulary) == counts.keys() - columns.keys()
    words = dict.fromkeys(TfidfVectorizer().build_analyzer()(document))
    assert ours.stop_words == [word for word in words if word in stop_words]
    assert str(ours).replace("\n", "").isprintable()
    assert Page(ours._repr_html_()).tags <= {"div", "table", "tr", "th", "td", "p"}


@pytest.mark.parametrize(
    "vectorizer",
    [
        OneHot(dtype=bool),
        OneHot(layout="position", max_length=5),
        BagOfWords(mode="frequency", min_df=2),
        NGramVectorizer(analyzer="char_wb", sparse_output=False),
        SmoothedTfidf(use_idf=False, sublinear_tf=True),
        SmoothedTfidf(analyzer=str.split),
        BM25(dtype="float32", stop_words="chinese"),
    ],
    ids=str,
)
def test_weights_are_those_of_transform_heaviest_first(vectorizer):
    document = "面条的服务很好，good good 鲸鱼 soup 面条"
    row = dense(vectorizer.fit(REVIEWS).transform([document]))[0].tolist()
    pairs = zip(vectorizer.get_feature_names_out(), row, strict=True)
    expected = sorted((pair for pair in pairs if pair[1]), key=lambda pair: -pair[1])
    explanation = vectorizer.explain(document)
    assert [(row.term, row.weight) for row in explanation.rows] == expected
    assert ("idf" in str(explanation)) == hasattr(vectorizer, "idf_")


def test_positions_name_what_is_unknown_and_what_is_cut_off():
    one_hot = OneHot(layout="position", max_length=3, stop_words=["the"])
    explanation = one_hot.fit(["a b"]).explain("b the x b a y")
    assert explanation.rows == [("0:b", 1, None, 1), ("2:b", 1, None, 1)]
    assert explanation.stop_words == ["the"]
    assert explanation.out_of_vocabulary == ["x"]
    assert explanation.truncated == ["a", "y"]


def test_columns_line_up_in_a_terminal():
    counts = BagOfWords(stop_words="chinese").fit(["面条 soup cafx\u0301"])
    assert str(counts.explain("面条的面条 soup cafx\u0301 鲸鱼 tea")).split("\n") == [
        "term  count  weight",
        "面条      2       2",
        "cafx\u0301      1       1",
        "soup      1       1",
        "Stop words: 的",
        "Outside the vocabulary: 鲸鱼, tea",
    ]


def test_text_stays_text():
    terms = ["<b>x</b>", "&amp;", "\x1b[2j", " a", ",", ""]
    counts = BagOfWords(tokenizer="whitespace", stop_words=["<i>"]).fit([terms])
    explanation = counts.explain([*terms, "<i>", "<script>"])
    page = Page(explanation._repr_html_())
    assert page.tags == {"div", "table", "tr", "th", "td", "p"}
    shown = {"<b>x</b>", "&amp;", r"'\x1b[2j'", "' a'", "','", "''"}
    assert shown | {"Stop words: <i>", "Outside the vocabulary: <script>"} < {
        *page.texts
    }
    assert all(term in str(explanation) for term in shown)


@pytest.mark.parametrize(
    ("term", "shown"),
    [
        ("don't", "don't"),
        ("'a'", "\"'a'\""),
        ("\u0301", r"'\u0301'"),
        ("\u3164", r"'\u3164'"),
        ("\u3000", r"'\u3000'"),
        ("a" * 1000, "a" * 40 + "..."),
    ],
    ids=range(6),
)
def test_how_a_term_is_shown(term, shown):
    counts = BagOfWords(tokenizer="whitespace").fit([["x", "y"]])
    assert str(counts.explain(["x", term])).endswith(f"vocabulary: {shown}")


def test_a_tiny_weight_is_not_shown_as_zero():
    explanation = BM25().fit(["a"] * 30_000).explain("a")
    assert str(explanation).split()[-2] == f"{math.log(1 + 0.5 / 30_000.5):.1e}"


def test_a_long_document_is_cut_short_only_in_print():
    known, unknown = ([f"{letter}{i}" for i in range(70)] for letter in "ab")
    explanation = BagOfWords().fit([known]).explain(known + unknown)
    assert len(explanation.rows) == len(explanation.out_of_vocabulary) == 70
    assert str(explanation).count("... and 20 more") == 2


@pytest.mark.parametrize("document", ["", None, float("nan"), "！"])
def test_an_empty_document(document):
    explanation = BM25().fit(REVIEWS).explain(document)
    assert explanation.rows == explanation.out_of_vocabulary == []
    assert list(explanation.to_frame()) == ["term", "count", "idf", "weight"]
    assert "all zeros" in str(explanation)
    assert "all zeros" in explanation._repr_html_()


def test_an_open_file_is_read_once():
    counts = BagOfWords(input="file", vocabulary=["soup"], stop_words="english")
    explanation = counts.explain(io.StringIO("The soup is cold"))
    assert explanation.rows == [("soup", 1, None, 1)]
    assert explanation.stop_words == ["the", "is"]
    assert explanation.out_of_vocabulary == ["cold"]


def test_misuse_is_named():
    for unfitted in (BagOfWords(), SmoothedTfidf(vocabulary=["soup"])):
        with pytest.raises(NotFittedError):
            unfitted.explain("soup")
    counts = BagOfWords().fit(REVIEWS)
    with pytest.raises(ValueError, match="dict"):
        counts.explain({})
    with pytest.warns(UserWarning, match="looks like a sentence"):
        counts.explain(["good soup"])

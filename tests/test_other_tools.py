"""What the manual's recipes promise beyond their examples, with the real libraries."""

import doctest
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion, make_pipeline
from support import LABELS, REVIEWS

from sklearn_textrep import (
    BM25,
    BagOfWords,
    OneHot,
    SmoothedTfidf,
    TextVectorizer,
    from_sklearn,
    to_sklearn,
)


def highlights(vectorizer, document):
    eli5 = pytest.importorskip("eli5")
    classifier = LogisticRegression().fit(vectorizer.fit_transform(REVIEWS), LABELS)
    explanation = eli5.explain_prediction(classifier, document, vec=vectorizer)
    assert "background-color" in eli5.format_as_html(explanation, force_weights=False)
    return explanation.targets[0].weighted_spans


def rounded(part):
    return sorted((term, spans, round(weight, 6)) for term, spans, weight in part.spans)


def test_eli5_highlights_as_it_does_for_scikit_learn():
    theirs = [
        ("words", TfidfVectorizer(ngram_range=(1, 2), stop_words=["and"])),
        ("characters", TfidfVectorizer(analyzer="char", ngram_range=(2, 2))),
    ]
    ours = [(name, from_sklearn(vectorizer)) for name, vectorizer in theirs]
    text = "good soup and good noodles, 太差了"
    actual, expected = (highlights(FeatureUnion(v), text) for v in (ours, theirs))
    parts = actual.docs_weighted_spans, expected.docs_weighted_spans
    for our_part, their_part in zip(*parts, strict=True):
        assert rounded(our_part) == rounded(their_part)
        for name in ("document", "preserve_density", "vec_name"):
            assert getattr(our_part, name) == getattr(their_part, name)
    names = [
        [str(item.feature) for item in result.other.pos + result.other.neg]
        for result in (actual, expected)
    ]
    assert names[0] == names[1]


@pytest.mark.parametrize("cls", [BagOfWords, OneHot, BM25, TextVectorizer])
@pytest.mark.parametrize("document", ["ＢＡＤ 质量", ["BAD", "质量"]])
def test_eli5_highlights_the_text_as_it_was_written(cls, document):
    [part] = highlights(cls(), document).docs_weighted_spans
    assert part.document == (document if isinstance(document, str) else "BAD 质量")
    spans_of = {term: spans for term, spans, _ in part.spans}
    assert (spans_of["bad"], spans_of["质量"]) == ([(0, 3)], [(4, 6)])


@pytest.mark.parametrize("cls", [BagOfWords, OneHot])
def test_single_words_have_an_ngram_range_that_is_no_parameter(cls):
    assert cls().ngram_range == (1, 1)
    assert "ngram_range" not in cls().get_params()


TOKEN = r"[\pL\pN_]{2,}"
TEXTS = ["the good soup", "the bad soup", "the good tea is hot", "cold bad tea"]


@pytest.fixture
def in_onnx():
    """The function as the manual prints it."""
    for module in ("skl2onnx", "onnxruntime"):
        pytest.importorskip(module)
    page = (Path(__file__).parents[1] / "docs/reference/other-tools.md").read_text(
        "utf-8"
    )
    names = {"make_pipeline": make_pipeline, "to_sklearn": to_sklearn}
    for example in doctest.DocTestParser().get_examples(page.split("## ONNX")[1]):
        exec(example.source, names)
        if "in_onnx" in names:
            return names["in_onnx"]


def fitted(**settings):
    ours = SmoothedTfidf(tokenizer="sklearn", **settings)
    return make_pipeline(ours, LogisticRegression()).fit(TEXTS, [1, 0, 1, 0])


@pytest.mark.parametrize(
    "settings",
    [
        {"ngram_range": (1, 2)},
        {"binary": True, "min_df": 2, "norm": "l1"},
        {"stop_words": "english", "use_idf": False},
        # "the" is pruned, and "the good" is kept.
        {"ngram_range": (1, 2), "max_df": 0.5},
        {"ngram_range": (1, 4), "max_df": 0.5},
        {"ngram_range": (2, 3)},
    ],
)
def test_the_onnx_recipe_gives_our_results(in_onnx, settings):
    model, new = fitted(**settings), [*TEXTS, "The good, the bad tea", ""]
    _, chances = in_onnx(model, TOKEN, ["tea"]).run(None, {"text": new})
    np.testing.assert_allclose(chances, model.predict_proba(new), atol=1e-6)


@pytest.mark.parametrize(
    "settings",
    [{"sublinear_tf": True}, {"stop_words": "english", "ngram_range": (1, 2)}],
)
def test_the_onnx_recipe_refuses_what_onnx_computes_otherwise(in_onnx, settings):
    with pytest.raises(ValueError, match="other rows"):
        in_onnx(fitted(**settings), TOKEN, ["tea"])


@pytest.mark.parametrize(("token", "text"), [(r"\pL{4,}", "soup"), (r"\S+", "tea!")])
def test_the_onnx_recipe_sees_a_wrong_row(in_onnx, token, text):
    """The first loses only terms that the text lacks. Nor do the chances show it."""
    model = fitted()
    model[1].coef_[:] = 0
    with pytest.raises(ValueError, match="other rows"):
        in_onnx(model, token, [text])

"""What docs/other-tools.md promises beyond its examples, against the real libraries."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion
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


@pytest.mark.parametrize(
    ("settings", "is_equal"),
    [
        ({"ngram_range": (1, 2)}, True),
        ({"binary": True, "min_df": 2, "norm": "l1"}, True),
        ({"stop_words": "english", "use_idf": False}, True),
        # The manual warns of these two.
        ({"sublinear_tf": True}, False),
        ({"stop_words": "english", "ngram_range": (1, 2)}, False),
    ],
)
def test_the_rows_in_onnx_runtime(settings, is_equal):
    skl2onnx, runtime = map(pytest.importorskip, ("skl2onnx", "onnxruntime"))
    ours = SmoothedTfidf(tokenizer="sklearn", **settings).fit(REVIEWS)
    graph = skl2onnx.to_onnx(
        to_sklearn(ours),
        initial_types=[("text", skl2onnx.common.data_types.StringTensorType([None]))],
        options={"tokenexp": r"[\pL\pN_]{2,}", "locale": "C.UTF-8"},
    )
    session = runtime.InferenceSession(graph.SerializeToString())
    [rows] = session.run(None, {"text": REVIEWS})
    assert np.allclose(rows, ours.transform(REVIEWS).toarray(), atol=1e-6) == is_equal

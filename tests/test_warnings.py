"""Each warning points at the line that the user wrote."""

import re
from pathlib import Path

import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from support import LABELS, REVIEWS

import sklearn_textrep as textrep

WRAPPED = [[review] for review in REVIEWS]
CASES = [
    (textrep.BagOfWords(vocabulary=["Good", "good"]), REVIEWS),
    (textrep.HashedVectorizer(verbose=True), WRAPPED),
    (textrep.SmoothedTfidf(dtype=int), REVIEWS),
    (textrep.BM25(analyzer="char", stop_words=["a"]), REVIEWS),
    (textrep.OneHot(tokenizer=textrep.Tokenizer("sklearn", user_words=["a"])), REVIEWS),
    (textrep.Word2Vec(tokenizer="jieba", token_pattern="a", min_count=1), REVIEWS),
]
CALLS = [
    lambda step, X: step.fit(X).transform(X),
    lambda step, X: step.fit_transform(X),
    lambda step, X: make_pipeline(make_union(step), RidgeClassifier()).fit(X, LABELS),
    lambda step, X: textrep.SearchIndex(step).fit(X),
    lambda step, X: cross_val_score(
        make_pipeline(step, RidgeClassifier()), X, LABELS, cv=2
    ),
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(("step", "X"), CASES)
def test_a_warning_points_at_the_callers_line(step, X, call):
    category = textrep.DataWarning if X is WRAPPED else textrep.ParameterWarning
    with pytest.warns(UserWarning, match=".") as caught:
        call(step, X)
    assert {w.category for w in caught} == {category}
    places = {(warning.filename, warning.lineno) for warning in caught}
    assert places == {(__file__, call.__code__.co_firstlineno)}


def test_no_module_warns_in_another_way():
    sources = Path(textrep.__file__).parent.rglob("*.py")
    direct = [
        p.name for p in sources if re.search(rb"warnings\.warn\(", p.read_bytes())
    ]
    assert direct == ["caller.py"]

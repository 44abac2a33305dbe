"""What every public estimator promises."""

import copy
import inspect
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from estimators import CASES, build, outcome
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text as sklearn_text
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.utils import get_tags
from support import LABELS, REVIEWS, dense

import sklearn_textrep
from sklearn_textrep import BagOfWords, Tokenizer

UNSEEN = ["面条太好吃了 good", "", "never seen 鲸鱼", REVIEWS[0]]
WITH_GAP = [*REVIEWS, None]
FORMS = {
    "tuple": tuple,
    "generator": lambda texts: (text for text in texts),
    "bytes": lambda texts: [text and text.encode() for text in texts],
    "object array": lambda texts: np.array(texts, dtype=object),
    "str array": lambda texts: np.array([text or "" for text in texts]),
    "column vector": lambda texts: np.array(texts, dtype=object)[:, None],
    "pandas": lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
    "pandas string": lambda texts: pd.Series(texts, dtype="string"),
    "pandas category": lambda texts: pd.Series(texts, dtype="category"),
    "pandas frame": lambda texts: pd.DataFrame({"text": texts}),
    "polars": pl.Series,
    "polars frame": lambda texts: pl.DataFrame({"text": texts}),
    "arrow": pa.array,
    "arrow chunks": lambda texts: pa.chunked_array([texts[:2], texts[2:]]),
    "arrow table": lambda texts: pa.table({"text": texts}),
}
TRANSFORMERS = [name for name, case in CASES.items() if hasattr(case.cls, "transform")]


@pytest.fixture(params=CASES)
def estimator(request, tmp_path_factory):
    return build(request.param, tmp_path_factory.getbasetemp())


@pytest.fixture(params=TRANSFORMERS)
def transformer(request, tmp_path_factory):
    """A transformer to numbers, which a Tokenizer is with a step after it."""
    built = build(request.param, tmp_path_factory.getbasetemp())
    return make_pipeline(built, BagOfWords()) if type(built) is Tokenizer else built


def assert_close(actual, expected):
    np.testing.assert_allclose(dense(actual), dense(expected), atol=1e-5)


def test_every_public_estimator_is_covered():
    public = [getattr(sklearn_textrep, name) for name in sklearn_textrep.__all__]
    classes = {c for c in public if inspect.isclass(c) and issubclass(c, BaseEstimator)}
    # Those take tables, not documents, and are tested in compose/.
    for_tables = {sklearn_textrep.JoinColumns, sklearn_textrep.PairVectorizer}
    # And these give labels, not rows. They are tested in tasks/.
    classes -= {sklearn_textrep.TextClassifier, sklearn_textrep.TopicModel}
    assert classes - for_tables == {case.cls for case in CASES.values()}


def documented(cls, title):
    """Give the name of each entry of a section of the docstring."""
    _, *parts = re.split(r"(?m)^(\w[\w ]*)\n-{3,}$", inspect.cleandoc(cls.__doc__))
    section = dict(zip(parts[::2], parts[1::2], strict=True)).get(title, "")
    entries = re.findall(r"(?m)^(\w+(?:, \w+)*) : \S", section)
    return [name for entry in entries for name in entry.split(", ")]


def test_the_documented_parameters_are_the_real_ones(estimator):
    names = documented(type(estimator), "Parameters")
    assert sorted(names) == sorted(estimator.get_params(deep=False))


def test_the_documented_attributes_are_the_real_ones(estimator):
    names = [name for name in dir(type(estimator)) if re.fullmatch(r"[a-z].*_", name)]
    assert sorted(documented(type(estimator), "Attributes")) == names
    estimator.fit(REVIEWS)
    assert [name for name in names if not hasattr(estimator, name)] == []


def test_see_also_names_what_is_public(estimator):
    names = documented(type(estimator), "See Also")
    assert set() < set(names) < set(sklearn_textrep.__all__)


@pytest.mark.parametrize("cls", [sklearn_textrep.Word2Vec, sklearn_textrep.GloVe])
def test_training_on_threads_is_tagged_as_not_repeatable(cls):
    tags = [
        get_tags(cls(n_jobs=n_jobs)).non_deterministic for n_jobs in (None, 1, 2, -1)
    ]
    assert tags == [False, False, True, True]


@pytest.mark.parametrize(
    ("name", "settings", "needs_fit"),
    [
        ("BagOfWords", {}, False),
        ("NGramVectorizer", {}, False),
        ("OneHot", {}, False),
        ("SmoothedTfidf", {"use_idf": False}, False),
        ("SequenceIndexer", {"max_length": 3}, False),
        ("SmoothedTfidf", {}, True),
        ("SequenceIndexer", {}, True),
        ("BM25", {}, True),
        ("TextVectorizer", {}, True),
    ],
)
def test_a_given_vocabulary_needs_a_fit_only_for_weights(name, settings, needs_fit):
    cls, terms = getattr(sklearn_textrep, name), ["[pad]", "[unk]", "soup"]
    if name == "SequenceIndexer":
        terms = ["[PAD]", "[UNK]", "soup"]
    pipeline = make_pipeline(cls(vocabulary=terms, **settings))
    assert get_tags(pipeline[0]).requires_fit == needs_fit
    if not needs_fit:
        assert pipeline.transform(["soup"]).nnz == 1


def test_every_parameter_is_stored_and_checked(estimator):
    for name in estimator.get_params(deep=False):
        wrong = clone(estimator).set_params(**{name: 1j})
        with pytest.raises(
            sklearn_textrep.InvalidInputError, match=f"{name}=1j.*must be"
        ):
            wrong.fit(REVIEWS)


def test_clone_pickle_and_refit_give_the_same(estimator):
    expected = outcome(estimator.fit(REVIEWS), UNSEEN)
    assert outcome(clone(estimator).fit(REVIEWS), UNSEEN) == expected
    assert outcome(pickle.loads(pickle.dumps(estimator)), UNSEEN) == expected
    assert outcome(copy.deepcopy(estimator), UNSEEN) == expected
    estimator.fit(["quite another corpus", "完全不同的文字 another corpus"] * 3)
    assert outcome(estimator.fit(REVIEWS), UNSEEN) == expected


def test_inputs_and_parameters_are_unchanged(estimator):
    documents = [*REVIEWS, ["Cut", "Already"], None]
    before = pickle.dumps((documents, estimator.get_params()))
    outcome(estimator.fit(documents), documents)
    assert pickle.dumps((documents, estimator.get_params())) == before


def test_each_input_form(estimator):
    expected = outcome(clone(estimator).fit(WITH_GAP), WITH_GAP)
    for name, form in FORMS.items():
        assert outcome(estimator.fit(form(WITH_GAP)), form(WITH_GAP)) == expected, name
    with pytest.raises(ValueError, match="collection of documents"):
        outcome(estimator.fit("one string"), "one string")


def test_a_failed_fit_changes_nothing(estimator):
    expected = outcome(estimator.fit(REVIEWS), UNSEEN)
    fit = getattr(estimator, "fit_transform", estimator.fit)
    with pytest.raises(ValueError, match="row 1"):
        fit(["new words", {}])
    assert outcome(estimator, UNSEEN) == expected


def test_use_before_fit(estimator):
    if estimator.__sklearn_tags__().requires_fit:
        with pytest.raises(NotFittedError):
            outcome(estimator, UNSEEN)
    else:
        # Key phrases need no corpus, but they learn from one.
        X = [] if isinstance(estimator, sklearn_textrep.KeywordExtractor) else REVIEWS
        assert outcome(estimator, UNSEEN) == outcome(estimator.fit(X), UNSEEN)


def test_many_threads_share_one_fitted_estimator(estimator):
    expected = outcome(estimator.fit(REVIEWS), UNSEEN * 5)
    cold = pickle.loads(pickle.dumps(estimator))
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: outcome(cold, UNSEEN * 5), range(24)))
    assert results == [expected] * 24


def test_a_newer_format_is_refused(estimator):
    state = estimator.__getstate__() | {"format_version": 999}
    with pytest.raises(ValueError, match=r"version 999.*Upgrade"):
        clone(estimator).__setstate__(state)


def test_repr_in_a_notebook(estimator):
    assert type(estimator).__name__ in estimator.fit(REVIEWS)._repr_html_()


def test_fit_transform_is_fit_then_transform(transformer):
    together = transformer.fit_transform(iter(WITH_GAP))
    assert_close(together, clone(transformer).fit(WITH_GAP).transform(WITH_GAP))
    assert together.shape == (len(WITH_GAP), len(transformer.get_feature_names_out()))
    if sparse.issparse(together):
        fresh = sparse.csr_array((together.data, together.indices, together.indptr))
        assert fresh.has_canonical_format
        assert together.data.all()


def test_rows_do_not_depend_on_their_neighbours(transformer):
    rows = dense(transformer.fit(REVIEWS).transform(UNSEEN))
    for document, row in zip(UNSEEN, rows, strict=True):
        assert_close(transformer.transform([document]), row[None])
    assert transformer.transform([]).shape == (0, rows.shape[1])


def test_batches_and_threads_do_not_change_counts(transformer, request):
    expected = dense(transformer.fit_transform(WITH_GAP * 5))
    request.getfixturevalue("tiny_batches")
    if "n_jobs" in transformer.get_params() and not (
        get_tags(clone(transformer).set_params(n_jobs=3)).non_deterministic
    ):
        transformer.set_params(n_jobs=3)
    assert_close(transformer.fit_transform(WITH_GAP * 5), expected)
    assert_close(transformer.transform(WITH_GAP * 5), expected)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output(transformer, library):
    column = pd.Series(REVIEWS, index=range(10, 18))
    if sklearn.__version__.startswith("1.6."):  # It keeps only a frame's index.
        column = column.to_frame()
    expected = clone(transformer).fit_transform(column)
    transformer.set_output(transform=library)
    if sparse.issparse(expected):
        assert type(transformer.fit_transform(column)) is type(expected)
        last = transformer[-1] if hasattr(transformer, "steps") else transformer
        last.set_params(sparse_output=False)
    frame = transformer.fit_transform(column)
    assert type(frame).__module__.startswith(library)
    assert library == "polars" or list(frame.index) == list(column.index)
    assert list(frame.columns) == list(transformer.get_feature_names_out())
    assert_close(frame, expected)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_the_global_output_leaves_sparse_output_sparse(transformer, library):
    expected = clone(transformer).fit_transform(REVIEWS)
    with sklearn.config_context(transform_output=library):
        results = transformer.fit_transform(REVIEWS), transformer.transform(X=REVIEWS)
        assert sklearn.get_config()["transform_output"] == library
        if sparse.issparse(expected):
            assert list(map(type, results)) == [type(expected)] * 2
            last = transformer[-1] if hasattr(transformer, "steps") else transformer
            last.set_params(sparse_output=False)
        frame = transformer.transform(REVIEWS)
    assert type(frame).__module__.startswith(library)
    for result in (*results, frame):
        assert_close(result, expected)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("SmoothedTfidf", "TfidfVectorizer"), ("HashedVectorizer", "HashingVectorizer")],
)
def test_the_global_output_leaves_a_subclasss_output_sparse(ours, theirs):
    def doubled(base):
        class Doubled(base):
            def transform(self, X):
                return 2 * super().transform(X)

        return Doubled

    ours = doubled(getattr(sklearn_textrep, ours))(tokenizer="sklearn").fit(REVIEWS)
    theirs = doubled(getattr(sklearn_text, theirs))().fit(REVIEWS)
    expected = theirs.transform(REVIEWS)
    with sklearn.config_context(transform_output="pandas"):
        assert abs(ours.transform(REVIEWS) - expected).max() < 1e-12
    ours.set_output(transform="pandas")
    assert abs(ours.transform(REVIEWS) - expected).max() < 1e-12


def test_a_pipeline_may_give_a_frame_of_sparse_rows_that_it_has_reduced():
    pipeline = make_pipeline(BagOfWords(), TruncatedSVD(2)).set_output(
        transform="pandas"
    )
    assert list(pipeline.fit_transform(REVIEWS)) == ["truncatedsvd0", "truncatedsvd1"]


def test_in_meta_estimators(transformer):
    expected = dense(clone(transformer).fit_transform(REVIEWS))
    frame = pd.DataFrame({"text": REVIEWS, "stars": range(8)})
    for selector in ("text", ["text"]):
        columns = ColumnTransformer(
            [("t", transformer, selector)], remainder="passthrough"
        )
        assert_close(columns.fit_transform(frame), np.c_[expected, range(8)])
        assert len(columns.get_feature_names_out()) == expected.shape[1] + 1
    union = FeatureUnion([("a", transformer), ("b", clone(transformer))])
    assert_close(union.fit_transform(REVIEWS), np.c_[expected, expected])


def test_in_a_parallel_grid_search(transformer):
    pipeline = make_pipeline(transformer, RidgeClassifier())
    grid = {"ridgeclassifier__alpha": [0.1, 1]}
    scores = [
        GridSearchCV(pipeline, grid, cv=2, n_jobs=n_jobs, error_score="raise")
        .fit(REVIEWS, LABELS)
        .cv_results_["mean_test_score"]
        for n_jobs in (1, 2)
    ]
    assert_close(*scores)

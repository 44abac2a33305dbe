import os
import signal

import numpy as np
import pandas as pd
import pytest
import sklearn
from estimators import CASES, build, outcome
from scipy import sparse
from sklearn.base import clone
from support import REVIEWS, assert_same_matrix, dense

from sklearn_textrep import (
    JoinColumns,
    PairVectorizer,
    SmoothedTfidf,
    Tokenizer,
    Word2Vec,
)
from sklearn_textrep import dask as on_dask

distributed = pytest.importorskip("distributed")
bag, dataframe = map(pytest.importorskip, ("dask.bag", "dask.dataframe"))

DOCUMENTS = [
    None if i % 7 == 3 else f"云吞面馆{i} {r}" for i, r in enumerate(REVIEWS * 6)
]
TFIDF = SmoothedTfidf(
    tokenizer=Tokenizer(user_words=["云吞面馆"]),
    min_df=2,
    vocabulary_order="first_seen",
)


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def uneven_bag():
    from dask import delayed

    parts = [[], *(DOCUMENTS[i : i + 5] for i in range(0, len(DOCUMENTS), 5)), []]
    return bag.from_delayed([delayed(list)(part) for part in parts])


def uneven_series():
    frame = pd.DataFrame({"text": [*DOCUMENTS, *["dropped"] * 20]})
    frame = dataframe.from_pandas(frame.reset_index(), npartitions=9)
    return frame[frame["index"] < len(DOCUMENTS)]["text"]


def assert_equals_one_process(fitted, matrix):
    expected = clone(TFIDF)
    assert_same_matrix(matrix.tocsr(), expected.fit_transform(DOCUMENTS), 0)
    assert list(fitted.vocabulary_.items()) == list(expected.vocabulary_.items())
    assert "云吞面馆" in fitted.vocabulary_
    np.testing.assert_array_equal(fitted.idf_, expected.idf_)


@pytest.mark.parametrize("collection", [uneven_bag, uneven_series])
def test_a_cluster_gives_the_result_of_one_process(client, collection):
    fitted = on_dask.fit(TFIDF, collection())
    assert not hasattr(TFIDF, "vocabulary_")
    assert_equals_one_process(fitted, on_dask.transform(fitted, collection()).compute())


def test_a_worker_may_die_in_mid_run(client, tmp_path):
    def deadly(flag):
        def kill_once(text):
            if text == DOCUMENTS[30] and not flag.exists():
                flag.touch()
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            return text

        return uneven_bag().map(kill_once)

    fitted = on_dask.fit(TFIDF, deadly(tmp_path / "fit"))
    client.wait_for_workers(2)
    matrix = on_dask.transform(fitted, deadly(tmp_path / "transform")).compute()
    assert len(list(tmp_path.iterdir())) == 2
    assert_equals_one_process(fitted, matrix)


@pytest.mark.parametrize(
    "name", [n for n in CASES if hasattr(CASES[n].cls, "transform")]
)
def test_every_transformer(name, tmp_path):
    import dask

    estimator = build(name, tmp_path).fit(DOCUMENTS)
    with dask.config.set(scheduler="threads"):
        if hasattr(estimator, "partial_fit"):
            fitted = on_dask.fit(estimator, uneven_bag())
            assert outcome(fitted, REVIEWS) == outcome(estimator, REVIEWS)
        rows = on_dask.transform(estimator, uneven_bag()).compute()
    if name == "tokenizer":
        assert rows.tolist() == estimator.transform(DOCUMENTS)
    else:
        np.testing.assert_allclose(
            dense(rows), outcome(estimator, DOCUMENTS), atol=1e-5
        )


def test_the_estimator_is_in_the_graph_once():
    import cloudpickle

    fitted = SmoothedTfidf().fit(["unmistakable"])
    graph = on_dask.transform(fitted, uneven_bag()).__dask_graph__()
    assert (
        sum(b"unmistakable" in cloudpickle.dumps(task) for task in graph.values()) == 1
    )


def test_wrong_arguments():
    with pytest.raises(ValueError, match="Bag or Series, not list"):
        on_dask.fit(TFIDF, DOCUMENTS)
    with pytest.raises(ValueError, match="Word2Vec cannot be fitted on a cluster"):
        on_dask.fit(Word2Vec(), uneven_bag())


@pytest.mark.parametrize(
    ("interface", "container"),
    [("sparray", sparse.csr_array), ("spmatrix", sparse.csr_matrix)],
)
def test_the_blocks_follow_sparse_interface(interface, container):
    if "sparse_interface" not in sklearn.get_config():
        pytest.skip("needs a newer scikit-learn")
    fitted = clone(TFIDF).fit(DOCUMENTS)
    with sklearn.config_context(sparse_interface=interface):
        rows = on_dask.transform(fitted, uneven_bag())
    matrix = rows.compute(scheduler="threads")
    assert type(matrix) is container
    assert_equals_one_process(fitted, matrix)


def series_of(*rows):
    return dataframe.from_pandas(pd.Series(["好", None, *rows]), npartitions=1)


@pytest.mark.parametrize(
    "row", [["云吞面馆", "好"], ("it's",), ("a", "b"), np.array(["a", "b"]), "b'\\xe5'"]
)
def test_rows_that_dask_printed_are_refused(row):
    import dask

    with dask.config.set(scheduler="sync"):
        with pytest.raises(ValueError, match="convert-string"):
            on_dask.fit(SmoothedTfidf(), series_of(row))
        fitted = SmoothedTfidf().fit(REVIEWS)
        with pytest.raises(ValueError, match="convert-string"):
            on_dask.transform(fitted, series_of(row)).compute()


@pytest.mark.parametrize(
    "reshape",
    [
        lambda s: s,
        lambda s: s.to_frame(),
        lambda s: s.astype("category"),
        lambda s: s.to_bag(),
    ],
    ids=["series", "frame", "category", "bag"],
)
@pytest.mark.parametrize(
    "row", [["云吞面馆", "好"], list(np.array(["云吞面馆", "好"]))]
)
def test_printed_rows_are_found_in_every_collection(row, reshape):
    import dask

    texts = dataframe.from_pandas(pd.Series(["好", row]), npartitions=1)
    assert texts.compute().tolist() == ["好", str(row)]
    with dask.config.set(scheduler="sync"):
        with pytest.raises(ValueError, match="convert-string"):
            on_dask.fit(SmoothedTfidf(), reshape(texts))
        on_dask.fit(SmoothedTfidf(), reshape(texts[texts == "好"].copy()))


def test_a_workers_refusal_reaches_the_client(client):
    with pytest.raises(ValueError, match="convert-string"):
        on_dask.fit(SmoothedTfidf(), series_of(["云吞面馆", "好"]))


def test_token_lists_and_text_in_brackets_are_taken():
    import dask

    texts = series_of("[图片]", '("so")', "['a'] b", "b'day")
    with dask.config.set({"dataframe.convert-string": False, "scheduler": "sync"}):
        fitted = on_dask.fit(SmoothedTfidf(), series_of(["云吞面馆", "好"]))
        assert on_dask.transform(fitted, texts).compute().shape == (6, 2)
    assert list(fitted.vocabulary_) == ["云吞面馆", "好"]


def test_dask_tells_two_fits_with_the_same_parameters_apart():
    dask = pytest.importorskip("dask")
    texts = bag.from_sequence(["red wine", "green tea"], npartitions=1)
    models = [SmoothedTfidf().fit([word]) for word in ("red", "tea")]

    def counts(texts, model):
        return model.transform(texts).toarray().ravel().tolist()

    rows = dask.compute(
        *(texts.map_partitions(counts, model) for model in models), scheduler="sync"
    )
    assert rows == ([1, 0], [0, 1])
    assert dask.delayed(models[1]).vocabulary_.compute(scheduler="sync") == {"tea": 0}


def test_a_partition_may_be_all_numbers_but_not_the_collection():
    import dask

    documents = [666, 233, 7, None, "好", "tea", 666, 1]
    parts = bag.from_sequence(documents, partition_size=3)
    with dask.config.set(scheduler="sync"):
        fitted = on_dask.fit(SmoothedTfidf(), parts)
        rows = on_dask.transform(fitted, parts).compute()
        with pytest.raises(ValueError, match="all numbers"):
            on_dask.fit(SmoothedTfidf(), bag.from_sequence([None, *range(9)], 1))
    assert_same_matrix(rows.tocsr(), SmoothedTfidf().fit_transform(documents), 0)


def test_a_frame_for_the_transformers_of_tables():
    table = pd.DataFrame({"a": REVIEWS, "b": [None, *REVIEWS[:-1]]})
    frame, pairs = (
        dataframe.from_pandas(table, npartitions=3),
        PairVectorizer().fit(table),
    )

    def rows(estimator, collection=frame):
        return on_dask.transform(estimator, collection).compute(scheduler="sync")

    assert rows(JoinColumns().fit(table)).tolist() == JoinColumns().transform(table)
    np.testing.assert_allclose(dense(rows(pairs)), dense(pairs.transform(table)))
    with pytest.raises(ValueError, match="one column of documents"):
        rows(pairs.vectorizer_)
    printed = dataframe.from_pandas(table.assign(b="['a', 'b']"), npartitions=1)
    with pytest.raises(ValueError, match="convert-string"):
        rows(pairs, printed)


def test_a_model_of_texts_refuses_them_in_lists():
    import dask

    wrapped = [["面条好吃"], ["服务太差"]]
    with dask.config.set(scheduler="synchronous"):
        of_texts, of_both = (
            on_dask.fit(SmoothedTfidf(), bag.from_sequence(X, npartitions=2))
            for X in (["面条好吃", "服务太差"], ["面条好吃", ["服务太差"]])
        )
    with pytest.raises(ValueError, match="Pass the strings themselves"):
        of_texts.transform(wrapped)
    assert of_both.transform(wrapped).nnz == 1

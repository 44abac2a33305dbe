import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from estimators import build
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from support import LABELS, REVIEWS
from tiny_models import write_bert

from sklearn_textrep import BertEncoder
from sklearn_textrep.contextual import elmo, row_cache
from sklearn_textrep.contextual.bert_network import BertNetwork
from sklearn_textrep.contextual.sentence_network import SentenceNetwork

cachetools, diskcache = map(pytest.importorskip, ("cachetools", "diskcache"))


@pytest.fixture(params=["memory", "folder"])
def cache(request, tmp_path, monkeypatch):
    monkeypatch.setattr(row_cache, "_VERSION", str(tmp_path))  # No earlier rows.
    return request.param == "memory" or tmp_path / "rows"


@pytest.fixture
def models(tmp_path_factory):
    return tmp_path_factory.getbasetemp()


def count_texts(monkeypatch):
    """Give a list that gets the size of each batch that a network runs."""
    sizes = []

    def counted(run):
        return lambda *given: sizes.append(len(given[1])) or run(*given)

    monkeypatch.setattr(BertNetwork, "run", counted(BertNetwork.run))
    monkeypatch.setattr(SentenceNetwork, "run", counted(SentenceNetwork.run))
    monkeypatch.setattr(elmo, "contextualize", counted(elmo.contextualize))
    return sizes


def search(encoder, **settings):
    grid = {"ridgeclassifier__alpha": [0.1, 1, 10]}
    pipeline = make_pipeline(encoder, RidgeClassifier())
    found = GridSearchCV(pipeline, grid, cv=3, error_score="raise", **settings)
    return found.fit(REVIEWS, LABELS).cv_results_["mean_test_score"].tolist()


@pytest.mark.parametrize("name", ["bert", "sentence", "elmo"])
def test_a_grid_search_encodes_each_text_once(name, cache, models, monkeypatch):
    encoder = build(name, models).fit()
    sizes = count_texts(monkeypatch)
    encoder.transform(REVIEWS)
    one_pass = sum(sizes)
    sizes.clear()
    expected = search(encoder)
    assert sum(sizes) == 10 * one_pass
    sizes.clear()
    assert search(encoder.set_params(cache=cache)) == expected
    assert sum(sizes) == one_pass


def test_worker_processes_share_a_folder(models, tmp_path, monkeypatch):
    encoder = build("elmo", models)
    expected = search(encoder)
    encoder.set_params(cache=tmp_path)
    assert search(encoder, n_jobs=2, refit=False) == expected
    sizes = count_texts(monkeypatch)
    encoder.transform(REVIEWS)
    assert not sizes


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        (
            "bert",
            {
                "pooling": "max",
                "layer": 1,
                "normalize": True,
                "max_length": 6,
                "long_text": "truncate",
                "lowercase": False,
                "precision": "bfloat16",
            },
        ),
        ("sentence", {"document_prompt": "d "}),
        ("elmo", {"layers": "top", "pooling": "max", "tokenizer": "whitespace"}),
    ],
)
def test_a_changed_setting_gives_new_rows(name, changes, cache, models):
    texts, encoder = ["Good soup, 面条很香", ""], build(name, models)
    before = clone(encoder).set_params(cache=cache).transform(texts)
    for setting, value in changes.items():
        rows = clone(encoder.set_params(**{setting: value})).transform(texts)
        assert not np.allclose(rows, before), setting
        before = clone(encoder).set_params(cache=cache).transform(texts)
        np.testing.assert_allclose(before, rows, atol=1e-5, err_msg=setting)


def test_queries_and_documents_are_kept_apart(cache, models):
    encoder = build("sentence", models).set_params(query_prompt="q ", cache=cache)
    assert not np.allclose(encoder.transform(["a"]), encoder.encode_queries(["a"]))


def test_other_weights_or_another_config_give_new_rows(cache, tmp_path):
    rows = []
    for place, seed, act in [("a", 0, "gelu"), ("b", 1, "gelu"), ("c", 1, "relu")]:
        model = write_bert(tmp_path / place, seed=seed)["model"]
        config = json.loads((model / "config.json").read_text())
        (model / "config.json").write_text(json.dumps(config | {"hidden_act": act}))
        rows.append(BertEncoder(model, cache=cache).transform(["a"]).tobytes())
    assert len(set(rows)) == 3


def numbers(cache, items, encode=None):
    def rows(items):
        return np.repeat(np.array(items, np.float32)[:, None], 256, axis=1)

    return row_cache.cached_rows(cache, None, list(items), 256, encode or rows)


def test_threads_share_a_cache_and_cannot_change_its_rows(cache):
    def use(start):
        rows = numbers(cache, range(start, start + 20))
        assert rows[:, -1].tolist() == list(range(start, start + 20))
        rows[:] = -1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use, range(12)))


def test_the_size_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(row_cache, "_BYTES_IN_MEMORY", 200_000)
    monkeypatch.setattr(row_cache, "_BYTES_IN_A_FOLDER", 200_000)
    memory = row_cache._memory.__wrapped__()
    monkeypatch.setattr(row_cache, "_memory", lambda: memory)
    for cache in (True, tmp_path):
        assert numbers(cache, range(1000))[:, 0].tolist() == list(range(1000))
    assert 100 < len(memory) < 200
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 300_000


def test_pickles_in_a_folder_are_not_read(tmp_path):
    numbers(tmp_path, [7])
    with diskcache.Cache(tmp_path) as store:
        [key] = store
        store[key] = bytearray(1024)  # Of a row's length, and stored as a pickle.
    assert (numbers(tmp_path, [7]) == 7).all()


def test_a_damaged_folder_is_named(tmp_path):
    (tmp_path / "cache.db").write_bytes(b"damaged" * 100)
    with pytest.raises(OSError, match=r"cache=.*delete them"):
        numbers(tmp_path, [1])

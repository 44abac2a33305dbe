import json
import pickle
import re
import shutil
import sys

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Normalizer
from support import REVIEWS
from tiny_models import write_sentence_model

from sklearn_textrep import SearchIndex, SentenceEncoder

library = pytest.importorskip("sentence_transformers")

TEXTS = [*REVIEWS, "Café NAÏVE", "a long review of the soup " * 120]
PROMPTS = {"query": "q ", "document": "d o c "}


def peer(model):
    return library.SentenceTransformer(str(model), device="cpu")


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {"pooling": "cls_token", "dense": False},
        {"pooling": "mean_tokens", "dense": True},
        {"prompts": {"topic": "t "}, "default_prompt": "topic"},
    ],
    ids=["cls", "dense", "prompt"],
)
def test_equal_to_sentence_transformers(tmp_path, settings):
    model = write_sentence_model(tmp_path, **settings)["model"]
    assert_close(SentenceEncoder(model).transform(TEXTS), peer(model).encode(TEXTS))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "query", "document"),
    [
        ("sentence-transformers/all-MiniLM-L6-v2", None, None),
        ("intfloat/e5-small-v2", "query: ", "passage: "),
    ],
)
def test_equal_to_sentence_transformers_on_real_models(name, query, document):
    ours = SentenceEncoder(name, query_prompt=query, document_prompt=document)
    theirs = peer(name)
    assert_close(ours.transform(TEXTS), theirs.encode(TEXTS, prompt=document))
    assert_close(ours.encode_queries(REVIEWS), theirs.encode(REVIEWS, prompt=query))


def test_prompts_are_the_models_own_unless_given(tmp_path):
    model = write_sentence_model(tmp_path, prompts=PROMPTS)["model"]
    ours, theirs = SentenceEncoder(model), peer(model)
    assert_close(ours.transform(TEXTS), theirs.encode_document(TEXTS))
    assert_close(ours.encode_queries(TEXTS), theirs.encode_query(TEXTS))
    ours.set_params(query_prompt="x ", document_prompt="")
    assert_close(ours.transform(TEXTS), theirs.encode(TEXTS))
    assert_close(ours.encode_queries(TEXTS), theirs.encode(TEXTS, prompt="x "))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda encoder: encoder,
        lambda encoder: make_pipeline(encoder, Normalizer()),
        lambda encoder: FrozenEstimator(encoder.fit()),
        lambda encoder: FrozenEstimator(make_pipeline(make_union(encoder)).fit(["a"])),
    ],
    ids=["alone", "pipeline", "frozen", "nested"],
)
def test_an_index_uses_each_prompt(tmp_path_factory, wrap):
    model = write_sentence_model(tmp_path_factory.getbasetemp())["model"]
    encoder = SentenceEncoder(model, query_prompt="q ", document_prompt="d o c ")
    index = SearchIndex(wrap(encoder)).fit(REVIEWS[:5])
    index.add(REVIEWS[5:])
    theirs = peer(model)
    scores = theirs.encode(REVIEWS, prompt="d o c ") @ theirs.encode("q 面条")
    ids, found = zip(*index.search("面条", k=3), strict=True)
    assert_close(found, np.sort(scores)[::-1][:3])
    assert_close(found, scores[list(ids)])


def test_empty_and_broken_text(tmp_path):
    encoder = SentenceEncoder(**write_sentence_model(tmp_path, prompts=PROMPTS))
    rows = encoder.transform(["", " ", None, "a\ud800"])
    assert rows.dtype == np.float32
    assert rows.any(axis=1).tolist() == [False, False, False, True]


def test_the_model_is_loaded_once_and_not_saved(tmp_path, capsys):
    settings = write_sentence_model(tmp_path)
    capsys.readouterr()
    encoder = SentenceEncoder(**settings).fit()
    assert clone(encoder).fit()._fitted.network is encoder._fitted.network
    assert len(pickle.dumps(encoder)) < 2000
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("1_Pooling/config.json", {"pooling_mode_cls_token": False}),
        ("sentence_bert_config.json", {"max_seq_length": 18}),
        ("2_Dense/config.json", {"activation_function": "torch.nn.Identity"}),
    ],
)
def test_a_changed_model_is_reported(tmp_path, path, change):
    model = write_sentence_model(tmp_path)["model"]
    saved = pickle.dumps(SentenceEncoder(model).fit())
    settings = json.loads((model / path).read_text()) | change
    (model / path).write_text(json.dumps(settings))
    with pytest.raises(ValueError, match="has changed since"):
        pickle.loads(saved).transform(["a"])


def test_a_models_own_code_is_never_run(tmp_path):
    model = write_sentence_model(tmp_path)["model"]
    (model / "own.py").write_text(f"open({str(model / 'ran')!a}, 'w').close()")
    (model / "modules.json").write_text('[{"name": "0", "path": "", "type": "own.A"}]')
    with pytest.raises(OSError, match="no code of its own"):
        SentenceEncoder(model).fit()
    assert not (model / "ran").exists()


def test_a_missing_extra_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ImportError, match=r"pip install .*\[sentence\]"):
        SentenceEncoder("some/model").fit()


def test_a_default_query_prompt_is_not_for_documents(tmp_path):
    prompts = {"query": "q ", "document": ""}
    files = write_sentence_model(tmp_path, prompts=prompts, default_prompt="query")
    expected = peer(files["model"]).encode_document(TEXTS)
    assert_close(SentenceEncoder(**files).transform(TEXTS), expected)


def test_queries_keep_their_prompt_in_a_parallel_union(tmp_path):
    encoder = SentenceEncoder(**write_sentence_model(tmp_path, prompts=PROMPTS))
    expected = SearchIndex(encoder).fit(REVIEWS).search(REVIEWS[0], k=1)[0][1]
    with parallel_config(backend="threading"):
        index = SearchIndex(make_union(encoder, clone(encoder), n_jobs=2)).fit(REVIEWS)
        assert index.search(REVIEWS[0], k=1)[0][1] == pytest.approx(expected, abs=1e-5)


def with_setting(name, **setting):
    def change(folder):
        path = folder / name
        path.write_text(json.dumps(json.loads(path.read_text()) | setting))

    return change


def swap_layers(folder):
    from safetensors.torch import load_file, save_file

    def swapped(name):
        return re.sub(r"(?<=layer\.)[01]", lambda match: str(1 - int(match[0])), name)

    path = folder / "model.safetensors"
    weights = {swapped(name): w.clone() for name, w in load_file(path).items()}
    save_file(weights, path, {"format": "pt"})


@pytest.mark.parametrize(
    "change",
    [
        with_setting("tokenizer_config.json", truncation_side="left"),
        with_setting("sentence_bert_config.json", document_length=24),
        with_setting(
            "sentence_bert_config.json", processing_kwargs={"text": {"max_length": 24}}
        ),
        swap_layers,
    ],
)
def test_the_cache_tells_similar_models_apart(tmp_path_factory, change):
    first = write_sentence_model(tmp_path_factory.mktemp("first"))["model"]
    second = shutil.copytree(first, tmp_path_factory.mktemp("second") / "model")
    change(second)
    texts = ["x y z " * 300 + "the end of it"]
    rows = [SentenceEncoder(m, cache=True).transform(texts) for m in (first, second)]
    assert not np.allclose(*rows, atol=1e-3)
    assert_close(rows[1], peer(second).encode_document(texts))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_weights_in_16_bits_run_in_float32(tmp_path, dtype):
    model = write_sentence_model(tmp_path)["model"]
    with_setting("config.json", dtype=dtype)(model)
    from safetensors.torch import load_file, save_file

    path, torch = model / "model.safetensors", pytest.importorskip("torch")
    weights = {k: w.to(getattr(torch, dtype)) for k, w in load_file(path).items()}
    save_file(weights, path, {"format": "pt"})
    exact = library.SentenceTransformer(
        str(model), device="cpu", model_kwargs={"dtype": torch.float32}
    ).encode(TEXTS)
    assert_close(SentenceEncoder(model).transform(TEXTS), exact)

    # Format 2 ran them as they are stored, and holds the checksum of that.
    expected = peer(model).encode(TEXTS[:1])
    assert np.abs(expected - exact[:1]).max() > 1e-4
    encoder = SentenceEncoder(model, precision="stored")
    for state in (encoder.__getstate__(), encoder.fit().__getstate__()):
        del state["attributes"]["precision"]
        (state["model"] or {}).pop("precision", None)
        old = SentenceEncoder.__new__(SentenceEncoder)
        old.__setstate__(state | {"format_version": 2})
        assert_close(old.transform(TEXTS[:1]), expected)


def test_missing_weights_are_an_error_unless_they_are_the_poolers(tmp_path):
    from safetensors.numpy import load_file, save_file

    model = write_sentence_model(tmp_path)["model"]
    expected, path = peer(model).encode(TEXTS), model / "model.safetensors"
    weights = {k: w for k, w in load_file(path).items() if "pooler" not in k}
    save_file(weights, path, {"format": "pt"})
    assert_close(SentenceEncoder(model).transform(TEXTS), expected)
    del weights["encoder.layer.1.output.dense.weight"]
    save_file(weights, path, {"format": "pt"})
    with pytest.raises(OSError, match=r"no weights for encoder\.layer\.1\.output"):
        SentenceEncoder(model).fit()


def test_weights_deep_in_the_folder_are_watched_and_a_cache_is_not(tmp_path):
    model = write_sentence_model(tmp_path)["model"]
    (model / "heads").mkdir()
    (model / "heads/loop").symlink_to(model)
    dense = (model / "2_Dense").rename(model / "heads/dense")
    modules = model / "modules.json"
    modules.write_text(modules.read_text().replace("2_Dense", "heads/dense"))
    encoder = SentenceEncoder(model, cache=model / "rows")
    network, before = encoder._fitted.network, encoder.transform(TEXTS)
    assert encoder._fitted.network is network
    from safetensors.numpy import load_file, save_file

    path = dense / "model.safetensors"
    save_file({name: -w for name, w in load_file(path).items()}, path)
    assert_close(encoder.transform(TEXTS), -before)  # As tanh is odd.


def test_a_model_of_word_embeddings(tmp_path):
    from sentence_transformers.sentence_transformer import modules

    vectors = np.random.RandomState(0).normal(size=(4, 3)).astype("f4")
    for name, stop_words in {"all": [], "fewer": ["hot"]}.items():
        words = ["PAD", "hot", "soup", "tea"]
        tokenizer = modules.tokenizer.WhitespaceTokenizer(words, stop_words)
        layers = [modules.WordEmbeddings(tokenizer, vectors), modules.Pooling(3)]
        model = library.SentenceTransformer(modules=layers, device="cpu")
        model.save(str(tmp_path / name), create_model_card=False)
        encoder = SentenceEncoder(tmp_path / name, cache=True).fit()
        first = vectors[2] if stop_words else vectors[1:3].mean(axis=0)
        rows = encoder.transform(["hot soup", "tea!", "unknown"])
        assert_close(rows, [first, vectors[3], np.zeros(3)])

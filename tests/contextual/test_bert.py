import json
import pickle
import shutil
import sys

import corpora
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from support import REVIEWS, data_path
from tiny_models import write_bert

from sklearn_textrep import BertEncoder
from sklearn_textrep.contextual.bert_network import BertNetwork


@pytest.fixture
def folder(tmp_path):
    return write_bert(tmp_path)["model"]


def states(folder, *texts):
    """Give every layer for one input, straight from transformers."""
    import transformers

    inputs = transformers.AutoTokenizer.from_pretrained(folder)(
        *texts, return_tensors="pt"
    )
    model = transformers.AutoModel.from_pretrained(folder)
    layers = model(**inputs, output_hidden_states=True).hidden_states
    return [layer[0].detach().numpy() for layer in layers]


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5)


def test_pooling_layers_and_empty_documents(folder):
    layers = states(folder, "good 面条")
    mean = layers[-1].mean(axis=0)
    for settings, expected in [
        ({}, mean),
        ({"normalize": True}, mean / np.linalg.norm(mean)),
        ({"pooling": "cls", "layer": 0}, layers[0][0]),
        ({"pooling": "max", "layer": -2}, layers[1].max(axis=0)),
    ]:
        texts = ["good 面条", "goods 面条", " ", None]
        rows = BertEncoder(folder, **settings).transform(texts)
        assert rows.dtype == np.float32
        assert_close(rows[0], expected)
        assert not rows[2:].any()


def test_long_text_is_pooled_over_windows_or_cut(folder):
    first, second = states(folder, "a b c")[-1], states(folder, "d e f g")[-1]
    encoder = BertEncoder(folder, max_length=6)
    assert_close(
        encoder.transform(["a b c d e f g"])[0], np.r_[first, second].mean(axis=0)
    )
    [result] = encoder.encode_tokens(["a b c d e f g"])
    assert_close(result.vectors, np.r_[first[1:-1], second[1:-1]])
    cut = encoder.set_params(long_text="truncate").transform(["d e f g a b c"])
    assert_close(cut[0], second.mean(axis=0))


def test_pairs(folder):
    encoder = BertEncoder(folder)
    rows = encoder.encode_pairs(["面条", None], ["good", None])
    assert_close(rows, [states(folder, "面条", "good")[-1].mean(axis=0), np.zeros(16)])
    encoder.encode_pairs(["a " * 20], ["b"])  # Fits exactly, so does not warn.
    with pytest.warns(UserWarning, match="were cut"):
        encoder.encode_pairs(["a " * 30], ["b"])
    with pytest.raises(ValueError, match="needs one pair"):
        encoder.encode_pairs(["a"], [])


def test_tokens_point_into_the_text(folder):
    text = "İ\ud800 Ab面 [MASK]"
    result, empty = BertEncoder(folder).encode_tokens([text, ""])
    assert result.tokens == ["i", "a", "##b", "面", "[MASK]"]
    assert [text[a:b] for a, b in result.spans] == ["İ", "A", "b", "面", "[MASK]"]
    assert empty.vectors.shape == (0, 16)


def test_a_cased_model_keeps_its_capitals(tmp_path):
    encoder = BertEncoder(**write_bert(tmp_path, capitals=True))
    assert encoder.encode_tokens(["Ab"])[0].tokens == ["A", "##b"]


def test_bfloat16_is_close_and_independent_of_its_batch(folder):
    encoder = BertEncoder(folder, precision="bfloat16")
    rows = encoder.transform(REVIEWS)
    assert 0 < np.abs(rows - BertEncoder(folder).transform(REVIEWS)).max() < 0.15
    assert_close(rows, [encoder.transform([review])[0] for review in REVIEWS])


def test_work_is_done_once(folder, monkeypatch, capsys):
    encoder, sizes, run = BertEncoder(folder, verbose=True).fit(), [], BertNetwork.run
    monkeypatch.setattr(
        BertNetwork, "run", lambda *given: sizes.append(len(given[1])) or run(*given)
    )
    other = clone(encoder)
    other.fit_transform(["a", "b", "a"])
    assert other._fitted.network is encoder._fitted.network
    assert sizes == [2]
    assert "2/2" in capsys.readouterr().err
    assert len(pickle.dumps(other)) < 2000


def test_a_changed_model_is_reported(folder):
    saved = pickle.dumps(BertEncoder(folder).fit())
    edit_config(folder, num_attention_heads=4)
    with pytest.raises(ValueError, match="has changed since"):
        pickle.loads(saved).transform(["a"])
    shutil.rmtree(folder)
    write_bert(folder.parent, seed=1)
    with pytest.raises(ValueError, match="has changed since"):
        pickle.loads(saved).transform(["a"])


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda folder: (folder / "model.safetensors").write_bytes(b"damaged"),
        lambda folder: (folder / "tokenizer.json").unlink(),
        lambda folder: edit_config(folder, num_hidden_layers=3),
        lambda folder: edit_config(folder, hidden_size=32),
        lambda folder: edit_config(folder, num_hidden_layers=1),
    ],
)
def test_a_broken_model_is_named(folder, damage):
    damage(folder)
    with pytest.raises(OSError, match=r"model '.*bert'"):
        BertEncoder(folder).fit()


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))


def test_a_models_own_code_is_never_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!a}, 'w').close()")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    edit_config(folder, model_type="own", auto_map=classes)
    with pytest.raises(OSError, match="no code of its own"):
        BertEncoder(folder).fit()
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("name", "value"), [("layer", 3), ("max_length", 25), ("device", "abacus")]
)
def test_settings_beyond_the_model(folder, name, value):
    with pytest.raises(ValueError, match=f"{name}={value!r}"):
        BertEncoder(folder, **{name: value}).fit()


def test_a_missing_extra_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r"pip install .*\[bert\]"):
        BertEncoder("some/model").fit()


@pytest.mark.slow
def test_equal_to_sentence_transformers():
    library = pytest.importorskip("sentence_transformers")
    name = "sentence-transformers/all-MiniLM-L6-v2"
    theirs = library.SentenceTransformer(name, device="cpu")
    texts = [*REVIEWS, "Café NAÏVE", "A long review of the soup. " * 80]
    assert_close(BertEncoder(name).transform(texts), theirs.encode(texts))


@pytest.mark.slow
def test_chinese_bert_tells_the_fruit_from_the_phone():
    pytest.importorskip("transformers")
    texts = ["我今天买了7斤苹果", "这个苹果又甜又脆", "我今天买了苹果7", "Python"]
    *results, python = BertEncoder().encode_tokens(texts)
    assert python.tokens == ["python"]
    apples = [r.vectors[r.tokens.index("苹") :][:2].mean(axis=0) for r in results]
    [[fruit, phone]] = cosine_similarity(apples[:1], apples[1:])
    assert fruit > phone


@pytest.mark.slow
def test_chinese_bert_classifies_real_reviews():
    pytest.importorskip("transformers")
    records = corpora.read_records(data_path(""), "zh_shopping")[:500]
    texts, labels = [r["text"] for r in records], [r["sentiment"] for r in records]
    encoder = BertEncoder(max_length=48, long_text="truncate")
    model = make_pipeline(encoder, LogisticRegression(max_iter=1000))
    assert model.fit(texts[:350], labels[:350]).score(texts[350:], labels[350:]) > 0.8

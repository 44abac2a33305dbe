import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from support import data_path
from tiny_models import ELMO_OPTIONS, elmo_arrays, write_elmo

from sklearn_textrep import ElmoEncoder
from sklearn_textrep.contextual import elmo, elmo_network
from sklearn_textrep.contextual.elmo_weights import read_weights

h5py = pytest.importorskip("h5py")


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def plain_elmo(tokens):
    """The tiny model's layers, a token and a step at a time."""
    w = {name: array.astype(float) for name, array in elmo_arrays().items()}

    def token_vector(codes):
        slots = w["char_embed"][[258, *codes, 259] + [260] * (10 - len(codes))]
        x = [
            max(
                (slots[i : i + width] * w[f"CNN/W_cnn_{k}"][0, :, :, f]).sum()
                for i in range(13 - width)
            )
            + w[f"CNN/b_cnn_{k}"][f]
            for k, (width, count) in enumerate(ELMO_OPTIONS["char_cnn"]["filters"])
            for f in range(count)
        ]
        x = np.maximum(x, 0)
        gate = sigmoid(x @ w["CNN_high_0/W_carry"] + w["CNN_high_0/b_carry"])
        new = np.maximum(
            x @ w["CNN_high_0/W_transform"] + w["CNN_high_0/b_transform"], 0
        )
        return (gate * new + (1 - gate) * x) @ w["CNN_proj/W_proj"] + w[
            "CNN_proj/b_proj"
        ]

    def stack(direction, inputs):
        layers = [inputs]
        for layer in range(2):
            cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
            memory, output, outputs = np.zeros(6), np.zeros(4), []
            for x in layers[-1]:
                i, g, f, o = (
                    np.r_[x, output] @ w[f"{cell}/W_0"] + w[f"{cell}/B"]
                ).reshape(4, 6)
                memory = (sigmoid(f + 1) * memory + sigmoid(i) * np.tanh(g)).clip(
                    -0.8, 0.8
                )
                output = (sigmoid(o) * np.tanh(memory) @ w[f"{cell}/W_P_0"]).clip(
                    -0.6, 0.6
                )
                outputs.append(output + layer * x)
            layers.append(outputs)
        return np.array(layers)

    spellings = [[256], *(token.encode()[:10] for token in tokens), [257]]
    inputs = [token_vector(codes) for codes in spellings]
    return np.dstack([stack(0, inputs), stack(1, inputs[::-1])[:, ::-1]])[:, 1:-1]


def test_every_layer_equals_a_plain_forward_pass(tmp_path):
    texts = ["Good soup, 中华人民共和国！", "a", "b " * 70, None]
    results = ElmoEncoder(**write_elmo(tmp_path)).encode_tokens(texts)
    assert results[0].tokens == ["Good", "soup", ",", "中华人民共和国", "!"]
    for result in results:
        np.testing.assert_allclose(result.vectors, plain_elmo(result.tokens), atol=1e-5)


def test_mixing_and_pooling(tmp_path):
    files, layers = write_elmo(tmp_path), plain_elmo(["good", "soup"])
    for settings, expected in [
        ({}, layers.mean(axis=(0, 1))),
        ({"layers": "top", "pooling": "max"}, layers[2].max(axis=0)),
        ({"layers": [1, 0, -2]}, (layers[0] - 2 * layers[2]).mean(axis=0)),
    ]:
        rows = ElmoEncoder(**files, **settings).fit_transform(["good soup", " "])
        np.testing.assert_allclose(rows, [expected, np.zeros(8)], atol=1e-5)
    with pytest.raises(ValueError, match="has 3 layers"):
        ElmoEncoder(**files, layers=[1, 1]).fit()


def test_work_is_done_once(tmp_path, monkeypatch, capsys):
    calls = []
    for name in ("read_weights", "token_vectors", "contextualize"):
        function = getattr(elmo, name)
        monkeypatch.setattr(
            elmo, name, lambda *given, f=function: calls.append(given[1]) or f(*given)
        )
    encoder = ElmoEncoder(**write_elmo(tmp_path), verbose=True).fit()
    clone(encoder).fit_transform(["a b a", "b", "a b a"])
    _, tokens, sentences = calls
    assert (tokens, len(sentences)) == (["<S>", "</S>", "a", "b"], 2)
    assert "2/2" in capsys.readouterr().err
    assert len(pickle.dumps(encoder)) < 3000


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("weight_file", lambda data: data[:999], r"weights\.hdf5 is damaged"),
        ("options_file", lambda data: data[:20], r"options\.json is not the options"),
        ("options_file", lambda data: b"{}", "char_cnn.embedding.dim=None"),
        (
            "options_file",
            lambda data: data.replace(b'"dim": 6', b'"dim": 7'),
            r"weights\.hdf5 do not fit.*options\.json.*W_0 is of shape",
        ),
        (
            "options_file",
            lambda data: data.replace(b'"n_layers": 2', b'"n_layers": 1'),
            "no place for.*Cell1",
        ),
    ],
)
def test_bad_files_are_named(tmp_path, name, damage, message):
    files = write_elmo(tmp_path)
    saved = pickle.dumps(ElmoEncoder(**files).fit())
    files[name].write_bytes(damage(files[name].read_bytes()) + b" ")
    with pytest.raises(ValueError, match=message):
        ElmoEncoder(**files).fit()
    with pytest.raises(ValueError, match="has changed since"):
        pickle.loads(saved).transform(["a"])


@pytest.fixture
def published():
    folder = data_path("elmo")
    return folder, read_weights(folder / "options.json", folder / "lm_weights.hdf5")


def test_allennlps_token_vectors(published):
    folder, weights = published
    tokens = (folder / "vocab_test.txt").read_text("utf-8").split()
    with h5py.File(folder / "elmo_token_embeddings.hdf5") as file:
        expected = file["embedding"][:]
    assert len(tokens) == 458
    vectors = elmo_network.token_vectors(weights, tokens)
    np.testing.assert_allclose(vectors, expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("stream", range(3))
def test_allennlps_sentences(published, stream):
    folder, weights = published
    sentences = json.loads((folder / "sentences.json").read_text("utf-8"))[stream]
    assert len(sentences) == 10
    state = {}  # The reference carries it from each sentence to the next.
    with h5py.File(folder / f"lm_embeddings_{stream}.hdf5") as file:
        for number, sentence in enumerate(sentences):
            inputs = elmo_network.token_vectors(
                weights, ["<S>", *sentence.split(), "</S>"]
            )
            [layers] = elmo_network.contextualize(weights, [inputs], state)
            expected = np.hstack(list(file[str(number)]))
            np.testing.assert_allclose(layers[-1], expected, rtol=0, atol=1e-5)

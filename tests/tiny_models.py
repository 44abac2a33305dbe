"""Small random networks, written in the formats of the real ones."""

import json

import numpy as np
import pytest
from support import REVIEWS

ELMO_OPTIONS = {
    "char_cnn": {
        "embedding": {"dim": 3},
        "filters": [[1, 2], [3, 5]],
        "activation": "relu",
        "n_highway": 1,
        "max_characters_per_token": 12,
    },
    "lstm": {
        "projection_dim": 4,
        "dim": 6,
        "n_layers": 2,
        "cell_clip": 0.8,
        "proj_clip": 0.6,
        "use_skip_connections": True,
    },
}


def elmo_arrays():
    shapes = {
        "char_embed": (261, 3),
        "CNN_proj/W_proj": (7, 4),
        "CNN_proj/b_proj": (4,),
    }
    for k, (width, count) in enumerate(ELMO_OPTIONS["char_cnn"]["filters"]):
        shapes |= {f"CNN/W_cnn_{k}": (1, width, 3, count), f"CNN/b_cnn_{k}": (count,)}
    for part in ("carry", "transform"):
        shapes |= {f"CNN_high_0/W_{part}": (7, 7), f"CNN_high_0/b_{part}": (7,)}
    for direction, layer in np.ndindex(2, 2):
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
        shapes |= {f"{cell}/W_0": (8, 24), f"{cell}/B": (24,), f"{cell}/W_P_0": (6, 4)}
    rng = np.random.RandomState(0)
    return {
        name: rng.normal(0, 0.5, shape).astype("f4") for name, shape in shapes.items()
    }


def write_elmo(folder):
    h5py = pytest.importorskip("h5py")
    options, weights = folder / "options.json", folder / "weights.hdf5"
    if not weights.exists():
        options.write_text(json.dumps(ELMO_OPTIONS))
        with h5py.File(weights, "w") as file:
            file.update(elmo_arrays())
    return {"options_file": options, "weight_file": weights}


def write_bert(folder, capitals=False, seed=0):
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    folder = folder / "bert"
    if not folder.exists():
        letters = "abcdefghijklmnopqrstuvwxyz"
        letters += letters.upper() if capitals else ""
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
        tokens += [f"##{letter}" for letter in letters]
        tokens += sorted({c for c in "".join(REVIEWS) if not c.isascii()})
        vocabulary = {token: id_ for id_, token in enumerate(tokens)}
        transformers.BertTokenizer(
            vocab=vocabulary, do_lower_case=False
        ).save_pretrained(folder)
        torch.manual_seed(seed)
        config = transformers.BertConfig(
            vocab_size=len(tokens),
            hidden_size=16,
            num_hidden_layers=2,
            num_attention_heads=2,
            intermediate_size=32,
            max_position_embeddings=24,
            initializer_range=0.3,
        )
        transformers.BertModel(config).save_pretrained(folder)
    return {"model": folder}

"""Damaged input gives a result or a clear error: never a crash, a hang or a leak."""

import copy
import gc
import random
import sys

import numpy as np
import pytest
from estimators import VECTORS, outcome
from save_models import UNSEEN, fit_all
from support import REVIEWS

from sklearn_textrep import (
    Cooccurrence,
    NGramLanguageModel,
    SearchIndex,
    SequenceIndexer,
    SmoothedTfidf,
    Tokenizer,
    Word2Vec,
    WordVectors,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
INSERTS = [b"\n", b" ", b"\r", b"\0", b"\xff", b"\xe4", b"-", b"9" * 30, "𠮷".encode()]


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 0, 1, 3, 999])
        content = content[:start] + rng.choice([b"", *INSERTS]) + content[end:]
    return content


def check_cut(**files):
    text = "云吞面馆T恤𠮷a"
    assert "".join(Tokenizer(**files)(text)) == text


def check_vocab(path):
    indexer = SequenceIndexer(vocabulary=path, sparse_output=False).fit(["a"])
    lines = path.read_text("utf-8-sig").split("\n")
    assert all(lines[id_].strip(" \t") == t for t, id_ in indexer.vocabulary_.items())


def check_vectors(path):
    vectors = WordVectors.load(path)
    assert np.isfinite(vectors.vectors).all()
    assert len(vectors.most_similar(vectors.words[0])) == len(vectors) - 1


@pytest.mark.parametrize(
    ("name", "content", "check", "n_rounds"),
    [
        (
            "main.txt",
            "云吞 5 n\n面馆 2000\nT恤 3\n",
            lambda p: check_cut(dictionary=p),
            200,
        ),
        (
            "user.txt",
            "云吞面馆 5 n\nT恤\n𠮷a 0\n",
            lambda p: check_cut(user_words=p),
            40,
        ),
        ("vocab.txt", "[PAD]\n[UNK]\na\n##b\n面\n", check_vocab, 200),
        ("v.txt", None, check_vectors, 300),
        ("v.bin", None, check_vectors, 300),
        ("v.bin.gz", None, check_vectors, 100),
    ],
)
def test_damaged_files(tmp_path, name, content, check, n_rounds):
    path, rng, errors = tmp_path / name, random.Random(0), []
    if content is None:
        VECTORS.save(path)
    whole = path.read_bytes() if content is None else content.encode()
    for number in range(n_rounds):
        path = tmp_path / f"{number}{name}"
        path.write_bytes(damaged(whole, rng))
        try:
            check(path)
        except ValueError as error:
            errors.append(str(error))
    assert errors
    assert all(name in error or "not in vocabulary" in error for error in errors)


def numbers_in(state):
    """Give the container and key of each array and integer of a saved model."""
    for key, value in state.items():
        if isinstance(value, dict):
            yield from numbers_in(value)
        elif key == "items":
            for item in value:
                yield from numbers_in(item)
        elif isinstance(value, np.ndarray) or type(value) is int:
            yield state, key


def damaged_value(value, rng):
    wrong = rng.choice([-1, -(2**31), 0, 1, 7, 255, 10**6, 2**31 - 1])
    if type(value) is int:
        return min(wrong, 10**6)  # A larger width is sound, and only slow.
    value = value.copy()
    if value.size:
        value.flat[rng.randrange(value.size)] = np.array(wrong).astype(value.dtype)
    choices = [value[:-1], value[1:], value[:0], value[::-1].copy(), value.astype("f2")]
    return rng.choice([value] * 5 + choices)


def test_damaged_saved_state(tmp_path):
    rng, n_refused = random.Random(0), 0
    for name, model in fit_all(tmp_path).items():
        for _ in range(60):
            state = model.__getstate__()
            del state["checksum"]  # So that the damage reaches the kernels.
            state["model"] = copy.deepcopy(state["model"])
            if not (places := list(numbers_in(state["model"]))):
                break
            container, key = rng.choice(places)
            container[key] = damaged_value(container[key], rng)
            loaded = type(model).__new__(type(model))
            try:
                loaded.__setstate__(state)
                result = outcome(loaded, UNSEEN)
            except (ValueError, IndexError):
                n_refused += 1
            else:
                assert name == "cooccurrence" or len(result) == len(UNSEEN), (name, key)
    assert n_refused


@pytest.mark.parametrize("last", [0, -(2**31)])
def test_a_saved_matrix_whose_last_offset_is_not_positive(last):
    state = copy.deepcopy(Cooccurrence().fit(REVIEWS).__getstate__())
    del state["checksum"]
    state["model"]["offsets"][-1] = last
    loaded = Cooccurrence.__new__(Cooccurrence)
    loaded.__setstate__(state)
    with pytest.raises(ValueError, match="offsets decrease"):
        _ = loaded.matrix_


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_thousand_fits_do_not_grow_the_process():
    from harness import memory_status

    estimators = [
        SmoothedTfidf(ngram_range=(1, 2)),
        SmoothedTfidf(analyzer="char_wb", tokenizer=None),
        SequenceIndexer(tokenizer="jieba"),
        NGramLanguageModel(),
        SearchIndex(),
        Word2Vec(n_components=4, min_count=1, epochs=1),
    ]

    def memory_after(n_rounds):
        for number in range(n_rounds):
            documents = [f"{review} w{number}" for review in REVIEWS]
            for estimator in estimators:
                outcome(estimator.fit(documents), documents)
            with pytest.raises(ValueError, match="row 8"):
                estimators[0].fit([*documents, ["a", 3]])
        gc.collect()
        return memory_status("VmRSS")

    before = memory_after(50)
    assert memory_after(1000) - before < 2

"""Work and memory follow what is asked for. What cannot fit is refused by name."""

import random
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from support import ctrl_c_after, random_text

from sklearn_textrep import (
    BagOfWords,
    HashedVectorizer,
    OneHot,
    SequenceIndexer,
    SmoothedTfidf,
)
from sklearn_textrep.text import wordpiece

PIECES = [
    "[PAD]",
    "[UNK]",
    "[MASK]",
    "a",
    "##a",
    "the",
    "##b",
    "的",
    "，",
    "[",
    "]",
    ".",
]
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def run_with_room_for(n_megabytes, setup, statement):
    """Give what a statement raises in a process that may grow only so far."""
    program = f"""
import re, resource
from sklearn_textrep import *
{setup}
size = int(re.search(r"VmSize:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
resource.setrlimit(resource.RLIMIT_AS, (size + {n_megabytes} * 2**20,) * 2)
try:
    {statement}
except (ValueError, MemoryError) as error:
    print(repr(error))
"""
    return subprocess.check_output([sys.executable, "-c", program], text=True)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda step: step,
        make_pipeline,
        lambda step: make_column_transformer((step, [0]), (BagOfWords(), [0])),
    ],
)
def test_a_notebook_does_not_name_millions_of_positions(wrap):
    column = np.array([[" ".join(f"w{i}" for i in range(10_000))]])
    fitted = wrap(OneHot(layout="position", max_length=500)).fit(column)
    assert "OneHot" in fitted._repr_html_()
    assert peak_bytes(fitted._repr_html_) < 5e6


def test_too_many_names_are_refused_before_any_is_made():
    with pytest.raises(ValueError, match=r"2,147,483,647 columns.*4,194,304"):
        HashedVectorizer(n_features=2**31 - 1).get_feature_names_out()


def test_a_wide_result_still_has_its_names():
    one_hot = OneHot(layout="position", max_length=30_000).fit(["a b"])
    assert one_hot.get_feature_names_out()[-1] == "29999:b"


@pytest.mark.parametrize(
    "make",
    [
        lambda: BagOfWords(token_pattern=r"\w"),
        lambda: BagOfWords(strip_accents="unicode"),
        lambda: BagOfWords(tokenizer=list),
        lambda: BagOfWords(tokenizer=list, preprocessor=str),
        lambda: SequenceIndexer(analyzer="wordpiece", vocabulary=PIECES),
    ],
)
def test_a_document_over_the_limit_is_refused_before_it_is_cut(make):
    documents, estimator = ["a", "a" * 100_000_001], make().fit(["a"])

    def refuse():
        with pytest.raises(ValueError, match="row 1 has 100,000,001 characters"):
            estimator.fit(documents)

    assert peak_bytes(refuse) < 1e7


@needs_linux
def test_too_many_ngrams_for_memory_names_the_cause():
    setup = "import random; text = ''.join(random.Random(0).choices('abcd', k=100_000))"
    setup += """
ngrams = NGramVectorizer(analyzer="char", ngram_range=(1, 256))
fixed = NGramVectorizer(**ngrams.get_params() | {"vocabulary": ["a"]})"""
    error = run_with_room_for(
        800, setup, "fixed.partial_fit([text]); print('counted'); ngrams.fit([text])"
    )
    assert error.startswith(
        "counted\nMemoryError('ngram_range=(1, 256) gives more distinct"
    )


@needs_linux
def test_wordpiece_takes_little_memory_for_a_long_document():
    pieces = ["a b ", "的", "a—", "a]", "a\xa0", "a", "ที่นี่"]
    setup = f"""
indexer = SequenceIndexer(analyzer="wordpiece", vocabulary={PIECES!a}, max_length=128)
indexer.transform(["a " * 50_000] * 4)  # Starts the library's threads.
texts = [piece * (1_000_000 // len(piece)) for piece in {pieces!a}]"""
    assert (
        run_with_room_for(150, setup, "print(indexer.transform(texts).nnz)")
        == f"{5 * 128 + 2}\n"
    )


def test_wordpiece_answers_ctrl_c_within_a_document(monkeypatch):
    chunks_read = []
    monkeypatch.setattr(
        wordpiece, "without_surrogates", lambda text: chunks_read.append(1) or text
    )
    indexer = SequenceIndexer(analyzer="wordpiece", vocabulary=PIECES, max_length=128)
    text = "a " * 40_000_000
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(0.3):
        indexer.transform([text])
    assert len(chunks_read) < len(text) / wordpiece._CHUNK / 2


@pytest.mark.parametrize("lowercase", [True, False])
def test_wordpiece_gives_the_same_in_chunks(lowercase, monkeypatch):
    rng = random.Random(0)
    extras = [
        "[MASK]",
        "[MASK]a[UNK]",
        "a b]",
        "aab" * 400,
        "😀" * 1100,
        "的，",
        "",
        "ที่" * 400,
        "a—",
    ]
    texts = [
        "".join(random_text(rng, 5) + rng.choice(extras) for _ in range(6))
        for _ in range(200)
    ]
    indexer = SequenceIndexer(
        analyzer="wordpiece",
        vocabulary=[*PIECES, "a b]"],
        special_tokens=["[PAD]", "[UNK]", "a b]"],
        lowercase=lowercase,
    )
    whole = indexer.encode(texts)["input_ids"]
    monkeypatch.setattr(wordpiece, "_CHUNK", 3)
    assert indexer.encode(texts)["input_ids"].tolist() == whole.tolist()


@pytest.mark.parametrize("cls", [SmoothedTfidf, SequenceIndexer])
def test_a_small_batch_does_not_pay_for_a_large_fixed_vocabulary(cls):
    vocabulary = ["[PAD]", "[UNK]", *(f"w{i}" for i in range(300_000))]
    if cls is SmoothedTfidf:
        del vocabulary[:2]
    estimator = cls(vocabulary=vocabulary).partial_fit(["w1"])
    assert peak_bytes(lambda: estimator.partial_fit(["w2 unknown"])) < 1e5
    expected = cls(vocabulary=vocabulary).fit(["w1", "w2 unknown"]).transform(["w2 w3"])
    assert (estimator.transform(["w2 w3"]) != expected).nnz == 0

"""Inputs and comparisons that the tests share."""

import _thread
import logging
import os
import pickle
import random
import signal
import sys
import threading
from contextlib import contextmanager
from functools import cache
from html.parser import HTMLParser
from itertools import count
from pathlib import Path

import corpora
import jieba
import numpy as np
import pytest
from scipy import sparse

from sklearn_textrep._core.fonts import chinese_families

jieba.setLogLevel(logging.ERROR)


class Sampled(str):
    """The name of a corpus that is sampled, unless TEXTREP_WHOLE_CORPORA is set."""


# For the parity tests. jieba and scikit-learn take minutes over the whole of these.
LABELLED_SETS = [
    Sampled("zh_shopping"),
    Sampled("zh_thucnews_titles"),
    Sampled("zh_fudan"),
    Sampled("zh_hant_drcd"),
    Sampled("en_20newsgroups"),
    Sampled("en_movie_reviews"),
]
SAMPLE_CHARACTERS = 400_000

REVIEWS = [
    "这家面馆的面条很香，汤也好喝！",
    "服务太差了，面条不好吃。",
    "Good soup and good noodles, I use C++",
    "bad soup, slow service",
    "买了T恤，质量很好 very good",
    "质量太差，不好 bad bad",
    "面条好吃，服务很好",
    "the service was bad 太差了",
]
LABELS = [1, 0, 1, 0, 1, 0, 1, 0]

# Each is somewhere that an implementation of text is easily wrong.
PIECES = [
    *"我们 今天 天气 真不错 中国 北京大学 研究生 命 起源 的 了 是 很 好 不".split(),
    *"超级 T恤 t恤 B超 C++ c# AT&T 1号店 江南Style γ射线 小S".split(),
    *"颱風 過後 鐵路 這個 T卹 ⼈⼯ ⻔ \uf90a 1,299 ,000 ’s mg 6.1mmol/L".split(),
    *"著急 著 顔 餅乾 ’ • 's".split(),
    *["\xad", "\u200b", "\ufe0f", "e\u0301", "ไทย", "\u1112\u1161", "\u11ab"],
    *"龘 靐 犇 𠮷 〇 々 鿖".split(),
    *"the a I is and tea green Good SOUP café CAFÉ naïve don't x_y __ v1.2".split(),
    *"İ İstanbul Σ ΟΔΟΣ σς ß ǅ ﬁ ™ ½ ² ٣.٤".split(),
    *"हिन्दी 한국어 ひらがな ＧＰＵ ３．５".split(),
    *"3.5 50% 1.2.3 7 10 . , - + # & % _ ， 。 ！ / ' 😀 👍🏽 🇨🇳".split(),
    *[" ", " ", " ", " ", "  ", "\n", "\r\n", "\r", "\t", "\x1c", "\x85", "\u3000"],
    *["\u2028", "\xa0", "\0", "\x01", "\ud800", "\udfff", "\u0301", "\u200d", "\ufeff"],
    *["abcdefghijk", "abcdefghijkl", "abcdefghijklmnopqrstuvwxyz", "a\0", "a\0\0"],
]
ASCII_PIECES = [piece for piece in PIECES if piece.isascii()]


def random_text(rng, max_pieces=30):
    """Give awkward text. A third is pure ASCII, which has a path of its own."""
    n_pieces = rng.randint(0, max_pieces)
    if rng.random() < 1 / 3:
        return "".join(rng.choices([*ASCII_PIECES, *" " * 9], k=n_pieces))
    kinds = [
        lambda: rng.choice(PIECES),
        lambda: chr(rng.randint(0x4E00, 0x9FFF)),
        lambda: chr(rng.randint(0, 0x24FF)),
        lambda: chr(rng.randint(0, sys.maxunicode)),
    ]
    return "".join(make() for make in rng.choices(kinds, [16, 2, 1, 1], k=n_pieces))


def random_corpus(rng, max_documents=12):
    return [random_text(rng) for _ in range(rng.randint(1, max_documents))]


def data_path(name):
    path = corpora.DEFAULT_FOLDER / name
    if not path.exists():
        pytest.skip("needs the public corpora: see docs/contributing.md")
    return path


def load_samples(path):
    """Unpickle a file in tests/saved. Some hold a PosixPath, which Windows refuses."""

    class Unpickler(pickle.Unpickler):
        def find_class(self, module, name):
            return Path if name == "PosixPath" else super().find_class(module, name)

    with path.open("rb") as file:
        return Unpickler(file).load()


def needs_chinese_font():
    pytest.importorskip("matplotlib")
    if not chinese_families():
        pytest.skip("needs a Chinese font, such as Noto Sans CJK")


def corpus(name):
    texts = corpora.read_texts(data_path(""), name)
    if isinstance(name, Sampled) and not os.environ.get("TEXTREP_WHOLE_CORPORA"):
        return sample(texts, SAMPLE_CHARACTERS)
    return texts


def sample(texts, n_characters):
    """Draw whole texts, the same ones each time, until they have that size."""
    drawn = []
    for text in random.Random(0).sample(texts, len(texts)):
        drawn.append(text)
        if (n_characters := n_characters - len(text)) <= 0:
            break
    return drawn


@contextmanager
def ctrl_c_after(seconds):
    """Press Ctrl-C after so long, unless the block has ended."""
    # A script's background job starts with SIGINT ignored, and so with no handler.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(seconds, _thread.interrupt_main)
    try:
        timer.start()
        yield
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, previous)


def interrupt_at_call(number, function, error=KeyboardInterrupt):
    """Raise an error as the nth Python function starts or a call returns."""
    events = count()

    def profile(frame, event, argument):
        if event in ("call", "c_return") and next(events) == number:
            raise error

    sys.setprofile(profile)
    try:
        function()
    except error:
        return True
    finally:
        sys.setprofile(None)
    return False


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def new_jieba(dictionary=None):
    """Give a jieba tokenizer whose words the test may change."""
    if dictionary is not None:
        tokenizer = jieba.Tokenizer(str(dictionary))
        tokenizer.tmp_dir = str(dictionary.parent)
        return tokenizer
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = _jieba_words()
    tokenizer.FREQ = dict(tokenizer.FREQ)
    tokenizer.initialized = True
    return tokenizer


@cache
def _jieba_words():
    return jieba.Tokenizer.gen_pfdict(jieba.Tokenizer().get_dict_file())


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def assert_same_matrix(ours, theirs, tolerance=1e-12):
    assert ours.shape == theirs.shape
    assert ours.dtype == theirs.dtype
    assert ours.format == "csr"
    theirs = theirs.sorted_indices()
    np.testing.assert_array_equal(ours.indptr, theirs.indptr)
    np.testing.assert_array_equal(ours.indices, theirs.indices)
    difference = np.abs(ours.data.astype(float) - theirs.data)
    assert difference.max(initial=0) <= tolerance


def assert_same_vectorizer(ours, theirs, documents, unseen, tolerance=1e-12):
    assert_same_matrix(
        ours.fit_transform(documents), theirs.fit_transform(documents), tolerance
    )
    names = list(theirs.get_feature_names_out())
    assert list(ours.get_feature_names_out()) == names
    assert_same_matrix(ours.transform(unseen), theirs.transform(unseen), tolerance)


def as_users_save_it(lines):
    """Give one file's content in the forms that editors produce."""
    text = "\n".join(lines) + "\n"
    return [
        text.encode(),
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.replace("\n", " \t\n").encode(),
        text.rstrip("\n").encode(),
        (text + "\n\n").encode(),
    ]

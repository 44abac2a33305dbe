"""Threads, forks and Ctrl-C lose nothing."""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from sklearn.base import clone
from support import REVIEWS, assert_same_matrix, interrupt_at_call

from sklearn_textrep import BM25, BagOfWords, SequenceIndexer, SmoothedTfidf


def batch(number, n_terms=2000):
    words = [f"w{number}x{i}" for i in range(n_terms)]
    return [" ".join([*words[i::10], "shared"]) for i in range(10)]


@pytest.mark.parametrize("start", [None, REVIEWS])
@pytest.mark.parametrize("round_", range(4))
def test_threads_may_call_partial_fit_at_once(start, round_):
    batches = [batch(number) for number in range(40)]
    tfidf = SmoothedTfidf() if start is None else SmoothedTfidf().fit(start)
    together = threading.Barrier(4)

    def feed(share):
        together.wait()
        for documents in batches[share::4]:
            tfidf.partial_fit(documents)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(feed, range(4)))
    documents = [*(start or []), *(text for texts in batches for text in texts)]
    expected = SmoothedTfidf().fit(documents)
    assert tfidf.vocabulary_ == expected.vocabulary_
    assert_same_matrix(tfidf.transform(documents), expected.transform(documents), 0)


def test_readers_see_whole_models_beside_partial_fit():
    bag, done = BagOfWords().partial_fit(["shared"]), threading.Event()

    def read(saves):
        while not done.is_set():
            model = pickle.loads(pickle.dumps(bag)) if saves else bag
            row = model.transform(["shared shared"])
            assert row.shape[1] % 2000 == 1
            assert row.data.tolist() == [2]

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read, saves) for saves in (False, True)]
        try:
            for number in range(100):
                bag.partial_fit(batch(number))
        finally:
            done.set()
        for reader in readers:
            reader.result()
    assert len(bag.vocabulary_) == 200_001


# An interrupt within a generator's clean-up is reported and dropped, as a real one is.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    "estimator",
    [BM25(vocabulary_order="first_seen"), SequenceIndexer(), BM25(vocabulary=["tea"])],
)
def test_ctrl_c_anywhere_leaves_a_batch_in_or_out(estimator):
    first, second, third = ["soup tea"], ["rice tea noodles", "tea"], ["egg rice"]

    def state(fitted):
        rows = fitted.transform(first + second + third).toarray().tolist()
        return list(fitted.vocabulary_), rows

    without = state(clone(estimator).fit(first + third))
    whole = state(clone(estimator).fit(first + second + third))
    outcomes = []
    for number in count():
        streamed = clone(estimator).partial_fit(first)
        was_interrupted = interrupt_at_call(
            number, lambda streamed=streamed: streamed.partial_fit(second)
        )
        outcomes.append(state(streamed.partial_fit(third)))
        if not was_interrupted and outcomes[-3:] == [whole] * 3:
            break
    assert all(outcome in (without, whole) for outcome in outcomes)
    assert outcomes.count(without) > 50


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_while_another_thread_loads_the_dictionary():
    program = """
import os, signal, threading
from sklearn_textrep import Tokenizer
from sklearn_textrep.words import lexicon

loading, forked, parent = threading.Event(), threading.Event(), os.getpid()
read = lexicon.read_dictionary

def read_after_the_fork(*arguments):
    if os.getpid() == parent:
        loading.set()
        forked.wait()
    return read(*arguments)

lexicon.read_dictionary = read_after_the_fork
threading.Thread(target=Tokenizer(), args=["a"]).start()
loading.wait()
if not os.fork():
    signal.alarm(30)
    os._exit(len(Tokenizer()("\\u7231\\u5403\\u6d77\\u53c2")))
forked.set()
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) == 3

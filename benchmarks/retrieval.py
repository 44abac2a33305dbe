"""SearchIndex beside bm25s, and NGramLanguageModel beside KenLM."""

import logging
import math
import random
import tempfile
from functools import partial
from pathlib import Path

import bm25s
import corpora
import jieba
import kenlm
import numpy as np
from harness import (
    duration,
    in_new_process,
    memory_status,
    parse_arguments,
    print_environment,
    print_header,
    print_race,
    print_row,
    race,
    timed,
)

from sklearn_textrep import BM25, NGramLanguageModel, SearchIndex

jieba.setLogLevel(logging.ERROR)


def indexed(tokens, **settings):
    retriever = bm25s.BM25(method="lucene", **settings)
    retriever.index(tokens, show_progress=False)
    return retriever


def assert_same_scores(our_hits, their_scores):
    for hits, scores in zip(our_hits, their_scores, strict=True):
        np.testing.assert_allclose([s for _, s in hits], scores[scores > 0], rtol=1e-4)


def compare_indexing(arguments):
    documents = corpora.read_texts(arguments.data, "zh_shopping")
    queries = documents[:50]

    def ours():
        index = SearchIndex(BM25(tokenizer="jieba")).fit(documents)
        index.search("好")  # So that nothing is left for the first query to do.
        return index

    def check(results):
        tokens = [jieba.lcut(query.lower()) for query in queries]
        found = results["bm25s + jieba"].retrieve(tokens, k=10, show_progress=False)
        assert_same_scores(results["ours"].search_many(queries), found.scores)

    runs = {
        "ours": ours,
        "bm25s + jieba": lambda: indexed([jieba.lcut(d.lower()) for d in documents]),
    }
    jieba.initialize()
    ours()
    print_race("Index zh_shopping from raw text", race(runs, arguments.rounds, check))


def compare_queries(arguments):
    documents = corpora.read_texts(arguments.data, "en_20newsgroups")
    index = SearchIndex(BM25(tokenizer="sklearn")).fit(documents)

    def cut(texts):
        return bm25s.tokenize(
            texts, stopwords=None, return_ids=False, show_progress=False
        )

    tokens = cut(documents)
    peers = {
        f"bm25s, {backend}": indexed(tokens, backend=backend)
        for backend in ("numpy", "numba")
    }
    rng = random.Random(0)
    for length in (3, 10, 40):
        passages = rng.sample([words for words in tokens if len(words) > 80], 2000)
        queries = [" ".join(words[-20 - length : -20]) for words in passages]
        runs = {"ours": lambda queries=queries: index.search_many(queries, 10)}
        for name, peer in peers.items():
            runs[name] = lambda peer=peer, queries=queries: peer.retrieve(
                cut(queries), k=10, show_progress=False
            )

        def check(results):
            for name in peers:
                assert_same_scores(results["ours"], results[name].scores)

        race(runs, 1, check)  # Numba compiles here.
        print_race(f"2,000 queries of {length} words", race(runs, 3 * arguments.rounds))


def read_for_scoring(path):
    model = NGramLanguageModel.from_arpa(path)
    model.score(["the"])  # So that nothing is left for the first score to do.
    return model


def compare_scoring(arguments):
    train, test = (
        [
            text.replace("<unk>", "UNK")
            for text in corpora.read_texts(arguments.data, name)
        ]
        for name in ("en_wikitext2_valid", "en_wikitext2_test")
    )
    quietly = kenlm.Config()
    quietly.show_progress, quietly.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    for order in (3, 5):
        model = NGramLanguageModel(order, tokenizer="whitespace", lowercase=False)
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "model.arpa"))
            model.fit(train).to_arpa(path)
            readers = {
                "ours": partial(read_for_scoring, path),
                "kenlm": partial(kenlm.Model, path, quietly),
            }
            print_race(
                f"Read an ARPA file, order {order}", race(readers, 3 * arguments.rounds)
            )
            peer = readers["kenlm"]()
        runs = {
            "ours": lambda model=model: model.score_samples(test) / math.log(10),
            "kenlm": lambda peer=peer: [peer.score(text) for text in test],
        }
        race(runs, 1, lambda r: np.testing.assert_allclose(*r.values(), rtol=1e-4))
        title = (
            f"Score WikiText-2, order {order} (perplexity {model.perplexity(test):.2f})"
        )
        print_race(title, race(runs, 5 * arguments.rounds))


def find_neighbors(folder, vectorizer):
    index = SearchIndex(vectorizer).fit(corpora.read_texts(folder, "zh_shopping"))
    seconds, _ = timed(lambda: index.neighbors(10))
    return seconds, memory_status("VmHWM")


def measure_alone(arguments):
    print_header("Work", "Result")
    texts, n_tokens = [], 0
    for text in corpora.read_texts(arguments.data, "en_brown"):
        if n_tokens < 1_000_000:
            texts.append(text)
            n_tokens += len(text.split())
    model = NGramLanguageModel(5, tokenizer="whitespace")
    seconds = race({"fit": lambda: model.fit(texts)}, 3 * arguments.rounds)["fit"]
    print_row(f"Fit order 5 on {n_tokens:,} tokens of Brown", duration(seconds))


def measure_neighbors(arguments):
    print_header("Work", "Result")
    for case, vectorizer in {
        "10 neighbours of each zh_shopping review": None,
        'The same with `BM25(analyzer="word")`': BM25(analyzer="word"),
    }.items():
        seconds, peak = in_new_process(find_neighbors, arguments.data, vectorizer)
        print_row(case, f"{seconds:.0f} s, {peak:.0f} MB for the whole process")


def main():
    arguments = parse_arguments(__doc__)
    print_environment("bm25s", "numba", "kenlm")
    print_header("Case", "Peer", "Peer's time", "Ours", "Ratio")
    for name, compare in {
        "indexing": compare_indexing,
        "queries": compare_queries,
        "scoring": compare_scoring,
        "alone": measure_alone,
        "neighbors": measure_neighbors,
    }.items():
        if arguments.wants(name):
            compare(arguments)


if __name__ == "__main__":
    main()

"""What the default SearchIndex finds, and its changes and duplicates beside peers."""

import itertools
from functools import partial

import corpora
import numpy as np
import tantivy
from harness import (
    parse_arguments,
    print_environment,
    print_header,
    print_race,
    print_row,
    race,
)
from opencc import OpenCC
from sparse_dot_topn import sp_matmul_topn

from sklearn_textrep import BM25, SearchIndex, SmoothedTfidf, TextVectorizer, Tokenizer


def compare_finding(arguments):
    indexes = {
        "`SearchIndex()`": SearchIndex(),
        '`SearchIndex(BM25(analyzer="word"))`': SearchIndex(BM25(analyzer="word")),
    }
    words, to_traditional = ["服务", "大学", "茶", "性价比"], OpenCC("s2t").convert
    print_header("Finding", *words, "CMRC", "CMRC, Traditional")
    reviews = corpora.read_texts(arguments.data, "zh_shopping")[:20_000]
    passages = corpora.read_records(arguments.data, "zh_cmrc2018")
    questions = [
        (q, i) for i, passage in enumerate(passages) for q in passage["questions"]
    ]
    for name, index in indexes.items():
        index.fit(reviews)
        shares = []
        for word in words:
            found = {i for i, _ in index.search(word, len(reviews))}
            shares.append(
                np.mean([i in found for i, r in enumerate(reviews) if word in r])
            )
        index.fit(passage["text"] for passage in passages)
        for spell in (str, to_traditional):
            hits = index.search_many([spell(question) for question, _ in questions], 1)
            pairs = zip(hits, questions, strict=True)
            shares.append(np.mean([bool(h) and h[0][0] == i for h, (_, i) in pairs]))
        print_row(name, *(f"{share:.3f}" for share in shares))


class Tantivy:
    """An index in memory, on one thread, of text that our tokenizer cuts for it."""

    def __init__(self, documents):
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("id", tokenizer_name="raw")
        schema.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
        self.index, self.cut = tantivy.Index(schema.build()), Tokenizer()
        self.writer = self.index.writer(num_threads=1)
        self.add(documents, range(len(documents)))

    def add(self, documents, ids):
        for text, id_ in zip(documents, ids, strict=True):
            self.writer.delete_documents_by_term("id", str(id_))
            words = " ".join(self.cut(text)).lower()
            self.writer.add_document(tantivy.Document(id=str(id_), text=words))

    def search(self, query):
        self.writer.commit()
        self.index.reload()
        query = self.index.parse_query(" ".join(self.cut(query)), ["text"])
        return self.index.searcher().search(query, 10).hits


def compare_changes(arguments):
    reviews = corpora.read_texts(arguments.data, "zh_shopping")
    old, new = reviews[:60_000], reviews[60_000:]

    def change(index, ids):
        id_ = next(ids)
        index.add([new[id_ % len(new)]], [id_])
        assert len(index.search("房间很干净，服务不错")) == 10

    indexes = {"ours": SearchIndex().fit(old), "Tantivy": Tantivy(old)}
    for title, first in [("Add one to 60,000", 60_000), ("Replace one of 60,000", 0)]:
        runs = {
            k: partial(change, v, itertools.count(first)) for k, v in indexes.items()
        }
        print_race(f"{title}, then search", race(runs, 10 * arguments.rounds))

    def one_by_one(make, n_documents):
        index = make(old[:10])
        for id_ in range(10, n_documents):
            index.add([old[id_]], [id_])
        index.search("服务")

    makers = {
        "ours": lambda documents: SearchIndex().fit(documents),
        "Tantivy": Tantivy,
    }
    for size in (3000, 30_000):
        runs = {who: partial(one_by_one, make, size) for who, make in makers.items()}
        print_race(f"{size:,} single adds, then search", race(runs, arguments.rounds))


def groups_by_peer(rows):
    """Let each row that is in no group take the later ones that are close to it."""
    links = sp_matmul_topn(rows, rows.T.tocsr(), top_n=100, threshold=0.9)
    is_taken, groups = np.zeros(rows.shape[0], bool), []
    for row, (start, end) in enumerate(itertools.pairwise(links.indptr)):
        close = links.indices[start:end]
        later = close[(close > row) & ~is_taken[close]]
        if len(later) and not is_taken[row]:
            is_taken[later] = True
            groups.append([row, *sorted(later.tolist())])
    return groups


def compare_duplicates(arguments, is_default):
    """The default index makes its rows in the call, so there the peer does too."""
    reviews = corpora.read_texts(arguments.data, "zh_shopping")
    index = SearchIndex(None if is_default else SmoothedTfidf()).fit(reviews)
    rows = None if is_default else index.vectorizer_.transform(reviews)

    def peer():
        return groups_by_peer(
            TextVectorizer().fit_transform(reviews) if is_default else rows
        )

    def check(results):
        assert results["ours"] == results["sparse_dot_topn"]

    runs = {"ours": lambda: index.duplicates(0.9), "sparse_dot_topn": peer}
    title = f"Duplicates at 0.9, {'default index' if is_default else 'TF-IDF'}"
    print_race(title, race(runs, arguments.rounds, check))


def measure_intents(arguments):
    records = list(corpora.read_records(arguments.data, "en_banking77"))[:6000]
    index = SearchIndex().fit(record["text"] for record in records)
    print_header("`min_score`", "Rows dropped", "With another intent", "Largest group")
    for min_score in (0.9, 0.7):
        groups = index.duplicates(min_score)
        are_other = [
            records[row]["label"] != records[first]["label"]
            for first, *rest in groups
            for row in rest
        ]
        counts = len(are_other), sum(are_other), max(map(len, groups))
        print_row(*map(str, (min_score, *counts)))


def main():
    arguments = parse_arguments(__doc__)
    print_environment("tantivy", "sparse_dot_topn")
    if arguments.wants("finding"):
        compare_finding(arguments)
    if arguments.wants("intents"):
        measure_intents(arguments)
    print_header("Case", "Peer", "Peer's time", "Ours", "Ratio")
    for name, compare in {
        "changes": compare_changes,
        "duplicates, TF-IDF": partial(compare_duplicates, is_default=False),
        "duplicates, default": partial(compare_duplicates, is_default=True),
    }.items():
        if arguments.wants(name):
            compare(arguments)


if __name__ == "__main__":
    main()

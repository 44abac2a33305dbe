"""How well searches rank, by nDCG@10 on judged sets: peers, and hybrids."""

import gzip
import json
import re
from functools import partial

import bm25s
import corpora
import numpy as np
import rjieba
import Stemmer
import tantivy
from few_labels import SENTENCE_MODELS
from harness import (
    parse_arguments,
    print_environment,
    print_header,
    print_race,
    print_row,
    race,
)

from sklearn_textrep import SearchIndex, SentenceEncoder, TextVectorizer

SETS = {
    "Cranfield": "en_cranfield_search",
    "CoSQA": "en_cosqa_search",
    "Banking": "en_banking77",
    "CMRC": "zh_cmrc2018",
    "AFQMC": "zh_afqmc_search",
}
NAMES = {"Abt-Buy": "en_abt_buy_names", "Abbreviations": "zh_abbreviation_names"}


def read_set(folder, name):
    """Give the documents, the queries, and the places of each one's right documents."""
    if name == "en_banking77":
        records = list(corpora.read_records(folder, name))
        known, asked = records[:1500], records[1500:2500]
        right = [
            {i for i, r in enumerate(known) if r["label"] == q["label"]} for q in asked
        ]
        return [r["text"] for r in known], [q["text"] for q in asked], right
    if name == "en_20newsgroups":  # It has no judgements, and is only timed.
        posts = [record["text"] for record in corpora.read_records(folder, name)]
        return posts, [" ".join(post.split()[40:50]) for post in posts[:2000]], None
    if name == "zh_cmrc2018":
        records = list(corpora.read_records(folder, name))
        asked = [(q, {i}) for i, r in enumerate(records) for q in r["questions"]]
        return [r["text"] for r in records], *map(list, zip(*asked, strict=True))
    with gzip.open(folder / f"{name}.json.gz") as file:
        content = json.load(file)
    asked = [(q["text"], set(q["relevant"])) for q in content["queries"]]
    return content["documents"], *map(list, zip(*asked, strict=True))


def ndcg(found, right):
    gains = 1 / np.log2(np.arange(2, 12))
    return np.mean(
        [
            sum(gain for gain, i in zip(gains, places, strict=False) if i in wanted)
            / gains[: len(wanted)].sum()
            for places, wanted in zip(found, right, strict=True)
            if wanted
        ]
    )


def ours(vectorizer, documents, language):
    index = SearchIndex(vectorizer(language)).fit(documents)
    return lambda queries: [[i for i, _ in hits] for hits in index.search_many(queries)]


def chinese_words(text):
    return [word for word in rjieba.cut_for_search(text.lower()) if word.isalnum()]


def with_bm25s(documents, language):
    def cut(texts):
        if language == "zh":
            return list(map(chinese_words, texts))
        return bm25s.tokenize(
            texts,
            stopwords="en_plus",  # It ranks better than with the default list.
            stemmer=Stemmer.Stemmer("english"),
            return_ids=False,
            show_progress=False,
        )

    index = bm25s.BM25(backend="numba")
    index.index(cut(documents), show_progress=False)
    return lambda queries: index.retrieve(
        [words or ["?"] for words in cut(queries)], k=10, show_progress=False
    )[0]


def with_tantivy(documents, language):
    cut = chinese_words if language == "zh" else partial(re.findall, r"[^\W_]+")
    schema = tantivy.SchemaBuilder()
    schema.add_integer_field("id", stored=True)
    schema.add_text_field(
        "text", tokenizer_name="whitespace" if language == "zh" else "en_stem"
    )
    index = tantivy.Index(schema.build())
    writer = index.writer(num_threads=1)
    for place, text in enumerate(documents):
        writer.add_document(tantivy.Document(id=place, text=" ".join(cut(text))))
    writer.commit()
    index.reload()
    searcher = index.searcher()

    def search(query):
        parsed = index.parse_query(" ".join(cut(query.lower())), ["text"])
        return [searcher.doc(at)["id"][0] for _, at in searcher.search(parsed, 10).hits]

    return lambda queries: list(map(search, queries))


def sentence_model(language):
    return SentenceEncoder(SENTENCE_MODELS[language], cache=True)


SEARCHES = {
    "`SearchIndex()`": partial(ours, lambda _: None),
    "bm25s": with_bm25s,
    "Tantivy": with_tantivy,
    "A sentence model": partial(ours, sentence_model),
    "The hybrid of the default and that model": partial(
        ours, lambda language: [None, sentence_model(language)]
    ),
}


def compare_ranking(arguments):
    print_header("nDCG@10", *SETS, "Mean")
    for name, make in SEARCHES.items():
        if arguments.wants(f"ranking {name}"):
            scores = []
            for corpus in SETS.values():
                documents, queries, right = read_set(arguments.data, corpus)
                scores.append(ndcg(make(documents, corpus[:2])(queries), right))
            print_row(name, *(f"{score:.3f}" for score in [*scores, np.mean(scores)]))


def compare_names(arguments):
    print_header("Right name first", *NAMES)
    fuzzy = TextVectorizer(None, (1, 1), (3, 3), strip_accents="unicode")
    for name, vectorizer in {"The recipe": fuzzy, "`SearchIndex()`": None}.items():
        shares = []
        for corpus in NAMES.values():
            documents, queries, right = read_set(arguments.data, corpus)
            found = SearchIndex(vectorizer).fit(documents).search_many(queries, 1)
            pairs = zip(found, right, strict=True)
            shares.append(
                np.mean([bool(hits) and hits[0][0] in r for hits, r in pairs])
            )
        print_row(name, *(f"{share:.3f}" for share in shares))


def compare_speed(arguments):
    print_header("Case", "Peer", "Peer's time", "Ours", "Ratio")
    for heading, corpus in {**SETS, "20 Newsgroups": "en_20newsgroups"}.items():
        documents, queries, _ = read_set(arguments.data, corpus)
        makers = {"ours": SEARCHES["`SearchIndex()`"], "bm25s, numba": with_bm25s}
        runs = {
            name: partial(make(documents, corpus[:2]), queries)
            for name, make in makers.items()
        }
        race(runs, 1)  # Numba compiles here.
        print_race(f"The queries of {heading}", race(runs, 3 * arguments.rounds))
        if corpus == "en_20newsgroups":  # bm25s does not look for phrases.
            queries[:] = [query.replace('"', " ") for query in queries]
            print_race("The same without quotes", race(runs, 3 * arguments.rounds))


def main():
    arguments = parse_arguments(__doc__)
    print_environment("bm25s", "tantivy")
    compare_ranking(arguments)
    for name, compare in {"names": compare_names, "speed": compare_speed}.items():
        if arguments.wants(name):
            compare(arguments)


if __name__ == "__main__":
    main()

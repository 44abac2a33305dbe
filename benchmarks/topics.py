"""TopicModel beside BERTopic, LDA and NMF: a whole fit from text, on one thread.

A case is a set and a method, such as "Banking BERTopic", or "Growth". `--only Banking`
runs every method on one set, and `--only "NMF|Growth"` leaves out the slow peers.
"""

import os
import time
from functools import partial

import corpora
import numpy as np
from harness import (
    duration,
    in_new_process,
    parse_arguments,
    peak_above_now,
    print_environment,
    print_header,
    print_row,
    ratio,
)
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score
from threadpoolctl import threadpool_limits
from union import cut_by_jieba

from sklearn_textrep import TopicModel

SETS = {
    "Titles": ("zh_thucnews_titles", 3000),
    "Shopping": ("zh_shopping", 3000),
    "Banking": ("en_banking77", 3000),
    "Newsgroups": ("en_20newsgroups", 2000),
}
# BERTopic's own choices for each language.
SENTENCE_MODELS = {
    "zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "en": "sentence-transformers/all-MiniLM-L6-v2",
}
WORDS = {
    "zh": {"tokenizer": cut_by_jieba, "token_pattern": None},
    "en": {"stop_words": "english"},
}


# Each of these loads what it needs, and gives a function from texts to their topics.
def ours(language, n_classes):
    return TopicModel().fit_predict


def bertopic(language, n_classes):
    import torch
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    encoder = SentenceTransformer(SENTENCE_MODELS[language], device="cpu")
    encoder.max_seq_length = 128

    def topics_of(texts):
        words = CountVectorizer(**WORDS[language])
        model = BERTopic(embedding_model=encoder, vectorizer_model=words)
        model.umap_model.random_state = 0
        return model.fit_transform(texts)[0]

    return topics_of


def factorized(vectorizer, method, language, n_classes):
    """These cannot choose a number of topics, so they are told the true one."""

    def topics_of(texts):
        rows = vectorizer(min_df=2, max_df=0.5, **WORDS[language]).fit_transform(texts)
        return method(n_classes, random_state=0).fit_transform(rows).argmax(axis=1)

    return topics_of


METHODS = {
    "TopicModel": ours,
    "BERTopic": bertopic,
    "LDA": partial(factorized, CountVectorizer, LatentDirichletAllocation),
    "NMF": partial(factorized, TfidfVectorizer, NMF),
}


def cpu_seconds(function, texts):
    start = time.process_time()
    result = function(texts)
    return time.process_time() - start, result


def compare(heading, methods, language, texts, labels, rounds):
    """Print a row for each method, and give their scores."""
    seconds, scores = {}, {}
    for name in methods:
        topics_of = METHODS[name](language, len(set(labels)))
        topics_of(texts[:150])  # Dictionaries load, and UMAP compiles its loops.
        runs = [cpu_seconds(topics_of, texts) for _ in range(rounds)]
        seconds[name], topics = [elapsed for elapsed, _ in runs], np.array(runs[0][1])
        scores[name] = adjusted_mutual_info_score(labels, topics)
        print_row(
            heading,
            name,
            len(set(topics) - {-1}),
            f"{np.mean(topics < 0):.0%}",
            f"{scores[name]:.3f}",
            duration(seconds[name]),
            f"{ratio(seconds[name], seconds['TopicModel']):.1f}×",
        )
    return scores


def cost_of_fit(folder, n_texts):
    texts, seconds = corpora.read_texts(folder, "zh_shopping")[:n_texts], []
    with threadpool_limits(1):
        fit = TopicModel().fit(texts[:150]).fit
        peak = peak_above_now(lambda: seconds.append(cpu_seconds(fit, texts)[0]))
    return duration(seconds), f"{peak:,.0f} MB"


def main():
    arguments = parse_arguments(__doc__, rounds=1)
    print_environment("scikit-learn", "bertopic")
    print_header("Set", "Method", "Topics", "In no topic", "AMI", "CPU time", "Ratio")
    scores = []
    for heading, (name, n_texts) in SETS.items():
        if wanted := [m for m in METHODS if arguments.wants(f"{heading} {m}")]:
            records = corpora.read_records(arguments.data, name)[:n_texts]
            texts, labels = ([r[field] for r in records] for field in ("text", "label"))
            methods = dict.fromkeys(["TopicModel", *wanted])
            data = name[:2], texts, labels
            scores.append(compare(heading, methods, *data, arguments.rounds))
    for method in METHODS:
        if len(found := [s[method] for s in scores if method in s]) == len(SETS):
            print_row("Mean", method, "", "", f"{np.mean(found):.3f}", "", "")
    if arguments.wants("Growth"):
        print_header("Shopping's reviews", "CPU time", "Peak memory")
        for n_texts in 6000, 60_000:
            cells = in_new_process(cost_of_fit, arguments.data, n_texts)
            print_row(f"{n_texts:,}", *cells)


if __name__ == "__main__":
    os.environ["NUMBA_NUM_THREADS"] = "1"
    with threadpool_limits(1):
        main()

"""TextVectorizer beside scikit-learn's best recipe: alone, in a model, and saved."""

import logging
import pickle
from functools import partial

import corpora
import jieba
from harness import (
    duration,
    in_new_process,
    parse_arguments,
    peak_above_now,
    print_environment,
    print_header,
    print_row,
    race,
    ratio,
    timed,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from sklearn_textrep import TextVectorizer

jieba.setLogLevel(logging.ERROR)


def cut_by_jieba(text):
    return jieba.lcut(text)  # A function, as the method cannot be cloned.


def sklearn_union(language):
    tfidf = partial(TfidfVectorizer, sublinear_tf=True, ngram_range=(1, 2))
    if language == "zh":
        words = tfidf(tokenizer=cut_by_jieba, token_pattern=None)
        return make_union(words, tfidf(analyzer="char"))
    return make_union(tfidf(), tfidf(analyzer="char_wb", ngram_range=(2, 5)))


def fit(make, texts, labels):
    """Do what a Pipeline's fit does. Give the vectorizer, its time and the whole."""
    vectorizer = make()
    seconds, rows = timed(lambda: vectorizer.fit_transform(texts, labels))
    more, _ = timed(lambda: LinearSVC(random_state=0).fit(rows, labels))
    return vectorizer, seconds, seconds + more


def search(make, texts, labels):
    model = make_pipeline(make(), LinearSVC(random_state=0))
    return GridSearchCV(model, {"linearsvc__C": [0.1, 0.3, 1]}, cv=3).fit(texts, labels)


def peak_of(make, texts):
    make().fit(texts[:50])  # Loads the dictionary.
    return peak_above_now(lambda: make().fit_transform(texts))


def print_times(case, union, ours):
    print_row(case, duration(union), duration(ours), f"{ratio(union, ours):.1f}×")


def print_sizes(case, union, ours):
    print_row(case, f"{union:,.0f} MB", f"{ours:,.0f} MB", f"{union / ours:.1f}×")


def compare_fits(makers, texts, labels, rounds):
    alone, whole, saved = ([], []), ([], []), {}
    for _ in range(rounds):
        for side, make in enumerate(makers):
            vectorizer, *seconds = fit(make, texts, labels)
            alone[side].append(seconds[0])
            whole[side].append(seconds[1])
            saved[side] = saved.get(side) or pickle.dumps(vectorizer)
            del vectorizer
    print_times("`fit_transform`", *alone)
    print_times("The whole fit, with `LinearSVC`", *whole)
    print_sizes("The saved vectorizer", *(len(data) / 1e6 for data in saved.values()))

    def load(data):
        return pickle.loads(data).transform(texts[:1])

    loads = {side: partial(load, data) for side, data in saved.items()}
    print_times("Loading it, and one text", *race(loads, 3 * rounds).values())


def main():
    arguments = parse_arguments(__doc__)
    print_environment("scikit-learn", "jieba")
    for name, field, n_searched in [
        ("zh_shopping", "sentiment", 10_000),
        ("en_20newsgroups", "label", 1000),
    ]:
        records = corpora.read_records(arguments.data, name)
        texts, labels = [r["text"] for r in records], [r[field] for r in records]
        makers = partial(sklearn_union, name[:2]), TextVectorizer
        for make in makers:
            make().fit(texts[:50])
        print_header(name, "The union", "Ours", "Ratio")
        if arguments.wants(f"{name} fits"):
            compare_fits(makers, texts, labels, arguments.rounds)
        if arguments.wants(f"{name} memory"):
            peaks = (in_new_process(peak_of, make, texts) for make in makers)
            print_sizes("Peak memory of `fit_transform`", *peaks)
        if arguments.wants(f"{name} search"):
            sample = texts[:n_searched], labels[:n_searched]
            runs = {make: partial(search, make, *sample) for make in makers}
            seconds = race(runs, arguments.rounds).values()
            print_times(f"A grid search on {n_searched:,} texts", *seconds)


if __name__ == "__main__":
    main()

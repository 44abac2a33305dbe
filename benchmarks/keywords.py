"""Key phrases against those that authors and readers chose, and the time they take."""

import re
import warnings
from functools import partial

import corpora
import numpy as np
import Stemmer
from harness import (
    parse_arguments,
    print_environment,
    print_header,
    print_row,
    race,
    ratio,
)

from sklearn_textrep import KeywordExtractor

SETS = {
    "CSL": "zh_csl_keywords",
    "Sohu": "zh_sohu_keywords",
    "DUC": "en_duc2001_keywords",
}
STEMMER = Stemmer.Stemmer("english")


def comparable(phrase, language):
    if language == "zh":
        return "".join(phrase.lower().split())
    return " ".join(STEMMER.stemWords(re.findall(r"\w+", phrase.lower())))


def f1_at_5(found, records, language):
    scores = []
    for phrases, record in zip(found, records, strict=True):
        gold = {comparable(phrase, language) for phrase in record["keywords"]}
        hits = gold & {comparable(phrase, language) for phrase in phrases[:5]}
        scores.append(2 * len(hits) / (5 + len(gold)))
    return np.mean(scores)


def ours(texts, language, fits=False, **settings):
    extractor = KeywordExtractor(5, **settings).fit(texts if fits else None)
    return [[phrase for phrase, _ in pairs] for pairs in extractor.extract(texts)]


def with_jieba(texts, language):
    with warnings.catch_warnings(action="ignore"):
        from jieba import analyse
    return [analyse.extract_tags(text, 5) for text in texts]


def with_yake(texts, language):
    import rjieba
    import yake

    extractor = yake.KeywordExtractor(lan=language, top=5)
    if language == "zh":  # It needs spaces, and Latin punctuation.
        marks = str.maketrans("，。；、", ",.;,")
        texts = [" ".join(rjieba.cut(text)).translate(marks) for text in texts]
    return [[phrase for phrase, _ in extractor.extract_keywords(t)] for t in texts]


METHODS = {
    "`KeywordExtractor()`": ours,
    "The same, fitted": partial(ours, fits=True),
    '`method="tfidf"`, fitted': partial(ours, fits=True, method="tfidf"),
    "jieba's `extract_tags`": with_jieba,
    "YAKE": with_yake,
}


def print_growth(arguments):
    """Time each job on its input and on a tenth of it. A linear one takes 10×."""
    news, questions = (
        [record["text"] for record in corpora.read_records(arguments.data, name)]
        for name in (SETS["DUC"], "en_banking77")
    )
    text, extractor = "\n".join(news), KeywordExtractor(None)

    def one_text(tenths):
        extractor.extract([text[: len(text) * tenths // 10]])

    def many_groups(tenths):
        n = 1200 * tenths
        extractor.extract_groups(questions[:n], np.arange(n) // 2)

    print_header("", "Time for ten times the input")
    for name, job in {"One text": one_text, "6,000 groups": many_groups}.items():
        seconds = race({n: partial(job, n) for n in (1, 10)}, arguments.rounds)
        print_row(name, f"{ratio(seconds[10], seconds[1]):.1f}×")


def main():
    arguments = parse_arguments(__doc__)
    print_environment("jieba", "yake")
    methods = {name: run for name, run in METHODS.items() if arguments.wants(name)}
    scores, times = {name: [] for name in methods}, {name: [] for name in methods}
    for corpus in SETS.values():
        records, language = (
            list(corpora.read_records(arguments.data, corpus)),
            corpus[:2],
        )
        texts = [record["text"] for record in records]
        runs = {name: partial(run, texts, language) for name, run in methods.items()}
        for name, run in runs.items():
            scores[name].append(f"{f1_at_5(run(), records, language):.3f}")
        seconds = race(runs, arguments.rounds)
        for name in runs:
            times[name].append(
                f"{ratio(seconds[name], next(iter(seconds.values()))):.1f}×"
            )
    print_header(
        "", *(f"{name}, F1@5" for name in SETS), *(f"{name}, time" for name in SETS)
    )
    for name in methods:
        print_row(name, *scores[name], *times[name])
    print_growth(arguments)


if __name__ == "__main__":
    main()

"""How well and how fast the Tokenizer cuts, and how it tags beside jieba.posseg."""

import logging
import re
from functools import partial

import corpora
import jieba
import rjieba
from harness import (
    parse_arguments,
    print_environment,
    print_header,
    print_race,
    print_row,
    race,
    ratio,
)
from jieba import posseg
from opencc import OpenCC
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sklearn_textrep import SmoothedTfidf, Tokenizer

jieba.setLogLevel(logging.ERROR)
HAN = re.compile("[\u4e00-\u9fff]+")


def han_spans(text, words):
    """Give the place of each wholly Han word. The words are found in turn."""
    spans, end = {}, 0
    for number, word in enumerate(words):
        if HAN.fullmatch(word):
            start = text.index(word, end)
            end = start + len(word)
            spans[start, end] = number
        elif (start := text.find(word, end)) >= 0 and not HAN.search(text[end:start]):
            end = start + len(word)
    return spans


def f1(cut, records):
    n_right = n_found = n_gold = 0
    for record in records:
        gold = han_spans(record["text"], record["words"]).keys()
        found = han_spans(record["text"], cut(record["text"])).keys()
        n_right += len(gold & found)
        n_found, n_gold = n_found + len(found), n_gold + len(gold)
    return 2 * n_right / (n_found + n_gold)


def compare_cuts(arguments):
    print_header("F1 of the Han words", "jieba", "rjieba", "Ours")
    for name in ("zh_hans_gsd", "zh_hant_gsd"):
        records = corpora.read_records(arguments.data, name)
        cuts = jieba.lcut, rjieba.cut, Tokenizer()
        print_row(name, *(f"{f1(cut, records):.3f}" for cut in cuts))


def compare_scripts(arguments):
    train, (texts, labels) = corpora.split(arguments.data, "zh_thucnews_titles")
    print_header("Accuracy on titles", "Simplified", "Traditional", "Taiwan's forms")
    tests = [texts, *(list(map(OpenCC(to).convert, texts)) for to in ("s2t", "s2tw"))]
    for script in ("keep", "simplified"):
        tfidf = SmoothedTfidf(tokenizer=Tokenizer(script=script))
        model = make_pipeline(tfidf, LinearSVC(random_state=0)).fit(*train)
        scores = (f"{model.score(test, labels):.3f}" for test in tests)
        print_row(f'`script="{script}"`', *scores)


def on_each(function, texts):
    return [function(text) for text in texts]


def compare_speed(arguments):
    titles = corpora.read_texts(arguments.data, "zh_thucnews_titles")
    reviews = corpora.read_texts(arguments.data, "zh_shopping")
    tokenizer = Tokenizer()
    tokenizer(titles[0]), rjieba.cut(titles[0])  # Both load their dictionaries.
    print_header("Cutting", "Peer", "Its time", "Ours", "Ratio")
    for case, texts, ours in [
        ("A call for each title", titles, partial(on_each, tokenizer)),
        ("`transform` of reviews", reviews, tokenizer.transform),
    ]:
        theirs = partial(on_each, rjieba.cut, texts)
        runs = {"ours": partial(ours, texts), "`rjieba.cut` on each": theirs}
        print_race(case, race(runs, 3 * arguments.rounds))


def agreement(texts, results):
    agreed = []
    for text, ours, theirs in zip(texts, *results.values(), strict=True):
        ours_at = han_spans(text, [word for word, _ in ours])
        theirs_at = han_spans(text, [pair.word for pair in theirs])
        agreed += [
            ours[ours_at[span]][1] == theirs[theirs_at[span]].flag
            for span in ours_at.keys() & theirs_at.keys()
        ]
    return sum(agreed) / len(agreed)


def compare_tags(arguments):
    print_header("Tagging", "Same tag", "jieba.posseg", "Ours", "Ratio")
    taggers = {"ours": Tokenizer().tag, "theirs": posseg.lcut}
    for name, n_texts in [
        ("zh_hans_gsd", 1000),
        ("zh_shopping", 3000),
        ("zh_fudan", 40),
        ("zh_thucnews_titles", 6000),
    ]:
        texts = corpora.read_texts(arguments.data, name)[:n_texts]
        runs = {who: partial(on_each, tag, texts) for who, tag in taggers.items()}
        share = agreement(texts, {who: run() for who, run in runs.items()})
        seconds = race(runs, arguments.rounds)
        megabytes = sum(len(text.encode()) for text in texts) / 1e6
        rates = (
            f"{megabytes / min(seconds[who]):.2f} MB/s" for who in ("theirs", "ours")
        )
        times = ratio(seconds["theirs"], seconds["ours"])
        print_row(name, f"{share:.1%}", *rates, f"{times:.0f}×")


def main():
    arguments = parse_arguments(__doc__)
    print_environment("jieba", "rjieba", "opencc")
    for name, compare in {
        "cuts": compare_cuts,
        "scripts": compare_scripts,
        "speed": compare_speed,
        "tags": compare_tags,
    }.items():
        if arguments.wants(name):
            compare(arguments)


if __name__ == "__main__":
    main()

"""HashedVectorizer beside scikit-learn's HashingVectorizer."""

import logging
from functools import partial

import corpora
import jieba
from harness import parse_arguments, print_environment, print_header, print_race, race
from sklearn.feature_extraction.text import HashingVectorizer

from sklearn_textrep import HashedVectorizer

jieba.setLogLevel(logging.ERROR)
WITH_JIEBA = HashingVectorizer(tokenizer=jieba.lcut, token_pattern=None)
# The corpus, our vectorizer and theirs, and whether the two cut alike.
CASES = {
    "English word 1-2-grams": (
        "en_20newsgroups",
        HashedVectorizer(tokenizer="sklearn", ngram_range=(1, 2)),
        HashingVectorizer(ngram_range=(1, 2)),
        True,
    ),
    'Chinese words, `"jieba"`': (
        "zh_shopping",
        HashedVectorizer(tokenizer="jieba"),
        WITH_JIEBA,
        True,
    ),
    'Chinese words, `"auto"`': ("zh_shopping", HashedVectorizer(), WITH_JIEBA, False),
}


def check_equal(results):
    ours, theirs = results.values()
    assert ours.nnz == theirs.nnz
    assert (ours != theirs).nnz == 0


def main():
    arguments = parse_arguments(__doc__)
    print_environment("scikit-learn", "jieba")
    print_header("Hashing", "Peer", "Its time", "Ours", "Ratio")
    for case, (name, ours, theirs, cut_alike) in CASES.items():
        if not arguments.wants(case):
            continue
        texts = corpora.read_texts(arguments.data, name)
        runs = {}
        for who, vectorizer in {"ours": ours, "HashingVectorizer": theirs}.items():
            vectorizer.transform(texts[:100])  # Loads any dictionary.
            runs[who] = partial(vectorizer.transform, texts)
        print_race(case, race(runs, arguments.rounds, cut_alike and check_equal))


if __name__ == "__main__":
    main()

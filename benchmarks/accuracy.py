"""Held-out accuracy of each representation under one classifier."""

import logging
import warnings
from functools import cache

import corpora
import few_labels
import jieba
import numpy as np
from classifier import FastText
from harness import (
    parse_arguments,
    print_environment,
    print_header,
    print_row,
    timed,
)
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC
from union import sklearn_union

import sklearn_textrep as textrep

jieba.setLogLevel(logging.ERROR)

# Each set's heading, with its corpus and the field to predict.
SETS = {
    "Titles": ("zh_thucnews_titles", "label"),
    "Shopping": ("zh_shopping", "sentiment"),
    "Newsgroups": ("en_20newsgroups", "label"),
    "Movies": ("en_movie_reviews", "label"),
}
# Text that is in none of the sets, for vectors that were trained beforehand.
OTHER_TEXT = {"zh": ["zh_fudan"], "en": ["en_gcide", "en_brown"]}
BERT_MODELS = {
    "zh": "google-bert/bert-base-chinese",
    "en": "sentence-transformers/all-MiniLM-L6-v2",
}
BERT_SAMPLE = 2000
SEEDED = {"random_state": 0}
# For TextVectorizer against its peers: a corpus, the field, and how many documents.
UNION_SETS = {
    "Titles": ("zh_thucnews_titles", "label", None),
    "Shopping, 20,000": ("zh_shopping", "sentiment", 20_000),
    "Newsgroups, 4,000": ("en_20newsgroups", "label", 4000),
    "Movies": ("en_movie_reviews", "label", None),
    "Sentences": ("en_sentence_polarity", "label", None),
    "Banking, 6,000": ("en_banking77", "label", 6000),
}
read_split = cache(corpora.split)


@cache
def pretrained_vectors(folder, language):
    names = OTHER_TEXT[language]
    texts = [text for name in names for text in corpora.read_texts(folder, name)]
    return textrep.Word2Vec(**SEEDED).fit(texts).vectors_


def on_whole_sets(folder):
    """Give, for each row, a function from the language to a transformer."""
    tfidf = textrep.SmoothedTfidf
    return {
        "scikit-learn's TF-IDF": lambda _: TfidfVectorizer(),
        "scikit-learn's TF-IDF with jieba": lambda _: TfidfVectorizer(
            tokenizer=jieba.lcut, token_pattern=None
        ),
        '`SmoothedTfidf(tokenizer="jieba")`': lambda _: tfidf(tokenizer="jieba"),
        "`OneHot()`": lambda _: textrep.OneHot(),
        "`OneHot`, first 20 positions": lambda _: textrep.OneHot(
            layout="position", max_length=20, max_features=20_000
        ),
        "`BagOfWords()`": lambda _: textrep.BagOfWords(),
        "`NGramVectorizer()`": lambda _: textrep.NGramVectorizer(),
        "`SmoothedTfidf()`": lambda _: tfidf(),
        "`SmoothedTfidf(sublinear_tf=True)`": lambda _: tfidf(sublinear_tf=True),
        "`SmoothedTfidf`, word 1–2-grams": lambda _: tfidf(ngram_range=(1, 2)),
        "`SmoothedTfidf`, character 1–2-grams": lambda _: tfidf(
            analyzer="char", ngram_range=(1, 2)
        ),
        "`BM25()`": lambda _: textrep.BM25(),
        "`SmoothedTfidf`, then `TruncatedSVD(100)`": lambda _: make_pipeline(
            tfidf(), TruncatedSVD(100, **SEEDED)
        ),
        "`Word2Vec()`": lambda _: textrep.Word2Vec(**SEEDED),
        '`Word2Vec("cbow")`': lambda _: textrep.Word2Vec("cbow", **SEEDED),
        "`GloVe()`": lambda _: textrep.GloVe(**SEEDED),
        "`PretrainedVectors`, from other text": lambda language: (
            textrep.PretrainedVectors(pretrained_vectors(folder, language))
        ),
        "`SequenceIndexer(max_length=100)`": lambda _: textrep.SequenceIndexer(
            max_length=100, sparse_output=False
        ),
        "`NGramLanguageModel()`": lambda _: textrep.NGramLanguageModel(),
    }


def on_samples():
    return {
        "`SmoothedTfidf()`": lambda _: textrep.SmoothedTfidf(),
        "`BertEncoder`": lambda language: textrep.BertEncoder(
            BERT_MODELS[language], normalize=False, max_length=256, long_text="truncate"
        ).fit(),
    }


def evaluate(transformer, training, testing):
    """Give the accuracy, and the seconds that the representation took."""
    (train, train_labels), (test, test_labels) = training, testing
    seconds, (train, test) = timed(
        lambda: (
            transformer.fit_transform(train, train_labels),
            transformer.transform(test),
        )
    )
    steps = [] if sparse.issparse(train) else [StandardScaler()]
    classifier = make_pipeline(*steps, Normalizer(), LinearSVC(**SEEDED))
    with warnings.catch_warnings(action="error", category=ConvergenceWarning):
        classifier.fit(train, train_labels)
    return classifier.score(test, test_labels), seconds


def compare(arguments, title, representations, size=None):
    print_header(title, *SETS, "Time")
    for name, build in representations.items():
        if not arguments.wants(f"{title} {name}"):
            continue
        results = [
            evaluate(
                build(corpus[:2]), *read_split(arguments.data, corpus, field, size)
            )
            for corpus, field in SETS.values()
        ]
        scores, seconds = zip(*results, strict=True)
        print_row(name, *(f"{score:.3f}" for score in scores), f"{sum(seconds):.1f} s")


def with_svm(build):
    def score(language, training, testing):
        model = make_pipeline(build(language), LinearSVC(dual=True, tol=1e-2, **SEEDED))
        return model.fit(*training).score(*testing)

    return score


def with_fasttext(language, training, testing):
    return FastText().fit(*training).score(*testing)


def compare_with_the_union(arguments):
    print_header("Against the peers", *UNION_SETS, "Mean")
    for name, score in {
        "`TextVectorizer()`": with_svm(lambda _: textrep.TextVectorizer()),
        "scikit-learn's union": with_svm(sklearn_union),
        "fastText": with_fasttext,
        "`SmoothedTfidf()`": with_svm(lambda _: textrep.SmoothedTfidf()),
    }.items():
        if arguments.wants(f"peers {name}"):
            scores = [
                score(corpus[:2], *read_split(arguments.data, corpus, field, size))
                for corpus, field, size in UNION_SETS.values()
            ]
            print_row(name, *(f"{s:.3f}" for s in [*scores, sum(scores) / len(scores)]))


def compare_on_pairs(arguments):
    if not arguments.wants("pairs"):
        return
    records = list(corpora.read_records(arguments.data, "zh_lcqmc_pairs"))
    X = np.array([(r["first"], r["second"]) for r in records], object)
    y, n = [r["label"] for r in records], len(records) * 4 // 5
    each = [(textrep.TextVectorizer(), column) for column in (0, 1)]
    print_header("Pairs", "Area under the ROC curve")
    for name, step in {
        "`PairVectorizer()`": textrep.PairVectorizer(),
        "A `TextVectorizer` for each side": make_column_transformer(*each),
    }.items():
        model = make_pipeline(step, LogisticRegression()).fit(X[:n], y[:n])
        print_row(name, f"{roc_auc_score(y[n:], model.decision_function(X[n:])):.3f}")


def main():
    arguments = parse_arguments(__doc__)
    print_environment("scikit-learn", "jieba")
    jieba.initialize()
    compare_with_the_union(arguments)
    compare_on_pairs(arguments)
    few_labels.compare_learning(arguments)
    few_labels.compare_dense_rows(arguments)
    few_labels.compare_costs(arguments)
    compare(arguments, "Whole sets", on_whole_sets(arguments.data))
    compare(arguments, f"First {BERT_SAMPLE:,} documents", on_samples(), BERT_SAMPLE)


if __name__ == "__main__":
    main()

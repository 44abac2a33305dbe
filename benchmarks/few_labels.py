"""What unlabelled text adds. A part of accuracy.py."""

import pickle
from functools import cache, partial

import corpora
import numpy as np
import pandas as pd
from harness import in_new_process, peak_above_now, print_header, print_row, race, ratio
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import normalized_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer
from sklearn.svm import LinearSVC

import sklearn_textrep as textrep
from sklearn_textrep import HybridVectorizer, LsaVectorizer, TextVectorizer

SETS = {
    "Titles": ("zh_thucnews_titles", "label", 12_500),
    "Shopping": ("zh_shopping", "sentiment", 12_500),
    "Newsgroups": ("en_20newsgroups", "label", 4000),
    "Sentences": ("en_sentence_polarity", "label", 12_500),
    "Banking": ("en_banking77", "label", 12_500),
}
TOPICS = ["Titles", "Newsgroups", "Banking"]
SENTENCE_MODELS = {
    "zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "en": "sentence-transformers/all-MiniLM-L6-v2",
}
N_LABELS = 50, 200, 1000, 5000
read_split = cache(corpora.split)


def tfidf_svd():
    tfidf = textrep.SmoothedTfidf(sublinear_tf=True)
    return make_pipeline(tfidf, TruncatedSVD(100, random_state=0), Normalizer())


def string_encoder():
    from skrub import StringEncoder

    column = FunctionTransformer(partial(pd.Series, name="text"))
    return make_pipeline(column, StringEncoder(100, random_state=0), Normalizer())


ENCODERS = {
    "`LsaVectorizer`": LsaVectorizer,
    "TF-IDF with SVD": tfidf_svd,
    "skrub's `StringEncoder`": string_encoder,
    "`Word2Vec`": partial(textrep.Word2Vec, random_state=0),
}


@cache
def encoder(folder, heading, name):
    """Give an encoder that has seen all the training texts, and none of the labels."""
    corpus = SETS[heading][0]
    if name not in ENCODERS:
        return textrep.SentenceEncoder(SENTENCE_MODELS[corpus[:2]], cache=True).fit()
    return ENCODERS[name]().fit(read_split(folder, *SETS[heading])[0][0])


def accuracy(folder, heading, vectorizer, n_labels=None):
    (texts, labels), testing = read_split(folder, *SETS[heading])
    model = make_pipeline(vectorizer, LinearSVC(dual=True, tol=1e-2, random_state=0))
    return model.fit(texts[:n_labels], labels[:n_labels]).score(*testing)


def print_scores(name, scores):
    print_row(name, *(f"{score:.3f}" for score in [*scores, np.mean(scores)]))
    return np.mean(scores)


def compare_learning(arguments):
    def beside_terms(name):
        return lambda heading: HybridVectorizer(encoder(arguments.data, heading, name))

    def alone(name):
        return lambda heading: FrozenEstimator(encoder(arguments.data, heading, name))

    rows = {
        "`TextVectorizer()`": lambda _: TextVectorizer(),
        **{f"With {name}": beside_terms(name) for name in ENCODERS},
        "With `LsaVectorizer`, no other text": lambda _: HybridVectorizer(
            LsaVectorizer()
        ),
        "With a sentence model": beside_terms("sentence"),
        "A sentence model alone": alone("sentence"),
    }
    curves = {}
    for n_labels in N_LABELS:
        print_header(f"{n_labels:,} labels", *SETS, "Mean")
        for name, build in rows.items():
            is_too_slow = "sentence" in name and n_labels > 1000
            if arguments.wants(f"few labels {name}") and not is_too_slow:
                scores = [accuracy(arguments.data, s, build(s), n_labels) for s in SETS]
                curves.setdefault(name, {})[n_labels] = print_scores(name, scores)
    if arguments.chart and curves:
        draw(curves, arguments.chart)


def draw(curves, path):
    from matplotlib.figure import Figure

    ax = Figure(figsize=(7, 4), layout="constrained").subplots()
    shown = ("a sentence model", "`LsaVectorizer`", "TF-IDF with SVD")
    names = [*(f"With {name}" for name in shown), "`TextVectorizer()`"]
    for name, marker in zip(names, "^osx", strict=True):
        if name in curves:
            points = zip(*curves[name].items(), strict=True)
            ax.plot(*points, marker=marker, label=name.replace("`", ""))
    ax.set(xscale="log", xlabel="labelled texts", ylabel="mean accuracy on five sets")
    ax.set_xticks(N_LABELS, [f"{n:,}" for n in N_LABELS])
    ax.minorticks_off()
    ax.legend()
    ax.figure.savefig(path, dpi=100)


def compare_dense_rows(arguments):
    names = [name for name in ENCODERS if arguments.wants(f"few labels dense {name}")]
    print_header("Dense rows alone, all labels", *SETS, "Mean")
    for name in names:
        frozen = {s: FrozenEstimator(encoder(arguments.data, s, name)) for s in SETS}
        print_scores(name, [accuracy(arguments.data, s, frozen[s]) for s in SETS])
    print_header("k-means, NMI", *TOPICS, "Mean")
    for name in names:
        scores = []
        for heading in TOPICS:
            texts, labels = read_split(arguments.data, *SETS[heading])[0]
            rows = Normalizer().transform(
                encoder(arguments.data, heading, name).transform(texts)
            )
            clusters = KMeans(len(set(labels)), random_state=0).fit_predict(rows)
            scores.append(normalized_mutual_info_score(labels, clusters))
        print_scores(name, scores)


def peak_of_a_fit(texts):
    LsaVectorizer().fit(texts[:500])  # Loads the dictionary.
    return peak_above_now(lambda: LsaVectorizer().fit(texts))


def compare_costs(arguments):
    if not arguments.wants("fit of LsaVectorizer"):
        return
    corpus_of = {s: read_split(arguments.data, *SETS[s])[0][0] for s in SETS}
    for name, size in ("zh_shopping", 60_000), ("en_20newsgroups", 18_000):
        texts = corpora.read_texts(arguments.data, name)
        corpus_of |= {f"{n:,} of {name}": texts[:n] for n in (size // 10, size)}
    print_header("Fit of `LsaVectorizer`", "Seconds", "Times as fast", "Peak", "Saved")
    for heading, texts in corpus_of.items():
        ours = LsaVectorizer()
        theirs = make_pipeline(TfidfVectorizer(), TruncatedSVD(100))
        runs = {"theirs": partial(theirs.fit, texts), "ours": partial(ours.fit, texts)}
        seconds = race(runs, arguments.rounds)
        print_row(
            heading,
            f"{np.median(seconds['ours']):.1f}",
            f"{ratio(*seconds.values()):.1f}×",
            f"{in_new_process(peak_of_a_fit, texts):,.0f} MB",
            f"{len(pickle.dumps(ours)) / 1e6:.0f} MB",
        )

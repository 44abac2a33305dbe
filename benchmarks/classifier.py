"""TextClassifier beside pipelines and fastText: whole fits, on one thread."""

import pickle
import tempfile
from functools import partial
from pathlib import Path

import corpora
import numpy as np
from harness import (
    duration,
    parse_arguments,
    peak_above_now,
    print_environment,
    print_header,
    print_row,
    race,
    ratio,
    timed,
)
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits
from union import cut_by_jieba, sklearn_union

import sklearn_textrep as textrep
from sklearn_textrep import TextClassifier, TextVectorizer

SETS = {
    "Titles": ("zh_thucnews_titles", "label"),
    "Shopping": ("zh_shopping", "sentiment"),
    "Banking": ("en_banking77", "label"),
    "Newsgroups": ("en_20newsgroups", "label"),
}
svm = partial(LinearSVC, random_state=0)


class FastText(ClassifierMixin, BaseEstimator):
    """Its defaults barely learn from so little text, so this has its tutorial's."""

    def fit(self, texts, labels):
        import fasttext

        self.classes_, numbers = np.unique(labels, return_inverse=True)
        lines = map("__label__{} {}\n".format, numbers, self.cut(texts))
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "train.txt").write_text("".join(lines), "utf-8")
            self.model_ = fasttext.train_supervised(
                str(path), lr=1.0, epoch=25, wordNgrams=2, thread=1, verbose=0
            )
        return self

    def predict(self, texts):
        found, _ = self.model_.predict(self.cut(texts))
        return self.classes_[[int(best.removeprefix("__label__")) for (best,) in found]]

    def cut(self, texts):
        words = textrep.BagOfWords(tokenizer=textrep.Tokenizer(keep_symbols=True))
        return list(map(" ".join, map(words.build_analyzer(), texts)))


def models(language):
    calibrated = CalibratedClassifierCV(svm(), ensemble=False)
    return {
        "`TextClassifier()`": TextClassifier(),
        "`TextVectorizer`, `LinearSVC`": make_pipeline(TextVectorizer(), svm()),
        "The same, calibrated": make_pipeline(TextVectorizer(), calibrated),
        "scikit-learn's union, `LinearSVC`": make_pipeline(
            sklearn_union(language), svm()
        ),
        "fastText": FastText(),
    }


def fit_and_score(model, training, testing):
    """Give the seconds, and the other cells of the table."""
    seconds = []
    peak = peak_above_now(
        lambda: seconds.append(timed(lambda: model.fit(*training))[0])
    )
    loss = size = ""
    if hasattr(model, "predict_proba"):
        chances = model.predict_proba(testing[0])
        loss = f"{log_loss(testing[1], chances, labels=model.classes_):.3f}"
    if not isinstance(model, FastText):
        size = f"{len(pickle.dumps(model)) / 1e6:.0f} MB"
    return seconds[0], [f"{model.score(*testing):.3f}", loss, f"{peak:,.0f} MB", size]


def whole_fits(heading, language, training, testing, rounds):
    seconds, cells = {}, {}
    for _ in range(rounds):
        unfitted = models(language)
        for name in list(unfitted):
            elapsed, cells[name] = fit_and_score(unfitted.pop(name), training, testing)
            seconds.setdefault(name, []).append(elapsed)
    columns = "Fit", "Ratio", "Accuracy", "Log loss", "Peak memory", "Saved"
    print_header(heading, *columns)
    ours = seconds["`TextClassifier()`"]
    for name, times in seconds.items():
        print_row(name, duration(times), f"{ratio(times, ours):.1f}×", *cells[name])


def with_few_labels(language, training, testing):
    """Give the accuracies with 200 labels, among up to 10,000 texts."""
    texts, labels = training[0][:10_000], training[1][:200]
    ours = TextClassifier().fit(texts, labels + [None] * (len(texts) - 200))
    peer = make_pipeline(textrep.HybridVectorizer(ours.encoder_), svm())
    return ours.score(*testing), peer.fit(texts[:200], labels).score(*testing)


def on_one_text(language, training, testing):
    """Give the ratio for `predict_proba`, with both fitted on 3,000 texts."""
    words = (
        {"tokenizer": cut_by_jieba, "token_pattern": None} if language == "zh" else {}
    )
    peer = make_pipeline(TfidfVectorizer(**words), LogisticRegression())
    short = [[text[:60]] for text in testing[0][:300]]
    fitted = (
        m.fit(*(part[:3000] for part in training)) for m in (peer, TextClassifier())
    )
    runs = {m: lambda m=m: list(map(m.predict_proba, short)) for m in fitted}
    return ratio(*race(runs, 5).values())


def at_ten_times_the_texts(language, training, testing):
    tenth = [part[: len(part) // 10] for part in training]
    runs = [partial(TextClassifier().fit, *data) for data in (training, tenth)]
    return ratio(*race(dict(enumerate(runs)), 1).values())


def main():
    arguments = parse_arguments(__doc__, rounds=1)
    print_environment("scikit-learn", "fasttext")
    for first_use in (TextVectorizer().build_analyzer(), cut_by_jieba):
        first_use("载入词典")
    others = {}
    for heading, (name, field) in SETS.items():
        data = name[:2], *corpora.split(arguments.data, name, field)
        if arguments.wants(f"fit {heading}"):
            whole_fits(heading, *data, arguments.rounds)
        if arguments.wants(f"others {heading}"):
            others[heading] = [
                *(f"{score:.3f}" for score in with_few_labels(*data)),
                f"{on_one_text(*data):.1f}×",
                f"{at_ten_times_the_texts(*data):.1f}×",
            ]
    rows = [
        "Accuracy with 200 labels",
        "The same for `HybridVectorizer`, `LinearSVC`",
        "`predict_proba` of one text, against TF-IDF with `LogisticRegression`",
        "Our time for all the texts, over that for a tenth",
    ]
    print_header("", *others)
    for row in zip(rows, *others.values(), strict=True):
        print_row(*row)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

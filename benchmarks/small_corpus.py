"""Word vectors from a small corpus, with and without subwords, beside gensim's."""

from functools import partial

import corpora
import numpy as np
from gensim.models import FastText
from harness import (
    duration,
    parse_arguments,
    print_environment,
    print_header,
    print_row,
    timed,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC

from sklearn_textrep import BagOfWords, GloVe, Word2Vec


def ours(documents, cls=Word2Vec, **settings):
    return cls(random_state=0, **settings).fit(documents).transform


def gensim(documents):
    settings = {"sg": 1, "min_n": 1, "max_n": 3, "min_count": 1, "epochs": 30}
    vectors = FastText(documents, workers=1, **settings).wv
    return lambda rows: np.array([vectors[row or [" "]].mean(axis=0) for row in rows])


def main():
    arguments = parse_arguments(__doc__)
    print_environment("gensim")
    cut = BagOfWords().build_analyzer()
    (train, train_labels), (test, test_labels) = (
        (list(map(cut, texts)), labels)
        for texts, labels in corpora.split(arguments.data, "zh_thucnews_titles")
    )
    subwords = partial(ours, subword_range=(1, 3))
    print_header("Vectors from 16,000 titles", "Accuracy", "Time")
    for name, fit in {
        "gensim FastText, subwords 1–3, `min_count=1`, 30 epochs": gensim,
        "`subword_range=(1, 3), min_count=1, epochs=30`": partial(
            subwords, min_count=1, epochs=30
        ),
        "`subword_range=(1, 3)`": subwords,
        "`Word2Vec()`": ours,
        "`min_count=5, epochs=5`, as gensim's defaults": partial(
            ours, min_count=5, epochs=5
        ),
        "`GloVe()`": partial(ours, cls=GloVe),
    }.items():
        if arguments.wants(name):
            seconds, encode = timed(partial(fit, train))
            model = make_pipeline(
                StandardScaler(), Normalizer(), LinearSVC(random_state=0)
            )
            score = model.fit(encode(train), train_labels).score(
                encode(test), test_labels
            )
            print_row(name, f"{score:.3f}", duration([seconds]))


if __name__ == "__main__":
    main()

"""Fit and save every estimator in a folder: `python tests/save_models.py FOLDER`.

Run it once for each new format version, into tests/saved/vN, and keep the result.
Use the oldest supported NumPy: later ones read its pickles, but not the reverse.
"""

import json
import os
import pickle
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))

from estimators import CASES, build, outcome
from support import REVIEWS

import sklearn_textrep as textrep

UNSEEN = ["面条很香 good soup", None, "the whale 太差了"]
# They name files of weights, which are not in a saved model.
WITH_WEIGHTS = ("bert", "sentence", "elmo", "pretrained_file")


def fit_all(folder):
    models = {name: build(name, folder) for name in CASES if name not in WITH_WEIGHTS}
    (folder / "dictionary.txt").write_text("面条 9\n很香 5\n太差 3\n", encoding="utf-8")
    (folder / "vocab.txt").write_text(
        "[PAD]\n[UNK]\ngood\nso\n##up\n面\n", encoding="utf-8"
    )
    models |= {
        "dictionary": textrep.BagOfWords(
            tokenizer=textrep.Tokenizer(dictionary=folder / "dictionary.txt"),
            stop_words={"the", "and", "was", "i", "use"},
        ),
        "wordpiece": textrep.SequenceIndexer(
            analyzer="wordpiece", vocabulary=folder / "vocab.txt"
        ),
        "dense_search": textrep.SearchIndex(textrep.SmoothedTfidf(sparse_output=False)),
        "hybrid": textrep.SearchIndex([textrep.BM25(), textrep.OneHot()]),
        "jieba_keywords": textrep.KeywordExtractor(method="tfidf", idf="jieba"),
    }
    for model in models.values():
        model.fit(REVIEWS)
    models["partial"] = textrep.SmoothedTfidf(min_df=2).partial_fit(REVIEWS)
    return models


if __name__ == "__main__":
    os.makedirs(sys.argv[1], exist_ok=True)
    os.chdir(sys.argv[1])
    models = fit_all(Path())
    for path in Path().glob("*.txt"):
        path.unlink()
    Path("models.pickle").write_bytes(pickle.dumps(models, protocol=4))
    expected = {name: outcome(model, UNSEEN) for name, model in models.items()}
    Path("expected.json").write_text(json.dumps(expected) + "\n")

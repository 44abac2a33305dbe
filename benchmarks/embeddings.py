"""Word2Vec and GloVe beside gensim: speed, quality and memory."""

import logging
import random
import re
from functools import partial

import corpora
import gensim
import jieba
from harness import (
    duration,
    in_new_process,
    memory_status,
    parse_arguments,
    print_environment,
    print_header,
    print_row,
    ratio,
    timed,
)

from sklearn_textrep import GloVe, Word2Vec, WordVectors

jieba.setLogLevel(logging.ERROR)
THREADS = 2
ENGLISH = "en_gcide", "en_brown", "en_20newsgroups", "en_movie_reviews"


def read_corpus(folder, names):
    texts = [text for name in names for text in corpora.read_texts(folder, name)]
    random.Random(0).shuffle(texts)
    return texts


def train_ours(model, documents):
    return model.set_params(n_jobs=THREADS, random_state=0).fit(documents).vectors_


def train_gensim(skipgram, sentences):
    vectors = gensim.models.Word2Vec(sentences, sg=skipgram, workers=THREADS).wv
    return WordVectors(vectors.index_to_key, vectors.vectors)


def english_run(folder, train):
    """Both sides get the same tokens, ready cut, and only training is timed."""
    words = {}
    sentences = [
        [words.setdefault(word, word) for word in re.findall(r"\w+", text.lower())]
        for text in read_corpus(folder, ENGLISH)
    ]
    seconds, vectors = timed(lambda: train(sentences))
    peak = memory_status("VmHWM")
    similarity = vectors.evaluate_similarity(folder / "en_wordsim353.tsv")
    questions = folder / "en_questions-words.txt"
    analogies = vectors.evaluate_analogies(questions, max_words=30_000)
    return seconds, similarity.score, analogies.score, peak


def compare_english(arguments):
    trainers = {
        "gensim CBOW": partial(train_gensim, False),
        "Word2Vec CBOW": partial(train_ours, Word2Vec("cbow")),
        "gensim skip-gram": partial(train_gensim, True),
        "Word2Vec skip-gram": partial(train_ours, Word2Vec("skipgram")),
        "GloVe": partial(train_ours, GloVe()),
    }
    runs = {name: [] for name in trainers if arguments.wants(name)}
    for _ in range(arguments.rounds):
        for name, results in runs.items():
            results.append(in_new_process(english_run, arguments.data, trainers[name]))
    print_header("Model", "Time", "Speed", "WordSim-353", "Analogies", "Process peak")
    for name, results in runs.items():
        seconds, similarity, analogies, peak = zip(*results, strict=True)
        peer = runs.get(
            "gensim CBOW" if "CBOW" in name else "gensim skip-gram", results
        )
        speed = f"{ratio([run[0] for run in peer], seconds):.1f}×"
        scores = (
            f"{sum(values) / len(values):.3f}" for values in (similarity, analogies)
        )
        print_row(name, duration(seconds), speed, *scores, f"{max(peak):.0f} MB")


def compare_chinese(arguments):
    texts = read_corpus(arguments.data, ["zh_fudan", "zh_shopping"])

    def with_jieba():
        cut = (jieba.lcut(text.lower()) for text in texts)
        words = [[word for word in tokens if re.search(r"\w", word)] for tokens in cut]
        return train_gensim(True, words)

    print_header("Skip-gram from raw Chinese", "Time", "wordsim-240", "Pairs known")
    for name, train in {
        "gensim with jieba": with_jieba,
        "Word2Vec": partial(train_ours, Word2Vec(), texts),
    }.items():
        seconds, vectors = timed(train)
        result = vectors.evaluate_similarity(arguments.data / "zh_wordsim240.txt")
        print_row(name, duration([seconds]), f"{result.score:.3f}", result.n_used)
    print_header("Word", "Nearest")
    for word in ("酒店", "苹果", "经济", "足球"):
        print_row(word, " ".join(other for other, _ in vectors.most_similar(word, 6)))


def main():
    arguments = parse_arguments(__doc__, rounds=1)
    print_environment("gensim")
    compare_english(arguments)
    if arguments.wants("Chinese"):
        compare_chinese(arguments)


if __name__ == "__main__":
    main()

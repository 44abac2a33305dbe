"""How many words that are hidden from the dictionary come back, and at what cost."""

import math
import random
import re
import statistics
import time
from collections import Counter, defaultdict
from functools import partial

import corpora
from gensim.models.phrases import Phrases
from harness import (
    in_new_process,
    parse_arguments,
    peak_above_now,
    print_environment,
    print_header,
    print_row,
)

from sklearn_textrep import Tokenizer, find_new_words
from sklearn_textrep.words import jieba_data

K = 1000
# Each corpus, and how many of its documents to read.
CORPORA = {
    "zh_shopping": None,
    "zh_thucnews_titles": None,
    "zh_fudan": 300,
    "zh_hant_drcd": None,
}
is_chinese = re.compile("[\u4e00-\u9fd5]+").fullmatch
simplified = Tokenizer("whitespace", script="simplified")


def hide_words(texts, seed):
    """Choose 125 short and 125 long content words. Also give the other words."""
    lines = jieba_data.read_bytes(jieba_data.DICTIONARY).decode().splitlines()
    entries = [line.split() for line in lines]
    rows = Tokenizer(hmm=False, script="simplified").transform(set(texts))
    n_documents = Counter(word for row in rows for word in set(row))
    words = sorted(
        {w for w, _, tag in entries if tag[0] in "nva" and n_documents[w] >= 10}
    )
    hidden, rng = set(), random.Random(f"hidden {seed}")
    for sizes in (range(2, 3), range(3, 9)):
        pool = [word for word in words if len(word) in sizes and is_chinese(word)]
        hidden.update(rng.sample(pool, min(125, len(pool))))
    return dict.fromkeys(sorted(hidden), 0), {entry[0] for entry in entries} - hidden


def clauses(texts, hidden):
    """Give the peers the same tokens: stretches of Chinese, cut with no HMM."""
    stretches = (
        stretch
        for text in dict.fromkeys(texts)
        for stretch in re.findall("[\u4e00-\u9fd5]+", text)
    )
    tokenizer = Tokenizer(user_words=hidden, hmm=False, script="simplified")
    return tokenizer.transform(stretches)


def best(scores, known):
    ranked = sorted(scores, key=lambda word: (-scores[word], word))
    return [word for word in ranked if word not in known][:K]


def ours(texts, hidden, known):
    found = find_new_words(texts, K, Tokenizer(user_words=hidden))
    return [simplified(word)[0] for word, _ in found]


def pmi_with_entropy(texts, hidden, known):
    """Score a run by its PMI at the weakest split, times the lower entropy."""
    rows = clauses(texts, hidden)

    tokens = tuple(token for row in rows for token in ("", *row, ""))
    places = [at for at, token in enumerate(tokens) if token]
    counts, total, sides = Counter(), len(places), defaultdict(lambda: ([], []))
    for n in range(1, 6):
        places = [at for at in places if tokens[at + n - 1]]
        counts.update(tokens[at : at + n] for at in places)
        places = [at for at in places if counts[tokens[at : at + n]] >= 5]
        for at in places if n > 1 else ():
            left, right = sides[tokens[at : at + n]]
            left.append(tokens[at - 1])
            right.append(tokens[at + n])
    scores = {}
    for run, both in sides.items():
        n = counts[run]
        apart = max(counts[run[:i]] * counts[run[i:]] for i in range(1, len(run)))
        # Each break counts as a new neighbour.
        times = [Counter(filter(None, side)).values() for side in both]
        repeats = max(sum(t * math.log(t) for t in side) for side in times)
        if len(word := "".join(run)) <= 8:
            scores[word] = math.log(n * total / apart) * (math.log(n) - repeats / n)
    return best(scores, known)


def gensim_phrases(texts, hidden, known):
    """Make two passes with normalised PMI, so that a phrase may have four tokens."""
    rows, scores = clauses(texts, hidden), {}
    model = None
    for _ in range(2):
        rows = list(model.freeze()[rows]) if model else rows
        model = Phrases(rows, min_count=5, threshold=0.3, scoring="npmi")
        for phrase, score in model.export_phrases().items():
            scores.setdefault(phrase.replace("_", ""), score)
    return best(scores, known)


def cpu_time(function):
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def cost(folder, copies):
    """Give the CPU time and the peak of a first call, which loads the dictionary."""
    texts = corpora.read_texts(folder, "zh_shopping")
    # A number keeps each copy from being dropped as a duplicate.
    documents = (f"{copy} {text}" for copy in range(copies) for text in texts)
    return cpu_time(partial(peak_above_now, partial(find_new_words, documents, K)))


def compare(name, texts, rounds):
    methods = {
        "find_new_words": ours,
        "PMI with entropy": pmi_with_entropy,
        "gensim's Phrases": gensim_phrases,
    }
    results = defaultdict(list)
    for seed in range(rounds):
        hidden, known = hide_words(texts, seed)
        for who, method in methods.items():
            seconds, found = cpu_time(partial(method, texts, hidden, known))
            results[who].append((len(hidden.keys() & found) / len(hidden), seconds))
    for who, pairs in results.items():
        recall, seconds = map(statistics.mean, zip(*pairs, strict=True))
        print_row(name, len(hidden), who, f"{recall:.2f}", f"{seconds:.1f} s")


def main():
    arguments = parse_arguments(__doc__, rounds=1)
    print_environment("numpy", "gensim")
    print_header("Corpus", "Hidden", "Method", f"Recall at {K:,}", "CPU time")
    for name in filter(arguments.wants, CORPORA):
        compare(
            name,
            corpora.read_texts(arguments.data, name)[: CORPORA[name]],
            arguments.rounds,
        )
    if arguments.wants("cost"):
        print_header("Copies of zh_shopping", "CPU time", "Peak")
        for copies in (1, 10):
            seconds, peak = in_new_process(cost, arguments.data, copies)
            print_row(copies, f"{seconds:.1f} s", f"{peak:,.0f} MB")


if __name__ == "__main__":
    main()

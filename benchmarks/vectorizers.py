"""SmoothedTfidf and the other discrete transformers beside their peers."""

import compileall
import logging
import os
import random
import subprocess
import sys
import time
from functools import cache, partial
from typing import NamedTuple

os.environ["POLARS_MAX_THREADS"] = "1"

import corpora
import jieba
import numpy as np
import polars as pl
import rjieba
from harness import (
    duration,
    in_new_process,
    parse_arguments,
    peak_above_now,
    print_environment,
    print_header,
    print_row,
    race,
    ratio,
)
from scipy import sparse
from sklearn.feature_extraction.text import (
    CountVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)

import sklearn_textrep
from sklearn_textrep import (
    OneHot,
    SequenceIndexer,
    SmoothedTfidf,
    TextVectorizer,
    Tokenizer,
)

jieba.setLogLevel(logging.ERROR)
read = cache(corpora.read_texts)
ZH, EN = "zh_shopping", "en_20newsgroups"
SKLEARN = {"tokenizer": "sklearn"}
# The last is not a run of one character class, so it stays with re.
PATTERNS = [r"(?u)\b\w+\b", r"\b\w{1,}\b", "[a-zA-Z]{3,}", r"\S+", r"\w+(?:'\w+)?"]
BIGRAM_CORPORA = ["en_movie_reviews", "en_sentence_polarity", "en_banking77", ZH]


def with_tokenizer(tokenizer, **settings):
    return TfidfVectorizer(tokenizer=tokenizer, token_pattern=None, **settings)


def with_jieba():
    return with_tokenizer(jieba.lcut)  # A function, as jieba.lcut cannot be pickled.


class PolarsTfidf:
    """English words counted by a group-by, with scikit-learn's result."""

    def fit_transform(self, documents):
        terms = pl.col("text").str.to_lowercase().str.extract_all(r"\b\w\w+\b")
        counts = (
            pl.LazyFrame({"text": documents})
            .select(term=terms)
            .with_row_index("row")
            .explode("term")
            .drop_nulls()
            .group_by("row", "term")
            .len()
            .collect()
        )
        vocabulary = counts["term"].unique().sort()
        columns = counts["term"].cast(pl.Enum(vocabulary)).to_physical()
        matrix = sparse.csr_matrix(
            (counts["len"].to_numpy(), (counts["row"].to_numpy(), columns.to_numpy())),
            shape=(len(documents), len(vocabulary)),
            dtype=float,
        )
        return TfidfTransformer().fit_transform(matrix)


# Each of these gives the call to measure.


def fitting(make, documents):
    return lambda: make().fit_transform(documents)


def transforming(make, documents):
    return partial(make().fit(documents).transform, documents)


def fitting_and_reading_vocabulary(make, documents):
    def work():
        vectorizer = make()
        matrix = vectorizer.fit_transform(documents)
        assert len(vectorizer.vocabulary_) == matrix.shape[1]
        return matrix

    return work


class Case(NamedTuple):
    corpus: str
    ours: dict
    peers: dict
    work: object = fitting


def same_settings(corpus, **settings):
    ours = settings if "analyzer" in settings else SKLEARN | settings
    if "token_pattern" in settings or "tokenizer" in settings:
        ours = settings
    if "tokenizer" in settings:
        settings = settings | {"token_pattern": None}
    return Case(
        corpus,
        {"": partial(SmoothedTfidf, **ours)},
        {"scikit-learn": partial(TfidfVectorizer, **settings)},
    )


def identity(tokens):
    return tokens


def make_cases(folder):
    common_words = list(
        CountVectorizer(max_features=20_000).fit(read(folder, EN)[:2000]).vocabulary_
    )
    bigrams = same_settings(EN, ngram_range=(1, 2))
    subwords = same_settings(EN, analyzer="char_wb", ngram_range=(2, 5))
    return {
        "Chinese words": Case(
            ZH,
            {"jieba": partial(SmoothedTfidf, tokenizer="jieba"), "auto": SmoothedTfidf},
            {
                "scikit-learn + jieba": with_jieba,
                "scikit-learn + rjieba": partial(with_tokenizer, rjieba.cut),
            },
        ),
        "English words": Case(
            EN,
            {"sklearn": partial(SmoothedTfidf, **SKLEARN), "auto": SmoothedTfidf},
            {"scikit-learn": TfidfVectorizer, "polars": PolarsTfidf},
        ),
        "English word 1–2-grams": bigrams,
        "Chinese character 1–3-grams": same_settings(
            ZH, analyzer="char", ngram_range=(1, 3)
        ),
        "English char_wb 2–5-grams": subwords,
        "English char_wb 2–5-grams, transform": subwords._replace(work=transforming),
        "English word 1–2-grams, then vocabulary_": bigrams._replace(
            work=fitting_and_reading_vocabulary
        ),
        "Stop words and pruning": same_settings(
            EN, stop_words="english", min_df=3, max_features=20_000
        ),
        "Fixed vocabulary": same_settings(EN, vocabulary=common_words),
        **{f"Pattern `{p}`": same_settings(EN, token_pattern=p) for p in PATTERNS},
        "Callable tokenizer": same_settings(EN, tokenizer=str.split),
        "Token lists": Case(
            "tokens",
            {"": partial(SmoothedTfidf, lowercase=False)},
            {"scikit-learn": partial(TfidfVectorizer, analyzer=identity)},
        ),
        "OneHot": Case(
            EN,
            {"": partial(OneHot, **SKLEARN)},
            {"scikit-learn": partial(CountVectorizer, binary=True)},
        ),
    }


def documents_of(folder, corpus):
    if corpus == "tokens":
        return [text.split() for text in read(folder, EN)]
    return read(folder, corpus)


def assert_equal(ours, theirs):
    assert ours.shape == theirs.shape
    assert ours.nnz == theirs.nnz
    assert abs(ours - theirs).max() <= 1e-12


def check_case(case, documents, results):
    """Our first variant must equal the first peer. "auto" has its own tokens."""
    first = results[next(iter(case.ours))]
    assert_equal(first, results[next(iter(case.peers))])
    ours, theirs = (next(iter(makers.values())) for makers in (case.ours, case.peers))
    assert (
        ours().fit(documents[:500]).vocabulary_
        == theirs().fit(documents[:500]).vocabulary_
    )
    if "auto" in results:
        tokens = Tokenizer().transform(documents)
        lower = TfidfVectorizer(analyzer=lambda words: [w.lower() for w in words])
        assert_equal(results["auto"], lower.fit_transform(tokens))
    # Rust's segmenter and its \w differ from Python's on a few documents.
    for name in list(case.peers)[1:]:
        assert abs(results[name].nnz / first.nnz - 1) < 0.005


def compare_speed(cases, arguments):
    print_header("Case", "Peer", "Peer's time", "Ours", "Ratio")
    ratios = {}
    for name, case in cases.items():
        if not arguments.wants(name):
            continue
        documents = documents_of(arguments.data, case.corpus)
        makers = case.ours | case.peers
        for make in makers.values():
            make().fit_transform(documents[:200])  # Loads the dictionaries.
        runs = {who: case.work(make, documents) for who, make in makers.items()}
        seconds = race(runs, arguments.rounds, partial(check_case, case, documents))
        for peer in case.peers:
            for ours in case.ours:
                label = f'{name}, "{ours}"' if ours else name
                ratios[label, peer] = times = ratio(seconds[peer], seconds[ours])
                cells = duration(seconds[peer]), duration(seconds[ours])
                print_row(label, peer, *cells, f"{times:.1f}×")
    return ratios


def compare_one_document(arguments):
    print_header("One short document", "scikit-learn", "Ours", "Ratio")
    for label, corpus, length, ours, theirs in [
        ("English", EN, 200, SmoothedTfidf(**SKLEARN), TfidfVectorizer()),
        (
            "Chinese",
            ZH,
            60,
            SmoothedTfidf(tokenizer="jieba"),
            with_jieba(),
        ),
    ]:
        documents = read(arguments.data, corpus)
        requests = [[text[-length:]] for text in documents[:2000]]
        runs = {
            name: lambda fitted=vectorizer.fit(documents), requests=requests: [  # noqa: B008
                fitted.transform(request) for request in requests
            ]
            for name, vectorizer in [("ours", ours), ("theirs", theirs)]
        }
        seconds = race(
            runs,
            3 * arguments.rounds,
            lambda results: assert_equal(*map(sparse.vstack, results.values())),
        )
        each = (np.divide(seconds[k], len(requests)) for k in ("theirs", "ours"))
        times = ratio(seconds["theirs"], seconds["ours"])
        print_row(label, *map(duration, each), f"{times:.1f}×")


def serial_share(work):
    """Give the share of its CPU time in which work on two threads used only one.

    The time on the clock is that part plus half of the rest.
    """
    clock, cpu = time.perf_counter(), time.process_time()
    work()
    return 2 * (time.perf_counter() - clock) / (time.process_time() - cpu) - 1


def compare_with_ourselves(cases, arguments):
    print_header(
        "Case",
        "fit_transform",
        "transform / fit_transform",
        "Gain from n_jobs=2",
        "Serial share",
    )
    makers = {
        f'{name}, "{variant}"' if variant else name: (case.corpus, make)
        for name, case in list(cases.items())[:5]
        for variant, make in case.ours.items()
    }
    makers["TextVectorizer, Chinese"] = ZH, TextVectorizer
    makers["TextVectorizer, English"] = EN, TextVectorizer
    makers["SequenceIndexer"] = EN, partial(SequenceIndexer, max_length=256)
    for name, (corpus, make) in makers.items():
        documents = read(arguments.data, corpus)
        runs = {
            "fit": fitting(make, documents),
            "transform": transforming(make, documents),
            "threads": fitting(partial(make, n_jobs=2), documents),
        }

        def check(results):
            assert all((results["fit"] != other).nnz == 0 for other in results.values())

        seconds = race(runs, 2 * arguments.rounds, check)
        print_row(
            name,
            duration(seconds["fit"]),
            f"{ratio(seconds['transform'], seconds['fit']):.2f}",
            f"{ratio(seconds['fit'], seconds['threads']):.2f}×",
            f"{np.median([serial_share(runs['threads']) for _ in range(5)]):.0%}",
        )


def peak_of(make, documents, work=fitting):
    make().fit_transform([documents[0][:200]])
    return peak_above_now(work(make, documents))


def compare_memory(cases, arguments):
    print_header("Peak memory above the corpus", "scikit-learn", "Ours", "Share")
    bigrams = {
        f"Word 1–2-grams of {corpus}": same_settings(corpus, ngram_range=(1, 2))
        for corpus in BIGRAM_CORPORA
    }
    for name, case in [*list(cases.items())[:7], *bigrams.items()]:
        if case.work is transforming:
            continue
        documents = read(arguments.data, case.corpus)
        ours, theirs = (
            in_new_process(peak_of, next(iter(makers.values())), documents, case.work)
            for makers in (case.ours, case.peers)
        )
        print_row(name, f"{theirs:.0f} MB", f"{ours:.0f} MB", f"{ours / theirs:.2f}")


def compare_first_call(arguments):
    start = "import sklearn.feature_extraction.text, time; t = time.perf_counter();"
    end = "('国足爱吃海参'); print(time.perf_counter() - t)"
    programs = {
        "ours": "import sklearn_textrep as r; (lambda d: r.SmoothedTfidf().fit([d]))",
        "jieba": "import jieba; jieba.lcut",
    }
    seconds = {name: [] for name in programs}
    compileall.compile_dir(sklearn_textrep.__path__[0], quiet=1)  # As pip does.
    for _ in range(3 * arguments.rounds):
        for name, program in programs.items():
            command = [sys.executable, "-c", start + program + end]
            output = subprocess.check_output(command, stderr=subprocess.DEVNULL)
            seconds[name].append(float(output))
    print_header("First Chinese document in a process", "jieba", "Ours")
    print_row("with the import", duration(seconds["jieba"]), duration(seconds["ours"]))


def compare_sizes(arguments):
    chinese, english = read(arguments.data, ZH), read(arguments.data, EN)
    han = "".join(c for c in "".join(chinese) if "\u4e00" <= c <= "\u9fd5")
    letters = "".join(random.Random(0).choices("abcdefgh", k=30_000_000))
    large = {
        "Chinese documents": chinese,
        "English documents": english,
        "One Chinese document": "".join(chinese),
        "One English document": "".join(english),
        "One run of Han characters": han,
        "One run of an unknown character": "龘" * len(han),
        "One run of letters": letters,
    }
    print_header("Ten times the input", "Time", "Memory")
    for name, whole in large.items():
        sizes = {"large": whole, "small": whole[: len(whole) // 10]}
        sizes = {k: [v] if isinstance(v, str) else v for k, v in sizes.items()}
        runs = {k: fitting(SmoothedTfidf, v) for k, v in sizes.items()}
        seconds = race(runs, 3 * arguments.rounds)
        peaks = [in_new_process(peak_of, SmoothedTfidf, v) for v in sizes.values()]
        times = ratio(seconds["large"], seconds["small"])
        print_row(name, f"{times:.1f}×", f"{peaks[0] / peaks[1]:.1f}×")


def draw(ratios, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 0.3 * len(ratios) + 1), layout="constrained")
    axes = figure.subplots()
    labels = [f"{case}  vs  {peer}".replace("`", "") for case, peer in ratios]
    axes.bar_label(axes.barh(labels, ratios.values()), fmt="%.1f×", padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.15, y=0.01)
    axes.set_xlabel("Times as fast as the peer, on one thread")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main():
    arguments = parse_arguments(__doc__)
    print_environment("scikit-learn", "jieba", "rjieba", "polars")
    cases = make_cases(arguments.data)
    ratios = compare_speed(cases, arguments)
    if arguments.chart:
        draw(ratios, arguments.chart)
    for name, compare in {
        "one document": compare_one_document,
        "threads": partial(compare_with_ourselves, cases),
        "memory": partial(compare_memory, cases),
        "first call": compare_first_call,
        "sizes": compare_sizes,
    }.items():
        if arguments.wants(name):
            compare(arguments)


if __name__ == "__main__":
    main()

"""Throughput and memory of fitting on a stream."""

import pickle
from functools import partial

import corpora
from harness import (
    in_new_process,
    memory_status,
    parse_arguments,
    peak_above_now,
    print_header,
    print_row,
    timed,
)

from sklearn_textrep import SmoothedTfidf

CORPORA = "zh_shopping", "zh_fudan", "en_20newsgroups", "en_movie_reviews"
STREAM_BYTES = 2_000_000_000


def fit_stream(folder, n_jobs):
    """The corpora are held as bytes, and every document is decoded anew."""
    documents = [
        t.encode() for name in CORPORA for t in corpora.read_texts(folder, name)
    ]

    def stream():
        size = 0
        while size < STREAM_BYTES:
            for document in documents:
                size += len(document)
                yield document.decode()
                if size >= STREAM_BYTES:
                    return

    seconds, fitted = timed(lambda: SmoothedTfidf(n_jobs=n_jobs).fit(stream()))
    return seconds, memory_status("VmHWM"), len(fitted.idf_)


def memory_of_terms(n_terms):
    """Give the peak of a fit on terms of ten bytes, and what its model saves."""
    documents = (
        " ".join(f"w{i:09}" for i in range(start, start + 100))
        for start in range(0, n_terms, 100)
    )
    tfidf = SmoothedTfidf(tokenizer="whitespace")
    peak = peak_above_now(partial(tfidf.fit, documents))
    return peak, len(pickle.dumps(tfidf)) / 1e6


def main():
    arguments = parse_arguments(__doc__)
    print_header("2 GB stream", "Time", "Throughput", "Process peak", "Terms")
    for n_jobs in (1, 2):
        seconds, peak, n_terms = in_new_process(fit_stream, arguments.data, n_jobs)
        speed = f"{STREAM_BYTES / 1e6 / seconds:.0f} MB/s"
        print_row(
            f"n_jobs={n_jobs}",
            f"{seconds:.0f} s",
            speed,
            f"{peak:.0f} MB",
            f"{n_terms:,}",
        )
    print_header("Distinct terms", "Peak of fit, per million", "Saved, per million")
    for millions in (1, 3, 10):
        sizes = in_new_process(memory_of_terms, millions * 10**6)
        print_row(f"{millions} million", *(f"{mb / millions:.0f} MB" for mb in sizes))


if __name__ == "__main__":
    main()

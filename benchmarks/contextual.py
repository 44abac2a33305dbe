"""BertEncoder beside sentence-transformers, on the CPU."""

import corpora
import numpy as np
from harness import parse_arguments, print_environment, print_header, print_race, race
from sentence_transformers import SentenceTransformer

from sklearn_textrep import BertEncoder

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def compare(title, texts, peer, precision, rounds):
    encoder = BertEncoder(
        MODEL,
        normalize=True,
        max_length=peer.max_seq_length,
        long_text="truncate",
        precision=precision,
    ).fit()
    errors = []

    def check(results):
        errors.append(np.abs(np.subtract(*results.values())).max())
        assert precision != "float32" or errors[0] < 1e-5

    race(
        {
            "ours": lambda: encoder.transform(texts[:8]),
            "peer": lambda: peer.encode(texts[:8]),
        },
        1,
    )
    runs = {
        "ours": lambda: encoder.transform(texts),
        "sentence-transformers": lambda: peer.encode(texts),
    }
    seconds = race(runs, rounds, check)
    print_race(f"{title}, {precision}, largest difference {errors[0]:.0e}", seconds)


def main():
    arguments = parse_arguments(__doc__)
    print_environment("torch", "transformers", "sentence-transformers")
    peer = SentenceTransformer(MODEL, device="cpu")
    print_header("Case", "Peer", "Peer's time", "Ours", "Ratio")
    # Distinct texts, so that encoding repeats once gains nothing here.
    reviews = corpora.read_texts(arguments.data, "en_movie_reviews")
    sentences = [
        line for text in reviews[:40] for line in text.split("\n") if line.strip()
    ]
    paragraphs = corpora.read_texts(arguments.data, "en_brown")
    for title, texts, precision in [
        ("1,000 sentences", list(dict.fromkeys(sentences))[:1000], "float32"),
        ("400 paragraphs", list(dict.fromkeys(paragraphs))[:400], "float32"),
        ("200 sentences", list(dict.fromkeys(sentences))[:200], "bfloat16"),
    ]:
        if arguments.wants(f"{title} {precision}"):
            compare(title, texts, peer, precision, arguments.rounds)


if __name__ == "__main__":
    main()

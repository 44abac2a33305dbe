"""Every public estimator, in the settings that the shared tests run it in."""

from collections.abc import Callable
from typing import NamedTuple

from support import dense
from tiny_models import write_bert, write_elmo, write_sentence_model

import sklearn_textrep as textrep


class Case(NamedTuple):
    cls: type
    # Takes a folder in which it may write files.
    settings: Callable = lambda folder: {}


def with_word_lists(folder):
    (folder / "words.txt").write_text("面条很香 50\ngood soup\n", encoding="utf-8")
    (folder / "stop.txt").write_text("的\nand\n", encoding="utf-8")
    return {
        "tokenizer": textrep.Tokenizer(user_words=folder / "words.txt"),
        "stop_words": folder / "stop.txt",
    }


def with_vector_file(folder):
    if not (folder / "vectors.txt").exists():
        VECTORS.save(folder / "vectors.txt")
    return {"vectors": folder / "vectors.txt"}


TRAINING = {"n_components": 6, "min_count": 1, "random_state": 0}
VECTORS = textrep.WordVectors(["面条", "good", "bad"], [[1, 2], [3, -1], [-3, 0.5]])
CASES = {
    "tokenizer": Case(textrep.Tokenizer, lambda _: {"user_words": ["面条很香"]}),
    "one_hot": Case(textrep.OneHot),
    "one_hot_position": Case(
        textrep.OneHot, lambda _: {"layout": "position", "max_length": 4, "min_df": 2}
    ),
    "bag_of_words": Case(textrep.BagOfWords, with_word_lists),
    "ngrams": Case(textrep.NGramVectorizer, lambda _: {"analyzer": "char_wb"}),
    "tfidf": Case(textrep.SmoothedTfidf, lambda _: {"tokenizer": "jieba"}),
    "hashed": Case(
        textrep.HashedVectorizer,
        lambda folder: with_word_lists(folder) | {"n_features": 500},
    ),
    "sequence": Case(textrep.SequenceIndexer, lambda _: {"max_features": 12}),
    "text": Case(textrep.TextVectorizer),
    "bm25": Case(textrep.BM25),
    "search": Case(textrep.SearchIndex),
    "phrases": Case(textrep.KeywordExtractor),
    "keywords": Case(
        textrep.KeywordExtractor, lambda _: {"method": "tfidf", "ngram_range": (1, 2)}
    ),
    "language_model": Case(textrep.NGramLanguageModel),
    "word2vec": Case(textrep.Word2Vec, lambda _: TRAINING | {"pooling": "idf"}),
    "glove": Case(textrep.GloVe, lambda _: TRAINING | {"pooling": "max"}),
    "lsa": Case(textrep.LsaVectorizer, lambda _: {"n_components": 5}),
    "hybrid_rows": Case(
        textrep.HybridVectorizer, lambda _: {"encoder": textrep.LsaVectorizer(5)}
    ),
    "cooccurrence": Case(textrep.Cooccurrence),
    "pretrained": Case(
        textrep.PretrainedVectors, lambda _: {"vectors": VECTORS, "pooling": "idf"}
    ),
    "pretrained_file": Case(textrep.PretrainedVectors, with_vector_file),
    "bert": Case(textrep.BertEncoder, write_bert),
    "sentence": Case(textrep.SentenceEncoder, write_sentence_model),
    "elmo": Case(textrep.ElmoEncoder, write_elmo),
}


def build(name, folder):
    return CASES[name].cls(**CASES[name].settings(folder))


def outcome(estimator, documents):
    """Give what a fitted estimator makes of documents, as plain lists."""
    if isinstance(estimator, textrep.Cooccurrence):
        return dense(estimator.matrix_).tolist()
    names = ("transform", "search_many", "extract")
    result = next(getattr(estimator, n) for n in names if hasattr(estimator, n))(
        documents
    )
    return result if isinstance(result, list) else dense(result).tolist()

"""A Chinese word with no vector or IDF takes that of its form in the other script."""

import numpy as np
import pytest

from sklearn_textrep import (
    KeywordExtractor,
    PretrainedVectors,
    SequenceIndexer,
    WordVectors,
)

VECTORS = WordVectors(["铁路", "通车", "颱風", "台风", "餅乾"], np.eye(5))


@pytest.mark.parametrize("tokenizer", ["auto", "whitespace"])
@pytest.mark.parametrize("pooling", ["mean", "idf"])
def test_the_texts_own_spelling_comes_first(pooling, tokenizer):
    encoder = PretrainedVectors(VECTORS, pooling=pooling, tokenizer=tokenizer)
    rows = encoder.fit_transform(["鐵路 通車", "颱風", "台风", "饼干", "麵條"])
    assert rows.tolist() == [[0.5, 0.5, 0, 0, 0], *np.eye(5)[2:].tolist(), [0] * 5]


def test_an_embedding_matrix():
    indexer = SequenceIndexer().fit(["鐵路通車"])
    matrix = VECTORS.embedding_matrix(indexer)
    assert matrix[indexer.vocabulary_["通車"]].tolist() == [0, 1, 0, 0, 0]


def test_jiebas_idf():
    texts = ["餅乾", "饼干", "xqzzy"]
    extractor = KeywordExtractor(method="tfidf", idf="jieba").fit(texts)
    traditional, simplified, unknown = (row[0][1] for row in extractor.extract(texts))
    assert traditional == simplified != unknown

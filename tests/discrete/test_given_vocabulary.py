"""Under "auto", the terms of a given vocabulary are counted as user words would be."""

import pickle
import random

import numpy as np
import pytest

from sklearn_textrep import (
    BagOfWords,
    NGramVectorizer,
    SequenceIndexer,
    TextVectorizer,
    Tokenizer,
)

TEXT = "这个钢化膜很好，COVID-19 test 和 green tea，鋼化膜"


def counts(vectorizer, text=TEXT):
    return vectorizer.transform([text]).toarray()[0].tolist()


def test_terms_that_the_cut_would_split_are_counted():
    terms = ["钢化膜", "covid-19", "Green Tea", "test", "鋼化膜"]
    vectorizer = BagOfWords(vocabulary=terms)
    assert counts(vectorizer) == [1] * 5
    assert counts(pickle.loads(pickle.dumps(vectorizer))) == [1] * 5
    assert counts(BagOfWords(vocabulary=terms).partial_fit([TEXT])) == [1] * 5
    vectorizer.vocabulary_ = {"covid": 0}
    assert counts(vectorizer) == [1]


def test_a_word_of_single_characters_that_the_hmm_would_not_join():
    assert counts(BagOfWords(vocabulary=["我的猫"]), "这是我的猫") == [1]


def test_an_n_gram_is_made_of_its_words():
    terms = ["covid-19 test", "green tea", "green"]
    assert counts(NGramVectorizer(vocabulary=terms, ngram_range=(1, 2))) == [1, 1, 1]


def test_the_terms_of_characters_are_no_words():
    vectorizer = TextVectorizer(vocabulary=["covid-19", "sub:test", "sub"]).fit([TEXT])
    assert np.sign(counts(vectorizer, "covid-19 sub:test")).tolist() == [1, 1, 1]


def test_a_learned_vocabulary_of_characters_gives_the_rows_of_its_fit():
    texts = ["北京等著名城市，covid-19", TEXT]
    fitted = TextVectorizer().fit(texts)
    given = TextVectorizer(vocabulary=fitted.vocabulary_).fit(texts)
    assert np.allclose(*(v.transform(texts).toarray() for v in (fitted, given)))


def test_an_indexer_finds_its_words_and_not_its_special_tokens():
    terms = ["[PAD]", "[UNK]", "钢化膜", "covid-19"]
    indexer = SequenceIndexer(vocabulary=terms, max_length=4)
    assert counts(indexer, "钢化膜 covid-19 [PAD]") == [2, 3, 1, 0]


@pytest.mark.parametrize(
    "tokenizer", ["jieba", "sklearn", Tokenizer(user_words={"钢化膜": 0})]
)
def test_other_cuts_and_the_users_own_entry_stay(tokenizer):
    assert counts(BagOfWords(vocabulary=["钢化膜"], tokenizer=tokenizer)) == [0]


@pytest.mark.parametrize("cls", [BagOfWords, NGramVectorizer])
def test_a_learned_vocabulary_gives_the_rows_of_its_fit(cls):
    # Random characters give many words that the HMM joins only in some contexts.
    choose = random.Random(0).choices
    pieces = [*"的了是我很不也就都李王小张明华贴膜壳给奥利鐵著", " vue-3 app ", "vue-3"]
    texts = ["".join(choose(pieces, k=12)) for _ in range(150)]
    tokenizer = Tokenizer(user_words=["vue-3 app"])
    fitted = cls(tokenizer=tokenizer).fit(texts)
    given = cls(tokenizer=tokenizer, vocabulary=fitted.vocabulary_).fit(texts)
    assert np.allclose(*(v.transform(texts).toarray() for v in (fitted, given)))

"""HashedVectorizer gives what HashingVectorizer gives, entry for entry."""

import pickle
import random
import re

import jieba
import numpy as np
import pytest
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.utils import murmurhash3_32
from support import REVIEWS, assert_same_matrix, random_corpus

from sklearn_textrep import (
    HashedVectorizer,
    SearchIndex,
    Tokenizer,
    from_sklearn,
    to_sklearn,
)

WIDTHS = [1, 2, 3, 7, 64, 1000, 2**20, 2**30 + 3, 2**31 - 2]


def split_at_commas(text):
    return text.split(",")  # Gives empty tokens, and tokens with spaces.


def random_settings(rng):
    """Give the same settings in our spelling and in scikit-learn's."""
    low, has_signs = rng.choice([1, 1, 1, 2, 3]), rng.random() < 0.7
    dtypes = [np.float64, np.float32, np.int64, np.int16, np.bool_]
    shared = {
        "n_features": rng.choice(WIDTHS),
        "alternate_sign": has_signs,
        "binary": rng.random() < 0.2,
        "norm": rng.choice(["l2", "l1", None]),
        "dtype": rng.choice(dtypes if has_signs else [*dtypes, np.uint16]),
        "analyzer": rng.choice(["word"] * 5 + ["char", "char_wb", split_at_commas]),
        "ngram_range": (low, low + rng.choice([0, 0, 1, 3])),
        "lowercase": rng.random() < 0.7,
        "strip_accents": rng.choice([None] * 4 + ["ascii", "unicode", str.swapcase]),
        "preprocessor": rng.choice([None] * 7 + [str.upper]),
        "stop_words": rng.choice([None, None, "english", ["的", "a", " ", "tea", ""]]),
    }
    ours, theirs = rng.choice(
        [
            ({"tokenizer": "sklearn"}, {}),
            ({"tokenizer": "jieba"}, {"tokenizer": jieba.lcut}),
            ({"tokenizer": split_at_commas},) * 2,
            ({"token_pattern": r"(\w)\S*"},) * 2,
            ({"token_pattern": r"\S+"},) * 2,
        ]
    )
    return shared | ours, shared | theirs


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(4))
def test_random_text_and_settings(seed, request):
    if seed % 2:
        request.getfixturevalue("tiny_batches")
    rng, n_zeros = random.Random(seed), 0
    for _ in range(100):
        our_settings, their_settings = random_settings(rng)
        ours = HashedVectorizer(**our_settings, n_jobs=rng.choice([1, 3]))
        theirs = HashingVectorizer(**their_settings)
        # scikit-learn cannot hash a lone surrogate.
        documents = [re.sub("[\ud800-\udfff]", "", t) for t in random_corpus(rng)]
        expected = theirs.transform(documents)
        assert_same_matrix(ours.transform(documents), expected, 0)
        assert_same_matrix(from_sklearn(theirs).transform(documents), expected, 0)
        assert_same_matrix(to_sklearn(ours).transform(documents), expected, 0)
        n_zeros += np.sum(expected.data == 0)
    assert n_zeros  # Terms that cancel were among the cases.


@pytest.mark.parametrize("n_features", WIDTHS)
def test_the_hash_that_has_no_positive_twin(n_features):
    assert murmurhash3_32("akqlrggi") == -(2**31)
    theirs, documents = HashingVectorizer(n_features=n_features), ["akqlrggi soup"]
    ours = from_sklearn(theirs)
    assert_same_matrix(ours.transform(documents), theirs.transform(documents), 0)


def test_a_long_document_and_a_lone_surrogate():
    words = [f"w{number}" for number in range(20_000)]
    documents = [" ".join(words * 2), "", "w1"]
    expected = HashingVectorizer(n_features=9999).transform(documents)
    ours = HashedVectorizer(n_features=9999)
    assert_same_matrix(ours.transform(documents), expected, 0)
    assert ours.transform([["\ud800"]]).nnz == 1


def test_it_cuts_chinese_by_default():
    terms = [[word.lower() for word in jieba.lcut("面条很香Good")]]
    expected = HashingVectorizer(analyzer=list).transform(terms)
    assert_same_matrix(HashedVectorizer().transform(["面条很香，Good"]), expected, 0)


def test_new_parameters_count_at_once():
    hasher = HashedVectorizer(tokenizer=Tokenizer())
    assert hasher.transform(["云吞面馆"]).nnz == 2
    assert hasher.set_params(n_features=500).transform(["云吞面馆"]).shape == (1, 500)
    hasher.set_params(tokenizer__user_words=["云吞面馆"])
    assert hasher.transform(["云吞面馆"]).nnz == 1


def test_word_lists_are_read_once_and_saved(tmp_path):
    path = tmp_path / "stop.txt"
    path.write_text("soup\n")
    hasher = HashedVectorizer(stop_words=path).partial_fit(["good soup"])
    path.unlink()
    hasher.partial_fit(["bad soup"]).set_params(n_jobs=2)
    assert pickle.loads(pickle.dumps(hasher)).transform(["good soup"]).nnz == 1


def test_a_count_that_does_not_fit_is_refused():
    assert murmurhash3_32("akqlrggi") < 0 < murmurhash3_32("aa")
    hasher = HashedVectorizer(dtype=np.int8, norm=None)
    for word, count in [("aa", 127), ("akqlrggi", -128)]:
        assert hasher.transform([[word] * abs(count)]).data.tolist() == [count]
        with pytest.raises(ValueError, match="does not fit dtype=int8"):
            hasher.transform([[word] * (abs(count) + 1)])
    with pytest.raises(ValueError, match="alternate_sign=False"):
        HashedVectorizer(dtype=np.uint8).transform(["aa"])


def test_a_subclass_may_override_a_step():
    class ByCommas(HashedVectorizer):
        def build_tokenizer(self):
            return split_at_commas

    theirs = HashingVectorizer(tokenizer=split_at_commas, token_pattern=None)
    assert_same_matrix(ByCommas().transform(REVIEWS), theirs.transform(REVIEWS), 0)


def test_in_a_search_index():
    index = SearchIndex(HashedVectorizer()).fit(REVIEWS)
    index.add(["鲸鱼"])
    assert index.search("鲸鱼") == [(len(REVIEWS), pytest.approx(1))]

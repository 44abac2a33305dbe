"""The input contract's errors, and the limits. test_contract.py has the good forms."""

import io
import pickle
from itertools import repeat

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import REVIEWS, ctrl_c_after, dense

from sklearn_textrep import (
    BagOfWords,
    GloVe,
    NGramLanguageModel,
    NGramVectorizer,
    OneHot,
    SmoothedTfidf,
    Tokenizer,
    Word2Vec,
)

WIDE = {"a": ["x"], "b": ["y"]}


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("good soup", r"one str.*\[document\]"),
        (b"good soup", "one bytes"),
        (None, "NoneType"),
        (WIDE, "mapping"),
        (pd.DataFrame(WIDE), r"shape \(1, 2\).*Select"),
        (pl.DataFrame(WIDE), r"shape \(1, 2\)"),
        (pl.LazyFrame(WIDE), "collect"),
        (pa.table(WIDE), r"shape \(1, 2\)"),
        (np.array([["a", "b"]]), r"shape \(1, 2\)"),
        (["a", True], r"row 1 is of type bool.*str\(\)"),
        (["a"] * 99_999 + [{}], "row 99999 is of type dict"),
        (["a", ["b", None]], "row 1 has a token of type NoneType"),
        ([io.StringIO("a")], "input='file'"),
        (["a", "面馆".encode("gbk")], "row 1.*encoding"),
    ],
)
@pytest.mark.parametrize("settings", [{}, {"strip_accents": "unicode"}])
def test_bad_input_names_the_cause(X, message, settings):
    with pytest.raises(ValueError, match=message):
        BagOfWords(**settings).fit(X)


def test_a_one_column_frame_is_its_rows():
    frame = pd.DataFrame({"review": ["a", "b", "c"]})
    assert dense(BagOfWords().fit_transform(frame)).tolist() == np.eye(3).tolist()


@pytest.mark.parametrize(
    "missing", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, ""]
)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"tokenizer": str.split},
        {"analyzer": str.split},
        {"preprocessor": str.lower},
    ],
)
def test_a_missing_document_is_a_zero_row(missing, settings):
    vectorizer = NGramVectorizer(ngram_range=(1, 1), **settings)
    matrix = vectorizer.fit_transform(["good soup", missing])
    assert dense(matrix).tolist() == [[1, 1], [0, 0]]


def test_a_callable_gets_documents_of_any_type():
    documents = [{"tags": ["a", "b"]}, 7, None]
    vectorizer = NGramVectorizer(analyzer=lambda document: [type(document).__name__])
    assert list(vectorizer.fit(documents).vocabulary_) == ["NoneType", "dict", "int"]


def test_token_lists_still_get_case_stop_words_and_ngrams():
    analyze = NGramVectorizer(stop_words=["the"]).build_analyzer()
    expected = ["new york", "İ!".lower(), "new york İ!".lower()]
    assert analyze(("New York", "The", "İ!")) == expected


@pytest.mark.parametrize("wrap", [list, np.array])
def test_sentences_wrapped_in_lists_are_refused(wrap):
    wrapped = [None] + [wrap([review]) for review in REVIEWS]
    with pytest.raises(ValueError, match=r"looks like a sentence.*df\['text'\]"):
        BagOfWords().fit(wrapped)
    with pytest.raises(ValueError, match="looks like a sentence"):
        BagOfWords().fit(REVIEWS).transform(wrapped)
    assert set(BagOfWords(preprocessor=list).fit(wrapped).vocabulary_) == set(REVIEWS)
    assert len(BagOfWords().fit([["男"], ["女"]]).vocabulary_) == 2
    assert len(BagOfWords().fit([["green tea"], ["rice", "tea"]]).vocabulary_) == 3


def test_a_model_of_texts_refuses_short_ones_in_lists_but_takes_tokens():
    bag = BagOfWords().fit(["面条好吃", "服务太差"])
    with pytest.raises(ValueError, match="Pass the strings themselves"):
        bag.transform([["面条好吃"], ["服务太差"]])
    assert bag.transform([["面条"], ["服务"]]).sum() == 2


@pytest.mark.parametrize(
    "fit",
    [
        lambda X: BagOfWords().partial_fit(X).partial_fit(["好吃"]),
        lambda X: BagOfWords().fit(X).partial_fit(["好吃"]),
        lambda X: Word2Vec(n_components=4, epochs=1).fit(X),
        lambda X: GloVe(n_components=4, epochs=1).fit(X),
        lambda X: NGramLanguageModel().fit(X),
    ],
)
def test_each_way_to_fit_notes_whether_it_saw_tokens(fit):
    wrapped = [["面条好吃"], ["服务太差"]]
    of_texts = pickle.loads(pickle.dumps(fit(["面条好吃", "服务太差"])))
    with pytest.raises(ValueError, match="Pass the strings themselves"):
        of_texts.transform(wrapped)
    of_tokens = fit([["面条好吃", "服务太差", "服务太差"], ["好"]])
    first, second = dense(of_tokens.transform(wrapped))
    assert (first != second).any()


@pytest.mark.parametrize(
    ("tokenizer", "text", "token"),
    [
        (Tokenizer(), "太内卷了，手机壳太差", "太差"),
        (Tokenizer(for_search=True), "图书馆", "图书馆"),
    ],
)
def test_a_token_that_the_model_cut_is_no_sentence(tokenizer, text, token):
    bag = BagOfWords(tokenizer=tokenizer).fit([text])
    assert bag.transform([[token]])[0, bag.vocabulary_[token]] == 1


@pytest.mark.parametrize(
    ("number", "digits"),
    [
        (1e16, "1" + "0" * 16),
        (1e23, "1" + "0" * 23),
        (np.float32(1e16), "1" + "0" * 16),
        (2.5e-7, "0.00000025"),
        (np.float32(0.1), "0.1"),
        (100.0, "100"),
        (12345678901234567891, "12345678901234567891"),
    ],
)
def test_a_number_is_read_as_its_digits(number, digits):
    assert BagOfWords().fit(["好", number]).vocabulary_.keys() == {"好", digits}


def test_only_a_first_fit_refuses_numbers():
    from sklearn_textrep import SearchIndex

    bag = BagOfWords().partial_fit(["好"]).partial_fit([666])
    assert bag.vocabulary_ == BagOfWords().fit(["好", 666]).vocabulary_
    for first_fit in (BagOfWords().partial_fit, SearchIndex().fit):
        with pytest.raises(ValueError, match="all numbers"):
            first_fit([1, 2, 3])


def test_files_and_encodings(tmp_path):
    path = tmp_path / "review.txt"
    path.write_bytes("海参".encode("gbk"))
    for form, document in [
        ("content", path.read_bytes()),
        ("filename", path),
        ("file", io.BytesIO(path.read_bytes())),
    ]:
        bag = BagOfWords(input=form, encoding="gbk").fit([document, None])
        assert bag.vocabulary_ == {"海参": 0}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ngram_range": (2, 1)}, r"ngram_range=\(2, 1\).*low <= high"),
        ({"ngram_range": (1, 10**9)}, "ngram_range.*256"),
        ({"min_df": 1.5}, "min_df=1.5.*share"),
        ({"stop_words": "french"}, "stop_words='french'.*'chinese'"),
        ({"stop_words": iter(["a"])}, "stop_words.*a list, set or column"),
        ({"vocabulary": pd.DataFrame(WIDE)}, "(?s)vocabulary.*must be"),
        ({"tokenizer": Tokenizer}, "Tokenizer instance"),
        ({"tokenizer": print}, "row 0.*returned None"),
        ({"encoding": "hex"}, "encoding='hex'"),
        ({"stop_words": [1]}, "stop_words holds 1"),
        ({"token_pattern": "("}, "token_pattern.*regular expression"),
        ({"token_pattern": "(a)(b)"}, "token_pattern.*2 capturing groups"),
        ({"vocabulary": ["a", "a"]}, "'a' more than once"),
        ({"vocabulary": {"a": 1}}, "no term with the index 0"),
        ({"vocabulary": {"a": 0, "b": 0}}, "both 'a' and 'b'"),
        ({"vocabulary": []}, "vocabulary is empty"),
        ({"mode": "frequency", "dtype": int}, "frequency.*dtype"),
        ({"mode": "frequency", "binary": True}, "frequency.*binary"),
        ({"mode": "frequency", "sublinear_tf": True}, "sublinear_tf.*frequency"),
    ],
)
def test_wrong_parameters(settings, message):
    with pytest.raises(ValueError, match=message):
        SmoothedTfidf(**settings).fit(REVIEWS)


def test_limits_are_refused_before_allocating():
    with pytest.raises(ValueError, match=r"row 1 has 100,000,001 characters"):
        BagOfWords().fit(["a", "a" * 100_000_001])
    with pytest.raises(ValueError, match=r"row 0.*1,000,000,000 n-grams"):
        NGramVectorizer(analyzer="char", ngram_range=(1, 256)).fit(["a" * 4_000_000])
    huge = OneHot(layout="position", max_length=10**8, sparse_output=False)
    with pytest.raises(MemoryError, match="sparse_output=True"):
        huge.fit_transform(REVIEWS * 100)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_an_endless_fit_and_changes_nothing(n_jobs):
    bag = BagOfWords(n_jobs=n_jobs).fit(["a"])
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(0.2):
        bag.fit(repeat(REVIEWS[0] * 100))
    assert bag.vocabulary_ == {"a": 0}

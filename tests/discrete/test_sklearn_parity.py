"""Under the same settings, our results are scikit-learn's."""

import random
import warnings

import jieba
import numpy as np
import pytest
from sklearn.feature_extraction.text import (
    CountVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)
from support import (
    LABELLED_SETS,
    REVIEWS,
    assert_same_matrix,
    assert_same_vectorizer,
    corpus,
    random_corpus,
)

from sklearn_textrep import NGramVectorizer, SmoothedTfidf, Tokenizer, from_sklearn

PAIRS = [(NGramVectorizer, CountVectorizer), (SmoothedTfidf, TfidfVectorizer)]


def split_at_commas(text):
    return text.split(",")  # Gives empty tokens, and tokens with spaces.


def random_settings(rng, is_tfidf):
    """Give the same settings in our spelling and in scikit-learn's."""
    low = rng.choice([1, 1, 1, 2, 3])
    shared = {
        "analyzer": rng.choice(["word"] * 5 + ["char", "char_wb", split_at_commas]),
        "ngram_range": (low, low + rng.choice([0, 0, 1, 3])),
        "lowercase": rng.random() < 0.7,
        "strip_accents": rng.choice([None] * 4 + ["ascii", "unicode", str.swapcase]),
        "preprocessor": rng.choice([None] * 7 + [str.upper]),
        "stop_words": rng.choice([None, None, "english", ["的", "a", " ", "tea", ""]]),
        "min_df": rng.choice([1, 1, 1, 2, 0.0, 0.25]),
        "max_df": rng.choice([1.0, 1.0, 1.0, 0.55, 3]),
        "max_features": rng.choice([None, None, 1, 5, 30]),
        "vocabulary": rng.choice([None] * 7 + [["the", "a tea", "的", " a", "zzz"]]),
        "binary": rng.random() < 0.2,
        "dtype": rng.choice([np.int64, np.int32, np.uint16, np.float32, np.bool_]),
    }
    if is_tfidf:
        shared |= {
            "dtype": rng.choice([np.float64, np.float64, np.float32, np.int64]),
            "norm": rng.choice(["l2", "l1", None]),
            "use_idf": rng.random() < 0.8,
            "smooth_idf": shared["vocabulary"] is not None or rng.random() < 0.6,
            "sublinear_tf": rng.random() < 0.3,
        }
    ours, theirs = rng.choice(
        [
            ({"tokenizer": "sklearn"}, {}),
            ({"tokenizer": "whitespace"}, {"tokenizer": str.split}),
            ({"tokenizer": "jieba"}, {"tokenizer": jieba.lcut}),
            ({"tokenizer": split_at_commas},) * 2,
            ({"token_pattern": r"(\w)\S*"},) * 2,
        ]
    )
    return shared | ours, shared | theirs


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("ours_class", "their_class"), PAIRS)
@pytest.mark.parametrize("seed", range(8))
def test_random_text_and_settings(ours_class, their_class, seed, request):
    if seed % 2:
        request.getfixturevalue("tiny_batches")
    rng = random.Random(seed)
    for _ in range(100):
        our_settings, their_settings = random_settings(rng, ours_class is SmoothedTfidf)
        ours = ours_class(**our_settings, n_jobs=rng.choice([1, 3]))
        theirs = their_class(**their_settings)
        documents, unseen = random_corpus(rng), random_corpus(rng)
        try:
            theirs.fit(documents)
        except ValueError:
            with pytest.raises(ValueError, match="vocabulary is empty"):
                ours.fit(documents)
            continue
        tolerance = 1e-6 if our_settings["dtype"] is np.float32 else 1e-12
        assert_same_vectorizer(ours, theirs, documents, unseen, tolerance)
        assert ours.vocabulary_ == theirs.vocabulary_
        assert ours.build_analyzer()(unseen[0]) == theirs.build_analyzer()(unseen[0])
        converted = from_sklearn(theirs).transform(unseen)
        assert_same_matrix(converted, theirs.transform(unseen), tolerance)


@pytest.mark.parametrize("analyzer", ["word", "char", "char_wb"])
def test_every_code_point(analyzer):
    documents = [
        " ".join(f"a{chr(code)}" for code in range(start, start + 0x1000))
        for start in [*range(0, 0x20000, 0x1000), 0x2F000, 0xE0000, 0x10F000]
    ]
    settings = {"analyzer": analyzer, "ngram_range": (1, 1)}
    theirs = CountVectorizer(**settings)
    ours = NGramVectorizer(**settings, token_pattern=theirs.token_pattern)
    assert_same_vectorizer(ours, theirs, documents, documents[:2])


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_many_long_terms_with_shared_starts(n_jobs):
    rng = random.Random(0)
    words = [
        rng.choice(["", "x" * 6, "y" * 14, "长" * 9])
        + "".join(rng.choices("ab\0é", k=rng.randint(1, 9)))
        for _ in range(40_000)
    ]
    documents = [" ".join(words[:30_000]), *words[30_000:]]
    ours = NGramVectorizer(tokenizer="whitespace", n_jobs=n_jobs)
    theirs = CountVectorizer(token_pattern=r"\S+", ngram_range=(1, 2))
    assert_same_vectorizer(ours, theirs, documents, documents)


def test_a_token_with_a_space_shares_a_column_with_the_bigram():
    vectorizer = NGramVectorizer(tokenizer=split_at_commas)
    assert vectorizer.fit_transform(["a b,a,b"])[0, vectorizer.vocabulary_["a b"]] == 2


@pytest.mark.parametrize(("ours_class", "their_class"), PAIRS)
def test_same_parameters_and_methods(ours_class, their_class):
    ours, theirs = ours_class().fit(REVIEWS), their_class().fit(REVIEWS)
    assert set(theirs.get_params()) <= set(ours.get_params())
    public = {name for name in dir(theirs) if not name.startswith(("_", "set_"))}
    assert public <= set(dir(ours))


@pytest.mark.parametrize(("ours_class", "their_class"), PAIRS)
def test_inverse_transform_and_steps(ours_class, their_class):
    theirs = their_class(stop_words="english", strip_accents="unicode")
    ours = from_sklearn(theirs)
    assert type(ours) is ours_class
    matrix = ours.fit_transform(REVIEWS)
    expected = [sorted(row) for row in theirs.fit(REVIEWS).inverse_transform(matrix)]
    for form in (matrix, matrix.toarray()):
        assert [list(row) for row in ours.inverse_transform(form)] == expected
    assert ours.get_stop_words() == theirs.get_stop_words()
    for step in ("build_preprocessor", "build_tokenizer"):
        assert getattr(ours, step)()("A Café") == getattr(theirs, step)()("A Café")


@pytest.mark.parametrize(
    ("step", "override"),
    [
        ("build_analyzer", lambda step: lambda text: [t[:3] for t in step(text)]),
        ("build_tokenizer", lambda step: lambda text: step(text)[::-1]),
        ("build_preprocessor", lambda step: lambda text: step(text).replace("o", "")),
        ("get_stop_words", lambda words: frozenset(["soup"])),
    ],
)
def test_a_subclass_may_override_a_step(step, override):
    def derive(base):
        method = {step: lambda self: override(getattr(base, step)(self))}
        pattern = CountVectorizer().token_pattern
        return type("Derived", (base,), method)(
            token_pattern=pattern, ngram_range=(1, 2)
        )

    with warnings.catch_warnings(action="ignore"):
        assert_same_vectorizer(
            derive(NGramVectorizer), derive(CountVectorizer), REVIEWS, REVIEWS
        )


def test_a_given_vocabulary_needs_no_fit_and_idf_can_be_set():
    theirs = TfidfVectorizer().fit(REVIEWS)
    ours = SmoothedTfidf(tokenizer="sklearn", vocabulary=theirs.vocabulary_)
    ours.idf_ = theirs.idf_
    assert_same_matrix(ours.transform(REVIEWS), theirs.transform(REVIEWS))
    counts = NGramVectorizer(vocabulary=["good", "good soup"]).transform(REVIEWS[2:3])
    assert counts.toarray().tolist() == [[2, 1]]


def test_a_new_vocabulary_of_the_same_size_keeps_the_idf():
    tfidf = SmoothedTfidf()
    expected = tfidf.fit_transform(REVIEWS)
    tfidf.vocabulary_ = dict(tfidf.vocabulary_)
    assert_same_matrix(tfidf.transform(REVIEWS), expected)


@pytest.mark.filterwarnings("ignore:Upper case")
def test_from_sklearn_keeps_the_order_of_steps_around_our_tokenizer():
    theirs = CountVectorizer(tokenizer=Tokenizer(), token_pattern=None)
    documents = ["Acme™ at 25℃"]
    expected = theirs.set_params(strip_accents="unicode").fit_transform(documents)
    assert_same_matrix(from_sklearn(theirs).transform(documents), expected)


def test_from_sklearn_refuses_other_objects():
    with pytest.raises(TypeError, match="got TfidfTransformer"):
        from_sklearn(TfidfTransformer())


@pytest.mark.slow
@pytest.mark.parametrize("name", LABELLED_SETS)
def test_whole_corpora(name):
    documents = corpus(name)
    settings = {"analyzer": "char"} if name.startswith("zh") else {"min_df": 2}
    for theirs in (TfidfVectorizer(), CountVectorizer(ngram_range=(1, 2), **settings)):
        assert_same_vectorizer(from_sklearn(theirs), theirs, documents, documents[:500])


def test_long_rows_with_unknown_terms():
    theirs = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4))
    unseen = [f"{review} whale " * 900 for review in REVIEWS]
    assert_same_vectorizer(from_sklearn(theirs), theirs, REVIEWS[:4], unseen)

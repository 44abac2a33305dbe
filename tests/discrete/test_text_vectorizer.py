import math
import pickle
import random
import re
import tracemalloc
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.stats import entropy
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from support import LABELS, REVIEWS, assert_same_matrix, dense, random_corpus

from sklearn_textrep import BM25, TextVectorizer, Tokenizer
from sklearn_textrep.counting.labels import ClassCounter, Labels

PIECES = (
    "面条 很 好 鐵路 铁路 太差了 good Soup a v1.2 naïve ， ! 😀".split() + [" "] * 6
)
HAN = "[\u4e00-\u9fff]"
with_labels = partial(TextVectorizer, use_labels=True)


def plain_terms(text):
    tokenizer = Tokenizer(keep_symbols=True, script="simplified")
    spans = tokenizer.spans(text)
    words = [token.lower() for token, _, _ in spans]
    terms = words + [" ".join(words[i : i + 2]) for i in range(len(words) - 1)]
    for run in re.findall(f"{HAN}+", text.replace("鐵", "铁")):
        terms += [
            f"char:{run[i : i + n]}" for n in (1, 2) for i in range(len(run) - n + 1)
        ]
    for word in (f"<{word}>" for word in words if re.match("[a-z]", word)):
        sizes = (3, 4, 5)
        terms += [
            f"sub:{word[i : i + n]}" for n in sizes for i in range(len(word) - n + 1)
        ]
    return Counter(terms)


def plain_rows(texts, label_sets):
    counts = list(map(plain_terms, texts))
    sizes = Counter(label for labels in label_sets for label in labels)

    def factor(term):
        found = [
            labels for c, labels in zip(counts, label_sets, strict=True) if term in c
        ]
        idf = math.log((1 + len(texts)) / (1 + len(found))) + 1
        if len(sizes) < 2:
            return idf
        balanced = [
            sum(label in labels for labels in found) * sizes.total() / size + 1
            for label, size in sizes.items()
        ]
        c = 1 - entropy(balanced) / math.log(len(sizes))
        return idf**0.5 * max(c, 1e-4) ** 0.25

    names = sorted(set().union(*counts))
    tf = np.array(
        [[1 + math.log(c[t]) if t in c else 0 for t in names] for c in counts]
    )
    rows = tf * list(map(factor, names))
    is_piece = np.array([name.startswith(("char:", "sub:")) for name in names])
    for block in (is_piece, ~is_piece, slice(None)):
        rows[:, block] /= np.maximum(np.linalg.norm(rows[:, block], axis=1), 1e-99)[
            :, None
        ]
    return names, rows


@pytest.mark.usefixtures("tiny_batches")
@pytest.mark.parametrize("kind", ["none", "two", "many", "several"])
@pytest.mark.parametrize("n_jobs", [1, 3])
def test_it_equals_the_formula(kind, n_jobs):
    rng = random.Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(0, 12))) for _ in range(40)]
    label_sets = [
        {
            "none": [],
            "two": [rng.random() < 0.2],
            "many": [rng.choice("abcdefg")],
            "several": rng.sample("abcd", rng.randint(0, 3)),
        }[kind]
        for _ in texts
    ]
    y = {"none": None, "several": label_sets}.get(
        kind, [s[:1] and s[0] for s in label_sets]
    )
    names, expected = plain_rows(texts, label_sets)
    vectorizer = with_labels(subword_ngrams=(3, 5), n_jobs=n_jobs)
    np.testing.assert_allclose(
        dense(vectorizer.fit_transform(texts, y)), expected, 1e-9
    )
    np.testing.assert_allclose(dense(vectorizer.transform(texts)), expected, 1e-9)
    assert list(vectorizer.get_feature_names_out()) == names


@pytest.mark.parametrize(
    ("text", "characters"),
    [
        ("東京タワー", "东 京 タ ワ ー 东京 京タ タワ ワー"),
        ("한국 말", "한 국 말 한국"),
        ("ที่นา", "ที่ น า ที่น นา"),
        ("好，吃 a", "好 吃"),
    ],
)
def test_characters_of_every_unspaced_script(text, characters):
    terms = TextVectorizer(None, subword_ngrams=None).build_analyzer()(text)
    assert sorted(terms) == sorted(f"char:{gram}" for gram in characters.split())


def test_a_text_without_subwords_does_not_hide_those_of_the_next():
    vectorizer = TextVectorizer(None, (1, 1), (4, 4))
    rows = vectorizer.fit_transform(["好", "好ok", "ok", "好！"])
    assert list(vectorizer.get_feature_names_out()) == ["char:好", "sub:<ok>"]
    assert (dense(rows) > 0).tolist() == [[1, 0], [1, 1], [0, 1], [1, 0]]


def test_a_mixed_word_gives_both_families_and_a_stop_word_none():
    vectorizer = TextVectorizer((1, 1), (1, 2), (4, 4), stop_words=["的", "the"])
    assert vectorizer.build_analyzer()("T恤的the ok好") == [
        *("char:恤", "char:好", "sub:<t>", "sub:<ok>"),
        *("t恤", "ok", "好"),
    ]


@pytest.mark.parametrize("tokenizer", [None, "jieba", Tokenizer(for_search=True), list])
def test_both_scripts_give_one_row(tokenizer):
    vectorizer = TextVectorizer(tokenizer=tokenizer)
    first, second = dense(vectorizer.fit_transform(["中國科學院", "中国科学院"]))
    assert first.tolist() == second.tolist()


INDICATORS = np.eye(2, dtype=int)[LABELS]


@pytest.mark.parametrize(
    "y",
    [
        np.array(LABELS, float),
        np.array(LABELS, bool)[:, None],
        pd.Series(LABELS, index=range(8, 0, -1), dtype="category"),
        pd.DataFrame({"label": LABELS}),
        pl.Series(list(map(str, LABELS))),
        [{"good"} if label else ("bad",) for label in LABELS],
        INDICATORS,
        2 * INDICATORS - 1,
        pd.DataFrame(INDICATORS).astype("boolean"),
        [[3, 3] if label else [4, 4] for label in LABELS],
        sparse.csr_matrix(np.c_[LABELS]),
        sparse.csr_matrix(INDICATORS),
    ],
)
def test_each_form_of_labels(y):
    expected = with_labels().fit_transform(REVIEWS, iter(LABELS))
    assert_same_matrix(with_labels().fit_transform(REVIEWS, y), expected)
    assert abs(with_labels().fit_transform(REVIEWS) - expected).max() > 0.01


@pytest.mark.parametrize(
    "y",
    [np.linspace(0, 1, 8), np.linspace(0, 1, 16).reshape(8, 2), [1] * 8, [None] * 8],
)
def test_without_classes_it_is_plain_tfidf(y):
    expected = TextVectorizer().fit_transform(REVIEWS, LABELS)
    assert_same_matrix(with_labels().fit_transform(REVIEWS, y), expected, 0)


@pytest.mark.parametrize("y", [LABELS[1:], LABELS * 2, "label"])
def test_labels_that_do_not_fit(y):
    with pytest.raises(ValueError, match=r"y (has|must)"):
        with_labels().fit(REVIEWS, y)


def test_no_family_is_an_error():
    with pytest.raises(ValueError, match="at least one"):
        TextVectorizer(None, None, None).fit(REVIEWS)


@pytest.mark.usefixtures("tiny_batches")
@pytest.mark.parametrize(
    "settings",
    [{}, {"min_df": 2, "n_jobs": 2}, {"vocabulary": ["char:好", "good", "z"]}],
)
@pytest.mark.parametrize("seed", range(3))
def test_partial_fit_with_labels_equals_one_fit(settings, seed, monkeypatch):
    monkeypatch.setattr(ClassCounter, "_SLACK", 300)
    rng = random.Random(seed)
    texts = [*REVIEWS * 2, *random_corpus(rng, 60)]
    y = sorted(rng.choices([1, 2, 10, 3], k=len(texts)))  # Classes come late, too.
    streamed, start = with_labels(**settings), 0
    for end in [*sorted(rng.choices(range(len(texts)), k=8)), len(texts)]:
        streamed.partial_fit(iter(texts[start:end]), y[start:end])
        start = end
        if rng.random() < 0.3:
            streamed = pickle.loads(pickle.dumps(streamed))
    expected = clone(streamed).fit_transform(texts, y)
    assert_same_matrix(streamed.transform(texts), expected, 0)


def test_it_goes_on_from_a_fit_and_one_fraction_ends_the_classes():
    vectorizer = with_labels().fit(REVIEWS[:5], LABELS[:5])
    vectorizer.partial_fit(REVIEWS[5:], LABELS[5:])
    expected = with_labels().fit_transform(REVIEWS, LABELS)
    assert_same_matrix(vectorizer.transform(REVIEWS), expected, 0)
    expected = with_labels().fit([*REVIEWS, "a"]).transform(REVIEWS)
    assert_same_matrix(
        vectorizer.partial_fit(["a"], [0.5]).transform(REVIEWS), expected, 0
    )


def test_shuffled_labels_do_not_inflate_cross_validation():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefgh", k=6)) for _ in range(3000)]
    texts = [" ".join(rng.choices(words, k=20)) for _ in range(600)]
    y = rng.sample([0, 1] * 300, 600)
    honest = cross_val_score(make_pipeline(with_labels(), LinearSVC()), texts, y)
    assert abs(honest.mean() - 0.5) < 0.06
    # The test can tell: fitted outside the folds, the same features do leak.
    leaked = cross_val_score(LinearSVC(), with_labels().fit_transform(texts, y), y)
    assert leaked.mean() > 0.58


def test_memory_does_not_grow_as_classes_times_terms():
    texts = [f"w{i} x{i} y{i}" for i in range(4000)]
    tracemalloc.start()
    n_terms = with_labels().fit_transform(texts, np.arange(4000) // 2).shape[1]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2000 * n_terms / 4


@pytest.mark.parametrize(
    "y",
    [[[0, 1], [1, 2], [0], [2]] * 2, np.array([[0, 1], [1, 1], [2, 0], [3, 2]] * 2)],
)
def test_each_batch_reads_its_labels_as_the_whole_would(y):
    streamed = with_labels()
    for start in range(0, 8, 2):
        streamed.partial_fit(REVIEWS[start : start + 2], y[start : start + 2])
    expected = with_labels().fit_transform(REVIEWS, y)
    assert_same_matrix(streamed.transform(REVIEWS), expected, 0)


def test_jiebas_spaces_are_no_words_and_a_traditional_vocabulary_matches():
    assert "not good" in TextVectorizer(tokenizer="jieba").build_analyzer()("not good")
    assert TextVectorizer(vocabulary=["服務"]).fit_transform(["服务"]).nnz == 1


@pytest.mark.parametrize("method", ["fit", "fit_transform"])
def test_too_few_labels_are_refused_before_the_text_ends(method):
    documents = iter(REVIEWS * 20_000)
    with pytest.raises(ValueError, match="X has more documents"):
        getattr(with_labels(), method)(documents, LABELS)
    assert next(documents)


def test_its_steps_are_the_same_before_and_after_a_fit():
    vectorizer = TextVectorizer()
    assert vectorizer.build_tokenizer()("鐵路很好！") == ["铁路", "很", "好", "!"]
    assert vectorizer.fit(REVIEWS).build_tokenizer()("鐵路很好！") == [
        "铁路",
        "很",
        "好",
        "!",
    ]


def test_what_is_set_on_a_tokenizer_wins():
    def words(**settings):
        vectorizer = TextVectorizer((1, 1), None, tokenizer=Tokenizer(**settings))
        return vectorizer.build_analyzer()("鐵路！")

    assert words() == ["铁路", "!"]
    assert words(keep_symbols=False) == ["铁路"]
    assert words(keep_symbols=False, script="keep") == ["鐵路"]


def test_by_default_a_later_search_on_random_labels_scores_chance():
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(3000)}" for _ in range(20)) for _ in range(400)]
    y = [rng.randrange(2) for _ in texts]

    def score(vectorizer):
        search = GridSearchCV(LinearSVC(), {"C": [1]})
        return make_pipeline(vectorizer, search).fit(texts, y)[-1].best_score_

    assert score(TextVectorizer()) < 0.56 < score(with_labels())


def test_subwords_have_four_letters():
    terms = TextVectorizer(None).build_analyzer()("a soup")
    assert terms == ["sub:<a>", "sub:<sou", "sub:soup", "sub:oup>"]


@pytest.mark.parametrize("cls", [TextVectorizer, BM25])
def test_ties_for_max_features_go_by_the_term(cls):
    words = [f"{number:03}" for number in range(300)]
    settings = {"subword_ngrams": None} if cls is TextVectorizer else {}
    fitted = cls(max_features=20, **settings).fit([*words, *words[::30]])
    assert set(fitted.vocabulary_) == {*words[::30], *words[:11]}


def test_labels_of_minus_one_make_no_cells():
    y = np.where(np.eye(200, dtype=bool), 1, -1).repeat(10, axis=0)
    tracemalloc.start()
    n_labels = Labels.read(y).matrix.nnz
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (n_labels, peak < 2 * y.nbytes) == (2000, True)


def test_running_out_of_memory_names_a_parameter_that_it_has():
    analyzer = TextVectorizer(subword_ngrams=(3, 9)).build_analyzer()
    with (
        pytest.raises(MemoryError, match=r"^subword_ngrams=\(3, 9\)"),
        analyzer.holding_terms(),
    ):
        raise MemoryError

import math
import pickle
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from save_samples import CORPUS, LATER
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from support import (
    REVIEWS,
    assert_same_matrix,
    dense,
    load_samples,
    random_corpus,
)

from sklearn_textrep import BM25, TextVectorizer, Tokenizer

PIECES = (
    "面条 很 好 鐵路 铁路 太差了 good Soup a v1.2 naïve ， ! 😀".split() + [" "] * 6
)
HAN = "[\u4e00-\u9fff]"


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


def plain_rows(texts):
    counts = list(map(plain_terms, texts))

    def factor(term):
        return math.log((1 + len(texts)) / (1 + sum(term in c for c in counts))) + 1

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
@pytest.mark.parametrize("n_jobs", [1, 3])
def test_it_equals_the_formula(n_jobs):
    rng = random.Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(0, 12))) for _ in range(40)]
    names, expected = plain_rows(texts)
    vectorizer = TextVectorizer(subword_ngrams=(3, 5), n_jobs=n_jobs)
    np.testing.assert_allclose(dense(vectorizer.fit_transform(texts)), expected, 1e-9)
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


def test_no_family_is_an_error():
    with pytest.raises(ValueError, match="at least one"):
        TextVectorizer(None, None, None).fit(REVIEWS)


@pytest.mark.usefixtures("tiny_batches")
@pytest.mark.parametrize(
    "settings",
    [{}, {"min_df": 2, "n_jobs": 2}, {"vocabulary": ["char:好", "good", "z"]}],
)
@pytest.mark.parametrize("seed", range(3))
def test_partial_fit_equals_one_fit(settings, seed):
    rng = random.Random(seed)
    texts = [*REVIEWS * 2, *random_corpus(rng, 60)]
    streamed, start = TextVectorizer(**settings), 0
    for end in [*sorted(rng.choices(range(len(texts)), k=8)), len(texts)]:
        streamed.partial_fit(iter(texts[start:end]))
        start = end
        if rng.random() < 0.3:
            streamed = pickle.loads(pickle.dumps(streamed))
    expected = clone(streamed).fit_transform(texts)
    assert_same_matrix(streamed.transform(texts), expected, 0)


@pytest.mark.parametrize("name", ["labelled_between_batches", "text_with_labels"])
def test_one_that_a_release_weighed_by_labels_goes_on_without_them(name):
    samples = load_samples(Path(__file__).parents[1] / "saved/v3/samples.pickle")
    rows = pickle.loads(samples[name]).partial_fit(LATER).transform(CORPUS)
    assert_same_matrix(rows, TextVectorizer().fit(CORPUS + LATER).transform(CORPUS))


def test_jiebas_spaces_are_no_words_and_a_traditional_vocabulary_matches():
    assert "not good" in TextVectorizer(tokenizer="jieba").build_analyzer()("not good")
    assert TextVectorizer(vocabulary=["服務"]).fit_transform(["服务"]).nnz == 1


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


def test_a_later_search_on_random_labels_scores_chance():
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(3000)}" for _ in range(20)) for _ in range(400)]
    y = [rng.randrange(2) for _ in texts]

    def score(vectorizer):
        search = GridSearchCV(LinearSVC(), {"C": [1]})
        return make_pipeline(vectorizer, search).fit(texts, y)[-1].best_score_

    assert score(TextVectorizer()) < 0.56


def test_subwords_have_four_letters():
    terms = TextVectorizer(None).build_analyzer()("a soup")
    assert terms == ["sub:<a>", "sub:<sou", "sub:soup", "sub:oup>"]


@pytest.mark.parametrize("cls", [TextVectorizer, BM25])
def test_ties_for_max_features_go_by_the_term(cls):
    words = [f"{number:03}" for number in range(300)]
    settings = {"subword_ngrams": None} if cls is TextVectorizer else {}
    fitted = cls(max_features=20, **settings).fit([*words, *words[::30]])
    assert set(fitted.vocabulary_) == {*words[::30], *words[:11]}


def test_running_out_of_memory_names_a_parameter_that_it_has():
    analyzer = TextVectorizer(subword_ngrams=(3, 9)).build_analyzer()
    with (
        pytest.raises(MemoryError, match=r"^subword_ngrams=\(3, 9\)"),
        analyzer.holding_terms(),
    ):
        raise MemoryError

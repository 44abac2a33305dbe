import math
import random
from collections import Counter

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from support import corpus, random_corpus

from sklearn_textrep import NGramLanguageModel

SMOOTHINGS = ["kneser_ney", "additive", "none"]
SENTENCES = ["i am sam", "sam i am", "i do not like green eggs"]


def random_sentences(rng, n_sentences):
    words, weights = [f"w{i}" for i in range(60)], [1 / i for i in range(1, 61)]
    return [
        rng.choices(words, weights, k=rng.randint(0, 9)) for _ in range(n_sentences)
    ]


class PlainKneserNey:
    """Chen and Goodman's formulas, by recursion over tuples."""

    def __init__(self, sentences, order):
        padded = [("<s>", *words, "</s>") for words in sentences]
        raw = Counter(
            words[start : start + n]
            for words in padded
            for n in range(1, order + 1)
            for start in range(len(words) - n + 1)
        )
        del raw["<s>",]
        before = Counter(gram[1:] for gram in raw)
        self.counts = {gram: before[gram] or raw[gram] for gram in raw}
        self.n_words = 1 + sum(len(gram) == 1 for gram in raw)

    def probability(self, word, context):
        shorter = self.probability(word, context[1:]) if context else 1 / self.n_words
        seen = {gram[-1]: n for gram, n in self.counts.items() if gram[:-1] == context}
        if not seen:
            return shorter
        n = Counter(
            n for gram, n in self.counts.items() if len(gram) == len(context) + 1
        )
        y = n[1] / (n[1] + 2 * n[2])
        discounts = [0] + [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
        count = seen.get(word, 0)
        freed = sum(discounts[min(n, 3)] for n in seen.values())
        return (count - discounts[min(count, 3)] + freed * shorter) / sum(seen.values())


def test_kneser_ney_equals_the_formulas():
    rng = random.Random(0)
    sentences = [
        [*words, f"rare{rng.randint(0, 150)}"] for words in random_sentences(rng, 200)
    ]
    plain, model = PlainKneserNey(sentences, 3), NGramLanguageModel(3).fit(sentences)
    for *context, word in [
        *sentences[:20],
        ["w1", "new"],
        ["new", "w1"],
        ["w0", "</s>"],
    ]:
        expected = plain.probability(word, ("<s>", *context)[-2:])
        assert model.probability(word, context) == pytest.approx(expected)


def test_relative_frequencies_and_additive_by_hand():
    model = NGramLanguageModel(2, "none").fit(SENTENCES)
    assert model.probability("I") == pytest.approx(2 / 3)
    assert model.probability("</s>", "sam") == pytest.approx(1 / 2)
    assert model.probability("eggs", "i") == model.probability("whale", "i") == 0
    assert model.score_samples(["i am"])[0] == pytest.approx(
        math.log(2 / 3 * 2 / 3 / 2)
    )
    # Eight words, the end and the unknown word.
    model = NGramLanguageModel(2, "additive", alpha=0.5).fit(SENTENCES)
    assert model.probability("am", "i") == pytest.approx(2.5 / (3 + 5))
    assert model.probability("whale", "i") == pytest.approx(0.5 / (3 + 5))
    assert model.probability("am", "whale") == pytest.approx(1 / 10)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_probabilities_sum_to_one_and_chain_to_the_score(smoothing, order):
    rng = random.Random(order)
    for n_sentences in (1, 3, 30, 400):
        sentences = [["w0"], *random_sentences(rng, n_sentences)]
        model = NGramLanguageModel(order, smoothing).fit(sentences)
        for words in [*sentences[:4], *random_sentences(rng, 4), ["new", "w0"]]:
            total = sum(model.probability(word, words) for word in model.vocabulary_)
            assert total == pytest.approx(1)
            assert sum(p for _, p in model.predict_next(words, 999)) == pytest.approx(1)
            steps = [
                model.probability(word, words[:i])
                for i, word in enumerate([*words, "</s>"])
            ]
            assert math.exp(model.score_samples([words])[0]) == pytest.approx(
                math.prod(steps), rel=1e-9, abs=1e-90
            )


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_an_unseen_word_has_finite_perplexity(smoothing):
    model = NGramLanguageModel(5, smoothing).fit(SENTENCES)
    assert math.isfinite(model.perplexity(["i like whales", "whales"]))


def test_the_scores_agree_with_each_other():
    model, texts = NGramLanguageModel().fit(SENTENCES), ["i am", None]
    logs = model.score_samples(texts)
    assert model.transform(texts)[:, 0] == pytest.approx(logs / [3, 1])
    assert model.perplexity(texts) == pytest.approx(math.exp(-logs.sum() / 4))


def test_a_grid_search_chooses_the_order():
    rng = random.Random(0)
    texts = [rng.choice(["a x b", "c x d"]) for _ in range(60)]
    search = GridSearchCV(NGramLanguageModel(), {"order": [1, 2, 3]}).fit(texts)
    assert search.best_params_ == {"order": 3}


def test_characters():
    model = NGramLanguageModel(analyzer="char").fit(["今天天气真不错", "今天天晴"])
    assert model.predict_next("今天天气", k=1)[0][0] == "真"
    with pytest.raises(ValueError, match="one token"):
        model.probability("天气")


def test_samples_are_seeded_and_follow_the_model():
    model = NGramLanguageModel(2, "none").fit(["a b", "a b", "a b", "a c"])
    samples = model.sample(2000, random_state=0)
    assert samples == model.sample(2000, random_state=0)
    assert samples.count(["a", "b"]) + samples.count(["a", "c"]) == 2000
    assert samples.count(["a", "b"]) == pytest.approx(1500, abs=70)
    assert model.sample(context="a b") == [[]]
    assert model.sample(max_length=1) == [["a"]]


def test_text_that_spells_a_marker_stays_text():
    model = NGramLanguageModel(2, "none", tokenizer="whitespace").fit(["a </s> b"])
    assert model.predict_next("a") == [("<U+003C>/s>", 1)]
    assert model.predict_next("a </s>") == [("b", 1)]
    assert model.sample() == [["a", "</s>", "b"]]


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@pytest.mark.parametrize("order", [1, 2, 5])
def test_kenlm_reads_our_file_and_agrees(tmp_path, smoothing, order):
    kenlm = pytest.importorskip("kenlm")
    rng = random.Random(1)
    model = NGramLanguageModel(order, smoothing).fit(random_sentences(rng, 100))
    model.to_arpa(tmp_path / "model.arpa")
    theirs = kenlm.Model(str(tmp_path / "model.arpa"))
    texts = [" ".join(words) for words in random_sentences(rng, 100)] + ["w0 new w1"]
    expected = [theirs.score(text) * math.log(10) for text in texts]
    np.testing.assert_allclose(model.score_samples(texts), expected, rtol=1e-5)


def test_any_token_can_be_written(tmp_path):
    kenlm = pytest.importorskip("kenlm")
    model = NGramLanguageModel(analyzer="char").fit(random_corpus(random.Random(2), 99))
    model.to_arpa(tmp_path / "characters.arpa")
    theirs = kenlm.Model(str(tmp_path / "characters.arpa"))
    expected = theirs.score("a <U+0020> b") * math.log(10)
    assert model.score_samples(["a b"])[0] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("order", "kenlm_perplexity"), [(3, 379.25), (5, 375.05)])
def test_wikitext_perplexity_is_kenlms(order, kenlm_perplexity):
    model = NGramLanguageModel(order, tokenizer="whitespace", lowercase=False)
    model.fit(corpus("en_wikitext2_valid"))
    perplexity = model.perplexity(corpus("en_wikitext2_test"))
    assert perplexity == pytest.approx(kenlm_perplexity, rel=0.005)


def test_a_word_is_read_as_text_is():
    model = NGramLanguageModel().fit(["ＡＢＣ def"])
    assert model.probability(" ＡＢＣ") == model.probability("abc")
    for wrong in ("abc def", "", "，"):
        with pytest.raises(ValueError, match="one token"):
            model.probability(wrong)

"""Tokenizer("jieba") gives exactly jieba.lcut."""

import random

import jieba
import pytest
from support import LABELLED_SETS, corpus, new_jieba, random_text

from sklearn_textrep import Tokenizer


@pytest.fixture(autouse=True)
def _own_split_words(monkeypatch):
    # jieba keeps the words of frequency 0 in one set for all its tokenizers.
    monkeypatch.setattr(jieba.finalseg, "Force_Split_Words", set())


def assert_same_cuts(ours, theirs, texts):
    for text, tokens in zip(texts, ours.transform(texts), strict=True):
        assert tokens == theirs.lcut(text, HMM=ours.hmm), text


@pytest.mark.parametrize("hmm", [True, False])
def test_random_text(hmm):
    rng = random.Random(1)
    texts = [random_text(rng) for _ in range(3000)]
    # Characters that the HMM never saw tie at every step.
    texts += ["".join(rng.choices("龘靐齉爨丂的大a1.%", k=12)) for _ in range(1000)]
    assert_same_cuts(Tokenizer("jieba", hmm=hmm), jieba, texts)


@pytest.mark.parametrize("hmm", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_random_user_words(hmm, seed):
    rng = random.Random(seed)

    def make(longest):
        return "".join(
            rng.choices("中国大学生活杭研龘的aB1+ ", k=rng.randint(1, longest))
        )

    frequencies = [None, None, 0, 1, 50, 10**5, 10**10]
    words = {make(4).strip() or "杭研": rng.choice(frequencies) for _ in range(40)}
    theirs = new_jieba()
    for word, frequency in words.items():
        theirs.add_word(word, frequency)
    texts = [make(20) for _ in range(1500)]
    assert_same_cuts(Tokenizer("jieba", user_words=words, hmm=hmm), theirs, texts)


def test_user_dictionary_file(tmp_path):
    path = tmp_path / "words.txt"
    lines = [
        "云计算 5",
        "李小福 2 nr",
        "凯特琳 nz",
        "台中",
        "Edu Trust认证 2000",
        "杭研 0",
    ]
    path.write_text("\n".join(lines), encoding="utf-8")
    theirs = new_jieba()
    with path.open("rb") as file:
        theirs.load_userdict(file)
    texts = [
        "李小福是云计算专家，凯特琳在台中考了Edu Trust认证",
        "他来到了网易杭研大厦",
    ]
    assert_same_cuts(Tokenizer("jieba", user_words=path), theirs, texts)


@pytest.mark.parametrize("hmm", [True, False])
def test_another_dictionary_full_of_ties(tmp_path, hmm):
    rng = random.Random(2)

    def make(longest):
        return "".join(rng.choices("甲乙丙丁戊a", k=rng.randint(1, longest)))

    path = tmp_path / "dictionary.txt"
    lines = [f"{make(3)} {rng.choice([0, 1, 2, 2, 4])} n\n" for _ in range(60)]
    path.write_text("".join(lines), encoding="utf-8")
    ours = Tokenizer("jieba", dictionary=path, hmm=hmm)
    assert_same_cuts(ours, new_jieba(path), [make(25) for _ in range(1500)])


@pytest.mark.slow
@pytest.mark.parametrize("hmm", [True, False])
@pytest.mark.parametrize("name", LABELLED_SETS)
def test_whole_corpora(name, hmm):
    assert_same_cuts(Tokenizer("jieba", hmm=hmm), jieba, corpus(name))

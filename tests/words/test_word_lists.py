"""User words and stop words, in the forms that people have them."""

import random

import pandas as pd
import pytest
from support import as_users_save_it

from sklearn_textrep import BagOfWords, NGramVectorizer, Tokenizer
from sklearn_textrep.words.word_files import read_word_file

WORDS = ["云吞面馆", "杭研大厦"]


@pytest.fixture
def write(tmp_path):
    def write(content, name="words.txt"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


def assert_whole(tokenizer, words=WORDS):
    assert tokenizer.transform(words) == [[word] for word in words]


def test_the_words_are_split_without_a_list():
    assert all(len(tokens) > 1 for tokens in Tokenizer().transform(WORDS))


@pytest.mark.parametrize("method", ["auto", "jieba"])
@pytest.mark.parametrize(
    ("line", "tag"),
    [
        ("{} nr2", "nr2"),
        ("{} NN", "NN"),
        ("{} PROPN", "PROPN"),
        ("{} 名词", "名词"),
        ("{}\tSHOP", "SHOP"),
        ("{}\t500\t店名", "店名"),
        ("{},n", "n"),
        ("{};500;n", "n"),
        ('"{}","nz",500.0', "nz"),
        ("{} nz 1000", "nz"),
        ("{} nis 1000 v 2", "nis"),
        ("{} i 1000", "i"),
        ('"{}" 500 nt', "nt"),
        ("{},", None),
        ("{},500", None),
        ('"{}"', None),
        ("{} 500 nt,,", "nt"),
    ],
)
def test_lines_in_other_formats(tmp_path, line, tag, method):
    for content in as_users_save_it([line.format(word) for word in WORDS])[::2]:
        (tmp_path / "words.txt").write_bytes(content)
        tokenizer = Tokenizer(method, user_words=tmp_path / "words.txt")
        assert_whole(tokenizer)
        assert tag is None or tokenizer.tag(WORDS[0]) == [(WORDS[0], tag)]


@pytest.mark.parametrize(
    "content",
    [
        pd.Series(WORDS).to_csv(),
        pd.Series(WORDS, index=[7, 3], name="词").to_csv(),
        pd.Series(WORDS).to_csv(header=False),
        pd.Series(WORDS).to_csv(index=False),
        pd.Series([500, 600], index=WORDS).to_csv(),
        pd.DataFrame({"word": WORDS, "count": 500, "tag": "n"}).to_csv(),
        pd.DataFrame({"word": WORDS, "count": 500}).to_csv(index=False),
        pd.Series(WORDS).to_csv(sep="\t"),
        "1\t{}\n2\t{}".format(*WORDS),
        "、".join(WORDS),
        "，".join([*WORDS, "海参"]) + "\n",
        "\n\ufeff".join(WORDS),
        "\ufeff".join(WORDS),
    ],
)
def test_whole_files_in_other_formats(write, content):
    assert_whole(Tokenizer(user_words=write(content)))


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("蓝牙 5.0", "蓝牙 5.0"),
        ("苯,1,2-二甲基 3 nz", "苯,1,2-二甲基"),
        ("1,2-二甲基苯", "1,2-二甲基苯"),
        ('"苯,1,2-二甲基",3', "苯,1,2-二甲基"),
        ("维生素 c 10", "维生素 c"),
        ("华为 P30", "华为 P30"),
        ("iPhone 15\t9", "iPhone 15"),
        ("1,000", "1,000"),
    ],
)
def test_words_that_look_like_other_formats(write, line, word):
    assert_whole(Tokenizer(user_words=write(line)), [word])


@pytest.mark.parametrize(
    "line",
    [
        "云吞面馆、杭研大厦",
        "云吞面馆 店名",
        "云吞面馆 0.5",
        "云吞面馆 FOOD",
        "云吞面馆,500,n,备注",
        "云吞面馆 # 店名",
        "云吞面馆\tyun tun mian guan\t100",
        "云吞面馆 yun2 tun1 mian4 guan3",
        "云吞面馆 yún tūn miàn guǎn 100",
        "'yun'tun'mian'guan 云吞面馆",
        "云吞面馆\t0",
    ],
)
def test_whatever_follows_a_word_it_is_whole(write, line):
    tokenizer = Tokenizer(user_words=write(f"海参\n{line}"))
    assert_whole(tokenizer, WORDS[:1])
    assert not [word for word, *_ in tokenizer._read_user_words() if "yun" in word]


@pytest.mark.parametrize("kind", ["auto", "jieba", "stop"])
def test_a_line_means_the_same_beside_any_others(write, kind):
    lines = (
        "维生素 c 10|维他命 e 20|the,and|海参 nz 9|1,000|0,面馆|a、b|GPT-4,300".split(
            "|"
        )
    )
    alone = [entry for line in lines for entry in read_word_file(write(line), kind)]
    assert read_word_file(write("\n".join(lines)), kind) == alone
    assert {"维生素 c", "维他命 e", "the", "and", "1,000", "面馆"} < {
        e.word for e in alone
    }


def test_listing_a_word_never_splits_it(write):
    counts = {"金融市场": 2, "金融": 9_000_000, "市场": 9_000_000, "云吞面馆": 1}
    path = write("".join(f"{word}\t{count}\n" for word, count in counts.items()))
    for given in (path, counts):
        assert_whole(Tokenizer(user_words=given), list(counts))
        assert_whole(Tokenizer(user_words=given, user_frequencies=False), list(counts))
        as_given = Tokenizer(user_words=given, user_frequencies=True)
        assert as_given("金融市场") == ["金融", "市场"]
    assert Tokenizer(user_words=write("海参 0"))("海参") == ["海", "参"]


def test_every_word_of_a_list_with_random_counts_is_whole():
    rng = random.Random(0)
    parts = "金融 市场 中国 人民 的 大 学 银行 龘".split()
    words = {"".join(rng.choices(parts, k=rng.randint(1, 4))) for _ in range(600)}
    counts = {word: int(10 ** rng.uniform(0, 7)) for word in sorted(words)}
    assert_whole(Tokenizer(user_words=counts), list(counts))


@pytest.mark.parametrize(
    "line", ["i | subject", "i    |subject", "i # pronoun", "i,120", "i\t120", "i 120"]
)
def test_a_stop_word_with_a_remark(write, line):
    path = write(f' | A list.\n# Of words.\n{line}\n#\n,\n"\nof a')
    assert BagOfWords(stop_words=path).get_stop_words() == {"i", "#", ",", '"', "of a"}


def test_a_header_is_no_stop_word(write):
    for content in (
        "word\nthe",
        "stopword,count\nthe,9",
        "0\nthe",
        "A list,\n,\npos,count,word\nDET,9,the",
    ):
        assert BagOfWords(stop_words=write(content, "a.csv")).get_stop_words() == {
            "the"
        }


def test_a_contraction_goes_with_its_stop_word():
    words = BagOfWords(stop_words=["you", "don", "t", "it's"]).build_analyzer()
    assert (
        words("You're sure it’s so? We'll see, don't go")
        == "sure so we'll see go".split()
    )


@pytest.mark.parametrize("tail", ["", " é"])
def test_a_stop_word_with_s_leaves_the_word_without(tail):
    listed = ["Apple's", "let's", "one's", "c's", "green tea's"]
    words = BagOfWords(stop_words=listed).build_analyzer()
    kept = "apple let one c green tea"
    assert words(kept + tail) == (kept + tail).split()
    assert words("Apple's LET’S one's green tea's c's" + tail) == tail.split()


def test_a_negation_goes_if_its_verb_and_not_are_stop_words():
    text = "don't isn't can't won't needn't go"
    assert BagOfWords(stop_words="english").build_analyzer()(text) == ["needn't"]
    words = BagOfWords(stop_words=["do", "is", "can"]).build_analyzer()
    assert words(text) == text.split()


def test_a_callable_that_rewrites_stop_words_is_named():
    def stems(text):
        return [word.removesuffix("s") for word in text.split()]

    with pytest.warns(UserWarning, match="inconsistent.*'wa'"):
        BagOfWords(tokenizer=stems, stop_words=["was"]).fit(["a b"])


def test_several_files(write):
    paths = [write(word, f"{number}.txt") for number, word in enumerate(WORDS)]
    for given in (paths, list(map(str, paths)), set(paths), [paths[0], WORDS[1]]):
        assert_whole(Tokenizer(user_words=given))
    with pytest.warns(UserWarning, match=r"0\.txt.*pathlib\.Path"):
        Tokenizer(user_words=[str(paths[0]), WORDS[1]]).fit()
    with pytest.raises(FileNotFoundError, match=r"absent\.txt.*dict"):
        Tokenizer(user_words=[str(paths[0]), "absent.txt"]).fit()


@pytest.mark.parametrize("joint", ["\n\ufeff", "\ufeff"])
def test_dictionaries_that_were_joined(write, joint):
    path = write(joint.join(f"{word} 5 n" for word in WORDS))
    assert_whole(Tokenizer(dictionary=path, hmm=False))


@pytest.mark.parametrize(
    ("stop_words", "text", "left"),
    [
        (["WiFi", "ＧＰＵ", "cafe\u0301"], "wifi GPU café soup", "soup"),
        (["doesn't", "won’t"], "doesn't doesn’t won't won", "won"),
        (["doesn't"], "İİ doesn't Σ", "i̇i̇ σ"),
        (["green tea"], "green tea, green, tea", "green tea"),
        (["e.g.", "etc.", "'ll"], "e.g. 'll etc. e", "e"),
        (["不尽然", "不太好", "——", "［①］", ".日"], "不太好 不 日", "不 日"),
        (["我們", "这里"], "我们 我們 這裡 這裏 鐵路", "鐵路"),
        ("chinese", "這個鐵路", "鐵路"),
        ("chinese+english", "the 面条 的 chinese", "面条 chinese"),
        (["chinese", "english"], "the 面条 的 chinese", "面条 chinese"),
    ],
)
def test_stop_words_are_folded_as_the_text_is(stop_words, text, left):
    bag = BagOfWords(stop_words=stop_words).fit([text])
    assert bag.build_analyzer()(text) == left.split()


def test_explain_lists_what_folded_stop_words_removed():
    bag = BagOfWords(stop_words=["WiFi", "doesn't"]).fit(["soup"])
    assert bag.explain("WIFI doesn't soup").stop_words == ["wifi", "doesn't"]


def test_stop_words_from_files(write):
    first, second = write("soup\n\ufeffthe", "a.txt"), write("tea", "b.txt")
    for given in (str(first), [first], [str(first), str(second)]):
        bag = BagOfWords(stop_words=given).fit(["the soup rice"])
        assert list(bag.vocabulary_) == ["rice"]
    with pytest.raises(FileNotFoundError, match=r"absent\.txt"):
        BagOfWords(stop_words="absent.txt").fit(["a"])


def test_other_tokenizers_take_stop_words_as_scikit_learn_does():
    ngrams = NGramVectorizer(tokenizer="sklearn", ngram_range=(1, 1))
    with pytest.warns(UserWarning, match="inconsistent.*wifi"):
        ngrams.set_params(stop_words=["WiFi", "a.txt"]).fit(["wifi"])
    with pytest.warns(UserWarning, match=r"very words.*'chinese\+english'"):
        ngrams.set_params(stop_words=["chinese", "english"]).fit(["the chinese"])
    assert list(ngrams.vocabulary_) == ["the"]


def test_phrases_are_not_taken_for_other_formats(write):
    words = ["华为 mate", "苹果 vr", "维生素 c"]
    assert_whole(
        Tokenizer(user_words=write("".join(f"{w} 60\n" for w in words))), words
    )
    words = ["GPT-4", "Win-10"]
    assert_whole(
        Tokenizer(user_words=write("".join(f"{w},300\n" for w in words))), words
    )


@pytest.mark.parametrize(
    "content", ["我,是", "我、是\n", '"我"\n是,', pd.Series(["我", "是"]).to_csv()]
)
def test_stop_words_from_a_spreadsheet(write, content):
    assert BagOfWords(stop_words=write(content)).get_stop_words() == {"我", "是"}

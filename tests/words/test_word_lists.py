"""User words and stop words, in the forms that people have them."""

import itertools
import random

import pandas as pd
import pytest
from support import as_users_save_it

from sklearn_textrep import (
    BagOfWords,
    DataWarning,
    InvalidInputError,
    NGramVectorizer,
    ParameterWarning,
    Tokenizer,
)
from sklearn_textrep.words.word_files import UserWord, read_word_file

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
        entries = read_word_file(tmp_path / "words.txt", method)
        assert [entry.tag for entry in entries] == [tag] * len(WORDS)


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


@pytest.mark.parametrize("kind", ["auto", "jieba", "stop"])
@pytest.mark.parametrize(
    ("content", "entry"),
    [
        ("id,category,word\n1,food,云吞面馆", ["云吞面馆"]),
        (",count,word\n0,5,云吞面馆", ["云吞面馆", 5]),
        ("类别,词语,备注\n餐饮,云吞面馆,", ["云吞面馆"]),
        ("类别,词语,词频\n,云吞面馆,5", ["云吞面馆", 5]),
        ("word,note\n云吞面馆,面、饭", ["云吞面馆"]),
        ('word,count\n"Room #5",3', ["Room #5", 3]),
        ("word,count,tag,source,date\n云吞面馆,5,n,web,2020", ["云吞面馆", 5, "n"]),
        ("lang,word,count,a,b\nen,the,5,q,x", ["the", 5]),
        ("count,word\n5,云吞面馆", ["云吞面馆", 5]),
        ("rank,count,word\n1,5,云吞面馆", ["云吞面馆", 5]),
        ("keyword,count\n云吞面馆,5", ["云吞面馆", 5]),
        ("名称,次数\n云吞面馆,5", ["云吞面馆", 5]),
        ("店铺,次数\n云吞面馆,5", ["云吞面馆", 5]),
        ('word,note\n云吞面馆,"a\nb"', ["云吞面馆"]),
        ('word;count\n云吞面馆;"1,200"', ["云吞面馆", 1200]),
        ("word,sentiment\n云吞面馆,0", ["云吞面馆"]),
        ("word,count,tag\niPhone 15", ["iPhone 15"]),
        ("word,count\n\ufeffword,count\n云吞面馆,5", ["云吞面馆", 5]),
        (",0,1,2\n0,云吞面馆,5,n", ["云吞面馆", 5, "n"]),
    ],
)
def test_a_header_gives_the_columns(tmp_path, content, entry, kind):
    expected = UserWord(*entry)
    if kind == "stop":
        expected = expected._replace(frequency=None)
    for name in ("a.csv", "a.txt"):
        for saved in as_users_save_it(content.split("\n")):
            (tmp_path / name).write_bytes(saved)
            assert read_word_file(tmp_path / name, kind) == [expected]


@pytest.mark.parametrize(
    ("name", "sep"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")]
)
@pytest.mark.parametrize("index", [False, True])
def test_any_frame_comes_back(write, name, sep, index):
    words = ["云吞面馆", "Room #5", "360", 'a "b", c; d', "的、了", "n", "a | b", ","]
    notes = ["", "面、饭", "a\n\nb", "1", "x,y", "x;y", '"', "n"]
    frame = pd.DataFrame({"word": words, "count": 5, "tag": "nz", "memo": notes})
    for columns in itertools.permutations(frame):
        path = write(frame[list(columns)].to_csv(sep=sep, index=index), name)
        assert read_word_file(path, "auto") == [(word, 5, "nz") for word in words]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("绿茶 green tea", "绿茶 green tea"),
        ("绿茶 tea", "绿茶 tea"),
        ("维生素 c 10", "维生素 c"),
        ("苹果 vr 60", "苹果 vr"),
        ("的、了，和、是", "的|了|和|是"),
        ("的、a", "的|a"),
        ("the;and,of", "the|and|of"),
        ("a,b,1,2", "a|b|1|2"),
        ("1,2,the", "1|2|the"),
        ("1,the,2,and", "1|the|2|and"),
        ("the, and, of, page 1", "the|and|of|page 1"),
        ("word,the,and\nof,to", "word|the|and|of|to"),
        (",the,and", "the|and"),
        (",the,and\nof", "the|and|of"),
        ("the\tand\tof", "the|and|of"),
        ("['the', 'and']", "the|and"),
        ("the 0.05", "the"),
        ("1、的", "的"),
    ],
)
def test_a_stop_list_removes_just_its_words(write, content, words):
    assert BagOfWords(stop_words=write(content)).get_stop_words() == {*words.split("|")}


@pytest.mark.parametrize(
    ("name", "content", "entries"),
    [
        ("a.txt", "360\tnz", [("360", None, "nz")]),
        ("a.txt", "云吞面馆 1,200 n", [("云吞面馆", 1200, "n")]),
        ("a.txt", "云吞面馆\t杭研大厦\t博库书城", [*zip([*WORDS, "博库书城"])]),
        ("a.txt", "云吞面馆、360", [("云吞面馆",), ("360",)]),
        ("a.txt", "Room #5", [("Room #5",)]),
        ("a.txt", "1,2-二甲基苯,5", [("1,2-二甲基苯", 5)]),
        ("a.tsv", "1,2-二甲基苯", [("1,2-二甲基苯",)]),
        ("a.txt", "yun'tun'mian'guan\t云吞面馆\t1", [("云吞面馆", 1)]),
        ("a.txt", "ytmg,1=云吞面馆", [("云吞面馆",)]),
        ("a.txt", "云吞面馆(yun|tun|mian|guan) 100", [("云吞面馆", 100)]),
        ("a.yaml", "---\nname: a\n...\n云吞面馆\tyun tun\t5%", [("云吞面馆",)]),
    ],
)
def test_a_user_list_adds_just_its_words(write, name, content, entries):
    expected = [UserWord(*entry) for entry in entries]
    assert read_word_file(write(content, name), "auto") == expected


@pytest.mark.parametrize(
    ("name", "kind", "content", "message"),
    [
        ("a.txt", "auto", "海参\n\n云吞面馆,500,n,备注", "line 3.*several words"),
        ("a.txt", "auto", "海参\n云吞面馆,餐饮,5", "line 2.*several words"),
        ("a.txt", "auto", "1,餐饮,云吞面馆,5", "line 1.*several words"),
        ("a.txt", "auto", "云吞面馆,5,杭研大厦,6", "line 1.*several words"),
        ("a.txt", "stop", "the,120,article", "line 1.*several words"),
        ("a.txt", "stop", "word,the,and\nof,to,in", "line 1.*may be a header"),
        ("a.csv", "auto", "Shop,Sales\nword,tag\n海参,n", "line 2.*may be a header"),
        ("a.csv", "stop", "1,the,en\n2,and,en", "line 1.*several words"),
        ("a.csv", "auto", "店铺,销量\n云吞面馆,5", "line 1.*may be a header"),
        ("a.csv", "auto", "城市,店铺,次数\n杭州,云吞面馆,5", "line 1.*holds the words"),
        ("a.csv", "auto", "word,count\n海参,1\n1,2-二甲基苯,5", "line 3.*quotes"),
        ("a.csv", "auto", 'word,note\n海参,"a\n云吞面馆,b', "line 2.*not closed"),
        ("a.csv", "stop", 'word\n"\nand\n"\nof', "line 2.*close them"),
    ],
)
def test_an_ambiguous_file_is_refused(write, name, kind, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read_word_file(write(content, name), kind)


@pytest.mark.parametrize("content", ["海参\t0", "海参,0", "word,count\n海参,0"])
def test_a_zero_in_a_table_removes_a_word_if_frequencies_count(write, content):
    path = write(content)
    assert Tokenizer(user_words=path)("海参") == ["海参"]
    assert Tokenizer(user_words=path, user_frequencies=True)("海参") == ["海", "参"]


def test_the_name_of_a_list_among_stop_words_is_pointed_out():
    with pytest.warns(ParameterWarning, match=r"'chinese', 'english'.*get_stop_words"):
        BagOfWords(stop_words=["chinese", "english", "没有"]).fit(["the soup"])
    both = [*BagOfWords(stop_words="english").get_stop_words(), "没有", "English"]
    assert BagOfWords(stop_words=both).build_analyzer()("the english 没有 tea") == [
        "tea"
    ]


@pytest.mark.parametrize(
    ("name", "kind", "content", "words", "message"),
    [
        ("a.txt", "stop", "the\tand\nof\tto", "the and of to", "line 1.*as a word"),
        (
            "a.csv",
            "auto",
            "海参\n云吞面馆,餐饮",
            "海参 云吞面馆 餐饮",
            "line 2.*as a word",
        ),
    ],
)
def test_a_second_column_of_text_is_pointed_out(
    write, name, kind, content, words, message
):
    with pytest.warns(DataWarning, match=message) as caught:
        entries = read_word_file(write(content, name), kind)
    assert len(caught) == 1
    assert [entry.word for entry in entries] == words.split()

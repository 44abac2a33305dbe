"""The one reader of lists: its grammar, its headers and JSON."""

import io
import json

import jieba
import pytest

from sklearn_textrep import BagOfWords, InvalidInputError, Tokenizer
from sklearn_textrep.retrieval.synonyms import Synonyms
from sklearn_textrep.words.list_files import ARROW, read_list
from sklearn_textrep.words.word_files import UserWord, read_word_file


@pytest.fixture
def write(tmp_path):
    def write(content, name="list.txt"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


def words_in(path, kind):
    return [entry.word for entry in read_word_file(path, kind)]


@pytest.mark.parametrize("kind", ["auto", "stop"])
@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("ytmg 云吞面馆", "云吞面馆"),
        ("ytmg\t云吞面馆", "云吞面馆"),
        ("1. 钢化膜\n2.手机壳\n3、耳机", "钢化膜 手机壳 耳机"),
        ("钢化膜/n", "钢化膜"),
        ("的|了|和", "的 了 和"),
        ("的 | 了 | 和", "的 了 和"),
        ("的/了/和", "的 了 和"),
        ("(1) 钢化膜\n2) case\n- cover", "钢化膜 case cover"),
        ("钢化膜:120\n“的”，“了”", "钢化膜 的 了"),
        ("[('钢化膜', 120), ('case', 100)]", "钢化膜 case"),
        ("Counter({'the': 120, 'of': 100})", "the of"),
        ("STOP = ['the', 'a']", "the a"),
        ('{"stopwords": ["the", "a"]}', "the a"),
        ("TCP/IP", "TCP/IP"),
        ("C++ 3 nz", "C++"),
        ("{'the', 'a', 'of'}", "a of the"),
        ("frozenset({'the', \"don't\", 'a'})", "a don't the"),
        ("['the',\n 'a',\n 'of']", "the a of"),
        ("词语 词频\n钢化膜 5", "钢化膜"),
        ("My list\nword\tcount\nthe\t5", "the"),
    ],
)
def test_ordinary_lines(write, content, words, kind):
    assert words_in(write(content), kind) == words.split()


def test_under_jieba_a_line_is_read_as_jieba_reads_it(write):
    lines = (
        "1.八段锦操|甲乙丙丁/戊己庚辛 5|ipad 保护套装盒|green tea|云吞面馆 3 nz".split(
            "|"
        )
    )
    path, theirs = write("\n".join(lines)), jieba.Tokenizer()
    theirs.load_userdict(io.StringIO(path.read_text("utf-8")))
    ours, text = Tokenizer("jieba", user_words=path), "，".join(lines)
    assert ours(text) == theirs.lcut(text)
    assert "1.八段锦操" in ours(text)


def test_a_number_ends_a_stop_phrase_unless_the_list_has_counts(write):
    for content in ("Windows 11", "the\nwindows 11", "Windows 11\niPhone 15"):
        words = BagOfWords(stop_words=write(content)).build_analyzer()
        assert words("clean windows, Windows 11") == ["clean", "windows"]
    counted = write("Said 500\nMr 300\nLondon 20")
    assert words_in(counted, "stop") == ["Said", "Mr", "London"]


@pytest.mark.parametrize("mark", [",", " ", "、"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_long_list_on_one_line(write, mark, name):
    words = [f"longer_word{number}" for number in range(15_000)]
    assert words_in(write(mark.join(words), name), "stop") == words


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        (["的", ",", "iPhone 15", '"'], [("的",), (",",), ("iPhone 15",), ('"',)]),
        ({"钢化膜": 5}, [("钢化膜", 5)]),
        ([["钢化膜", 5, "n"]], [("钢化膜", 5, "n")]),
        ([{"id": 1, "word": "钢化膜", "count": 5}], [("钢化膜", 5)]),
    ],
)
def test_json(write, content, entries):
    path = write(json.dumps(content, indent=1), "a.json")
    assert read_word_file(path, "auto") == [UserWord(*entry) for entry in entries]


@pytest.mark.parametrize(
    ("content", "message"),
    [('["a",\n"b"', "line 2"), ('{"en": ["a"], "zh": ["的"]}', "item 1")],
)
def test_other_json_is_refused(write, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read_list(write(content, "a.json"))


def test_solrs_arrow_and_escaped_comma(write):
    _, [row] = read_list(write(r"device => laptop, 10\,5 inch tablet # one way"))
    assert row.cells == ["device", ARROW, "laptop", "10,5 inch tablet"]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_rows_number_is_no_synonym(write, name):
    path = write("序号,词语,同义词,备注\n1,番茄,西红柿,已核对", name)
    assert Synonyms.read(path).groups == (("番茄", "西红柿"),)

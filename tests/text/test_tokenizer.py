import gc
import marshal
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import jieba
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from support import LABELS, REVIEWS, as_users_save_it, random_text

from sklearn_textrep import BagOfWords, NGramVectorizer, SearchIndex, Tokenizer
from sklearn_textrep.text.normalize import FOLDS


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("国足爱吃海参", "国足 爱 吃 海参"),
        ("面条 很香，好吃！\n", "面条 很香 好吃"),
        ("买了T恤", "买 了 t恤"),
        ("去做b超", "去 做 b超"),
        ("USB超级快", "usb 超级 快"),
        ("don't don’t Apple's APPLE’S", "don't don't apple apple"),
        ("售价1,299.00元，上升12.5%", "售价 1,299.00 元 上升 12.5%"),
        ("an _important_ note __init__ a_b a__b", "an important note init a_b a__b"),
        ("別著急", "別著急"),  # jieba has 别着急 as one word.
        ("v1.2.3", "v1.2.3"),
        ("３．５", "3.5"),
        ("𠮷野家", "𠮷 野家"),
        ("I use C++", "i use c++"),
        ("ＧＰＵ２０２４", "gpu2024"),
        ("café很好", "café 很 好"),
        ("涨了3.5", "涨 了 3.5"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("颱風過後鐵路恢復通車", "颱風 過後 鐵路 恢復 通車"),
        ("\u2f08\u2f2f智能", "人工智能"),
        ("\uf90a融 ﬁnal", "金融 final"),
        ("cafe\u0301 caf\u00e9", "café café"),
        ("in\u00adfor\u00admation in\u200bfor\u2060mation", "information information"),
        ("衞生署 羣眾 峯會 閲讀", "衞生署 羣眾 峯會 閲讀"),
        ("\ufeff铁\u200b路", "铁路"),
        ("ภาษา\u200bไทย", "ภาษา ไทย"),
    ],
)
def test_default_words(text, tokens):
    assert BagOfWords().build_analyzer()(text) == tokens.split()


def test_one_character_words_tell_reviews_apart():
    first, second = BagOfWords().fit_transform(["面馆 很 好", "面馆 不 好"]).toarray()
    assert list(first) != list(second)


def test_symbols_are_kept_on_request_and_emoji_stay_whole():
    tokens = Tokenizer(keep_symbols=True)("好！ 👍🏽👨‍👩‍👧🇨🇳❤️")
    assert tokens == ["好", "!", "👍🏽", "👨‍👩‍👧", "🇨🇳", "❤️"]


def test_user_phrases_stay_whole_and_never_split_a_word():
    tokenizer = Tokenizer(user_words=["green tea", "A/B测试", "tea"])
    assert tokenizer("Green Tea, steam") == ["Green Tea", "steam"]
    assert tokenizer("做a/b测试 evergreen tea") == ["做", "a/b测试", "evergreen", "tea"]


def test_user_phrases_follow_accent_stripping():
    tokenizer = Tokenizer(user_words=["café au lait"])
    analyze = BagOfWords(tokenizer=tokenizer, strip_accents="unicode").build_analyzer()
    assert analyze("Café au lait!") == ["cafe au lait"]


def test_frequency_zero_removes_a_word():
    assert Tokenizer(user_words={"海参": 0, "C++": 0})("海参 c++") == ["海", "参", "c"]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_user_words_reach_workers_and_no_other_estimator(n_jobs):
    texts = [f"云吞面馆{review}" for review in REVIEWS]
    bag = BagOfWords(tokenizer=Tokenizer(user_words=["云吞面馆"]))
    pipeline = make_pipeline(bag, LogisticRegression())
    result = cross_validate(
        pipeline, texts, LABELS, cv=2, n_jobs=n_jobs, return_estimator=True
    )
    assert all("云吞面馆" in fitted[0].vocabulary_ for fitted in result["estimator"])
    assert "云吞面馆" not in BagOfWords().fit(texts).vocabulary_


def test_it_serves_scikit_learn_and_survives_clone_and_pickle():
    vectorizer = CountVectorizer(tokenizer=Tokenizer("jieba"), token_pattern=None)
    vectorizer = pickle.loads(pickle.dumps(clone(vectorizer).fit(["国足爱吃海参"])))
    assert vectorizer.transform(["海参"]).sum() == 1


def test_a_new_parameter_counts_at_once():
    tokenizer = Tokenizer()
    assert tokenizer("a, bc") == ["a", "bc"]
    assert tokenizer.set_params(method="whitespace")("a, bc") == ["a,", "bc"]
    tokenizer.method = "sklearn"
    assert tokenizer("a, bc") == ["bc"]


def test_a_long_unknown_run_is_cut_whole():
    assert "".join(Tokenizer()("龘" * 400_000)) == "龘" * 400_000


def test_lowercasing_before_jieba_warns_of_lost_user_words():
    tokenizer = Tokenizer("jieba", user_words=["A股市场"])
    with pytest.warns(UserWarning, match="A股市场.*never match"):
        BagOfWords(tokenizer=tokenizer).fit(REVIEWS)


def test_user_word_files_in_every_form(tmp_path):
    path = tmp_path / "words.txt"
    lines = ["云吞面馆\t50  n", "", " green tea", "iPhone 15 3", "deep learning 9 N"]
    for content in as_users_save_it(lines):
        path.write_bytes(content)
        tokens = Tokenizer(user_words=path)(
            "云吞面馆 green tea iphone 15 deep learning"
        )
        assert tokens == ["云吞面馆", "green tea", "iphone 15", "deep learning"]


def test_dictionary_files_in_every_form(tmp_path):
    path = tmp_path / "dictionary.txt"
    for content in as_users_save_it(["臺灣 5 ns", "", " 灣大\t1", "大學 5"]):
        path.write_bytes(content)
        assert Tokenizer(dictionary=path, hmm=False)("臺灣大學") == ["臺灣", "大學"]


@pytest.mark.parametrize(
    ("parameter", "content", "message"),
    [
        ("user_words", "ok\n面馆".encode("gbk"), "line 2.*UTF-8"),
        ("user_words", "ok".encode("utf-16-le"), "line 1.*UTF-8"),
        ("user_words", "ok\n\n面馆 -5".encode(), "line 3.*frequency"),
        ("user_words", "面馆,0.5".encode(), "line 1.*frequency"),
        ("dictionary", "面 3\n面馆".encode(), "line 2.*面馆"),
        ("dictionary", "面馆 many".encode(), "line 1"),
        ("dictionary", b"\n", "no word"),
    ],
)
def test_a_bad_file_is_named(tmp_path, parameter, content, message):
    path = tmp_path / "bad.txt"
    path.write_bytes(content)
    with pytest.raises(ValueError, match=f"bad.txt.*{message}"):
        Tokenizer(**{parameter: path}).fit()


def test_one_user_word_is_not_taken_for_letters():
    with pytest.raises(FileNotFoundError, match="in a list"):
        Tokenizer(user_words="云吞面馆")("面")


def test_a_changed_jieba_dictionary_is_reported():
    cutter = replace(Tokenizer()._cutter(), checksum="0")
    with pytest.raises(ValueError, match="another dictionary"):
        cutter.kernel(())


def test_first_use_is_silent_and_leaves_no_trace(tmp_path):
    code = (
        "import sys, tempfile; tempfile.tempdir = sys.argv[1];"
        "import sklearn_textrep as t; assert len(t.Tokenizer()('\\u6d77\\u53c2')) == 1;"
        "assert not {'jieba', 'torch', 'h5py', 'tokenizers'} & set(sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("iPhone 15 Pro", "iPhone 15 Pro"),
        ("云吞面馆 NR", "云吞面馆"),
        ("云吞面馆 500 名词", "云吞面馆"),
        ("云吞面馆 shop", "云吞面馆"),
        ("维生素 C", "维生素 C"),
        ("华为 mate 10", "华为 mate"),
    ],
)
def test_what_ends_a_line_of_user_words(tmp_path, line, word):
    (tmp_path / "words.txt").write_text(line, encoding="utf-8")
    assert Tokenizer(user_words=tmp_path / "words.txt")(word) == [word]


def test_an_estimator_reads_the_user_words_of_today():
    tokenizer = Tokenizer(user_words=["面馆"]).fit()
    tokenizer.user_words.append("吃海参")
    assert "吃海参" in BagOfWords(tokenizer=tokenizer).fit(["爱吃海参"]).vocabulary_


def test_the_steps_outlive_their_files(tmp_path):
    words, stop = tmp_path / "words.txt", tmp_path / "stop.txt"
    words.write_text("green tea")
    stop.write_text("the")
    bag = BagOfWords(tokenizer=Tokenizer(user_words=words), stop_words=stop).fit(["a"])
    words.unlink()
    stop.unlink()
    assert bag.build_analyzer()("the green tea") == ["green tea"]
    assert bag.build_tokenizer()("the green tea") == ["the", "green tea"]
    assert bag.get_stop_words() == {"the"}


@pytest.mark.parametrize("word", ["云吞面馆", "雲吞麵館"])
def test_user_words_match_in_both_scripts(word):
    tokenizer = Tokenizer(user_words=[word])
    assert tokenizer("云吞面馆和雲吞麵館") == ["云吞面馆", "和", "雲吞麵館"]


def test_a_traditional_dictionary_is_trusted(tmp_path):
    path = tmp_path / "traditional.txt"
    path.write_text("颱風過 9\n後鐵 9\n", encoding="utf-8")
    tokenizer = Tokenizer(dictionary=path, hmm=False, user_words=["恢復"])
    assert tokenizer("颱風過後鐵路恢復恢复") == "颱風過 後鐵 路 恢復 恢复".split()
    assert tokenizer.set_params(script="simplified")("颱風過後鐵") == ["台风过", "后铁"]
    path.write_text("台风过 9\n", encoding="utf-8")
    assert Tokenizer(dictionary=path)("颱風過") == ["颱風過"]


@pytest.mark.parametrize("method", ["auto", "jieba", "sklearn", "whitespace"])
def test_both_scripts_can_share_a_column(method):
    bag = BagOfWords(tokenizer=Tokenizer(method, script="simplified"))
    assert bag.fit(["鐵路", "铁路", ["鐵路"]]).vocabulary_ == {"铁路": 0}


@pytest.mark.parametrize(
    ("kind", "text", "tokens"),
    [
        ("url", "见https://a.cn/b?c=1&d_(e)，ok", "见 https://a.cn/b?c=1&d_(e) ok"),
        ("url", "(www.a.org/x.html). a@b.cn", "www.a.org/x.html a b cn"),
        ("url", "见Www.example.com", "见 Www.example.com"),
        ("email", "写给li.ming+1@mail.a-b.cn。", "写给 li.ming+1@mail.a-b.cn"),
        (
            "number",
            "1,299.00元 1,2 2008,300 1,000,000",
            "1,299.00 元 1 2 2008 300 1,000,000",
        ),
        ("number", "為120，130台 １，２５０", "為 120 130 台 1,250"),
        ("url", "见https://a.cn/x（PDF）？", "见 https://a.cn/x PDF"),
        ("contraction", "don't don’t 'tea' John's", "don't don't tea John's"),
    ],
)
def test_keep_whole(kind, text, tokens):
    tokenizer = Tokenizer(keep_whole=[kind])
    assert tokenizer(text) == tokenizer.transform([text])[0] == tokens.split()


@pytest.mark.parametrize("before", ["血糖", ""])
def test_a_user_word_may_follow_a_number(before):
    [tokens] = Tokenizer(user_words=["mmol/L", "mg"]).transform(
        [f"{before}6.1mmol/L 5mg 5mgs x5mg"]
    )
    assert tokens[-6:] == ["6.1", "mmol/L", "5", "mg", "5mgs", "x5mg"]


def test_for_search_gives_the_words_inside():
    tokenizer = Tokenizer(for_search=True)
    assert (
        tokenizer("中國科學院, C++") == "中國 科學 學院 科學院 中國科學院 C++".split()
    )
    bigrams = NGramVectorizer(tokenizer=tokenizer, ngram_range=(2, 2))
    tokens = tokenizer(text := "中华人民共和国İ" * 50)
    expected = [" ".join(pair).lower() for pair in pairwise(tokens)]
    assert bigrams.build_analyzer()(text) == expected


@pytest.mark.parametrize("hmm", [True, False])
def test_for_search_with_jieba_is_jiebas(hmm):
    rng, tokenizer = random.Random(0), Tokenizer("jieba", for_search=True, hmm=hmm)
    for text in [*(random_text(rng) for _ in range(1500)), "中华人民共和国B超T恤衫"]:
        assert tokenizer(text) == jieba.lcut_for_search(text, HMM=hmm)


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "jieba", "keep_whole": ["url"]},
        {"method": "sklearn", "keep_tags": ["n"]},
        {"method": "whitespace", "for_search": True},
    ],
)
def test_an_option_without_effect_warns(settings):
    with pytest.warns(UserWarning, match=f"{list(settings)[1]} has no effect"):
        Tokenizer(**settings).fit()


def test_jieba3k_is_named(tmp_path):
    (tmp_path / "jieba" / "finalseg").mkdir(parents=True)
    (tmp_path / "jieba" / "__init__.py").touch()
    (tmp_path / "jieba/finalseg/prob_start.p").write_bytes(
        marshal.dumps({"B": -0.3}, 2)
    )
    code = (
        "import sys; sys.path.insert(0, sys.argv[1]);"
        "import sklearn_textrep as t; t.Tokenizer()('a')"
    )
    run = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True)
    assert b"pip uninstall jieba3k" in run.stderr


def test_jieba_cuts_as_simplified_if_it_writes_so():
    tokenizer = Tokenizer("jieba", script="simplified")
    assert tokenizer("颱風過後鐵路恢復通車") == jieba.lcut("台风过后铁路恢复通车")


def test_an_endless_run_of_marks_is_one_word():
    [(token, start, end)] = Tokenizer().spans("a" + "\u0301\u0323" * 200_000)
    assert (len(token), start, end) == (400_000, 0, 400_001)


@pytest.mark.parametrize("settings", [{}, {"for_search": True}, {"method": "jieba"}])
@pytest.mark.usefixtures("tiny_batches")
def test_a_call_does_not_depend_on_those_before_or_beside_it(settings):
    rng, tokenizer = random.Random(0), Tokenizer(**settings)
    texts = [random_text(rng, rng.choice([5, 30, 900])) for _ in range(200)]
    expected = tokenizer.transform(texts)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tokenizer, texts)) == expected


@pytest.mark.parametrize("is_on", [True, False])
def test_transform_leaves_the_garbage_collector_as_it_was(is_on):
    try:
        (gc.enable if is_on else gc.disable)()
        assert Tokenizer().transform(["面条", None]) == [["面条"], []]
        assert gc.isenabled() == is_on
    finally:
        gc.enable()


def test_the_dictionary_decides_what_a_doubtful_character_is():
    tokenizer = Tokenizer(script="simplified")
    changed = tokenizer("他很著急，餅乾，瞭解，徵求，回覆")
    assert changed == Tokenizer()("他很着急，饼干，了解，征求，回复")
    assert tokenizer("著名，乾隆，瞭望，覆蓋") == "著名 乾隆 瞭望 覆盖".split()
    assert "".join(tokenizer("噁絶緑録顔墻駡奬")) == "恶绝绿录颜墙骂奖"
    index = SearchIndex().fit(["他很著急", "著名的餅乾"])
    assert [[i for i, _ in index.search(q)] for q in ("着急", "饼干")] == [[0], [1]]


@pytest.mark.parametrize("listed", "·•・‧")
def test_the_dot_in_a_name_has_many_forms(listed):
    tokenizer = Tokenizer(user_words=[f"玛丽{listed}居里"])
    assert tokenizer("玛丽·居里 玛丽•居里 玛丽・居里 玛丽‧居里") == ["玛丽·居里"] * 4


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("陈乾", "陈乾事后表示"),
        ("陈乾", "陳乾事後表示"),
        ("王乾", "王乾部长说"),
        ("王乾", "王乾部長說"),
        ("张徵", "张徵求见"),
        ("張徵", "張徵求見"),
        ("欧阳小小王乾", "歐陽小小王乾部長說"),
        ("坐著", "坐著名车"),
    ],
)
def test_a_listed_word_decides_its_doubtful_character(word, text):
    assert Tokenizer(user_words=[word])(text)[0] == text[: len(word)]


def test_a_dictionary_decides_a_doubtful_character_too(tmp_path):
    (path := tmp_path / "words.txt").write_text("陈乾 9\n事后 9\n", encoding="utf-8")
    assert Tokenizer(dictionary=path, hmm=False)("陳乾事後") == ["陳乾", "事後"]


@pytest.mark.parametrize(
    ("text", "simplified"),
    [
        ("鲁迅所著的小说", "鲁迅所著的小说"),
        ("魯迅所著的小說", "鲁迅所著的小说"),
        ("王乾部长说", "王乾部长说"),
        ("鲁迅著", "鲁迅著"),
        ("他说很著急", "他说很着急"),
        ("坐著", "坐着"),
        ("帶著", "带着"),
        ("寫著", "写着"),
        ("笑著說", "笑着说"),
        ("顯著的名著", "显著的名著"),
    ],
)
def test_a_doubtful_character_follows_the_script_of_its_text(text, simplified):
    tokens = Tokenizer(script="simplified")(text)
    assert "".join(tokens) == simplified
    assert ("所著" in tokens) == ("所著" in text)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("T恤's C++'s 小明’s", "T恤 C++ 小明"),
        ("C++'s speed", "C++ speed"),
        ("按's'键", "按 s 键"),
        ("don‘t donʼt don´t O‘Brien Appleʼs", "don't don't don't O'Brien Apple"),
        ("don`t we`ll Apple`s", "don't we'll Apple"),
        ("from`table` a`s` ‘t’", "from table a s t"),
    ],
)
def test_an_apostrophe_leaves_no_stray_letter(text, tokens):
    tokenizer = Tokenizer()
    assert tokenizer(text) == tokenizer.transform([text])[0] == tokens.split()
    assert [token for token, *_ in tokenizer.spans(text)] == tokens.split()


def test_the_kernel_folds_apostrophes_as_python_does():
    rng, tokenizer = random.Random(0), Tokenizer(keep_symbols=True, keep_whole=())
    fold = FOLDS["punctuation"]
    for _ in range(3000):
        text = "".join(rng.choices([*"```‘ʼ´aStlé1_人я", "ll", "re"], k=8))
        assert "".join(tokenizer(text)) == fold(text), text
        assert "".join(*tokenizer.transform([text])) == fold(text), text


def test_keep_whole_can_add_to_the_default():
    text = "don't Apple's 12.5% www.a.org"
    added = Tokenizer(keep_whole=["auto", "url"])
    assert added(text) == ["don't", "Apple", "12.5%", "www.a.org"]
    assert Tokenizer(keep_whole=["auto", "contraction"])(text)[1] == "Apple's"
    assert Tokenizer(keep_whole=["url"])(text) == "don t Apple s 12.5 www.a.org".split()

import bz2
import gzip
import json
import lzma
import math
import pickle
import random
import re
import threading
import warnings
from decimal import Decimal
from itertools import permutations

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from support import corpus, random_corpus

from sklearn_textrep import NGramLanguageModel, Tokenizer
from sklearn_textrep._core.records import to_plain
from sklearn_textrep.language import arpa_reader

from_arpa = NGramLanguageModel.from_arpa
LN_10 = math.log(10)
# As SRILM leaves a pruned model: "想 吃 面" has lost both "想 吃" and "吃 面".
SMALL = """
\\data\\
ngram 1=7
ngram 2=2
ngram 3=2

\\1-grams:
-0.8\t</s>
-99\t<s>\t-0.5
-2\t<unk>
-0.7\t想\t-0.3
-0.6\t吃\t-0.2
-0.9\t面
-1.5\ttea

\\2-grams:
-0.2\t<s> 想\t-0.1
-0.3\t面 </s>

\\3-grams:
-0.15\t<s> 想 吃
-0.05\t想 吃 面

\\end\\
"""
BY_HAND = {
    "想 吃 面": -0.2 - 0.15 - 0.05 - 0.3,
    "吃 面": (-0.5 - 0.6) + (-0.2 - 0.9) - 0.3,
    "想 饭": -0.2 + (-0.1 - 0.3 - 2) - 0.8,
    "": -0.5 - 0.8,
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.arpa"


@pytest.fixture(params=[1, 7, 1 << 18])
def _any_block_size(request, monkeypatch):
    monkeypatch.setattr(arpa_reader, "_BLOCK_BYTES", request.param)


def load(path, content=SMALL, **parameters):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return from_arpa(path, **parameters)


def assert_is_small(model):
    scores = model.score_samples(list(BY_HAND)) / LN_10
    assert scores == pytest.approx(list(BY_HAND.values()))


def test_a_pruned_file_by_hand(path):
    model = load(path)
    assert_is_small(model)
    assert_is_small(pickle.loads(pickle.dumps(model)))
    assert model.order == 3
    assert set(model.vocabulary_) == {"<unk>", "</s>", "想", "吃", "面", "tea"}
    assert model.predict_next("想 吃", k=1) == [("面", pytest.approx(10**-0.05))]
    assert model.probability("吃", "面 想") == pytest.approx(10 ** (-0.3 - 0.6))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + SMALL.lstrip(),
        SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", "\r"),
        SMALL.replace("\n", " \n\t\n  "),
        SMALL.replace("\t", "  "),
        SMALL.replace("\n\n", "\n").strip(),
        SMALL.replace("=", "=    "),
        SMALL.replace("<unk>", "<UNK>"),
        SMALL.replace("-99", "0"),
        SMALL.replace("-99", "-inf"),
        SMALL.replace("吃 面\n", "吃 面\t0\n"),
        b"Made from caf\xe9 menus, 3 of them\nngram 1=2\n" + SMALL.encode(),
    ],
    ids=range(12),
)
@pytest.mark.usefixtures("_any_block_size")
def test_layouts(path, content):
    model = load(path, content)
    assert_is_small(model)
    assert "<s>" not in dict(model.predict_next("面"))


@pytest.mark.parametrize(
    ("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)]
)
def test_compressed_files(tmp_path, suffix, module):
    path, packed = tmp_path / f"model.{suffix}", module.compress(SMALL.encode())
    assert_is_small(load(path, packed))
    for damaged in (packed[:-3], packed[:60], SMALL):
        with pytest.raises(ValueError, match=r"line \d+: the file cannot be unpacked"):
            load(path, damaged)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "line 24: the file ends with no \\data\\"),
        ("\n\\data", "iARPA\n\\data", "line 1: this is not ARPA but IRSTLM's"),
        ("\n\\data", "mmap lm http\0\n\\data", "line 1: this is not ARPA but KenLM's"),
        ("2=2", "2=two", "line 4: expected 'ngram 2=' and a count"),
        ("2=2", "3=2", "line 4: expected 'ngram 2=' and a count"),
        (
            "2=2",
            "2=1",
            "line 20: the section ends after 2 2-grams, but \\data\\ gives 1",
        ),
        ("2=2", "2=999999999999", "line 20: the section ends after 2 2-grams"),
        ("\\2-grams:", "\\3-grams:", "line 16: expected \\2-grams:"),
        ("-0.9", "-0,9", "line 13: expected a log-probability, 1 word(s)"),
        ("-0.9", "0.9", "line 13: expected a log-probability of at most 0"),
        ("-0.9", "nan", "line 13: expected a log-probability of at most 0"),
        ("想\t-0.3", "想\tnan", "line 11: expected a log-probability of at most 0"),
        ("面 </s>", "面", "line 18: expected a log-probability, 2 word(s)"),
        ("面 </s>", "面 想 吃", "line 18: expected a log-probability, 2 word(s)"),
        ("面 </s>", "饭 </s>", "line 18: '饭' is not among the 1-grams"),
        ("面 </s>", "<s> 想", "line 18: this repeats the 2-gram of line 17"),
        ("tea", "想", "line 14: this repeats the 1-gram of line 11"),
        ("tea", "<unk>", "line 14: this repeats the 1-gram of line 10"),
        ("吃 面", "吃 面\t-1", "line 22: expected no back-off weight"),
        ("\t</s>", "\tend", "line 16: the 1-grams end without </s>"),
        ("\\end\\\n", "\\end\\\n\\data\\", "line 25: expected nothing after \\end\\"),
    ],
)
@pytest.mark.usefixtures("_any_block_size")
def test_a_fault_is_named_with_its_line(path, old, new, message):
    for line_end in ("\n", "\r\n", "\r"):
        with pytest.raises(ValueError, match=re.escape(f"model.arpa, {message}")):
            load(path, SMALL.replace(old, new).replace("\n", line_end))


def test_the_first_of_several_faults_is_named(path):
    faults = [b"-1 a x", b"1 a a", b"-1 a a -1", b"-1 a"]
    start = b"\\data\\\nngram 1=3\nngram 2=4\n\\1-grams:\n-1 <s>\n-1 </s>\n-1 a\n"
    for lines in permutations(faults):
        with pytest.raises(ValueError, match="line 9: "):
            load(path, b"\n".join([start + b"\\2-grams:", *lines]))


def test_numbers_are_pythons_to_the_last_bit(path):
    rng = random.Random(0)
    numbers = ["0", "-0", "-.5", "-5.", "+0.25", "-1e-5", "-1.5E+2", "1e-400", "9" * 20]
    for _ in range(3000):
        digits = "".join(rng.choices("0123456789", k=rng.randint(1, 22)))
        point = rng.randint(0, len(digits))
        numbers.append(f"{rng.choice(['', '-'])}{digits[:point]}.{digits[point:]}")
        # The hardest are nearly or just halfway between two doubles.
        double = rng.uniform(1, 10) * 10 ** rng.randint(0, 17)
        numbers.append(f"{Decimal(double) + Decimal(math.ulp(double)) / 2:.19g}")
    grams = {(word,): (-1, 0) for word in ("<s>", "</s>")}
    grams |= {(f"w{i}",): (-1, number) for i, number in enumerate(numbers)}
    path.write_text(arpa_text(grams, 2))
    found = arpa_reader.read_arpa(path).levels[0].log_backoff[2:]
    assert list(map(float.hex, found)) == [float(number).hex() for number in numbers]


@pytest.mark.parametrize("number", ["-", ".", "-.", "--1", "-1.2.3", "-1e", "-1\0"])
def test_what_is_nearly_a_number_is_refused(path, number):
    with pytest.raises(ValueError, match="line 13: expected a log-probability, 1 word"):
        load(path, SMALL.replace("-0.9", number))


@pytest.mark.usefixtures("_any_block_size")
def test_other_encodings_are_refused(path):
    with pytest.raises(ValueError, match="line 11: the file is not UTF-8"):
        load(path, SMALL.encode("gb18030"))
    with pytest.raises(ValueError, match="must be an ARPA file in UTF-8"):
        load(path, SMALL.encode("utf-16"))


def test_a_file_that_is_cut_short_anywhere_is_refused(path):
    whole = SMALL.rstrip().encode()
    for size in range(len(whole)):
        last_line = max(len(whole[:size].splitlines()), 1)
        with pytest.raises(ValueError, match=f"line {last_line}: "):
            load(path, whole[:size])


def random_model(rng, order, unknowns, keeps_contexts):
    """Give {n-gram: (log-probability, back-off)}, with n-grams missing at random."""
    words = [*"abcde", *unknowns]
    grams = {(word,) for word in [*words, "<s>", "</s>"]}
    for _ in range(40):
        sentence = ("<s>", *rng.choices(words, k=rng.randint(0, 7)), "</s>")
        for n in range(2, order + 1):
            for start in range(len(sentence) - n + 1):
                if rng.random() < 0.6:
                    grams.add(sentence[start : start + n])
    if keeps_contexts:
        grams = {gram[:n] for gram in grams for n in range(1, len(gram) + 1)}
    return {
        gram: (
            round(rng.uniform(-4, -1), 4),
            round(rng.uniform(-1, 0.2), 4) * (len(gram) < order) * rng.randint(0, 1),
        )
        for gram in sorted(grams, key=lambda gram: (len(gram), gram))
    }


def arpa_text(grams, order):
    levels = [[gram for gram in grams if len(gram) == n + 1] for n in range(order)]
    lines = ["\\data\\", *(f"ngram {n}={len(g)}" for n, g in enumerate(levels, 1))]
    for n, level in enumerate(levels, 1):
        lines += ["", f"\\{n}-grams:"]
        for gram in level:
            probability, backoff = grams[gram]
            lines.append(
                f"{probability}\t{' '.join(gram)}" + f"\t{backoff}" * bool(backoff)
            )
    return "\n".join([*lines, "", "\\end\\", ""])


def random_texts(rng):
    words = [*"abcde" * 3, "new", "<unk>"]
    # The last is longer than the groups of words that the kernel takes.
    lengths = [*(rng.randint(0, 9) for _ in range(200)), 2500]
    return [" ".join(rng.choices(words, k=length)) for length in lengths]


def kenlm_scores(path, texts):
    kenlm = pytest.importorskip("kenlm")
    config = kenlm.Config()
    config.show_progress = False
    model = kenlm.Model(str(path), config)
    # Its own sum over a sentence is in single precision.
    return [sum(s[0] for s in model.full_scores(text)) * LN_10 for text in texts]


@pytest.mark.filterwarnings("ignore:The ARPA file has no <unk>")
@pytest.mark.parametrize("unknowns", [[], ["<unk>"], ["<UNK>"], ["<unk>", "<UNK>"]])
@pytest.mark.parametrize("order", [2, 3, 5])
def test_scores_are_kenlms(path, order, unknowns):
    rng = random.Random(order)
    for _ in range(3):
        model = load(path, arpa_text(random_model(rng, order, unknowns, True), order))
        texts = random_texts(rng)
        expected = kenlm_scores(path, texts)
        np.testing.assert_allclose(model.score_samples(texts), expected, rtol=1e-6)
        model.to_arpa(path)
        np.testing.assert_allclose(kenlm_scores(path, texts), expected, rtol=1e-6)


@pytest.mark.parametrize("order", [1, 2, 4, 8])
def test_missing_contexts_follow_the_definition(path, order):
    """KenLM refuses such a file, and SRILM reads it."""
    rng = random.Random(order)
    grams = random_model(rng, order, ["<unk>"], False)

    def log_probability(gram):
        if gram in grams:
            return grams[gram][0]
        return grams.get(gram[:-1], (0, 0))[1] + log_probability(gram[1:])

    model, texts = load(path, arpa_text(grams, order)), random_texts(rng)
    for text, score in zip(texts, model.score_samples(texts), strict=True):
        words = ("<s>", *text.replace("new", "<unk>").split(), "</s>")
        steps = [
            log_probability(words[:end][-order:]) for end in range(2, len(words) + 1)
        ]
        assert score / LN_10 == pytest.approx(sum(steps))
        assert model.probability("</s>", words[1:-1]) == pytest.approx(10 ** steps[-1])


@pytest.mark.slow
def test_a_large_pruned_model_scores_as_in_kenlm(path):
    model = NGramLanguageModel(3, tokenizer="whitespace", lowercase=False)
    model.fit(corpus("en_wikitext2_valid")).to_arpa(path)
    # Dropping a bigram that is no context leaves trigrams without their suffix.
    rng, grams = random.Random(0), {}
    for line in path.read_text("utf-8").split("\n"):
        if "\t" in line:
            probability, gram, backoff, *_ = [*line.split("\t"), 0]
            grams[tuple(gram.split(" "))] = float(probability), float(backoff)
    longest = {gram for gram in grams if len(gram) == 3 and rng.random() < 0.7}
    contexts = {gram[:2] for gram in longest}
    kept = {
        g: v for g, v in grams.items() if len(g) == 1 or g in longest or g in contexts
    }
    model = load(path, arpa_text(kept, 3))
    texts = [*corpus("en_wikitext2_test"), *corpus("en_wikitext2_valid")[:300]]
    texts = [text.replace("<unk>", "unseen") for text in texts]
    expected = kenlm_scores(path, texts)
    np.testing.assert_allclose(model.score_samples(texts), expected, rtol=1e-6)


@pytest.mark.parametrize("smoothing", ["kneser_ney", "additive", "none"])
@pytest.mark.parametrize("order", [1, 3])
def test_our_own_file_comes_back_the_same(path, smoothing, order):
    texts = random_corpus(random.Random(order), 30)
    model = NGramLanguageModel(order, smoothing, analyzer="char").fit(texts)
    model.to_arpa(path)
    loaded = from_arpa(path)
    assert loaded.order == order
    assert loaded.vocabulary_ == model.vocabulary_
    assert loaded.score_samples(texts) == pytest.approx(model.score_samples(texts))
    assert loaded.sample(5, random_state=0) == model.sample(5, random_state=0)
    written = path.read_bytes()
    loaded.to_arpa(path)
    assert path.read_bytes() == written


def test_words_that_look_like_markers_or_codes(path):
    words = ["<s>", "<unk>", "<UNK>", "<U+0020>", "a b", "\u3000", "\\end\\", "-1"]
    model = NGramLanguageModel(2, "none", tokenizer="whitespace", lowercase=False)
    model.fit([words]).to_arpa(path)
    assert from_arpa(path, token_pattern="[^|]+").sample() == [words]
    # Other tools write such words as they are.
    for word in ["<U+FEFF>", "<U+>x", "\u3000", "\x0c"]:
        model = load(path, SMALL.replace("面", word), token_pattern="[^ ]+")
        assert model.score_samples([f"想 吃 {word}"]) == pytest.approx([-0.7 * LN_10])


OWN = ["The Café, 云吞面馆很好！", "the  soup is hot, 这家云吞面馆", "麵條 C++ a"]
NEW = [*OWN, "THE CAFE is 云吞面馆的面条", "Soup;  hot\nx", "quite other words"]
WITH_WORDS = Tokenizer(user_words={"云吞面馆": np.int64(900)}, script="simplified")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"lowercase": False, "strip_accents": "unicode"},
        {"analyzer": "char_nospace"},
        {"tokenizer": "jieba"},
        {"tokenizer": Tokenizer(script="simplified", stem="english")},
        {"token_pattern": r"\w+  \w+|\w+"},
    ],
)
def test_our_own_file_needs_no_arguments(path, settings):
    model = NGramLanguageModel(**settings).fit(OWN)
    model.to_arpa(path)
    loaded = from_arpa(path)
    for twin in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert twin.score_samples(NEW) == pytest.approx(model.score_samples(NEW))
    assert (loaded.analyzer, loaded.lowercase) == (model.analyzer, model.lowercase)
    assert kenlm_scores(path, [""]) == pytest.approx(model.score_samples([""]))


@pytest.mark.parametrize("name", ["tokenizer", "preprocessor", "strip_accents"])
def test_a_function_must_be_given_again_and_the_rest_is_kept(path, name):
    function = {name: str.split if name == "tokenizer" else lambda t: t.strip("Tt")}
    model = NGramLanguageModel(tokenizer=Tokenizer(script="simplified"))
    model.set_params(**function).fit(OWN).to_arpa(path)
    with pytest.raises(ValueError, match=f"Give it to from_arpa, as {name}="):
        from_arpa(path)
    scores = from_arpa(path, **function).score_samples(NEW)
    assert scores == pytest.approx(model.score_samples(NEW))


@pytest.mark.parametrize("method", ["auto", "jieba"])
@pytest.mark.parametrize("kind", ["stop_words", "user_words", "dictionary"])
def test_no_list_is_written_and_each_is_asked_for(path, kind, method):
    words = path.with_name("words.txt")
    counts = "" if kind == "stop_words" else " 900 n"
    words.write_text(f"secret{counts}\n这家{counts}\n", "utf-8")
    given = {kind: words}
    if kind != "stop_words":
        given = {"tokenizer": Tokenizer(method, **given)}
    model = NGramLanguageModel(tokenizer=method).set_params(**given).fit(OWN)
    model.to_arpa(path)
    assert "secret" not in path.read_text("utf-8")
    with pytest.raises(ValueError, match=f"Give it to from_arpa, as {min(given)}="):
        from_arpa(path)
    scores = from_arpa(path, **given).score_samples(NEW)
    assert scores == pytest.approx(model.score_samples(NEW))


def test_a_parameter_wins_over_a_file_of_0_2_0_and_leaves_its_lists(path):
    model = NGramLanguageModel(tokenizer=WITH_WORDS, stop_words=["is"]).fit(OWN)
    model.to_arpa(path)
    state = {"format_version": 3, "model": to_plain(model._model.analyzer)}
    line = json.dumps(state | {"functions": []}, default=int)
    grams = path.read_text("utf-8").partition("\n")[2]
    path.write_text(f"{arpa_reader.SETTINGS_MARK}{line}\n{grams}", "utf-8")
    assert from_arpa(path).score(NEW) == pytest.approx(model.score(NEW))
    score = from_arpa(path, lowercase=False).score(["Soup is 云吞面館"])
    assert score == pytest.approx(model.score([["unseen", "云吞面馆"]]))


@pytest.mark.parametrize(
    ("old", "new"),
    [('"normalizer",', '"bert_model",'), ('"token_case"', '"os.system"'), ("{", "")],
)
def test_settings_that_are_not_an_analyzers_are_refused(path, old, new):
    NGramLanguageModel().fit(OWN).to_arpa(path)
    with pytest.raises(ValueError, match="cannot use the line that starts with"):
        load(path, path.read_text("utf-8").replace(old, new))


@pytest.mark.parametrize("word", ["tea", "TEA"])
def test_text_takes_the_one_case_of_another_programs_file(path, word):
    content, texts = SMALL.replace("tea", word), ["想 Tea", ["想", "tEA"]]
    known, unknown = (-0.2 + (-0.1 - 0.3 + log) - 0.8 for log in (-1.5, -2))
    model = load(path, content)
    assert model.score_samples(texts) / LN_10 == pytest.approx([known] * 2)
    model.to_arpa(path)
    assert from_arpa(path).score_samples(texts) / LN_10 == pytest.approx([known] * 2)
    mixed = load(path, content.replace("面", word.swapcase()))
    for as_written in (mixed, load(path, content, lowercase=False)):
        assert as_written.score_samples(texts) / LN_10 == pytest.approx([unknown] * 2)


def test_text_that_is_not_cut_gets_a_warning(path):
    model = load(path)
    for use in (model.predict_next, lambda text: model.perplexity([text])):
        with pytest.warns(UserWarning, match="Most tokens are not in") as caught:
            use("想吃面")
        assert [warning.filename for warning in caught] == [__file__]
    expected = model.score([["想", "吃", "面"]])
    assert load(path, tokenizer=list).score(["想吃面"]) == expected


@pytest.mark.parametrize(
    ("word", "parameters"),
    [
        ("Tea", {"lowercase": True}),
        ("，", {"tokenizer": "auto"}),
        ("tea", {"analyzer": "char"}),
    ],
)
def test_settings_that_lose_the_files_words_get_a_warning(path, word, parameters):
    with pytest.warns(UserWarning, match=rf"no text gives .* \['{word}'\]"):
        load(path, SMALL.replace("tea", word), **parameters)


def test_markers_in_the_text_get_a_warning(path):
    model = load(path)
    with pytest.warns(UserWarning, match="leave them out"):
        model.score(["<s> 想 吃 面 </s>"])
    with pytest.warns(UserWarning, match="leave them out"):
        model.predict_next("<s> 想 吃")
    with warnings.catch_warnings(action="error"):
        assert model.probability("想", ["<s>"]) > 0


@pytest.mark.parametrize("space", [" ", "\t", "\n", "\r\n", "\u3000"])
@pytest.mark.parametrize("cut", [{"tokenizer": "jieba"}, {"analyzer": "char"}])
def test_white_space_that_the_file_lacks_is_no_word(path, cut, space):
    model = load(path, SMALL.replace("tea", "茶"), **cut)
    scores = model.score_samples([f"想吃{space}面"])
    assert scores / LN_10 == pytest.approx([BY_HAND["想 吃 面"]])


def test_a_parameter_that_could_never_count_is_refused(path):
    model = load(path)
    with pytest.raises(ValueError, match=r"^lowercase .* Give it to from_arpa"):
        model.set_params(n_jobs=2, lowercase=False)
    with pytest.raises(ValueError, match=r"^order .* The file decides"):
        clone(model).set_params(order=2)
    assert (model.n_jobs, model.lowercase, model.order) == (None, True, 3)
    assert_is_small(model.set_params(**model.get_params() | {"n_jobs": 2}))


def test_a_clone_shares_a_tokenizer_that_cannot_be_copied(path):
    class Cutter:
        def __init__(self):
            self.lock = threading.Lock()

        def cut(self, text):
            return text.split()

    assert_is_small(clone(load(path, tokenizer=Cutter().cut)))


def test_a_file_without_unk_warns_at_an_unknown_word(path):
    model = load(path, SMALL.replace("1=7", "1=6").replace("-2\t<unk>\n", ""))
    assert model.score_samples(["想 吃 面"]) == pytest.approx([-0.7 * LN_10])
    with pytest.warns(UserWarning, match="has no <unk>"):
        (score,) = model.score_samples(["想 饭"])
    assert score / LN_10 == pytest.approx(BY_HAND["想 饭"] + 2 - 100)


def test_it_is_never_replaced_by_a_fit(path):
    model = load(path)
    texts, labels = ["想 吃 面", "面 吃 想"] * 4, [1, 0] * 4
    with pytest.raises(ValueError, match="FrozenEstimator"):
        model.fit(texts)
    with pytest.raises(ValueError, match="FrozenEstimator"):
        cross_val_score(make_pipeline(model, LogisticRegression()), texts, labels, cv=2)
    pipeline = make_pipeline(FrozenEstimator(model), LogisticRegression())
    assert cross_val_score(pipeline, texts, labels, cv=2).tolist() == [1, 1]
    assert_is_small(model)
    with pytest.raises(TypeError, match="takes no order"):
        from_arpa(path, order=2)

"""Files of word vectors as they are published."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from test_word_vectors import ROYAL, assert_same, random_vectors

from sklearn_textrep import NGramLanguageModel, PretrainedVectors, WordVectors

VALUES = np.array([[0.25, -0.5, 1], [2, 0, -0.125], [0.75, 3, -1.5]], np.float32)
LAYOUTS = ["text", "glove", "binary", "binary without line ends"]


def write(folder, layout, words):
    def numbers(row):
        return (
            row.tobytes() if "binary" in layout else " ".join(row.astype(str)).encode()
        )

    end = b"" if "without" in layout else b"\n"
    lines = [
        word + b" " + numbers(row) + end
        for word, row in zip(words, VALUES, strict=True)
    ]
    path = folder / ("v.bin" if "binary" in layout else "v.txt")
    path.write_bytes(b"".join(lines if layout == "glove" else [b"3 3\n", *lines]))
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_word_cut_within_a_character_is_left_out(tmp_path, layout):
    path = write(tmp_path, layout, [b"a", ("长" * 33).encode()[:98], b"b"])
    with pytest.warns(UserWarning, match=r"line [23].*within a UTF-8 character"):
        assert_same(WordVectors.load(path), "ab", VALUES[::2])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "word",
    ["", " ", "new york", "a b c", "the abc", "windows 7", "苹果 手机", "\f", "a\fb"],
)
def test_odd_words(tmp_path, layout, word):
    path = write(tmp_path, layout, [b"a", word.encode(), b"b"])
    assert_same(WordVectors.load(path), ["a", word, "b"], VALUES)


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
@pytest.mark.parametrize(("suffix", "library"), [(".bz2", bz2), (".xz", lzma)])
def test_compressed_files(tmp_path, name, suffix, library):
    plain, packed = tmp_path / name, tmp_path / f"{name}{suffix}"
    ROYAL.save(plain)
    ROYAL.save(packed)
    assert library.decompress(packed.read_bytes()) == plain.read_bytes()
    assert_same(WordVectors.load(packed), ROYAL.words, ROYAL.vectors)
    for damaged in (packed.read_bytes()[:-9], b"plain"):
        packed.write_bytes(damaged)
        with pytest.raises(ValueError, match="not a whole"):
            WordVectors.load(packed)


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
@pytest.mark.parametrize("suffix", [".zip", ".tar.gz"])
def test_archives(tmp_path, name, suffix):
    ROYAL.save(tmp_path / name)
    path, content = tmp_path / f"x{suffix}", (tmp_path / name).read_bytes()

    def pack(*names):
        with (
            zipfile.ZipFile(path, "w")
            if suffix == ".zip"
            else tarfile.open(path, "w:gz") as out
        ):
            for member in names:
                if suffix == ".zip":
                    out.writestr(member, content)
                else:
                    (info := tarfile.TarInfo(member)).size = len(content)
                    out.addfile(info, io.BytesIO(content))

    pack("README.txt", f"./data/{name}", f"__MACOSX/._{name}")
    assert_same(WordVectors.load(path), ROYAL.words, ROYAL.vectors)
    pack("50d.txt", "100d.txt")
    with pytest.raises(ValueError, match=r"one file.*50d\.txt"):
        WordVectors.load(path)
    with pytest.raises(ValueError, match="Cannot write the archive"):
        ROYAL.save(path)


@pytest.fixture(scope="module")
def fasttext_model():
    models = pytest.importorskip("gensim.models")
    sentences = ["苹果 手机 很好 good café".split(), "苹果 好吃 goods".split()] * 20
    return models.FastText(sentences, vector_size=6, min_n=1, max_n=4, bucket=500)


@pytest.mark.parametrize("name", ["ft.bin", "ft.bin.gz", "in memory"])
def test_fasttext_equals_gensims_reading(fasttext_model, tmp_path, name):
    from gensim.models import fasttext

    theirs, path = fasttext_model.wv, tmp_path / name
    if name == "in memory":
        ours = PretrainedVectors(theirs)
    else:
        plain = tmp_path / "ft.bin"
        fasttext.save_facebook_model(fasttext_model, str(plain))
        (tmp_path / "ft.bin.gz").write_bytes(gzip.compress(plain.read_bytes()))
        theirs = fasttext.load_facebook_vectors(str(plain))
        ours = PretrainedVectors(path)
    assert ours.vectors_.words == theirs.index_to_key
    words = [*theirs.index_to_key, "苹果汁", "unseen", "é"]
    np.testing.assert_allclose(
        [ours.vectors_[w] for w in words], theirs[words], atol=1e-7
    )
    np.testing.assert_allclose(
        ours.transform([words])[0], theirs[words].mean(0), atol=1e-7
    )
    if name == "ft.bin":
        path.write_bytes(path.read_bytes()[:900])
        with pytest.raises(ValueError, match="fastText model that ends too soon"):
            WordVectors.load(path)


def test_gensims_object_is_taken_and_its_pickle_named(tmp_path):
    keyed = pytest.importorskip("gensim.models").KeyedVectors(3)
    keyed.add_vectors(ROYAL.words, ROYAL.vectors)
    assert_same(WordVectors.from_gensim(keyed), ROYAL.words, ROYAL.vectors)
    for name in ("v.kv", "v.bin"):
        keyed.save(str(tmp_path / name))
        with pytest.raises(
            ValueError, match=r"a pickle, as gensim's save.*KeyedVectors"
        ):
            WordVectors.load(tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [
        "a 0.5 0.25\nb 0.75 1.25",
        "a 5.0e-01 2.5e-02\nb 7.5e-01 1.25",
        "a 0.5 0.25\nb 0.75 1.25e-0",
        "a 1.500000 0.250000\nb 0.750000 0.12",
        "a 0.12 0.25 0.31\nb 0.75 0.12 0.4",
        "a 0.0 0.2512345 1e-05\nb 0.7512345 0.1234567 0.12",
        "a 0.1234 0.2512\nb 0.7512 -0",
    ],
)
def test_a_file_cut_off_within_its_last_number(tmp_path, content):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(ValueError, match=r"line 2.*cut off"):
        WordVectors.load(tmp_path / "v.txt")
    (tmp_path / "v.txt").write_text(f"{content}\n")
    assert len(WordVectors.load(tmp_path / "v.txt")) == 2


@pytest.mark.parametrize(
    "content",
    ["a 0.5 0.5 0.0\nb 0.0 0.0 1.0", "a 0.1234 0.251 0.3141\nb 0.7512 0.2718 0.125"],
)
def test_a_whole_file_needs_no_final_line_break(tmp_path, content):
    (tmp_path / "v.txt").write_text(content)
    last = WordVectors.load(tmp_path / "v.txt")["b"][-1]
    assert last == float(content.split()[-1])


def test_words_that_get_no_vector_warn():
    model = PretrainedVectors(WordVectors(["Paris", "GPU"], np.eye(2)))
    with pytest.warns(UserWarning, match="Most tokens have no vector"):
        model.fit_transform(["Paris 这家的面条很香"] * 9)


def test_moved_vectors_can_be_found_again(tmp_path):
    old, new = tmp_path / "old.txt", tmp_path / "new.txt"
    ROYAL.save(old)
    saved = pickle.dumps(PretrainedVectors(old, pooling="idf").fit(["king"]))
    old.rename(new)
    with pytest.raises(FileNotFoundError, match="relocate"):
        pickle.loads(saved).transform(["king"])
    model = pickle.loads(pickle.dumps(pickle.loads(saved).relocate(new)))
    assert (model.vectors, model.transform(["king"]).tolist()) == (new, [[1, 0, 1]])
    random_vectors(["king"]).save(old)
    with pytest.raises(ValueError, match=r"old\.txt"):
        model.relocate(old)


PAIRS = pd.DataFrame(
    [["man", "king", 9.0], ["king", "queen", 5.0], ["man", "苹果", 1.0]],
    columns=["word1", "word2", "SimLex999"],
)
SIMLEX = PAIRS.assign(**{"conc(w1)": [1, 2, 3], "SD(SimLex)": 0.5})
SIMLEX.insert(2, "POS", "N")


@pytest.mark.parametrize(
    "content",
    [
        SIMLEX.to_csv(sep="\t", index=False),
        SIMLEX.to_csv(),
        PAIRS.to_csv(),
        PAIRS.to_csv(header=False),
        PAIRS.rename_axis("id").to_csv(),
        pd.DataFrame(PAIRS.values).to_csv(),
        PAIRS.to_csv() + "252,,,\n",
        PAIRS.to_csv(sep="\t", header=False) + "252\t\t\t\n",
    ],
)
def test_similarity_files_with_more_columns(tmp_path, content):
    (tmp_path / "pairs.txt").write_text(content, encoding="utf-8")
    assert ROYAL.evaluate_similarity(tmp_path / "pairs.txt") == (pytest.approx(1), 3, 0)


def test_a_score_that_cannot_be_told_is_refused(tmp_path):
    SIMLEX.rename(columns={"SimLex999": "x"}).to_csv(tmp_path / "pairs.csv")
    with pytest.raises(ValueError, match=r"line 2.*named 'score'"):
        ROYAL.evaluate_similarity(tmp_path / "pairs.csv")


def test_kenlm_scores_a_literal_unk_as_we_do(tmp_path):
    kenlm = pytest.importorskip("kenlm")
    model = NGramLanguageModel(2, tokenizer="whitespace", lowercase=False)
    model.fit(["a <UNK> b", "<UNK> <UNK> a"]).to_arpa(tmp_path / "m.arpa")
    score = kenlm.Model(str(tmp_path / "m.arpa")).score("a unseen b")
    assert score * np.log(10) == pytest.approx(
        model.score_samples(["a unseen b"])[0], 1e-5
    )


@pytest.mark.parametrize(
    "content",
    ["a 0.5, 1.1, 0.2\nb 0.1, 0.3, 0.2\n", "a 0.5 0.25\nb 0.1 0.2c 0.5 0.75\n"],
)
def test_values_are_not_taken_into_a_word(tmp_path, content):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(ValueError, match=r"v\.txt, line"):
        WordVectors.load(tmp_path / "v.txt")


@pytest.mark.parametrize("line", ["{0}\tw{0}\t0.5 0.25\n", "w{0} {0} 0.5 0.25\n"])
def test_a_column_of_indexes_or_counts_is_pointed_out(tmp_path, line):
    (tmp_path / "v.txt").write_text("2 2\n" + line.format(1) + line.format(2))
    with pytest.warns(UserWarning, match="an index or a count"):
        WordVectors.load(tmp_path / "v.txt")


@pytest.mark.parametrize("name", ["V.BIN", "V.GZ", "v.tar", "v.tgz", "v.tar.gz"])
def test_what_the_first_release_saved_under_odd_names(tmp_path, name):
    content = b"1 2\na 0.5 0.25\n"
    packed = gzip.compress(content) if name.endswith(".gz") else content
    (tmp_path / name).write_bytes(packed)
    assert_same(WordVectors.load(tmp_path / name), "a", [[0.5, 0.25]])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("pos,word1,word2,score", "queen,{1},{2},{3}"),
        ("Word 1,Word 2,Human (mean),1,2", "{1},{2},{3},{0},{0}"),
        (",word1,word2,score", "{0},{1},{2},{3}"),
        ("id,a,b,rank", "{0},{1},{2},{3}"),
        ("score,word1,word2", "{3},{1},{2}"),
        (",similarity,a,b", "{0},{3},{1},{2}"),
        ("rank,word1,word2", "{3},{1},{2}"),
        ("score,pos,word1,word2", "{3},queen,{1},{2}"),
    ],
)
def test_columns_are_found_by_their_names(tmp_path, header, row):
    vectors = WordVectors(["a", "b", "2000", "queen"], [[1, 0], [2, 1], [0, 1], [1, 1]])
    rows = [(0, "a", "b", 9), (1, "b", "2000", 5), (2, "a", "2000", 1)]
    lines = [header, *(row.format(*values) for values in rows)]
    (tmp_path / "pairs.csv").write_text("\n".join(lines))
    assert vectors.evaluate_similarity(tmp_path / "pairs.csv") == (
        pytest.approx(1),
        3,
        0,
    )


def test_a_lone_number_is_no_score_by_another_name(tmp_path):
    (tmp_path / "pairs.csv").write_text("word1,word2,POS,sd\nman,king,n,0.5\n")
    with pytest.raises(ValueError, match="named 'score'"):
        ROYAL.evaluate_similarity(tmp_path / "pairs.csv")


@pytest.mark.parametrize(
    ("name", "library"), [("V.TXT.GZ", gzip), ("v.bin.Bz2", bz2), ("V.XZ", lzma)]
)
def test_a_suffix_in_capitals_compresses(tmp_path, name, library):
    packed, plain = tmp_path / name, (tmp_path / name).with_suffix("")
    ROYAL.save(packed)
    ROYAL.save(plain)
    assert library.decompress(packed.read_bytes()) == plain.read_bytes()
    assert_same(WordVectors.load(packed), ROYAL.words, ROYAL.vectors)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_stray_word_is_left_out_but_another_encoding_refused(tmp_path, layout):
    path = write(tmp_path, layout, [b"a", b"clich\xe9s", b"b"])
    with pytest.warns(UserWarning, match=r"line [23].*not UTF-8.* 1 such"):
        assert_same(WordVectors.load(path), "ab", VALUES[::2])
    path = write(tmp_path, layout, [w.encode("gbk") for w in ("a", "苹果", "手机")])
    with pytest.raises(ValueError, match=r"line [23].*Save it again as UTF-8"):
        WordVectors.load(path)


def test_a_model_that_fasttext_wrote_equals_its_text_file():
    datapath = pytest.importorskip("gensim.test.utils").datapath
    with pytest.warns(UserWarning, match="not UTF-8"):
        binary, text = (
            WordVectors.load(datapath(f"pang_lee_polarity_fasttext.{suffix}"))
            for suffix in ("bin", "vec")
        )
    assert binary.words == text.words
    np.testing.assert_allclose(binary.vectors, text.vectors, rtol=1e-4, atol=1e-7)


def test_fasttexts_end_of_line_has_no_subwords():
    datapath = pytest.importorskip("gensim.test.utils").datapath
    binary, text = (
        WordVectors.load(datapath(f"crime-and-punishment.{suffix}"))
        for suffix in ("bin", "vec")
    )
    np.testing.assert_allclose(binary["</s>"], text["</s>"], rtol=1e-4)

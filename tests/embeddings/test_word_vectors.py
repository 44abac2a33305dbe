import gzip
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from support import as_users_save_it, data_path

from sklearn_textrep import (
    DataWarning,
    PretrainedVectors,
    SequenceIndexer,
    Word2Vec,
    WordVectors,
)
from sklearn_textrep.embeddings import word_vectors

ROYAL = WordVectors(
    ["man", "woman", "king", "queen", "苹果"],
    [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [-1, -1, 0.1]],
)
FILES = [
    ("v.txt", None, {}),
    ("v.txt.gz", "word2vec", {}),
    ("v.bin", None, {"binary": True}),
    ("v.bin.gz", None, {"binary": True}),
    ("v.glove", "glove", {"no_header": True}),
]


def random_vectors(words):
    return WordVectors(words, np.random.default_rng(0).normal(size=(len(words), 7)))


def assert_same(actual, words, vectors):
    assert actual.words == list(words)
    np.testing.assert_array_equal(actual.vectors, vectors)


def test_queries():
    assert ROYAL["king"].tolist() == [1, 0, 1]
    assert ("苹果" in ROYAL, "pear" in ROYAL, len(ROYAL)) == (True, False, 5)
    assert ROYAL.similarity("king", "queen") == pytest.approx(0.5)
    assert ROYAL.most_similar("man", 1) == [("king", pytest.approx(0.5**0.5))]
    assert ROYAL.most_similar([2, 0, 0], 1) == [("man", 1)]
    assert [word for word, _ in ROYAL.analogy("man", "king", "woman")] == [
        "queen",
        "苹果",
    ]
    with pytest.raises(KeyError, match=r"'King'.*has 'king'"):
        ROYAL["King"]


@pytest.mark.parametrize(
    ("words", "vectors", "message"),
    [
        (["a", "a"], [[1], [2]], "more than once"),
        (["a"], [[1], [2]], "a row for each"),
        (["a"], [[np.nan]], "NaN"),
    ],
)
def test_bad_vectors(words, vectors, message):
    with pytest.raises(ValueError, match=message):
        WordVectors(words, vectors)


def test_embedding_matrix():
    indexer = SequenceIndexer().fit(["king king pear"])
    matrix = ROYAL.embedding_matrix(indexer)
    assert matrix.tolist() == [[0, 0, 0], [0, 0, 0], [1, 0, 1], [0, 0, 0]]
    assert not WordVectors(["[PAD]"], [[1]]).embedding_matrix(indexer).any()


@pytest.mark.filterwarnings("error")
def test_embedding_matrix_uses_subwords():
    vectors = Word2Vec(subword_range=(1, 2), epochs=1).fit(["海鲜 人参"]).vectors_
    indexer = SequenceIndexer().fit([["海参"] * 30])
    row = vectors.embedding_matrix(indexer)[indexer.vocabulary_["海参"]]
    assert "海参" not in vectors
    assert row.any()
    assert row.tolist() == vectors["海参"].tolist()


RARE = [f"rare{letter}" for letter in "abcdefghijklmnopqrst"]


@pytest.mark.filterwarnings("error")
def test_embedding_matrix_is_silent_if_only_rare_words_lack_vectors():
    ROYAL.embedding_matrix(SequenceIndexer().fit([RARE, ["king"] * 20]))
    ROYAL.embedding_matrix(SequenceIndexer().fit([RARE[:19]]))


@pytest.mark.parametrize(
    ("settings", "texts"),
    [
        ({}, ["man woman king queen", "pear " * 20]),
        ({"max_features": 3}, [RARE, ["king"] * 19]),
        ({"vocabulary": {"[PAD]": 0, "[UNK]": 1, "king": 7}}, [RARE, ["king"]]),
        ({"vocabulary": ["[PAD]", "[UNK]", "king", *RARE], "max_length": 5}, None),
    ],
)
def test_embedding_matrix_warns_if_most_tokens_lack_vectors(settings, texts):
    indexer = SequenceIndexer(**settings)
    if texts:
        indexer.fit(texts)
    with pytest.warns(DataWarning, match="Most tokens have no vector"):
        ROYAL.embedding_matrix(indexer)


@pytest.mark.parametrize(("name", "format", "options"), FILES)
def test_files_round_trip(tmp_path, name, format, options):
    vectors = random_vectors(["3", "苹果", "a\xa0b", "\u3000", "c++"])
    vectors.save(tmp_path / name, format)
    assert_same(WordVectors.load(tmp_path / name), vectors.words, vectors.vectors)
    assert WordVectors.load(tmp_path / name, limit=2).words == ["3", "苹果"]


@pytest.mark.parametrize(("name", "format", "options"), FILES)
# gensim leaves a file without a header open.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_files_are_exchanged_with_gensim(tmp_path, name, format, options):
    models = pytest.importorskip("gensim.models")
    ours, path = random_vectors([f"词{i}" for i in range(30_000)]), str(tmp_path / name)
    ours.save(path, format)
    theirs = models.KeyedVectors.load_word2vec_format(path, **options)
    assert_same(ours, theirs.index_to_key, theirs.vectors)
    theirs.save_word2vec_format(
        path, binary="binary" in options, write_header="no_header" not in options
    )
    assert_same(WordVectors.load(path), ours.words, ours.vectors)


@pytest.mark.parametrize("header", [[], ["2 2"]])
def test_text_files_in_every_form(tmp_path, header):
    for content in as_users_save_it([*header, "苹果 1 2", "", " b\t3.0  4e0"]):
        (tmp_path / "v.txt").write_bytes(content)
        assert_same(
            WordVectors.load(tmp_path / "v.txt"), ["苹果", "b"], [[1, 2], [3, 4]]
        )


def test_gloves_words_with_spaces_and_repeats(tmp_path):
    (tmp_path / "v.txt").write_text("a 1 2\n. . . 3 4\na 5 6\n")
    with pytest.warns(UserWarning, match="line 3 repeats 'a'"):
        assert_same(
            WordVectors.load(tmp_path / "v.txt"), ["a", ". . ."], [[1, 2], [3, 4]]
        )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"a 1 2\nb 1\n", "line 2.*found 1"),
        ("v.txt", b"a 1 2\nb 1 2 3\n", "line 2.*found 3"),
        ("v.txt", b"a 1 2\nb N/A 2 3\n", "line 2.*found 3"),
        ("v.bin", b"2 2\na 0.5 0.25\nb 0.1 0.75\n", "not word2vec's binary"),
        ("v.zip", b"PK", "not a whole zip"),
        ("v.txt", b"a 1 2\nb 1 x\n", "line 2.*'x' is not a number"),
        ("v.txt", b"a 1 2\nb 1 1e99\n", "line 2.*not finite"),
        ("v.txt", b"99999999999999 2\na 1 2\n", "line 2.*promises"),
        ("v.txt", b"1 2\na 1 2\nb 1 2\n", "line 3.*promised only"),
        ("v.txt", "a 1\n苹果 2".encode("gbk"), "line 2.*UTF-8"),
        ("v.txt", b"", "no vectors"),
        ("v.bin", b"99999999999999 300\na \0\0", "word 1.*promises"),
        ("v.bin", b"1 99999999999\n", "line 1.*dimensions"),
        ("v.txt.gz", gzip.compress(b"a 1 2\n", mtime=0)[:-6], "not a whole gzip"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        WordVectors.load(tmp_path / name)


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    path = tmp_path / "v.txt"
    ROYAL.save(path)
    with pytest.raises(ValueError, match="green tea"):
        WordVectors(["green tea"], [[1]]).save(path)
    with monkeypatch.context() as patch:  # Fails once a part is written.
        patch.setattr(WordVectors, "words", ["a", "b"])
        with pytest.raises(ValueError, match="zip"):
            ROYAL.save(path)
    assert_same(WordVectors.load(path), ROYAL.words, ROYAL.vectors)
    assert list(tmp_path.iterdir()) == [path]


def test_evaluation_by_hand(tmp_path):
    pairs, questions = tmp_path / "pairs.csv", tmp_path / "questions.txt"
    lines = [
        "a,b,score",
        "Man,king,9E+00",
        ",,",
        "king, queen,5",
        "man,苹果,1",
        "man,pear,2",
    ]
    for content in as_users_save_it(lines):
        pairs.write_bytes(content)
        assert ROYAL.evaluate_similarity(pairs) == (pytest.approx(1), 3, 1)
    pairs.write_text("man,king,NaN\nking,queen,5\nman,woman,1")
    with pytest.raises(ValueError, match="line 1"):
        ROYAL.evaluate_similarity(pairs)
    questions.write_text(": royal\nMan king woman queen\nman king woman man\na b c d")
    assert ROYAL.evaluate_analogies(questions) == (0.5, 2, 1)
    with pytest.raises(ValueError, match="line 1"):
        ROYAL.evaluate_analogies(pairs)


def test_evaluation_equals_gensims():
    models = pytest.importorskip("gensim.models")
    pairs, questions = (
        data_path("en_wordsim353.tsv"),
        data_path("en_questions-words.txt"),
    )
    words = (pairs.read_text() + questions.read_text()).lower().split()
    ours = random_vectors(sorted(set(words))[::-1][:1500])
    theirs = models.KeyedVectors(7)
    theirs.add_vectors(ours.words, ours.vectors)
    expected = theirs.evaluate_word_pairs(str(pairs))[1][0]
    assert ours.evaluate_similarity(pairs).score == pytest.approx(expected, abs=1e-4)
    expected = theirs.evaluate_word_analogies(str(questions), restrict_vocab=900)[0]
    assert ours.evaluate_analogies(questions, max_words=900).score == expected


def test_plot_has_legible_labels_or_names_a_font(monkeypatch):
    figures = pytest.importorskip("matplotlib.figure")
    ax = WordVectors(["$a^$", "b"], [[1], [2]]).plot(
        ["$a^$"], figures.Figure().subplots()
    )
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.texts] == ["$a^$"]
    monkeypatch.setattr("matplotlib.font_manager.get_font_names", list)
    with pytest.warns(UserWarning, match="Noto Sans CJK"):
        ROYAL.plot(["苹果", "king"], figures.Figure().subplots())


def test_labels_of_words_at_one_point_do_not_cover_each_other():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    words = ["inn", "hotel", "motel", "hostel", "soup"]
    vectors = WordVectors(words, [[1, 0]] * 4 + [[0, 1]])
    ax = vectors.plot(words, figure.subfigures(2)[0].subplots())
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 5


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [("mean", [1 / 3, -1 / 3]), ("max", [1, 0]), ("idf", None)],
)
def test_pooling_by_hand(pooling, expected):
    vectors = WordVectors(["a", "b"], [[1, 0], [-1, -1]])
    model = PretrainedVectors(vectors, pooling=pooling).fit(["a b", "a"])
    rare = np.log(3 / 2) + 1
    expected = expected or [(2 - rare) / (2 + rare), -rare / (2 + rare)]
    rows = model.transform(["a A b unknown", "b", "unknown"])
    assert rows.dtype == np.float32
    np.testing.assert_allclose(rows, [expected, [-1, -1], [0, 0]], rtol=1e-6)


CASED = WordVectors(
    ["Apple", "Paris", "PARIS", "GPU", "apple", "\uff23\uff30\uff35"],
    [[1], [2], [4], [8], [16], [32]],
)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({}, [5, 2, 2, 16, 16, 32]), ({"lowercase": False}, [5, 0, 4, 1, 16, 32])],
)
def test_words_are_folded_as_the_text_is(settings, expected):
    texts = ["Paris GPU", "paris", "PARIS", "Apple", "apple", "CPU"]
    model = PretrainedVectors(CASED, **settings)
    assert model.transform(texts).ravel().tolist() == expected
    saved = pickle.dumps(model.fit())
    assert pickle.loads(saved).transform(texts).ravel().tolist() == expected
    indexer = SequenceIndexer(**settings).fit(texts)
    words = map(str.lower if indexer.lowercase else str, texts[1:])
    rows = CASED.embedding_matrix(indexer)[[indexer.vocabulary_[w] for w in words]]
    assert rows.ravel().tolist() == expected[1:]


def test_words_with_capitals_get_their_idf():
    model = PretrainedVectors(CASED, pooling="idf").fit(["Paris GPU", "paris"])
    rare = np.log(3 / 2) + 1
    expected = (2 + 8 * rare) / (1 + rare)
    assert model.transform(["Paris GPU"]).item() == pytest.approx(expected)


def test_a_file_is_read_once_and_stays_out_of_the_pickle(tmp_path, monkeypatch):
    path, reads, read = tmp_path / "v.txt", [], word_vectors.read_vectors
    monkeypatch.setattr(
        word_vectors, "read_vectors", lambda *given: reads.append(1) or read(*given)
    )
    random_vectors([f"w{i}" for i in range(1000)]).save(path)
    model = PretrainedVectors(path)
    for _ in range(3):
        saved = pickle.dumps(clone(model).fit(["w1"]))
    assert (len(reads), len(saved) < 3000) == (1, True)
    ROYAL.save(path)
    with pytest.raises(ValueError, match=r"v\.txt has changed"):
        pickle.loads(saved).transform(["w1"])
    assert clone(PretrainedVectors(ROYAL)).vectors is ROYAL


@pytest.mark.parametrize("pooling", ["mean", "idf", "max"])
def test_a_token_with_no_vector_counts_as_its_parts(pooling):
    words = "do n't don t 12.5 isn we 'll l' amour 1299 can't can".split()
    vectors = WordVectors(words, np.eye(len(words)))
    texts = ["don't do", "12.5%", "isn't x'y", "", "we'll l'amour", "1,299", "can't"]
    parts = ["do n't do", "12.5", "isn t", "", "we 'll l' amour", "1299", "can't"]
    ours = PretrainedVectors(vectors, pooling=pooling)
    plain = PretrainedVectors(vectors, pooling=pooling, tokenizer="whitespace")
    np.testing.assert_allclose(ours.fit_transform(texts), plain.fit_transform(parts))
    assert not plain.transform(["don't 12.5%"]).any()

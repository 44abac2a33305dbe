import pickle
import random
import sys

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from support import as_users_save_it, corpus, data_path, dense, random_text

from sklearn_textrep import SequenceIndexer

BERT_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")


def test_textbook_sequences():
    vocabulary = "[PAD] [UNK] 比 方 说 我 先 挣 它 一 个 亿".split()
    indexer = SequenceIndexer(analyzer="char", vocabulary=vocabulary)
    ids = indexer.fit_transform(["我挣一个亿", "比方说我", "我先挣钱"])
    assert dense(ids).tolist() == [[5, 7, 9, 10, 11], [2, 3, 4, 5, 0], [5, 6, 7, 1, 0]]
    assert list(indexer.inverse_transform(ids)[2]) == ["我", "先", "挣", "[UNK]"]


def test_words_follow_the_special_tokens_by_frequency_then_term():
    indexer = SequenceIndexer(special_tokens=BERT_TOKENS, max_features=7)
    ids = indexer.fit_transform(["d c c b a"])
    assert list(indexer.vocabulary_) == [*BERT_TOKENS, "c", "a", "b"]
    assert dense(ids).tolist() == [[1, 4, 4, 6, 5]]


def test_text_that_spells_a_special_token_gets_its_id():
    indexer = SequenceIndexer(lowercase=False).fit([["[UNK]", "a", "[PAD]"]])
    assert indexer.vocabulary_ == {"[PAD]": 0, "[UNK]": 1, "a": 2}
    assert indexer.encode([["a", "[PAD]"]])["attention_mask"].tolist() == [[1, 1]]


@pytest.mark.parametrize("sparse_output", [True, False])
@pytest.mark.parametrize(
    ("side", "rows"),
    [("post", [[2, 4, 5, 3], [2, 4, 3, 0]]), ("pre", [[2, 5, 6, 3], [0, 2, 4, 3]])],
)
def test_framing_padding_and_truncation(sparse_output, side, rows):
    indexer = SequenceIndexer(
        special_tokens=BERT_TOKENS,
        add_cls_sep=True,
        max_length=4,
        padding=side,
        truncation=side,
        sparse_output=sparse_output,
    )
    assert dense(indexer.fit_transform(["a b c", "a"])).tolist() == rows


def test_transform_has_a_fixed_width_and_encode_the_batchs():
    indexer = SequenceIndexer().fit(["a b c"])
    assert indexer.transform(["a"]).shape == indexer.transform(["a " * 9]).shape
    assert indexer.max_length_ == 3
    assert indexer.encode(["a", "a " * 9])["input_ids"].shape == (2, 9)
    assert indexer.encode([])["input_ids"].shape == (0, 0)


def test_a_given_vocabulary_keeps_its_ids():
    vocabulary = {"a": 0, "<unk>": 7, "<pad>": 3}
    roles = {"pad_token": "<pad>", "unk_token": "<unk>"}
    indexer = SequenceIndexer(vocabulary=vocabulary, sparse_output=False, **roles)
    assert indexer.encode(["a x"])["input_ids"].tolist() == [[0, 7]]
    with pytest.raises(NotFittedError, match="max_length"):
        indexer.transform(["a"])
    ids = indexer.fit_transform(["a x", "a"])
    assert ids.tolist() == [[0, 7], [0, 3]]
    assert indexer.vocabulary_ == vocabulary
    assert list(map(list, indexer.inverse_transform(ids))) == [["a", "<unk>"], ["a"]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vocabulary": ["[PAD]", "a"]}, "unk_token.*not in vocabulary"),
        ({"add_cls_sep": True}, "cls_token.*not in special_tokens"),
        ({"vocabulary": ["[UNK]", "[PAD]"]}, "sparse_output=False"),
        ({"max_features": 2}, "no room for words"),
        ({"analyzer": "wordpiece"}, "vocab.txt"),
        ({"vocabulary": {"[PAD]": 0, "[UNK]": 300}, "dtype": np.uint8}, "300.*uint8"),
    ],
)
def test_unusable_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        SequenceIndexer(**settings).fit(["a"])


def test_vocab_files_in_every_form(tmp_path):
    path, tokens = tmp_path / "vocab.txt", ["[PAD]", "\u2028", "[UNK]", "好"]
    for content in as_users_save_it(tokens):
        path.write_bytes(content)
        assert list(SequenceIndexer(vocabulary=path).fit(["好"]).vocabulary_) == tokens
    path.write_text("[PAD]\n\n[UNK]")
    with pytest.raises(ValueError, match=r"vocab\.txt, line 2.*blank"):
        SequenceIndexer(vocabulary=path).fit(["好"])


def test_wordpiece_takes_the_longest_pieces():
    pieces = [*BERT_TOKENS, "un", "##able", "##a", "好"]
    indexer = SequenceIndexer(analyzer="wordpiece", vocabulary=pieces)
    ids = indexer.fit_transform(["Unable好\ud800?[SEP]", None])
    assert dense(ids).tolist() == [[4, 5, 7, 1, 3], [0] * 5]
    assert indexer.build_analyzer()("unable") == ["un", "##able"]
    indexer.set_params(strip_accents="unicode")
    assert dense(indexer.fit_transform(["ÚN [SEP]"])).tolist() == [[4, 3]]


PIECES = [*BERT_TOKENS, "play", "##ing", "好", "吃", "##吃", "Play", "[unused1]"]


def test_a_vocabulary_of_pieces_cuts_as_wordpiece(tmp_path):
    path = tmp_path / "vocab.txt"
    path.write_text("\n".join(PIECES), encoding="utf-8")
    for vocabulary in PIECES, iter(PIECES), path:
        ids = SequenceIndexer(vocabulary=vocabulary).fit_transform(["Playing好吃"])
        assert dense(ids).tolist() == [[4, 5, 6, 7]]


@pytest.mark.parametrize(
    "settings",
    [
        {"analyzer": "word"},
        {"tokenizer": "whitespace"},
        {"token_pattern": r"\w+"},
        {"vocabulary": [*BERT_TOKENS, "play", "##", "###"]},
    ],
)
def test_words_stay_whole_if_asked_or_without_pieces(settings):
    indexer = SequenceIndexer(**{"vocabulary": PIECES[:6]} | settings)
    assert dense(indexer.fit_transform(["play playing"])).tolist() == [[4, 1]]


@pytest.mark.parametrize("analyzer", ["auto", "wordpiece"])
def test_in_a_list_pieces_stay_and_other_tokens_are_cut(analyzer):
    indexer = SequenceIndexer(analyzer=analyzer, vocabulary=PIECES)
    documents = [["好", "##吃", "[unused1]"], [], ("PLAYING", "Play"), "playing", None]
    expected = [[6, 8, 10], [0, 0, 0], [4, 5, 9], [4, 5, 0], [0, 0, 0]]
    assert dense(indexer.fit_transform(documents)).tolist() == expected
    loaded = pickle.loads(pickle.dumps(indexer))
    assert loaded.encode(documents)["input_ids"].tolist() == expected
    with pytest.raises((TypeError, ValueError), match="token"):
        indexer.transform([["play", None]])


def test_only_text_needs_the_tokenizers_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    indexer = SequenceIndexer(vocabulary=PIECES)
    assert dense(indexer.fit_transform([["play", "##ing"]])).tolist() == [[4, 5]]
    with pytest.raises(ImportError, match="wordpiece"):
        indexer.transform(["playing"])


def test_a_word_in_capitals_matches_or_warns():
    indexer = SequenceIndexer(vocabulary=[*BERT_TOKENS, "Good"])
    assert indexer.fit_transform(["GOOD"]).data.tolist() == [len(BERT_TOKENS)]
    with pytest.warns(UserWarning, match="'Good'"):
        indexer.set_params(tokenizer="whitespace").fit(["Good"])


def test_the_chinese_bert_vocabulary():
    path = data_path("bert-base-chinese-vocab.txt")
    indexer = SequenceIndexer(analyzer="wordpiece", vocabulary=path)
    ids = indexer.fit_transform(["Python"])
    lines = path.read_text(encoding="utf-8").split("\n")[:-1]
    assert indexer.vocabulary_ == {token: id_ for id_, token in enumerate(lines)}
    assert len(indexer.vocabulary_) == 21_128
    assert list(indexer.inverse_transform(ids)[0]) == ["python"]


@pytest.mark.parametrize("name", ["bert-base-chinese", "bert-base-uncased"])
@pytest.mark.parametrize(
    ("lowercase", "limit"), [(True, None), (True, 24), (False, 25)]
)
def test_wordpiece_equals_transformers(name, lowercase, limit):
    path = data_path(f"{name}-vocab.txt")
    transformers = pytest.importorskip("transformers")
    lines = path.read_text(encoding="utf-8").split("\n")[:-1]
    theirs = transformers.BertTokenizer(
        vocab={token: id_ for id_, token in enumerate(lines)}, do_lower_case=lowercase
    )
    ours = SequenceIndexer(
        analyzer="wordpiece",
        vocabulary=path,
        add_cls_sep=True,
        lowercase=lowercase,
        max_length=limit,
    )
    rng = random.Random(5)
    texts = [random_text(rng).encode(errors="ignore").decode() for _ in range(300)]
    texts += ["a [MASK] b", *corpus("zh_shopping")[:300]]
    texts += [text[:300] for text in corpus("en_movie_reviews")[:100]]
    for pairs in (None, texts[::-1]):
        expected = theirs(
            texts, pairs, padding=True, truncation=bool(limit), max_length=limit
        )
        for key, rows in ours.encode(texts, pairs).items():
            assert rows.tolist() == expected[key]


@pytest.mark.parametrize(
    "settings",
    [{}, {"strip_accents": "unicode"}, {"tokenizer": str.split}, {"n_jobs": 2}],
)
def test_special_tokens_in_a_token_list_keep_their_case(settings):
    documents = [["Good", "[MASK]"], "Good Tea", ["Tea", "[Mask]"], ("[MASK]", "[UNK]")]
    indexer = SequenceIndexer(special_tokens=["[PAD]", "[UNK]", "[MASK]"], **settings)
    expected = [[3, 2], [3, 4], [4, 5], [2, 1]]
    assert dense(indexer.fit_transform(documents)).tolist() == expected
    assert list(indexer.vocabulary_)[3:] == ["good", "tea", "[mask]"]
    loaded = pickle.loads(pickle.dumps(indexer))
    assert loaded.encode(documents)["input_ids"].tolist() == expected
    given = SequenceIndexer(vocabulary=indexer.vocabulary_, **settings)
    assert dense(given.fit_transform(documents)).tolist() == expected

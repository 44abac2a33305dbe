"""BertEncoder with the other kinds of model that people name, and with the hub."""

import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
from tiny_models import write_bert, write_sentence_model

from sklearn_textrep import BertEncoder, SentenceEncoder
from sklearn_textrep.retrieval.ranking import as_vectors

torch, transformers = map(pytest.importorskip, ("torch", "transformers"))

SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
TEXTS = ["good 面条 a", "good 面条"]


@pytest.fixture
def save(tmp_path):
    """Save a small network of any class, with the tiny BERT's tokenizer."""
    folder = write_bert(tmp_path)["model"]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    def save(name, **settings):
        cls = getattr(transformers, name)
        network = cls(cls.config_class(vocab_size=len(tokenizer), **settings)).eval()
        network.save_pretrained(folder)

        def states(*texts):
            ids = tokenizer(*texts, return_tensors="pt")["input_ids"]
            output = network(ids, output_hidden_states=True)
            return output.hidden_states[-1][0].detach().numpy()

        return folder, states

    return save


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "settings", "cls_place"),
    [
        ("XLNetModel", {"d_model": 16, "n_layer": 1, "n_head": 2, "d_inner": 8}, -1),
        ("T5EncoderModel", {"d_model": 16, "num_layers": 1, "d_kv": 2, "d_ff": 8}, 0),
        ("DPRQuestionEncoder", SIZES, 0),
        ("DPRContextEncoder", SIZES, 0),
    ],
)
def test_other_encoders_give_their_vectors(save, name, settings, cls_place):
    folder, states = save(name, **settings)
    means = [states(text).mean(axis=0) for text in TEXTS]
    assert_close(BertEncoder(folder).transform(TEXTS), means)
    firsts = [states(text)[cls_place] for text in TEXTS]
    assert_close(BertEncoder(folder, "cls").transform(TEXTS), firsts)


def test_a_decoder_has_no_cls(save):
    folder, states = save("GPT2Model", n_embd=16, n_layer=1, n_head=2)
    with pytest.raises(ValueError, match=r"pooling='cls'.*decoder"):
        BertEncoder(folder, "cls").fit()
    assert_close(BertEncoder(folder).transform(["a b"])[0], states("a b").mean(axis=0))


def test_pairs_for_a_model_with_one_segment(save):
    folder, states = save("BertModel", type_vocab_size=1, **SIZES)
    [row] = BertEncoder(folder).encode_pairs(["a"], ["b"])
    assert_close(row, states("a", "b").mean(axis=0))


def test_accents_go_with_the_capitals(tmp_path):
    encoder, text = BertEncoder(**write_bert(tmp_path)), "Né ǎ\u0301b [MASK]"
    [result] = encoder.encode_tokens([text])
    assert result.tokens == ["n", "##e", "a", "##b", "[MASK]"]
    assert [text[a:b] for a, b in result.spans] == ["N", "é", "ǎ", "b", "[MASK]"]
    assert_close(encoder.encode_pairs(["é"], ["Ǎ"]), encoder.encode_pairs(["e"], ["a"]))


def test_an_encoder_saved_in_format_1_keeps_its_accents(tmp_path):
    encoder = BertEncoder(**write_bert(tmp_path))
    for state in (encoder.__getstate__(), encoder.fit().__getstate__()):
        (state["model"] or {}).pop("strip_accents", None)
        old = BertEncoder.__new__(BertEncoder)
        old.__setstate__(state | {"format_version": 1})
        [result] = pickle.loads(pickle.dumps(old)).encode_tokens(["é"])
        assert result.tokens == ["[UNK]"]


@pytest.mark.slow
def test_the_default_model_reads_as_with_do_lower_case():
    encoder, texts = BertEncoder(), ["Café", "Nǐ hǎo", "ありがとう"]
    peer = transformers.AutoTokenizer.from_pretrained(encoder.model, do_lower_case=True)
    for text, result in zip(texts, encoder.encode_tokens(texts), strict=True):
        assert result.tokens == peer.tokenize(text)
        assert "[UNK]" not in result.tokens


@pytest.fixture
def stating(tmp_path):
    """A model whose files state all that BertEncoder can follow."""
    write_bert(tmp_path, capitals=True)
    model = write_sentence_model(tmp_path, dense=False)["model"]
    inputs = {"max_seq_length": 20, "do_lower_case": True}
    (model / "sentence_bert_config.json").write_text(json.dumps(inputs))
    (model / "config_sentence_transformers.json").write_text('{"truncate_dim": 5}')
    return model


LONG = ["Good 面条", "a b c d " * 9]
PLAIN = {"pooling": "mean", "normalize": False, "max_length": None}
PLAIN |= {"long_text": "window"}


def test_the_models_own_settings_are_followed(stating):
    peer = pytest.importorskip("sentence_transformers").SentenceTransformer
    theirs, ours = peer(str(stating), device="cpu"), BertEncoder(stating).fit()
    assert_close(ours.transform(LONG), theirs.encode(LONG))
    assert len(ours.get_feature_names_out()) == 5
    assert ours.encode_pairs(LONG, LONG).shape == (2, 5)
    rows = BertEncoder(stating, normalize=True).transform(LONG)
    assert_close(rows, theirs.encode(LONG, normalize_embeddings=True))


def test_the_users_settings_win_and_so_do_those_of_a_saved_encoder(stating):
    expected = BertEncoder(stating.parent / "bert").transform(LONG)
    encoder = BertEncoder(stating, **PLAIN, truncate_dim=None, lowercase=False)
    assert_close(encoder.transform(LONG), expected)
    state = BertEncoder(stating, **PLAIN).__getstate__()
    del state["attributes"]["truncate_dim"]
    encoder.__setstate__(state | {"format_version": 2})
    assert_close(encoder.transform(LONG), expected)


def test_settings_that_cannot_be_read_are_an_error(stating):
    (stating / "1_Pooling/config.json").write_text("{")
    with pytest.raises(OSError, match="Cannot read the settings"):
        BertEncoder(stating).fit()


@pytest.mark.parametrize(
    ("settings", "need"),
    [
        ({}, "a Dense layer"),
        ({"dense": False, "pooling": "lasttoken"}, "the pooling 'lasttoken'"),
        ({"dense": False, "prompts": {"passage": "p: "}}, "the prompt 'p: '"),
    ],
)
def test_a_model_that_needs_more_is_refused(tmp_path, settings, need):
    from_files = write_sentence_model(tmp_path, **settings)["model"]
    library = pytest.importorskip("sentence_transformers")
    library.SentenceTransformer(str(from_files)).save(str(tmp_path / "saved"))
    for model in (from_files, tmp_path / "saved"):
        with pytest.raises(ValueError, match=f"with {need}, which.*SentenceEncoder"):
            BertEncoder(model).transform(TEXTS)
        assert BertEncoder(model, "cls").transform(TEXTS).shape == (2, 16)


def test_a_prompt_for_queries_alone_gets_a_warning(tmp_path):
    model = write_sentence_model(tmp_path, dense=False, prompts={"query": "q: "})
    with pytest.warns(UserWarning, match="the prompt 'q: ', which"):
        BertEncoder(**model).fit()


@pytest.mark.parametrize(
    "stated",
    [
        {"document_length": 8, "tokenizer_args": {"model_max_length": 12}},
        {"tokenizer_args": {"model_max_length": 8}},
        {"processor_kwargs": {"model_max_length": 8}},
    ],
)
def test_the_stated_length_of_a_document(tmp_path, stated):
    write_bert(tmp_path, capitals=True)
    model = write_sentence_model(tmp_path, dense=False)["model"]
    inputs = json.dumps({"max_seq_length": 20} | stated)
    (model / "sentence_bert_config.json").write_text(inputs)
    encoder = BertEncoder(model)
    assert_close(encoder.transform(LONG), SentenceEncoder(model).transform(LONG))
    encoder.__setstate__(BertEncoder(model).__getstate__() | {"format_version": 3})
    as_released = BertEncoder(model, max_length=20)
    assert_close(encoder.transform(LONG), as_released.transform(LONG))


@pytest.mark.parametrize("are_off", [False, True])
def test_the_hubs_progress_bars_stay_as_set(tmp_path, monkeypatch, are_off):
    from huggingface_hub import utils

    folder = shutil.copytree(write_bert(tmp_path)["model"], tmp_path / "copy")
    load, seen = transformers.AutoModel.from_pretrained, []

    def watched(*arguments, **options):
        seen.append(utils.are_progress_bars_disabled())
        return load(*arguments, **options)

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", watched)
    (utils.disable_progress_bars if are_off else utils.enable_progress_bars)()
    try:
        BertEncoder(folder).fit()
        assert [*seen, utils.are_progress_bars_disabled()] == [are_off, are_off]
    finally:
        utils.enable_progress_bars()


@pytest.mark.parametrize("cls", [BertEncoder, SentenceEncoder])
def test_without_a_connection_the_error_names_the_ways_out(cls, monkeypatch):
    if cls is SentenceEncoder:
        pytest.importorskip("sentence_transformers")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(OSError, match=r"HF_ENDPOINT.*local folder"):
        cls("some/model").fit()


def test_where_numpys_default_integer_has_32_bits(tmp_path, monkeypatch):
    encoder = BertEncoder(**write_bert(tmp_path), normalize=True).fit()
    arange = np.arange
    monkeypatch.setattr(np, "arange", lambda *a, dtype="i4": arange(*a, dtype=dtype))
    assert_close(np.linalg.norm(encoder.transform(["a"])), 1)
    assert_close(as_vectors(np.array([[3.0, 4.0]]), unit_length=True), [[0.6, 0.8]])


def test_an_xlnet_saved_with_no_length_asks_for_a_refit(save):
    folder, _ = save("XLNetModel", d_model=16, n_layer=1, n_head=2, d_inner=8)
    encoder = BertEncoder(folder).fit()
    encoder._model = replace(encoder._model, max_length=-1)  # As in format 1.
    with pytest.warns(UserWarning, match="Fit it again"):
        encoder.transform(TEXTS)

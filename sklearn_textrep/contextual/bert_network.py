"""A transformers model with its tokenizer, loaded once in a process."""

import re
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from .._core.caching import cached_property, load_once
from .._core.extras import import_extra
from .._core.typing import Array
from . import hub
from .hub import ModelError
from .own_settings import OwnSettings, read_own_settings

# The longest input of a model that has no table of positions, as T5 and XLNet.
_USUAL_LENGTH = 512


def load_network(name: str, revision: str | None) -> "BertNetwork":
    return _load(name, revision, hub.stamps_of(name))


@load_once(4)
def _load(name: str, revision: str | None, files: object) -> "BertNetwork":
    """`files` only keys the cache, so that a folder that changed is read again."""
    torch, transformers = (import_extra(m, "bert") for m in ("torch", "transformers"))
    source = {"revision": revision, "trust_remote_code": False}
    with hub.loading(name, transformers.logging):
        # Hide the report of unused weights, which every BERT checkpoint has.
        transformers.logging.set_verbosity_error()
        config = transformers.AutoConfig.from_pretrained(name, **source)
        # AutoModel takes every DPR model for the encoder of questions.
        is_for_passages = "DPRContextEncoder" in (config.architectures or ())
        cls = (
            transformers.DPRContextEncoder
            if is_for_passages
            else transformers.AutoModel
        )
        model, report = cls.from_pretrained(
            name,
            dtype=torch.float32,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
            **source,
        )
        # transformers takes a file that it cannot fetch for one that is absent.
        hub.read_json(name, revision, "tokenizer_config.json")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
    _check_weights(name, model.config, report)
    hub.check_has_tokens(name, tokenizer)
    encoder = _encoder_of(model)
    embedder = model if model.config.is_encoder_decoder else encoder
    if len(tokenizer) > embedder.get_input_embeddings().num_embeddings:
        raise ModelError(f"The model {name!r} has more tokens than weights for them.")
    return BertNetwork(torch, encoder.eval(), tokenizer, (name, revision))


def _encoder_of(model: Any) -> Any:
    if model.config.model_type == "dpr":
        return model.base_model.bert_model
    # A T5 that was saved without its decoder is given one all the same.
    has_decoder = model.config.is_encoder_decoder or (
        hasattr(model, "encoder") and hasattr(model, "decoder")
    )
    return model.get_encoder() if has_decoder else model


def _check_weights(name: str, config: Any, report: dict[str, Any]) -> None:
    hub.check_none_missing(name, report["missing_keys"])
    surplus = rf"(^|encoder\.|transformer\.)layer\.{config.num_hidden_layers}\."
    misfits = [key for key, *_ in report["mismatched_keys"]]
    misfits += [key for key in report["unexpected_keys"] if re.search(surplus, key)]
    if misfits:
        raise ModelError(
            f"The model {name!r} has weights that do not fit its config.json, such as "
            f"{min(misfits)}."
        )


class BertNetwork(hub.Network):
    def __init__(
        self, torch: Any, model: Any, tokenizer: Any, source: tuple[str, str | None]
    ) -> None:
        super().__init__(torch, model, "float32")
        self._tokenizer, self._source = tokenizer, source
        self.width = int(model.config.hidden_size)
        self.n_layers = int(model.config.num_hidden_layers)
        self.n_positions = self._count_positions()
        self.max_length = int(min(self.n_positions, tokenizer.model_max_length))
        self.checksum = self._checksum()

        probe = tokenizer("a", return_special_tokens_mask=True)
        is_added = probe["special_tokens_mask"]
        # [CLS] and [SEP], or what this model has for them.
        self.opening = probe["input_ids"][: is_added.index(0)]
        self.closing = probe["input_ids"][len(is_added) - is_added[::-1].index(0) :]
        self.cls_place = -1 if model.config.model_type == "xlnet" else 0
        self.is_cased = probe["input_ids"] != tokenizer("A")["input_ids"]
        # bert-base-chinese has no capitals, yet ships with lowercasing off.
        self.lacks_capitals = [
            tokenizer.unk_token_id in tokenizer(text)["input_ids"]
            for text in ("A B Python", "a b python")
        ] == [True, False]
        # It has no accents either: its authors stripped them when they lowercased.
        self.lacks_accents = (
            self.lacks_capitals
            and hasattr(tokenizer, "backend_tokenizer")
            and tokenizer.unk_token_id in tokenizer("café")["input_ids"]
        )

    @cached_property
    def own_settings(self) -> OwnSettings:
        return read_own_settings(*self._source)

    @cached_property
    def identity(self) -> tuple[str, str]:
        """All that a cached row depends on."""
        with self._lock():
            settings = [self._model.config.to_json_string()]
            digest = hub.identity_of(
                self._torch, self._model, settings, self._tokenizer
            )
        return self.checksum, digest

    @cached_property
    def is_causal(self) -> bool:
        """Whether the first token's vector ignores the rest. Few configs state it."""
        token = len(self._tokenizer) // 2
        rows = [[token, token + 1], [token, token - 1]]
        first, second = self.run(rows, None, -1, "cpu", "float32")
        return np.allclose(first[0], second[0], rtol=1e-6, atol=1e-6)

    def tokenize(
        self, *segments: list[str], lowercase: bool, strip_accents: bool, **options: Any
    ) -> Any:
        cleaned = [
            [self._clean(text, lowercase) for text in texts] for texts in segments
        ]
        with self._lock():
            tokenizer = self._without_accents if strip_accents else self._tokenizer
            return tokenizer(
                *cleaned, return_attention_mask=False, verbose=False, **options
            )

    @cached_property
    def _without_accents(self) -> Any:
        """A tokenizer that strips accents itself, so that its spans stay right."""
        normalizers = import_extra("tokenizers", "bert").normalizers
        strip = normalizers.BertNormalizer(
            clean_text=False,
            handle_chinese_chars=False,
            strip_accents=True,
            lowercase=False,
        )
        tokenizer = deepcopy(self._tokenizer)
        backend = tokenizer.backend_tokenizer
        before = [] if backend.normalizer is None else [backend.normalizer]
        backend.normalizer = normalizers.Sequence([*before, strip])
        return tokenizer

    def spell(self, ids: Sequence[int]) -> list[str]:
        with self._lock():
            return list(self._tokenizer.convert_ids_to_tokens(ids))

    def run(
        self,
        rows: list[list[int]],
        segments: list[list[int]] | None,
        layer: int,
        device: str,
        precision: str,
    ) -> list[Array]:
        """Give a layer's vectors for each row of token ids."""
        lengths = np.array(list(map(len, rows)))
        is_token = np.arange(lengths.max()) < lengths[:, None]
        inputs = {
            "input_ids": _padded(rows, is_token, self._tokenizer.pad_token_id or 0)
        }
        has_one_segment = getattr(self._model.config, "type_vocab_size", None) == 1
        if segments is not None and not has_one_segment:
            inputs["token_type_ids"] = _padded(segments, is_token, 0)
        inputs["attention_mask"] = is_token.astype(np.int64)
        is_last = layer in (-1, self.n_layers)
        model, torch = self.placed(device, precision), self._torch
        with torch.inference_mode():
            output = model(
                **{key: torch.from_numpy(v).to(device) for key, v in inputs.items()},
                output_hidden_states=not is_last,
            )
            states = (
                output.last_hidden_state if is_last else output.hidden_states[layer]
            )
            vectors = states.float().cpu().numpy()
        return [row[:length] for row, length in zip(vectors, lengths, strict=True)]

    def _clean(self, text: str, lowercase: bool) -> str:
        """Keep each character's place, so that spans point into the user's text."""
        text = hub.with_surrogates_replaced(text)
        if not lowercase:
            return text
        specials = "|".join(map(re.escape, self._tokenizer.all_special_tokens))
        parts = re.split(f"({specials})", text) if specials else [text]
        parts[::2] = [part.replace("İ", "I").lower() for part in parts[::2]]
        return "".join(parts)

    def _count_positions(self) -> int:
        n_positions = getattr(self._model.config, "max_position_embeddings", -1)
        n_positions = n_positions if n_positions > 0 else _USUAL_LENGTH
        # RoBERTa's positions start after its padding id.
        table = getattr(
            getattr(self._model, "embeddings", None), "position_embeddings", None
        )
        padding = getattr(table, "padding_idx", None)
        return int(n_positions - (0 if padding is None else padding + 1))

    def _checksum(self) -> str:
        description = [
            self._tokenizer(hub.PROBE)["input_ids"],
            hub.settings_of(self._model.config),
            sorted(self._tokenizer.get_vocab().items()),
        ]
        return hub.checksum_of(self._torch, self._model, description)


def _padded(rows: list[list[int]], is_token: Array, fill: int) -> Array:
    padded = np.full(is_token.shape, fill, np.int64)
    padded[is_token] = np.concatenate(rows)
    return padded

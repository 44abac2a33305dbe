"""A sentence-transformers model, loaded once in a process."""

from typing import Any

import numpy as np

from .._core.caching import cached_property, load_once
from .._core.extras import import_extra
from .._core.typing import Array
from . import hub
from .own_settings import DOCUMENT_NAMES, QUERY_NAMES, fetch_settings

# The settings of the library's modules that no weight shows.
_MODULE_SETTINGS = "pooling_mode", "include_prompt", "query_length", "document_length"
# The settings of the tokenizers that come with models of word vectors.
_WORD_SETTINGS = "do_lower_case", "ngram_separator", "max_ngram_length"


def load_sentence_network(
    name: str, revision: str | None, precision: str
) -> "SentenceNetwork":
    return _load(name, revision, precision, hub.stamps_of(name))


@load_once(4)
def _load(
    name: str, revision: str | None, precision: str, files: object
) -> "SentenceNetwork":
    """`files` only keys the cache, so that a folder that changed is read again."""
    library, torch, transformers = (
        import_extra(module, "sentence")
        for module in ("sentence_transformers", "torch", "transformers")
    )
    if int(library.__version__.split(".")[0]) < 6:
        raise ImportError(
            f"sentence-transformers {library.__version__} runs the code in a model's "
            'folder, so 6 or later is needed: pip install "sklearn-textrep[sentence]"'
        )
    is_float32 = precision == "float32"
    with hub.loading(name, transformers.logging):
        fetch_settings(name, revision)
        model = library.SentenceTransformer(
            name,
            device="cpu",
            revision=revision,
            trust_remote_code=False,
            model_kwargs={"dtype": torch.float32} if is_float32 else None,
        )
        hub.check_has_tokens(name, model.tokenizer)
        if is_float32:
            model.float()  # Modules that are not from transformers ignore the dtype.
        network = SentenceNetwork(torch, model.eval(), library.__version__)
    for module in model.modules():
        if isinstance(module, transformers.PreTrainedModel):
            hub.check_none_missing(name, _made_up_weights(module))
    return network


def _made_up_weights(network: Any) -> list[str]:
    """Name the weights that the files lacked. transformers marks those it read."""
    weights = dict(network.named_parameters())
    return [n for n in weights if not hasattr(weights[n], "_is_hf_initialized")]


def _vocabulary_of(tokenizer: Any) -> list[Any]:
    if not hasattr(tokenizer, "word2idx"):
        return sorted(tokenizer.get_vocab().items())
    settings = [getattr(tokenizer, name, None) for name in _WORD_SETTINGS]
    return [sorted(tokenizer.word2idx.items()), sorted(tokenizer.stop_words), settings]


class SentenceNetwork(hub.Network):
    def __init__(self, torch: Any, model: Any, version: str) -> None:
        super().__init__(torch, model, None)
        self._version = version
        self._configs = [
            module.auto_model.config
            for module in model.modules()
            if hasattr(module, "auto_model") and module is not model
        ]
        self._modules = [
            module
            for module in model.modules()
            if hasattr(module, "get_config_dict") and module is not model
        ]
        self.width = self.run([hub.PROBE], "", False, "cpu", 1, False).shape[1]
        self.checksum = self._checksum()
        self.query_prompt = self._own_prompt(QUERY_NAMES)
        self.document_prompt = self._own_prompt(DOCUMENT_NAMES)

    def run(
        self,
        texts: list[str],
        prompt: str,
        are_queries: bool,
        device: str,
        batch_size: int,
        verbose: bool,
    ) -> Array:
        with self._lock():
            model = self.placed(device)
            # Some models have layers of their own for each of the two.
            encode = model.encode_query if are_queries else model.encode_document
            rows = encode(
                list(map(hub.with_surrogates_replaced, texts)),
                prompt=hub.with_surrogates_replaced(prompt),
                batch_size=batch_size,
                show_progress_bar=verbose,
            )
        return np.asarray(rows, np.float32)

    @cached_property
    def identity(self) -> tuple[str, ...]:
        """All that a cached row depends on."""
        with self._lock():
            model, settings = self._model, [c.to_json_string() for c in self._configs]
            settings += [module.get_config_dict() for module in self._modules]
            digest = hub.identity_of(self._torch, model, settings, model.tokenizer)
        return self.checksum, digest, self._version

    def _own_prompt(self, names: tuple[str, ...]) -> str:
        default = self._model.default_prompt_name
        if default not in QUERY_NAMES + DOCUMENT_NAMES:  # Those serve one side only.
            names = (*names, default)
        return str(next(filter(None, map(self._model.prompts.get, names)), ""))

    def _checksum(self) -> str:
        model = self._model
        modules = [
            [
                type(module).__name__,
                type(getattr(module, "activation_function", None)).__name__,
                *(getattr(module, name, None) for name in _MODULE_SETTINGS),
            ]
            for module in self._modules
        ]
        description = [
            model.preprocess([hub.PROBE], task="document")["input_ids"].tolist(),
            _vocabulary_of(model.tokenizer),
            list(map(hub.settings_of, self._configs)),
            modules,
            model.max_seq_length,
            getattr(model.tokenizer, "truncation_side", None),
            self.width,
        ]
        return hub.checksum_of(self._torch, model, description)

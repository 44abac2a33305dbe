"""BERT, and models like it, as a transformer."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from .._core.caller import warn_of_data, warn_of_setting
from .._core.progress import with_progress
from .._core.typing import Array, Documents, FilePath
from .._core.validation import BOOLEAN, NONE, InvalidInputError, integer, one_of
from .._kernels.counting.sparse_rows import normalize_rows
from ..text.read import Reader, check_paired
from . import hub
from .base import batches_by_length, distinct
from .bert_network import BertNetwork, load_network
from .hub_encoder import HubEncoder, HubModel
from .own_settings import POOLINGS
from .row_cache import Item

# On a CPU, larger batches leave the cache and run slower.
_TOKENS_IN_A_CPU_BATCH = 2048
# Sorting this many by length leaves almost no padding, and bounds the tokens held.
_TEXTS_AT_ONCE = 8192
_AUTO = one_of("auto")


class BertTokens(NamedTuple):
    tokens: list[str]
    # Where each token starts and ends in the text.
    spans: list[tuple[int, int]]
    vectors: Array


class Window(NamedTuple):
    """One input of the network, and the text that it is a part of."""

    owner: int
    ids: list[int]
    segments: list[int] | None = None


@dataclass(frozen=True, eq=False)
class BertModel(HubModel[BertNetwork], kind="bert_model"):
    lowercase: bool
    max_length: int
    truncate: bool
    layer: int
    pooling: str
    normalize: bool
    precision: str
    strip_accents: bool = False
    truncate_dim: int | None = None
    # Whether rows are normalized before truncate_dim cuts them, as models' own are.
    normalizes_first: bool = False

    @property
    def n_columns(self) -> int:
        return min(self.width, self.truncate_dim or self.width)

    def load(self, name: str) -> BertNetwork:
        if self.max_length < 1:
            warn_of_data("This encoder was saved with no room for text. Fit it again.")
        return load_network(name, self.revision)

    def row_settings(self) -> object:
        """Give all that a text's row depends on. Where the model lies is left out."""
        settings = self.arguments()
        del settings["reader"], settings["names"], settings["revision"]
        return settings, self.network.identity

    def tokenize(self, *segments: list[str], **options: Any) -> Any:
        return self.network.tokenize(
            *segments,
            lowercase=self.lowercase,
            strip_accents=self.strip_accents,
            # A single text gets its special tokens for each window.
            add_special_tokens=len(segments) > 1,
            **options,
        )

    def windows(self, token_ids: list[list[int]]) -> list[Window]:
        opening, closing = self.network.opening, self.network.closing
        room, windows = self.max_length - len(opening) - len(closing), []
        for owner, ids in enumerate(token_ids):
            ids = ids[:room] if self.truncate else ids
            # Of equal sizes, so that no scrap at the end is left without context.
            n = -(-len(ids) // room)
            for i in range(n):
                part = ids[i * len(ids) // n : (i + 1) * len(ids) // n]
                windows.append(Window(owner, opening + part + closing))
        return windows

    def _is_too_long(self, pair: tuple[str, str]) -> bool:
        whole = self.tokenize([pair[0]], [pair[1]])
        return len(whole["input_ids"][0]) > self.max_length

    def pair_windows(self, pairs: list[tuple[str, str]]) -> list[Window]:
        firsts, seconds = map(list, zip(*pairs, strict=True))
        encoded = self.tokenize(
            firsts,
            seconds,
            truncation=True,
            max_length=self.max_length,
            return_special_tokens_mask=True,
        )
        rows = encoded["input_ids"]
        full = [
            pair
            for pair, row in zip(pairs, rows, strict=True)
            if len(row) == self.max_length
        ]
        if not self.truncate and any(map(self._is_too_long, full)):
            warn_of_data(
                f"A pair cannot be split into windows, so those over {self.max_length} "
                "tokens were cut. Set long_text='truncate' to accept that."
            )
        segments = encoded.get("token_type_ids", [None] * len(rows))
        return [
            Window(owner, rows[owner], segments[owner])
            for owner, is_added in enumerate(encoded["special_tokens_mask"])
            if not all(is_added)
        ]


@dataclass(repr=False, eq=False)
class BertEncoder(HubEncoder[BertModel]):
    """Give each document a vector from a pretrained BERT. Needs the ``bert`` extra.

    The model loads on first use, once in a process, and stays out of pickles. Each
    ``"auto"`` follows the files of a sentence-transformers model. One that needs dense
    layers, another pooling or a prompt is refused: use `SentenceEncoder` for its own
    vectors, or set `pooling` for those of its network alone.

    Parameters
    ----------
    model : str or path, default="google-bert/bert-base-chinese"
        The name of a model on huggingface.co, or a folder. Its own code is never run.
    pooling : {"auto", "mean", "cls", "max"}, default="auto"
        How the tokens' vectors become one. Mean and maximum include [CLS] and [SEP].
        ``"auto"`` is the model's own, or else the mean.
    revision : str, default=None
        A branch, tag or commit of the model.
    layer : int, default=-1
        The layer to read. 0 is the embeddings, and -1 the last.
    normalize : bool or "auto", default="auto"
        Whether each row is scaled to length 1. ``"auto"`` does so if the model does.
    truncate_dim : int, None or "auto", default="auto"
        How many of a row's first columns to keep. None is all, and ``"auto"`` the
        number that the model states, if any.
    max_length : int, None or "auto", default="auto"
        The most tokens in one input, [CLS] and [SEP] included. None is the most that
        the network takes, and ``"auto"`` the length that the model states, if any.
    long_text : {"auto", "window", "truncate"}, default="auto"
        Whether a longer text is encoded in windows, which are pooled, or cut.
        ``"auto"`` cuts only for a sentence-transformers model.
    lowercase : bool or "auto", default="auto"
        Whether to lowercase before the model's own tokenizer. ``"auto"`` does so if
        the model states that, or would turn capitals into [UNK]. In that case its
        accents go with them, if it has no tokens for those either.
    precision : {"float32", "bfloat16"}, default="float32"
        The type that the network computes in. The result is always float32.
    device : str, default="cpu"
        Where the network runs, such as ``"cuda"``.
    batch_size : int, default=32
        The most inputs that are run at once.
    cache : bool or path, default=False
        Keeps rows for later calls and for clones: True in this process, or in a folder.
    input : {"content", "filename", "file"}, default="content"
        Whether a document is text, a path or an open file.
    encoding : str, default="utf-8"
        How bytes and files are decoded.
    decode_error : {"strict", "ignore", "replace"}, default="strict"
        What to do with bytes that are not in `encoding`.
    verbose : bool, default=False
        Whether to show a progress bar.

    See Also
    --------
    SentenceEncoder : Rows from a sentence-transformers model.
    ElmoEncoder : Rows from ELMo.

    Notes
    -----
    Each distinct text of a call is encoded once, and its row does not depend on its
    batch, beyond rounding. That is why there is no int8. ``"bfloat16"`` is less exact,
    and on some processors slower.

    A model's own normalization comes before `truncate_dim`, and so leaves shorter rows.
    A decoder, such as GPT-2, refuses ``pooling="cls"``.
    """

    model: FilePath = "google-bert/bert-base-chinese"
    pooling: str = "auto"
    _: KW_ONLY
    layer: int = -1
    normalize: bool | str = "auto"
    truncate_dim: int | str | None = "auto"
    max_length: int | str | None = "auto"
    long_text: str = "auto"
    lowercase: bool | str = "auto"
    precision: str = "float32"

    _rules = {
        "pooling": one_of("auto", *POOLINGS),
        "layer": integer(-1000, 1000),
        "normalize": _AUTO | BOOLEAN,
        "truncate_dim": _AUTO | NONE | integer(1),
        "max_length": _AUTO | NONE | integer(4),
        "long_text": one_of("auto", "window", "truncate"),
        "lowercase": _AUTO | BOOLEAN,
        "precision": one_of("float32", "bfloat16"),
    }

    def encode_pairs(self, X: Documents, pairs: Documents) -> Array:
        """Give a row for each document read together with its pair.

        The two are joined by [SEP] and marked by segment ids. If they are too long, the
        longer is cut.
        """
        model = self._checked_model()
        firsts, seconds = list(model.reader.texts(X)), list(model.reader.texts(pairs))
        check_paired(len(firsts), len(seconds))
        unique, inverse = distinct(zip(firsts, seconds, strict=True))
        blocks = [
            self._pool(model, model.pair_windows(block), len(block))
            for block in _blocks(unique)
        ]
        return _stack(blocks, model.n_columns).take(inverse, axis=0)

    def encode_tokens(self, X: Documents) -> list[BertTokens]:
        """Give the ``tokens`` of each document, with their ``spans`` and ``vectors``.

        A span is a token's start and end in the text. [CLS] and [SEP] are left out.
        """
        model = self._checked_model()
        texts, inverse = distinct(model.reader.texts(X))
        results = [
            item for block in _blocks(texts) for item in self._tokens(model, block)
        ]
        return [deepcopy(results[place]) for place in inverse]

    def _tokens(self, model: BertModel, texts: list[str]) -> Iterator[BertTokens]:
        encoded = model.tokenize(texts, return_offsets_mapping=True)
        windows = model.windows(encoded["input_ids"])
        states, network = dict(self._run(model, windows)), model.network
        parts: list[list[Array]] = [[] for _ in texts]
        for index, window in enumerate(windows):
            end = len(window.ids) - len(network.closing)
            parts[window.owner].append(states.pop(index)[len(network.opening) : end])
        for owner, part in enumerate(parts):
            vectors = _stack(part, model.width)
            tokens = network.spell(encoded["input_ids"][owner][: len(vectors)])
            spans = encoded["offset_mapping"][owner][: len(vectors)]
            yield BertTokens(tokens, [(start, end) for start, end in spans], vectors)

    def _load(self) -> BertModel:
        model = self._model_of_network()
        if self.pooling != "auto":
            return model
        own = load_network(model.names[0], self.revision).own_settings
        advice = (
            "which BertEncoder cannot apply. Use SentenceEncoder for the model's own "
            "vectors, or set pooling for those of its network alone."
        )
        if own.beyond_us:
            raise InvalidInputError(
                f"The model {model.names[1]!r} is meant to be used with "
                f"{', '.join(own.beyond_us)}, {advice}"
            )
        if own.other_prompts:
            warn_of_setting(
                f"For some texts, such as queries, the model {model.names[1]!r} has "
                f"the prompt {own.other_prompts[0]!r}, {advice}"
            )
        return model

    def _model_of_network(self) -> BertModel:
        """Settle the parameters, whether or not the model needs more than we apply."""
        names = hub.names_of(self.model)
        network = load_network(names[0], self.revision)
        integer(-network.n_layers - 1, network.n_layers).check("layer", self.layer)
        lengths = _AUTO | NONE | integer(4, network.max_length)
        lengths.check("max_length", self.max_length)
        widths = _AUTO | NONE | integer(1, network.width)
        widths.check("truncate_dim", self.truncate_dim)
        network.placed(str(self.device), self.precision)

        def setting(name: str) -> Any:
            value = getattr(self, name)
            return getattr(network.own_settings, name) if value == "auto" else value

        if setting("pooling") == "cls" and network.is_causal:
            raise InvalidInputError(
                f"pooling='cls' is not allowed with {names[1]!r}. It is a decoder, "
                "whose first token sees none of the text after it. pooling must be "
                "'mean' or 'max'."
            )
        lowercase = bool(setting("lowercase"))
        if self.lowercase == "auto":
            lowercase = network.lacks_capitals or (lowercase and network.is_cased)
        return BertModel(
            Reader.of(self),
            names,
            self.revision,
            network.checksum,
            network.width,
            lowercase,
            min(int(setting("max_length") or network.max_length), network.n_positions),
            setting("long_text") == "truncate",
            int(self.layer),
            setting("pooling"),
            bool(setting("normalize")),
            self.precision,
            lowercase and network.lacks_accents,
            int(setting("truncate_dim") or 0) or None,
            self.normalize == "auto",
        )

    def _width(self, model: BertModel) -> int:
        return model.n_columns

    def _encode(self, model: BertModel, X: Documents) -> Array:
        def encode(texts: list[str]) -> Array:
            blocks = [
                self._pool(
                    model, model.windows(model.tokenize(block)["input_ids"]), len(block)
                )
                for block in _blocks(texts)
            ]
            return _stack(blocks, model.n_columns)

        def settings() -> object:
            return model.row_settings(), str(self.device)

        texts, inverse = distinct(model.reader.texts(X))
        return self._rows(model, texts, encode, settings).take(inverse, axis=0)

    def _pool(self, model: BertModel, windows: list[Window], n_rows: int) -> Array:
        rows, n_tokens = np.zeros((n_rows, model.width)), np.zeros((n_rows, 1))
        for index, vectors in self._run(model, windows):
            owner = windows[index].owner
            if model.pooling == "max":
                highest = vectors.max(axis=0)
                is_first = not n_tokens[owner, 0]
                rows[owner] = highest if is_first else np.maximum(rows[owner], highest)
            elif model.pooling == "cls":
                rows[owner] += vectors[model.network.cls_place] * len(vectors)
            else:
                rows[owner] += vectors.sum(axis=0)
            n_tokens[owner] += len(vectors)
        if model.pooling != "max":
            rows /= np.maximum(n_tokens, 1)
        if not model.normalizes_first:
            rows = np.ascontiguousarray(rows[:, : model.n_columns])
        if model.normalize:
            offsets = np.arange(n_rows + 1, dtype=np.int64) * rows.shape[1]
            normalize_rows(rows.ravel(), offsets, True)
        return rows[:, : model.n_columns].astype(np.float32)

    def _run(
        self, model: BertModel, windows: list[Window]
    ) -> Iterator[tuple[int, Array]]:
        """Give each window's index and vectors, in the order of their lengths."""
        device = str(self.device)
        # In bfloat16, padding would change the rounding enough to show.
        least_share = 0.85 if model.precision == "float32" else 1

        def fits(size: int, longest: int, length: int) -> bool:
            is_small = device != "cpu" or size * longest <= _TOKENS_IN_A_CPU_BATCH
            return (
                size <= self.batch_size and is_small and length >= least_share * longest
            )

        batches = batches_by_length([len(window.ids) for window in windows], fits)
        for batch in with_progress(batches, self.verbose, len(windows), "inputs", len):
            rows = [windows[index].ids for index in batch]
            segments = [s for index in batch if (s := windows[index].segments)] or None
            states = model.network.run(
                rows, segments, model.layer, device, model.precision
            )
            yield from zip(batch, states, strict=True)


def _blocks(items: list[Item]) -> Iterator[list[Item]]:
    return (items[i : i + _TEXTS_AT_ONCE] for i in range(0, len(items), _TEXTS_AT_ONCE))


def _stack(blocks: list[Array], width: int) -> Array:
    return np.concatenate([np.empty((0, width), np.float32), *blocks])

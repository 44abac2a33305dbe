"""ELMo as a transformer."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from .._core.caching import cached_property, load_once
from .._core.progress import with_progress
from .._core.records import Record
from .._core.references import FileReference, Stamp
from .._core.resources import check_memory
from .._core.typing import Array, Documents, FilePath
from .._core.validation import PATH, InvalidInputError, Rule, number, one_of
from ..text.analyzer import Analyzer
from ..text.options import TextOptions, TokenizerOption
from ..text.profiles import ELMO
from ..text.stream import Stream
from .base import ContextualEncoder, batches_by_length, distinct
from .elmo_network import CLOSING, OPENING, contextualize, token_vectors
from .elmo_weights import ElmoWeights, read_weights

_TOKENS_IN_A_BATCH = 8192


class ElmoTokens(NamedTuple):
    tokens: list[str]
    # Layers by tokens by dimensions. Layer 0 does not depend on the context.
    vectors: Array


@load_once(4)
def _load_weights(options: Stamp, weights: Stamp) -> ElmoWeights:
    return read_weights(options.path, weights.path)


@dataclass(frozen=True, eq=False)
class ElmoModel(Record, kind="elmo_model"):
    analyzer: Analyzer
    options_file: FileReference
    weight_file: FileReference
    layers: str | tuple[float, ...]
    pooling: str

    @cached_property
    def weights(self) -> ElmoWeights:
        return _load_weights(self.options_file.locate(), self.weight_file.locate())

    @property
    def n_layers(self) -> int:
        return len(self.weights.stacks[0]) + 1

    def read(self, X: Documents) -> tuple[list[tuple[str, ...]], Array]:
        return distinct(map(tuple, Stream.of(self.analyzer, X).term_lists()))

    def pool(self, layers: Array) -> Array:
        if self.layers == "mean":
            mixed = layers.mean(axis=0)
        elif self.layers == "top":
            mixed = layers[-1]
        else:
            mixed = np.tensordot(np.array(self.layers), layers, 1)
        row: Array = mixed.mean(0, float) if self.pooling == "mean" else mixed.max(0)
        return row


@dataclass(repr=False, eq=False)
class ElmoEncoder(ContextualEncoder[ElmoModel]):
    """Give each document a vector from a pretrained ELMo. Needs the ``elmo`` extra.

    The weights load on first use, once in a process, and stay out of pickles.

    Parameters
    ----------
    options_file, weight_file : path
        The JSON and the HDF5 file of a model in the official format.
    layers : {"mean", "top"} or sequence of float, default="mean"
        How the layers are mixed. Weights are one for each layer from the lowest, and
        are used as they are.
    pooling : {"mean", "max"}, default="mean"
        How the tokens' vectors become one.
    tokenizer : str, Tokenizer or callable, default=None
        How text is cut. None and ``"auto"`` keep punctuation. Case is always kept.
    batch_size : int, default=64
        The most documents that are run at once.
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
    BertEncoder : Rows from any BERT-like model.

    Notes
    -----
    A document is one sentence, and starts from a zero state. AllenNLP carries the state
    from each batch to the next, so its vectors equal ours only in its first batch. As
    there, only the first 48 bytes of a token count, and the tokens ``<S>`` and ``</S>``
    are the boundaries. To use another program's tokens, pass token lists.
    """

    options_file: FilePath
    weight_file: FilePath
    _: KW_ONLY
    layers: str | Sequence[float] = "mean"
    pooling: str = "mean"
    tokenizer: TokenizerOption = None
    batch_size: int = 64

    _rules = {
        "options_file": PATH,
        "weight_file": PATH,
        "layers": one_of("mean", "top")
        | Rule(
            "a weight for each layer",
            lambda value: (
                isinstance(value, list | tuple | np.ndarray)
                and getattr(value, "ndim", 1) == 1
                and all(map(number(-math.inf).accepts, value))
            ),
        ),
        "pooling": one_of("mean", "max"),
    }

    def encode_tokens(self, X: Documents) -> list[ElmoTokens]:
        """Give the ``tokens`` of each document, and their ``vectors`` in every layer.

        ``vectors`` has the shape (n_layers, n_tokens, n_dimensions).
        """
        model = self._checked_model()
        sentences, inverse = model.read(X)
        layers = dict(self._run(model, sentences))
        empty = np.empty((model.n_layers, 0, self._width(model)), np.float32)
        results = [
            ElmoTokens(list(tokens), layers.get(index, empty))
            for index, tokens in enumerate(sentences)
        ]
        return [deepcopy(results[place]) for place in inverse]

    def relocate(self, options_file: FilePath, weight_file: FilePath) -> Self:
        """Point a fitted encoder at copies of its two files."""
        fitted = self._model_to_relocate()
        self._model = replace(
            fitted,
            options_file=fitted.options_file.moved_to(options_file),
            weight_file=fitted.weight_file.moved_to(weight_file),
        )
        self.options_file, self.weight_file = options_file, weight_file
        return self

    def _load(self) -> ElmoModel:
        layers = self.layers
        model = ElmoModel(
            TextOptions.of(self, profile=ELMO, lowercase=False).resolve(),
            FileReference.to(self.options_file),
            FileReference.to(self.weight_file),
            layers if isinstance(layers, str) else tuple(map(float, layers)),
            self.pooling,
        )
        n_layers = model.n_layers
        if not isinstance(layers, str) and len(layers) != n_layers:
            raise InvalidInputError(
                f"layers={layers!r} is not allowed. This model has {n_layers} layers, "
                "and layers must be a weight for each."
            )
        return model

    def _width(self, model: ElmoModel) -> int:
        return 2 * model.weights.width

    def _encode(self, model: ElmoModel, X: Documents) -> Array:
        def encode(sentences: list[tuple[str, ...]]) -> Array:
            rows = np.zeros((len(sentences), self._width(model)), np.float32)
            for index, layers in self._run(model, sentences):
                rows[index] = model.pool(layers)
            return rows

        def settings() -> object:
            # The items are tokens, so the analyzer is no part of the key.
            files = model.options_file.checksum, model.weight_file.checksum
            return files, model.layers, model.pooling

        sentences, inverse = model.read(X)
        return self._rows(model, sentences, encode, settings).take(inverse, axis=0)

    def _run(
        self, model: ElmoModel, sentences: list[tuple[str, ...]]
    ) -> Iterator[tuple[int, Array]]:
        """Give the index and the layers of each sentence that has tokens."""
        lengths = list(map(len, sentences))
        shape = 2 * model.n_layers, max(lengths, default=0), self._width(model)
        check_memory(shape, np.float32, "Split the longest document.")
        tokens, ids = distinct(chain((OPENING, CLOSING), *sentences))
        vectors = token_vectors(model.weights, tokens)
        ids_of = np.split(ids[2:], np.cumsum(lengths, dtype=int)[:-1])

        def fits(size: int, longest: int, length: int) -> bool:
            return size <= self.batch_size and size * longest <= _TOKENS_IN_A_BATCH

        batches, total = batches_by_length(lengths, fits), np.count_nonzero(lengths)
        for batch in with_progress(batches, self.verbose, int(total), "texts", len):
            inputs = [vectors[[0, *ids_of[index], 1]] for index in batch]
            yield from zip(batch, contextualize(model.weights, inputs), strict=True)

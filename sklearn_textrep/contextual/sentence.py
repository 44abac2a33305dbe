"""A sentence-transformers model as a transformer."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
from joblib import parallel_config

from .._core.typing import Array, Documents
from .._core.validation import NONE, STRING, one_of
from ..text.read import Reader
from . import hub
from .base import distinct
from .hub_encoder import HubEncoder, HubModel
from .sentence_network import SentenceNetwork, load_sentence_network

_ARE_QUERIES = ContextVar("are_queries", default=False)


@contextmanager
def reading_queries() -> Iterator[None]:
    """Make `transform` encode queries, however deep in a pipeline the encoder is."""
    token = _ARE_QUERIES.set(True)
    try:
        # A union's workers would not see the variable.
        with parallel_config(backend="sequential"):
            yield
    finally:
        _ARE_QUERIES.reset(token)


@dataclass(frozen=True, eq=False)
class SentenceModel(HubModel[SentenceNetwork], kind="sentence_model"):
    query_prompt: str
    document_prompt: str
    precision: str = "float32"

    def load(self, name: str) -> SentenceNetwork:
        return load_sentence_network(name, self.revision, self.precision)


@dataclass(repr=False, eq=False)
class SentenceEncoder(HubEncoder[SentenceModel]):
    """Give each document the vector that a sentence-transformers model gives it.

    The length, pooling, dense layers, normalization and prompts are those that the
    model's files state. The model loads on first use, once in a process, and stays out
    of pickles. Needs the ``sentence`` extra.

    Parameters
    ----------
    model : str or path
        The name of a model on huggingface.co, or a folder. Its own code is never run.
    query_prompt, document_prompt : str, default=None
        The text put before each query and each document, such as E5's ``"query: "``
        and ``"passage: "``. None is the model's own, if it states one.
    revision : str, default=None
        A branch, tag or commit of the model.
    precision : {"auto", "float32", "stored"}, default="auto"
        The type that the network computes in. ``"stored"`` is that of its files, and
        ``"auto"`` is float32 on a CPU and otherwise that. The result is always float32.
    device : str, default="cpu"
        Where the network runs, such as ``"cuda"``.
    batch_size : int, default=32
        The most texts that are run at once.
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
    SearchIndex : Finds the documents that match a query.

    Notes
    -----
    The model's own prompts are those that it names ``query``, and ``document``,
    ``passage`` or ``corpus``, or else a default prompt of another name. ``""`` is none.

    Each distinct text of a call is encoded once. In 16 bits, a row depends a little on
    its batch. A model whose files lack some weights is an error.
    """

    _: KW_ONLY
    query_prompt: str | None = None
    document_prompt: str | None = None
    precision: str = "auto"

    _rules = {
        "query_prompt": NONE | STRING,
        "document_prompt": NONE | STRING,
        "precision": one_of("auto", "float32", "stored"),
    }

    def encode_queries(self, X: Documents) -> Array:
        """Give a row for each query, as `transform` does for each document.

        A query is text, whatever `input` is.
        """
        with reading_queries():
            return self._encode(self._checked_model(), X)

    def _load(self) -> SentenceModel:
        names = hub.names_of(self.model)
        precision = self.precision
        if precision == "auto":
            # On a CPU, 16 bits are slow, and make a row depend on its batch.
            precision = "float32" if str(self.device).startswith("cpu") else "stored"
        network = load_sentence_network(names[0], self.revision, precision)
        network.placed(str(self.device))
        query, document = self.query_prompt, self.document_prompt
        return SentenceModel(
            Reader.of(self),
            names,
            self.revision,
            network.checksum,
            network.width,
            network.query_prompt if query is None else str(query),
            network.document_prompt if document is None else str(document),
            precision,
        )

    def _width(self, model: SentenceModel) -> int:
        return model.width

    def _encode(self, model: SentenceModel, X: Documents) -> Array:
        are_queries, device = _ARE_QUERIES.get(), str(self.device)
        reader = replace(model.reader, input="content") if are_queries else model.reader
        prompt = model.query_prompt if are_queries else model.document_prompt

        def encode(texts: list[str]) -> Array:
            rows = np.zeros((len(texts), model.width), np.float32)
            if places := [place for place, text in enumerate(texts) if text.strip()]:
                rows[places] = model.network.run(
                    [texts[place] for place in places],
                    prompt,
                    are_queries,
                    device,
                    int(self.batch_size),
                    bool(self.verbose),
                )
            return rows

        def settings() -> object:
            return model.network.identity, prompt, are_queries, device

        texts, inverse = distinct(reader.texts(X))
        return self._rows(model, texts, encode, settings).take(inverse, axis=0)

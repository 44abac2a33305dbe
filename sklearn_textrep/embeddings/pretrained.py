"""Word vectors trained elsewhere."""

from dataclasses import KW_ONLY, dataclass, replace
from os import PathLike
from typing import Self, cast

import numpy as np

from .._core.typing import Array, Documents, FilePath
from .._core.validation import InvalidInputError
from ..counting.rows import Rows
from ..text.options import TextOptions
from ..text.stream import Stream
from .formats import FORMAT, LIMIT
from .pooling import PoolingModel, VectorTransformer
from .vector_file import VectorFile, source_of
from .word_vectors import VECTORS, WordVectors, named_folds


@dataclass(repr=False, eq=False)
class PretrainedVectors(VectorTransformer):
    """Pool given word vectors for each document. Only ``pooling="idf"`` needs a fit.

    Parameters
    ----------
    vectors : path, WordVectors or gensim's KeyedVectors
        A file is read once in a process, and a saved model holds its path and
        checksum. Vectors in memory are saved with the model.
    format : {"word2vec", "word2vec_binary", "glove"}, default=None
        The file's format, as for `WordVectors.load`.
    limit : int, default=None
        Read only this many words from the top of the file.
    pooling : {"mean", "idf", "max"}, default="mean"
        How a document's word vectors become one: their mean, their mean weighted by
        IDF, or the maximum in each dimension.
    tokenizer : str, Tokenizer or callable, default=None
        How text is cut into words. None is `token_pattern` if given, else ``"auto"``.
    token_pattern : str, default=None
        A regular expression that matches a token.
    lowercase : bool, default=True
        Whether to lowercase. A word that is listed only with capitals is found all
        the same. With False, "Apple" and "apple" are different words.
    strip_accents : {"ascii", "unicode"} or callable, default=None
        Removes accents. ``"ascii"`` removes Chinese as well.
    preprocessor : callable, default=None
        Prepares each document, in place of `lowercase` and `strip_accents`.
    stop_words : str, collection of str or path, default=None
        Words to leave out, or ``"english"``, ``"chinese"`` or ``"chinese+english"``.
    input : {"content", "filename", "file"}, default="content"
        Whether a document is text, a path or an open file.
    encoding : str, default="utf-8"
        How bytes and files are decoded.
    decode_error : {"strict", "ignore", "replace"}, default="strict"
        What to do with bytes that are not in `encoding`.
    n_jobs : int, default=None
        The number of threads. -1 is one for each core.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    vectors_ : WordVectors
        The word vectors.

    See Also
    --------
    Word2Vec : Word vectors from predicting neighbours.
    WordVectors : Words with their vectors, to search and to save.

    Notes
    -----
    The vectors' words are folded as the text is, in case, width and any accents or
    script. A word that is listed in its folded form wins, and otherwise the first that
    folds to it. They are not stemmed. A Chinese word with no vector takes that of its
    form in the other script, unless there are subwords.

    Under ``"auto"``, a token with no vector counts as its parts, unless there are
    subwords: ``don't`` as ``do`` and ``n't``, or else ``don`` and ``t``, and ``12.5%``
    as ``12.5``. It warns if most of 20 or more tokens have no vector.

    A process keeps the last four files that it read.

    Examples
    --------
    >>> from sklearn_textrep import PretrainedVectors, WordVectors
    >>> vectors = WordVectors(["海参", "good"], [[1, 0], [0, 1]])
    >>> PretrainedVectors(vectors).fit_transform(["海参很good", "unknown"])
    array([[0.5, 0.5],
           [0. , 0. ]], dtype=float32)
    """

    vectors: FilePath | WordVectors
    _: KW_ONLY
    format: str | None = None
    limit: int | None = None

    _rules = {
        "vectors": VECTORS,
        "format": FORMAT,
        "limit": LIMIT,
    }
    _warns_of_unknown_words = True

    def fit(self, X: Documents | None = None, y: object = None) -> Self:
        """Load the vectors, and for ``pooling="idf"`` learn the IDF from `X`."""
        self._model = self._fit(X, keeps_batches=False)[0]
        return self

    def fit_transform(self, X: Documents, y: object = None) -> Array:  # type: ignore[override]
        """Fit on the documents `X` and give their rows, reading them once."""
        model, stream = self._fit(X, keeps_batches=True)
        rows = self._pool(model, stream or Stream.of(model.analyzer, X, self))
        self._model = model
        return rows

    def relocate(self, vectors: FilePath) -> Self:
        """Point at a file of vectors that has moved. It must be the one fitted with."""
        model = self._model
        if not isinstance(self.vectors, str | PathLike):
            raise InvalidInputError(
                "These vectors are saved with the estimator, not in a file."
            )
        if model is not None and isinstance(model.source, VectorFile):
            source = replace(model.source, file=model.source.file.moved_to(vectors))
            source.load()  # The new name may no longer tell the format.
            self._model = replace(model, source=source)
        self.vectors = vectors
        return self

    def _needs_fit(self) -> bool:
        return self.pooling == "idf"

    def _fit(
        self, X: Documents | None, keeps_batches: bool
    ) -> tuple[PoolingModel, Stream | None]:
        """Give the model, and if it read `X`, those documents again."""
        self._check_parameters()
        analyzer = TextOptions.of(self).resolve_for_fit()
        source = source_of(self.vectors, self.format, self.limit)
        folds = named_folds(analyzer)
        model = PoolingModel(
            analyzer, source, self.pooling, None, folds, in_either_script=True
        )
        if analyzer.cutter.joins_parts and model.table.subwords is None:
            model = replace(model, uses_parts=True)
        if stems := analyzer.cutter.stems:
            stems.check_match(model.table.terms, "vectors")
        stream = None
        if self._needs_fit():
            stream = Stream.of(analyzer, cast(Documents, X), self)
            if keeps_batches:
                stream = stream._replace(batches=list(stream.batches))
            model = replace(model, idf=self._idf(*_document_frequency(model, stream)))
        _ = model.table  # Held from now on, so that it works after the file is gone.
        return model, stream


def _document_frequency(model: PoolingModel, stream: Stream) -> tuple[Array, int]:
    """Count the documents that have each word, and all of them."""
    by_spelling, n_documents = np.zeros(len(model.spellings.terms), np.int64), 0
    for rows in model.scan(stream, Rows.from_stream):
        np.add.at(by_spelling, rows.columns, 1)
        n_documents += len(rows.lengths)
    # A word is as common as its commonest spelling.
    frequency = np.zeros(len(model.table.terms), np.int64)
    np.maximum.at(frequency, model.spellings.rows[:-1], by_spelling)
    return frequency, n_documents

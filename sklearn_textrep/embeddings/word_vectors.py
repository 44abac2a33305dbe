"""Words and their vectors."""

import re
import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._core.caching import cached_property
from .._core.caller import warn_of_data
from .._core.records import Record
from .._core.resources import check_memory
from .._core.typing import Array, FilePath, Ids
from .._core.validation import (
    ITERABLE,
    NONE,
    PATH,
    InvalidInputError,
    Rule,
    check_strings,
    integer,
)
from .._kernels.retrieval.top_k import best_of_rows
from .._saved import load_model, model_state
from ..text.analyzer import Analyzer
from ..text.normalize import Normalizer
from ..text.terms import Terms
from ..words.scripts import HAN, SIMPLIFY
from .evaluation import Evaluation, score_analogies, score_similarities
from .formats import read_vectors, write_vectors
from .plotting import plot_words
from .subwords import Subwords

# Fewer tokens than this may lack vectors by chance.
_ENOUGH_TO_TELL = 20
_HAS_HAN = re.compile(f"[{HAN}]").search


def warn_if_most_lack_vectors(n_tokens: int, n_lacking: int, advice: str = "") -> None:
    if n_tokens >= _ENOUGH_TO_TELL and 2 * n_lacking > n_tokens:
        # The text has no figures, so that Python shows it once.
        warn_of_data(
            "Most tokens have no vector. Check that the vectors are for this "
            f"language, and that the tokenizer cuts as theirs did.{advice}"
        )


class Spellings(NamedTuple):
    """The listed words, then the folded forms that are not listed themselves."""

    terms: Terms
    # Each one's row. The last is -1, so that an unknown word's id of -1 stays -1.
    rows: Ids


def named_folds(analyzer: Analyzer) -> tuple[str, ...]:
    """Give the folds of the text that the words of vectors can take as well."""
    return tuple(fold for fold in analyzer.normalizer.folds if isinstance(fold, str))


def _folded(terms: Terms, folds: tuple[str, ...]) -> list[str]:
    """Fold the words as the lines of one text, which is much quicker than singly."""
    words = terms.strings()
    text = "\n".join("" if "\n" in word else word for word in words)
    lines = zip(words, Normalizer(folds)(text).split("\n"), strict=False)
    return [word if "\n" in word else line for word, line in lines]


@dataclass(frozen=True, eq=False)
class VectorTable(Record, kind="vector_table"):
    terms: Terms
    values: Array
    subwords: Subwords | None = None

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or len(self.values) != len(self.terms):
            raise ValueError("its words and vectors do not match")
        if self.subwords and self.subwords.values.shape[1:] != self.values.shape[1:]:
            raise ValueError("its words and subwords do not match")
        self.values.flags.writeable = False

    def look_up(
        self, words: Terms, folds: tuple[str, ...] = (), in_either_script: bool = False
    ) -> tuple[Array, Ids]:
        """Give any words' vectors, which are zero if there are none, and their rows."""
        rows = self.spellings(folds).rows[self.ids_of(words, folds, in_either_script)]
        vectors, unlisted = self.values[rows], np.flatnonzero(rows < 0)
        if self.subwords is None:
            vectors[unlisted] = 0
        else:
            vectors[unlisted] = self.subwords.compose(words.take(unlisted))
        return vectors, rows

    def ids_of(
        self, words: Terms, folds: tuple[str, ...], in_either_script: bool
    ) -> Ids:
        """Give the words' ids in `spellings(folds)`, or -1.

        With `in_either_script`, a word that has no vector as it is written finds that
        of its Simplified or Traditional form. With subwords, every word has its own.
        """
        ids = words.ids_in(self.spellings(folds).terms.table)
        if not in_either_script or self.subwords is not None or SIMPLIFY in folds:
            return ids
        unlisted = np.flatnonzero(ids < 0)
        forms = words.take(unlisted).simplified()
        if any(map(_HAS_HAN, forms)):
            both = self.spellings((*folds, SIMPLIFY))
            # A row is also an id, as the listed words come first in any spellings.
            ids[unlisted] = both.rows[both.terms.find(forms)]
        return ids

    def spellings(self, folds: tuple[str, ...]) -> Spellings:
        """Let folded text find its vectors, as "paris" finds that of "Paris"."""
        if folds not in self._spellings:
            new = self.terms.new_spellings(_folded(self.terms, folds)) if folds else {}
            forms = Terms.from_strings(new)
            terms = self.terms.followed_by(forms) if new else self.terms
            rows = np.append(np.arange(len(self.terms)), [*new.values(), -1])
            self._spellings[folds] = Spellings(terms, rows.astype(np.int32))
        return self._spellings[folds]

    @cached_property
    def _spellings(self) -> dict[tuple[str, ...], Spellings]:
        return {}

    @cached_property
    def units(self) -> Array:
        return _at_length_1(self.values)

    @cached_property
    def public(self) -> "WordVectors":
        vectors = WordVectors.__new__(WordVectors)
        vectors._table = self
        return vectors


class WordVectors:
    """A vector for each word. It never changes.

    ``vectors[word]``, ``word in vectors`` and ``len(vectors)`` work as for a dict. With
    subwords, a word that is not among them has a vector too.

    Parameters
    ----------
    words : sequence of str
        The words, each once.
    vectors : array-like of shape (n_words, n_components)
        Their vectors, which are copied as float32.

    See Also
    --------
    Word2Vec : Word vectors from predicting neighbours.
    PretrainedVectors : Rows from word vectors that were trained elsewhere.

    Examples
    --------
    >>> from sklearn_textrep import WordVectors
    >>> vectors = WordVectors(["猫", "狗", "车"], [[3, 4], [4, 3], [-1, 0]])
    >>> round(vectors.similarity("猫", "狗"), 2)
    0.96
    >>> [word for word, _ in vectors.most_similar("猫")]
    ['狗', '车']
    """

    def __init__(self, words: Iterable[str], vectors: ArrayLike) -> None:
        ITERABLE.check("words", words)
        if isinstance(words, set | frozenset):
            raise InvalidInputError(
                "words must be in the order of the rows, not a set."
            )
        words = check_strings("words", words)
        with np.errstate(over="ignore"):
            values = np.array(vectors, np.float32, order="C")
        if values.ndim != 2 or len(values) != len(words) or not values.size:
            raise InvalidInputError(
                f"vectors must have a row for each of the {len(words):,} words, and "
                f"not be empty, but its shape is {values.shape}."
            )
        if not np.isfinite(values).all():
            raise InvalidInputError("vectors holds NaN or infinity.")
        if len(set(words)) < len(words):
            [(word, _)] = Counter(words).most_common(1)
            raise InvalidInputError(f"words holds {word!r} more than once.")
        self._table = VectorTable(Terms.from_strings(words), values)

    @classmethod
    def from_gensim(cls, vectors: Any) -> "WordVectors":
        """Copy gensim's ``KeyedVectors``, such as ``model.wv``, with any subwords."""
        _KEYED_VECTORS.check("vectors", vectors)
        table = WordVectors(vectors.index_to_key, vectors.vectors)._table
        if getattr(vectors, "bucket", 0) and vectors.max_n >= vectors.min_n:
            values = np.array(vectors.vectors_ngrams, np.float32, order="C")
            subwords = Subwords(vectors.min_n, vectors.max_n, vectors.bucket, values)
            table = VectorTable(table.terms, table.values, subwords)
        return table.public

    @classmethod
    def load(
        cls, path: FilePath, format: str | None = None, *, limit: int | None = None
    ) -> "WordVectors":
        """Read a file, which may be compressed or alone in an archive.

        A word may be empty or hold spaces, unless in a text file a part of it could be
        a value, as in ``web 2.0``. A word that is not UTF-8 is left out with a warning,
        and a file with half such words is refused. So is one that seems to be cut off
        within its last number. fastText's ``.ftz``, and its files from before 2017, do
        not load.

        Parameters
        ----------
        path : path
            The file.
        format : {"word2vec", "word2vec_binary", "glove"}, default=None
            With None, a name in ``.bin`` is binary, and text is word2vec's if it has a
            header line. fastText's own ``.bin`` is known by its content.
        limit : int, default=None
            Read only this many words from the top.
        """
        words, values, subwords = read_vectors(path, format, limit)
        return VectorTable(Terms.from_strings(words), values, subwords).public

    def save(self, path: FilePath, format: str | None = None) -> None:
        """Write a file in one of the formats of `load`. None is word2vec's, by name.

        A save that fails leaves the earlier file whole.
        """
        write_vectors(path, format, self.words, self.vectors)
        if self._table.subwords is not None:
            warn_of_data(
                f"{path} holds only the listed words. Pickle the vectors to keep "
                "their subwords."
            )

    @property
    def words(self) -> list[str]:
        """The words, in the order of the rows."""
        return self._table.terms.strings()

    @property
    def vectors(self) -> Array:
        """The read-only matrix of words by dimensions."""
        return self._table.values

    def similarity(self, word: str, other: str) -> float:
        """Give the cosine of two words."""
        (first, second), _ = self._unit_vectors([word, other])
        return float(np.clip(first @ second, -1, 1))

    def most_similar(
        self, word: str | ArrayLike, k: int = 10
    ) -> list[tuple[str, float]]:
        """Give the `k` other words nearest to a word or a vector, and cosines."""
        if isinstance(word, str):
            [unit], rows = self._unit_vectors([word])
            return self._nearest(unit, rows, k)
        vector = np.asarray(word)
        if vector.shape != self.vectors.shape[1:] or vector.dtype.kind not in "iuf":
            raise InvalidInputError(
                f"Expected a word or {self.vectors.shape[1]} numbers, but got "
                f"{reprlib.repr(word)}."
            )
        if not np.isfinite(vector).all():
            raise InvalidInputError("The vector holds NaN or infinity.")
        return self._nearest(vector.astype(np.float64), [], k)

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
        """Complete "`a` is to `b` as `c` is to ...": the words nearest to b - a + c."""
        (first, second, third), rows = self._unit_vectors([a, b, c])
        return self._nearest(second - first + third, rows, k)

    def evaluate_similarity(self, path: FilePath) -> Evaluation:
        """Score on lines of two words and a rating, by Spearman's correlation.

        The result has the fields ``score``, ``n_used`` and ``n_skipped``.

        Tabs, commas or spaces part the fields. Case and an index are ignored. In
        another order or among more columns, a header must name the rating ``score``,
        ``similarity`` or as SimLex-999 does.
        """
        return score_similarities(self.words, self._table.units, path)

    def evaluate_analogies(
        self, path: FilePath, *, max_words: int | None = None
    ) -> Evaluation:
        """Score on lines of four words, by accuracy among the first `max_words` words.

        The result has the fields ``score``, ``n_used`` and ``n_skipped``.
        """
        (NONE | integer(1)).check("max_words", max_words)
        units = self._table.units[:max_words]
        return score_analogies(self.words[:max_words], units, path)

    def embedding_matrix(self, indexer: Any) -> Array:
        """Give a row for each id of a fitted `SequenceIndexer`.

        Words are folded as the indexer folds text, so "paris" finds "Paris".
        A word that is not listed gets a vector from subwords, if there are any, and
        otherwise from its form in the other Chinese script. The rows of padding and
        of tokens that have no vector are zero. It warns if those are most of the
        indexer's training text, or of its vocabulary if it saw none.
        """
        if not hasattr(indexer, "pad_token"):
            raise InvalidInputError(
                f"indexer must be a SequenceIndexer, not {type(indexer).__name__}."
            )
        vocabulary = indexer.vocabulary_
        ids = np.fromiter(vocabulary.values(), int)
        shape = int(ids.max()) + 1, self.vectors.shape[1]
        check_memory(shape, np.float32, "The indexer's ids are too high.")
        matrix = np.zeros(shape, np.float32)
        model = indexer._usable_model()
        folds = named_folds(model.analyzer)
        words = Terms.from_strings(vocabulary)
        matrix[ids] = self._table.look_up(words, folds, in_either_script=True)[0]
        matrix[vocabulary[indexer.pad_token]] = 0
        has_vector, text = matrix[ids].any(axis=1), model.statistics
        n_tokens, n_found = len(ids), has_vector.sum()
        if text.total_length:
            n_tokens, n_found = text.total_length, text.term_frequency[has_vector].sum()
        warn_if_most_lack_vectors(
            n_tokens,
            n_tokens - n_found,
            " Words outside the indexer's vocabulary count as having none.",
        )
        return matrix

    def plot(self, words: Iterable[str], ax: Any = None) -> Any:
        """Draw words in two dimensions, by PCA, and give the matplotlib axes."""
        ITERABLE.check("words", words)
        words = check_strings("words", words)
        if not words:
            raise InvalidInputError("words is empty. Name the words to draw.")
        return plot_words(words, self._unit_vectors(words)[0], ax)

    def __getitem__(self, word: str) -> Array:
        """Give a copy of a word's vector, or raise ``KeyError``."""
        return np.array(self._look_up([word])[0][0])

    def __contains__(self, word: object) -> bool:
        """Tell whether a word is among `words`."""
        return isinstance(word, str) and bool(self._table.terms.find([word])[0] >= 0)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.vectors)

    def __repr__(self) -> str:
        return "<WordVectors of {:,} words in {} dimensions>".format(
            *self.vectors.shape
        )

    def __sklearn_clone__(self) -> Self:
        return self  # It never changes, and may be large.

    def __getstate__(self) -> dict[str, Any]:
        return model_state(self._table)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._table = load_model(state, self)

    def _look_up(self, words: list[str]) -> tuple[Array, list[int]]:
        """Give the words' vectors, and the rows of those that are listed."""
        for word in words:
            if not (word in self or (self._table.subwords and isinstance(word, str))):
                hint = f" It has {word.lower()!r}." if str(word).lower() in self else ""
                raise KeyError(f"There is no vector for {word!r}.{hint}")
        vectors, rows = self._table.look_up(Terms.from_strings(words))
        for place in np.flatnonzero((rows < 0) & ~vectors.any(axis=1)):
            warn_of_data(
                f"No subword of {words[place]!r} is known, so its vector is zero."
            )
        return vectors, rows[rows >= 0].tolist()

    def _unit_vectors(self, words: list[str]) -> tuple[Array, list[int]]:
        vectors, rows = self._look_up(words)
        return _at_length_1(vectors), rows

    def _nearest(
        self, vector: Array, given: list[int], k: int
    ) -> list[tuple[str, float]]:
        integer(1).check("k", k)
        unit = (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)
        cosines = (self._table.units @ unit).astype(np.float64)
        cosines[given] = np.nan
        rows, scores, _ = best_of_rows(cosines[None], min(k, len(self)))
        words = self._table.terms.take(rows).strings()
        return list(zip(words, scores.tolist(), strict=True))


def _at_length_1(vectors: Array) -> Array:
    """Scale each vector to length 1. A vector of zeros is left as it is."""
    squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64)
    lengths = np.sqrt(np.where(squares, squares, 1))[:, None]
    return np.divide(vectors, lengths, out=np.empty_like(vectors))


_KEYED_VECTORS = Rule(
    "gensim's KeyedVectors",
    lambda value: hasattr(value, "index_to_key") and hasattr(value, "vectors"),
)
VECTORS = (
    PATH
    | Rule("a WordVectors", lambda value: isinstance(value, WordVectors))
    | _KEYED_VECTORS
)

"""Word2Vec's input vectors: a row for each word, and then one for each subword."""

from dataclasses import replace

import numpy as np

from .._core.caller import warn_of_setting
from .._core.resources import check_memory
from .._core.typing import Ids, Offsets
from ..text.terms import Terms
from .lanes import aligned_zeros
from .subwords import N_BUCKETS, Subwords
from .word_vectors import VectorTable


class InputRows:
    def __init__(
        self,
        words: Terms,
        subword_range: tuple[int, int] | None,
        widths: tuple[int, int],
        generator: np.random.Generator,
    ) -> None:
        """Start at random. `widths` are the dimensions, and a row's in the kernel."""
        self._words, self._width = words, widths[0]
        self._subwords: Subwords | None = None
        # The rows of each word's subwords, as in CSR.
        self.pieces: tuple[Ids, Offsets] | None = None
        n_rows = len(words)
        if subword_range is not None:
            shortest, longest = map(int, subword_range)
            subwords = Subwords(shortest, longest, N_BUCKETS, np.empty(0))
            hashes, offsets = subwords.hashes(words)
            buckets, places = np.unique(hashes, return_inverse=True)
            self._subwords = replace(subwords, buckets=buckets)
            self.pieces = (n_rows + places).astype(np.int32), offsets
            n_rows += len(buckets)
            advice = "Lower n_components, or narrow subword_range."
            check_memory((3, n_rows, widths[1]), np.float32, advice)
        self.rows = aligned_zeros(n_rows, widths[1])
        random = generator.random((n_rows, self._width), np.float32)
        self.rows[:, : self._width] = (2 * random - 1) / self._width

    def start_from(self, initial: VectorTable, folds: tuple[str, ...]) -> None:
        vectors, _ = initial.look_up(self._words, folds)
        known = np.flatnonzero(vectors.any(axis=1))
        if not len(known):
            warn_of_setting(
                "initial_vectors have no word of the corpus, so training starts "
                "afresh. Check their language, and lowercase."
            )
        if self._subwords is not None and self.pieces is not None:
            self._take_subwords(self._subwords, initial.subwords)
            # A word's own row makes up the difference to the mean that it should have.
            lacking = vectors - self.table().values
            own = self.rows[: len(self._words), : self._width]
            vectors = own + lacking * (np.diff(self.pieces[1]) + 1)[:, None]
        self.rows[known, : self._width] = vectors[known]

    def _take_subwords(self, ours: Subwords, theirs: Subwords | None) -> None:
        if (
            theirs is not None
            and ours.buckets is not None
            and theirs.n_buckets == N_BUCKETS
        ):
            rows = theirs.rows_of(ours.buckets)
            places = len(self._words) + np.flatnonzero(rows >= 0)
            self.rows[places, : self._width] = theirs.values[rows[rows >= 0]]

    def table(self) -> VectorTable:
        own, rest = np.split(self.rows[:, : self._width], [len(self._words)])
        if self._subwords is None:
            return VectorTable(self._words, own.copy())
        subwords = replace(self._subwords, values=rest.copy())
        return VectorTable(self._words, subwords.compose(self._words, own), subwords)


def with_words_of(
    table: VectorTable, other: VectorTable, limit: int | None
) -> VectorTable:
    """Append the words that only the other table has, up to `limit` in all."""
    rows = np.flatnonzero(other.terms.ids_in(table.terms.table) < 0)
    rows = rows[: None if limit is None else limit - len(table.terms)]
    terms = table.terms.followed_by(other.terms.take(rows))
    return VectorTable(
        terms, np.vstack([table.values, other.values[rows]]), table.subwords
    )

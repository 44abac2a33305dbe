"""The recipe that a vectorizer reads from its parameters, and the model it leads to."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._core.records import Record
from .._core.typing import Array, Ids
from .._core.validation import InvalidInputError
from ..counting.rows import Rows
from ..counting.statistics import CountedCorpus, Statistics, TermCounter, count_corpus
from ..counting.vocabulary import GivenTerms, Selection
from ..text.analyzer import Analyzer
from ..text.positions import TokenStream
from ..text.stream import Stream
from ..text.terms import Terms, columns_of


@dataclass(frozen=True, eq=False)
class Weighting(Record):
    """The weights stage: a formula for a matrix's entries, and what it has learned.

    By default a term is a column, and nothing is learned.
    """

    dtype: str

    def learn(self, statistics: Statistics) -> Self:
        """Give a copy that knows what it needs of a corpus, which may be empty."""
        return self

    def weigh(self, rows: Rows) -> Array:
        """Give the value of each entry."""
        raise NotImplementedError

    @property
    def reads(self) -> type[Rows | TokenStream]:
        """What it needs of a document: its counts, or its terms in order."""
        return Rows

    def n_columns(self, n_terms: int) -> int:
        return n_terms

    def arrange(self, stream: TokenStream, n_terms: int) -> Rows:
        """Say which entries each row has."""
        return Rows.from_stream(stream)

    def columns_of_terms(self, ids: Ids, n_terms: int) -> Array:
        """Give the column of each of one document's terms, or -1."""
        return ids

    def name_columns(self, columns: Array, terms: Terms) -> list[str]:
        return terms.take(columns).strings()

    def column_names(self, terms: Terms) -> Array:
        """Give the names of all the columns, in an array that the user may keep."""
        return terms.names.copy()

    @property
    def term_idf(self) -> Array | None:
        """Each term's IDF, if the values depend on one."""
        return None

    @property
    def may_give_zeros(self) -> bool:
        return False

    @property
    def fill(self) -> int:
        """What a dense row holds where there is no entry."""
        return 0


@dataclass(frozen=True, eq=False)
class TermModel(Record, kind="term_model"):
    analyzer: Analyzer
    # Of the vocabulary's terms, in the order of their columns.
    statistics: Statistics
    weighting: Weighting
    is_fixed: bool
    # Whether `statistics` holds all that was counted.
    is_complete: bool
    # Whether it was fitted on lists of tokens, if that is known.
    saw_token_lists: bool | None = None

    @property
    def terms(self) -> Terms:
        return self.statistics.terms

    @property
    def expects_texts(self) -> bool:
        """Whether it is known to have been fitted on texts alone."""
        return self.saw_token_lists is False

    @property
    def n_columns(self) -> int:
        return self.weighting.n_columns(len(self.terms))

    def rows(self, block: Rows | TokenStream, column_of: Ids | None = None) -> Rows:
        """Give a batch's entries. `column_of` translates ids from before the fit."""
        if isinstance(block, Rows):
            return block.in_columns(column_of)
        if column_of is not None:
            block = TokenStream(column_of[block.ids], block.offsets)
        return self.weighting.arrange(block, len(self.terms))

    def row_of(self, ids: Ids) -> Rows:
        """Give the entries of one document with these terms."""
        return self.rows(TokenStream(ids, np.array([0, len(ids)], np.int64)))


@dataclass(frozen=True, eq=False)
class Recipe(Record, kind="recipe"):
    """All that a fit needs of the parameters, with the word lists read."""

    analyzer: Analyzer
    given: GivenTerms
    selection: Selection
    weighting: Weighting

    def count(
        self, stream: Stream, keep: type[Rows | TokenStream] | None = None
    ) -> CountedCorpus:
        return count_corpus(
            stream,
            given=self.given.terms,
            is_fixed=self.given.is_fixed,
            keep=keep,
            first_seen=self.selection.vocabulary_order == "first_seen",
        )

    def counter(self, *parts: Statistics) -> TermCounter:
        """Give the sum of the parts, with terms in the order first seen."""
        total = TermCounter(self.given.terms, self.given.is_fixed)
        for part in parts:
            total.add(part)
        return total

    def fit(
        self, stream: Stream, keep: type[Rows | TokenStream] | None = None
    ) -> tuple[TermModel, CountedCorpus, Ids]:
        """Count and learn. Also gives the counts, and each counted term's column."""
        corpus = self.count(stream, keep)
        model, column_of = self.learn(corpus.statistics, stream.n_threads)
        return replace(model, saw_token_lists=list in stream.forms), corpus, column_of

    def learn(self, counted: Statistics, n_threads: int = 1) -> tuple[TermModel, Ids]:
        """Give the model for a corpus, and the column of each term counted."""
        is_fixed, n_terms = self.given.is_fixed, len(counted.terms)
        if is_fixed:
            ids = column_of = np.arange(n_terms, dtype=np.int32)
            kept = counted
        elif not counted.n_documents:
            raise InvalidInputError(
                "The vocabulary is empty: there are no documents. If X is a "
                "generator, it may have been read already."
            )
        else:
            with self.analyzer.holding_terms():
                ids = self.selection.choose(counted, self.analyzer, n_threads)
                column_of = columns_of(ids, n_terms)
                kept = counted.take(ids)
        weighting = self.weighting.learn(kept)
        is_complete = len(ids) == n_terms
        model = TermModel(self.analyzer, kept, weighting, is_fixed, is_complete)
        return model, column_of

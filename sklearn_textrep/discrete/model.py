"""What a discrete transformer holds once it is fitted."""

from dataclasses import dataclass

from .._records import Record
from .._typing import Array, Ids
from ..text.analyzer import Analyzer, TokenStream
from ..text.counting import Rows, Statistics
from ..text.terms import Terms


@dataclass(frozen=True, eq=False)
class Encoder(Record):
    """Turns a token stream into a matrix's entries. By default a term is a column."""

    dtype: str

    def n_columns(self, n_terms: int) -> int:
        return n_terms

    def arrange(self, stream: TokenStream, n_terms: int) -> Rows:
        """Say which entries each row has."""
        return Rows.from_stream(stream)

    def weigh(self, rows: Rows) -> Array:
        """Give the value of each entry."""
        raise NotImplementedError

    def name_columns(self, columns: Array, terms: Terms) -> list[str]:
        return terms.take(columns).strings()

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
    encoder: Encoder
    is_fixed: bool
    # Whether `statistics` holds all that was counted.
    is_complete: bool

    @property
    def terms(self) -> Terms:
        return self.statistics.terms

    @property
    def n_columns(self) -> int:
        return self.encoder.n_columns(len(self.terms))

    def rows(self, block: Rows | TokenStream, column_of: Ids | None = None) -> Rows:
        """Give a batch's entries. `column_of` translates ids from before the fit."""
        if isinstance(block, Rows):
            return block.in_columns(column_of)
        if column_of is not None:
            block = TokenStream(column_of[block.ids], block.offsets)
        return self.encoder.arrange(block, len(self.terms))

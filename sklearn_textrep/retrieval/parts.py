"""What an index asks of each of its vectorizers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from .._core.caller import warn_of_setting
from .._core.typing import Array, Hits, Matrix, Offsets
from ..text.analyzer import Analyzer
from ..text.respell import light_terms
from ..words.stop_words import BUILT_IN
from .synonyms import Match


class Live(NamedTuple):
    """The documents in an index. Each has a slot, and a later one a higher slot."""

    slots: Offsets
    documents: list[Any]


class Change(NamedTuple):
    removed: Offsets
    # They take the slots from `first_slot` on.
    added: list[Any]
    first_slot: int
    # Gives all that will be in the index, at a cost in proportion to that.
    result: Callable[[], Live]


class Search(NamedTuple):
    k: int
    n_threads: int
    # Whether each slot may be a hit. None is all that are live.
    allowed: Array | None
    # Each slot's document.
    documents: Sequence[Any]
    # Whether the scores will be added to another part's.
    is_fused: bool = False
    # The synonyms that each query calls up.
    matches: Sequence[list[Match]] = ()


class Sought(NamedTuple):
    """A query's terms that count, and what finds them in a document."""

    terms: list[str]
    analyzer: Analyzer

    @classmethod
    def without_function_words(cls, terms: list[str], analyzer: Analyzer) -> "Sought":
        """Leave those out, unless the query is nothing else."""
        light = light_terms(analyzer.cutter.stems) | BUILT_IN["chinese"]
        return cls([term for term in terms if term not in light] or terms, analyzer)


class Part(Protocol):
    """One vectorizer's view of the documents. Its hits are slots."""

    @property
    def analyzer(self) -> Analyzer | None:
        """What gives its tokens, if it is one of ours that reads the texts."""

    @property
    def is_stale(self) -> bool:
        """Whether work was put off, or another release of PyStemmer made its stems."""

    def prepare(self, change: Change) -> Callable[[], "Part"]:
        """Do all that can fail, and change nothing.

        Give a function that makes the change, and may be called again if interrupted.
        """

    def is_sure_to_take(self, documents: list[Any]) -> bool:
        """Tell whether adding these cannot fail, and so may be put off."""
        return False

    def refreshed(self, live: Live, compacts: bool) -> "Part":
        """Give a part that is not stale. If it `compacts`, its slots go from 0 on."""

    def search(self, queries: list[Any], search: Search) -> list[Hits]:
        """Give each query's best hits."""

    def neighbors(self, live: Live, search: Search) -> list[Hits]:
        """Search for each document."""

    def fitted_vectorizer(self, live: Live) -> Any:
        """Give the vectorizer as a fit on the documents would leave it."""

    def unit_rows(self, live: Live) -> Matrix:
        """Give each document's vector at length 1."""

    def sought(self, query: Any) -> Sought | None:
        """Say what a query looks for in a document, if it matches terms."""


def warn_of_unknown_spans(step: object) -> None:
    warn_of_setting(
        f"highlight cannot tell where {type(step).__name__} finds its terms, so the "
        "spans may differ from what the search matched."
    )

"""What an index asks of each of its vectorizers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._core.records import Saveable
from .._core.typing import Array, Hits, Matrix, Offsets
from ..text.analyzer import Analyzer
from ..text.respell import light_terms
from ..words.stop_words import BUILT_IN
from .ranking import as_vectors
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
    # Makes of texts what a BM25 at the end of a Pipeline gets.
    through_steps: Callable[[list[Any]], list[Any]] = list


class Sought(NamedTuple):
    """A query's terms that count, and what finds them in a document."""

    terms: list[str]
    analyzer: Analyzer

    @classmethod
    def without_function_words(cls, terms: list[str], analyzer: Analyzer) -> "Sought":
        """Leave those out, unless the query is nothing else."""
        light = light_terms(analyzer.cutter.stems) | BUILT_IN["chinese"]
        return cls([term for term in terms if term not in light] or terms, analyzer)


class Part(Saveable):
    """One vectorizer's view of the documents. Its hits are slots."""

    @property
    def analyzer(self) -> Analyzer | None:
        """What gives its tokens, if it is one of ours that reads the texts."""
        return None

    def prepare(self, change: Change) -> Callable[[], "Part"]:
        """Do all that can fail, and change nothing.

        Give a function that makes the change, and may be called again if interrupted.
        """
        raise NotImplementedError

    def is_sure_to_take(self, documents: list[Any]) -> bool:
        """Tell whether adding these cannot fail, and so may be put off."""
        return False

    @property
    def is_stale(self) -> bool:
        """Whether work on earlier changes was put off, and must now be done."""
        return False

    def refreshed(self, live: Live) -> "Part":
        return self

    def restemmed(self, live: Live, n_slots: int) -> "Part":
        """Index the documents again, if another release of PyStemmer made the stems."""
        raise NotImplementedError

    def compacted(self, live: Live) -> "Part":
        """Give a copy in which the documents have the slots from 0 on."""
        raise NotImplementedError

    def search(self, queries: list[Any], search: Search) -> list[Hits]:
        raise NotImplementedError

    def neighbors(self, live: Live, search: Search) -> list[Hits]:
        """Search for each document."""
        raise NotImplementedError

    def fitted_vectorizer(self, live: Live) -> Any:
        raise NotImplementedError

    def unit_rows(self, live: Live) -> Matrix:
        """Give each document's vector at length 1."""
        return as_vectors(self.fitted_vectorizer(live).transform(live.documents), True)

    def sought(self, query: Any) -> Sought | None:
        """Say what a query looks for in a document, if it matches terms."""
        raise NotImplementedError

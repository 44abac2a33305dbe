"""An index's documents, their ids and its parts, which change together."""

from collections.abc import Callable, Hashable, Sequence
from itertools import count, filterfalse, islice
from typing import Any, TypeAlias

import numpy as np

from .._core.caching import CallGuard, ProcessLock, SharedLock
from .._core.records import Saveable, to_plain
from .._core.resources import Result
from .._core.typing import Array
from .._core.validation import InvalidInputError
from ..text.read import Reader
from .parts import Change, Live, Part
from .synonyms import Synonyms

Commits: TypeAlias = list[Callable[[], Part]]

# Documents that are added a few at a time are indexed together, up to this many.
_MOST_WAITING = 2048


class Shelf:
    """Documents in slots. A removed one leaves its slot empty."""

    def __init__(
        self, ids: Sequence[Hashable], documents: Sequence[Any], parts: Sequence[Part]
    ) -> None:
        self.ids, self.documents, self.parts = list(ids), list(documents), tuple(parts)
        self.slot_of = {id_: slot for slot, id_ in enumerate(ids)}
        # The parts have not been given the slots from here on.
        self.first_waiting = len(self.ids)

    def live(self) -> Live:
        slots = list(self.slot_of.values())
        return Live(np.array(slots, np.int64), [self.documents[slot] for slot in slots])

    def mask_of(self, ids: Sequence[Hashable]) -> Array:
        mask = np.zeros(len(self.ids), np.uint8)
        mask[[self.slot_of[id_] for id_ in ids if id_ in self.slot_of]] = True
        return mask

    @property
    def is_stale(self) -> bool:
        has_waiting = self.first_waiting < len(self.ids)
        return has_waiting or any(part.is_stale for part in self.parts)

    def compacted(self) -> "Shelf":
        if len(self.ids) == len(self.slot_of) and not self.is_stale:
            return self
        live = self.live()
        parts = [part.refreshed(live, True) for part in self.parts]
        return Shelf(list(self.slot_of), live.documents, parts)


class Collection(Saveable, kind="collection"):
    """Any number of threads may read and change it. A change is made whole, or not."""

    def __init__(
        self,
        reader: Reader,
        ids: Sequence[Hashable],
        documents: Sequence[Any],
        parts: Sequence[Part],
        next_number: int | None,
        synonyms: Synonyms | None = None,
    ) -> None:
        """`next_number` is the next id to give out, or None if ids are the user's."""
        self.reader, self.synonyms = reader, synonyms or Synonyms()
        self._shelf = Shelf(ids, documents, parts)
        self._next_number = next_number
        # Writers take turns, and shut readers out only for the moment of the change.
        self._turn, self._lock = ProcessLock(), SharedLock()
        self._guard = CallGuard("The index")
        # The rest of a change that an exception or a fork has cut short.
        self._unfinished: Callable[[], None] | None = None

    def read(self, work: Callable[[Shelf], Result], refreshes: bool = True) -> Result:
        """Work on the shelf, up to date, and keep it from changing meanwhile."""

        def work_if_ready() -> list[Result]:
            is_behind = self._unfinished or (refreshes and self._shelf.is_stale)
            return [] if is_behind else [work(self._shelf)]

        with self._guard():
            for result in self._lock.shared(work_if_ready):
                return result
            with self._turn():
                shelf = self._caught_up() if refreshes else self._finished()
                if refreshes and shelf.is_stale:  # So no other thread reads its parts.
                    live = shelf.live()
                    shelf.parts = tuple(p.refreshed(live, False) for p in shelf.parts)
                return work(shelf)

    def add(self, documents: list[Any], ids: list[Hashable] | None) -> None:
        with self._guard(), self._turn():
            shelf, first = self._finished(), self._next_number
            if ids is None:
                if first is None:
                    raise InvalidInputError(
                        "This index was fitted with ids, so add needs ids too."
                    )
                # An id such as 3.0 is no int, but takes that number.
                free = filterfalse(shelf.slot_of.__contains__, count(first))
                ids = list(islice(free, len(documents)))
            numbers = [id_ + 1 for id_ in ids if isinstance(id_, int)]
            following = None if first is None else max([first, *numbers])
            gone = [id_ for id_ in ids if id_ in shelf.slot_of]
            n_waiting = len(shelf.ids) + len(ids) - shelf.first_waiting
            may_wait = n_waiting <= _MOST_WAITING and not gone
            if may_wait and all(p.is_sure_to_take(documents) for p in shelf.parts):
                self._commit(None, [], ids, documents, following)
            else:
                self._change(gone, ids, documents, following)

    def remove(self, ids: list[Hashable]) -> None:
        with self._guard(), self._turn():
            self._finished()
            for id_ in ids:
                if id_ not in self._shelf.slot_of:
                    raise KeyError(
                        f"No document has the id {id_!r}. Nothing was removed."
                    )
            self._change(ids, [], [], self._next_number)

    def _change(
        self,
        gone: list[Hashable],
        ids: list[Hashable],
        documents: list[Any],
        next_number: int | None,
    ) -> None:
        if not (gone or ids):
            return
        shelf = self._caught_up()
        if len(shelf.ids) > 2 * len(shelf.slot_of) + 16:
            self._shelf = shelf = shelf.compacted()
        self._commit(self._prepare(gone, documents), gone, ids, documents, next_number)

    def _caught_up(self) -> Shelf:
        """Give the parts the documents that wait."""
        shelf = self._finished()
        if waiting := shelf.documents[shelf.first_waiting :]:
            self._commit(self._prepare([], waiting), [], [], [], self._next_number)
        return shelf

    def _prepare(self, gone: list[Hashable], documents: list[Any]) -> Commits:
        shelf, first = self._shelf, self._shelf.first_waiting
        removed = np.array([shelf.slot_of[id_] for id_ in gone], np.int64)

        def result() -> Live:
            kept = np.setdiff1d(shelf.live().slots, removed)
            slots = np.append(kept, first + np.arange(len(documents)))
            return Live(slots, [shelf.documents[slot] for slot in kept] + documents)

        change = Change(removed, documents, first, result)
        return [part.prepare(change) for part in shelf.parts]

    def _commit(
        self,
        commits: Commits | None,
        gone: list[Hashable],
        ids: list[Hashable],
        documents: list[Any],
        next_number: int | None,
    ) -> None:
        """Make a change. Without the parts' `commits`, its documents wait."""
        shelf, first = self._shelf, len(self._shelf.ids)
        removed = [(id_, shelf.slot_of[id_]) for id_ in gone]

        def commit() -> None:
            if commits is not None:
                shelf.parts = tuple(commit_part() for commit_part in commits)
                shelf.first_waiting = first + len(ids)
            for id_, slot in removed:
                shelf.ids[slot] = shelf.documents[slot] = None
                shelf.slot_of.pop(id_, None)
            shelf.ids[first:], shelf.documents[first:] = ids, documents
            for slot, id_ in enumerate(ids, first):
                shelf.slot_of.pop(id_, None)  # So that it stays in the slots' order.
                shelf.slot_of[id_] = slot
            self._next_number = next_number

        def start() -> None:
            self._unfinished = commit
            self._finished()

        self._lock.exclusive(start)

    def _finished(self) -> Shelf:
        """Complete any change. Each of its steps may be repeated, and none is read."""
        if self._unfinished is not None:
            self._unfinished()
            self._unfinished = None
        return self._shelf

    def arguments(self) -> dict[str, Any]:
        with self._guard(), self._turn():
            # Nothing is saved of the documents that were removed.
            self._shelf = shelf = self._caught_up().compacted()
            return {
                "reader": self.reader,
                "ids": tuple(shelf.ids),
                "documents": tuple(shelf.documents),
                # Made plain now, while no change can come between.
                "parts": to_plain(shelf.parts),
                "next_number": self._next_number,
                "synonyms": self.synonyms,
            }

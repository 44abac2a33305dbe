"""Doing costly work once, in ways that threads and forks cannot break."""

import os
from collections.abc import Callable
from functools import lru_cache, wraps
from threading import Lock, RLock, local
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

__all__ = ["CallGuard", "ProcessLock", "SharedLock", "cached_property", "load_once"]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class ProcessLock:
    """A lock for each process, used as ``with lock():``.

    A fork copies a plain lock but not the thread that holds it, so the child would
    wait for ever.
    """

    def __init__(self) -> None:
        self._locks: dict[int, RLock] = {}

    def __call__(self) -> RLock:
        process = os.getpid()
        return self._locks.get(process) or self._locks.setdefault(process, RLock())


class CallGuard:
    """Refuses a call from within another on its thread. Used as ``with guard():``.

    A signal handler or a callback would else see a change half made, or wait for a
    lock that its own thread holds.
    """

    def __init__(self, subject: str) -> None:
        self._subject, self._thread = subject, local()

    def __call__(self) -> Lock:
        # A lock and not a flag, as `with` lets go of it wherever an exception comes.
        busy: Lock = vars(self._thread).setdefault("busy", Lock())
        if busy.locked():
            raise RuntimeError(
                f"{self._subject} was used from within another call to it, such as by "
                "a signal handler. Nothing was done. Try again after that call."
            )
        return busy


class SharedLock:
    """A lock for many readers or one writer. New readers queue behind a writer.

    It takes the work as a function, and holds locks only in plain `with` statements.
    So an exception from a signal handler, wherever it comes, leaves none held.
    """

    def __init__(self) -> None:
        self._gate = ProcessLock()
        # Each reader's process. Those of another are not here to finish.
        self._readers: dict[Any, int] = {}

    def shared(self, work: Callable[[], Result]) -> Result:
        reading = Lock()
        try:
            with reading:
                with self._gate():
                    self._readers[reading] = os.getpid()
                return work()
        finally:
            self._readers.pop(reading, None)

    def exclusive(self, work: Callable[[], Result]) -> Result:
        with self._gate():
            for reading, process in self._readers.copy().items():
                if process == os.getpid():
                    with reading:
                        pass
            return work()


def load_once(
    n_kept: int,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Keep a loader's last results. A second thread waits for the first one's."""

    def decorate(load: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        cached: Any = lru_cache(n_kept)(load)
        lock = ProcessLock()

        @wraps(load)
        def locked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            with lock():
                result: Result = cached(*args, **kwargs)
                return result

        return locked

    return decorate


if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """As in functools from Python 3.12 on. Before, a fork could copy its lock."""

        def __init__(self, compute):
            self._compute = compute
            self.__doc__ = compute.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = self._compute(instance)
            return vars(instance).setdefault(self._compute.__name__, value)

"""Threads and memory."""

import ctypes
import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import numpy as np
from joblib import cpu_count
from numpy.typing import DTypeLike

from .validation import N_JOBS

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 256


def count_threads(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does: None is 1, and -1 is every core."""
    if n_jobs is None:
        return 1
    N_JOBS.check("n_jobs", n_jobs)
    wanted = n_jobs if n_jobs > 0 else cpu_count() + 1 + n_jobs
    return int(min(max(wanted, 1), MAX_THREADS))


def map_in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> Iterator[Result]:
    """Like `map`, reading only a few items ahead. A thread takes its items in order."""
    return map(function, items) if n_threads == 1 else _map(function, items, n_threads)


def map_in_chunks(
    function: Callable[[Item], Result], items: list[Item], n_threads: int
) -> Iterator[Result]:
    """Do the same for items too quick to hand over one by one. `items` is used up."""
    size = 1 if n_threads == 1 else min(len(items) // (4 * n_threads) + 1, 16)

    def chunks() -> Iterator[list[Item]]:
        items.reverse()
        while items:
            yield [items.pop() for _ in range(min(size, len(items)))]

    results = map_in_threads(lambda chunk: [*map(function, chunk)], chunks(), n_threads)
    return chain.from_iterable(results)


def _map(
    function: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> Iterator[Result]:
    rest = iter(items)
    head = list(islice(rest, 2))
    if len(head) < 2:
        yield from map(function, head)
        return
    pool = ThreadPoolExecutor(n_threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in chain(head, rest):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * n_threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        # After an error or Ctrl-C, do not wait for the work in progress.
        pool.shutdown(wait=not pending, cancel_futures=True)


def _bytes_of_memory() -> int:
    if sys.platform == "win32":
        # A MEMORYSTATUSEX. It starts with its own size, and the total comes next.
        status = (ctypes.c_uint64 * 8)(64)
        ctypes.WinDLL("kernel32").GlobalMemoryStatusEx(status)
        return int(status[1]) or sys.maxsize
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def check_memory(shape: tuple[int, ...], dtype: DTypeLike, advice: str) -> None:
    """Refuse an array that cannot fit, as Linux would grant it and then kill us."""
    n_bytes = math.prod(map(int, shape)) * np.dtype(dtype).itemsize
    available = _bytes_of_memory()
    if n_bytes > available:
        raise MemoryError(
            f"An array of shape {shape} would take {n_bytes / 1e9:,.1f} GB, and this "
            f"machine has {available / 1e9:,.1f} GB of memory. {advice}"
        )

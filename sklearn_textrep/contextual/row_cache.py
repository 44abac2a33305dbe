"""Rows that were encoded before, kept in this process or in a folder."""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from typing import Any, TypeAlias, TypeVar

import numpy as np

from .._core.caching import ProcessLock, load_once
from .._core.extras import import_extra
from .._core.typing import Array, FilePath
from .._core.validation import BOOLEAN, PATH, Rule

Item = TypeVar("Item", bound=Hashable)
CacheOption: TypeAlias = bool | FilePath

CACHE = BOOLEAN | Rule("a folder", lambda value: PATH.accepts(value) and value != "")
_BYTES_IN_MEMORY = 512 << 20
_BYTES_IN_A_FOLDER = 2 << 30
# What a key and its place in the tables take, beside the row.
_BYTES_OF_AN_ENTRY = 300
# New rows are stored in steps, so that an interrupted call keeps most of its work.
_ROWS_AT_ONCE = 8192
# Raise this when a release changes the row that the same settings give.
_VERSION = 1
_ROW = np.dtype("<f4")
_LOCK = ProcessLock()


def cached_rows(
    cache: CacheOption,
    settings: object,
    items: list[Item],
    width: int,
    encode: Callable[[list[Item]], Array],
) -> Array:
    """Give a row for each item, and `encode` only those that the cache lacks.

    `settings` is plain data that holds all else on which a row depends.
    """
    prefix = blake2b(ascii((_VERSION, settings)).encode()).digest()
    keys = [
        blake2b(prefix + ascii(item).encode(), digest_size=24).digest()
        for item in items
    ]
    rows, missing = np.empty((len(items), width), np.float32), []
    with _opened(cache) as store:
        for index, key in enumerate(keys):
            row = store.get(key)
            if row is not None and len(row) == width * _ROW.itemsize:
                rows[index] = np.frombuffer(row, _ROW)
            else:
                missing.append(index)
    for start in range(0, len(missing), _ROWS_AT_ONCE):
        block = missing[start : start + _ROWS_AT_ONCE]
        rows[block] = encode([items[index] for index in block])
        with _opened(cache) as store:
            for index in block:
                store[keys[index]] = rows[index].astype(_ROW).tobytes()
    return rows


@contextmanager
def _opened(cache: CacheOption) -> Iterator[Any]:
    """Give a mapping that no other thread or process changes in the meantime."""
    if BOOLEAN.accepts(cache):
        with _LOCK():
            yield _memory()
        return
    import sqlite3  # Here, as Python can be built without it.

    library, folder = import_extra("diskcache", "cache"), os.fspath(cache)  # type: ignore[arg-type]
    options = {"disk": _bytes_only(), "size_limit": _BYTES_IN_A_FOLDER}
    try:
        # Opened for each use, as a connection must not cross a fork.
        with library.Cache(folder, **options) as store, store.transact(retry=True):
            yield store
    except (OSError, sqlite3.Error) as error:
        raise OSError(
            f"cache={folder!r} cannot be used: {error}. It must be a folder that can "
            "be written to. If its files are damaged, delete them."
        ) from error


@load_once(1)
def _memory() -> Any:
    return import_extra("cachetools", "cache").LRUCache(
        _BYTES_IN_MEMORY, getsizeof=lambda row: len(row) + _BYTES_OF_AN_ENTRY
    )


@load_once(1)
def _bytes_only() -> type:
    """Give a format for diskcache that never unpickles what is in the folder."""
    library = import_extra("diskcache", "cache")

    class BytesOnly(library.Disk):  # type: ignore[misc,name-defined]
        def fetch(self, mode: int, filename: Any, value: Any, read: bool) -> Any:
            if mode == library.core.MODE_PICKLE:
                return None
            return super().fetch(mode, filename, value, read)

    return BytesOnly

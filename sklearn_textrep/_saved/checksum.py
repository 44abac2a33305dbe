"""A checksum of plain data, which shows that a saved model was damaged.

It depends on values alone, so it is the same on every system and with every library
that saves. It is part of the format: changing it would refuse all saved models.
"""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._core.typing import Array

_BLOCK_BYTES = 4096
_ITEMS_AT_ONCE = 256


def checksum_of(value: Any) -> int:
    checksum = 0
    for piece in _pieces(value):
        checksum = zlib.crc32(piece, checksum)
    return checksum


def _pieces(value: Any) -> Iterator[bytes]:
    """Pass over other objects, such as functions. Our estimators check themselves."""
    if isinstance(value, str):
        yield _summary(str.encode(value, "utf-16-le", "surrogatepass"))
    elif isinstance(value, bytes):
        yield _summary(value)
    elif isinstance(value, int | np.integer | np.bool_):
        yield b"%x," % int(value)
    elif isinstance(value, float | np.floating):
        yield float(value).hex().encode()
    elif isinstance(value, np.ndarray):
        yield from _array_pieces(np.asarray(value))
    elif isinstance(value, dict):
        yield from _pieces(list(value))
        yield from _pieces(list(value.values()))
    elif isinstance(value, list | tuple):
        for start in range(0, len(value), _ITEMS_AT_ONCE):
            yield from _item_pieces(value[start : start + _ITEMS_AT_ONCE])
    yield b";"


def _item_pieces(items: Any) -> Iterator[bytes]:
    """Documents and ids are many, so those of one type are taken together."""
    types = set(map(type, items))
    if all(issubclass(type_, str) for type_ in types):
        yield from _pieces("\0".join(items))
    elif types == {int}:
        yield b"%x," * len(items) % tuple(items)
    else:
        for item in items:
            yield from _pieces(item)


def _array_pieces(array: Array) -> Iterator[bytes]:
    yield from _pieces(array.shape)
    if array.dtype.kind in "biuf":
        array = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        yield array.dtype.str.encode()
        yield _summary(array.reshape(-1).view(np.uint8))
    else:
        yield from _pieces(array.ravel().tolist())


def _summary(content: Any) -> bytes:
    """Put each whole block's sum in its place, as adding is far quicker than a CRC.

    A change to any one byte changes the sum.
    """
    end = len(content) - len(content) % _BLOCK_BYTES
    if not end:
        return bytes(content)
    blocks = np.frombuffer(content, "<u8", end // 8).reshape(-1, _BLOCK_BYTES // 8)
    return bytes(blocks.sum(axis=1).astype("<u8").tobytes()) + bytes(content[end:])

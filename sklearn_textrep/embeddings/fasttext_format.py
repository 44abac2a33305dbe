"""fastText's own binary files, which hold the vectors of subwords too."""

import struct
from typing import IO, Any

import numpy as np

from .._core.typing import Array, FilePath
from .._core.validation import InvalidInputError
from ..text.terms import Terms
from .subwords import Subwords

MAGIC = struct.pack("<i", 793712314)
END_OF_LINE = b"</s>"
_BLOCK = 1 << 24


def read_fasttext(
    file: IO[bytes], path: FilePath, limit: int | None
) -> tuple[list[bytes], Array, Subwords | None]:
    """Give the words, their vectors with their subwords' mixed in, and those."""
    source = _Source(file, path)
    _, version, width, *settings, _ = source.unpack("<14id")
    n_buckets, shortest, longest = settings[7:10]
    n_entries, n_words, n_labels, _, n_pruned = source.unpack("<3i2q")
    # A classifier's labels follow its words. Each entry ends in a count and a kind.
    entries = [(source.read_word(), source.read(9))[0] for _ in range(n_entries)]
    if n_pruned >= 0 or source.unpack("?")[0]:
        raise InvalidInputError(
            f"{path} is a quantized fastText model. Use its .bin file."
        )
    shape = source.unpack("<2q")
    is_sound = min(n_buckets, n_words - 1, width - 1, n_entries - n_words) >= 0
    if not is_sound or shape != (n_words + n_buckets, width):
        raise InvalidInputError(
            f"{path} is a fastText model whose sizes do not fit together."
        )
    matrix = np.frombuffer(source.read(4 * shape[0] * width), "<f4").reshape(shape)
    words = entries[:n_words][:limit]
    # Classifiers of version 11 name a range of subwords, but never used it.
    if not (n_buckets and longest >= max(shortest, 1)) or (version == 11 and n_labels):
        return words, matrix[: len(words)].copy(), None
    subwords = Subwords(shortest, longest, n_buckets, matrix[n_words:])
    vectors = subwords.compose(Terms.from_bytes(words), matrix[: len(words)])
    if END_OF_LINE in words:  # fastText gives this mark no subwords.
        row = words.index(END_OF_LINE)
        vectors[row] = matrix[row]
    return words, vectors, subwords


class _Source:
    """Reads no more memory's worth than the file has, whatever its header says."""

    def __init__(self, file: IO[bytes], path: FilePath) -> None:
        self._file, self._path = file, path

    def read(self, size: int) -> bytearray:
        content = bytearray()
        while len(content) < size:
            block = self._file.read(min(size - len(content), _BLOCK))
            if not block:
                raise InvalidInputError(
                    f"{self._path} is a fastText model that ends too soon."
                )
            content += block
        return content

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(struct.calcsize(layout)))

    def read_word(self) -> bytes:
        word = bytearray()
        while (byte := self._file.read(1) or self.read(1)) != b"\0":
            word += byte
        return bytes(word)

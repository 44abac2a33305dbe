"""The files of word2vec and GloVe, and the choice of a file's format."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from .._core.caller import warn_of_data
from .._core.files import COMPRESSORS, not_utf8, replacing
from .._core.typing import Array, FilePath
from .._core.validation import NONE, InvalidInputError, integer, one_of
from .archives import open_vectors
from .fasttext_format import MAGIC, read_fasttext
from .subwords import Subwords

MAX_DIMENSIONS = 65_536
FORMAT = NONE | one_of("word2vec", "word2vec_binary", "glove")
LIMIT = NONE | integer(1)

_LONGEST_WORD = 1 << 16
_TINY_BITS, _HUGE_BITS = np.array([1e-14, 1e7], "<f4").view("<u4")
_DECIMAL = re.compile(rb"\d[.,]\d")
_NO_VALUE = rb"(?i)n/?a|null|none"


class _Entry(NamedTuple):
    line: int
    word: bytes
    vector: Array


def read_vectors(
    path: FilePath, format: str | None, limit: int | None
) -> tuple[list[str], Array, Subwords | None]:
    """Read a file. Memory grows with what is read, whatever a header promises."""
    FORMAT.check("format", format)
    LIMIT.check("limit", limit)
    subwords = None
    entries: Iterable[_Entry]
    with open_vectors(path) as (file, name), np.errstate(over="ignore"):
        start = file.peek(4)[:4]
        if start == MAGIC:
            words, vectors, subwords = read_fasttext(file, path, limit)
            entries = map(_Entry, range(1, len(words) + 1), words, vectors)
        elif re.match(rb"\x80[\x02-\x05]", start):
            raise InvalidInputError(
                f"{path} is a pickle, as gensim's save() writes. Open it with gensim "
                "and pass its KeyedVectors, or write them with save_word2vec_format()."
            )
        elif (format or _format_by_name(name)) == "word2vec_binary":
            entries = _binary(file, path)
        else:
            entries = _text(file, path, format)
        return *_collect(islice(entries, limit), path), subwords


def _collect(entries: Iterable[_Entry], path: FilePath) -> tuple[list[str], Array]:
    words: dict[str, None] = {}
    numbers, repeats, unreadable = bytearray(), [], []
    for line, encoded, vector in entries:
        word = _decode(encoded)
        if not np.isfinite(vector).all():
            raise InvalidInputError(
                f"{path}, line {line}: {word!r} has a value that is not finite."
            )
        if word is None:
            unreadable.append(line)
        elif word in words:
            repeats.append(f"{path}, line {line} repeats {word!r}")
        else:
            words[word] = None
            numbers += vector.tobytes()
    # So many are no accident: the file is in another encoding.
    if unreadable and len(unreadable) >= len(words):
        raise not_utf8(path, unreadable[0])
    if not words:
        raise InvalidInputError(f"{path} holds no vectors.")
    phrases = [word for word in words if " " in word or "\t" in word]
    if 2 * len(phrases) > len(words):
        warn_of_data(
            f"{path}: most words have several parts, such as {phrases[0][:60]!r}. If "
            "one is an index or a count, remove that column."
        )
    if repeats:
        warn_of_data(f"{repeats[0]}. For {len(repeats)} repeat(s), the first is kept.")
    if unreadable:
        warn_of_data(
            f"{path}, line {unreadable[0]}: the word is not UTF-8, or is cut within a "
            f"UTF-8 character. {len(unreadable):,} such word(s) are left out."
        )
    return list(words), np.frombuffer(numbers, np.float32).reshape(len(words), -1)


def write_vectors(
    path: FilePath, format: str | None, words: list[str], vectors: Array
) -> None:
    FORMAT.check("format", format)
    is_compressed = Path(path).suffix.lower() in COMPRESSORS
    name = Path(path).stem if is_compressed else Path(path).name
    format = format or _format_by_name(name) or "word2vec"
    for word in words:
        if re.search(r"^\Z|^\ufeff|[ \t-\r\0\ud800-\udfff]", word) or (
            len(word) > _LONGEST_WORD // 4
        ):
            raise InvalidInputError(
                f"The word {word[:60]!r} cannot be saved, as these formats end a word "
                "at a space and hold only short UTF-8 words. Pickle the vectors, or "
                "rename the words, as in "
                "WordVectors([w.replace(' ', '_') for w in v.words], v.vectors)."
            )
    with replacing(path) as file:
        if format != "glove":
            file.write(b"%d %d\n" % vectors.shape)
        for word, vector in zip(words, vectors, strict=True):
            if format == "word2vec_binary":
                file.write(word.encode() + b" " + vector.tobytes() + b"\n")
            else:
                file.write(f"{word} {' '.join(vector.astype(str))}\n".encode())


def _format_by_name(name: str) -> str | None:
    return "word2vec_binary" if name.endswith(".bin") else None


def _header(fields: list[bytes], place: str) -> tuple[int, int]:
    if not _is_header(fields) or not 1 <= int(fields[1]) <= MAX_DIMENSIONS:
        line = b" ".join(fields)
        found = repr(line.decode()[:60]) if _is_text(line) else "binary data"
        raise InvalidInputError(
            f"{place}: expected the number of words and of dimensions (1 to "
            f"{MAX_DIMENSIONS:,}), but found {found}."
        )
    return int(fields[0]), int(fields[1])


def _is_header(fields: list[bytes]) -> bool:
    return len(fields) == 2 and all(f.isdigit() and len(f) < 30 for f in fields)


def _text(file: IO[bytes], path: FilePath, format: str | None) -> Iterator[_Entry]:
    with io.TextIOWrapper(file, "utf-8-sig", "surrogateescape") as text:
        # As bytes: U+00A0 and U+3000 occur within real words.
        encoded = (line.encode("utf-8", "surrogateescape") for line in text)
        lines: Iterator[tuple[int, bytes]]
        lines = (
            (number, line) for number, line in enumerate(encoded, 1) if line.strip()
        )
        number, line = next(lines, (1, b""))
        if not line:
            return
        fields, n_promised, n_read = line.split(), None, 0
        if format == "word2vec" or (format is None and _is_header(fields)):
            n_promised, width = _header(fields, f"{path}, line {number}")
            line = b""
        else:
            # The first word may have several parts, of which the last is no number.
            width = len(list(dropwhile(_is_word_part, fields[1:])))
            lines = chain([(number, line)], lines)
        before = line
        for number, following in lines:
            before, line, place = line, following, f"{path}, line {number}"
            n_read += 1
            if n_promised is not None and n_read > n_promised:
                raise InvalidInputError(
                    f"{place}: the header promised only {n_promised} words."
                )
            word, fields = _split_line(line, width)
            try:
                vector = _numbers(fields, width, place)
            except InvalidInputError:
                if _decode(word) is None:  # The encoding is the likelier fault.
                    raise not_utf8(path, number) from None
                raise
            yield _Entry(number, word, vector)
        if n_promised is not None and n_read < n_promised:
            raise InvalidInputError(
                f"{path}, line {number}: the file ends after {n_read:,} words, but its "
                f"header promises {n_promised:,}."
            )
        if not line[-1:].isspace() and _looks_cut(fields, before.split()[-width:]):
            raise InvalidInputError(
                f"{path}, line {number}: the file seems to be cut off within its last "
                f"number, {fields[-1].decode()}. Fetch it again. If that number is "
                "whole, end the file with a line break."
            )


def _split_line(line: bytes, width: int) -> tuple[bytes, list[bytes]]:
    """Give a line's word and its numbers. The word may be empty, or hold spaces."""
    fields = line.split()
    n_parts = len(fields) - width
    if n_parts == 1 and b"\f" not in line and b"\v" not in line:
        return fields[0], fields[1:]
    if n_parts == 0 and line[:1].isspace() and _is_number(fields[0]):
        return line[: len(line) - len(line.lstrip()) - 1], fields
    # A decimal within a word is more likely a line that lost its end.
    if n_parts > 0 and width and not any(map(_DECIMAL.search, fields[1:n_parts])):
        last, first_value = fields[n_parts - 1 : n_parts + 1]
        # In "windows 7 0.25 0.5", the 7 is unlike the numbers.
        if (
            n_parts == 1
            or _is_word_part(last)
            or (last.isdigit() and b"." in first_value)
        ):
            head = line.rsplit(None, width)[0]
            rest = line[len(head) :]
            ending = rest[: len(rest) - len(rest.lstrip())]
            return (head + ending).strip(b" \t"), fields[n_parts:]
    return fields[0], fields[1:]


def _is_word_part(field: bytes) -> bool:
    is_value = _is_number(field) or _DECIMAL.search(field)
    return not (is_value or re.fullmatch(_NO_VALUE, field))


def _looks_cut(numbers: list[bytes], before: list[bytes]) -> bool:
    """Tell whether the last number is unlike those on its line and the one before."""
    *others, last = before + numbers
    if re.search(rb"e[-+]\d$", last):  # Programs write two digits there.
        return True
    others = list(filter(_is_number, others))
    fractions = [other for other in others if b"." in other]
    if b"e" in last.lower() or 2 * len(fractions) <= len(others):
        return False
    if all(b"e" in other.lower() for other in others):
        return True
    # A program writes a fixed number of decimals, or else many for all but a few.
    decimals = list(map(_n_decimals, fractions))
    many = [n for n in decimals if n > 3]
    is_fixed = len(set(decimals)) == 1 and len(fractions) == len(others) > 4
    usual = many if 2 * len(many) > len(decimals) else decimals if is_fixed else [0]
    # One that drops final zeros writes other numbers as short as the last.
    plain = {_n_decimals(f) for f in fractions if float(f) and b"e" not in f.lower()}
    is_short = _n_decimals(last) < min(usual) and _n_decimals(last) not in plain
    is_mantissa = max(abs(float(other)) for other in others) < 1 < abs(float(last))
    return is_short or (is_mantissa and b"." in last)


def _n_decimals(number: bytes) -> int:
    return len(number.lower().partition(b".")[2].partition(b"e")[0])


def _numbers(fields: list[bytes], width: int, place: str) -> Array:
    is_text = _is_text(b"".join(fields))
    hint = "" if is_text else " If the file is binary, pass format='word2vec_binary'."
    if len(fields) != width or not width:
        raise InvalidInputError(
            f"{place}: expected a word and {width or 'some'} numbers with spaces "
            f"between them, as the first line says, but found {len(fields)}.{hint}"
        )
    try:
        return np.fromiter(map(float, fields), np.float32, width)
    except ValueError:
        wrong = next(field for field in fields if not _is_number(field))
        shown = wrong[:30].decode(errors="replace")
        raise InvalidInputError(f"{place}: {shown!r} is not a number.{hint}") from None


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _decode(word: bytes) -> str | None:
    """Give None for a word that is not UTF-8. One with a NUL is UTF-16."""
    try:
        return None if b"\0" in word else word.decode()
    except UnicodeDecodeError:
        return None


def _binary(file: IO[bytes], path: FilePath) -> Iterator[_Entry]:
    n_words, width = _header(file.readline(100).split(), f"{path}, line 1")
    block, start = b"", 0
    for number in range(1, n_words + 1):
        if len(block) - start < _LONGEST_WORD + 4 * width:
            block, start = block[start:] + file.read(1 << 20), 0
        place = f"{path}, word {number} (line {number + 1})"
        space = block.find(b" ", start, start + _LONGEST_WORD)
        if space < 0 or space + 1 + 4 * width > len(block):
            raise ValueError(
                f"{place}: the file ends or is damaged here, but its header promises "
                f"{n_words:,} words."
            )
        is_text = number == 1 and _is_line_of_numbers(block[space:], width)
        space = _end_of_word(block, space, width)
        word = block[start:space].lstrip(b"\n")
        if b"\n" in word or is_text:
            raise InvalidInputError(f"{place}: this is not word2vec's binary format.")
        yield _Entry(
            number + 1, word, np.frombuffer(block, np.float32, width, space + 1)
        )
        start = space + 1 + 4 * width
    if block[start:].strip():
        raise InvalidInputError(
            f"{path} goes on after the {n_words:,} words of its header."
        )


def _is_line_of_numbers(content: bytes, width: int) -> bool:
    fields = content[: 64 * width].split(b"\n")[0].split()
    return len(fields) == width > 1 and all(map(_is_number, fields))


def _end_of_word(block: bytes, space: int, width: int) -> int:
    """Give the space before the numbers, which is the first unless the word has some.

    Text, and floats that are read from the wrong byte, are absurdly large or small.
    """
    at = space
    while (following := block.find(b" ", at + 1, space + 100)) >= 0:
        if not _is_text(block[at:following]) or _is_plausible(block, at, width):
            break
        at = following
    return at if at > space and _is_plausible(block, at, width) else space


def _is_text(content: bytes) -> bool:
    return content.decode(errors="replace").replace("\ufffd", "\0").isprintable()


def _is_plausible(block: bytes, space: int, width: int) -> bool:
    content = block[space + 1 : space + 1 + 4 * width]
    if len(content) < 4 * width:
        return False
    # As bits, since a float made of other bytes may be a signalling NaN.
    sizes = np.frombuffer(content, "<u4") & 0x7FFFFFFF
    return bool(((sizes == 0) | ((sizes >= _TINY_BITS) & (sizes < _HUGE_BITS))).all())

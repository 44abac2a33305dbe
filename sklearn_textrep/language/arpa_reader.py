"""Reading the lines of an ARPA file."""

import lzma
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedIOBase
from typing import Any, NamedTuple

import numpy as np

from .._core.files import compressor_of, not_utf8
from .._core.typing import Array, FilePath, Ids
from .._core.validation import InvalidInputError
from .._kernels.language.arpa_lines import LineReader
from ..text.terms import Terms
from .markers import END, MARKERS, START, UNKNOWN

MAX_ORDER = 32
# Starts the line of our settings. KenLM skips leading lines that start with "#".
SETTINGS_MARK = "# sklearn_textrep "

# How these files write the logarithm of 0.
_ZERO = -99.0
# Any text may come before \data\, but these start files of other formats.
_OTHER_FORMATS = {
    "mmap lm ": "KenLM's binary format. Use the ARPA file that it was built from",
    "SRILM_BINARY": "SRILM's binary format. Convert it with ngram -write-lm",
    "[qQ]?blmt|[iq]ARPA": "IRSTLM's own format. Convert it with compile-lm --text=yes",
}
_COUNT = re.compile(r"ngram ([0-9]{1,9}) ?= ?([0-9]{1,18})")
# Not split(), as a word may be other white space, such as U+3000.
_FIELD = re.compile(r"[^ \t\n]+")
# The table of words starts with these. An id is its entry less one, and at least 0,
# so both spellings of the unknown word have the same.
_FIRST_ENTRIES = ("<UNK>", *MARKERS)
# Small enough to stay in the processor's cache while it is parsed.
_BLOCK_BYTES = 1 << 18


class Level(NamedTuple):
    """The n-grams of one length. Logarithms are to base 10, as in the file."""

    words: Ids  # A row for each n-gram.
    log_probability: Array
    log_backoff: Array
    line: Array


class ArpaFile(NamedTuple):
    path: FilePath
    # The words other than the markers, as spelt. Their ids start at FIRST_WORD.
    words: list[str]
    levels: list[Level]
    # Whether it has both "<unk>" and "<UNK>", which KenLM takes as one word.
    has_two_unknowns: bool
    # What follows SETTINGS_MARK, in a file of ours.
    settings: str | None


def read_arpa(path: FilePath) -> ArpaFile:
    """Read a file. Memory grows with what is read, whatever its header promises."""
    with ExitStack() as stack:
        file: Any = stack.enter_context(open(path, "rb"))
        if compressor := compressor_of(path, file):
            file = stack.enter_context(compressor(file, "rb"))
        return _Parser(path, file).read()


def _blocks(file: BufferedIOBase) -> Iterator[bytes]:
    """Give whole lines, many at a time, with every line end turned into LF."""
    parts: list[bytes] = []
    follows_cr = False
    # Unlike read, read1 gives up what it has unpacked before it meets any damage.
    while data := file.read1(_BLOCK_BYTES):
        if follows_cr:
            data = data.removeprefix(b"\n")
        follows_cr = data.endswith(b"\r")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if end := data.rfind(b"\n") + 1:
            yield b"".join([*parts, memoryview(data)[:end]])
            parts = []
        parts.append(data[end:])
    if any(parts):
        yield b"".join([*parts, b"\n"])


class _Parser:
    """Reads the n-grams with a kernel, and any other line by itself."""

    def __init__(self, path: FilePath, file: BufferedIOBase) -> None:
        self.path, self.blocks = path, _blocks(file)
        self.block, self.at = b"", 0  # The next line starts there.
        # The line in hand. At the end of the file it has no fields.
        self.number = 0
        self.fields: list[str] = []
        self.table = Terms.from_strings(_FIRST_ENTRIES).new_table()
        self.reader = LineReader(self.table)
        self.unknowns: set[int] = set()

    def read(self) -> ArpaFile:
        settings = self._header()
        counts = self._counts()
        levels = []
        for n, count in enumerate(counts, 1):
            self._expect(f"\\{n}-grams:")
            levels.append(self._level(n, count, is_longest=n == len(counts)))
            if n == 1:
                self._check_markers(levels[0].words)
        self._expect("\\end\\")
        if self._advance():
            raise self._expected("nothing after \\end\\")
        has_two_unknowns = len(self.unknowns) == 2
        words = Terms.from_table(self.table).strings()[len(_FIRST_ENTRIES) :]
        return ArpaFile(self.path, words, levels, has_two_unknowns, settings)

    def _has_more(self) -> bool:
        """Tell whether a line is left, and have its block in hand."""
        try:
            if self.at == len(self.block):
                self.block, self.at = next(self.blocks, b""), 0
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if isinstance(error, OSError) and error.errno:  # Bad data has no number.
                raise
            self.number += 1
            raise self._error(f"the file cannot be unpacked ({error})") from error
        return bool(self.block)

    def _advance(self) -> str:
        """Take the next line that is not blank."""
        self.fields = []
        while not self.fields and self._has_more():
            start, self.at = self.at, self.block.index(b"\n", self.at) + 1
            line = self.block[start : self.at]
            if not self.number:
                line = line.removeprefix(BOM_UTF8)
            self.number += 1
            self.fields = _FIELD.findall(line.decode("utf-8", "surrogateescape"))
        return " ".join(self.fields)

    def _header(self) -> str | None:
        line, settings = self._advance(), None
        for start, advice in _OTHER_FORMATS.items():
            if re.match(start, line):
                raise self._error(f"this is not ARPA but {advice}")
        while line != "\\data\\":
            if not line:
                raise self._error(
                    "the file ends with no \\data\\ line. It must be an ARPA file in "
                    "UTF-8, and if it is compressed, be named .gz, .bz2 or .xz"
                )
            if line.startswith(SETTINGS_MARK):
                settings = line.removeprefix(SETTINGS_MARK)
            line = self._advance()
        return settings

    def _counts(self) -> list[int]:
        counts: list[int] = []
        while match := _COUNT.fullmatch(self._advance()):
            if int(match[1]) != len(counts) + 1:
                break
            if len(counts) == MAX_ORDER:
                raise self._error(f"the order is at most {MAX_ORDER}")
            counts.append(int(match[2]))
        if not counts or self.fields[:1] == ["ngram"]:
            raise self._expected(f"'ngram {len(counts) + 1}=' and a count")
        return counts

    def _level(self, n: int, count: int, is_longest: bool) -> Level:
        parts = [self._read_ngrams(n, is_longest)]
        # The kernel stops within a block only at a line that is no n-gram.
        while self.at == len(self.block) and self._has_more():
            parts.append(self._read_ngrams(n, is_longest))
        if self._advance()[:1] not in ("\\", ""):
            raise self._expected(
                f"a log-probability, {n} word(s) and perhaps a back-off weight"
            )
        level = Level(*map(np.concatenate, zip(*parts, strict=True)))
        if (n_read := len(level.line)) != count:
            ending = "the section ends" if self.fields else "the file ends"
            raise self._error(
                f"{ending} after {n_read:,} {n}-grams, but \\data\\ gives {count:,}"
            )
        for logs in (level.log_probability, level.log_backoff):
            logs[logs == -np.inf] = _ZERO
        return level

    def _read_ngrams(self, n: int, is_longest: bool) -> Level:
        """Read the n-grams that come next in the block, and refuse a faulty one."""
        text = self.block[self.at :]
        entries, probabilities, backoffs, lines, n_lines, n_bytes = self.reader.read(
            text, n
        )
        lines += self.number
        is_valid = (probabilities <= 0) & (backoffs < np.inf)  # Either may be NaN.
        # The lines with each kind of fault.
        invalid = lines[~is_valid]
        weighted = lines[(backoffs != 0) & is_longest]
        unlisted = lines[np.flatnonzero(entries < 0) // n]
        garbled = []
        if n == 1:
            self.unknowns.update(entries[entries <= UNKNOWN + 1].tolist())
            try:
                text[:n_bytes].decode()
            except UnicodeDecodeError as error:
                garbled = [self.number + 1 + text.count(b"\n", 0, error.start)]
        if faulty := [*invalid[:1], *weighted[:1], *unlisted[:1], *garbled]:
            while self.number < min(faulty):
                self._advance()
            if self.number in invalid:
                raise self._expected(
                    "a log-probability of at most 0 and a finite back-off weight"
                )
            if self.number in weighted:
                raise self._expected("no back-off weight in the longest n-grams")
            if self.number in unlisted:
                word = self.fields[1 + np.argmax(entries < 0) % n][:60]
                raise self._error(f"{word!r} is not among the 1-grams")
            raise not_utf8(self.path, self.number)
        self.at += n_bytes
        self.number += n_lines
        return Level(np.maximum(entries - 1, UNKNOWN), probabilities, backoffs, lines)

    def _check_markers(self, ids: Ids) -> None:
        for marker in (START, END):
            if marker not in ids:
                raise self._error(
                    f"the 1-grams end without {MARKERS[marker]}. The model must be "
                    "trained on sentences between <s> and </s>"
                )
        if len(self.table) == len(_FIRST_ENTRIES):
            raise self._error("the 1-grams end with no word but the markers")

    def _expect(self, line: str) -> None:
        if self.fields != [line]:
            raise self._expected(line)

    def _expected(self, what: str) -> ValueError:
        line = " ".join(self.fields)[:80]
        found = f"found {line!r}" if line else "the file ends"
        return self._error(f"expected {what}, but {found}")

    def _error(self, problem: str) -> ValueError:
        return InvalidInputError(f"{self.path}, line {max(self.number, 1)}: {problem}.")

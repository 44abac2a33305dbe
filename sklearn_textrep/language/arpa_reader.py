"""Reading the lines of an ARPA file."""

import lzma
import re
import zlib
from array import array
from collections.abc import Iterator
from contextlib import ExitStack
from io import TextIOWrapper
from math import inf
from typing import Any, NamedTuple, TextIO

import numpy as np

from .._files import compressor_of, not_utf8
from .._typing import Array, FilePath, Ids
from .._validation import InvalidInputError
from .markers import END, FIRST_WORD, MARKERS, START, UNKNOWN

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
_NOT_UTF8 = re.compile("[\ud800-\udfff]")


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
        text = stack.enter_context(TextIOWrapper(file, "utf-8-sig", "surrogateescape"))
        return _Parser(path, text).read()


class _Parser:
    def __init__(self, path: FilePath, text: TextIO) -> None:
        self.path, self.lines = path, self._split(text)
        # The line in hand. At the end of the file it has no fields.
        self.number = 0
        self.fields: list[str] = []
        self.ids = {name: id_ for id_, name in enumerate(MARKERS)} | {"<UNK>": UNKNOWN}
        self.words: list[str] = []
        self.unknowns: set[str] = set()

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
        return ArpaFile(self.path, self.words, levels, has_two_unknowns, settings)

    def _split(self, text: TextIO) -> Iterator[list[str]]:
        """Give the fields of each line that is not blank."""
        try:
            for self.number, line in enumerate(text, 1):
                # Not split(), as a word may be other white space, such as U+3000.
                fields = line.replace("\t", " ").rstrip(" \n").split(" ")
                if "" in fields:
                    fields = list(filter(None, fields))
                if fields:
                    yield fields
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if isinstance(error, OSError) and error.errno:  # Bad data has no number.
                raise
            self.number += 1
            raise self._error(f"the file cannot be unpacked ({error})") from error

    def _advance(self) -> str:
        self.fields = next(self.lines, [])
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
        words, lines = array("i"), array("q")
        probabilities, backoffs = array("d"), array("d")
        id_of = self._add_word if n == 1 else self.ids.__getitem__
        for fields in self.lines:
            self.fields = fields
            if fields[0][0] == "\\":
                break
            if not n < len(fields) <= n + 2:
                raise self._malformed(n)
            try:
                probability = float(fields[0])
                backoff = float(fields[-1]) if len(fields) == n + 2 else 0.0
            except ValueError:
                raise self._malformed(n) from None
            if not (probability <= 0 and backoff < inf):  # Either may be NaN.
                raise self._expected(
                    "a log-probability of at most 0 and a finite back-off weight"
                )
            if backoff and is_longest:
                raise self._expected("no back-off weight in the longest n-grams")
            try:
                words.extend(map(id_of, fields[1 : n + 1]))
            except KeyError as error:
                word = error.args[0][:60]
                raise self._error(f"{word!r} is not among the 1-grams") from None
            probabilities.append(probability)
            backoffs.append(backoff)
            lines.append(self.number)
        else:
            self.fields = []
        if len(lines) != count:
            ending = "the section ends" if self.fields else "the file ends"
            raise self._error(
                f"{ending} after {len(lines):,} {n}-grams, but \\data\\ gives {count:,}"
            )
        return Level(
            np.asarray(words, np.int32).reshape(count, n),
            np.nan_to_num(np.asarray(probabilities), neginf=_ZERO),
            np.nan_to_num(np.asarray(backoffs), neginf=_ZERO),
            np.asarray(lines),
        )

    def _add_word(self, word: str) -> int:
        if _NOT_UTF8.search(word):
            raise not_utf8(self.path, self.number)
        if word not in self.ids:
            self.ids[word] = FIRST_WORD + len(self.words)
            self.words.append(word)
        elif self.ids[word] == UNKNOWN:
            self.unknowns.add(word)
        return self.ids[word]

    def _check_markers(self, ids: Ids) -> None:
        for marker in (START, END):
            if marker not in ids:
                raise self._error(
                    f"the 1-grams end without {MARKERS[marker]}. The model must be "
                    "trained on sentences between <s> and </s>"
                )
        if not self.words:
            raise self._error("the 1-grams end with no word but the markers")

    def _expect(self, line: str) -> None:
        if self.fields != [line]:
            raise self._expected(line)

    def _malformed(self, n: int) -> ValueError:
        return self._expected(
            f"a log-probability, {n} word(s) and perhaps a back-off weight"
        )

    def _expected(self, what: str) -> ValueError:
        line = " ".join(self.fields)[:80]
        found = f"found {line!r}" if line else "the file ends"
        return self._error(f"expected {what}, but {found}")

    def _error(self, problem: str) -> ValueError:
        return InvalidInputError(f"{self.path}, line {max(self.number, 1)}: {problem}.")

"""From documents to the token stream, in bounded batches."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from operator import length_hint
from typing import Any, NamedTuple

from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

from .._kernels.scanner import Scanner
from .._kernels.term_table import TermTable
from .._progress import with_progress
from .._records import Record
from .._typing import Counts, Documents, Ids, Offsets
from .cutter import Cutter
from .documents import (
    Reader,
    as_tokens,
    check_tokens,
    is_missing,
    iterate_documents,
    text_or_tokens,
    warn_of_wrapped_sentences,
)
from .terms import Terms

# A hundredth of a second's work or so: long enough to hide Python's share and the
# handing over of the GIL, short enough for threads to finish together.
BATCH_CHARACTERS = 1 << 20
ACCENT_STRIPPERS: dict[str, Callable[[str], str]] = {
    "ascii": strip_accents_ascii,
    "unicode": strip_accents_unicode,
}


class Batch(NamedTuple):
    first_row: int
    documents: list[str | Sequence[str]]


class TokenStream(NamedTuple):
    """Document i has the terms ids[offsets[i]:offsets[i + 1]]. Unknown ones are -1."""

    ids: Ids
    offsets: Offsets

    @property
    def lengths(self) -> Counts:
        return self.offsets[1:] - self.offsets[:-1]


@dataclass(frozen=True, eq=False)
class Analyzer(Record, kind="analyzer"):
    """Everything that decides which terms a document yields."""

    # "word", a character analyzer's name, or a callable that does all the work.
    unit: str | Callable[[Any], Any] = "word"
    # For words: a Cutter, a regular expression or a callable.
    tokenizer: Cutter | str | Callable[[Any], Any] | None = None
    lowercase: bool = False
    strip_accents: str | Callable[[str], str] | None = None
    # Takes the place of lowercase and strip_accents.
    preprocessor: Callable[[Any], Any] | None = None
    stop_words: tuple[str, ...] | None = None
    ngram_range: tuple[int, int] = (1, 1)
    reader: Reader = field(default_factory=Reader)

    def batches(self, X: Documents, verbose: bool = False) -> Iterator[Batch]:
        """Read `X` once. Users' callables run here, in order, on the calling thread."""
        batches = self._batches(iterate_documents(X, self._takes_any_type))
        if not verbose:
            return batches
        total = length_hint(X) or None
        return with_progress(
            batches, True, total, "documents", lambda b: len(b.documents)
        )

    def scan(self, batch: Batch, table: TermTable, grow: bool) -> TokenStream:
        """Give a batch's terms as ids in `table`. The work runs without the GIL."""
        stream = self._scanner.scan(batch.documents, table, grow, batch.first_row)
        return TokenStream(*stream)

    def term_lists(self, batch: Batch) -> list[list[str]]:
        table = TermTable()
        ids, offsets = self.scan(batch, table, grow=True)
        strings = Terms.from_table(table).strings()
        terms = [strings[id_] for id_ in ids.tolist()]
        return [terms[start:end] for start, end in pairwise(offsets.tolist())]

    def __call__(self, document: Any) -> list[str]:
        return self.term_lists(Batch(0, [self.prepare(document, 0)]))[0]

    def preprocess(self, text: Any) -> Any:
        """Do scikit-learn's first step: the preprocessor, or case and then accents."""
        if self.preprocessor is not None:
            return self.preprocessor(text)
        return self.without_accents(text.lower() if self.lowercase else text)

    def without_accents(self, text: str) -> str:
        if isinstance(self.strip_accents, str):
            return ACCENT_STRIPPERS[self.strip_accents](text)
        return text if self.strip_accents is None else self.strip_accents(text)

    def prepare(self, document: Any, row: int) -> str | Sequence[str]:
        """Do the steps that need Python, and give the text or tokens to scan."""
        if self._takes_any_type:
            return self._prepare_any_type(self.reader.decode(document, row), row)
        content = self.reader.read(document, row)
        step = self._text_step
        if isinstance(content, str):
            content = content if step is None else step(content)
            tokenize = self._tokenize
            return content if tokenize is None else as_tokens(tokenize(content), row)
        if step is None and self.unit == "word":
            return content
        check_tokens(content, row)
        tokens = content if step is None else list(map(step, content))
        return tokens if self.unit == "word" else " ".join(tokens)

    def _prepare_any_type(self, document: Any, row: int) -> str | Sequence[str]:
        # As in scikit-learn, None goes to the callable. If that can make nothing of
        # it, it is an empty document, as NaN always is.
        if document is not None and is_missing(document):
            return []
        try:
            if callable(self.unit):
                return as_tokens(self.unit(document), row)
            content = self.preprocess(document)
            if self._tokenize is not None:
                return as_tokens(self._tokenize(content), row)
        except (TypeError, AttributeError):
            if document is None:
                return []
            raise
        content = text_or_tokens(content, row)
        is_ready = isinstance(content, str) or self.unit == "word"
        return content if is_ready else " ".join(content)

    def _batches(self, documents: Iterator[Any]) -> Iterator[Batch]:
        takes_plain_text = self._takes_plain_text
        limit = self._batch_characters()
        first_row = size = 0
        batch: list[str | Sequence[str]] = []
        head = []
        for document in documents:
            if not (takes_plain_text and type(document) is str):
                if not first_row:
                    head.append(document)
                document = self.prepare(document, first_row + len(batch))
            batch.append(document)
            size += len(document) + 8
            if size >= limit:
                self._check_head(head, batch)
                yield Batch(first_row, batch)
                first_row += len(batch)
                batch, head, size = [], [], 0
        if batch:
            self._check_head(head, batch)
            yield Batch(first_row, batch)

    def _batch_characters(self) -> int:
        # Each order of n-gram yields about as many terms again.
        return BATCH_CHARACTERS // (self.ngram_range[1] - self.ngram_range[0] + 1)

    def _check_head(self, head: list[Any], batch: list[Any]) -> None:
        if len(head) == len(batch) and self.unit == "word" and not self.preprocessor:
            warn_of_wrapped_sentences(head)

    @cached_property
    def _takes_any_type(self) -> bool:
        return callable(self.unit) or self.preprocessor is not None

    @cached_property
    def _takes_plain_text(self) -> bool:
        has_step = self._text_step is not None or self._tokenize is not None
        return self.reader.input == "content" and not (self._takes_any_type or has_step)

    @cached_property
    def _tokenize(self) -> Callable[[Any], Any] | None:
        """The tokenizer, if it is not compiled."""
        tokenizer = self.tokenizer
        if isinstance(tokenizer, str):
            return re.compile(tokenizer).findall
        return None if isinstance(tokenizer, Cutter) else tokenizer

    @cached_property
    def _lowercases_in_kernel(self) -> bool:
        if not self.lowercase or self._takes_any_type or self._tokenize is not None:
            return False
        # "auto" lowercases last. For the others, case comes before accents.
        is_auto = isinstance(self.tokenizer, Cutter) and self.tokenizer.method == "auto"
        return is_auto or self.strip_accents is None

    @cached_property
    def _text_step(self) -> Callable[[str], str] | None:
        """What of case and accents is left to Python."""
        lowercase = self.lowercase and not self._lowercases_in_kernel
        if self.strip_accents is None:
            return str.lower if lowercase else None
        return self.preprocess if lowercase else self.without_accents

    @cached_property
    def _scanner(self) -> Scanner:
        if isinstance(self.tokenizer, Cutter):
            method, cutter = self.tokenizer.method, self.tokenizer.compile()
        elif isinstance(self.unit, str) and self.unit != "word":
            method, cutter = self.unit, None
        else:
            method, cutter = "whitespace", None  # It is given only tokens.
        stop_words = None
        if self.stop_words:
            stop_words = Terms.from_strings(self.stop_words).table
        return Scanner(
            method, cutter, self._lowercases_in_kernel, stop_words, self.ngram_range
        )

"""BERT's WordPiece, by the tokenizers library, as a source of the token stream."""

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from .._core.caching import cached_property
from .._core.extras import import_extra
from .._core.files import read_text
from .._core.typing import FilePath, Ids, Offsets
from .._core.validation import InvalidInputError
from .._kernels.text.grams import WordCache
from .._kernels.text.stop_list import StopList
from .._kernels.text.term_table import TermTable
from .cut import Content, Cutter, Scans
from .grams import Grams
from .normalize import Normalizer
from .positions import offsets_of
from .read import check_length, check_tokens
from .terms import Terms

_SURROGATE = re.compile("[\ud800-\udfff]")
# The library takes hundreds of bytes for each character, and Ctrl-C waits for it. So
# it gets about this many characters at a time.
_CHUNK = 1 << 14
# BERT's tokenizer makes each of these a word. They are more than jieba's HAN.
_BERT_IDEOGRAPHS = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df"

# A part of a document: a chunk of text to cut, or a piece's place in the vocabulary.
_Part: TypeAlias = str | int


def read_vocab_file(path: FilePath) -> dict[str, int]:
    """Read a BERT vocab.txt, in which a token's id is its line number from 0."""
    # Only ASCII blanks are stray: U+2028 is a token of the Chinese vocabulary.
    tokens = [line.strip(" \t") for line in read_text(path).rstrip(" \t\n").split("\n")]
    if tokens == [""]:
        raise InvalidInputError(f"{path} is empty. It must have a token on each line.")
    if "" in tokens:
        raise InvalidInputError(
            f"{path}, line {tokens.index('') + 1}: the line is blank. Ids are line "
            "numbers, so it is unclear whether it takes one. Remove it, or write a "
            "token such as [unused0] on it."
        )
    return {token: id_ for id_, token in enumerate(tokens)}


def has_word_pieces(terms: Terms) -> bool:
    """Tell whether some term continues a word, as "##ing" does and "###" does not."""
    return any(re.match(r"##\w", term) for term in terms.strings() if "##" in term)


def without_surrogates(text: str) -> str:
    """Drop what UTF-8, and so tokenizers, cannot hold. BERT drops broken text too."""
    return text if text.isascii() else _SURROGATE.sub("", text)


def _characters_in(*categories: str) -> str:
    """List the characters in these categories in both old and new Unicode."""
    # The library may follow either version.
    tables = unicodedata, unicodedata.ucd_3_2_0
    return "".join(
        character
        for character in map(chr, range(0x10000))
        if all(table.category(character).startswith(categories) for table in tables)
    )


@cache
def _word_end() -> re.Pattern[str]:
    ends = "\t\n\r" + string.punctuation + _characters_in("P", "Z")
    return re.compile(f"[{re.escape(ends)}{_BERT_IDEOGRAPHS}]")


@cache
def _endless_word() -> re.Pattern[str]:
    letter = rf"[^\W_{_BERT_IDEOGRAPHS}\U00020000-\U0003ffff]"
    mark_or_picture = f"[{_characters_in('M')}\U0001f300-\U0001f64f]"
    return re.compile(f"(?:{letter}|{mark_or_picture}){{1000,}}+")


@dataclass(frozen=True, eq=False)
class WordPieceCutter(Cutter, kind="wordpiece_cutter"):
    """Cuts text into `pieces` as the BERT tokenizer in transformers does."""

    pieces: Terms
    unk_token: str
    # Recognised in the text as they are spelt.
    special_tokens: tuple[str, ...]
    # Whether a piece in a list of tokens stays whole. If not, the list is one text.
    keeps_pieces: bool = False

    fused_folds = ("case",)

    @property
    def keeps_token_lists(self) -> bool:
        return self.keeps_pieces

    @cached_property
    def place_of(self) -> dict[str, int]:
        """Each piece's place in `pieces`."""
        return {piece: place for place, piece in enumerate(self.pieces.strings())}

    def place_folds(self, normalizer: Normalizer) -> Normalizer:
        # Case comes last, as the library must first find [MASK] and the like.
        return normalizer.with_case_last()

    def compile(
        self, folds: Sequence[str], stop_list: StopList | None, grams: Sequence[Grams]
    ) -> Scans:
        return _PieceScanner(self, lowercase="case" in folds)

    def chunks(self, text: str) -> Iterator[str]:
        """Split a text where that does not change its pieces."""
        start = 0
        while len(text) - start > _CHUNK:
            end = self._next_word_end(text, start + _CHUNK)
            chunk = text[start:end]
            is_long = len(chunk) > 2 * _CHUNK
            yield _endless_word().sub(self._shortened, chunk) if is_long else chunk
            start = end
        yield text[start:]

    def _next_word_end(self, text: str, start: int) -> int:
        for found in _word_end().finditer(text, start):
            at = found.start()
            if not any(
                token in text[max(at - len(token) + 1, 0) : at + len(token) - 1]
                for token in self.special_tokens
            ):
                return at
        return len(text)

    def _shortened(self, match: re.Match[str]) -> str:
        """Cut out the middle of a word. Over 100 characters are [UNK], however many."""
        word = match[0]
        n_letters = sum(unicodedata.category(c)[0] != "M" for c in word[:400])
        if n_letters <= 100 or any(token in word for token in self.special_tokens):
            return word
        return word[:400] + word[-400:]

    def tokenizer(self, lowercase: bool) -> Any:
        library = import_extra("tokenizers", "wordpiece")
        if self.unk_token not in self.place_of:
            raise ValueError("The data is damaged: its pieces lack the unknown token.")
        # BERT's limit, which tokenizers 1.0 no longer has as its default.
        model = library.models.WordPiece(
            self.place_of, unk_token=self.unk_token, max_input_chars_per_word=100
        )
        tokenizer = library.Tokenizer(model)
        tokenizer.normalizer = library.normalizers.BertNormalizer(lowercase=lowercase)
        tokenizer.pre_tokenizer = library.pre_tokenizers.BertPreTokenizer()
        tokenizer.add_special_tokens(list(self.special_tokens))
        # From tokenizers 1.0 on, only the compiled form encodes.
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


@dataclass(frozen=True)
class _PieceScanner:
    cutter: WordPieceCutter
    lowercase: bool

    def scan(
        self,
        documents: Sequence[Content],
        table: TermTable,
        grow: bool,
        first_row: int,
        cache: WordCache | None,
    ) -> tuple[Ids, Offsets]:
        lengths = np.zeros(len(documents), np.int64)
        blocks = [np.empty(0, np.int32)]
        for rows, parts in self._groups(documents, first_row):
            places = self._places(parts)
            np.add.at(lengths, rows, list(map(len, places)))
            pieces = self.cutter.pieces.take(np.fromiter(chain(*places), np.int32))
            blocks.append(pieces.ids_in(table, grow))
        return np.concatenate(blocks), offsets_of(lengths)

    def _places(self, parts: list[_Part]) -> list[list[int]]:
        """Give the places in the vocabulary of each part's pieces."""
        encodings: Iterator[Any] = iter(())
        if chunks := [without_surrogates(p) for p in parts if isinstance(p, str)]:
            encode = self._tokenizer.encode_batch
            encodings = iter(encode(chunks, add_special_tokens=False))
        return [next(encodings).ids if isinstance(p, str) else [p] for p in parts]

    def _groups(
        self, documents: Sequence[Content], first_row: int
    ) -> Iterator[tuple[list[int], list[_Part]]]:
        """Give the parts for one call of the library, with the row of each."""
        rows, parts, size = [], [], 0
        for row, document in enumerate(documents):
            for part in self._parts(document, first_row + row):
                rows.append(row)
                parts.append(part)
                size += 8 + (len(part) if isinstance(part, str) else 0)
                if size >= 4 * _CHUNK:
                    yield rows, parts
                    rows, parts, size = [], [], 0
        if rows:
            yield rows, parts

    def _parts(self, document: Content, row: int) -> Iterator[_Part]:
        if isinstance(document, str):
            check_length(document, row)
            yield from self.cutter.chunks(document)
            return
        check_tokens(document, row)
        place_of = self.cutter.place_of
        for token in document:
            if token in place_of:
                yield place_of[token]
            else:
                yield from self._parts(token, row)

    @cached_property
    def _tokenizer(self) -> Any:
        """Made at first need, so lists of pieces need no tokenizers library."""
        return self.cutter.tokenizer(self.lowercase)

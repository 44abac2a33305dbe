"""BERT's WordPiece, by the tokenizers library, as a source of the token stream."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, Self

import numpy as np

from .._extras import import_extra
from .._files import read_text
from .._kernels.grams import WordCache
from .._kernels.stop_list import StopList
from .._kernels.term_table import TermTable
from .._typing import FilePath, Ids, Offsets
from .._validation import InvalidInputError
from .cut import Content, Cutter, Scans
from .grams import Grams
from .normalize import Normalizer
from .positions import offsets_of
from .read import check_length
from .terms import Terms

_SURROGATE = re.compile("[\ud800-\udfff]")
# The library takes hundreds of bytes for each character, and Ctrl-C waits for it. So
# it gets about this many characters at a time.
_CHUNK = 1 << 14
_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df"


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


def without_surrogates(text: str) -> str:
    """Drop what UTF-8, and so tokenizers, cannot hold. BERT drops broken text too."""
    return text if text.isascii() else _SURROGATE.sub("", text)


def _characters_in(*categories: str) -> str:
    """List those classed so in old and new Unicode: the library may use either."""
    tables = unicodedata, unicodedata.ucd_3_2_0
    return "".join(
        character
        for character in map(chr, range(0x10000))
        if all(table.category(character).startswith(categories) for table in tables)
    )


@cache
def _word_end() -> re.Pattern[str]:
    ends = "\t\n\r" + string.punctuation + _characters_in("P", "Z")
    return re.compile(f"[{re.escape(ends)}{_HAN}]")


@cache
def _endless_word() -> re.Pattern[str]:
    letter = rf"[^\W_{_HAN}\U00020000-\U0003ffff]"
    mark_or_picture = f"[{_characters_in('M')}\U0001f300-\U0001f64f]"
    return re.compile(f"(?:{letter}|{mark_or_picture}){{1000,}}+")


@dataclass(frozen=True, eq=False)
class WordPieceCutter(Cutter, kind="wordpiece_cutter"):
    """Cuts text into `pieces` as the BERT tokenizer in transformers does."""

    pieces: Terms
    unk_token: str
    # Recognised in the text as they are spelt.
    special_tokens: tuple[str, ...]

    fused_folds = ("case",)

    @classmethod
    def load(cls, pieces: Terms, unk_token: str, special: Iterable[str]) -> Self:
        import_extra("tokenizers", "wordpiece")
        return cls(pieces, unk_token, tuple(special))

    @property
    def keeps_token_lists(self) -> bool:
        return False

    def place_folds(self, normalizer: Normalizer) -> Normalizer:
        # Case comes last, as the library must first find [MASK] and the like.
        return normalizer.with_case_last()

    def compile(
        self, folds: Sequence[str], stop_list: StopList | None, grams: Sequence[Grams]
    ) -> Scans:
        return _PieceScanner(self, self._tokenizer(lowercase="case" in folds))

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

    def _tokenizer(self, lowercase: bool) -> Any:
        library = import_extra("tokenizers", "wordpiece")
        vocabulary = {piece: id_ for id_, piece in enumerate(self.pieces.strings())}
        if self.unk_token not in vocabulary:
            raise ValueError("The data is damaged: its pieces lack the unknown token.")
        # BERT's limit, which tokenizers 1.0 no longer has as its default.
        model = library.models.WordPiece(
            vocabulary, unk_token=self.unk_token, max_input_chars_per_word=100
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
    tokenizer: Any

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
        for rows, chunks in self._groups(documents, first_row):
            encodings = self.tokenizer.encode_batch(chunks, add_special_tokens=False)
            places = [encoding.ids for encoding in encodings]
            np.add.at(lengths, rows, list(map(len, places)))
            pieces = self.cutter.pieces.take(np.fromiter(chain(*places), np.int32))
            blocks.append(pieces.ids_in(table, grow))
        return np.concatenate(blocks), offsets_of(lengths)

    def _groups(
        self, documents: Sequence[Content], first_row: int
    ) -> Iterator[tuple[list[int], list[str]]]:
        """Give the chunks for one call of the library, with the row of each."""
        rows, chunks, size = [], [], 0
        for row, text in enumerate(documents):
            check_length(text, first_row + row)
            for chunk in self.cutter.chunks(text if isinstance(text, str) else ""):
                rows.append(row)
                chunks.append(without_surrogates(chunk))
                size += len(chunk) + 8
                if size >= 4 * _CHUNK:
                    yield rows, chunks
                    rows, chunks, size = [], [], 0
        if rows:
            yield rows, chunks

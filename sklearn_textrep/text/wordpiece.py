"""BERT's WordPiece, by the tokenizers library, as a source of the token stream."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from .._extras import import_extra
from .._kernels.term_table import TermTable
from .._typing import FilePath
from .analyzer import Analyzer, Batch, TokenStream
from .files import read_text
from .terms import NO_TERMS, Terms

_SURROGATE = re.compile("[\ud800-\udfff]")


def read_vocab_file(path: FilePath) -> dict[str, int]:
    """Read a BERT vocab.txt, in which a token's id is its line number from 0."""
    # Only ASCII blanks are stray: U+2028 is a token of the Chinese vocabulary.
    tokens = [line.strip(" \t") for line in read_text(path).rstrip(" \t\n").split("\n")]
    if tokens == [""]:
        raise ValueError(f"{path} is empty. It must have a token on each line.")
    if "" in tokens:
        raise ValueError(
            f"{path}, line {tokens.index('') + 1}: the line is blank. Ids are line "
            "numbers, so it is unclear whether it takes one. Remove it, or write a "
            "token such as [unused0] on it."
        )
    return {token: id_ for id_, token in enumerate(tokens)}


def without_surrogates(text: str) -> str:
    """Drop what UTF-8, and so tokenizers, cannot hold. BERT drops broken text too."""
    return text if text.isascii() else _SURROGATE.sub("", text)


@dataclass(frozen=True, eq=False)
class WordPieceAnalyzer(Analyzer, kind="wordpiece_analyzer"):
    """Cuts text into `pieces` as the BERT tokenizer in transformers does."""

    pieces: Terms = NO_TERMS
    unk_token: str = "[UNK]"
    # Recognised in the text as they are spelt.
    special_tokens: tuple[str, ...] = ()

    @classmethod
    def load(
        cls, steps: Analyzer, pieces: Iterable[str], unk_token: str, special: list[str]
    ) -> Self:
        """Take the reading and preprocessing from `steps`."""
        import_extra("tokenizers", "wordpiece")
        return cls(
            **steps.__getstate__(),
            pieces=Terms.from_strings(pieces),
            unk_token=unk_token,
            special_tokens=tuple(special),
        )

    def scan(self, batch: Batch, table: TermTable, grow: bool) -> TokenStream:
        """Give places in `pieces`, which is what `table` must hold."""
        texts = [
            without_surrogates(text) if isinstance(text, str) else ""
            for text in batch.documents
        ]
        encodings = self._encoder.encode_batch(texts, add_special_tokens=False)
        rows = [encoding.ids for encoding in encodings]
        offsets = np.cumsum([0, *map(len, rows)], dtype=np.int64)
        return TokenStream(np.fromiter(chain.from_iterable(rows), np.int32), offsets)

    def _batch_characters(self) -> int:
        return super()._batch_characters() // 16  # Ctrl-C waits for the library.

    def term_lists(self, batch: Batch) -> list[list[str]]:
        ids, offsets = self.scan(batch, self.pieces.table, grow=False)
        return [row.tolist() for row in np.split(self.pieces.names[ids], offsets[1:-1])]

    @cached_property
    def _lowercases_in_kernel(self) -> bool:
        return self.lowercase  # The library does it, once it has found [MASK].

    @cached_property
    def _encoder(self) -> Any:
        library = import_extra("tokenizers", "wordpiece")
        vocabulary = {piece: id_ for id_, piece in enumerate(self.pieces.strings())}
        if self.unk_token not in vocabulary:
            raise ValueError("The data is damaged: its pieces lack the unknown token.")
        model = library.models.WordPiece(vocabulary, unk_token=self.unk_token)
        tokenizer = library.Tokenizer(model)
        normalizer = library.normalizers.BertNormalizer(lowercase=self.lowercase)
        tokenizer.normalizer = normalizer
        tokenizer.pre_tokenizer = library.pre_tokenizers.BertPreTokenizer()
        tokenizer.add_special_tokens(list(self.special_tokens))
        # From tokenizers 1.0 on, only the compiled form encodes.
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

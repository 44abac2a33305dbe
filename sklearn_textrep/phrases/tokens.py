"""The tokens of a batch of documents, each with its place in the text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._core.typing import Array
from .._kernels.text.term_table import TermTable
from ..text.analyzer import Analyzer, Batch
from ..text.dictionary_cutter import DictionaryCutter
from ..text.positions import offsets_of
from ..text.terms import Terms
from ..words.scripts import HAN
from .words import HAS_HAN, LETTER_OR_DIGIT

_PUNCTUATION = ",.;:!?()[]\"'“”‘’…，。；：！？、（）《》"
# No part crosses a line end, as that also parts the documents of a batch.
_NOT_PROSE = re.compile(
    r"""(?=[\w.+-]) (?<![\w.+-]) (?:
        (?: (?i:www)\. | [\w.+-]++:// ) [!-~]*                     # A link
      | [\w.+-]+? \. (?: (?:com|org|net|edu|gov|cn|io|ly)[/?] | (?!js)[a-z]{2}/ ) [!-~]*
      | [\w.+-]++ @ [\w-]++ \. [\w.-]+                             # An email address
    )
    | \? \w++ = [!-~]*                                             # A link's query
    | </? [A-Za-z]\w*+ (?: [ ][^<>=\n]*+ = [^<>\n]*+ | [ ]?/? ) >  # An HTML tag
    | & (?: [a-z]{2,8} | \#\w++ ) ;                                # An HTML entity
    """,
    re.ASCII | re.VERBOSE,
)


class Tokens(NamedTuple):
    # The documents, with a line end after each.
    text: str
    # As in `Analysis.tokens`, with no punctuation. Links and HTML are stop words.
    rows: Array
    words: list[str]
    # Where each document starts in the text, and last the end.
    starts: Array


def tokens_of(analyzer: Analyzer, batch: Batch) -> Tokens:
    text, rows, words, starts = _analyzed(analyzer, batch)
    if not isinstance(analyzer.cutter, DictionaryCutter):
        words = _trim(rows, words)
    is_word = np.array([bool(LETTER_OR_DIGIT.search(word)) for word in words], bool)
    rows = rows[is_word[rows["id"]] & (rows["span"][:, 0] < rows["span"][:, 1])]
    is_barred = np.zeros(len(text), bool)
    for match in _NOT_PROSE.finditer(text):
        is_barred[match.start() : match.end()] = True
    rows["is_stop"] |= is_barred[rows["span"][:, 0]]
    return Tokens(text, rows, words, starts)


def _analyzed(analyzer: Analyzer, batch: Batch) -> Tokens:
    texts, parts, table, lengths = [], [], TermTable(), []
    analyzer, end = analyzer.for_text.with_grams(), 0
    for row, document, sizes in _pieces_of(analyzer, batch):
        needs_tags = not isinstance(document, str) or bool(HAS_HAN.search(document))
        analysis = analyzer.analyze(document, needs_tags, row)
        text, tokens = analysis.text, analysis.tokens
        if (tokens["span"] < 0).any():
            text, tokens["span"] = _written(analysis.token_strings())
        elif not isinstance(document, str):
            spelt = [text[start:stop] for start, stop in tokens["span"].tolist()]
            text, tokens["span"] = _written(spelt)
        tokens["span"] += end
        tokens["id"] = analysis.words.ids_in(table, grow=True)[tokens["id"]]
        texts.append(text + "\n")
        parts.append(tokens)
        lengths += sizes or [len(text)]
        end += len(text) + 1
    words, starts = Terms.from_table(table).strings(), offsets_of(np.array(lengths) + 1)
    return Tokens("".join(texts), np.concatenate(parts), words, starts)


def _pieces_of(
    analyzer: Analyzer, batch: Batch
) -> Iterator[tuple[int, Any, list[int] | None]]:
    """Give (row, content, the lengths of the documents in it if they are several).

    A dictionary cuts lines one by one, so plain texts are analyzed as one, for speed.
    The last is left apart: only it can be so long that the whole would be too long.
    """
    short: Any = batch.documents[:-1]
    rows = list(enumerate(batch.documents, batch.first_row))
    is_plain = analyzer.takes_plain_text and all(type(d) is str for d in short)
    if short and is_plain and isinstance(analyzer.cutter, DictionaryCutter):
        yield batch.first_row, "\n".join(short), list(map(len, short))
        rows = rows[-1:]
    yield from ((row, document, None) for row, document in rows)


def _written(tokens: list[str]) -> tuple[str, Array]:
    """Give a text for tokens that have none, and their spans in it."""
    parts, spans, end = [], [], 0
    for last, token in pairwise(["", *tokens]):
        is_chinese = re.fullmatch(f"[{HAN}][{HAN}]", last[-1:] + token[:1])
        parts.append(token if is_chinese else f" {token}")
        end += len(parts[-1])
        spans.append((end - len(token), end))
    return "".join(parts), np.array(spans, int).reshape(-1, 2)


def _trim(rows: Array, words: list[str]) -> list[str]:
    """Take out of the spans the punctuation that a cut at spaces leaves on words."""
    bare = [word.strip(_PUNCTUATION) or word for word in words]
    moves = [
        (start := word.find(part), start + len(part) - len(word))
        for word, part in zip(words, bare, strict=True)
    ]
    rows["span"] += np.array(moves, np.int32).reshape(-1, 2)[rows["id"]]
    return bare

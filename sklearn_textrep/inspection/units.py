"""The content words of a batch of documents, of which key phrases are made."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from .._kernels.term_table import TermTable
from .._typing import Array
from ..text.analyzer import Analyzer, Batch
from ..text.dictionary_cutter import DictionaryCutter
from ..text.positions import offsets_of
from ..text.terms import Terms
from ..words.function_words import FUNCTION_TAGS, FUNCTION_WORDS, NEGATIONS
from ..words.jieba_data import FIRST_HAN, LAST_HAN
from ..words.scripts import SIMPLIFY, simplifier
from ..words.stop_words import ACRONYMS
from ..words.word_files import HAN

_NUMBER = re.compile(r"[-+]?\d[\d.,:/-]*%?")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_PLURAL = re.compile(r"(?:(?<=[a-z]{2}[^\Wsui])(?<!^new)s|(?<=ss|.x)es|(?<=[cs]h)es?)$")
_HYPHENS, _SPACES = (list(map(ord, each)) for each in ("-‐‑", " \xa0"))
_LISTS = {
    "function": FUNCTION_WORDS,
    "negation": NEGATIONS,
    "acronym": ACRONYMS,
    "link": {"of"},
}
_LISTED = {name: Terms.from_strings(words) for name, words in _LISTS.items()}


class Units(NamedTuple):
    """A unit is a word, or several that hyphens join. Arrays have an entry for each."""

    # The documents, one after another.
    text: str
    spans: Array
    document: Array
    # The number of tokens before it in its document.
    position: Array
    # Whether punctuation or a word that is left out comes before it.
    starts_chunk: Array
    can_start: Array
    can_end: Array
    is_han: Array
    # Whether it ends as "handcuffed" or "heavily" does.
    is_inflected: Array
    # Its first token's id in `words`.
    word: Array
    words: Terms
    # The units with no case, plural or script, and where each starts in that.
    folded: str
    bounds: Array
    # A hash of each document, to tell copies by.
    hashes: list[int]

    def spelt(self, start: int, end: int) -> str:
        return self.text[self.spans[start, 0] : self.spans[end - 1, 1]]


class _Tokens(NamedTuple):
    text: str
    rows: Array
    words: Terms
    # Where each document starts in the text, and last the end.
    starts: Array


class _Words(NamedTuple):
    """What is known of each distinct word. Most are Chinese, and need no Python."""

    # In lower case and in Simplified characters.
    plain: Terms
    is_han: Array
    is_number: Array
    is_mark: Array
    is_inflected: Array
    # What it is in `Units.folded`.
    keys: Array

    @classmethod
    def of(cls, words: Terms) -> Self:
        listed = "\0".join(word.replace("\0", " ") for word in words.strings())
        listed = listed if listed.isascii() else simplifier(SIMPLIFY)(listed)
        keys = np.array(listed.split("\0")[: len(words)], object)
        plain = Terms.from_strings(listed.lower().split("\0")[: len(words)])
        characters = code_points(listed)
        owners = np.cumsum(characters == 0)[
            (characters >= FIRST_HAN) & (characters <= LAST_HAN)
        ]
        is_han = np.bincount(owners, minlength=len(words)) > 0
        flags, others = np.zeros((3, len(words)), bool), keys[~is_han].tolist()
        flags[:, ~is_han] = [
            [bool(_NUMBER.fullmatch(word)) for word in others],
            [not _LETTER_OR_DIGIT.search(word) for word in others],
            [len(word) > 6 and word.endswith(("ed", "ly")) for word in others],
        ]
        # The spaces keep "art" from being a part of "start".
        keys[~is_han] = [f" {_singular(word)} " for word in others]
        return cls._make([plain, is_han, *flags, keys])


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ie")):
        return word[: word.rindex("i")] + "y"
    return _PLURAL.sub("", word) if word.endswith(("s", "he")) else word


def units_of(analyzer: Analyzer, batch: Batch, keep_numbers: bool) -> Units:
    text, tokens, vocabulary, starts = _tokens_of(analyzer, batch)
    words = _Words.of(vocabulary)
    tokens = tokens.compress(~words.is_mark[tokens["id"]])
    ids, spans = tokens["id"].astype(int), tokens["span"].astype(int)
    is_han, is_number = words.is_han[ids], words.is_number[ids]

    def among(wanted: Terms) -> Array:
        if not len(wanted):
            return np.zeros(len(ids), bool)
        return words.plain.ids_in(wanted.table).take(ids) >= 0

    characters = code_points(text + "\n")
    is_capital = (characters >= ord("A")) & (characters <= ord("Z"))
    is_function = among(_LISTED["function"])
    is_barred = tokens["is_stop"] & ~is_function
    is_function &= ~(among(_LISTED["acronym"]) & is_capital[spans[:, 1] - 1])
    if isinstance(cutter := analyzer.cutter, DictionaryCutter):
        if is_han.any() and cutter.keep_tags is None:
            tags = [*cutter.tagger.names, "none"]  # A list's tokens have no tags.
            by_tag = np.array([t[0] in FUNCTION_TAGS and t != "eng" for t in tags])
            is_function |= is_han & by_tag[tokens["tag"]]
        is_users = among(Terms.from_strings({w.lower() for w, _ in cutter.user_words}))
        is_function &= ~is_users
        is_barred |= tokens["is_stop"] & is_users
    is_content = ~is_function & (keep_numbers | ~is_number)

    is_joined, is_next = _gaps(characters, spans, is_han)
    first = np.flatnonzero(~is_joined)
    last = np.append(first, len(ids))[1:] - 1
    spans = np.c_[spans[first, 0], spans[last, 1]]
    is_next, starts_upper = is_next[first], is_capital[spans[:, 0]]
    is_content = np.logical_or.reduceat(is_content, first)
    is_content &= ~np.logical_or.reduceat(is_barred, first)
    is_negation = (among(_LISTED["negation"]) & ~is_barred)[first] & (first == last)
    is_content &= ~is_negation
    # "of" stays between capitals, as in "Bank of England".
    is_name = is_content & starts_upper
    is_link = among(_LISTED["link"])[first] & is_next & np.roll(is_name & is_next, -1)
    is_link &= np.roll(is_name, 1)
    is_kept = is_content | is_link | is_negation
    starts_chunk = ~(is_next & np.roll(is_kept, 1)) | is_negation

    is_used = np.repeat(is_kept, last - first + 1)
    ends = offsets_of(np.fromiter(map(len, words.keys), int)[ids] * is_used)
    document = np.searchsorted(starts, spans[:, 0], "right") - 1
    position = np.arange(len(first)) - np.searchsorted(document, document)
    columns = spans, document, position, starts_chunk, ~is_link, is_content
    return Units._make(
        [
            text,
            *(column[is_kept] for column in columns),
            is_han[first[is_kept]],
            words.is_inflected[ids[last[is_kept]]],
            ids[first[is_kept]],
            words.plain,
            "".join(words.keys[ids[is_used]].tolist()),
            np.append(ends[first[is_kept]], ends[-1]),
            [hash(text[a : b - 1]) for a, b in pairwise(starts.tolist())],
        ]
    )


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _gaps(characters: Array, spans: Array, is_han: Array) -> tuple[Array, Array]:
    """Tell whether each token is joined to the last, and whether it is next to it.

    The last stop of "U.S." is taken into its span.
    """
    last_end, last_is_han = np.roll(spans[:, 1], 1), np.roll(is_han, 1)
    is_letter, has_stop = np.diff(spans)[:, 0] == 1, characters[spans[:, 1]] == ord(".")
    is_close = (spans[:, 0] == last_end + 1) & ~is_han & ~last_is_han
    is_initial = is_close & is_letter & np.roll(is_letter & has_stop, 1)
    is_joined = is_initial | is_close & np.isin(characters[last_end], _HYPHENS)
    spans[:, 1] += is_initial & has_stop
    last_end = np.roll(spans[:, 1], 1)
    is_space = np.isin(characters[last_end], _SPACES) & ~(is_han & last_is_han)
    return is_joined, spans[:, 0] == last_end + is_space


def _tokens_of(analyzer: Analyzer, batch: Batch) -> _Tokens:
    texts, parts, table, lengths = [], [], TermTable(), []
    analyzer, end = analyzer.for_text.with_grams(), 0
    for row, document, sizes in _pieces_of(analyzer, batch):
        has_han = not (isinstance(document, str) and not re.search(HAN, document))
        analysis = analyzer.analyze(document, has_han, row)
        text, tokens = analysis.text, analysis.tokens
        if not isinstance(document, str) or (tokens["span"] < 0).any():
            text, tokens["span"] = _written(analysis.token_strings())
            sizes = None
        tokens["span"] += end
        tokens["id"] = analysis.words.ids_in(table, grow=True)[tokens["id"]]
        texts.append(text)
        parts.append(tokens)
        lengths += sizes or [len(text)]
        end += len(text) + 1
    starts = offsets_of(np.array(lengths) + 1)
    return _Tokens(
        "\n".join(texts), np.concatenate(parts), Terms.from_table(table), starts
    )


def _pieces_of(
    analyzer: Analyzer, batch: Batch
) -> Iterator[tuple[int, Any, list[int] | None]]:
    """A dictionary cuts lines one by one, so plain texts can be analyzed as one."""
    documents: Any = batch.documents
    is_plain = analyzer.takes_plain_text and all(type(d) is str for d in documents)
    if is_plain and isinstance(analyzer.cutter, DictionaryCutter):
        yield batch.first_row, "\n".join(documents), list(map(len, documents))
    else:
        yield from ((row, d, None) for row, d in enumerate(documents, batch.first_row))


def _written(tokens: list[str]) -> tuple[str, Array]:
    """Give a text for tokens that have none, and their spans in it."""
    spaces = [
        " " * (not re.fullmatch(f"{HAN}{HAN}", a[-1:] + b[:1]))
        for a, b in zip(["", *tokens], tokens, strict=False)
    ]
    parts = list(map(str.__add__, spaces, tokens))
    ends = offsets_of(np.array(list(map(len, parts)), int))[1:]
    return "".join(parts), np.c_[ends - np.array(list(map(len, tokens)), int), ends]

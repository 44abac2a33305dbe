"""The content words of a batch of documents, of which key phrases are made."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from .._core.typing import Array
from .._kernels.text.term_table import TermTable
from ..text.analyzer import Analyzer, Batch
from ..text.dictionary_cutter import DictionaryCutter
from ..text.offsets import code_points
from ..text.positions import offsets_of, ranges
from ..text.terms import Terms
from ..words.function_words import DEGREES, FUNCTION_TAGS, FUNCTION_WORDS, NEGATIONS
from ..words.jieba_data import FIRST_HAN, LAST_HAN
from ..words.scripts import HAN, SIMPLIFY, simplifier
from ..words.stop_words import ACRONYMS

NUMBER = re.compile(r"[-+]?\d[\d.,:/-]*%?")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")
# Removed so that a plural equals its singular: virus and viruses both give viru.
_ENDING = re.compile(
    r"(?<=\w\w\w)(?:(?<=[ui])s(?:es?)?|(?<=ss|.x)es|(?<=[cs]h|.o)es?|(?<!s)(?<!^new)s)$"
)
_HYPHENS, _SPACES, _APOSTROPHES = "-‐‑－", " \xa0", "'’"
_PUNCTUATION = ",.;:!?()[]\"'“”‘’…，。；：！？、（）《》"
_LISTS = {
    "function": FUNCTION_WORDS,
    "negation": NEGATIONS,
    "acronym": ACRONYMS,
    "link": {"of"},
    "degree": DEGREES,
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
    # The units joined, in lower case, singular and Simplified, and where each starts.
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
    # Each word's spelling in `Units.folded`: all as singulars, then all unchanged.
    keys: Array

    @classmethod
    def of(cls, words: Terms) -> Self:
        listed, lowered = _plain(words.strings())
        keys = np.array(listed.split("\0")[: len(words)], object)
        plain = Terms.from_strings(lowered)
        characters = code_points(listed)
        owners = np.cumsum(characters == 0)[
            (characters >= FIRST_HAN) & (characters <= LAST_HAN)
        ]
        is_han = np.bincount(owners, minlength=len(words)) > 0
        flags, others = np.zeros((3, len(words)), bool), keys[~is_han].tolist()
        flags[:, ~is_han] = [
            [bool(NUMBER.fullmatch(word)) for word in others],
            [not LETTER_OR_DIGIT.search(word) for word in others],
            [len(word) > 6 and word.endswith(("ed", "ly")) for word in others],
        ]
        # The spaces keep "art" from being a part of "start".
        keys = np.tile(keys, 2)
        keys[np.tile(~is_han, 2)] = [
            f" {word} " for word in [*map(_singular, others), *others]
        ]
        return cls._make([plain, is_han, *flags, keys])


def _plain(words: list[str]) -> tuple[str, list[str]]:
    """Give the words in Simplified characters: joined, and each in lower case."""
    listed = "\0".join([word.replace("\0", " ") for word in words])
    listed = listed if listed.isascii() else simplifier(SIMPLIFY)(listed)
    return listed, listed.lower().replace("’", "'").split("\0")[: len(words)]


def _trim(tokens: Array, words: Terms) -> Terms:
    """Take out of the spans the punctuation that a cut at spaces leaves on words."""
    given = words.strings()
    bare = [word.strip(_PUNCTUATION) or word for word in given]
    moves = [
        (start := word.find(part), start + len(part) - len(word))
        for word, part in zip(given, bare, strict=True)
    ]
    tokens["span"] += np.array(moves, np.int32).reshape(-1, 2)[tokens["id"]]
    return Terms.from_strings(bare)


def _is_any(characters: Array, wanted: str) -> Array:
    return np.asarray((characters == code_points(wanted)[:, None]).any(axis=0))


def _is_capital(characters: Array) -> Array:
    return _capitals().take(characters, mode="clip")


@cache
def _capitals() -> Array:
    return np.array([chr(code).isupper() for code in range(0x10000)])


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ie")):
        return word[: word.rindex("i")] + "y"
    return _ENDING.sub("", word) if word.endswith(("s", "se", "he", "oe")) else word


def units_of(analyzer: Analyzer, batch: Batch, keep_numbers: bool) -> Units:
    text, tokens, vocabulary, starts = _tokens_of(analyzer, batch)
    has_dictionary = isinstance(analyzer.cutter, DictionaryCutter)
    if not has_dictionary:
        vocabulary = _trim(tokens, vocabulary)
    words = _Words.of(vocabulary)
    tokens = tokens.compress(~words.is_mark[tokens["id"]])
    ids, spans = tokens["id"].astype(int), tokens["span"].astype(int)
    is_han, is_number = words.is_han[ids], words.is_number[ids]

    def among(wanted: Terms) -> Array:
        if not len(wanted):
            return np.zeros(len(ids), bool)
        return words.plain.ids_in(wanted.table).take(ids) >= 0

    characters = code_points(text + "\n\n\n")
    ends_upper = _is_capital(characters[spans[:, 1] - 1])
    is_function = among(_LISTED["function"])
    is_function &= ~(among(_LISTED["acronym"]) & ends_upper)
    is_function |= is_number & (not keep_numbers)
    if isinstance(cutter := analyzer.cutter, DictionaryCutter):
        if is_han.any() and cutter.keep_tags is None:
            tags = [*cutter.tagger.names, "none"]  # A list's tokens have no tags.
            by_tag = np.array([t[0] in FUNCTION_TAGS and t != "eng" for t in tags])
            is_function |= is_han & by_tag[tokens["tag"]]
        if own := [word for word, frequency in cutter.user_words if frequency != 0]:
            is_function &= ~among(Terms.from_strings(set(_plain(own)[1])))
    is_barred = tokens["is_stop"] & ~among(_LISTED["link"])
    is_content = ~is_function

    is_joined, is_next = _gaps(characters, spans, is_han, has_dictionary)
    # AIDS is no plural.
    keys = ids + len(vocabulary) * (ends_upper & (np.diff(spans)[:, 0] < 5))
    first = np.flatnonzero(~is_joined)
    last = np.append(first, len(ids))[1:] - 1
    spans = np.c_[spans[first, 0], spans[last, 1]]
    is_next, starts_upper = is_next[first], _is_capital(characters[spans[:, 0]])
    is_content, is_barred = (
        np.diff(offsets_of(flags)[np.append(first, len(ids))]) > 0
        for flags in (is_content, is_barred)
    )
    is_content &= ~is_barred
    is_negation = among(_LISTED["negation"])[first] & ~is_barred & (first == last)
    is_content &= ~is_negation
    # "of" stays between capitals, as in "Bank of England".
    is_name = is_content & starts_upper
    is_link = among(_LISTED["link"])[first] & is_next & np.roll(is_name & is_next, -1)
    is_link &= np.roll(is_name, 1)
    # So does a word of degree after a negation, as in "not very clean".
    is_degree = among(_LISTED["degree"])[first] & ~is_barred & (first == last)
    is_degree &= is_next & np.roll(is_negation, 1)
    is_link |= is_degree
    is_content &= ~is_degree
    is_kept = is_content | is_link | is_negation
    starts_chunk = ~(is_next & np.roll(is_kept, 1)) | is_negation

    kept, limits = np.flatnonzero(is_kept), np.searchsorted(spans[:, 0], starts)
    document = np.repeat(np.arange(len(starts) - 1), np.diff(limits))[kept]
    first, last = first[kept], last[kept]
    keys = keys[ranges(first, last - first + 1)]
    ends = offsets_of(np.fromiter(map(len, words.keys), int)[keys])
    return Units(
        text=text,
        spans=spans.take(kept, axis=0),
        document=document,
        position=kept - limits[document],
        starts_chunk=starts_chunk[kept],
        can_start=~is_link[kept],
        can_end=is_content[kept],
        is_han=is_han[first],
        is_inflected=words.is_inflected[ids[last]],
        word=ids[first],
        words=words.plain,
        folded="".join(words.keys[keys].tolist()),
        bounds=ends[offsets_of(last - first + 1)],
        hashes=[hash(text[a : b - 1]) for a, b in pairwise(starts.tolist())],
    )


def _gaps(
    characters: Array, spans: Array, is_han: Array, spaces_part_chinese: bool
) -> tuple[Array, Array]:
    """Tell whether each token is joined to the last, and whether it is next to it.

    The last stop of "U.S." is taken into its span.
    """
    start, last_end = spans[:, 0], np.roll(spans[:, 1], 1)
    last_is_han, gap = np.roll(is_han, 1), characters[last_end]
    is_letter = np.diff(spans)[:, 0] == 1
    is_close = (start == last_end + 1) & ~is_han & ~last_is_han
    is_dotted = is_close & (gap == ord("."))
    is_initial = is_dotted & is_letter & np.roll(is_letter, 1)
    is_dotted &= ~_is_capital(characters[start])  # As in Node.js.
    is_joined = is_initial | is_dotted | is_close & _is_any(gap, _HYPHENS)
    spans[:, 1] += is_initial & (characters[spans[:, 1]] == ord("."))
    last_end = np.roll(spans[:, 1], 1)
    is_possessive = _is_any(characters[last_end], _APOSTROPHES)
    last_end += 2 * (is_possessive & (characters[last_end + 1] == ord("s")))
    is_space = _is_any(characters[last_end], _SPACES)
    is_space &= ~(is_han & last_is_han & spaces_part_chinese)
    return is_joined, start == last_end + is_space


def _tokens_of(analyzer: Analyzer, batch: Batch) -> _Tokens:
    texts, parts, table, lengths = [], [], TermTable(), []
    analyzer, end = analyzer.for_text.with_grams(), 0
    for row, document, sizes in _pieces_of(analyzer, batch):
        analysis = analyzer.analyze(document, _may_have_han(document), row)
        text, tokens = analysis.text, analysis.tokens
        if (tokens["span"] < 0).any():
            (text, tokens["span"]), sizes = _written(analysis.token_strings()), None
        elif not isinstance(document, str):
            spelt = [text[start:stop] for start, stop in tokens["span"].tolist()]
            text, tokens["span"] = _written(spelt)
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


def _may_have_han(document: Any) -> bool:
    if not isinstance(document, str):
        return True
    return not document.isascii() and re.search(f"[{HAN}]", document) is not None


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
        " " * (not re.fullmatch(f"[{HAN}][{HAN}]", a[-1:] + b[:1]))
        for a, b in zip(["", *tokens], tokens, strict=False)
    ]
    parts = list(map(str.__add__, spaces, tokens))
    ends = offsets_of(np.array(list(map(len, parts)), int))[1:]
    return "".join(parts), np.c_[ends - np.array(list(map(len, tokens)), int), ends]

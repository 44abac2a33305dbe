"""The key phrases of documents: from tokens to units, candidates and the best."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from .._core.caching import cached_property
from .._core.records import Record
from .._core.typing import Array, Documents
from .._kernels.phrases.chunks import Unit, Word, units_of
from .._kernels.phrases.scores import Phrase, best, code_of, phrases_of, score
from ..text.analyzer import Analyzer, Batch
from ..text.dictionary_cutter import DictionaryCutter
from ..text.stream import Stream
from ..text.terms import Terms
from ..words.scripts import SIMPLIFY, simplifier
from .idf_tables import IdfTable, table_of
from .keyword_model import Keywords
from .tokens import Tokens, tokens_of
from .words import HAS_HAN, describe


@dataclass(frozen=True, eq=False)
class PhraseCounts(Record, kind="phrase_corpus"):
    """The phrases that are in two documents or more."""

    n_documents: int
    # In order.
    codes: Array
    frequencies: Array

    @cached_property
    def frequency_of(self) -> dict[int, int]:
        return dict(zip(self.codes.tolist(), self.frequencies.tolist(), strict=True))


class Candidates(NamedTuple):
    """One document's text, its units and the phrases that they make."""

    text: str
    units: list[Unit]
    phrases: list[Phrase]


@dataclass(frozen=True, eq=False)
class PhraseModel(Record, kind="phrase_model"):
    analyzer: Analyzer
    # The fewest words and the most units.
    lengths: tuple[int, int]
    min_length: int
    keep_numbers: bool
    # Read from a file, or else the checksum of jieba's table.
    idf: IdfTable | str
    corpus: PhraseCounts | None = None

    def stream(self, X: Documents, estimator: object, fits: bool = False) -> Stream:
        return Stream.of(self.analyzer, X, estimator, fits, prepares=False)

    def learn(self, stream: Stream) -> Self:
        # Words are counted too, whatever the lengths.
        model = replace(self, lengths=(1, self.lengths[1]), min_length=1)

        def codes_of(batch: Batch) -> tuple[int, Array]:
            found = model.candidates(batch)
            codes = (code_of(phrase.key) for each in found for phrase in each.phrases)
            return len(batch.documents), np.fromiter(codes, np.uint64)

        if not (batches := list(stream.map(codes_of))):
            return self
        sizes, parts = zip(*batches, strict=True)
        codes, counts = np.unique(np.concatenate(parts), return_counts=True)
        corpus = PhraseCounts(sum(sizes), codes[counts > 1], counts[counts > 1])
        return replace(self, corpus=corpus)

    def extract(self, batch: Batch, top_k: int | None) -> list[Keywords]:
        result = []
        for text, units, phrases in self.candidates(batch, weighs=True):
            score(phrases, units, self.corpus)
            result.append(best(phrases, text, top_k))
        return result

    def candidates(self, batch: Batch, weighs: bool = False) -> Iterator[Candidates]:
        """Only what `weighs` the words needs their rarity, and so the IDF table."""
        tokens = tokens_of(self.analyzer, batch)
        words, spans = self._words(tokens, weighs), tokens.rows["span"]
        has_dictionary = isinstance(self.analyzer.cutter, DictionaryCutter)
        # Each document's first token. Spans then count from their document's start.
        firsts = np.searchsorted(spans[:, 0], tokens.starts)
        spans = spans - tokens.starts[:-1].repeat(np.diff(firsts))[:, None]
        spans = spans.astype(np.int32)
        for (start, end), (first, last) in zip(
            pairwise(tokens.starts.tolist()), pairwise(firsts.tolist()), strict=True
        ):
            text = tokens.text[start:end]
            units = units_of(text, words[first:last], spans[first:last], has_dictionary)
            phrases = phrases_of(units, *self.lengths, self.min_length)
            yield Candidates(text, units, phrases)

    def _words(self, tokens: Tokens, weighs: bool) -> list[Word]:
        """Give each token's `Word`. Tokens that are alike share one."""
        spellings, rows = _simplified(tokens.words), tokens.rows
        rarities = self._rarities(spellings) if weighs else [1.0] * len(spellings)
        tags, own, cutter = {}, set(), self.analyzer.cutter
        if isinstance(cutter, DictionaryCutter):
            own = {word.lower() for word, count in cutter.user_words if count != 0}
            own = {word.replace("’", "'") for word in _simplified(list(own))}
            if cutter.keep_tags is None and HAS_HAN.search(tokens.text):
                tags = dict(enumerate(cutter.tagger.names))
        # One number for each kind of token. A token with no tag has -1.
        fields = rows["id"], rows["tag"] + 1, rows["is_stop"]
        kinds = np.ravel_multi_index(fields, (len(spellings) + 1, 1 << 20, 2))
        _, firsts, kind_of = np.unique(kinds, return_index=True, return_inverse=True)
        settings = own, self.keep_numbers
        words = [
            describe(spellings[i], tags.get(tag, ""), is_stop, rarities[i], *settings)
            for i, tag, is_stop in rows[["id", "tag", "is_stop"]][firsts].tolist()
        ]
        return list(map(words.__getitem__, kind_of.tolist()))

    def _rarities(self, words: list[str]) -> list[float]:
        """About 1 for a rare word. jieba's table has no English, where rare is long."""
        rarities = np.minimum([len(word) / 12 for word in words], 1)
        has_file = not isinstance(self.idf, str)
        listed = [i for i, word in enumerate(words) if has_file or HAS_HAN.search(word)]
        if listed:
            table = table_of(self.idf, self.analyzer)
            terms = Terms.from_strings(words[i].lower() for i in listed)
            rarities[listed] = table.look_up(terms, False) / (table.values[-1] or 1)
        return list(rarities.tolist())


def _simplified(words: list[str]) -> list[str]:
    joined = "\0".join([word.replace("\0", " ") for word in words])
    joined = joined if joined.isascii() else simplifier(SIMPLIFY)(joined)
    return joined.split("\0")[: len(words)]

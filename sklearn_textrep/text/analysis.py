"""One document's tokens and terms, each with its place in the text."""

from typing import NamedTuple

import numpy as np

from .._core.typing import Array, Ids
from .offsets import NOWHERE
from .positions import ranges
from .terms import Terms


class Analysis(NamedTuple):
    """What `Analyzer.analyze` gives. A span is (start, end), or (-1, -1) for none."""

    # The text as it was given. A list of tokens counts as joined by spaces.
    text: str
    # A row for each token: id (in `words`), span, tag, is_stop and follows_break.
    tokens: Array
    words: Terms
    # A row for each term of `scan`: id (in `vocabulary`), span, its first and last
    # token, and whether it is_piece of tokens.
    terms: Array
    vocabulary: Terms

    def token_strings(self) -> list[str]:
        return list(map(self.words.strings().__getitem__, self.tokens["id"].tolist()))

    def term_strings(self) -> list[str]:
        strings = self.vocabulary.strings()
        return list(map(strings.__getitem__, self.terms["id"].tolist()))

    def ids_in(self, vocabulary: Terms) -> Ids:
        """Give each term's id in another vocabulary, or -1."""
        return self.vocabulary.ids_in(vocabulary.table).take(self.terms["id"])

    def pieces(self, is_wanted: Array) -> tuple[Array, Array]:
        """Give what the wanted terms cover of each token: the terms, and the spans.

        So a piece is never white space, nor a stop word that an n-gram bridges.
        """
        wanted = np.flatnonzero(is_wanted & (self.terms["first"] != NOWHERE))
        ends = self.terms["first"][wanted], self.terms["last"][wanted]
        n_tokens = abs(ends[1] - ends[0]) + 1
        terms, tokens = np.repeat(wanted, n_tokens), ranges(np.minimum(*ends), n_tokens)
        spans, bounds = self.tokens["span"][tokens], self.terms["span"][terms]
        spans = np.where(bounds < 0, spans, spans.clip(bounds[:, :1], bounds[:, 1:]))
        is_piece = (spans[:, 0] < spans[:, 1]) & ~self.tokens["is_stop"][tokens]
        # Of a term with no place, only whole tokens can be told.
        is_piece &= (bounds[:, 0] >= 0) | ~self.terms["is_piece"][terms]
        return terms[is_piece], spans[is_piece]

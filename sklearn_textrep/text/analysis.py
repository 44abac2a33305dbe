"""One document's tokens and terms, each with its place in the text."""

from typing import NamedTuple

import numpy as np

from .._typing import Array, Ids
from .offsets import NOWHERE
from .positions import ranges
from .terms import Terms


class Analysis(NamedTuple):
    """What `Analyzer.analyze` gives. A span is (start, end), or (-1, -1) for none."""

    # The text as it was given. A list of tokens counts as joined by spaces.
    text: str
    # A row for each token, with the fields id (in `words`), tag, is_stop and
    # follows_break.
    tokens: Array
    token_spans: Array
    words: Terms
    # A row for each term that `scan` gives, with the fields id (in `vocabulary`), and
    # first and last (in `tokens`).
    terms: Array
    term_spans: Array
    vocabulary: Terms

    def token_strings(self) -> list[str]:
        strings: list[str] = self.words.names[self.tokens["id"]].tolist()
        return strings

    def term_strings(self) -> list[str]:
        strings: list[str] = self.vocabulary.names[self.terms["id"]].tolist()
        return strings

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
        spans, bounds = self.token_spans[tokens], self.term_spans[terms]
        spans = np.where(bounds < 0, spans, spans.clip(bounds[:, :1], bounds[:, 1:]))
        is_piece = (spans[:, 0] < spans[:, 1]) & ~self.tokens["is_stop"][tokens]
        return terms[is_piece], spans[is_piece]


def spans_of_terms(terms: Array, tokens: Array, token_spans: Array) -> Array:
    """Place the kernel's terms. A token that has changed its length counts whole."""
    if not len(tokens):
        return np.empty((0, 2), int)
    starts, ends = token_spans.T
    is_exact = ends - starts == tokens["length"]
    first, last = terms["first"], terms["last"]
    spans = np.column_stack(
        [
            starts[first] + terms["head"] * is_exact[first],
            ends[last] - terms["tail"] * is_exact[last],
        ]
    )
    spans[(first == NOWHERE) | (starts[first] < 0) | (ends[last] < 0)] = NOWHERE
    return spans

"""A Scanner's steps once more, with a note of where each token and term comes from."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from ..words.characters cimport Text, View
from .grams cimport CHARACTERS, PHRASES, WORDS, Family, GramWriter
from .scanner cimport TEXT, Document, Scanner
from ..core.support cimport Buffer, Span, filled
from ..words.tagger cimport Tagger
from .term_table cimport TermTable
from .tokens cimport Tokens

import numpy as np

cdef enum:
    NONE = -1

cdef struct Token:
    int32_t id
    # In the folded text, or NONE.
    int32_t start
    int32_t end
    int32_t tag
    uint8_t is_stop
    uint8_t follows_break

cdef struct Term:
    int32_t id
    int32_t start
    int32_t end
    # Its tokens, or NONE if it is only padding.
    int32_t first
    int32_t last
    uint8_t is_piece  # Whether it is of a family that looks within tokens.

# A byte of the tokens' text: its token, and the span of its character.
cdef struct Owner:
    int32_t token
    int32_t start
    int32_t end

PLACED = [("id", "i4"), ("span", "i4", (2,))]
TOKEN = np.dtype(
    [*PLACED, ("tag", "i4"), ("is_stop", "?"), ("follows_break", "?")], align=True
)
TERM = np.dtype(
    [*PLACED, ("first", "i4"), ("last", "i4"), ("is_piece", "?")], align=True
)


def trace(
    Scanner scanner not None, document, const int64_t[:, ::1] spans,
    TermTable words not None, TermTable table not None, Tagger tagger,
):
    """Give (tokens, terms, whether the kernel's folds may have moved characters).

    A document that is a list comes with its tokens' `spans`. The ids are in `words`
    and in `table`, which grow. The terms are those that `scan` gives.
    """
    cdef Buffer[View] views
    cdef Buffer[Document] parts
    cdef Tracer tracer = Tracer(scanner, words, GramWriter(table, True, None), tagger)
    cdef Py_ssize_t i
    _kept_alive = scanner.take_views([document], 0, views, parts)
    for i in range(0 if spans is None else spans.shape[0]):
        tracer.cuts.push(Span(spans[i, 0], spans[i, 1]))
    with nogil:
        tracer.read(parts.data[0], views.data)
        tracer.write_terms()
    return (
        filled(np.empty(tracer.tokens.size, TOKEN), tracer.tokens.data),
        filled(np.empty(tracer.terms.size, TERM), tracer.terms.data),
        tracer.is_respelt,
    )


@cython.final
cdef class Tracer:
    cdef Scanner scanner
    cdef TermTable words
    cdef GramWriter writer
    cdef Tagger tagger
    cdef Text text
    cdef Buffer[Token] tokens
    cdef Buffer[Term] terms
    cdef bint is_respelt
    # The tokens' places in the folded text and in their own, and which are kept.
    cdef Buffer[Span] cuts, spans
    cdef Buffer[int32_t] ids, kept
    cdef Buffer[Owner] owners

    def __cinit__(self, Scanner scanner, words, GramWriter writer, Tagger tagger):
        self.scanner, self.words, self.writer = scanner, words, writer
        self.tagger = tagger if scanner.cutter.tagger is None else scanner.cutter.tagger
        self.text, writer.traces = Text(), True

    cdef int read(self, Document document, const View* views) except -1 nogil:
        """Fill the writer's tokens as `scan` does, and note each one."""
        if document.form == TEXT:
            self.cut(views[document.first], self.writer.tokens)
        else:
            self.scanner.read(document, views, self.text, self.writer.tokens)
        self.note_tokens(self.writer.tokens)
        if self.scanner.stop_list is not None:
            self.scanner.stop_list.drop_from(self.writer.tokens)
        return self.note_kept(self.writer.tokens)

    cdef int cut(self, View view, Tokens tokens) except -1 nogil:
        cdef Span cut
        self.text.load(view)
        self.scanner.cutter.fold(self.text)
        self.is_respelt = self.text.is_respelt
        self.scanner.cutter.cut(self.text, self.tagger)
        self.cuts.size = 0
        for cut in self.text.cuts.data[:self.text.cuts.size]:
            self.cuts.push(cut)
        return self.scanner.cutter.spell(self.text, tokens)

    cdef int note_tokens(self, Tokens tokens) except -1 nogil:
        cdef Py_ssize_t i, n = tokens.spans.size
        cdef Token token
        self.ids.resize(n)
        self.words.look_up(
            tokens.text.data, tokens.spans.data, n, 1, True, self.ids.data
        )
        self.spans.resize(n)
        for i in range(n):
            self.spans.data[i] = tokens.spans.data[i]
            token = Token(self.ids.data[i], NONE, NONE, NONE, True, True)
            if i < self.cuts.size:
                token.start, token.end = self.cuts.data[i].start, self.cuts.data[i].end
            if self.tagger is not None and i < self.text.tags.size:
                token.tag = self.text.tags.data[i]
            token.follows_break = i == 0 or tokens.is_break(i)
            self.tokens.push(token)
        return 0

    cdef int note_kept(self, Tokens tokens) except -1 nogil:
        """Find the tokens that the filters have left."""
        cdef Py_ssize_t i
        cdef Span span, kept
        self.owners.resize(tokens.text.size)
        for i in range(self.spans.size):
            if self.kept.size < tokens.spans.size:
                span, kept = self.spans.data[i], tokens.spans.data[self.kept.size]
                if span.start == kept.start and span.end == kept.end:
                    self.kept.push(i)
                    self.tokens.data[i].is_stop = False
                    self.note_owner(i, tokens.text.data)
        return 0

    cdef void note_owner(self, Py_ssize_t i, const uint8_t* text) noexcept nogil:
        """Place each byte of a token. If it has changed length, each is all of it."""
        cdef Token token = self.tokens.data[i]
        cdef Span span = self.spans.data[i]
        cdef Py_ssize_t at, end = token.start
        for at in range(span.start, span.end):
            end += text[at] & 0xC0 != 0x80  # A character starts.
            self.owners.data[at] = Owner(i, end - 1, end)
        for at in range(span.start, span.end if end != token.end else 0):
            self.owners.data[at] = Owner(i, token.start, token.end)

    cdef int write_terms(self) except -1 nogil:
        cdef Py_ssize_t i, k
        for k in range(self.scanner.grams.size):
            self.writer.ids.size = self.writer.origins.size = 0
            self.writer.write(self.scanner.grams.data + k)
            self.writer.fill_gaps()
            for i in range(self.writer.ids.size):
                self.terms.push(self.term_at(i, self.scanner.grams.data[k].family))
        return 0

    cdef Term term_at(self, Py_ssize_t i, Family family) noexcept nogil:
        cdef Span origin = self.writer.origins.data[i]
        cdef Owner first = Owner(NONE, NONE, NONE), last = first
        cdef int32_t id = self.writer.ids.data[i]
        cdef bint is_piece = family not in (WORDS, PHRASES, CHARACTERS)
        if not is_piece:
            first.token = self.kept.data[origin.start]
            last.token = self.kept.data[origin.end]
            first.start = self.tokens.data[first.token].start
            last.end = self.tokens.data[last.token].end
        elif origin.start < origin.end:
            first = self.owners.data[origin.start]
            last = self.owners.data[origin.end - 1]
        if first.start == NONE or last.end == NONE:
            first.start = last.end = NONE
        return Term(id, first.start, last.end, first.token, last.token, is_piece)

"""A Scanner's steps once more, with a note of where each token and term comes from."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from .characters cimport Text, View
from .grams cimport CHARACTERS, PHRASES, WORDS, Family, GramWriter
from .scanner cimport TEXT, Document, Scanner
from .support cimport Buffer, Span, filled
from .tagger cimport Tagger
from .term_table cimport TermTable
from .tokens cimport Tokens

import numpy as np

cdef enum:
    NONE = -1

cdef struct Token:
    int32_t id
    # In the folded text, or NONE if the token came in a list.
    int32_t start
    int32_t end
    int32_t length  # In characters, as it is spelt.
    int32_t tag
    uint8_t is_stop
    uint8_t follows_break

cdef struct Term:
    int32_t id
    # Its tokens, or NONE if it is only padding.
    int32_t first
    int32_t last
    # The characters that it leaves out, of its first token and of its last.
    int32_t head
    int32_t tail

# Where a byte of the tokens' text is: in which token, and after how many characters.
cdef struct Owner:
    int32_t token
    int32_t character

TOKEN = np.dtype(
    [(name, "i4") for name in ("id", "start", "end", "length", "tag")]
    + [("is_stop", "?"), ("follows_break", "?")],
    align=True,
)
TERM = np.dtype([(name, "i4") for name in ("id", "first", "last", "head", "tail")])


def trace(
    Scanner scanner not None, documents, TermTable words not None,
    TermTable table not None, bint grow, Tagger tagger=None,
):
    """Give (tokens, their offsets, terms, their offsets, whether any text is respelt).

    The tokens' ids are in `words`, which grows. The terms are those that `scan` gives.
    """
    cdef Buffer[View] views
    cdef Buffer[Document] parts
    cdef Buffer[int64_t] token_offsets, term_offsets
    cdef Tracer tracer = Tracer(scanner, words, GramWriter(table, grow, None), tagger)
    cdef Py_ssize_t i
    _kept_alive = scanner.take_views(documents, 0, views, parts)
    with nogil:
        token_offsets.push(0)
        term_offsets.push(0)
        for i in range(parts.size):
            tracer.read(parts.data[i], views.data)
            tracer.write_terms()
            token_offsets.push(tracer.tokens.size)
            term_offsets.push(tracer.terms.size)
    return (
        filled(np.empty(tracer.tokens.size, TOKEN), tracer.tokens.data),
        filled(np.empty(token_offsets.size, np.int64), token_offsets.data),
        filled(np.empty(tracer.terms.size, TERM), tracer.terms.data),
        filled(np.empty(term_offsets.size, np.int64), term_offsets.data),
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
    # Of the document at hand: the tokens as they were cut, and those that are kept.
    cdef Buffer[Span] cuts, spans
    cdef Buffer[int32_t] ids, kept
    cdef Buffer[Owner] owners

    def __cinit__(self, Scanner scanner, words, GramWriter writer, Tagger tagger):
        self.scanner, self.words, self.writer = scanner, words, writer
        self.tagger = tagger if scanner.cutter.tagger is None else scanner.cutter.tagger
        self.text, writer.traces = Text(), True

    cdef int read(self, Document document, const View* views) except -1 nogil:
        """Fill the writer's tokens as `scan` does, and note each one."""
        self.cuts.size = 0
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
        self.is_respelt |= self.text.is_respelt
        self.scanner.cutter.cut(self.text, self.tagger)
        for cut in self.text.cuts.data[:self.text.cuts.size]:
            self.cuts.push(cut)
        tokens.text.size = tokens.spans.size = 0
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
            token = Token(self.ids.data[i], NONE, NONE, 0, NONE, True, True)
            if self.cuts.size:
                token.start, token.end = self.cuts.data[i].start, self.cuts.data[i].end
                if self.tagger is not None:
                    token.tag = self.text.tags.data[i]
            token.follows_break = i == 0 or tokens.is_break(i)
            self.tokens.push(token)
        return 0

    cdef int note_kept(self, Tokens tokens) except -1 nogil:
        """Find the tokens that the filters have left, and the owner of each byte."""
        cdef Py_ssize_t i, at, length, first = self.tokens.size - self.spans.size
        cdef Span span
        self.kept.size = 0
        self.owners.resize(tokens.text.size)
        for i in range(self.spans.size):
            if self.kept.size == tokens.spans.size:
                break
            span = tokens.spans.data[self.kept.size]
            if span.start != self.spans.data[i].start:
                continue
            if span.end != self.spans.data[i].end:
                continue
            self.kept.push(first + i)
            length = 0
            for at in range(span.start, span.end):
                length += tokens.text.data[at] & 0xC0 != 0x80  # A character starts.
                self.owners.data[at] = Owner(first + i, length - 1)
            self.tokens.data[first + i].length = length
            self.tokens.data[first + i].is_stop = False
        return 0

    cdef int write_terms(self) except -1 nogil:
        cdef Py_ssize_t i, k
        for k in range(self.scanner.grams.size):
            self.writer.ids.size = self.writer.origins.size = 0
            self.writer.write(self.scanner.grams.data + k)
            self.writer.fill_gaps()
            for i in range(self.writer.ids.size):
                self.terms.push(self.term_at(i, self.scanner.grams.data[k].family))
        self.writer.row += 1
        return 0

    cdef Term term_at(self, Py_ssize_t i, Family family) noexcept nogil:
        cdef int32_t id = self.writer.ids.data[i]
        cdef Span origin = self.writer.origins.data[i]
        cdef const int32_t* kept = self.kept.data
        if family in (WORDS, PHRASES, CHARACTERS):
            return Term(id, kept[origin.start], kept[origin.end], 0, 0)
        if origin.start >= origin.end:
            return Term(id, NONE, NONE, 0, 0)
        cdef Owner first = self.owners.data[origin.start]
        cdef Owner last = self.owners.data[origin.end - 1]
        cdef int32_t tail = self.tokens.data[last.token].length - last.character - 1
        return Term(id, first.token, last.token, first.character, tail)

"""One document's tokens, as spans of UTF-8 text."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from .auto_cutter cimport BEFORE_HINT, HINT, IN_TOKEN
from .term_table cimport PADDING, UNKNOWN


cdef inline void copy_ascii(
    uint8_t* out, const uint8_t* text, Py_ssize_t n, bint lowercase
) noexcept nogil:
    # Free of branches and tables, so that compilers do many bytes at a time.
    cdef Py_ssize_t i
    cdef uint8_t step = 0x20 if lowercase else 0
    for i in range(n):
        out[i] = text[i] + (step if <uint8_t>(text[i] - 0x41) < 26 else 0)


cdef inline Py_ssize_t put_utf8(uint8_t* out, uint32_t character) noexcept nogil:
    """Write a character, a lone surrogate like any other, and give its size."""
    if character < 0x80:
        out[0] = character
        return 1
    if character < 0x800:
        out[0] = 0xC0 | character >> 6
        out[1] = 0x80 | character & 0x3F
        return 2
    if character < 0x10000:
        out[0] = 0xE0 | character >> 12
        out[1] = 0x80 | character >> 6 & 0x3F
        out[2] = 0x80 | character & 0x3F
        return 3
    out[0] = 0xF0 | character >> 18
    out[1] = 0x80 | character >> 12 & 0x3F
    out[2] = 0x80 | character >> 6 & 0x3F
    out[3] = 0x80 | character & 0x3F
    return 4


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - 0x30) < 10


@cython.final
cdef class Tokens:
    """Token i is text[spans[i].start:spans[i].end]. PADDING bytes follow the text."""

    def __cinit__(self):
        self.scratch = Text()
        self.text.reserve(PADDING)

    cdef int add(self, View token, bint lowercase) except -1 nogil:
        cdef Py_ssize_t start = self.text.size
        if token.is_ascii:
            self.text.reserve(start + token.length + PADDING)
            copy_ascii(
                self.text.data + start, <uint8_t*>token.data, token.length, lowercase
            )
            self.text.size += token.length
        else:
            self.scratch.load(token)
            if lowercase:
                self.scratch.lower()
            self.encode(self.scratch)
        self.spans.push(Span(start, self.text.size))
        return 0

    cdef int encode(self, Text text) except -1 nogil:
        """Append the text, and note in `positions` where each character went."""
        cdef Py_ssize_t i, at = self.text.size, n = text.chars.size
        self.text.reserve(at + 4 * n + PADDING)
        self.positions.resize(n + 1)
        cdef const uint32_t* chars = text.chars.data
        cdef uint8_t* out = self.text.data
        cdef Py_ssize_t* positions = self.positions.data
        for i in range(n):
            positions[i] = at
            at += put_utf8(out + at, chars[i])
        positions[n] = at
        self.text.size = at
        return 0

    cdef int read_cuts(self, Text text) except -1 nogil:
        """Take the spans that `text` was cut into as the tokens."""
        cdef Span* span
        cdef Py_ssize_t i
        self.encode(text)
        self.spans.swap(text.cuts)
        for i in range(self.spans.size):
            span = self.spans.data + i
            span.start = self.positions.data[span.start]
            span.end = self.positions.data[span.end]
        return 0

    cdef int read_characters(self, Text text) except -1 nogil:
        """Take each character as a token."""
        cdef Py_ssize_t i
        self.encode(text)
        self.spans.resize(text.chars.size)
        cdef const Py_ssize_t* positions = self.positions.data
        for i in range(text.chars.size):
            self.spans.data[i] = Span(positions[i], positions[i + 1])
        return 0

    cdef int read_ascii(
        self, View view, const uint8_t* classes, bint lowercase
    ) except -1 nogil:
        """Take the runs of IN_TOKEN bytes. Gives 0 if a hint of a phrase was seen."""
        cdef const uint8_t* source = <const uint8_t*>view.data
        cdef Py_ssize_t i, n_edges = 0, n = view.length
        cdef uint32_t current, previous = BEFORE_HINT, hints = 0
        self.text.reserve(n + PADDING)
        self.spans.reserve(n // 2 + 2)
        copy_ascii(self.text.data, source, n, lowercase)

        # Edges alternate between start and end. Each place is written as the next
        # edge, and kept only if it is one, as a branch would be mispredicted.
        cdef Py_ssize_t* edges = <Py_ssize_t*>self.spans.data
        for i in range(n):
            current = classes[source[i]]
            edges[n_edges] = i
            n_edges += (current ^ previous) & IN_TOKEN
            hints |= (previous << 1) & current
            previous = current
        edges[n_edges] = n
        if hints & HINT:
            return 0
        self.text.size = n
        self.spans.size = (n_edges + 1) // 2
        return 1

    cdef void drop_single_bytes(self) noexcept nogil:
        cdef Py_ssize_t i, kept = 0
        cdef Span* spans = self.spans.data
        cdef Span span
        for i in range(self.spans.size):
            span = spans[i]
            spans[kept] = span
            kept += span.end - span.start > 1
        self.spans.size = kept

    cdef void join_decimals(self) noexcept nogil:
        """Join the ASCII tokens on each side of a full stop between digits."""
        cdef Py_ssize_t i, last = 0
        cdef Span* spans = self.spans.data
        cdef const uint8_t* around
        for i in range(1, self.spans.size):
            around = self.text.data + spans[i].start - 2
            if is_digit(around[0]) & (around[1] == ord(".")) & is_digit(around[2]):
                spans[last].end = spans[i].end
            else:
                last += 1
                spans[last] = spans[i]
        self.spans.size = min(self.spans.size, last + 1)

    cdef int drop(self, TermTable stop_words) except -1 nogil:
        cdef Py_ssize_t i, kept = 0, n = self.spans.size
        cdef Span* spans = self.spans.data
        self.stop_ids.resize(n)
        stop_words.look_up(self.text.data, spans, n, 1, False, self.stop_ids.data)
        for i in range(n):
            spans[kept] = spans[i]
            kept += self.stop_ids.data[i] == UNKNOWN
        self.spans.size = kept
        return 0

    cdef int join(self) except -1 nogil:
        """Put one space between the tokens, so that an n-gram is a span as well."""
        cdef Py_ssize_t i, length, at = 0
        cdef Span* spans = self.spans.data
        self.joined.reserve(self.text.size + self.spans.size + PADDING)
        cdef uint8_t* out = self.joined.data
        for i in range(self.spans.size):
            length = spans[i].end - spans[i].start
            if length <= PADDING:
                memcpy(out + at, self.text.data + spans[i].start, PADDING)
            else:
                memcpy(out + at, self.text.data + spans[i].start, length)
            spans[i] = Span(at, at + length)
            out[at + length] = 0x20
            at += length + 1
        self.joined.size = at
        self.text.swap(self.joined)
        return 0

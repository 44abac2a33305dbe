r"""Tokens that are runs of one class of characters, as \b[a-z]{3,}\b finds them.

Such a pattern matches at most once in each longest run of the class. The match goes
from the first place where it may start to the last where it may end.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from ..words.characters cimport WORD, Character, traits
from ..core.support cimport Span, lowest_bit
from .tokens cimport BLOCK, bits_of

import re


cdef enum:
    N_CODE_POINTS = 0x110000


@cython.final
cdef class RunCutter:
    """`table` has a byte for each code point, which is 1 for those in the class."""

    def __cinit__(
        self, bytes table not None, Py_ssize_t shortest, bint starts_at_boundary,
        bint ends_at_boundary,
    ):
        if len(table) != N_CODE_POINTS or shortest < 1:
            raise ValueError("The class of characters is not valid.")
        self.table = table
        self.is_member = table
        self.rule = RunRule(shortest, starts_at_boundary, ends_at_boundary)
        for members in re.finditer(b"\x01+", table[:128]):
            self.ascii_ranges.push(AsciiRange(members.start(), len(members[0])))

    cdef int cut(self, Text text) except -1 nogil:
        cdef const uint32_t* chars = text.chars.data
        cdef const uint8_t* is_member = self.is_member
        cdef Py_ssize_t* edges  # The runs, as starts and ends in turn.
        cdef Py_ssize_t at, inside, was_inside = 0, n_edges = 0
        cdef Py_ssize_t start = 0, n = text.chars.size
        while start < n:
            text.cuts.reserve(n_edges // 2 + BLOCK)
            edges = <Py_ssize_t*>text.cuts.data
            for at in range(start, min(start + BLOCK, n)):
                # Every place is written and only an edge is kept: there is no branch.
                inside = is_member[chars[at]] & 1
                edges[n_edges] = at
                n_edges += inside ^ was_inside
                was_inside = inside
            start += BLOCK
        if was_inside:
            text.cuts.data[n_edges // 2].end = n
        text.cuts.size = (n_edges + 1) // 2
        trim(self.rule, chars, Span(0, n), text.cuts)
        return 0

    cdef int cut_ascii(self, Tokens tokens) except -1 nogil:
        """Cut what `load_ascii` has put in, which starts after one space."""
        cdef const uint8_t* text = tokens.text.data
        cdef Py_ssize_t* edges
        cdef Py_ssize_t at = 1, end = tokens.text.size, n_edges = 0
        cdef uint64_t inside, changes, was_inside = 0
        while at <= end:
            tokens.spans.reserve(n_edges // 2 + BLOCK)
            edges = <Py_ssize_t*>tokens.spans.data
            inside = self.member_bits(text + at)
            if end - at < BLOCK:
                inside &= (<uint64_t>1 << (end - at)) - 1
            changes = inside ^ (inside << 1 | was_inside)
            was_inside = inside >> (BLOCK - 1)
            while changes:
                edges[n_edges] = at + lowest_bit(changes)
                n_edges += 1
                changes &= changes - 1
            at += BLOCK
        tokens.spans.size = n_edges // 2
        trim(self.rule, text, Span(1, end), tokens.spans)
        return 0

    cdef inline uint64_t member_bits(self, const uint8_t* text) noexcept nogil:
        """Give a bit for each of BLOCK bytes, set if the byte is in the class.

        Compilers compare many bytes with a range at once, but look up one at a time.
        """
        cdef uint8_t inside[BLOCK]
        cdef AsciiRange members
        cdef Py_ssize_t i, k
        memset(inside, 0, BLOCK)
        for k in range(self.ascii_ranges.size):
            members = self.ascii_ranges.data[k]
            for i in range(BLOCK):
                inside[i] |= <uint8_t>(text[i] - members.first) < members.size
        return bits_of(inside)


cdef void trim(
    RunRule rule, const Character* chars, Span whole, Buffer[Span]& runs
) noexcept nogil:
    """Shorten the runs to their boundaries, and drop those that are too short."""
    cdef Span* spans = runs.data
    cdef Py_ssize_t i, start, end, n_kept = 0
    if rule.shortest == 1 and not (rule.starts_at_boundary or rule.ends_at_boundary):
        return
    for i in range(runs.size):
        start, end = spans[i].start, spans[i].end
        if rule.starts_at_boundary:
            while start < end and not is_boundary(chars, whole, start):
                start += 1
        if rule.ends_at_boundary:
            while start < end and not is_boundary(chars, whole, end):
                end -= 1
        spans[n_kept] = Span(start, end)
        n_kept += end - start >= rule.shortest
    runs.size = n_kept


cdef inline bint is_boundary(
    const Character* chars, Span whole, Py_ssize_t at
) noexcept nogil:
    """Tell whether there is a word character on just one side of this place."""
    cdef uint32_t before = traits(chars[at - 1]) if at > whole.start else 0
    cdef uint32_t after = traits(chars[at]) if at < whole.end else 0
    return (before ^ after) & WORD

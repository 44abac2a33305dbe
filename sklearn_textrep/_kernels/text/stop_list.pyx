"""Removing stop words, also those that are several tokens, such as "doesn't"."""

cimport cython
from libc.stdint cimport uint8_t

from ..core.support cimport Span


cdef inline bint is_space(const uint8_t* text, Span token) noexcept nogil:
    return (token.end - token.start == 1) & (text[token.start] == ord(" "))


@cython.final
cdef class StopList:
    """For each term of `table`, `stops` has (is a stop word, reach): see Stop."""

    def __cinit__(self, TermTable table not None, stops):
        self.table = table
        self.stops.push(Stop(False, 0))
        for is_whole, reach in stops:
            self.stops.push(Stop(is_whole, reach))
        if self.stops.size != len(table) + 1:
            raise ValueError("The stop words do not match their table.")
        self.is_one_space = len(table) == 1 and table.packed()[0].tobytes() == b" "

    cdef int drop_from(self, Tokens tokens) except -1 nogil:
        cdef Py_ssize_t i = 0, width, n_kept = 0, n = tokens.spans.size
        cdef Span* spans = tokens.spans.data
        cdef const uint8_t* text = tokens.text.data
        cdef Stop stop
        if self.is_one_space:  # As some analyzers always have it, it needs no table.
            # Most cutters give no space at all, and then nothing has to move.
            while n_kept < n and not is_space(text, spans[n_kept]):
                n_kept += 1
            for i in range(n_kept, n):
                spans[n_kept] = spans[i]
                n_kept += not is_space(text, spans[i])
            tokens.spans.size = n_kept
            return 0
        tokens.stop_ids.resize(n)
        self.table.look_up(text, spans, n, 1, False, tokens.stop_ids.data)
        while i < n:
            stop = self.stops.data[tokens.stop_ids.data[i] + 1]
            width = self.longest_at(tokens, i, stop.reach) if stop.reach else 0
            spans[n_kept] = spans[i]
            n_kept += (width == 0) & (not stop.is_whole)
            i += max(width, 1)
        tokens.spans.size = n_kept
        return 0

    cdef Py_ssize_t longest_at(
        self, Tokens tokens, Py_ssize_t first, Py_ssize_t reach
    ) except -1 nogil:
        """Count the tokens of the longest stop word that starts here, or give 0.

        The text between the tokens is compared too, so "green, tea" is not "green tea".
        So is an 's that the cut has left out.
        """
        cdef const Span* spans = tokens.spans.data + first
        cdef Py_ssize_t width
        cdef Span phrase
        for width in range(min(reach, tokens.spans.size - first), 0, -1):
            phrase = Span(spans[0].start, spans[width - 1].end)
            if phrase.end <= phrase.start:
                continue
            if width > 1 and is_listed(self, tokens, phrase):
                return width
            phrase.end += 2
            if ends_in_lost_s(tokens, phrase, first + width):
                if is_listed(self, tokens, phrase):
                    return width
        return 0


cdef inline bint is_listed(StopList self, Tokens tokens, Span phrase) except -1 nogil:
    cdef int32_t id
    self.table.look_up(tokens.text.data, &phrase, 1, 1, False, &id)
    return self.stops.data[id + 1].is_whole


cdef inline bint ends_in_lost_s(
    Tokens tokens, Span phrase, Py_ssize_t following
) noexcept nogil:
    """Tell whether the last two bytes are an apostrophe and a letter in no token."""
    return (
        phrase.end <= tokens.text.size
        and tokens.text.data[phrase.end - 2] == ord("'")
        and tokens.text.data[phrase.end - 1] | 0x20 == ord("s")
        and (
            following == tokens.spans.size
            or tokens.spans.data[following].start >= phrase.end
        )
    )

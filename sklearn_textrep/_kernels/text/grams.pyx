"""From a document's tokens to its terms' ids, by the families of text/grams.py."""

cimport cython
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy

from ..words.characters cimport MARK, UNSPACED, WORD, traits
from ..core.support cimport poll, prefetch
from .term_table cimport PADDING

FAMILIES = (
    "words", "phrases", "characters", "unspaced", "subwords", "spaced_subwords",
    "hyphenated",
)

cdef enum:
    MAX_TERMS = 1_000_000_000
    STRETCH = 4096  # Terms looked up between two polls for Ctrl-C.
    SHORT_TEXT = 1024  # Bytes. A longer text has enough terms to be looked up alone.
    ENOUGH_WAITING = 500
    MOST_CACHED = 1 << 22  # Ids. The cache then starts afresh, to bound its memory.


cdef Grams read_grams(description) except *:
    """Read (family, shortest, longest, prefix)."""
    cdef Grams grams
    family, grams.shortest, grams.longest, prefix = description
    cdef bytes encoded = prefix.encode()
    if not 1 <= grams.shortest <= grams.longest <= 1 << 16:
        raise ValueError(f"The n-grams {description} are not valid.")
    grams.family = <Family><int>FAMILIES.index(family)
    grams.prefix_length = min(len(encoded), LONGEST_PREFIX)
    encoded = encoded.ljust(LONGEST_PREFIX)
    memcpy(grams.prefix, <const char*>encoded, LONGEST_PREFIX)
    return grams


@cython.final
cdef class WordCache:
    """The ids of each word's subwords, for one family, one table and one thread."""

    def __cinit__(self):
        self.words = TermTable()
        self.offsets.push(0)


@cython.final
cdef class GramWriter:
    """Appends the ids of terms to `ids`. One call of Scanner.scan has one."""

    def __cinit__(self, TermTable table not None, bint grow, WordCache cache):
        self.table, self.grow, self.tokens = table, grow, Tokens()
        self.cache, self.row_without_spaced_words = cache, -1
        if cache is not None and cache.ids.size > MOST_CACHED:
            cache.words, cache.offsets.size, cache.ids.size = TermTable(), 1, 0

    cdef int write(self, const Grams* grams) except -1 nogil:
        if grams.family == PHRASES:
            return self.write_phrases(grams)
        if grams.family == UNSPACED_CHARACTERS:
            return self.write_unspaced(grams)
        if grams.family in (SUBWORDS, SPACED_SUBWORDS):
            return self.write_subwords(grams)
        if grams.family == HYPHENATED:
            return self.write_hyphenated()
        return self.write_runs(grams)

    cdef int write_runs(self, const Grams* grams) except -1 nogil:
        """Write the runs of tokens, the shorter ones first."""
        cdef Py_ssize_t n = self.tokens.spans.size
        self.check_size(grams, n)
        if grams.longest > 1 and grams.family == WORDS:
            self.tokens.join()
        if (
            self.traces
            or self.tokens.text.size > SHORT_TEXT
            or most_terms(grams, n) > STRETCH
        ):
            return self.write_spans(grams, self.tokens.spans.data, n)

        cdef const Span* spans = self.tokens.spans.data
        cdef Py_ssize_t i, width, at = self.spelt.size
        self.spelt.reserve(at + self.tokens.text.size + PADDING)
        self.spelt.size += self.tokens.text.size
        memcpy(self.spelt.data + at, self.tokens.text.data, self.tokens.text.size)
        self.waiting.reserve(self.waiting.size + most_terms(grams, n))
        cdef Span* terms = self.waiting.data + self.waiting.size
        for width in range(grams.shortest, min(grams.longest, n) + 1):
            for i in range(n - width + 1):
                terms[i] = Span(at + spans[i].start, at + spans[i + width - 1].end)
            terms += n - width + 1
        self.waiting.size = terms - self.waiting.data
        return self.leave_gap()

    cdef int write_spans(
        self, const Grams* grams, const Span* spans, Py_ssize_t n
    ) except -1 nogil:
        """Write the runs of some of the tokens, with no wait."""
        cdef Py_ssize_t i, width, first = spans - self.tokens.spans.data
        self.fill_gaps()
        for width in range(grams.shortest, min(grams.longest, n) + 1):
            self.look_up(self.tokens.text.data, spans, n - width + 1, width, self.ids)
            for i in range(first, first + n - width + 1 if self.traces else 0):
                self.origins.push(Span(i, i + width - 1))
        return 0

    cdef int write_phrases(self, const Grams* grams) except -1 nogil:
        cdef Py_ssize_t i, start = 0, n = self.tokens.spans.size
        cdef const Span* spans = self.tokens.spans.data
        self.check_size(grams, n)
        self.places.size = 0  # Where each unbroken stretch of tokens ends.
        for i in range(1, n):
            if self.tokens.is_break(i):
                self.places.push(i)
        self.places.push(n)
        self.tokens.join()
        for i in range(self.places.size):
            self.write_spans(grams, spans + start, self.places.data[i] - start)
            start = self.places.data[i]
        return 0

    cdef int write_hyphenated(self) except -1 nogil:
        """Write each two ASCII tokens that a hyphen joins, such as "wi-fi"."""
        cdef const uint8_t* text = self.tokens.text.data
        cdef Py_ssize_t i
        cdef Span first, last
        self.parts.size = 0
        for i in range(1, self.tokens.spans.size):
            first, last = self.tokens.spans.data[i - 1], self.tokens.spans.data[i]
            if last.start != first.end + 1 or text[first.end] != ord("-"):
                continue
            if is_ascii(text + first.start, last.end - first.start):
                self.parts.push(Span(first.start, last.end))
                if self.traces:
                    self.origins.push(Span(first.start, last.end))
        if not self.parts.size:
            return 0
        self.fill_gaps()
        return self.look_up(text, self.parts.data, self.parts.size, 1, self.ids)

    cdef int write_unspaced(self, const Grams* grams) except -1 nogil:
        """Write the n-grams of each run of characters, each with its marks."""
        cdef const uint8_t* text = self.tokens.text.data
        cdef Py_ssize_t i, at, size, n
        cdef Py_ssize_t* places
        cdef uint32_t flags, spaced_flags = 0
        cdef Span part
        if is_ascii(text, self.tokens.text.size):
            return 0
        self.check_size(grams, self.tokens.text.size // 3)
        join_touching(self.tokens.spans, self.parts)
        for i in range(self.parts.size):
            part = self.parts.data[i]
            self.places.reserve((part.end - part.start) // 2 + 1)
            places, at, n = self.places.data, part.start, 0
            while at <= part.end:
                flags, size = 0, 1
                while at < part.end and is_common_han(text + at):
                    places[n], n, at = at, n + 1, at + 3
                if at < part.end:
                    flags = traits(read_utf8(text + at, &size))
                if flags & UNSPACED:
                    if not (flags & MARK and n):
                        places[n], n = at, n + 1
                else:
                    spaced_flags |= flags
                    if n:
                        places[n], self.places.size, n = at, n + 1, 0
                        self.spell(grams, text, grams.shortest, False)
                at += size
        if not spaced_flags & WORD:
            self.row_without_spaced_words = self.row
        return self.leave_gap()

    cdef int write_subwords(self, const Grams* grams) except -1 nogil:
        """Write each word's grams. Only a word that is new to the cache is cut."""
        cdef Py_ssize_t i, start, n_grams, n = self.tokens.spans.size
        cdef const Span* words = self.tokens.spans.data
        cdef int64_t n_terms = 0
        if grams.family == SPACED_SUBWORDS:
            if self.row == self.row_without_spaced_words:
                return 0
            self.find_spaced_words()
            words, n = self.parts.data, self.parts.size
        for i in range(n):
            n_terms += most_terms(grams, words[i].end - words[i].start + 2)
        if n_terms > MAX_TERMS:
            refuse_too_many_terms(self.row)
        if self.traces:  # The cache knows ids, and not origins.
            for i in range(n):
                self.cut_word(grams, words[i], False)
            return self.leave_gap()

        self.part_ids.resize(n)
        cdef int32_t* word_ids = self.part_ids.data
        self.cache.words.look_up(self.tokens.text.data, words, n, 1, True, word_ids)
        if self.cache.words.offsets.size > self.cache.offsets.size:  # Some word is new.
            self.fill_gaps()
            for i in range(n):
                if word_ids[i] == self.cache.offsets.size - 1:
                    self.cut_word(grams, words[i], True)
                    self.cache.offsets.push(self.cache.ids.size + self.waiting.size)
            self.look_up_waiting(self.cache.ids)
        for i in range(n):
            prefetch(self.cache.ids.data + self.cache.offsets.data[word_ids[i]])
        for i in range(n):
            start = self.cache.offsets.data[word_ids[i]]
            n_grams = self.cache.offsets.data[word_ids[i] + 1] - start
            self.ids.reserve(self.ids.size + n_grams)
            memcpy(
                self.ids.data + self.ids.size,
                self.cache.ids.data + start,
                n_grams * sizeof(int32_t),
            )
            self.ids.size += n_grams
            poll(&self.work_done, n_grams)
        return 0

    cdef int find_spaced_words(self) except -1 nogil:
        """Fill `parts` with what the tokens have of words in scripts with spaces."""
        cdef const uint8_t* text = self.tokens.text.data
        cdef Py_ssize_t i, at, start, size, n = 0
        cdef uint32_t flags
        cdef Span token
        self.parts.size = 0
        self.places.resize(self.tokens.spans.size)
        for i in range(self.tokens.spans.size):
            token = self.tokens.spans.data[i]
            self.places.data[n] = i
            n += not is_short_han(text + token.start, token.end - token.start)
        for i in self.places.data[:n]:
            token = self.tokens.spans.data[i]
            at, start = token.start, -1
            while at < token.end:
                flags = traits(read_utf8(text + at, &size))
                if flags & UNSPACED:
                    if start >= 0:
                        self.parts.push(Span(start, at))
                    start = -1
                elif start < 0 and flags & WORD:
                    start = at
                at += size
            if start >= 0:
                self.parts.push(Span(start, token.end))
        return 0

    cdef int cut_word(
        self, const Grams* grams, Span word, bint for_cache
    ) except -1 nogil:
        cdef Py_ssize_t at, n = 0, size = word.end - word.start + 2
        cdef Py_ssize_t first_origin = self.origins.size
        cdef Span* origin
        self.padded_word.reserve(size + PADDING)
        self.places.resize(size + 1)
        cdef uint8_t* padded = self.padded_word.data
        memcpy(padded + 1, self.tokens.text.data + word.start, size - 2)
        padded[0], padded[size - 1] = ord("<"), ord(">")
        if grams.family == SUBWORDS:
            padded[0] = padded[size - 1] = ord(" ")
        for at in range(size):
            self.places.data[n] = at
            n += padded[at] & 0xC0 != 0x80  # Not a continuation byte.
        self.places.data[n], self.places.size = size, n + 1
        # A word shorter than the range is written once, whole.
        self.spell(grams, padded, min(grams.shortest, n), for_cache)
        for at in range(first_origin, self.origins.size):
            origin = self.origins.data + at  # The padding is no part of the text.
            origin.start = word.start + max(origin.start - 1, 0)
            origin.end = min(word.start + origin.end - 1, word.end)
        return 0

    cdef int spell(
        self, const Grams* grams, const uint8_t* text, Py_ssize_t shortest,
        bint for_cache,
    ) except -1 nogil:
        """Spell out the n-grams of the characters between `places`."""
        cdef const Py_ssize_t* places = self.places.data
        cdef Py_ssize_t width, i, at, length, first, n_grams, n = self.places.size - 1
        cdef Py_ssize_t prefix_length = grams.prefix_length
        cdef uint8_t* spelt
        cdef Span* spans
        for width in range(shortest, min(grams.longest, n) + 1):
            for i in range(n - width + 1 if self.traces else 0):
                self.origins.push(Span(places[i], places[i + width]))
            first = 0
            while first <= n - width:
                n_grams = min(n - width + 1 - first, <Py_ssize_t>STRETCH)
                at = self.spelt.size
                # A character is in at most `width` of the grams.
                length = places[first + n_grams - 1 + width] - places[first]
                self.spelt.reserve(
                    at + n_grams * prefix_length + length * width + 3 * PADDING
                )
                self.waiting.resize(self.waiting.size + n_grams)
                spelt = self.spelt.data
                spans = self.waiting.data + self.waiting.size - n_grams
                for i in range(first, first + n_grams):
                    length = places[i + width] - places[i]
                    memcpy(spelt + at, grams.prefix, LONGEST_PREFIX)
                    if length <= PADDING:  # A fixed size is inlined.
                        memcpy(spelt + at + prefix_length, text + places[i], PADDING)
                    else:
                        memcpy(spelt + at + prefix_length, text + places[i], length)
                    spans[i - first] = Span(at, at + prefix_length + length)
                    at += prefix_length + length
                self.spelt.size, first = at, first + n_grams
                if self.waiting.size >= STRETCH and for_cache:
                    self.look_up_waiting(self.cache.ids)
                elif self.waiting.size >= STRETCH:
                    self.leave_gap()
        return 0

    cdef int leave_gap(self) except -1 nogil:
        """Make room in `ids` for the terms that have begun to wait."""
        cdef Py_ssize_t start = self.ids.size
        self.ids.resize(start + self.waiting.size - self.n_in_gaps)
        self.gaps.push(Span(start, self.ids.size))
        self.n_in_gaps = self.waiting.size
        return self.fill_gaps() if self.waiting.size >= ENOUGH_WAITING else 0

    cdef int fill_gaps(self) except -1 nogil:
        """Look up the terms that wait. `ids` is whole only after this."""
        cdef Span gap
        cdef Py_ssize_t n
        self.found.size = 0
        self.look_up_waiting(self.found)
        cdef const int32_t* found = self.found.data
        for gap in self.gaps.data[:self.gaps.size]:
            n = gap.end - gap.start
            memcpy(self.ids.data + gap.start, found, n * sizeof(int32_t))
            found += n
        self.gaps.size = self.n_in_gaps = 0
        return 0

    cdef int look_up_waiting(self, Buffer[int32_t]& ids) except -1 nogil:
        self.look_up(self.spelt.data, self.waiting.data, self.waiting.size, 1, ids)
        self.spelt.size = self.waiting.size = 0
        return 0

    cdef int look_up(
        self, const uint8_t* text, const Span* spans, Py_ssize_t n_terms,
        Py_ssize_t width, Buffer[int32_t]& ids,
    ) except -1 nogil:
        """Append to `ids` those of the terms that each cover `width` spans."""
        cdef Py_ssize_t n, done = 0, start = ids.size
        ids.resize(start + n_terms)
        while done < n_terms:
            n = min(n_terms - done, <Py_ssize_t>STRETCH)
            self.table.look_up(
                text, spans + done, n, width, self.grow, ids.data + start + done
            )
            done += n
            poll(&self.work_done, n * width)
        return 0

    cdef int check_size(self, const Grams* grams, Py_ssize_t n_units) except -1 nogil:
        if most_terms(grams, n_units) > MAX_TERMS:
            refuse_too_many_terms(self.row)
        return 0


cdef inline int64_t most_terms(const Grams* grams, int64_t n_units) noexcept nogil:
    return n_units * max(min(grams.longest, n_units) - grams.shortest + 1, 1)


cdef int refuse_too_many_terms(Py_ssize_t row) except -1 with gil:
    raise ValueError(
        f"The document in row {row} would yield over 1,000,000,000 n-grams, which is "
        "the limit. Split it into several documents, or use shorter n-grams."
    )


cdef int join_touching(Buffer[Span]& spans, Buffer[Span]& joined) except -1 nogil:
    """Join the tokens that touch or overlap in the text."""
    cdef Py_ssize_t i
    cdef Span span, last
    joined.size = 0
    for i in range(spans.size):
        span = spans.data[i]
        while joined.size and joined.data[joined.size - 1].end >= span.start:
            joined.size -= 1
            last = joined.data[joined.size]
            span = Span(min(last.start, span.start), max(last.end, span.end))
        joined.push(span)
    return 0


cdef inline bint is_ascii(const uint8_t* text, Py_ssize_t size) noexcept nogil:
    cdef uint8_t bits = 0
    cdef Py_ssize_t i
    for i in range(size):
        bits |= text[i]
    return bits < 0x80


cdef inline bint is_common_han(const uint8_t* at) noexcept nogil:
    """Tell U+4E00 to U+9FFF by its first bytes."""
    return (at[0] << 8 | at[1]) - 0xE4B8u < 0xEA00u - 0xE4B8u


cdef inline bint is_short_han(const uint8_t* token, Py_ssize_t size) noexcept nogil:
    """Tell a word of one to four common characters, with no branch."""
    cdef Py_ssize_t last = max(size - 3, 0)
    return (
        (size >= 3) & (size <= 12) & is_common_han(token) & is_common_han(token + last)
        & is_common_han(token + min(3, last)) & is_common_han(token + min(6, last))
    )


cdef inline uint32_t read_utf8(const uint8_t* at, Py_ssize_t* size) noexcept nogil:
    """Read a character that Tokens wrote, and so is whole."""
    cdef uint32_t character = at[0]
    cdef Py_ssize_t i
    size[0] = 1
    if character >= 0x80:
        size[0] = 2 + (character >= 0xE0) + (character >= 0xF0)
        character &= 0x7F >> size[0]
        for i in range(1, size[0]):
            character = character << 6 | at[i] & 0x3F
    return character

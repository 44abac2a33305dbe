"""One document's tokens, as spans of UTF-8 text."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from ..words.joints cimport (
    DROPS_POSSESSIVES,
    INNER_UNDERSCORES,
    is_apostrophe,
    is_joint,
    is_possessive,
)
from ..core.support cimport load64, lowest_bit, poll
from .term_table cimport PADDING


cdef struct Mending:
    # A bit for each byte of a block: those in words, and those of a possessive's "'s".
    uint64_t words
    uint64_t dropped
    uint64_t drops_next  # 1 if the next block starts with such an "s".


cdef inline void copy_ascii(
    uint8_t* out, const uint8_t* text, Py_ssize_t n, bint lowercase
) noexcept nogil:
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


cdef inline uint8_t is_within(uint8_t byte, uint8_t first, uint8_t last) noexcept nogil:
    return <uint8_t>(byte - first) <= <uint8_t>(last - first)


cdef inline uint8_t is_digit(uint8_t byte) noexcept nogil:
    return is_within(byte, b"0", b"9")


cdef inline uint8_t is_word(uint8_t byte) noexcept nogil:
    return is_within(byte | 0x20, b"a", b"z") | is_digit(byte) | (byte == b"_")


cdef inline bint ends_compound(const uint8_t* at) noexcept nogil:
    """Tell whether a digit follows a word and a hyphen, colon or slash."""
    return is_digit(at[0]) and (at - 1)[0] in b"-:/" and is_word((at - 2)[0])


cdef inline uint64_t token_bits(const uint8_t* text, AsciiRule rule) noexcept nogil:
    """Give a bit for each of BLOCK bytes, set if the byte is in a token.

    The loops have no branch and no table, so compilers do many bytes at a time.
    """
    cdef const uint8_t* before = text - 1
    cdef const uint8_t* after = text + 1
    cdef uint8_t inside[BLOCK]
    cdef Py_ssize_t i
    if rule == NOT_SPACES:
        for i in range(BLOCK):
            inside[i] = 1 ^ (is_within(text[i], 9, 13) | is_within(text[i], 28, 32))
    elif rule == TWO_WORD_CHARACTERS:
        for i in range(BLOCK):
            inside[i] = is_word(text[i]) & (is_word(before[i]) | is_word(after[i]))
    else:
        for i in range(BLOCK):
            inside[i] = is_word(text[i]) | (
                (text[i] == b".") & is_digit(before[i]) & is_digit(after[i])
            )
    return bits_of(inside)


cdef inline void mend(
    Mending* block, const uint8_t* text, Py_ssize_t start, Py_ssize_t end,
    uint64_t was_word, uint32_t joins,
) noexcept nogil:
    """Apply the rules of joints.pxd to the few bytes of a block that they concern."""
    cdef const uint8_t* bytes_ = text + start
    cdef uint8_t flags[BLOCK]
    cdef uint8_t loose = ord("_") if joins & INNER_UNDERSCORES else ord("'")
    cdef Py_ssize_t i
    cdef uint64_t bit, joints, any_ = 0
    for i in range(BLOCK):
        flags[i] = (bytes_[i] == b"'") | (bytes_[i] == loose) | (
            ((bytes_[i] == b",") | (bytes_[i] == b"%")) & is_digit(bytes_[i - 1])
        )
    block.dropped, block.drops_next = block.drops_next, 0
    block.words &= ~block.dropped
    for i in range(BLOCK // 8):
        any_ |= load64(flags + 8 * i)
    joints = bits_of(flags) if any_ else 0
    block.words &= ~joints
    while joints:
        i, bit = lowest_bit(joints), joints & -joints
        joints ^= bit
        if not (block.words << 1 | was_word) & bit or start + i >= end:
            continue
        if is_joint(text, start + i, end, joins):
            block.words |= bit
        elif joins & DROPS_POSSESSIVES and is_possessive(text, start + i, end):
            block.dropped |= bit | bit << 1
            block.words &= ~block.dropped
            block.drops_next = bit >> (BLOCK - 1)


@cython.final
cdef class Tokens:
    """Token i is text[spans[i].start:spans[i].end]. PADDING bytes follow the text."""

    def __cinit__(self):
        self.scratch = Text()
        self.text.reserve(PADDING)

    cdef int add(self, View token, bint lowercase) except -1 nogil:
        """Add a token, with a space after it."""
        cdef Py_ssize_t start = self.text.size
        self.append(token, lowercase)
        self.spans.push(Span(start, self.text.size))
        self.text.data[self.text.size] = 0x20
        self.text.size += 1
        return 0

    cdef inline int append(self, View part, bint lowercase) except -1 nogil:
        cdef Py_ssize_t start = self.text.size
        cdef uint8_t* out
        if part.is_ascii:
            self.text.reserve(start + part.length + 1 + PADDING)
            self.text.size += part.length
            out = self.text.data + start
            if part.length > PADDING:
                copy_ascii(out, <uint8_t*>part.data, part.length, lowercase)
                return 0
            memcpy(out, part.data, part.length)
            if lowercase:
                copy_ascii(out, out, PADDING, True)  # A fixed size needs no loop.
            return 0
        self.scratch.load(part)
        if lowercase:
            self.scratch.survey()
            self.scratch.lower()
        return self.encode(self.scratch)

    cdef int encode(self, Text text) except -1 nogil:
        """Append the text, and note in `positions` where each character went."""
        cdef Py_ssize_t i, at = self.text.size, n = text.chars.size
        self.text.reserve(at + 4 * n + 1 + PADDING)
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

    cdef int read_cuts_lowercased(self, Text text) except -1 nogil:
        """Do the same, but lowercase each token alone, as its neighbours may matter."""
        cdef const uint32_t* chars = text.chars.data
        cdef Py_ssize_t i, start, done = 0
        cdef Span cut
        for i in range(text.cuts.size):
            cut = text.cuts.data[i]
            if done < cut.start:
                self.append(View(chars + done, cut.start - done, 4, False), False)
            start, done = self.text.size, max(done, cut.end)
            self.append(View(chars + cut.start, cut.end - cut.start, 4, False), True)
            self.spans.push(Span(start, self.text.size))
            poll(&text.work_done, 1)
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

    cdef int load_ascii(self, View view, bint lowercase) except -1 nogil:
        """Copy the text in, after one space: a rule looks at a byte's neighbours."""
        self.text.reserve(view.length + 1 + BLOCK + 2)
        self.text.size = view.length + 1
        self.text.data[0] = 0x20
        copy_ascii(self.text.data + 1, <uint8_t*>view.data, view.length, lowercase)
        memset(self.text.data + self.text.size, 0x20, BLOCK + 2)
        return 0

    cdef void fold_backticks(self) noexcept nogil:
        """Do to loaded ASCII what `Text.fold_punctuation` does."""
        cdef uint8_t* text = self.text.data
        cdef uint8_t* found = <uint8_t*>memchr(text, b"`", self.text.size)
        while found:
            if is_apostrophe(text, found - text, self.text.size):
                found[0] = b"'"
            found = <uint8_t*>memchr(found + 1, b"`", text + self.text.size - found - 1)

    cdef int cut_ascii(self, Span part, AsciiRule rule) except -1 nogil:
        """Add the tokens of a part of the text that has whitespace on both sides."""
        cdef Py_ssize_t at = part.start, n_edges = 2 * self.spans.size
        cdef Py_ssize_t* edges  # The spans, as starts and ends in turn.
        cdef uint64_t inside, changes, was_inside = 0
        while at <= part.end:
            self.spans.reserve(n_edges // 2 + BLOCK)
            edges = <Py_ssize_t*>self.spans.data
            inside = token_bits(self.text.data + at, rule)
            if part.end - at < BLOCK:
                inside &= (<uint64_t>1 << (part.end - at)) - 1
            changes = inside ^ (inside << 1 | was_inside)
            was_inside = inside >> (BLOCK - 1)
            while changes:
                edges[n_edges] = at + lowest_bit(changes)
                n_edges += 1
                changes &= changes - 1
            at += BLOCK
        self.spans.size = n_edges // 2
        return 0

    cdef int cut_ascii_words(
        self, Span part, uint32_t joins, bint keeps_symbols
    ) except -1 nogil:
        """Do the same by the rules of "auto", and if asked make each symbol a token."""
        cdef const uint8_t* text = self.text.data
        cdef Py_ssize_t at = part.start, n_starts = self.spans.size, n_ends = n_starts
        cdef uint64_t within, words, symbols = 0, starts, ends
        cdef uint64_t was_word = 0, was_symbol = 0
        cdef Mending mending = Mending(0, 0, 0)
        while at <= part.end:
            self.spans.reserve(n_starts + BLOCK)
            within = ~<uint64_t>0
            if part.end - at < BLOCK:
                within = (<uint64_t>1 << (part.end - at)) - 1
            mending.words = token_bits(text + at, WORD_CHARACTERS_AND_DECIMALS)
            if joins:
                mend(&mending, text, at, part.end, was_word, joins)
            words = mending.words & within
            if keeps_symbols:
                symbols = token_bits(text + at, NOT_SPACES) & within
                symbols &= ~(words | mending.dropped)
            starts = words & ~(words << 1 | was_word) | symbols
            ends = ~words & (words << 1 | was_word) | symbols << 1 | was_symbol
            was_word, was_symbol = words >> (BLOCK - 1), symbols >> (BLOCK - 1)
            while starts:
                self.spans.data[n_starts].start = at + lowest_bit(starts)
                n_starts += 1
                starts &= starts - 1
            while ends:
                self.spans.data[n_ends].end = at + lowest_bit(ends)
                n_ends += 1
                ends &= ends - 1
            at += BLOCK
        self.spans.size = n_starts
        return 0

    cdef bint is_break(self, Py_ssize_t i) noexcept nogil:
        """Tell whether a phrase may not go on to token i from the one before.

        It goes on only over spaces, and takes in no part of "10:30" or "COVID-19".
        """
        cdef const uint8_t* text = self.text.data
        cdef Span before = self.spans.data[i - 1], after = self.spans.data[i]
        cdef Py_ssize_t at = before.end
        while at < after.start:
            if text[at] == 0xC2 and text[at + 1] == 0xA0:  # A no-break space.
                at += 1
            elif text[at] not in b" \t":
                return True
            at += 1
        return (
            after.start < before.end
            or before.start >= 2 and ends_compound(text + before.start)
            or after.end + 1 < self.text.size and ends_compound(text + after.end + 1)
            and after.end > after.start and is_digit(text[after.end - 1])
        )

    cdef int join(self) except -1 nogil:
        """Put one space around each token, so that an n-gram is a span as well."""
        cdef Py_ssize_t i, length, at = 1
        cdef Span* spans = self.spans.data
        cdef Py_ssize_t size = 1  # Tokens may overlap, so the text's is no bound.
        for i in range(self.spans.size):
            size += spans[i].end - spans[i].start + 1
        self.joined.reserve(size + PADDING)
        cdef uint8_t* out = self.joined.data
        out[0] = 0x20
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

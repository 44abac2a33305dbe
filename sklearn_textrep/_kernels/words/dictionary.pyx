"""Read a dictionary in jieba's format, quickly enough to do it in every process."""

cimport cython
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memchr

from .characters cimport SPACE, is_han, traits
from ..core.support cimport Buffer
from .trie cimport GROUP, Trie, Word

cdef int64_t HIGHEST = 1_000_000_000_000
MAX_FREQUENCY = HIGHEST

cdef struct Cursor:
    const uint8_t* at
    const uint8_t* end
    # The character before `at`.
    uint32_t character


def read_dictionary(bytes content not None, Py_ssize_t n_spare):
    """Read UTF-8 lines of "word frequency [tag]" into a trie with nodes to spare.

    Returns the trie, the sum of the frequencies, and the (word, frequency) pairs that
    are not wholly Chinese.
    """
    cdef const uint8_t* text = content
    cdef Py_ssize_t i = 0, size = len(content)
    cdef Entries entries = Entries()
    if size > 1 << 30:
        raise ValueError("a dictionary may take at most 1 GiB")
    with nogil:
        entries.read(text, text + size)
    cdef const uint32_t* chars = entries.chars.data
    cdef const Word* words = entries.words.data
    size = entries.words.size
    cdef Trie trie = Trie(entries.n_nodes + n_spare)
    with nogil:
        while i < size:
            trie.insert(chars, words + i, min(size - i, <Py_ssize_t>GROUP))
            i += GROUP
    mixed = [
        (PyUnicode_FromKindAndData(4, chars + word.start, word.length), word.frequency)
        for word in entries.mixed.data[:entries.mixed.size]
    ]
    return trie, int(entries.total), mixed


@cython.final
cdef class Entries:
    cdef Buffer[uint32_t] chars
    cdef Buffer[Word] words
    cdef Buffer[Word] mixed
    cdef double total
    # Exact for sorted lines, and too many for others.
    cdef Py_ssize_t n_nodes

    cdef int read(self, const uint8_t* start, const uint8_t* end) except -1 nogil:
        cdef Word word, previous = Word(0, 0, 0)
        cdef Cursor line
        cdef Py_ssize_t number = 0
        cdef bint all_han
        self.chars.reserve(end - start)
        self.words.reserve((end - start) // 12)
        cdef uint32_t* chars = self.chars.data
        while start < end:
            number += 1
            line.at = start
            line.end = <const uint8_t*>memchr(start, 0x0A, end - start)
            if line.end == NULL:
                line.end = end
            if to_next_field(&line):
                word = Word(previous.start + previous.length, 0, 0)
                all_han = True
                while word.length == 0 or step_in_field(&line):
                    chars[word.start + word.length] = line.character
                    word.length += 1
                    all_han &= is_han(line.character)
                word.frequency = read_number(&line)
                if word.frequency < 0:
                    refuse_line(number, start, line.end)
                self.words.push(word)
                if not all_han:
                    self.mixed.push(word)
                self.total += word.frequency
                self.n_nodes += word.length - shared_length(chars, word, previous)
                previous = word
            start = line.end + 1
        return 0


cdef int refuse_line(
    Py_ssize_t number, const uint8_t* start, const uint8_t* end
) except -1 with gil:
    shown = start[:end - start].decode("utf-8", "replace")[:60]
    raise ValueError(
        f"line {number} is {shown!r}, but should be a word, a space and a whole "
        f"number up to {MAX_FREQUENCY:,}"
    )


cdef inline bint step_in_field(Cursor* line) noexcept nogil:
    """Read a character. Tell whether there was one, other than whitespace."""
    if line.at >= line.end:
        return False
    cdef uint32_t character = line.at[0]
    cdef int i, size = 1
    if character >= 0x80:
        size = min(2 + (character >= 0xE0) + (character >= 0xF0), line.end - line.at)
        character &= 0x7F >> size
        for i in range(1, size):
            character = character << 6 | line.at[i] & 0x3F
        character = min(character, <uint32_t>0x10FFFF)
    line.at += size
    line.character = character
    return is_han(character) or not traits(character) & SPACE


cdef inline bint to_next_field(Cursor* line) noexcept nogil:
    while line.at < line.end:
        if step_in_field(line):
            return True
    return False


cdef inline int64_t read_number(Cursor* line) noexcept nogil:
    """Read the next field as a frequency, or give -1."""
    cdef int64_t number = 0
    if not to_next_field(line):
        return -1
    while True:
        number = 10 * number + line.character - 0x30
        if not 0x30 <= line.character <= 0x39 or number > HIGHEST:
            return -1
        if not step_in_field(line):
            return number


cdef inline uint32_t shared_length(
    const uint32_t* chars, Word one, Word other
) noexcept nogil:
    cdef uint32_t n = 0, most = min(one.length, other.length)
    while n < most and chars[one.start + n] == chars[other.start + n]:
        n += 1
    return n

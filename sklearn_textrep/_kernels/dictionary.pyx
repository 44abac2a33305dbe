"""Read a dictionary in jieba's format, quickly enough to do it in every process."""

from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memchr

from .characters cimport SPACE, is_han, traits
from .support cimport Buffer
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
    cdef const uint8_t* start = content
    cdef const uint8_t* end = start + len(content)
    cdef Buffer[uint32_t] chars
    cdef Buffer[Word] words
    cdef Word word, previous = Word(0, 0, 0)
    cdef Cursor line
    cdef Py_ssize_t number = 0, i, n_nodes = n_spare
    cdef double total = 0
    cdef bint all_han
    mixed = []
    if len(content) > 1 << 30:
        raise ValueError("a dictionary may take at most 1 GiB")
    chars.reserve(len(content))

    while start < end:
        number += 1
        line.at = start
        line.end = <const uint8_t*>memchr(start, 0x0A, end - start)
        if line.end == NULL:
            line.end = end
        if to_next_field(&line):
            word.start, all_han = chars.size, True
            while True:
                chars.data[chars.size] = line.character
                chars.size += 1
                all_han &= is_han(line.character)
                if not step_in_field(&line):
                    break
            word.length = chars.size - word.start
            word.frequency = read_number(&line)
            if word.frequency < 0:
                shown = start[:line.end - start].decode("utf-8", "replace")[:60]
                raise ValueError(
                    f"line {number} is {shown!r}, but should be a word, a space and a "
                    f"whole number up to {MAX_FREQUENCY:,}"
                )
            words.push(word)
            total += word.frequency
            # Exact for sorted lines, and too many for others.
            n_nodes += word.length - shared_length(chars.data, word, previous)
            previous = word
            if not all_han:
                text = PyUnicode_FromKindAndData(
                    4, chars.data + word.start, word.length
                )
                mixed.append((text, word.frequency))
        start = line.end + 1

    cdef Trie trie = Trie(n_nodes)
    for i in range(0, words.size, GROUP):
        trie.insert(chars.data, words.data + i, min(words.size - i, <Py_ssize_t>GROUP))
    return trie, int(total), mixed


cdef inline bint step_in_field(Cursor* line) noexcept:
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


cdef inline bint to_next_field(Cursor* line) noexcept:
    while line.at < line.end:
        if step_in_field(line):
            return True
    return False


cdef inline int64_t read_number(Cursor* line) noexcept:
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
) noexcept:
    cdef uint32_t n = 0, most = min(one.length, other.length)
    while n < most and chars[one.start + n] == chars[other.start + n]:
        n += 1
    return n

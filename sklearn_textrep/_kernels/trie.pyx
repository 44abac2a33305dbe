"""Words and their frequencies as a trie whose edges lie in one hash table.

It is built in one pass with no sorting, which a first document cannot wait for.
"""

cimport cython
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.math cimport log

from .characters cimport SPACE, Text, is_han, traits, view_of
from .support cimport Span

MAX_FREQUENCY = 10**12

cdef enum:
    # Words with a frequency below this share an entry, so entries stay in the cache.
    N_SHARED = 1024

cdef struct Line:
    Span word
    int64_t frequency


@cython.final
cdef class Trie:
    """A trie with room for `n_nodes` characters."""

    def __cinit__(self, Py_ssize_t n_nodes):
        cdef Py_ssize_t n_slots = 16, frequency
        if n_nodes > 1 << 28:
            raise ValueError("A dictionary may hold at most 268,435,456 characters.")
        self.shift = 64 - 4
        while n_slots * 5 < (n_nodes + 2) * 8:
            n_slots *= 2
            self.shift -= 1
        self.nodes.resize_zeroed(N_DIRECT + n_slots)
        for frequency in range(N_SHARED):
            self.frequencies.push(frequency)
            self.log_frequencies.push(log(max(frequency, 1)))

    def add(self, str word not None, int64_t frequency):
        """Set a word's frequency. With 0 it is no longer a word."""
        cdef Text text = Text()
        if not word or frequency < 0:
            raise ValueError(f"Cannot add {word!r} with the frequency {frequency}.")
        text.load(view_of(word))
        self.insert(text.chars.data, text.chars.size, frequency)

    def frequency(self, str word not None, default):
        """Give a word's frequency, 0 for a mere prefix, and otherwise `default`."""
        cdef Text text = Text()
        text.load(view_of(word))
        cdef Node node = self.nodes.data[self.find(text.chars.data, text.chars.size)]
        return self.frequencies.data[node.entry] if node.parent else default

    cdef int insert(
        self, const uint32_t* word, Py_ssize_t length, int64_t frequency
    ) except -1 nogil:
        cdef Node* nodes = self.nodes.data
        cdef uint32_t parent = ROOT, node = first_node(self, word[0])
        cdef Py_ssize_t i
        for i in range(length):
            if i:
                parent = node
                node = slot_of(self, parent, word[i])
                nodes[parent].children |= <uint32_t>1 << (word[i] & 31)
            if not nodes[node].parent:
                self.n_hashed += node >= N_DIRECT
                # A search ends at a free slot, so one must remain.
                if N_DIRECT + self.n_hashed >= self.nodes.size:
                    raise ValueError("The trie is full.")
                nodes[node].parent = parent
                nodes[node].character = word[i]
        if frequency < N_SHARED:
            nodes[node].entry = frequency
        else:
            self.log_frequencies.push(log(<double>frequency))
            self.frequencies.push(frequency)
            nodes[node].entry = self.frequencies.size - 1
        return 0

    cdef uint32_t find(self, const uint32_t* word, Py_ssize_t length) noexcept nogil:
        cdef Py_ssize_t i
        cdef uint32_t node = first_node(self, word[0]) if length else 0
        for i in range(1, length):
            node = next_node(self, node, word[i])
            if not node:
                break
        return node


def read_dictionary(str content not None, Py_ssize_t n_spare):
    """Read lines of "word frequency [tag]" into a trie with `n_spare` nodes to spare.

    Returns the trie, the sum of the frequencies, and the (word, frequency) pairs that
    are not wholly Chinese.
    """
    cdef Text text = Text()
    text.load(view_of(content))
    cdef const uint32_t* chars = text.chars.data
    cdef Buffer[Line] lines
    cdef Line line
    cdef Span previous = Span(0, 0)
    cdef Py_ssize_t start = 0, end, number = 0, i, k, length, n_nodes = n_spare

    while start < text.chars.size:
        number += 1
        end = start
        while end < text.chars.size and chars[end] != 0x0A:
            end += 1
        line.word = next_field(chars, start, end)
        if line.word.start < end:
            line.frequency = to_number(chars, next_field(chars, line.word.end, end))
            if line.frequency < 0:
                raise ValueError(
                    f"line {number} is {content[start:end][:60]!r}, but should be a "
                    f"word, a space and a whole number up to {MAX_FREQUENCY:,}"
                )
            lines.push(line)
            n_nodes += line.word.end - line.word.start
            n_nodes -= shared_length(chars, line.word, previous)
            previous = line.word
        start = end + 1

    cdef Trie trie = Trie(n_nodes)
    cdef const uint32_t* word
    cdef double total = 0
    cdef bint all_han
    mixed = []
    for i in range(lines.size):
        line = lines.data[i]
        word, length = chars + line.word.start, line.word.end - line.word.start
        trie.insert(word, length, line.frequency)
        total += line.frequency
        all_han = True
        for k in range(length):
            all_han &= is_han(word[k])
        if not all_han:
            mixed.append((PyUnicode_FromKindAndData(4, word, length), line.frequency))
    return trie, int(total), mixed


cdef Span next_field(const uint32_t* chars, Py_ssize_t at, Py_ssize_t end) noexcept:
    cdef Span field
    while at < end and traits(chars[at]) & SPACE:
        at += 1
    field.start = at
    while at < end and not traits(chars[at]) & SPACE:
        at += 1
    field.end = at
    return field


cdef int64_t to_number(const uint32_t* chars, Span field) noexcept:
    """Read a frequency, or give -1."""
    cdef int64_t number = 0
    cdef Py_ssize_t i
    for i in range(field.start, field.end):
        number = 10 * number + chars[i] - 0x30
        if not 0x30 <= chars[i] <= 0x39 or number > 1_000_000_000_000:
            return -1
    return number if field.end > field.start else -1


cdef Py_ssize_t shared_length(const uint32_t* chars, Span one, Span other) noexcept:
    cdef Py_ssize_t n = 0, most = min(one.end - one.start, other.end - other.start)
    while n < most and chars[one.start + n] == chars[other.start + n]:
        n += 1
    return n

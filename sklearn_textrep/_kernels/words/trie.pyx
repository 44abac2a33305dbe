"""Words and their frequencies as a trie whose edges lie in one hash table.

It is built in one pass with no sorting, which a first document cannot wait for.
"""

cimport cython
from libc.math cimport INFINITY, log

from .characters cimport Text, view_of
from ..core.support cimport prefetch


cdef enum:
    # Words with a frequency below this share an entry, so entries stay in the cache.
    N_SHARED = 1024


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
        with nogil:
            self.nodes.resize_zeroed(N_DIRECT + n_slots)
        self.pair_filter.resize_zeroed(n_slots // 32 + 1)
        for frequency in range(N_SHARED):
            self.frequencies.push(frequency)
            self.log_frequencies.push(log(frequency) if frequency else -INFINITY)

    def add(self, str word not None, int64_t frequency):
        """Set a word's frequency. With 0 it is no longer a word."""
        cdef Text text = Text()
        if not word or frequency < 0:
            raise ValueError(f"Cannot add {word!r} with the frequency {frequency}.")
        text.load(view_of(word))
        cdef Word entry = Word(0, text.chars.size, frequency)
        self.insert(text.chars.data, &entry, 1)

    def frequency(self, str word not None, default):
        """Give a word's frequency, 0 for a mere prefix, and otherwise `default`."""
        cdef Text text = Text()
        text.load(view_of(word))
        cdef Node node = self.nodes.data[self.find(text.chars.data, text.chars.size)]
        return self.frequencies.data[node.entry] if node.parent else default

    cdef int insert(
        self, const uint32_t* chars, const Word* words, Py_ssize_t n_words
    ) except -1 nogil:
        """Add up to GROUP words, a level at a time so that cache misses overlap."""
        cdef Node* nodes = self.nodes.data
        cdef uint32_t parents[GROUP]
        cdef Word active[GROUP]
        cdef Word word
        cdef uint32_t node, character, following
        cdef Py_ssize_t i, n_longer
        cdef uint64_t bit
        for i in range(n_words):
            parents[i], active[i] = ROOT, words[i]
            if words[i].length > 1:
                bit = pair_bit(self, chars[words[i].start], chars[words[i].start + 1])
                self.pair_filter.data[bit >> 6] |= <uint64_t>1 << (bit & 63)
        while n_words:
            n_longer = 0
            for i in range(n_words):
                word = active[i]
                character = chars[word.start]
                if parents[i] == ROOT:
                    node = first_node(self, character)
                else:
                    node = slot_of(self, parents[i], character)
                self.n_hashed += (node >= N_DIRECT) & (nodes[node].parent == 0)
                # A search ends at a free slot, so one must remain.
                if N_DIRECT + self.n_hashed >= self.nodes.size:
                    raise ValueError("The trie is full.")
                nodes[node].parent, nodes[node].character = parents[i], character
                if word.length == 1:
                    nodes[node].entry = self.entry_for(word.frequency)
                    continue
                following = chars[word.start + 1]
                nodes[node].children |= <uint32_t>1 << (following & 31)
                prefetch(nodes + home_of(self, node, following))
                parents[n_longer] = node
                active[n_longer] = Word(word.start + 1, word.length - 1, word.frequency)
                n_longer += 1
            n_words = n_longer
        return 0

    cdef inline uint32_t entry_for(self, int64_t frequency) except? 0 nogil:
        if frequency < N_SHARED:
            return frequency
        self.log_frequencies.push(log(<double>frequency))
        self.frequencies.push(frequency)
        return self.frequencies.size - 1

    cdef uint32_t find(self, const uint32_t* word, Py_ssize_t length) noexcept nogil:
        cdef Py_ssize_t i
        cdef uint32_t node = first_node(self, word[0]) if length else 0
        for i in range(1, length):
            node = next_node(self, node, word[i])
            if not node:
                break
        return node

    cdef bint has(self, const uint32_t* word, Py_ssize_t length) noexcept nogil:
        return self.nodes.data[self.find(word, length)].entry != 0

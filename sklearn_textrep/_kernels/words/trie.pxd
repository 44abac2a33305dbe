cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..core.support cimport Buffer


cdef enum:
    # Node 0 is "no node". The next ones are first characters, found by their code.
    N_DIRECT = 0x10001
    ROOT = 0x7FFFFFFF
    GROUP = 64  # Words inserted at once.


cdef struct Node:
    uint32_t parent  # 0 in a free slot.
    uint32_t character
    uint32_t children  # Bit c % 32 for each child c: most misses need no look-up.
    uint32_t entry  # Its place in `frequencies`; 0 if no word ends here.


cdef struct Word:
    uint32_t start
    uint32_t length
    int64_t frequency


@cython.final
cdef class Trie:
    cdef Buffer[Node] nodes
    cdef Buffer[int64_t] frequencies
    cdef Buffer[double] log_frequencies
    # A bit for each two characters that start a word. Unlike the nodes it fits in the
    # cache, and a common character has too many children for `children` to tell.
    cdef Buffer[uint64_t] pair_filter
    cdef int shift
    cdef Py_ssize_t n_hashed

    cdef int insert(
        self, const uint32_t* chars, const Word* words, Py_ssize_t n_words
    ) except -1 nogil
    cdef uint32_t entry_for(self, int64_t frequency) except? 0 nogil
    cdef uint32_t find(self, const uint32_t* word, Py_ssize_t length) noexcept nogil
    cdef bint has(self, const uint32_t* word, Py_ssize_t length) noexcept nogil


cdef inline uint64_t hash_of(uint32_t parent, uint32_t character) noexcept nogil:
    return (<uint64_t>parent << 21 | character) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t pair_bit(
    Trie trie, uint32_t first, uint32_t second
) noexcept nogil:
    return hash_of(first, second) >> (trie.shift - 1)


cdef inline bint may_start_word(
    Trie trie, uint32_t first, uint32_t second
) noexcept nogil:
    cdef uint64_t bit = pair_bit(trie, first, second)
    return (trie.pair_filter.data[bit >> 6] >> (bit & 63)) & 1


cdef inline uint32_t home_of(
    Trie trie, uint32_t parent, uint32_t character
) noexcept nogil:
    return N_DIRECT + (hash_of(parent, character) >> trie.shift)


cdef inline uint32_t slot_of(
    Trie trie, uint32_t parent, uint32_t character
) noexcept nogil:
    """Give the slot that holds this child, or else the free one where it belongs."""
    cdef const Node* nodes = trie.nodes.data
    cdef uint32_t slot = home_of(trie, parent, character)
    while nodes[slot].parent and not (
        nodes[slot].parent == parent and nodes[slot].character == character
    ):
        slot = slot + 1 if slot + 1 < trie.nodes.size else N_DIRECT
    return slot


cdef inline uint32_t first_node(Trie trie, uint32_t character) noexcept nogil:
    """Give a first character's slot. A free one has no entry and no children."""
    if character + 1 < N_DIRECT:
        return character + 1
    return slot_of(trie, ROOT, character)


cdef inline bint has_child(Node node, uint32_t character) noexcept nogil:
    """Tell whether the node may have this child."""
    return (node.children >> (character & 31)) & 1


cdef inline uint32_t next_node(
    Trie trie, uint32_t node, uint32_t character
) noexcept nogil:
    """Give a child's slot, which is 0 or a free one if there is no such child."""
    if not has_child(trie.nodes.data[node], character):
        return 0
    return slot_of(trie, node, character)

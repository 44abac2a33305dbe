"""N-grams over integer ids, as a tree whose edges lie in one hash table.

Node 0 is the empty n-gram. Every other is a context node and one more word.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from ..core.memory cimport owning
from ..core.support cimport Buffer, check_offsets, poll, prefetch

import numpy as np


cdef enum:
    # Words are numbered from FIRST_WORD, as language/markers.py has it.
    UNKNOWN, START, END, FIRST_WORD

cdef enum:
    MAX_ORDER = 32
    NO_WORD = -1  # It is in no n-gram, so it keeps sentences apart.
    GROUP = 2000  # Words that go through the steps of a search together.
    AHEAD = 32  # Look-ups in flight at once: enough to hide the latency of memory.

cdef struct Slot:
    int32_t context
    int32_t word
    int32_t node  # 0 in a free slot.

cdef struct History:
    # nodes[k] is the n-gram of the last k words, for k up to `depth`.
    int32_t nodes[MAX_ORDER + 1]
    int depth

cdef struct Matches:
    # nodes[k][i] is the n-gram of k words that ends in word i, for k up to lengths[i].
    int32_t nodes[MAX_ORDER + 1][GROUP]
    int lengths[GROUP]


cdef inline int32_t word_at(
    const int32_t* ids, int64_t at, int64_t end
) noexcept nogil:
    if at == end:
        return END
    return <uint32_t>ids[at] + FIRST_WORD if ids[at] >= 0 else UNKNOWN


@cython.final
cdef class NGramTree:
    """Made empty, to `count` or `add` to, or from each node's context and word."""

    cdef int order
    cdef Buffer[Slot] slots
    cdef int shift
    # Each word's own node again, as half of a search's look-ups are for these.
    cdef Buffer[int32_t] unigrams
    cdef Py_ssize_t n_nodes
    # Kept only while it grows. A suffix is the n-gram without its first word.
    cdef Buffer[int32_t] contexts, words, suffixes
    cdef Buffer[uint8_t] lengths
    cdef Buffer[int64_t] counts

    def __cinit__(
        self, int order, const int32_t[::1] contexts=None, const int32_t[::1] words=None
    ):
        cdef Py_ssize_t node, n
        if not 1 <= order <= MAX_ORDER:
            raise ValueError(f"The order {order} is not valid.")
        self.order, self.shift = order, 64 - 8
        self.slots.resize_zeroed(256)
        if contexts is None:
            self.append(0, UNKNOWN, 0, 0)
            return
        n = contexts.shape[0]
        if words is None or words.shape[0] != n or n <= FIRST_WORD:
            raise ValueError("The data is damaged: its n-grams are incomplete.")
        with nogil:
            self.make_room(n)
            for node in range(1, n):
                if node + AHEAD < n:
                    self.fetch(contexts[node + AHEAD], words[node + AHEAD])
                if words[node] >= n:  # Every word has a node.
                    raise ValueError("The data is damaged: its n-grams are incomplete.")
                slot = self.slot_of(contexts[node], words[node])
                self.fill(slot, contexts[node], words[node], node)
        self.n_nodes = n

    def count(self, const int32_t[::1] ids, const int64_t[::1] offsets):
        """Count the n-grams of each row, between START and END."""
        check_offsets(&offsets[0], offsets.shape[0], ids.shape[0])
        self.check_can_grow()
        cdef Py_ssize_t row, at, work_done = 0
        cdef History history
        cdef int32_t word, node, suffix
        cdef Slot* slot
        cdef int k
        with nogil:
            for word in range(FIRST_WORD):
                self.node_for(0, word)
            for row in range(offsets.shape[0] - 1):
                self.begin(&history)
                for at in range(offsets[row], offsets[row + 1] + 1):
                    word = word_at(&ids[0], at, offsets[row + 1])
                    self.make_room(self.order)
                    self.prefetch_all(&history, word)
                    suffix = 0
                    for k in range(history.depth + 1):
                        slot = self.slot_of(history.nodes[k], word)
                        if not slot.node:
                            node = self.append(history.nodes[k], word, suffix, k + 1)
                            self.fill(slot, history.nodes[k], word, node)
                        history.nodes[k] = suffix
                        suffix = slot.node
                        self.counts.data[suffix] += 1
                    history.nodes[history.depth + 1] = suffix
                    history.depth = min(history.depth + 1, self.order - 1)
                    poll(&work_done, self.order)

    def reserve(self, Py_ssize_t n_more):
        """Make room for so many n-grams at once."""
        cdef Py_ssize_t n = self.n_nodes + n_more
        with nogil:
            self.make_room(n_more)
            self.contexts.reserve(n)
            self.words.reserve(n)
            self.suffixes.reserve(n)
            self.lengths.reserve(n)
            self.counts.reserve(n)

    def add(self, const int32_t[:, ::1] ngrams):
        """Give the node of each row of words, adding it and any part that it lacks.

        A group of rows goes a word at a time, so that their look-ups overlap.
        """
        self.check_can_grow()
        result = np.zeros(ngrams.shape[0], np.int32)
        cdef int32_t[::1] nodes = result
        cdef Py_ssize_t first = 0, end, row, k, work_done = 0
        cdef int32_t context, word
        with nogil:
            while first < ngrams.shape[0]:
                end = min(first + GROUP, ngrams.shape[0])
                for k in range(ngrams.shape[1]):
                    for row in range(first - AHEAD, end):
                        if row + AHEAD < end:
                            context, word = nodes[row + AHEAD], ngrams[row + AHEAD, k]
                            self.fetch(context, word)
                            if k == ngrams.shape[1] - 1:  # It will need its suffix.
                                self.fetch(self.suffixes.data[context], word)
                        if row >= first:
                            nodes[row] = self.node_for(nodes[row], ngrams[row, k])
                poll(&work_done, GROUP * ngrams.shape[1])
                first = end
        return result

    def release(self):
        """Give up each node's context, word, suffix, length and count."""
        self.check_can_grow()
        n = self.n_nodes
        return (
            owning(self.contexts.release(), n, np.int32),
            owning(self.words.release(), n, np.int32),
            owning(self.suffixes.release(), n, np.int32),
            owning(self.lengths.release(), n, np.uint8),
            owning(self.counts.release(), n, np.int64),
        )

    def score(
        self,
        const int32_t[::1] ids,
        const int64_t[::1] offsets,
        const double[::1] log_probabilities,
        const double[::1] log_backoffs,
    ):
        """Give the log-probability of each row and its END.

        A word has that of the longest n-gram that ends in it, plus the back-off weight
        of each longer context.
        """
        check_offsets(&offsets[0], offsets.shape[0], ids.shape[0])
        if not log_probabilities.shape[0] == log_backoffs.shape[0] == self.n_nodes:
            raise ValueError("The data is damaged: its n-grams are incomplete.")
        result = np.zeros(offsets.shape[0] - 1)
        cdef double[::1] totals = result
        cdef Py_ssize_t row, at, first = 0, work_done = 0
        cdef int i, ahead, k, n, n_old = 0
        cdef Buffer[int32_t] words
        cdef Buffer[Matches] matches  # Too large for a thread's stack.
        cdef double total = 0
        with nogil:
            matches.resize(1)
            for row in range(offsets.shape[0] - 1):
                words.push(START)
                for at in range(offsets[row], offsets[row + 1] + 1):
                    words.push(word_at(&ids[0], at, offsets[row + 1]))
                words.push(NO_WORD)
            row = 0
            while first + n_old < words.size:
                n = min(<Py_ssize_t>GROUP, words.size - first)
                self.match(words.data + first, n, matches.data)
                nodes, lengths = matches.data.nodes, matches.data.lengths
                for i in range(n_old, n):
                    ahead = min(i + AHEAD, n - 1)
                    prefetch(&log_probabilities[nodes[lengths[ahead]][ahead]])
                    prefetch(&log_backoffs[nodes[lengths[ahead]][ahead]])
                    if words.data[first + i] == NO_WORD:
                        totals[row], total = total, 0
                        row += 1
                    elif words.data[first + i] != START:
                        total += log_probabilities[nodes[lengths[i]][i]]
                        for k in range(lengths[i], min(lengths[i - 1] + 1, self.order)):
                            total += log_backoffs[nodes[k][i - 1]]
                # The next group starts with the last words of this one, as context.
                n_old = self.order
                first += n - n_old
                poll(&work_done, n * self.order)
        return result

    def contexts_after(self, words):
        """Give the nodes of the known endings of START and `words`, shortest first."""
        cdef Buffer[int32_t] ending
        cdef Buffer[Matches] matches
        for word in [START, *words][-self.order:]:
            ending.push(word)
        matches.resize(1)
        self.match(ending.data, ending.size, matches.data)
        cdef int k, last = ending.size - 1
        cdef int longest = min(matches.data.lengths[last], self.order - 1)
        return [matches.data.nodes[k][last] for k in range(longest + 1)]

    cdef void match(self, const int32_t* words, int n, Matches* found) noexcept nogil:
        """Find the n-grams that end in each of 1 to GROUP words.

        It goes by length and not by word, so that no look-up needs the one before it.
        """
        cdef int places[GROUP]  # The words whose n-grams may be longer yet.
        cdef int i, j, k, n_kept, ahead
        cdef int32_t node
        for i in range(n):
            node = 0
            if 0 <= words[i] < self.unigrams.size:
                node = self.unigrams.data[words[i]]
            found.nodes[0][i], found.nodes[1][i], found.lengths[i] = 0, node, node != 0
            places[i] = i + 1
        n -= 1  # The first word has no context.
        for k in range(1, self.order):
            # A longer n-gram is there only if its suffix and its context are.
            n_kept = 0
            for i in places[:n]:
                places[n_kept] = i
                n_kept += (found.lengths[i] == k) & (found.lengths[i - 1] == k)
            n = n_kept
            for j in range(-AHEAD, n):
                if j + AHEAD < n:
                    ahead = places[j + AHEAD]
                    self.fetch(found.nodes[k][ahead - 1], words[ahead])
                if j >= 0:
                    i = places[j]
                    node = self.slot_of(found.nodes[k][i - 1], words[i]).node
                    found.nodes[k + 1][i] = node
                    found.lengths[i] += node != 0

    cdef inline void begin(self, History* history) noexcept nogil:
        history.nodes[0] = 0
        history.nodes[1] = self.slot_of(0, START).node
        history.depth = min(1, self.order - 1)

    cdef inline void prefetch_all(self, History* history, int32_t word) noexcept nogil:
        cdef int k
        for k in range(history.depth + 1):
            prefetch(self.home_of(history.nodes[k], word))

    cdef inline void fetch(self, int32_t context, int32_t word) noexcept nogil:
        """Prefetch an n-gram's home, and the next slots, where a search often ends."""
        cdef const Slot* home = self.home_of(context, word)
        prefetch(home)
        prefetch(<const char*>home + 3 * sizeof(Slot) - 1)

    cdef inline Slot* home_of(self, int32_t context, int32_t word) noexcept nogil:
        cdef uint64_t key = <uint64_t><uint32_t>context << 32 | <uint32_t>word
        key *= 0x9E3779B97F4A7C15ULL
        key = (key ^ key >> 32) * 0xD6E8FEB86659FD93ULL
        return self.slots.data + (key >> self.shift)

    cdef inline Slot* slot_of(self, int32_t context, int32_t word) noexcept nogil:
        """Give the slot that holds this n-gram, or the free one where it belongs."""
        cdef Slot* slot = self.home_of(context, word)
        while slot.node and (slot.context != context or slot.word != word):
            slot += 1
            if slot == self.slots.data + self.slots.size:
                slot = self.slots.data
        return slot

    cdef inline int32_t node_for(self, int32_t context, int32_t word) except -1 nogil:
        cdef int32_t node = self.slot_of(context, word).node
        return node if node else self.insert(context, word)

    cdef int32_t insert(self, int32_t context, int32_t word) except -1 nogil:
        """Add a new n-gram. Its suffix is added first, as `match` relies on that."""
        cdef int32_t node, suffix = 0
        if context:
            suffix = self.node_for(self.suffixes.data[context], word)
        self.make_room(1)
        node = self.append(context, word, suffix, self.lengths.data[context] + 1)
        self.fill(self.slot_of(context, word), context, word, node)
        return node

    cdef inline int fill(
        self, Slot* slot, int32_t context, int32_t word, int32_t node
    ) except -1 nogil:
        slot[0] = Slot(context, word, node)
        if not context and word >= 0:
            self.unigrams.resize_zeroed(max(self.unigrams.size, <Py_ssize_t>word + 1))
            self.unigrams.data[word] = node
        return 0

    cdef int check_can_grow(self) except -1:
        if self.contexts.size != self.n_nodes:
            raise ValueError("This tree cannot take more n-grams.")
        return 0

    cdef inline int32_t append(
        self, int32_t context, int32_t word, int32_t suffix, int length
    ) except -1 nogil:
        self.contexts.push(context)
        self.words.push(word)
        self.suffixes.push(suffix)
        self.lengths.push(length)
        self.counts.push(0)
        self.n_nodes += 1
        return self.n_nodes - 1

    cdef inline int make_room(self, Py_ssize_t n_more) except -1 nogil:
        """Keep the slots at most half full after `n_more` n-grams."""
        if 2 * (self.n_nodes + n_more) > self.slots.size:
            self.grow(self.n_nodes + n_more)
        if self.n_nodes + n_more > INT32_MAX:
            raise ValueError("There are more than 2,147,483,647 distinct n-grams.")
        return 0

    cdef int grow(self, Py_ssize_t n_nodes) except -1 nogil:
        cdef Buffer[Slot] other
        cdef Slot slot
        cdef Py_ssize_t i, n_slots = self.slots.size
        cdef int shift = self.shift
        while 2 * n_nodes > n_slots:
            n_slots *= 2
            shift -= 1
        other.resize_zeroed(n_slots)
        self.slots.swap(other)
        self.shift = shift
        for i in range(other.size):
            slot = other.data[i]
            if slot.node:
                self.slot_of(slot.context, slot.word)[0] = slot
        return 0

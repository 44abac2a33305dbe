"""The term table: UTF-8 strings to consecutive ids, by open addressing.

A term of up to 11 bytes is packed whole into its slot's integer key, so finding it
touches one cache line. A longer term's slot holds a hash and says where its bytes are,
which are compared too.
"""

cimport cython
from libc.stdint cimport INT32_MAX
from libc.string cimport memcmp, memcpy

from ..core.memory cimport owning
from ..core.support cimport check_offsets, filled, load64, poll, prefetch

import numpy as np


cdef enum:
    LONGEST_PACKED = 11
    # The top byte of `tail` is 0 in a free slot, and length + 1 in a packed one. Else
    # `tail` is this bit and a hash, and `head` the term's start and then its length.
    HASHED = 1 << 30
    LENGTH_BITS = 24
    MOST_LENGTH = (1 << LENGTH_BITS) - 1
    # Look-ups in flight at once: enough to hide the latency of main memory.
    AHEAD = 64
    GROUP = 256  # Terms that go through the steps of a look-up together.

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL
cdef uint64_t MIXER = 0xD6E8FEB86659FD93ULL

# For each length, the bits of `head` and of `tail` that hold the term's bytes.
cdef uint64_t HEAD_MASK[LONGEST_PACKED + 1]
cdef uint32_t TAIL_MASK[LONGEST_PACKED + 1]
HEAD_MASK[:] = [int.from_bytes(b"\xff" * min(n, 8), "little") for n in range(12)]
TAIL_MASK[:] = [int.from_bytes(b"\xff" * (n - 8), "little") for n in range(12)]


cdef inline uint64_t mix(uint64_t state, uint64_t word) noexcept nogil:
    state *= GOLDEN
    return ((state ^ (state >> 32)) + word) * MIXER


cdef inline void begin(
    Search* search, const uint8_t* term, Py_ssize_t length, int shift
) noexcept nogil:
    """Work out a term's key and its home slot."""
    cdef uint64_t hash
    cdef Py_ssize_t at = 8
    if length <= LONGEST_PACKED:
        search.key.head = load64(term) & HEAD_MASK[length]
        search.key.tail = load64(term + 8) & TAIL_MASK[length] | (length + 1) << 24
        hash = mix(search.key.head, search.key.tail)
    else:
        hash = load64(term) + length
        while at + 8 < length:
            hash = mix(hash, load64(term + at))
            at += 8
        hash = mix(hash, load64(term + length - 8))
        search.key.head = min(length, <Py_ssize_t>MOST_LENGTH)
        search.key.tail = HASHED | hash >> 16 & (HASHED - 1)
    search.home = hash >> shift


@cython.final
cdef class TermTable:
    """Numbers terms in the order first seen.

    Any number of threads may read a table while none adds to it.
    """

    def __cinit__(self):
        self.clear()

    def __len__(self):
        return self.offsets.size - 1

    def encode(self, const uint8_t[::1] text, const int64_t[::1] offsets, bint grow):
        """Give the id of each packed term. An unknown one is added, or else is -1."""
        check_offsets(&offsets[0], offsets.shape[0], text.shape[0])
        cdef Py_ssize_t n_terms = offsets.shape[0] - 1, first = 0, n, i, n_bytes
        cdef Py_ssize_t work_done = 0
        cdef Buffer[uint8_t] padded
        cdef Span spans[1024]
        result = np.empty(n_terms, np.int32)
        cdef int32_t[::1] ids = result
        with nogil:
            if grow:
                self.make_room(n_terms)
            while first < n_terms:
                n = min(1024, n_terms - first)
                n_bytes = offsets[first + n] - offsets[first]
                padded.reserve(n_bytes + PADDING)
                if n_bytes:
                    memcpy(padded.data, &text[offsets[first]], n_bytes)
                for i in range(n):
                    spans[i].start = offsets[first + i] - offsets[first]
                    spans[i].end = offsets[first + i + 1] - offsets[first]
                self.look_up(padded.data, spans, n, 1, grow, &ids[first])
                first += n
                poll(&work_done, n)
        return result

    def packed(self):
        """Give the terms in the order of their ids, as bytes and offsets."""
        return (
            filled(np.empty(self.text.size, np.uint8), self.text.data),
            filled(np.empty(self.offsets.size, np.int64), self.offsets.data),
        )

    def release(self):
        """Give what `packed` does without a copy, and become empty."""
        cdef Buffer[Slot] unused
        unused.swap(self.slots)
        n_bytes, n_offsets = self.text.size, self.offsets.size
        try:
            return (
                owning(self.text.release(), n_bytes, np.uint8),
                owning(self.offsets.release(), n_offsets, np.int64),
            )
        finally:
            self.clear()

    cdef int clear(self) except -1:
        self.slots.size = self.text.size = self.offsets.size = 0
        self.slots.resize_zeroed(256)
        self.shift = 64 - 8
        self.text.reserve(PADDING)
        self.offsets.push(0)
        return 0

    cdef int look_up(
        self,
        const uint8_t* text,
        const Span* spans,
        Py_ssize_t n_terms,
        Py_ssize_t width,
        bint grow,
        int32_t* ids,
    ) except -1 nogil:
        """Find the terms that each cover `width` consecutive spans of `text`."""
        cdef Search searches[GROUP]
        cdef int unsettled[GROUP]
        cdef Py_ssize_t n, i, k, start, length, n_unsettled
        cdef const Slot* slots
        cdef const Slot* slot
        cdef int shift

        while n_terms:
            n = min(<Py_ssize_t>GROUP, n_terms)
            if grow:
                self.make_room(n)
            slots, shift, n_unsettled = self.slots.data, self.shift, 0
            for i in range(n + AHEAD):
                if i < n:
                    start = spans[i].start
                    length = spans[i + width - 1].end - start
                    begin(searches + i, text + start, length, shift)
                    prefetch(slots + searches[i].home)
                if i >= AHEAD:
                    # Most terms are packed and at home. Settle those with no branch.
                    k = i - AHEAD
                    slot = slots + searches[k].home
                    ids[k], unsettled[n_unsettled] = slot.id, k
                    n_unsettled += (
                        slot.head ^ searches[k].key.head
                        | slot.tail ^ searches[k].key.tail
                        | searches[k].key.tail & HASHED
                    ) != 0

            for k in unsettled[:n_unsettled]:  # Fetch what `probe` will look at next.
                slot = slots + searches[k].home
                prefetch(slot + 1)
                start = (slot.head >> LENGTH_BITS) * (slot.tail == searches[k].key.tail)
                prefetch(self.text.data + start)
            for k in unsettled[:n_unsettled]:
                start = spans[k].start
                length = spans[k + width - 1].end - start
                ids[k] = self.probe(searches + k, text + start, length, grow)
            spans, ids, n_terms = spans + n, ids + n, n_terms - n
        return 0

    cdef inline int32_t probe(
        self, const Search* search, const uint8_t* term, Py_ssize_t length, bint grow
    ) except -2 nogil:
        cdef Slot key = search.key
        cdef size_t place = search.home
        cdef Slot* slot = self.slots.data + place
        cdef const int64_t* offsets = self.offsets.data
        cdef const uint8_t* stored
        while slot.tail:
            if slot.tail == key.tail:
                if key.tail < HASHED:
                    if slot.head == key.head:
                        return slot.id
                elif slot.head & MOST_LENGTH == key.head and (
                    length < MOST_LENGTH
                    or offsets[slot.id + 1] - offsets[slot.id] == length
                ):
                    stored = self.text.data + (slot.head >> LENGTH_BITS)
                    if are_equal(term, stored, length):
                        return slot.id
            place = (place + 1) & (self.slots.size - 1)
            slot = self.slots.data + place
        if not grow:
            return UNKNOWN
        self.store(term, length)
        slot[0] = slot_for(key, self.offsets.size - 2, self.text.size - length)
        return slot.id

    cdef inline int store(self, const uint8_t* term, Py_ssize_t length) except -1 nogil:
        cdef Py_ssize_t start = self.text.size
        self.text.reserve(start + length + PADDING)
        self.offsets.push(start + length)
        if length <= PADDING:
            memcpy(self.text.data + start, term, PADDING)  # A fixed size is inlined.
        else:
            memcpy(self.text.data + start, term, length)
        self.text.size += length
        return 0

    cdef int make_room(self, Py_ssize_t n_more) except -1 nogil:
        """Keep the slots at most five eighths full after `n_more` terms."""
        cdef Py_ssize_t wanted = self.offsets.size - 1 + n_more
        cdef Py_ssize_t n_slots = self.slots.size
        cdef int step, shift = self.shift
        if wanted * 8 <= n_slots * 5:
            return 0
        if wanted > INT32_MAX:
            raise ValueError("There are more than 2,147,483,647 distinct terms.")
        while wanted * 8 > n_slots * 5:
            # Fewer, larger steps, for as long as the memory they waste is slight.
            step = 2 if n_slots < 1 << 20 else 1
            n_slots <<= step
            shift -= step
        self.slots.reserve(n_slots)  # If this fails, the table is as it was.
        self.slots.size, self.shift = 0, shift
        self.slots.resize_zeroed(n_slots)
        self.place_all()
        return 0

    cdef void place_all(self) noexcept nogil:
        """Fill empty slots from the text. Common terms come early, and so get home."""
        cdef Search searches[GROUP]
        cdef const int64_t* starts
        cdef Slot* slots = self.slots.data
        cdef Py_ssize_t first = 0, n, i, length
        cdef size_t place
        while first < self.offsets.size - 1:
            n = min(<Py_ssize_t>GROUP, self.offsets.size - 1 - first)
            starts = self.offsets.data + first
            for i in range(n):
                length = starts[i + 1] - starts[i]
                begin(searches + i, self.text.data + starts[i], length, self.shift)
                prefetch(slots + searches[i].home)
            for i in range(n):
                place = searches[i].home
                while slots[place].tail:
                    place = (place + 1) & (self.slots.size - 1)
                slots[place] = slot_for(searches[i].key, first + i, starts[i])
            first += n


cdef inline Slot slot_for(Slot key, int32_t id, uint64_t start) noexcept nogil:
    return Slot(key.head | (start << LENGTH_BITS) * (key.tail >= HASHED), key.tail, id)


cdef inline bint are_equal(
    const uint8_t* a, const uint8_t* b, Py_ssize_t length
) noexcept nogil:
    if length <= 16:  # Two loads cover it, as it is longer than LONGEST_PACKED.
        return (load64(a) == load64(b)) & (
            load64(a + length - 8) == load64(b + length - 8)
        )
    return memcmp(a, b, length) == 0

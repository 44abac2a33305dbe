"""Work on terms packed as UTF-8 bytes and offsets: decode, pick and sort them."""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from .support cimport Buffer, check_offsets, poll, prefetch

import numpy as np


cdef enum:
    AHEAD = 16  # How many terms ahead to prefetch.
    KEY_BYTES = 7
    SMALL_GROUP = 40

cdef struct Item:
    # Seven bytes of the term, then how many are left, capped at eight. The count
    # orders a term before itself followed by NUL.
    uint64_t key
    int32_t id

cdef struct Group:
    # Items start..end, whose terms agree before byte `depth`.
    Py_ssize_t start
    Py_ssize_t end
    Py_ssize_t depth
    bint has_keys

cdef struct Packed:
    const uint8_t* text
    const uint8_t* end
    const int64_t* offsets


cdef Packed checked(
    const uint8_t[::1] text, const int64_t[::1] offsets, const int32_t[::1] ids
) except *:
    cdef Py_ssize_t i
    check_offsets(&offsets[0], offsets.shape[0], text.shape[0])
    for i in range(ids.shape[0]):
        if not 0 <= ids[i] < offsets.shape[0] - 1:
            raise IndexError(f"There is no term with the id {ids[i]}.")
    return Packed(&text[0], &text[0] + text.shape[0], &offsets[0])


def decode(const uint8_t[::1] text, const int64_t[::1] offsets):
    """Give the terms as a list of str."""
    cdef Py_ssize_t i
    cdef const char* start = <const char*>&text[0]
    check_offsets(&offsets[0], offsets.shape[0], text.shape[0])
    return [
        PyUnicode_DecodeUTF8(
            start + offsets[i], offsets[i + 1] - offsets[i], "surrogatepass"
        )
        for i in range(offsets.shape[0] - 1)
    ]


def take(const uint8_t[::1] text, const int64_t[::1] offsets, const int32_t[::1] ids):
    """Pack the terms with these ids anew, in that order."""
    cdef Packed terms = checked(text, offsets, ids)
    cdef Py_ssize_t n = ids.shape[0], i
    new_offsets = np.zeros(n + 1, np.int64)
    cdef int64_t[::1] ends = new_offsets
    with nogil:
        for i in range(n):
            prefetch(terms.offsets + ids[min(i + 2 * AHEAD, n - 1)])
            ends[i + 1] = ends[i] + offsets[ids[i] + 1] - offsets[ids[i]]
    new_text = np.empty(ends[n], np.uint8)
    cdef uint8_t[::1] out = new_text
    with nogil:
        for i in range(n):
            prefetch(terms.offsets + ids[min(i + 2 * AHEAD, n - 1)])
            prefetch(terms.text + offsets[ids[min(i + AHEAD, n - 1)]])
            memcpy(&out[ends[i]], terms.text + offsets[ids[i]], ends[i + 1] - ends[i])
    return new_text, new_offsets


def sort(const uint8_t[::1] text, const int64_t[::1] offsets, const int32_t[::1] ids):
    """Give the ids in the order of their terms, which is Python's order of str.

    A radix sort from the first byte on. UTF-8 sorts as code points do.
    """
    cdef Packed terms = checked(text, offsets, ids)
    cdef Py_ssize_t n = ids.shape[0], i, work_done = 0
    cdef Buffer[Item] items, spare
    cdef Buffer[Group] pending
    cdef Group group
    result = np.empty(n, np.int32)
    cdef int32_t[::1] order = result
    with nogil:
        items.resize(n)
        spare.resize(n)
        for i in range(n):
            items.data[i].id = ids[i]
        pending.push(Group(0, n, 0, False))
        while pending.size:
            pending.size -= 1
            group = pending.data[pending.size]
            if not group.has_keys:
                load_keys(terms, items.data, group)
            if group.end - group.start <= SMALL_GROUP:
                sort_by_insertion(items.data, group, pending)
            else:
                split_by_byte(items.data, spare.data, group, pending)
            poll(&work_done, group.end - group.start)
        for i in range(n):
            order[i] = items.data[i].id
    return result


cdef void load_keys(Packed terms, Item* items, Group group) noexcept nogil:
    cdef Py_ssize_t i, k, left, last = group.end - 1
    cdef const uint8_t* term
    cdef uint64_t key
    for i in range(group.start, group.end):
        prefetch(terms.offsets + items[min(i + AHEAD, last)].id)
        prefetch(terms.text + terms.offsets[items[min(i + AHEAD // 2, last)].id])
        term = terms.text + terms.offsets[items[i].id] + group.depth
        left = terms.text + terms.offsets[items[i].id + 1] - term
        key = 0
        if term + 8 <= terms.end:
            for k in range(8):  # Compilers make this one load.
                key = key << 8 | term[k]
        else:
            for k in range(8):
                key = key << 8 | (term[k] if k < left else 0)
        key &= ~(~<uint64_t>0 >> 8 * min(left, <Py_ssize_t>KEY_BYTES))
        key |= min(left, KEY_BYTES + 1)
        items[i].key = key


cdef inline int defer_tie(
    const Item* items, Py_ssize_t start, Py_ssize_t end, Py_ssize_t depth,
    Buffer[Group]& pending,
) except -1 nogil:
    """Queue items with equal keys to be sorted by the bytes that follow."""
    if end - start > 1 and items[start].key & 0xFF > KEY_BYTES:
        pending.push(Group(start, end, depth + KEY_BYTES, False))
    return 0


cdef int sort_by_insertion(
    Item* items, Group group, Buffer[Group]& pending
) except -1 nogil:
    cdef Py_ssize_t i, j, tie_start = group.start
    cdef Item item
    for i in range(group.start + 1, group.end):
        item = items[i]
        j = i
        while j > group.start and items[j - 1].key > item.key:
            items[j] = items[j - 1]
            j -= 1
        items[j] = item
    for i in range(group.start + 1, group.end + 1):
        if i == group.end or items[i].key != items[tie_start].key:
            defer_tie(items, tie_start, i, group.depth, pending)
            tie_start = i
    return 0


cdef int split_by_byte(
    Item* items, Item* spare, Group group, Buffer[Group]& pending
) except -1 nogil:
    """Distribute the items by the first byte in which their keys differ."""
    cdef Py_ssize_t places[256]
    cdef Py_ssize_t i, byte, size, start = group.start
    cdef uint64_t differing = 0
    cdef int shift = 56
    for i in range(group.start, group.end):
        differing |= items[i].key ^ items[group.start].key
    if not differing:
        return defer_tie(items, group.start, group.end, group.depth, pending)
    while not differing >> shift:
        shift -= 8

    memset(places, 0, sizeof(places))
    for i in range(group.start, group.end):
        places[(items[i].key >> shift) & 0xFF] += 1
    for byte in range(256):
        size = places[byte]
        places[byte] = start
        if size > 1:
            pending.push(Group(start, start + size, group.depth, True))
        start += size
    for i in range(group.start, group.end):
        byte = (items[i].key >> shift) & 0xFF
        spare[places[byte]] = items[i]
        places[byte] += 1
    size = group.end - group.start
    memcpy(items + group.start, spare + group.start, size * sizeof(Item))
    return 0

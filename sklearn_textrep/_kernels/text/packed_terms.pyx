"""Work on terms packed as UTF-8 bytes and offsets: decode, pick, sort and merge."""

cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..core.memory cimport owning
from ..core.support cimport Buffer, check_offsets, poll, prefetch

import numpy as np


cdef enum:
    AHEAD = 40  # How many terms ahead to prefetch.
    SHORT = 32
    KEY_BYTES = 7
    NEXT_KEY_BYTES = 3
    SMALL_GROUP = 24
    LOADED_TOGETHER = 64  # Groups. Most are tiny, and alone would each wait for memory.
    DIGIT_BITS = 12
    N_BUCKETS = 1 << 16

cdef struct Item:
    # Seven bytes of the term, then how many are left, capped at eight. The count
    # orders a term before itself followed by NUL.
    uint64_t key
    # The same for the three bytes after those. Most ties end there, and so need no
    # second visit to the text.
    uint32_t next_key
    int32_t id

cdef struct Group:
    # Items start..end, whose terms agree before byte `depth`.
    Py_ssize_t start
    Py_ssize_t end
    Py_ssize_t depth
    # How many bytes from there the keys hold: 0 if they are not loaded yet.
    int key_bytes

cdef struct Packed:
    const uint8_t* text
    const uint8_t* end
    const int64_t* offsets


cdef Packed checked(
    const uint8_t[::1] text, const int64_t[::1] offsets, const int32_t[::1] ids
) except *:
    cdef Py_ssize_t i
    check_offsets(&offsets[0], offsets.shape[0], text.shape[0])
    for i in range(0 if ids is None else ids.shape[0]):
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
    cdef Py_ssize_t n = ids.shape[0], i, length
    cdef const uint8_t* term
    cdef Buffer[uint8_t] out
    new_offsets = np.zeros(n + 1, np.int64)
    cdef int64_t[::1] ends = new_offsets
    with nogil:
        out.reserve(min(text.shape[0], 64 * n) + SHORT)  # A guess, to spare growth.
        for i in range(n):
            prefetch(terms.offsets + ids[min(i + 2 * AHEAD, n - 1)])
            prefetch(terms.text + offsets[ids[min(i + AHEAD, n - 1)]])
            term = terms.text + offsets[ids[i]]
            length = offsets[ids[i] + 1] - offsets[ids[i]]
            out.reserve(ends[i] + length + SHORT)
            copy_term(out.data + ends[i], term, length, terms.end)
            ends[i + 1] = ends[i] + length
    out.size = ends[n]
    return owning(out.release(), ends[n], np.uint8), new_offsets


def start_with(const uint8_t[::1] text, const int64_t[::1] offsets, bytes prefix):
    """Tell for each term whether it starts with `prefix`, of up to seven bytes."""
    cdef Packed terms = checked(text, offsets, None)
    cdef Py_ssize_t i, left, length = len(prefix)
    if length > KEY_BYTES:
        raise ValueError(f"The prefix {prefix!r} is too long.")
    cdef uint64_t wanted = int.from_bytes(prefix + bytes([length]), "big")
    result = np.empty(offsets.shape[0] - 1, np.uint8)
    cdef uint8_t[::1] does = result
    with nogil:
        for i in range(does.shape[0]):
            left = min(offsets[i + 1] - offsets[i], length)
            does[i] = key_at(terms, terms.text + offsets[i], left, length) == wanted
    return result.view(bool)


def is_sorted(const uint8_t[::1] text, const int64_t[::1] offsets):
    cdef Packed terms = checked(text, offsets, None)
    cdef Py_ssize_t i = 1, n = offsets.shape[0] - 1
    with nogil:
        while i < n and compare(terms, i - 1, terms, i) < 0:
            i += 1
    return i >= n


def merge(
    const uint8_t[::1] a_text, const int64_t[::1] a_offsets,
    const uint8_t[::1] b_text, const int64_t[::1] b_offsets,
):
    """Give two sorted lists' union as (text, offsets), and their terms' ids in it."""
    cdef Packed a = checked(a_text, a_offsets, None)
    cdef Packed b = checked(b_text, b_offsets, None)
    cdef Py_ssize_t n_a = a_offsets.shape[0] - 1, n_b = b_offsets.shape[0] - 1
    cdef Py_ssize_t i = 0, j = 0, n = 0
    cdef Buffer[uint8_t] text
    cdef Buffer[int64_t] offsets
    cdef const uint8_t* term
    cdef Py_ssize_t length
    cdef int order
    if n_a + n_b > INT32_MAX:
        raise ValueError("There are more than 2,147,483,647 distinct terms.")
    result = np.empty(n_a + 1, np.int32), np.empty(n_b + 1, np.int32)
    cdef int32_t[::1] a_ids = result[0], b_ids = result[1]
    with nogil:
        text.reserve(a_text.shape[0] + b_text.shape[0] + SHORT)
        offsets.reserve(n_a + n_b + 1)
        offsets.data[0] = 0
        while i < n_a or j < n_b:
            order = 1 if i == n_a else -1 if j == n_b else compare(a, i, b, j)
            if order <= 0:
                term, length = a.text + a.offsets[i], a.offsets[i + 1] - a.offsets[i]
                copy_term(text.data + text.size, term, length, a.end)
            else:
                term, length = b.text + b.offsets[j], b.offsets[j + 1] - b.offsets[j]
                copy_term(text.data + text.size, term, length, b.end)
            a_ids[i] = b_ids[j] = n  # The one that waits is written again.
            i, j, n = i + (order <= 0), j + (order >= 0), n + 1
            text.size += length
            offsets.data[n] = text.size
    length, offsets.size = text.size, n + 1
    union = owning(text.release(), length, "B"), owning(offsets.release(), n + 1, "i8")
    return union, result[0][:n_a], result[1][:n_b]


cdef inline void copy_term(
    uint8_t* out, const uint8_t* term, Py_ssize_t length, const uint8_t* end
) noexcept nogil:
    if length <= SHORT <= end - term:
        memcpy(out, term, SHORT)  # A fixed size is inlined.
    else:
        memcpy(out, term, length)


cdef inline int compare(Packed a, Py_ssize_t i, Packed b, Py_ssize_t j) noexcept nogil:
    """Give -1, 0 or 1 as term i of `a` is before, equal to or after term j of `b`."""
    cdef Py_ssize_t a_at = a.offsets[i], b_at = b.offsets[j]
    cdef uint64_t a_key, b_key
    while True:
        a_key = key_at(a, a.text + a_at, a.offsets[i + 1] - a_at, KEY_BYTES)
        b_key = key_at(b, b.text + b_at, b.offsets[j + 1] - b_at, KEY_BYTES)
        if a_key != b_key or a_key & 0xFF <= KEY_BYTES:
            return (a_key > b_key) - (a_key < b_key)
        a_at, b_at = a_at + KEY_BYTES, b_at + KEY_BYTES


def sort(const uint8_t[::1] text, const int64_t[::1] offsets, const int32_t[::1] ids):
    """Give the ids in the order of their terms, which is Python's order of str.

    A radix sort from the first bits on. UTF-8 sorts as code points do. Many terms are
    first dealt out by two bytes, so that the rest of the work is done in the cache.
    """
    cdef Packed terms = checked(text, offsets, ids)
    cdef Py_ssize_t n = ids.shape[0], start = 0, end, bucket, depth
    cdef Buffer[int32_t] ends
    cdef Workspace space = Workspace()
    result = np.array(ids, np.int32) if n < N_BUCKETS else np.empty(n, np.int32)
    cdef int32_t[::1] order = result
    with nogil:
        if n < N_BUCKETS:
            sort_ids(terms, &order[0], n, 0, space)
        else:
            deal_out(terms, &ids[0], n, &order[0], ends)
        for bucket in range(ends.size):
            end = ends.data[bucket]
            depth = 2 if bucket % 256 else 0  # A second byte of 0 may be a missing one.
            if end - start > 1:
                sort_ids(terms, &order[start], end - start, depth, space)
            start = end
    return result


cdef int deal_out(
    Packed terms, const int32_t* ids, Py_ssize_t n, int32_t* out, Buffer[int32_t]& ends
) except -1 nogil:
    """Order the ids by their terms' first two bytes, and note each bucket's end."""
    cdef Py_ssize_t i, bucket, size, start = 0
    ends.resize_zeroed(N_BUCKETS)
    for i in range(n):
        ends.data[bucket_of(terms, ids[i])] += 1
    for bucket in range(N_BUCKETS):
        size, ends.data[bucket] = ends.data[bucket], start
        start += size
    for i in range(n):
        bucket = bucket_of(terms, ids[i])
        out[ends.data[bucket]] = ids[i]
        ends.data[bucket] += 1
    return 0


cdef inline Py_ssize_t bucket_of(Packed terms, int32_t id) noexcept nogil:
    cdef const uint8_t* term = terms.text + terms.offsets[id]
    cdef Py_ssize_t length = terms.offsets[id + 1] - terms.offsets[id]
    return (term[0] << 8 if length else 0) | (term[1] if length > 1 else 0)


@cython.final
cdef class Workspace:
    cdef Buffer[Item] items, spare
    cdef Buffer[Group] pending, unloaded
    cdef Py_ssize_t work_done


cdef int sort_ids(
    Packed terms, int32_t* ids, Py_ssize_t n, Py_ssize_t depth, Workspace space
) except -1 nogil:
    """Sort in place the ids of terms that agree before byte `depth`."""
    cdef Py_ssize_t i
    cdef Group group
    space.items.reserve(n)
    space.spare.reserve(n)
    cdef Item* items = space.items.data
    for i in range(n):
        items[i].id = ids[i]
    space.unloaded.push(Group(0, n, depth, 0))
    while space.pending.size or space.unloaded.size:
        if not space.pending.size or space.unloaded.size == LOADED_TOGETHER:
            load_groups(terms, items, space.unloaded, space.pending)
        space.pending.size -= 1
        group = space.pending.data[space.pending.size]
        if not group.key_bytes:
            space.unloaded.push(group)
        elif group.end - group.start <= SMALL_GROUP:
            sort_by_insertion(items, group, space.pending)
        else:
            split_by_digit(items, space.spare.data, group, space.pending)
        poll(&space.work_done, group.end - group.start)
    for i in range(n):
        ids[i] = items[i].id
    return 0


cdef inline uint64_t key_at(
    Packed terms, const uint8_t* start, Py_ssize_t left, Py_ssize_t n_bytes
) noexcept nogil:
    cdef uint64_t key = 0
    cdef int k
    if start + 8 <= terms.end:
        for k in range(8):  # Compilers make this one load.
            key = key << 8 | start[k]
    else:
        for k in range(8):
            key = key << 8 | (start[k] if k < left else 0)
    key &= ~(~<uint64_t>0 >> 8 * min(left, n_bytes))
    return key >> 8 * (KEY_BYTES - n_bytes) | min(left, n_bytes + 1)


cdef int load_groups(
    Packed terms, Item* items, Buffer[Group]& unloaded, Buffer[Group]& pending
) except -1 nogil:
    """Load the keys of the unloaded groups, and move those to `pending`."""
    cdef Py_ssize_t i
    cdef Group group
    for group in unloaded.data[:unloaded.size]:
        for i in range(group.start, min(group.end, group.start + AHEAD)):
            prefetch(terms.offsets + items[i].id)
    for group in unloaded.data[:unloaded.size]:
        for i in range(group.start, min(group.end, group.start + AHEAD)):
            prefetch(terms.text + terms.offsets[items[i].id] + group.depth)
    for group in unloaded.data[:unloaded.size]:
        load_keys(terms, items, group)
        pending.push(Group(group.start, group.end, group.depth, KEY_BYTES))
    unloaded.size = 0
    return 0


cdef void load_keys(Packed terms, Item* items, Group group) noexcept nogil:
    cdef Py_ssize_t i, left, skipped, last = group.end - 1
    cdef const uint8_t* term
    for i in range(group.start, group.end):
        prefetch(terms.offsets + items[min(i + 2 * AHEAD, last)].id)
        prefetch(terms.text + terms.offsets[items[min(i + AHEAD, last)].id])
        term = terms.text + terms.offsets[items[i].id] + group.depth
        left = terms.text + terms.offsets[items[i].id + 1] - term
        skipped = min(left, <Py_ssize_t>KEY_BYTES)
        items[i].key = key_at(terms, term, left, KEY_BYTES)
        term, left = term + skipped, left - skipped
        items[i].next_key = key_at(terms, term, left, NEXT_KEY_BYTES)


cdef inline int defer_tie(
    Item* items, Py_ssize_t start, Py_ssize_t end, Group group, Buffer[Group]& pending
) except -1 nogil:
    """Queue items with equal keys to be sorted by the bytes that follow."""
    cdef Py_ssize_t i
    if end - start < 2 or <int>(items[start].key & 0xFF) <= group.key_bytes:
        return 0
    cdef Group tie = Group(start, end, group.depth + group.key_bytes, 0)
    if group.key_bytes == KEY_BYTES:
        tie.key_bytes = NEXT_KEY_BYTES
        for i in range(start, end):
            items[i].key = items[i].next_key
    pending.push(tie)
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
            defer_tie(items, tie_start, i, group, pending)
            tie_start = i
    return 0


cdef int split_by_digit(
    Item* items, Item* spare, Group group, Buffer[Group]& pending
) except -1 nogil:
    """Distribute the items by the first bits in which their keys differ."""
    cdef uint32_t places[1 << DIGIT_BITS]
    cdef Py_ssize_t i, digit, size, start = group.start, n = group.end - group.start
    cdef uint64_t differing = 0
    for i in range(group.start, group.end):
        differing |= items[i].key ^ items[group.start].key
    if not differing:
        return defer_tie(items, group.start, group.end, group, pending)
    # About as many buckets as items.
    cdef int top = 64, width = 6
    while not differing >> (top - 1):
        top -= 1
    while width < DIGIT_BITS and n >> width:
        width += 1
    cdef int shift = max(top - width, 0)
    cdef uint64_t mask = (1 << width) - 1

    memset(places, 0, sizeof(uint32_t) << width)
    for i in range(group.start, group.end):
        places[(items[i].key >> shift) & mask] += 1
    for digit in range(1 << width):
        size = places[digit]
        places[digit] = start - group.start
        if size > 1:
            pending.push(Group(start, start + size, group.depth, group.key_bytes))
        start += size
    for i in range(group.start, group.end):
        digit = (items[i].key >> shift) & mask
        spare[places[digit]] = items[i]
        places[digit] += 1
    memcpy(items + group.start, spare, n * sizeof(Item))
    return 0

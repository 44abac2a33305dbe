"""The loops of the compact form in which models are saved."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memmove

from ..core.memory cimport owning
from ..core.support cimport Buffer, check_offsets

import numpy as np


cdef enum:
    MOST = 255
    SHORT = 32  # A copy of this fixed size is inlined.

ctypedef fused Bits:
    uint32_t
    uint64_t


def decode_values(
    const uint8_t[::1] codes, const Bits[::1] common, const Bits[::1] others
):
    """Give each code's place in `common`. A code past those is the next of `others`."""
    cdef Py_ssize_t i, n_others = 0
    result = np.empty(codes.shape[0], f"u{sizeof(Bits)}")
    cdef Bits[::1] values = result
    with nogil:
        for i in range(codes.shape[0]):
            if codes[i] < common.shape[0]:
                values[i] = common[codes[i]]
            else:
                values[i] = others[n_others] if n_others < others.shape[0] else 0
                n_others += 1
    if n_others != others.shape[0]:
        raise ValueError("its values are not valid")
    return result


def encode_terms(const uint8_t[::1] text, const int64_t[::1] offsets):
    """Write each term as what it adds to the start of the one before.

    That is one byte for how many bytes they share, the size of the rest, and the rest.
    A size is the sum of its bytes, and goes on while they are 255.
    """
    check_offsets(&offsets[0], offsets.shape[0], text.shape[0])
    cdef const uint8_t* term
    cdef Py_ssize_t i, size, shared, most, last_size = 0
    cdef Buffer[uint8_t] code
    with nogil:
        code.reserve(1)
        for i in range(offsets.shape[0] - 1):
            term, size = &text[0] + offsets[i], offsets[i + 1] - offsets[i]
            shared, most = 0, min(size, last_size, <Py_ssize_t>MOST)
            while shared < most and term[shared] == term[shared - last_size]:
                shared += 1
            code.push(shared)
            last_size, size = size, size - shared
            for _ in range(size // MOST):
                code.push(MOST)
            code.push(size % MOST)
            code.resize(code.size + size)
            memcpy(code.data + code.size - size, term + shared, size)
    size = code.size
    return owning(code.release(), size, np.uint8)


def decode_terms(const uint8_t[::1] code, Py_ssize_t n_terms, Py_ssize_t n_bytes):
    """Give the text and offsets of `n_terms` terms that have `n_bytes` in all."""
    cdef Py_ssize_t n = code.shape[0], i = 0, at = 0, last = 0, end = 0, shared, size
    if not (0 <= n_terms <= n and 0 <= n_bytes <= MOST * n):
        raise ValueError("its terms are cut short")
    result = np.empty(n_bytes + SHORT, np.uint8), np.zeros(n_terms + 1, np.int64)
    cdef uint8_t[::1] text = result[0]
    cdef int64_t[::1] offsets = result[1]
    with nogil:
        while i < n_terms and at + 2 <= n:
            shared, size, at = code[at], code[at + 1], at + 2
            while code[at - 1] == MOST and at < n:
                size, at = size + code[at], at + 1
            if shared > end - last or size > min(n - at, n_bytes - end - shared):
                break
            if shared + size <= SHORT <= n - at:
                memmove(&text[end], &text[last], SHORT)
                memcpy(&text[end + shared], &code[at], SHORT)
            else:
                memcpy(&text[end], &text[last], shared)
                memcpy(&text[end + shared], &code[0] + at, size)
            last, end, at, i = end, end + shared + size, at + size, i + 1
            offsets[i] = end
    if (i, at, end) != (n_terms, n, n_bytes):
        raise ValueError("its terms are not valid")
    return result[0][:n_bytes], result[1]

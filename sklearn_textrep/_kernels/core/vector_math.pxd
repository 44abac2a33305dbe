from libc.stdint cimport uint32_t, uint64_t

from .support cimport prefetch


cdef extern from "core/vector_math.h" namespace "textrep" nogil:
    const int LANES
    void dot_rows(const float* x, float** rows, int n, int width, float* out) noexcept
    void add_rows(
        float* target, float** rows, const float* weights, int stride, int n, int width
    ) noexcept
    void adagrad(
        float* a, float* a_squares, float* b, float* b_squares, float step, int width
    ) noexcept


cdef inline void prefetch_row(const float* row, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t d
    for d in range(0, width, 16):
        prefetch(row + d)
    prefetch(row + width - 1)


cdef inline uint64_t random_bits(uint64_t* state) noexcept nogil:
    """Give the next number of the SplitMix64 generator."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = (state[0] ^ state[0] >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31


cdef inline uint32_t random_below(uint64_t* state, uint32_t bound) noexcept nogil:
    return (random_bits(state) >> 32) * bound >> 32


cdef inline float random_share(uint64_t* state) noexcept nogil:
    """Give a number from 0 up to, but not including, 1."""
    return <int>(random_bits(state) >> 40) * <float>(1.0 / (1 << 24))

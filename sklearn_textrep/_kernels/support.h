// The few things that Cython cannot say: a growable array and compiler hints.
#pragma once

#include <Python.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif
#if defined(_MSC_VER)
#include <intrin.h>
#endif
#if PY_BIG_ENDIAN
#error "The kernels pack bytes into integers in little-endian order."
#endif

namespace textrep {

inline void prefetch(const void* address) {
#if defined(__GNUC__)
    __builtin_prefetch(address);
#elif defined(_M_X64)
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

// The place of the lowest bit that is set.
inline int lowest_bit(uint64_t bits) {
#if defined(_MSC_VER)
    unsigned long place;
    _BitScanForward64(&place, bits);
    return static_cast<int>(place);
#else
    return __builtin_ctzll(bits);
#endif
}

inline uint64_t load64(const uint8_t* bytes) {
    uint64_t value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

// The sanitizer can only watch what malloc gives.
#if defined(MADV_HUGEPAGE) && !defined(__SANITIZE_ADDRESS__)
// Random access to a large table spends its time on TLB misses, unless it lies in huge
// pages. Those survive growth only in a mapping of its own, of a whole number of them.
constexpr size_t HUGE_PAGE = size_t{1} << 21, LARGE = 4 * HUGE_PAGE;

inline size_t in_whole_pages(size_t n_bytes) {
    return (n_bytes + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1);
}

inline void deallocate(void* data, size_t n_bytes) {
    n_bytes < LARGE ? std::free(data) : void(munmap(data, in_whole_pages(n_bytes)));
}

// As realloc. The size of a block tells where it came from.
inline void* reallocate(void* data, size_t n_bytes, size_t wanted) {
    if (n_bytes < LARGE && wanted < LARGE) return std::realloc(data, wanted);
    const size_t size = in_whole_pages(wanted);
    void* moved;
    if (n_bytes >= LARGE && wanted >= LARGE) {
        moved = mremap(data, in_whole_pages(n_bytes), size, MREMAP_MAYMOVE);
        return moved == MAP_FAILED ? nullptr : moved;
    }
    if (wanted < LARGE) {
        moved = std::malloc(wanted);
    } else {
        moved = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (moved == MAP_FAILED) return nullptr;
        madvise(moved, size, MADV_HUGEPAGE);
    }
    if (moved && data) {
        std::memcpy(moved, data, n_bytes < wanted ? n_bytes : wanted);
        deallocate(data, n_bytes);
    }
    return moved;
}
#else
inline void deallocate(void* data, size_t) { std::free(data); }
inline void* reallocate(void* data, size_t, size_t wanted) {
    return std::realloc(data, wanted);
}
#endif

// Cython raises it as a MemoryError with this message.
struct OutOfMemory : std::bad_alloc {
    const char* what() const noexcept override {
        return "There is not enough memory for this much text. Pass less at a time.";
    }
};

// Unlike std::vector, it leaves new items uninitialised and grows a large block
// without holding two copies of it.
template <class T>
struct Buffer {
    T* data = nullptr;
    Py_ssize_t size = 0;
    Py_ssize_t capacity = 0;

    Buffer() = default;
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { deallocate(data, capacity * sizeof(T)); }

    void reserve(Py_ssize_t wanted) {
        if (wanted > capacity || !data) grow(wanted);
    }
    void resize(Py_ssize_t wanted) {
        reserve(wanted);
        size = wanted;
    }
    // Items past the old size are zero.
    void resize_zeroed(Py_ssize_t wanted) {
        reserve(wanted);
        if (wanted > size) std::memset(data + size, 0, (wanted - size) * sizeof(T));
        size = wanted;
    }
    void push(T item) {
        reserve(size + 1);
        data[size++] = item;
    }
    // Give the memory up, without what is unused. The caller must deallocate it, as
    // one byte more than its items.
    T* release() {
        void* kept = reallocate(data, capacity * sizeof(T), size * sizeof(T) + 1);
        if (!kept) throw OutOfMemory();
        data = nullptr;
        size = capacity = 0;
        return static_cast<T*>(kept);
    }
    void swap(Buffer& other) {
        exchange(data, other.data);
        exchange(size, other.size);
        exchange(capacity, other.capacity);
    }

private:
    template <class U>
    static void exchange(U& a, U& b) {
        U kept = a;
        a = b;
        b = kept;
    }
    void grow(Py_ssize_t wanted) {
        if (wanted < 0 || wanted > PY_SSIZE_T_MAX / 4 / Py_ssize_t(sizeof(T))) {
            throw OutOfMemory();
        }
        Py_ssize_t next = capacity ? 2 * capacity : 16;
        if (next < wanted) next = wanted;
        void* moved = reallocate(data, capacity * sizeof(T), next * sizeof(T));
        if (!moved) throw OutOfMemory();
        data = static_cast<T*>(moved);
        capacity = next;
    }
};

}  // namespace textrep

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

// Random access to a large table spends most of its time on TLB misses otherwise.
inline void prefer_huge_pages(void* data, size_t n_bytes) {
#if defined(MADV_HUGEPAGE)
    if (n_bytes >= (size_t{1} << 21)) {
        const uintptr_t start = reinterpret_cast<uintptr_t>(data);
        const uintptr_t page = start & ~uintptr_t{4095};
        madvise(reinterpret_cast<void*>(page), n_bytes + (start - page), MADV_HUGEPAGE);
    }
#endif
}

// Cython raises it as a MemoryError with this message.
struct OutOfMemory : std::bad_alloc {
    const char* what() const noexcept override {
        return "There is not enough memory for this much text. Pass less at a time.";
    }
};

// Unlike std::vector, it leaves new items uninitialised and grows by realloc, which
// moves a large block without holding two copies of it.
template <class T>
struct Buffer {
    T* data = nullptr;
    Py_ssize_t size = 0;
    Py_ssize_t capacity = 0;

    Buffer() = default;
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { std::free(data); }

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
    // Give the memory up, without what is unused. The caller must free it.
    T* release() {
        void* kept = std::realloc(data, (size + 1) * sizeof(T));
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
        void* moved = std::realloc(data, next * sizeof(T));
        if (!moved) throw OutOfMemory();
        prefer_huge_pages(moved, next * sizeof(T));
        data = static_cast<T*>(moved);
        capacity = next;
    }
};

}  // namespace textrep

// The few things that Cython cannot say: a growable array and compiler hints.
#pragma once

#include <Python.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

#if defined(__linux__)
#include <sys/mman.h>
#endif
#if PY_BIG_ENDIAN
#error "The kernels pack bytes into integers in little-endian order."
#endif

namespace textrep {

inline void prefetch(const void* address) { __builtin_prefetch(address); }

// The place of the lowest bit that is set.
inline int lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }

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

// As in Python's C API, -1 tells that an error is set. C++'s exceptions would make every
// kernel slower to compile.
__attribute__((cold)) inline int out_of_memory() {
    const PyGILState_STATE state = PyGILState_Ensure();
    PyErr_SetString(PyExc_MemoryError,
                    "There is not enough memory for this much text. Pass less at a time.");
    PyGILState_Release(state);
    return -1;
}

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

    int reserve(Py_ssize_t wanted) { return wanted > capacity || !data ? grow(wanted) : 0; }
    int resize(Py_ssize_t wanted) {
        if (reserve(wanted)) return -1;
        size = wanted;
        return 0;
    }
    // Items past the old size are zero.
    int resize_zeroed(Py_ssize_t wanted) {
        if (reserve(wanted)) return -1;
        if (wanted > size) std::memset(data + size, 0, (wanted - size) * sizeof(T));
        size = wanted;
        return 0;
    }
    int push(T item) {
        if (reserve(size + 1)) return -1;
        data[size++] = item;
        return 0;
    }
    // Give the memory up, without what is unused. The caller must deallocate it, as
    // one byte more than its items.
    T* release() {
        void* kept = reallocate(data, capacity * sizeof(T), size * sizeof(T) + 1);
        if (!kept) {
            out_of_memory();
            return nullptr;
        }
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
    __attribute__((noinline)) int grow(Py_ssize_t wanted) {
        if (wanted < 0 || wanted > PY_SSIZE_T_MAX / 4 / Py_ssize_t(sizeof(T))) {
            return out_of_memory();
        }
        Py_ssize_t next = capacity ? 2 * capacity : 16;
        if (next < wanted) next = wanted;
        void* moved = reallocate(data, capacity * sizeof(T), next * sizeof(T));
        if (!moved) return out_of_memory();
        data = static_cast<T*>(moved);
        capacity = next;
        return 0;
    }
};

}  // namespace textrep

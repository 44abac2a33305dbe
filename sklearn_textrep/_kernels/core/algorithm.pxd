# Cython's own declarations spell out a comparison's type in a way that libc++ refuses
# or miscompiles, and they need exceptions. These let the compiler work the types out.
cdef extern from "<algorithm>" nogil:
    """
    // Without a comparison, std::sort would call into libc++, which Zig's builds lack.
    template <class T>
    void sort_numbers(T* first, T* last) {
        std::sort(first, last, [](T a, T b) { return a < b; });
    }
    """
    void sort_numbers(...) noexcept
    void sort "std::sort"(...) noexcept
    bint binary_search "std::binary_search"(...) noexcept
    void push_heap "std::push_heap"(...) noexcept
    void pop_heap "std::pop_heap"(...) noexcept

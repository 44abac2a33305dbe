// Batcher's bitonic sort, on a vector of keys at a time. Its comparisons are fixed in
// advance, so it has no branches to mispredict, which is what other sorts of a row cost.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/dispatch.h"

namespace textrep {

typedef int32_t Four __attribute__((vector_size(16), may_alias));
typedef int32_t Eight __attribute__((vector_size(32), may_alias));

// Exchange each lane i with the lane i ^ X.
template <int X>
TEXTREP_INLINE void exchange(Four& v) {
    v = Four{v[X % 4], v[1 ^ X % 4], v[2 ^ X % 4], v[3 ^ X % 4]};
}
template <int X>
TEXTREP_INLINE void exchange(Eight& v) {
    v = Eight{v[X], v[1 ^ X], v[2 ^ X], v[3 ^ X], v[4 ^ X], v[5 ^ X], v[6 ^ X], v[7 ^ X]};
}

// Leave the smaller of each two keys in `low`, and the larger in `high`.
template <class Keys>
TEXTREP_INLINE void order(Keys& low, Keys& high) {
    const Keys a = low, b = high;
    low = a < b ? a : b;
    high = a < b ? b : a;
}

// Order each lane i and the lane i ^ X.
template <int X, class Keys>
TEXTREP_INLINE void order_lanes(Keys& v) {
    static const int32_t numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    Keys lanes, other = v;
    __builtin_memcpy(&lanes, numbers, sizeof lanes);
    exchange<X>(other);
    order(v, other);
    v = lanes < (lanes ^ X) ? v : other;
}

template <class Keys>
TEXTREP_INLINE void sort_vectors(Keys* v, size_t n) {
    constexpr bool has_eight = sizeof(Keys) == 32;
    for (size_t i = 0; i < n; i++) {
        order_lanes<1>(v[i]);
        order_lanes<3>(v[i]), order_lanes<1>(v[i]);
        if (has_eight) order_lanes<7>(v[i]), order_lanes<2>(v[i]), order_lanes<1>(v[i]);
    }
    // Merge each two sorted runs. A partner past the end counts as the largest key.
    for (size_t run = 1; run < n; run *= 2) {
        for (size_t middle = run; middle < n; middle += 2 * run) {
            const size_t start = middle - run, end = std::min(middle + run, n);
            for (size_t i = middle; i < end; i++) {  // With its mirror image.
                exchange<7>(v[i]);
                order(v[2 * middle - 1 - i], v[i]);
                exchange<7>(v[i]);
            }
            for (size_t gap = run / 2; gap; gap /= 2) {
                for (size_t i = start + gap; i < end; i = (i + 1) | gap) {
                    order(v[i - gap], v[i]);
                }
            }
            for (size_t i = start; i < end; i++) {
                if (has_eight) order_lanes<4>(v[i]);
                order_lanes<2>(v[i]), order_lanes<1>(v[i]);
            }
        }
    }
}

#if defined(TEXTREP_AVX2)
TEXTREP_AVX2 inline void sort_eights(int32_t* keys, size_t n_keys) {
    sort_vectors(reinterpret_cast<Eight*>(keys), (n_keys + 7) / 8);
}
#endif

// `keys` must start at a multiple of 32 bytes, and have room for eight more.
inline void sort_by_network(int32_t* keys, size_t n_keys) {
    std::fill_n(keys + n_keys, 8, INT32_MAX);
#if defined(TEXTREP_AVX2)
    if (HAS_AVX2) return sort_eights(keys, n_keys);
#endif
    sort_vectors(reinterpret_cast<Four*>(keys), (n_keys + 3) / 4);
}

}  // namespace textrep

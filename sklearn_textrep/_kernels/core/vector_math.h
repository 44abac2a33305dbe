// Arithmetic on rows of floats whose width is a multiple of LANES.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstring>

#include "dispatch.h"

namespace textrep {

constexpr int LANES = 8;

typedef float Lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

namespace generic {

// Not a reference, which Clang would take to be aligned to the whole vector.
TEXTREP_INLINE const Lanes* at(const float* row) {
    return reinterpret_cast<const Lanes*>(row);
}

// N products at once: their sums do not wait for each other.
template <int N>
TEXTREP_INLINE void dot_some(const float* x, float* const* rows, int width, float* out) {
    Lanes sums[N] = {};
    for (int d = 0; d < width; d += LANES) {
        for (int j = 0; j < N; j++) sums[j] += *at(x + d) * *at(rows[j] + d);
    }
    for (int j = 0; j < N; j++) {
        const Lanes& s = sums[j];
        out[j] = ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
    }
}

TEXTREP_INLINE void dot_rows(const float* x, float* const* rows, int n, int width,
                             float* out) {
    int j = 0;
    for (; j + 6 <= n; j += 6) dot_some<6>(x, rows + j, width, out + j);
    for (; j + 2 <= n; j += 2) dot_some<2>(x, rows + j, width, out + j);
    if (j < n) dot_some<1>(x, rows + j, width, out + j);
}

// N * LANES columns at once, which stay in registers while the rows pass.
template <int N>
TEXTREP_INLINE void add_columns(float* target, float* const* rows, const float* weights,
                                int stride, int n, int d) {
    Lanes sums[N];
    for (int k = 0; k < N; k++) sums[k] = *at(target + d + k * LANES);
    for (int j = 0; j < n; j++) {
        const float* row = rows[j] + d;
        const float weight = weights[static_cast<size_t>(j) * stride];
        for (int k = 0; k < N; k++) sums[k] += *at(row + k * LANES) * weight;
    }
    for (int k = 0; k < N; k++) *reinterpret_cast<Lanes*>(target + d + k * LANES) = sums[k];
}

TEXTREP_INLINE void add_rows(float* target, float* const* rows, const float* weights,
                             int stride, int n, int width) {
    int d = 0;
    for (; d + 6 * LANES <= width; d += 6 * LANES) {
        add_columns<6>(target, rows, weights, stride, n, d);
    }
    for (; d < width; d += LANES) add_columns<1>(target, rows, weights, stride, n, d);
}

TEXTREP_INLINE void adagrad(float* __restrict a, float* __restrict a_squares,
                            float* __restrict b, float* __restrict b_squares, float step,
                            int width) {
    for (int d = 0; d < width; d++) {
        const float to_a = step * b[d], to_b = step * a[d];
        a[d] -= to_a / std::sqrt(a_squares[d]);
        b[d] -= to_b / std::sqrt(b_squares[d]);
        a_squares[d] += to_a * to_a;
        b_squares[d] += to_b * to_b;
    }
}

}  // namespace generic

#if defined(TEXTREP_AVX2)
#define TEXTREP_ROUTINE(name, parameters, arguments)                             \
    TEXTREP_AVX2 inline void name##_avx2 parameters { generic::name arguments; } \
    inline void name parameters {                                                \
        HAS_AVX2 ? name##_avx2 arguments : generic::name arguments;              \
    }
#else
#define TEXTREP_ROUTINE(name, parameters, arguments) \
    inline void name parameters { generic::name arguments; }
#endif

// out[j] = x . rows[j]
TEXTREP_ROUTINE(dot_rows,
                (const float* x, float* const* rows, int n, int width, float* out),
                (x, rows, n, width, out))

// target += the sum of weights[j * stride] * rows[j]
TEXTREP_ROUTINE(add_rows,
                (float* target, float* const* rows, const float* weights, int stride, int n,
                 int width),
                (target, rows, weights, stride, n, width))

// One step down the gradient of step * (a . b).
TEXTREP_ROUTINE(adagrad,
                (float* a, float* a_squares, float* b, float* b_squares, float step,
                 int width),
                (a, a_squares, b, b_squares, step, width))

}  // namespace textrep

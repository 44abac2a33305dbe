// With GCC or Clang on x86-64 a routine can be compiled twice, and the AVX2 one chosen
// when the program runs, so one build serves every processor.
#pragma once

#if defined(__GNUC__)
#define TEXTREP_INLINE inline __attribute__((always_inline))
#else
#define TEXTREP_INLINE inline
#endif

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define TEXTREP_AVX2 __attribute__((target("avx2,fma")))
static const bool HAS_AVX2 =
    (__builtin_cpu_init(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
#endif

// With GCC or Clang on x86-64 a routine can be compiled twice, and the AVX2 one chosen
// when the program runs, so one build serves every processor.
#pragma once

// TEXTREP_PLAIN lets .ci/clang test the code that other compilers get.
#if defined(__GNUC__) && !defined(TEXTREP_PLAIN)
#define TEXTREP_GNU
#endif

#if defined(TEXTREP_GNU)
#define TEXTREP_INLINE inline __attribute__((always_inline))
#else
#define TEXTREP_INLINE inline
#endif

#if defined(TEXTREP_GNU) && defined(__x86_64__) && !defined(_WIN32)
#define TEXTREP_AVX2 __attribute__((target("avx2,fma")))
static const bool HAS_AVX2 =
    (__builtin_cpu_init(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
#endif

// On x86-64 a routine can be compiled twice, and the AVX2 one chosen when the program
// runs, so one build serves every processor.
#pragma once

#define TEXTREP_INLINE inline __attribute__((always_inline))

// TEXTREP_NO_AVX2 lets .ci/clang test the code that other processors run.
#if defined(__x86_64__) && !defined(TEXTREP_NO_AVX2)
#define TEXTREP_AVX2 __attribute__((target("avx2,fma")))
static const bool HAS_AVX2 =
    (__builtin_cpu_init(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
#endif

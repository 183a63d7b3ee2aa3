/* Vectors as wide as the processor's, in the extension that GCC and Clang share. */
#pragma once
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512VNNI__)
#define LANES 16
#define X86(name) _mm512_##name
#elif defined(__AVX2__) && defined(__FMA__)
#define LANES 8
#define X86(name) _mm256_##name
#else
#define LANES 4
#endif
#ifdef X86
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PARTS(total, size) (((total) + (size) - 1) / (size))

typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

INLINE floats splat(float value) { return value - (floats){0}; }

/* Load the next vector of a row, of which only `left` values remain. */
INLINE floats load(const float *from, int64_t left, float padding) {
    if (__builtin_expect(left >= LANES, 1)) return *(const floats *)from;
    float part[LANES];
    for (int lane = 0; lane < LANES; lane++) part[lane] = lane < left ? from[lane] : padding;
    return *(floats *)part;
}

INLINE void store(float *to, int64_t left, floats values) {
    if (__builtin_expect(left >= LANES, 1)) *(floats *)to = values;
    else for (int lane = 0; lane < left; lane++) to[lane] = values[lane];
}

/* The larger of each pair of values. A NaN in `b` is passed on. */
INLINE floats larger(floats a, floats b) {
#ifdef X86
    return X86(max_ps)(a, b);
#else
    return (floats)(((a > b) & (ints)a) | (~(a > b) & (ints)b));
#endif
}

/* sum + a * b in one instruction, which GCC would avoid in a loop on some processors. */
INLINE floats add_product(floats sum, floats a, floats b) {
#ifdef X86
    return X86(fmadd_ps)(a, b, sum);
#else
    return sum + a * b;
#endif
}

/* These keep a tile's sums in their order and in their registers. The compiler would otherwise run out of them. */
#ifdef X86
#define PIN(value) __asm__ volatile("" : "+v"(value))
#define ADD_PRODUCT(sum, a, b) __asm__ volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))
#else
#define PIN(value)
#define ADD_PRODUCT(sum, a, b) ((sum) += (a) * (b))
#endif

INLINE int any_above(floats values, float bound) {
#if LANES == 16
    return _mm512_cmp_ps_mask(values, splat(bound), _CMP_GT_OQ);
#elif LANES == 8
    return _mm256_movemask_ps((floats)(values > bound));
#else
    return values[0] > bound || values[1] > bound || values[2] > bound || values[3] > bound;
#endif
}

INLINE float sum_of(floats values) {
    float sum = 0;
    UNROLLED for (int lane = 0; lane < LANES; lane++) sum += values[lane];
    return sum;
}

INLINE float largest_of(floats values) {
    float most = values[0];
    UNROLLED for (int lane = 1; lane < LANES; lane++) most = MAX(most, values[lane]);
    return most;
}

/* e^x = 2^n e^r with |r| <= ln(2)/2, and e^r by its Taylor series: right to 3e-7. For x <= 88; x < -60 counts as -60,
 * which keeps products clear of the slow denormal numbers. */
INLINE floats exponential(floats x) {
    const float rounder = 12582912.0f; /* adding 1.5 * 2^23 leaves the nearest integer in the low bits */
    x = larger(splat(-60), x);
    floats rounded = x * 1.44269504f + rounder, n = rounded - rounder;
    floats r = x - n * 0.693359375f + n * 2.12194440e-4f;
    floats series = 1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f))))));
    typedef uint32_t bits __attribute__((vector_size(4 * LANES)));
    return series * (floats)(((bits)rounded + 127) << 23);
}

int64_t lanes(void) { return LANES; }

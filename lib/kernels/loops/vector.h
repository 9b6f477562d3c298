/* Vectors of LANES floats, on the vector extensions of GCC and Clang. */
#ifndef CG_KERNELS_LOOPS_VECTOR_H
#define CG_KERNELS_LOOPS_VECTOR_H

#include "core/numbers.h"
#include "kernels/kernels.h"

#include <math.h>

/* The few operations that the extensions lack. */
#if LANES == 16 && defined(__AVX512F__)
#include <immintrin.h>
#define NATIVE_MAX        _mm512_max_ps
#define NATIVE_MIN        _mm512_min_ps
#define NATIVE_SQRT       _mm512_sqrt_ps
#define NATIVE_FMA        _mm512_fmadd_ps
#define NATIVE_BITS(mask) _mm512_test_epi32_mask((__m512i)(mask), (__m512i)(mask))
#elif LANES == 8 && defined(__AVX2__)
#include <immintrin.h>
#define NATIVE_MAX        _mm256_max_ps
#define NATIVE_MIN        _mm256_min_ps
#define NATIVE_SQRT       _mm256_sqrt_ps
#define NATIVE_FMA        _mm256_fmadd_ps
#define NATIVE_BITS(mask) _mm256_movemask_ps((__m256)(mask))
#elif LANES == 4 && defined(__SSE2__)
#include <emmintrin.h>
#define NATIVE_MAX        _mm_max_ps
#define NATIVE_MIN        _mm_min_ps
#define NATIVE_SQRT       _mm_sqrt_ps
#define NATIVE_BITS(mask) _mm_movemask_ps((__m128)(mask))
#elif LANES == 4 && defined(__aarch64__)
#include <arm_neon.h>
#define NATIVE_MAX          vmaxq_f32
#define NATIVE_MIN          vminq_f32
#define NATIVE_SQRT         vsqrtq_f32
#define NATIVE_FMA(x, y, z) vfmaq_f32(z, x, y)
#define NATIVE_BITS(mask)   vaddvq_u32((uint32x4_t)(mask) & (uint32x4_t){1, 2, 4, 8})
#endif

typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t flags __attribute__((vector_size(LANES * sizeof(float))));
typedef uint32_t words __attribute__((vector_size(LANES * sizeof(float))));
typedef float four_floats __attribute__((vector_size(4 * sizeof(float))));

#define INLINE   static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

/* Runs the statements on each vector from begin to end, with `at` its start and `width` its
 * length. They are compiled twice, so that only the last, partial vector pays for its width. */
#define EACH_VECTOR(begin, end, ...)                                                               \
    do {                                                                                           \
        int64_t at = (begin);                                                                      \
        for (const int64_t width = LANES; at + LANES <= (end); at += LANES) {                      \
            __VA_ARGS__                                                                            \
        }                                                                                          \
        if (at < (end)) {                                                                          \
            const int64_t width = (end)-at;                                                        \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    } while (0)

INLINE floats splat(float value)
{
    return value - (floats){0};
}

INLINE words lane_numbers(void)
{
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    words vector;
    memcpy(&vector, numbers, sizeof vector);
    return vector;
}

INLINE floats load_padded(const float *x, int64_t width, float padding)
{
    floats vector;
    if (width == LANES) {
        memcpy(&vector, x, sizeof vector);
        return vector;
    }
#if LANES == 16 && defined(__AVX512F__)
    return _mm512_mask_loadu_ps(splat(padding), (__mmask16)((1U << width) - 1), x);
#elif LANES == 8 && defined(__AVX2__)
    const flags inside = (flags)lane_numbers() < (int32_t)width;
    return _mm256_blendv_ps(splat(padding), _mm256_maskload_ps(x, (__m256i)inside), (__m256)inside);
#else
    float lanes[LANES];
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = lane < width ? x[lane] : padding;
    memcpy(&vector, lanes, sizeof vector);
    return vector;
#endif
}

INLINE floats load(const float *x, int64_t width)
{
    return load_padded(x, width, 0);
}

INLINE void store(float *x, int64_t width, floats vector)
{
#if LANES == 16 && defined(__AVX512F__)
    if (width == LANES)
        memcpy(x, &vector, sizeof vector);
    else
        _mm512_mask_storeu_ps(x, (__mmask16)((1U << width) - 1), vector);
#else
    memcpy(x, &vector, (size_t)width * sizeof *x);
#endif
}

/* x where the flag is set, else 0. */
INLINE floats keep(flags mask, floats x)
{
    return (floats)(mask & (flags)x);
}

INLINE floats keep_first(int64_t width, floats x)
{
    return width == LANES ? x : keep(lane_numbers() < (uint32_t)width, x);
}

INLINE floats choose(flags mask, floats yes, floats no)
{
    return (floats)((mask & (flags)yes) | (~mask & (flags)no));
}

#ifdef NATIVE_MAX
INLINE floats larger(floats x, floats y)
{
    return NATIVE_MAX(x, y);
}

INLINE floats smaller(floats x, floats y)
{
    return NATIVE_MIN(x, y);
}

INLINE floats root(floats x)
{
    return NATIVE_SQRT(x);
}

/* Bit i is lane i's flag. */
INLINE uint64_t lane_bits(flags mask)
{
    return (uint64_t)NATIVE_BITS(mask);
}
#else
INLINE floats larger(floats x, floats y)
{
    return choose(x > y, x, y);
}

INLINE floats smaller(floats x, floats y)
{
    return choose(x < y, x, y);
}

INLINE floats root(floats x)
{
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = sqrtf(x[lane]);
    return x;
}

INLINE uint64_t lane_bits(flags mask)
{
    uint64_t bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (uint64_t)(mask[lane] & 1) << lane;
    return bits;
}
#endif

/* x * y + z. A compiler is free to fuse the plain expression in one loop and not in another. */
INLINE floats multiply_add(floats x, floats y, floats z)
{
#ifdef NATIVE_FMA
    return NATIVE_FMA(x, y, z);
#else
    return x * y + z;
#endif
}

INLINE float lane_sum(floats x)
{
    four_floats quarters[LANES / 4];
    memcpy(quarters, &x, sizeof x);
    four_floats total = quarters[0];
    UNROLLED
    for (int i = 1; i < LANES / 4; i++)
        total += quarters[i];
    return (total[0] + total[2]) + (total[1] + total[3]);
}

INLINE float lane_maximum(floats x)
{
#if LANES == 16 && defined(__AVX512F__)
    return _mm512_reduce_max_ps(x);
#else
    float largest = x[0];
    UNROLLED
    for (int lane = 1; lane < LANES; lane++)
        largest = x[lane] > largest ? x[lane] : largest;
    return largest;
#endif
}

/* e^x = 2^n e^r with |r| <= ln(2) / 2, where the series to r^6 is within two units of float32. */
INLINE floats exponential(floats x)
{
    const float log2_e = 1.44269504F;
    const float ln2_high = 0.693359375F; /* short, so that n times it is exact */
    const float ln2_low = -2.12194440e-4F;
    const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */

    const floats capped = smaller(x, splat(88));
    const floats rounded = capped * log2_e + rounder;
    const floats n = rounded - rounder;
    const floats r = capped - n * ln2_high - n * ln2_low;
    floats series = r * (1.0F / 720) + 1.0F / 120;
    series = series * r + 1.0F / 24;
    series = series * r + 1.0F / 6;
    series = series * r + 0.5F;
    series = series * r + 1;
    series = series * r + 1;
    return keep(x > -87, (floats)((words)series + ((words)rounded << 23)));
}

#endif

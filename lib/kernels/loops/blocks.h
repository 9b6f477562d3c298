/* Transposing a block of a matrix. */
#ifndef CG_KERNELS_LOOPS_BLOCKS_H
#define CG_KERNELS_LOOPS_BLOCKS_H

#include "kernels/loops/vector.h"

INLINE four_floats load_four(const float *x)
{
    four_floats four;
    memcpy(&four, x, sizeof four);
    return four;
}

/* Four floats from each of LANES / 4 places. Inserting from memory takes no shuffle. */
INLINE floats load_quarters(const float *x, int64_t stride)
{
#if LANES == 16 && defined(__AVX512F__)
    floats vector = _mm512_castps128_ps512(load_four(x));
    vector = _mm512_insertf32x4(vector, load_four(x + stride), 1);
    vector = _mm512_insertf32x4(vector, load_four(x + 2 * stride), 2);
    return _mm512_insertf32x4(vector, load_four(x + 3 * stride), 3);
#elif LANES == 8 && defined(__AVX2__)
    return _mm256_set_m128(load_four(x + stride), load_four(x));
#else
    four_floats quarters[LANES / 4];
    for (int64_t q = 0; q < LANES / 4; q++)
        quarters[q] = load_four(x + q * stride);
    floats vector;
    memcpy(&vector, quarters, sizeof vector);
    return vector;
#endif
}

/* In each quarter, the first or the second halves of x and y, lane by lane in turn. */
INLINE floats zip(floats x, floats y, int half)
{
#if LANES == 16 && defined(__AVX512F__)
    return half ? _mm512_unpackhi_ps(x, y) : _mm512_unpacklo_ps(x, y);
#elif LANES == 8 && defined(__AVX2__)
    return half ? _mm256_unpackhi_ps(x, y) : _mm256_unpacklo_ps(x, y);
#else
    floats zipped = {0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        zipped[lane] = (lane % 2 ? y : x)[lane - lane % 4 + 2 * half + lane % 4 / 2];
    return zipped;
#endif
}

/* out[j * out_stride] is column j of a block of LANES rows and four columns. */
INLINE void load_four_columns(floats *out, int64_t out_stride, const float *x, int64_t stride)
{
    floats rows[4];
    UNROLLED
    for (int i = 0; i < 4; i++)
        rows[i] = load_quarters(x + i * stride, 4 * stride);
    UNROLLED
    for (int half = 0; half < 2; half++) {
        const floats even = zip(rows[0], rows[2], half);
        const floats odd = zip(rows[1], rows[3], half);
        out[out_stride * 2 * half] = zip(even, odd, 0);
        out[out_stride * (2 * half + 1)] = zip(even, odd, 1);
    }
}

/* x is rows x columns. */
static void transpose(float *out, int64_t out_stride, const float *x, int64_t stride, int64_t rows,
                      int64_t columns)
{
    const int64_t whole_rows = rows - rows % LANES;
    const int64_t whole_columns = columns - columns % 4;
    for (int64_t j = 0; j < whole_columns; j += 4) {
        for (int64_t i = 0; i < whole_rows; i += LANES) {
            floats four[4];
            load_four_columns(four, 1, x + i * stride + j, stride);
            UNROLLED
            for (int64_t k = 0; k < 4; k++)
                store(out + (j + k) * out_stride + i, LANES, four[k]);
        }
    }
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = i < whole_rows ? whole_columns : 0; j < columns; j++)
            out[j * out_stride + i] = x[i * stride + j];
}

#endif

/* Transposing a block of a matrix. */
#ifndef CG_KERNELS_LOOPS_BLOCKS_H
#define CG_KERNELS_LOOPS_BLOCKS_H

#include "kernels/loops/vector.h"

INLINE void transpose_four(float *out, int64_t out_stride, const float *x, int64_t stride)
{
    four_floats rows[4];
    UNROLLED
    for (int i = 0; i < 4; i++)
        memcpy(&rows[i], x + i * stride, sizeof rows[i]);
    UNROLLED
    for (int64_t j = 0; j < 4; j += 2) {
        const four_floats upper = {rows[0][j], rows[1][j], rows[0][j + 1], rows[1][j + 1]};
        const four_floats lower = {rows[2][j], rows[3][j], rows[2][j + 1], rows[3][j + 1]};
        const four_floats first = {upper[0], upper[1], lower[0], lower[1]};
        const four_floats second = {upper[2], upper[3], lower[2], lower[3]};
        memcpy(out + j * out_stride, &first, sizeof first);
        memcpy(out + (j + 1) * out_stride, &second, sizeof second);
    }
}

/* x is rows x columns. */
static void transpose(float *out, int64_t out_stride, const float *x, int64_t stride, int64_t rows,
                      int64_t columns)
{
    const int64_t whole_rows = rows - rows % 4;
    const int64_t whole_columns = columns - columns % 4;
    for (int64_t j = 0; j < whole_columns; j += 4)
        for (int64_t i = 0; i < whole_rows; i += 4)
            transpose_four(out + j * out_stride + i, out_stride, x + i * stride + j, stride);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = i < whole_rows ? whole_columns : 0; j < columns; j++)
            out[j * out_stride + i] = x[i * stride + j];
}

#endif

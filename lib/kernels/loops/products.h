/* A matrix product in which each cell is one chain of multiply-adds in the order of the inner
 * index, so that its bits do not depend on how the matrices are cut into tiles or between threads.
 * A strip of b's columns is copied into the first-level cache, where all of a's rows meet it. */
#ifndef CG_KERNELS_LOOPS_PRODUCTS_H
#define CG_KERNELS_LOOPS_PRODUCTS_H

#include "kernels/loops/blocks.h"

#define STRIP_VECTORS ((int64_t)2)
#define STRIP_COLUMNS (STRIP_VECTORS * LANES)
#define STRIP_DEPTH   ((int64_t)128)
#define PRODUCT_ROWS  (LANES == 16 ? 8 : 6) /* a tile's sums stay in registers */

typedef struct strip {
    floats cells[STRIP_DEPTH][STRIP_VECTORS];
    int64_t column; /* of the product */
    int64_t width;
    int64_t start; /* along the inner index */
    int64_t depth;
} strip;

/* How many of the strip's columns are in its vector v. */
INLINE int64_t vector_width(int64_t width, int64_t v)
{
    return cg_max(0, cg_min(LANES, width - v * LANES));
}

INLINE void copy_strip(strip *s, const cg_block_product *p, int64_t width)
{
    const float *b = p->b + s->start * p->b_stride + s->column;
    for (int64_t k = 0; k < s->depth; k++) {
        UNROLLED
        for (int64_t v = 0; v < STRIP_VECTORS; v++)
            s->cells[k][v] = v * LANES < width
                                 ? load(b + k * p->b_stride + v * LANES, vector_width(width, v))
                                 : (floats){0};
    }
}

INLINE void transpose_strip(strip *s, const cg_block_product *p, int64_t width)
{
    const int64_t stride = p->b_stride;
    for (int64_t v = 0; v < STRIP_VECTORS; v++) {
        const int64_t rows = vector_width(width, v);
        const float *b = p->b + (s->column + cg_min(v * LANES, width - 1)) * stride + s->start;
        int64_t k = 0;
        for (; rows == LANES && k + 4 <= s->depth; k += 4) {
            /* Fetch the next strip: the processor does not foresee a walk along many rows. */
            const float *ahead = b + (STRIP_COLUMNS + k % 16 * LANES / 16) * stride + k / 16 * 16;
            UNROLLED
            for (int64_t row = 0; row < LANES / 4; row++)
                __builtin_prefetch(ahead + row * stride);
            load_four_columns(&s->cells[k][v], STRIP_VECTORS, b + k, stride);
        }
        for (; k < s->depth; k++) {
            s->cells[k][v] = (floats){0};
            for (int64_t row = 0; row < rows; row++)
                s->cells[k][v][row] = b[row * stride + k];
        }
    }
}

INLINE void multiply_tile(const cg_block_product *p, const strip *s, int64_t first, int rows,
                          int64_t width, bool a_transposed)
{
    const int64_t row_step = a_transposed ? 1 : p->a_stride;
    const int64_t inner_step = a_transposed ? p->a_stride : 1;
    const float *a = p->a + first * row_step + s->start * inner_step;
    float *out = p->out + first * p->out_stride + s->column;
    floats sums[PRODUCT_ROWS][STRIP_VECTORS];
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int64_t v = 0; v < STRIP_VECTORS; v++)
            sums[r][v] = (s->start > 0 || p->adds) && v * LANES < width
                             ? load(out + r * p->out_stride + v * LANES, vector_width(width, v))
                             : (floats){0};
    }
    for (int64_t k = 0; k < s->depth; k++) {
        UNROLLED
        for (int r = 0; r < rows; r++) {
            UNROLLED
            for (int64_t v = 0; v < STRIP_VECTORS; v++)
                sums[r][v] = multiply_add(splat(a[r * row_step + k * inner_step]), s->cells[k][v],
                                          sums[r][v]);
        }
    }
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int64_t v = 0; v < STRIP_VECTORS; v++)
            if (v * LANES < width)
                store(out + r * p->out_stride + v * LANES, vector_width(width, v), sums[r][v]);
    }
}

INLINE void multiply_tiles(const cg_block_product *p, const strip *s, int64_t width,
                           bool a_transposed)
{
    int64_t first = 0;
    for (; first + PRODUCT_ROWS <= p->rows; first += PRODUCT_ROWS)
        multiply_tile(p, s, first, PRODUCT_ROWS, width, a_transposed);
    for (; first < p->rows; first++)
        multiply_tile(p, s, first, 1, width, a_transposed);
}

INLINE void multiply_strip(const cg_block_product *p, strip *s, int64_t width)
{
    if (p->b_transposed)
        transpose_strip(s, p, width);
    else
        copy_strip(s, p, width);
    if (p->a_transposed)
        multiply_tiles(p, s, width, true);
    else
        multiply_tiles(p, s, width, false);
}

static void block_product(const cg_block_product *product)
{
    const cg_block_product p = *product;
    strip s;
    for (s.column = 0; s.column < p.columns; s.column += STRIP_COLUMNS) {
        s.width = cg_min(STRIP_COLUMNS, p.columns - s.column);
        s.start = 0;
        do {
            s.depth = cg_min(STRIP_DEPTH, p.inner - s.start);
            if (s.width == STRIP_COLUMNS)
                multiply_strip(&p, &s, STRIP_COLUMNS);
            else
                multiply_strip(&p, &s, s.width);
            s.start += STRIP_DEPTH;
        } while (s.start < p.inner);
    }
}

#endif

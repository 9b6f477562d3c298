/* A matrix product in which each cell is one chain of multiply-adds in the order of the inner
 * index, so that its bits do not depend on how the matrices are cut into tiles or between threads.
 * A strip of b's rows is transposed into the first-level cache, where all of a's rows meet it. */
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

static void fill_strip(strip *s, const cg_row_product *p)
{
    for (int64_t v = 0; v < STRIP_VECTORS; v++) {
        const int64_t rows = cg_max(0, cg_min(LANES, s->width - v * LANES));
        const float *b = p->b + (s->column + cg_min(v * LANES, s->width - 1)) * p->inner + s->start;
        int64_t k = 0;
        for (; rows == LANES && k + 4 <= s->depth; k += 4) {
            /* The processor does not foresee a walk down many rows at once. */
            const float *ahead = b + (STRIP_COLUMNS + k % 16 * LANES / 16) * p->inner + k / 16 * 16;
            UNROLLED
            for (int64_t row = 0; row < LANES / 4; row++)
                __builtin_prefetch(ahead + row * p->inner);
            load_four_columns(&s->cells[k][v], STRIP_VECTORS, b + k, p->inner);
        }
        for (; k < s->depth; k++) {
            s->cells[k][v] = (floats){0};
            for (int64_t row = 0; row < rows; row++)
                s->cells[k][v][row] = b[row * p->inner + k];
        }
    }
}

/* A tile that overhangs the last row repeats that row. */
INLINE void multiply_tile(const cg_row_product *p, const strip *s, int64_t first, int rows,
                          int64_t width)
{
    const float *a[PRODUCT_ROWS];
    float *out[PRODUCT_ROWS];
    floats sums[PRODUCT_ROWS][STRIP_VECTORS];
    UNROLLED
    for (int r = 0; r < rows; r++) {
        const int64_t row = cg_min(first + r, p->rows - 1);
        a[r] = p->a + row * p->inner + s->start;
        out[r] = p->out + row * p->out_stride + s->column;
        UNROLLED
        for (int64_t v = 0; v < STRIP_VECTORS; v++)
            sums[r][v] = (s->start > 0 || p->adds) && v * LANES < width
                             ? load(out[r] + v * LANES, cg_min(LANES, width - v * LANES))
                             : (floats){0};
    }
    for (int64_t k = 0; k < s->depth; k++) {
        UNROLLED
        for (int r = 0; r < rows; r++) {
            UNROLLED
            for (int64_t v = 0; v < STRIP_VECTORS; v++)
                sums[r][v] = multiply_add(splat(a[r][k]), s->cells[k][v], sums[r][v]);
        }
    }
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int64_t v = 0; v < STRIP_VECTORS; v++)
            if (v * LANES < width)
                store(out[r] + v * LANES, cg_min(LANES, width - v * LANES), sums[r][v]);
    }
}

INLINE void multiply_strip(const cg_row_product *p, const strip *s, int64_t width)
{
    int64_t first = 0;
    for (; first + 1 < p->rows; first += PRODUCT_ROWS)
        multiply_tile(p, s, first, PRODUCT_ROWS, width);
    if (first < p->rows)
        multiply_tile(p, s, first, 1, width);
}

static void row_products(const cg_row_product *product)
{
    const cg_row_product p = *product;
    strip s;
    for (s.column = 0; s.column < p.columns; s.column += STRIP_COLUMNS) {
        s.width = cg_min(STRIP_COLUMNS, p.columns - s.column);
        s.start = 0;
        do {
            s.depth = cg_min(STRIP_DEPTH, p.inner - s.start);
            fill_strip(&s, &p);
            if (s.width == STRIP_COLUMNS)
                multiply_strip(&p, &s, STRIP_COLUMNS);
            else
                multiply_strip(&p, &s, s.width);
            s.start += STRIP_DEPTH;
        } while (s.start < p.inner);
    }
}

#endif

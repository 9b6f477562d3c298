/* The loops of the audit's mixture. Its components lie side by side in a vector, so that nothing is
 * summed across lanes. */
#ifndef CG_KERNELS_LOOPS_DENSITIES_H
#define CG_KERNELS_LOOPS_DENSITIES_H

#include "kernels/loops/products.h"

/* Coordinates `j` of u and of v, for a tile of rows and a vector of components. */
INLINE void whiten_tile(const cg_whitening *w, const float *x, int rows, int64_t j, int64_t at,
                        int64_t width, float *out, int64_t out_stride)
{
    const float *of_u = w->weights + cg_whitening_place(w, 0, j) + at;
    const float *of_v = w->weights + cg_whitening_place(w, 1, j) + at;
    floats u[PRODUCT_ROWS];
    floats v[PRODUCT_ROWS];
    UNROLLED
    for (int r = 0; r < rows; r++) {
        u[r] = load(of_u + w->variates * w->lanes, width);
        v[r] = load(of_v + w->variates * w->lanes, width);
    }
    for (int64_t k = 0; k <= j; k++) {
        const floats for_u = load(of_u + k * w->lanes, width);
        const floats for_v = load(of_v + k * w->lanes, width);
        UNROLLED
        for (int r = 0; r < rows; r++) {
            u[r] = multiply_add(splat(x[r * w->variates + k]), for_u, u[r]);
            v[r] = multiply_add(splat(x[r * w->variates + k]), for_v, v[r]);
        }
    }
    for (int64_t k = j + 1; !w->v_is_triangular && k < w->variates; k++) {
        const floats for_v = load(of_v + k * w->lanes, width);
        UNROLLED
        for (int r = 0; r < rows; r++)
            v[r] = multiply_add(splat(x[r * w->variates + k]), for_v, v[r]);
    }
    UNROLLED
    for (int r = 0; r < rows; r++) {
        float *squares = out + r * out_stride + at;
        store(squares, width, multiply_add(u[r], u[r], j > 0 ? load(squares, width) : (floats){0}));
        store(squares + (j + 1) * w->lanes, width, v[r]);
    }
}

static void whiten_rows(const cg_whitening *whitening, const float *x, int64_t rows, float *out,
                        int64_t out_stride)
{
    const cg_whitening w = *whitening;
    EACH_VECTOR(0, w.lanes, {
        int64_t row = 0;
        for (; row + PRODUCT_ROWS <= rows; row += PRODUCT_ROWS)
            for (int64_t j = 0; j < w.variates; j++)
                whiten_tile(&w, x + row * w.variates, PRODUCT_ROWS, j, at, width,
                            out + row * out_stride, out_stride);
        for (; row < rows; row++)
            for (int64_t j = 0; j < w.variates; j++)
                whiten_tile(&w, x + row * w.variates, 1, j, at, width, out + row * out_stride,
                            out_stride);
    });
}

static float least_distance(const float *a, const float *b, int64_t variates, int64_t lanes,
                            float offset, const float *scales)
{
    floats least = splat(INFINITY);
    EACH_VECTOR(0, lanes, {
        floats sums[2] = {offset + load(a + at, width), {0}};
        for (int64_t j = 1; j <= variates; j++) {
            const floats gap = load(a + j * lanes + at, width) - load(b + j * lanes + at, width);
            const floats later = multiply_add(gap, gap, sums[0]);
            sums[0] = sums[1];
            sums[1] = later;
        }
        least = smaller(load_padded(scales + at, width, INFINITY) * (sums[0] + sums[1]), least);
    });
    return -lane_maximum(-least);
}

#endif

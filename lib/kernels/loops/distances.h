/* The loops of k-means and the GMM. They subtract before they square: |x|^2 - 2 x.c + |c|^2 as a
 * matrix product is no faster with so few centres, and loses points far from the origin. */
#ifndef CG_KERNELS_LOOPS_DISTANCES_H
#define CG_KERNELS_LOOPS_DISTANCES_H

#include "kernels/loops/arrays.h"
#include "kernels/loops/blocks.h"

#define PANEL_VECTORS ((int64_t)CG_PANEL / LANES)
#define TILE_ROWS     (8 / PANEL_VECTORS) /* eight accumulators at any width */

INLINE void tile_distances(const cg_picked_rows *rows, int64_t first, const float *panel,
                           const float *precisions, float *out, int64_t stride)
{
    const float *x[TILE_ROWS];
    UNROLLED
    for (int r = 0; r < TILE_ROWS; r++)
        x[r] = rows->values + rows->picks[cg_min(first + r, rows->count - 1)] * rows->columns;
    floats totals[TILE_ROWS][PANEL_VECTORS] = {{{0}}};
    for (int64_t d = 0; d < rows->columns; d++) {
        UNROLLED
        for (int r = 0; r < TILE_ROWS; r++) {
            UNROLLED
            for (int64_t p = 0; p < PANEL_VECTORS; p++) {
                const int64_t at = d * CG_PANEL + p * LANES;
                const floats gap = x[r][d] - load(panel + at, LANES);
                totals[r][p] += (precisions ? gap * load(precisions + at, LANES) : gap) * gap;
            }
        }
    }
    UNROLLED
    for (int r = 0; r < TILE_ROWS; r++) {
        UNROLLED
        for (int64_t p = 0; p < PANEL_VECTORS; p++)
            store(out + cg_min(first + r, rows->count - 1) * stride + p * LANES, LANES,
                  totals[r][p]);
    }
}

static void panel_distances(const cg_picked_rows *rows, const float *panel, const float *precisions,
                            float *out, int64_t stride)
{
    for (int64_t first = 0; first < rows->count; first += TILE_ROWS) {
        if (precisions)
            tile_distances(rows, first, panel, precisions, out, stride);
        else
            tile_distances(rows, first, panel, NULL, out, stride);
    }
}

static uint64_t loosen_bounds(float *lower, int64_t rows, int64_t centers, const float *drift,
                              const float *upper)
{
    uint64_t doubted = 0;
    for (int64_t i = 0; i < rows; i++, lower += centers) {
        flags below = {0};
        EACH_VECTOR(0, centers, {
            const floats bound = load_padded(lower + at, width, INFINITY) - load(drift + at, width);
            store(lower + at, width, bound);
            below |= bound < upper[i];
        });
        doubted |= (uint64_t)(lane_bits(below) != 0) << i;
    }
    return doubted;
}

/* Turns `width` columns of distances into a softmax down each; gives its peak and its divisor. */
INLINE void softmax_columns(const cg_mixture_run *run, int64_t at, int64_t width, float *tops,
                            float *sums)
{
    float *const first = run->shares + at;
    floats top = splat(-INFINITY);
    for (int64_t c = 0; c < run->components; c++) {
        const floats score = run->log_priors[c] - 0.5F * load(first + c * CG_RUN, width);
        store(first + c * CG_RUN, width, score);
        top = larger(top, score);
    }
    floats total = {0};
    for (int64_t c = 0; c < run->components; c++) {
        const floats power = exponential(load(first + c * CG_RUN, width) - top);
        store(first + c * CG_RUN, width, power);
        total += power;
    }
    const floats inverse = 1 / total;
    for (int64_t c = 0; c < run->components; c++)
        store(first + c * CG_RUN, width, load(first + c * CG_RUN, width) * inverse);
    store(tops + at, width, top);
    store(sums + at, width, total);
}

static double mixture_shares(const cg_mixture_run *run)
{
    const cg_mixture_run r = *run;
    float tops[CG_RUN];
    float sums[CG_RUN];
    transpose(r.shares, CG_RUN, r.distances, r.stride, r.rows, r.components);
    EACH_VECTOR(0, r.rows, { softmax_columns(&r, at, width, tops, sums); });
    double log_likelihood = 0;
    double product = 1; /* each sum is from 1 to the component count, so this stays finite */
    for (int64_t i = 0; i < r.rows; i++) {
        log_likelihood += tops[i];
        product *= sums[i];
    }
    return log_likelihood + log(product);
}

/* Of `vectors` vectors side by side, each `width` wide, from column `at` on. */
INLINE void strip_moments(const cg_picked_rows *rows, const float *weights, const float *center,
                          int64_t at, int64_t vectors, int64_t width, double *first, double *second)
{
    floats sums[CHAINS] = {{0}};
    floats squares[CHAINS] = {{0}};
    for (int64_t i = 0; i < rows->count; i++) {
        const float *x = rows->values + rows->picks[i] * rows->columns + at;
        UNROLLED
        for (int64_t c = 0; c < vectors; c++) {
            const floats gap = load(x + c * LANES, width) - load(center + at + c * LANES, width);
            const floats weighted = gap * weights[i];
            sums[c] += weighted;
            squares[c] += weighted * gap;
        }
    }
    float lanes[2][CHAINS * LANES];
    UNROLLED
    for (int64_t c = 0; c < vectors; c++) {
        store(lanes[0] + c * LANES, LANES, sums[c]);
        store(lanes[1] + c * LANES, LANES, squares[c]);
    }
    accumulate(first + at, lanes[0], 1, vectors * width);
    accumulate(second + at, lanes[1], 1, vectors * width);
}

static void weighted_moments(const cg_picked_rows *rows, const float *weights, const float *center,
                             double *first, double *second)
{
    int64_t done = 0;
    for (; done + CHAINS * LANES <= rows->columns; done += CHAINS * LANES)
        strip_moments(rows, weights, center, done, CHAINS, LANES, first, second);
    EACH_VECTOR(done, rows->columns,
                { strip_moments(rows, weights, center, at, 1, width, first, second); });
}

#endif

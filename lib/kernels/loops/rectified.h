/* A product that skips the zeros of one factor. The other factor is cut into tiles that fit the
 * first-level cache. Each row has a bit for each of its nonzero cells against a tile, and adds up
 * those rows of the tile in registers. */
#ifndef CG_KERNELS_LOOPS_RECTIFIED_H
#define CG_KERNELS_LOOPS_RECTIFIED_H

#include "kernels/loops/blocks.h"

#define STRIP_VECTORS ((int64_t)8)
#define STRIP         (STRIP_VECTORS * LANES)

/* Copies a's rows begin to end - 1 from cell k on, and marks the cells that are not zero. */
static void pack_runs(const cg_rectified *p, int64_t begin, int64_t end, int64_t k, float *runs,
                      uint64_t *nonzeros)
{
    const int64_t depth = cg_min(CG_RUN, p->inner - k);
    for (int64_t first = begin; first < end; first += STRIP) {
        const int64_t rows = cg_min(STRIP, end - first);
        if (p->transposed)
            transpose(runs, CG_RUN, p->a + k * p->rows + first, p->rows, depth, rows);
        else
            copy_block(runs, CG_RUN, p->a + first * p->inner + k, p->inner, rows, depth);
        for (int64_t i = 0; i < rows; i++, runs += CG_RUN) {
            uint64_t bits = 0;
            EACH_VECTOR(0, depth, { bits |= lane_bits(load(runs + at, width) != 0) << at; });
            *nonzeros++ = bits;
        }
    }
}

/* sums += runs * tile, or = if `fresh`. */
static void add_runs(const float *runs, const uint64_t *nonzeros, int64_t rows, const float *tile,
                     bool fresh, float *sums)
{
    for (int64_t i = 0; i < rows; i++, runs += CG_RUN, sums += STRIP) {
        floats totals[STRIP_VECTORS];
        UNROLLED
        for (int64_t v = 0; v < STRIP_VECTORS; v++)
            totals[v] = fresh ? splat(0) : load(sums + v * LANES, LANES);
        for (uint64_t bits = nonzeros[i]; bits != 0; bits &= bits - 1) {
            const int64_t k = cg_lowest_bit(bits);
            UNROLLED
            for (int64_t v = 0; v < STRIP_VECTORS; v++)
                totals[v] += runs[k] * load(tile + k * STRIP + v * LANES, LANES);
        }
        UNROLLED
        for (int64_t v = 0; v < STRIP_VECTORS; v++)
            store(sums + v * LANES, LANES, totals[v]);
    }
}

static void store_strip(const cg_rectified *p, int64_t begin, int64_t end, int64_t j,
                        const float *sums)
{
    const int64_t columns = cg_min(STRIP, p->columns - j);
    for (int64_t i = begin; i < end; i += CG_RUN, sums += CG_RUN * STRIP) {
        const int64_t rows = cg_min(CG_RUN, end - i);
        if (p->transposed)
            transpose(p->out + j * p->rows + i, p->rows, sums, STRIP, rows, columns);
        else
            copy_block(p->out + i * p->columns + j, p->columns, sums, STRIP, rows, columns);
    }
}

static void rectified_product(const cg_rectified *p, int64_t begin, int64_t end,
                              const cg_rectified_scratch *scratch)
{
    const int64_t rows = end - begin;
    _Alignas(64) float tile[CG_RUN * STRIP] = {0};
    for (int64_t k = 0; k < p->inner; k += CG_RUN)
        pack_runs(p, begin, end, k, scratch->runs + k * rows,
                  scratch->nonzeros + k / CG_RUN * rows);
    for (int64_t j = 0; j < p->columns; j += STRIP) {
        const int64_t columns = cg_min(STRIP, p->columns - j);
        for (int64_t k = 0; k < p->inner; k += CG_RUN) {
            const int64_t depth = cg_min(CG_RUN, p->inner - k);
            if (p->transposed)
                copy_block(tile, STRIP, p->b + k * p->columns + j, p->columns, depth, columns);
            else
                transpose(tile, STRIP, p->b + j * p->inner + k, p->inner, columns, depth);
            add_runs(scratch->runs + k * rows, scratch->nonzeros + k / CG_RUN * rows, rows, tile,
                     k == 0, scratch->sums);
        }
        store_strip(p, begin, end, j, scratch->sums);
    }
}

#endif

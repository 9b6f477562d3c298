/* A Sinkhorn round in one pass over the kernel matrix. While one block of rows arrives from memory
 * and is multiplied by v, the block before it, still in cache, is added to the column sums. */
#ifndef CG_KERNELS_LOOPS_SINKHORN_H
#define CG_KERNELS_LOOPS_SINKHORN_H

#include "kernels/loops/vector.h"

/* Rows of 1024 floats share a cache set: two blocks, v and the sums just fill its eight ways. */
#define SWEEP_ROWS 3

typedef struct row_block {
    const float *rows[SWEEP_ROWS];
    float u[SWEEP_ROWS];
} row_block;

/* Past the end a sweep repeats its last row, with u = 0. */
INLINE int64_t row_at(const cg_sweep *sweep, int64_t begin, int64_t end, int64_t step)
{
    return sweep->upwards ? cg_max(end - 1 - step, begin) : cg_min(begin + step, end - 1);
}

INLINE row_block block_at(const cg_sweep *sweep, int64_t begin, int64_t end, int64_t step)
{
    row_block block = {0};
    UNROLLED
    for (int r = 0; r < SWEEP_ROWS; r++)
        block.rows[r] = sweep->kernel + row_at(sweep, begin, end, step + r) * sweep->columns;
    return block;
}

static void sinkhorn_sweep(const cg_sweep *sweep, int64_t begin, int64_t end, float *column_sums)
{
    const cg_sweep s = *sweep;
    cg_zero(column_sums, s.columns);
    row_block behind = block_at(&s, begin, end, 0);
    for (int64_t step = 0; step < end - begin + SWEEP_ROWS; step += SWEEP_ROWS) {
        row_block ahead = block_at(&s, begin, end, step);
        floats dots[SWEEP_ROWS] = {{0}};
        EACH_VECTOR(0, s.columns, {
            const floats v = load(s.v + at, width);
            floats sums = load(column_sums + at, width);
            UNROLLED
            for (int r = 0; r < SWEEP_ROWS; r++) {
                dots[r] += load(ahead.rows[r] + at, width) * v;
                sums += load(behind.rows[r] + at, width) * behind.u[r];
            }
            store(column_sums + at, width, sums);
        });
        UNROLLED
        for (int r = 0; r < SWEEP_ROWS; r++) {
            if (step + r >= end - begin)
                continue;
            const int64_t row = row_at(&s, begin, end, step + r);
            const float row_sum = lane_sum(dots[r]) + s.virtual_kernel[row] * s.virtual_v;
            s.row_sums[row] = row_sum;
            ahead.u[r] = s.row_mass[row] > 0 ? s.row_mass[row] / row_sum : 0;
        }
        behind = ahead;
    }
}

static float sinkhorn_divide(float *out, const float *mass, const float *sums, int64_t count)
{
    floats negated_smallest = splat(-INFINITY);
    EACH_VECTOR(0, count, {
        const floats m = load(mass + at, width);
        const floats divisor = choose(m > 0, load(sums + at, width), splat(INFINITY));
        negated_smallest = larger(negated_smallest, -divisor);
        store(out + at, width, m / divisor);
    });
    return -lane_maximum(negated_smallest);
}

#endif

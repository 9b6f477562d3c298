/* Products with one sparse row. They are in double because the row cannot be centred first. */
#ifndef CG_KERNELS_LOOPS_SPARSE_H
#define CG_KERNELS_LOOPS_SPARSE_H

#include "kernels/loops/vector.h"

INLINE void add_scaled(double *sums, double factor, const double *x, int64_t count)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        sums[i] += factor * x[i];
}

static void sparse_project(const cg_entries *row, const double *table, int64_t width, double *out)
{
    for (int64_t i = 0; i < row->count; i++)
        add_scaled(out, row->values[i], table + row->columns[i] * width, width);
}

static void sparse_scatter(const cg_entries *row, const double *x, int64_t width, double *table)
{
    for (int64_t i = 0; i < row->count; i++)
        add_scaled(table + row->columns[i] * width, row->values[i], x, width);
}

#endif

/* Column means would do harm: they break the correlations between columns, and whitening magnifies
 * just that. So a missing cell gets its expected value given the rest of the row, under
 * probabilistic PCA.
 *
 * There a row with projection p is expected to be B S^2 p, for the basis B and the diagonal S of
 * transform->signal: S^2 undoes each component's weight, and keeps the share of its variance that
 * is not noise. Filling the missing cells with that, and projecting again, must give p back:
 *
 *     (I - S M'M S) S p = S p0,
 *
 * where M is the missing columns' rows of B, and p0 the projection with the means. The matrix is
 * positive definite and differs from I by a low rank or a small norm, so conjugate gradients need
 * few rounds. */
#include "data/missing.h"

#define TOLERANCE 1e-4 /* of the residual, relative to the right-hand side */

static double dot(const double *x, const double *y, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

/* out = M'M S x */
static void project_estimates(const cg_kernels *kernels, const cg_transform *t, const cg_row *row,
                              const double *x, double *out)
{
    float scaled[CG_MAX_COMPONENTS];
    for (int64_t c = 0; c < t->components; c++) {
        scaled[c] = (float)(t->signal[c] * x[c]);
        out[c] = 0;
    }
    for (int64_t i = 0; i < row->missing_count; i++) {
        const float *axes = t->basis + cg_row_column(row, row->missing[i]) * t->components;
        kernels->accumulate(out, axes, kernels->dot(axes, scaled, t->components), t->components);
    }
}

/* Each step along a direction adds the projection of that direction's estimates to p. */
void cg_fill_missing(const cg_kernels *kernels, const cg_transform *transform, const cg_row *row,
                     double *projected)
{
    const int64_t count = transform->components;
    const double *signal = transform->signal;
    double residual[CG_MAX_COMPONENTS];
    double direction[CG_MAX_COMPONENTS];
    double estimates[CG_MAX_COMPONENTS];
    for (int64_t c = 0; c < count; c++)
        direction[c] = residual[c] = signal[c] * projected[c];
    double squares = dot(residual, residual, count);
    const double enough = TOLERANCE * TOLERANCE * squares;
    for (int64_t round = 0; round < 2 * count && squares > enough; round++) {
        project_estimates(kernels, transform, row, direction, estimates);
        double curvature = 0;
        for (int64_t c = 0; c < count; c++)
            curvature += direction[c] * (direction[c] - signal[c] * estimates[c]);
        if (!(curvature > 0))
            return;
        const double step = squares / curvature;
        for (int64_t c = 0; c < count; c++) {
            projected[c] += step * estimates[c];
            residual[c] -= step * (direction[c] - signal[c] * estimates[c]);
        }
        const double before = squares;
        squares = dot(residual, residual, count);
        for (int64_t c = 0; c < count; c++)
            direction[c] = residual[c] + squares / before * direction[c];
    }
}

#include "kernels/rows.h"

#include "core/numbers.h"

#include <math.h>

#define LEAST_LENGTH 1e-12F

void cg_unit_rows(const cg_kernels *kernels, const float *x, int64_t rows, int64_t columns,
                  float *out, float *inverse_lengths)
{
    for (int64_t i = 0; i < rows; i++, x += columns, out += columns) {
        const float length = sqrtf(kernels->dot(x, x, columns));
        const float inverse = 1 / (length < LEAST_LENGTH ? LEAST_LENGTH : length);
        kernels->scale(out, x, inverse, columns);
        if (inverse_lengths)
            inverse_lengths[i] = inverse;
    }
}

void cg_unit_rows_backward(const cg_kernels *kernels, const float *unit,
                           const float *inverse_lengths, int64_t rows, int64_t columns,
                           float *gradient)
{
    for (int64_t i = 0; i < rows; i++, unit += columns, gradient += columns) {
        const float radial = kernels->dot(unit, gradient, columns);
        kernels->combine(gradient, inverse_lengths[i], gradient, -radial * inverse_lengths[i], unit,
                         columns);
    }
}

bool cg_all_finite(const cg_kernels *kernels, const float *x, int64_t count)
{
    return isfinite(kernels->dot(x, x, count));
}

int64_t cg_padded_centers(int64_t centers)
{
    return cg_divide_up(centers, CG_PANEL) * CG_PANEL;
}

void cg_pack_panels(const float *values, int64_t centers, int64_t columns, float *panels)
{
    for (int64_t c = 0; c < centers; c++) {
        float *lane = panels + (c - c % CG_PANEL) * columns + c % CG_PANEL;
        for (int64_t d = 0; d < columns; d++)
            lane[d * CG_PANEL] = values[c * columns + d];
    }
}

void cg_center_distances(const cg_kernels *kernels, const cg_picked_rows *rows, const float *panels,
                         const float *precisions, int64_t centers, float *out)
{
    for (int64_t c = 0; c < centers; c += CG_PANEL) {
        const int64_t at = c * rows->columns;
        kernels->panel_distances(rows, panels + at, precisions ? precisions + at : NULL, out + c,
                                 cg_padded_centers(centers));
    }
}

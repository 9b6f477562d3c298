/* Small operations on the rows of a table, built from the kernels. */
#ifndef CG_KERNELS_ROWS_H
#define CG_KERNELS_ROWS_H

#include "kernels/kernels.h"

/* Scales each row to unit length; a zero row stays zero. `inverse_lengths` may be NULL. */
void cg_unit_rows(const cg_kernels *kernels, const float *x, int64_t rows, int64_t columns,
                  float *out, float *inverse_lengths);

/* Turns the gradient at the unit rows into the gradient at the rows that they came from. */
void cg_unit_rows_backward(const cg_kernels *kernels, const float *unit,
                           const float *inverse_lengths, int64_t rows, int64_t columns,
                           float *gradient);

/* False too for numbers whose squares overflow, which Adam and the distances could not use. */
bool cg_all_finite(const cg_kernels *kernels, const float *x, int64_t count);

/* The number of centres rounded up to whole panels. */
int64_t cg_padded_centers(int64_t centers);

/* Lays centres x columns out as panels, cg_padded_centers(centers) x columns floats in all. */
void cg_pack_panels(const float *values, int64_t centers, int64_t columns, float *panels);

/* `out` is rows->count x cg_padded_centers(centers); `precisions` is NULL or packed alike. */
void cg_center_distances(const cg_kernels *kernels, const cg_picked_rows *rows, const float *panels,
                         const float *precisions, int64_t centers, float *out);

#endif

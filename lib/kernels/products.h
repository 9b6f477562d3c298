/* Matrix products whose bits are stable: a cell depends on its row of a, its column of b and the
 * kernels' version, and not on the other rows or on the threads. BLAS promises no such thing. One
 * row costs one pass over b, and matrices that fit the cache are multiplied faster than by BLAS. */
#ifndef CG_KERNELS_PRODUCTS_H
#define CG_KERNELS_PRODUCTS_H

#include "kernels/blas.h"

/* out = a b, rows x columns. */
void cg_stable_product(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                       int64_t inner, const float *a, const float *b, float *out);

/* out += a b */
void cg_add_stable_product(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                           int64_t inner, const float *a, const float *b, float *out);

/* For training, which needs no stable bits: the same, or by BLAS where that is quicker. */
void cg_quick_product(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                      int64_t inner, const float *a, const float *b, float *out);

/* The dot product of each row of a with each row of b. */
static inline void cg_row_products(const cg_device *device, int64_t rows, int64_t columns,
                                   int64_t inner, const float *a, const float *b, float *out)
{
    cg_stable_product(device, CG_ABT, rows, columns, inner, a, b, out);
}

#endif

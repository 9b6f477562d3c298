/* Products of rows with rows. A cell's bits depend on its two rows and on the kernels' version
 * alone: not on the other rows, nor on the threads. One row costs one pass over b. */
#ifndef CG_KERNELS_PRODUCTS_H
#define CG_KERNELS_PRODUCTS_H

#include "kernels/device.h"

/* out = a b', rows x columns; a is rows x inner, and b is columns x inner. */
void cg_row_products(const cg_device *device, int64_t rows, int64_t columns, int64_t inner,
                     const float *a, const float *b, float *out);

/* out += a b' */
void cg_add_row_products(const cg_device *device, int64_t rows, int64_t columns, int64_t inner,
                         const float *a, const float *b, float *out);

#endif

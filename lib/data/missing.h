/* Estimating a row's missing cells from its other cells. */
#ifndef CG_DATA_MISSING_H
#define CG_DATA_MISSING_H

#include "data/transform.h"

/* `projected` is the row's projection with the column means in its missing cells. It becomes the
 * projection with their expected values. */
void cg_fill_missing(const cg_kernels *kernels, const cg_transform *transform, const cg_row *row,
                     double *projected);

#endif

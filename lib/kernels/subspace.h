/* The leading eigenvectors of a positive semi-definite matrix that is known only by its products:
 * subspace iteration from a random start. */
#ifndef CG_KERNELS_SUBSPACE_H
#define CG_KERNELS_SUBSPACE_H

#include "core/random.h"
#include "kernels/device.h"

/* image = A basis; both are size x width, and `image` arrives zeroed. */
typedef corregen_status cg_operator(void *context, const double *basis, int64_t width,
                                    double *image);

typedef struct cg_subspace {
    int64_t size;
    int64_t width;   /* at most the size, where the result is exact */
    double *vectors; /* size x width, one a column; zero past the matrix's rank */
    double *values;  /* falling */
    double *image;
    double *work;
    cg_arena memory; /* empty: lends its allocator */
} cg_subspace;

void cg_subspace_allocate(cg_subspace *subspace, int64_t size, int64_t width, cg_arena *arena);

corregen_status cg_subspace_solve(const cg_device *device, cg_subspace *subspace,
                                  cg_operator *apply, void *context, int rounds, cg_random random);

#endif

/* The principal axes of a view of a sample, after a transform has centred and scaled its rows. */
#ifndef CG_DATA_PCA_H
#define CG_DATA_PCA_H

#include "core/random.h"
#include "data/census.h"

typedef struct cg_pca {
    /* Given. */
    int64_t count; /* of axes; at most the view's columns and CG_MAX_COMPONENTS + 1 */
    int rounds;    /* of the randomised method, for views too large for an exact one */
    cg_random random;
    /* Found. An axis has unit length and its largest entry positive, or is zero past the rank. */
    double *axes;      /* columns x count */
    double *variances; /* falling */
} cg_pca;

/* `rows` of the sample have the view. The results lie in `arena`. */
corregen_status cg_pca_fit(cg_pca *pca, const cg_transform *transform, const cg_sampled_view *view,
                           int64_t rows, cg_arena *arena);

/* pca_randomized.c: one of its methods. */
corregen_status cg_pca_randomized(const cg_pca *pca, const cg_transform *transform,
                                  const cg_sampled_view *view, int64_t rows, cg_arena *arena);

#endif

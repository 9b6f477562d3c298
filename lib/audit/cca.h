/* Canonical correlation analysis with a ridge. Each side's features are whitened; the singular
 * vectors of their cross-covariance are then the directions in which the two sides agree. */
#ifndef CG_AUDIT_CCA_H
#define CG_AUDIT_CCA_H

#include "kernels/subspace.h"

#define CG_FOLDS 5

/* The pairs are in random order, and fold f is their f-th fifth. */
static inline int64_t cg_fold_start(int fold, int64_t pairs)
{
    return fold * pairs / CG_FOLDS;
}

typedef struct cg_cca_side {
    int64_t size;
    float *features;   /* pairs x size; the caller fills them */
    float *mean;       /* that they had before they were centred */
    float *whitener;   /* features = centred features * whitener' */
    float *directions; /* variates x size, of unit length */
    float *variates;   /* pairs x variates */
    float *thin;       /* size x the subspace's width */
} cg_cca_side;

typedef struct cg_cca {
    const cg_device *device;
    int64_t pairs;
    int64_t variates;
    cg_cca_side sides[2];
    float *weights; /* of the pairs; the caller fills them */
    float *square;  /* as large as the larger side's covariance */
    float *root;
    double *factor;
    float *block;
    cg_subspace subspace;
} cg_cca;

/* The search carries `spare` further variates, which speed up the convergence of the others. */
corregen_status cg_cca_open(cg_cca *cca, const cg_device *device, int64_t pairs,
                            const int64_t sizes[2], int64_t variates, int64_t spare,
                            cg_arena *arena);

void cg_cca_center(const cg_cca *cca, int side);

/* Whitens a side as if its covariance were `square` + ridge * I. */
corregen_status cg_cca_whiten_by_square(const cg_cca *cca, int side, double ridge);

/* Whitens a side by its own covariance, with a ridge that falls like the noise: `strength` times
 * the total variance over the number of pairs. */
corregen_status cg_cca_whiten(const cg_cca *cca, int side, double strength);

/* Finds the directions from the weighted pairs, and every pair's variates. */
corregen_status cg_cca_solve(cg_cca *cca, cg_random random);

float cg_cca_correlation(const cg_cca *cca, int64_t variate);

/* `map` is variates x size, and takes a side's centred features to its variates. */
void cg_cca_map(const cg_cca *cca, int side, float *map);

#endif

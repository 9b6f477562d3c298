/* What view 0 and one other view say about each other: kernel CCA, fitted five times, each time
 * without one fold of the pairs. A pair is judged by the fit that never saw it, so a wrong pair
 * cannot be memorised. Its rank among random pairings is then uniform if it is wrong. */
#ifndef CG_AUDIT_PAIR_MODEL_H
#define CG_AUDIT_PAIR_MODEL_H

#include "cluster/neighbors.h"
#include "storage/archive.h"

#define CG_FOLDS         5
#define CG_VARIATES      ((int64_t)32)
#define CG_ALL_VARIATES  (CG_FOLDS * CG_VARIATES) /* a row's, fold after fold */
#define CG_MAX_LANDMARKS 384
#define CG_MAX_RIVALS    1024

/* Gaussian kernel values at some landmark rows, and their linear map to the variates. */
typedef struct cg_pair_side {
    int64_t columns;
    double width;
    float *landmarks;
    float *squares; /* of the landmarks' lengths */
    float *mean;    /* of the kernel values */
    float *map;     /* CG_ALL_VARIATES x landmarks */
} cg_pair_side;

typedef struct cg_pair_model {
    int64_t landmarks; /* 0 if there were too few pairs to fit */
    int64_t rivals;
    cg_pair_side sides[2];
    float *rival_variates; /* folds x rivals x CG_VARIATES, of random rows of side 1 */
} cg_pair_model;

/* The pairs are in random order, and fold f is their f-th fifth. */
static inline int cg_fold_of(int64_t pair, int64_t pairs)
{
    return (int)(pair * CG_FOLDS / pairs);
}

corregen_status cg_pair_model_fit(cg_pair_model *model, const cg_device *device,
                                  const cg_points sides[2], cg_random random, cg_arena *arena);

/* Both take at most CG_BLOCK_ROWS rows, and `scratch` for that many x CG_PAIR_SCRATCH floats. */
#define CG_PAIR_SCRATCH (CG_MAX_RIVALS + CG_VARIATES)

/* Each fold's variates have unit length. */
void cg_pair_variates(const cg_device *device, const cg_pair_model *model, int side, const float *x,
                      int64_t rows, float *scratch, float *variates);

/* How many rivals fit each row of side 0 better than its own partner does. */
void cg_pair_ranks(const cg_device *device, const cg_pair_model *model, float *const variates[2],
                   const uint8_t *folds, int64_t rows, float *scratch, uint16_t *ranks);

void cg_pair_model_fields(cg_archive *archive, cg_pair_model *model, int64_t first_columns,
                          int64_t second_columns);

/* The centred kernel values, for pair_fit.c. */
void cg_kernel_values(const cg_device *device, const cg_pair_side *side, int64_t landmarks,
                      const float *x, int64_t rows, float *values);

#endif

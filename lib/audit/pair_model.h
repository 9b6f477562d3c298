/* What two views say about each other: kernel CCA on their sketches. A pair's agreement is the
 * cosine of its two rows' variates. */
#ifndef CG_AUDIT_PAIR_MODEL_H
#define CG_AUDIT_PAIR_MODEL_H

#include "audit/cca.h"
#include "cluster/seeding.h"
#include "storage/archive.h"

#define CG_VARIATES      ((int64_t)32)
#define CG_MAX_LANDMARKS 384

/* Gaussian kernel values at some landmark rows, and their linear map to the variates. */
typedef struct cg_pair_side {
    int64_t columns;
    double width;
    float *landmarks;
    float *squares; /* of the landmarks' lengths */
    float *mean;    /* of the kernel values */
    float *maps;    /* each CG_VARIATES x landmarks */
} cg_pair_side;

typedef struct cg_pair_model {
    int64_t landmarks; /* 0 if there were too few pairs to fit */
    cg_pair_side sides[2];
} cg_pair_model;

/* pair_fit.c: fits once without each fold, so that no wrong pair can vouch for itself. `held_out`
 * gets each side's variates, by the fit that left the pair out. The model keeps one fit's map. */
corregen_status cg_pair_model_fit(cg_pair_model *model, const cg_device *device,
                                  const cg_points sides[2], cg_random random, cg_arena *arena,
                                  float *const held_out[2]);

/* `values` is rows x landmarks. `nearest` is NULL, or gets each row's nearest landmark. */
void cg_kernel_values(const cg_device *device, const cg_pair_model *model, int side, const float *x,
                      int64_t rows, float *values, int32_t *nearest);

/* From kernel values to variates of unit length. */
void cg_pair_variates(const cg_device *device, const cg_pair_model *model, int side, int map,
                      const float *values, int64_t rows, float *variates);

/* After the number of landmarks, which the caller stores. */
void cg_pair_sides_fields(cg_archive *archive, cg_pair_model *model, const int64_t columns[2],
                          int maps);

#endif

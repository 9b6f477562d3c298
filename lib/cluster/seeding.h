/* Greedy k-means++: each centre is the best of a few rows, drawn in proportion to their squared
 * distance from the centres so far. */
#ifndef CG_CLUSTER_SEEDING_H
#define CG_CLUSTER_SEEDING_H

#include "core/points.h"
#include "core/random.h"
#include "kernels/device.h"

typedef struct cg_seeding {
    float *nearest; /* each row's squared distance to its nearest centre */
    float *trials;  /* the same after each candidate, candidates x rows */
    float *panels;  /* the rows, so that a candidate meets many at once */
} cg_seeding;

void cg_seeding_allocate(cg_seeding *seeding, int64_t max_rows, int64_t columns, int64_t centers,
                         cg_arena *arena);

void cg_seed_centers(const cg_device *device, cg_seeding *seeding, const cg_points *points,
                     int64_t count, cg_random random, float *centers);

#endif

/* An embedding in which clusters are compact: the rows, smoothed over their neighbour graph and
 * projected on their leading axes. */
#ifndef CG_CLUSTER_DIFFUSION_H
#define CG_CLUSTER_DIFFUSION_H

#include "cluster/linking.h"

typedef struct cg_diffusion_task {
    cg_parted_points parted;
    int64_t clusters; /* 0 if the count is not known */
    int64_t most_neighbors;
    int64_t rounds;
    uint64_t seed;
} cg_diffusion_task;

typedef struct cg_diffusion {
    cg_points points; /* the task's */
    cg_linking linking;
    /* Any row's embedding is the mean position of its neighbours, at unit length. */
    cg_points positions;
    cg_points embedding;
} cg_diffusion;

/* The results lie in `arena`. */
corregen_status cg_diffuse(const cg_device *device, const cg_diffusion_task *task, cg_arena *arena,
                           cg_diffusion *diffusion);

#endif

/* How well each cluster comes back when the clustering is repeated on part of the rows: the mean
 * Jaccard index of the cluster with the likest one of the repeat (Hennig 2007). */
#ifndef CG_CLUSTER_STABILITY_H
#define CG_CLUSTER_STABILITY_H

#include "cluster/seeding.h"

/* Clusters the points afresh. */
typedef corregen_status cg_repeat(const void *context, const cg_device *device,
                                  const cg_points *points, cg_arena *scratch, int32_t *cluster);

typedef struct cg_stability_task {
    cg_points points;
    const int32_t *cluster;
    int64_t clusters;
    uint64_t seed;
    cg_repeat *repeat;
    const void *context;
} cg_stability_task;

/* `stability` has an entry for each cluster, 0 for an empty one. */
corregen_status cg_measure_stability(const cg_device *device, const cg_stability_task *task,
                                     const cg_arena *memory, double *stability);

#endif

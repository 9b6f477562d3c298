/* k-means: the best of several runs. */
#ifndef CG_CLUSTER_KMEANS_H
#define CG_CLUSTER_KMEANS_H

#include "cluster/lloyd.h"

typedef struct cg_kmeans_task {
    cg_points points;
    int64_t clusters;
    bool spherical; /* cosine distance, for points of unit length */
    int64_t starts;
    int64_t max_rounds;
    uint64_t seed;
    const float *start_centers; /* NULL, or starts x clusters rows */
} cg_kmeans_task;

/* Fills the result's report, and those of its arrays that are not NULL. */
corregen_status cg_kmeans(const cg_device *device, const cg_kmeans_task *task,
                          const cg_arena *memory, cg_clustering *result);

#endif

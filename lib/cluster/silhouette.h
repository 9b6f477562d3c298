/* How well a clustering separates its points. */
#ifndef CG_CLUSTER_SILHOUETTE_H
#define CG_CLUSTER_SILHOUETTE_H

#include "cluster/seeding.h"

/* The mean silhouette under cosine distance, of points of unit length. */
corregen_status cg_silhouette(const cg_device *device, const cg_points *points,
                              const int32_t *cluster, int64_t clusters, const cg_arena *memory,
                              double *score);

#endif

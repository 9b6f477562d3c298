/* How well a clustering separates its points. */
#ifndef CG_CLUSTER_SILHOUETTE_H
#define CG_CLUSTER_SILHOUETTE_H

#include "cluster/seeding.h"

/* The mean silhouette under cosine distance, of points of unit length. A cluster with less than
 * `full_rival` times a point's own cluster's rows is a rival only in proportion. With 0 it is the
 * usual silhouette, which a rare cluster lowers for all the rows of a large one beside it. */
corregen_status cg_silhouette(const cg_device *device, const cg_points *points,
                              const int32_t *cluster, int64_t clusters, double full_rival,
                              const cg_arena *memory, double *score);

#endif

/* The one objective by which cuts are compared, within a count and across counts:
 *
 *     value = separation * cohesion ^ 1.25 * spread ^ 0.45.
 *
 * Separation is the mean silhouette. Two thirds of it are measured before the smoothing, which
 * flatters any cut, and a rare cluster counts as a rival only by its size. Spread is the chance
 * that two rows are in different clusters, and keeps a few cliques that are chipped off the rest
 * from winning. Cohesion is 1 if no edge of the graph leaves its cluster, and 0 if as many do as by
 * chance; it keeps ever smaller clumps from winning. It is the lesser of two: over all edges, a
 * loose sliver costs nothing, and in a mean over the clusters, small islands excuse cutting up a
 * giant. Where it is near 1, the spread counts as at least 0.2, so that a rare class that is an
 * island wins against halving the rest. */
#ifndef CG_CLUSTER_OBJECTIVE_H
#define CG_CLUSTER_OBJECTIVE_H

#include "cluster/diffusion.h"

corregen_status cg_value_cut(const cg_device *device, const cg_diffusion *diffusion,
                             const int32_t *cluster, int64_t clusters, const cg_arena *memory,
                             double *value);

#endif

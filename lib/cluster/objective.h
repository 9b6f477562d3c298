/* The one objective by which cuts are compared, within a count and across counts:
 *
 *     value = separation * cohesion * spread ^ 0.3.
 *
 * Separation is the mean silhouette. Two thirds of it are measured before the smoothing, which
 * flatters any cut, and a rare cluster counts as a rival only by its size. Cohesion is the share of
 * the graph's edges that stay inside a cluster, and keeps ever smaller clumps from winning. Spread
 * is the chance that two rows are in different clusters, and keeps a few cliques that are chipped
 * off the rest from winning. It counts as at least 0.2, so that a rare class which stands far apart
 * still wins against halving the rest. */
#ifndef CG_CLUSTER_OBJECTIVE_H
#define CG_CLUSTER_OBJECTIVE_H

#include "cluster/diffusion.h"

corregen_status cg_value_cut(const cg_device *device, const cg_diffusion *diffusion,
                             const int32_t *cluster, int64_t clusters, const cg_arena *memory,
                             double *value);

#endif

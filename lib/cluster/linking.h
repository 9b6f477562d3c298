/* The neighbour graph of rows that are made of parts, one for each view. */
#ifndef CG_CLUSTER_LINKING_H
#define CG_CLUSTER_LINKING_H

#include "cluster/graph.h"
#include "index/index.h"

/* Rows of unit length, each the parts side by side. */
typedef struct cg_parted_points {
    cg_points points;
    int parts;
    const int64_t *widths;
    const double *weights;    /* they sum to 1 */
    const uint16_t *measured; /* NULL, or for each row a bit for each part that is no guess */
} cg_parted_points;

typedef struct cg_linking {
    int64_t neighbors;
    cg_index index;   /* of the points, which it borrows; its biases hold back the hubs */
    int32_t *nearest; /* rows x (neighbors + 1), a row itself among the first */
    /* A row's edges are `neighbors` by the whole row, and then as many by each part alone. */
    cg_graph graph;
} cg_linking;

/* The neighbours for a graph of so many rows and clusters: `most`, unless the clusters are small.
 */
int64_t cg_fitting_neighbors(int64_t rows, int64_t clusters, int64_t most);

corregen_status cg_link_points(const cg_device *device, const cg_parted_points *parted,
                               int64_t neighbors, cg_arena *arena, cg_linking *linking);

/* The number of sets of clusters that no row's nearest rows leave. `room` is for `clusters`. */
int64_t cg_count_islands(const cg_linking *linking, const int32_t *cluster, int64_t clusters,
                         int32_t *room);

#endif

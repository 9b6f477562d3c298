/* Smoothing points over their neighbour graph. */
#ifndef CG_CLUSTER_GRAPH_H
#define CG_CLUSTER_GRAPH_H

#include "cluster/seeding.h"

/* Each row lists its nearest rows, itself first; -1 is no row. */
typedef struct cg_graph {
    const int32_t *lists;
    int64_t stride;
    int64_t neighbors; /* that count; less than the stride */
} cg_graph;

/* out = the mean of the listed rows of `values`, for one list. */
void cg_average_rows(const cg_kernels *kernels, const cg_points *values, const int32_t *list,
                     int64_t count, float *out);

/* Multiplies the points `rounds` times by the symmetrically normalised graph, and gives each row
 * unit length. */
corregen_status cg_smooth(const cg_device *device, const cg_graph *graph, const cg_points *points,
                          int64_t rounds, const cg_arena *memory, float *out);

#endif

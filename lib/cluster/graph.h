/* A neighbour graph, and smoothing over it. */
#ifndef CG_CLUSTER_GRAPH_H
#define CG_CLUSTER_GRAPH_H

#include "cluster/seeding.h"

/* Each row names `degree` others, and each such edge counts in both directions. */
typedef struct cg_graph {
    int64_t rows;
    int64_t degree;
    int32_t *ends;  /* rows x degree; -1 is no edge */
    float *weights; /* rows x degree */
} cg_graph;

/* Divides each edge's weight by the root of the product of its ends' total weights. */
corregen_status cg_graph_normalize(const cg_graph *graph, const cg_arena *memory);

/* out = the mean of the listed rows of `values`. */
void cg_average_rows(const cg_kernels *kernels, const cg_points *values, const int32_t *list,
                     int64_t count, float *out);

/* Multiplies the points `rounds` times by the graph's matrix, and gives each row unit length. */
corregen_status cg_smooth(const cg_device *device, const cg_graph *graph, const cg_points *points,
                          int64_t rounds, const cg_arena *memory, float *out);

#endif

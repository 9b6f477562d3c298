/* A hierarchy through given clusters: merged upwards by Ward's rule, and halved downwards by
 * k-means. Node n parts from parents[n] when the count grows from n to n + 1, so a cut into k
 * clusters has the nodes 0 to k - 1. The given clusters are the first `given` nodes. */
#ifndef CG_CLUSTER_TREE_H
#define CG_CLUSTER_TREE_H

#include "cluster/kmeans.h"

typedef struct cg_tree {
    int64_t given;
    int64_t nodes; /* 0 for no tree */
    int64_t columns;
    int32_t *node_of_cluster;
    int32_t *parents;
    float *halves; /* for each node past the given ones, the centres that stay and that part */
    float *sums;   /* of each node's points in the finest cut */

    /* The other counts that the points support best, rising. */
    int64_t level_count;
    int32_t levels[CORREGEN_MAX_LEVELS];
} cg_tree;

/* `task` has the points, of unit length, and the count of the clusters in `cluster`. */
corregen_status cg_grow_tree(const cg_device *device, const cg_kmeans_task *task,
                             const int32_t *cluster, cg_arena *arena, cg_tree *tree);

static inline int32_t cg_ancestor(const cg_tree *tree, int32_t node, int64_t count)
{
    while (node >= count)
        node = tree->parents[node];
    return node;
}

/* The node in a cut of a point in a given cluster. Lowers `confidence` to that of each halving. */
int32_t cg_find_node(const cg_kernels *kernels, const cg_tree *tree, int64_t count, int32_t cluster,
                     const float *point, float *confidence);

/* `centers` is count x columns. */
void cg_centers_of_cut(const cg_kernels *kernels, const cg_tree *tree, int64_t count,
                       float *centers);

/* From squared distances to the nearest centre and to the next. */
static inline float cg_confidence(float least, float next)
{
    return least < next ? 1 - least / next : 0;
}

#endif

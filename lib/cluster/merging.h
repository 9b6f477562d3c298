/* Agglomerative clustering of small groups of rows. */
#ifndef CG_CLUSTER_MERGING_H
#define CG_CLUSTER_MERGING_H

#include "cluster/graph.h"

typedef enum cg_linkage {
    /* Ward's, with the root of its factor for the sizes: so it leans less towards equal clusters.
     */
    CG_BY_DISTANCE,
    /* The share of each group's edges that lead to the other, summed. It ignores shape and size. */
    CG_BY_EDGES,
    CG_LINKAGES
} cg_linkage;

typedef struct cg_groups {
    cg_points points;
    const cg_graph *graph;
    const int32_t *group; /* of each row */
    int64_t count;
} cg_groups;

/* How a group ends: it joins one with a lower number, and so many groups are then left. */
typedef struct cg_merge {
    int32_t into;
    int32_t left; /* 0 for a group that stays to the end */
} cg_merge;

/* Merges until `fewest` groups are left. `merges` has an entry for each group. */
corregen_status cg_merge_groups(const cg_device *device, const cg_groups *groups,
                                cg_linkage linkage, int64_t fewest, const cg_arena *memory,
                                cg_merge *merges);

/* Each row's cluster when `clusters` groups were left. `numbers` is room for one for each group. */
void cg_cut_merges(const cg_groups *groups, const cg_merge *merges, int64_t clusters,
                   int32_t *numbers, int32_t *cluster);

#endif

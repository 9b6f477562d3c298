/* Exact nearest neighbours by dot product, among a bounded set of rows. */
#ifndef CG_CLUSTER_NEIGHBORS_H
#define CG_CLUSTER_NEIGHBORS_H

#include "cluster/seeding.h"

#define CG_MAX_NEIGHBORS 257

/* Rows go through a model this many at a time, at most. */
#define CG_BLOCK_ROWS 192

typedef struct cg_search {
    cg_points candidates;
    const uint16_t *tags; /* NULL, or a candidate counts only if it has all the required bits */
    uint16_t required;
    int64_t wanted;
    float *scores; /* scratch for min(rows, CG_BLOCK_ROWS) x candidates */
} cg_search;

/* The largest scores so far with their places: largest first, and the earlier of equals first. */
typedef struct cg_shortlist {
    float *scores;   /* -infinity where nothing is listed yet */
    int32_t *places; /* -1 there */
    int64_t length;
} cg_shortlist;

void cg_shortlist_clear(const cg_shortlist *list);

/* Offers the scores of `count` places from `first_place` on, to a list that is not of length 0. */
void cg_shortlist_offer(const cg_kernels *kernels, const cg_shortlist *list, const float *scores,
                        int64_t count, int64_t first_place);

/* The places alone of the `wanted` largest, from 1 to CG_MAX_NEIGHBORS of them. */
void cg_select_largest(const cg_kernels *kernels, const float *scores, int64_t count,
                       int64_t wanted, int32_t *found);

/* `found` is rows x wanted, nearest first, and -1 where the candidates run out. A query's answer
 * does not depend on the other queries. */
void cg_find_neighbors(const cg_device *device, const cg_search *search, const float *queries,
                       int64_t rows, int32_t *found);

#endif

/* Exact nearest neighbours by dot product, among a bounded set of rows. */
#ifndef CG_CLUSTER_NEIGHBORS_H
#define CG_CLUSTER_NEIGHBORS_H

#include "cluster/seeding.h"

#define CG_MAX_NEIGHBORS 257

/* Queries go through the products this many at a time. It is a multiple of every tile of OpenBLAS's
 * kernels, so a row's bits do not depend on where in a full block it stands. */
#define CG_BLOCK_ROWS 192

typedef struct cg_search {
    cg_points candidates;
    const uint16_t *tags; /* NULL, or a candidate counts only if it has all the required bits */
    uint16_t required;
    int64_t wanted;
    float *scores; /* room for CG_BLOCK_ROWS x candidates */
} cg_search;

/* `found` is rows x wanted, nearest first, and -1 where the candidates run out. */
void cg_find_neighbors(const cg_device *device, const cg_search *search, const float *queries,
                       int64_t rows, int32_t *found);

#endif

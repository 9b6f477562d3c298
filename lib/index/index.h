/* Nearest neighbours. An index holds the points, and a searcher the room to search one. A point's
 * score for a query is their dot product plus the point's bias, and the nearest have the highest.
 * A query's answer does not depend on the other queries. */
#ifndef CG_INDEX_INDEX_H
#define CG_INDEX_INDEX_H

#include "core/points.h"
#include "kernels/device.h"
#include "storage/archive.h"

#define CG_MAX_NEIGHBORS 257

/* Rows go through a model this many at a time, at most. */
#define CG_BLOCK_ROWS 192

/* `(cg_index){points}` is an exact index by dot product, which borrows its points. */
typedef struct cg_index {
    cg_points points;
    const float *biases;  /* NULL for none */
    const uint16_t *tags; /* NULL, or a point counts only if it has all the required bits */
    uint16_t required;
    const struct cg_cells *cells; /* NULL, unless the index is approximate */
} cg_index;

/* An exact index by Euclidean distance, which borrows its points. */
corregen_status cg_index_by_distance(cg_index *index, const cg_kernels *kernels, cg_points points,
                                     cg_arena *arena);

/* Makes an index of very many points approximate, so that a query meets a bounded number of them.
 * It must have no tags, and rank as the distance does. */
corregen_status cg_index_bound_search(cg_index *index, const cg_device *device, cg_arena *arena);

/* The same, but it meets as many as it takes to find this share of the queries' nearest, by a trial
 * on some of them. It stays exact where that is no slower. */
corregen_status cg_index_reach_recall(cg_index *index, const cg_device *device,
                                      const cg_points *queries, int64_t wanted, double recall,
                                      cg_arena *arena);

/* Of an exact index with biases and without tags, whose shape is set. */
void cg_index_fields(cg_archive *archive, cg_index *index);

/* Both arrays are queries x wanted, nearest first. */
typedef struct cg_neighbors {
    int64_t wanted; /* at most CG_MAX_NEIGHBORS */
    int32_t *found; /* -1 where the points run out */
    float *scores;  /* may be NULL */
} cg_neighbors;

/* Searches any index, reporting to the watcher. */
corregen_status cg_index_search(const cg_index *index, const cg_device *device,
                                const cg_points *queries, cg_neighbors neighbors,
                                const cg_arena *memory);

/* For repeated searches of exact indexes, which then allocate nothing. */
typedef struct cg_searcher {
    const cg_device *device;
    int64_t chunk; /* the points that are scored at once */
    float *scores;
} cg_searcher;

cg_searcher cg_searcher_allocate(const cg_device *device, int64_t most_queries, int64_t most_points,
                                 int64_t most_wanted, cg_arena *arena);

void cg_search(const cg_searcher *searcher, const cg_index *index, const cg_points *queries,
               cg_neighbors neighbors);

#endif

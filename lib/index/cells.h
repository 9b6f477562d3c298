/* The approximate kind of index. k-means parts the points into cells, and a query meets only the
 * points of the cells whose centres are nearest to it. */
#ifndef CG_INDEX_CELLS_H
#define CG_INDEX_CELLS_H

#include "index/index.h"

typedef struct cg_cells {
    cg_index centers;
    int64_t probes;   /* the cells that a query meets */
    int64_t *starts;  /* of each cell among the index's points, which lie cell by cell */
    int32_t *numbers; /* that the points had when they were given */
} cg_cells;

corregen_status cg_search_cells(const cg_index *index, const cg_device *device,
                                const cg_points *queries, cg_neighbors neighbors,
                                cg_arena *scratch);

/* Scores `count` points from `first` on for each query, as queries x count. */
void cg_score_points(const cg_device *device, const cg_index *index, int64_t first, int64_t count,
                     const cg_points *queries, float *scores);

#endif

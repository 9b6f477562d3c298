/* Means that stand in for rows in what is stored. */
#ifndef CG_CLUSTER_LOCAL_MEANS_H
#define CG_CLUSTER_LOCAL_MEANS_H

#include "core/points.h"
#include "kernels/device.h"

/* A stored mean has at least this many distinct rows, so that it gives none of them away. */
#define CG_LEAST_AVERAGED 5

/* The means of up to `*count` neighbourhoods, whose number it leaves there. A row has one part, or
 * two of which the first has `first_width` columns, and the rows of a neighbourhood differ in each.
 * The rows are in random order. */
corregen_status cg_find_local_means(const cg_device *device, const cg_points *rows,
                                    int64_t first_width, const cg_arena *memory, float *means,
                                    int64_t *count);

/* Up to `most` centres of a brief k-means, in `arena`. There may be none. */
corregen_status cg_find_anchors(const cg_device *device, const cg_points *rows, int64_t most,
                                cg_arena *arena, cg_points *anchors);

/* Adds a row to fewer than CG_LEAST_AVERAGED others if it differs from them in each part, and
 * returns their new number. */
int cg_add_if_distinct(const float **chosen, int count, const float *row, int64_t first_width,
                       int64_t width);

#endif

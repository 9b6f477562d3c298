/* One pass over a view of a sample: the statistics that preprocessing is chosen and fitted by. */
#ifndef CG_DATA_CENSUS_H
#define CG_DATA_CENSUS_H

#include "core/sort.h"
#include "data/transform.h"

/* A view of a sample, and the means to work on it. */
typedef struct cg_sampled_view {
    const cg_device *device;
    const cg_sample *sample;
    int view;
    const cg_row_scratch *scratch;
    const cg_arena *memory; /* lends its allocator */
    const bool *left_out;   /* NULL, or the columns that a transform is to ignore */
} cg_sampled_view;

/* The share of the work on a view that is done after its censuses. PCA takes the rest. */
#define CG_CENSUS_SHARE 0.2

/* Tells the watcher that this share of the view's work is done, and all of the earlier views'. */
corregen_status cg_sampled_view_progress(const cg_sampled_view *view, double share);

/* As cg_sample_visit, while the share that is done goes from `from` to `to`. */
corregen_status cg_sampled_view_visit(const cg_sampled_view *view, double from, double to,
                                      cg_row_visitor *visit, void *context);

/* Of the cells that are not missing. An entry is one that is not zero. */
typedef struct cg_column {
    double cells;
    double entries;
    double mean;
    double variance;
} cg_column;

typedef struct cg_census {
    int64_t rows;
    cg_column *columns;
    double cells; /* over all columns */
    double entries;
    int64_t total_count;
    double *totals; /* of each row with an entry: the sum of its absolute values */

    /* Of the entries, and only in a raw census. */
    double negatives;
    double ones;
    double largest;
    bool has_fractions;
} cg_census;

/* Of the values after the elementwise transform, or raw if `transform` is NULL. */
corregen_status cg_take_census(const cg_sampled_view *view, const cg_transform *transform,
                               cg_arena *arena, cg_census *census);

#endif

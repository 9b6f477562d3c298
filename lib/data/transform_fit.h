/* Learning a view's preprocessing from a sample of its rows. */
#ifndef CG_DATA_TRANSFORM_FIT_H
#define CG_DATA_TRANSFORM_FIT_H

#include "data/transform.h"

/* The size of the sample that preprocessing is learned from. */
#define CG_TRANSFORM_ROWS 8192

/* A view of a sample, and the means to work on it. */
typedef struct cg_sampled_view {
    const cg_device *device;
    const cg_sample *sample;
    int view;
    const cg_row_scratch *scratch;
    const cg_arena *memory; /* lends its allocator */
} cg_sampled_view;

/* Starts as the identity. */
corregen_status cg_transform_allocate(cg_transform *transform, int64_t kind, int64_t inputs,
                                      int64_t components, cg_arena *arena);

corregen_status cg_transform_fit(cg_transform *transform, const cg_sampled_view *view,
                                 uint64_t seed);

/* New column statistics and gain; the components stay, as the networks were trained on them. */
corregen_status cg_transform_refit(cg_transform *transform, const cg_sampled_view *view);

/* The kind of preprocessing that suits the view's values. */
corregen_status cg_transform_choose(const cg_sampled_view *view, int64_t *kind);

#endif

/* Learning a view's preprocessing from a sample of its rows. */
#ifndef CG_DATA_TRANSFORM_FIT_H
#define CG_DATA_TRANSFORM_FIT_H

#include "data/census.h"

/* The size of the sample that preprocessing is learned from. */
#define CG_TRANSFORM_ROWS 8192

/* Starts as the identity. */
corregen_status cg_transform_allocate(cg_transform *transform, int64_t kind, int64_t inputs,
                                      int64_t components, cg_arena *arena);

corregen_status cg_transform_fit(cg_transform *transform, const cg_sampled_view *view,
                                 uint64_t seed);

/* New column statistics and gain; the components stay, as the networks were trained on them. */
corregen_status cg_transform_refit(cg_transform *transform, const cg_sampled_view *view);

/* The first step of both: the mean, the scale, and a gain that gives z a root mean square of 1.
 * `rows` gets the number of the sample's rows that have the view. */
corregen_status cg_transform_fit_columns(cg_transform *transform, const cg_sampled_view *view,
                                         cg_arena *arena, int64_t *rows);

/* transform_choice.c: the kind of preprocessing that suits the view's values. */
corregen_status cg_transform_choose(const cg_sampled_view *view, int64_t *kind);

#endif

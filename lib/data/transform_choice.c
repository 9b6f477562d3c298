/* The kind of preprocessing that suits a view's values. docs/preprocessing.md gives the reasons. */
#include "core/error.h"
#include "data/moments.h"
#include "data/transform_fit.h"

#include <math.h>

#define AMOUNTS_NEGATIVE_SHARE 0.15 /* amounts stay amounts under some additive noise */
#define TEXT_ZERO_SHARE        0.75
#define TEXT_ONES_SHARE        0.5 /* of the entries, where they are whole numbers */
#define COUNTS_LEAST_COLUMNS   8
#define COUNTS_DEPTH_SPREAD    0.2 /* the row totals' deviation over their mean */
#define COUNTS_PEAK_RATIO      5   /* of the largest entry to the mean one */
#define MIXED_UNITS_RATIO      30  /* of the largest deviation to the median */

static bool holds_amounts(const cg_census *c)
{
    return c->negatives < AMOUNTS_NEGATIVE_SHARE * c->cells;
}

static bool holds_whole_amounts(const cg_census *c)
{
    return c->negatives == 0 && !c->has_fractions;
}

/* Sparse pixels and deep read counts have few ones, and there a rare column says nothing special.
 */
static bool is_like_text(const cg_census *c)
{
    return holds_amounts(c) && c->cells - c->entries > TEXT_ZERO_SHARE * c->cells &&
           (!holds_whole_amounts(c) || c->ones >= TEXT_ONES_SHARE * c->entries);
}

/* Their depth varies from row to row, and unlike pixels or ratings they have no ceiling. */
static bool is_like_read_counts(const cg_census *c, int64_t columns)
{
    cg_moments totals = {0};
    for (int64_t i = 0; i < c->total_count; i++)
        cg_moments_add(&totals, c->totals[i]);
    return holds_whole_amounts(c) && columns >= COUNTS_LEAST_COLUMNS && totals.count > 0 &&
           sqrt(totals.squares / totals.count) > COUNTS_DEPTH_SPREAD * totals.mean &&
           c->largest > COUNTS_PEAK_RATIO * totals.mean * totals.count / c->entries;
}

static bool has_mixed_units(const cg_census *c, int64_t columns, double *deviations)
{
    int64_t varying = 0;
    double largest = 0;
    for (int64_t j = 0; j < columns; j++) {
        deviations[varying] = sqrt(c->columns[j].variance);
        largest = fmax(largest, deviations[varying]);
        varying += deviations[varying] > 0;
    }
    return largest > MIXED_UNITS_RATIO * cg_median(deviations, varying);
}

static corregen_status choose(const cg_sampled_view *view, cg_arena *arena, int64_t *kind)
{
    const int64_t columns = view->sample->data->columns[view->view];
    double *deviations = CG_NEW(arena, double, columns);
    CG_TRY(cg_arena_status(arena));
    cg_census c;
    CG_TRY(cg_take_census(view, NULL, arena, &c));
    if (is_like_text(&c))
        *kind = CG_PREPROCESS_TFIDF;
    else if (is_like_read_counts(&c, columns))
        *kind = CG_PREPROCESS_COUNTS;
    else if (has_mixed_units(&c, columns, deviations))
        *kind = CG_PREPROCESS_STANDARDIZE;
    else
        *kind = holds_amounts(&c) ? CG_PREPROCESS_ROOT : CG_PREPROCESS_CENTER;
    return CORREGEN_OK;
}

corregen_status cg_transform_choose(const cg_sampled_view *view, int64_t *kind)
{
    cg_arena arena = cg_arena_like(view->memory);
    const cg_device device = cg_device_in_stage(view->device, "choose");
    cg_sampled_view staged = *view;
    staged.device = &device;
    return cg_arena_release(&arena, choose(&staged, &arena, kind));
}

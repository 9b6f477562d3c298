/* From an earlier run's pairs.csv, and the user's decisions, to the rows that each sample gets. */
#ifndef REPAIR_PLAN_H
#define REPAIR_PLAN_H

#include "input/dataset.h"

/* Starts from zeros. */
typedef struct repair_plan {
    const dataset *samples;
    const dataset *partners; /* the same, or the second pile of a match */
    int32_t views;
    bool *unpaired;   /* for each sample: a row of it was absent, and still is */
    int64_t *sources; /* samples x views: the sample whose row it gets, or -1 */
} repair_plan;

/* The first two fields are set. `decisions` may be NULL. */
bool repair_plan_make(repair_plan *plan, const char *pairs, const char *decisions, GError **error);

void repair_plan_clear(repair_plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(repair_plan, repair_plan_clear)

#endif

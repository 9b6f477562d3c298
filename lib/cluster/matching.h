/* The assignment problem. */
#ifndef CG_CLUSTER_MATCHING_H
#define CG_CLUSTER_MATCHING_H

#include "core/arena.h"

/* Gives each row of a square table its own column, so that their cells have the largest total. */
corregen_status cg_best_matching(const int32_t *gains, int64_t size, cg_arena *arena,
                                 int32_t *matches);

#endif

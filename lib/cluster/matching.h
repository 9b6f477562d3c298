/* The assignment problem. */
#ifndef CG_CLUSTER_MATCHING_H
#define CG_CLUSTER_MATCHING_H

#include "core/arena.h"

/* The largest total of a square table's cells, one from each row and each column. */
corregen_status cg_best_matching(const int32_t *gains, int64_t size, cg_arena *arena,
                                 int64_t *total);

#endif

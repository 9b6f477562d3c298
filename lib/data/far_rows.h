/* The rows that lie far from the bulk of the data. A uniform sample holds too few of a rare
 * cluster's rows to make a cluster of them, so the reference sample takes these in as well. */
#ifndef CG_DATA_FAR_ROWS_H
#define CG_DATA_FAR_ROWS_H

#include "data/transform.h"

/* At most `most` of this process's rows, measured after the views' `transforms`. They lie in
 * `arena`. */
corregen_status cg_find_far_rows(const cg_device *device, const corregen_data *data,
                                 const cg_transform *transforms, int64_t most, uint64_t seed,
                                 cg_arena *arena, cg_kept_rows *far);

#endif

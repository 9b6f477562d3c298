/* Fitting the corrections of data/correction.h. Each view is corrected by itself, since the pairing
 * may be wrong. `transforms` has an entry for each view, which is NULL to leave it out, and the
 * results lie in `arena`. Both do nothing for data without batches. */
#ifndef CG_SURVEY_BATCHES_H
#define CG_SURVEY_BATCHES_H

#include "data/transform.h"

/* Every process of a group must call it. */
corregen_status cg_fit_corrections(const cg_device *device, const corregen_data *data,
                                   cg_transform *const *transforms, cg_arena *arena);

/* Adds the shifts of the batches that the fit has not seen. `anchors` is NULL, or has some for each
 * view that was fitted without batches. */
corregen_status cg_map_batches(const cg_device *device, const corregen_data *data,
                               cg_transform *const *transforms, const cg_points *anchors,
                               cg_arena *arena);

/* `transforms` has one for each view, and `states` is NULL or has room for each batch. */
void cg_write_batch_states(const corregen_data *data, const cg_transform *transforms,
                           int32_t *states);

#endif

/* What stands for something that a view did not measure: cells with the setting missing_value, rows
 * of zeros under the setting empty_rows, and the placeholders that a survey found. A mask makes
 * such cells missing, and such rows absent. */
#ifndef CG_DATA_MASK_H
#define CG_DATA_MASK_H

#include "data/data.h"

/* NULL for none; else it points into the settings. */
const double *cg_missing_value(const cg_settings *settings, int view);

bool cg_masks_empty_rows(const cg_settings *settings, int view);

/* `masked` is `data` itself if that changes nothing, else a copy in `arena` that borrows from it.
 * Every process of a group must call it. */
corregen_status cg_mask_data(const corregen_data *data, const cg_settings *settings,
                             cg_arena *arena, const corregen_data **masked);

/* The same for predicting, which one process may do alone. The result must not be fitted on. */
corregen_status cg_mask_shard(const corregen_data *data, const cg_settings *settings,
                              cg_arena *arena, const corregen_data **masked);

/* The same for rows that cg_rows_check has placed. */
void cg_mask_rows(const cg_settings *settings, int view, cg_rows *rows, int64_t *places);

/* Of a row that has been checked. Equal rows have one hash, however they are stored. */
uint64_t cg_row_hash(const corregen_matrix *matrix, int64_t row);

#endif

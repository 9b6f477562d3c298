/* The setting empty_rows: in a view of counts, a row of zeros is a sample that was not measured. */
#ifndef CG_DATA_EMPTY_ROWS_H
#define CG_DATA_EMPTY_ROWS_H

#include "data/data.h"

/* The data with its empty rows absent where the settings say so: `data` itself if that changes
 * nothing, else a copy in `arena` that borrows from it. Every process of a group must call it. */
corregen_status cg_data_as_set(const corregen_data *data, const cg_settings *settings,
                               cg_arena *arena, const corregen_data **as_set);

/* The same for predicting, which one process may do alone. The result must not be fitted on. */
corregen_status cg_shard_as_set(const corregen_data *data, const cg_settings *settings,
                                cg_arena *arena, const corregen_data **as_set);

/* The same for rows that cg_rows_check has placed. */
void cg_rows_as_set(const cg_settings *settings, int view, const cg_rows *rows, int64_t *places);

/* What `auto` sets, for each view. Every process of a group must call it. */
corregen_status cg_choose_empty_rows(const corregen_data *data, cg_list *empty_rows);

#endif

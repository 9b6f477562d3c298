/* Putting a step's rows in place, from the host's batches or from the data. */
#ifndef CG_TRAINER_BATCH_H
#define CG_TRAINER_BATCH_H

#include "trainer/state.h"

corregen_status cg_batch_allocate(corregen_trainer *trainer, int view);

corregen_status cg_take_batches(corregen_trainer *trainer, const corregen_batch *const *batches);
corregen_status cg_fetch_batches(corregen_trainer *trainer, const int64_t *rows, int64_t count);

/* Of at most max_batch rows that have the view, into its target_input. */
corregen_status cg_fetch_rows(corregen_trainer *trainer, int view, const int64_t *rows,
                              int64_t count);

#endif

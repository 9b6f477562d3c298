/* Creating a trainer: begin, then fit or load the transforms, then allocate. */
#ifndef CG_TRAINER_TRAINER_H
#define CG_TRAINER_TRAINER_H

#include "trainer/group.h"
#include "trainer/state.h"

corregen_status cg_trainer_begin(corregen_trainer *trainer, const corregen_callbacks *callbacks);
corregen_status cg_trainer_allocate(corregen_trainer *trainer);

/* All three, for a new handle with its settings, and perhaps with a survey of the data. */
corregen_status cg_trainer_set_up(corregen_trainer *trainer, const corregen_data *data,
                                  const corregen_callbacks *callbacks);

#endif

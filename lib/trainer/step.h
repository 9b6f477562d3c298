/* One step of EM. */
#ifndef CG_TRAINER_STEP_H
#define CG_TRAINER_STEP_H

#include "trainer/state.h"

/* On the batches that are in place. */
corregen_status cg_e_step(corregen_trainer *trainer);

#endif

/* The sample weights that guide the transport, and their refit at the end of an epoch. */
#ifndef CG_TRAINER_GUIDE_H
#define CG_TRAINER_GUIDE_H

#include "trainer/state.h"

void cg_guide_allocate(corregen_trainer *trainer);
corregen_status cg_guide_refit(corregen_trainer *trainer);

/* Fills each view's mass from its stored weights, or from the host's. */
corregen_status cg_weigh_batches(corregen_trainer *trainer);

#endif

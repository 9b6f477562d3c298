/* What the processes of a group average, so that all of them keep the same networks. */
#ifndef CG_TRAINER_GROUP_H
#define CG_TRAINER_GROUP_H

#include "trainer/state.h"

/* Adds the views' losses up, and fails if any process's is not finite. */
corregen_status cg_share_loss(const corregen_trainer *trainer, double *loss);
corregen_status cg_share_gradients(const corregen_trainer *trainer);
corregen_status cg_share_statistics(corregen_trainer *trainer);

#endif

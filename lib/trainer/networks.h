/* Each view's encoders and predictor in a step. The built-in ones run side by side; a host's
 * encoders run before or after them, on the calling thread. */
#ifndef CG_TRAINER_NETWORKS_H
#define CG_TRAINER_NETWORKS_H

#include "trainer/state.h"

corregen_status cg_networks_allocate(corregen_trainer *trainer, int view);

/* From the batches to z, p and t at unit length. */
corregen_status cg_networks_forward(corregen_trainer *trainer);

/* From the gradients at the unit z and p. One that is not finite turns its view's loss to NaN. */
void cg_networks_backward(corregen_trainer *trainer);
corregen_status cg_host_encoders_backward(const corregen_trainer *trainer);

corregen_status cg_check_gradients(const corregen_trainer *trainer);
corregen_status cg_networks_update(corregen_trainer *trainer, double rate);

#endif

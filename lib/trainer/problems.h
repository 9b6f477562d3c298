/* A step's problems: each view's z against its own t, and its p against the t of its partners,
 * which are all the other views unless the setting partner_views draws fewer. */
#ifndef CG_TRAINER_PROBLEMS_H
#define CG_TRAINER_PROBLEMS_H

#include "trainer/state.h"

void cg_problems_allocate(corregen_trainer *trainer, int view);

corregen_status cg_infer_posteriors(corregen_trainer *trainer);

/* Fills each view's loss, and the gradients at its unit z and p. */
void cg_differentiate_losses(corregen_trainer *trainer);

/* A problem that the step did not draw has no rows. */
corregen_posterior cg_shown_posterior(const corregen_trainer *trainer, int32_t query_view,
                                      int32_t key_view);

#endif

/* The setting pair_trust: the audit's belief in every given pair, measured before the first step
 * and kept in checkpoints. */
#ifndef CG_TRAINER_TRUST_H
#define CG_TRAINER_TRUST_H

#include "trainer/state.h"

void cg_trust_allocate(corregen_trainer *trainer);
corregen_status cg_trust_measure(corregen_trainer *trainer, const cg_surveyor *surveyor);

/* Two views' rows belong together if each belongs with view 0's. */
static inline float cg_pair_trust(const cg_view_state *v, const cg_view_state *w, int64_t row)
{
    const int first = v != w && v->trust ? v->trust[row] : UINT8_MAX;
    const int second = v != w && w->trust ? w->trust[row] : UINT8_MAX;
    return (float)(first * second) / (UINT8_MAX * UINT8_MAX);
}

#endif

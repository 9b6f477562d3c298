/* The setting pair_trust: the audit's pairing and its belief in every pair, found before the first
 * step and kept in checkpoints. */
#ifndef CG_TRAINER_TRUST_H
#define CG_TRAINER_TRUST_H

#include "trainer/state.h"

void cg_trust_allocate(corregen_trainer *trainer);
corregen_status cg_trust_measure(corregen_trainer *trainer, const cg_surveyor *surveyor);
void cg_trust_fields(cg_archive *archive, cg_view_state *view, int64_t rows);

/* The row of view 0 that a view's row goes with. */
static inline int64_t cg_sample_of(const cg_view_state *v, int64_t row)
{
    return v->samples ? v->samples[row] : row;
}

/* Two views' rows belong together if each belongs with view 0's. */
static inline float cg_pair_trust(const cg_view_state *v, const cg_view_state *w, int64_t sample)
{
    const int first = v != w && v->trust ? v->trust[sample] : UINT8_MAX;
    const int second = v != w && w->trust ? w->trust[sample] : UINT8_MAX;
    return (float)(first * second) / (UINT8_MAX * UINT8_MAX);
}

#endif

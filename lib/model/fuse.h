/* The third stage: one row for each sample, with a part for each view. The first view that a sample
 * has leads: its part is always the sample's own, and a part that is wrongly paired or absent is
 * found from it, among the reference rows. */
#ifndef CG_MODEL_FUSE_H
#define CG_MODEL_FUSE_H

#include "model/stage.h"

typedef struct cg_fusion {
    int64_t columns;
    int64_t widths[CORREGEN_MAX_VIEWS];      /* of the parts */
    double view_weights[CORREGEN_MAX_VIEWS]; /* they sum to 1 */
    float *parts[CORREGEN_MAX_VIEWS];        /* the reference rows' own */

    /* Of cg_fuse_predicted. */
    float *predictions[CORREGEN_MAX_VIEWS];

    /* Of cg_fuse_trusted, which explains them. */
    float *trust;
    double input_share;
    double lift;
    double least_share[CORREGEN_MAX_VIEWS];
    double full_trust;
    double prior_votes;
    int64_t voters;
} cg_fusion;

extern const cg_stage cg_fuse_predicted; /* the paper's */
extern const cg_stage cg_fuse_trusted;

/* -1 for a sample without a view. */
static inline int cg_lead_view(cg_presence presence)
{
    return presence ? __builtin_ctz(presence) : -1;
}

/* The views that lead one of the rows. */
static inline cg_presence cg_lead_views(const cg_flow *flow)
{
    cg_presence leads = 0;
    for (int64_t i = 0; i < flow->rows; i++)
        leads |= flow->presence[i] & -flow->presence[i];
    return leads;
}

/* Sets the widths: of the networks' t and, with `sketched`, of each view's lifted sketch beside it.
 */
void cg_fusion_lay_out(corregen_model *model, bool sketched);

/* The sketch at unit length, after a constant coordinate has been added unless the lift is 0. */
void cg_lift_sketch(const cg_kernels *kernels, const cg_fusion *fusion, const float *sketch,
                    int64_t components, float *lifted);

/* Scales each part by the root of its view's weight, and then each row to unit length. */
void cg_weigh_parts(const cg_kernels *kernels, const corregen_model *model, float *fused,
                    int64_t rows);

/* view_weights.c: the host's, or learned from the reference's fused rows before they are weighed.
 */
corregen_status cg_fit_view_weights(corregen_model *model, const cg_device *device,
                                    const cg_flow *reference, cg_arena *scratch);

#endif

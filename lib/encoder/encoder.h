/* The built-in encoder: an online network, its target, and the state of their training. */
#ifndef CG_ENCODER_ENCODER_H
#define CG_ENCODER_ENCODER_H

#include "encoder/adam.h"
#include "encoder/mlp.h"
#include "encoder/tensors.h"

#define CG_ROLES 2

typedef struct cg_encoder {
    cg_device device;
    cg_mlp mlp;
    cg_parameters online;
    float *target;
    float *running[CG_ROLES];
    cg_mlp_pass pass[CG_ROLES];
    cg_random dropout; /* the owner sets a new stream for each step */
    double staged_momentum;
} cg_encoder;

/* With `share_passes`, a target or inference pass must not come between forward and backward. */
corregen_status cg_encoder_init(cg_encoder *encoder, const cg_device *device,
                                const cg_settings *settings, int view, int64_t inputs,
                                int64_t max_rows, bool share_passes, cg_arena *arena);

/* The table that a trainer drives. Through it nothing changes before `update`, so a step that
 * fails leaves the encoder as it was. */
corregen_encoder_ops cg_encoder_ops(cg_encoder *encoder);

/* Stands for forward and backward in a step that brings this encoder no rows. */
void cg_encoder_skip_step(cg_encoder *encoder);

/* Whether the pending update would store only finite numbers. */
bool cg_encoder_update_is_finite(const cg_encoder *encoder);

void cg_encoder_offer_tensors(const cg_encoder *encoder, int view, cg_tensor_search *search);

#endif

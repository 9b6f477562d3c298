/* The second stage: which pairs hold. Its state is a cg_audit. */
#ifndef CG_MODEL_AUDIT_STAGE_H
#define CG_MODEL_AUDIT_STAGE_H

#include "model/stage.h"

extern const cg_stage cg_audit_pairs;

#endif

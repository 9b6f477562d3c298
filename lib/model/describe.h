/* The first stage: each view's raw row, through its preprocessing and its networks. */
#ifndef CG_MODEL_DESCRIBE_H
#define CG_MODEL_DESCRIBE_H

#include "model/stage.h"

typedef struct cg_description {
    cg_transform transforms[CORREGEN_MAX_VIEWS];
    cg_network networks[CORREGEN_MAX_VIEWS];
} cg_description;

extern const cg_stage cg_describe;

/* The fit only borrows the networks, which keeps the peak of memory down. This copies them. */
corregen_status cg_own_networks(corregen_model *model);

/* The two halves of the stage's fields, for a cg_model_file. */
cg_fields cg_preprocessing_fields;
cg_fields cg_network_fields;

#endif

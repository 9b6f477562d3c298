/* A model is a chain of stages:
 *     describe  ->  audit  ->  fuse  ->  embed  ->  assign
 * Each owns its fitted state. It is fitted on the reference rows, applied to a block of any rows,
 * saved and loaded. A stage looks only at the row and at its own state, so a row's result never
 * depends on the rows that came with it, once the shifts of new batches are known. */
#ifndef CG_MODEL_STAGE_H
#define CG_MODEL_STAGE_H

#include "audit/migration.h"
#include "cluster/diffusion.h"
#include "model/network.h"

/* Rows on their way down the chain. An absent view's entries are zero. */
typedef struct cg_flow {
    int64_t rows;
    const int64_t *numbers; /* of the rows in their data */

    /* From describe. */
    cg_presence *presence;
    float *inputs[CORREGEN_MAX_VIEWS];      /* preprocessed; of a block only */
    float *targets[CORREGEN_MAX_VIEWS];     /* the networks' t */
    float *predictions[CORREGEN_MAX_VIEWS]; /* their p */

    /* From audit. */
    const float *sketches[CORREGEN_MAX_VIEWS];
    float *trust; /* rows x views */

    float *fused;
    const float *embedding;

    /* Of the reference rows only. */
    float *mended; /* the fused rows before their parts are weighed */
    int32_t *cluster;
} cg_flow;

/* What a stage or the host wants of the stages before it. What nobody needs is not computed. */
typedef enum cg_needs {
    CG_NEEDS_TARGETS = 1,
    CG_NEEDS_PREDICTIONS = 2,
    CG_NEEDS_TRUST = 4 /* and the sketches */
} cg_needs;

/* The fit of a chain. Each stage leaves in `reference` what the next one is fitted on. */
typedef struct cg_fitting {
    cg_device device;
    const cg_survey *survey;
    const cg_fitted_audit *audit;
    cg_reference drawn; /* the reference rows, with their likely partners */
    const cg_network *networks;
    unsigned needs;
    cg_flow reference;
    cg_diffusion diffusion; /* what a graph's embedding leaves for its cuts */
    cg_arena *arena;        /* lasts until the last stage is fitted */
    cg_arena *lasting;      /* until the fit has given its results */
} cg_fitting;

/* One run of a data set down the chain, a block of consecutive rows at a time. */
typedef struct cg_pass {
    cg_device device;
    const corregen_data *data;
    const corregen_results *results;
    const cg_fitting *fitting; /* NULL, unless this is the data that the chain was just fitted on */
    unsigned needs;
    int64_t capacity; /* the most rows of a block */
    cg_flow block;
    cg_arena *arena;
} cg_pass;

/* The owner that the stages' sections are given. */
typedef struct cg_model_file {
    corregen_model *model;
    cg_bytes host_states[CORREGEN_MAX_VIEWS];
    corregen_callbacks callbacks; /* for loading */
    cg_old_audit old_audit;       /* what the fusion of format version 1 takes from its audit */
} cg_model_file;

typedef struct cg_stage {
    const char *name; /* for the watcher */
    unsigned needs;
    /* `scratch` is freed as soon as it returns. */
    corregen_status (*fit)(corregen_model *model, cg_fitting *fitting, cg_arena *scratch);
    /* Gives the block room for the stage's output, and makes the workspace of `apply`. These two
     * may be NULL. */
    corregen_status (*open)(const corregen_model *model, cg_pass *pass, void **workspace);
    corregen_status (*apply)(const corregen_model *model, cg_pass *pass, void *workspace);
    /* Saves or loads. */
    void (*fields)(cg_archive *archive, cg_model_file *file);
} cg_stage;

#endif

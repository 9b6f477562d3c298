/* A fitted model: its chain of stages (stage.h), and the state of each. */
#ifndef CG_MODEL_MODEL_H
#define CG_MODEL_MODEL_H

#include "model/assign.h"
#include "model/audit_stage.h"
#include "model/describe.h"
#include "model/embed.h"
#include "model/familiarity.h"
#include "model/fuse.h"
#include "model/labels.h"
#include "tables/names.h"

enum {
    CG_DESCRIBE,
    CG_AUDIT,
    CG_FUSE,
    CG_EMBED,
    CG_ASSIGN,
    CG_STAGES
};

struct corregen_model {
    cg_arena arena;
    corregen_settings settings;
    int views;
    int64_t columns[CORREGEN_MAX_VIEWS];
    corregen_names names;
    int64_t references;    /* the training rows that the stages keep, or their prototypes */
    cg_presence *presence; /* of those rows */

    cg_description description;
    cg_audit audit;
    cg_fusion fusion;
    cg_embedding embedding;
    cg_centers assignment;
    cg_familiarity familiarity;
    cg_labels labels;
};

static inline const cg_settings *cg_model_values(const corregen_model *model)
{
    return &model->settings.values;
}

static inline int64_t cg_sketch_width(const corregen_model *model, int view)
{
    return cg_part_width(&model->audit.readings[view], CG_SKETCH);
}

/* model.c */
const cg_stage *const *cg_model_chain(const corregen_model *model);
corregen_status cg_model_check_data(const corregen_model *model, const corregen_data *data);

/* naming.c: once the views and their columns are known. */
void cg_model_open_names(corregen_model *model);

/* What training leaves. The audit need not be fitted yet. */
typedef struct cg_learned {
    corregen_settings settings;
    const cg_survey *survey;
    const cg_fitted_audit *audit;
    cg_network networks[CORREGEN_MAX_VIEWS];
} cg_learned;

/* build.c: fits the chain on the survey's data. `results` and `model` may be NULL. */
corregen_status cg_model_build(const cg_learned *learned, const cg_arena *memory,
                               const corregen_results *results, corregen_model **model);

/* predict.c: applies the chain, for the clusters and the embedding. `results` has been imported,
 * and `fitting` may be NULL. */
corregen_status cg_predict(const corregen_model *model, const cg_device *device,
                           const corregen_data *data, const cg_fitting *fitting,
                           const corregen_results *results);

/* A shallow copy that can read the batches of `data` which the fit has not seen, or the model
 * itself. */
corregen_status cg_model_for_batches(const corregen_model *model, const cg_device *device,
                                     const corregen_data *data, cg_arena *arena,
                                     const corregen_model **mapped);

typedef struct cg_visit {
    const int64_t *rows; /* NULL for all, in their order */
    int64_t count;
    void (*take_block)(void *context, const cg_flow *block);
    void *context;
} cg_visit;

/* Applies the chain to some rows, for the flow alone. */
corregen_status cg_visit_rows(const corregen_model *model, const cg_device *device,
                              const corregen_data *data, const cg_visit *visit, cg_arena *arena);

/* prototypes.c: the last step of a graph's fit. */
corregen_status cg_keep_prototypes(corregen_model *model, const cg_fitting *fitting,
                                   cg_arena *scratch);

/* version_1.c: the sections that format version 1 has in place of the last three stages'. */
cg_fields cg_version_1_references;
cg_fields cg_version_1_clusters;

#endif

/* The last stage: the nearest centre, and a confidence. */
#ifndef CG_MODEL_ASSIGN_H
#define CG_MODEL_ASSIGN_H

#include "cluster/tree.h"
#include "model/stage.h"

#define CG_MAX_CANDIDATES 200

/* Another count than the fit's. */
typedef struct cg_cut {
    int64_t clusters; /* 0 for none */
    float *centers;
    double *stability;
} cg_cut;

typedef struct cg_centers {
    int64_t clusters;
    int64_t clusters_found;
    float *centers;
    double *stability;
    int64_t unsupported;
    cg_tree tree;
    cg_cut cut;

    /* The cluster counts that were tried. */
    int64_t candidate_count;
    int32_t candidates[CG_MAX_CANDIDATES];
    double candidate_scores[CG_MAX_CANDIDATES];
} cg_centers;

extern const cg_stage cg_assign_kmeans;   /* the paper's */
extern const cg_stage cg_assign_best_cut; /* after cg_embed_by_graph */

/* assign_fit.c: the fits of the two. */
corregen_status cg_fit_kmeans(corregen_model *model, cg_fitting *fitting, cg_arena *scratch);
corregen_status cg_fit_best_cut(corregen_model *model, cg_fitting *fitting, cg_arena *scratch);

/* The stage's fields that format version 1 has too. */
void cg_center_fields(cg_archive *archive, corregen_model *model);

/* cut.c */
cg_fields cg_tree_fields;

/* Sets the model's cluster count and the candidates' scores. */
corregen_status cg_count_graph_clusters(corregen_model *model, const cg_device *device,
                                        const cg_diffusion *diffusion, cg_arena *scratch);

#endif

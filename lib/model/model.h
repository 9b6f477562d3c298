/* A fitted model. A row passes through the same stages in fit and in predict, and each stage looks
 * only at the row and at the model's reference sample:
 *     describe (reader.c)  ->  join its views (join.c)  ->  embed  ->  nearest centre (predict.c).
 */
#ifndef CG_MODEL_MODEL_H
#define CG_MODEL_MODEL_H

#include "audit/audit.h"
#include "model/network.h"

#define CG_MAX_CANDIDATES 64

/* What training leaves. */
typedef struct cg_learned {
    corregen_settings settings;
    int views;
    cg_transform transforms[CORREGEN_MAX_VIEWS];
    cg_network networks[CORREGEN_MAX_VIEWS];
} cg_learned;

/* Rows as the model sees them; an absent view's entries are zero. */
typedef struct cg_described {
    int64_t rows;
    cg_presence *presence;
    float *trust; /* rows x views */
    /* With clustering=paper, t and p. With clustering=graph, t beside the sketch, and no p. */
    float *features[CORREGEN_MAX_VIEWS];
    float *predictions[CORREGEN_MAX_VIEWS];
} cg_described;

struct corregen_model {
    cg_arena arena;
    cg_learned learned;
    int64_t columns[CORREGEN_MAX_VIEWS];
    cg_audit audit;
    cg_described reference;

    /* With clustering=graph, a row's embedding is the mean anchor of its nearest joined rows. */
    float *joined;
    float *anchors;
    int64_t neighbors;

    int64_t embedding_columns;
    int64_t clusters;
    int64_t clusters_found;
    float *centers;
    int64_t candidate_count;
    int32_t candidates[CG_MAX_CANDIDATES];
    double candidate_scores[CG_MAX_CANDIDATES];
};

static inline const cg_settings *cg_model_values(const corregen_model *model)
{
    return &model->learned.settings.values;
}

static inline bool cg_uses_graph(const corregen_model *model)
{
    return cg_model_values(model)->clustering == CG_CLUSTERING_GRAPH;
}

static inline bool cg_has_sketches(const corregen_model *model)
{
    return cg_uses_graph(model) || cg_model_values(model)->audit == CG_AUDIT_ON;
}

static inline int64_t cg_feature_columns(const corregen_model *model, int view)
{
    return cg_model_values(model)->embedding +
           (cg_uses_graph(model) ? model->audit.sketches[view].components : 0);
}

/* model.c */
int64_t cg_joined_columns(const corregen_model *model);
void cg_described_allocate(cg_described *described, const corregen_model *model, int64_t rows,
                           cg_arena *arena);
corregen_status cg_model_check_data(const corregen_model *model, const corregen_data *data);

/* build.c: clusters `data` with what was learned, after new column statistics if `refit`. */
corregen_status cg_model_build(const cg_learned *learned, bool refit, const corregen_data *data,
                               const cg_arena *memory, const corregen_results *results,
                               corregen_model **model);

/* join.c: `joined` is rows x cg_joined_columns; `scores` is a search's, among the candidates. */
void cg_join(const cg_device *device, const corregen_model *model, const cg_described *rows,
             const cg_described *candidates, float *scores, float *joined);

/* centers.c: from the joined reference rows to the model's last two groups of fields. */
corregen_status cg_find_centers(corregen_model *model, const cg_device *device, const float *joined,
                                cg_arena *scratch);

/* Embeddings that the fit has already worked out, of the sample's own rows. */
typedef struct cg_known_rows {
    const cg_sample *sample;
    const float *embeddings;
} cg_known_rows;

/* predict.c: `results` has been imported; `known` may be NULL. */
corregen_status cg_predict(const corregen_model *model, const cg_device *device,
                           const corregen_data *data, const cg_known_rows *known,
                           const corregen_results *results);

#endif

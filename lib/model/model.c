#include "model/model.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"

#include <inttypes.h>

static const cg_stage *const chains[][CG_STAGES] = {
    [CG_CLUSTERING_PAPER] = {&cg_describe, &cg_audit_pairs, &cg_fuse_predicted, &cg_embed_as_fused,
                             &cg_assign_kmeans},
    [CG_CLUSTERING_GRAPH] = {&cg_describe, &cg_audit_pairs, &cg_fuse_trusted, &cg_embed_by_graph,
                             &cg_assign_best_cut}};

const cg_stage *const *cg_model_chain(const corregen_model *model)
{
    return chains[cg_model_values(model)->clustering];
}

corregen_status cg_model_check_data(const corregen_model *model, const corregen_data *data)
{
    CG_REQUIRE(model);
    CG_TRY(cg_data_check_readable(data));
    if (data->views != model->views)
        return CG_FAIL(CORREGEN_ERROR_DATA, "the data has %d views, but the model was fitted on %d",
                       data->views, model->views);
    for (int view = 0; view < data->views; view++)
        if (data->columns[view] != model->columns[view])
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "view %d has %" PRId64 " columns, but the model was fitted on %" PRId64,
                           view, data->columns[view], model->columns[view]);
    return CORREGEN_OK;
}

corregen_status corregen_model_describe(const corregen_model *model, corregen_model_info *info)
{
    CG_REQUIRE(model);
    const cg_centers *assignment = &model->assignment;
    corregen_model_info description = {.views = model->views,
                                       .clusters = (int32_t)assignment->clusters,
                                       .clusters_found = (int32_t)assignment->clusters_found,
                                       .candidate_count = (int32_t)assignment->candidate_count,
                                       .candidates = assignment->candidates,
                                       .candidate_scores = assignment->candidate_scores,
                                       .columns = model->columns,
                                       .embedding_columns = model->embedding.columns,
                                       .centers = assignment->centers,
                                       .reference_rows = model->references,
                                       .settings = &model->settings,
                                       .view_weights = model->fusion.view_weights,
                                       .stability = assignment->stability,
                                       .unsupported = (int32_t)assignment->unsupported,
                                       .finest_cut = (int32_t)assignment->tree.nodes,
                                       .level_count = (int32_t)assignment->tree.level_count,
                                       .levels = assignment->tree.levels,
                                       .label_count = (int32_t)model->labels.count,
                                       .label_names = model->labels.names.names};
    for (int view = 0; view < model->views; view++)
        description.batches = (int32_t)cg_max(
            description.batches, model->description.transforms[view].correction.fitted.count);
    if (assignment->cut.clusters > 0) {
        description.clusters = description.clusters_found = (int32_t)assignment->cut.clusters;
        description.centers = assignment->cut.centers;
        description.stability = assignment->cut.stability;
        description.unsupported = 0;
    }
    return CG_EXPORT(info, &description);
}

void corregen_model_free(corregen_model *model)
{
    if (model)
        cg_arena_free(&model->arena);
}

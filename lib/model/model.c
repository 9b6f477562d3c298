#include "model/model.h"

#include "core/abi.h"
#include "core/error.h"

#include <inttypes.h>

int64_t cg_joined_columns(const corregen_model *model)
{
    int64_t columns = 0;
    for (int view = 0; view < model->learned.views; view++)
        columns += cg_feature_columns(model, view);
    return columns;
}

void cg_described_allocate(cg_described *described, const corregen_model *model, int64_t rows,
                           cg_arena *arena)
{
    described->rows = rows;
    for (int view = 0; view < model->learned.views; view++) {
        described->features[view] =
            CG_NEW_TABLE(arena, float, rows, cg_feature_columns(model, view));
        if (!cg_uses_graph(model))
            described->predictions[view] =
                CG_NEW_TABLE(arena, float, rows, cg_feature_columns(model, view));
    }
}

corregen_status cg_model_check_data(const corregen_model *model, const corregen_data *data)
{
    CG_REQUIRE(model);
    CG_TRY(cg_data_check_readable(data));
    if (data->views != model->learned.views)
        return CG_FAIL(CORREGEN_ERROR_DATA, "the data has %d views, but the model was fitted on %d",
                       data->views, model->learned.views);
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
    const corregen_model_info description = {.views = model->learned.views,
                                             .clusters = (int32_t)model->clusters,
                                             .clusters_found = (int32_t)model->clusters_found,
                                             .candidate_count = (int32_t)model->candidate_count,
                                             .candidates = model->candidates,
                                             .candidate_scores = model->candidate_scores,
                                             .columns = model->columns,
                                             .embedding_columns = model->embedding_columns,
                                             .centers = model->centers,
                                             .reference_rows = model->reference.rows,
                                             .settings = &model->learned.settings};
    return CG_EXPORT(info, &description);
}

void corregen_model_free(corregen_model *model)
{
    if (model)
        cg_arena_free(&model->arena);
}

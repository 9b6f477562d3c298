/* The calls about a model's names. */
#include "core/abi.h"
#include "core/error.h"
#include "model/model.h"

void cg_model_open_names(corregen_model *model)
{
    model->names.arena = &model->arena;
    model->names.owner = "model";
    model->names.views = model->views;
    memcpy(model->names.columns, model->columns, sizeof model->columns);
}

const corregen_names *corregen_model_names(const corregen_model *model)
{
    return model ? &model->names : NULL;
}

corregen_status corregen_model_set_names(corregen_model *model, const corregen_table *const *tables,
                                         int32_t views)
{
    CG_REQUIRE(model);
    return cg_names_set(&model->names, tables, views);
}

corregen_status corregen_model_set_feature_names(corregen_model *model, int32_t view,
                                                 const char *const *names)
{
    CG_REQUIRE(model);
    return cg_names_set_features(&model->names, view, names);
}

const char *const *corregen_model_feature_names(const corregen_model *model, int32_t view)
{
    return model && view >= 0 && view < model->views ? model->names.features[view].names : NULL;
}

corregen_status corregen_model_match_features(const corregen_model *model, int32_t view,
                                              const char *const *names, int64_t count,
                                              int64_t *places, corregen_feature_match *match)
{
    CG_REQUIRE(model);
    CG_TRY(cg_check_count(count, 1, CORREGEN_MAX_COLUMNS, "the number of columns"));
    const corregen_matrix shape = corregen_matrix_of(NULL, 0, count);
    cg_table table;
    corregen_feature_match found = {0};
    CG_TRY(cg_table_import(
        &table, &(corregen_table){sizeof(corregen_table), &shape, .features = names}, view));
    CG_TRY(cg_match_columns(&model->names, view, &table, places, &found.renamed));
    found.unused = count - model->columns[view];
    return match ? CG_EXPORT(match, &found) : CORREGEN_OK;
}

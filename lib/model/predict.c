/* Applying a model's chain to any rows, a block at a time. */
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/mask.h"
#include "model/joint_graph.h"
#include "model/model.h"
#include "survey/batches.h"

#include <inttypes.h>

static bool wants_clusters(const corregen_results *results)
{
    return results->cluster || results->confidence || results->levels || results->neighbors ||
           results->embedding || results->take_embedding || results->unfamiliar || results->label ||
           results->label_probability;
}

static corregen_status apply_stages(const corregen_model *model, cg_pass *pass,
                                    const cg_visit *visit)
{
    const cg_stage *const *chain = cg_model_chain(model);
    const int64_t rows = visit->count;
    void *workspaces[CG_STAGES] = {0};
    int64_t *numbers = CG_NEW(pass->arena, int64_t, pass->capacity);
    pass->block.numbers = numbers;
    CG_TRY(cg_arena_status(pass->arena));
    for (int place = 0; place < CG_STAGES; place++)
        pass->needs |= chain[place]->needs;
    for (int place = 0; place < CG_STAGES; place++)
        if (chain[place]->open)
            CG_TRY(chain[place]->open(model, pass, &workspaces[place]));
    cg_joint_graph graph;
    CG_TRY(cg_joint_graph_open(&graph, pass, model->fusion.columns));

    for (int64_t first = 0; first < rows; first += pass->capacity) {
        CG_TRY(cg_progress(&pass->device, first, rows));
        pass->block.rows = cg_min(pass->capacity, rows - first);
        for (int64_t i = 0; i < pass->block.rows; i++)
            numbers[i] = visit->rows ? visit->rows[first + i] : first + i;
        for (int place = 0; place < CG_STAGES; place++)
            if (chain[place]->apply)
                CG_TRY(chain[place]->apply(model, pass, workspaces[place]));
        cg_joint_graph_add(&graph, pass);
        if (visit->take_block)
            visit->take_block(visit->context, &pass->block);
    }
    return cg_joint_graph_write(&graph, pass);
}

corregen_status cg_visit_rows(const corregen_model *model, const cg_device *device,
                              const corregen_data *data, const cg_visit *visit, cg_arena *arena)
{
    cg_pass pass = {*device, data, &(corregen_results){0}, .capacity = CG_BLOCK_ROWS,
                    .arena = arena};
    return apply_stages(model, &pass, visit);
}

corregen_status cg_model_for_batches(const corregen_model *model, const cg_device *device,
                                     const corregen_data *data, cg_arena *arena,
                                     const corregen_model **mapped)
{
    *mapped = model;
    if (data->batches.count == 0)
        return CORREGEN_OK;
    corregen_model *copy = CG_NEW(arena, corregen_model, 1);
    CG_TRY(cg_arena_status(arena));
    *copy = *model;
    *mapped = copy;
    cg_points anchors[CORREGEN_MAX_VIEWS];
    for (int view = 0; view < model->views; view++)
        anchors[view] = model->familiarity.views[view].anchors;
    CG_TRY(cg_audit_map_batches(&copy->audit, device, data, anchors, arena));
    cg_transform *others[CORREGEN_MAX_VIEWS] = {0};
    for (int view = 0; view < model->views; view++) {
        cg_transform *input = &copy->description.transforms[view];
        if (cg_serves_as_sketch(input) && cg_sketch_width(model, view) > 0)
            input->correction = copy->audit.readings[view].parts[CG_SKETCH].correction;
        else
            others[view] = input;
    }
    CG_TRY(cg_map_batches(device, data, others, NULL, arena));
    return cg_survey_new_batches(copy, device, data, arena);
}

corregen_status cg_predict(const corregen_model *model, const cg_device *device,
                           const corregen_data *data, const cg_fitting *fitting,
                           const corregen_results *results)
{
    const int64_t cells = data->rows * model->embedding.columns;
    if (results->embedding && results->embedding_capacity < cells)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                       "the embedding needs room for %" PRId64 " floats, not %" PRId64, cells,
                       results->embedding_capacity);
    CG_TRY(cg_check_joint_graph(results));
    cg_write_batch_states(data, model->description.transforms, results->batch_state);
    if (!wants_clusters(results))
        return CORREGEN_OK;
    cg_arena arena = cg_arena_like(&model->arena);
    cg_pass pass = {.device = cg_device_in_stage(device, "predict"),
                    .data = data,
                    .results = results,
                    .fitting = fitting,
                    .capacity = cg_min(data->rows, CG_BLOCK_ROWS),
                    .arena = &arena};
    return cg_arena_release(&arena, apply_stages(model, &pass, &(cg_visit){.count = data->rows}));
}

static corregen_status predict(const corregen_model *model, const cg_settings *values,
                               const corregen_data *given, const corregen_results *results,
                               cg_arena *arena)
{
    cg_device device;
    cg_pairing pairing;
    CG_TRY(cg_device_init(&device, values));
    const cg_device mapping = cg_device_in_stage(&device, "batches");
    const corregen_data *data = NULL;
    CG_TRY(cg_mask_shard(given, values, arena, &data));
    CG_TRY(cg_model_for_batches(model, &mapping, data, arena, &model));
    CG_TRY(cg_check_view_order(&model->audit, &device, values, given, arena));
    CG_TRY(cg_predict(model, &device, data, NULL, results));
    if (!cg_wants_audit(results))
        return CORREGEN_OK;
    CG_TRY(cg_audit_judge(&model->audit, &device, &values->scorer, data, arena, &pairing));
    CG_TRY(
        cg_write_group_partners(&model->audit, &pairing, &device, &given->group, results, arena));
    return cg_write_findings(&model->audit, &pairing, results, arena);
}

corregen_status corregen_model_predict(const corregen_model *model, const corregen_data *data,
                                       const corregen_settings *settings,
                                       const corregen_results *results)
{
    CG_TRY(cg_model_check_data(model, data));
    corregen_results wanted;
    CG_TRY(CG_IMPORT(&wanted, results));
    cg_settings values = *cg_model_values(model);
    cg_settings_adopt_runtime(&values, settings);
    cg_arena arena = cg_arena_like(&model->arena);
    return cg_arena_release(&arena, predict(model, &values, data, &wanted, &arena));
}

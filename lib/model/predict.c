/* Applying a model's chain to any rows, a block at a time. */
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/empty_rows.h"
#include "model/model.h"

#include <inttypes.h>

static bool wants_clusters(const corregen_results *results)
{
    return results->cluster || results->confidence || results->embedding || results->take_embedding;
}

static corregen_status apply_stages(const corregen_model *model, int stages, cg_pass *pass,
                                    void **workspaces, cg_arena *scratch)
{
    const cg_stage *const *chain = cg_model_chain(model);
    const int64_t rows = pass->data->rows;
    int64_t *numbers = CG_NEW(scratch, int64_t, pass->capacity);
    pass->block.numbers = numbers;
    pass->scores = CG_NEW_TABLE(scratch, float, pass->capacity, model->references);
    CG_TRY(cg_arena_status(scratch));
    for (int place = 0; place < stages; place++)
        if (chain[place]->open)
            CG_TRY(chain[place]->open(model, pass, &workspaces[place]));

    for (int64_t first = 0; first < rows; first += pass->capacity) {
        CG_TRY(cg_progress(&pass->device, first, rows));
        pass->block.rows = cg_min(pass->capacity, rows - first);
        for (int64_t i = 0; i < pass->block.rows; i++)
            numbers[i] = first + i;
        for (int place = 0; place < stages; place++)
            if (chain[place]->apply)
                CG_TRY(chain[place]->apply(model, pass, workspaces[place]));
    }
    return CORREGEN_OK;
}

static corregen_status run_stages(const corregen_model *model, int stages, cg_pass *pass)
{
    const cg_stage *const *chain = cg_model_chain(model);
    void *workspaces[CG_STAGES] = {0};
    cg_arena scratch = cg_arena_like(pass->arena);
    for (int place = 0; place < stages; place++)
        pass->needs |= chain[place]->needs;
    CG_TRY(cg_arena_release(&scratch, apply_stages(model, stages, pass, workspaces, &scratch)));
    for (int place = 0; place < stages; place++)
        if (chain[place]->close)
            CG_TRY(chain[place]->close(pass, workspaces[place]));
    return CORREGEN_OK;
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
    if (!wants_clusters(results) && !cg_wants_audit(results))
        return CORREGEN_OK;
    cg_arena arena = cg_arena_like(&model->arena);
    cg_pass pass = {.device = cg_device_in_stage(device, "predict"),
                    .data = data,
                    .results = results,
                    .fitting = fitting,
                    .needs = cg_wants_audit(results) ? CG_NEEDS_TRUST : 0,
                    .capacity = cg_min(data->rows, CG_BLOCK_ROWS),
                    .arena = &arena};
    const int stages = wants_clusters(results) ? CG_STAGES : CG_AUDIT + 1;
    return cg_arena_release(&arena, run_stages(model, stages, &pass));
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
    cg_device device;
    CG_TRY(cg_device_init(&device, &values));
    cg_arena arena = cg_arena_like(&model->arena);
    corregen_status status = cg_shard_as_set(data, &values, &arena, &data);
    if (status == CORREGEN_OK)
        status = cg_predict(model, &device, data, NULL, &wanted);
    return cg_arena_release(&arena, status);
}

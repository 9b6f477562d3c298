#include "core/error.h"
#include "core/numbers.h"
#include "encoder/predictor.h"
#include "model/model.h"

typedef struct workspace {
    cg_row_scratch row_scratch;
    cg_mlp_pass pass; /* the views' encoders differ only in their inputs, so they share it */
    float *hidden;
} workspace;

static void allocate_outputs(const corregen_model *model, unsigned needs, int64_t rows,
                             cg_flow *flow, cg_arena *arena)
{
    const int64_t dimensions = cg_model_values(model)->embedding;
    for (int view = 0; view < model->views; view++) {
        if (needs & CG_NEEDS_TARGETS)
            flow->targets[view] = CG_NEW_TABLE(arena, float, rows, dimensions);
        if (needs & CG_NEEDS_PREDICTIONS)
            flow->predictions[view] = CG_NEW_TABLE(arena, float, rows, dimensions);
    }
}

static corregen_status open_pass(const corregen_model *model, cg_pass *pass, void **made)
{
    const cg_description *description = &model->description;
    workspace *w = *made = CG_NEW(pass->arena, workspace, 1);
    CG_TRY(cg_arena_status(pass->arena));
    pass->block.presence = CG_NEW(pass->arena, cg_presence, pass->capacity);
    allocate_outputs(model, pass->needs, pass->capacity, &pass->block, pass->arena);
    for (int view = 0; view < model->views; view++) {
        const cg_network *network = &description->networks[view];
        pass->block.inputs[view] =
            CG_NEW_TABLE(pass->arena, float, pass->capacity, network->inputs);
        if (!network->hosts && !w->pass.scratch)
            cg_mlp_pass_allocate(&w->pass, &network->mlp, pass->capacity, NULL, pass->arena);
    }
    w->hidden = CG_NEW_TABLE(pass->arena, float, pass->capacity,
                             CG_PREDICTOR_EXPANSION *cg_model_values(model)->embedding);
    cg_row_scratch_allocate(&w->row_scratch, pass->device.threads, pass->data, pass->arena);
    return cg_arena_status(pass->arena);
}

static corregen_status encode(const cg_network *network, cg_pass *pass, workspace *w, int view)
{
    const cg_flow *block = &pass->block;
    CG_TRY(cg_network_embed(&pass->device, network, &(cg_network_scratch){&w->pass, w->hidden},
                            block->inputs[view], block->rows, block->targets[view],
                            block->predictions[view]));
    for (int64_t i = 0; i < block->rows; i++) {
        if (cg_has_view(block->presence[i], view))
            continue;
        cg_zero(block->targets[view] + i * network->dimensions, network->dimensions);
        if (block->predictions[view])
            cg_zero(block->predictions[view] + i * network->dimensions, network->dimensions);
    }
    return CORREGEN_OK;
}

static corregen_status apply(const corregen_model *model, cg_pass *pass, void *opened)
{
    workspace *w = opened;
    cg_flow *block = &pass->block;
    for (int64_t i = 0; i < block->rows; i++)
        block->presence[i] = pass->data->presence[block->numbers[i]];
    for (int view = 0; view < model->views; view++) {
        int64_t places[CG_BLOCK_ROWS];
        cg_rows raw;
        CG_TRY(cg_data_read(pass->data, view, block->numbers, block->rows, places, &raw));
        cg_transform_rows(&pass->device, &model->description.transforms[view], &raw,
                          &w->row_scratch, block->inputs[view]);
        if (pass->needs & CG_NEEDS_TARGETS)
            CG_TRY(encode(&model->description.networks[view], pass, w, view));
    }
    return CORREGEN_OK;
}

static void keep_block(const corregen_model *model, const cg_flow *block, int64_t first,
                       const cg_flow *reference)
{
    const int64_t dimensions = cg_model_values(model)->embedding;
    memcpy(reference->presence + first, block->presence, (size_t)block->rows * sizeof(cg_presence));
    for (int view = 0; view < model->views; view++) {
        cg_copy(reference->targets[view] + first * dimensions, block->targets[view],
                block->rows * dimensions);
        if (block->predictions[view])
            cg_copy(reference->predictions[view] + first * dimensions, block->predictions[view],
                    block->rows * dimensions);
    }
}

static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    for (int view = 0; view < model->views; view++) {
        model->description.networks[view] = fitting->networks[view];
        CG_TRY(cg_transform_clone(&fitting->survey->transforms[view],
                                  &model->description.transforms[view], &model->arena));
    }
    cg_flow *reference = &fitting->reference;
    reference->presence = CG_NEW(fitting->arena, cg_presence, reference->rows);
    allocate_outputs(model, fitting->needs, reference->rows, reference, fitting->arena);
    CG_TRY(cg_arena_status(fitting->arena));

    cg_pass pass = {.device = fitting->device,
                    .data = fitting->drawn.sample.data,
                    .needs = fitting->needs,
                    .capacity = CG_BLOCK_ROWS,
                    .arena = scratch};
    void *opened = NULL;
    CG_TRY(open_pass(model, &pass, &opened));
    for (int64_t first = 0; first < reference->rows; first += pass.capacity) {
        CG_TRY(cg_progress(&pass.device, first, reference->rows));
        pass.block.rows = cg_min(pass.capacity, reference->rows - first);
        pass.block.numbers = reference->numbers + first;
        CG_TRY(apply(model, &pass, opened));
        keep_block(model, &pass.block, first, reference);
    }
    return CORREGEN_OK;
}

static float *duplicate(const float *values, int64_t count, cg_arena *arena)
{
    float *copy = CG_NEW(arena, float, count);
    if (copy && count > 0)
        cg_copy(copy, values, count);
    return copy;
}

corregen_status cg_own_networks(corregen_model *model)
{
    for (int view = 0; view < model->views; view++) {
        cg_network *n = &model->description.networks[view];
        if (!n->hosts)
            n->ops = (corregen_encoder_ops){0};
        n->parameters = duplicate(n->parameters, n->mlp.parameter_count, &model->arena);
        n->statistics = duplicate(n->statistics, n->mlp.statistic_count, &model->arena);
        n->predictor =
            duplicate(n->predictor, cg_predictor_parameter_count(n->dimensions), &model->arena);
    }
    return cg_arena_status(&model->arena);
}

void cg_preprocessing_fields(cg_archive *archive, void *owner)
{
    corregen_model *model = ((cg_model_file *)owner)->model;
    int64_t views = model->views;
    cg_archive_integer(archive, &views, 1, CORREGEN_MAX_VIEWS);
    for (int view = 0; view < views; view++)
        cg_transform_fields(archive, &model->description.transforms[view]);
    if (!archive->loading)
        return;
    model->views = (int)views;
    for (int view = 0; view < views; view++)
        model->columns[view] = model->description.transforms[view].inputs;
}

static void lay_out_network(cg_archive *archive, const cg_model_file *file, int view,
                            bool saved_by_host)
{
    const cg_settings *settings = cg_model_values(file->model);
    cg_network *network = &file->model->description.networks[view];
    network->inputs = cg_transform_outputs(&file->model->description.transforms[view]);
    network->dimensions = settings->embedding;
    network->max_host_rows = settings->batch_size;
    archive->status =
        cg_import_host_encoder(&file->callbacks, view, &network->ops, &network->hosts);
    if (cg_archive_ok(archive))
        archive->status = cg_check_encoder_owner(view, saved_by_host, network->hosts);
    if (cg_archive_ok(archive) && !network->hosts &&
        cg_mlp_lay_out(&network->mlp, settings, network->inputs) != CORREGEN_OK)
        cg_archive_refuse(archive, "a network is past the limit of parameters");
}

void cg_network_fields(cg_archive *archive, void *owner)
{
    cg_model_file *file = owner;
    for (int view = 0; view < file->model->views; view++) {
        cg_network *network = &file->model->description.networks[view];
        int64_t hosts = network->hosts;
        cg_archive_integer(archive, &hosts, 0, 1);
        if (archive->loading && cg_archive_ok(archive))
            lay_out_network(archive, file, view, hosts);
        cg_archive_blob(archive, &file->host_states[view]);
        CG_ARCHIVE_TABLE(archive, network->parameters, 1, network->mlp.parameter_count);
        CG_ARCHIVE_TABLE(archive, network->statistics, 1, network->mlp.statistic_count);
        CG_ARCHIVE_TABLE(archive, network->predictor, 1,
                         cg_predictor_parameter_count(network->dimensions));
    }
}

static void fields(cg_archive *archive, cg_model_file *file)
{
    cg_preprocessing_fields(archive, file);
    cg_network_fields(archive, file);
}

const cg_stage cg_describe = {
    .name = "describe", .fit = fit, .open = open_pass, .apply = apply, .fields = fields};

/* Creating a trainer. */
#include "trainer/trainer.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "encoder/predictor.h"

enum {
    MOST_PREPARED_CELLS = 1 << 23
};

corregen_status cg_trainer_check_between_steps(const corregen_trainer *trainer, const char *action)
{
    CG_REQUIRE(trainer);
    if (trainer->phase != CG_BETWEEN_STEPS)
        return CG_FAIL(CORREGEN_ERROR_STATE,
                       "cannot %s in the middle of a step; finish it with the M-step", action);
    return CORREGEN_OK;
}

corregen_status cg_trainer_check_view(const corregen_trainer *trainer, int32_t view)
{
    CG_REQUIRE(trainer);
    if (view < 0 || view >= trainer->data->views)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "there is no view %d; there are %d", view,
                       trainer->data->views);
    return CORREGEN_OK;
}

cg_network cg_trainer_network(const corregen_trainer *trainer, int view)
{
    const cg_view_state *v = &trainer->views[view];
    return (cg_network){.hosts = v->hosts_encoder,
                        .ops = v->ops,
                        .inputs = cg_transform_outputs(v->transform),
                        .dimensions = cg_trainer_values(trainer)->embedding,
                        .max_host_rows = cg_trainer_values(trainer)->batch_size,
                        .mlp = v->encoder.mlp,
                        .parameters = v->encoder.target,
                        .statistics = v->encoder.running[CORREGEN_TARGET],
                        .predictor = v->predictor.values};
}

corregen_status cg_trainer_begin(corregen_trainer *trainer, const corregen_data *data,
                                 const corregen_callbacks *callbacks)
{
    CG_REQUIRE(data);
    const cg_settings *settings = cg_trainer_values(trainer);
    trainer->data = data;
    CG_TRY(cg_settings_check_views(settings, data->views));
    CG_TRY(cg_check_clusters(settings, data));
    if (data->smallest_shard < 2)
        return CG_FAIL(CORREGEN_ERROR_DATA, "training needs at least two rows");
    trainer->max_batch = cg_min(settings->batch_size, data->smallest_shard);
    trainer->epoch_rows =
        settings->epoch_rows > 0
            ? cg_min(cg_max(settings->epoch_rows, trainer->max_batch), data->smallest_shard)
            : data->smallest_shard;
    trainer->position = (cg_position){.warmup_override = -1, .rate_override = -1};

    /* One view a thread needs four barriers a step; cutting each product needs dozens. */
    CG_TRY(cg_device_init(&trainer->device, settings));
    const bool side_by_side =
        data->views % trainer->device.threads == 0 && !trainer->device.host_threads_blas;
    trainer->view_device = side_by_side ? cg_device_serial(&trainer->device) : trainer->device;

    trainer->views = CG_NEW(&trainer->arena, cg_view_state, data->views);
    cg_row_scratch_allocate(&trainer->row_scratch, trainer->device.threads, data, &trainer->arena);
    CG_TRY(cg_arena_status(&trainer->arena));
    if (callbacks)
        CG_TRY(CG_IMPORT(&trainer->callbacks, callbacks));
    for (int view = 0; view < data->views; view++) {
        cg_view_state *v = &trainer->views[view];
        v->transform = &trainer->survey.transforms[view];
        CG_TRY(cg_import_host_encoder(&trainer->callbacks, view, &v->ops, &v->hosts_encoder));
        if (v->hosts_encoder && !(v->ops.backward && v->ops.update && v->ops.momentum_update))
            return CG_FAIL(
                CORREGEN_ERROR_ARGUMENT,
                "the encoder of view %d needs backward, update and momentum_update to be trained",
                view);
    }
    trainer->callbacks.encoders = NULL; /* the host's array need not outlive the create */
    return CORREGEN_OK;
}

static cg_queries allocate_queries(int64_t rows, int64_t dimensions, cg_arena *arena)
{
    cg_queries queries;
    queries.raw = CG_NEW_TABLE(arena, float, rows, dimensions);
    queries.unit = CG_NEW_TABLE(arena, float, rows, dimensions);
    queries.inverse_lengths = CG_NEW(arena, float, rows);
    queries.gradient = CG_NEW_TABLE(arena, float, rows, dimensions);
    return queries;
}

static void allocate_batch(corregen_trainer *trainer, cg_view_state *v)
{
    cg_arena *arena = &trainer->arena;
    const int64_t rows = trainer->max_batch;
    const int64_t dimensions = cg_trainer_values(trainer)->embedding;
    v->rows = CG_NEW(arena, int64_t, rows);
    v->online_input = CG_NEW_TABLE(arena, float, rows, cg_transform_outputs(v->transform));
    v->target_input = CG_NEW_TABLE(arena, float, rows, cg_transform_outputs(v->transform));
    v->mass = CG_NEW(arena, float, rows);
    v->z = allocate_queries(rows, dimensions, arena);
    v->p = allocate_queries(rows, dimensions, arena);
    v->t = CG_NEW_TABLE(arena, float, rows, dimensions);
    v->hidden = CG_NEW_TABLE(arena, float, rows, CG_PREDICTOR_EXPANSION *dimensions);
    v->hidden_gradient = CG_NEW_TABLE(arena, float, rows, CG_PREDICTOR_EXPANSION *dimensions);
    cg_objective_allocate(&v->objective, &trainer->view_device, cg_trainer_values(trainer), rows,
                          arena);
    for (cg_problem *problem = v->problems; problem < v->problems + trainer->data->views;
         problem++) {
        problem->pairs = CG_NEW(arena, int32_t, rows);
        problem->similarity = CG_NEW_TABLE(arena, float, rows, rows);
        problem->shown.q = CG_NEW_TABLE(arena, float, rows, rows);
    }
}

/* Projecting a wide row costs more than a step spends on it, so small sets are projected once. */
static corregen_status prepare_all_rows(corregen_trainer *trainer, int view)
{
    const corregen_data *data = trainer->data;
    cg_view_state *v = &trainer->views[view];
    const int64_t components = v->transform->components;
    if (!data->in_memory || components == 0 || data->rows * components > MOST_PREPARED_CELLS)
        return CORREGEN_OK;
    v->prepared = CG_NEW_TABLE(&trainer->arena, float, data->rows, components);
    CG_TRY(cg_arena_status(&trainer->arena));
    for (int64_t first = 0; first < data->rows; first += CG_READ_ROWS) {
        int64_t places[CG_READ_ROWS];
        cg_rows rows;
        CG_TRY(cg_data_read_run(data, view, first, cg_min(CG_READ_ROWS, data->rows - first), places,
                                &rows));
        cg_transform_rows(&trainer->device, v->transform, &rows, &trainer->row_scratch,
                          v->prepared + first * components);
    }
    return CORREGEN_OK;
}

static corregen_status allocate_view(corregen_trainer *trainer, int view)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    cg_arena *arena = &trainer->arena;
    cg_view_state *v = &trainer->views[view];
    if (!v->hosts_encoder) {
        CG_TRY(cg_encoder_init(&v->encoder, &trainer->view_device, settings, view,
                               cg_transform_outputs(v->transform), trainer->max_batch, true,
                               arena));
        v->ops = cg_encoder_ops(&v->encoder);
    }
    cg_parameters_allocate(&v->predictor, cg_predictor_parameter_count(settings->embedding), arena);
    v->weights = CG_NEW(arena, float, trainer->data->rows);
    allocate_batch(trainer, v);
    CG_TRY(cg_arena_status(arena));
    cg_predictor_initialize(settings->embedding,
                            cg_random_stream((uint64_t)settings->seed, CG_RANDOM_PREDICTOR, view),
                            v->predictor.values);
    cg_fill(v->weights, trainer->data->rows, 1);
    return prepare_all_rows(trainer, view);
}

corregen_status cg_trainer_allocate(corregen_trainer *trainer)
{
    for (int view = 0; view < trainer->data->views; view++)
        CG_TRY(allocate_view(trainer, view));
    trainer->order = CG_NEW(&trainer->arena, int64_t, trainer->data->rows);
    trainer->places = CG_NEW(&trainer->arena, int64_t, trainer->max_batch);
    trainer->target_places = CG_NEW(&trainer->arena, int64_t, trainer->max_batch);
    cg_guide_allocate(trainer);
    CG_TRY(cg_arena_status(&trainer->arena));
    cg_shuffle_epoch(trainer);
    return CORREGEN_OK;
}

corregen_status cg_trainer_set_up(corregen_trainer *trainer, const corregen_data *data,
                                  const corregen_callbacks *callbacks)
{
    CG_TRY(cg_trainer_begin(trainer, data, callbacks));
    const cg_surveyor surveyor = {&trainer->device, cg_trainer_values(trainer), data,
                                  &trainer->arena};
    CG_TRY(cg_survey_preprocess(&trainer->survey, &surveyor));
    return cg_trainer_allocate(trainer);
}

corregen_status corregen_trainer_create(const corregen_settings *settings,
                                        const corregen_data *data,
                                        const corregen_callbacks *callbacks,
                                        const corregen_allocator *allocator,
                                        corregen_trainer **trainer)
{
    CG_CLEAR_OUTPUT(trainer);
    corregen_status status = CORREGEN_OK;
    corregen_trainer *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    made->settings = cg_settings_snapshot(settings);
    status = cg_trainer_set_up(made, data, callbacks);
    *trainer = cg_handle_keep(made, status);
    return status;
}

void corregen_trainer_free(corregen_trainer *trainer)
{
    if (trainer)
        cg_arena_free(&trainer->arena);
}

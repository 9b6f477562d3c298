#include "trainer/networks.h"

#include "core/error.h"
#include "core/numbers.h"
#include "encoder/predictor.h"
#include "kernels/rows.h"

#include <math.h>

static cg_queries allocate_queries(int64_t rows, int64_t dimensions, cg_arena *arena)
{
    cg_queries queries;
    queries.raw = CG_NEW_TABLE(arena, float, rows, dimensions);
    queries.unit = CG_NEW_TABLE(arena, float, rows, dimensions);
    queries.inverse_lengths = CG_NEW(arena, float, rows);
    queries.gradient = CG_NEW_TABLE(arena, float, rows, dimensions);
    return queries;
}

corregen_status cg_networks_allocate(corregen_trainer *trainer, int view)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    cg_arena *arena = &trainer->arena;
    cg_view_state *v = &trainer->views[view];
    const int64_t rows = trainer->max_batch;
    const int64_t dimensions = settings->embedding;
    if (!v->hosts_encoder) {
        CG_TRY(cg_encoder_init(&v->encoder, &trainer->view_device, settings, view,
                               cg_transform_outputs(v->transform), rows, true, arena));
        v->ops = cg_encoder_ops(&v->encoder);
    }
    cg_parameters_allocate(&v->predictor, cg_predictor_parameter_count(dimensions), arena);
    v->z = allocate_queries(rows, dimensions, arena);
    v->p = allocate_queries(rows, dimensions, arena);
    v->t = CG_NEW_TABLE(arena, float, rows, dimensions);
    v->hidden = CG_NEW_TABLE(arena, float, rows, dimensions *CG_PREDICTOR_EXPANSION);
    v->hidden_gradient = CG_NEW_TABLE(arena, float, rows, dimensions *CG_PREDICTOR_EXPANSION);
    CG_TRY(cg_arena_status(arena));
    cg_predictor_initialize(dimensions,
                            cg_random_stream((uint64_t)settings->seed, CG_RANDOM_PREDICTOR, view),
                            v->predictor.values);
    return CORREGEN_OK;
}

/* ---- Forward ---- */

static corregen_status run_encoder(const corregen_trainer *trainer, int64_t view)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    cg_view_state *v = &trainer->views[view];
    const corregen_encoder_ops *ops = &v->ops;
    const int64_t width = cg_transform_outputs(v->transform);
    v->encoder.dropout = cg_step_stream(trainer, CG_RANDOM_DROPOUT, view);
    if (settings->input_noise > 0)
        trainer->device.kernels->jitter(v->online_input, v->count * width, settings->input_noise,
                                        cg_step_stream(trainer, CG_RANDOM_INPUT_NOISE, view).state);
    CG_TRY(cg_callback_result(ops->momentum_update(ops->user, settings->momentum),
                              "encoder's momentum_update"));
    if (v->count == 0)
        return CORREGEN_OK;
    CG_TRY(cg_callback_result(ops->forward(ops->user, CORREGEN_TARGET, CORREGEN_TRAINING,
                                           v->target_input, v->count, width, v->t),
                              "encoder's forward"));
    return cg_callback_result(ops->forward(ops->user, CORREGEN_ONLINE, CORREGEN_TRAINING,
                                           v->online_input, v->count, width, v->z.raw),
                              "encoder's forward");
}

static corregen_status run_hosts_encoder(const corregen_trainer *trainer, int view)
{
    const cg_view_state *v = &trainer->views[view];
    const int64_t cells = v->count * cg_trainer_values(trainer)->embedding;
    CG_TRY(run_encoder(trainer, view));
    if (!cg_all_finite(trainer->device.kernels, v->z.raw, cells) ||
        !cg_all_finite(trainer->device.kernels, v->t, cells))
        return CG_FAIL(CORREGEN_ERROR_NUMERIC,
                       "the encoder of view %d gave numbers that are not finite", view);
    return CORREGEN_OK;
}

static void forward_view(void *context, int64_t view, int worker)
{
    (void)worker;
    const corregen_trainer *trainer = context;
    const cg_kernels *kernels = trainer->device.kernels;
    const int64_t dimensions = cg_trainer_values(trainer)->embedding;
    cg_view_state *v = &trainer->views[view];
    if (!v->hosts_encoder)
        (void)run_encoder(trainer, view); /* the built-in one cannot fail */
    cg_predictor_forward(&trainer->view_device, dimensions, v->predictor.values, v->z.raw, v->count,
                         v->hidden, v->p.raw);
    cg_unit_rows(kernels, v->z.raw, v->count, dimensions, v->z.unit, v->z.inverse_lengths);
    cg_unit_rows(kernels, v->p.raw, v->count, dimensions, v->p.unit, v->p.inverse_lengths);
    cg_unit_rows(kernels, v->t, v->count, dimensions, v->t, NULL);
}

corregen_status cg_networks_forward(corregen_trainer *trainer)
{
    for (int view = 0; view < trainer->data->views; view++)
        if (trainer->views[view].hosts_encoder)
            CG_TRY(run_hosts_encoder(trainer, view));
    cg_for_each_view(trainer, forward_view, trainer);
    return CORREGEN_OK;
}

/* ---- Backward ---- */

static bool update_is_finite(const cg_kernels *kernels, const cg_view_state *v)
{
    return cg_all_finite(kernels, v->predictor.gradient, v->predictor.count) &&
           (v->hosts_encoder || cg_encoder_update_is_finite(&v->encoder));
}

static void backward_view(void *context, int64_t view, int worker)
{
    (void)worker;
    const corregen_trainer *trainer = context;
    const cg_kernels *kernels = trainer->device.kernels;
    const int64_t dimensions = cg_trainer_values(trainer)->embedding;
    cg_view_state *v = &trainer->views[view];
    if (v->count == 0) {
        cg_zero(v->predictor.gradient, v->predictor.count);
        if (!v->hosts_encoder)
            cg_encoder_skip_step(&v->encoder);
        return;
    }
    cg_unit_rows_backward(kernels, v->z.unit, v->z.inverse_lengths, v->count, dimensions,
                          v->z.gradient);
    cg_unit_rows_backward(kernels, v->p.unit, v->p.inverse_lengths, v->count, dimensions,
                          v->p.gradient);
    cg_predictor_backward(&trainer->view_device, dimensions, &v->predictor, v->z.raw, v->count,
                          v->hidden, v->p.gradient, v->hidden_gradient, v->z.gradient);
    if (!v->hosts_encoder)
        (void)v->ops.backward(v->ops.user, v->z.gradient, v->count);
    if (!update_is_finite(kernels, v))
        v->loss = NAN;
}

void cg_networks_backward(corregen_trainer *trainer)
{
    cg_for_each_view(trainer, backward_view, trainer);
}

corregen_status cg_host_encoders_backward(const corregen_trainer *trainer)
{
    for (const cg_view_state *v = trainer->views; v < trainer->views + trainer->data->views; v++)
        if (v->hosts_encoder && v->count > 0)
            CG_TRY(cg_callback_result(v->ops.backward(v->ops.user, v->z.gradient, v->count),
                                      "encoder's backward"));
    return CORREGEN_OK;
}

/* ---- Update ---- */

corregen_status cg_check_gradients(const corregen_trainer *trainer)
{
    for (int view = 0; view < trainer->data->views; view++)
        if (!update_is_finite(trainer->device.kernels, &trainer->views[view]))
            return CG_FAIL(CORREGEN_ERROR_NUMERIC, "the gradient of view %d is not finite", view);
    return CORREGEN_OK;
}

static void update_view(void *context, int64_t view, int worker)
{
    (void)worker;
    const corregen_trainer *trainer = context;
    cg_view_state *v = &trainer->views[view];
    cg_adam_step(&trainer->view_device, &v->predictor, trainer->position.rate);
    if (!v->hosts_encoder)
        (void)v->ops.update(v->ops.user, trainer->position.rate);
}

corregen_status cg_networks_update(corregen_trainer *trainer, double rate)
{
    for (const cg_view_state *v = trainer->views; v < trainer->views + trainer->data->views; v++)
        if (v->hosts_encoder && v->count > 0)
            CG_TRY(cg_callback_result(v->ops.update(v->ops.user, rate), "encoder's update"));
    trainer->position.rate = rate;
    cg_for_each_view(trainer, update_view, trainer);
    return CORREGEN_OK;
}

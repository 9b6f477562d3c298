/* The encoder as a handle of its own. Here each call takes effect at once, in any order. */
#include "core/error.h"
#include "core/matrix.h"
#include "encoder/encoder.h"
#include "kernels/rows.h"

#include <math.h>

struct corregen_encoder {
    cg_arena arena;
    cg_encoder core;
    int64_t max_batch;
    int64_t columns;
    int64_t embedding;
    cg_random dropout;
    float *online_input; /* kept for backward */
    float *other_input;
    float *output_gradient;
    bool awaits_backward;
};

static corregen_status set_up(corregen_encoder *encoder, const cg_settings *settings)
{
    cg_device device;
    CG_TRY(cg_device_init(&device, settings));
    CG_TRY(cg_encoder_init(&encoder->core, &device, settings, 0, encoder->columns,
                           encoder->max_batch, false, &encoder->arena));
    encoder->embedding = settings->embedding;
    encoder->dropout = cg_random_stream((uint64_t)settings->seed, CG_RANDOM_DROPOUT, 0);
    encoder->online_input =
        CG_NEW_TABLE(&encoder->arena, float, encoder->max_batch, encoder->columns);
    encoder->other_input =
        CG_NEW_TABLE(&encoder->arena, float, encoder->max_batch, encoder->columns);
    encoder->output_gradient =
        CG_NEW_TABLE(&encoder->arena, float, encoder->max_batch, encoder->embedding);
    return cg_arena_status(&encoder->arena);
}

corregen_status corregen_encoder_create(const corregen_settings *settings, int64_t columns,
                                        int64_t max_batch, const corregen_allocator *allocator,
                                        corregen_encoder **encoder)
{
    CG_CLEAR_OUTPUT(encoder);
    CG_TRY(cg_check_count(columns, 1, CORREGEN_MAX_COLUMNS, "columns"));
    CG_TRY(cg_check_count(max_batch, 1, CORREGEN_MAX_BATCH, "max_batch"));
    corregen_status status = CORREGEN_OK;
    corregen_encoder *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    made->columns = columns;
    made->max_batch = max_batch;
    const cg_settings values = cg_settings_values(settings);
    status = set_up(made, &values);
    *encoder = cg_handle_keep(made, status);
    return status;
}

void corregen_encoder_free(corregen_encoder *encoder)
{
    if (encoder)
        cg_arena_free(&encoder->arena);
}

corregen_status corregen_encoder_forward(corregen_encoder *encoder, corregen_role role,
                                         corregen_mode mode, const corregen_matrix *input,
                                         float *output)
{
    CG_REQUIRE(encoder);
    CG_REQUIRE(output);
    if ((unsigned)role > CORREGEN_TARGET || (unsigned)mode > CORREGEN_INFERENCE)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "unknown role %d or mode %d", (int)role, (int)mode);
    const bool training = mode == CORREGEN_TRAINING;
    corregen_matrix x;
    CG_TRY(cg_matrix_import_shaped(&x, input, "the input", training ? 2 : 1, encoder->max_batch,
                                   encoder->columns));
    CG_TRY(cg_matrix_check_finite(&x, "the input"));

    cg_encoder *core = &encoder->core;
    const bool for_backward = training && role == CORREGEN_ONLINE;
    cg_mlp_pass *pass = &core->pass[for_backward ? CORREGEN_ONLINE : CORREGEN_TARGET];
    float *copy = for_backward ? encoder->online_input : encoder->other_input;
    cg_matrix_copy(&x, copy);
    if (training)
        pass->dropout = (cg_random){cg_random_bits(&encoder->dropout)};
    cg_mlp_forward(&core->device, &core->mlp,
                   role == CORREGEN_ONLINE ? core->online.values : core->target,
                   training ? NULL : core->running[role], pass, copy, x.rows, output);
    if (training)
        cg_mlp_track_statistics(core->device.kernels, &core->mlp, pass, core->running[role]);
    encoder->awaits_backward |= for_backward;
    return CORREGEN_OK;
}

corregen_status corregen_encoder_backward(corregen_encoder *encoder,
                                          const corregen_matrix *output_gradient)
{
    CG_REQUIRE(encoder);
    if (!encoder->awaits_backward)
        return CG_FAIL(CORREGEN_ERROR_STATE,
                       "backward needs a new online forward pass in training mode");
    cg_encoder *core = &encoder->core;
    cg_mlp_pass *pass = &core->pass[CORREGEN_ONLINE];
    corregen_matrix gradient;
    CG_TRY(cg_matrix_import_shaped(&gradient, output_gradient, "the output gradient", pass->rows,
                                   pass->rows, encoder->embedding));
    CG_TRY(cg_matrix_check_finite(&gradient, "the output gradient"));
    cg_mlp_backward(&core->device, &core->mlp, core->online.values, pass,
                    cg_matrix_floats(&gradient, encoder->output_gradient), core->online.gradient);
    encoder->awaits_backward = false;
    return CORREGEN_OK;
}

corregen_status corregen_encoder_update(corregen_encoder *encoder, double learning_rate)
{
    CG_REQUIRE(encoder);
    cg_encoder *core = &encoder->core;
    if (!isfinite(learning_rate) || learning_rate < 0)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the learning rate must be at least 0, not %g",
                       learning_rate);
    if (!cg_all_finite(core->device.kernels, core->online.gradient, core->online.count))
        return CG_FAIL(CORREGEN_ERROR_NUMERIC, "the gradient is not finite");
    cg_adam_step(&core->device, &core->online, learning_rate);
    return CORREGEN_OK;
}

corregen_status corregen_encoder_momentum_update(corregen_encoder *encoder, double momentum)
{
    CG_REQUIRE(encoder);
    if (!(momentum >= 0 && momentum <= 1))
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the momentum must be from 0 to 1, not %g",
                       momentum);
    cg_encoder *core = &encoder->core;
    cg_follow(&core->device, &core->online, momentum, core->target, core->target);
    return CORREGEN_OK;
}

static cg_tensor_search find_tensor(const corregen_encoder *encoder, const char *name,
                                    int32_t index)
{
    cg_tensor_search search = {.name = name, .index = index};
    cg_encoder_offer_tensors(&encoder->core, -1, &search);
    return search;
}

corregen_status corregen_encoder_tensor(corregen_encoder *encoder, const char *name,
                                        corregen_tensor *tensor)
{
    CG_REQUIRE(encoder);
    CG_REQUIRE(name);
    const cg_tensor_search search = find_tensor(encoder, name, 0);
    return cg_tensor_result(&search, tensor);
}

int32_t corregen_encoder_tensor_count(const corregen_encoder *encoder)
{
    return encoder ? find_tensor(encoder, NULL, 0).offered : 0;
}

corregen_status corregen_encoder_tensor_at(corregen_encoder *encoder, int32_t index,
                                           corregen_tensor *tensor)
{
    CG_REQUIRE(encoder);
    const cg_tensor_search search = find_tensor(encoder, NULL, index);
    return cg_tensor_result(&search, tensor);
}

#include "encoder/encoder.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"

corregen_status cg_encoder_init(cg_encoder *encoder, const cg_device *device,
                                const cg_settings *settings, int view, int64_t inputs,
                                int64_t max_rows, bool share_passes, cg_arena *arena)
{
    const cg_mlp *mlp = &encoder->mlp;
    encoder->device = *device;
    CG_TRY(cg_mlp_lay_out(&encoder->mlp, settings, inputs));
    cg_parameters_allocate(&encoder->online, mlp->parameter_count, arena);
    encoder->target = CG_NEW(arena, float, mlp->parameter_count);
    for (int role = 0; role < CG_ROLES; role++) {
        const bool borrows = share_passes && role == CORREGEN_TARGET;
        encoder->running[role] = CG_NEW(arena, float, mlp->statistic_count);
        cg_mlp_pass_allocate(&encoder->pass[role], mlp, max_rows,
                             borrows ? &encoder->pass[CORREGEN_ONLINE] : NULL, arena);
    }
    CG_TRY(cg_arena_status(arena));

    cg_mlp_initialize(mlp, cg_random_stream((uint64_t)settings->seed, CG_RANDOM_ENCODER, view),
                      encoder->online.values, encoder->running[CORREGEN_ONLINE]);
    cg_copy(encoder->target, encoder->online.values, mlp->parameter_count);
    cg_copy(encoder->running[CORREGEN_TARGET], encoder->running[CORREGEN_ONLINE],
            mlp->statistic_count);
    return CORREGEN_OK;
}

/* The target must not change before the update. So this step's target is written to the gradient,
 * which is unused until backward, and update computes it again: a copy would need a fifth more
 * memory. */
static corregen_status stage_target(void *user, double momentum)
{
    cg_encoder *encoder = user;
    encoder->staged_momentum = momentum;
    cg_follow(&encoder->device, &encoder->online, momentum, encoder->target,
              encoder->online.gradient);
    return CORREGEN_OK;
}

static corregen_status forward(void *user, corregen_role role, corregen_mode mode,
                               const float *input, int64_t rows, int64_t columns, float *output)
{
    (void)columns;
    cg_encoder *encoder = user;
    const bool training = mode == CORREGEN_TRAINING;
    const float *target = training ? encoder->online.gradient : encoder->target;
    cg_mlp_pass *pass = &encoder->pass[role];
    pass->dropout = cg_random_branch(encoder->dropout, role);
    cg_mlp_forward(&encoder->device, &encoder->mlp,
                   role == CORREGEN_ONLINE ? encoder->online.values : target,
                   training ? NULL : encoder->running[role], pass, input, rows, output);
    return CORREGEN_OK;
}

static corregen_status backward(void *user, const float *output_gradient, int64_t rows)
{
    (void)rows;
    cg_encoder *encoder = user;
    cg_mlp_backward(&encoder->device, &encoder->mlp, encoder->online.values,
                    &encoder->pass[CORREGEN_ONLINE], output_gradient, encoder->online.gradient);
    return CORREGEN_OK;
}

static corregen_status update(void *user, double learning_rate)
{
    cg_encoder *encoder = user;
    cg_follow(&encoder->device, &encoder->online, encoder->staged_momentum, encoder->target,
              encoder->target);
    cg_adam_step(&encoder->device, &encoder->online, learning_rate);
    for (int role = 0; role < CG_ROLES; role++)
        if (encoder->pass[role].rows > 0)
            cg_mlp_track_statistics(encoder->device.kernels, &encoder->mlp, &encoder->pass[role],
                                    encoder->running[role]);
    return CORREGEN_OK;
}

corregen_encoder_ops cg_encoder_ops(cg_encoder *encoder)
{
    return (corregen_encoder_ops){.size = sizeof(corregen_encoder_ops),
                                  .user = encoder,
                                  .forward = forward,
                                  .backward = backward,
                                  .update = update,
                                  .momentum_update = stage_target};
}

void cg_encoder_skip_step(cg_encoder *encoder)
{
    cg_zero(encoder->online.gradient, encoder->online.count);
    for (int role = 0; role < CG_ROLES; role++)
        encoder->pass[role].rows = 0;
}

bool cg_encoder_update_is_finite(const cg_encoder *encoder)
{
    const cg_kernels *kernels = encoder->device.kernels;
    for (int role = 0; role < CG_ROLES; role++)
        if (encoder->pass[role].rows > 0 &&
            !cg_all_finite(kernels, encoder->pass[role].statistics, encoder->mlp.statistic_count))
            return false;
    return cg_all_finite(kernels, encoder->online.gradient, encoder->online.count);
}

static void offer_network(const cg_mlp *mlp, const cg_tensor_owner *parameters, float *running,
                          cg_tensor_search *search)
{
    const cg_tensor_owner statistics = {parameters->role, parameters->view, running, NULL};
    for (int b = 0; b < mlp->blocks; b++) {
        const cg_block_layout *block = &mlp->block[b];
        cg_tensor_offer(search, parameters, b, "weight", block->weight, block->outputs,
                        block->inputs);
        if (b < mlp->blocks - 1) {
            cg_tensor_offer(search, parameters, b, "scale", block->scale, 1, block->outputs);
            cg_tensor_offer(search, parameters, b, "shift", block->shift, 1, block->outputs);
        }
        cg_tensor_offer(search, &statistics, b, "mean", block->mean, 1, block->outputs);
        cg_tensor_offer(search, &statistics, b, "variance", block->variance, 1, block->outputs);
    }
}

void cg_encoder_offer_tensors(const cg_encoder *encoder, int view, cg_tensor_search *search)
{
    const cg_tensor_owner online = {"online", view, encoder->online.values,
                                    encoder->online.gradient};
    const cg_tensor_owner target = {"target", view, encoder->target, NULL};
    offer_network(&encoder->mlp, &online, encoder->running[CORREGEN_ONLINE], search);
    offer_network(&encoder->mlp, &target, encoder->running[CORREGEN_TARGET], search);
}

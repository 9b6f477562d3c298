/* One step of EM. Each stage runs the views side by side where it can; a host's callbacks run
 * before or after that, on the calling thread. Nothing is stored until the update. */
#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "encoder/predictor.h"
#include "kernels/rows.h"
#include "trainer/trainer.h"

#include <math.h>

static void for_each_view(corregen_trainer *trainer, cg_task *stage)
{
    const bool side_by_side = trainer->view_device.threads == 1;
    cg_parallel_tasks(side_by_side ? trainer->device.threads : 1, trainer->data->views, stage,
                      trainer);
}

static cg_random step_stream(const corregen_trainer *trainer, cg_purpose purpose, int64_t view)
{
    const cg_random step = cg_random_stream((uint64_t)cg_trainer_values(trainer)->seed, purpose,
                                            trainer->position.step);
    return cg_random_branch(step, (int64_t)trainer->data->group.rank * CORREGEN_MAX_VIEWS + view);
}

/* ---- The E-step ---- */

static corregen_status run_encoder(const corregen_trainer *trainer, int64_t view)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    cg_view_state *v = &trainer->views[view];
    const corregen_encoder_ops *ops = &v->ops;
    const int64_t width = cg_transform_outputs(v->transform);
    v->encoder.dropout = step_stream(trainer, CG_RANDOM_DROPOUT, view);
    if (settings->input_noise > 0) {
        cg_random random = step_stream(trainer, CG_RANDOM_INPUT_NOISE, view);
        cg_random_jitter(&random, v->online_input, v->count * width, settings->input_noise,
                         v->online_input);
    }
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

static void embed_view(void *context, int64_t view, int worker)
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

/* Each search starts after the last hit, so views that list their rows alike cost one look a row.
 */
static void find_pairs(const corregen_posterior *p, int32_t *pairs)
{
    int64_t next = 0;
    for (int64_t i = 0; i < p->rows; i++) {
        pairs[i] = -1;
        for (int64_t tried = 0; tried < p->columns && pairs[i] < 0; tried++) {
            next = next == p->columns ? 0 : next;
            if (p->key_rows[next++] == p->query_rows[i])
                pairs[i] = (int32_t)next - 1;
        }
    }
}

static bool is_empty(const cg_problem *problem)
{
    return problem->shown.rows == 0 || problem->shown.columns == 0;
}

static void pose_problems(void *context, int64_t view, int worker)
{
    (void)worker;
    const corregen_trainer *trainer = context;
    cg_view_state *v = &trainer->views[view];
    for (int other = 0; other < trainer->data->views; other++) {
        const cg_view_state *w = &trainer->views[other];
        cg_problem *problem = &v->problems[other];
        problem->shown = (corregen_posterior){.size = sizeof problem->shown,
                                              .query_view = (int32_t)view,
                                              .key_view = other,
                                              .rows = v->count,
                                              .columns = w->count,
                                              .dimensions = cg_trainer_values(trainer)->embedding,
                                              .query_rows = v->rows,
                                              .key_rows = w->rows,
                                              .queries = w == v ? v->z.unit : v->p.unit,
                                              .keys = w->t,
                                              .query_mass = v->mass,
                                              .key_mass = w->mass,
                                              .q = problem->shown.q};
        if (is_empty(problem))
            continue;
        find_pairs(&problem->shown, problem->pairs);
        cg_compare(&v->objective, problem);
        if (cg_is_warming_up(trainer) || trainer->callbacks.e_step)
            cg_given_posterior(problem);
        else
            cg_infer_posterior(&v->objective, problem);
    }
}

static corregen_status weigh_rows(corregen_trainer *trainer, int view)
{
    const cg_view_state *v = &trainer->views[view];
    const corregen_callbacks stored = {.user = trainer, .marginals = cg_stored_marginals};
    const corregen_callbacks *source = trainer->callbacks.marginals ? &trainer->callbacks : &stored;
    if (v->count == 0)
        return CORREGEN_OK;
    CG_TRY(cg_callback_result(source->marginals(source->user, view, v->rows, v->count, v->mass),
                              "marginals"));
    CG_TRY(cg_check_weights(v->mass, v->count, "the marginals"));
    cg_normalize_mass(v->mass, v->count);
    return CORREGEN_OK;
}

static corregen_status ask_host_for_posteriors(const corregen_trainer *trainer)
{
    const int views = trainer->data->views;
    for (int i = 0; i < views * views; i++) {
        const cg_problem *problem = &trainer->views[i / views].problems[i % views];
        if (!is_empty(problem))
            CG_TRY(cg_callback_result(
                trainer->callbacks.e_step(trainer->callbacks.user, &problem->shown), "e_step"));
    }
    return CORREGEN_OK;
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

corregen_status cg_e_step(corregen_trainer *trainer)
{
    for (int view = 0; view < trainer->data->views; view++) {
        CG_TRY(weigh_rows(trainer, view));
        if (trainer->views[view].hosts_encoder)
            CG_TRY(run_hosts_encoder(trainer, view));
    }
    for_each_view(trainer, embed_view);
    for_each_view(trainer, pose_problems);
    if (trainer->callbacks.e_step && !cg_is_warming_up(trainer))
        CG_TRY(ask_host_for_posteriors(trainer));
    trainer->pending_warming_up = cg_is_warming_up(trainer);
    trainer->has_posteriors = true;
    trainer->phase = CG_AFTER_E_STEP;
    return CORREGEN_OK;
}

/* ---- The M-step ---- */

static bool update_is_finite(const cg_kernels *kernels, const cg_view_state *v)
{
    return cg_all_finite(kernels, v->predictor.gradient, v->predictor.count) &&
           (v->hosts_encoder || cg_encoder_update_is_finite(&v->encoder));
}

static void differentiate_view(void *context, int64_t view, int worker)
{
    (void)worker;
    const corregen_trainer *trainer = context;
    const cg_kernels *kernels = trainer->device.kernels;
    const int64_t dimensions = cg_trainer_values(trainer)->embedding;
    const int views = trainer->data->views;
    cg_view_state *v = &trainer->views[view];
    v->loss = 0;
    if (v->count == 0) {
        cg_zero(v->predictor.gradient, v->predictor.count);
        if (!v->hosts_encoder)
            cg_encoder_skip_step(&v->encoder);
        return;
    }
    cg_zero(v->z.gradient, v->count * dimensions);
    cg_zero(v->p.gradient, v->count * dimensions);
    for (int other = 0; other < views; other++) {
        const double terms = other == view ? views : views * (views - 1);
        if (!is_empty(&v->problems[other]))
            v->loss += cg_loss(&v->objective, &v->problems[other], 1 / terms,
                               other == view ? v->z.gradient : v->p.gradient);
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

static corregen_status average(const corregen_trainer *trainer, float *values, int64_t count)
{
    const corregen_group *group = &trainer->data->group;
    CG_TRY(cg_group_sum(group, values, count, CORREGEN_FLOAT32));
    trainer->device.kernels->scale(values, values, 1 / (float)group->ranks, count);
    return CORREGEN_OK;
}

static corregen_status share_gradients(const corregen_trainer *trainer)
{
    for (const cg_view_state *v = trainer->views; v < trainer->views + trainer->data->views; v++) {
        CG_TRY(average(trainer, v->predictor.gradient, v->predictor.count));
        if (!v->hosts_encoder)
            CG_TRY(average(trainer, v->encoder.online.gradient, v->encoder.online.count));
    }
    return CORREGEN_OK;
}

/* Running statistics are linear in the batches' own, so averaging them late loses nothing. */
corregen_status cg_share_statistics(corregen_trainer *trainer)
{
    for (int i = 0; trainer->data->group.ranks > 1 && i < trainer->data->views * CG_ROLES; i++) {
        const cg_view_state *v = &trainer->views[i / CG_ROLES];
        if (v->hosts_encoder)
            continue;
        const int64_t count = v->encoder.mlp.statistic_count;
        float *copy = v->encoder.pass[i % CG_ROLES].statistics;
        cg_copy(copy, v->encoder.running[i % CG_ROLES], count);
        CG_TRY(average(trainer, copy, count));
        cg_copy(v->encoder.running[i % CG_ROLES], copy, count);
    }
    return CORREGEN_OK;
}

corregen_status corregen_trainer_backward(corregen_trainer *trainer, double *loss)
{
    CG_REQUIRE(trainer);
    if (trainer->phase != CG_AFTER_E_STEP)
        return CG_FAIL(CORREGEN_ERROR_STATE, "an M-step needs a new E-step before it");
    trainer->phase = CG_BETWEEN_STEPS; /* where a failure leaves it */
    const corregen_group *group = &trainer->data->group;
    const cg_view_state *const end = trainer->views + trainer->data->views;
    for_each_view(trainer, differentiate_view);

    /* The sum carries a NaN to every process, so that all of them give the step up together. */
    double total = 0;
    for (const cg_view_state *v = trainer->views; v < end; v++)
        total += v->loss / group->ranks;
    CG_TRY(cg_group_sum(group, &total, 1, CORREGEN_FLOAT64));
    if (!isfinite(total))
        return CG_FAIL(CORREGEN_ERROR_NUMERIC,
                       "the loss or its gradient is not finite in step %lld",
                       (long long)trainer->position.step);
    for (const cg_view_state *v = trainer->views; v < end; v++)
        if (v->hosts_encoder && v->count > 0)
            CG_TRY(cg_callback_result(v->ops.backward(v->ops.user, v->z.gradient, v->count),
                                      "encoder's backward"));
    if (group->ranks > 1)
        CG_TRY(share_gradients(trainer));
    trainer->pending_loss = total;
    trainer->phase = CG_AFTER_BACKWARD;
    if (loss)
        *loss = total;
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

static corregen_status update(corregen_trainer *trainer)
{
    trainer->phase = CG_BETWEEN_STEPS;
    const double rate = cg_scheduled_rate(trainer);
    for (const cg_view_state *v = trainer->views; v < trainer->views + trainer->data->views; v++)
        if (v->hosts_encoder && v->count > 0)
            CG_TRY(cg_callback_result(v->ops.update(v->ops.user, rate), "encoder's update"));
    cg_position *position = &trainer->position;
    position->rate = rate;
    for_each_view(trainer, update_view);
    position->warming_up = trainer->pending_warming_up;
    position->loss = trainer->pending_loss;
    position->epoch_loss_sum += position->loss;
    position->step_in_epoch++;
    position->step++;
    return CORREGEN_OK;
}

corregen_status corregen_trainer_update(corregen_trainer *trainer)
{
    CG_REQUIRE(trainer);
    if (trainer->phase != CG_AFTER_BACKWARD)
        return CG_FAIL(CORREGEN_ERROR_STATE, "an update needs a backward pass before it");
    /* The host may have written to the gradients since. */
    for (int view = 0; view < trainer->data->views; view++) {
        if (!update_is_finite(trainer->device.kernels, &trainer->views[view])) {
            trainer->phase = CG_BETWEEN_STEPS;
            return CG_FAIL(CORREGEN_ERROR_NUMERIC, "the gradient of view %d is not finite", view);
        }
    }
    return update(trainer);
}

corregen_status corregen_trainer_m_step(corregen_trainer *trainer, double *loss)
{
    CG_TRY(corregen_trainer_backward(trainer, loss));
    return update(trainer);
}

corregen_status corregen_trainer_e_step(corregen_trainer *trainer,
                                        const corregen_batch *const *batches)
{
    CG_REQUIRE(trainer);
    CG_TRY(cg_take_batches(trainer, batches));
    return cg_e_step(trainer);
}

corregen_status corregen_trainer_step(corregen_trainer *trainer,
                                      const corregen_batch *const *batches, double *loss)
{
    CG_TRY(corregen_trainer_e_step(trainer, batches));
    return corregen_trainer_m_step(trainer, loss);
}

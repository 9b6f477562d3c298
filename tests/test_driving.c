/* However the host drives the training, the result has the same bits. */
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <stdio.h>

DEFINE_RELEASE(encoder)

enum {
    ROWS = 90,
    BATCH = 32,
    EMBEDDING = 9,
    EPOCHS = 5,
    STEPS = 3 * EPOCHS
};

static outcome *run_with(const corregen_callbacks *callbacks, const samples *set,
                         const corregen_settings *settings)
{
    return run_and_finish(trainer_for(settings, data_of(set), callbacks), set);
}

static void e_then_m(corregen_trainer *trainer, const corregen_batch *const *batches)
{
    ASSERT_OK(corregen_trainer_e_step(trainer, batches));
    ASSERT_OK(corregen_trainer_m_step(trainer, NULL));
}

static void e_then_backward_then_update(corregen_trainer *trainer,
                                        const corregen_batch *const *batches)
{
    ASSERT_OK(corregen_trainer_e_step(trainer, batches));
    ASSERT_OK(corregen_trainer_backward(trainer, NULL));
    ASSERT_OK(corregen_trainer_update(trainer));
}

START_TEST(steps_and_the_trainers_loop_give_the_bits_of_the_one_call)
{
    step_function *const ways[] = {whole_step, e_then_m, e_then_backward_then_update};
    const samples *set = make_samples(3, ROWS);
    const corregen_settings *settings = tiny_settings(_i, "");
    const outcome *expected = fit(set, settings);
    assert_same_outcome(run_with(NULL, set, settings), expected);
    for (int way = 0; way < COUNT_OF(ways); way++) {
        corregen_trainer *trainer = trainer_for(settings, data_of(set), NULL);
        for (int epoch = 0; epoch < EPOCHS; epoch++)
            drive_epoch(trainer, set, ways[way]);
        assert_same_outcome(finish(trainer, set), expected);
    }
}
END_TEST

START_TEST(without_a_preset_the_one_call_is_auto_and_then_the_trainer)
{
    const samples *set = make_samples(2, ROWS);
    corregen_settings *settings = settings_for(_i, "clusters=3 hidden=16 embedding=8 epochs=4");
    const outcome *expected = fit(set, settings);
    ASSERT_OK(corregen_settings_auto(settings, data_of(set)));
    assert_same_outcome(run_with(NULL, set, settings), expected);
}
END_TEST

START_TEST(streamed_rows_give_the_bits_of_the_one_call)
{
    samples *set = make_samples(2, ROWS);
    const corregen_settings *settings = tiny_settings(_i, "");
    corregen_source source = source_of(set);
    corregen_trainer *trainer = trainer_for(settings, streamed_data_of(&source), NULL);
    assert_same_outcome(run_and_finish(trainer, set), fit(set, settings));
}
END_TEST

START_TEST(the_loop_goes_on_from_the_hosts_steps_and_from_an_early_finish)
{
    const samples *set = make_samples(2, ROWS);
    const corregen_settings *settings = tiny_settings(_i, "");
    corregen_trainer *trainer = trainer_for(settings, data_of(set), NULL);
    drive_epoch(trainer, set, whole_step);
    whole_step(trainer, next_batches(trainer, set));
    finish(trainer, set);
    assert_same_outcome(run_and_finish(trainer, set), fit(set, settings));
}
END_TEST

static corregen_status stop_at_once(void *user, corregen_trainer *trainer,
                                    const corregen_progress *progress)
{
    corregen_progress *seen = user;
    ck_assert_int_eq(progress->step, progress_of(trainer).step);
    ck_assert_int_eq(progress->step, seen->step + !progress->epoch_ended);
    ck_assert_int_eq(progress->epoch, seen->epoch + progress->epoch_ended);
    *seen = *progress;
    return CORREGEN_STOPPED;
}

START_TEST(a_run_stopped_at_every_report_gives_the_bits_of_the_one_call)
{
    const samples *set = make_samples(2, ROWS);
    const corregen_settings *settings = tiny_settings(_i, "");
    corregen_progress seen = CORREGEN_INIT(seen);
    corregen_callbacks callbacks = {
        .size = sizeof callbacks, .user = &seen, .progress = stop_at_once};
    corregen_trainer *trainer = trainer_for(settings, data_of(set), &callbacks);
    for (int report = 0; report < STEPS + EPOCHS; report++)
        ASSERT_FAILS(corregen_trainer_run(trainer), CORREGEN_STOPPED, "");
    ck_assert_int_eq(seen.step, STEPS);
    assert_same_outcome(run_and_finish(trainer, set), fit(set, settings));
}
END_TEST

static corregen_status trust_the_pairs(void *user, const corregen_posterior *problem)
{
    ++*(int *)user;
    for (int64_t i = 0; i < problem->rows; i++)
        for (int64_t j = 0; j < problem->columns; j++)
            problem->q[i * problem->columns + j] =
                problem->query_rows[i] == problem->key_rows[j] ? 1 : 0;
    return CORREGEN_OK;
}

START_TEST(the_hosts_e_step_takes_over_after_warm_up)
{
    const samples *set = make_samples(2, ROWS);
    int calls = 0;
    corregen_callbacks callbacks = {
        .size = sizeof callbacks, .user = &calls, .e_step = trust_the_pairs};
    const outcome *hosted = run_with(&callbacks, set, tiny_settings(_i, "warmup_epochs=2"));
    ck_assert_int_eq(calls, 36); /* 3 epochs of 3 steps of 4 problems */
    assert_same_outcome(hosted, fit(set, tiny_settings(_i, "warmup_epochs=5")));
}
END_TEST

static corregen_status weigh_by_number(void *user, int32_t view, const int64_t *rows, int64_t count,
                                       float *weights)
{
    (void)user;
    for (int64_t i = 0; i < count; i++)
        weights[i] = (float)(1 + (rows[i] + view) % 4);
    return CORREGEN_OK;
}

START_TEST(the_hosts_marginals_act_like_weights_that_it_sets)
{
    const samples *set = make_samples(2, ROWS);
    corregen_trainer *weighted =
        trainer_for(tiny_settings(_i, "marginals=uniform"), data_of(set), NULL);
    for (int32_t view = 0; view < 2; view++) {
        float weights[ROWS];
        weigh_by_number(NULL, view, row_range(0, ROWS), ROWS, weights);
        ASSERT_OK(corregen_trainer_set_weights(weighted, view, weights));
    }
    corregen_callbacks callbacks = {.size = sizeof callbacks, .marginals = weigh_by_number};
    const outcome *hosted = run_with(&callbacks, set, tiny_settings(_i, ""));
    assert_same_outcome(hosted, run_and_finish(weighted, set));
    const outcome *unweighted = fit(set, tiny_settings(_i, "marginals=uniform"));
    ck_assert_double_gt(embedding_difference(hosted, unweighted), 1e-3);
}
END_TEST

static corregen_status relay_forward(void *user, corregen_role role, corregen_mode mode,
                                     const float *input, int64_t rows, int64_t columns,
                                     float *output)
{
    return corregen_encoder_forward(user, role, mode, matrix_of(input, rows, columns), output);
}

static corregen_status relay_backward(void *user, const float *output_gradient, int64_t rows)
{
    return corregen_encoder_backward(user, matrix_of(output_gradient, rows, EMBEDDING));
}

static corregen_status relay_update(void *user, double learning_rate)
{
    return corregen_encoder_update(user, learning_rate);
}

static corregen_status relay_momentum_update(void *user, double momentum)
{
    return corregen_encoder_momentum_update(user, momentum);
}

/* A lone encoder with the parameters that `trainer` has for view 1. */
static corregen_encoder *copy_encoder(corregen_trainer *trainer, const samples *set)
{
    corregen_encoder *encoder;
    ASSERT_OK(corregen_encoder_create(corregen_trainer_settings(trainer), set->columns[1], ROWS,
                                      NULL, &encoder));
    for (int32_t t = 0; t < corregen_trainer_tensor_count(trainer); t++) {
        corregen_tensor from = tensor_at(trainer, t);
        const char *view = strstr(from.name, ".view1.");
        if (!view || strstr(from.name, "predictor"))
            continue;
        char name[sizeof from.name];
        snprintf(name, sizeof name, "%.*s%s", (int)(view - from.name), from.name,
                 view + strlen(".view1"));
        corregen_tensor to = CORREGEN_INIT(to);
        ASSERT_OK(corregen_encoder_tensor(encoder, name, &to));
        memcpy(to.values, from.values, (size_t)(to.rows * to.columns) * sizeof(float));
    }
    return own(encoder, release_encoder);
}

START_TEST(the_built_in_encoder_trains_to_the_same_bits_as_a_hosts_own)
{
    const samples *set = make_samples(2, ROWS);
    const corregen_settings *settings = tiny_settings(_i, "dropout=0");
    corregen_trainer *built_in = trainer_for(settings, data_of(set), NULL);
    corregen_encoder_ops ops = {.size = sizeof ops,
                                .user = copy_encoder(built_in, set),
                                .forward = relay_forward,
                                .backward = relay_backward,
                                .update = relay_update,
                                .momentum_update = relay_momentum_update};
    const corregen_encoder_ops *encoders[] = {NULL, &ops};
    corregen_callbacks callbacks = {.size = sizeof callbacks, .encoders = encoders};
    corregen_trainer *hosted = trainer_for(settings, data_of(set), &callbacks);

    /* Inference hands a host's encoder smaller blocks, which BLAS rounds differently. */
    const outcome *expected = run_and_finish(built_in, set);
    ck_assert_double_lt(embedding_difference(run_and_finish(hosted, set), expected), 1e-6);
    for (int32_t t = 0; t < corregen_trainer_tensor_count(hosted); t++) {
        corregen_tensor tensor = tensor_at(hosted, t);
        ASSERT_SAME_BITS(tensor.values, tensor_of(built_in, tensor.name).values,
                         tensor.rows * tensor.columns);
    }
}
END_TEST

START_TEST(views_may_bring_different_rows)
{
    const samples *set = make_samples(2, ROWS);
    corregen_trainer *trainer = trainer_for(tiny_settings(_i, ""), data_of(set), NULL);
    const int64_t first[] = {4, 5, 6};
    const int64_t second[] = {6, 9, 4, 8};
    const float pairs[] = {0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0};
    const corregen_batch *batches[] = {batches_of(set, first, 3)[0], batches_of(set, second, 4)[1]};
    ASSERT_OK(corregen_trainer_e_step(trainer, batches));
    ASSERT_CLOSE(posterior_of(trainer, 0, 1).q, pairs, 12, 0);
    ASSERT_OK(corregen_trainer_m_step(trainer, NULL));
}
END_TEST

START_TEST(target_features_feed_the_keys_and_not_the_queries)
{
    const samples *set = make_samples(2, ROWS);
    const corregen_batch *const *own_rows = batches_of(set, row_range(0, BATCH), BATCH);
    const corregen_batch *const *other_rows = batches_of(set, row_range(40, BATCH), BATCH);
    corregen_batch mixed = *own_rows[0];
    mixed.target_features = other_rows[0]->features;
    const corregen_batch *mixed_rows[] = {&mixed, own_rows[1]};

    const corregen_batch *const *steps[] = {own_rows, other_rows, mixed_rows};
    corregen_posterior problems[3];
    for (int i = 0; i < 3; i++) {
        corregen_trainer *trainer = trainer_for(tiny_settings(_i, "dropout=0"), data_of(set), NULL);
        ASSERT_OK(corregen_trainer_e_step(trainer, steps[i]));
        problems[i] = posterior_of(trainer, 0, 0);
    }
    ASSERT_SAME_BITS(problems[2].queries, problems[0].queries, (int64_t)BATCH * EMBEDDING);
    ASSERT_SAME_BITS(problems[2].keys, problems[1].keys, (int64_t)BATCH * EMBEDDING);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("driving");
    TCase *steps = add_case(suite, "steps");
    add_kernel_test(steps, steps_and_the_trainers_loop_give_the_bits_of_the_one_call);
    add_kernel_test(steps, the_loop_goes_on_from_the_hosts_steps_and_from_an_early_finish);
    add_kernel_test(steps, without_a_preset_the_one_call_is_auto_and_then_the_trainer);
    add_kernel_test(steps, views_may_bring_different_rows);
    add_kernel_test(steps, target_features_feed_the_keys_and_not_the_queries);

    TCase *callbacks = add_case(suite, "callbacks");
    add_kernel_test(callbacks, streamed_rows_give_the_bits_of_the_one_call);
    add_kernel_test(callbacks, a_run_stopped_at_every_report_gives_the_bits_of_the_one_call);
    add_kernel_test(callbacks, the_hosts_e_step_takes_over_after_warm_up);
    add_kernel_test(callbacks, the_hosts_marginals_act_like_weights_that_it_sets);
    add_kernel_test(callbacks, the_built_in_encoder_trains_to_the_same_bits_as_a_hosts_own);
    return suite;
}

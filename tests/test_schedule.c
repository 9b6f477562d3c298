/* What the trainer does from step to step and from epoch to epoch. */
#include "support/owned.h"
#include "support/reference.h"
#include "support/settings.h"
#include "support/training.h"

#include <math.h>
#include <string.h>

enum {
    BATCH = 32,
    ROWS = 3 * BATCH
};

static corregen_trainer *tiny_trainer(const samples *set, const char *assignments)
{
    return trainer_for(tiny_settings(AUTO_KERNELS, assignments), data_of(set), NULL);
}

/* Runs an epoch, and returns the number of rows that it put in `order`. */
static int64_t record_epoch(corregen_trainer *trainer, const samples *set, int64_t *order)
{
    int64_t count = 0;
    const corregen_batch *const *batches;
    while ((batches = next_batches(trainer, set))) {
        for (int64_t i = 0; i < batches[0]->features->rows; i++)
            order[count++] = batches[0]->rows[i];
        whole_step(trainer, batches);
    }
    ASSERT_OK(corregen_trainer_end_epoch(trainer));
    return count;
}

static const struct {
    int64_t rows;
    const char *assignments;
    int64_t visited;
} epochs[] = {{64, "", 64}, {79, "", 64}, {80, "", 80}, {10, "", 10}, {200, "epoch_rows=64", 64}};

START_TEST(an_epoch_visits_rows_once_and_skips_a_last_batch_under_half)
{
    const samples *set = make_samples(2, epochs[_i].rows);
    int64_t *order = SCRATCH(int64_t, set->rows);
    int64_t count = record_epoch(tiny_trainer(set, epochs[_i].assignments), set, order);
    ck_assert_int_eq(count, epochs[_i].visited);
    int *visits = SCRATCH(int, set->rows);
    for (int64_t i = 0; i < count; i++)
        ck_assert_int_eq(visits[order[i]]++, 0);
}
END_TEST

START_TEST(rows_are_shuffled_every_epoch)
{
    const samples *set = make_samples(2, ROWS);
    corregen_trainer *trainer = tiny_trainer(set, "");
    int64_t first[ROWS] = {0};
    int64_t second[ROWS] = {0};
    record_epoch(trainer, set, first);
    record_epoch(trainer, set, second);
    ck_assert_mem_ne(first, row_range(0, ROWS), sizeof first);
    ck_assert_mem_ne(first, second, sizeof first);
}
END_TEST

/* 70 rows make two steps and a skipped batch, which still counts in the ramp. */
START_TEST(the_rate_ramps_and_warm_up_ends)
{
    const samples *set = make_samples(2, 70);
    corregen_trainer *trainer = tiny_trainer(set, "ramp_epochs=2 warmup_epochs=2");
    for (int epoch = 0; epoch < 3; epoch++) {
        for (int step = 0; step < 2; step++) {
            whole_step(trainer, next_batches(trainer, set));
            corregen_progress progress = progress_of(trainer);
            ck_assert_double_eq_tol(progress.learning_rate,
                                    0.01 * fmin(1, (epoch + (step + 1) / 3.0) / 2), 1e-12);
            ck_assert_int_eq(progress.warming_up, epoch < 2);
            double from_identity = largest_difference(
                posterior_of(trainer, 0, 1).q, identity_matrix(BATCH), (int64_t)BATCH * BATCH);
            ck_assert_int_eq(from_identity == 0, epoch < 2);
        }
        ASSERT_OK(corregen_trainer_end_epoch(trainer));
    }
}
END_TEST

static corregen_progress step_with(corregen_trainer *trainer, const samples *set, double rate,
                                   int32_t warming_up)
{
    ASSERT_OK(corregen_trainer_set_rate(trainer, rate));
    ASSERT_OK(corregen_trainer_set_warmup(trainer, warming_up));
    whole_step(trainer, next_batches(trainer, set));
    return progress_of(trainer);
}

START_TEST(the_host_overrides_the_schedule_until_it_gives_a_negative_value)
{
    const samples *set = make_samples(2, ROWS);
    corregen_trainer *trainer = tiny_trainer(set, "ramp_epochs=0");
    corregen_progress overridden = step_with(trainer, set, 0.5, 0);
    ck_assert_double_eq(overridden.learning_rate, 0.5);
    ck_assert(!overridden.warming_up);
    corregen_progress scheduled = step_with(trainer, set, -1, -1);
    ck_assert_double_eq(scheduled.learning_rate, 0.01);
    ck_assert(scheduled.warming_up);
}
END_TEST

START_TEST(the_epoch_loss_is_the_mean_of_its_steps)
{
    const samples *set = make_samples(2, ROWS);
    corregen_trainer *trainer = tiny_trainer(set, "");
    drive_epoch(trainer, set, whole_step);
    double sum = 0;
    for (int step = 0; step < 3; step++)
        sum += step_with(trainer, set, -1, -1).loss;
    ASSERT_OK(corregen_trainer_end_epoch(trainer));
    corregen_progress progress = progress_of(trainer);
    ck_assert_double_eq_tol(progress.epoch_loss, sum / 3, 1e-12);
    ck_assert_int_eq(progress.epoch, 2);
    ck_assert_int_eq(progress.step, 6);
    ck_assert_int_eq(progress.steps, 15);
}
END_TEST

static float *weights_after_epoch(corregen_trainer *trainer, const samples *set)
{
    float *weights = zeros(ROWS);
    drive_epoch(trainer, set, whole_step);
    ASSERT_OK(corregen_trainer_get_weights(trainer, 1, weights));
    return weights;
}

static double spread_of(const float *weights)
{
    return largest_difference(weights, weights + 1, ROWS - 1);
}

/* The weights of a mixture fitted to the trainer's predictions, which have a component a class. */
static float *fresh_weights(corregen_trainer *trainer, const samples *set)
{
    const int64_t embedding = 9;
    float *prediction = zeros(ROWS * embedding);
    ASSERT_OK(corregen_trainer_embed(trainer, 1, set->views[1], NULL, prediction));
    const corregen_matrix *points = matrix_of(prediction, ROWS, embedding);
    float *weights = zeros(ROWS);
    corregen_gmm *gmm;
    ASSERT_OK(corregen_gmm_create(NULL, SAMPLE_CLASSES, ROWS, embedding, NULL, &gmm));
    ASSERT_OK(corregen_gmm_fit(gmm, points, NULL, NULL, NULL));
    ASSERT_OK(corregen_gmm_predict(gmm, points, NULL, weights));
    corregen_gmm_free(gmm);
    return weights;
}

START_TEST(the_guide_starts_from_the_mean_weight_and_then_follows_the_mixture)
{
    const samples *set = make_samples(2, ROWS);
    corregen_trainer *trainer = tiny_trainer(set, "epochs=9 guide_epoch=6 marginal_momentum=0.75");
    for (int epoch = 0; epoch < 6; epoch++)
        ck_assert_double_eq(spread_of(weights_after_epoch(trainer, set)), 0);

    const float *first = weights_after_epoch(trainer, set);
    ck_assert_double_eq(spread_of(first), 0);
    ck_assert_double_eq_tol(first[0], sum_of(fresh_weights(trainer, set), ROWS) / ROWS, 1e-5);

    const float *second = weights_after_epoch(trainer, set);
    float *expected = fresh_weights(trainer, set);
    for (int i = 0; i < ROWS; i++)
        expected[i] = 0.75F * first[i] + 0.25F * expected[i];
    ASSERT_CLOSE(second, expected, ROWS, 1e-5);
}
END_TEST

/* More rows than a mixture is fitted to, in batches that do not divide them. */
START_TEST(equal_rows_get_equal_weights_however_late_they_come)
{
    const int64_t rows = 17000;
    int64_t *repeated = SCRATCH(int64_t, rows);
    for (int64_t i = 0; i < rows; i++)
        repeated[i] = i % ROWS;
    const samples *set = select_samples(make_samples(2, ROWS), repeated, rows);
    corregen_trainer *trainer =
        tiny_trainer(set, "batch_size=100 guide_epoch=0 marginal_momentum=0 threads=2");
    float *weights = zeros(rows);
    for (int epoch = 0; epoch < 2; epoch++)
        ASSERT_OK(corregen_trainer_end_epoch(trainer));
    ASSERT_OK(corregen_trainer_get_weights(trainer, 1, weights));
    ck_assert_double_gt(spread_of(weights), 0);
    ASSERT_CLOSE(weights + ROWS, weights, rows - ROWS, 1e-6);
}
END_TEST

static corregen_status stop_at_step_two(void *calls, const char *stage, double done)
{
    if (strcmp(stage, "train") != 0)
        return CORREGEN_OK;
    const int steps = ++*(int *)calls;
    ck_assert_double_eq_tol(done, steps * BATCH / (5.0 * ROWS), 1e-9);
    return steps == 2 ? CORREGEN_STOPPED : CORREGEN_OK;
}

START_TEST(the_watcher_hears_of_each_step_and_can_stop_the_run)
{
    int calls = 0;
    corregen_settings *settings = tiny_settings(AUTO_KERNELS, "");
    const corregen_watcher watcher = {sizeof watcher, &calls, stop_at_step_two};
    ASSERT_OK(corregen_settings_watch(settings, &watcher));
    corregen_trainer *trainer = trainer_for(settings, data_of(make_samples(2, ROWS)), NULL);
    ck_assert_int_eq(corregen_trainer_run(trainer), CORREGEN_STOPPED);
    ck_assert_int_eq(progress_of(trainer).step, 2);
}
END_TEST

START_TEST(uniform_marginals_never_fit_the_guide)
{
    const samples *set = make_samples(2, ROWS);
    corregen_trainer *trainer = tiny_trainer(set, "guide_epoch=0 marginals=uniform");
    for (int epoch = 0; epoch < 3; epoch++)
        ck_assert_double_eq(spread_of(weights_after_epoch(trainer, set)), 0);
}
END_TEST

START_TEST(a_marginal_is_the_batchs_slice_of_the_weights)
{
    const samples *set = make_samples(2, ROWS);
    corregen_trainer *trainer = tiny_trainer(set, "warmup_epochs=0");
    const float weights[ROWS] = {[7] = 1, [50] = 3, [90] = 4, [91] = 100};
    const int64_t rows[] = {90, 7, 8, 50};
    const float expected[] = {0.5F, 0.125F, 0, 0.375F};
    const float uniform[] = {0.25F, 0.25F, 0.25F, 0.25F};
    ASSERT_OK(corregen_trainer_set_weights(trainer, 1, weights));
    ASSERT_OK(corregen_trainer_e_step(trainer, batches_of(set, rows, 4)));
    corregen_posterior problem = posterior_of(trainer, 1, 0);
    ASSERT_SAME_BITS(problem.query_rows, rows, 4);
    ASSERT_CLOSE(problem.query_mass, expected, 4, 1e-7);
    ASSERT_CLOSE(problem.key_mass, uniform, 4, 1e-7);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("schedule");
    TCase *steps = add_case(suite, "steps");
    tcase_add_loop_test(steps, an_epoch_visits_rows_once_and_skips_a_last_batch_under_half, 0,
                        COUNT_OF(epochs));
    tcase_add_test(steps, rows_are_shuffled_every_epoch);
    tcase_add_test(steps, the_rate_ramps_and_warm_up_ends);
    tcase_add_test(steps, the_host_overrides_the_schedule_until_it_gives_a_negative_value);
    tcase_add_test(steps, the_epoch_loss_is_the_mean_of_its_steps);
    tcase_add_test(steps, the_watcher_hears_of_each_step_and_can_stop_the_run);

    TCase *marginals = add_case(suite, "marginals");
    tcase_add_test(marginals, the_guide_starts_from_the_mean_weight_and_then_follows_the_mixture);
    tcase_add_test(marginals, equal_rows_get_equal_weights_however_late_they_come);
    tcase_add_test(marginals, uniform_marginals_never_fit_the_guide);
    tcase_add_test(marginals, a_marginal_is_the_batchs_slice_of_the_weights);
    return suite;
}

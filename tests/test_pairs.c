/* Which pairs a step learns from: the audit's trust, the drawn partner views, and empty rows. */
#include "support/linked.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <stdio.h>
#include <string.h>

enum {
    ROWS = 400,
    BATCH = 32
};

/* The audit sees only some of the rows, and must judge the others as new. */
#define AUDITED "pair_trust=audit reference_rows=250 "

static corregen_trainer *tiny_trainer(const samples *set, const char *assignments)
{
    return trainer_for(tiny_settings(AUTO_KERNELS, assignments), data_of(set), NULL);
}

static corregen_posterior posterior_at(corregen_trainer *trainer, const samples *set, int64_t first,
                                       int32_t query_view)
{
    ASSERT_OK(corregen_trainer_e_step(trainer, batches_of(set, row_range(first, BATCH), BATCH)));
    return posterior_of(trainer, query_view, 1 - query_view);
}

START_TEST(warm_up_learns_from_the_pairs_that_the_audit_believes)
{
    samples *set = linked_samples(ROWS, 4, 1);
    const int64_t *origins = mismatch_samples(set, 0.3);
    corregen_trainer *trainer = tiny_trainer(set, AUDITED);
    double totals[2] = {0};
    double counts[2] = {0};
    for (int64_t first = 0; first + BATCH <= ROWS; first += BATCH) {
        const corregen_posterior across = posterior_at(trainer, set, first, _i);
        const corregen_posterior within = posterior_of(trainer, _i, _i);
        ck_assert_double_eq(sum_of(within.q, (int64_t)BATCH * BATCH), BATCH);
        for (int64_t i = 0; i < BATCH; i++) {
            const int right = origins[first + i] == first + i;
            totals[right] += across.q[i * BATCH + i];
            counts[right]++;
        }
    }
    ck_assert_double_lt(totals[0] / counts[0], 0.25);
    ck_assert_double_gt(totals[1] / counts[1], 0.85);
}
END_TEST

START_TEST(the_transport_takes_what_a_pair_is_not_trusted_with)
{
    samples *set = linked_samples(ROWS, 4, 1);
    mismatch_samples(set, 0.3);
    const float *trust = posterior_at(tiny_trainer(set, AUDITED), set, 0, 0).q;
    const float *plan = posterior_at(tiny_trainer(set, "warmup_epochs=0"), set, 0, 0).q;
    const float *mixed =
        posterior_at(tiny_trainer(set, AUDITED "warmup_epochs=0 pair_share=0.5"), set, 0, 0).q;
    float expected[BATCH * BATCH];
    for (int i = 0; i < BATCH; i++)
        for (int j = 0; j < BATCH; j++)
            expected[i * BATCH + j] =
                0.5F * trust[i * BATCH + j] +
                (1 - 0.5F * (float)sum_of(trust + (ptrdiff_t)i * BATCH, BATCH)) *
                    plan[i * BATCH + j];
    ASSERT_CLOSE(mixed, expected, (int64_t)BATCH * BATCH, 1e-5);
}
END_TEST

START_TEST(the_library_s_loop_and_the_host_s_train_on_the_recovered_partners)
{
    samples *set = linked_samples(ROWS, 4, 1);
    const int64_t *origin = mismatch_samples(set, 0.3);
    corregen_trainer *driven = tiny_trainer(set, AUDITED "epochs=2");
    int64_t partners[ROWS];
    ASSERT_OK(corregen_trainer_partners(driven, 1, row_range(0, ROWS), ROWS, partners));
    int64_t right = 0;
    for (int64_t row = 0; row < ROWS; row++)
        right += origin[partners[row]] == row;
    ck_assert_int_gt(right, ROWS * 9 / 10);
    ASSERT_FAILS(corregen_trainer_partners(driven, 1, row_range(ROWS, 1), 1, partners),
                 CORREGEN_ERROR_ARGUMENT, "no row");

    for (int epoch = 0; epoch < 2; epoch++)
        drive_epoch(driven, set, whole_step);
    assert_same_outcome(finish(driven, set),
                        run_and_finish(tiny_trainer(set, AUDITED "epochs=2"), set));
}
END_TEST

START_TEST(without_the_audit_every_pair_counts_fully)
{
    samples *set = linked_samples(ROWS, 4, 1);
    mismatch_samples(set, 0.3);
    const float *q = posterior_at(tiny_trainer(set, AUDITED "audit=off"), set, 0, 0).q;
    ck_assert_double_eq(sum_of(q, (int64_t)BATCH * BATCH), BATCH);
}
END_TEST

static corregen_status write_file(void *file, const void *bytes, size_t count)
{
    return fwrite(bytes, 1, count, file) == count ? CORREGEN_OK : CORREGEN_ERROR_IO;
}

static corregen_trainer *reloaded(const corregen_trainer *trainer, const samples *set)
{
    char path[32];
    FILE *file = tmpfile();
    ck_assert_ptr_nonnull(file);
    const corregen_writer writer = {sizeof writer, file, write_file};
    ASSERT_OK(corregen_trainer_save(trainer, &writer));
    ck_assert_int_eq(fflush(file), 0);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    corregen_trainer *loaded = NULL;
    ASSERT_OK(corregen_trainer_load_file(path, settings_for(AUTO_KERNELS, ""), data_of(set), NULL,
                                         NULL, &loaded));
    ck_assert_int_eq(fclose(file), 0);
    return own_trainer(loaded);
}

START_TEST(a_checkpoint_keeps_the_trust_and_the_draws)
{
    samples *set = make_samples(3, ROWS);
    memmove(sample_row(set, 2, 0), sample_row(set, 2, 1),
            (size_t)(set->columns[2] * ROWS / 4) * sizeof(float));
    corregen_trainer *trainer = tiny_trainer(set, AUDITED "pair_share=0.5 partner_views=1");
    drive_epoch(trainer, set, whole_step);
    corregen_trainer *resumed = reloaded(trainer, set);
    assert_same_outcome(run_and_finish(resumed, set), run_and_finish(trainer, set));
}
END_TEST

START_TEST(a_step_meets_one_partner_and_in_time_all)
{
    const samples *set = make_samples(3, ROWS);
    corregen_trainer *trainer = tiny_trainer(set, "partner_views=1");
    int met[3][3] = {{0}};
    int steps = 0;
    for (const corregen_batch *const *batches; (batches = next_batches(trainer, set)); steps++) {
        whole_step(trainer, batches);
        for (int32_t view = 0; view < 3; view++) {
            int as_query = 0;
            int as_key = 0;
            for (int32_t other = 0; other < 3; other++) {
                met[view][other] += posterior_of(trainer, view, other).rows > 0;
                as_query += posterior_of(trainer, view, other).rows > 0;
                as_key += posterior_of(trainer, other, view).rows > 0;
            }
            ck_assert_int_eq(as_query, 2);
            ck_assert_int_eq(as_key, 2);
        }
    }
    for (int view = 0; view < 3; view++) {
        ck_assert_int_eq(met[view][view], steps);
        ck_assert_int_gt(met[view][(view + 1) % 3], 0);
        ck_assert_int_gt(met[view][(view + 2) % 3], 0);
    }
}
END_TEST

static double first_loss(const samples *set, const char *assignments)
{
    corregen_trainer *trainer = tiny_trainer(set, assignments);
    whole_step(trainer, next_batches(trainer, set));
    return progress_of(trainer).loss;
}

START_TEST(drawn_partners_stand_for_all)
{
    const samples *set = make_samples(3, ROWS);
    const double whole = first_loss(set, "");
    ck_assert_double_eq(first_loss(set, "partner_views=9"), whole);
    ck_assert_double_eq_tol(first_loss(set, "partner_views=1"), whole, 0.05 * whole);
}
END_TEST

START_TEST(an_empty_row_can_be_absent)
{
    samples *set = make_samples(2, BATCH);
    memset(sample_row(set, 1, 5), 0, (size_t)set->columns[1] * sizeof(float));
    ck_assert_int_eq(posterior_at(tiny_trainer(set, ""), set, 0, 1).rows, BATCH);
    corregen_trainer *trainer = tiny_trainer(set, "empty_rows=absent");
    ASSERT_OK(corregen_trainer_run(trainer));
    ck_assert_int_eq(posterior_of(trainer, 1, 0).rows, BATCH - 1);
    ck_assert_int_eq(posterior_at(trainer, set, 0, 1).rows, BATCH - 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pairs");
    TCase *trust = add_case(suite, "trust");
    tcase_add_loop_test(trust, warm_up_learns_from_the_pairs_that_the_audit_believes, 0, 2);
    tcase_add_test(trust, the_transport_takes_what_a_pair_is_not_trusted_with);
    tcase_add_test(trust, the_library_s_loop_and_the_host_s_train_on_the_recovered_partners);
    tcase_add_test(trust, without_the_audit_every_pair_counts_fully);
    tcase_add_test(trust, a_checkpoint_keeps_the_trust_and_the_draws);

    TCase *views = add_case(suite, "views");
    tcase_add_test(views, a_step_meets_one_partner_and_in_time_all);
    tcase_add_test(views, drawn_partners_stand_for_all);
    tcase_add_test(views, an_empty_row_can_be_absent);
    return suite;
}

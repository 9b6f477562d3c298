/* The one-to-one repair, and its findings. */
#include "support/audits.h"
#include "support/linked.h"
#include "support/owned.h"
#include "support/settings.h"

#include <math.h>

static const cohort telling = {.views = 2, .rows = 300, .columns = 30, .traits = 12, .noise = 0.4F};
static const cohort wide = {.views = 2, .rows = 60, .columns = 900, .traits = 12, .noise = 1.5F};

static void expect_pair(const corregen_results *results, int64_t row, corregen_finding finding,
                        int64_t partner)
{
    ck_assert_str_eq(corregen_finding_name(results->finding[2 * row + 1]),
                     corregen_finding_name((int32_t)finding));
    ck_assert_int_eq(results->partner[2 * row + 1], partner);
    ck_assert((results->match_probability[2 * row + 1] < 0.5F) == (partner != row));
    const float probability = results->partner_probability[2 * row + 1];
    ck_assert(partner < 0 ? isnan(probability) : probability > 0.9F);
}

static void expect_cause(const corregen_results *results, int64_t row, corregen_cause cause,
                         int64_t related)
{
    ck_assert_str_eq(corregen_cause_name(results->cause[2 * row + 1]),
                     corregen_cause_name((int32_t)cause));
    ck_assert_int_eq(results->related[2 * row + 1], related);
}

static void expect_rotated(const corregen_results *results, const int64_t *cycle, int count)
{
    for (int k = 0; k < count; k++)
        expect_pair(results, cycle[(k + 1) % count], CORREGEN_PAIR_MOVED, cycle[k]);
}

/* Among the fitted rows, and among new ones. */
START_TEST(every_kind_of_mix_up_is_told_apart)
{
    const int64_t swap[] = {3, 9};
    const int64_t cycle[] = {20, 25, 30, 35};
    samples *set = cohort_samples(telling, 1);
    cohort noisier = telling;
    noisier.noise *= 2;
    rotate_rows(set, 1, swap, COUNT_OF(swap));
    rotate_rows(set, 1, cycle, COUNT_OF(cycle));
    /* Sample 40's row is dropped, so the next six move up and a stranger fills the gap. */
    for (int64_t row = 40; row < 46; row++)
        copy_row(set, 1, row, set, row + 1);
    copy_row(set, 1, 46, cohort_samples(telling, 2), 0);
    copy_row(set, 1, 60, cohort_samples(noisier, 1), 70);
    copy_row(set, 1, 80, cohort_samples(telling, 2), 1);

    const corregen_results results =
        _i == 0 ? audited(set) : judged(fitted_audit(cohort_samples(telling, 3), NULL), set);
    expect_rotated(&results, swap, COUNT_OF(swap));
    expect_rotated(&results, cycle, COUNT_OF(cycle));
    expect_pair(&results, 40, CORREGEN_PAIR_WRONG, -1);
    for (int64_t row = 41; row <= 46; row++)
        expect_pair(&results, row, CORREGEN_PAIR_MOVED, row - 1);
    expect_pair(&results, 60, CORREGEN_PAIR_DUPLICATE, -1);
    expect_pair(&results, 70, CORREGEN_PAIR_RIGHT, 70);
    expect_pair(&results, 80, CORREGEN_PAIR_WRONG, -1);
    ck_assert_int_eq(count_findings(&results, set, CORREGEN_PAIR_RIGHT) +
                         count_findings(&results, set, CORREGEN_PAIR_UNFAMILIAR),
                     set->rows - 15);
    expect_cause(&results, 3, CORREGEN_CAUSE_SWAP, 9);
    expect_cause(&results, 25, CORREGEN_CAUSE_CYCLE, -1);
    expect_cause(&results, 43, CORREGEN_CAUSE_SLIP, -1);
    expect_cause(&results, 60, CORREGEN_CAUSE_COPY, 70);
    expect_cause(&results, 80, CORREGEN_CAUSE_UNKNOWN, -1);
    /* The swap, the cycle and the slip, with the row that lost its partner to it. */
    const int64_t members[][2] = {{3, 0}, {9, 0}, {20, 1}, {35, 1}, {40, 2}, {46, 2}, {70, -1}};
    for (int k = 0; k < COUNT_OF(members); k++)
        ck_assert_int_eq(results.change_group[2 * members[k][0] + 1], members[k][1]);
}
END_TEST

START_TEST(samples_that_are_half_another_are_mixtures)
{
    const int64_t mixed[][2] = {{5, 6}, {20, 70}, {60, 90}};
    samples *set = cohort_samples(telling, 1);
    for (int k = 0; k < COUNT_OF(mixed); k++)
        for (int64_t column = 0; column < telling.columns; column++) {
            float *cell = sample_row(set, 1, mixed[k][0]) + column;
            *cell = (*cell + sample_row(set, 1, mixed[k][1])[column]) / 2;
        }
    const corregen_results results = audited(set);
    for (int k = 0; k < COUNT_OF(mixed); k++) {
        expect_pair(&results, mixed[k][0], CORREGEN_PAIR_WRONG, -1);
        expect_cause(&results, mixed[k][0], CORREGEN_CAUSE_MIXTURE, mixed[k][1]);
    }
    ck_assert_int_eq(count_findings(&results, set, CORREGEN_PAIR_RIGHT), set->rows - 3);
}
END_TEST

/* Samples 3 and 4 are twins whose rows have both gone elsewhere, so neither can be told its own. */
START_TEST(twins_name_each_other_s_rows_as_runners_up)
{
    samples *set = cohort_samples(telling, 1);
    for (int32_t view = 0; view < 2; view++)
        copy_row(set, view, 4, set, 3);
    rotate_rows(set, 1, (const int64_t[]){3, 100}, 2);
    rotate_rows(set, 1, (const int64_t[]){4, 200}, 2);
    const corregen_results results = audited(set);
    for (int64_t row = 3; row <= 4; row++) {
        const int64_t at = 2 * row + 1;
        ck_assert_int_eq(results.best_partner[at] * results.runner_up[at], (int64_t)100 * 200);
        ck_assert_float_eq_tol(results.runner_up_probability[at], 0.5F, 0.15F);
        expect_pair(&results, row, CORREGEN_PAIR_WRONG, -1);
    }
}
END_TEST

START_TEST(one_swap_in_a_small_wide_cohort_is_undone)
{
    cohort shape = wide;
    shape.rows = (const int64_t[]){30, 60, 100}[_i];
    samples *set = cohort_samples(shape, 1);
    corregen_results results = audited(set);
    ck_assert_int_eq(count_findings(&results, set, CORREGEN_PAIR_RIGHT), set->rows);

    const int64_t swap[] = {7, 20};
    rotate_rows(set, 1, swap, COUNT_OF(swap));
    results = audited(set);
    expect_rotated(&results, swap, COUNT_OF(swap));
    ck_assert_int_eq(count_findings(&results, set, CORREGEN_PAIR_RIGHT), set->rows - 2);
}
END_TEST

/* Without an `audit`, one is fitted to the set. */
static double expect_safe_repair(const corregen_audit *audit, samples *set, double ratio)
{
    const int64_t *origin = mismatch_samples(set, ratio);
    const corregen_results results = audit ? judged(audit, set) : audited(set);
    return safely_mended(&results, set, origin);
}

/* In a few dozen changes, two or three errors are too many, and chance alone can bring them. */
START_TEST(short_lists_of_changes_are_seldom_unsafe)
{
    int lists = 0;
    int unsafe = 0;
    cohort shape = telling;
    shape.rows = 200;
    for (int draw = 0; draw < 120; draw++) {
        shape.noise = draw % 2 ? 1.45F : 1.6F;
        samples *set = cohort_samples(shape, 1 + (uint64_t)draw / 2);
        const int64_t *origin = mismatch_samples(set, 0.3);
        const corregen_results results = audited(set);
        const repair_tally t = tally_repair(&results, set, origin);
        lists += t.changes >= 10;
        unsafe += t.changes >= 10 && !is_safe(t);
    }
    ck_assert_int_ge(lists, 30);
    ck_assert_int_le(unsafe, lists / 6);
}
END_TEST

START_TEST(the_repair_speaks_only_as_far_as_it_knows)
{
    const struct {
        float noise;
        double least_mended;
        double most_mended;
    } cases[] = {{0.4F, 0.95, 1}, {1.5F, 0.1, 0.95}, {4, 0, 0.02}};
    cohort shape = telling;
    shape.rows = 1500;
    shape.noise = cases[_i].noise;
    const double mended = expect_safe_repair(NULL, cohort_samples(shape, 1), 0.3);
    ck_assert_double_ge(mended, cases[_i].least_mended);
    ck_assert_double_le(mended, cases[_i].most_mended);
}
END_TEST

START_TEST(many_wrong_pairs_among_new_rows_are_mended)
{
    cohort shape = telling;
    shape.rows = 2000;
    const corregen_audit *audit = fitted_audit(cohort_samples(shape, 2), NULL);
    shape.rows = 20000;
    ck_assert_double_gt(expect_safe_repair(audit, cohort_samples(shape, 1), 0.5), 0.9);
}
END_TEST

/* So large a pool has near twins that the trials of the sharpness do not meet. */
START_TEST(many_wrong_pairs_of_noisy_views_are_mended)
{
    cohort shape = telling;
    shape.rows = 20000;
    shape.noise = 1;
    samples *set = cohort_samples(shape, 1);
    const int64_t *origin = mismatch_samples(set, 0.5);
    const corregen_results results = audited(set);
    const repair_tally t = tally_repair(&results, set, origin);
    ck_assert_double_gt(t.right, 0.3 * t.moved);
    ck_assert_double_gt(t.right, 0.895 * t.changes);
    ck_assert_double_le(t.claimed - t.right, 0.06 * t.changes);
    ck_assert_double_le(t.harmed, 0.1 * t.moved);
}
END_TEST

START_TEST(a_batch_that_is_all_shifted_is_put_right)
{
    const corregen_audit *audit = fitted_audit(cohort_samples(telling, 1), NULL);
    samples *batch = select_samples(cohort_samples(telling, 2), row_range(0, 100), 100);
    rotate_rows(batch, 1, row_range(0, 100), 100);
    const corregen_results results = judged(audit, batch);
    ck_assert_double_gt(results.mismatch_rate[1], 0.85);
    expect_rotated(&results, row_range(0, 100), 100);
}
END_TEST

START_TEST(the_view_at_fault_is_named)
{
    cohort shape = telling;
    shape.views = 3;
    samples *set = cohort_samples(shape, 1);
    for (int32_t view = 0; view < 3; view++)
        rotate_rows(set, view, row_range(10 * (int64_t)view, 10), 10);
    /* In these rows no two views agree. */
    rotate_rows(set, 1, (const int64_t[]){30, 31, 32}, 3);
    rotate_rows(set, 2, (const int64_t[]){32, 31, 30}, 3);
    const corregen_results results = audited(set);
    for (int64_t row = 0; row < set->rows; row++)
        ck_assert_int_eq(results.at_fault[row], row < 30 ? row / 10 : -1);
}
END_TEST

START_TEST(with_two_views_none_is_at_fault)
{
    samples *set = cohort_samples(telling, 1);
    rotate_rows(set, 1, (const int64_t[]){0, 1}, 2);
    make_absent(set, 1, 2);
    const corregen_results results = audited(set);
    ck_assert_int_eq(results.at_fault[0], -1);
    ck_assert(results.finding[0] == -1 && results.partner[0] == -1);
    ck_assert(results.finding[5] == CORREGEN_PAIR_ABSENT && results.partner[5] == -1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("audit_repair");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, every_kind_of_mix_up_is_told_apart, 0, 2);
    tcase_add_test(all, samples_that_are_half_another_are_mixtures);
    tcase_add_test(all, twins_name_each_other_s_rows_as_runners_up);
    tcase_add_loop_test(all, one_swap_in_a_small_wide_cohort_is_undone, 0, 3);
    tcase_add_loop_test(all, the_repair_speaks_only_as_far_as_it_knows, 0, 3);
    tcase_add_test(all, short_lists_of_changes_are_seldom_unsafe);
    tcase_add_test(all, many_wrong_pairs_among_new_rows_are_mended);
    tcase_add_test(all, many_wrong_pairs_of_noisy_views_are_mended);
    tcase_add_test(all, a_batch_that_is_all_shifted_is_put_right);
    tcase_add_test(all, the_view_at_fault_is_named);
    tcase_add_test(all, with_two_views_none_is_at_fault);
    return suite;
}

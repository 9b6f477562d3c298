/* The errors that real files have: slips, another order, look-alikes, and mostly wrong pairs. */
#include "support/audits.h"
#include "support/linked.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <stdlib.h>

static const cohort telling = {.views = 2, .rows = 900, .columns = 30, .traits = 12, .noise = 0.4F};
/* No pair can be found again by its rows alone. */
static const cohort faint = {.views = 2, .rows = 2000, .columns = 30, .traits = 3, .noise = 0.8F};

/* Rows `first` to `last` of view 0 find their partners `offset` rows on, and the rows that this
 * pushes out come in at the other end. */
static void slip(int64_t *origin, int64_t first, int64_t last, int64_t offset)
{
    const int64_t start = offset > 0 ? first : first + offset;
    const int64_t length = last - first + 1 + (offset > 0 ? offset : -offset);
    for (int64_t k = 0; k < length; k++)
        origin[start + (k + offset + length) % length] = start + k;
}

static void expect_slip(const corregen_results *results, int64_t first, int64_t last,
                        int64_t offset, int64_t leeway)
{
    const slip_list *found = results->user;
    for (const corregen_slip *s = found->slips; s < found->slips + found->count; s++)
        if (s->view == 1 && s->offset == offset && llabs(s->first_row - first) <= leeway &&
            llabs(s->last_row - last) <= leeway)
            return;
    ck_abort_msg("none of %d slips is that by %d", found->count, (int)offset);
}

START_TEST(slips_are_found_where_single_rows_say_little)
{
    samples *set = cohort_samples(faint, 1);
    int64_t *origin = row_range(0, set->rows);
    slip(origin, 100, 399, 1);
    slip(origin, 700, 899, -3);
    slip(origin, 1300, 1799, 40);
    reorder_rows(set, 1, origin);
    const corregen_results results = audited(set);
    expect_slip(&results, 100, 399, 1, 4);
    expect_slip(&results, 700, 899, -3, 4);
    expect_slip(&results, 1300, 1799, 40, 4);
    ck_assert_double_gt(safely_mended(&results, set, origin), 0.9);
    ck_assert_double_eq_tol(results.mismatch_rate[1], 0.52, 0.03);
}
END_TEST

/* At some length, the order alone leaves it open whether there is a run. */
START_TEST(a_short_slip_of_telling_rows_is_put_right)
{
    samples *set = cohort_samples(telling, 1);
    int64_t *origin = row_range(0, set->rows);
    slip(origin, 200, 199 + _i, 1);
    reorder_rows(set, 1, origin);
    const corregen_results results = audited(set);
    expect_slip(&results, 200, 199 + _i, 1, 0);
    ck_assert_double_eq(safely_mended(&results, set, origin), 1);
}
END_TEST

START_TEST(a_whole_file_that_has_slipped_is_put_right)
{
    const int64_t offset = (const int64_t[]){1, -1, 7, 611}[_i];
    samples *set = cohort_samples(faint, 1);
    int64_t *origin = row_range(0, set->rows);
    slip(origin, offset > 0 ? 0 : -offset, set->rows - 1 - (offset > 0 ? offset : 0), offset);
    reorder_rows(set, 1, origin);
    const corregen_results results = audited(set);
    ck_assert_double_gt(safely_mended(&results, set, origin), 0.99);
    ck_assert_double_gt(results.mismatch_interval[2], 0.95);
}
END_TEST

START_TEST(clean_files_lose_no_pair)
{
    samples *set = _i < 2 ? cohort_samples(_i ? faint : telling, 1) : make_samples(2, 900);
    const corregen_results results = audited(set);
    ck_assert_double_eq(tally_repair(&results, set, row_range(0, set->rows)).harmed, 0);
    ck_assert_int_eq(((const slip_list *)results.user)->count, 0);
    ck_assert_double_lt(results.mismatch_interval[2], 0.005);
}
END_TEST

START_TEST(a_file_in_another_order_is_never_called_clean)
{
    samples *set = _i == 0 ? cohort_samples(telling, 1) : linked_samples(900, 5, 1);
    mismatch_samples(set, 1);
    const corregen_results results = audited(set);
    ck_assert(results.link[1] == CORREGEN_LINK_NONE && !results.mismatch_rate_reliable[1]);
    ck_assert_double_eq(results.mismatch_interval[3], 1);
    ck_assert_int_eq(count_findings(&results, set, CORREGEN_PAIR_UNSURE), set->rows);
}
END_TEST

START_TEST(a_few_right_pairs_mend_the_rest)
{
    const double rate = _i == 0 ? 0.8 : 0.95;
    cohort shape = telling;
    shape.rows = 3000;
    samples *set = cohort_samples(shape, 1);
    const int64_t *origin = mismatch_samples(set, rate);
    const corregen_results results = audited(set);
    ck_assert_double_gt(safely_mended(&results, set, origin), 0.8);
    ck_assert_double_eq_tol(results.mismatch_rate[1], rate, 0.02);
}
END_TEST

/* Rows a multiple of the class count apart have the same class. */
static const int64_t *swap_within_classes(samples *set, int64_t classes)
{
    int64_t *origin = row_range(0, set->rows);
    for (int64_t row = 0; row + 4 * classes < set->rows; row += 11 * classes + 1) {
        origin[row] = row + 4 * classes;
        origin[row + 4 * classes] = row;
    }
    reorder_rows(set, 1, origin);
    return origin;
}

START_TEST(swaps_between_look_alikes_are_found_where_rows_are_linked)
{
    samples *set = linked_samples(1500, 3, 1);
    const int64_t *origin = swap_within_classes(set, 3);
    const corregen_results results = audited(set);
    ck_assert(results.link[1] == CORREGEN_LINK_ROWS && results.similar_swap_recall[1] > 0.8);
    ck_assert_double_gt(safely_mended(&results, set, origin), 0.8);
}
END_TEST

START_TEST(views_that_share_only_the_class_admit_what_they_miss)
{
    samples *set = make_samples(2, 900);
    const int64_t *origin = swap_within_classes(set, SAMPLE_CLASSES);
    const corregen_results results = audited(set);
    ck_assert(results.link[1] == CORREGEN_LINK_GROUPS && results.similar_swap_recall[1] < 0.1);
    ck_assert_double_eq(tally_repair(&results, set, origin).harmed, 0);
}
END_TEST

START_TEST(a_view_with_two_distinct_rows_takes_no_partner_away)
{
    samples *set = make_samples(3, 600);
    float *flags = random_floats(set->rows, 5);
    for (int64_t row = 0; row < set->rows; row++)
        flags[row] = flags[row] > 0 ? 1 : 0;
    set->matrices[2] = corregen_matrix_of(flags, set->rows, 1);
    const corregen_results results = audited(set);
    for (int64_t row = 0; row < set->rows; row++)
        ck_assert(results.partner[3 * row + 2] == row && results.at_fault[row] == -1);
}
END_TEST

START_TEST(a_column_in_both_views_vouches_for_no_pair)
{
    samples *set = cohort_samples(telling, 1);
    const int64_t *origin = mismatch_samples(set, 0.1);
    const float *covariate = random_floats(set->rows, 77);
    for (int64_t row = 0; row < set->rows; row++)
        sample_row(set, 0, row)[2] = sample_row(set, 1, row)[5] = 26 + 4 * covariate[row];
    const corregen_results results = audited(set);
    ck_assert_double_gt(safely_mended(&results, set, origin), 0.95);
}
END_TEST

START_TEST(a_row_that_many_unrelated_samples_share_is_a_placeholder)
{
    samples *set = linked_samples(600, 3, 1);
    for (int64_t row = 0; row < set->rows; row += 5)
        for (int64_t column = 0; column < set->columns[_i]; column++)
            sample_row(set, _i, row)[column] = 1e-7F;
    const corregen_results results = audited(set);
    for (int64_t row = 0; row < set->rows; row++) {
        ck_assert_int_eq(results.finding[2 * row + 1] == CORREGEN_PAIR_ABSENT, row % 5 == 0);
        ck_assert_int_eq(results.cause[2 * row + 1] == CORREGEN_CAUSE_PLACEHOLDER, row % 5 == 0);
    }
    ck_assert(results.mismatch_rate_reliable[1] && results.mismatch_rate[1] < 0.01);
    ck_assert_double_gt(
        accuracy_of(set, fit(set, settings_for(AUTO_KERNELS, "epochs=0"))->results.cluster), 0.98);

    const corregen_results kept =
        audited_with(set, settings_for(AUTO_KERNELS, "placeholders=present"));
    ck_assert_int_eq(count_findings(&kept, set, CORREGEN_PAIR_ABSENT), 0);
}
END_TEST

/* View 1 has the clearer groups, and its rows are mostly or wholly in another order. */
START_TEST(the_clusters_describe_view_0_whatever_became_of_the_pairs)
{
    samples *set = linked_samples(1500, SAMPLE_CLASSES, 1);
    const float *blur = random_floats(set->rows * set->columns[0], 9);
    for (int64_t cell = 0; cell < set->rows * set->columns[0]; cell++)
        set->values[0][cell] += 2 * blur[cell];
    mismatch_samples(set, _i == 0 ? 0.9 : 1);
    const outcome *found = fit(set, settings_for(AUTO_KERNELS, "epochs=2"));
    ck_assert_double_gt(accuracy_of(set, found->results.cluster), 0.9);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("audit_errors");
    TCase *order = add_case(suite, "order");
    tcase_add_test(order, slips_are_found_where_single_rows_say_little);
    tcase_add_loop_test(order, a_short_slip_of_telling_rows_is_put_right, 5, 11);
    tcase_add_loop_test(order, a_whole_file_that_has_slipped_is_put_right, 0, 4);
    tcase_add_loop_test(order, clean_files_lose_no_pair, 0, 3);
    tcase_add_loop_test(order, a_file_in_another_order_is_never_called_clean, 0, 2);
    tcase_add_loop_test(order, a_few_right_pairs_mend_the_rest, 0, 2);
    tcase_add_loop_test(order, the_clusters_describe_view_0_whatever_became_of_the_pairs, 0, 2);
    TCase *rows = add_case(suite, "rows");
    tcase_add_test(rows, swaps_between_look_alikes_are_found_where_rows_are_linked);
    tcase_add_test(rows, views_that_share_only_the_class_admit_what_they_miss);
    tcase_add_test(rows, a_view_with_two_distinct_rows_takes_no_partner_away);
    tcase_add_test(rows, a_column_in_both_views_vouches_for_no_pair);
    tcase_add_loop_test(rows, a_row_that_many_unrelated_samples_share_is_a_placeholder, 0, 2);
    return suite;
}

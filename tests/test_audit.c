/* The pair audit. It needs no trained network, so these fits take no steps. */
#include "support/linked.h"
#include "support/owned.h"
#include "support/settings.h"

#include <math.h>
#include <stdbool.h>

enum {
    ROWS = 500,
    CLASSES = 5
};

DEFINE_RELEASE(model)

static corregen_results audit_results(int64_t rows)
{
    corregen_results results = CORREGEN_INIT(results);
    results.match_probability = zeros(2 * rows);
    results.unalignable = zeros(2 * rows);
    results.best_partner = SCRATCH(int64_t, 2 * rows);
    results.mismatch_rate = SCRATCH(double, 2);
    results.mismatch_rate_reliable = SCRATCH(uint8_t, 2);
    return results;
}

static corregen_model *fit(const samples *set, const char *assignments,
                           const corregen_results *results)
{
    corregen_settings *settings = tiny_settings(AUTO_KERNELS, assignments);
    assign(settings, "epochs=0 kmeans_starts=1");
    ASSERT_OK(corregen_settings_preset(settings, "compact"));
    corregen_model *model = NULL;
    ASSERT_OK(corregen_fit(set->views, 2, CLASSES, settings, NULL, results, &model));
    return own(model, release_model);
}

static corregen_results audit(const samples *set, const char *assignments)
{
    const corregen_results results = audit_results(set->rows);
    fit(set, assignments, &results);
    return results;
}

/* Of view 1's entries in a table of results. */
static double auc_of(const float *table, const uint8_t *positive, int64_t rows)
{
    double auc = 0;
    ASSERT_OK(corregen_score_auc(table + 1, 2, positive, rows, NULL, &auc));
    return auc;
}

static uint8_t *unmoved_rows(const int64_t *origin, int64_t rows)
{
    uint8_t *right = SCRATCH(uint8_t, rows);
    for (int64_t i = 0; i < rows; i++)
        right[i] = origin[i] == i;
    return right;
}

static void expect_found(const corregen_results *results, const int64_t *origin, int64_t rows,
                         double rate)
{
    ck_assert_double_gt(auc_of(results->match_probability, unmoved_rows(origin, rows), rows), 0.95);
    ck_assert_double_eq_tol(results->mismatch_rate[1], rate, 0.1);
    ck_assert(results->mismatch_rate_reliable[1]);
    double expected_wrong = 0;
    for (int64_t i = 0; i < rows; i++)
        expected_wrong += 1 - results->match_probability[2 * i + 1];
    ck_assert_double_eq_tol(expected_wrong / (double)rows, rate, 0.1);
}

START_TEST(wrong_pairs_and_their_rate_are_found)
{
    samples *set = linked_samples(ROWS, CLASSES, 1);
    const int64_t *origin = mismatch_samples(set, 0.4);
    const corregen_results results = audit(set, "");
    expect_found(&results, origin, ROWS, 0.4);
    ck_assert(isnan(results.match_probability[0]) && results.best_partner[0] == -1);
    ck_assert(results.mismatch_rate[0] == 0 && results.mismatch_rate_reliable[0]);
}
END_TEST

START_TEST(a_clean_model_audits_mismatched_new_rows)
{
    corregen_results results = audit_results(ROWS);
    const corregen_model *model = fit(linked_samples(ROWS, CLASSES, 1), "", &results);
    ck_assert_double_lt(results.mismatch_rate[1], 0.02);

    samples *fresh = linked_samples(ROWS, CLASSES, 2);
    const int64_t *origin = mismatch_samples(fresh, 0.4);
    ASSERT_OK(
        corregen_model_predict(model, data_of(fresh), settings_for(AUTO_KERNELS, ""), &results));
    expect_found(&results, origin, ROWS, 0.4);
}
END_TEST

START_TEST(a_moved_row_is_its_best_partner)
{
    samples *set = linked_samples(ROWS, CLASSES, 1);
    const int64_t *origin = mismatch_samples(set, 0.2);
    const corregen_results results = audit(set, "");
    int64_t moved = 0;
    int64_t restored = 0;
    for (int64_t i = 0; i < ROWS; i++) {
        moved += origin[i] != i;
        restored += origin[i] != i && origin[results.best_partner[2 * i + 1]] == i;
    }
    ck_assert_int_gt(restored, moved * 6 / 10);
}
END_TEST

START_TEST(guesses_among_many_rows_have_the_right_class)
{
    const int64_t rows = 12000;
    samples *set = linked_samples(rows, CLASSES, 2);
    const int64_t *origin = mismatch_samples(set, 1);
    corregen_results results = CORREGEN_INIT(results);
    results.best_partner = SCRATCH(int64_t, 2 * rows);
    ASSERT_OK(corregen_model_predict(fit(linked_samples(100, CLASSES, 1), "", NULL), data_of(set),
                                     settings_for(AUTO_KERNELS, ""), &results));
    int64_t agreeing = 0;
    for (int64_t i = 0; i < rows; i++)
        agreeing += set->classes[origin[results.best_partner[2 * i + 1]]] == set->classes[i];
    ck_assert_int_gt(agreeing, rows * 9 / 10);
}
END_TEST

START_TEST(rows_without_a_counterpart_stand_out_from_swapped_ones)
{
    samples *set = linked_samples(ROWS, 10, 1);
    const samples *others = linked_samples(ROWS, 9, 2);
    /* View 0 keeps its class 9; in view 1 rows of the other classes take its place. */
    uint8_t *foreign = SCRATCH(uint8_t, ROWS);
    for (int64_t i = 9; i < ROWS; i += 10) {
        memcpy(sample_row(set, 1, i), sample_row(others, 1, i),
               (size_t)set->columns[1] * sizeof(float));
        foreign[i] = 1;
    }
    mismatch_samples(set, 0.2);
    ck_assert_double_gt(auc_of(audit(set, "").unalignable, foreign, ROWS), 0.9);
}
END_TEST

START_TEST(pairs_across_classes_are_wrong_where_only_the_class_is_shared)
{
    samples *set = make_samples(2, 600);
    const int64_t *origin = mismatch_samples(set, 0.2);
    const corregen_results results = audit(set, "");
    int64_t crossing = 0;
    int64_t caught = 0;
    for (int64_t i = 0; i < set->rows; i++) {
        const bool crosses = set->classes[origin[i]] != set->classes[i];
        const bool doubted = results.match_probability[2 * i + 1] < 0.5F;
        ck_assert(crosses || !doubted);
        crossing += crosses;
        caught += doubted;
    }
    ck_assert_int_gt(caught, crossing * 7 / 10);
}
END_TEST

START_TEST(a_view_that_says_nothing_is_flagged)
{
    samples *set = linked_samples(200, CLASSES, 1);
    const int64_t cells = set->rows * set->columns[1];
    set->matrices[1].values = _i == 0 ? random_floats(cells, 5) : zeros(cells);
    const corregen_results results = audit(set, "");
    ck_assert(!results.mismatch_rate_reliable[1]);
    for (int64_t i = 0; i < set->rows; i++)
        ck_assert(results.match_probability[2 * i + 1] >= 0 &&
                  results.match_probability[2 * i + 1] <= 1);
}
END_TEST

START_TEST(an_absent_row_leaves_only_what_can_be_told)
{
    samples *set = linked_samples(100, CLASSES, 1);
    make_absent(set, 0, 3);
    make_absent(set, 1, 8);
    const corregen_results results = audit(set, "");
    ck_assert(isnan(results.match_probability[2 * 3 + 1]) && isnan(results.unalignable[2 * 3 + 1]));
    ck_assert_int_eq(results.best_partner[2 * 3 + 1], -1);
    ck_assert(isnan(results.match_probability[2 * 8 + 1]));
    ck_assert_int_eq(set->classes[results.best_partner[2 * 8 + 1]], set->classes[8]);
}
END_TEST

START_TEST(without_an_audit_nothing_is_claimed)
{
    const corregen_results results = _i == 0 ? audit(linked_samples(100, CLASSES, 1), "audit=off")
                                             : audit(linked_samples(9, CLASSES, 1), "");
    ck_assert(isnan(results.match_probability[1]) && results.best_partner[1] == -1);
    ck_assert(results.mismatch_rate[1] == 0 && !results.mismatch_rate_reliable[1]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("audit");
    TCase *findings = add_case(suite, "findings");
    tcase_add_test(findings, wrong_pairs_and_their_rate_are_found);
    tcase_add_test(findings, a_clean_model_audits_mismatched_new_rows);
    tcase_add_test(findings, a_moved_row_is_its_best_partner);
    tcase_add_test(findings, guesses_among_many_rows_have_the_right_class);
    tcase_add_test(findings, rows_without_a_counterpart_stand_out_from_swapped_ones);
    tcase_add_test(findings, pairs_across_classes_are_wrong_where_only_the_class_is_shared);
    TCase *limits = add_case(suite, "limits");
    tcase_add_loop_test(limits, a_view_that_says_nothing_is_flagged, 0, 2);
    tcase_add_test(limits, an_absent_row_leaves_only_what_can_be_told);
    tcase_add_loop_test(limits, without_an_audit_nothing_is_claimed, 0, 2);
    return suite;
}

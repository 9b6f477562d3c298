/* The audit alone: its rates, new rows, scores and file. */
#include "support/audits.h"
#include "support/linked.h"
#include "support/owned.h"
#include "support/settings.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

DEFINE_RELEASE(audit)
DEFINE_RELEASE(model)

static const cohort telling = {.views = 2, .rows = 300, .columns = 30, .traits = 6, .noise = 0.3F};

static void expect_same_results(const corregen_results *a, const corregen_results *b, int64_t rows)
{
    ASSERT_SAME_BITS(a->match_probability, b->match_probability, 2 * rows);
    ASSERT_SAME_BITS(a->partner, b->partner, 2 * rows);
    ASSERT_SAME_BITS(a->finding, b->finding, 2 * rows);
    ASSERT_SAME_BITS(a->mismatch_interval, b->mismatch_interval, 4);
}

START_TEST(a_saved_audit_judges_as_the_fit_did)
{
    samples *set = cohort_samples(telling, 1);
    mismatch_samples(set, 0.2);
    const corregen_results fitted = pair_results(set);
    char path[] = "/tmp/corregen-audit-XXXXXX";
    close(mkstemp(path));
    corregen_audit *loaded = NULL;
    corregen_model *model = NULL;
    ASSERT_OK(corregen_audit_save_file(fitted_audit(set, &fitted), path));
    ASSERT_OK(corregen_audit_load_file(path, NULL, &loaded));
    ASSERT_FAILS(corregen_model_load_file(path, NULL, NULL, &model), CORREGEN_ERROR_FORMAT,
                 "model");
    unlink(path);
    const corregen_results again = judged(own(loaded, release_audit), set);
    expect_same_results(&again, &fitted, set->rows);
    ck_assert_str_eq(setting_text(corregen_audit_settings(loaded), "preprocess"), "center,center");
}
END_TEST

START_TEST(a_preset_fixes_the_preprocessing)
{
    corregen_settings *settings = settings_for(AUTO_KERNELS, "");
    corregen_audit *audit = NULL;
    ASSERT_OK(corregen_settings_preset(settings, "compact"));
    ASSERT_OK(
        corregen_audit_fit(data_of(cohort_samples(telling, 1)), settings, NULL, NULL, &audit));
    const corregen_settings *used = corregen_audit_settings(own(audit, release_audit));
    ck_assert_str_eq(setting_text(used, "preprocess"), "standardize,standardize");
    ck_assert_str_eq(setting_text(used, "empty_rows"), "present");
}
END_TEST

START_TEST(a_model_audits_as_the_handle_does)
{
    samples *set = cohort_samples(telling, 1);
    mismatch_samples(set, 0.2);
    const char *const choices = _i == 0 ? "" : "reference_rows=160";
    const corregen_results alone = audited_with(set, settings_for(AUTO_KERNELS, choices));
    corregen_settings *settings = settings_for(AUTO_KERNELS, "epochs=0 kmeans_starts=1");
    assign(settings, choices);
    const corregen_results in_model = pair_results(set);
    ASSERT_OK(corregen_fit(set->views, 2, 2, settings, NULL, &in_model, NULL));
    expect_same_results(&in_model, &alone, set->rows);
}
END_TEST

START_TEST(any_two_views_are_scored)
{
    enum {
        ROWS = 20,
        OTHER_ROWS = 30
    };
    const int32_t view = _i / 2;
    const int32_t other = (view + 1 + _i % 2) % 3;
    cohort shape = telling;
    shape.views = 3;
    const corregen_audit *audit = fitted_audit(cohort_samples(shape, 1), NULL);
    const samples *fresh = cohort_samples(shape, 2);
    samples *few = select_samples(fresh, row_range(0, ROWS), ROWS);
    const samples *more = select_samples(fresh, row_range(0, OTHER_ROWS), OTHER_ROWS);
    make_absent(few, view, 0);
    float scores[ROWS][OTHER_ROWS];
    ASSERT_OK(corregen_audit_score(audit, view, few->views[view], other, more->views[other],
                                   settings_for(AUTO_KERNELS, ""), scores[0]));
    ck_assert(isnan(scores[0][1]));
    for (int i = 1; i < ROWS; i++)
        for (int j = 0; j < OTHER_ROWS; j++)
            ck_assert(i == j ? scores[i][i] > 0 : scores[i][i] > scores[i][j]);
}
END_TEST

START_TEST(bad_requests_are_refused)
{
    const samples *set = cohort_samples(telling, 1);
    const samples *narrow = linked_samples(20, 2, 1);
    const corregen_audit *audit = fitted_audit(set, NULL);
    const corregen_results pairs = pair_results(set);
    const corregen_results clusters = {.size = sizeof clusters, .cluster = set->classes};
    float score = 0;
    ASSERT_FAILS(corregen_audit_judge(audit, data_of(set), NULL, &clusters),
                 CORREGEN_ERROR_ARGUMENT, "no clusters");
    ASSERT_FAILS(corregen_audit_judge(audit, data_of(narrow), NULL, &pairs), CORREGEN_ERROR_DATA,
                 "14 columns");
    ASSERT_FAILS(corregen_audit_judge(audit, data_of(make_samples(3, 20)), NULL, &pairs),
                 CORREGEN_ERROR_DATA, "3 views");
    ASSERT_FAILS(corregen_audit_score(audit, 0, set->views[0], 2, set->views[1], NULL, &score),
                 CORREGEN_ERROR_ARGUMENT, "no view 2");
    ASSERT_FAILS(corregen_audit_score(audit, 1, set->views[1], 1, set->views[1], NULL, &score),
                 CORREGEN_ERROR_ARGUMENT, "itself");
    ck_assert_ptr_null(corregen_finding_name(CORREGEN_PAIR_ABSENT + 1));
    ck_assert_ptr_null(corregen_cause_name(CORREGEN_CAUSE_PLACEHOLDER + 1));
    ck_assert_ptr_null(corregen_link_name(-1));
}
END_TEST

/* Noise as large as the values: off the data in a narrow view, and too short in a wide one. */
START_TEST(pairs_of_noise_are_unfamiliar)
{
    cohort shape = telling;
    shape.columns = _i == 0 ? 30 : 600;
    const corregen_audit *audit = fitted_audit(cohort_samples(shape, 1), NULL);
    const samples *fresh = cohort_samples(shape, 2);
    corregen_results results = judged(audit, fresh);
    ck_assert_int_le(count_findings(&results, fresh, CORREGEN_PAIR_UNFAMILIAR), shape.rows / 50);

    shape.traits = 0;
    shape.noise = 1.5F;
    const samples *noise = cohort_samples(shape, 3);
    results = judged(audit, noise);
    ck_assert_int_ge(count_findings(&results, noise, CORREGEN_PAIR_UNFAMILIAR),
                     shape.rows * 49 / 50);
    for (int64_t i = 0; i < shape.rows; i++)
        if (results.finding[2 * i + 1] == CORREGEN_PAIR_UNFAMILIAR)
            ck_assert(results.match_probability[2 * i + 1] == 0.5F &&
                      results.partner[2 * i + 1] == i);
}
END_TEST

/* Like word counts: a few cells of a row are 1, and one text in three has more of them. */
static samples *word_samples(uint64_t seed)
{
    samples *set = cohort_samples((cohort){2, 300, 600, .traits = 12, .noise = 1.5F}, seed);
    for (int32_t view = 0; view < 2; view++)
        for (int64_t cell = 0; cell < set->rows * set->columns[view]; cell++) {
            const float threshold = cell / set->columns[view] % 3 == 0 ? 1.8F : 2.8F;
            set->values[view][cell] = set->values[view][cell] > threshold ? 1 : 0;
        }
    return set;
}

static int64_t unfamiliar_to(const corregen_model *model, const samples *set)
{
    const corregen_results results = pair_results(set);
    ASSERT_OK(corregen_model_predict(model, data_of(set), NULL, &results));
    return count_findings(&results, set, CORREGEN_PAIR_UNFAMILIAR);
}

START_TEST(noise_is_unfamiliar_in_sparse_views)
{
    corregen_model *model = NULL;
    ASSERT_OK(corregen_fit(word_samples(1)->views, 2, 2,
                           settings_for(AUTO_KERNELS, "epochs=0 kmeans_starts=1"), NULL, NULL,
                           &model));
    ck_assert_int_le(unfamiliar_to(own(model, release_model), word_samples(2)), 15);
    samples *noise = word_samples(3);
    for (int32_t view = 0; view < 2; view++) {
        const float *values = random_floats(noise->rows * noise->columns[view], 7 + (uint64_t)view);
        for (int64_t cell = 0; cell < noise->rows * noise->columns[view]; cell++)
            noise->values[view][cell] = fabsf(values[cell]);
    }
    ck_assert_int_eq(unfamiliar_to(model, noise), noise->rows);
}
END_TEST

START_TEST(a_lone_wrong_pair_is_caught_by_a_clean_audit)
{
    const corregen_audit *audit = fitted_audit(cohort_samples(telling, 1), NULL);
    const samples *fresh = cohort_samples(telling, 2);
    samples *lone = select_samples(fresh, row_range(0, 1), 1);
    ck_assert_int_eq(judged(audit, lone).finding[1], CORREGEN_PAIR_RIGHT);
    copy_row(lone, 1, 0, fresh, 1);
    ck_assert_int_eq(judged(audit, lone).finding[1], CORREGEN_PAIR_WRONG);
}
END_TEST

START_TEST(pairs_stand_against_a_view_of_noise)
{
    samples *set = cohort_samples(telling, 1);
    set->matrices[_i].values = random_floats(set->rows * set->columns[_i], 9);
    const corregen_results results = audited(set);
    ck_assert_int_eq(count_findings(&results, set, CORREGEN_PAIR_UNSURE), set->rows);
    ck_assert(!results.mismatch_rate_reliable[1] && results.link[1] == CORREGEN_LINK_NONE);
    ck_assert(results.mismatch_interval[2] == 0 && results.mismatch_interval[3] == 1);
    for (int64_t i = 0; i < set->rows; i++)
        ck_assert(results.partner[2 * i + 1] == i && results.match_probability[2 * i + 1] == 0.5F);
}
END_TEST

/* The views' centres are unrelated, and outnumber the prototypes. */
START_TEST(many_small_clusters_do_not_swell_the_rate)
{
    const int64_t clusters = 1000;
    samples *set = cohort_samples((cohort){2, 6000, .columns = 24, .noise = 0.3F}, 1);
    for (int32_t view = 0; view < 2; view++) {
        const float *centers = random_floats(clusters * set->columns[view], 7 + (uint64_t)view);
        for (int64_t cell = 0; cell < set->rows * set->columns[view]; cell++)
            set->values[view][cell] += centers[cell % (clusters * set->columns[view])];
    }
    mismatch_samples(set, 0.2);
    ck_assert_double_eq_tol(audited(set).mismatch_rate[1], 0.2, 0.05);
}
END_TEST

START_TEST(the_interval_holds_the_rate)
{
    enum {
        RUNS = 20
    };
    int held = 0;
    for (int run = 0; run < RUNS; run++) {
        cohort shape = telling;
        shape.noise = run % 2 ? 0.3F : 1;
        samples *set = cohort_samples(shape, 1 + (uint64_t)run);
        const double rate = 0.1 * (run % 5);
        mismatch_samples(set, rate);
        const corregen_results results = audited(set);
        const double *interval = results.mismatch_interval + 2;
        ck_assert(results.mismatch_rate_reliable[1] && interval[1] - interval[0] < 0.2);
        held += interval[0] <= rate && rate <= interval[1];
    }
    ck_assert_int_ge(held, RUNS * 9 / 10);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("audit_handle");
    TCase *calls = add_case(suite, "calls");
    tcase_add_test(calls, a_saved_audit_judges_as_the_fit_did);
    tcase_add_test(calls, a_preset_fixes_the_preprocessing);
    tcase_add_loop_test(calls, a_model_audits_as_the_handle_does, 0, 2);
    tcase_add_loop_test(calls, any_two_views_are_scored, 0, 6);
    tcase_add_test(calls, bad_requests_are_refused);
    TCase *verdicts = add_case(suite, "verdicts");
    tcase_add_loop_test(verdicts, pairs_of_noise_are_unfamiliar, 0, 2);
    tcase_add_test(verdicts, noise_is_unfamiliar_in_sparse_views);
    tcase_add_test(verdicts, a_lone_wrong_pair_is_caught_by_a_clean_audit);
    tcase_add_loop_test(verdicts, pairs_stand_against_a_view_of_noise, 0, 2);
    tcase_add_test(verdicts, many_small_clusters_do_not_swell_the_rate);
    tcase_add_test(verdicts, the_interval_holds_the_rate);
    return suite;
}

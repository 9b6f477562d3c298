/* Evidence that is not learned from the pairs: a shared space, and the host's scorer. */
#include "support/audits.h"
#include "support/linked.h"
#include "support/owned.h"
#include "support/settings.h"

#include <math.h>

DEFINE_RELEASE(audit)

/* As from one encoder: both views are the same wide vector, plus noise. */
static samples *encoded_samples(int64_t rows)
{
    samples *set = cohort_samples((cohort){2, rows, .columns = 200, .noise = 1}, 1);
    const float *meanings = random_floats(rows * set->columns[0], 5);
    for (int32_t view = 0; view < 2; view++)
        for (int64_t cell = 0; cell < rows * set->columns[view]; cell++)
            set->values[view][cell] += meanings[cell];
    return set;
}

START_TEST(a_shared_space_needs_no_right_pair_and_few_rows)
{
    samples *set = encoded_samples(_i == 0 ? 800 : 60);
    const int64_t *origin = mismatch_samples(set, _i == 0 ? 1 : 0.3);
    const corregen_results results = audited(set);
    ck_assert_double_gt(safely_mended(&results, set, origin), 0.95);
}
END_TEST

START_TEST(a_shared_space_can_be_forbidden)
{
    samples *set = encoded_samples(800);
    mismatch_samples(set, 1);
    ck_assert_int_eq(audited_with(set, settings_for(AUTO_KERNELS, "shared_space=off")).link[1],
                     CORREGEN_LINK_NONE);
}
END_TEST

START_TEST(views_of_different_widths_cannot_be_forced_to_share_a_space)
{
    ASSERT_FAILS(corregen_audit_fit(data_of(linked_samples(50, 2, 1)),
                                    settings_for(AUTO_KERNELS, "shared_space=on"), NULL, NULL,
                                    NULL),
                 CORREGEN_ERROR_SETTING, "shared_space");
}
END_TEST

/* When each sample was seen in each view. */
typedef struct clocks {
    const float *times[2];
    float gap_weight;
    corregen_status status;
} clocks;

static corregen_status score_by_time(void *user, int32_t view, const int64_t *rows,
                                     const int64_t *other_rows, int64_t count, float *scores)
{
    const clocks *c = user;
    for (int64_t k = 0; k < count; k++)
        scores[k] = c->gap_weight *
                    logf(1e-6F + fabsf(c->times[0][rows[k]] - c->times[view][other_rows[k]]));
    return c->status;
}

static clocks *clocks_of(const int64_t *origin, int64_t rows)
{
    const float *times = random_floats(rows, 3);
    float *later = random_floats(rows, 4);
    for (int64_t row = 0; row < rows; row++)
        later[row] = times[origin[row]] + 2e-4F * later[row];
    clocks *made = SCRATCH(clocks, 1);
    *made = (clocks){{times, later}, -1, CORREGEN_OK};
    return made;
}

static corregen_settings *settings_with(clocks *c)
{
    corregen_settings *settings = settings_for(AUTO_KERNELS, "");
    const corregen_scorer scorer = {sizeof scorer, c, score_by_time};
    ASSERT_OK(corregen_settings_score_with(settings, &scorer));
    return settings;
}

START_TEST(the_host_s_scorer_mends_what_the_views_cannot)
{
    samples *set = make_samples(2, 400);
    const int64_t *origin = mismatch_samples(set, 0.2);
    const corregen_settings *settings = settings_with(clocks_of(origin, set->rows));
    corregen_results results = pair_results(set);
    corregen_audit *audit = NULL;
    ASSERT_OK(corregen_audit_fit(data_of(set), settings, NULL, &results, &audit));
    own(audit, release_audit);
    ck_assert_double_gt(safely_mended(&results, set, origin), 0.8);

    ASSERT_OK(corregen_audit_judge(audit, data_of(set), settings, &results));
    ck_assert_double_gt(safely_mended(&results, set, origin), 0.8);
    results = judged(audit, set);
    ck_assert_double_lt(safely_mended(&results, set, origin), 0.1);
}
END_TEST

START_TEST(a_scorer_that_knows_nothing_is_not_believed)
{
    samples *set = linked_samples(400, 4, 1);
    const int64_t *origin = mismatch_samples(set, 0.2);
    clocks *c = clocks_of(origin, set->rows);
    c->times[1] = random_floats(set->rows, 8);
    const corregen_results results = audited_with(set, settings_with(c));
    ck_assert_double_gt(safely_mended(&results, set, origin), 0.9);
}
END_TEST

START_TEST(a_scorer_s_failure_ends_the_call)
{
    const samples *set = make_samples(2, 100);
    clocks *c = clocks_of(row_range(0, set->rows), set->rows);
    if (_i == 0)
        c->status = CORREGEN_ERROR_IO;
    else
        c->gap_weight = NAN;
    const corregen_results results = pair_results(set);
    ASSERT_FAILS(corregen_audit_fit(data_of(set), settings_with(c), NULL, &results, NULL),
                 _i == 0 ? CORREGEN_ERROR_IO : CORREGEN_ERROR_NUMERIC, "scorer");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("audit_scorers");
    TCase *shared = add_case(suite, "shared_space");
    tcase_add_loop_test(shared, a_shared_space_needs_no_right_pair_and_few_rows, 0, 2);
    tcase_add_test(shared, a_shared_space_can_be_forbidden);
    tcase_add_test(shared, views_of_different_widths_cannot_be_forced_to_share_a_space);
    TCase *host = add_case(suite, "host");
    tcase_add_test(host, the_host_s_scorer_mends_what_the_views_cannot);
    tcase_add_test(host, a_scorer_that_knows_nothing_is_not_believed);
    tcase_add_loop_test(host, a_scorer_s_failure_ends_the_call, 0, 2);
    return suite;
}

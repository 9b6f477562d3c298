/* From an audit's findings to the rows of mended views. */
#include "support/audits.h"
#include "support/expect.h"
#include "support/owned.h"

enum {
    ROWS = 300,
    VIEWS = 3
};

static const int64_t SWAP[] = {4, 90};
static const int64_t CYCLE[] = {20, 150, 260};

static samples *trio(void)
{
    return cohort_samples((cohort){VIEWS, ROWS, 24, 12, 0.1F}, 1);
}

static int64_t *planned(const corregen_results *results, const uint8_t *accepted)
{
    int64_t *sources = SCRATCH(int64_t, ROWS * VIEWS);
    ASSERT_OK(corregen_plan_repair(results, ROWS, VIEWS, accepted, NULL, sources));
    return sources;
}

START_TEST(only_the_view_at_fault_changes)
{
    const samples *clean = trio();
    samples *set = trio();
    rotate_rows(set, _i, SWAP, 2);
    rotate_rows(set, _i, CYCLE, 3);
    const corregen_results results = audited(set);
    const int64_t *sources = planned(&results, NULL);
    for (int64_t at = 0; at < (int64_t)ROWS * VIEWS; at++) {
        const int32_t view = (int32_t)(at % VIEWS);
        ck_assert_int_ge(sources[at], 0);
        ASSERT_SAME_BITS(sample_row(set, view, sources[at]), sample_row(clean, view, at / VIEWS),
                         set->columns[view]);
    }
}
END_TEST

START_TEST(a_change_is_declined_whole_or_not_at_all)
{
    samples *set = trio();
    rotate_rows(set, 1, SWAP, 2);
    rotate_rows(set, 1, CYCLE, 3);
    const corregen_results results = audited(set);
    uint8_t accepted[ROWS][VIEWS];
    int64_t sources[ROWS][VIEWS];
    memset(accepted, 1, sizeof accepted);
    accepted[SWAP[0]][1] = 0;
    ASSERT_FAILS(corregen_plan_repair(&results, ROWS, VIEWS, accepted[0], NULL, sources[0]),
                 CORREGEN_ERROR_DATA, "only together");
    accepted[SWAP[1]][1] = 0;
    ASSERT_OK(corregen_plan_repair(&results, ROWS, VIEWS, accepted[0], NULL, sources[0]));
    ck_assert_int_eq(sources[SWAP[0]][1], SWAP[0]);
    ck_assert_int_eq(sources[CYCLE[1]][1], CYCLE[0]);
}
END_TEST

START_TEST(a_strangers_row_leaves_a_gap_in_its_own_view)
{
    samples *set = trio();
    const samples *strangers = cohort_samples((cohort){VIEWS, ROWS, 24, 12, 0.1F}, 2);
    for (int64_t row = 0; row < ROWS; row += 10)
        copy_row(set, _i, row, strangers, row);
    const corregen_results results = audited(set);
    const int64_t *sources = planned(&results, NULL);
    int gaps = 0;
    for (int64_t at = 0; at < (int64_t)ROWS * VIEWS; at++) {
        const bool is_strangers = at % VIEWS == _i && at / VIEWS % 10 == 0;
        ck_assert(sources[at] == at / VIEWS || (is_strangers && sources[at] < 0));
        gaps += sources[at] < 0;
    }
    ck_assert_int_ge(gaps, 27);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("repair_plan");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, only_the_view_at_fault_changes, 0, VIEWS);
    tcase_add_test(all, a_change_is_declined_whole_or_not_at_all);
    tcase_add_loop_test(all, a_strangers_row_leaves_a_gap_in_its_own_view, 0, VIEWS);
    return suite;
}

#include "support/expect.h"
#include "support/owned.h"
#include "support/samples.h"

#include <math.h>

enum {
    ROWS = 4001
};

static int64_t *mismatch(double ratio, uint64_t seed)
{
    int64_t *origin = SCRATCH(int64_t, ROWS);
    ASSERT_OK(corregen_noise_mismatch(ROWS, ratio, seed, NULL, origin));
    return origin;
}

START_TEST(mismatch_permutes_the_asked_share_of_rows)
{
    const int64_t *origin = mismatch(0.3, 1);
    int *uses = SCRATCH(int, ROWS);
    int moved = 0;
    for (int64_t i = 0; i < ROWS; i++) {
        ck_assert_int_eq(uses[origin[i]]++, 0);
        moved += origin[i] != i;
    }
    /* A random permutation leaves about one of its rows in place. */
    ck_assert_int_le(moved, 1200);
    ck_assert_int_ge(moved, 1192);
    ASSERT_SAME_BITS(mismatch(0, 1), row_range(0, ROWS), ROWS);
}
END_TEST

START_TEST(mismatch_follows_the_seed)
{
    ASSERT_SAME_BITS(mismatch(0.5, 7), mismatch(0.5, 7), ROWS);
    ck_assert_mem_ne(mismatch(0.5, 7), mismatch(0.5, 8), 16 * sizeof(int64_t));
}
END_TEST

static float *corrupt(const float *clean, int64_t columns, double ratio, uint8_t *corrupted)
{
    float *values = COPY_OF(clean, ROWS * columns);
    ASSERT_OK(corregen_noise_corrupt(values, ROWS, columns, ratio, 1, NULL, corrupted));
    return values;
}

START_TEST(corruption_changes_exactly_the_flagged_rows)
{
    const float *clean = random_floats(ROWS, 1);
    uint8_t corrupted[ROWS];
    const float *noisy = corrupt(clean, 1, 0.25, corrupted);
    int flagged = 0;
    for (int i = 0; i < ROWS; i++) {
        ck_assert_int_eq(noisy[i] != clean[i], corrupted[i]);
        flagged += corrupted[i];
    }
    ck_assert_int_eq(flagged, 1000);
    ASSERT_SAME_BITS(corrupt(clean, 1, 0.25, NULL), noisy, ROWS);
}
END_TEST

START_TEST(the_noise_has_the_mean_and_deviation_of_its_column)
{
    const double means[] = {10, -300};
    const double deviations[] = {1, 20};
    float clean[ROWS][2];
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < 2; j++)
            clean[i][j] = (float)(means[j] + (i % 2 ? deviations[j] : -deviations[j]));
    const float *noisy = corrupt(&clean[0][0], 2, 1, NULL);
    for (int j = 0; j < 2; j++) {
        double sum = 0;
        double squares = 0;
        for (int i = 0; i < ROWS; i++) {
            double standard = (noisy[2 * i + j] - clean[i][j] - means[j]) / deviations[j];
            sum += standard;
            squares += standard * standard;
        }
        ck_assert_double_eq_tol(sum / ROWS, 0, 0.07);
        ck_assert_double_eq_tol(squares / ROWS, 1, 0.1);
    }
}
END_TEST

START_TEST(absent_rows_stay_absent_and_spoil_no_others)
{
    float *clean = random_floats(ROWS, 1);
    clean[0] = NAN;
    const float *noisy = corrupt(clean, 1, 1, NULL);
    ck_assert_float_nan(noisy[0]);
    ASSERT_FINITE(noisy + 1, ROWS - 1);
}
END_TEST

START_TEST(missing_cells_stay_missing_in_rows_that_are_corrupted)
{
    float values[] = {NAN, 1, 2, 3, 4, NAN};
    uint8_t corrupted[3];
    ASSERT_OK(corregen_noise_corrupt(values, 3, 2, 1, 0, NULL, corrupted));
    ck_assert_float_nan(values[0]);
    ck_assert_float_nan(values[5]);
    ASSERT_FINITE(values + 1, 4);
    ASSERT_SAME_BITS(corrupted, ((uint8_t[]){1, 1, 1}), 3);
}
END_TEST

START_TEST(a_ratio_outside_0_to_1_is_refused)
{
    const double ratios[] = {-0.1, 1.1, NAN};
    for (int r = 0; r < COUNT_OF(ratios); r++) {
        ASSERT_FAILS(corregen_noise_mismatch(4, ratios[r], 0, NULL, SCRATCH(int64_t, 4)),
                     CORREGEN_ERROR_ARGUMENT, "ratio");
        ASSERT_FAILS(corregen_noise_corrupt(zeros(4), 4, 1, ratios[r], 0, NULL, NULL),
                     CORREGEN_ERROR_ARGUMENT, "ratio");
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("noise");
    TCase *all = add_case(suite, "all");
    tcase_add_test(all, mismatch_permutes_the_asked_share_of_rows);
    tcase_add_test(all, mismatch_follows_the_seed);
    tcase_add_test(all, corruption_changes_exactly_the_flagged_rows);
    tcase_add_test(all, the_noise_has_the_mean_and_deviation_of_its_column);
    tcase_add_test(all, absent_rows_stay_absent_and_spoil_no_others);
    tcase_add_test(all, missing_cells_stay_missing_in_rows_that_are_corrupted);
    tcase_add_test(all, a_ratio_outside_0_to_1_is_refused);
    return suite;
}

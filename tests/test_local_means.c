/* The means that stand in for the samples' rows in a stored audit. */
#include "cluster/local_means.h"
#include "support/owned.h"
#include "support/settings.h"

#include <math.h>

/* Rows lie on a line. One is far from the rest, and repeated more often than a mean has rows. */
START_TEST(no_stored_mean_is_a_sample_s_row)
{
    enum {
        ROWS = 60,
        REPEATS = 10
    };
    float values[ROWS];
    float means[ROWS];
    for (int i = 0; i < ROWS; i++)
        values[i] = i < REPEATS ? 1000 : sqrtf((float)i);
    const cg_settings settings = cg_settings_values(settings_for(AUTO_KERNELS, ""));
    cg_device device;
    cg_arena memory;
    int64_t count = ROWS;
    ASSERT_OK(cg_device_init(&device, &settings));
    ASSERT_OK(cg_arena_init(&memory, NULL));
    ASSERT_OK(
        cg_find_local_means(&device, &(cg_points){values, ROWS, 1}, 1, &memory, means, &count));
    ck_assert_int_gt(count, 5);
    for (int64_t k = 0; k < count; k++) {
        ck_assert_float_lt(means[k], 250);
        for (int i = 0; i < ROWS; i++)
            ck_assert_float_ne(means[k], values[i]);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("local_means");
    tcase_add_test(add_case(suite, "all"), no_stored_mean_is_a_sample_s_row);
    return suite;
}

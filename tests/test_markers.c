/* The columns that set each cluster apart. */
#include "support/owned.h"
#include "support/samples.h"
#include "support/settings.h"

#include <math.h>

enum {
    ROWS = 2100, /* more than two reads */
    COUNT = 8,   /* more than view 1's columns */
    PLACES = SAMPLE_CLASSES * 2 * COUNT
};

static corregen_markers new_markers(void)
{
    return (corregen_markers){sizeof(corregen_markers), COUNT,
                              SCRATCH(int64_t, PLACES), SCRATCH(double, PLACES),
                              SCRATCH(double, PLACES),  SCRATCH(double, PLACES)};
}

static corregen_markers markers_of(const corregen_data *data, const int32_t *cluster,
                                   const int32_t *finding, const char *assignments)
{
    const corregen_markers markers = new_markers();
    ASSERT_OK(corregen_markers_find(data, cluster, SAMPLE_CLASSES, finding,
                                    settings_for(AUTO_KERNELS, assignments), &markers));
    return markers;
}

static void assert_same_markers(corregen_markers actual, corregen_markers expected)
{
    ASSERT_SAME_BITS(actual.feature, expected.feature, PLACES);
    ASSERT_SAME_BITS(actual.effect, expected.effect, PLACES);
    ASSERT_SAME_BITS(actual.mean_inside, expected.mean_inside, PLACES);
    ASSERT_SAME_BITS(actual.mean_outside, expected.mean_outside, PLACES);
}

/* By the textbook's two passes. `means` gets the outside's and the inside's. */
static double cohens_d(const samples *set, int32_t view, int32_t cluster, int64_t column,
                       double means[2])
{
    double counts[2] = {0};
    double squares = 0;
    means[0] = means[1] = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int64_t i = 0; i < set->rows; i++) {
            const double value = sample_row(set, view, i)[column];
            const int side = set->classes[i] == cluster;
            if (isnan(value))
                continue;
            if (pass == 0) {
                means[side] += value;
                counts[side]++;
            } else {
                squares += pow(value - means[side] / counts[side], 2);
            }
        }
    }
    means[0] /= counts[0];
    means[1] /= counts[1];
    return (means[1] - means[0]) / sqrt(squares / (counts[0] + counts[1] - 2));
}

static void assert_textbook_markers(const samples *set)
{
    const corregen_markers m = markers_of(data_of(set), set->classes, NULL, "");
    for (int at = 0; at < PLACES; at++) {
        const int32_t cluster = at / (2 * COUNT);
        const int32_t view = at / COUNT % 2;
        const int rank = at % COUNT;
        if (rank >= set->columns[view]) {
            ck_assert_int_eq(m.feature[at], -1);
            ck_assert_double_nan(m.effect[at]);
            continue;
        }
        double means[2];
        ck_assert_double_eq_tol(m.effect[at], cohens_d(set, view, cluster, m.feature[at], means),
                                1e-6);
        ck_assert_double_eq_tol(m.mean_outside[at], means[0], 1e-6);
        ck_assert_double_eq_tol(m.mean_inside[at], means[1], 1e-6);
        int stronger = 0;
        for (int64_t j = 0; j < set->columns[view]; j++)
            stronger += fabs(cohens_d(set, view, cluster, j, means)) > fabs(m.effect[at]) + 1e-6;
        ck_assert_int_eq(stronger, rank);
    }
}

START_TEST(the_strongest_effects_come_first_even_far_from_zero)
{
    samples *set = make_samples(2, ROWS);
    for (int64_t i = 0; i < ROWS; i++)
        sample_row(set, 1, i)[0] += 1e6F;
    assert_textbook_markers(set);
}
END_TEST

START_TEST(missing_cells_count_on_neither_side)
{
    samples *set = make_samples(2, 90);
    for (int64_t i = 0; i < 90 * set->columns[0]; i += 7)
        set->values[0][i] = NAN;
    set->matrices[0].missing_cells = 1;
    assert_textbook_markers(set);
}
END_TEST

START_TEST(every_layout_and_a_stream_give_the_same_markers)
{
    samples *set = make_samples(2, ROWS);
    const corregen_markers plain = markers_of(data_of(set), set->classes, NULL, "");
    const corregen_source source = source_of(set);
    assert_same_markers(markers_of(streamed_data_of(&source), set->classes, NULL, ""), plain);
    for (int how = 0; how < LAYOUT_COUNT; how++) {
        set->views[0] = stored_as(&set->matrices[0], how);
        assert_same_markers(markers_of(data_of(set), set->classes, NULL, ""), plain);
    }
}
END_TEST

START_TEST(wrong_pairs_and_empty_rows_are_left_out_of_their_view_only)
{
    samples *set = make_samples(2, 60);
    samples *without = make_samples(2, 60);
    int32_t finding[60][2];
    for (int32_t i = 0; i < 60; i++) {
        const int32_t found = i % (CORREGEN_PAIR_UNSURE + 1);
        finding[i][0] = -1;
        finding[i][1] = i < 30 ? found : CORREGEN_PAIR_RIGHT;
        if (i < 30 && found >= CORREGEN_PAIR_MOVED && found <= CORREGEN_PAIR_WRONG)
            make_absent(without, 1, i);
    }
    memset(sample_row(set, 1, 40), 0, (size_t)set->columns[1] * sizeof(float));
    make_absent(without, 1, 40);
    assert_same_markers(markers_of(data_of(set), set->classes, finding[0], "empty_rows=absent"),
                        markers_of(data_of(without), set->classes, NULL, ""));
}
END_TEST

START_TEST(constant_columns_and_clusters_without_rows_have_no_markers)
{
    samples *set = make_samples(2, 30);
    for (int64_t i = 0; i < 30; i++) {
        set->classes[i] = set->classes[i] == 2 ? -1 : set->classes[i];
        for (int64_t j = 0; j < set->columns[1]; j++)
            sample_row(set, 1, i)[j] = j == 4 ? (float)set->classes[i] : 0.1F;
    }
    const corregen_markers m = markers_of(data_of(set), set->classes, NULL, "");
    ck_assert_int_eq(m.feature[COUNT], 4);
    ck_assert_double_eq_tol(m.effect[COUNT], -1e6, 1e-3);
    ck_assert_int_eq(m.feature[COUNT + 1], -1);
    for (int at = 2 * 2 * COUNT; at < PLACES; at++)
        ck_assert_int_eq(m.feature[at], -1);
}
END_TEST

START_TEST(in_sparse_counts_only_raised_columns_are_markers)
{
    samples *set = make_samples(2, 30);
    memset(set->values[1], 0, (size_t)(30 * set->columns[1]) * sizeof(float));
    for (int64_t i = 0; i < 30; i++)
        sample_row(set, 1, i)[set->classes[i]] = set->classes[i] > 0 ? 9 : (float)(i % 2);
    const corregen_markers m = markers_of(data_of(set), set->classes, NULL, "");
    ck_assert_int_eq(m.feature[COUNT], 0);
    ck_assert_int_eq(m.feature[COUNT + 1], -1);
}
END_TEST

START_TEST(a_cluster_out_of_range_or_no_count_is_refused)
{
    const samples *set = make_samples(2, 30);
    const corregen_data *data = data_of(set);
    corregen_markers markers = new_markers();
    ASSERT_FAILS(corregen_markers_find(data, set->classes, 2, NULL, NULL, &markers),
                 CORREGEN_ERROR_ARGUMENT, "row 2 has cluster 2");
    markers.count = 0;
    ASSERT_FAILS(corregen_markers_find(data, set->classes, 3, NULL, NULL, &markers),
                 CORREGEN_ERROR_ARGUMENT, "count");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("markers");
    TCase *found = add_case(suite, "found");
    tcase_add_test(found, the_strongest_effects_come_first_even_far_from_zero);
    tcase_add_test(found, missing_cells_count_on_neither_side);
    tcase_add_test(found, every_layout_and_a_stream_give_the_same_markers);
    tcase_add_test(found, wrong_pairs_and_empty_rows_are_left_out_of_their_view_only);
    tcase_add_test(found, constant_columns_and_clusters_without_rows_have_no_markers);
    tcase_add_test(found, in_sparse_counts_only_raised_columns_are_markers);
    tcase_add_test(found, a_cluster_out_of_range_or_no_count_is_refused);
    return suite;
}

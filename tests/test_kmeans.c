#include "support/owned.h"
#include "support/samples.h"
#include "support/settings.h"

#include <math.h>

typedef struct clustering {
    int32_t *cluster;
    float *centers;
    corregen_kmeans_report report;
} clustering;

static clustering run_kmeans(const corregen_settings *settings, const corregen_matrix *points,
                             int32_t clusters, corregen_metric metric,
                             const corregen_matrix *starts)
{
    int64_t cells = clusters * points->columns;
    clustering found = {SCRATCH(int32_t, points->rows), zeros(cells), CORREGEN_INIT(found.report)};
    ASSERT_OK(corregen_kmeans(points, clusters, metric, starts, settings, NULL, found.cluster,
                              found.centers, &found.report));
    ASSERT_FINITE(found.centers, cells);
    return found;
}

static clustering euclidean(int kernels, const corregen_matrix *points, int32_t clusters)
{
    return run_kmeans(settings_for(kernels, ""), points, clusters, CORREGEN_EUCLIDEAN, NULL);
}

static void assert_two_pairs(const int32_t *cluster)
{
    ck_assert_int_eq(cluster[0], cluster[1]);
    ck_assert_int_eq(cluster[2], cluster[3]);
    ck_assert_int_ne(cluster[0], cluster[2]);
}

START_TEST(separate_classes_are_found)
{
    const samples *set = make_samples(1, 300);
    clustering found = euclidean(_i, set->views[0], SAMPLE_CLASSES);
    ck_assert_double_eq(accuracy_of(set, found.cluster), 1);
    ck_assert(found.report.converged);
    ck_assert_int_eq(found.report.clusters_found, SAMPLE_CLASSES);
}
END_TEST

START_TEST(cosine_ignores_length)
{
    const float points[] = {1, 0, 100, 0, 0, 1, 0, 100};
    clustering found =
        run_kmeans(settings_for(_i, ""), matrix_of(points, 4, 2), 2, CORREGEN_COSINE, NULL);
    assert_two_pairs(found.cluster);
    ck_assert_double_eq_tol(found.report.inertia, 0, 1e-6);
}
END_TEST

START_TEST(the_best_of_the_given_starts_wins)
{
    const float corners[] = {0, 0, 0, 1, 4, 0, 4, 1};
    const float poor_then_good[] = {2, 0, 2, 1, 0, 0, 4, 0};
    const float best_centers[] = {0, 0.5F, 4, 0.5F};
    const corregen_matrix *points = matrix_of(corners, 4, 2);
    corregen_settings *settings = settings_for(_i, "");
    clustering stuck =
        run_kmeans(settings, points, 2, CORREGEN_EUCLIDEAN, matrix_of(poor_then_good, 2, 2));
    ck_assert_double_eq_tol(stuck.report.inertia, 16, 1e-5);
    clustering best =
        run_kmeans(settings, points, 2, CORREGEN_EUCLIDEAN, matrix_of(poor_then_good, 4, 2));
    ck_assert_double_eq_tol(best.report.inertia, 1, 1e-5);
    ASSERT_CLOSE(best.centers, best_centers, 4, 1e-6);
}
END_TEST

START_TEST(running_out_of_rounds_is_reported)
{
    clustering found = run_kmeans(settings_for(_i, "kmeans_rounds=1"), random_matrix(500, 3, 1), 9,
                                  CORREGEN_EUCLIDEAN, NULL);
    ck_assert(!found.report.converged);
    ck_assert_int_eq(found.report.rounds, 1);
}
END_TEST

START_TEST(too_few_distinct_rows_are_reported)
{
    const float points[] = {1, 2, 1, 2, 5, 0, 5, 0, 1, 2, 5, 0};
    clustering found = euclidean(_i, matrix_of(points, 6, 2), 3);
    ck_assert_int_eq(found.report.clusters_found, 2);
    assert_two_pairs(found.cluster);
}
END_TEST

START_TEST(one_odd_row_among_copies_gets_its_own_cluster)
{
    float points[249][2];
    for (int i = 0; i < 249; i++) {
        points[i][0] = 0.3F;
        points[i][1] = i == 100 ? 0.9F : 0.7F;
    }
    clustering found = euclidean(_i, matrix_of(&points[0][0], 249, 2), 2);
    ck_assert_int_eq(found.report.clusters_found, 2);
    ck_assert_double_eq_tol(found.report.inertia, 0, 1e-10);
    for (int i = 0; i < 249; i++)
        ck_assert_int_eq(found.cluster[i] == found.cluster[100], i == 100);
}
END_TEST

START_TEST(as_many_clusters_as_rows_leaves_none_empty)
{
    clustering found = euclidean(_i, random_matrix(5, 3, 1), 5);
    unsigned used = 0;
    for (int i = 0; i < 5; i++)
        used |= 1U << found.cluster[i];
    ck_assert_uint_eq(used, 31);
    ck_assert_double_eq_tol(found.report.inertia, 0, 1e-10);
}
END_TEST

START_TEST(a_large_offset_does_not_hide_the_clusters)
{
    const float points[] = {100000, 100001, 100010, 100011};
    clustering found = euclidean(_i, matrix_of(points, 4, 1), 2);
    assert_two_pairs(found.cluster);
    ck_assert_float_eq(found.centers[found.cluster[0]], 100000.5F);
    ck_assert_double_eq_tol(found.report.inertia, 1, 1e-6);
}
END_TEST

START_TEST(the_layout_of_the_points_does_not_matter)
{
    const corregen_matrix *points = make_samples(1, 60)->views[0];
    ASSERT_SAME_BITS(euclidean(AUTO_KERNELS, stored_as(points, _i), 4).centers,
                     euclidean(AUTO_KERNELS, points, 4).centers, 4 * points->columns);
}
END_TEST

static corregen_status try_kmeans(const corregen_matrix *points, int32_t clusters,
                                  const corregen_matrix *starts)
{
    return corregen_kmeans(points, clusters, CORREGEN_EUCLIDEAN, starts, NULL, NULL, NULL, NULL,
                           NULL);
}

START_TEST(bad_problems_are_refused)
{
    const corregen_matrix *points = random_matrix(5, 2, 1);
    const float infinite[] = {0, 1, 2, INFINITY};
    ASSERT_OK(try_kmeans(points, 2, NULL));
    ASSERT_FAILS(try_kmeans(NULL, 2, NULL), CORREGEN_ERROR_ARGUMENT, "points");
    ASSERT_FAILS(try_kmeans(points, 0, NULL), CORREGEN_ERROR_ARGUMENT, "clusters");
    ASSERT_FAILS(try_kmeans(points, 6, NULL), CORREGEN_ERROR_DATA, "5 rows");
    ASSERT_FAILS(try_kmeans(points, 2, random_matrix(3, 2, 2)), CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(try_kmeans(matrix_of(infinite, 2, 2), 2, NULL), CORREGEN_ERROR_DATA, "row 1");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kmeans");
    TCase *runs = add_case(suite, "runs");
    add_kernel_test(runs, separate_classes_are_found);
    add_kernel_test(runs, cosine_ignores_length);
    add_kernel_test(runs, the_best_of_the_given_starts_wins);
    add_kernel_test(runs, running_out_of_rounds_is_reported);
    tcase_add_loop_test(runs, the_layout_of_the_points_does_not_matter, 0, LAYOUT_COUNT);

    TCase *edges = add_case(suite, "edges");
    add_kernel_test(edges, too_few_distinct_rows_are_reported);
    add_kernel_test(edges, one_odd_row_among_copies_gets_its_own_cluster);
    add_kernel_test(edges, as_many_clusters_as_rows_leaves_none_empty);
    add_kernel_test(edges, a_large_offset_does_not_hide_the_clusters);
    tcase_add_test(edges, bad_problems_are_refused);
    return suite;
}

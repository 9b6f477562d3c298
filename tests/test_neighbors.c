/* The neighbour search, against sorting every distance. */
#include "index/index.h"
#include "kernels/rows.h"
#include "support/owned.h"
#include "support/samples.h"
#include "support/settings.h"

#include <math.h>
#include <stdlib.h>

enum {
    POINTS = 333,
    QUERIES = 70,
    COLUMNS = 7
};

typedef struct answers {
    int64_t *neighbors;
    float *distances;
} answers;

static answers search(const corregen_matrix *points, const corregen_matrix *queries, int32_t count,
                      corregen_metric metric, const corregen_settings *settings)
{
    const int64_t cells = (queries ? queries : points)->rows * count;
    const answers found = {SCRATCH(int64_t, cells), zeros(cells)};
    ASSERT_OK(corregen_neighbors(points, queries, count, metric, settings, NULL, found.neighbors,
                                 found.distances));
    return found;
}

static double distance(const float *x, const float *y, corregen_metric metric)
{
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (int d = 0; d < COLUMNS; d++) {
        xx += (double)x[d] * x[d];
        xy += (double)x[d] * y[d];
        yy += (double)y[d] * y[d];
    }
    return metric == CORREGEN_COSINE ? 1 - xy / sqrt(xx * yy) : sqrt(xx - 2 * xy + yy);
}

static int rising(const void *first, const void *second)
{
    const float a = *(const float *)first;
    const float b = *(const float *)second;
    return (a > b) - (a < b);
}

static void assert_nearest(int kernels, corregen_metric metric, int32_t count)
{
    const float *points = random_floats((int64_t)POINTS * COLUMNS, 1);
    const float *queries = random_floats((int64_t)QUERIES * COLUMNS, 2);
    const answers found =
        search(matrix_of(points, POINTS, COLUMNS), matrix_of(queries, QUERIES, COLUMNS), count,
               metric, settings_for(kernels, "threads=2"));
    for (int64_t i = 0; i < QUERIES; i++) {
        float all[POINTS];
        float named[POINTS];
        for (int64_t j = 0; j < POINTS; j++)
            all[j] = (float)distance(queries + i * COLUMNS, points + j * COLUMNS, metric);
        for (int64_t k = 0; k < count; k++)
            named[k] = all[found.neighbors[i * count + k]];
        qsort(all, POINTS, sizeof *all, rising);
        ASSERT_CLOSE(named, all, count, 1e-5);
        ASSERT_CLOSE(found.distances + i * count, all, count, 1e-5);
    }
}

START_TEST(finds_the_nearest)
{
    const int32_t counts[] = {1, 15, 100, POINTS};
    for (int c = 0; c < COUNT_OF(counts); c++) {
        assert_nearest(_i, CORREGEN_EUCLIDEAN, counts[c]);
        assert_nearest(_i, CORREGEN_COSINE, counts[c]);
    }
}
END_TEST

START_TEST(a_row_is_not_its_own_neighbor_and_the_points_run_out)
{
    const float line[] = {1e6F, 1e6F + 3, 1e6F, 1e6F + 1};
    const answers found = search(matrix_of(line, 4, 1), NULL, 5, CORREGEN_EUCLIDEAN, NULL);
    const int64_t neighbors[] = {2, 3, 1, -1, -1, 3, 0, 2, -1, -1};
    const float distances[] = {0, 1, 3, INFINITY, INFINITY, 2, 3, 3, INFINITY, INFINITY};
    ASSERT_SAME_BITS(found.neighbors, neighbors, 10);
    ASSERT_SAME_BITS(found.distances, distances, 10);
}
END_TEST

START_TEST(doubles_far_from_the_origin_keep_their_differences)
{
    const double line[] = {1e8, 1e8 + 0.75, 1e8 + 0.25, 1e8 + 2};
    corregen_matrix points = corregen_matrix_of(NULL, 4, 1);
    points.type = CORREGEN_FLOAT64;
    points.values = line;
    const answers found = search(&points, NULL, 1, CORREGEN_EUCLIDEAN, NULL);
    ASSERT_SAME_BITS(found.neighbors, ((int64_t[]){2, 2, 0, 1}), 4);
    ASSERT_SAME_BITS(found.distances, ((float[]){0.25F, 0.5F, 0.25F, 1.25F}), 4);
}
END_TEST

START_TEST(equal_points_come_in_order)
{
    const corregen_matrix *same = matrix_of(zeros(POINTS), POINTS, 1);
    const int64_t neighbors[] = {1, 2, 3, 0, 2, 3};
    for (corregen_metric metric = CORREGEN_EUCLIDEAN; metric <= CORREGEN_COSINE; metric++)
        ASSERT_SAME_BITS(search(same, NULL, 3, metric, settings_for(_i, "")).neighbors, neighbors,
                         6);
}
END_TEST

START_TEST(storage_does_not_matter)
{
    const corregen_matrix *points = random_matrix(POINTS, COLUMNS, 3);
    const answers plain = search(points, NULL, 4, CORREGEN_EUCLIDEAN, NULL);
    const answers stored = search(stored_as(points, (layout)_i), NULL, 4, CORREGEN_EUCLIDEAN, NULL);
    ASSERT_SAME_BITS(stored.neighbors, plain.neighbors, (int64_t)4 * POINTS);
}
END_TEST

START_TEST(bad_input_is_named)
{
    const corregen_matrix *points = random_matrix(5, 2, 1);
    const corregen_metric metric = CORREGEN_EUCLIDEAN;
    ASSERT_FAILS(corregen_neighbors(points, NULL, 0, metric, NULL, NULL, NULL, NULL),
                 CORREGEN_ERROR_ARGUMENT, "count");
    ASSERT_FAILS(corregen_neighbors(points, NULL, INT32_MAX, metric, NULL, NULL, NULL, NULL),
                 CORREGEN_ERROR_LIMIT, "count");
    ASSERT_FAILS(corregen_neighbors(points, NULL, 1, (corregen_metric)2, NULL, NULL, NULL, NULL),
                 CORREGEN_ERROR_ARGUMENT, "metric");
    ASSERT_FAILS(
        corregen_neighbors(points, random_matrix(5, 3, 1), 1, metric, NULL, NULL, NULL, NULL),
        CORREGEN_ERROR_ARGUMENT, "the queries");
    const float huge[] = {0, 0, 1e30F, 0};
    ASSERT_FAILS(corregen_neighbors(matrix_of(huge, 2, 2), NULL, 1, metric, NULL, NULL, NULL, NULL),
                 CORREGEN_ERROR_NUMERIC, "row 1 of the points");
}
END_TEST

static void search_index(const cg_index *index, const cg_device *device, cg_points queries,
                         cg_neighbors neighbors)
{
    ASSERT_OK(cg_index_search(index, device, &queries, neighbors, &(cg_arena){0}));
}

START_TEST(only_tagged_candidates_count)
{
    float values[POINTS];
    uint16_t tags[POINTS];
    for (int j = 0; j < POINTS; j++) {
        values[j] = (float)j;
        tags[j] = j % 100 == 0 ? 3 : 1;
    }
    const cg_device device = {.kernels = cg_best_kernels(), .threads = 1};
    int32_t found[10];
    search_index(&(cg_index){{values, POINTS, 1}, .tags = tags, .required = 2}, &device,
                 (cg_points){(const float[]){1, -1}, 2, 1}, (cg_neighbors){5, found, NULL});
    const int32_t expected[] = {300, 200, 100, 0, -1, 0, 100, 200, 300, -1};
    ASSERT_SAME_BITS(found, expected, 10);
}
END_TEST

/* The models' search goes through its candidates in chunks; the hosts' takes them all at once. */
START_TEST(both_searches_agree_on_many_candidates)
{
    const int64_t count = 2500;
    const int32_t wanted[] = {1, 15, 40};
    const cg_device device = {.kernels = cg_best_kernels(), .threads = 2};
    float *points = random_floats(count * COLUMNS, 1);
    const corregen_matrix *raw = matrix_of(COPY_OF(points, count * COLUMNS), count, COLUMNS);
    cg_unit_rows(device.kernels, points, count, COLUMNS, points, NULL);
    const int64_t queries = CG_BLOCK_ROWS + 9;
    int32_t *found = SCRATCH(int32_t, queries * wanted[_i]);
    search_index(&(cg_index){.points = {points, count, COLUMNS}}, &device,
                 (cg_points){points, queries, COLUMNS}, (cg_neighbors){wanted[_i], found, NULL});
    const answers whole =
        search(raw, matrix_of(raw->values, queries, COLUMNS), wanted[_i], CORREGEN_COSINE, NULL);
    for (int64_t i = 0; i < queries * wanted[_i]; i++)
        ck_assert_int_eq(found[i], whole.neighbors[i]);
}
END_TEST

START_TEST(the_approximate_index_finds_nearly_all_that_the_exact_one_does)
{
    const int64_t count = 50000;
    const int64_t wanted = 5;
    const cg_device device = {.kernels = cg_best_kernels(), .threads = 2};
    const cg_points queries = {random_floats((int64_t)2500 * 12, 2), 2500, 12};
    const cg_neighbors exact = {wanted, SCRATCH(int32_t, queries.rows * wanted),
                                zeros(queries.rows * wanted)};
    const cg_neighbors near = {wanted, SCRATCH(int32_t, queries.rows * wanted),
                               zeros(queries.rows * wanted)};
    cg_arena arena = {0};
    cg_index index;
    ASSERT_OK(cg_index_by_distance(&index, device.kernels,
                                   (cg_points){random_floats(count * 12, 1), count, 12}, &arena));
    search_index(&index, &device, queries, exact);
    ASSERT_OK(cg_index_bound_search(&index, &device, &arena));
    ck_assert_ptr_nonnull(index.cells);
    search_index(&index, &device, queries, near);
    cg_arena_free(&arena);
    int64_t same = 0;
    for (int64_t i = 0; i < queries.rows * wanted; i++)
        same += near.found[i] == exact.found[i] && near.scores[i] == exact.scores[i];
    ck_assert_int_gt(same, queries.rows * wanted * 98 / 100);
}
END_TEST

START_TEST(no_points_are_no_neighbors)
{
    const answers found =
        search(matrix_of(zeros(1), 0, 2), random_matrix(1, 2, 1), 1, (corregen_metric)_i, NULL);
    ck_assert_int_eq(found.neighbors[0], -1);
}
END_TEST

START_TEST(an_approximate_search_reaches_its_recall)
{
    enum {
        MANY = 40000,
        ASKED = 4096,
        CHECKED = 300,
        COUNT = 5
    };
    const corregen_metric metric = _i == 0 ? CORREGEN_EUCLIDEAN : CORREGEN_COSINE;
    float *values = random_floats((int64_t)(MANY + ASKED) * COLUMNS, 1);
    for (int64_t i = 0; _i == 0 && i < (int64_t)(MANY + ASKED) * COLUMNS; i++)
        values[i] += 1000;
    const corregen_matrix *points = matrix_of(values + (int64_t)ASKED * COLUMNS, MANY, COLUMNS);
    const corregen_settings *settings = settings_for(AUTO_KERNELS, "threads=2");
    const answers exact =
        search(points, matrix_of(values, CHECKED, COLUMNS), COUNT, metric, settings);
    const answers found = {SCRATCH(int64_t, ASKED * COUNT), zeros((int64_t)ASKED * COUNT)};
    ASSERT_OK(corregen_neighbors_at_recall(points, matrix_of(values, ASKED, COLUMNS), COUNT, metric,
                                           0.9, settings, NULL, found.neighbors, found.distances));
    int hits = 0;
    for (int i = 0; i < CHECKED * COUNT; i++) {
        ck_assert_double_ge(found.distances[i], exact.distances[i] - 1e-4);
        hits += found.distances[i] <= exact.distances[i / COUNT * COUNT + COUNT - 1] + 1e-6;
    }
    ck_assert_int_ge(hits, CHECKED * COUNT * 9 / 10);
    ck_assert_int_lt(hits, (int64_t)CHECKED * COUNT);
    ASSERT_FAILS(
        corregen_neighbors_at_recall(points, NULL, COUNT, metric, 0, NULL, NULL, NULL, NULL),
        CORREGEN_ERROR_ARGUMENT, "recall");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("neighbors");
    TCase *all = add_case(suite, "search");
    add_kernel_test(all, finds_the_nearest);
    add_kernel_test(all, equal_points_come_in_order);
    tcase_add_test(all, a_row_is_not_its_own_neighbor_and_the_points_run_out);
    tcase_add_loop_test(all, storage_does_not_matter, 0, LAYOUT_COUNT);
    tcase_add_test(all, doubles_far_from_the_origin_keep_their_differences);
    tcase_add_test(all, bad_input_is_named);
    tcase_add_test(all, only_tagged_candidates_count);
    tcase_add_loop_test(all, both_searches_agree_on_many_candidates, 0, 3);
    tcase_add_test(all, the_approximate_index_finds_nearly_all_that_the_exact_one_does);
    tcase_add_loop_test(all, no_points_are_no_neighbors, 0, 2);
    tcase_add_loop_test(add_case(suite, "approximate"), an_approximate_search_reaches_its_recall, 0,
                        2);
    return suite;
}

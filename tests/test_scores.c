#include "support/owned.h"
#include "support/vectors.h"

#include <math.h>

static corregen_scores score(const int32_t *classes, const int32_t *clusters, int64_t rows)
{
    corregen_scores scores = CORREGEN_INIT(scores);
    ASSERT_OK(corregen_score_clusters(classes, clusters, rows, NULL, &scores));
    return scores;
}

/* `table` counts the rows of each of two classes in each of two clusters. */
static corregen_scores score_table(const int table[2][2])
{
    int64_t rows = table[0][0] + table[0][1] + table[1][0] + table[1][1];
    int32_t *classes = SCRATCH(int32_t, rows);
    int32_t *clusters = SCRATCH(int32_t, rows);
    int64_t row = 0;
    for (int cell = 0; cell < 4; cell++) {
        for (int i = 0; i < table[cell / 2][cell % 2]; i++, row++) {
            classes[row] = cell / 2;
            clusters[row] = cell % 2;
        }
    }
    return score(classes, clusters, rows);
}

START_TEST(scores_match_the_vectors)
{
    const vector *file = vectors_load("metrics");
    const vector *truth = vector_named(file, "truth");
    corregen_scores scores =
        score(vector_integers(truth), vector_integers(vector_named(file, "found")), truth->count);
    ck_assert_double_eq_tol(scores.accuracy, vector_scalar(file, "acc"), 1e-8);
    ck_assert_double_eq_tol(scores.nmi, vector_scalar(file, "nmi"), 1e-8);
    ck_assert_double_eq_tol(scores.ari, vector_scalar(file, "ari"), 1e-8);
    ck_assert_double_eq_tol(scores.fowlkes_mallows, vector_scalar(file, "fmi"), 1e-8);
}
END_TEST

START_TEST(pair_counts_do_not_overflow)
{
    corregen_scores scores = score_table((const int[2][2]){{75000, 25000}, {25000, 75000}});
    ck_assert_double_eq_tol(scores.ari, 0.24999625, 1e-8);
    ck_assert_double_eq_tol(scores.fowlkes_mallows, 0.62499625, 1e-8);
}
END_TEST

START_TEST(the_matching_is_the_best_and_not_the_greedy_one)
{
    ck_assert_double_eq_tol(score_table((const int[2][2]){{5, 4}, {4, 0}}).accuracy, 8.0 / 13,
                            1e-12);
}
END_TEST

START_TEST(constant_labelings_have_defined_scores)
{
    const int32_t constant[] = {4, 4, 4, 4};
    const int32_t varied[] = {0, 0, 1, 2};
    ck_assert_double_eq(score(constant, constant, 4).nmi, 1);
    ck_assert_double_eq(score(constant, constant, 4).ari, 1);
    ck_assert_double_eq(score(constant, varied, 4).nmi, 0);
    ck_assert_double_eq(score(varied, constant, 4).nmi, 0);
}
END_TEST

START_TEST(labels_are_names)
{
    const int32_t classes[] = {-5, -5, 7, 7, 1000000000, 1000000000};
    const int32_t clusters[] = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN, 0, 0};
    corregen_scores scores = score(classes, clusters, 6);
    ck_assert_double_eq(scores.accuracy, 1);
    ck_assert_double_eq_tol(scores.nmi, 1, 1e-12);
    ck_assert_double_eq_tol(scores.ari, 1, 1e-12);
}
END_TEST

START_TEST(the_matching_is_rectangular)
{
    const int32_t two[] = {0, 0, 0, 1, 1, 1};
    const int32_t four[] = {3, 3, 2, 1, 0, 0};
    ck_assert_double_eq_tol(score(two, four, 6).accuracy, 4.0 / 6, 1e-12);
    ck_assert_double_eq_tol(score(four, two, 6).accuracy, 4.0 / 6, 1e-12);
}
END_TEST

START_TEST(cmr_follows_the_class_sizes)
{
    const int32_t classes[] = {0, 0, 1, 1, 1, 1};
    const int32_t clusters[] = {0, 1, 2, 3, 4, 5};
    ck_assert_double_eq_tol(score(classes, clusters, 6).cmr, 1 - (1.0 / 2 + 1.0 / 4) / 2, 1e-12);
}
END_TEST

START_TEST(car_counts_partners_of_the_same_class)
{
    const int32_t classes[] = {0, 1, 2, 0};
    const int32_t partner_classes[] = {1, 0, 0, 2};
    const int64_t partners[][2] = {{-1, 2}, {-1, 0}, {-1, 1}, {-1, -1}};
    double car;
    ASSERT_OK(corregen_score_partners(classes, partner_classes, &partners[0][1], 2, 4, &car));
    ck_assert_double_eq_tol(car, 2.0 / 3, 1e-12);
}
END_TEST

START_TEST(auc_halves_ties_and_leaves_out_nan)
{
    const float values[][2] = {{9, 0.1F}, {9, 0.4F}, {9, 0.4F}, {9, NAN}, {9, 0.8F}};
    const uint8_t positive[] = {0, 0, 1, 0, 1};
    double auc;
    ASSERT_OK(corregen_score_auc(&values[0][1], 2, positive, 5, NULL, &auc));
    ck_assert_double_eq_tol(auc, 3.5 / 4, 1e-12);
    ASSERT_OK(corregen_score_auc(&values[0][1], 2, positive, 2, NULL, &auc));
    ck_assert_double_nan(auc);
}
END_TEST

START_TEST(bad_labelings_are_refused)
{
    const int32_t rows = CORREGEN_MAX_CLUSTERS + 1;
    int32_t *distinct = SCRATCH(int32_t, rows);
    for (int32_t i = 0; i < rows; i++)
        distinct[i] = i;
    corregen_scores scores = CORREGEN_INIT(scores);
    ASSERT_FAILS(corregen_score_clusters(distinct, distinct, rows, NULL, &scores),
                 CORREGEN_ERROR_LIMIT, "4096");
    ASSERT_FAILS(corregen_score_clusters(NULL, distinct, 3, NULL, &scores), CORREGEN_ERROR_ARGUMENT,
                 "classes");
    ASSERT_FAILS(corregen_score_clusters(distinct, distinct, 0, NULL, &scores),
                 CORREGEN_ERROR_ARGUMENT, "rows");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("scores");
    TCase *all = add_case(suite, "all");
    tcase_add_test(all, scores_match_the_vectors);
    tcase_add_test(all, pair_counts_do_not_overflow);
    tcase_add_test(all, the_matching_is_the_best_and_not_the_greedy_one);
    tcase_add_test(all, constant_labelings_have_defined_scores);
    tcase_add_test(all, labels_are_names);
    tcase_add_test(all, the_matching_is_rectangular);
    tcase_add_test(all, cmr_follows_the_class_sizes);
    tcase_add_test(all, car_counts_partners_of_the_same_class);
    tcase_add_test(all, auc_halves_ties_and_leaves_out_nan);
    tcase_add_test(all, bad_labelings_are_refused);
    return suite;
}

#include "support/owned.h"
#include "support/samples.h"
#include "support/settings.h"
#include "support/vectors.h"

#include <math.h>

DEFINE_RELEASE(gmm)

typedef struct mixture {
    corregen_gmm *gmm;
    corregen_gmm_report report;
} mixture;

static corregen_gmm *gmm_for(const corregen_settings *settings, int32_t components,
                             const corregen_matrix *points)
{
    corregen_gmm *gmm;
    ASSERT_OK(corregen_gmm_create(settings, components, points->rows, points->columns, NULL, &gmm));
    return own(gmm, release_gmm);
}

static mixture fit_points(const corregen_settings *settings, int32_t components,
                          const corregen_matrix *points)
{
    mixture fitted = {gmm_for(settings, components, points), CORREGEN_INIT(fitted.report)};
    ASSERT_OK(corregen_gmm_fit(fitted.gmm, points, NULL, NULL, &fitted.report));
    ASSERT_FINITE(fitted.report.weights, components);
    ASSERT_FINITE(fitted.report.means, components * points->columns);
    ASSERT_FINITE(fitted.report.variances, components * points->columns);
    ck_assert_double_finite(fitted.report.mean_log_likelihood);
    return fitted;
}

static mixture fit_file(const vector *file, int kernels)
{
    const corregen_matrix *points = &vector_named(file, "x")->matrix;
    const float ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    corregen_settings *settings =
        settings_for(kernels, "gmm_rounds=10 gmm_tolerance=0 marginal_momentum=0.75");
    mixture fitted = {gmm_for(settings, 3, points), CORREGEN_INIT(fitted.report)};
    ASSERT_OK(corregen_gmm_fit(fitted.gmm, points, &vector_named(file, "start_means")->matrix,
                               matrix_of(ones, 3, 4), &fitted.report));
    return fitted;
}

START_TEST(parameters_match_the_vectors)
{
    const vector *file = vectors_load("gmm");
    corregen_gmm_report report = fit_file(file, _i).report;
    ck_assert_int_eq(report.rounds, 10);
    ASSERT_MATCHES(report.weights, vector_named(file, "weights"), 1e-4);
    ASSERT_MATCHES(report.means, vector_named(file, "means"), 1e-4);
    ASSERT_MATCHES(report.variances, vector_named(file, "variances"), 1e-4);
    ck_assert_double_eq_tol(report.mean_log_likelihood, vector_scalar(file, "mean_log_likelihood"),
                            1e-4);
}
END_TEST

START_TEST(components_and_sample_weights_match_the_vectors)
{
    const vector *file = vectors_load("gmm");
    int32_t component[60];
    float weights[60];
    ASSERT_OK(corregen_gmm_predict(fit_file(file, _i).gmm, &vector_named(file, "x")->matrix,
                                   component, weights));
    ASSERT_SAME_BITS(component, vector_integers(vector_named(file, "component")), 60);
    ASSERT_MATCHES(weights, vector_named(file, "marginal"), 1e-4);
}
END_TEST

START_TEST(a_weight_does_not_depend_on_the_rows_predicted_with_it)
{
    const vector *file = vectors_load("gmm");
    const corregen_matrix *first_rows = matrix_of(vector_named(file, "x")->values, 2, 4);
    float weights[2];
    ASSERT_OK(corregen_gmm_predict(fit_file(file, _i).gmm, first_rows, NULL, weights));
    ASSERT_CLOSE(weights, vector_named(file, "marginal")->values, 2, 1e-4);
}
END_TEST

START_TEST(stored_weights_start_at_the_mean_and_move_by_momentum)
{
    const vector *file = vectors_load("gmm");
    const corregen_matrix *points = &vector_named(file, "x")->matrix;
    const float *fresh = vector_named(file, "marginal")->values;
    double mean = sum_of(fresh, 60) / 60;
    corregen_gmm *gmm = fit_file(file, _i).gmm;
    float stored[60];
    ASSERT_OK(corregen_gmm_update_weights(gmm, points, 1, stored));
    for (int i = 0; i < 60; i++)
        ck_assert_double_eq_tol(stored[i], mean, 1e-5);
    ASSERT_OK(corregen_gmm_update_weights(gmm, points, 0, stored));
    for (int i = 0; i < 60; i++)
        ck_assert_double_eq_tol(stored[i], 0.75 * mean + 0.25 * fresh[i], 1e-5);
}
END_TEST

START_TEST(its_own_start_finds_separate_classes)
{
    const samples *set = make_samples(1, 90);
    mixture fitted = fit_points(settings_for(_i, ""), SAMPLE_CLASSES, set->views[0]);
    int32_t component[90];
    ASSERT_OK(corregen_gmm_predict(fitted.gmm, set->views[0], component, NULL));
    ck_assert(fitted.report.converged);
    ck_assert_double_eq(accuracy_of(set, component), 1);
}
END_TEST

START_TEST(distant_rows_keep_their_small_variance)
{
    const float points[] = {9999, 0};
    const float expected[] = {0.1F, 0.1F};
    mixture fitted =
        fit_points(settings_for(_i, "gmm_added_variance=0.1"), 2, matrix_of(points, 2, 1));
    ASSERT_CLOSE(fitted.report.variances, expected, 2, 1e-6);
}
END_TEST

START_TEST(a_lone_outlier_gets_finite_parameters)
{
    float *points = random_floats(30, 1);
    for (int i = 0; i < 29; i++)
        points[i] = 1 + 0.01F * points[i];
    points[29] = -0.4F;
    const float *means = fit_points(settings_for(_i, ""), 2, matrix_of(points, 30, 1)).report.means;
    ck_assert_float_eq_tol(fminf(means[0], means[1]), -0.4F, 1e-4);
    ck_assert_float_eq_tol(fmaxf(means[0], means[1]), 1, 0.01);
}
END_TEST

START_TEST(identical_rows_get_finite_parameters)
{
    mixture fitted = fit_points(settings_for(_i, ""), 3, matrix_of(zeros(20), 10, 2));
    ck_assert_double_eq_tol(sum_of(fitted.report.weights, 3), 1, 1e-6);
}
END_TEST

START_TEST(the_layout_of_the_points_does_not_matter)
{
    const corregen_matrix *points = make_samples(1, 30)->views[0];
    ASSERT_SAME_BITS(fit_points(NULL, 3, stored_as(points, _i)).report.means,
                     fit_points(NULL, 3, points).report.means, 3 * points->columns);
}
END_TEST

START_TEST(misuse_is_refused)
{
    const corregen_matrix *points = random_matrix(6, 2, 1);
    const float with_nan[] = {0, 1, 2, NAN, 4, 5};
    corregen_gmm *gmm = gmm_for(NULL, 3, points);
    int32_t component[6];
    ASSERT_FAILS(corregen_gmm_predict(gmm, points, component, NULL), CORREGEN_ERROR_STATE, "fit");
    ASSERT_FAILS(corregen_gmm_fit(gmm, random_matrix(7, 2, 1), NULL, NULL, NULL),
                 CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(corregen_gmm_fit(gmm, random_matrix(6, 3, 1), NULL, NULL, NULL),
                 CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(corregen_gmm_fit(gmm, points, random_matrix(2, 2, 1), NULL, NULL),
                 CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(corregen_gmm_fit(gmm, random_matrix(2, 2, 1), NULL, NULL, NULL),
                 CORREGEN_ERROR_DATA, "");
    ASSERT_FAILS(corregen_gmm_fit(gmm, matrix_of(with_nan, 3, 2), NULL, NULL, NULL),
                 CORREGEN_ERROR_DATA, "row 1");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("gmm");
    TCase *fits = add_case(suite, "fits");
    add_kernel_test(fits, parameters_match_the_vectors);
    add_kernel_test(fits, components_and_sample_weights_match_the_vectors);
    add_kernel_test(fits, a_weight_does_not_depend_on_the_rows_predicted_with_it);
    add_kernel_test(fits, stored_weights_start_at_the_mean_and_move_by_momentum);
    add_kernel_test(fits, its_own_start_finds_separate_classes);
    tcase_add_loop_test(fits, the_layout_of_the_points_does_not_matter, 0, LAYOUT_COUNT);

    TCase *edges = add_case(suite, "edges");
    add_kernel_test(edges, distant_rows_keep_their_small_variance);
    add_kernel_test(edges, a_lone_outlier_gets_finite_parameters);
    add_kernel_test(edges, identical_rows_get_finite_parameters);
    tcase_add_test(edges, misuse_is_refused);
    return suite;
}

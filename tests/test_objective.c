#include "support/owned.h"
#include "support/reference.h"
#include "support/samples.h"
#include "support/settings.h"
#include "support/vectors.h"

#include <math.h>

DEFINE_RELEASE(objective)

enum {
    ROWS = 21,
    CELLS = ROWS * ROWS,
    DIMENSIONS = 5
};

typedef struct problem {
    corregen_objective *objective;
    float *query_values;
    const corregen_matrix *queries;
    const corregen_matrix *keys;
    float *q;
} problem;

static corregen_objective *objective_for(const corregen_settings *settings, int64_t dimensions)
{
    corregen_objective *objective;
    ASSERT_OK(corregen_objective_create(settings, ROWS, dimensions, NULL, &objective));
    return own(objective, release_objective);
}

static problem make_problem(const corregen_settings *settings, int64_t query_count)
{
    float *queries = random_floats(query_count * DIMENSIONS, 1);
    return (problem){objective_for(settings, DIMENSIONS), queries,
                     matrix_of(queries, query_count, DIMENSIONS),
                     random_matrix(ROWS, DIMENSIONS, 2), zeros(query_count * ROWS)};
}

static embeddings pairs_of(const problem *task)
{
    return (embeddings){task->query_values, task->keys->values, ROWS, DIMENSIONS};
}

static void infer(problem *task, corregen_relation relation, const float *query_weights,
                  const float *key_weights)
{
    ASSERT_OK(corregen_objective_posterior(task->objective, relation, task->queries, task->keys,
                                           query_weights, key_weights, task->q));
}

static double loss_and_gradient(const problem *task, float *gradient)
{
    corregen_matrix q = corregen_matrix_of(task->q, task->queries->rows, ROWS);
    double loss;
    ASSERT_OK(
        corregen_objective_loss(task->objective, task->queries, task->keys, &q, &loss, gradient));
    return loss;
}

static double loss_of(void *task)
{
    return loss_and_gradient(task, NULL);
}

START_TEST(loss_and_gradient_match_the_vectors)
{
    const vector *file = vectors_load("loss");
    const vector *query = vector_named(file, "query");
    corregen_settings *settings = settings_for(_i, "");
    ASSERT_OK(
        corregen_settings_set_number(settings, "temperature", vector_scalar(file, "temperature")));
    double loss;
    float *gradient = zeros(query->count);
    ASSERT_OK(corregen_objective_loss(objective_for(settings, query->matrix.columns),
                                      &query->matrix, &vector_named(file, "key")->matrix,
                                      &vector_named(file, "posterior")->matrix, &loss, gradient));
    ck_assert_double_eq_tol(loss, vector_scalar(file, "loss"), 1e-6);
    ASSERT_MATCHES(gradient, vector_named(file, "query_gradient"), 1e-6);
}
END_TEST

static void assert_loss_gradient(const corregen_settings *settings, int64_t query_count)
{
    problem task = make_problem(settings, query_count);
    infer(&task, CORREGEN_ACROSS_VIEWS, NULL, NULL);
    float *gradient = zeros(query_count * DIMENSIONS);
    loss_and_gradient(&task, gradient);
    assert_gradient("queries", task.query_values, gradient, query_count * DIMENSIONS, loss_of,
                    &task);
}

START_TEST(gradients_agree_with_finite_differences)
{
    assert_loss_gradient(settings_for(_i, "softmax=matrix"), ROWS);
    assert_loss_gradient(settings_for(_i, "softmax=matrix temperature=0.1"), 8);
    assert_loss_gradient(settings_for(_i, "softmax=row"), ROWS);
    assert_loss_gradient(settings_for(_i, "softmax=row temperature=0.1"), 8);
}
END_TEST

START_TEST(the_identity_with_the_row_softmax_is_info_nce)
{
    problem task = make_problem(settings_for(_i, "posterior=identity softmax=row"), ROWS);
    infer(&task, CORREGEN_ACROSS_VIEWS, NULL, NULL);
    ASSERT_CLOSE(task.q, identity_matrix(ROWS), CELLS, 0);
    ck_assert_double_eq_tol(ROWS * loss_of(&task), reference_info_nce(pairs_of(&task), 0.5), 1e-5);
}
END_TEST

START_TEST(divide_walks_five_steps_among_the_keys)
{
    problem task = make_problem(settings_for(_i, "posterior=divide softmax=row"), ROWS);
    const float *expected = reference_divide(pairs_of(&task));
    infer(&task, CORREGEN_ACROSS_VIEWS, NULL, NULL);
    ASSERT_CLOSE(task.q, expected, CELLS, 1e-5);
    ck_assert_double_eq_tol(loss_of(&task), reference_row_loss(pairs_of(&task), expected, 0.5),
                            1e-6);
}
END_TEST

/* Masses that sum to 1, of which the fourth is 0. */
static float *uneven_mass(uint64_t seed)
{
    float *mass = random_floats(ROWS, seed);
    for (int i = 0; i < ROWS; i++)
        mass[i] = i == 3 ? 0 : mass[i] + 1.5F;
    float total = (float)sum_of(mass, ROWS);
    for (int i = 0; i < ROWS; i++)
        mass[i] /= total;
    return mass;
}

static float *scaled(const float *mass, float factor)
{
    float *weights = zeros(ROWS);
    for (int i = 0; i < ROWS; i++)
        weights[i] = factor * mass[i];
    return weights;
}

/* P_ij / a_i, from the solver that its own vectors test. */
static float *plan_per_mass(const problem *task, const char *assignments, const float *query_mass,
                            const float *key_mass)
{
    corregen_transport *transport;
    float *plan = zeros(CELLS);
    ASSERT_OK(corregen_transport_create(settings_for(AUTO_KERNELS, assignments), ROWS, ROWS, NULL,
                                        &transport));
    ASSERT_OK(corregen_transport_solve(
        transport, matrix_of(reference_cost(pairs_of(task)), ROWS, ROWS),
        matrix_of(query_mass, 1, ROWS), matrix_of(key_mass, 1, ROWS), plan, NULL, NULL));
    corregen_transport_free(transport);
    for (int i = 0; i < CELLS; i++)
        plan[i] = query_mass[i / ROWS] > 0 ? plan[i] / query_mass[i / ROWS] : 0;
    return plan;
}

START_TEST(across_views_q_is_the_plan_with_virtual_samples)
{
    problem task = make_problem(settings_for(_i, "rho=0.25"), ROWS);
    const float *query_mass = uneven_mass(3);
    const float *key_mass = uneven_mass(4);
    float *expected = plan_per_mass(&task, "rho=0.25", query_mass, key_mass);
    for (int i = 0; i < CELLS; i++)
        expected[i] /= 0.75F;
    infer(&task, CORREGEN_ACROSS_VIEWS, scaled(query_mass, 1000), scaled(key_mass, 0.01F));
    ASSERT_CLOSE(task.q, expected, CELLS, 1e-4);
}
END_TEST

START_TEST(within_a_view_q_blends_the_identity_with_a_balanced_plan)
{
    problem task = make_problem(settings_for(_i, "beta=0.25"), ROWS);
    const float *mass = uneven_mass(3);
    const float *identity = identity_matrix(ROWS);
    float *expected = plan_per_mass(&task, "rho=0", mass, mass);
    for (int i = 0; i < CELLS; i++)
        expected[i] = 0.75F * identity[i] + 0.25F * expected[i];
    infer(&task, CORREGEN_WITHIN_VIEW, mass, mass);
    ASSERT_CLOSE(task.q, expected, CELLS, 1e-4);
}
END_TEST

START_TEST(a_zero_query_and_a_low_temperature_stay_finite)
{
    problem task = make_problem(settings_for(_i, "temperature=0.01"), ROWS);
    memset(task.query_values, 0, DIMENSIONS * sizeof(float));
    float gradient[ROWS * DIMENSIONS];
    infer(&task, CORREGEN_ACROSS_VIEWS, NULL, NULL);
    ck_assert_double_finite(loss_and_gradient(&task, gradient));
    ASSERT_FINITE(gradient, COUNT_OF(gradient));
}
END_TEST

static corregen_status try_posterior(const corregen_matrix *queries, const float *weights)
{
    problem task = make_problem(NULL, ROWS);
    return corregen_objective_posterior(task.objective, CORREGEN_ACROSS_VIEWS, queries, task.keys,
                                        weights, NULL, task.q);
}

START_TEST(bad_problems_are_refused)
{
    const corregen_matrix *queries = random_matrix(2, DIMENSIONS, 1);
    const float with_nan[2 * DIMENSIONS] = {[DIMENSIONS + 2] = NAN};
    const float negative[] = {2, -1};
    ASSERT_FAILS(try_posterior(random_matrix(ROWS + 1, DIMENSIONS, 1), NULL),
                 CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(try_posterior(random_matrix(2, DIMENSIONS + 1, 1), NULL), CORREGEN_ERROR_ARGUMENT,
                 "");
    ASSERT_FAILS(try_posterior(matrix_of(with_nan, 2, DIMENSIONS), NULL), CORREGEN_ERROR_DATA,
                 "row 1");
    ASSERT_FAILS(try_posterior(queries, negative), CORREGEN_ERROR_DATA, "");

    double loss;
    ASSERT_FAILS(corregen_objective_loss(objective_for(NULL, DIMENSIONS), queries, queries,
                                         random_matrix(2, 3, 1), &loss, NULL),
                 CORREGEN_ERROR_ARGUMENT, "");
}
END_TEST

START_TEST(pair_share_mixes_the_given_pairs_in)
{
    problem plain = make_problem(settings_for(AUTO_KERNELS, ""), ROWS);
    problem mixed = make_problem(settings_for(AUTO_KERNELS, "pair_share=0.25"), ROWS);
    infer(&plain, CORREGEN_ACROSS_VIEWS, NULL, NULL);
    infer(&mixed, CORREGEN_ACROSS_VIEWS, NULL, NULL);
    for (int cell = 0; cell < CELLS; cell++)
        plain.q[cell] = 0.75F * plain.q[cell] + (cell % (ROWS + 1) == 0 ? 0.25F : 0);
    ASSERT_CLOSE(mixed.q, plain.q, CELLS, 1e-6);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("objective");
    TCase *all = add_case(suite, "all");
    add_kernel_test(all, loss_and_gradient_match_the_vectors);
    add_kernel_test(all, gradients_agree_with_finite_differences);
    add_kernel_test(all, the_identity_with_the_row_softmax_is_info_nce);
    add_kernel_test(all, divide_walks_five_steps_among_the_keys);
    add_kernel_test(all, across_views_q_is_the_plan_with_virtual_samples);
    add_kernel_test(all, within_a_view_q_blends_the_identity_with_a_balanced_plan);
    add_kernel_test(all, a_zero_query_and_a_low_temperature_stay_finite);
    tcase_add_test(all, bad_problems_are_refused);
    tcase_add_test(add_case(suite, "pair_share"), pair_share_mixes_the_given_pairs_in);
    return suite;
}

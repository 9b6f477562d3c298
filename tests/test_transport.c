#include "support/owned.h"
#include "support/samples.h"
#include "support/settings.h"
#include "support/vectors.h"

#include <math.h>

DEFINE_RELEASE(transport)

#define TO_TOLERANCE "sinkhorn_tolerance=1e-6 sinkhorn_rounds=20000 "

typedef struct solution {
    float *plan;
    float *virtual_share;
    corregen_transport_report report;
} solution;

static const char *const vector_files[] = {"transport_balanced", "transport_virtual",
                                           "transport_rectangular"};

static corregen_transport *solver_for(const corregen_settings *settings, int64_t rows,
                                      int64_t columns)
{
    corregen_transport *transport;
    ASSERT_OK(corregen_transport_create(settings, rows, columns, NULL, &transport));
    return own(transport, release_transport);
}

static solution solve_with(corregen_transport *transport, const corregen_matrix *cost,
                           const corregen_matrix *row_mass, const corregen_matrix *column_mass)
{
    int64_t cells = cost->rows * cost->columns;
    solution solved = {zeros(cells), zeros(cost->rows), CORREGEN_INIT(solved.report)};
    ASSERT_OK(corregen_transport_solve(transport, cost, row_mass, column_mass, solved.plan,
                                       solved.virtual_share, &solved.report));
    ASSERT_FINITE(solved.plan, cells);
    ASSERT_FINITE(solved.virtual_share, cost->rows);
    return solved;
}

static solution solve(const corregen_settings *settings, const corregen_matrix *cost,
                      const corregen_matrix *row_mass, const corregen_matrix *column_mass)
{
    return solve_with(solver_for(settings, cost->rows, cost->columns), cost, row_mass, column_mass);
}

static solution solve_file(const vector *file, corregen_settings *settings)
{
    ASSERT_OK(corregen_settings_set_number(settings, "sinkhorn_reg", vector_scalar(file, "reg")));
    ASSERT_OK(corregen_settings_set_number(settings, "rho", vector_scalar(file, "rho")));
    return solve(settings, &vector_named(file, "cost")->matrix, &vector_named(file, "a")->matrix,
                 &vector_named(file, "b")->matrix);
}

/* Uniform in `low` to `low` + 2. */
static corregen_matrix *random_cost(int64_t rows, int64_t columns, float low)
{
    float *cost = random_floats(rows * columns, 1);
    for (int64_t i = 0; i < rows * columns; i++)
        cost[i] += low + 1;
    return matrix_of(cost, rows, columns);
}

START_TEST(fifty_rounds_match_the_vectors)
{
    for (int f = 0; f < COUNT_OF(vector_files); f++) {
        const vector *file = vectors_load(vector_files[f]);
        solution solved = solve_file(file, settings_for(_i, "sinkhorn_rounds=50"));
        ASSERT_MATCHES(solved.plan, vector_named(file, "plan_50"), 1e-5);
        ck_assert_int_eq(solved.report.rounds, 50);
    }
}
END_TEST

START_TEST(converged_plans_match_the_vectors)
{
    for (int f = 0; f < COUNT_OF(vector_files); f++) {
        const vector *file = vectors_load(vector_files[f]);
        solution solved = solve_file(file, settings_for(_i, TO_TOLERANCE));
        ASSERT_MATCHES(solved.plan, vector_named(file, "plan_converged"), 1e-5);
        ck_assert(solved.report.converged);
        ck_assert_double_le(solved.report.marginal_error, 1e-6);
        ck_assert_double_eq_tol(solved.report.mass, 1 - vector_scalar(file, "rho"), 1e-5);
    }
}
END_TEST

START_TEST(virtual_share_is_the_mass_that_a_row_keeps_from_real_samples)
{
    const vector *file = vectors_load("transport_rectangular");
    const vector *plan = vector_named(file, "plan_converged");
    const float *mass = vector_named(file, "a")->values;
    solution solved = solve_file(file, settings_for(_i, TO_TOLERANCE));
    for (int64_t i = 0; i < plan->matrix.rows; i++) {
        double sent = sum_of(plan->values + i * plan->matrix.columns, plan->matrix.columns);
        ck_assert_double_eq_tol(solved.virtual_share[i], 1 - sent / mass[i], 1e-4);
    }
}
END_TEST

START_TEST(a_large_constant_in_the_costs_changes_nothing)
{
    const float cost[] = {100, 100.1F, 100.1F, 100};
    const float expected[] = {0.365529F, 0.134471F, 0.134471F, 0.365529F};
    solution solved =
        solve(settings_for(_i, "sinkhorn_reg=0.1 rho=0"), matrix_of(cost, 2, 2), NULL, NULL);
    ASSERT_CLOSE(solved.plan, expected, 4, 1e-5);
}
END_TEST

START_TEST(large_costs_with_nearly_all_mass_virtual_give_a_finite_plan)
{
    solution solved = solve(settings_for(_i, TO_TOLERANCE "sinkhorn_reg=0.1 rho=0.99"),
                            random_cost(6, 8, 99), NULL, NULL);
    ck_assert(solved.report.converged);
    ck_assert_double_eq_tol(sum_of(solved.plan, 48), 0.01, 1e-5);
}
END_TEST

START_TEST(a_row_without_mass_is_exactly_zero)
{
    const float cost[] = {0, 0.1F, 0.3F, 0.2F, 0.1F, 0};
    const float mass[] = {0.5F, 0, 0.5F};
    const float expected[] = {0.365529F, 0.134471F, 0, 0, 0.134471F, 0.365529F};
    solution solved = solve(settings_for(_i, "sinkhorn_reg=0.1 rho=0"), matrix_of(cost, 3, 2),
                            matrix_of(mass, 1, 3), NULL);
    ASSERT_CLOSE(solved.plan, expected, 6, 1e-6);
    ASSERT_CLOSE(solved.plan + 2, expected + 2, 2, 0);
}
END_TEST

START_TEST(sums_that_differ_only_by_rounding_are_equal)
{
    const float single[] = {0.2F, 0.2F, 0.2F, 0.2F, 0.2F};
    const double precise[] = {0.2, 0.2, 0.2, 0.2, 0.2};
    corregen_matrix column_mass = corregen_matrix_of(NULL, 5, 1);
    column_mass.type = CORREGEN_FLOAT64;
    column_mass.values = precise;
    solution solved = solve(settings_for(_i, TO_TOLERANCE "sinkhorn_reg=0.5 rho=0"),
                            random_cost(5, 5, 0), matrix_of(single, 1, 5), &column_mass);
    ck_assert(solved.report.converged);
    ck_assert_double_eq_tol(sum_of(solved.plan, 25), 1, 1e-6);
}
END_TEST

START_TEST(sums_that_really_differ_are_refused_naming_both)
{
    const float row_mass[] = {0.5F, 0.75F};
    const float column_mass[] = {0.5F, 0.25F};
    corregen_status status = corregen_transport_solve(
        solver_for(NULL, 2, 2), random_cost(2, 2, 0), matrix_of(row_mass, 1, 2),
        matrix_of(column_mass, 1, 2), NULL, NULL, NULL);
    ASSERT_FAILS(status, CORREGEN_ERROR_DATA, "1.25");
    ASSERT_FAILS(status, CORREGEN_ERROR_DATA, "0.75");
}
END_TEST

static corregen_matrix *distances_between_images(int64_t count)
{
    const int64_t pixels = 784;
    const float *first = random_floats(count * pixels, 1);
    const float *second = random_floats(count * pixels, 2);
    float *cost = zeros(count * count);
    for (int64_t i = 0; i < count * count; i++)
        for (int64_t p = 0; p < pixels; p++)
            cost[i] +=
                powf(128 * (first[i / count * pixels + p] - second[i % count * pixels + p]), 2);
    return matrix_of(cost, count, count);
}

START_TEST(a_hopeless_regularisation_stays_finite_and_is_reported)
{
    const char *hopeless = "sinkhorn_reg=1e-4 rho=0 sinkhorn_tolerance=1e-6 sinkhorn_rounds=100";
    solution solved = solve(settings_for(_i, hopeless), distances_between_images(20), NULL, NULL);
    ck_assert(!solved.report.converged);
    ck_assert_int_eq(solved.report.rounds, 100);
    ck_assert_double_finite(solved.report.marginal_error);
    ck_assert_double_gt(solved.report.marginal_error, 1e-6);
}
END_TEST

START_TEST(a_tolerance_met_in_the_last_round_counts)
{
    const corregen_matrix *cost = random_cost(9, 7, 0);
    corregen_settings *settings =
        settings_for(_i, "sinkhorn_reg=0.1 sinkhorn_tolerance=1e-4 sinkhorn_rounds=20000");
    int32_t needed = solve(settings, cost, NULL, NULL).report.rounds;
    ASSERT_OK(corregen_settings_set_number(settings, "sinkhorn_rounds", needed));
    ck_assert(solve(settings, cost, NULL, NULL).report.converged);
    ASSERT_OK(corregen_settings_set_number(settings, "sinkhorn_rounds", needed - 1));
    ck_assert(!solve(settings, cost, NULL, NULL).report.converged);
}
END_TEST

START_TEST(extreme_shapes_are_solved)
{
    solution single = solve(settings_for(_i, "rho=0"), random_cost(1, 1, 3), NULL, NULL);
    ck_assert_float_eq_tol(single.plan[0], 1, 1e-6);
    solution wide = solve(settings_for(_i, "rho=0.5 sinkhorn_tolerance=1e-5 sinkhorn_rounds=5000"),
                          random_cost(5, 1000, 0), NULL, NULL);
    ck_assert_double_eq_tol(sum_of(wide.plan, 5000), 0.5, 1e-4);
}
END_TEST

START_TEST(a_solver_keeps_nothing_from_a_larger_problem)
{
    corregen_settings *settings = settings_for(_i, "");
    corregen_transport *roomy = solver_for(settings, 40, 50);
    solve_with(roomy, random_cost(40, 50, 0), NULL, NULL);
    const corregen_matrix *cost = random_cost(7, 5, 0);
    ASSERT_SAME_BITS(solve_with(roomy, cost, NULL, NULL).plan,
                     solve(settings, cost, NULL, NULL).plan, 35);
}
END_TEST

START_TEST(the_layout_of_the_cost_does_not_matter)
{
    corregen_transport *transport = solver_for(NULL, 7, 5);
    const corregen_matrix *cost = random_cost(7, 5, 0);
    ASSERT_CLOSE(solve_with(transport, stored_as(cost, _i), NULL, NULL).plan,
                 solve_with(transport, cost, NULL, NULL).plan, 35, 1e-6);
}
END_TEST

static corregen_status try_solving(const corregen_matrix *cost, const corregen_matrix *row_mass)
{
    return corregen_transport_solve(solver_for(NULL, 2, 2), cost, row_mass, NULL, NULL, NULL, NULL);
}

START_TEST(bad_problems_are_refused)
{
    const corregen_matrix *cost = random_cost(2, 2, 0);
    const float with_nan[] = {0, 1, NAN, 0};
    const float negative[] = {1.5F, -0.5F};
    const float too_long[] = {0.5F, 0.25F, 0.25F};
    ASSERT_OK(try_solving(cost, NULL));
    ASSERT_FAILS(try_solving(NULL, NULL), CORREGEN_ERROR_ARGUMENT, "cost");
    ASSERT_FAILS(try_solving(random_cost(3, 2, 0), NULL), CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(try_solving(matrix_of(with_nan, 2, 2), NULL), CORREGEN_ERROR_DATA, "row 1");
    ASSERT_FAILS(try_solving(cost, matrix_of(negative, 1, 2)), CORREGEN_ERROR_DATA, "");
    ASSERT_FAILS(try_solving(cost, matrix_of(too_long, 1, 3)), CORREGEN_ERROR_ARGUMENT, "");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("transport");
    TCase *plans = add_case(suite, "plans");
    add_kernel_test(plans, fifty_rounds_match_the_vectors);
    add_kernel_test(plans, converged_plans_match_the_vectors);
    add_kernel_test(plans, virtual_share_is_the_mass_that_a_row_keeps_from_real_samples);
    add_kernel_test(plans, a_solver_keeps_nothing_from_a_larger_problem);
    tcase_add_loop_test(plans, the_layout_of_the_cost_does_not_matter, 0, LAYOUT_COUNT);

    TCase *edges = add_case(suite, "edges");
    add_kernel_test(edges, a_large_constant_in_the_costs_changes_nothing);
    add_kernel_test(edges, large_costs_with_nearly_all_mass_virtual_give_a_finite_plan);
    add_kernel_test(edges, a_row_without_mass_is_exactly_zero);
    add_kernel_test(edges, sums_that_differ_only_by_rounding_are_equal);
    add_kernel_test(edges, a_hopeless_regularisation_stays_finite_and_is_reported);
    add_kernel_test(edges, a_tolerance_met_in_the_last_round_counts);
    add_kernel_test(edges, extreme_shapes_are_solved);
    tcase_add_test(edges, sums_that_really_differ_are_refused_naming_both);
    tcase_add_test(edges, bad_problems_are_refused);
    return suite;
}

/* Laws that hold for any input, on shapes, settings and numbers drawn from each test's seed. */
#include "faults.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <math.h>

DEFINE_RELEASE(transport)
DEFINE_RELEASE(objective)
DEFINE_RELEASE(gmm)

enum {
    SEEDS = 12
};

static uint64_t next_seed;

static void seed_draws(int seed)
{
    next_seed = 1000 * (uint64_t)seed;
}

static double draw_real(double least, double most)
{
    return least + (most - least) * (*random_floats(1, next_seed++) + 1) / 2;
}

static int64_t draw(int64_t least, int64_t most)
{
    return (int64_t)draw_real((double)least, (double)most + 1);
}

static corregen_matrix *draw_matrix(int64_t rows, int64_t columns)
{
    return random_matrix(rows, columns, next_seed++);
}

/* Uneven, with sum 1. */
static float *draw_mass(int64_t count)
{
    float *mass = zeros(count);
    for (int64_t i = 0; i < count; i++)
        mass[i] = (float)draw_real(0.1, 1);
    const float sum = (float)sum_of(mass, count);
    for (int64_t i = 0; i < count; i++)
        mass[i] /= sum;
    return mass;
}

static int64_t *draw_order(int64_t count)
{
    int64_t *order = row_range(0, count);
    for (int64_t i = count - 1; i > 0; i--) {
        const int64_t other = draw(0, i);
        const int64_t moved = order[other];
        order[other] = order[i];
        order[i] = moved;
    }
    return order;
}

/* Row i is row order[i] of `values`, whose cells are floats or int32_t. */
static void *permuted(const void *values, const int64_t *order, int64_t rows, int64_t columns)
{
    float *moved = zeros(rows * columns);
    for (int64_t i = 0; i < rows; i++)
        memcpy(moved + i * columns, (const float *)values + order[i] * columns,
               columns * sizeof *moved);
    return moved;
}

static corregen_matrix *permuted_matrix(const corregen_matrix *matrix, const int64_t *order)
{
    return matrix_of(permuted(matrix->values, order, matrix->rows, matrix->columns), matrix->rows,
                     matrix->columns);
}

static corregen_settings *with_number(corregen_settings *settings, const char *key, double value)
{
    ASSERT_OK(corregen_settings_set_number(settings, key, value));
    return settings;
}

typedef struct solution {
    float *plan;
    float *virtual_share;
    corregen_transport_report report;
} solution;

static solution solve(const corregen_settings *settings, const corregen_matrix *cost,
                      const float *row_mass, const float *column_mass)
{
    corregen_transport *transport;
    ASSERT_OK(corregen_transport_create(settings, cost->rows, cost->columns, NULL, &transport));
    solution s = {zeros(cost->rows * cost->columns), zeros(cost->rows), CORREGEN_INIT(s.report)};
    ASSERT_OK(corregen_transport_solve(
        own(transport, release_transport), cost, matrix_of(row_mass, cost->rows, 1),
        matrix_of(column_mass, cost->columns, 1), s.plan, s.virtual_share, &s.report));
    return s;
}

START_TEST(a_converged_plan_meets_its_marginals_and_has_real_mass_one_minus_rho)
{
    seed_draws(_i);
    const int64_t rows = draw(1, 70);
    const int64_t columns = draw(1, 70);
    const double rho = _i % 3 == 0 ? 0 : draw_real(0.05, 0.8);
    corregen_settings *settings =
        settings_for(AUTO_KERNELS, "sinkhorn_rounds=100000 sinkhorn_tolerance=1e-5");
    with_number(with_number(settings, "rho", rho), "sinkhorn_reg", draw_real(0.03, 0.1));
    const float *row_mass = draw_mass(rows);
    const float *column_mass = draw_mass(columns);
    const solution s = solve(settings, draw_matrix(rows, columns), row_mass, column_mass);
    ck_assert(s.report.converged);
    ck_assert_double_eq_tol(sum_of(s.plan, rows * columns), 1 - rho, 1e-4);
    ck_assert_double_eq_tol(s.report.mass, 1 - rho, 1e-4);
    for (int64_t i = 0; i < rows; i++)
        ck_assert_double_eq_tol(sum_of(s.plan + i * columns, columns),
                                row_mass[i] * (1 - s.virtual_share[i]), 2e-5);
    /* With the total above, this makes each column exact where rho is 0. */
    for (int64_t j = 0; j < columns; j++) {
        double received = 0;
        for (int64_t i = 0; i < rows; i++)
            received += s.plan[i * columns + j];
        ck_assert_double_le(received, column_mass[j] + 2e-5);
    }
}
END_TEST

START_TEST(permuting_rows_permutes_the_plan)
{
    seed_draws(_i);
    const corregen_matrix *cost = draw_matrix(draw(2, 70), 1 + 5 * _i);
    const float *row_mass = draw_mass(cost->rows);
    const float *column_mass = draw_mass(cost->columns);
    const int64_t *order = draw_order(cost->rows);
    const corregen_settings *settings =
        with_number(settings_for(AUTO_KERNELS, ""), "rho", 0.2 * (_i % 3));
    const solution plain = solve(settings, cost, row_mass, column_mass);
    const solution moved = solve(settings, permuted_matrix(cost, order),
                                 permuted(row_mass, order, cost->rows, 1), column_mass);
    ASSERT_CLOSE(moved.plan, permuted(plain.plan, order, cost->rows, cost->columns),
                 cost->rows * cost->columns, 1e-6);
    ASSERT_CLOSE(moved.virtual_share, permuted(plain.virtual_share, order, cost->rows, 1),
                 cost->rows, 1e-4);
}
END_TEST

static float *gradient_of(corregen_objective *objective, corregen_relation relation,
                          const corregen_matrix *queries, const corregen_matrix *keys, double *loss)
{
    float *q = zeros(queries->rows * keys->rows);
    float *gradient = zeros(queries->rows * queries->columns);
    ASSERT_OK(corregen_objective_posterior(objective, relation, queries, keys, NULL, NULL, q));
    ASSERT_OK(corregen_objective_loss(objective, queries, keys,
                                      matrix_of(q, queries->rows, keys->rows), loss, gradient));
    return gradient;
}

START_TEST(permuting_pairs_permutes_the_gradient_and_keeps_the_loss)
{
    static const char *const methods[] = {"", "posterior=identity softmax=row",
                                          "posterior=divide softmax=row"};
    seed_draws(_i);
    const int64_t rows = draw(2, 70);
    const int64_t columns = draw(2, 20);
    const corregen_matrix *queries = draw_matrix(rows, columns);
    const corregen_matrix *keys = draw_matrix(rows, columns);
    const int64_t *order = draw_order(rows);
    corregen_objective *objective;
    ASSERT_OK(corregen_objective_create(settings_for(AUTO_KERNELS, methods[_i % 3]), rows, columns,
                                        NULL, &objective));
    own(objective, release_objective);
    double loss = 0;
    double moved_loss = 0;
    const float *plain = gradient_of(objective, _i % 2, queries, keys, &loss);
    const float *moved = gradient_of(objective, _i % 2, permuted_matrix(queries, order),
                                     permuted_matrix(keys, order), &moved_loss);
    const double scale = largest_difference(plain, zeros(rows * columns), rows * columns);
    ck_assert_double_eq_tol(moved_loss, loss, 1e-5 * loss);
    ASSERT_CLOSE(moved, permuted(plain, order, rows, columns), rows * columns, 1e-4 * scale);
}
END_TEST

/* Overlapping clumps, so that EM and k-means have work to do. The first rows make a start. */
static corregen_matrix *draw_points(int64_t clumps)
{
    const int64_t rows = draw(150, 300);
    const int64_t columns = draw(1, 20);
    float *values = random_floats(rows * columns, next_seed++);
    const float *centers = random_floats(clumps * columns, next_seed++);
    for (int64_t i = 0; i < rows * columns; i++)
        values[i] += centers[i % (clumps * columns)];
    return matrix_of(values, rows, columns);
}

static corregen_gmm *fit_gmm(const corregen_matrix *points, const corregen_matrix *start,
                             int rounds, corregen_gmm_report *report)
{
    corregen_settings *settings = with_number(
        settings_for(AUTO_KERNELS, "gmm_added_variance=0 gmm_tolerance=0"), "gmm_rounds", rounds);
    float *ones = zeros(start->rows * start->columns);
    for (int64_t i = 0; i < start->rows * start->columns; i++)
        ones[i] = 1;
    corregen_gmm *gmm;
    ASSERT_OK(
        corregen_gmm_create(settings, start->rows, points->rows, points->columns, NULL, &gmm));
    ASSERT_OK(corregen_gmm_fit(own(gmm, release_gmm), points, start,
                               matrix_of(ones, start->rows, start->columns), report));
    return gmm;
}

START_TEST(the_likelihood_never_falls_when_nothing_is_added_to_the_variances)
{
    seed_draws(_i);
    const corregen_matrix *points = draw_points(2 + _i % 4);
    const corregen_matrix *start = matrix_of(points->values, 2 + _i % 3, points->columns);
    corregen_gmm_report report = CORREGEN_INIT(report);
    fit_gmm(points, start, 1, &report);
    const double first = report.mean_log_likelihood;
    for (int rounds = 2; rounds <= 15; rounds++) {
        const double before = report.mean_log_likelihood;
        fit_gmm(points, start, rounds, &report);
        ck_assert_double_ge(report.mean_log_likelihood, before - 1e-5);
    }
    ck_assert_double_gt(report.mean_log_likelihood, first);
}
END_TEST

START_TEST(permuting_rows_permutes_the_gmms_result)
{
    seed_draws(_i);
    const corregen_matrix *points = draw_points(2 + _i % 4);
    const corregen_matrix *start = matrix_of(points->values, 2 + _i % 3, points->columns);
    const int64_t rows = points->rows;
    const int64_t *order = draw_order(rows);
    const corregen_matrix *inputs[] = {points, permuted_matrix(points, order)};
    int32_t *components[] = {SCRATCH(int32_t, rows), SCRATCH(int32_t, rows)};
    float *weights[] = {zeros(rows), zeros(rows)};
    for (int i = 0; i < 2; i++)
        ASSERT_OK(corregen_gmm_predict(fit_gmm(inputs[i], start, 5, NULL), inputs[i], components[i],
                                       weights[i]));
    ASSERT_SAME_BITS(components[1], permuted(components[0], order, rows, 1), rows);
    ASSERT_CLOSE(weights[1], permuted(weights[0], order, rows, 1), rows, 1e-5);
}
END_TEST

START_TEST(permuting_rows_permutes_the_clusters_of_kmeans)
{
    seed_draws(_i);
    const corregen_matrix *points = draw_points(2 + _i % 4);
    const corregen_matrix *start = matrix_of(points->values, 2 + _i % 5, points->columns);
    const int64_t rows = points->rows;
    const int64_t cells = start->rows * start->columns;
    const int64_t *order = draw_order(rows);
    const corregen_matrix *inputs[] = {points, permuted_matrix(points, order)};
    int32_t *clusters[] = {SCRATCH(int32_t, rows), SCRATCH(int32_t, rows)};
    float *centers[] = {zeros(cells), zeros(cells)};
    const corregen_metric metric =
        points->columns > 1 && _i % 2 ? CORREGEN_COSINE : CORREGEN_EUCLIDEAN;
    for (int i = 0; i < 2; i++)
        ASSERT_OK(corregen_kmeans(inputs[i], start->rows, metric, start, smallest_settings(""),
                                  NULL, clusters[i], centers[i], NULL));
    ASSERT_SAME_BITS(clusters[1], permuted(clusters[0], order, rows, 1), rows);
    ASSERT_CLOSE(centers[1], centers[0], cells, 1e-5);
}
END_TEST

static const corregen_model *draw_model(int seed, const samples *set)
{
    static const char *const variants[] = {"clustering=paper components=0 preprocess=root",
                                           "clustering=graph",
                                           "clustering=graph components=0 clusters=0"};
    corregen_settings *settings = with_number(smallest_settings(variants[seed % 3]), "seed", seed);
    with_number(settings, "embedding", (double)draw(2, 20));
    return fit(set, with_number(settings, "reference_rows", (double)draw(20, 60)))->model;
}

static samples *draw_samples(int seed)
{
    samples *set = make_samples(2 + seed % 2, draw(20, 220));
    make_absent(set, (int32_t)draw(0, 1), 7);
    return set;
}

START_TEST(permuting_rows_permutes_the_prediction)
{
    seed_draws(_i);
    const samples *set = draw_samples(_i);
    const corregen_model *model = draw_model(_i, set);
    const int64_t rows = set->rows;
    const int64_t *order = draw_order(rows);
    const outcome *plain = predict(model, set);
    const outcome *moved = predict(model, select_samples(set, order, rows));
    ASSERT_SAME_BITS(moved->results.cluster, permuted(plain->results.cluster, order, rows, 1),
                     rows);
    ASSERT_CLOSE(moved->embedding,
                 permuted(plain->embedding, order, rows, plain->embedding_columns),
                 rows * plain->embedding_columns, 1e-5);
}
END_TEST

START_TEST(saving_and_loading_changes_no_prediction)
{
    seed_draws(_i);
    const samples *set = draw_samples(_i);
    const corregen_model *model = draw_model(_i, set);
    tape *file = saved_model(model);
    corregen_model *loaded;
    ASSERT_OK(corregen_model_load(rewound(file), NULL, NULL, &loaded));
    own_model(loaded);
    assert_same_outcome(predict(loaded, set), predict(model, set));
    assert_same_tape(saved_model(loaded), file);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("properties");
    TCase *all = add_case(suite, "all");
    const TTest *const tests[] = {
        a_converged_plan_meets_its_marginals_and_has_real_mass_one_minus_rho,
        permuting_rows_permutes_the_plan,
        permuting_pairs_permutes_the_gradient_and_keeps_the_loss,
        the_likelihood_never_falls_when_nothing_is_added_to_the_variances,
        permuting_rows_permutes_the_gmms_result,
        permuting_rows_permutes_the_clusters_of_kmeans,
        permuting_rows_permutes_the_prediction,
        saving_and_loading_changes_no_prediction};
    for (int i = 0; i < COUNT_OF(tests); i++)
        tcase_add_loop_test(all, tests[i], 0, SEEDS);
    return suite;
}

/* The kernels of arrays, transport and clustering, against plain loops in double. */
#include "kernels/fixture.h"
#include "kernels/subspace.h"
#include "support/owned.h"

#include <math.h>

#define ROUNDING 1e-5

static int64_t run_of(int64_t size)
{
    return size < CG_RUN ? size : CG_RUN - size % 4;
}

START_TEST(reductions)
{
    const trial t = begin_trial(_i);
    const float *x = guarded_floats(t.size, -2, -1); /* so that a padding of 0 would be the peak */
    const float *y = guarded_floats(t.size, 0, 1);
    double sum = 0;
    double dot = 0;
    double distance = 0;
    float largest = x[0];
    for (int64_t i = 0; i < t.size; i++) {
        sum += x[i];
        dot += (double)x[i] * y[i];
        distance += pow(x[i] - y[i], 2);
        largest = fmaxf(largest, x[i]);
    }
    ASSERT_NEAR(t.kernels->sum(x, t.size), sum, ROUNDING);
    ASSERT_NEAR(t.kernels->dot(x, y, t.size), dot, ROUNDING);
    ASSERT_NEAR(t.kernels->squared_distance(x, y, t.size), distance, ROUNDING);
    ASSERT_NEAR(t.kernels->maximum(x, t.size), largest, 0);
}
END_TEST

START_TEST(searches)
{
    const trial t = begin_trial(_i);
    float *x = guarded_floats(t.size, 0, 1);
    uint64_t below = 0;
    for (int64_t i = 0; i < run_of(t.size); i++)
        below |= (uint64_t)(x[i] < 0.5F) << i;
    ck_assert_uint_eq(t.kernels->bits_below(x, run_of(t.size), 0.5F), below);

    x[0] = 1;
    ck_assert_int_eq(t.kernels->first_above(x, t.size, 1), t.size);
    for (int64_t i = t.size - 1; i >= 0; i--) {
        x[i] = 2;
        ck_assert_int_eq(t.kernels->first_above(x, t.size, 1), i);
    }
}
END_TEST

START_TEST(arithmetic)
{
    const trial t = begin_trial(_i);
    const float *x = guarded_floats(t.size, -1, 1);
    const float *y = guarded_floats(t.size, -1, 1);
    float *scaled = GUARDED(float, t.size);
    float *combined = GUARDED(float, t.size);
    float *multiplied = guarded_copy(x, t.size);
    double *sums = guarded_doubles(t.size);
    const double *sums_before = COPY_OF(sums, t.size);
    t.kernels->scale(scaled, x, 3, t.size);
    t.kernels->combine(combined, 2, x, -5, y, t.size);
    t.kernels->multiply(multiplied, y, 7, t.size);
    t.kernels->accumulate(sums, x, 0.1, t.size);
    for (int64_t i = 0; i < t.size; i++) {
        ASSERT_NEAR(scaled[i], 3.0 * x[i], ROUNDING);
        ASSERT_NEAR(combined[i], 2.0 * x[i] - 5.0 * y[i], ROUNDING);
        ASSERT_NEAR(multiplied[i], 7.0 * x[i] * y[i], ROUNDING);
        ASSERT_NEAR(sums[i], sums_before[i] + 0.1 * x[i], 1e-15);
    }
}
END_TEST

START_TEST(exponentials)
{
    const trial t = begin_trial(_i);
    const float *x = guarded_floats(t.size, -40, 40);
    float *out = GUARDED(float, t.size);
    const float total = t.kernels->exp(out, x, 1, 2, t.size);
    double sum = 0;
    for (int64_t i = 0; i < t.size; i++) {
        const double power = exp((double)((x[i] - 1) * 2));
        ASSERT_NEAR(out[i] / power, 1, 4e-7);
        sum += power;
    }
    ASSERT_NEAR(total / sum, 1, ROUNDING);

    ASSERT_NEAR(t.kernels->exp(out, x, 1000, 1, t.size), 0, 0);
    t.kernels->exp(out, x, -1000, 1, t.size);
    ASSERT_NEAR(out[t.size - 1], exp(88), ROUNDING);
}
END_TEST

static void check_sweep(const cg_kernels *kernels, const cg_sweep *s, int64_t begin, int64_t end)
{
    float *column_sums = GUARDED(float, s->columns);
    double *expected = SCRATCH(double, s->columns);
    kernels->sinkhorn_sweep(s, begin, end, column_sums);
    for (int64_t i = begin; i < end; i++) {
        const float *row = s->kernel + i * s->columns;
        double sum = (double)s->virtual_kernel[i] * s->virtual_v;
        for (int64_t j = 0; j < s->columns; j++)
            sum += (double)row[j] * s->v[j];
        ASSERT_NEAR(s->row_sums[i], sum, ROUNDING);
        for (int64_t j = 0; j < s->columns; j++)
            expected[j] += row[j] * (s->row_mass[i] / sum);
    }
    for (int64_t j = 0; j < s->columns; j++)
        ASSERT_NEAR(column_sums[j], expected[j], ROUNDING);
    for (int64_t i = 0; i < begin; i++)
        ck_assert(isnan(s->row_sums[i]));
}

START_TEST(sinkhorn_sweep)
{
    const trial t = begin_trial(_i);
    const int64_t rows = t.other_size;
    float *mass = guarded_floats(rows, 0, (double)t.size);
    if (rows > 1)
        mass[rows / 2] = 0;
    cg_sweep sweep = {.kernel = guarded_floats(rows * t.size, 0, 1),
                      .columns = t.size,
                      .v = guarded_floats(t.size, 0, 1),
                      .row_mass = mass,
                      .virtual_kernel = guarded_floats(rows, 0, 1),
                      .virtual_v = 0.3F};
    for (int upwards = 0; upwards < 2; upwards++) {
        sweep.upwards = upwards;
        sweep.row_sums = GUARDED(float, rows);
        check_sweep(t.kernels, &sweep, rows / 3, rows);
        check_sweep(t.kernels, &sweep, 0, rows);
    }
}
END_TEST

START_TEST(sinkhorn_divide)
{
    const trial t = begin_trial(_i);
    float *mass = guarded_floats(t.size, 0.1, 1);
    float *sums = guarded_floats(t.size, 0.1, 1);
    float *out = GUARDED(float, t.size);
    for (int64_t i = 1; i < t.size; i += 5)
        mass[i] = sums[i] = 0;
    const float smallest = t.kernels->sinkhorn_divide(out, mass, sums, t.size);
    float expected = INFINITY;
    for (int64_t i = 0; i < t.size; i++) {
        ASSERT_NEAR(out[i], mass[i] > 0 ? mass[i] / sums[i] : 0, 0);
        expected = mass[i] > 0 ? fminf(expected, sums[i]) : expected;
    }
    ASSERT_NEAR(smallest, expected, 0);
}
END_TEST

/* Every other row of a table, backwards. */
static cg_picked_rows pick_rows(int64_t count, int64_t columns)
{
    int32_t *picks = GUARDED(int32_t, count);
    for (int64_t i = 0; i < count; i++)
        picks[i] = (int32_t)(2 * (count - 1 - i));
    return (cg_picked_rows){guarded_floats((2 * count - 1) * columns, -1, 1), columns, picks,
                            count};
}

static double picked(const cg_picked_rows *rows, int64_t i, int64_t d)
{
    return rows->values[rows->picks[i] * rows->columns + d];
}

START_TEST(panel_distances)
{
    const trial t = begin_trial(_i);
    const int64_t stride = CG_PANEL + 3;
    const cg_picked_rows rows = pick_rows(t.other_size, t.size);
    const float *panel = guarded_floats(t.size * CG_PANEL, -1, 1);
    const float *precisions = guarded_floats(t.size * CG_PANEL, 0, 2);
    float *plain = GUARDED(float, (rows.count - 1) * stride + CG_PANEL);
    float *weighted = GUARDED(float, (rows.count - 1) * stride + CG_PANEL);
    t.kernels->panel_distances(&rows, panel, NULL, plain, stride);
    t.kernels->panel_distances(&rows, panel, precisions, weighted, stride);
    for (int64_t i = 0; i < rows.count; i++) {
        for (int64_t c = 0; c < CG_PANEL; c++) {
            double distance = 0;
            double weighted_distance = 0;
            for (int64_t d = 0; d < t.size; d++) {
                const double gap = picked(&rows, i, d) - panel[d * CG_PANEL + c];
                distance += gap * gap;
                weighted_distance += gap * gap * precisions[d * CG_PANEL + c];
            }
            ASSERT_NEAR(plain[i * stride + c], distance, ROUNDING);
            ASSERT_NEAR(weighted[i * stride + c], weighted_distance, ROUNDING);
        }
    }
}
END_TEST

START_TEST(loosen_bounds)
{
    const trial t = begin_trial(_i);
    const int64_t rows = run_of(t.other_size);
    const float *before = guarded_floats(rows * t.size, 2, 3);
    const float *drift = guarded_floats(t.size, 0, 1);
    float *lower = guarded_copy(before, rows * t.size);
    float *upper = GUARDED(float, rows);
    uint64_t expected = 0;
    for (int64_t i = 0; i < rows; i++) {
        upper[i] = INFINITY;
        for (int64_t c = 0; c < t.size; c++)
            upper[i] = fminf(upper[i], before[i * t.size + c] - drift[c]);
        if (i % 3 == 0) {
            upper[i] = nextafterf(upper[i], INFINITY);
            expected |= (uint64_t)1 << i;
        }
    }
    ck_assert_uint_eq(t.kernels->loosen_bounds(lower, rows, t.size, drift, upper), expected);
    for (int64_t i = 0; i < rows * t.size; i++)
        ASSERT_NEAR(lower[i], before[i] - drift[i % t.size], 0);
}
END_TEST

START_TEST(mixture_shares)
{
    const trial t = begin_trial(_i);
    const int64_t rows = run_of(t.other_size);
    const cg_mixture_run run = {.rows = rows,
                                .components = t.size,
                                .log_priors = guarded_floats(t.size, -3, 3),
                                .distances = guarded_floats(rows * (t.size + 2) - 2, 200, 220),
                                .stride = t.size + 2,
                                .shares = GUARDED(float, (t.size - 1) * CG_RUN + rows)};
    const double log_likelihood = t.kernels->mixture_shares(&run);
    double *densities = SCRATCH(double, t.size);
    double expected = 0;
    for (int64_t i = 0; i < rows; i++) {
        double sum = 0;
        for (int64_t c = 0; c < t.size; c++) {
            densities[c] = exp(run.log_priors[c] - run.distances[i * run.stride + c] / 2.0);
            sum += densities[c];
        }
        for (int64_t c = 0; c < t.size; c++)
            ASSERT_NEAR(run.shares[c * CG_RUN + i], densities[c] / sum, ROUNDING);
        expected += log(sum);
    }
    ASSERT_NEAR(log_likelihood, expected, 1e-7);
}
END_TEST

START_TEST(weighted_moments)
{
    const trial t = begin_trial(_i);
    const cg_picked_rows rows = pick_rows(t.other_size, t.size);
    const float *weights = guarded_floats(rows.count, 0, 1);
    const float *center = guarded_floats(t.size, -1, 1);
    double *first = guarded_doubles(t.size);
    double *second = guarded_doubles(t.size);
    double *expected_first = COPY_OF(first, t.size);
    double *expected_second = COPY_OF(second, t.size);
    t.kernels->weighted_moments(&rows, weights, center, first, second);
    for (int64_t d = 0; d < t.size; d++) {
        for (int64_t i = 0; i < rows.count; i++) {
            const double gap = picked(&rows, i, d) - center[d];
            expected_first[d] += weights[i] * gap;
            expected_second[d] += weights[i] * gap * gap;
        }
        ASSERT_NEAR(first[d], expected_first[d], ROUNDING);
        ASSERT_NEAR(second[d], expected_second[d], ROUNDING);
    }
}
END_TEST

START_TEST(sparse_products)
{
    const trial t = begin_trial(_i);
    int32_t columns[] = {0, 2, 3};
    const cg_entries row = {columns, guarded_doubles(COUNT_OF(columns)), COUNT_OF(columns)};
    double *table = guarded_doubles(4 * t.size);
    double *x = guarded_doubles(t.size);
    double *expected_table = COPY_OF(table, 4 * t.size);
    double *expected_x = COPY_OF(x, t.size);
    t.kernels->sparse_project(&row, table, t.size, x);
    t.kernels->sparse_scatter(&row, x, t.size, table);
    for (int64_t j = 0; j < t.size; j++) {
        for (int64_t i = 0; i < row.count; i++)
            expected_x[j] += row.values[i] * expected_table[columns[i] * t.size + j];
        for (int64_t i = 0; i < row.count; i++)
            expected_table[columns[i] * t.size + j] += row.values[i] * expected_x[j];
        ASSERT_NEAR(x[j], expected_x[j], 1e-14);
    }
    for (int64_t i = 0; i < 4 * t.size; i++)
        ASSERT_NEAR(table[i], expected_table[i], 1e-14);
}
END_TEST

enum {
    OPERATOR_SIZE = 40,
    SUBSPACE_WIDTH = 9
};

static const int ranks[] = {0, 1, 5, SUBSPACE_WIDTH};

/* diag(rank, ..., 2, 1, 0, ..., 0) */
static corregen_status apply_diagonal(void *rank, const double *basis, int64_t width, double *image)
{
    for (int64_t i = 0; i < *(int *)rank; i++)
        for (int64_t j = 0; j < width; j++)
            image[i * width + j] = (double)(*(int *)rank - i) * basis[i * width + j];
    return CORREGEN_OK;
}

START_TEST(subspace_is_zero_past_the_rank)
{
    int rank = ranks[_i];
    const cg_device device = {.kernels = cg_best_kernels(), .threads = 1};
    cg_arena arena = {0};
    cg_subspace s;
    cg_subspace_allocate(&s, OPERATOR_SIZE, SUBSPACE_WIDTH, &arena);
    ck_assert_int_eq(cg_subspace_solve(&device, &s, apply_diagonal, &rank, 2,
                                       cg_random_stream(1, CG_RANDOM_PCA, 0)),
                     CORREGEN_OK);
    for (int j = 0; j < SUBSPACE_WIDTH; j++) {
        ASSERT_NEAR(s.values[j], fmax(0, rank - j), 1e-12);
        for (int i = 0; i < OPERATOR_SIZE; i++)
            ASSERT_NEAR(fabs(s.vectors[i * SUBSPACE_WIDTH + j]), i == j && j < rank, 1e-12);
    }
    cg_arena_free(&arena);
}
END_TEST

START_TEST(center_row)
{
    const trial t = begin_trial(_i);
    float *x = guarded_floats(t.size, 1, 2);
    float *out = GUARDED(float, t.size);
    const cg_centering centering = {guarded_doubles(t.size), guarded_doubles(t.size), 3, 2};
    x[0] = 0;
    ck_assert_int_eq(t.kernels->center_row(&centering, x, t.size, out), t.size - 1);
    for (int64_t i = 0; i < t.size; i++)
        ASSERT_NEAR(out[i], fmin(2, fmax(-2, (x[i] - centering.mean[i]) * centering.scale[i] * 3)),
                    ROUNDING);
    x[t.size - 1] = _i % 2 ? NAN : INFINITY;
    ck_assert_int_eq(t.kernels->center_row(&centering, x, t.size, out), -1);
}
END_TEST

START_TEST(mix_rows)
{
    const trial t = begin_trial(_i);
    const float *x = guarded_floats(3 * t.size, -1, 1);
    float *out = GUARDED(float, t.size);
    t.kernels->mix_rows(&(cg_picked_rows){x, t.size, (int32_t[]){2, 0}, 2}, (float[]){3, -5}, out);
    for (int64_t i = 0; i < t.size; i++)
        ASSERT_NEAR(out[i], 3.0 * x[2 * t.size + i] - 5.0 * x[i], ROUNDING);
}
END_TEST

static double mapped(const cg_whitening *w, int map, int64_t j, int64_t lane, const float *x)
{
    const float *weights = w->weights + cg_whitening_place(w, map, j) + lane;
    double sum = weights[w->variates * w->lanes];
    for (int64_t k = 0; k < (map == 0 || w->v_is_triangular ? j + 1 : w->variates); k++)
        sum += (double)weights[k * w->lanes] * x[k];
    return sum;
}

START_TEST(densities)
{
    enum {
        ROWS = 11,
        VARIATES = 5
    };
    const trial t = begin_trial(_i);
    const int64_t lanes = run_of(t.size);
    const int64_t width = (VARIATES + 1) * lanes;
    const cg_whitening w = {VARIATES, lanes, t.size % 2,
                            guarded_floats(width * 2 * VARIATES, -1, 1)};
    const float *x = guarded_floats((int64_t)ROWS * VARIATES, -1, 1);
    const float *scales = guarded_floats(lanes, 1, 2);
    float *out = GUARDED(float, ROWS *width);
    t.kernels->whiten_rows(&w, x, ROWS, out, width);
    for (int64_t row = 0; row < ROWS; row++) {
        double least = INFINITY;
        for (int64_t lane = 0; lane < lanes; lane++) {
            double square = 7;
            for (int64_t j = 0; j < VARIATES; j++)
                square +=
                    pow(mapped(&w, 0, j, lane, x + row * VARIATES), 2) +
                    pow(mapped(&w, 1, j, lane, x + row * VARIATES) - mapped(&w, 1, j, lane, x), 2);
            least = fmin(least, scales[lane] * square);
        }
        ASSERT_NEAR(t.kernels->least_distance(out + row * width, out, VARIATES, lanes, 7, scales),
                    least, ROUNDING);
    }
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {reductions,     searches,         arithmetic,      exponentials,
                            sinkhorn_sweep, sinkhorn_divide,  panel_distances, loosen_bounds,
                            mixture_shares, weighted_moments, sparse_products, center_row,
                            mix_rows,       densities};
    Suite *suite = suite_create("kernels");
    for (int i = 0; i < COUNT_OF(tests); i++)
        add_trials(suite, tests[i]);
    tcase_add_loop_test(add_case(suite, "subspace"), subspace_is_zero_past_the_rank, 0,
                        COUNT_OF(ranks));
    return suite;
}

/* The kernels of the networks, against plain loops in double. */
#include "kernels/fixture.h"
#include "kernels/products.h"
#include "support/expect.h"
#include "support/owned.h"

#include <math.h>

#define ROUNDING 1e-5
#define DROPOUT  0.25F

START_TEST(adam)
{
    const trial t = begin_trial(_i);
    const cg_adam_rule rule = {0.75F, 0.875F, 0.5F, 2, 0.125F};
    const float *gradient = guarded_floats(t.size, -1, 1);
    float *values = guarded_floats(t.size, -1, 1);
    float *first = guarded_floats(t.size, -1, 1);
    float *second = guarded_floats(t.size, 0, 1);
    const float *values_before = COPY_OF(values, t.size);
    const float *first_before = COPY_OF(first, t.size);
    const float *second_before = COPY_OF(second, t.size);
    t.kernels->adam(&rule, values, gradient, first, second, t.size);
    for (int64_t i = 0; i < t.size; i++) {
        const double m = 0.75 * first_before[i] + 0.25 * gradient[i];
        const double v = 0.875 * second_before[i] + 0.125 * gradient[i] * gradient[i];
        ASSERT_NEAR(first[i], m, ROUNDING);
        ASSERT_NEAR(second[i], v, ROUNDING);
        ASSERT_NEAR(values[i], values_before[i] - 0.5 * m / (2 * sqrt(v) + 0.125), ROUNDING);
    }
}
END_TEST

START_TEST(relu)
{
    const trial t = begin_trial(_i);
    const float *x = guarded_floats(t.size, -1, 1);
    const float *above = guarded_floats(t.size, -1, 1);
    float *output = guarded_copy(x, t.size);
    float *gradient = guarded_copy(above, t.size);
    t.kernels->relu(output, t.size);
    t.kernels->relu_backward(gradient, output, t.size);
    for (int64_t i = 0; i < t.size; i++) {
        ASSERT_NEAR(output[i], x[i] > 0 ? x[i] : 0, 0);
        ASSERT_NEAR(gradient[i], x[i] > 0 ? above[i] : 0, 0);
    }
}
END_TEST

/* The kernels that work on some columns are called twice, as two threads would call them. */
START_TEST(column_moments)
{
    const trial t = begin_trial(_i);
    const int64_t rows = t.other_size;
    const float *x = guarded_floats(rows * t.size, 9, 11);
    float *mean = GUARDED(float, t.size);
    float *variance = GUARDED(float, t.size);
    t.kernels->column_moments(x, rows, t.size, t.size / 3, t.size, mean, variance);
    t.kernels->column_moments(x, rows, t.size, 0, t.size / 3, mean, variance);
    for (int64_t j = 0; j < t.size; j++) {
        double first = 0;
        double second = 0;
        for (int64_t i = 0; i < rows; i++) {
            first += x[i * t.size + j] / (double)rows;
            second += pow(x[i * t.size + j], 2) / (double)rows;
        }
        ASSERT_NEAR(mean[j], first, ROUNDING);
        ASSERT_NEAR(variance[j], second - first * first, ROUNDING);
    }
}
END_TEST

static cg_norm random_norm(trial t, bool hidden)
{
    cg_norm norm = {.rows = t.other_size, .columns = t.size, .dropout_key = 0x123456789abcdef};
    norm.mean = guarded_floats(t.size, -0.5, 0.5);
    norm.inverse_deviation = guarded_floats(t.size, 0.5, 2);
    if (hidden) {
        norm.scale = guarded_floats(t.size, -2, 2);
        norm.shift = guarded_floats(t.size, -1, 1);
        norm.dropout = DROPOUT;
    }
    return norm;
}

/* Dropout's gain, or 0, for each cell: what the portable kernel makes of activations of 1. */
static const float *dropout_gains(cg_norm norm)
{
    float *gains = zeros(norm.rows * norm.columns);
    norm.scale = zeros(norm.columns);
    norm.shift = guarded_floats(norm.columns, 1, 1);
    cg_portable_kernels.norm_forward(&norm, 0, norm.columns, gains, gains);
    double dropped = 0;
    const double cells = (double)(norm.rows * norm.columns);
    for (int64_t i = 0; i < norm.rows * norm.columns; i++) {
        ASSERT_NEAR(gains[i], gains[i] == 0 ? 0 : 1 / (1 - norm.dropout), ROUNDING);
        dropped += gains[i] == 0;
    }
    ASSERT_NEAR(dropped / cells, norm.dropout, 2 / sqrt(cells));
    return gains;
}

static double normalized(const cg_norm *norm, const float *x, int64_t cell)
{
    const int64_t j = cell % norm->columns;
    return ((double)x[cell] - norm->mean[j]) * norm->inverse_deviation[j];
}

static double activation(const cg_norm *norm, const float *x, int64_t cell)
{
    const int64_t j = cell % norm->columns;
    const double y = normalized(norm, x, cell);
    return norm->scale ? fmax(0, y * norm->scale[j] + norm->shift[j]) : y;
}

START_TEST(norm_forward)
{
    const trial t = begin_trial(_i);
    const int64_t cells = t.size * t.other_size;
    for (int hidden = 0; hidden < 2; hidden++) {
        const cg_norm norm = random_norm(t, hidden);
        const float *gains = dropout_gains(norm);
        const float *x = guarded_floats(cells, -1, 1);
        float *out = GUARDED(float, cells);
        t.kernels->norm_forward(&norm, t.size / 3, t.size, x, out);
        t.kernels->norm_forward(&norm, 0, t.size / 3, x, out);
        for (int64_t cell = 0; cell < cells; cell++)
            ASSERT_NEAR(out[cell], gains[cell] * activation(&norm, x, cell), ROUNDING);
    }
}
END_TEST

static void check_norm_backward(trial t, const cg_norm *norm)
{
    const int64_t cells = t.size * t.other_size;
    const float *gains = dropout_gains(*norm);
    const float *x = guarded_floats(cells, -1, 1);
    const float *above = guarded_floats(cells, -1, 1);
    float *below = guarded_copy(x, cells);
    float *spoilt = guarded_copy(above, cells);
    float *scale_gradient = GUARDED(float, t.size);
    float *shift_gradient = GUARDED(float, t.size);
    t.kernels->norm_backward(norm, t.size / 3, t.size, below, spoilt, scale_gradient,
                             shift_gradient);
    t.kernels->norm_backward(norm, 0, t.size / 3, below, spoilt, scale_gradient, shift_gradient);

    double *g = SCRATCH(double, cells);
    for (int64_t j = 0; j < t.size; j++) {
        double of_scale = 0;
        double of_shift = 0;
        for (int64_t cell = j; cell < cells; cell += t.size) {
            g[cell] = norm->scale && activation(norm, x, cell) == 0 ? 0 : gains[cell] * above[cell];
            of_scale += g[cell] * normalized(norm, x, cell);
            of_shift += g[cell];
        }
        ASSERT_NEAR(scale_gradient[j], of_scale, 5 * ROUNDING);
        ASSERT_NEAR(shift_gradient[j], of_shift, 5 * ROUNDING);
        const double slope = (norm->scale ? norm->scale[j] : 1) * norm->inverse_deviation[j];
        for (int64_t cell = j; cell < cells; cell += t.size) {
            const double shared = of_shift + of_scale * normalized(norm, x, cell);
            ASSERT_NEAR(below[cell], slope * (g[cell] - shared / (double)norm->rows), ROUNDING);
        }
    }
}

START_TEST(norm_backward)
{
    const trial t = begin_trial(_i);
    for (int hidden = 0; hidden < 2; hidden++) {
        const cg_norm norm = random_norm(t, hidden);
        check_norm_backward(t, &norm);
    }
}
END_TEST

START_TEST(softmax_sums)
{
    const trial t = begin_trial(_i);
    const float *s = guarded_floats(t.size, -1, 1);
    const float *q = guarded_floats(t.size, 0, 1);
    float *powers = guarded_copy(s, t.size);
    const cg_softmax_sums sums = t.kernels->softmax_sums(powers, q, 1, 2, t.size);
    double expected[3] = {0};
    for (int64_t i = 0; i < t.size; i++) {
        ASSERT_NEAR(powers[i], exp(2.0 * (s[i] - 1)), 1e-6);
        expected[0] += powers[i];
        expected[1] += q[i];
        expected[2] += (double)q[i] * s[i];
    }
    ASSERT_NEAR(sums.powers, expected[0], 1e-5);
    ASSERT_NEAR(sums.mass, expected[1], 1e-5);
    ASSERT_NEAR(sums.weighted, expected[2], 1e-5);
}
END_TEST

START_TEST(jitter_has_its_deviation)
{
    const trial t = begin_trial(_i);
    const int64_t count = 5000 + t.size;
    float *x = guarded_floats(count, 3, 3);
    t.kernels->jitter(x, count, 0.5, (uint64_t)t.size);
    double sum = 0;
    double squares = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += x[i] - 3;
        squares += pow(x[i] - 3, 2);
    }
    ASSERT_NEAR(sum / (double)count, 0, 0.03);
    ASSERT_NEAR(sqrt(squares / (double)count), 0.5, 0.02);
}
END_TEST

START_TEST(bias_and_its_gradient)
{
    const trial t = begin_trial(_i);
    const float *bias = guarded_floats(t.size, -1, 1);
    float *rows = GUARDED(float, t.other_size *t.size);
    float *sums = GUARDED(float, t.size);
    t.kernels->repeat_row(rows, bias, t.other_size, t.size);
    t.kernels->column_sums(rows, t.other_size, t.size, sums);
    for (int64_t j = 0; j < t.size; j++)
        ASSERT_NEAR(sums[j], (double)t.other_size * bias[j], 1e-4);
}
END_TEST

static void check_product(trial t, int64_t rows, cg_layout layout, bool adds)
{
    const cg_device device = {.kernels = t.kernels, .threads = 1};
    const int64_t columns = t.other_size;
    const int64_t inner = t.size;
    const float *a = guarded_floats(rows * inner, -1, 1);
    const float *b = guarded_floats(columns * inner, -1, 1);
    const float *before = guarded_floats(rows * columns, -1, 1);
    float *together = guarded_copy(before, rows * columns);
    float *alone = guarded_copy(before, rows * columns);
    float *row = GUARDED(float, inner);
    (adds ? cg_add_stable_product : cg_stable_product)(&device, layout, rows, columns, inner, a, b,
                                                       together);
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t k = 0; k < inner; k++)
            row[k] = a[layout == CG_ATB ? k * rows + i : i * inner + k];
        (adds ? cg_add_stable_product : cg_stable_product)(&device, layout, 1, columns, inner, row,
                                                           b, alone + i * columns);
        for (int64_t j = 0; j < columns; j++) {
            double sum = adds ? before[i * columns + j] : 0;
            for (int64_t k = 0; k < inner; k++)
                sum += (double)row[k] * b[layout == CG_ABT ? j * inner + k : k * columns + j];
            ASSERT_NEAR(together[i * columns + j], sum, 1e-4);
            ASSERT_NEAR(alone[i * columns + j], together[i * columns + j], 0);
        }
    }
}

START_TEST(a_rows_product_is_the_same_alone)
{
    const trial t = begin_trial(_i);
    check_product(t, 21, CG_ABT, false);
    check_product(t, 10, CG_ABT, true);
    check_product(t, 17, CG_AB, true);
    check_product(t, 13, CG_ATB, false);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {adam,
                            relu,
                            column_moments,
                            norm_forward,
                            norm_backward,
                            softmax_sums,
                            bias_and_its_gradient,
                            jitter_has_its_deviation,
                            a_rows_product_is_the_same_alone};
    Suite *suite = suite_create("layer_kernels");
    for (int i = 0; i < COUNT_OF(tests); i++)
        add_trials(suite, tests[i]);
    return suite;
}

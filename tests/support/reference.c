#include "reference.h"

#include "expect.h"
#include "owned.h"

#include <math.h>

static double cosine(const float *first, const float *second, int64_t dimensions)
{
    double product = 0;
    double first_square = 0;
    double second_square = 0;
    for (int64_t d = 0; d < dimensions; d++) {
        product += (double)first[d] * second[d];
        first_square += (double)first[d] * first[d];
        second_square += (double)second[d] * second[d];
    }
    return product / sqrt(first_square * second_square);
}

static double similarity(embeddings pairs, int64_t query, int64_t key)
{
    return cosine(pairs.queries + query * pairs.dimensions, pairs.keys + key * pairs.dimensions,
                  pairs.dimensions);
}

static double row_softmax(embeddings pairs, int64_t query, int64_t key, double temperature)
{
    double total = 0;
    for (int64_t other = 0; other < pairs.rows; other++)
        total += exp(similarity(pairs, query, other) / temperature);
    return exp(similarity(pairs, query, key) / temperature) / total;
}

double reference_info_nce(embeddings pairs, double temperature)
{
    double sum = 0;
    for (int64_t i = 0; i < pairs.rows; i++)
        sum -= log(row_softmax(pairs, i, i, temperature));
    return sum / (double)pairs.rows;
}

double reference_row_loss(embeddings pairs, const float *q, double temperature)
{
    double sum = 0;
    for (int64_t i = 0; i < pairs.rows; i++)
        for (int64_t j = 0; j < pairs.rows; j++)
            sum -= q[i * pairs.rows + j] * log(row_softmax(pairs, i, j, temperature));
    return sum / (double)(pairs.rows * pairs.rows);
}

float *identity_matrix(int64_t rows)
{
    float *identity = zeros(rows * rows);
    for (int64_t i = 0; i < rows; i++)
        identity[i * rows + i] = 1;
    return identity;
}

static float *square_product(const float *left, const float *right, int64_t n)
{
    float *product = zeros(n * n);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            for (int64_t k = 0; k < n; k++)
                product[i * n + j] += left[i * n + k] * right[k * n + j];
    return product;
}

float *reference_divide(embeddings pairs)
{
    int64_t n = pairs.rows;
    pairs.queries = pairs.keys;
    /* Rows of exp(-(2 - 2 cosine) / 0.1), scaled to sum 1, are a softmax at temperature 0.05. */
    float *walk = zeros(n * n);
    for (int64_t i = 0; i < n * n; i++)
        walk[i] = (float)row_softmax(pairs, i / n, i % n, 0.05);
    float *q = identity_matrix(n);
    for (int step = 0; step < 5; step++)
        q = square_product(q, walk, n);
    for (int64_t i = 0; i < n * n; i++)
        q[i] = (q[i] + (float)(i / n == i % n)) / 2;
    return q;
}

float *reference_cost(embeddings pairs)
{
    float *cost = zeros(pairs.rows * pairs.rows);
    for (int64_t i = 0; i < pairs.rows * pairs.rows; i++)
        cost[i] = (float)(1 - similarity(pairs, i / pairs.rows, i % pairs.rows));
    return cost;
}

/* A second-order difference on the side of `step` alone. */
static double slope(float *value, float step, double (*loss)(void *), void *context)
{
    float original = *value;
    *value = original + step;
    double rise = 4 * loss(context);
    *value = original + 2 * step;
    rise -= loss(context);
    *value = original;
    return (rise - 3 * loss(context)) / (2 * step);
}

/* One side may hold a ReLU's kink, a long step bends and a short one drowns in float32's rounding,
 * so each entry must agree at one of several steps. */
void assert_gradient(const char *name, float *values, const float *gradient, int64_t count,
                     double (*loss)(void *context), void *context)
{
    static const float steps[] = {0x1p-8F,  -0x1p-8F,  0x1p-6F,  -0x1p-6F,
                                  0x1p-10F, -0x1p-10F, 0x1p-12F, -0x1p-12F};
    const float *claimed = COPY_OF(gradient, count);
    double tolerance = 0.005 * largest_difference(claimed, zeros(count), count);
    ck_assert_msg(tolerance > 0, "the gradient of %s is all zero", name);
    for (int64_t i = 0; i < count; i++) {
        double error = INFINITY;
        for (int s = 0; s < COUNT_OF(steps) && error > tolerance; s++) {
            double measured = slope(&values[i], steps[s], loss, context);
            error = fmin(error, fabs(measured - claimed[i]));
        }
        if (error > tolerance)
            ck_abort_msg("%s[%lld]: the gradient %g is off by %g", name, (long long)i, claimed[i],
                         error);
    }
}

/* The networks' loops. They walk whole rows and keep a column's sums in memory: walking down a
 * column of a matrix 1024 floats wide would put every row in one cache set. Sums go through
 * memory once for a few rows, which are added in their order. */
#ifndef CG_KERNELS_LOOPS_LAYERS_H
#define CG_KERNELS_LOOPS_LAYERS_H

#include "core/random.h"
#include "kernels/loops/arrays.h"

static void adam(const cg_adam_rule *rule, float *values, const float *gradient,
                 float *first_moment, float *second_moment, int64_t count)
{
    const cg_adam_rule r = *rule;
    EACH_VECTOR(0, count, {
        const floats g = load(gradient + at, width);
        const floats m = r.first_decay * load(first_moment + at, width) + (1 - r.first_decay) * g;
        const floats v =
            r.second_decay * load(second_moment + at, width) + (1 - r.second_decay) * g * g;
        const floats step = r.step_size * m / (root(v) * r.second_correction + r.epsilon);
        store(first_moment + at, width, m);
        store(second_moment + at, width, v);
        store(values + at, width, load(values + at, width) - step);
    });
}

static cg_softmax_sums softmax_sums(float *s, const float *q, float shift, float factor,
                                    int64_t count)
{
    floats powers = {0};
    floats mass = {0};
    floats weighted = {0};
    EACH_VECTOR(0, count, {
        const floats similarity = load(s + at, width);
        const floats power = exponential((similarity - shift) * factor);
        store(s + at, width, power);
        powers += keep_first(width, power);
        mass += load(q + at, width);
        weighted += load(q + at, width) * similarity;
    });
    return (cg_softmax_sums){lane_sum(powers), lane_sum(mass), lane_sum(weighted)};
}

static void repeat_row(float *out, const float *row, int64_t rows, int64_t columns)
{
    for (int64_t i = 0; i < rows; i++, out += columns)
        EACH_VECTOR(0, columns, { store(out + at, width, load(row + at, width)); });
}

static void jitter(float *x, int64_t count, double deviation, uint64_t key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    const uint64_t even_quarters = 0x0000ffff0000ffffU;
    const float unit = (float)(deviation * sqrt(3) / 0x1p16);
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits = cg_mix(key + (uint64_t)(i + 1) * golden_ratio);
        const uint64_t halves = (bits & even_quarters) + (bits >> 16 & even_quarters);
        const int32_t sum = (int32_t)(uint32_t)(halves + (halves >> 32));
        x[i] += unit * (float)(sum - 2 * 0xffff);
    }
}

static void relu(float *x, int64_t count)
{
    EACH_VECTOR(0, count, { store(x + at, width, larger(splat(0), load(x + at, width))); });
}

static void relu_backward(float *gradient, const float *output, int64_t count)
{
    EACH_VECTOR(0, count, {
        store(gradient + at, width, keep(load(output + at, width) > 0, load(gradient + at, width)));
    });
}

#define ROWS_AT_ONCE 4

/* Of each column: the sum of its values, or with a `mean` of their squared deviations from it. */
INLINE void sum_columns(const float *x, int64_t rows, int64_t columns, int64_t begin, int64_t end,
                        const float *mean, float *sums)
{
    cg_zero(sums + begin, end - begin);
    for (int64_t first = 0; first < rows; first += ROWS_AT_ONCE) {
        const float *block = x + first * columns;
        const int64_t count = cg_min(ROWS_AT_ONCE, rows - first);
        EACH_VECTOR(begin, end, {
            const floats center = mean ? load(mean + at, width) : (floats){0};
            floats total = load(sums + at, width);
            for (int64_t i = 0; i < count; i++)
                total = add_term(total, mean ? SQUARED_DIFFERENCE : VALUE,
                                 load(block + i * columns + at, width), center);
            store(sums + at, width, total);
        });
    }
}

static void column_sums(const float *x, int64_t rows, int64_t columns, float *sums)
{
    sum_columns(x, rows, columns, 0, columns, NULL, sums);
}

static void column_moments(const float *x, int64_t rows, int64_t columns, int64_t begin,
                           int64_t end, float *mean, float *variance)
{
    sum_columns(x, rows, columns, begin, end, NULL, mean);
    scale(mean + begin, mean + begin, 1 / (float)rows, end - begin);
    sum_columns(x, rows, columns, begin, end, mean, variance);
    scale(variance + begin, variance + begin, 1 / (float)rows, end - begin);
}

typedef struct dropper {
    uint32_t offset;
    uint32_t salt;
    uint32_t threshold;
    float gain;
} dropper;

INLINE dropper dropper_of(const cg_norm *norm)
{
    return (dropper){(uint32_t)norm->dropout_key, (uint32_t)(norm->dropout_key >> 32),
                     (uint32_t)(norm->dropout * 0x1p31), 1 / (1 - norm->dropout)};
}

INLINE floats drop(const dropper *d, int64_t cell, floats x)
{
    if (d->threshold == 0)
        return x;
    /* Two rounds of multiply and shift; the comparison reads the well-mixed high bits. */
    words hash = (lane_numbers() + ((uint32_t)cell + d->offset)) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15 ^ d->salt) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    return keep((flags)(hash >> 1) >= (int32_t)d->threshold, x * d->gain);
}

/* A vector of columns' batch norm, held in registers for a few rows. */
typedef struct column_norm {
    floats mean;
    floats inverse_deviation;
    floats scale;
    floats shift;
} column_norm;

INLINE column_norm column_norm_at(const cg_norm *norm, int64_t at, int64_t width)
{
    return (column_norm){load(norm->mean + at, width), load(norm->inverse_deviation + at, width),
                         norm->scale ? load(norm->scale + at, width) : splat(1),
                         norm->scale ? load(norm->shift + at, width) : splat(0)};
}

/* Runs the statements on each vector of each few rows, whose cells are `first` to before `last`. */
#define EACH_NORM_BLOCK(norm, begin, end, ...)                                                     \
    for (int64_t row = 0; row < (norm).rows; row += ROWS_AT_ONCE)                                  \
    EACH_VECTOR(begin, end, {                                                                      \
        const column_norm c = column_norm_at(&(norm), at, width);                                  \
        const int64_t first = row * (norm).columns + at;                                           \
        const int64_t last = cg_min(row + ROWS_AT_ONCE, (norm).rows) * (norm).columns;             \
        __VA_ARGS__                                                                                \
    })

static void norm_forward(const cg_norm *norm, int64_t begin, int64_t end, const float *x,
                         float *out)
{
    const cg_norm n = *norm; /* a copy, which no store can alias */
    const dropper d = dropper_of(&n);
    EACH_NORM_BLOCK(n, begin, end, {
        for (int64_t cell = first; cell < last; cell += n.columns) {
            floats y = (load(x + cell, width) - c.mean) * c.inverse_deviation;
            if (n.scale)
                y = drop(&d, cell, larger(splat(0), y * c.scale + c.shift));
            store(out + cell, width, y);
        }
    });
}

static void norm_backward(const cg_norm *norm, int64_t begin, int64_t end, float *x,
                          float *gradient, float *scale_gradient, float *shift_gradient)
{
    const cg_norm n = *norm;
    const dropper d = dropper_of(&n);
    cg_zero(scale_gradient + begin, end - begin);
    cg_zero(shift_gradient + begin, end - begin);
    EACH_NORM_BLOCK(n, begin, end, {
        floats scale_sum = load(scale_gradient + at, width);
        floats shift_sum = load(shift_gradient + at, width);
        for (int64_t cell = first; cell < last; cell += n.columns) {
            const floats y = (load(x + cell, width) - c.mean) * c.inverse_deviation;
            floats g = load(gradient + cell, width);
            if (n.scale)
                g = keep(y * c.scale + c.shift > 0, drop(&d, cell, g));
            store(gradient + cell, width, g);
            scale_sum += g * y;
            shift_sum += g;
        }
        store(scale_gradient + at, width, scale_sum);
        store(shift_gradient + at, width, shift_sum);
    });
    const float share = 1 / (float)n.rows;
    EACH_NORM_BLOCK(n, begin, end, {
        const floats scale_sum = load(scale_gradient + at, width);
        const floats shift_sum = load(shift_gradient + at, width);
        for (int64_t cell = first; cell < last; cell += n.columns) {
            const floats y = (load(x + cell, width) - c.mean) * c.inverse_deviation;
            const floats g = load(gradient + cell, width) - share * (shift_sum + y * scale_sum);
            store(x + cell, width, g * c.scale * c.inverse_deviation);
        }
    });
}

#endif

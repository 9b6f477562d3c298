/* The networks' loops. They walk whole rows and keep a column's sums in memory: walking down a
 * column of a matrix 1024 floats wide would put every row in one cache set. */
#ifndef CG_KERNELS_LOOPS_LAYERS_H
#define CG_KERNELS_LOOPS_LAYERS_H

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

INLINE void add_to(float *sums, int64_t width, floats x)
{
    store(sums, width, load(sums, width) + x);
}

static void column_moments(const float *x, int64_t rows, int64_t columns, int64_t begin,
                           int64_t end, float *mean, float *variance)
{
    cg_zero(mean + begin, end - begin);
    cg_zero(variance + begin, end - begin);
    for (const float *row = x; row < x + rows * columns; row += columns)
        EACH_VECTOR(begin, end, { add_to(mean + at, width, load(row + at, width)); });
    scale(mean + begin, mean + begin, 1 / (float)rows, end - begin);
    for (const float *row = x; row < x + rows * columns; row += columns)
        EACH_VECTOR(begin, end, {
            const floats deviation = load(row + at, width) - load(mean + at, width);
            add_to(variance + at, width, deviation * deviation);
        });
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

INLINE floats normalized(const cg_norm *norm, const float *row, int64_t at, int64_t width)
{
    return (load(row + at, width) - load(norm->mean + at, width)) *
           load(norm->inverse_deviation + at, width);
}

INLINE floats rescaled(const cg_norm *norm, floats x, int64_t at, int64_t width)
{
    return x * load(norm->scale + at, width) + load(norm->shift + at, width);
}

static void norm_forward(const cg_norm *norm, int64_t begin, int64_t end, const float *x,
                         float *out)
{
    const cg_norm n = *norm; /* a copy, which no store can alias */
    const dropper d = dropper_of(&n);
    for (int64_t cell = 0; cell < n.rows * n.columns; cell += n.columns)
        EACH_VECTOR(begin, end, {
            floats y = normalized(&n, x + cell, at, width);
            if (n.scale)
                y = drop(&d, cell + at, larger(splat(0), rescaled(&n, y, at, width)));
            store(out + cell + at, width, y);
        });
}

static void norm_backward(const cg_norm *norm, int64_t begin, int64_t end, float *x,
                          float *gradient, float *scale_gradient, float *shift_gradient)
{
    const cg_norm n = *norm;
    const dropper d = dropper_of(&n);
    cg_zero(scale_gradient + begin, end - begin);
    cg_zero(shift_gradient + begin, end - begin);
    for (int64_t cell = 0; cell < n.rows * n.columns; cell += n.columns)
        EACH_VECTOR(begin, end, {
            const floats y = normalized(&n, x + cell, at, width);
            floats g = load(gradient + cell + at, width);
            if (n.scale)
                g = keep(rescaled(&n, y, at, width) > 0, drop(&d, cell + at, g));
            store(gradient + cell + at, width, g);
            add_to(scale_gradient + at, width, g * y);
            add_to(shift_gradient + at, width, g);
        });
    const float share = 1 / (float)n.rows;
    for (int64_t cell = 0; cell < n.rows * n.columns; cell += n.columns)
        EACH_VECTOR(begin, end, {
            const floats y = normalized(&n, x + cell, at, width);
            const floats through_moments =
                load(shift_gradient + at, width) + y * load(scale_gradient + at, width);
            floats g = load(gradient + cell + at, width) - share * through_moments;
            if (n.scale)
                g *= load(n.scale + at, width);
            store(x + cell + at, width, g * load(n.inverse_deviation + at, width));
        });
}

#endif

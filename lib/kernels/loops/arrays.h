/* Loops over plain arrays. */
#ifndef CG_KERNELS_LOOPS_ARRAYS_H
#define CG_KERNELS_LOOPS_ARRAYS_H

#include "kernels/loops/vector.h"

/* Independent accumulators, to hide the latency of an addition. */
#define CHAINS ((int64_t)4)

typedef enum term {
    VALUE,
    PRODUCT,
    SQUARED_DIFFERENCE
} term;

INLINE floats add_term(floats total, term kind, floats x, floats y)
{
    if (kind == VALUE)
        return total + x;
    return kind == PRODUCT ? total + x * y : total + (x - y) * (x - y);
}

INLINE float sum_terms(term kind, const float *x, const float *y, int64_t count)
{
    floats totals[CHAINS] = {{0}};
    int64_t done = 0;
    for (; done + CHAINS * LANES <= count; done += CHAINS * LANES) {
        UNROLLED
        for (int64_t c = 0; c < CHAINS; c++)
            totals[c] = add_term(totals[c], kind, load(x + done + c * LANES, LANES),
                                 load(y + done + c * LANES, LANES));
    }
    floats total = (totals[0] + totals[1]) + (totals[2] + totals[3]);
    EACH_VECTOR(done, count,
                { total = add_term(total, kind, load(x + at, width), load(y + at, width)); });
    return lane_sum(total);
}

static float sum(const float *x, int64_t count)
{
    return sum_terms(VALUE, x, x, count);
}

static float dot(const float *x, const float *y, int64_t count)
{
    return sum_terms(PRODUCT, x, y, count);
}

static float squared_distance(const float *x, const float *y, int64_t count)
{
    return sum_terms(SQUARED_DIFFERENCE, x, y, count);
}

static float maximum(const float *x, int64_t count)
{
    floats largest = splat(-INFINITY);
    EACH_VECTOR(0, count, { largest = larger(largest, load_padded(x + at, width, -INFINITY)); });
    return lane_maximum(largest);
}

static int64_t first_above(const float *x, int64_t count, float threshold)
{
    int64_t at = 0;
    for (; at + LANES <= count; at += LANES) {
        const uint64_t above = lane_bits(load(x + at, LANES) > threshold);
        if (above)
            return at + cg_lowest_bit(above);
    }
    while (at < count && !(x[at] > threshold))
        at++;
    return at;
}

/* The values are dealt into groups; the wanted-th largest of the groups' maxima is the answer. */
static float top_floor(const float *x, int64_t count, int64_t wanted)
{
    enum {
        GROUP_STEP = 32,
        MOST_GROUPS = 512
    };
    const int64_t groups = cg_min(cg_divide_up(2 * wanted, GROUP_STEP) * GROUP_STEP, MOST_GROUPS);
    if (wanted > groups || count < groups)
        return -INFINITY;
    float maxima[MOST_GROUPS];
    for (int64_t g = 0; g < groups; g += GROUP_STEP) {
        floats largest[GROUP_STEP / LANES];
        UNROLLED
        for (int64_t v = 0; v < GROUP_STEP / LANES; v++)
            largest[v] = splat(-INFINITY);
        for (int64_t at = g; at + GROUP_STEP <= count; at += groups) {
            UNROLLED
            for (int64_t v = 0; v < GROUP_STEP / LANES; v++)
                largest[v] = larger(load(x + at + v * LANES, LANES), largest[v]);
        }
        memcpy(maxima + g, largest, sizeof largest);
    }
    floats bound = splat(-INFINITY);
    for (int64_t g = 0; g < groups; g += LANES) {
        const floats own = load(maxima + g, LANES);
        flags reached = {0};
        for (int64_t other = 0; other < groups; other++)
            reached -= maxima[other] >= own;
        bound = choose(reached >= (int32_t)wanted, larger(own, bound), bound);
    }
    return lane_maximum(bound);
}

static uint64_t bits_below(const float *x, int64_t count, float threshold)
{
    uint64_t bits = 0;
    EACH_VECTOR(0, count,
                { bits |= lane_bits(load_padded(x + at, width, INFINITY) < threshold) << at; });
    return bits;
}

static void scale(float *out, const float *x, float factor, int64_t count)
{
    EACH_VECTOR(0, count, { store(out + at, width, load(x + at, width) * factor); });
}

static void combine(float *out, float a, const float *x, float b, const float *y, int64_t count)
{
    EACH_VECTOR(0, count,
                { store(out + at, width, a * load(x + at, width) + b * load(y + at, width)); });
}

static void multiply(float *x, const float *y, float factor, int64_t count)
{
    EACH_VECTOR(0, count,
                { store(x + at, width, load(x + at, width) * load(y + at, width) * factor); });
}

static float exponentiate(float *out, const float *x, float shift, float factor, int64_t count)
{
    floats total = {0};
    EACH_VECTOR(0, count, {
        const floats power = exponential((load(x + at, width) - shift) * factor);
        store(out + at, width, power);
        total += keep_first(width, power);
    });
    return lane_sum(total);
}

static int64_t center_row(const cg_centering *centering, const float *x, int64_t count, float *out)
{
    const cg_centering c = *centering;
    flags entries = {0};
    floats probe = {0};
    EACH_VECTOR(0, count, {
        entries -= load(x + at, width) != 0;
        probe += load(x + at, width) * 0;
    });
    if (lane_bits(probe != 0))
        return -1;
#pragma omp simd
    for (int64_t j = 0; j < count; j++) {
        const float rounded = (float)((x[j] - c.mean[j]) * c.scale[j] * c.gain);
        const float below = rounded < c.cap ? rounded : c.cap;
        out[j] = below > -c.cap ? below : -c.cap;
    }
    return (int64_t)lane_sum(__builtin_convertvector(entries, floats));
}

INLINE void mix_strip(const cg_picked_rows *rows, const float *weights, int64_t at, int64_t vectors,
                      int64_t width, float *out)
{
    floats sums[CHAINS] = {{0}};
    for (int64_t i = 0; i < rows->count; i++) {
        const float *x = rows->values + rows->picks[i] * rows->columns + at;
        UNROLLED
        for (int64_t c = 0; c < vectors; c++)
            sums[c] = multiply_add(splat(weights[i]), load(x + c * LANES, width), sums[c]);
    }
    UNROLLED
    for (int64_t c = 0; c < vectors; c++)
        store(out + at + c * LANES, width, sums[c]);
}

static void mix_rows(const cg_picked_rows *rows, const float *weights, float *out)
{
    int64_t done = 0;
    for (; done + CHAINS * LANES <= rows->columns; done += CHAINS * LANES)
        mix_strip(rows, weights, done, CHAINS, LANES, out);
    EACH_VECTOR(done, rows->columns, { mix_strip(rows, weights, at, 1, width, out); });
}

static void accumulate(double *sums, const float *x, double factor, int64_t count)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        sums[i] += factor * x[i];
}

#endif

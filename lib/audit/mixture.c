/* A matcher's mixture. k-means groups the pairs, and each group gives one component. Its covariance
 * is shrunk towards what CCA says of all pairs: unit variances, and each variate correlated only
 * with its twin on the other side. */
#include "audit/matcher.h"

#include "cluster/kmeans.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/products.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    KMEANS_ROUNDS = 10
};

#define LEAST_SCALE 1e-3 /* of the shrinkage's target, for a group of equal rows */

typedef struct fitting {
    cg_matcher *matcher;
    const cg_device *device;
    const cg_points *variates;
    const float *correlations;
    int64_t width; /* of a pair: both sides' variates */
    int32_t *group;
    float *members; /* pairs x width */
    float *scatter; /* width x width */
    double *joint;
    double *marginal; /* of side 1 */
    float mean[2 * CG_MATCHER_VARIATES];
} fitting;

static void copy_pair(const fitting *f, int64_t pair, float *to)
{
    const int64_t half = f->width / 2;
    for (int side = 0; side < 2; side++)
        cg_copy(to + side * half, f->variates[side].values + pair * half, half);
}

/* By direction, as the pairs' distances from the centre differ widely. */
static corregen_status group_pairs(const fitting *f, const cg_arena *memory)
{
    const cg_kernels *kernels = f->device->kernels;
    const int64_t pairs = f->variates[0].rows;
    const int64_t half = f->width / 2;
    if (f->matcher->components == 1)
        return CORREGEN_OK;
    for (int64_t pair = 0; pair < pairs; pair++)
        copy_pair(f, pair, f->members + pair * f->width);
    for (int64_t i = 0; i < 2 * pairs; i++)
        kernels->multiply(f->members + i * half, f->matcher->emphasis, 1, half);
    cg_unit_rows(kernels, f->members, 2 * pairs, half, f->members, NULL);
    const cg_kmeans_task task = {.points = {f->members, pairs, f->width},
                                 .clusters = f->matcher->components,
                                 .starts = 1,
                                 .max_rounds = KMEANS_ROUNDS};
    return cg_kmeans(f->device, &task, memory, &(cg_clustering){.cluster = f->group});
}

/* Leaves the group's mean and scatter, and returns its size. */
static int64_t measure_group(fitting *f, int64_t component)
{
    const cg_kernels *kernels = f->device->kernels;
    int64_t count = 0;
    for (int64_t pair = 0; pair < f->variates[0].rows; pair++)
        if (f->group[pair] == component)
            copy_pair(f, pair, f->members + count++ * f->width);
    const float *end = f->members + count * f->width;
    cg_zero(f->mean, f->width);
    cg_zero(f->scatter, f->width * f->width);
    for (const float *row = f->members; row < end; row += f->width)
        kernels->combine(f->mean, 1, f->mean, 1 / (float)count, row, f->width);
    for (float *row = f->members; row < end; row += f->width)
        kernels->combine(row, 1, row, -1, f->mean, f->width);
    if (count > 0)
        cg_quick_product(f->device, CG_ATB, f->width, f->width, count, f->members, f->members,
                         f->scatter);
    return count;
}

/* The target has the group's own scale, and counts as one pair for each dimension. */
static void shrink_covariance(const fitting *f, int64_t count)
{
    const int64_t width = f->width;
    const int64_t half = width / 2;
    double scale = LEAST_SCALE;
    for (int64_t a = 0, b = half; a < half; a++, b++) {
        const double r = f->correlations[a];
        scale += (f->scatter[a * width + a] + f->scatter[b * width + b] -
                  2 * r * f->scatter[a * width + b]) /
                 (1 - r * r) / (double)(cg_max(count, 1) * width);
    }
    for (int64_t i = 0; i < width; i++)
        for (int64_t j = 0; j < width; j++) {
            const double twin = i % half == j % half ? f->correlations[i % half] : 0;
            const double target = scale * (i == j ? 1 : twin);
            const double cell =
                (f->scatter[i * width + j] + (double)width * target) / (double)(count + width);
            f->joint[i * width + j] = cell;
            if (i >= half && j >= half)
                f->marginal[(i - half) * half + j - half] = cell;
        }
}

/* Copies a square block of a whitener to u (part 0) or v (part 1) of a side. */
static void store_block(const fitting *f, int side, int64_t component, int part,
                        const double *block, int64_t stride)
{
    const int64_t half = f->width / 2;
    const cg_matcher_side *s = &f->matcher->sides[side];
    const double sign = side == 1 && part == 1 ? -1 : 1;
    for (int64_t i = 0; i < half; i++) {
        const int64_t row = (2 * component + part) * half + i;
        for (int64_t j = 0; j < half; j++)
            s->whiteners[row * half + j] = (float)(sign * block[i * stride + j]);
        s->shifts[row] =
            f->device->kernels->dot(s->whiteners + row * half, f->mean + side * half, half);
    }
}

static float log_height(int64_t count, const double *whitener, int64_t size, int64_t stride)
{
    double sum = log((double)count + 1e-9);
    for (int64_t i = 0; i < size; i++)
        sum += log(whitener[i * (stride + 1)]);
    return (float)sum;
}

static corregen_status fit_component(fitting *f, int64_t k)
{
    cg_matcher *m = f->matcher;
    const int64_t width = f->width;
    const int64_t half = width / 2;
    const int64_t count = measure_group(f, k);
    shrink_covariance(f, count);
    CG_TRY(cg_inverse_root(f->device, f->joint, width));
    CG_TRY(cg_inverse_root(f->device, f->marginal, half));
    store_block(f, 0, k, 0, f->joint, width);
    store_block(f, 0, k, 1, f->joint + half * width, width);
    store_block(f, 1, k, 0, f->marginal, half);
    store_block(f, 1, k, 1, f->joint + half * width + half, width);
    const float share = -logf((float)f->variates[0].rows);
    m->log_heights[k] = share + log_height(count, f->joint, width, width);
    m->sides[0].log_heights[k] = share + log_height(count, f->joint, half, width);
    m->sides[1].log_heights[k] = share + log_height(count, f->marginal, half, half);
    return CORREGEN_OK;
}

static corregen_status fit(fitting *f, cg_arena *scratch)
{
    f->group = CG_NEW(scratch, int32_t, f->variates[0].rows);
    f->members = CG_NEW_TABLE(scratch, float, f->variates[0].rows, f->width);
    f->scatter = CG_NEW_TABLE(scratch, float, f->width, f->width);
    f->joint = CG_NEW_TABLE(scratch, double, f->width, f->width);
    f->marginal = CG_NEW_TABLE(scratch, double, f->width / 2, f->width / 2);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(group_pairs(f, scratch));
    for (int64_t k = 0; k < f->matcher->components; k++)
        CG_TRY(fit_component(f, k));
    return CORREGEN_OK;
}

corregen_status cg_mixture_fit(cg_matcher *matcher, const cg_device *device,
                               const cg_points variates[2], const float *correlations,
                               const cg_arena *memory)
{
    fitting f = {.matcher = matcher,
                 .device = device,
                 .variates = variates,
                 .correlations = correlations,
                 .width = 2 * matcher->variates};
    cg_arena scratch = cg_arena_like(memory);
    return cg_arena_release(&scratch, fit(&f, &scratch));
}

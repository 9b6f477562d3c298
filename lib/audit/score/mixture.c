/* The mixture of Student's t. k-means groups the pairs, and each group gives one component. Its
 * covariance is shrunk towards what CCA says of all pairs: unit variances, and each variate
 * correlated only with its twin on the other side. */
#include "audit/score/fitting.h"
#include "cluster/kmeans.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/products.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    PAIRS_PER_COMPONENT = 200,
    KMEANS_ROUNDS = 6
};

#define SHRINKAGE   1.5  /* the pairs that the target counts as, for each dimension */
#define LEAST_SCALE 1e-3 /* of the target, for a group of equal rows */

typedef struct fitting {
    cg_fold_model *model;
    const cg_device *device;
    const cg_points *pairs;
    const float *weights;
    const float *correlations;
    int64_t half; /* one side's variates */
    double total;
    int32_t *group;
    float *members;
    float *scatter;
    double *joint;
    double *marginal; /* of side 1 */
    float mean[2 * CG_MAX_VARIATES];
} fitting;

/* By direction, as the pairs' distances from the centre differ widely. */
static corregen_status group_pairs(const fitting *f, int64_t groups, const cg_arena *memory)
{
    const int64_t halves = 2 * f->pairs->rows;
    for (int64_t i = 0; i < halves * f->half; i++) {
        const float r = f->correlations[i % f->half];
        f->members[i] = f->pairs->values[i] * sqrtf(r / (1 - r * r));
    }
    cg_unit_rows(f->device->kernels, f->members, halves, f->half, f->members, NULL);
    const cg_kmeans_task task = {.points = {f->members, f->pairs->rows, f->pairs->columns},
                                 .clusters = groups,
                                 .starts = 1,
                                 .max_rounds = KMEANS_ROUNDS};
    return cg_kmeans(f->device, &task, memory, &(cg_clustering){.cluster = f->group});
}

/* Leaves the group's mean and scatter, and returns its weight. A group of too few distinct rows
 * stays centred on the origin. */
static double measure_group(fitting *f, int64_t group)
{
    const cg_kernels *kernels = f->device->kernels;
    const int64_t width = f->pairs->columns;
    const float *chosen[CG_LEAST_AVERAGED];
    int distinct = 0;
    float weight = 0;
    cg_zero(f->mean, width);
    for (int64_t i = 0; i < f->pairs->rows; i++) {
        if (f->group[i] != group)
            continue;
        weight += f->weights[i];
        kernels->combine(f->mean, 1, f->mean, f->weights[i], cg_point(f->pairs, i), width);
        if (distinct < CG_LEAST_AVERAGED)
            distinct = cg_add_if_distinct(chosen, distinct, cg_point(f->pairs, i), f->half, width);
    }
    kernels->scale(f->mean, f->mean, distinct == CG_LEAST_AVERAGED ? 1 / weight : 0, width);
    int64_t count = 0;
    for (int64_t i = 0; i < f->pairs->rows; i++)
        if (f->group[i] == group)
            kernels->combine(f->members + count++ * width, sqrtf(f->weights[i]),
                             cg_point(f->pairs, i), -sqrtf(f->weights[i]), f->mean, width);
    cg_zero(f->scatter, width * width);
    if (count > 0)
        cg_quick_product(f->device, CG_ATB, width, width, count, f->members, f->members,
                         f->scatter);
    return weight;
}

/* The target has the group's own scale. */
static void shrink_covariance(const fitting *f, double weight)
{
    const int64_t half = f->half;
    const int64_t width = 2 * half;
    const double prior = SHRINKAGE * (double)width;
    double scale = LEAST_SCALE;
    for (int64_t a = 0, b = half; a < half; a++, b++) {
        const double r = f->correlations[a];
        scale += (f->scatter[a * width + a] + f->scatter[b * width + b] -
                  2 * r * f->scatter[a * width + b]) /
                 (1 - r * r) / (fmax(weight, 1) * (double)width);
    }
    for (int64_t i = 0; i < width * width; i++)
        f->joint[i] = f->scatter[i] / (weight + prior);
    for (int64_t i = 0; i < width; i++) {
        const double target = prior * scale / (weight + prior);
        f->joint[i * width + i] += target;
        f->joint[i * width + (i + half) % width] += target * f->correlations[i % half];
    }
    for (int64_t i = 0; i < half; i++)
        memcpy(f->marginal + i * half, f->joint + (half + i) * width + half,
               (size_t)half * sizeof *f->marginal);
}

/* Copies a square block of a whitener to u (part 0) or v (part 1) of a side. */
static void store_block(const fitting *f, int side, int64_t component, int part,
                        const double *block, int64_t stride)
{
    const int64_t half = f->half;
    const cg_whitening w = cg_whitening_of(f->model, half, side);
    const double sign = side == 1 && part == 1 ? -1 : 1;
    for (int64_t i = 0; i < half; i++) {
        float *weights =
            f->model->sides[side].whiteners + cg_whitening_place(&w, part, i) + component;
        double shift = 0;
        for (int64_t j = 0; j < half; j++) {
            weights[j * w.lanes] = (float)(sign * block[i * stride + j]);
            shift += sign * block[i * stride + j] * f->mean[side * half + j];
        }
        weights[half * w.lanes] = (float)-shift;
    }
}

static float log_height(double share, const double *whitener, int64_t size, int64_t stride)
{
    double sum = log(share + 1e-12);
    for (int64_t i = 0; i < size; i++)
        sum += log(whitener[i * (stride + 1)]);
    return (float)sum;
}

static corregen_status fit_component(fitting *f, int64_t k)
{
    cg_fold_model *m = f->model;
    const int64_t half = f->half;
    const int64_t width = 2 * half;
    const double weight = measure_group(f, k);
    const double share = weight / fmax(1, f->total);
    shrink_covariance(f, weight);
    CG_TRY(cg_inverse_root(f->device, f->joint, width));
    CG_TRY(cg_inverse_root(f->device, f->marginal, half));
    store_block(f, 0, k, 0, f->joint, width);
    store_block(f, 0, k, 1, f->joint + half * width, width);
    store_block(f, 1, k, 0, f->marginal, half);
    store_block(f, 1, k, 1, f->joint + half * width + half, width);
    m->log_heights[k] = log_height(share, f->joint, width, width);
    m->sides[0].log_heights[k] = log_height(share, f->joint, half, width);
    m->sides[1].log_heights[k] = log_height(share, f->marginal, half, half);
    return CORREGEN_OK;
}

static corregen_status fit(fitting *f, cg_arena *scratch)
{
    const int64_t width = f->pairs->columns;
    f->group = CG_NEW(scratch, int32_t, f->pairs->rows);
    f->members = CG_NEW_TABLE(scratch, float, f->pairs->rows, width);
    f->scatter = CG_NEW_TABLE(scratch, float, width, width);
    f->joint = CG_NEW_TABLE(scratch, double, width, width);
    f->marginal = CG_NEW_TABLE(scratch, double, f->half, f->half);
    CG_TRY(cg_arena_status(scratch));
    if (f->model->components > 1)
        CG_TRY(group_pairs(f, f->model->components, scratch));
    for (int64_t k = 0; k < f->model->components; k++)
        CG_TRY(fit_component(f, k));
    return CORREGEN_OK;
}

corregen_status cg_fit_mixture(cg_fold_model *m, const cg_device *device, const cg_points *variates,
                               const float *weights, const float *correlations, cg_arena *arena)
{
    fitting f = {m,
                 device,
                 variates,
                 weights,
                 correlations,
                 variates->columns / 2,
                 .total = device->kernels->sum(weights, variates->rows)};
    /* Each component costs every row a product, so their number grows ever more slowly. */
    const double groups = f.total / PAIRS_PER_COMPONENT;
    m->components = (int64_t)fmax(1, fmin(CG_MAX_MIXED, fmin(groups, 3.5 * sqrt(groups))));
    m->log_heights = CG_NEW(arena, float, m->components);
    for (cg_fold_side *side = m->sides; side < m->sides + 2; side++) {
        side->whiteners = CG_NEW_TABLE(arena, float, 2 * f.half * (f.half + 1),
                                       cg_whitening_of(m, f.half, 0).lanes);
        side->log_heights = CG_NEW(arena, float, m->components);
    }
    CG_TRY(cg_arena_status(arena));
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, fit(&f, &scratch));
}

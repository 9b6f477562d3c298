/* Canonical correlation analysis with a ridge. Each side is whitened; the singular vectors of the
 * cross-covariance are then the directions in which the two sides agree. */
#include "audit/score/fitting.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/products.h"
#include "kernels/subspace.h"

#include <math.h>

enum {
    SVD_ROUNDS = 2,
    SPARE_VARIATES = 32 /* they speed up the convergence of the others */
};

/* The ridge is the total variance over the number of pairs, times this where there are as many
 * columns as pairs, and times no less than LEAST_RIDGE. */
#define RIDGE       25.0
#define LEAST_RIDGE 2.0

static corregen_status measure(const cg_device *device, const cg_points *x, cg_marginal *m,
                               cg_arena *scratch)
{
    const cg_kernels *kernels = device->kernels;
    const float share = 1 / (float)cg_max(1, x->rows);
    float *centred = CG_NEW_TABLE(scratch, float, x->rows, m->size);
    CG_TRY(cg_arena_status(scratch));
    kernels->column_sums(x->values, x->rows, m->size, m->mean);
    kernels->scale(m->mean, m->mean, share, m->size);
    for (int64_t i = 0; i < x->rows; i++)
        kernels->combine(centred + i * m->size, sqrtf(share), cg_point(x, i), -sqrtf(share),
                         m->mean, m->size);
    cg_quick_product(device, CG_ATB, m->size, m->size, x->rows, centred, centred, m->covariance);
    return CORREGEN_OK;
}

corregen_status cg_measure_points(const cg_device *device, const cg_points *x, cg_arena *arena,
                                  cg_marginal *marginal)
{
    *marginal = (cg_marginal){CG_SKETCH, x->columns, CG_NEW(arena, float, x->columns),
                              CG_NEW_TABLE(arena, float, x->columns, x->columns)};
    CG_TRY(cg_arena_status(arena));
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, measure(device, x, marginal, &scratch));
}

corregen_status cg_measure_marginal(const cg_features *rows, int64_t part, cg_arena *arena,
                                    cg_marginal *marginal)
{
    const cg_points x = cg_features_table(rows, part);
    CG_TRY(cg_measure_points(rows->device, &x, arena, marginal));
    marginal->part = part;
    return CORREGEN_OK;
}

float cg_correlation_of(const cg_cca_task *task, int64_t variate)
{
    const int64_t sizes[2] = {task->marginals[0]->size, task->marginals[1]->size};
    double r = 0;
    for (int64_t i = 0; i < sizes[0]; i++)
        r += task->maps[0][variate * sizes[0] + i] *
             cg_portable_kernels.dot(task->cross + i * sizes[1], task->maps[1] + variate * sizes[1],
                                     sizes[1]);
    return (float)r;
}

typedef struct solver {
    const cg_device *device;
    const cg_cca_task *task;
    int64_t sizes[2];
    float *whiteners[2];
    float *whitened; /* the cross-covariance */
    float *thin[2];  /* a side's size x the subspace's width */
    float *room;
    cg_subspace subspace;
} solver;

static corregen_status find_whitener(const solver *s, int side, double *factor)
{
    const int64_t size = s->sizes[side];
    const float *covariance = s->task->marginals[side]->covariance;
    const double pairs = fmax(1, s->task->pairs);
    double variance = 0;
    for (int64_t i = 0; i < size * size; i++)
        factor[i] = covariance[i];
    for (int64_t i = 0; i < size; i++)
        variance += factor[i * (size + 1)];
    const double share = fmax(LEAST_RIDGE, RIDGE * (double)size / pairs) / pairs;
    /* The floors are above the rounding of the covariance in float32. */
    for (int64_t i = 0; i < size; i++)
        factor[i * (size + 1)] += variance * fmax(share, 1e-5) + 1e-9;
    CG_TRY(cg_inverse_root(s->device, factor, size));
    for (int64_t i = 0; i < size * size; i++)
        s->whiteners[side][i] = (float)factor[i];
    return CORREGEN_OK;
}

static corregen_status apply_cross_twice(void *context, const double *basis, int64_t width,
                                         double *image)
{
    const solver *s = context;
    for (int64_t i = 0; i < s->sizes[1] * width; i++)
        s->thin[1][i] = (float)basis[i];
    cg_quick_product(s->device, CG_AB, s->sizes[0], width, s->sizes[1], s->whitened, s->thin[1],
                     s->thin[0]);
    cg_quick_product(s->device, CG_ATB, s->sizes[1], width, s->sizes[0], s->whitened, s->thin[0],
                     s->thin[1]);
    for (int64_t i = 0; i < s->sizes[1] * width; i++)
        image[i] = s->thin[1][i];
    return CORREGEN_OK;
}

/* From the directions in `thin`, which are variates x size here. */
static void write_map(const solver *s, int side, float *map)
{
    const cg_kernels *kernels = s->device->kernels;
    const int64_t variates = s->task->variates;
    const int64_t size = s->sizes[side];
    cg_quick_product(s->device, CG_AB, variates, size, size, s->thin[side], s->whiteners[side],
                     map);
    cg_quick_product(s->device, CG_AB, variates, size, size, map,
                     s->task->marginals[side]->covariance, s->room);
    for (int64_t c = 0; c < variates; c++) {
        const float variance = kernels->dot(map + c * size, s->room + c * size, size);
        kernels->scale(map + c * size, map + c * size, variance > 1e-12F ? 1 / sqrtf(variance) : 0,
                       size);
    }
}

static corregen_status solve_one(solver *s, int64_t problem)
{
    const cg_cca_task *task = s->task;
    const int64_t *sizes = s->sizes;
    CG_TRY(cg_progress(s->device, 0, 1));
    cg_quick_product(s->device, CG_AB, sizes[0], sizes[1], sizes[0], s->whiteners[0],
                     task->cross + problem * sizes[0] * sizes[1], s->room);
    cg_quick_product(s->device, CG_ABT, sizes[0], sizes[1], sizes[1], s->room, s->whiteners[1],
                     s->whitened);
    CG_TRY(cg_subspace_solve(s->device, &s->subspace, apply_cross_twice, s, SVD_ROUNDS,
                             cg_random_stream(0, CG_RANDOM_AUDIT, problem)));
    for (int64_t c = 0; c < task->variates; c++)
        for (int64_t i = 0; i < sizes[1]; i++)
            s->thin[1][c * sizes[1] + i] = (float)s->subspace.vectors[i * s->subspace.width + c];
    cg_quick_product(s->device, CG_ABT, task->variates, sizes[0], sizes[1], s->thin[1], s->whitened,
                     s->thin[0]);
    for (int side = 0; side < 2; side++)
        write_map(s, side, task->maps[side] + problem * task->variates * sizes[side]);
    return CORREGEN_OK;
}

static corregen_status solve(solver *s, cg_arena *scratch)
{
    const int64_t largest = cg_max(s->sizes[0], s->sizes[1]);
    const int64_t width = cg_min(s->sizes[1], s->task->variates + SPARE_VARIATES);
    double *factor = CG_NEW_TABLE(scratch, double, largest, largest);
    s->room = CG_NEW_TABLE(scratch, float, largest, largest);
    s->whitened = CG_NEW_TABLE(scratch, float, s->sizes[0], s->sizes[1]);
    cg_subspace_allocate(&s->subspace, s->sizes[1], width, scratch);
    for (int side = 0; side < 2; side++) {
        s->whiteners[side] = CG_NEW_TABLE(scratch, float, s->sizes[side], s->sizes[side]);
        s->thin[side] = CG_NEW_TABLE(scratch, float, s->sizes[side], width);
        CG_TRY(cg_arena_status(scratch));
        CG_TRY(find_whitener(s, side, factor));
    }
    for (int64_t problem = 0; problem < s->task->count; problem++)
        CG_TRY(solve_one(s, problem));
    return CORREGEN_OK;
}

corregen_status cg_solve_cca(const cg_device *device, const cg_cca_task *task,
                             const cg_arena *memory)
{
    solver s = {device, task, .sizes = {task->marginals[0]->size, task->marginals[1]->size}};
    cg_arena scratch = cg_arena_like(memory);
    return cg_arena_release(&scratch, solve(&s, &scratch));
}

/* The M-step. Each fold's model is fitted to the pairs of the other folds: CCA, then a mixture on
 * the variates that hold up on held-out pairs, and prototypes. */
#include "audit/score/fitting.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/products.h"
#include "kernels/rows.h"

#include <math.h>

#define LARGEST_CORRELATION 0.9995
#define LEAST_CORRELATION   0.05
#define SIGNIFICANT         1.5  /* standard errors */
#define TRUSTED             0.3F /* a lighter pair shapes no component and no prototype */

typedef struct fitting {
    cg_scorer *scorer;
    const cg_device *device;
    const cg_marginal *const *marginals;
    const cg_training *training;
    cg_arena *arena;
    cg_arena *scratch;
    cg_points inputs[2];
    float *rooms[2]; /* for a table of each side's inputs */
    float *joined;   /* for a table of both sides' variates or sketches */
    float *weights;
    double total; /* of the weights */
} fitting;

static int64_t fold_size(const cg_training *t, int fold)
{
    return t->starts[fold + 1] - t->starts[fold];
}

static cg_points fold_of(const cg_training *t, const cg_points *table, int fold)
{
    return (cg_points){cg_point(table, t->starts[fold]), fold_size(t, fold), table->columns};
}

/* For each fold, the weighted cross-covariance of the others. */
static void measure_cross(const fitting *f, float *cross)
{
    const cg_kernels *kernels = f->device->kernels;
    const cg_training *t = f->training;
    const int64_t cells = f->inputs[0].columns * f->inputs[1].columns;
    float *all = cross + CG_FOLDS * cells;
    for (int fold = 0; fold < CG_FOLDS; fold++) {
        for (int side = 0; side < 2; side++)
            for (int64_t i = 0, row = t->starts[fold]; i < fold_size(t, fold); i++, row++) {
                const float weight = side == 0 ? t->weights[row] / (float)fmax(1, f->total) : 1;
                kernels->combine(f->rooms[side] + i * f->inputs[side].columns, weight,
                                 cg_point(&f->inputs[side], row), -weight, f->marginals[side]->mean,
                                 f->inputs[side].columns);
            }
        if (fold_size(t, fold) > 0)
            cg_quick_product(f->device, CG_ATB, f->inputs[0].columns, f->inputs[1].columns,
                             fold_size(t, fold), f->rooms[0], f->rooms[1], cross + fold * cells);
        kernels->combine(all, 1, all, 1, cross + fold * cells, cells);
    }
    for (int fold = 0; fold < CG_FOLDS; fold++)
        kernels->combine(cross + fold * cells, 1, all, -1, cross + fold * cells, cells);
}

static corregen_status fit_maps(const fitting *f)
{
    cg_scorer *scorer = f->scorer;
    const int64_t variates = scorer->variates;
    float *cross =
        CG_NEW_TABLE(f->scratch, float, CG_FOLDS + 1, f->inputs[0].columns * f->inputs[1].columns);
    float *origins = CG_NEW_TABLE(f->arena, float, (int64_t)2 * CG_FOLDS, variates);
    cg_cca_task task = {
        {f->marginals[0], f->marginals[1]}, f->total, variates, CG_FOLDS, .cross = cross};
    for (int side = 0; side < 2; side++)
        task.maps[side] =
            CG_NEW_TABLE(f->arena, float, CG_FOLDS *variates, f->inputs[side].columns);
    CG_TRY(cg_arena_status(f->arena));
    CG_TRY(cg_arena_status(f->scratch));
    measure_cross(f, cross);
    CG_TRY(cg_solve_cca(f->device, &task, f->scratch));
    for (int i = 0; i < 2 * CG_FOLDS; i++) {
        const cg_marginal *marginal = f->marginals[i % 2];
        cg_fold_side *side = &scorer->folds[i / 2].sides[i % 2];
        side->map = task.maps[i % 2] + i / 2 * variates * marginal->size;
        side->origin = origins + i * variates;
        cg_row_products(f->device, 1, variates, marginal->size, marginal->mean, side->map,
                        side->origin);
    }
    return CORREGEN_OK;
}

static void measure_correlations(const fitting *f)
{
    const cg_training *t = f->training;
    const int64_t variates = f->scorer->variates;
    double sums[CG_MAX_VARIATES][3] = {{0}};
    for (int fold = 0; fold < CG_FOLDS; fold++) {
        for (int side = 0; side < 2; side++) {
            const cg_points held_out = fold_of(t, &f->inputs[side], fold);
            cg_map_to_variates(f->device, f->scorer, fold, side, &held_out, f->rooms[side]);
        }
        for (int64_t i = 0; i < fold_size(t, fold); i++)
            for (int64_t c = 0; c < variates; c++) {
                const double weight = t->weights[t->starts[fold] + i];
                const double a = f->rooms[0][i * variates + c];
                const double b = f->rooms[1][i * variates + c];
                sums[c][0] += weight * a * b;
                sums[c][1] += weight * a * a;
                sums[c][2] += weight * b * b;
            }
    }
    for (int64_t c = 0; c < variates; c++) {
        const double r = sums[c][0] > 0 ? sums[c][0] / sqrt(sums[c][1] * sums[c][2]) : 0;
        f->scorer->correlations[c] =
            (float)fmax(LEAST_CORRELATION / 5, fmin(LARGEST_CORRELATION, r));
    }
}

/* Keeps the variates up to where the correlations, averaged in threes, sink into the noise. */
static int64_t count_real_variates(const fitting *f)
{
    const float *r = f->scorer->correlations;
    const int64_t last = f->scorer->variates - 1;
    const double least = fmax(LEAST_CORRELATION, SIGNIFICANT / sqrt(fmax(1, f->total)));
    int64_t kept = 1;
    while (kept <= last &&
           r[kept] + r[cg_min(kept + 1, last)] + r[cg_min(kept + 2, last)] >= 3 * least)
        kept++;
    return kept;
}

/* Puts the two sides of the trusted pairs outside the fold next to each other. It takes the folds
 * in turns, so that any first few are a fair sample. */
static cg_points join_trusted(const fitting *f, int fold, const cg_points sides[2])
{
    const cg_training *t = f->training;
    cg_points joined = {f->joined, 0, sides[0].columns + sides[1].columns};
    for (int64_t place = 0, seen = 0; seen < t->count; place++)
        for (int other = 0; other < CG_FOLDS; other++) {
            const int64_t row = t->starts[other] + place;
            seen += place < fold_size(t, other);
            if (place >= fold_size(t, other) || other == fold || t->weights[row] < TRUSTED)
                continue;
            float *out = f->joined + joined.rows * joined.columns;
            cg_copy(out, cg_point(&sides[0], row), sides[0].columns);
            cg_copy(out + sides[0].columns, cg_point(&sides[1], row), sides[1].columns);
            f->weights[joined.rows++] = t->weights[row];
        }
    return joined;
}

static corregen_status fit_mixture(const fitting *f, int fold)
{
    cg_points variates[2];
    for (int side = 0; side < 2; side++) {
        cg_map_to_variates(f->device, f->scorer, fold, side, &f->inputs[side], f->rooms[side]);
        variates[side] = (cg_points){f->rooms[side], f->training->count, f->scorer->variates};
    }
    const cg_points joined = join_trusted(f, fold, variates);
    return cg_fit_mixture(&f->scorer->folds[fold], f->device, &joined, f->weights,
                          f->scorer->correlations, f->arena);
}

static corregen_status fit_prototypes(const fitting *f, int fold, int64_t most, float *means)
{
    const cg_kernels *kernels = f->device->kernels;
    cg_fold_model *model = &f->scorer->folds[fold];
    cg_points units[2];
    for (int side = 0; side < 2; side++) {
        const cg_points sketches = cg_features_table(&f->training->sides[side], CG_SKETCH);
        cg_unit_rows(kernels, sketches.values, sketches.rows, sketches.columns, f->rooms[side],
                     NULL);
        units[side] = (cg_points){f->rooms[side], sketches.rows, sketches.columns};
    }
    const cg_points joined = join_trusted(f, fold, units);
    model->prototypes = most;
    CG_TRY(cg_find_local_means(f->device, &joined, units[0].columns, f->scratch, means,
                               &model->prototypes));
    for (int side = 0; side < 2; side++) {
        const int64_t width = units[side].columns;
        float *kept = model->sides[side].prototypes =
            CG_NEW_TABLE(f->arena, float, model->prototypes, width);
        CG_TRY(cg_arena_status(f->arena));
        for (int64_t k = 0; k < model->prototypes; k++)
            cg_unit_rows(kernels, means + k * joined.columns + side * units[0].columns, 1, width,
                         kept + k * width, NULL);
    }
    return CORREGEN_OK;
}

static corregen_status fit(fitting *f, int64_t most_prototypes)
{
    const cg_training *t = f->training;
    cg_scorer *scorer = f->scorer;
    int64_t width = 0;
    for (int side = 0; side < 2; side++) {
        scorer->inputs[side] = f->marginals[side]->part;
        f->inputs[side] = cg_features_table(&t->sides[side], scorer->inputs[side]);
        f->rooms[side] = CG_NEW_TABLE(f->scratch, float, t->count, f->inputs[side].columns);
        width += cg_max(cg_part_width(t->sides[side].reading, CG_SKETCH),
                        cg_min(CG_MAX_VARIATES, f->inputs[side].columns));
    }
    scorer->variates = cg_min(CG_MAX_VARIATES, cg_min(f->inputs[0].columns, f->inputs[1].columns));
    scorer->correlations = CG_NEW(f->arena, float, scorer->variates);
    f->joined = CG_NEW_TABLE(f->scratch, float, t->count, width);
    f->weights = CG_NEW(f->scratch, float, t->count);
    float *means = CG_NEW_TABLE(f->scratch, float, most_prototypes, width);
    CG_TRY(fit_maps(f));
    measure_correlations(f);
    scorer->variates = count_real_variates(f);
    for (int fold = 0; fold < CG_FOLDS; fold++) {
        CG_TRY(cg_progress(f->device, 0, 1));
        CG_TRY(fit_mixture(f, fold));
        CG_TRY(fit_prototypes(f, fold, most_prototypes, means));
    }
    return CORREGEN_OK;
}

corregen_status cg_fit_scorer(cg_scorer *scorer, const cg_device *device,
                              const cg_marginal *const marginals[2], const cg_training *training,
                              int64_t most_prototypes, cg_arena *arena)
{
    cg_arena scratch = cg_arena_like(arena);
    *scorer = (cg_scorer){0};
    fitting f = {scorer,
                 device,
                 marginals,
                 training,
                 arena,
                 &scratch,
                 .total = device->kernels->sum(training->weights, training->count)};
    return cg_arena_release(&scratch, fit(&f, most_prototypes));
}

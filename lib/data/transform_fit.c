#include "data/transform_fit.h"

#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "kernels/subspace.h"

#include <math.h>
#include <stdlib.h>

enum {
    SPARE_COMPONENTS = 16, /* they speed up the convergence of the others */
    PCA_ROUNDS = 4
};

/* A deviation this small beside its mean is rounding, and the column is constant. */
#define CONSTANT 1e-13

/* Whitening stops at this floor: a share of the largest variance plus a multiple of the median. */
#define FLOOR_OF_LARGEST 0.01
#define FLOOR_OF_MEDIAN  5

#define AMOUNTS_NEGATIVE_SHARE 0.15 /* amounts stay amounts under some additive noise */
#define COUNTS_ZERO_SHARE      0.75
#define MIXED_UNITS_RATIO      30 /* of the largest deviation to the median */

corregen_status cg_transform_allocate(cg_transform *transform, int64_t kind, int64_t inputs,
                                      int64_t components, cg_arena *arena)
{
    *transform = (cg_transform){
        .kind = kind, .inputs = inputs, .components = cg_min(components, inputs), .gain = 1};
    if (inputs * transform->components > CORREGEN_MAX_PARAMETERS)
        return CG_FAIL(CORREGEN_ERROR_LIMIT,
                       "a view's columns times its components must be at most %d",
                       CORREGEN_MAX_PARAMETERS);
    transform->idf = CG_NEW_TABLE(arena, double, kind == CG_PREPROCESS_TFIDF, inputs);
    transform->mean = CG_NEW(arena, double, inputs);
    transform->scale = CG_NEW(arena, double, inputs);
    transform->basis = CG_NEW_TABLE(arena, double, inputs, transform->components);
    transform->origin = CG_NEW(arena, double, transform->components);
    CG_TRY(cg_arena_status(arena));
    for (int64_t j = 0; j < inputs; j++)
        transform->scale[j] = 1;
    return CORREGEN_OK;
}

typedef struct column {
    double count; /* of entries that are not zero */
    double mean;
    double variance;
} column;

typedef struct census {
    const cg_transform *transform;
    const cg_row_scratch *scratch;
    column *columns;
    double rows;
    double entries;
    double negatives;
} census;

static void count_row(void *context, const corregen_matrix *matrix, int64_t row)
{
    census *c = context;
    const cg_entries e = cg_transform_elementwise(c->transform, matrix, row, c->scratch, 0);
    c->rows++;
    c->entries += (double)e.count;
    for (int64_t i = 0; i < e.count; i++) {
        column *stats = &c->columns[e.columns[i]];
        const double gap = e.values[i] - stats->mean;
        stats->mean += gap / ++stats->count;
        stats->variance += gap * (e.values[i] - stats->mean);
        c->negatives += e.values[i] < 0;
    }
}

/* The moments of the transformed columns: Welford's over the entries, with the zeros joined
 * afterwards. */
static corregen_status take_census(const cg_transform *transform, const cg_sampled_view *view,
                                   cg_arena *arena, census *c)
{
    *c = (census){.transform = transform,
                  .scratch = view->scratch,
                  .columns = CG_NEW(arena, column, transform->inputs)};
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_sample_visit(view->sample, view->view, count_row, c));
    if (c->rows == 0)
        return CG_FAIL(CORREGEN_ERROR_DATA, "view %d is absent from every row that was sampled",
                       view->view);
    for (column *stats = c->columns; stats < c->columns + transform->inputs; stats++) {
        const double share = stats->count / c->rows;
        stats->variance =
            stats->variance / c->rows + stats->mean * stats->mean * share * (1 - share);
        stats->mean *= share;
        if (sqrt(stats->variance) <= CONSTANT * fabs(stats->mean))
            stats->variance = 0;
    }
    return CORREGEN_OK;
}

static corregen_status fit_idf(cg_transform *transform, const cg_sampled_view *view,
                               cg_arena *arena)
{
    const cg_transform raw = {.kind = CG_PREPROCESS_NONE, .inputs = transform->inputs};
    census c;
    CG_TRY(take_census(&raw, view, arena, &c));
    for (int64_t j = 0; j < transform->inputs; j++)
        transform->idf[j] = 1 + log((1 + c.rows) / (1 + c.columns[j].count));
    return CORREGEN_OK;
}

typedef struct totals {
    const cg_row_scratch *scratch;
    double *values;
    int64_t count;
} totals;

static void add_total(void *context, const corregen_matrix *matrix, int64_t row)
{
    totals *t = context;
    const int64_t count =
        cg_matrix_read_entries(matrix, row, t->scratch->columns, t->scratch->values);
    for (int64_t i = 0; i < count; i++)
        t->values[t->count] += fabs(t->scratch->values[i]);
    t->count += count > 0;
}

static int by_rising_value(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static corregen_status fit_median_total(cg_transform *transform, const cg_sampled_view *view,
                                        cg_arena *arena)
{
    totals t = {view->scratch, CG_NEW(arena, double, view->sample->count), 0};
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_sample_visit(view->sample, view->view, add_total, &t));
    qsort(t.values, (size_t)t.count, sizeof *t.values, by_rising_value);
    transform->median_total = t.count > 0 ? t.values[t.count / 2] : 1;
    return CORREGEN_OK;
}

static corregen_status fit_columns(cg_transform *transform, const cg_sampled_view *view,
                                   cg_arena *arena)
{
    census c;
    CG_TRY(take_census(transform, view, arena, &c));
    if (transform->kind == CG_PREPROCESS_NONE && transform->components == 0)
        return CORREGEN_OK;
    const bool standardizes = transform->kind == CG_PREPROCESS_STANDARDIZE;
    double total = 0;
    for (int64_t j = 0; j < transform->inputs; j++) {
        const double variance = c.columns[j].variance;
        transform->mean[j] = c.columns[j].mean;
        if (standardizes)
            transform->scale[j] = variance > 0 ? 1 / sqrt(variance) : 0;
        total += variance;
    }
    transform->gain = standardizes || total == 0 ? 1 : sqrt((double)transform->inputs / total);
    return CORREGEN_OK;
}

static void project_mean(const cg_transform *transform, const double *basis, int64_t width,
                         double *origin)
{
    memset(origin, 0, (size_t)width * sizeof *origin);
    for (int64_t j = 0; j < transform->inputs; j++)
        for (int64_t c = 0; c < width; c++)
            origin[c] += transform->mean[j] * transform->scale[j] * basis[j * width + c];
}

/* A pass that projects each centred row on a basis. */
typedef struct projection {
    const cg_transform *transform;
    const cg_sampled_view *view;
    const double *basis;
    int64_t width;
    double *image; /* NULL, or gets the sum of row' * projected row */
    double rows;
    double squares;
    double origin[CG_MAX_COMPONENTS + SPARE_COMPONENTS];
    double sums[CG_MAX_COMPONENTS + SPARE_COMPONENTS];
} projection;

static void project_row(void *context, const corregen_matrix *matrix, int64_t row)
{
    projection *p = context;
    const cg_kernels *kernels = p->view->device->kernels;
    _Alignas(64) double projected[CG_MAX_COMPONENTS + SPARE_COMPONENTS];
    cg_entries entries = cg_transform_elementwise(p->transform, matrix, row, p->view->scratch, 0);
    cg_transform_project(kernels, p->transform, &entries, p->basis, p->origin, p->width, projected);
    if (p->image)
        kernels->sparse_scatter(&entries, projected, p->width, p->image);
    p->rows++;
    for (int64_t c = 0; c < p->width; c++) {
        p->sums[c] += projected[c];
        p->squares += projected[c] * projected[c];
    }
}

static corregen_status run_projection(projection *p, const double *basis, int64_t width,
                                      double *image)
{
    *p = (projection){
        .transform = p->transform, .view = p->view, .basis = basis, .width = width, .image = image};
    project_mean(p->transform, basis, width, p->origin);
    return cg_sample_visit(p->view->sample, p->view->view, project_row, p);
}

static corregen_status apply_covariance(void *context, const double *basis, int64_t width,
                                        double *image)
{
    projection *p = context;
    const cg_transform *t = p->transform;
    CG_TRY(run_projection(p, basis, width, image));
    for (int64_t j = 0; j < t->inputs; j++)
        for (int64_t c = 0; c < width; c++)
            image[j * width + c] =
                (image[j * width + c] - t->mean[j] * t->scale[j] * p->sums[c]) / p->rows;
    return CORREGEN_OK;
}

/* Strong components are evened out, so that no one of them hides the rest; weak ones, mostly noise,
 * stay weak. Where components were cut off, each fades as its variance nears the last one's, so
 * that the exact count does not matter. */
static corregen_status fit_components(cg_transform *transform, const cg_sampled_view *view,
                                      uint64_t seed, cg_arena *arena)
{
    const int64_t kept = transform->components;
    cg_subspace axes;
    cg_subspace_allocate(&axes, transform->inputs,
                         cg_min(kept + SPARE_COMPONENTS, transform->inputs), arena);
    CG_TRY(cg_arena_status(arena));
    projection p = {.transform = transform, .view = view};
    CG_TRY(cg_subspace_solve(view->device, &axes, apply_covariance, &p, PCA_ROUNDS,
                             cg_random_stream(seed, CG_RANDOM_PCA, view->view)));

    const double *variances = axes.values;
    const double floor = FLOOR_OF_LARGEST * variances[0] + FLOOR_OF_MEDIAN * variances[kept / 2];
    const double cut = kept < transform->inputs ? variances[kept] : 0;
    for (int64_t c = 0; c < kept; c++) {
        const double weight =
            variances[c] > 0 ? (1 - cut / variances[c]) / sqrt(variances[c] + floor) : 0;
        for (int64_t j = 0; j < transform->inputs; j++)
            transform->basis[j * kept + c] = weight * axes.vectors[j * axes.width + c];
    }
    return CORREGEN_OK;
}

/* Gives the components a root mean square of 1. */
static corregen_status fit_gain(cg_transform *transform, const cg_sampled_view *view)
{
    projection p = {.transform = transform, .view = view};
    CG_TRY(run_projection(&p, transform->basis, transform->components, NULL));
    memcpy(transform->origin, p.origin, (size_t)transform->components * sizeof *p.origin);
    transform->gain = p.squares > 0 ? sqrt(p.rows * (double)transform->components / p.squares) : 1;
    return CORREGEN_OK;
}

static corregen_status fit(cg_transform *transform, const cg_sampled_view *view,
                           const uint64_t *seed, cg_arena *arena)
{
    if (seed && transform->kind == CG_PREPROCESS_TFIDF)
        CG_TRY(fit_idf(transform, view, arena));
    if (seed && transform->kind == CG_PREPROCESS_COUNTS)
        CG_TRY(fit_median_total(transform, view, arena));
    CG_TRY(fit_columns(transform, view, arena));
    if (transform->components == 0)
        return CORREGEN_OK;
    if (seed)
        CG_TRY(fit_components(transform, view, *seed, arena));
    return fit_gain(transform, view);
}

corregen_status cg_transform_fit(cg_transform *transform, const cg_sampled_view *view,
                                 uint64_t seed)
{
    cg_arena arena = cg_arena_like(view->memory);
    return cg_arena_release(&arena, fit(transform, view, &seed, &arena));
}

corregen_status cg_transform_refit(cg_transform *transform, const cg_sampled_view *view)
{
    cg_arena arena = cg_arena_like(view->memory);
    return cg_arena_release(&arena, fit(transform, view, NULL, &arena));
}

static int by_falling_variance(const void *left, const void *right)
{
    const double a = ((const column *)left)->variance;
    const double b = ((const column *)right)->variance;
    return (a < b) - (a > b);
}

static bool has_mixed_units(column *columns, int64_t count)
{
    qsort(columns, (size_t)count, sizeof *columns, by_falling_variance);
    while (count > 1 && columns[count - 1].variance == 0)
        count--;
    return sqrt(columns[0].variance) > MIXED_UNITS_RATIO * sqrt(columns[count / 2].variance);
}

static corregen_status choose(const cg_sampled_view *view, cg_arena *arena, int64_t *kind)
{
    const cg_transform raw = {.kind = CG_PREPROCESS_NONE,
                              .inputs = view->sample->data->columns[view->view]};
    census c;
    CG_TRY(take_census(&raw, view, arena, &c));
    const double cells = c.rows * (double)raw.inputs;
    const bool amounts = c.negatives < AMOUNTS_NEGATIVE_SHARE * cells;
    if (amounts && cells - c.entries > COUNTS_ZERO_SHARE * cells)
        *kind = CG_PREPROCESS_TFIDF;
    else if (has_mixed_units(c.columns, raw.inputs))
        *kind = CG_PREPROCESS_STANDARDIZE;
    else
        *kind = amounts ? CG_PREPROCESS_ROOT : CG_PREPROCESS_CENTER;
    return CORREGEN_OK;
}

corregen_status cg_transform_choose(const cg_sampled_view *view, int64_t *kind)
{
    cg_arena arena = cg_arena_like(view->memory);
    return cg_arena_release(&arena, choose(view, &arena, kind));
}

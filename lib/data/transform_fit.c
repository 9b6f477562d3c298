#include "data/transform_fit.h"

#include "core/error.h"
#include "core/numbers.h"
#include "data/pca.h"

#include <math.h>

enum {
    PCA_ROUNDS = 3,
    REFIT_BLOCK_ROWS = 256
};

/* Whitening stops at this floor: a share of the largest variance plus a multiple of the median. */
#define FLOOR_OF_LARGEST 0.01
#define FLOOR_OF_MEDIAN  5

/* Of the mean variance. It keeps the estimate of a missing cell stable where no axis was cut off.
 */
#define LEAST_NOISE 0.01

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
    transform->basis = CG_NEW_TABLE(arena, float, inputs, transform->components);
    transform->origin = CG_NEW(arena, double, transform->components);
    transform->signal = CG_NEW(arena, double, transform->components);
    CG_TRY(cg_arena_status(arena));
    for (int64_t j = 0; j < inputs; j++)
        transform->scale[j] = 1;
    return CORREGEN_OK;
}

static corregen_status fit_elementwise(cg_transform *transform, const cg_sampled_view *view,
                                       cg_arena *arena)
{
    if (transform->kind != CG_PREPROCESS_TFIDF && transform->kind != CG_PREPROCESS_COUNTS)
        return CORREGEN_OK;
    cg_census raw;
    CG_TRY(cg_take_census(view, NULL, arena, &raw));
    if (transform->kind == CG_PREPROCESS_COUNTS)
        transform->median_total = cg_median(raw.totals, raw.total_count);
    else
        for (int64_t j = 0; j < transform->inputs; j++)
            transform->idf[j] = 1 + log((1 + raw.columns[j].cells) / (1 + raw.columns[j].entries));
    return CORREGEN_OK;
}

/* Words are standardised half way. Else each of the commonest would be a component by itself, and
 * all the way, the rare words of two near copies would be one. */
static double scale_of_column(int64_t kind, double variance)
{
    if (kind != CG_PREPROCESS_STANDARDIZE && kind != CG_PREPROCESS_TFIDF)
        return 1;
    if (variance == 0)
        return 0;
    return 1 / sqrt(kind == CG_PREPROCESS_TFIDF ? sqrt(variance) : variance);
}

corregen_status cg_transform_fit_columns(cg_transform *transform, const cg_sampled_view *view,
                                         cg_arena *arena, int64_t *rows)
{
    cg_census census;
    CG_TRY(cg_take_census(view, transform, arena, &census));
    *rows = census.rows;
    const bool standardizes = transform->kind == CG_PREPROCESS_STANDARDIZE;
    double total = 0;
    for (int64_t j = 0; j < transform->inputs; j++) {
        const double variance = census.columns[j].variance;
        const bool left_out = view->left_out && view->left_out[j];
        transform->mean[j] = census.columns[j].mean;
        transform->scale[j] = left_out ? 0 : scale_of_column(transform->kind, variance);
        total += transform->scale[j] * transform->scale[j] * variance;
    }
    const bool rescales = !standardizes && !cg_transform_is_identity(transform) && total > 0;
    transform->gain = rescales ? sqrt((double)transform->inputs) / sqrt(total) : 1;
    return CORREGEN_OK;
}

/* Strong components are evened out, so that no one of them hides the rest; weak ones, mostly noise,
 * stay weak. Where components were cut off, each fades as its variance nears the first one cut, so
 * that the exact count does not matter. The gain then gives the outputs a root mean square of 1. */
static void weight_axes(cg_transform *transform, const cg_pca *pca)
{
    const int64_t kept = transform->components;
    const double *variances = pca->variances;
    const double floor = FLOOR_OF_LARGEST * variances[0] + FLOOR_OF_MEDIAN * variances[kept / 2];
    const double cut = kept < pca->count ? variances[kept] : 0;
    double noise = cut;
    for (int64_t c = 0; c < kept; c++)
        noise += LEAST_NOISE * variances[c] / (double)kept;

    double weights[CG_MAX_COMPONENTS] = {0};
    double squares = 0;
    for (int64_t c = 0; c < kept && variances[c] > cut; c++) {
        const double excess = variances[c] - cut;
        weights[c] = excess / variances[c] * sqrt(floor / (variances[c] + floor));
        transform->signal[c] = sqrt(excess / (excess + noise)) / weights[c];
        squares += weights[c] * weights[c] * variances[c];
    }
    for (int64_t j = 0; j < transform->inputs; j++)
        for (int64_t c = 0; c < kept; c++)
            transform->basis[j * kept + c] = (float)(weights[c] * pca->axes[j * pca->count + c]);
    if (squares > 0)
        transform->gain *= sqrt((double)kept / squares);
}

static corregen_status fit(cg_transform *transform, const cg_sampled_view *view, uint64_t seed,
                           cg_arena *arena)
{
    int64_t rows = 0;
    CG_TRY(fit_elementwise(transform, view, arena));
    CG_TRY(cg_transform_fit_columns(transform, view, arena, &rows));
    if (transform->components == 0)
        return CORREGEN_OK;
    cg_pca pca = {.count = cg_min(transform->components + 1, transform->inputs),
                  .rounds = PCA_ROUNDS,
                  .random = cg_random_stream(seed, CG_RANDOM_PCA, 0)};
    CG_TRY(cg_pca_fit(&pca, transform, view, rows, arena));
    weight_axes(transform, &pca);
    cg_transform_update_origin(transform);
    return CORREGEN_OK;
}

corregen_status cg_transform_fit(cg_transform *transform, const cg_sampled_view *view,
                                 uint64_t seed)
{
    cg_arena arena = cg_arena_like(view->memory);
    return cg_arena_release(&arena, fit(transform, view, seed, &arena));
}

static corregen_status sum_squared_outputs(const cg_transform *transform,
                                           const cg_sampled_view *view, cg_arena *arena,
                                           double *squares)
{
    const cg_sample *sample = view->sample;
    const cg_device serial = cg_device_serial(view->device); /* the scratch may have one room */
    float *outputs = CG_NEW_TABLE(arena, float, REFIT_BLOCK_ROWS, transform->components);
    CG_TRY(cg_arena_status(arena));
    for (int64_t first = 0; first < sample->count; first += REFIT_BLOCK_ROWS) {
        CG_TRY(cg_sampled_view_progress(view, CG_CENSUS_SHARE));
        int64_t places[REFIT_BLOCK_ROWS];
        cg_rows rows;
        CG_TRY(cg_data_read(sample->data, view->view, sample->rows + first,
                            cg_min(REFIT_BLOCK_ROWS, sample->count - first), places, &rows));
        cg_transform_rows(&serial, transform, &rows, view->scratch, outputs);
        *squares += serial.kernels->dot(outputs, outputs, rows.count * transform->components);
    }
    return CORREGEN_OK;
}

static corregen_status refit(cg_transform *transform, const cg_sampled_view *view, cg_arena *arena)
{
    int64_t rows = 0;
    transform->correction = (cg_correction){0};
    CG_TRY(cg_transform_fit_columns(transform, view, arena, &rows));
    if (transform->components == 0)
        return CORREGEN_OK;
    cg_transform_update_origin(transform);
    double squares = 0;
    CG_TRY(sum_squared_outputs(transform, view, arena, &squares));
    if (squares > 0)
        transform->gain *= sqrt((double)(rows * transform->components) / squares);
    return CORREGEN_OK;
}

corregen_status cg_transform_refit(cg_transform *transform, const cg_sampled_view *view)
{
    cg_arena arena = cg_arena_like(view->memory);
    return cg_arena_release(&arena, refit(transform, view, &arena));
}

/* A start for pairs that are nearly all wrong. Plain CCA drowns in them, but the few right pairs
 * agree far more closely than chance in the strongest components. EM fits a mixture of such pairs
 * and of independent rows, once without each fold, so that the held-out ranks are a fair test. */
#include "audit/start/start.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/products.h"
#include "kernels/rows.h"

enum {
    D = CG_LEADING,
    STEPS = 20,
    STRANGERS = 6 /* of each pair */
};

#define FIRST_SHARE       0.1 /* of right pairs */
#define FIRST_CORRELATION 0.8
#define MOST_CORRELATION  0.98

void cg_level_leading(const cg_kernels *kernels, float *leading, int64_t rows)
{
    float means[D];
    float variances[D];
    int varying = 0;
    kernels->column_moments(leading, rows, D, 0, D, means, variances);
    for (int64_t i = 0; i < rows * D; i++)
        leading[i] =
            variances[i % D] > 1e-9F ? (leading[i] - means[i % D]) / sqrtf(variances[i % D]) : 0;
    for (int c = 0; c < D; c++)
        varying += variances[c] > 1e-9F;
    cg_unit_rows(kernels, leading, rows, D, leading, NULL);
    kernels->scale(leading, leading, sqrtf((float)varying), rows * D);
}

typedef struct search {
    const cg_device *device;
    const cg_training *training;
    float *leading[2];
    float *variates[2];
    float *weights;
    float *scores; /* of the pairs, held out */
    float *strangers;
    int64_t stranger_count;
    float correlations[D];
} search;

static corregen_status find_variates(const search *s)
{
    const int64_t count = s->training->count;
    float cross[D * D];
    float maps[2][D * D];
    double square[D * D] = {0};
    double values[D];
    double work[3 * D];
    for (int64_t i = 0; i < count * D; i++)
        s->variates[0][i] = s->leading[0][i] * s->weights[i / D];
    cg_stable_product(s->device, CG_ATB, D, D, count, s->variates[0], s->leading[1], cross);
    for (int i = 0; i < D * D * D; i++)
        square[i / D] += (double)cross[i % D * D + i / (D * D)] * cross[i % D * D + i / D % D];
    CG_TRY(cg_eigenvectors(s->device, square, D, values, work));
    for (int i = 0; i < D * D; i++)
        maps[1][i] = (float)square[i];
    cg_row_products(s->device, D, D, D, maps[1], cross, maps[0]);
    cg_unit_rows(s->device->kernels, maps[0], D, D, maps[0], NULL);
    for (int side = 0; side < 2; side++)
        cg_row_products(s->device, count, D, D, s->leading[side], maps[side], s->variates[side]);
    return CORREGEN_OK;
}

/* At first they are diluted by the wrong pairs, and are scaled up. */
static void measure_correlations(search *s, bool first)
{
    float products[D] = {0};
    float squares[D] = {0};
    for (int64_t i = 0; i < s->training->count; i++)
        for (int c = 0; c < D; c++) {
            const float a = s->variates[0][i * D + c];
            const float b = s->variates[1][i * D + c];
            products[c] += s->weights[i] * a * b;
            squares[c] += s->weights[i] * (a * a + b * b) / 2;
        }
    for (int c = 0; c < D; c++)
        s->correlations[c] = fminf(MOST_CORRELATION, fmaxf(0, products[c] / (squares[c] + 1e-9F)));
    const float largest = s->device->kernels->maximum(s->correlations, D);
    if (first && largest > 0)
        s->device->kernels->scale(s->correlations, s->correlations, FIRST_CORRELATION / largest, D);
}

static float score_of(const search *s, int64_t row, int64_t column)
{
    return cg_gaussian_log_ratio(s->variates[0] + row * D, s->variates[1] + column * D,
                                 s->correlations, D);
}

static corregen_status fit_without(search *s, int fold)
{
    const cg_training *t = s->training;
    const int64_t first = t->starts[fold];
    const int64_t size = t->starts[fold + 1] - first;
    double share = FIRST_SHARE;
    cg_fill(s->weights, t->count, 1);
    for (int step = 0; step < STEPS; step++) {
        for (int64_t i = 0; step > 0 && i < t->count; i++)
            s->weights[i] =
                1 / (1 + (float)((1 - share) / share) * expf(fminf(30, -score_of(s, i, i))));
        cg_zero(s->weights + first, size);
        if (step > 0)
            share = fmin(0.98, fmax(0.02, s->device->kernels->sum(s->weights, t->count) /
                                              (double)(t->count - size + 1)));
        CG_TRY(find_variates(s));
        measure_correlations(s, step == 0);
    }
    for (int64_t i = first; i < first + size; i++) {
        s->scores[i] = score_of(s, i, i);
        for (int64_t k = 0, other = t->next[i]; k < STRANGERS && other != i;
             k++, other = t->next[other])
            s->strangers[s->stranger_count++] = score_of(s, i, other);
    }
    return cg_progress(s->device, 0, 1);
}

static corregen_status find(search *s, double *evidence, cg_arena *scratch)
{
    const cg_training *t = s->training;
    s->weights = CG_NEW(scratch, float, t->count);
    s->scores = CG_NEW(scratch, float, t->count);
    s->strangers = CG_NEW_TABLE(scratch, float, t->count, STRANGERS);
    uint64_t *keys = CG_NEW_TABLE(scratch, uint64_t, t->count, STRANGERS);
    for (int side = 0; side < 2; side++) {
        const cg_points sketches = cg_features_table(&t->sides[side], CG_SKETCH);
        s->leading[side] = CG_NEW_TABLE(scratch, float, t->count, D);
        s->variates[side] = CG_NEW_TABLE(scratch, float, t->count, D);
        CG_TRY(cg_arena_status(scratch));
        cg_take_leading(&sketches, s->leading[side]);
        cg_level_leading(s->device->kernels, s->leading[side], t->count);
    }
    for (int fold = 0; fold < CG_FOLDS; fold++)
        CG_TRY(fit_without(s, fold));
    const cg_scale scale = cg_scale_of(s->strangers, s->stranger_count, keys);
    cg_ranks ranks = {.pairs = 0};
    for (int64_t i = 0; i < t->count; i++)
        cg_count_rank(&ranks, cg_rank_of(&scale, s->scores[i]), 1);
    if (cg_link_evidence(&ranks) <= *evidence)
        return CORREGEN_OK;
    *evidence = cg_link_evidence(&ranks);
    cg_shares shares = {.similar_mean = CG_LAST_KNOT, .similar_spread = 1};
    cg_estimate_shares(&ranks, false, &shares);
    for (int64_t i = 0; i < t->count; i++)
        t->weights[i] = (float)cg_probability_of_right(&shares, cg_rank_of(&scale, s->scores[i]));
    return CORREGEN_OK;
}

corregen_status cg_find_few_right(const cg_device *device, const cg_training *training,
                                  const cg_arena *memory, double *evidence)
{
    cg_arena scratch = cg_arena_like(memory);
    return cg_arena_release(&scratch,
                            find(&(search){device, .training = training}, evidence, &scratch));
}

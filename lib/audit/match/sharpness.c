/* A score is calibrated against random strangers, but in a matching it competes with the best of
 * them. So each fold's held-out pairs are pulled apart, some are made orphans, and the sharpness is
 * that under which the matching best finds the rest again. */
#include "audit/match/match.h"
#include "audit/score/regression.h"
#include "core/error.h"
#include "core/numbers.h"

enum {
    MOST_ROWS = 600, /* of a fold */
    EDGES = 16,
    STEPS = 12
};

#define ORPHANS   0.25
#define SATURATED 9.2 /* the log of 10^4 */

/* Of a ratio. Products of two are still floats. */
#define LARGEST_LOG  20.0
#define SMALLEST_LOG (-40.0F)

typedef struct prior {
    double means[CG_SHARPNESS_TERMS];
    double deviations[CG_SHARPNESS_TERMS];
} prior;

/* Few right pairs meet few near twins in a trial, so twins are taken to be common until shown rare.
 * Pairs that a scorer chose are all far from strangers, which leaves its scale open; decoys then
 * check its claims. */
static const prior *prior_of(const cg_calibration *c)
{
    static const prior tested = {{1, -0.3, -0.8}, {0.08, 1, 0.2}};
    static const prior self_taught = {{1, -0.3, -0.55}, {0.5, 1, 0.2}};
    return c->self_taught > 0 ? &self_taught : &tested;
}

static double excess_of(double best)
{
    return fmax(0, best - SATURATED) + log1p(exp(-fabs(best - SATURATED)));
}

double cg_log_ratio(const cg_calibration *c, double score, double best)
{
    const double *terms = c->sharpness;
    const double offset = terms[CG_LEVEL] + terms[CG_SATURATION] * excess_of(best);
    /* Lowering a whole row keeps the differences between its edges. */
    const double overflow = fmax(0, terms[CG_SLOPE] * best + offset - LARGEST_LOG);
    return fmax(SMALLEST_LOG, terms[CG_SLOPE] * score + offset - overflow);
}

/* The folds' matchings side by side. A pair has one place, as a row and as a column. */
typedef struct trial {
    const cg_scoring *scoring;
    const cg_training *training;
    const float *testing;
    const cg_shares *shares;
    cg_matching matching;
    int32_t *pairs;
    uint8_t *folds;
    float *pool_sizes; /* of each row's fold */
    float *scores;     /* falling within a row */
} trial;

static corregen_status pull_apart(trial *t, int fold, cg_random *random)
{
    const cg_training *training = t->training;
    cg_matching *m = &t->matching;
    const int64_t first = m->counts[0];
    int64_t count = 0;
    for (int64_t i = training->starts[fold]; i < training->starts[fold + 1] && count < MOST_ROWS;
         i++)
        if (cg_random_uniform(random) < training->weights[i])
            t->pairs[first + count++] = (int32_t)i;
    const int64_t size = llround((double)count / (1 + ORPHANS));
    const cg_row_list lists[2] = {{t->pairs + first, size},
                                  {t->pairs + first + count - size, size}};
    int32_t *ends = m->ends + first * EDGES;
    memset(t->folds + first, fold, (size_t)size);
    memset(t->folds + first + size, CG_FOLDS, (size_t)(count - size));
    CG_TRY(cg_find_candidates(t->scoring, &(cg_candidates){lists, t->folds + first, fold, NULL,
                                                           (int64_t)2 * EDGES, EDGES, EDGES, ends,
                                                           t->scores + first * EDGES}));
    for (int64_t e = 0; e < count * EDGES; e++)
        ends[e] = e >= size * EDGES || ends[e] < 0 ? -1 : (int32_t)(ends[e] + first + count - size);
    const double missed = cg_share_ranked_under(t->shares, EDGES / (double)cg_max(1, size));
    for (int64_t i = first; i < first + count; i++) {
        t->pool_sizes[i] = (float)size;
        m->slacks[0][i] = m->slacks[1][i] = (float)(ORPHANS + (1 - ORPHANS) * missed);
    }
    m->counts[0] = m->counts[1] = first + count;
    return CORREGEN_OK;
}

/* Each row's curvature is taken as if it were alone, which errs towards short steps. */
static void add_row_slopes(const trial *t, int64_t row, cg_slopes *slopes)
{
    const double weight = t->testing[t->pairs[row]];
    const double excess = excess_of(t->scores[row * EDGES]);
    double probabilities[EDGES];
    double mean[CG_SHARPNESS_TERMS] = {0};
    cg_row_posterior(&t->matching, row, probabilities);
    for (int k = 0; k < EDGES; k++) {
        const double x[CG_SHARPNESS_TERMS] = {t->scores[row * EDGES + k], 1, excess};
        const bool right = t->matching.ends[row * EDGES + k] == row;
        cg_add_slopes(slopes, x, weight * (right - probabilities[k]), weight * probabilities[k]);
        for (int a = 0; a < CG_SHARPNESS_TERMS; a++)
            mean[a] += probabilities[k] * x[a];
    }
    cg_add_slopes(slopes, mean, 0, -weight);
}

static void improve(const trial *t, cg_calibration *c)
{
    const cg_matching *m = &t->matching;
    cg_slopes slopes = {.count = CG_SHARPNESS_TERMS};
    double step[CG_SHARPNESS_TERMS];
    for (int64_t row = 0; row < m->counts[0]; row++) {
        const double top = exp(cg_log_ratio(c, t->scores[row * EDGES], t->scores[row * EDGES]));
        for (int64_t e = row * EDGES; t->folds[row] < CG_FOLDS && e < (row + 1) * EDGES; e++)
            m->weights[e] = (float)((1 - ORPHANS) / t->pool_sizes[row] * top) *
                            expf(fmaxf(SMALLEST_LOG, (float)c->sharpness[CG_SLOPE] *
                                                         (t->scores[e] - t->scores[row * EDGES])));
    }
    cg_propagate(m, 3);
    for (int64_t row = 0; row < m->counts[0]; row++)
        if (t->folds[row] < CG_FOLDS)
            add_row_slopes(t, row, &slopes);
    const prior *expected = prior_of(c);
    for (int a = 0; a < CG_SHARPNESS_TERMS; a++)
        cg_add_prior(&slopes, a, c->sharpness[a] - expected->means[a],
                     pow(expected->deviations[a], -2));
    const double gain = cg_newton_step(&slopes, step, NULL);
    for (int a = 0; a < CG_SHARPNESS_TERMS; a++)
        c->sharpness[a] += 0.7 * step[a] / sqrt(1 + gain / 50);
    c->sharpness[CG_SLOPE] = fmax(c->sharpness[CG_SLOPE], 0.1);
    c->sharpness[CG_SATURATION] =
        fmin(0, fmax(c->sharpness[CG_SATURATION], -0.9 * c->sharpness[CG_SLOPE]));
}

static corregen_status fit(trial *t, cg_calibration *c, cg_arena *scratch)
{
    const int64_t most = cg_min(t->training->count, (int64_t)CG_FOLDS * MOST_ROWS);
    cg_matching *m = &t->matching;
    *m = (cg_matching){{most, most}, .width = EDGES};
    t->pairs = CG_NEW(scratch, int32_t, most);
    t->folds = CG_NEW(scratch, uint8_t, most);
    t->pool_sizes = CG_NEW(scratch, float, most);
    t->scores = CG_NEW_TABLE(scratch, float, most, EDGES);
    CG_TRY(cg_matching_allocate(m, scratch));
    m->counts[0] = m->counts[1] = 0;
    cg_random random = cg_random_stream(0, CG_RANDOM_AUDIT, 0);
    for (int fold = 0; fold < CG_FOLDS; fold++)
        CG_TRY(pull_apart(t, fold, &random));
    memcpy(c->sharpness, prior_of(c)->means, sizeof c->sharpness);
    for (int step = 0; step < STEPS; step++)
        improve(t, c);
    return CORREGEN_OK;
}

corregen_status cg_fit_sharpness(const cg_scoring *scoring, const cg_training *training,
                                 const float *testing, cg_calibration *calibration)
{
    trial t = {scoring, training, testing, .shares = &calibration->shares};
    cg_arena scratch = cg_arena_like(scoring->memory);
    return cg_arena_release(&scratch, fit(&t, calibration, &scratch));
}

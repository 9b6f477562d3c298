/* Fitting a matcher: first without a fold of the pairs, to measure it on them, and then on all. */
#include "audit/matcher.h"

#include "audit/cca.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"

#include <math.h>

enum {
    ENOUGH_HELD_OUT = 800,
    NEGATIVES_PER_PAIR = 255,
    PAIRS_PER_COMPONENT = 400,
    SPARE_VARIATES = 64,
    BINS = 400, /* of the held-out scores */
    SLOPES = 24,
    BISECTIONS = 24
};

#define RIDGE               15.0 /* where there are as many columns as pairs, and less with more pairs */
#define LEAST_RIDGE         1
#define STRAY_SHARE         0.05 /* of the trusted pairs, that are wrong after all */
#define LARGEST_CORRELATION 0.9995
#define LEAST_CORRELATION   0.05
#define SIGNIFICANT         1.5 /* standard errors */

typedef struct fitting {
    cg_matcher *matcher;
    const cg_device *device;
    cg_arena *scratch;
    cg_cca cca;
    int folds;                        /* that are held out */
    float *variates[CG_FOLDS + 1][2]; /* of all pairs, by each fit; the last fit left none out */
    float scales[2][CG_MATCHER_VARIATES]; /* that gave the latest fit's variates unit variance */
    float correlations[CG_MATCHER_VARIATES];
    float *kept[2]; /* the leading variates of some pairs */
    cg_profiles profiles[2];
    float *scores[2]; /* of held-out random pairings, and of held-out pairs */
    int64_t score_counts[2];
} fitting;

/* The fold after the held-out ones stands for the last fit, and is empty. */
static int64_t fold_size(const fitting *f, int fold)
{
    const int64_t pairs = f->cca.pairs;
    return fold < f->folds ? cg_fold_start(fold + 1, pairs) - cg_fold_start(fold, pairs) : 0;
}

static corregen_status find_variates(fitting *f, int fold, cg_random random)
{
    cg_cca *cca = &f->cca;
    CG_TRY(cg_progress(f->device, fold, f->folds + 1));
    cg_fill(cca->weights, cca->pairs, 1);
    cg_zero(cca->weights + cg_fold_start(fold, cca->pairs), fold_size(f, fold));
    CG_TRY(cg_cca_solve(cca, random));
    for (int side = 0; side < 2; side++) {
        const float *found = cca->sides[side].variates;
        float *scaled = f->variates[fold][side] =
            CG_NEW_TABLE(f->scratch, float, cca->pairs, cca->variates);
        CG_TRY(cg_arena_status(f->scratch));
        for (int64_t c = 0; c < cca->variates; c++) {
            double square = 0;
            for (int64_t i = c; i < cca->pairs * cca->variates; i += cca->variates)
                square += found[i] * found[i] / (double)cca->pairs;
            f->scales[side][c] = square > 1e-12 ? (float)(1 / sqrt(square)) : 0;
            for (int64_t i = c; i < cca->pairs * cca->variates; i += cca->variates)
                scaled[i] = f->scales[side][c] * found[i];
        }
    }
    return CORREGEN_OK;
}

static double held_out_correlation(const fitting *f, int64_t variate)
{
    double product = 0;
    double squares[2] = {0};
    for (int fold = 0; fold < f->folds; fold++)
        for (int64_t i = 0; i < fold_size(f, fold); i++) {
            const int64_t at = (cg_fold_start(fold, f->cca.pairs) + i) * f->cca.variates + variate;
            const double a = f->variates[fold][0][at];
            const double b = f->variates[fold][1][at];
            product += a * b;
            squares[0] += a * a;
            squares[1] += b * b;
        }
    return product > 0 ? product / sqrt(squares[0] * squares[1]) : 0;
}

/* Keeps the variates up to where the correlations, averaged in threes, sink into the noise. */
static int64_t choose_variates(fitting *f)
{
    const int64_t count = f->cca.variates;
    const double held_out = (double)cg_fold_start(f->folds, f->cca.pairs);
    const double least = fmax(LEAST_CORRELATION, SIGNIFICANT / sqrt(held_out));
    for (int64_t c = 0; c < count; c++)
        f->correlations[c] = (float)fmin(LARGEST_CORRELATION, held_out_correlation(f, c));
    int64_t kept = 1;
    for (; kept < count; kept++) {
        const float *r = f->correlations;
        if (r[kept] + r[cg_min(kept + 1, count - 1)] + r[cg_min(kept + 2, count - 1)] < 3 * least)
            break;
    }
    return kept;
}

static corregen_status allocate_matcher(cg_matcher *m, cg_arena *arena)
{
    m->emphasis = CG_NEW(arena, float, m->variates);
    m->log_heights = CG_NEW(arena, float, m->components);
    for (cg_matcher_side *side = m->sides; side < m->sides + 2; side++) {
        side->map = CG_NEW_TABLE(arena, float, m->variates, side->columns);
        side->origin = CG_NEW(arena, float, m->variates);
        side->whiteners = CG_NEW_TABLE(arena, float, m->components * 2 * m->variates, m->variates);
        side->shifts = CG_NEW_TABLE(arena, float, m->components, 2 * m->variates);
        side->log_heights = CG_NEW(arena, float, m->components);
    }
    return cg_arena_status(arena);
}

/* Keeps the pairs in an order that ends with the held-out ones, and fits to the others. */
static corregen_status fit_mixture(const fitting *f, int fold)
{
    const int64_t pairs = f->cca.pairs;
    const int64_t count = f->matcher->variates;
    const int64_t after = cg_fold_start(fold, pairs) + fold_size(f, fold);
    cg_points training[2];
    for (int side = 0; side < 2; side++) {
        for (int64_t i = 0; i < pairs; i++)
            cg_copy(f->kept[side] + i * count,
                    f->variates[fold][side] + (after + i) % pairs * f->cca.variates, count);
        training[side] = (cg_points){f->kept[side], pairs - fold_size(f, fold), count};
    }
    return cg_mixture_fit(f->matcher, f->device, training, f->correlations, f->scratch);
}

typedef struct scoring {
    const fitting *fitting;
    int64_t pairs;
    int64_t negatives; /* for each pair */
} scoring;

static void score_pairs(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const scoring *s = context;
    const fitting *f = s->fitting;
    const cg_kernels *kernels = f->device->kernels;
    for (int64_t i = begin; i < end; i++) {
        float *negatives = f->scores[0] + f->score_counts[0] + i * s->negatives;
        f->scores[1][f->score_counts[1] + i] = cg_matcher_evidence(kernels, f->profiles, i, i);
        for (int64_t n = 0; n < s->negatives; n++)
            negatives[n] = cg_matcher_evidence(kernels, f->profiles, i, (i + n + 1) % s->pairs);
    }
}

static void score_held_out(fitting *f, int fold)
{
    const int64_t size = fold_size(f, fold);
    for (int side = 0; side < 2; side++)
        cg_profiles_set(&f->profiles[side], f->device,
                        f->kept[side] + (f->cca.pairs - size) * f->matcher->variates, size);
    scoring s = {f, size, cg_min(size - 1, NEGATIVES_PER_PAIR)};
    cg_parallel_ranges(f->device->threads, size,
                       s.negatives * f->matcher->components * f->matcher->variates, score_pairs,
                       &s);
    f->score_counts[0] += size * s.negatives;
    f->score_counts[1] += size;
}

/* ---- Logistic regression of "is a pair" on the score ---- */

typedef struct histogram {
    double lowest;
    double step;
    double stray_odds; /* that any score, however low, is a pair's */
    double counts[BINS][2];
} histogram;

static void count_scores(const fitting *f, histogram *h)
{
    double highest = -INFINITY;
    h->lowest = INFINITY;
    for (int is_pair = 0; is_pair < 2; is_pair++)
        for (int64_t i = 0; i < f->score_counts[is_pair]; i++) {
            h->lowest = fmin(h->lowest, f->scores[is_pair][i]);
            highest = fmax(highest, f->scores[is_pair][i]);
        }
    h->step = fmax(highest - h->lowest, 1) / (BINS - 1);
    for (int is_pair = 0; is_pair < 2; is_pair++)
        for (int64_t i = 0; i < f->score_counts[is_pair]; i++)
            h->counts[lround((f->scores[is_pair][i] - h->lowest) / h->step)][is_pair]++;
}

/* The intercept at which as many pairs are expected as there are. */
static double best_intercept(const histogram *h, double slope)
{
    const double margin = 20;
    double low = -slope * (h->lowest + BINS * h->step) - margin;
    double high = -slope * h->lowest + margin;
    for (int round = 0; round < BISECTIONS; round++) {
        const double middle = (low + high) / 2;
        double excess = 0;
        for (int bin = 0; bin < BINS; bin++) {
            const double *count = h->counts[bin];
            if (count[0] + count[1] == 0)
                continue;
            const double odds = exp(slope * (h->lowest + bin * h->step) + middle);
            const double all = odds + h->stray_odds;
            excess +=
                (count[0] / (1 + 1 / all) - count[1] / (1 + all)) / (1 + h->stray_odds / odds);
        }
        *(excess > 0 ? &high : &low) = middle;
    }
    return low;
}

static double logistic_loss(const histogram *h, double slope, double intercept)
{
    double loss = 0;
    for (int bin = 0; bin < BINS; bin++) {
        const double odds = exp(slope * (h->lowest + bin * h->step) + intercept) + h->stray_odds;
        loss += h->counts[bin][0] * log1p(odds) + h->counts[bin][1] * log1p(1 / odds);
    }
    return loss;
}

/* The slope is at most 1: a model is not better than it thinks. */
static void calibrate(const fitting *f)
{
    const double prior_odds = (double)f->score_counts[1] / (double)f->score_counts[0];
    histogram h = {.stray_odds = STRAY_SHARE * prior_odds};
    count_scores(f, &h);
    double least = INFINITY;
    for (int step = 0; step < SLOPES; step++) {
        const double slope = exp2(-step / 4.0);
        const double intercept = best_intercept(&h, slope);
        const double loss = logistic_loss(&h, slope, intercept);
        if (!(loss < least))
            continue;
        least = loss;
        f->matcher->slope = slope;
        f->matcher->offset = intercept - log(prior_odds);
    }
}

/* ---- The whole fit ---- */

static corregen_status measure(fitting *f)
{
    const int64_t held_out = cg_fold_start(f->folds, f->cca.pairs);
    for (int side = 0; side < 2; side++) {
        f->kept[side] = CG_NEW_TABLE(f->scratch, float, f->cca.pairs, f->matcher->variates);
        CG_TRY(cg_profiles_open(&f->profiles[side], f->matcher, side, fold_size(f, 0) + 1,
                                f->scratch));
    }
    f->scores[0] = CG_NEW_TABLE(f->scratch, float, held_out, NEGATIVES_PER_PAIR);
    f->scores[1] = CG_NEW(f->scratch, float, held_out);
    CG_TRY(cg_arena_status(f->scratch));
    f->matcher->slope = 1;
    for (int fold = 0; fold < f->folds; fold++) {
        CG_TRY(fit_mixture(f, fold));
        score_held_out(f, fold);
    }
    calibrate(f);
    return CORREGEN_OK;
}

static void keep_map(const fitting *f, int s)
{
    const cg_kernels *kernels = f->device->kernels;
    const cg_matcher_side *side = &f->matcher->sides[s];
    float *whole = f->cca.square;
    cg_cca_map(&f->cca, s, whole);
    for (int64_t c = 0; c < f->matcher->variates; c++) {
        float *map = side->map + c * side->columns;
        kernels->scale(map, whole + c * side->columns, f->scales[s][c], side->columns);
        side->origin[c] = kernels->dot(map, f->cca.sides[s].mean, side->columns);
    }
}

static corregen_status fit(fitting *f, const cg_points features[2], cg_random random,
                           cg_arena *arena)
{
    cg_matcher *m = f->matcher;
    const int64_t pairs = features[0].rows;
    const int64_t sizes[2] = {features[0].columns, features[1].columns};
    const int64_t most = cg_min(CG_MATCHER_VARIATES, cg_min(sizes[0], sizes[1]));
    CG_TRY(cg_cca_open(&f->cca, f->device, pairs, sizes, most, SPARE_VARIATES, f->scratch));
    for (int side = 0; side < 2; side++) {
        m->sides[side].columns = sizes[side];
        cg_copy(f->cca.sides[side].features, features[side].values, pairs * sizes[side]);
        cg_cca_center(&f->cca, side);
        CG_TRY(cg_cca_whiten(&f->cca, side,
                             fmax(LEAST_RIDGE, RIDGE * (double)sizes[side] / (double)pairs)));
    }
    f->folds = (int)cg_min(CG_FOLDS, cg_divide_up(ENOUGH_HELD_OUT, pairs / CG_FOLDS));
    for (int fold = 0; fold <= f->folds; fold++)
        CG_TRY(find_variates(f, fold, cg_random_branch(random, fold)));

    m->variates = choose_variates(f);
    m->components = cg_min(CG_MATCHER_COMPONENTS, cg_max(1, pairs / PAIRS_PER_COMPONENT));
    CG_TRY(allocate_matcher(m, arena));
    for (int64_t c = 0; c < m->variates; c++)
        m->emphasis[c] = sqrtf(f->correlations[c] / (1 - f->correlations[c] * f->correlations[c]));
    CG_TRY(measure(f));
    for (int side = 0; side < 2; side++)
        keep_map(f, side);
    return fit_mixture(f, f->folds);
}

corregen_status cg_matcher_fit(cg_matcher *matcher, const cg_device *device,
                               const cg_points features[2], cg_random random, cg_arena *arena)
{
    cg_arena scratch = cg_arena_like(arena);
    fitting f = {.matcher = matcher, .device = device, .scratch = &scratch};
    return cg_arena_release(&scratch, fit(&f, features, random, arena));
}

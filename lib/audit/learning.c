/* One M-step: a scorer is fitted, and calibrated on pairs that it has not seen. Each pair is set
 * against strangers and against the partners of similar rows, all from its own fold. */
#include "audit/em.h"
#include "audit/score/regression.h"
#include "core/error.h"
#include "core/numbers.h"

enum {
    STRANGERS = 24576, /* in all */
    SIMILAR_ROWS = 2,  /* of each pair */
    LOOKED_AT = 16,    /* a similar row is the nearest of so many */
    USUAL_PROTOTYPES = 384,
    ENOUGH_TESTS = 100,
    REWEIGHINGS = 3
};

#define LEAST_WORTH 0.02 /* of a costly clue, as a share of the loss */

typedef struct test {
    const cg_learner *learner;
    const cg_training *training;
    int64_t strangers; /* of each pair */
    int64_t width;
    int32_t *columns;
    float *clues;
    float *testing;
    float *scores;
    uint64_t *keys;
    double worth[CG_CLUES + 1];
} test;

static cg_scoring scoring_of(const cg_learner *l, const cg_training *t, const cg_link *link,
                             const double *weights)
{
    return (cg_scoring){l->device, l->memory, &link->scorer, t->sides, weights, l->host, l->view};
}

/* Mended pairs were picked for their scores, so they count only as far as the others are too few.
 */
static void weigh_tests(const cg_training *t, float *testing)
{
    float totals[2] = {0};
    for (int64_t i = 0; i < t->count; i++)
        totals[t->mended[i]] += t->weights[i];
    const float share = powf(fmaxf(0, 1 - totals[0] / ENOUGH_TESTS), 2);
    for (int64_t i = 0; i < t->count; i++)
        testing[i] = t->weights[i] * (t->mended[i] ? share : 1);
}

static int32_t find_similar(const test *t, int64_t row, cg_random *random)
{
    const cg_training *training = t->training;
    const cg_points sketches = cg_features_table(&training->sides[0], CG_SKETCH);
    const int64_t *fold = training->starts + training->folds[row];
    int32_t nearest = -1;
    float least = INFINITY;
    for (int k = 0; k < LOOKED_AT; k++) {
        const int64_t other = fold[0] + cg_random_below(random, fold[1] - fold[0]);
        const float distance = t->learner->device->kernels->squared_distance(
            cg_point(&sketches, row), cg_point(&sketches, other), sketches.columns);
        if (other != row && distance < least) {
            least = distance;
            nearest = (int32_t)other;
        }
    }
    return nearest;
}

static void choose_columns(const test *t)
{
    cg_random random = cg_random_stream(0, CG_RANDOM_AUDIT, 0);
    for (int64_t row = 0; row < t->training->count; row++) {
        int32_t *columns = t->columns + row * t->width;
        columns[0] = (int32_t)row;
        for (int64_t k = 1; k <= t->strangers; k++) {
            const int32_t next = columns[k - 1] < 0 ? -1 : t->training->next[columns[k - 1]];
            columns[k] = next == row ? -1 : next;
        }
        for (int64_t k = t->strangers + 1; k < t->width; k++)
            columns[k] = find_similar(t, row, &random);
    }
}

static float score_of(const test *t, const cg_calibration *c, int64_t edge)
{
    double sum = c->weights[CG_CLUES];
    for (int clue = 0; clue < CG_CLUES; clue++)
        sum += c->weights[clue] * t->clues[edge * CG_CLUES + clue];
    return (float)sum;
}

/* A similar row's partner counts as far as it is that row's. */
static void measure_similar(const test *t, cg_calibration *c)
{
    double sums[3] = {1, 0, 1};
    for (int64_t edge = 0; edge < t->training->count * t->width; edge++) {
        if (edge % t->width <= t->strangers || t->columns[edge] < 0)
            continue;
        const double weight = t->training->weights[t->columns[edge]];
        const double z = cg_rank_of(&c->scale, score_of(t, c, edge));
        sums[0] += weight;
        sums[1] += weight * z;
        sums[2] += weight * z * z;
    }
    c->shares.similar_mean = sums[1] / sums[0];
    c->shares.similar_spread = sqrt(fmax(0.25, sums[2] / sums[0] - pow(sums[1] / sums[0], 2)));
}

static void calibrate(test *t, const bool *sought, bool reweighs, cg_calibration *c,
                      cg_lesson *lesson)
{
    const cg_training *training = t->training;
    weigh_tests(training, t->testing);
    cg_weigh_clues(&(cg_regression){training->count, 1 + t->strangers, t->width, t->columns,
                                    t->clues, t->testing},
                   sought, c->weights, t->worth);
    int64_t count = 0;
    for (int64_t edge = 0; edge < training->count * t->width; edge++)
        if (edge % t->width > 0 && edge % t->width <= t->strangers && t->columns[edge] >= 0)
            t->scores[count++] = score_of(t, c, edge);
    c->scale = cg_scale_of(t->scores, count, t->keys);
    measure_similar(t, c);
    cg_ranks ranks = {.pairs = 0};
    for (int64_t i = 0; i < training->count; i++) {
        t->scores[i] = (float)cg_rank_of(&c->scale, score_of(t, c, i * t->width));
        cg_count_rank(&ranks, t->scores[i], reweighs ? 1 : t->testing[i]);
    }
    lesson->evidence = cg_link_evidence(&ranks);
    lesson->rate = cg_estimate_shares(&ranks, false, &c->shares);
    for (int64_t i = 0; reweighs && i < training->count; i++)
        training->weights[i] = (float)cg_probability_of_right(&c->shares, t->scores[i]);
}

/* With the host's scorer first, as that makes the best weights. */
static void calibrate_both(test *t, bool *sought, bool reweighs, cg_lesson *lesson)
{
    const bool has_host = sought[CG_HOST];
    cg_calibration *first = &lesson->link.calibrations[has_host];
    for (int round = 0; round < (reweighs ? REWEIGHINGS - 1 : 1); round++)
        calibrate(t, sought, reweighs, first, lesson);
    for (int clue = CG_PROTOTYPES; clue < CG_HOST; clue++)
        if (clue != CG_SHARED || t->learner->shared_space != CG_SHARED_SPACE_ON)
            sought[clue] &=
                first->weights[clue] > 0 && t->worth[clue] > LEAST_WORTH * t->worth[CG_CLUES];
    calibrate(t, sought, reweighs, first, lesson);
    sought[CG_HOST] = false;
    if (has_host)
        calibrate(t, sought, false, &lesson->link.calibrations[0], &(cg_lesson){.evidence = 0});
}

static corregen_status learn(cg_learner *l, const cg_training *training, bool reweighs,
                             cg_lesson *lesson, cg_arena *scratch)
{
    cg_link *link = &lesson->link;
    CG_TRY(cg_fit_scorer(&link->scorer, l->device, l->marginals, training,
                         l->many_prototypes ? CG_MAX_PROTOTYPES : USUAL_PROTOTYPES,
                         &lesson->arena));
    test t = {l, training,
              .strangers = cg_min(training->count / CG_FOLDS + 2, 2 + STRANGERS / training->count)};
    t.width = 1 + t.strangers + SIMILAR_ROWS;
    t.columns = CG_NEW_TABLE(scratch, int32_t, training->count, t.width);
    t.clues = CG_NEW_TABLE(scratch, float, training->count *t.width, CG_CLUES);
    t.testing = CG_NEW(scratch, float, training->count);
    t.scores = CG_NEW_TABLE(scratch, float, training->count, t.strangers);
    t.keys = CG_NEW_TABLE(scratch, uint64_t, training->count, t.strangers);
    CG_TRY(cg_arena_status(scratch));
    choose_columns(&t);

    bool sought[CG_CLUES] = {true, true, true, l->shared_space != CG_SHARED_SPACE_OFF,
                             l->host != NULL};
    const double asked[CG_CLUES + 1] = {1, 1, 1, sought[CG_SHARED], sought[CG_HOST]};
    const cg_scoring scoring = scoring_of(l, training, link, asked);
    CG_TRY(cg_find_clues(&scoring,
                         &(cg_edges){training->count, t.width, training->rows, training->folds,
                                     .columns = t.columns},
                         t.clues));
    calibrate_both(&t, sought, reweighs, lesson);
    for (int fold = 0; !sought[CG_PROTOTYPES] && fold < CG_FOLDS; fold++)
        link->scorer.folds[fold].prototypes = 0;
    l->many_prototypes |= t.worth[CG_PROTOTYPES] > t.worth[CG_DENSITY] + t.worth[CG_AGREEMENT];
    return CORREGEN_OK;
}

corregen_status cg_learn(cg_learner *learner, const cg_training *training, bool reweighs,
                         cg_lesson *lesson)
{
    cg_arena_free(&lesson->arena);
    lesson->link = (cg_link){.state = CG_LINKED};
    cg_arena scratch = cg_arena_like(learner->memory);
    return cg_arena_release(&scratch, learn(learner, training, reweighs, lesson, &scratch));
}

static corregen_status sharpen(const cg_learner *l, const cg_training *training, cg_link *link,
                               cg_arena *scratch)
{
    float *testing = CG_NEW(scratch, float, training->count);
    CG_TRY(cg_arena_status(scratch));
    weigh_tests(training, testing);
    for (cg_calibration *c = link->calibrations; c <= link->calibrations + (l->host != NULL); c++) {
        const cg_scoring scoring = scoring_of(l, training, link, c->weights);
        CG_TRY(cg_fit_sharpness(&scoring, training, testing, c));
    }
    return CORREGEN_OK;
}

corregen_status cg_sharpen(const cg_learner *learner, const cg_training *training,
                           cg_lesson *lesson)
{
    cg_arena scratch = cg_arena_like(learner->memory);
    return cg_arena_release(&scratch, sharpen(learner, training, &lesson->link, &scratch));
}

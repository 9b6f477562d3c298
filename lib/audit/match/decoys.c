/* A scorer that chose its own pairs cannot tell whether a row's best column is its partner, a near
 * twin or a lucky stranger. Decoys can: each row is judged again without its best column, which
 * shows what an orphan finds by chance. */
#include "audit/match/match.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"

enum {
    MOST_ALIKE = 100 /* rows on each side, whose odds count as alike */
};

/* Of the orphans. Where few rows have a partner, the decoys are too few to show the twins. */
#define UNSEEN_TWINS  0.005
#define BEYOND_CHANCE 0.02 /* of the finds */

/* The odds of a row's best column, of its second without the best, and of the best without the
 * second. A row can have a decoy only as high as the last. */
enum {
    FIND,
    DECOY,
    CEILING,
    TRIALS
};

typedef struct census {
    int64_t rows;
    uint64_t *trials[TRIALS]; /* the rows by falling odds */
    int32_t *passed[TRIALS];  /* how many have odds as high as so many of the first finds */
    float *left_out;
} census;

static void judge_row(const cg_pool *pool, int64_t row, const census *c)
{
    double probabilities[CG_MAX_EDGES];
    c->left_out[row] = (float)cg_row_posterior(&pool->matching, row, probabilities);
    const double alone = c->left_out[row] + probabilities[0];
    double top[2] = {0};
    double lesser = 0;
    for (int64_t k = 1; k < pool->matching.width; k++)
        lesser += cg_keep_top_two(top, probabilities[k]);
    const double odds[TRIALS] = {[FIND] = top[0] / (top[1] + lesser + alone),
                                 [DECOY] = top[1] / (lesser + alone / pool->reliefs[row]),
                                 [CEILING] = top[0] / (lesser + alone)};
    for (int trial = 0; trial < TRIALS; trial++)
        c->trials[trial][row] = cg_float_key((float)-log(odds[trial]), row);
}

static void count_passed(const census *c, int trial)
{
    cg_sort_keys(c->trials[trial], c->rows);
    for (int32_t i = 0, k = 0; i < c->rows; c->passed[trial][++i] = k)
        while (k < c->rows &&
               cg_key_number(c->trials[trial][k]) <= cg_key_number(c->trials[FIND][i]))
            k++;
}

/* That an orphan finds a column as good as one of these finds, for each of them. */
static double chance_among(const census *c, int64_t first, int64_t end, int unseen_decoys)
{
    const double decoys = c->passed[DECOY][end] - c->passed[DECOY][first] + unseen_decoys;
    return decoys / c->passed[CEILING][end] / (double)(end - first);
}

static cg_pair *pair_of_find(const cg_pool *pool, const census *c, int64_t place)
{
    return &pool->match->pairs[pool->lists[0].rows[cg_key_item(c->trials[FIND][place])]];
}

/* The finds that chance hardly reaches have a partner, however low the scorer's scale puts them. */
static void raise_clear_finds(const cg_pool *pool, const census *c, double orphans)
{
    int64_t clear = c->rows;
    while (clear > 0 && orphans * chance_among(c, 0, clear, 1) > BEYOND_CHANCE)
        clear--;
    for (int64_t i = 0; i < clear; i++) {
        const float left_out = c->left_out[cg_key_item(c->trials[FIND][i])];
        cg_pair *pair = pair_of_find(pool, c, i);
        for (int k = 0; k < 2 && left_out > BEYOND_CHANCE && left_out < 0.5F; k++)
            pair->probabilities[k] *= (float)((1 - BEYOND_CHANCE) / (1 - left_out));
    }
}

/* A find by chance takes an orphan, and a column that is one too. A round that only guesses has not
 * counted the orphans, so it takes every row for one. */
static void lower_by_chance(const cg_pool *pool, const census *c, double orphans)
{
    const bool guessing = pool->match->presumes_partners;
    const double rows = (double)c->rows;
    const double seekers = guessing ? rows : orphans * orphans / rows;
    const double twins = guessing ? 0 : UNSEEN_TWINS * orphans / fmax(1, rows - orphans);
    const int64_t reach = cg_min(MOST_ALIKE, 2 + c->rows / 25);
    for (int64_t i = 0; i < c->rows; i++) {
        const double chance = chance_among(c, cg_max(0, i - reach), cg_min(c->rows, i + reach), 0);
        const float most = (float)fmax(0, 1 - seekers * chance - twins);
        cg_pair *pair = pair_of_find(pool, c, i);
        for (int k = 0; k < 2; k++)
            pair->probabilities[k] = fminf(pair->probabilities[k], most);
    }
}

static corregen_status check(const cg_pool *pool, cg_arena *scratch)
{
    const int64_t rows = pool->lists[0].count;
    census c = {rows, .left_out = CG_NEW(scratch, float, rows)};
    for (int trial = 0; trial < TRIALS; trial++) {
        c.trials[trial] = CG_NEW(scratch, uint64_t, rows);
        c.passed[trial] = CG_NEW(scratch, int32_t, rows + 1);
    }
    CG_TRY(cg_arena_status(scratch));
    for (int64_t row = 0; row < rows; row++)
        judge_row(pool, row, &c);
    for (int trial = 0; trial < TRIALS; trial++)
        count_passed(&c, trial);
    const double orphans = pool->match->scoring.device->kernels->sum(c.left_out, rows);
    if (!pool->match->presumes_partners)
        raise_clear_finds(pool, &c, orphans);
    lower_by_chance(pool, &c, orphans);
    return CORREGEN_OK;
}

corregen_status cg_check_by_decoys(const cg_pool *pool)
{
    cg_arena scratch = cg_arena_like(pool->match->scoring.memory);
    return cg_arena_release(&scratch, check(pool, &scratch));
}

/* The matching of the rows and columns whose listing is in doubt. Say m pairs are wrong, and a
 * share w of their rows are orphans, whose partner is not in the data. With L an edge's likelihood
 * ratio, the weights are
 *
 *     listed pair       its odds of being right, plus `mixed` times its ratio as a mixture
 *     other pair        (1 - w) L / m
 *     row left out      w + (1 - w) missed, where `missed` is the chance that a partner is not
 *                       among the candidates
 *     column left out   the same, plus w `copied` times its ratio as a copy.
 *
 * EM finds the shares w, `copied` and `mixed`. All weights are kept divided by 1 - w, so that only
 * the listed pairs' and the slacks change. */
#include "audit/match/match.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"

#include <float.h>

enum {
    FEW_ROWS = 640, /* so many always take part, for a swap or a mixture can look right alone */
    LEAST_ROOM = 8192,
    MOST_PROPOSED = 4, /* for each candidate that is kept, in a small pool */
    ENOUGH_PROPOSALS = 1 << 21,
    LEAST_EDGES = 8, /* of a row, in a pool too large for that many */
    EM_STEPS = 16,
    LEAST_STEPS = 4,
    ROUNDS_PER_STEP = 3,
    MOST_COMPARISONS = 1 << 28, /* of leftover columns with all others */
    LEAST_EXAMINED = 100, /* one leftover in so many; fewer are not worth a pass over all rows */
    PRIOR_ROWS = 3        /* that each share's prior counts for */
};

#define SURE          0.005 /* a pair with less doubt need not take part */
#define SETTLED       0.01  /* a change of the orphans' log odds */
#define HOPELESS      0.9   /* if more partners are missed, a row gets its best guesses only */
#define PRIOR_ORPHANS 0.1
#define PRIOR_REPEATS 0.1
/* Weak scores hardly tell orphans from rows with a partner, and most errors leave none. The more
 * pairs are wrong, the likelier it is that the order is at fault. So a further share of the pool is
 * taken to have one: this multiple of the wrong share, and up to twice that where nearly all are
 * wrong. */
#define PARTNER_BIAS 0.8
#define LEAST_SHARE  0.01
/* Near twins are a guess that the small trials of the sharpness cannot test. Past this many wrong
 * pairs the guess fades, since twins in the pool then compete as candidates of their own. */
#define TWINS_POOL 9000
#define KNOWN_ODDS 1e14
#define CONFIRMING 2 /* a likelihood ratio */

/* How a column is listed. */
enum {
    ONCE = 1,
    TWICE = 2,
    DOUBTED = 4
};

typedef struct solver {
    cg_pool pool;
    const cg_match *match;
    uint8_t *listings; /* of each column */
    float *odds;       /* of each row's listed pair */
    float *confirmed;  /* the part of those odds that its score accounts for */
    double size;       /* m */
    double missed;
    double orphans;
    double repeated[2];
    cg_leftover *repeats;
    int64_t repeat_count;
} solver;

/* ---- Who takes part ---- */

/* Sets what follows from the probabilities of the listed pair and of the other edges. */
static void believe_listing(cg_pair *pair, int64_t row, double probability)
{
    const bool slipped = cg_is_slipped(pair, row);
    const float holds = (float)(pair->in_order * probability);
    pair->given = pair->listed == row ? holds : 1 - pair->in_order;
    pair->others[0] = slipped ? pair->listed : -1;
    pair->probabilities[0] = slipped ? holds : 0;
    pair->others[1] = pair->related = -1;
    pair->probabilities[1] = 0;
    pair->mixed = false;
}

static void judge_alone(const solver *s, int64_t row)
{
    const cg_match *m = s->match;
    cg_pair *pair = &m->pairs[row];
    const double confirmation =
        pair->listed < 0 ? 0
                         : cg_confirmation_of(m->calibration, &m->shares, pair->score, pair->score);
    const double odds = pair->listed < 0      ? 0
                        : cg_is_known(m, row) ? KNOWN_ODDS
                                              : cg_odds_of_right(&m->shares, confirmation);
    believe_listing(pair, row, odds / (1 + odds));
    pair->given = cg_stands_unjudged(pair, row) ? CG_UNJUDGED : pair->given;
    pair->confirmed = confirmation > CONFIRMING;
    pair->unexplained =
        (float)(m->shares.suspect / (m->shares.suspect + (1 - m->shares.suspect) * confirmation));
    if (pair->listed >= 0)
        s->listings[pair->listed] |= s->listings[pair->listed] ? TWICE : ONCE;
}

/* Negative for a row that takes no part. */
static double doubt_of(const solver *s, int64_t row)
{
    const cg_pair *pair = &s->match->pairs[row];
    if (!cg_has_side(s->match, 0, row) || cg_stands_unjudged(pair, row) ||
        cg_is_known(s->match, row))
        return -1;
    if (pair->listed < 0 || s->listings[pair->listed] & TWICE)
        return 1;
    return 1 - (pair->listed == row ? pair->given : pair->probabilities[0]);
}

static bool is_free(const solver *s, int64_t column)
{
    return cg_has_side(s->match, 1, column) &&
           (!s->listings[column] || s->listings[column] & DOUBTED);
}

/* The rows by falling doubt. The pool is not much larger than the wrong pairs are many, which
 * bounds its memory. */
static corregen_status choose_rows(solver *s, cg_arena *arena, cg_arena *scratch)
{
    const cg_match *m = s->match;
    cg_row_list *list = &s->pool.lists[0];
    uint64_t *order = CG_NEW(scratch, uint64_t, m->data->rows);
    CG_TRY(cg_arena_status(scratch));
    int64_t count = 0;
    int64_t doubted = 0;
    for (int64_t row = 0; row < m->data->rows; row++) {
        const double doubt = doubt_of(s, row);
        /* Among sure pairs, the doubt is lost in rounding but the scores still differ. */
        if (doubt >= 0)
            order[count++] = cg_float_key(
                doubt < SURE ? expf(fminf(80, m->pairs[row].score / 8)) : (float)-doubt, row);
        doubted += doubt >= SURE;
        s->size += fmax(0, doubt);
    }
    cg_sort_keys(order, count);
    doubted = cg_min(doubted, cg_max(LEAST_ROOM, llround(1.5 * s->size)));
    list->count = cg_min(count, cg_max(FEW_ROWS, doubted));
    list->rows = CG_NEW(arena, int32_t, list->count);
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < list->count; i++)
        order[i] = (uint64_t)cg_key_item(order[i]);
    cg_sort_keys(order, list->count);
    for (int64_t i = 0; i < list->count; i++)
        list->rows[i] = cg_key_item(order[i]);
    return CORREGEN_OK;
}

static corregen_status list_doubted(solver *s, cg_arena *arena)
{
    const cg_match *m = s->match;
    const int64_t rows = m->data->rows;
    cg_row_list *lists = s->pool.lists;
    cg_arena scratch = cg_arena_like(arena);
    CG_TRY(cg_arena_release(&scratch, choose_rows(s, arena, &scratch)));
    const int64_t count = lists[0].count;
    for (int64_t i = 0; i < count; i++)
        if (m->pairs[lists[0].rows[i]].listed >= 0)
            s->listings[m->pairs[lists[0].rows[i]].listed] |= DOUBTED;
    int64_t columns = 0;
    for (int64_t row = 0; row < rows; row++)
        columns += is_free(s, row);
    lists[1].rows = CG_NEW(arena, int32_t, columns);
    CG_TRY(cg_arena_status(arena));
    for (int64_t row = 0; row < rows; row++)
        if (is_free(s, row))
            lists[1].rows[lists[1].count++] = (int32_t)row;
    s->size = fmax(2, cg_has_piles(m) ? (double)columns : s->size);
    return CORREGEN_OK;
}

/* ---- The edges ---- */

static int32_t place_in(const cg_row_list *list, int32_t row)
{
    int64_t low = 0;
    for (int64_t high = list->count; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (list->rows[middle] < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list->count && list->rows[low] == row ? (int32_t)low : -1;
}

/* Turns a row's scores into its weights. */
static void weigh_edges(const solver *s, int64_t i)
{
    const cg_match *match = s->match;
    const cg_shares *shares = &match->shares;
    const cg_matching *m = &s->pool.matching;
    const cg_pair *pair = &match->pairs[s->pool.lists[0].rows[i]];
    int32_t *ends = m->ends + i * m->width;
    float *weights = m->weights + i * m->width;
    ends[0] = place_in(&s->pool.lists[1], pair->listed);
    weights[0] = pair->score;
    double top[2] = {-FLT_MAX, -FLT_MAX};
    for (int64_t k = 0; k < m->width; k++)
        cg_keep_top_two(top, ends[k] >= 0 ? weights[k] : -FLT_MAX);
    const double fading = 3 * fmax(0, log(s->size / TWINS_POOL));
    const double best = top[0] - fading;
    s->pool.reliefs[i] = (float)exp(cg_log_ratio(match->calibration, top[1], top[1] - fading) -
                                    cg_log_ratio(match->calibration, top[1], best));
    if (pair->listed >= 0) {
        const double confirmation =
            cg_confirmation_of(match->calibration, shares, pair->score, best);
        s->odds[i] = (float)fmin(KNOWN_ODDS, cg_odds_of_right(shares, confirmation));
        s->confirmed[i] =
            (float)(1 - (shares->suspect - shares->wrong) / shares->wrong / s->odds[i]);
    }
    for (int64_t k = 1; k < m->width; k++) {
        ends[k] = ends[k] == ends[0] ? -1 : ends[k];
        if (ends[k] >= 0)
            weights[k] = (float)(exp(cg_log_ratio(match->calibration, weights[k], best)) / s->size);
    }
}

static corregen_status find_edges(solver *s, cg_arena *arena)
{
    const cg_match *match = s->match;
    const cg_row_list *lists = s->pool.lists;
    cg_matching *m = &s->pool.matching;
    const int64_t room =
        cg_min(CG_MAX_EDGES, cg_max(LEAST_EDGES, ENOUGH_PROPOSALS / lists[0].count));
    s->missed = cg_share_ranked_under(&match->shares, (double)(room - 1) / (double)lists[1].count);
    *m = (cg_matching){{lists[0].count, lists[1].count}, .width = s->missed > HOPELESS ? 3 : room};
    uint8_t *folds = CG_NEW(arena, uint8_t, m->counts[0]);
    s->odds = CG_NEW(arena, float, m->counts[0]);
    s->pool.reliefs = CG_NEW(arena, float, m->counts[0]);
    s->confirmed = CG_NEW(arena, float, m->counts[0]);
    float *log_priors = CG_NEW(arena, float, m->counts[1]);
    CG_TRY(cg_matching_allocate(m, arena));
    for (int64_t i = 0; i < m->counts[0]; i++) {
        const cg_pair *pair = &match->pairs[lists[0].rows[i]];
        folds[i] = pair->fold;
        if (pair->listed >= 0)
            log_priors[place_in(&lists[1], pair->listed)] =
                (float)log(SURE + doubt_of(s, lists[0].rows[i]));
    }
    const int64_t wanted = m->width - 1;
    const int64_t proposed =
        cg_max(wanted, cg_min(MOST_PROPOSED * wanted, ENOUGH_PROPOSALS / m->counts[0]));
    CG_TRY(cg_find_candidates(&match->scoring,
                              &(cg_candidates){lists, folds, 0, log_priors, proposed, wanted,
                                               m->width, m->ends + 1, m->weights + 1}));
    for (int64_t i = 0; i < m->counts[0]; i++)
        weigh_edges(s, i);
    return CORREGEN_OK;
}

/* ---- EM ---- */

static double slack_of(const solver *s)
{
    return s->orphans + (1 - s->orphans) * s->missed;
}

static double repeat_weight(const solver *s, const cg_leftover *repeat, int kind)
{
    return (kind == CG_COPY ? s->orphans : 1) * s->repeated[kind] * repeat->ratios[kind];
}

/* The larger of two piles has more orphans. */
static double slack_on(const solver *s, int side)
{
    const int64_t *counts = s->pool.matching.counts;
    const double matched = (1 - s->orphans) * (1 - s->missed);
    return cg_has_piles(s->match) && side == 1
               ? fmax(LEAST_SHARE, 1 - matched * (double)counts[0] / (double)counts[1])
               : slack_of(s);
}

/* A row or a column whose own other half is absent has no reason to find one here. */
static bool seeks_partner(const solver *s, int side, int64_t place)
{
    return cg_has_piles(s->match) || cg_has_side(s->match, !side, s->pool.lists[side].rows[place]);
}

static void set_weights(const solver *s)
{
    const cg_matching *m = &s->pool.matching;
    const double root = sqrt(1 - s->orphans);
    for (int side = 0; side < 2; side++)
        for (int64_t i = 0; i < m->counts[side]; i++)
            m->slacks[side][i] =
                (float)((seeks_partner(s, side, i) ? slack_on(s, side) : 1) / root);
    for (int64_t i = 0; i < m->counts[0]; i++)
        m->weights[i * m->width] = (float)(s->odds[i] / (1 - s->orphans)) + 1e-20F;
    for (const cg_leftover *r = s->repeats; r < s->repeats + s->repeat_count; r++) {
        m->weights[r->place * m->width] +=
            (float)(repeat_weight(s, r, CG_MIXTURE) / (1 - s->orphans));
        m->slacks[1][m->ends[r->place * m->width]] += (float)(repeat_weight(s, r, CG_COPY) / root);
    }
}

/* `listed` is the probability of the row's first edge. */
static double repeat_probability(const solver *s, const cg_leftover *r, int kind, double listed)
{
    const cg_matching *m = &s->pool.matching;
    const double weight = repeat_weight(s, r, kind);
    if (kind == CG_MIXTURE)
        return listed * weight / (weight + s->odds[r->place] + 1e-30);
    return cg_column_left_out(m, m->ends[r->place * m->width]) * weight / (weight + slack_of(s));
}

static void estimate_shares(solver *s)
{
    const cg_matching *m = &s->pool.matching;
    double probabilities[CG_MAX_EDGES];
    double wrong = 0;
    double orphans = 0;
    for (int64_t i = 0; i < m->counts[0]; i++)
        if (seeks_partner(s, 0, i)) {
            orphans += cg_row_posterior(m, i, probabilities) * s->orphans / slack_of(s);
            wrong += 1 - probabilities[0];
        }
    double repeats[2] = {0};
    for (const cg_leftover *r = s->repeats; r < s->repeats + s->repeat_count; r++) {
        cg_row_posterior(m, r->place, probabilities);
        for (int kind = 0; kind < 2; kind++)
            repeats[kind] += repeat_probability(s, r, kind, probabilities[0]);
    }
    const double among[2] = {orphans, wrong + repeats[CG_MIXTURE]};
    for (int kind = 0; s->repeats && kind < 2; kind++)
        s->repeated[kind] =
            fmin(1, (repeats[kind] + PRIOR_ROWS * PRIOR_REPEATS) / (among[kind] + PRIOR_ROWS));
    const bool has_order = !cg_has_piles(s->match) && !s->match->calibration->self_taught;
    const double wrong_share =
        has_order ? s->size / fmax((double)s->match->data->rows, s->match->listed_pairs) : 0;
    const double bias = PARTNER_BIAS * (wrong_share + pow(wrong_share, 5));
    const double share = (orphans + PRIOR_ROWS * PRIOR_ORPHANS) /
                         (wrong * (1 + bias * (1 - s->orphans)) + PRIOR_ROWS);
    /* Where the scores say little, plain EM creeps. */
    const double odds = s->orphans / (1 - s->orphans);
    const double next =
        odds * fmin(fmax(pow(share / (1 - fmin(share, 0.9999)) / odds, 3), 0.4), 2.5);
    /* An orphan pays the share twice, as a row and as a column. That is too much for a lone one. */
    const double least = fmax(LEAST_SHARE, 1 / (s->size + 2));
    const double proven = fmax(s->match->calibration->self_taught, LEAST_SHARE / 10);
    s->orphans = fmin(fmax(next / (1 + next), least), 1 - proven);
}

/* The last steps name a few more partners, which in a vast pool is not worth their time. */
static corregen_status run_em(solver *s, int steps)
{
    const bool is_vast = s->pool.matching.counts[0] * CG_MAX_EDGES > ENOUGH_PROPOSALS;
    for (int step = 0; step < steps; step++) {
        CG_TRY(cg_progress(s->match->scoring.device, 0, 1));
        const double before = s->orphans;
        if (step > 0 && !s->match->presumes_partners)
            estimate_shares(s);
        if (is_vast && step >= LEAST_STEPS &&
            fabs(s->orphans - before) < SETTLED * before * (1 - before))
            break;
        set_weights(s);
        cg_propagate(&s->pool.matching, ROUNDS_PER_STEP);
    }
    cg_find_holders(&s->pool.matching);
    return CORREGEN_OK;
}

/* The most doubted columns that have not gone to a row which was in doubt itself. */
static corregen_status examine_leftovers(solver *s, cg_arena *arena)
{
    const cg_matching *m = &s->pool.matching;
    uint64_t *order = CG_NEW(arena, uint64_t, m->counts[0]);
    CG_TRY(cg_arena_status(arena));
    int64_t count = 0;
    for (int64_t i = 0; i < m->counts[0]; i++) {
        const int32_t row = s->pool.lists[0].rows[i];
        const int32_t holder = m->ends[i * m->width] < 0 ? -1 : m->holders[m->ends[i * m->width]];
        if (s->match->pairs[row].listed == row &&
            (holder < 0 || holder == i || s->odds[holder] > 1))
            order[count++] = cg_float_key(s->odds[i], i);
    }
    cg_sort_keys(order, count);
    const int64_t room = MOST_COMPARISONS / s->match->data->rows;
    count = count > LEAST_EXAMINED * room ? 0 : cg_min(count, room);
    s->repeats = CG_NEW(arena, cg_leftover, count);
    CG_TRY(cg_arena_status(arena));
    for (s->repeat_count = 0; s->repeat_count < count; s->repeat_count++)
        s->repeats[s->repeat_count].place = cg_key_item(order[s->repeat_count]);
    return count > 0 ? cg_weigh_leftovers(&s->pool, s->repeats, count) : CORREGEN_OK;
}

/* ---- The posterior ---- */

static void note_other(cg_pair *pair, int32_t column, float probability)
{
    for (int k = 0; k < 2; k++)
        if (pair->others[k] < 0 || probability > pair->probabilities[k]) {
            pair->others[1] = k == 0 ? pair->others[0] : column;
            pair->probabilities[1] = k == 0 ? pair->probabilities[0] : probability;
            pair->others[k] = column;
            pair->probabilities[k] = probability;
            return;
        }
}

static void write_row(const solver *s, int64_t i)
{
    const cg_matching *m = &s->pool.matching;
    const int32_t row = s->pool.lists[0].rows[i];
    cg_pair *pair = &s->match->pairs[row];
    double probabilities[CG_MAX_EDGES];
    const double left_out = cg_row_posterior(m, i, probabilities);
    cg_weigh_trades(m, i, probabilities);
    believe_listing(pair, row, probabilities[0]);
    pair->unexplained = (float)(left_out + probabilities[0] * (1 - s->confirmed[i]));
    for (int64_t k = 1; k < m->width; k++) {
        const int32_t end = m->ends[i * m->width + k];
        if (end >= 0 && s->pool.lists[1].rows[end] == row)
            pair->given = fmaxf(pair->given, (float)probabilities[k]);
        else if (end >= 0)
            note_other(pair, s->pool.lists[1].rows[end], (float)probabilities[k]);
    }
}

static void write_repeat(const solver *s, const cg_leftover *r)
{
    cg_pair *pair = &s->match->pairs[s->pool.lists[0].rows[r->place]];
    const double copy = repeat_probability(s, r, CG_COPY, pair->given);
    const double mixture = repeat_probability(s, r, CG_MIXTURE, pair->given);
    pair->given -= (float)mixture;
    pair->mixed = mixture > copy;
    if (fmax(copy, mixture) > 0.8 * (1 - pair->given))
        pair->related = r->related[pair->mixed ? CG_MIXTURE : CG_COPY];
}

/* A given pair that holds only because nothing else is free may have a row that was replaced. */
static void doubt_last_resorts(const solver *s)
{
    const double replaced = PRIOR_ROWS * PRIOR_ORPHANS / (s->size + PRIOR_ROWS);
    for (int64_t i = 0; i < s->pool.lists[0].count; i++) {
        const int32_t row = s->pool.lists[0].rows[i];
        if (s->match->pairs[row].listed == row)
            s->match->pairs[row].given *= (float)(s->odds[i] / (s->odds[i] + replaced));
    }
}

static corregen_status solve(solver *s, cg_hints *hints, cg_arena *arena)
{
    s->listings = CG_NEW(arena, uint8_t, s->match->data->rows);
    CG_TRY(cg_arena_status(arena));
    for (int64_t row = 0; row < s->match->data->rows; row++)
        judge_alone(s, row);
    CG_TRY(list_doubted(s, arena));
    if (s->pool.lists[0].count == 0 || s->pool.lists[1].count == 0)
        return CORREGEN_OK;
    CG_TRY(find_edges(s, arena));
    CG_TRY(run_em(s, EM_STEPS));
    if (!s->match->presumes_partners)
        CG_TRY(examine_leftovers(s, arena));
    CG_TRY(run_em(s, EM_STEPS / 2));
    for (int64_t i = 0; i < s->pool.lists[0].count; i++)
        write_row(s, i);
    for (int64_t i = 0; i < s->repeat_count; i++)
        write_repeat(s, &s->repeats[i]);
    doubt_last_resorts(s);
    if (s->match->calibration->self_taught)
        CG_TRY(cg_check_by_decoys(&s->pool));
    return cg_has_piles(s->match) ? CORREGEN_OK : cg_find_hints(&s->pool, hints);
}

corregen_status cg_match_pool(const cg_match *match, cg_hints *hints)
{
    const double orphans = cg_has_piles(match) ? 0.5 : PRIOR_ORPHANS;
    solver s = {.pool = {.match = match},
                .match = match,
                .orphans = match->presumes_partners ? LEAST_SHARE : orphans,
                .repeated = {PRIOR_REPEATS, PRIOR_REPEATS}};
    cg_arena arena = cg_arena_like(match->scoring.memory);
    return cg_arena_release(&arena, solve(&s, hints, &arena));
}

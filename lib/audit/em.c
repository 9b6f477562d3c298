#include "audit/em.h"

#include "audit/start/start.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"

enum {
    MOST_ROUNDS = 12,
    FEW_PAIRS = 640,
    RIVALLED_PAIRS = 6,
    LEAST_NEWS = 10,    /* pairs */
    GUESSES_GROWTH = 4, /* from round to round */
    SELF_LESSONS = 4,
    FULL_GUESSES = 3,   /* rounds that believe them all */
    MOST_REFERENCES = 4 /* that a training may have, in multiples of reference_rows */
};

#define NEWS       0.1   /* of the trusted pairs: less is not worth another round */
#define SETTLED    0.05  /* a gain of evidence, likewise */
#define CLEAN      0.025 /* so few wrong pairs do not mislead a scorer */
#define TRUST_KEPT 0.5F  /* in a given pair, from one round of guesses to the next */
#define NAMING     0.8F  /* a partner's probability */
#define PROVEN     0.9F
#define FLATTERY   0.14 /* of the sharpness, by a training of picked pairs alone */
#define MOST_WRONG 0.98 /* that a later row's prior may be */

/* A guess at the pairing, and what has been learned from it. */
typedef struct attempt {
    cg_arena arena; /* of the training */
    cg_training training;
    cg_lesson lesson;
} attempt;

typedef struct em {
    cg_learner *learner;
    cg_match *match;
    const cg_settings *settings;
    cg_geometry *geometry;
    attempt best;
    attempt other;
    int64_t offset;
    bool self_taught;
    bool picked; /* the training's mended pairs are those that the last scorer was sure of */
    bool listed; /* the training is a fair sample of listed pairs */
    int64_t limit;
    int32_t *taught; /* for each row, the partner that the last training could have had */
} em;

static corregen_status sum_in_group(const em *e, double *values, int64_t count)
{
    return cg_group_sum(&e->match->data->group, values, count, CORREGEN_FLOAT64);
}

static double total_weight(const em *e, const cg_training *t)
{
    return e->learner->device->kernels->sum(t->weights, t->count);
}

static double wrong_share(const em *e, const cg_training *t)
{
    return 1 - total_weight(e, t) / (double)t->count;
}

/* Learns from the pairing that the match believes. */
static corregen_status try_belief(const em *e, attempt *a)
{
    cg_arena_free(&a->arena);
    a->lesson.evidence = 0;
    CG_TRY(
        cg_draw_training(e->match, e->limit, (uint64_t)e->settings->seed, &a->arena, &a->training));
    if (total_weight(e, &a->training) < CG_LEAST_PAIRS)
        return CORREGEN_OK;
    return cg_learn(e->learner, &a->training, e->listed, &a->lesson);
}

static bool keep_better(em *e)
{
    const attempt other = e->other;
    if (!(other.lesson.evidence > e->best.lesson.evidence))
        return false;
    e->other = e->best;
    e->best = other;
    return true;
}

static bool is_linked(const em *e)
{
    return e->best.lesson.evidence > CG_LINK_EVIDENCE;
}

static bool may_be_mostly_wrong(const em *e)
{
    return !is_linked(e) || e->best.lesson.rate.interval[1] > 0.5;
}

/* ---- The starts ---- */

static void believe_offset(const em *e, int64_t offset)
{
    const int64_t rows = e->match->data->rows;
    for (int64_t row = 0; row < rows; row++) {
        cg_pair *pair = &e->match->pairs[row];
        e->taught[row] = pair->listed = pair->others[0] = (int32_t)((row + offset + rows) % rows);
        pair->probabilities[0] = 1;
    }
}

static corregen_status try_offset(em *e)
{
    CG_TRY(cg_find_offset(e->match, may_be_mostly_wrong(e), &e->offset));
    double shards = e->offset != 0;
    CG_TRY(sum_in_group(e, &shards, 1));
    if (shards == 0)
        return CORREGEN_OK;
    believe_offset(e, e->offset);
    CG_TRY(try_belief(e, &e->other));
    if (!keep_better(e))
        believe_offset(e, 0);
    return CORREGEN_OK;
}

static corregen_status start(em *e)
{
    CG_TRY(try_offset(e));
    if (may_be_mostly_wrong(e))
        CG_TRY(cg_find_few_right(e->learner->device, &e->best.training, e->learner->memory,
                                 &e->best.lesson.evidence));
    return CORREGEN_OK;
}

/* ---- The rounds ---- */

/* A round on the listed pairs alone needs no search, so those come first. The more pairs are wrong,
 * the more rivals a partner has, and the more pairs it takes to tell them apart. */
static corregen_status settle_on_listed(em *e)
{
    const cg_training *t = &e->best.training;
    const double wrong = wrong_share(e, t);
    const int64_t wanted = llround(2 * wrong * (double)e->match->data->group_usable_rows);
    if (wanted > e->limit && t->count == e->limit && wrong < 0.5) {
        e->limit = cg_min(wanted, MOST_REFERENCES * e->limit);
        CG_TRY(try_belief(e, &e->best));
    } else if (wrong < CLEAN && !e->learner->many_prototypes) {
        return CORREGEN_OK;
    }
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const double before = e->best.lesson.evidence;
        CG_TRY(cg_learn(e->learner, &e->best.training, true, &e->best.lesson));
        if (e->best.lesson.evidence < (1 + SETTLED) * before || wrong_share(e, t) < CLEAN)
            break;
    }
    return CORREGEN_OK;
}

/* Picked pairs are the ones without a near twin, so a trial among them is too easy. */
static void temper_for_picking(attempt *a)
{
    double weights[2] = {0};
    for (int64_t i = 0; i < a->training.count; i++)
        weights[a->training.mended[i]] += a->training.weights[i];
    const double picked = weights[1] / fmax(1, weights[0] + weights[1]);
    for (int k = 0; k < 2; k++)
        for (int term = 0; term < CG_SHARPNESS_TERMS; term++)
            a->lesson.link.calibrations[k].sharpness[term] *= 1 - FLATTERY * picked * picked;
}

static corregen_status match_rows(em *e)
{
    CG_TRY(cg_sharpen(e->learner, &e->best.training, &e->best.lesson));
    if (e->picked)
        temper_for_picking(&e->best);
    cg_use_link(e->match, &e->best.lesson.link, e->learner->host);
    return cg_match_rows(e->match, e->offset);
}

/* Makes the match sure of this share of its guesses, the likeliest, and drops the others. The given
 * pairs are believed as far as `trust` says: if only those that each new scorer likes were kept,
 * they would flatter it. */
static void believe_surest(const em *e, double share, const float *trust, uint64_t *order)
{
    cg_pair *pairs = e->match->pairs;
    int64_t count = 0;
    for (int64_t row = 0; row < e->match->data->rows; row++) {
        if (pairs[row].listed != row)
            continue;
        pairs[row].given = trust[row];
        if (trust[row] < 0.5F)
            order[count++] = cg_float_key(-pairs[row].probabilities[0], row);
        pairs[row].probabilities[0] = 0;
    }
    cg_sort_keys(order, count);
    for (int64_t i = 0; (double)i < share * (double)count; i++)
        pairs[cg_key_item(order[i])].probabilities[0] = 1;
}

/* Where most pairs are wrong, the few right ones teach too little for any partner to be probable.
 * But the best guesses are right or nearly so, and teach more. The right pairs still test each
 * scorer, so it cannot come to believe in its own errors. */
static corregen_status learn_from_guesses(em *e, cg_arena *scratch)
{
    const int64_t rows = e->match->data->rows;
    float *trust = CG_NEW(scratch, float, rows);
    uint64_t *order = CG_NEW(scratch, uint64_t, rows);
    CG_TRY(cg_arena_status(scratch));
    double share = 1 - e->best.lesson.link.calibrations[0].shares.suspect;
    e->match->presumes_partners = true;
    for (int round = 0, full = 0; full < FULL_GUESSES; round++) {
        share = fmin(1, share * GUESSES_GROWTH);
        full += share == 1;
        CG_TRY(match_rows(e));
        for (int64_t row = 0; row < rows; row++) {
            const float alone = (float)cg_probability_of_right(
                &e->match->shares,
                cg_rank_of(&e->match->calibration->scale, e->match->pairs[row].score));
            trust[row] = round == 0 ? alone : TRUST_KEPT * trust[row] + (1 - TRUST_KEPT) * alone;
        }
        believe_surest(e, share, trust, order);
        CG_TRY(try_belief(e, &e->best));
    }
    e->match->presumes_partners = false;
    return CORREGEN_OK;
}

/* Whether the posterior trusts enough pairs that the training could not have had. Once the training
 * is full, only those count that correct its listing. */
static corregen_status has_news(const em *e, bool *news)
{
    const bool full = e->best.training.count == e->limit &&
                      total_weight(e, &e->best.training) > (double)e->limit / 2;
    double counts[2] = {0};
    for (int32_t row = 0; row < e->match->data->rows; row++) {
        const cg_belief belief = cg_belief_of(&e->match->pairs[row], row);
        const bool trusted = belief.probability > 0.5F;
        counts[0] += trusted;
        counts[1] += trusted && belief.column != e->taught[row] &&
                     (!full || belief.column == e->match->pairs[row].listed);
        e->taught[row] = trusted ? belief.column : e->taught[row];
    }
    CG_TRY(sum_in_group(e, counts, 2));
    *news = counts[1] > NEWS * counts[0] + LEAST_NEWS && counts[0] >= CG_LEAST_PAIRS;
    return CORREGEN_OK;
}

/* A swap can hide among few pairs: a scorer that learns from one of its two wrong pairs will like
 * the other. So the pairs with the likeliest rivals are judged again by one that has seen none. */
static corregen_status learn_without_rivalled(em *e, cg_arena *scratch)
{
    const int64_t rows = e->match->data->rows;
    cg_pair *pairs = e->match->pairs;
    uint64_t *order = CG_NEW(scratch, uint64_t, rows);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(match_rows(e));
    int64_t count = 0;
    for (int64_t row = 0; row < rows; row++)
        if (pairs[row].given > 0.5F)
            order[count++] = cg_float_key(-pairs[row].probabilities[0], row);
    cg_sort_keys(order, count);
    for (int64_t i = 0; i < cg_min(count / 5, RIVALLED_PAIRS); i++) {
        pairs[cg_key_item(order[i])].given = pairs[cg_key_item(order[i])].probabilities[0] = 0;
    }
    return try_belief(e, &e->best);
}

static corregen_status alternate(em *e, cg_arena *scratch)
{
    const bool has_listed_pairs = e->listed;
    e->listed = false;
    const cg_calibration *c = &e->best.lesson.link.calibrations[0];
    const bool tells_rows = cg_similar_swap_recall(&c->shares) >= CG_TELLING_RECALL;
    if (tells_rows && has_listed_pairs && c->shares.suspect > 0.5 && c->weights[CG_SHARED] == 0) {
        CG_TRY(learn_from_guesses(e, scratch));
        return match_rows(e);
    }
    if (tells_rows && e->best.training.count <= FEW_PAIRS && c->shares.suspect < NEWS)
        CG_TRY(learn_without_rivalled(e, scratch));
    for (int round = 1;; round++) {
        bool news = false;
        CG_TRY(match_rows(e));
        CG_TRY(has_news(e, &news));
        if (!news || round == MOST_ROUNDS)
            return CORREGEN_OK;
        CG_TRY(try_belief(e, &e->best));
        e->picked = true;
    }
}

/* ---- Without a link in the given pairs ---- */

/* Of the rows whose partner is not known: how many there are, and how many have one so probable. */
static corregen_status count_partners(const em *e, float probability, double counts[2])
{
    counts[0] = counts[1] = 0;
    for (int64_t row = 0; row < e->match->data->rows; row++)
        if (cg_has_side(e->match, 0, row) && !cg_is_known(e->match, row)) {
            counts[0]++;
            counts[1] += e->match->pairs[row].probabilities[0] > probability;
        }
    return sum_in_group(e, counts, 2);
}

/* Learns from each guess that is likelier a partner than a find by chance. */
static corregen_status learn_from_own_pairs(em *e)
{
    double counts[2];
    CG_TRY(count_partners(e, PROVEN, counts));
    for (int64_t row = 0; row < e->match->data->rows; row++) {
        cg_pair *pair = &e->match->pairs[row];
        pair->given = 0;
        pair->probabilities[0] = (float)(pair->probabilities[0] > 0.5F);
    }
    CG_TRY(try_belief(e, &e->best));
    for (int k = 0; k < 2; k++)
        e->best.lesson.link.calibrations[k].self_taught = (counts[1] + 1) / (counts[0] + 2);
    return CORREGEN_OK;
}

static corregen_status teach_itself(em *e, bool must_name)
{
    for (int round = 1; round <= SELF_LESSONS; round++) {
        CG_TRY(learn_from_own_pairs(e));
        e->match->presumes_partners = is_linked(e) && round < SELF_LESSONS;
        if (!is_linked(e))
            return CORREGEN_OK;
        CG_TRY(match_rows(e));
    }
    double counts[2];
    CG_TRY(count_partners(e, NAMING, counts));
    e->self_taught = !must_name || counts[1] >= fmin(CG_ENOUGH_PAIRS, counts[0] / 4);
    return CORREGEN_OK;
}

/* Starts from the pairs that the match believes, and leaves no trace if it fails. With `must_name`
 * it also fails if in the end it is sure of few partners. */
static corregen_status try_teaching_itself(em *e, bool must_name)
{
    const attempt given = e->best;
    e->best = e->other;
    e->listed = false;
    const corregen_status status = teach_itself(e, must_name);
    e->other = e->self_taught ? given : e->best;
    e->best = e->self_taught ? e->best : given;
    return status;
}

static corregen_status try_shared_space(em *e, bool *seen)
{
    if (e->learner->shared_space == CG_SHARED_SPACE_OFF)
        return CORREGEN_OK;
    double counts[2];
    CG_TRY(cg_believe_shared_space(e->match));
    CG_TRY(count_partners(e, 0.5F, counts));
    *seen = counts[1] > 0;
    return try_teaching_itself(e, true);
}

static corregen_status start_without_pairs(em *e)
{
    bool shared = false;
    CG_TRY(try_shared_space(e, &shared));
    if (is_linked(e) || e->match->data->group.ranks > 1)
        return CORREGEN_OK;
    CG_TRY(cg_lay_over(e->match, (uint64_t)e->settings->seed, e->geometry));
    if (e->geometry->agreement == CG_AGREE_ON_ROWS)
        CG_TRY(try_teaching_itself(e, !cg_has_piles(e->match)));
    if (is_linked(e) || !shared || !cg_has_piles(e->match))
        return CORREGEN_OK;
    /* Piles that hardly overlap still have their best partners in a shared space. */
    CG_TRY(cg_believe_shared_space(e->match));
    return learn_from_own_pairs(e);
}

/* ---- The whole ---- */

/* A later row's given pair is expected to do as these did. */
static corregen_status keep_shares(const em *e, cg_link *link)
{
    const cg_match *m = e->match;
    const double pairs = m->listed_pairs + 1;
    const double slipped = cg_slipped_share(m);
    double sums[] = {pairs, pairs * (slipped + (1 - slipped) * m->shares.suspect),
                     pairs * (slipped + (1 - slipped) * m->shares.wrong),
                     pairs * m->shares.similar};
    CG_TRY(sum_in_group(e, sums, CG_LENGTH(sums)));
    for (cg_calibration *c = link->calibrations; c < link->calibrations + 2; c++) {
        c->shares.suspect = fmin(MOST_WRONG, sums[1] / sums[0]);
        c->shares.wrong = fmin(c->shares.suspect, sums[2] / sums[0]);
        c->shares.similar = sums[3] / sums[0];
    }
    return CORREGEN_OK;
}

static corregen_status start_on_pairs(em *e)
{
    believe_offset(e, 0);
    CG_TRY(try_belief(e, &e->best));
    if (e->best.training.count > 0)
        CG_TRY(start(e));
    return is_linked(e) && e->listed ? settle_on_listed(e) : CORREGEN_OK;
}

/* A few known pairs cannot teach a scorer, and only guide the geometry. */
static corregen_status start_on_piles(em *e)
{
    int64_t known = 0;
    for (int64_t row = 0; row < e->match->data->rows; row++)
        known += cg_is_known(e->match, row);
    e->listed = false;
    cg_believe_only_known(e->match);
    if (known >= CG_ENOUGH_PAIRS)
        CG_TRY(try_belief(e, &e->best));
    return is_linked(e) ? try_teaching_itself(e, true) : CORREGEN_OK;
}

static corregen_status fit(em *e, cg_link *link, cg_arena *arena, cg_arena *scratch)
{
    cg_match *m = e->match;
    cg_link *learned = &e->best.lesson.link;
    e->taught = CG_NEW(scratch, int32_t, m->data->rows);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(cg_has_piles(m) ? start_on_piles(e) : start_on_pairs(e));
    if (!cg_has_piles(m) && e->best.training.count == 0)
        return CORREGEN_OK;
    if (!is_linked(e))
        CG_TRY(start_without_pairs(e));
    if (!is_linked(e)) {
        learned->state = learned->state == CG_LINKED ? CG_UNLINKED : CG_UNAUDITED;
        return cg_link_clone(learned, m->scoring.sides, arena, link);
    }
    if (!e->self_taught)
        CG_TRY(cg_has_piles(m) ? match_rows(e) : alternate(e, scratch));
    CG_TRY(keep_shares(e, learned));
    learned->offset = m->data->group.ranks == 1 ? e->offset : 0;
    CG_TRY(cg_link_clone(learned, m->scoring.sides, arena, link));
    cg_use_link(m, link, e->learner->host);
    /* So few pairs lean on the shares that were just kept, as they will when they are judged again.
     */
    return m->listed_pairs < CG_ENOUGH_PAIRS && !cg_has_piles(m) ? cg_match_rows(m, e->offset)
                                                                 : CORREGEN_OK;
}

static void free_attempt(attempt *a)
{
    cg_arena_free(&a->arena);
    cg_arena_free(&a->lesson.arena);
}

corregen_status cg_fit_link(cg_link *link, cg_learner *learner, cg_match *match,
                            const cg_settings *settings, cg_arena *arena, cg_geometry *geometry)
{
    cg_arena scratch = cg_arena_like(arena);
    const attempt empty = {scratch, .lesson = {.arena = scratch}};
    em e = {learner, match, settings,       geometry,
            empty,   empty, .listed = true, .limit = settings->reference_rows};
    const corregen_status status = fit(&e, link, arena, &scratch);
    free_attempt(&e.best);
    free_attempt(&e.other);
    return cg_arena_release(&scratch, status);
}

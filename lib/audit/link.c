/* Scoring and ranking the pairs of two views. A pair's score is its agreement under the pair model.
 * Where the data has more small clusters than the model has landmarks, that misses most of what the
 * views share, and the score also counts the reference rows that are near the pair in both views.
 * The negatives are random pairings of held-out rows, scored in the same way. */
#include "audit/audit.h"

#include "core/error.h"
#include "core/numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PAIRINGS = 32768, /* that the negatives are thinned from */
    TRIAL_PAIRS = 1024,
    LEAST_TRIAL_PAIRS = 200
};

#define NEIGHBOR_WEIGHT  0.6
#define LEAST_GAIN       1.15 /* in power, for the neighbours to be worth their two searches a row */
#define TOP_SHARE        0.003 /* power tells no better ranks apart */
#define USUAL_COVARIANCE 0.012 /* over the mean doubt */
#define SIGNIFICANT      3     /* standard errors */
#define BLIND_FACTOR     5
#define TIE              1e-5F

static float score_of(const cg_link *link, float agreement, const int32_t *const neighbors[2])
{
    if (link->neighbor_weight == 0)
        return agreement;
    int shared = 0;
    for (int a = 0; a < CG_NEIGHBORS && neighbors[0][a] >= 0; a++)
        for (int b = 0; b < CG_NEIGHBORS; b++)
            shared += neighbors[0][a] == neighbors[1][b];
    return agreement + (float)(link->neighbor_weight * sqrt(shared));
}

static int64_t negatives_above(const cg_link *link, float score)
{
    int64_t count = 0;
    for (int64_t end = link->negatives; count < end;) {
        const int64_t middle = (count + end) / 2;
        if (link->negative_scores[middle] > score)
            count = middle + 1;
        else
            end = middle;
    }
    return count;
}

/* Ties count half, so that a view that says nothing ranks in the middle and not at the top. */
uint16_t cg_link_rank(const cg_link *link, float agreement, const int32_t *const neighbors[2])
{
    const float score = score_of(link, agreement, neighbors);
    return (uint16_t)((negatives_above(link, score + TIE) + negatives_above(link, score - TIE)) /
                      2);
}

typedef struct fitting {
    cg_audit *audit;
    int index;
    cg_link *link;
    const cg_device *device;
    int64_t count;
    int64_t *pairs; /* the reference rows that have both views, shuffled */
    cg_points sketches[2];
    float *variates[2];
    int32_t *neighbors[2]; /* pairs x CG_NEIGHBORS */
    float *pairings;       /* the scores of random pairings */
    float *scores;         /* a neighbour search's */
} fitting;

/* Of side 0 of one pair and side 1 of another. */
static float agreement_of(const fitting *f, int64_t a, int64_t b, const int32_t *neighbors[2])
{
    neighbors[0] = f->neighbors[0] + a * CG_NEIGHBORS;
    neighbors[1] = f->neighbors[1] + b * CG_NEIGHBORS;
    return f->device->kernels->dot(f->variates[0] + a * CG_VARIATES,
                                   f->variates[1] + b * CG_VARIATES, CG_VARIATES);
}

static uint16_t rank_of(const fitting *f, int64_t pair)
{
    const int32_t *neighbors[2];
    const float agreement = agreement_of(f, pair, pair, neighbors);
    return cg_link_rank(f->link, agreement, neighbors);
}

static int by_falling_score(const void *left, const void *right)
{
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a < b) - (a > b);
}

/* Pairs each of the first `count` rows with later ones of its fold. */
static void draw_negatives(const fitting *f, int64_t count, int64_t wanted)
{
    const int64_t shifts = cg_divide_up(wanted, count);
    int64_t drawn = 0;
    for (int fold = 0; fold < CG_FOLDS; fold++) {
        const int64_t first = cg_fold_start(fold, f->count);
        const int64_t size = cg_min(count, cg_fold_start(fold + 1, f->count)) - first;
        for (int64_t shift = 1; shift <= shifts && shift < size; shift++)
            for (int64_t i = 0; i < size; i++) {
                const int32_t *neighbors[2];
                const float agreement =
                    agreement_of(f, first + i, first + (i + shift) % size, neighbors);
                f->pairings[drawn++] = score_of(f->link, agreement, neighbors);
            }
    }
    qsort(f->pairings, (size_t)drawn, sizeof *f->pairings, by_falling_score);
    cg_link *link = f->link;
    link->negatives = cg_min(drawn, CG_MAX_NEGATIVES);
    for (int64_t i = 0; i < link->negatives; i++)
        link->negative_scores[i] = f->pairings[(i + 1) * (drawn + 1) / (link->negatives + 1) - 1];
}

/* A reference row is not its own neighbour. */
static corregen_status find_neighbors(const fitting *f, int64_t begin, int64_t end)
{
    for (int64_t first = begin; first < end; first += CG_BLOCK_ROWS) {
        CG_TRY(cg_progress(f->device, first, f->count));
        for (int side = 0; side < 2; side++) {
            const int64_t columns = f->sketches[side].columns;
            const cg_points queries = {f->sketches[side].values + first * columns,
                                       cg_min(CG_BLOCK_ROWS, end - first), columns};
            int32_t found[CG_BLOCK_ROWS][CG_NEIGHBORS + 1];
            cg_reference_neighbors(f->audit, f->device, f->index, side, &queries, CG_NEIGHBORS + 1,
                                   f->scores, found[0]);
            for (int64_t i = 0; i < queries.rows; i++)
                for (int k = 0, kept = 0; kept < CG_NEIGHBORS; k++)
                    if (found[i][k] != f->pairs[first + i])
                        f->neighbors[side][(first + i) * CG_NEIGHBORS + kept++] = found[i][k];
        }
    }
    return CORREGEN_OK;
}

/* How far the first `count` pairs stand out from the negatives: their mean -log(rank as a share),
 * less what random pairings get. */
static double power_of(const fitting *f, int64_t count, double neighbor_weight)
{
    f->link->neighbor_weight = neighbor_weight;
    draw_negatives(f, count, CG_MAX_NEGATIVES);
    double sum = 0;
    for (int64_t pair = 0; pair < count; pair++)
        sum -= log(TOP_SHARE + (rank_of(f, pair) + 0.5) / (double)(f->link->negatives + 1));
    return sum / (double)count - 1;
}

static corregen_status choose_neighbor_weight(const fitting *f)
{
    const int64_t pairs = cg_min(f->count, TRIAL_PAIRS);
    if (pairs < LEAST_TRIAL_PAIRS)
        return CORREGEN_OK;
    CG_TRY(find_neighbors(f, 0, pairs));
    const double standard_error = 1 / sqrt((double)pairs);
    const double plain = fmax(0, power_of(f, pairs, 0));
    if (power_of(f, pairs, NEIGHBOR_WEIGHT) > LEAST_GAIN * plain + SIGNIFICANT * standard_error)
        return find_neighbors(f, pairs, f->count);
    f->link->neighbor_weight = 0;
    return CORREGEN_OK;
}

static void calibrate(const fitting *f)
{
    cg_link *link = f->link;
    draw_negatives(f, f->count, MOST_PAIRINGS);
    cg_rank_counts counts = {.negatives = link->negatives};
    for (int64_t pair = 0; pair < f->count; pair++) {
        link->ranks[f->pairs[pair]] = rank_of(f, pair);
        cg_count_rank(&counts, link->ranks[f->pairs[pair]], 1);
    }
    link->calibration = cg_calibrate(&counts, NULL);
    for (const int64_t *row = f->pairs; row < f->pairs + f->count; row++) {
        const float trust = cg_match_probability(&link->calibration, link->ranks[*row]);
        link->mean_trust += trust / (double)f->count;
        if (f->index != CG_WITNESS)
            f->audit->trust[*row * f->audit->views + f->index] = trust;
    }
}

static double surprise(const fitting *f, int64_t row)
{
    return row < 0 ? 0 : f->audit->trust[row * f->audit->views + f->index] - f->link->mean_trust;
}

/* Random mix-ups fall anywhere, so doubts that gather among neighbours are the score's own. On real
 * data, the rate's excess is about five times the part of their covariance that is not usual. */
static double blind_share(const fitting *f)
{
    const int64_t pairs = cg_min(f->count, TRIAL_PAIRS);
    const cg_link *link = f->link;
    if (pairs < LEAST_TRIAL_PAIRS || f->index == CG_WITNESS || link->mean_trust >= 1)
        return 0;
    double variance = 0;
    double covariance = 0;
    for (int64_t i = 0; i < pairs; i++) {
        const double own = surprise(f, f->pairs[i]);
        variance += own * own / (double)pairs;
        for (int side = 0; side < 2; side++)
            for (int k = 0; k < CG_NEIGHBORS; k++)
                covariance += own * surprise(f, f->neighbors[side][i * CG_NEIGHBORS + k]) /
                              (double)(2 * pairs * CG_NEIGHBORS);
    }
    const double doubt = 1 - link->mean_trust;
    const double chance = SIGNIFICANT * variance / sqrt((double)pairs * CG_NEIGHBORS / 2);
    return BLIND_FACTOR * fmax(0, covariance - fmax(USUAL_COVARIANCE * doubt, chance)) / doubt;
}

static corregen_status gather_pairs(fitting *f, cg_random *random, cg_arena *scratch)
{
    const cg_audit *audit = f->audit;
    f->pairs = CG_NEW(scratch, int64_t, audit->references);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t row = 0; row < audit->references; row++)
        if (cg_has_views(audit->presence[row], cg_linked_views(f->index)))
            f->pairs[f->count++] = row;
    cg_random_draw(random, f->pairs, f->count, f->count);
    for (int side = 0; side < 2; side++) {
        const int view = cg_linked_view(f->index, side);
        const int64_t columns = audit->sketches[view].components;
        float *sketches = CG_NEW_TABLE(scratch, float, f->count, columns);
        f->variates[side] = CG_NEW_TABLE(scratch, float, f->count, CG_VARIATES);
        f->neighbors[side] = CG_NEW_TABLE(scratch, int32_t, f->count, CG_NEIGHBORS);
        CG_TRY(cg_arena_status(scratch));
        cg_reference_sketches(audit, view, f->pairs, f->count, sketches);
        f->sketches[side] = (cg_points){sketches, f->count, columns};
    }
    return CORREGEN_OK;
}

static corregen_status fit(fitting *f, cg_random random, cg_arena *arena, cg_arena *scratch)
{
    cg_link *link = f->link;
    CG_TRY(gather_pairs(f, &random, scratch));
    if (f->count < CG_LEAST_PAIRS)
        return CORREGEN_OK;
    CG_TRY(cg_pair_model_fit(&link->model, f->device, f->sketches, random, arena, f->variates));
    for (int side = 0; side < 2; side++)
        CG_TRY(cg_familiarity_fit(&link->familiarity[side], &link->model, side, arena));
    link->negative_scores = CG_NEW(arena, float, CG_MAX_NEGATIVES);
    link->ranks = CG_NEW(arena, uint16_t, f->audit->references);
    f->pairings = CG_NEW(scratch, float, MOST_PAIRINGS + f->count);
    f->scores = CG_NEW_TABLE(scratch, float, CG_BLOCK_ROWS, f->audit->references);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(choose_neighbor_weight(f));
    calibrate(f);
    link->calibration.blind_share = blind_share(f);
    return CORREGEN_OK;
}

corregen_status cg_link_fit(cg_audit *audit, int link, const cg_device *device, uint64_t seed,
                            cg_arena *arena)
{
    fitting f = {.audit = audit, .index = link, .link = &audit->links[link], .device = device};
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(
        &scratch, fit(&f, cg_random_stream(seed, CG_RANDOM_AUDIT, link), arena, &scratch));
}

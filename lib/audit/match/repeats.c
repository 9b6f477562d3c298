/* Evidence that a column repeats another sample, wholly or in part.
 *
 * A copy is a second measurement. Its original is the nearest column of its own view. The evidence
 * is that it fits the original's row too, or that it lies far nearer to the original than the next
 * columns do. A mixture is half its own sample and half another. The other is the row that best
 * explains what its own leaves over, and the evidence is how well it fits the mean of the two. */
#include "audit/match/match.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/census.h"
#include "index/index.h"
#include "index/shortlist.h"

enum {
    NEAREST = 16,
    PROBES = 256,
    BLOCK_ROWS = 4096
};

#define LEAST_MIXED_RANK  2.0
#define LEAST_TWINS       1e-5
#define LARGEST_RATIO     1e15
#define NEAREST_LOG_RATIO 3.0 /* a column that is nearer still is no more of a copy */

typedef struct search {
    const cg_match *match;
    int kind;
    int64_t count;    /* of the leftovers */
    cg_row_list rows; /* theirs, and then some probes from all over the file */
    cg_points queries;
    cg_neighbors nearest;
} search;

static int64_t wanted_for(int kind)
{
    return kind == CG_COPY ? NEAREST : 2; /* the row itself may be one */
}

static corregen_status locate(const search *s, int side, cg_row_list list, float *points)
{
    const cg_scoring *scoring = &s->match->scoring;
    if (s->kind == CG_MIXTURE)
        return cg_find_keys(scoring, 0, side, list, points);
    return cg_features_read(&scoring->sides[1], CG_SKETCH, list.rows, list.count, points);
}

static corregen_status search_block(const search *s, cg_row_list block, cg_arena *scratch)
{
    const cg_device *device = s->match->scoring.device;
    const int64_t wanted = s->nearest.wanted;
    float *points = CG_NEW_TABLE(scratch, float, block.count, s->queries.columns);
    const cg_neighbors near = {wanted, CG_NEW_TABLE(scratch, int32_t, s->rows.count, wanted),
                               CG_NEW_TABLE(scratch, float, s->rows.count, wanted)};
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(locate(s, 0, block, points));
    cg_index index;
    CG_TRY(cg_index_by_distance(&index, device->kernels,
                                (cg_points){points, block.count, s->queries.columns}, scratch));
    CG_TRY(cg_index_search(&index, device, &s->queries, near, scratch));
    for (int64_t e = 0; e < s->rows.count * wanted; e++) {
        const int64_t first = e - e % wanted;
        if (near.found[e] >= 0 && block.rows[near.found[e]] != s->rows.rows[e / wanted])
            cg_shortlist_offer(
                device->kernels,
                &(cg_shortlist){s->nearest.scores + first, s->nearest.found + first, wanted},
                near.scores + e, 1, block.rows[near.found[e]]);
    }
    return CORREGEN_OK;
}

static corregen_status search_all(search *s, cg_arena *arena)
{
    const cg_match *m = s->match;
    const int64_t wanted = wanted_for(s->kind);
    const int64_t width = s->kind == CG_MIXTURE
                              ? m->scoring.scorer->variates
                              : cg_part_width(m->scoring.sides[1].reading, CG_SKETCH);
    const int64_t cells = s->rows.count * width;
    float *queries = CG_NEW_TABLE(arena, float, 2, cells);
    s->queries = (cg_points){queries, s->rows.count, width};
    s->nearest = (cg_neighbors){wanted, CG_NEW_TABLE(arena, int32_t, s->rows.count, wanted),
                                CG_NEW_TABLE(arena, float, s->rows.count, wanted)};
    CG_TRY(cg_arena_status(arena));
    CG_TRY(locate(s, 1, s->rows, queries));
    if (s->kind == CG_MIXTURE) {
        CG_TRY(locate(s, 0, s->rows, queries + cells));
        m->scoring.device->kernels->combine(queries, 2, queries, -1, queries + cells, cells);
    }
    cg_shortlist_clear(
        &(cg_shortlist){s->nearest.scores, s->nearest.found, s->rows.count * wanted});
    for (int64_t row = 0; row < m->data->rows;) {
        int32_t rows[BLOCK_ROWS];
        cg_row_list block = {rows, 0};
        for (; row < m->data->rows && block.count < BLOCK_ROWS; row++)
            if (cg_has_pair(m, row))
                rows[block.count++] = (int32_t)row;
        cg_arena scratch = cg_arena_like(arena);
        CG_TRY(cg_arena_release(&scratch, search_block(s, block, &scratch)));
    }
    return CORREGEN_OK;
}

/* Among strangers in d dimensions, j times the log of the ratio of the (j + 1)-th distance to the
 * j-th is exponential with rate d (Facco et al. 2017). The later ratios tell d, and a copy's first
 * ratio is taken to be uniform. */
static double ratio_of_nearness(const search *s, int64_t i)
{
    const float *query = cg_point(&s->queries, i);
    const double square = s->match->scoring.device->kernels->dot(query, query, s->queries.columns);
    double logs[NEAREST] = {0};
    double sum = 0;
    int count = 0;
    for (; count < NEAREST && s->nearest.found[i * NEAREST + count] >= 0; count++) {
        /* The floor is above the rounding of the products. */
        logs[count] =
            log(fmax(square - 2 * s->nearest.scores[i * NEAREST + count], 1e-5 * square + 1e-20)) /
            2;
        sum += count >= 2 ? count * (logs[count] - logs[count - 1]) : 0;
    }
    if (!(sum > 0))
        return 0;
    const double first = fmin(logs[1] - logs[0], NEAREST_LOG_RATIO);
    return exp(-first) * sum / (count - 2) * pow(1 + first / sum, count - 1);
}

/* The share of ordinary rows that have a twin, by EM on the probes. Where many do, as where values
 * are coarse, having one says little. The prior's twin, and the two of one copy, do not count. */
static double share_of_twins(const search *s)
{
    const int64_t probes = s->rows.count - s->count;
    double ratios[PROBES];
    double share = 0.5;
    for (int64_t i = 0; i < probes; i++)
        ratios[i] = ratio_of_nearness(s, s->count + i);
    for (int step = 0; step < NEAREST; step++) {
        double twins = 1;
        for (int64_t i = 0; i < probes; i++)
            twins += share * ratios[i] / (share * ratios[i] + 1 - share);
        share = twins / (double)(probes + 2);
    }
    return fmax(LEAST_TWINS, share - 3.0 / (double)(probes + 2));
}

/* A mixture still beats most strangers, so a calibration against strangers cannot tell it from a
 * right pair. The density can, if it gains far more from the other row than the probes' does. */
static corregen_status raise_confirmed_mixtures(const search *s, cg_edges edges,
                                                cg_leftover *leftovers, cg_arena *arena)
{
    const cg_match *m = s->match;
    const double weights[CG_CLUES + 1] = {[CG_DENSITY] = 1};
    cg_scoring by_density = m->scoring;
    by_density.weights = weights;
    float *gains = CG_NEW(arena, float, edges.count);
    float *pure = CG_NEW(arena, float, edges.count);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_score_edges(&by_density, &edges, gains));
    edges.blended = NULL;
    CG_TRY(cg_score_edges(&by_density, &edges, pure));
    m->scoring.device->kernels->combine(gains, 1, gains, -1, pure, edges.count);
    double usual[PROBES];
    int64_t probes = 0;
    for (int64_t i = s->count; i < edges.count; i++)
        if (m->pairs[edges.rows[i]].confirmed)
            usual[probes++] = gains[i];
    const double median = cg_median(usual, probes);
    const double deviation = cg_quantile(usual, probes, 0.84) - median;
    for (int64_t i = 0; i < s->count && deviation > 0; i++) {
        const cg_pair *pair = &m->pairs[edges.rows[i]];
        const double as_right =
            cg_confirmation_of(m->calibration, &m->shares, pair->score, pair->score);
        const double z = fmax(0, gains[i] - median) / deviation;
        const double gain = fmin(gains[i] - log(m->listed_pairs), z * z / 4 - 1);
        float *ratio = &leftovers[i].ratios[CG_MIXTURE];
        if (cg_rank_of(&m->calibration->scale, pair->score) > LEAST_MIXED_RANK)
            *ratio = (float)fmax(*ratio, fmin(LARGEST_RATIO, as_right * exp(gain)));
    }
    return CORREGEN_OK;
}

/* A column that the other row explains better alone is that row's, and no mixture. */
static corregen_status drop_pure_columns(const search *s, cg_edges edges,
                                         const float *blended_scores, cg_leftover *leftovers,
                                         cg_arena *arena)
{
    float *scores = CG_NEW(arena, float, s->count);
    CG_TRY(cg_arena_status(arena));
    const cg_edges pure = {s->count, 1, edges.blended, edges.folds, .columns = s->rows.rows};
    CG_TRY(cg_score_edges(&s->match->scoring, &pure, scores));
    for (int64_t i = 0; i < s->count; i++)
        if (scores[i] > blended_scores[i])
            leftovers[i].ratios[CG_MIXTURE] = 0;
    return CORREGEN_OK;
}

static corregen_status weigh(search *s, cg_leftover *repeats, cg_arena *arena)
{
    const cg_match *m = s->match;
    const int64_t count = s->rows.count;
    int32_t *related = CG_NEW(arena, int32_t, count);
    uint8_t *folds = CG_NEW(arena, uint8_t, count);
    float *scores = CG_NEW(arena, float, count);
    CG_TRY(search_all(s, arena));
    const bool mixes = s->kind == CG_MIXTURE;
    const double twins = mixes ? 0 : share_of_twins(s);
    for (int64_t i = 0; i < count; i++) {
        related[i] = s->nearest.found[i * s->nearest.wanted];
        folds[i] = related[i] < 0 ? CG_FOLDS : m->pairs[mixes ? s->rows.rows[i] : related[i]].fold;
        related[i] = (int32_t)cg_max(0, related[i]);
    }
    const cg_edges edges = {count,
                            1,
                            mixes ? s->rows.rows : related,
                            folds,
                            s->rows.rows,
                            .blended = mixes ? related : NULL};
    CG_TRY(cg_score_edges(&m->scoring, &edges, scores));
    for (int64_t i = 0; i < s->count; i++) {
        /* A copy is a near twin, so its score is not discounted for being one. */
        double ratio =
            exp(cg_log_ratio(m->calibration, scores[i], mixes ? scores[i] : 0)) / m->listed_pairs;
        /* The two clues of a copy overlap, so one counts. Its original is rightly paired. */
        if (!mixes)
            ratio = m->pairs[related[i]].given *
                    fmax(ratio, 1 / (twins + (1 - twins) / (ratio_of_nearness(s, i) + 1e-9)));
        repeats[i].related[s->kind] = related[i];
        repeats[i].ratios[s->kind] = folds[i] < CG_FOLDS ? (float)fmin(ratio, LARGEST_RATIO) : 0;
    }
    if (!mixes)
        return CORREGEN_OK;
    CG_TRY(raise_confirmed_mixtures(s, edges, repeats, arena));
    return drop_pure_columns(s, edges, scores, repeats, arena);
}

corregen_status cg_weigh_leftovers(const cg_pool *pool, cg_leftover *repeats, int64_t count)
{
    const cg_match *m = pool->match;
    for (int kind = 0; kind < 2; kind++) {
        cg_arena arena = cg_arena_like(m->scoring.memory);
        search s = {m, kind, count, .rows = {CG_NEW(&arena, int32_t, count + PROBES), 0}};
        for (; s.rows.rows && s.rows.count < count; s.rows.count++)
            s.rows.rows[s.rows.count] = pool->lists[0].rows[repeats[s.rows.count].place];
        for (int64_t row = 0; s.rows.rows && row < m->data->rows;
             row += cg_divide_up(m->data->rows, PROBES))
            if (cg_has_pair(m, row))
                s.rows.rows[s.rows.count++] = (int32_t)row;
        CG_TRY(cg_arena_release(&arena,
                                arena.failed ? CORREGEN_ERROR_MEMORY : weigh(&s, repeats, &arena)));
    }
    return CORREGEN_OK;
}

#include "audit/match/match.h"

#include "core/error.h"

enum {
    MOST_LISTINGS = 4
};

double cg_confirmation_of(const cg_calibration *c, const cg_shares *shares, double score,
                          double best)
{
    return cg_confirmation(shares, cg_rank_of(&c->scale, score), exp(cg_log_ratio(c, score, best)));
}

static corregen_status list_given(const cg_match *m, int64_t count, cg_arena *scratch)
{
    int32_t *rows = CG_NEW(scratch, int32_t, count);
    uint8_t *folds = CG_NEW(scratch, uint8_t, count);
    float *scores = CG_NEW(scratch, float, count);
    CG_TRY(cg_arena_status(scratch));
    for (int32_t row = 0; row < count; row++) {
        rows[row] = row;
        folds[row] = cg_has_pair(m, row) ? m->pairs[row].fold : CG_FOLDS;
    }
    CG_TRY(cg_score_edges(&m->scoring,
                          &(cg_edges){count, 1, rows, folds, .columns = rows, .are_local = true},
                          scores));
    for (int32_t row = 0; row < count; row++) {
        m->pairs[row].listed = cg_has_pair(m, row) ? row : -1;
        m->pairs[row].in_order = 1;
        m->pairs[row].score = scores[row];
    }
    return CORREGEN_OK;
}

corregen_status cg_list_given_pairs(const cg_match *m)
{
    cg_arena scratch = cg_arena_like(m->scoring.memory);
    return cg_arena_release(&scratch, list_given(m, m->data->rows, &scratch));
}

void cg_believe_only_known(const cg_match *m)
{
    for (int64_t row = 0; row < m->data->rows; row++) {
        m->pairs[row].given = m->pairs[row].probabilities[0] = 0;
        if (cg_is_known(m, row))
            cg_believe(&m->pairs[row], m->pairs[row].listed);
    }
}

double cg_slipped_share(const cg_match *m)
{
    double pairs = 0;
    double slipped = 0;
    for (int64_t row = 0; row < m->data->rows; row++) {
        pairs += cg_has_pair(m, row);
        slipped += cg_has_pair(m, row) && m->pairs[row].listed != row;
    }
    return slipped / fmax(1, pairs);
}

static void estimate_shares(cg_match *m)
{
    cg_ranks ranks = {.pairs = 0};
    for (int64_t row = 0; row < m->data->rows; row++) {
        const cg_pair *pair = &m->pairs[row];
        if (pair->listed >= 0 && !cg_stands_unjudged(pair, row))
            cg_count_rank(&ranks, cg_rank_of(&m->calibration->scale, pair->score), 1);
    }
    m->shares = m->calibration->shares;
    m->rate = cg_estimate_shares(&ranks, true, &m->shares);
    m->scale = m->calibration->scale;
    m->listed_pairs = ranks.pairs;
    /* The few listed pairs that a self-taught scorer likes are chance, and say nothing of it. */
    if (m->calibration->self_taught && m->shares.suspect > 0.5) {
        m->shares = m->calibration->shares;
        m->shares.suspect = m->shares.wrong = 1 - 1 / (ranks.pairs + 2);
        m->shares.similar = 0;
    }
}

/* The matching can show a slip that the listing did not try, and the listing then changes. */
corregen_status cg_match_rows(cg_match *m, int64_t offset)
{
    const int64_t rows = m->data->rows;
    cg_hints hints = {.tried = -1};
    if (cg_has_piles(m)) {
        m->shares = m->calibration->shares;
        return cg_match_pool(m, &hints);
    }
    if (offset != 0) {
        hints.items[hints.count++] = (cg_hint){offset, 0, rows};
        hints.items[hints.count++] = (cg_hint){offset > 0 ? offset - rows : offset + rows, 0, rows};
    }
    for (int listing = 0; listing < MOST_LISTINGS && hints.tried < hints.count; listing++) {
        bool changed = false;
        CG_TRY(cg_list_pairs(m, &hints, &changed));
        if (listing > 0 && !changed)
            break;
        estimate_shares(m);
        CG_TRY(cg_match_pool(m, &hints));
    }
    return CORREGEN_OK;
}

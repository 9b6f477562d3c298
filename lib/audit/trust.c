/* What the training and the clustering take from the audit. They trust a pair as far as the views
 * confirm it: one whose rows contradict each other would mislead them even if it is right. */
#include "audit/em.h"
#include "core/error.h"
#include "core/numbers.h"

static float trust_by_score(const cg_calibration *calibration, const cg_pair *pair)
{
    cg_shares shares = calibration->shares;
    shares.wrong = shares.suspect;
    const double odds = cg_odds_of_right(
        &shares, cg_confirmation_of(calibration, &shares, pair->score, pair->score));
    return pair->familiar ? (float)(odds / (1 + odds)) : CG_UNJUDGED;
}

static corregen_status judge_alone(const cg_audit *audit, const cg_features *views, int link,
                                   const cg_presence *presence, cg_arena *scratch, float *trust)
{
    const cg_features sides[2] = {views[0], views[link]};
    const int64_t count = views[0].rows;
    cg_match m;
    CG_TRY(cg_open_match(&m, audit, link, sides, scratch));
    cg_use_link(&m, &audit->links[link], NULL);
    m.data = &(corregen_data){.rows = count, .presence = (cg_presence *)presence};
    CG_TRY(cg_list_given_pairs(&m));
    for (int64_t i = 0; i < count; i++)
        if (m.pairs[i].listed >= 0)
            trust[i * audit->views + link] = trust_by_score(m.calibration, &m.pairs[i]);
    return CORREGEN_OK;
}

corregen_status cg_trust_alone(const cg_audit *audit, const cg_features *views,
                               const cg_presence *presence, const cg_arena *memory, float *trust)
{
    for (int64_t i = 0; i < views[0].rows * audit->views; i++)
        trust[i] = cg_has_view(presence[i / audit->views], (int)(i % audit->views));
    for (int link = 1; link < audit->views; link++) {
        cg_arena scratch = cg_arena_like(memory);
        if (audit->links[link].state == CG_LINKED)
            CG_TRY(cg_arena_release(&scratch,
                                    judge_alone(audit, views, link, presence, &scratch, trust)));
    }
    return CORREGEN_OK;
}

bool cg_recall_trust(const cg_fitted_audit *fitted, const int64_t *rows, int64_t count,
                     float *trust)
{
    const cg_audit *audit = &fitted->audit;
    for (int64_t i = 0; i < count * audit->views; i++) {
        const int view = (int)(i % audit->views);
        const int64_t row = rows[i / audit->views];
        const cg_match *m = &fitted->pairing.links[view];
        const cg_calibration *calibrations = audit->links[view].calibrations;
        trust[i] = cg_has_view(fitted->pairing.data->presence[row], view);
        if (view == 0 || !m->pairs || !cg_has_pair(m, row))
            continue;
        if (m->pairs[row].listed != row || calibrations[1].weights[CG_HOST] != 0)
            return false;
        trust[i] = trust_by_score(calibrations, &m->pairs[row]);
    }
    return true;
}

static float trust_in(const cg_pair *pair, float probability)
{
    return fminf(probability, 1 - pair->unexplained);
}

/* First the probable partners, then the given ones that are still free, and then what is left. */
static void complete_order(const cg_match *m, bool *used, int32_t *order, float *trust)
{
    const int32_t rows = (int32_t)m->data->rows;
    for (int32_t row = 0; row < rows; row++) {
        const cg_belief belief = cg_belief_of(&m->pairs[row], row);
        const bool holds = belief.probability > 0.5F && cg_has_pair(m, row) &&
                           cg_has_pair(m, belief.column) && !used[belief.column];
        order[row] = holds ? belief.column : -1;
        if (holds) {
            used[belief.column] = true;
            trust[row] = trust_in(&m->pairs[row], belief.probability);
        }
    }
    for (int32_t row = 0; row < rows; row++)
        if (order[row] < 0 && !used[row]) {
            used[order[row] = row] = true;
            trust[row] =
                cg_has_pair(m, row) ? trust_in(&m->pairs[row], m->pairs[row].given) : trust[row];
        }
    for (int32_t row = 0, unused = 0; row < rows; row++)
        if (order[row] < 0) {
            while (used[unused])
                unused++;
            order[row] = unused++;
            trust[row] = 0;
        }
}

corregen_status cg_mend_order(const cg_pairing *pairing, int view, const cg_arena *memory,
                              int32_t *order, float *trust)
{
    for (int32_t row = 0; row < pairing->data->rows; row++) {
        order[row] = row;
        trust[row] = cg_has_view(pairing->data->presence[row], view);
    }
    if (view == 0 || !pairing->links[view].pairs)
        return CORREGEN_OK;
    cg_arena scratch = cg_arena_like(memory);
    bool *used = CG_NEW(&scratch, bool, pairing->data->rows);
    CG_TRY(cg_arena_status(&scratch));
    complete_order(&pairing->links[view], used, order, trust);
    return cg_arena_release(&scratch, CORREGEN_OK);
}

static corregen_status draw_mended(const cg_pairing *pairing, const cg_survey *survey,
                                   const cg_surveyor *surveyor, cg_reference *reference,
                                   cg_arena *scratch)
{
    const int views = survey->data->views;
    const int64_t rows = survey->data->rows;
    corregen_data *mended = CG_NEW(surveyor->arena, corregen_data, 1);
    int32_t *orders = CG_NEW_TABLE(surveyor->arena, int32_t, views, rows);
    float *trust = CG_NEW_TABLE(scratch, float, views, rows);
    CG_TRY(cg_arena_status(surveyor->arena));
    CG_TRY(cg_arena_status(scratch));
    *mended = *survey->data;
    for (int view = 0; view < views; view++) {
        CG_TRY(cg_mend_order(pairing, view, scratch, orders + view * rows, trust + view * rows));
        mended->order[view] = orders + view * rows;
    }
    const cg_sample *sample = &reference->sample;
    CG_TRY(cg_survey_draw_reference(survey, surveyor, mended, &reference->sample));
    reference->trust = CG_NEW_TABLE(surveyor->arena, float, sample->count, views);
    CG_TRY(cg_arena_status(surveyor->arena));
    for (int64_t i = 0; i < sample->own_count * views; i++)
        reference->trust[sample->first_own * views + i] =
            trust[i % views * rows + sample->own_rows[i / views]];
    return cg_sample_share(sample, mended, reference->trust, views);
}

corregen_status cg_draw_mended_reference(const cg_pairing *pairing, const cg_survey *survey,
                                         const cg_surveyor *surveyor, cg_reference *reference)
{
    cg_arena scratch = cg_arena_like(surveyor->arena);
    return cg_arena_release(&scratch, draw_mended(pairing, survey, surveyor, reference, &scratch));
}

/* From the posterior and its verdicts to the host's results. */
#include "audit/findings/results.h"

#include "core/error.h"
#include "core/numbers.h"

static const char *name_in(const char *const *names, int count, int32_t number)
{
    return number >= 0 && number < count ? names[number] : NULL;
}

const char *corregen_finding_name(int32_t finding)
{
    static const char *const names[] = {"right",      "moved",  "duplicate", "wrong",
                                        "unfamiliar", "unsure", "absent"};
    return name_in(names, CG_LENGTH(names), finding);
}

const char *corregen_cause_name(int32_t cause)
{
    static const char *const names[] = {"",     "swap",    "cycle",      "slip",
                                        "copy", "mixture", "placeholder"};
    return name_in(names, CG_LENGTH(names), cause);
}

const char *corregen_link_name(int32_t link)
{
    static const char *const names[] = {"none", "groups", "rows"};
    return name_in(names, CG_LENGTH(names), link);
}

bool cg_wants_audit(const corregen_results *r)
{
    return r->match_probability || r->best_partner || r->unalignable || r->mismatch_rate ||
           r->mismatch_rate_reliable || r->partner || r->partner_probability || r->finding ||
           r->at_fault || r->mismatch_interval || r->cause || r->related || r->change_group ||
           r->runner_up || r->runner_up_probability || r->link || r->similar_swap_recall ||
           r->take_slip || r->link_verified || r->present || r->batch_mismatch_rate ||
           r->batch_mismatch_interval || cg_wants_group_partners(r);
}

/* ---- Rows ---- */

void cg_write_entry(const corregen_results *r, const corregen_data *data, int64_t row, int view,
                    cg_entry e)
{
    const int64_t at = row * data->views + view;
    if (view > 0 && e.finding == CORREGEN_PAIR_ABSENT && data->placeholders &&
        data->placeholders[row] & cg_pair_of_views(0, view))
        e.cause = CORREGEN_CAUSE_PLACEHOLDER;
    CG_PUT(r->present, at, cg_has_view(data->presence[row], view));
    CG_PUT(r->match_probability, at, e.given);
    CG_PUT(r->best_partner, at, e.best.column);
    CG_PUT(r->runner_up, at, e.runner_up.column);
    CG_PUT(r->runner_up_probability, at, e.runner_up.column < 0 ? NAN : e.runner_up.probability);
    CG_PUT(r->partner, at, e.partner.column);
    CG_PUT(r->partner_probability, at, e.partner.probability);
    CG_PUT(r->finding, at, e.finding);
    CG_PUT(r->cause, at, e.cause);
    CG_PUT(r->related, at, e.related);
    CG_PUT(r->change_group, at, e.group);
}

static cg_belief own_pair(const cg_match *m, int32_t row)
{
    return cg_has_pair(m, row) ? (cg_belief){row, m->pairs[row].given} : CG_NOBODY;
}

cg_belief cg_partner_of(const cg_match *m, const cg_verdict *verdict, int32_t row)
{
    if (verdict->finding == CORREGEN_PAIR_MOVED)
        return (cg_belief){m->pairs[row].others[0], m->pairs[row].probabilities[0]};
    return cg_is_accused(verdict) ? CG_NOBODY : own_pair(m, row);
}

cg_belief cg_unjudged_partner(const cg_audit *audit, const corregen_data *data, int view,
                              int32_t row)
{
    if (view == 0 || !cg_has_views(data->presence[row], cg_pair_of_views(0, view)))
        return CG_NOBODY;
    return (cg_belief){row, audit->links[view].state != CG_UNAUDITED ? CG_UNJUDGED : NAN};
}

static cg_entry entry_of(const cg_match *m, const cg_verdict *verdict, int32_t row)
{
    const cg_pair *pair = &m->pairs[row];
    const cg_belief own = own_pair(m, row);
    const cg_belief first = {pair->others[0], pair->probabilities[0]};
    const cg_belief second = {pair->others[1], pair->probabilities[1]};
    cg_entry e = {
        own.probability, own, first,         cg_partner_of(m, verdict, row), verdict->finding,
        verdict->cause,  -1,  verdict->group};
    if (first.column >= 0 && !(own.probability >= 0.5F)) {
        e.best = first;
        e.runner_up = second.column < 0 || own.probability > second.probability ? own : second;
    }
    if (e.cause == CORREGEN_CAUSE_SWAP)
        e.related = first.column;
    if (e.cause == CORREGEN_CAUSE_COPY || e.cause == CORREGEN_CAUSE_MIXTURE)
        e.related = pair->related;
    return e;
}

static void write_unjudged(const corregen_results *r, const cg_audit *audit,
                           const corregen_data *data, int view)
{
    for (int32_t row = 0; row < data->rows; row++) {
        const cg_belief own = cg_unjudged_partner(audit, data, view, row);
        const int32_t finding = own.column < 0 ? CORREGEN_PAIR_ABSENT : CORREGEN_PAIR_UNSURE;
        const cg_entry e = {own.probability,
                            isnan(own.probability) ? CG_NOBODY : own,
                            CG_NOBODY,
                            own,
                            view == 0 ? -1 : finding,
                            .related = -1,
                            .group = -1};
        cg_write_entry(r, data, row, view, e);
        CG_PUT(r->unalignable, row * (int64_t)data->views + view, e.given);
    }
}

/* ---- Views ---- */

static void write_link(const corregen_results *r, const cg_match *m)
{
    const double recall = cg_similar_swap_recall(&m->shares);
    CG_PUT(r->similar_swap_recall, m->views[1], recall);
    CG_PUT(r->link, m->views[1],
           recall < CG_TELLING_RECALL ? CORREGEN_LINK_GROUPS : CORREGEN_LINK_ROWS);
}

static corregen_status report_slips(const corregen_results *r, const cg_match *m,
                                    const cg_verdict *verdicts)
{
    corregen_slip slip = {sizeof slip, .view = m->views[1]};
    for (int64_t row = 0; row <= m->data->rows; row++) {
        const bool at_end = row == m->data->rows;
        if (!at_end && verdicts[row].cause != CORREGEN_CAUSE_SLIP)
            continue;
        if (slip.offset != 0 && (at_end || !cg_slip_goes_on(m, slip.last_row, row))) {
            CG_TRY(cg_callback_result(r->take_slip(r->user, &slip), "take_slip"));
            slip.offset = 0;
        }
        slip.first_row = slip.offset == 0 ? row : slip.first_row;
        slip.last_row = row;
        slip.offset = at_end ? 0 : m->pairs[row].others[0] - row;
    }
    return CORREGEN_OK;
}

/* `accused` has a bit for each view whose pair with view 0 is. */
static void write_faults(const corregen_results *r, const cg_pairing *pairing,
                         const cg_presence *accused)
{
    const int views = pairing->data->views;
    for (int64_t row = 0; row < pairing->data->rows; row++) {
        float probabilities[CORREGEN_MAX_VIEWS] = {0};
        for (int link = 0; accused[row] && link < views; link++) {
            const cg_match *m = &pairing->links[link];
            const bool judged =
                m->pairs && cg_has_pair(m, row) && !cg_stands_unjudged(&m->pairs[row], row);
            probabilities[link] = judged ? m->pairs[row].given : NAN;
        }
        const int32_t view = accused[row] ? cg_view_at_fault(probabilities, views) : -1;
        r->at_fault[row] = view > 0 && !cg_has_view(accused[row], view) ? -1 : view;
    }
}

static corregen_status write_all(const cg_audit *audit, const cg_pairing *pairing,
                                 const corregen_results *r, cg_arena *scratch)
{
    const corregen_data *data = pairing->data;
    cg_verdict *verdicts = CG_NEW(scratch, cg_verdict, data->rows);
    cg_presence *accused = CG_NEW(scratch, cg_presence, data->rows);
    CG_TRY(cg_arena_status(scratch));
    int32_t groups = 0;
    for (int view = 0; view < data->views; view++) {
        const cg_match *m = &pairing->links[view];
        CG_PUT(r->link_verified, view, view == 0 || m->pairs);
        if (view == 0 || !m->pairs) {
            const bool audited = view > 0 && audit->links[view].state != CG_UNAUDITED;
            write_unjudged(r, audit, data, view);
            cg_write_one_rate(r, data, view, (cg_rate){audited ? CG_UNJUDGED : 0, {0, view > 0}},
                              view == 0);
            CG_PUT(r->similar_swap_recall, view, view == 0);
            CG_PUT(r->link, view, view == 0 ? CORREGEN_LINK_ROWS : CORREGEN_LINK_NONE);
            continue;
        }
        CG_TRY(cg_reach_verdicts(m, scratch, verdicts, &groups));
        for (int32_t row = 0; row < data->rows; row++) {
            cg_write_entry(r, data, row, view, entry_of(m, &verdicts[row], row));
            accused[row] |= (cg_presence)(cg_is_accused(&verdicts[row]) << view);
        }
        CG_TRY(cg_write_rates(r, m, verdicts, scratch));
        write_link(r, m);
        if (r->unalignable)
            cg_write_unalignable(m, r->unalignable);
        if (r->take_slip)
            CG_TRY(report_slips(r, m, verdicts));
    }
    if (r->at_fault)
        write_faults(r, pairing, accused);
    return CORREGEN_OK;
}

corregen_status cg_write_findings(const cg_audit *audit, const cg_pairing *pairing,
                                  const corregen_results *results, const cg_arena *memory)
{
    cg_arena scratch = cg_arena_like(memory);
    return cg_wants_audit(results)
               ? cg_arena_release(&scratch, write_all(audit, pairing, results, &scratch))
               : CORREGEN_OK;
}

#include "audit/ledger.h"

#include "audit/findings.h"
#include "audit/version_1.h"
#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

enum {
    VACATED_ROWS = 32768
};

static bool wants_single_pairs(const corregen_results *results)
{
    return results->match_probability || results->best_partner || results->unalignable ||
           results->partner || results->partner_probability || results->finding ||
           results->at_fault;
}

bool cg_wants_audit(const corregen_results *results)
{
    return wants_single_pairs(results) || results->mismatch_rate ||
           results->mismatch_rate_reliable || results->mismatch_interval;
}

static bool has_pair(const cg_ledger *ledger, int64_t row, int link)
{
    return cg_has_views(ledger->data->presence[row], cg_linked_views(link));
}

/* ---- Writing results ---- */

typedef struct entry {
    float match_probability;
    int64_t best_partner;
    int64_t partner;
    float partner_probability;
    int32_t finding;
} entry;

static void write_entry(const corregen_results *results, int64_t at, const entry *e)
{
    if (results->match_probability)
        results->match_probability[at] = e->match_probability;
    if (results->best_partner)
        results->best_partner[at] = e->best_partner;
    if (results->partner)
        results->partner[at] = e->partner;
    if (results->partner_probability)
        results->partner_probability[at] = e->partner_probability;
    if (results->finding)
        results->finding[at] = e->finding;
}

static void write_rate(const corregen_results *results, int view, const cg_calibration *c)
{
    if (results->mismatch_rate)
        results->mismatch_rate[view] = c->rate;
    if (results->mismatch_rate_reliable)
        results->mismatch_rate_reliable[view] = c->reliable;
    if (results->mismatch_interval)
        memcpy(results->mismatch_interval + 2 * (ptrdiff_t)view, c->interval, sizeof c->interval);
}

/* For view 0, and for a view without an audit. */
static void write_blanks(const cg_ledger *ledger, int view)
{
    const corregen_results *results = ledger->results;
    write_rate(results, view, &(cg_calibration){.interval = {0, view > 0}, .reliable = view == 0});
    for (int64_t row = 0; wants_single_pairs(results) && row < ledger->data->rows; row++) {
        const int64_t at = row * ledger->data->views + view;
        entry blank = {NAN, -1, -1, NAN, view == 0 ? -1 : CORREGEN_PAIR_ABSENT};
        if (view > 0 && has_pair(ledger, row, view))
            blank = (entry){NAN, -1, row, NAN, CORREGEN_PAIR_UNSURE};
        write_entry(results, at, &blank);
        if (results->unalignable)
            results->unalignable[at] = NAN;
    }
}

static entry entry_of(const cg_repair *repair, int64_t row)
{
    const cg_mend *mend = &repair->mends[row];
    if (!cg_has_pair(repair, row))
        return (entry){NAN, mend->candidate, -1, NAN, CORREGEN_PAIR_ABSENT};
    const float own = repair->verdicts[row].probability;
    const int64_t best = own < 0.5F && mend->candidate >= 0 ? mend->candidate : row;
    const corregen_finding finding = cg_finding_of(repair, row);
    if (finding == CORREGEN_PAIR_MOVED)
        return (entry){own, best, mend->candidate, mend->probability, finding};
    if (finding == CORREGEN_PAIR_WRONG || finding == CORREGEN_PAIR_DUPLICATE)
        return (entry){own, best, -1, NAN, finding};
    return (entry){own, best, row, own, finding};
}

/* Uses up the mends, so that they and the host's arrays are never both whole in memory. */
static void write_entries(const cg_repair *repair, const corregen_results *results,
                          const cg_arena *arena)
{
    for (int64_t row = 0; row < repair->reader->data->rows; row++) {
        const entry e = entry_of(repair, row);
        write_entry(results, row * repair->audit->views + repair->link, &e);
        if ((row + 1) % VACATED_ROWS == 0)
            cg_arena_vacate(arena, repair->mends + row + 1 - VACATED_ROWS,
                            VACATED_ROWS * sizeof(cg_mend));
    }
}

static void write_faults(const cg_ledger *ledger)
{
    const int views = ledger->data->views;
    for (int64_t row = 0; row < ledger->data->rows; row++) {
        float probabilities[CORREGEN_MAX_VIEWS];
        for (int link = 0; link < views; link++) {
            const cg_verdict *verdicts = ledger->verdicts[link];
            const bool judged = verdicts && has_pair(ledger, row, link) && verdicts[row].familiar;
            probabilities[link] = judged ? verdicts[row].probability : NAN;
        }
        ledger->results->at_fault[row] = cg_view_at_fault(probabilities, views);
    }
}

/* ---- Entering verdicts ---- */

corregen_status cg_ledger_open(cg_ledger *ledger, const corregen_results *results, cg_arena *arena)
{
    const cg_audit *audit = ledger->judge.audit;
    ledger->data = ledger->judge.reader.data;
    ledger->results = results;
    for (int link = 0; link < audit->views; link++) {
        const bool kept =
            link == CG_WITNESS ? results->at_fault != NULL : wants_single_pairs(results);
        if (kept && cg_is_audited(audit, link))
            ledger->verdicts[link] = CG_NEW(arena, cg_verdict, ledger->data->rows);
        ledger->counts[link].negatives = audit->links[link].negatives;
    }
    return cg_arena_status(arena);
}

corregen_status cg_ledger_enter(cg_ledger *ledger, const int64_t *rows, int64_t count, float *trust)
{
    const cg_judge *judge = &ledger->judge;
    const int views = ledger->data->views;
    CG_TRY(cg_judge_read(judge, rows, count));
    if (trust)
        cg_trust_presence(ledger->data->presence + rows[0], count, views, trust);
    for (int link = ledger->verdicts[CG_WITNESS] ? CG_WITNESS : 1; link < views; link++) {
        if (!cg_is_audited(judge->audit, link))
            continue;
        cg_judge_link(judge, link, count);
        for (int64_t i = 0; i < count; i++) {
            const cg_verdict *verdict = &judge->verdicts[i];
            if (ledger->verdicts[link])
                ledger->verdicts[link][rows[i]] = *verdict;
            if (!has_pair(ledger, rows[i], link))
                continue;
            if (verdict->familiar)
                cg_count_rank(&ledger->counts[link], verdict->rank, 1);
            if (trust && link != CG_WITNESS)
                trust[i * views + link] = verdict->probability;
        }
    }
    return CORREGEN_OK;
}

/* ---- Closing ---- */

static corregen_status mend_pairs(cg_repair *repair, cg_arena *scratch)
{
    if (!cg_may_repair(repair))
        return CORREGEN_OK;
    if (repair->audit->folded) {
        cg_matcher *matcher = CG_NEW(scratch, cg_matcher, 1);
        CG_TRY(cg_arena_status(scratch));
        CG_TRY(cg_audit_improvise_matcher(repair->audit, repair->reader->device,
                                          (const int[]){0, repair->link}, scratch, matcher));
        repair->matcher = matcher;
    }
    if (repair->matcher->variates == 0)
        return CORREGEN_OK;
    CG_TRY(cg_find_partners(repair, scratch));
    return cg_find_duplicates(repair, scratch);
}

static corregen_status write_pairs(const cg_ledger *ledger, int link,
                                   const cg_calibration *calibration, cg_arena *scratch)
{
    const cg_audit *audit = ledger->judge.audit;
    const int64_t rows = ledger->data->rows;
    cg_repair repair = {audit,
                        link,
                        &audit->links[link].matcher,
                        &ledger->judge.reader,
                        calibration,
                        ledger->verdicts[link],
                        CG_NEW(scratch, cg_mend, rows)};
    CG_TRY(cg_arena_status(scratch));
    for (int64_t row = 0; row < rows; row++)
        repair.mends[row].candidate = -1;
    CG_TRY(mend_pairs(&repair, scratch));
    if (ledger->results->unalignable)
        CG_TRY(cg_find_unalignable(&repair, scratch, ledger->results->unalignable));
    write_entries(&repair, ledger->results, scratch);
    return CORREGEN_OK;
}

/* These rows' rate may not be the reference's, so they are calibrated anew. */
static corregen_status close_link(const cg_ledger *ledger, int link, const cg_arena *memory)
{
    const cg_audit *audit = ledger->judge.audit;
    cg_calibration calibration =
        cg_calibrate(&ledger->counts[link], &audit->links[link].calibration);
    if (link != CG_WITNESS)
        write_rate(ledger->results, link, &calibration);
    const bool stored = cg_keeps_stored_probabilities(audit, ledger->data->rows);
    if (stored)
        calibration = audit->links[link].calibration;
    cg_verdict *verdicts = ledger->verdicts[link];
    for (int64_t row = 0; verdicts && row < ledger->data->rows; row++)
        if (!verdicts[row].familiar)
            verdicts[row].probability = CG_UNFAMILIAR_PROBABILITY;
        else if (!stored)
            verdicts[row].probability = cg_match_probability(&calibration, verdicts[row].rank);
    if (link == CG_WITNESS || !verdicts)
        return CORREGEN_OK;
    cg_arena scratch = cg_arena_like(memory);
    return cg_arena_release(&scratch, write_pairs(ledger, link, &calibration, &scratch));
}

/* The host's arrays are first touched once a search's workspace is freed, which lowers the peak. */
corregen_status cg_ledger_close(const cg_ledger *ledger, const cg_arena *memory)
{
    for (int link = 0; cg_wants_audit(ledger->results) && link < ledger->data->views; link++)
        if (cg_is_audited(ledger->judge.audit, link))
            CG_TRY(close_link(ledger, link, memory));
    for (int view = 0; view < ledger->data->views; view++)
        if (view == 0 || !cg_is_audited(ledger->judge.audit, view))
            write_blanks(ledger, view);
    if (ledger->results->at_fault)
        write_faults(ledger);
    return CORREGEN_OK;
}

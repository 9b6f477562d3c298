#include "audit/ledger.h"

#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

/* From this many pairs on, new rows are calibrated on themselves: their rate may not be the
 * training rows'. */
enum {
    LEAST_PAIRS_TO_CALIBRATE = 200
};

/* A wrong pair in good company is still a little more likely unalignable than a right one. */
#define LEAST_STRANGENESS 0.05F

static bool wants_single_pairs(const corregen_results *results)
{
    return results->match_probability || results->best_partner || results->unalignable ||
           results->partner || results->partner_probability || results->finding;
}

bool cg_wants_audit(const corregen_results *results)
{
    return wants_single_pairs(results) || results->mismatch_rate ||
           results->mismatch_rate_reliable || results->mismatch_interval || results->at_fault;
}

corregen_status cg_ledger_open(cg_ledger *ledger, const cg_audit *audit, const corregen_data *data,
                               const corregen_results *results, cg_arena *arena)
{
    *ledger =
        (cg_ledger){audit, data, results, .counts = CG_NEW(arena, cg_rank_counts, data->views)};
    for (int view = 1; view < data->views; view++)
        if (cg_is_audited(audit, view) && wants_single_pairs(results))
            ledger->notes[view] = CG_NEW(arena, cg_pair_note, data->rows);
    CG_TRY(cg_arena_status(arena));
    const int64_t cells = data->rows * data->views;
    if (results->match_probability)
        cg_fill(results->match_probability, cells, NAN);
    if (results->unalignable)
        cg_fill(results->unalignable, cells, NAN);
    for (int64_t i = 0; results->best_partner && i < cells; i++)
        results->best_partner[i] = -1;
    for (int64_t i = 0; i < cells; i++) {
        const int view = (int)(i % data->views);
        const int64_t row = i / data->views;
        const bool paired =
            view > 0 && cg_has_views(data->presence[row], cg_pair_of_views(0, view));
        if (results->partner)
            results->partner[i] = paired ? row : -1;
        if (results->partner_probability)
            results->partner_probability[i] = NAN;
        if (results->finding)
            results->finding[i] = view == 0 ? -1
                                  : paired  ? CORREGEN_PAIR_UNSURE
                                            : CORREGEN_PAIR_ABSENT;
        if (results->at_fault)
            results->at_fault[row] = -1;
    }
    for (int view = 1; view < data->views; view++)
        ledger->counts[view].rivals = audit->audited[view].model.rivals;
    return CORREGEN_OK;
}

/* The signs of the leading variates, the most correlated in the highest bit. */
static uint16_t region_of(const float *variates)
{
    unsigned region = 0;
    for (int c = 0; c < 16; c++)
        region = region << 1 | (variates[c] > 0);
    return (uint16_t)region;
}

static bool has_pair(const cg_ledger *ledger, int64_t row, int view)
{
    return cg_has_views(ledger->data->presence[row], cg_pair_of_views(0, view));
}

void cg_ledger_enter(cg_ledger *ledger, int view, int64_t first_row, int64_t rows,
                     const cg_verdict *verdict)
{
    for (int64_t i = 0; i < rows; i++) {
        const int64_t row = first_row + i;
        if (ledger->notes[view])
            ledger->notes[view][row] =
                (cg_pair_note){.rank = verdict->ranks[i],
                               .regions = {region_of(verdict->variates[0] + i * CG_ALL_VARIATES),
                                           region_of(verdict->variates[1] + i * CG_ALL_VARIATES)},
                               .fold = verdict->folds[i]};
        if (!has_pair(ledger, row, view))
            continue;
        cg_count_rank(&ledger->counts[view], verdict->ranks[i]);
        if (ledger->results->unalignable)
            ledger->results->unalignable[row * ledger->data->views + view] =
                verdict->strangeness[i];
    }
}

static void write_pairs(const cg_ledger *ledger, int view)
{
    const corregen_results *results = ledger->results;
    const float *probabilities = ledger->audit->audited[view].probabilities;
    float own[CG_MAX_RIVALS + 1];
    if (ledger->counts[view].total >= LEAST_PAIRS_TO_CALIBRATE) {
        cg_calibrate(&ledger->counts[view], own);
        probabilities = own;
    }
    for (int64_t row = 0; row < ledger->data->rows; row++) {
        if (!has_pair(ledger, row, view))
            continue;
        const int64_t at = row * ledger->data->views + view;
        cg_pair_note *note = &ledger->notes[view][row];
        const float probability = probabilities[note->rank];
        note->taken = probability >= 0.5F;
        if (results->match_probability)
            results->match_probability[at] = probability;
        if (results->best_partner)
            results->best_partner[at] = row;
        if (results->partner)
            results->partner[at] = note->taken ? row : -1;
        if (results->partner_probability)
            results->partner_probability[at] = note->taken ? probability : NAN;
        if (results->finding)
            results->finding[at] = note->taken ? CORREGEN_PAIR_RIGHT : CORREGEN_PAIR_WRONG;
        if (results->unalignable)
            results->unalignable[at] =
                (1 - probability) *
                (LEAST_STRANGENESS + (1 - LEAST_STRANGENESS) * results->unalignable[at]);
    }
}

corregen_status cg_ledger_close(cg_ledger *ledger, const cg_device *device, const cg_arena *memory)
{
    const corregen_results *results = ledger->results;
    for (int view = 0; view < ledger->data->views; view++) {
        if (results->mismatch_rate)
            results->mismatch_rate[view] = cg_mismatch_rate(&ledger->counts[view]);
        for (int end = 0; results->mismatch_interval && end < 2; end++) {
            const double rate = cg_mismatch_rate(&ledger->counts[view]);
            const double error = sqrt(2 * rate / (double)cg_max(1, ledger->counts[view].total));
            results->mismatch_interval[2 * view + end] =
                fmin(1, fmax(0, rate + (end ? 1.645 : -1.645) * error));
        }
        if (results->mismatch_rate_reliable)
            results->mismatch_rate_reliable[view] =
                view == 0 || cg_rate_is_reliable(&ledger->counts[view]);
        if (ledger->notes[view])
            write_pairs(ledger, view);
        if (ledger->notes[view] && results->best_partner)
            CG_TRY(cg_find_partners(ledger, device, view, memory));
    }
    return CORREGEN_OK;
}

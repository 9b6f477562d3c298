/* A view's mismatch rate, in all and in each batch. */
#include "audit/findings/results.h"
#include "core/error.h"

typedef struct tally {
    double pairs;
    double slipped;
    double exposed; /* wrong pairs that the matching shows, although their own scores may not */
    cg_ranks ranks;
} tally;

static void count_pair(tally *t, const cg_match *m, const cg_verdict *verdict, int64_t row)
{
    const cg_pair *pair = &m->pairs[row];
    if (pair->listed >= 0 && !cg_stands_unjudged(pair, row))
        cg_count_rank(&t->ranks, cg_rank_of(&m->scale, pair->score), 1);
    if (!cg_has_pair(m, row))
        return;
    t->pairs++;
    t->slipped += pair->listed != row;
    t->exposed += cg_is_accused(verdict) ? 1 - pair->given : 0;
}

/* `listed` is the rate among the pairs as the order lists them. */
static cg_rate rate_of(const tally *t, cg_rate listed)
{
    const double slipped = t->slipped / fmax(1, t->pairs);
    cg_rate rate = {fmax(t->exposed / fmax(1, t->pairs), slipped + (1 - slipped) * listed.value),
                    {0, 1}};
    for (int end = 0; t->ranks.pairs > 0 && end < 2; end++)
        rate.interval[end] = slipped + (1 - slipped) * listed.interval[end];
    rate.interval[1] = fmax(rate.interval[1], rate.value);
    return rate;
}

static void put_rate(double *values, double *intervals, int64_t at, cg_rate rate)
{
    CG_PUT(values, at, rate.value);
    for (int end = 0; end < 2; end++)
        CG_PUT(intervals, 2 * at + end, rate.interval[end]);
}

void cg_write_one_rate(const corregen_results *r, const corregen_data *data, int view, cg_rate rate,
                       bool reliable)
{
    put_rate(r->mismatch_rate, r->mismatch_interval, view, rate);
    CG_PUT(r->mismatch_rate_reliable, view, reliable);
    for (int64_t batch = 0; batch < data->batches.count; batch++)
        put_rate(r->batch_mismatch_rate, r->batch_mismatch_interval, batch * data->views + view,
                 rate);
}

corregen_status cg_write_rates(const corregen_results *r, const cg_match *m,
                               const cg_verdict *verdicts, cg_arena *scratch)
{
    const corregen_data *data = m->data;
    tally all = {0};
    tally *batches = CG_NEW(scratch, tally, data->batches.count);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t row = 0; row < data->rows; row++) {
        count_pair(&all, m, &verdicts[row], row);
        if (cg_batch_of(data, row) >= 0)
            count_pair(&batches[cg_batch_of(data, row)], m, &verdicts[row], row);
    }
    const cg_rate rate = rate_of(&all, m->rate);
    cg_write_one_rate(r, data, m->views[1], rate,
                      m->listed_pairs >= CG_ENOUGH_PAIRS &&
                          rate.interval[1] - rate.interval[0] <= CG_WIDEST_RELIABLE_INTERVAL);
    for (int64_t batch = 0; batch < data->batches.count; batch++)
        put_rate(r->batch_mismatch_rate, r->batch_mismatch_interval,
                 batch * data->views + m->views[1],
                 rate_of(&batches[batch], cg_estimate_part(&batches[batch].ranks, &m->shares)));
    return CORREGEN_OK;
}

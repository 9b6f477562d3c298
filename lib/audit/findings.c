#include "audit/findings.h"

#include "core/numbers.h"

#include <math.h>

#define NEAR_PRIOR    0.1
#define TELLING_RATIO 2 /* of the likelihoods */
#define LEAST_DOUBT   1e-6

const char *corregen_finding_name(int32_t finding)
{
    static const char *const names[] = {"right",      "moved",  "duplicate", "wrong",
                                        "unfamiliar", "unsure", "absent"};
    return finding >= 0 && finding < CG_LENGTH(names) ? names[finding] : NULL;
}

/* The pair's rows neither move the prior nor confirm it. */
static bool is_unsure(const cg_repair *r, int64_t row)
{
    const double prior = 1 - r->calibration->prior_rate;
    const double evidence = cg_rank_evidence(r->calibration, r->verdicts[row].rank);
    return fabs(r->verdicts[row].probability - prior) <= NEAR_PRIOR &&
           (prior < 0.5 ? -evidence : evidence) < log(TELLING_RATIO);
}

corregen_finding cg_finding_of(const cg_repair *r, int64_t row)
{
    const cg_mend *mend = &r->mends[row];
    if (!r->verdicts[row].familiar)
        return CORREGEN_PAIR_UNFAMILIAR;
    if (mend->moved)
        return CORREGEN_PAIR_MOVED;
    if (mend->duplicate)
        return CORREGEN_PAIR_DUPLICATE;
    if (!mend->taken && is_unsure(r, row))
        return CORREGEN_PAIR_UNSURE;
    return r->verdicts[row].probability < 0.5F ? CORREGEN_PAIR_WRONG : CORREGEN_PAIR_RIGHT;
}

/* The links count as independent, among the patterns that can be: the witness holds if views 1 and
 * 2 both go with view 0, and fails if just one does. View v is at fault if only its link fails, and
 * view 0 if all fail but the witness. */
int32_t cg_view_at_fault(const float *probabilities, int views)
{
    double holds[CORREGEN_MAX_VIEWS] = {0};
    double odds[CORREGEN_MAX_VIEWS] = {0}; /* against a link */
    double total = 1;
    int judged = 0;
    odds[0] = 1;
    for (int link = 0; link < views; link++) {
        if (isnan(probabilities[link]))
            continue;
        holds[link] = fmin(fmax(probabilities[link], LEAST_DOUBT), 1 - LEAST_DOUBT);
        if (link == CG_WITNESS)
            continue;
        odds[link] = (1 - holds[link]) / holds[link];
        odds[0] *= odds[link];
        total *= 1 + odds[link];
        judged++;
    }
    if (judged < 2)
        return -1;
    if (holds[CG_WITNESS] > 0 && holds[1] > 0 && holds[2] > 0) {
        const double w = holds[CG_WITNESS];
        total *= (w + (1 - w) * (odds[1] + odds[2]) + odds[1] * odds[2]) /
                 ((1 + odds[1]) * (1 + odds[2]));
        for (int view = 0; view < views; view++)
            odds[view] *= view == 1 || view == 2 ? 1 - w : w;
    }
    for (int view = 0; view < views; view++)
        if (odds[view] > total / 2)
            return view;
    return -1;
}

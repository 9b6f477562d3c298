#include "audit/findings/verdicts.h"

#define LEAST_DOUBT 1e-6

/* The links count as independent, among the patterns that can be: that of views 1 and 2 holds
 * if both go with view 0, and fails if just one does. View v is at fault if only its link fails,
 * and view 0 if all of its links fail while that of views 1 and 2 holds. */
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
        if (link == CG_LINK_1_2)
            continue;
        odds[link] = (1 - holds[link]) / holds[link];
        odds[0] *= odds[link];
        total *= 1 + odds[link];
        judged++;
    }
    if (judged < 2)
        return -1;
    if (holds[CG_LINK_1_2] > 0 && holds[1] > 0 && holds[2] > 0) {
        const double w = holds[CG_LINK_1_2];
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

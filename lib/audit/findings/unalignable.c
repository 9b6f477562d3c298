/* A swapped row lies among rows that are paired well. Noise, or a class that the other view lacks,
 * lies among rows that nothing fits. So the other pairs of a row's region vote on it. */
#include "audit/findings/verdicts.h"

#define PRIOR_VOTES 2.0
/* Even among well-paired rows, a wrong pair is a little more likely unalignable than a right one.
 */
#define LEAST_STRANGENESS 0.05

typedef struct votes {
    double count;
    double unexplained;
} votes;

static bool is_judged(const cg_match *m, int64_t row)
{
    return cg_has_pair(m, row) && !cg_stands_unjudged(&m->pairs[row], row);
}

/* From 0 to 1: how far the region's other pairs fare worse than all pairs. */
static double strangeness_of(const votes *region, double own, double mean)
{
    const double local =
        (region->unexplained - own + PRIOR_VOTES * mean) / (region->count - 1 + PRIOR_VOTES);
    return fmin(1, (local - mean) / (1 - mean + 1e-9));
}

void cg_write_unalignable(const cg_match *m, float *unalignable)
{
    votes all = {0};
    votes regions[2][CG_MAX_REGIONS] = {{{0}}};
    for (int64_t row = 0; row < m->data->rows; row++) {
        const cg_pair *pair = &m->pairs[row];
        votes *const polls[] = {&all, &regions[0][pair->regions[0]], &regions[1][pair->regions[1]]};
        for (int k = 0; k < 3 && is_judged(m, row); k++) {
            polls[k]->count++;
            polls[k]->unexplained += pair->unexplained;
        }
    }
    for (int64_t row = 0; row < m->data->rows; row++) {
        const cg_pair *pair = &m->pairs[row];
        float *out = &unalignable[row * m->data->views + m->views[1]];
        *out = cg_has_pair(m, row) ? CG_UNJUDGED : NAN;
        if (!is_judged(m, row))
            continue;
        double strangeness = 0;
        for (int side = 0; side < 2; side++)
            strangeness =
                fmax(strangeness, strangeness_of(&regions[side][pair->regions[side]],
                                                 pair->unexplained, all.unexplained / all.count));
        *out = (float)(pair->unexplained *
                       (LEAST_STRANGENESS + (1 - LEAST_STRANGENESS) * strangeness));
    }
}

#include "audit/score/ranks.h"

#include "core/sort.h"

#define LEAST_BEYOND 3.0  /* strangers beyond a knot; further knots go on in a straight line */
#define TIE          1e-4 /* of the knots' range: scores this close differ by rounding */

cg_scale cg_scale_of(const float *strangers, int64_t count, uint64_t *room)
{
    cg_scale scale = {{0}};
    for (int64_t i = 0; i < count; i++)
        room[i] = cg_float_key(strangers[i], i);
    cg_sort_keys(room, count);
    for (int k = 0; count > 0 && k < CG_KNOTS; k++) {
        const double z = CG_FIRST_KNOT + k * CG_KNOT_STEP;
        const double above = cg_upper_tail(z) * (double)count;
        scale.knots[k] = strangers[cg_key_item(room[count - 1 - (int64_t)above])];
        if (z > 0 && above < LEAST_BEYOND)
            scale.knots[k] = scale.knots[k - 1] + (scale.knots[k - 1] - scale.knots[k - 4]) / 3;
    }
    return scale;
}

static double interpolate(const double *knots, double score, double tie)
{
    int k = 1;
    while (k < CG_KNOTS - 1 && knots[k] < score)
        k++;
    const double step = (score - knots[k - 1]) / fmax(knots[k] - knots[k - 1], tie / 100);
    return fmax(-CG_LAST_KNOT,
                fmin(CG_LAST_KNOT + CG_KNOT_STEP, CG_FIRST_KNOT + (k - 1 + step) * CG_KNOT_STEP));
}

/* Ties count half, so that a view that says nothing ranks just under the middle, and not at the
 * top. */
double cg_rank_of(const cg_scale *scale, double score)
{
    const double *knots = scale->knots;
    const double tie = TIE * (knots[CG_KNOTS - 1] - knots[0] + fabs(score) / 100) + 1e-30;
    const double low = interpolate(knots, score - tie, tie);
    const double high = interpolate(knots, score + tie, tie);
    return high - low < CG_KNOT_STEP ? low : fmax(low, fmin(high, -TIE));
}

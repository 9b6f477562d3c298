/* Where a score stands among those of strangers, or random pairings. A rank is given as a normal
 * score z, so that a stranger's is N(0, 1) whatever the scorer. */
#ifndef CG_AUDIT_SCORE_RANKS_H
#define CG_AUDIT_SCORE_RANKS_H

#include <math.h>
#include <stdint.h>

#define CG_KNOTS      13
#define CG_FIRST_KNOT (-2.5)
#define CG_KNOT_STEP  0.5
#define CG_LAST_KNOT  (CG_FIRST_KNOT + (CG_KNOTS - 1) * CG_KNOT_STEP)

/* The strangers' scores at evenly spaced z. */
typedef struct cg_scale {
    double knots[CG_KNOTS];
} cg_scale;

/* `room` is for `count` keys. */
cg_scale cg_scale_of(const float *strangers, int64_t count, uint64_t *room);

double cg_rank_of(const cg_scale *scale, double score);

/* The share of a standard normal that lies above z. */
static inline double cg_upper_tail(double z)
{
    return erfc(z / sqrt(2)) / 2;
}

#endif

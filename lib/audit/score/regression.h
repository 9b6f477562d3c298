/* Newton's method for the few weights of a calibration. */
#ifndef CG_AUDIT_SCORE_REGRESSION_H
#define CG_AUDIT_SCORE_REGRESSION_H

#include "audit/score/scorer.h"

#define CG_MAX_WEIGHTS (CG_CLUES + 1)

/* Of a log-posterior at the current weights. */
typedef struct cg_slopes {
    int count;
    double gradient[CG_MAX_WEIGHTS];
    double curvature[CG_MAX_WEIGHTS][CG_MAX_WEIGHTS]; /* its lower triangle */
} cg_slopes;

/* Adds `slope` * x to the gradient, and `curvature` * x x' to the curvature. */
static inline void cg_add_slopes(cg_slopes *s, const double *x, double slope, double curvature)
{
    for (int a = 0; a < s->count; a++) {
        s->gradient[a] += slope * x[a];
        for (int b = 0; b <= a; b++)
            s->curvature[a][b] += curvature * x[a] * x[b];
    }
}

/* Adds a normal prior on one weight, which lies `gap` above the prior's mean. */
static inline void cg_add_prior(cg_slopes *s, int weight, double gap, double precision)
{
    s->gradient[weight] -= precision * gap;
    s->curvature[weight][weight] += precision;
}

/* Writes the step to the top of the quadratic, and each weight's variance there unless that is
 * NULL. Returns the gain that the step promises. */
double cg_newton_step(const cg_slopes *slopes, double *step, double *variances);

/* Logistic regression of "is a pair" on the clues. Each pair's `width` edges are its own and then
 * those to strangers, and count by the pair's weight. */
typedef struct cg_regression {
    int64_t pairs;
    int64_t width;
    int64_t stride;         /* in edges, from a pair to the next */
    const int32_t *columns; /* negative for no edge */
    const float *clues;
    const float *weights;
} cg_regression;

/* Fits those of `weights` whose clue is `sought`, starting from their values. Their sum is then a
 * log-likelihood ratio. `worth` gets what the likelihood would lose without each clue, and after
 * them what it lacks of being perfect. */
void cg_weigh_clues(const cg_regression *regression, const bool *sought, double *weights,
                    double *worth);

#endif

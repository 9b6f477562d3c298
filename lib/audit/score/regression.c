#include "audit/score/regression.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 30
};

#define PRIOR_PRECISION 0.1 /* of a weight, in units of its clue's deviation among strangers */

/* By Gauss-Jordan elimination, which is safe without pivots on a positive definite matrix. */
double cg_newton_step(const cg_slopes *s, double *step, double *variances)
{
    double m[CG_MAX_WEIGHTS][CG_MAX_WEIGHTS];
    for (int a = 0; a < s->count; a++)
        for (int b = 0; b <= a; b++)
            m[a][b] = m[b][a] = s->curvature[a][b];
    for (int p = 0; p < s->count; p++) {
        const double pivot = fmax(m[p][p], 1e-9);
        m[p][p] = 1;
        for (int b = 0; b < s->count; b++)
            m[p][b] /= pivot;
        for (int a = 0; a < s->count; a++) {
            const double factor = a == p ? 0 : m[a][p];
            m[a][p] -= factor;
            for (int b = 0; b < s->count; b++)
                m[a][b] -= factor * m[p][b];
        }
    }
    double gain = 0;
    for (int a = 0; a < s->count; a++) {
        step[a] = 0;
        for (int b = 0; b < s->count; b++)
            step[a] += m[a][b] * s->gradient[b];
        gain += step[a] * s->gradient[a] / 2;
        if (variances)
            variances[a] = m[a][a];
    }
    return gain;
}

/* The clues are centred and scaled as they are among strangers; a scale of 0 leaves one out. */
typedef struct fitting {
    const cg_regression *of;
    double means[CG_CLUES];
    double scales[CG_CLUES];
    double prior_log_odds;
} fitting;

static void standardize(fitting *f, const bool *sought)
{
    const cg_regression *r = f->of;
    double count = 0;
    double squares[CG_CLUES] = {0};
    for (int64_t i = 0; i < r->pairs; i++)
        for (int64_t e = i * r->stride + 1; e < i * r->stride + r->width; e++) {
            count += r->columns[e] >= 0;
            for (int c = 0; r->columns[e] >= 0 && c < CG_CLUES; c++) {
                const double gap = r->clues[e * CG_CLUES + c] - f->means[c];
                f->means[c] += gap / count;
                squares[c] += gap * (r->clues[e * CG_CLUES + c] - f->means[c]);
            }
        }
    double lifts[CG_CLUES] = {0};
    for (int64_t i = 0; i < r->pairs; i++)
        for (int c = 0; c < CG_CLUES; c++)
            lifts[c] += r->weights[i] * (r->clues[i * r->stride * CG_CLUES + c] - f->means[c]);
    /* Holding out makes unrelated pairs score a little under strangers, which is no evidence. */
    for (int c = 0; c < CG_CLUES; c++) {
        const double deviation = sqrt(squares[c] / fmax(1, count));
        const bool varies = deviation > 1e-6 * fabs(f->means[c]) && deviation > 1e-20;
        f->scales[c] = sought[c] && varies && lifts[c] > 0 ? 1 / deviation : 0;
    }
    f->prior_log_odds = log((double)r->pairs / fmax(1, count));
}

/* Returns the loss. */
static double measure(const fitting *f, const double *weights, cg_slopes *slopes)
{
    const cg_regression *r = f->of;
    double loss = 0;
    *slopes = (cg_slopes){.count = CG_MAX_WEIGHTS};
    for (int64_t i = 0; i < r->pairs; i++)
        for (int64_t k = 0; r->weights[i] > 1e-3F && k < r->width; k++) {
            const int64_t edge = i * r->stride + k;
            double x[CG_MAX_WEIGHTS] = {[CG_CLUES] = 1};
            double log_odds = f->prior_log_odds + weights[CG_CLUES];
            for (int c = 0; c < CG_CLUES; c++) {
                x[c] = (r->clues[edge * CG_CLUES + c] - f->means[c]) * f->scales[c];
                log_odds += weights[c] * x[c];
            }
            const float against = (float)(k == 0 ? -log_odds : log_odds);
            if (r->columns[edge] < 0 || against < -12)
                continue;
            const float odds = expf(fminf(against, 30));
            const double error = odds / (1 + odds);
            loss += r->weights[i] * (against > 30 ? against : logf(1 + odds));
            cg_add_slopes(slopes, x, r->weights[i] * (k == 0 ? error : -error),
                          r->weights[i] * error / (1 + odds));
        }
    for (int c = 0; c < CG_MAX_WEIGHTS; c++) {
        const double precision = c < CG_CLUES ? PRIOR_PRECISION : PRIOR_PRECISION / 100;
        cg_add_prior(slopes, c, weights[c], precision);
        loss += precision * weights[c] * weights[c] / 2;
    }
    return loss;
}

void cg_weigh_clues(const cg_regression *regression, const bool *sought, double *weights,
                    double *worth)
{
    fitting f = {.of = regression};
    double best[CG_MAX_WEIGHTS] = {[CG_CLUES] = weights[CG_CLUES]};
    standardize(&f, sought);
    for (int c = 0; c < CG_CLUES; c++) {
        best[c] = f.scales[c] > 0 ? weights[c] / f.scales[c] : 0;
        best[CG_CLUES] += weights[c] * f.means[c];
    }
    double step[CG_MAX_WEIGHTS] = {0};
    double variances[CG_MAX_WEIGHTS] = {1, 1, 1, 1, 1, 1};
    double least = INFINITY;
    for (int i = 0; i < MOST_STEPS; i++) {
        double tried[CG_MAX_WEIGHTS];
        cg_slopes slopes;
        for (int c = 0; c < CG_MAX_WEIGHTS; c++) {
            tried[c] = best[c] + step[c];
            step[c] /= 4; /* for the next try, should this one overshoot */
        }
        const double loss = measure(&f, tried, &slopes);
        if (!(loss < least))
            continue;
        least = loss;
        memcpy(best, tried, sizeof best);
        if (cg_newton_step(&slopes, step, variances) < 0.1)
            break;
    }
    weights[CG_CLUES] = best[CG_CLUES];
    worth[CG_CLUES] = least;
    for (int c = 0; c < CG_CLUES; c++) {
        weights[c] = best[c] * f.scales[c];
        weights[CG_CLUES] -= weights[c] * f.means[c];
        worth[c] = best[c] * best[c] / variances[c] / 2;
    }
}

/* With u a rank as a share, wrong pairs are uniform in u and right pairs gather near 0. So the
 * worst third holds a third of the wrong pairs and little else, which gives their rate. The right
 * pairs' density f is fitted by EM as a mixture of soft steps: smooth, yet able to end as sharply
 * as it does where the views share only the class. Bayes' rule then gives
 *     P(right | u) = (1 - rate) f(u) / ((1 - rate) f(u) + rate). */
#include "audit/calibration.h"

#include <math.h>

#define WORST_SHARE           (1.0 / 3)
#define BEST_SHARE            0.1
#define LEAST_POWER           0.5
#define LARGEST_RELIABLE_RATE 0.95
#define LEAST_RELIABLE_PAIRS  50
#define LARGEST_DRIFT         0.1 /* between the rates that the middle and the worst third give */
#define SIGNIFICANT           3   /* standard deviations */
#define HOPELESS_RATE         0.8
#define LARGEST_BENEFIT       0.75 /* a bad rank is weak evidence, not none */
#define FADE_WIDTH            0.2
#define LONGEST_REACH         0.5 /* of a step; every second further one reaches half as far */
#define PRIOR_PAIRS           0.1 /* for each step, so that none dies out */

enum {
    STEPS = 20,
    ROUNDS = 100
};

static double rank_share(const cg_rank_counts *ranks, int64_t rank)
{
    return ((double)rank + 0.5) / (double)(ranks->rivals + 1);
}

static double share_between(const cg_rank_counts *ranks, double low, double high)
{
    int64_t count = 0;
    for (int64_t rank = 0; rank <= ranks->rivals; rank++)
        if (rank_share(ranks, rank) > low && rank_share(ranks, rank) < high)
            count += ranks->counts[rank];
    return count > 0 ? (double)count / (double)ranks->total : 0;
}

double cg_mismatch_rate(const cg_rank_counts *ranks)
{
    return fmin(1, share_between(ranks, 1 - WORST_SHARE, 1) / WORST_SHARE);
}

/* Wrong pairs fill the middle third and the worst alike; a slope there is made of right pairs. */
static bool tail_slopes(const cg_rank_counts *ranks)
{
    const double worst = share_between(ranks, 1 - WORST_SHARE, 1);
    const double middle = share_between(ranks, 1 - 2 * WORST_SHARE, 1 - WORST_SHARE);
    const double deviation = sqrt((worst + middle) / (double)ranks->total);
    return middle - worst > fmax(LARGEST_DRIFT * WORST_SHARE, SIGNIFICANT * deviation);
}

/* Of the right pairs, the share that ranks among the best. Needs a rate under 1. */
static double power(const cg_rank_counts *ranks, double rate)
{
    return (share_between(ranks, 0, BEST_SHARE) - BEST_SHARE * rate) / (1 - rate);
}

/* Where right pairs do not stand out, they reach the worst third too and swell the rate. */
bool cg_rate_is_reliable(const cg_rank_counts *ranks)
{
    const double rate = cg_mismatch_rate(ranks);
    return ranks->total >= LEAST_RELIABLE_PAIRS && rate < LARGEST_RELIABLE_RATE &&
           power(ranks, rate) >= LEAST_POWER && !tail_slopes(ranks);
}

/* 1 well under the middle and 0 well over it, so that no small change in the data flips it. */
static double fade(double value, double middle)
{
    return fmin(1, fmax(0, 0.5 + (middle - value) / FADE_WIDTH));
}

/* Near a rate of 1, weak views cannot be told from strong ones that are all wrongly paired. */
double cg_benefit_of_doubt(const cg_rank_counts *ranks)
{
    const double rate = cg_mismatch_rate(ranks);
    const double most = LARGEST_BENEFIT * fade(rate, HOPELESS_RATE);
    return most > 0 ? most * fade(power(ranks, rate), LEAST_POWER) : 0;
}

typedef struct mixture {
    double rate;
    double reaches[STEPS];
    double heights[STEPS]; /* that give each step an area of 1 */
    double weights[STEPS];
} mixture;

/* Near 1 up to its reach, and soon 0 after it. */
static double soft_step(double u, double reach)
{
    const double square = (u / reach) * (u / reach);
    return square < 10 ? exp(-square * square) : 0;
}

static mixture start_mixture(const cg_rank_counts *ranks)
{
    /* Seeing no wrong pair, or no right one, shows only that there is less than one. */
    const double one_pair = 1 / (double)ranks->total;
    mixture m = {.rate = fmin(fmax(cg_mismatch_rate(ranks), one_pair), 1 - one_pair)};
    for (int step = 0; step < STEPS; step++) {
        m.reaches[step] = fmax(LONGEST_REACH * exp2(-step / 2.0), rank_share(ranks, 0));
        double area = 0;
        for (int64_t rank = 0; rank <= ranks->rivals; rank++)
            area += soft_step(rank_share(ranks, rank), m.reaches[step]);
        m.heights[step] = (double)(ranks->rivals + 1) / area;
        m.weights[step] = 1.0 / STEPS;
    }
    return m;
}

/* Splits the density of the right pairs at u among the steps, and returns the whole. */
static double right_density(const mixture *m, double u, double *parts)
{
    double total = 0;
    for (int step = 0; step < STEPS; step++) {
        parts[step] =
            (1 - m->rate) * m->weights[step] * m->heights[step] * soft_step(u, m->reaches[step]);
        total += parts[step];
    }
    return total;
}

static void improve_mixture(const cg_rank_counts *ranks, mixture *m)
{
    double counts[STEPS] = {0};
    double total = 0;
    for (int64_t rank = 0; rank <= ranks->rivals; rank++) {
        if (ranks->counts[rank] == 0)
            continue;
        double parts[STEPS];
        const double right = right_density(m, rank_share(ranks, rank), parts);
        const double share = (double)ranks->counts[rank] / (right + m->rate);
        for (int step = 0; step < STEPS; step++)
            counts[step] += share * parts[step];
        total += share * right;
    }
    for (int step = 0; step < STEPS; step++)
        m->weights[step] = (counts[step] + PRIOR_PAIRS) / (total + STEPS * PRIOR_PAIRS);
}

void cg_calibrate(const cg_rank_counts *ranks, float *probabilities)
{
    mixture m = start_mixture(ranks);
    for (int round = 0; round < ROUNDS; round++)
        improve_mixture(ranks, &m);
    for (int64_t rank = 0; rank <= ranks->rivals; rank++) {
        double parts[STEPS];
        const double right = right_density(&m, rank_share(ranks, rank), parts);
        probabilities[rank] = (float)(right / (right + m.rate));
    }
}

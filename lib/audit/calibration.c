/* With u a rank as a share, wrong pairs are uniform in u and right pairs gather near 0. So the
 * worst third holds a third of the wrong pairs and little else, which gives their rate. The right
 * pairs' density f is fitted by EM as a mixture of exponential decays, and Bayes' rule gives
 * P(right | u) = (1 - rate) f(u) / ((1 - rate) f(u) + rate). */
#include "audit/calibration.h"

#include <math.h>

#define WORST_SHARE           (1.0 / 3)
#define BEST_SHARE            0.1
#define LEAST_POWER           0.5 /* of the right pairs, the share that must rank among the best */
#define LARGEST_RELIABLE_RATE 0.95
#define LEAST_RELIABLE_PAIRS  50
#define LARGEST_DRIFT         0.1 /* between the rates that the middle and the worst third give */
#define SIGNIFICANT           3   /* standard deviations */
#define SLOWEST_DECAY         4   /* and each further one is twice as fast */
#define PRIOR_PAIRS           0.1 /* for each decay, so that none dies out */

enum {
    DECAYS = 10,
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

/* Where right pairs do not stand out, they reach the worst third too and swell the rate. */
bool cg_rate_is_reliable(const cg_rank_counts *ranks)
{
    const double rate = cg_mismatch_rate(ranks);
    const double right_among_best = share_between(ranks, 0, BEST_SHARE) - BEST_SHARE * rate;
    return ranks->total >= LEAST_RELIABLE_PAIRS && rate < LARGEST_RELIABLE_RATE &&
           right_among_best >= LEAST_POWER * (1 - rate) && !tail_slopes(ranks);
}

/* The density of one decay, cut off at u = 1. */
static double decay_density(int decay, double u)
{
    const double speed = ldexp(SLOWEST_DECAY, decay);
    return speed * exp(-speed * u) / -expm1(-speed);
}

/* Splits the density of the right pairs at u among the decays, and returns the whole. */
static double right_density(const double *mixture, double rate, double u, double *parts)
{
    double total = 0;
    for (int decay = 0; decay < DECAYS; decay++) {
        parts[decay] = (1 - rate) * mixture[decay] * decay_density(decay, u);
        total += parts[decay];
    }
    return total;
}

static void improve_mixture(const cg_rank_counts *ranks, double rate, double *mixture)
{
    double counts[DECAYS] = {0};
    double total = 0;
    for (int64_t rank = 0; rank <= ranks->rivals; rank++) {
        if (ranks->counts[rank] == 0)
            continue;
        double parts[DECAYS];
        const double density = rate + right_density(mixture, rate, rank_share(ranks, rank), parts);
        for (int decay = 0; decay < DECAYS; decay++) {
            counts[decay] += (double)ranks->counts[rank] * parts[decay] / density;
            total += (double)ranks->counts[rank] * parts[decay] / density;
        }
    }
    for (int decay = 0; decay < DECAYS; decay++)
        mixture[decay] = (counts[decay] + PRIOR_PAIRS) / (total + DECAYS * PRIOR_PAIRS);
}

void cg_calibrate(const cg_rank_counts *ranks, float *probabilities)
{
    /* Seeing no wrong pair, or no right one, shows only that there is less than one. */
    const double one_pair = 1 / (double)ranks->total;
    const double rate = fmin(fmax(cg_mismatch_rate(ranks), one_pair), 1 - one_pair);
    double mixture[DECAYS];
    for (int decay = 0; decay < DECAYS; decay++)
        mixture[decay] = 1.0 / DECAYS;
    for (int round = 0; round < ROUNDS; round++)
        improve_mixture(ranks, rate, mixture);
    for (int64_t rank = 0; rank <= ranks->rivals; rank++) {
        double parts[DECAYS];
        const double right = right_density(mixture, rate, rank_share(ranks, rank), parts);
        probabilities[rank] = (float)(right / (right + rate));
    }
}

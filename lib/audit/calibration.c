/* With u a rank as a share, wrong pairs are uniform in u and right pairs gather near 0. So the
 * worst third holds a third of the wrong pairs and little else, which gives their rate; and with f
 * the density of all pairs, Bayes' rule gives P(right | u) = 1 - rate / f(u). */
#include "audit/calibration.h"

#include <math.h>

#define WORST_SHARE           (1.0 / 3)
#define BEST_SHARE            0.1
#define LEAST_POWER           0.5 /* of the right pairs, the share that must rank among the best */
#define LARGEST_RELIABLE_RATE 0.95
#define LEAST_RELIABLE_PAIRS  50
#define TIE_BREAK             1e-3 /* keeps the ranks' order where the estimated density is flat */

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

/* Where right pairs do not stand out, they reach the worst third too and swell the rate. */
bool cg_rate_is_reliable(const cg_rank_counts *ranks)
{
    const double rate = cg_mismatch_rate(ranks);
    const double right_among_best = share_between(ranks, 0, BEST_SHARE) - BEST_SHARE * rate;
    return ranks->total >= LEAST_RELIABLE_PAIRS && rate < LARGEST_RELIABLE_RATE &&
           right_among_best >= LEAST_POWER * (1 - rate);
}

typedef struct pool {
    double count;
    int64_t ranks;
} pool;

/* Grenander's estimate of a falling density: neighbouring ranks are pooled until it falls. */
static void pool_ranks(const cg_rank_counts *ranks, pool *pools)
{
    int64_t last = -1;
    for (int64_t rank = 0; rank <= ranks->rivals; rank++) {
        pool next = {(double)ranks->counts[rank], 1};
        for (; last >= 0 &&
               pools[last].count * (double)next.ranks <= next.count * (double)pools[last].ranks;
             last--)
            next = (pool){next.count + pools[last].count, next.ranks + pools[last].ranks};
        pools[++last] = next;
    }
}

void cg_calibrate(const cg_rank_counts *ranks, float *probabilities)
{
    pool pools[CG_MAX_RIVALS + 1] = {{0}};
    pool_ranks(ranks, pools);
    /* Seeing no wrong pair, or none at some rank, shows only that there is less than one. */
    const double one_pair = 1 / (double)ranks->total;
    const double rate = fmax(cg_mismatch_rate(ranks), one_pair);
    int64_t rank = 0;
    for (const pool *p = pools; rank <= ranks->rivals; p++) {
        const double density = p->count * one_pair * (double)(ranks->rivals + 1) / (double)p->ranks;
        for (const int64_t end = rank + p->ranks; rank < end; rank++) {
            const double u = rank_share(ranks, rank);
            const double right = fmax(0, 1 - rate / fmax(density, one_pair / u));
            probabilities[rank] = (float)((1 - TIE_BREAK) * right + TIE_BREAK * (1 - u));
        }
    }
}

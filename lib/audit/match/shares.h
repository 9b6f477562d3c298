/* How many of the listed pairs are wrong, from their ranks (score/ranks.h) alone:
 *
 *     z ~ (1 - suspect) N(separation, spread^2)
 *         + suspect ((1 - similar) N(0, 1) + similar N(similar_mean, similar_spread^2)).
 *
 * The first term is the right pairs that the views confirm. The suspect pairs look like a row with
 * a stranger, or with the partner of a similar row. They are wrong, or right pairs that the views
 * say nothing about, and no rank can tell which. Only the prior does: the less the views say, the
 * more right pairs they are expected to miss. */
#ifndef CG_AUDIT_MATCH_SHARES_H
#define CG_AUDIT_MATCH_SHARES_H

#include "audit/score/ranks.h"
#include "storage/archive.h"

#define CG_RANK_BINS 20

/* Fewer pairs than this are judged by what was learned from earlier ones. */
#define CG_ENOUGH_PAIRS 50

/* At this recall of similar swaps, the views are said to tell rows apart. */
#define CG_TELLING_RECALL 0.3

typedef struct cg_ranks {
    double bins[CG_RANK_BINS];
    double pairs;
} cg_ranks;

void cg_count_rank(cg_ranks *ranks, double z, double weight);

/* The log of how much likelier the ranks are if some pairs hold than if none does. */
double cg_link_evidence(const cg_ranks *ranks);

typedef struct cg_shares {
    double similar_mean; /* these two are measured, and the rest is estimated */
    double similar_spread;
    double separation;
    double spread;
    double suspect;
    double similar;
    double wrong; /* expected of all pairs; never 0 */
} cg_shares;

typedef struct cg_rate {
    double value;
    double interval[2]; /* 90% */
} cg_rate;

/* If `known`, the shares arrive as those of the pairs that the scorer was fitted to. */
cg_rate cg_estimate_shares(const cg_ranks *ranks, bool known, cg_shares *shares);

/* Of some of the pairs whose shares have been estimated. */
cg_rate cg_estimate_part(const cg_ranks *ranks, const cg_shares *whole);

/* How much likelier a rank is for a confirmed pair than for a suspect one. `least_ratio` is what
 * else is known of the pair's likelihood ratio against strangers. */
double cg_confirmation(const cg_shares *shares, double z, double least_ratio);

static inline double cg_odds_of_right(const cg_shares *s, double confirmation)
{
    return ((1 - s->suspect) * confirmation + s->suspect - s->wrong) / s->wrong;
}

static inline double cg_probability_of_right(const cg_shares *s, double z)
{
    return 1 - 1 / (1 + cg_odds_of_right(s, cg_confirmation(s, z, 0)));
}

/* The share of swaps between similar rows that would look wrong, if a tenth of the rows had one. */
double cg_similar_swap_recall(const cg_shares *shares);

/* The share of right pairs that rank under the best `top_share` of strangers. */
double cg_share_ranked_under(const cg_shares *shares, double top_share);

void cg_shares_fields(cg_archive *archive, cg_shares *shares);

#endif

/* The E-step: the posterior of who belongs with whom, under a prior of how errors arise.
 *
 *     slips.c        The file's order lists a column for each row: its own, or in a slipped run the
 *                    one at some offset.
 *     shares.h       A listed pair is right, right but unconfirmed, or wrong; and a wrong one's
 *                    column is a stranger or the partner of a similar row.
 *     pool.c         A wrong pair's row has its partner among the other wrong pairs' columns, or is
 *                    an orphan.
 *     repeats.c      A column that is left over may be a copy of another sample's, or a mixture of
 *                    its own and another's.
 *
 * The share of each is learned from the rows in hand. */
#ifndef CG_AUDIT_MATCH_MATCH_H
#define CG_AUDIT_MATCH_MATCH_H

#include "audit/match/propagation.h"
#include "audit/match/shares.h"
#include "audit/score/fitting.h"

/* How a score counts in a matching. The log of an edge's likelihood ratio is
 *
 *     slope * score + level + saturation * log(1 + exp(the row's best score) / 10^4).
 *
 * The last term is for data with near twins, where no score proves that the partner is there. */
typedef enum cg_sharpness {
    CG_SLOPE,
    CG_LEVEL,
    CG_SATURATION,
    CG_SHARPNESS_TERMS
} cg_sharpness;

/* What held-out pairs tell of a scorer. */
typedef struct cg_calibration {
    double weights[CG_CLUES + 1];
    cg_scale scale;
    cg_shares shares;
    double sharpness[CG_SHARPNESS_TERMS];
    double self_taught; /* if it chose its own pairs, the share of the rows that surely have a
                           partner; or 0 */
} cg_calibration;

/* What is known of a row of side 0. */
typedef struct cg_pair {
    uint8_t fold;
    bool familiar;
    uint8_t regions[2]; /* of the given pair's rows */

    int32_t listed; /* the column that the order gives it, or -1 */
    float in_order; /* the probability that the order, or chance, has put the partner there */
    float score;    /* of the listed pair */

    float given;            /* the probability that the given pair is right */
    int32_t others[2];      /* the likeliest other columns, or -1 */
    float probabilities[2]; /* theirs */
    float unexplained;      /* the probability that no column is seen to fit it */
    int32_t related;        /* the row of which its column is probably a copy or a mixture, or -1 */
    bool mixed;
    bool confirmed; /* the listed pair's own score speaks for it */
} cg_pair;

/* The pairing of two views of a data set. */
typedef struct cg_match {
    cg_scoring scoring;
    const cg_calibration *calibration;
    const corregen_data *data;
    int views[2];
    cg_pair *pairs;         /* for each row; the first three fields are set */
    bool presumes_partners; /* for a round that only guesses: it takes no row for an orphan */
    cg_shares shares;
    cg_scale scale; /* the calibration's, which the findings outlive */
    cg_rate rate;   /* of the listed pairs */
    double listed_pairs;
} cg_match;

static inline bool cg_has_side(const cg_match *match, int side, int64_t row)
{
    return row >= 0 && row < match->data->rows &&
           cg_has_view(match->data->presence[row], match->views[side]);
}

static inline bool cg_has_pair(const cg_match *match, int64_t row)
{
    return cg_has_side(match, 0, row) && cg_has_side(match, 1, row);
}

/* Piles have no given pairs. There a row is listed only with a partner that the host knows. */
static inline bool cg_has_piles(const cg_match *match)
{
    return match->data->second_pile > 0;
}

static inline bool cg_is_known(const cg_match *match, int64_t row)
{
    return cg_has_piles(match) && match->pairs[row].listed >= 0;
}

static inline void cg_believe(cg_pair *pair, int32_t column)
{
    pair->others[0] = column;
    pair->probabilities[0] = 1;
}

/* What is said of a pair that cannot be judged. */
#define CG_UNJUDGED 0.5F

static inline bool cg_stands_unjudged(const cg_pair *pair, int64_t row)
{
    return !pair->familiar && pair->listed == row;
}

typedef struct cg_belief {
    int32_t column;
    float probability;
} cg_belief;

/* The likeliest partner. */
static inline cg_belief cg_belief_of(const cg_pair *pair, int32_t row)
{
    return pair->given >= pair->probabilities[0]
               ? (cg_belief){row, pair->given}
               : (cg_belief){pair->others[0], pair->probabilities[0]};
}

static inline bool cg_is_slipped(const cg_pair *pair, int64_t row)
{
    return pair->listed >= 0 && pair->listed != row;
}

/* match.c. `offset` is 0, or one by which the whole file may have slipped. */
corregen_status cg_match_rows(cg_match *match, int64_t offset);

/* Lists and scores each row with its own column, whatever the order suggests. */
corregen_status cg_list_given_pairs(const cg_match *match);

void cg_believe_only_known(const cg_match *match);

/* Of the given pairs: those whose row is listed with another column, or with none. */
double cg_slipped_share(const cg_match *match);

/* Of a listed pair alone: see cg_confirmation. `best` is the row's best score. */
double cg_confirmation_of(const cg_calibration *calibration, const cg_shares *shares, double score,
                          double best);

/* Returns the one of the three that is left out. */
static inline double cg_keep_top_two(double top[2], double value)
{
    const double lower = fmin(top[0], value);
    const double lowest = fmin(top[1], lower);
    top[0] = fmax(top[0], value);
    top[1] = fmax(top[1], lower);
    return lowest;
}

/* ---- sharpness.c ---- */

double cg_log_ratio(const cg_calibration *calibration, double score, double best);

/* `testing` is how far each training pair counts as a test of the scorer. */
corregen_status cg_fit_sharpness(const cg_scoring *scoring, const cg_training *training,
                                 const float *testing, cg_calibration *calibration);

/* ---- slips.c ---- */

#define CG_MAX_HINTS 256

/* An offset that is worth trying around some rows. */
typedef struct cg_hint {
    int64_t offset;
    int64_t first;
    int64_t last;
} cg_hint;

typedef struct cg_hints {
    int64_t count;
    int64_t tried; /* the first so many; negative before the first listing */
    cg_hint items[CG_MAX_HINTS];
} cg_hints;

/* Sets `listed`, `in_order` and `score` where there is a new hint. Says whether any listing
 * changed. */
corregen_status cg_list_pairs(const cg_match *match, cg_hints *hints, bool *changed);

/* ---- pool.c, repeats.c, hints.c, decoys.c ---- */

/* The rows and columns whose listing is in doubt. A row's first edge is to its listed column. */
typedef struct cg_pool {
    const cg_match *match;
    cg_row_list lists[2];
    cg_matching matching;
    float *reliefs; /* the factor by which each row's weights would rise without its best edge */
} cg_pool;

/* Sets the rest of each pair, and adds hints. */
corregen_status cg_match_pool(const cg_match *match, cg_hints *hints);

/* For a row of the pool with its given column, the likelihood ratios of that column as a copy and
 * as a mixture, and the rows that it would repeat. */
typedef struct cg_leftover {
    int32_t place;
    int32_t related[2];
    float ratios[2];
} cg_leftover;

enum {
    CG_COPY,
    CG_MIXTURE
};

/* The places are set. */
corregen_status cg_weigh_leftovers(const cg_pool *pool, cg_leftover *repeats, int64_t count);

/* For a self-taught scorer: corrects the probability of each row's partner by how often an orphan
 * finds as good a one. */
corregen_status cg_check_by_decoys(const cg_pool *pool);

/* Adds the offsets on which the likely partners of nearby rows agree. */
corregen_status cg_find_hints(const cg_pool *pool, cg_hints *hints);

#endif

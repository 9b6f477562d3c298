/* The posterior is summed on a grid of the suspect share and of shapes, which are the other
 * parameters. Given the suspect share t, the wrong share r has a prior of its own: half of all data
 * sets are clean, and the unconfirmed right pairs, t - r, are exponential. Their mean is a multiple
 * of the confirmed pairs' mean rank, the share of suspects that beat one. It is less where classes
 * are crisp. It is more where the ranks of similar rows' partners spread wider than strangers' do,
 * for the views then agree in some neighbourhoods and say nothing in others. */
#include "audit/match/shares.h"

#include "core/numbers.h"

enum {
    SHARES = 81,
    SEPARATIONS = 59,
    SIMILAR_SHARES = 5,
    EM_STEPS = 3
};

#define BIN_WIDTH       0.25
#define SEPARATION_STEP 0.1

#define CRISP             0.4
#define CRISP_CLASSES     2.0 /* a separation: more classes than that leave no sharp edge to see */
#define PRIOR_OF_CLEAN    0.5
#define UNCONFIRMED       0.35 /* right pairs, as a multiple of the mean rank */
#define PATCHINESS        6    /* the power of the similar rows' spread, by which they grow */
#define EVEN_SPREAD       0.85
#define EARLIER_PAIRS     10  /* that an earlier share counts for */
#define EARLIER_DEVIATION 0.7 /* of the separation, around the earlier one */
/* The model is not exact, so no number of pairs counts for more. */
#define MOST_COUNTED_PAIRS 3000
#define VANISHING          20.0
#define NEGLIGIBLE         12.0 /* nats under the best likelihood */

static const double spreads[] = {0.12, CRISP, 0.6, 0.8, 1, 1.6};

/* ---- Ranks ---- */

static double lower_edge(int bin)
{
    return bin == 0              ? -INFINITY
           : bin == CG_RANK_BINS ? INFINITY
                                 : CG_LAST_KNOT - (CG_RANK_BINS - 1 - bin) * BIN_WIDTH;
}

void cg_count_rank(cg_ranks *ranks, double z, double weight)
{
    ranks->bins[(int)fmax(0, fmin(CG_RANK_BINS - 1, 1 + (z - lower_edge(1)) / BIN_WIDTH))] +=
        weight;
    ranks->pairs += weight;
}

/* The confirmed pairs' normal has two halves. A spread over 1 widens the upper alone, for right
 * pairs are never under strangers. One under CRISP narrows the lower alone: where the views share
 * crisp classes and nothing else, the right pairs are the top slice of the strangers. */
static double lower_half(double spread)
{
    return fmin(1, spread);
}

static double upper_half(double spread)
{
    return fmax(spread, CRISP + 1.5 * (CRISP - spread));
}

static double share_above(double z, double mean, double spread)
{
    const double lower = lower_half(spread);
    const double upper = upper_half(spread);
    return z > mean ? 2 * upper / (lower + upper) * cg_upper_tail((z - mean) / upper)
                    : 1 - 2 * lower / (lower + upper) * cg_upper_tail((mean - z) / lower);
}

static void bin_normal(double mean, double spread, double *shares)
{
    double above = 1;
    for (int bin = 0; bin < CG_RANK_BINS; bin++) {
        shares[bin] = above;
        above = share_above(lower_edge(bin + 1), mean, spread);
        shares[bin] -= above;
    }
}

static double density_over_strangers(double z, double mean, double spread)
{
    const double lower = lower_half(spread);
    const double upper = upper_half(spread);
    return exp((z * z - pow((z - mean) / (z > mean ? upper : lower), 2)) / 2) * 2 / (lower + upper);
}

/* Ranks end at the last knot, which stands for all that lie beyond it. */
static double ratio_to_strangers(double z, double mean, double spread)
{
    return z < CG_LAST_KNOT ? density_over_strangers(z, mean, spread)
                            : share_above(CG_LAST_KNOT, mean, spread) / cg_upper_tail(CG_LAST_KNOT);
}

/* With a spread under 1 the ratio peaks, but a better rank is never worse. */
double cg_confirmation(const cg_shares *s, double z, double least_ratio)
{
    const double peak = s->separation / fmax(1e-3, 1 - pow(upper_half(s->spread), 2));
    const double confirmed = ratio_to_strangers(fmin(z, peak), s->separation, s->spread);
    const double similar = ratio_to_strangers(z, s->similar_mean, s->similar_spread);
    return fmax(confirmed, least_ratio) / (1 - s->similar + s->similar * similar + 1e-9);
}

double cg_similar_swap_recall(const cg_shares *shares)
{
    cg_shares swapped = *shares;
    swapped.similar = 1;
    double z = shares->similar_mean - 2 * shares->similar_spread;
    if (shares->separation <= shares->similar_mean)
        return 0;
    while (z < CG_LAST_KNOT && 9 * cg_confirmation(&swapped, z, 0) < 1)
        z += BIN_WIDTH / 10;
    return fmax(0, 1 - share_above(z, shares->similar_mean, shares->similar_spread) -
                       cg_upper_tail(2));
}

double cg_share_ranked_under(const cg_shares *shares, double top_share)
{
    double z = CG_FIRST_KNOT;
    while (cg_upper_tail(z) > top_share)
        z += BIN_WIDTH / 10;
    return 1 - share_above(z, shares->separation, shares->spread);
}

/* ---- The likelihood ---- */

/* Evenly spaced in the arcsine of the root, where a share's standard error is constant. */
static double share_at(double place)
{
    return pow(sin(fmin(fmax(place / (SHARES - 1), 0), 1) * CG_PI / 2), 2);
}

/* The sums over the shapes, for one suspect share. */
typedef struct slice {
    double mass;
    double separation;
    double spread;
    double similar;
    double unconfirmed;
} slice;

typedef struct grid {
    const cg_ranks *ranks;
    const cg_shares *earlier; /* NULL, or what centres the prior */
    double shares[SHARES];
    double confirmed[CG_RANK_BINS]; /* of the shape in hand */
    double suspect[CG_RANK_BINS];
    int peak;        /* of the latest shape */
    double log_best; /* the slices are relative to it */
    slice slices[SHARES];
} grid;

static grid empty_grid(const cg_ranks *ranks, const cg_shares *earlier)
{
    grid g = {ranks, earlier, .log_best = -INFINITY};
    for (int t = 0; t < SHARES; t++)
        g.shares[t] = share_at(t);
    bin_normal(0, 1, g.suspect);
    return g;
}

static double log_likelihood(const grid *g, int t)
{
    double sum = 0;
    for (int bin = 0; bin < CG_RANK_BINS; bin++)
        if (g->ranks->bins[bin] > 0)
            sum +=
                g->ranks->bins[bin] * logf((float)(g->shares[t] * g->suspect[bin] +
                                                   (1 - g->shares[t]) * g->confirmed[bin] + 1e-30));
    return sum;
}

/* The log-likelihood is concave in the share, and like shapes peak close together. */
static double climb(grid *g)
{
    double top = log_likelihood(g, g->peak);
    for (int step = -1; step <= 1; step += 2)
        for (int t = g->peak + step; t >= 0 && t < SHARES; t += step) {
            const double next = log_likelihood(g, t);
            if (next <= top)
                break;
            top = next;
            g->peak = t;
        }
    return top;
}

double cg_link_evidence(const cg_ranks *ranks)
{
    grid g = empty_grid(ranks, NULL);
    double best = -INFINITY;
    for (int m = 1; m <= SEPARATIONS; m++) {
        bin_normal(m * SEPARATION_STEP, 1, g.confirmed);
        best = fmax(best, climb(&g));
    }
    return best - log_likelihood(&g, SHARES - 1);
}

static double share_under_similar(const cg_shares *s)
{
    return cg_upper_tail((s->separation - s->similar_mean) /
                         hypot(lower_half(s->spread), s->similar_spread));
}

/* The share of suspects that beat a confirmed pair. */
static double mean_rank(const cg_shares *s)
{
    const double under_strangers = cg_upper_tail(s->separation / hypot(lower_half(s->spread), 1));
    return (1 - s->similar) * under_strangers + s->similar * share_under_similar(s) + 1e-9;
}

static double mean_unconfirmed(const cg_shares *s)
{
    return UNCONFIRMED * mean_rank(s) * pow(fmin(1, s->spread / CRISP), 2) *
           pow(fmax(EVEN_SPREAD, s->similar_spread), PATCHINESS);
}

static void add_slice(slice *sum, const slice *part, double factor)
{
    sum->mass += factor * part->mass;
    sum->separation += factor * part->separation;
    sum->spread += factor * part->spread;
    sum->similar += factor * part->similar;
    sum->unconfirmed += factor * part->unconfirmed;
}

static void add_shape(grid *g, const cg_shares *shape)
{
    const double tempering = 1 / (1 + g->ranks->pairs / MOST_COUNTED_PAIRS);
    const double log_prior =
        g->earlier ? -pow((shape->separation - g->earlier->separation) / EARLIER_DEVIATION, 2) / 2
                   : 0;
    const slice own = {1, shape->separation, shape->spread, shape->similar,
                       mean_unconfirmed(shape)};
    bin_normal(shape->separation, shape->spread, g->confirmed);
    const double top = tempering * climb(g) + log_prior;
    for (int t = 0; top > g->log_best && t < SHARES; t++)
        add_slice(&g->slices[t], &g->slices[t], exp(g->log_best - top) - 1);
    g->log_best = fmax(g->log_best, top);
    for (int step = -1; step <= 1; step += 2)
        for (int t = g->peak + (step > 0); t >= 0 && t < SHARES; t += step) {
            const double gap = tempering * log_likelihood(g, t) + log_prior - g->log_best;
            if (gap < -NEGLIGIBLE)
                break;
            add_slice(&g->slices[t], &own, exp(gap));
        }
}

static void bin_suspects(grid *g, const cg_shares *shape)
{
    double similar[CG_RANK_BINS];
    bin_normal(0, 1, g->suspect);
    bin_normal(shape->similar_mean, shape->similar_spread, similar);
    for (int bin = 0; bin < CG_RANK_BINS; bin++)
        g->suspect[bin] += shape->similar * (similar[bin] - g->suspect[bin]);
}

static void add_shapes(grid *g, cg_shares shape, double similar)
{
    shape.similar = similar;
    bin_suspects(g, &shape);
    for (int s = 0; s < CG_LENGTH(spreads); s++)
        for (int m = 1; m <= SEPARATIONS; m++) {
            shape.separation = (m + 1) * SEPARATION_STEP;
            shape.spread = spreads[s];
            if (shape.spread >= CRISP || shape.separation < CRISP_CLASSES)
                add_shape(g, &shape);
        }
}

/* ---- The wrong share ---- */

/* The place in the grid under which lies this share of the masses. */
static double quantile(const double *masses, double share)
{
    double left = 0;
    for (int t = 0; t < SHARES; t++)
        left += share * masses[t];
    int t = 0;
    while (t < SHARES - 1 && (left > masses[t] || masses[t] == 0))
        left -= masses[t++];
    return t - 0.5 + (masses[t] > 0 ? fmin(1, left / masses[t]) : 0);
}

/* The prior that a wrong share r lets the suspect share lie between two others. */
static double prior_between(double r, double low, double high, double unconfirmed)
{
    const double scale = unconfirmed * (1 - r) + 1e-12;
    const double near = fmax(0, low - r) / scale;
    const double far = fmax(0, high - r) / scale;
    return near > VANISHING ? 0 : exp(-near) - exp(-fmin(far, near + VANISHING));
}

/* Leaves the posterior of the suspect share and of the wrong one. For the upper end of the interval
 * it also leaves that of the suspect share without the prior's liking for clean data. */
static void sum_posterior(const grid *g, bool few, double *suspect, double *wrong, double *cautious)
{
    const double earlier = few ? g->earlier->suspect : 0;
    double high = share_at(-0.5);
    for (int t = 0; t < SHARES; t++) {
        const slice *s = &g->slices[t];
        const double inner =
            t > 0 && t + 1 < SHARES ? g->shares[t] : share_at(fmin(fmax(t, 0.25), SHARES - 1.25));
        const double low = high;
        high = t + 1 < SHARES ? share_at(t + 0.5) : 2;
        cautious[t] =
            s->mass *
            (few ? exp(EARLIER_PAIRS * (earlier * log(inner) + (1 - earlier) * log1p(-inner))) : 1);
        suspect[t] = 0;
        wrong[t] = 0;
        for (int r = t; s->mass > 0 && r >= 0; r--) {
            const double prior = prior_between(g->shares[r], low, high, s->unconfirmed / s->mass);
            if (prior == 0)
                break;
            const double mass =
                cautious[t] * prior * (r == 0 ? PRIOR_OF_CLEAN : (1 - PRIOR_OF_CLEAN) / SHARES);
            suspect[t] += mass;
            wrong[r] += mass;
        }
    }
}

/* Steps of EM take the share off the grid, which matters for a few wrong pairs among very many.
 * Seeing no suspect pair, or nothing else, shows only that there is less than one. */
static double refine_suspect(grid *g, const cg_shares *s, bool few)
{
    const double earlier_pairs = few ? EARLIER_PAIRS : 0;
    const double least = 0.5 / (g->ranks->pairs + EARLIER_PAIRS);
    double t = fmin(fmax(s->suspect, least), 1 - least);
    bin_suspects(g, s);
    bin_normal(s->separation, s->spread, g->confirmed);
    for (int step = 0; step < EM_STEPS; step++) {
        double sum = few ? earlier_pairs * g->earlier->suspect : 0;
        for (int bin = 0; bin < CG_RANK_BINS; bin++)
            sum += g->ranks->bins[bin] /
                   (1 + (1 - t) * g->confirmed[bin] / (t * g->suspect[bin] + 1e-30));
        t = fmin(fmax(sum / (g->ranks->pairs + earlier_pairs),
                      few ? fmin(least, g->earlier->suspect) : least),
                 1 - least);
    }
    return t;
}

/* Given the suspect share t: the chance that any pair is wrong, and the wrong share if so. */
static double expected_wrong(const cg_shares *s)
{
    const double scale = mean_unconfirmed(s) * (1 - s->suspect);
    const double fall = exp(-s->suspect / scale);
    const double clean =
        PRIOR_OF_CLEAN * exp(-s->suspect / mean_unconfirmed(s)) / mean_unconfirmed(s);
    const double spoilt = (1 - PRIOR_OF_CLEAN) * (1 - fall) / (CG_PI * sqrt(s->suspect));
    return fmax(1e-3 * s->suspect, spoilt / (spoilt + clean) * (s->suspect / (1 - fall) - scale));
}

static cg_rate summarize(grid *g, bool few, cg_shares *s)
{
    double suspect[SHARES];
    double wrong[SHARES];
    double cautious[SHARES];
    sum_posterior(g, few, suspect, wrong, cautious);
    const double median = quantile(suspect, 0.5);
    const slice *middle = &g->slices[cg_min(SHARES - 1, (int64_t)(median + 0.5))];
    if (middle->mass > 0) {
        s->separation = middle->separation / middle->mass;
        s->spread = middle->spread / middle->mass;
        s->similar = middle->similar / middle->mass;
    }
    s->suspect = share_at(median);
    s->suspect = refine_suspect(g, s, few);
    s->wrong = expected_wrong(s);
    const double value = quantile(wrong, 0.5) < 0.5 ? 0 : s->wrong;
    /* Where the kinds overlap, the model's errors can hide some wrong pairs, or make a right pair's
     * poor score look like a similar row's. */
    const double high = share_at(quantile(cautious, 0.95) + 0.5);
    const double low = share_at(quantile(wrong, 0.05) - 0.5);
    const double like_similar =
        fmin(s->suspect * s->similar, 2 * (1 - low) * share_under_similar(s));
    return (cg_rate){value,
                     {fmax(0, fmin(value, low - like_similar)),
                      fmax(value, high + (1 - high) * mean_rank(s) / 2)}};
}

/* Only the share of suspects is free. */
static cg_rate estimate_with_known_shape(const cg_ranks *ranks, cg_shares *shares)
{
    const cg_shares earlier = *shares;
    grid g = empty_grid(ranks, &earlier);
    bin_suspects(&g, shares);
    add_shape(&g, shares);
    return summarize(&g, true, shares);
}

cg_rate cg_estimate_part(const cg_ranks *ranks, const cg_shares *whole)
{
    cg_shares part = *whole;
    return estimate_with_known_shape(ranks, &part);
}

cg_rate cg_estimate_shares(const cg_ranks *ranks, bool known, cg_shares *shares)
{
    if (known && ranks->pairs < CG_ENOUGH_PAIRS)
        return estimate_with_known_shape(ranks, shares);
    const cg_shares earlier = *shares;
    grid g = empty_grid(ranks, known ? &earlier : NULL);
    add_shapes(&g, earlier, 0);
    const cg_rate rate = summarize(&g, false, shares);
    /* Where similar rows look like right pairs, a share of them would only blur the rest. */
    if (cg_similar_swap_recall(shares) < CG_TELLING_RECALL)
        return rate;
    for (int k = 1; k < SIMILAR_SHARES; k++)
        add_shapes(&g, earlier, (double)k / (SIMILAR_SHARES - 1));
    return summarize(&g, false, shares);
}

void cg_shares_fields(cg_archive *archive, cg_shares *s)
{
    double *const fields[] = {&s->similar_mean, &s->similar_spread, &s->separation, &s->spread,
                              &s->suspect,      &s->similar,        &s->wrong};
    for (int i = 0; i < CG_LENGTH(fields); i++)
        cg_archive_real(archive, fields[i]);
    if (!(fabs(s->similar_mean) < 10 && s->similar_spread > 0.1 && s->similar_spread < 10 &&
          s->separation >= 0 && s->separation < 10 && s->spread > 0.1 && s->spread < 2 &&
          s->wrong > 0 && s->wrong <= s->suspect && s->suspect < 1 && s->similar >= 0 &&
          s->similar < 1.001))
        cg_archive_refuse(archive, "the audit's shares are out of range");
}

/* The two-groups model. Write a pair's rank as a share u, and its normal score as z = Phi^-1(1 -
 * u). A wrong pair is one more random pairing, and a right one scores higher:
 *
 *     z ~ rate N(0, 1) + (1 - rate) N(separation, spread^2),   spread <= 1.
 *
 * A fixed small share of the right pairs are poor measurements, with half the separation. A small
 * spread fits views that share only the class. The posterior of the three parameters is summed on a
 * grid. Its median is the rate, its quantiles are the interval, and the rate is reliable if that is
 * narrow. Bayes' rule gives each pair's probability.
 *
 * The prior gives clean data and unrelated views a mass of their own. Unrelated views fit any rate,
 * so they get the prior's: low, with a wide interval. For new rows the prior is centred on the
 * fitted ones, so a lone row is judged as those were, and a batch that is all wrong reads as such.
 */
#include "audit/calibration.h"

#include "core/numbers.h"

#include <math.h>

enum {
    RATES = 81,
    SEPARATIONS = 56,
    SPREADS = 4,
    SHAPES = SEPARATIONS * SPREADS + 1, /* and that of unrelated views */
    LEAST_PAIRS = 50,                   /* to refit the shape to new rows, or to trust a rate */
    EM_STEPS = 2
};

#define POOR_SHARE       0.02
#define LEAST_SEPARATION 0.4
#define SEPARATION_STEP  0.1
#define LEAST_SPREAD     0.4

#define PRIOR_OF_CLEAN     0.4
#define PRIOR_OF_UNRELATED 0.4
#define EARLIER_PAIRS      10  /* the weight of the earlier rate, beside fewer than LEAST_PAIRS */
#define EARLIER_DEVIATION  1.0 /* of the separation, around the earlier one */

/* The model is not exact, so no number of pairs counts for more than this many. */
#define MOST_EFFECTIVE_PAIRS 4000

#define INTERVAL_TAIL             0.05
#define WIDEST_RELIABLE_INTERVAL  0.22
#define LEAST_RELIABLE_SEPARATION 0.7
#define MOST_RELIABLE_BLIND_SHARE 0.05
#define LEAST_SLOPE               0.1 /* of the evidence in z, so that the order of ranks is kept */

/* ---- Ranks ---- */

/* Bins narrow towards the best ranks. */
static int64_t first_rank(int64_t negatives, int64_t bin)
{
    return cg_divide_up(bin * bin * (negatives + 1), (int64_t)CG_RANK_BINS * CG_RANK_BINS);
}

void cg_count_rank(cg_rank_counts *counts, int64_t rank, double pairs)
{
    int bin = 0;
    while (bin + 1 < CG_RANK_BINS && first_rank(counts->negatives, bin + 1) <= rank)
        bin++;
    counts->bins[bin] += pairs;
}

static double upper_tail(double z)
{
    return erfc(z / sqrt(2)) / 2;
}

/* The inverse of upper_tail within 0.0005: Abramowitz and Stegun, 26.2.23. */
static double normal_score(double share)
{
    if (share <= 0 || share >= 1)
        return share <= 0 ? INFINITY : -INFINITY;
    const double t = sqrt(-2 * log(fmin(share, 1 - share)));
    const double z = t - (2.515517 + t * (0.802853 + t * 0.010328)) /
                             (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    return share < 0.5 ? z : -z;
}

/* Of N(separation, spread^2) over N(0, 1). With a spread under 1 the ratio peaks, but a better rank
 * is never worse. */
static double density_ratio(double z, double separation, double spread)
{
    const double variance = spread * spread;
    const double capped = z * (1 - variance) > separation ? separation / (1 - variance) : z;
    const double gap = capped - separation;
    return exp((capped * capped - gap * gap / variance) / 2 + LEAST_SLOPE * (z - capped)) / spread;
}

double cg_rank_evidence(const cg_calibration *c, int64_t rank)
{
    const double z = normal_score(((double)rank + 0.5) / (double)(c->negatives + 1));
    return log((1 - POOR_SHARE) * density_ratio(z, c->separation, c->spread) +
               POOR_SHARE * density_ratio(z, c->separation / 2, c->spread));
}

float cg_match_probability(const cg_calibration *c, int64_t rank)
{
    return (float)(1 / (1 + c->prior_rate / (1 - c->prior_rate) * exp(-cg_rank_evidence(c, rank))));
}

/* ---- The grid ---- */

typedef struct shape {
    double separation;
    double spread;
    double log_prior;
} shape;

typedef struct grid {
    const cg_rank_counts *counts;
    double pairs;
    double earlier_pairs; /* that the earlier rate counts for */
    double earlier_rate;
    double edges[CG_RANK_BINS + 1]; /* of the bins, in z */
    double wrong_shares[CG_RANK_BINS];
    double rates[RATES];
    double rate_log_priors[RATES];
    int shape_count;
    shape shapes[SHAPES];
} grid;

/* Evenly spaced in the arcsine of the root, where a share's standard error is constant. */
static double rate_at(double place)
{
    const double root = sin(fmin(fmax(place / (RATES - 1), 0), 1) * CG_PI / 2);
    return root * root;
}

static void lay_out_rates(grid *g)
{
    const double wrong = g->earlier_pairs * g->earlier_rate;
    const double right = g->earlier_pairs - wrong;
    for (int r = 0; r < RATES; r++) {
        const double rate = g->rates[r] = rate_at(r);
        const double inner = rate_at(fmin(fmax(r, 0.25), RATES - 1.25));
        /* The root falls towards a rate of 1, and averages 2 / pi. */
        const double prior =
            r == 0 ? PRIOR_OF_CLEAN : (1 - PRIOR_OF_CLEAN) * sqrt(1.01 - rate) * CG_PI / 2 / RATES;
        g->rate_log_priors[r] = log(prior) + wrong * log(inner) + right * log(1 - inner);
    }
}

static void add_shape(grid *g, shape s, const cg_calibration *earlier)
{
    if (earlier)
        s.log_prior -= pow((s.separation - earlier->separation) / EARLIER_DEVIATION, 2) / 2;
    g->shapes[g->shape_count++] = s;
}

static void lay_out_shapes(grid *g, const cg_calibration *earlier)
{
    if (earlier && g->pairs < LEAST_PAIRS) {
        add_shape(g, (shape){earlier->separation, earlier->spread, 0}, NULL);
        return;
    }
    if (!earlier || earlier->separation < LEAST_RELIABLE_SEPARATION)
        add_shape(g, (shape){0, 1, log(PRIOR_OF_UNRELATED)}, earlier);
    for (int m = 0; m < SEPARATIONS; m++)
        for (int s = 0; s < SPREADS; s++)
            add_shape(g,
                      (shape){LEAST_SEPARATION + m * SEPARATION_STEP,
                              LEAST_SPREAD + (1 - LEAST_SPREAD) * s / (SPREADS - 1),
                              log((1 - PRIOR_OF_UNRELATED) / (SHAPES - 1))},
                      earlier);
}

static void bin_shares(const grid *g, double separation, double spread, double *shares)
{
    double above = 0;
    for (int bin = 0; bin < CG_RANK_BINS; bin++) {
        const double edge = g->edges[bin + 1];
        const double so_far = (1 - POOR_SHARE) * upper_tail((edge - separation) / spread) +
                              POOR_SHARE * upper_tail((edge - separation / 2) / spread);
        shares[bin] = so_far - above;
        above = so_far;
    }
}

static void lay_out_grid(grid *g, const cg_calibration *earlier)
{
    const int64_t negatives = g->counts->negatives;
    for (int bin = 0; bin <= CG_RANK_BINS; bin++)
        g->edges[bin] = normal_score((double)first_rank(negatives, bin) / (double)(negatives + 1));
    bin_shares(g, 0, 1, g->wrong_shares);
    for (int bin = 0; bin < CG_RANK_BINS; bin++)
        g->pairs += g->counts->bins[bin];
    g->earlier_pairs = earlier && g->pairs < LEAST_PAIRS ? EARLIER_PAIRS : 0;
    g->earlier_rate = earlier ? earlier->rate : 0;
    lay_out_rates(g);
    lay_out_shapes(g, earlier);
}

/* ---- The posterior ---- */

/* For one rate, summed over the shapes: the mass, and the shapes' moments weighted by it. */
typedef struct slice {
    double log_scale; /* the sums are relative to this */
    double mass;
    double separation;
    double square; /* of a right pair's z */
} slice;

static void add_to_slice(slice *s, const shape *of, double log_mass)
{
    if (s->mass == 0 || log_mass > s->log_scale) {
        const double shrink = s->mass == 0 ? 0 : exp(s->log_scale - log_mass);
        *s = (slice){log_mass, s->mass * shrink, s->separation * shrink, s->square * shrink};
    }
    const double mass = exp(log_mass - s->log_scale);
    s->mass += mass;
    s->separation += mass * of->separation;
    s->square += mass * (of->separation * of->separation + of->spread * of->spread);
}

static void sum_posterior(const grid *g, slice *slices)
{
    const double tempering = 1 / (1 + g->pairs / MOST_EFFECTIVE_PAIRS);
    for (const shape *s = g->shapes; s < g->shapes + g->shape_count; s++) {
        double right_shares[CG_RANK_BINS];
        bin_shares(g, s->separation, s->spread, right_shares);
        for (int r = 0; r < RATES; r++) {
            double log_likelihood = 0;
            for (int bin = 0; bin < CG_RANK_BINS; bin++)
                if (g->counts->bins[bin] > 0)
                    log_likelihood +=
                        g->counts->bins[bin] * log(g->rates[r] * g->wrong_shares[bin] +
                                                   (1 - g->rates[r]) * right_shares[bin] + 1e-30);
            add_to_slice(&slices[r], s,
                         tempering * log_likelihood + s->log_prior + g->rate_log_priors[r]);
        }
    }
}

/* The place in the grid of rates under which lies this share of the posterior. */
static double quantile(const slice *slices, double share)
{
    double masses[RATES];
    double largest = -INFINITY;
    double total = 0;
    for (int r = 0; r < RATES; r++)
        largest = fmax(largest, slices[r].log_scale);
    for (int r = 0; r < RATES; r++)
        total += masses[r] = slices[r].mass * exp(slices[r].log_scale - largest);
    double left = share * total;
    int r = 0;
    while (r < RATES - 1 && left > masses[r])
        left -= masses[r++];
    return r - 0.5 + fmin(1, left / masses[r]);
}

/* Seeing no wrong pair, or no right one, shows only that there is less than one. */
static double as_prior(double rate, double pairs)
{
    const double least = 0.5 / (pairs + EARLIER_PAIRS);
    return fmin(fmax(rate, least), 1 - least);
}

/* Steps of EM take the rate off the grid, which matters for a few wrong pairs among very many. */
static void refine_rate(const grid *g, cg_calibration *c)
{
    double right_shares[CG_RANK_BINS];
    bin_shares(g, c->separation, c->spread, right_shares);
    for (int step = 0; step < EM_STEPS; step++) {
        const double prior = as_prior(c->rate, g->pairs);
        double wrong = g->earlier_pairs * g->earlier_rate;
        for (int bin = 0; bin < CG_RANK_BINS; bin++)
            if (g->counts->bins[bin] > 0)
                wrong += g->counts->bins[bin] /
                         (1 + (1 - prior) * right_shares[bin] / (prior * g->wrong_shares[bin]));
        c->rate = wrong / (g->pairs + g->earlier_pairs);
    }
    c->prior_rate = as_prior(c->rate, g->pairs);
}

/* Right pairs that the views say nothing about look wrong, and no ranks can tell how many there
 * are. The lower end allows for as large a share as the other right pairs' mean rank, and for the
 * blind share. */
static void set_interval(const slice *slices, cg_calibration *c)
{
    const double mean_rank = upper_tail(c->separation / hypot(1, c->spread));
    const double low = rate_at(quantile(slices, INTERVAL_TAIL) - 0.5);
    const double high = rate_at(quantile(slices, 1 - INTERVAL_TAIL) + 0.5);
    c->interval[0] = fmin(c->rate, fmax(0, low - (1 - low) * mean_rank - c->blind_share));
    c->interval[1] = fmax(c->rate, high);
    const double right_in_worse_half = upper_tail(c->separation / c->spread);
    c->undecided = low <= right_in_worse_half && high > WIDEST_RELIABLE_INTERVAL;
}

cg_calibration cg_calibrate(const cg_rank_counts *counts, const cg_calibration *earlier)
{
    cg_calibration c = {.negatives = counts->negatives,
                        .spread = 1,
                        .prior_rate = 0.5,
                        .blind_share = earlier ? earlier->blind_share : 0,
                        .interval = {0, 1}};
    grid g = {.counts = counts};
    slice slices[RATES] = {{0}};
    lay_out_grid(&g, earlier);
    if (!(g.pairs > 0))
        return c;
    sum_posterior(&g, slices);

    const double median = quantile(slices, 0.5);
    const slice *middle = &slices[cg_min(RATES - 1, (int64_t)(median + 0.5))];
    c.rate = rate_at(median);
    c.separation = middle->separation / middle->mass;
    c.spread = sqrt(fmin(1, middle->square / middle->mass - c.separation * c.separation));
    refine_rate(&g, &c);
    set_interval(slices, &c);
    c.reliable = g.pairs >= LEAST_PAIRS && c.separation >= LEAST_RELIABLE_SEPARATION &&
                 fmin(c.blind_share, c.rate) <= MOST_RELIABLE_BLIND_SHARE &&
                 c.interval[1] - c.interval[0] <= WIDEST_RELIABLE_INTERVAL;
    return c;
}

/* Doubting right pairs makes the clusters lean on view 0, and so on the order of the views. */
double cg_benefit_of_doubt(const cg_calibration *c)
{
    if (c->undecided)
        return 1;
    return c->rate > 0 ? fmin(1, c->blind_share / c->rate) : 0;
}

/* The interval is of the fitted rows, and is not kept. */
void cg_calibration_fields(cg_archive *archive, cg_calibration *c, int64_t negatives)
{
    cg_archive_real(archive, &c->separation);
    cg_archive_real(archive, &c->spread);
    cg_archive_real(archive, &c->rate);
    cg_archive_real(archive, &c->prior_rate);
    cg_archive_real(archive, &c->blind_share);
    if (!archive->loading)
        return;
    c->negatives = negatives;
    if (!(c->separation >= 0 && c->separation < 10 && c->spread > 0.1 && c->spread <= 1 &&
          c->rate >= 0 && c->rate <= 1 && c->prior_rate > 0 && c->prior_rate < 1))
        cg_archive_refuse(archive, "the audit's calibration is out of range");
}

/* EM over chunks of rows: a chunk's responsibilities are used while its rows are in cache, so no
 * rows x components table exists. Moments are taken about the current means, and summed in double
 * from chunk to chunk.
 *
 * With c the most probable component of row i, its sample weight is
 *     d = exp(-epsilon * Mahalanobis distance to c),    w = (m^d - 1) / (m - 1) * share of c. */
#include "marginal/gmm.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    CHUNK = CG_RUN
};

#define LEAST_VARIANCE       1e-12  /* keeps a collapsed component's precision finite */
#define LEAST_RESPONSIBILITY 1e-10F /* under this a row adds nothing that float32 could hold */
#define LEAST_COUNT          1e-14
/* A mean that moves over this many variances leaves too few digits for the new variance. */
#define LONGEST_SAFE_MOVE 100

typedef struct cg_gmm_part {
    float *distances;        /* CHUNK x padded components, squared Mahalanobis */
    float *responsibilities; /* components x CHUNK */
    double *counts;          /* components, and then the two tables of moments */
    double *first_moments;
    double *second_moments;
    double log_likelihood;
} part_state;

static int64_t sum_count(const cg_gmm *gmm)
{
    return gmm->components * (1 + 2 * gmm->columns);
}

void cg_gmm_allocate(cg_gmm *gmm, const cg_device *device, const cg_settings *settings,
                     int64_t components, int64_t max_rows, int64_t columns, cg_arena *arena)
{
    const int64_t padded = cg_padded_centers(components);
    *gmm = (cg_gmm){
        .device = *device, .settings = *settings, .components = components, .columns = columns};
    gmm->weights = CG_NEW(arena, float, components);
    gmm->means = CG_NEW_TABLE(arena, float, components, columns);
    gmm->variances = CG_NEW_TABLE(arena, float, components, columns);
    gmm->shares = CG_NEW(arena, double, components);
    gmm->mean_panels = CG_NEW_TABLE(arena, float, padded, columns);
    gmm->precision_panels = CG_NEW_TABLE(arena, float, padded, columns);
    gmm->precisions = CG_NEW_TABLE(arena, float, components, columns);
    gmm->log_priors = CG_NEW(arena, float, components);
    gmm->nearest = CG_NEW(arena, int32_t, max_rows);
    cg_seeding_allocate(&gmm->seeding, max_rows, columns, components, arena);
    gmm->parts = CG_NEW(arena, part_state, device->threads);
    for (int p = 0; gmm->parts && p < device->threads; p++) {
        part_state *part = &gmm->parts[p];
        part->distances = CG_NEW_TABLE(arena, float, CHUNK, padded);
        part->responsibilities = CG_NEW_TABLE(arena, float, components, CHUNK);
        part->counts = CG_NEW(arena, double, sum_count(gmm));
        if (!part->counts)
            return;
        part->first_moments = part->counts + components;
        part->second_moments = part->first_moments + components * columns;
    }
}

void cg_gmm_reset(cg_gmm *gmm)
{
    cg_fill(gmm->weights, gmm->components, 1 / (float)gmm->components);
    cg_fill(gmm->variances, gmm->components * gmm->columns,
            (float)fmax(gmm->settings.gmm_added_variance, LEAST_VARIANCE));
}

void cg_gmm_seed_means(cg_gmm *gmm, const cg_points *points, cg_random random)
{
    cg_seed_centers(&gmm->device, &gmm->seeding, points, gmm->components, random, gmm->means);
}

/* Works out what the E-step needs of the parameters. */
static void prepare(cg_gmm *gmm)
{
    for (int64_t c = 0; c < gmm->components; c++) {
        double log_volume = 0;
        double volume = 1; /* a product of several variances costs one logarithm */
        for (int64_t d = 0; d < gmm->columns; d++) {
            const float variance = gmm->variances[c * gmm->columns + d];
            gmm->precisions[c * gmm->columns + d] = 1 / variance;
            volume *= 2 * CG_PI * variance;
            if (d % 4 == 3 || d == gmm->columns - 1) {
                log_volume += log(volume);
                volume = 1;
            }
        }
        gmm->log_priors[c] = (float)(log((double)gmm->weights[c]) - log_volume / 2);
    }
    cg_pack_panels(gmm->means, gmm->components, gmm->columns, gmm->mean_panels);
    cg_pack_panels(gmm->precisions, gmm->components, gmm->columns, gmm->precision_panels);
}

typedef struct pass {
    const cg_gmm *gmm;
    const cg_points *points;
    const float *pivots; /* to take moments about; NULL to classify the rows instead */
    float *sample_weights;
} pass;

/* The E-step of one chunk. */
static void weigh_chunk(const cg_gmm *gmm, const cg_picked_rows *rows, part_state *part)
{
    const cg_kernels *kernels = gmm->device.kernels;
    cg_center_distances(kernels, rows, gmm->mean_panels, gmm->precision_panels, gmm->components,
                        part->distances);
    const cg_mixture_run run = {.rows = rows->count,
                                .components = gmm->components,
                                .log_priors = gmm->log_priors,
                                .distances = part->distances,
                                .stride = cg_padded_centers(gmm->components),
                                .shares = part->responsibilities};
    part->log_likelihood += kernels->mixture_shares(&run);
}

static void add_moments(const pass *job, const cg_picked_rows *rows, part_state *part)
{
    const cg_gmm *gmm = job->gmm;
    const cg_kernels *kernels = gmm->device.kernels;
    const uint64_t all_rows = UINT64_MAX >> (CG_RUN - rows->count);
    int32_t members[CHUNK];
    float weights[CHUNK];
    for (int64_t c = 0; c < gmm->components; c++) {
        const float *r = part->responsibilities + c * CHUNK;
        cg_picked_rows picked = {rows->values, rows->columns, members, 0};
        uint64_t bits = all_rows & ~kernels->bits_below(r, rows->count, LEAST_RESPONSIBILITY);
        for (; bits != 0; bits &= bits - 1) {
            members[picked.count] = cg_lowest_bit(bits);
            weights[picked.count++] = r[cg_lowest_bit(bits)];
        }
        if (picked.count == 0)
            continue;
        const int64_t at = c * gmm->columns;
        part->counts[c] += kernels->sum(weights, picked.count);
        kernels->weighted_moments(&picked, weights, job->pivots + at, part->first_moments + at,
                                  part->second_moments + at);
    }
}

/* The sample weights still lack their components' shares. */
static void classify(const pass *job, int64_t first, int64_t count, part_state *part)
{
    const cg_gmm *gmm = job->gmm;
    const int64_t padded = cg_padded_centers(gmm->components);
    const double m = gmm->settings.gmm_m;
    const double log_m = log(m);
    float largest[CHUNK] = {0};
    int32_t best[CHUNK] = {0};
    for (int32_t c = 0; c < gmm->components; c++) {
        const float *r = part->responsibilities + (int64_t)c * CHUNK;
#pragma omp simd
        for (int64_t i = 0; i < count; i++) {
            const int32_t wins = -(r[i] > largest[i]);
            best[i] = (c & wins) | (best[i] & ~wins);
            largest[i] = r[i] > largest[i] ? r[i] : largest[i];
        }
    }
    for (int64_t i = 0; i < count; i++) {
        part->counts[best[i]]++;
        gmm->nearest[first + i] = best[i];
        if (job->sample_weights) {
            const double distance = sqrt((double)part->distances[i * padded + best[i]]);
            job->sample_weights[first + i] =
                (float)(expm1(exp(-gmm->settings.gmm_epsilon * distance) * log_m) / (m - 1));
        }
    }
}

static void scale_by_shares(const cg_gmm *gmm, int64_t rows, float *sample_weights)
{
    for (int64_t i = 0; sample_weights && i < rows; i++)
        sample_weights[i] = (float)(sample_weights[i] * gmm->shares[gmm->nearest[i]]);
}

static void pass_range(void *context, int64_t begin, int64_t end, int index)
{
    const pass *job = context;
    part_state part = job->gmm->parts[index];
    part.log_likelihood = 0;
    memset(part.counts, 0, (size_t)sum_count(job->gmm) * sizeof *part.counts);
    int32_t picks[CHUNK];
    for (int i = 0; i < CHUNK; i++)
        picks[i] = i;
    const int64_t columns = job->points->columns;
    for (int64_t first = begin; first < end; first += CHUNK) {
        const cg_picked_rows rows = {job->points->values + first * columns, columns, picks,
                                     cg_min(CHUNK, end - first)};
        weigh_chunk(job->gmm, &rows, &part);
        if (job->pivots)
            add_moments(job, &rows, &part);
        else
            classify(job, first, rows.count, &part);
    }
    job->gmm->parts[index].log_likelihood = part.log_likelihood;
}

/* Leaves the totals in part 0, and returns the mean log-likelihood. */
static double run_pass(pass job)
{
    const cg_gmm *gmm = job.gmm;
    part_state *total = gmm->parts;
    const int parts =
        cg_parallel_ranges(gmm->device.threads, job.points->rows, gmm->columns, pass_range, &job);
    for (int p = 1; p < parts; p++) {
        total->log_likelihood += gmm->parts[p].log_likelihood;
        for (int64_t i = 0; i < sum_count(gmm); i++)
            total->counts[i] += gmm->parts[p].counts[i];
    }
    return total->log_likelihood / (double)job.points->rows;
}

/* The M-step from moments about the means. Returns whether the variances kept their digits. */
static bool maximize(cg_gmm *gmm, int64_t rows)
{
    const part_state *total = gmm->parts;
    bool precise = true;
    for (int64_t c = 0; c < gmm->components; c++) {
        const double count = total->counts[c] + LEAST_COUNT;
        gmm->weights[c] = (float)(count / (double)rows);
        for (int64_t at = c * gmm->columns; at < (c + 1) * gmm->columns; at++) {
            const double move = total->first_moments[at] / count;
            const double spread = total->second_moments[at] / count - move * move;
            const double variance = (spread > 0 ? spread : 0) + gmm->settings.gmm_added_variance;
            gmm->means[at] = (float)(gmm->means[at] + move);
            gmm->variances[at] = (float)(variance > LEAST_VARIANCE ? variance : LEAST_VARIANCE);
            precise &= move * move <= LONGEST_SAFE_MOVE * (double)gmm->variances[at];
        }
    }
    return precise;
}

void cg_gmm_begin_fit(cg_gmm *gmm)
{
    gmm->report = (corregen_gmm_report){.mean_log_likelihood = -INFINITY,
                                        .weights = gmm->weights,
                                        .means = gmm->means,
                                        .variances = gmm->variances};
    prepare(gmm);
}

corregen_status cg_gmm_run_round(cg_gmm *gmm, const cg_points *points)
{
    corregen_gmm_report *report = &gmm->report;
    const pass with_moments = {.gmm = gmm, .points = points, .pivots = gmm->means};
    const double likelihood = run_pass(with_moments);
    if (!isfinite(likelihood))
        return CG_FAIL(CORREGEN_ERROR_NUMERIC, "the mixture's likelihood is not finite in float32");
    if (!maximize(gmm, points->rows)) {
        /* The panels still hold the old parameters: the same E-step, about the new means. */
        run_pass(with_moments);
        maximize(gmm, points->rows);
    }
    prepare(gmm);
    report->rounds++;
    report->converged =
        fabs(likelihood - report->mean_log_likelihood) < gmm->settings.gmm_tolerance;
    report->mean_log_likelihood = likelihood;
    return CORREGEN_OK;
}

void cg_gmm_end_fit(cg_gmm *gmm, const cg_points *points, float *sample_weights)
{
    gmm->report.mean_log_likelihood = run_pass((pass){gmm, points, NULL, sample_weights});
    for (int64_t c = 0; c < gmm->components; c++)
        gmm->shares[c] = gmm->parts->counts[c] / (double)points->rows;
    scale_by_shares(gmm, points->rows, sample_weights);
}

void cg_gmm_predict(cg_gmm *gmm, const cg_points *points, int32_t *component, float *sample_weights)
{
    run_pass((pass){gmm, points, NULL, sample_weights});
    scale_by_shares(gmm, points->rows, sample_weights);
    if (component)
        memcpy(component, gmm->nearest, (size_t)points->rows * sizeof *component);
}

float cg_mean_weight(const float *weights, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += weights[i];
    return (float)(sum / (double)count);
}

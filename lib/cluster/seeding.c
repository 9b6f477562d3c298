#include "cluster/seeding.h"

#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    MAX_CANDIDATES = 12
};

static int candidate_count(int64_t centers)
{
    return (int)cg_min(2 + (int64_t)log((double)centers), MAX_CANDIDATES);
}

void cg_seeding_allocate(cg_seeding *seeding, int64_t max_rows, int64_t columns, int64_t centers,
                         cg_arena *arena)
{
    const int64_t padded = cg_padded_centers(max_rows);
    seeding->nearest = CG_NEW(arena, float, padded);
    seeding->trials = CG_NEW_TABLE(arena, float, candidate_count(centers), padded);
    seeding->panels = CG_NEW_TABLE(arena, float, padded, columns);
}

typedef struct trial_job {
    const cg_kernels *kernels;
    const cg_seeding *seeding;
    int64_t rows;
    int64_t stride; /* of the trials */
    cg_picked_rows candidates;
} trial_job;

static void try_candidates(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const trial_job *job = context;
    const cg_seeding *s = job->seeding;
    for (int64_t row = begin; row < end; row += CG_PANEL)
        job->kernels->panel_distances(&job->candidates, s->panels + row * job->candidates.columns,
                                      NULL, s->trials + row, job->stride);
    const float *nearest = s->nearest;
    for (float *trial = s->trials; trial < s->trials + job->candidates.count * job->stride;
         trial += job->stride) {
#pragma omp simd
        for (int64_t i = begin; i < end; i++)
            trial[i] = trial[i] < nearest[i] ? trial[i] : nearest[i];
    }
}

static int32_t draw_row(const trial_job *job, double total, cg_random *random)
{
    if (!(total > 0 && isfinite(total)))
        return (int32_t)cg_random_below(random, job->rows);
    const float *weights = job->seeding->nearest;
    double rest = cg_random_uniform(random) * total;
    int32_t row = 0;
    for (; row + CG_RUN < job->rows; row += CG_RUN) {
        const float run = job->kernels->sum(weights + row, CG_RUN);
        if (run > rest)
            break;
        rest -= run;
    }
    while (row < job->rows - 1 && (rest -= weights[row]) >= 0)
        row++;
    return row;
}

/* Makes a centre of the candidate that leaves the smallest total distance, and returns that. */
static double keep_best(const trial_job *job, float *center)
{
    const cg_picked_rows *candidates = &job->candidates;
    int64_t best = 0;
    float least = INFINITY;
    for (int64_t c = 0; c < candidates->count; c++) {
        const float total = job->kernels->sum(job->seeding->trials + c * job->stride, job->rows);
        if (total < least) {
            least = total;
            best = c;
        }
    }
    cg_copy(center, candidates->values + candidates->picks[best] * candidates->columns,
            candidates->columns);
    cg_copy(job->seeding->nearest, job->seeding->trials + best * job->stride, job->rows);
    return least;
}

void cg_seed_centers(const cg_device *device, cg_seeding *seeding, const cg_points *points,
                     int64_t count, cg_random random, float *centers)
{
    int32_t picks[MAX_CANDIDATES];
    trial_job job = {device->kernels,
                     seeding,
                     points->rows,
                     cg_padded_centers(points->rows),
                     {points->values, points->columns, picks, 0}};
    cg_pack_panels(points->values, points->rows, points->columns, seeding->panels);
    cg_fill(seeding->nearest, points->rows, INFINITY);
    double total = 0;
    for (int64_t index = 0; index < count; index++) {
        job.candidates.count = index == 0 ? 1 : candidate_count(count);
        for (int64_t c = 0; c < job.candidates.count; c++)
            picks[c] = draw_row(&job, total, &random);
        cg_parallel_ranges(device->threads, points->rows, points->columns / 2, try_candidates,
                           &job);
        total = keep_best(&job, centers + index * points->columns);
    }
}

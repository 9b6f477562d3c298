#include "cluster/seeding.h"

#include "core/numbers.h"
#include "core/parallel.h"

#include <math.h>

enum {
    MAX_CANDIDATES = 12
};

static int candidate_count(int64_t centers)
{
    return (int)cg_min(2 + (int64_t)log((double)centers), MAX_CANDIDATES);
}

void cg_seeding_allocate(cg_seeding *seeding, int64_t max_rows, int64_t centers, cg_arena *arena)
{
    seeding->nearest = CG_NEW(arena, float, max_rows);
    seeding->trials = CG_NEW_TABLE(arena, float, candidate_count(centers), max_rows);
    seeding->owner = CG_NEW(arena, int32_t, max_rows);
    seeding->gaps = CG_NEW_TABLE(arena, float, centers, MAX_CANDIDATES);
}

typedef struct trial_job {
    const cg_kernels *kernels;
    const cg_seeding *seeding;
    const cg_points *points;
    const float *candidates[MAX_CANDIDATES];
    int count;
} trial_job;

static void try_candidates(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const trial_job *job = context;
    const cg_seeding *seeding = job->seeding;
    const cg_points *points = job->points;
    for (int64_t i = begin; i < end; i++) {
        const float nearest = seeding->nearest[i];
        const float *gaps = seeding->gaps + (int64_t)seeding->owner[i] * MAX_CANDIDATES;
        for (int c = 0; c < job->count; c++) {
            /* A candidate over twice as far from the row's centre as the row is cannot be nearer.
             */
            const float distance =
                gaps[c] > 4 * nearest
                    ? nearest
                    : job->kernels->squared_distance(points->values + i * points->columns,
                                                     job->candidates[c], points->columns);
            seeding->trials[c * points->rows + i] = distance < nearest ? distance : nearest;
        }
    }
}

static int64_t draw_row(const float *weights, int64_t rows, double total, cg_random *random)
{
    if (!(total > 0 && isfinite(total)))
        return cg_random_below(random, rows);
    double rest = cg_random_uniform(random) * total;
    int64_t row = 0;
    while (row < rows - 1 && (rest -= weights[row]) >= 0)
        row++;
    return row;
}

/* Makes the candidate that leaves the smallest total distance centre `index`; returns that total.
 */
static double keep_best(const trial_job *job, int32_t index, float *center)
{
    const cg_seeding *seeding = job->seeding;
    const int64_t rows = job->points->rows;
    int best = 0;
    float least = INFINITY;
    for (int c = 0; c < job->count; c++) {
        const float total = job->kernels->sum(seeding->trials + c * rows, rows);
        if (total < least) {
            least = total;
            best = c;
        }
    }
    cg_copy(center, job->candidates[best], job->points->columns);
    const float *trial = seeding->trials + best * rows;
    double total = 0;
    for (int64_t i = 0; i < rows; i++) {
        seeding->owner[i] = trial[i] < seeding->nearest[i] ? index : seeding->owner[i];
        seeding->nearest[i] = trial[i];
        total += trial[i];
    }
    return total;
}

void cg_seed_centers(const cg_device *device, cg_seeding *seeding, const cg_points *points,
                     int64_t count, cg_random random, float *centers)
{
    const int64_t columns = points->columns;
    trial_job job = {.kernels = device->kernels, .seeding = seeding, .points = points};
    cg_fill(seeding->nearest, points->rows, INFINITY);
    memset(seeding->owner, 0, (size_t)points->rows * sizeof *seeding->owner);
    double total = 0;
    for (int32_t index = 0; index < count; index++) {
        job.count = index == 0 ? 1 : candidate_count(count);
        for (int c = 0; c < job.count; c++) {
            job.candidates[c] =
                points->values + draw_row(seeding->nearest, points->rows, total, &random) * columns;
            for (int64_t earlier = 0; earlier < index; earlier++)
                seeding->gaps[earlier * MAX_CANDIDATES + c] = device->kernels->squared_distance(
                    job.candidates[c], centers + earlier * columns, columns);
        }
        cg_parallel_ranges(device->threads, points->rows, job.count * columns, try_candidates,
                           &job);
        total = keep_best(&job, index, centers + index * columns);
    }
}

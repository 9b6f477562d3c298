#include "cluster/neighbors.h"

#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/products.h"

#include <float.h>
#include <math.h>

/* Queries are scored this many at a time, so that their scores are still in the cache when read. */
#define BATCH_ROWS 48

/* How many of the `held` places have a score of at least `score`. */
static int64_t rank_of(float score, const float *scores, const int32_t *places, int64_t held)
{
    int64_t rank = 0;
    for (; held > 1; held -= held / 2)
        rank += scores[places[rank + held / 2 - 1]] >= score ? held / 2 : 0;
    return rank + (held == 1 && scores[places[rank]] >= score);
}

/* Few scores pass the floor, and a vector scan skips the others. */
void cg_select_largest(const cg_kernels *kernels, const float *scores, int64_t count,
                       int64_t wanted, int32_t *found)
{
    if (wanted == 0)
        return;
    /* Not nextafter: the number just below zero is subnormal, and is read as zero. */
    float threshold = kernels->top_floor(scores, count, wanted);
    threshold = fminf(threshold, FLT_MAX) - (fabsf(threshold) * FLT_EPSILON + FLT_MIN);
    int64_t held = 0;
    for (int64_t j = 0; (j += kernels->first_above(scores + j, count - j, threshold)) < count;
         j++) {
        held = cg_min(held, wanted - 1);
        const int64_t rank = rank_of(scores[j], scores, found, held);
        memmove(found + rank + 1, found + rank, (size_t)(held - rank) * sizeof *found);
        found[rank] = (int32_t)j;
        if (++held == wanted)
            threshold = scores[found[wanted - 1]];
    }
    for (; held < wanted; held++)
        found[held] = -1;
}

typedef struct search_job {
    cg_device device;
    const cg_search *search;
    const float *queries;
    int32_t *found;
    bool excludes;
} search_job;

static bool is_excluded(const cg_search *search, int64_t candidate)
{
    return (search->tags[candidate] & search->required) != search->required;
}

static bool excludes_any(const cg_search *search)
{
    for (int64_t j = 0; search->tags && search->required && j < search->candidates.rows; j++)
        if (is_excluded(search, j))
            return true;
    return false;
}

static void search_range(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const search_job *job = context;
    const cg_search *search = job->search;
    const cg_points *candidates = &search->candidates;
    float *scores = search->scores + begin * candidates->rows;
    for (int64_t first = begin; first < end; first += BATCH_ROWS) {
        const int64_t rows = cg_min(BATCH_ROWS, end - first);
        cg_row_products(&job->device, rows, candidates->rows, candidates->columns,
                        job->queries + first * candidates->columns, candidates->values, scores);
        for (int64_t j = 0; job->excludes && j < candidates->rows; j++)
            for (int64_t i = is_excluded(search, j) ? 0 : rows; i < rows; i++)
                scores[i * candidates->rows + j] = -INFINITY;
        for (int64_t i = 0; i < rows; i++)
            cg_select_largest(job->device.kernels, scores + i * candidates->rows, candidates->rows,
                              search->wanted, job->found + (first + i) * search->wanted);
    }
}

void cg_find_neighbors(const cg_device *device, const cg_search *search, const float *queries,
                       int64_t rows, int32_t *found)
{
    search_job job = {cg_device_serial(device), search, NULL, NULL, excludes_any(search)};
    for (int64_t first = 0; first < rows; first += CG_BLOCK_ROWS) {
        job.queries = queries + first * search->candidates.columns;
        job.found = found + first * search->wanted;
        cg_parallel_ranges(device->threads, cg_min(CG_BLOCK_ROWS, rows - first),
                           search->candidates.rows, search_range, &job);
    }
}

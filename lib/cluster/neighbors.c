#include "cluster/neighbors.h"

#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/blas.h"

#include <math.h>

typedef struct selection {
    const cg_kernels *kernels;
    const cg_search *search;
    int32_t *found;
} selection;

/* Few candidates beat the worst of the best so far, and a vector scan passes over the others. */
static void select_best(const selection *job, const float *scores, int32_t *found)
{
    const cg_search *search = job->search;
    const int64_t count = search->candidates.rows;
    const int64_t last = search->wanted - 1;
    float best[CG_MAX_NEIGHBORS];
    for (int64_t k = 0; k <= last; k++) {
        best[k] = -INFINITY;
        found[k] = -1;
    }
    for (int64_t j = 0;
         last >= 0 && (j += job->kernels->first_above(scores + j, count - j, best[last])) < count;
         j++) {
        if (search->tags && (search->tags[j] & search->required) != search->required)
            continue;
        int64_t k = last;
        for (; k > 0 && best[k - 1] < scores[j]; k--) {
            best[k] = best[k - 1];
            found[k] = found[k - 1];
        }
        best[k] = scores[j];
        found[k] = (int32_t)j;
    }
}

static void select_range(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const selection *job = context;
    for (int64_t i = begin; i < end; i++)
        select_best(job, job->search->scores + i * job->search->candidates.rows,
                    job->found + i * job->search->wanted);
}

void cg_find_neighbors(const cg_device *device, const cg_search *search, const float *queries,
                       int64_t rows, int32_t *found)
{
    const cg_points *candidates = &search->candidates;
    for (int64_t first = 0; first < rows; first += CG_BLOCK_ROWS) {
        const int64_t count = cg_min(CG_BLOCK_ROWS, rows - first);
        cg_product(device, CG_ABT, count, candidates->rows, candidates->columns,
                   queries + first * candidates->columns, candidates->values, search->scores);
        selection job = {device->kernels, search, found + first * search->wanted};
        cg_parallel_ranges(device->threads, count, candidates->rows, select_range, &job);
    }
}

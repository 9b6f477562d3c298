#include "cluster/neighbors.h"

#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/products.h"

#include <float.h>
#include <math.h>

enum {
    /* A block's scores against this many candidates are still in the cache when they are read. */
    CHUNK = 544,
    STRIDE = 16,
    MOST_LISTED = 4096 /* in the shortlists of all the queries that are searched together */
};

_Static_assert(MOST_LISTED >= CG_MAX_NEIGHBORS, "one query's shortlist must fit");

void cg_shortlist_clear(const cg_shortlist *list)
{
    for (int64_t k = 0; k < list->length; k++) {
        list->scores[k] = -INFINITY;
        list->places[k] = -1;
    }
}

/* Moves STRIDE entries of four bytes one place on, as a few vectors. */
static void move_down(void *entries)
{
    int32_t copy[STRIDE];
    memcpy(copy, entries, sizeof copy);
    memcpy((int32_t *)entries + 1, copy, sizeof copy);
}

/* The last entry drops out. */
static void insert(const cg_shortlist *list, float score, int32_t place)
{
    int64_t k = list->length - 1;
    for (; k >= STRIDE && list->scores[k - STRIDE] < score; k -= STRIDE) {
        move_down(list->scores + k - STRIDE);
        move_down(list->places + k - STRIDE);
    }
    for (; k > 0 && list->scores[k - 1] < score; k--) {
        list->scores[k] = list->scores[k - 1];
        list->places[k] = list->places[k - 1];
    }
    list->scores[k] = score;
    list->places[k] = place;
}

/* Not nextafter: the number just below zero is subnormal, and is read as zero. */
static float just_below(float x)
{
    return fminf(x, FLT_MAX) - (fabsf(x) * FLT_EPSILON + FLT_MIN);
}

/* Few scores beat the list's last, and a vector scan skips the others. Where many do, as at first,
 * one more pass finds a floor under the best of them. */
void cg_shortlist_offer(const cg_kernels *kernels, const cg_shortlist *list, const float *scores,
                        int64_t count, int64_t first_place)
{
    const float *last = list->scores + list->length - 1;
    float threshold = *last;
    int64_t until_floor = *last == -INFINITY ? 0 : list->length;
    for (int64_t j = 0; (j += kernels->first_above(scores + j, count - j, threshold)) < count;
         j++) {
        insert(list, scores[j], (int32_t)(first_place + j));
        if (until_floor-- == 0)
            threshold = just_below(kernels->top_floor(scores, count, list->length));
        threshold = *last > threshold ? *last : threshold;
    }
}

void cg_select_largest(const cg_kernels *kernels, const float *scores, int64_t count,
                       int64_t wanted, int32_t *found)
{
    float best[CG_MAX_NEIGHBORS];
    const cg_shortlist list = {best, found, wanted};
    cg_shortlist_clear(&list);
    cg_shortlist_offer(kernels, &list, scores, count, 0);
}

typedef struct search_job {
    cg_device device;
    const cg_search *search;
    const float *queries;
    int32_t *found;
} search_job;

static void exclude_untagged(const cg_search *search, int64_t first, int64_t count, int64_t rows,
                             float *scores)
{
    const uint16_t *tags = search->tags + first;
    uint16_t common = UINT16_MAX;
#pragma omp simd reduction(& : common)
    for (int64_t j = 0; j < count; j++)
        common &= tags[j];
    for (int64_t j = 0; (~common & search->required) && j < count; j++)
        for (int64_t i = 0; (~tags[j] & search->required) && i < rows; i++)
            scores[i * count + j] = -INFINITY;
}

/* Each chunk disturbs the shortlists anew, so long lists take fewer queries and longer chunks. */
static int64_t chunk_length(const cg_search *search)
{
    return cg_min(CHUNK * cg_divide_up(search->wanted * CG_BLOCK_ROWS, MOST_LISTED),
                  search->candidates.rows);
}

static void search_together(const search_job *job, int64_t row, int64_t rows, float *scores)
{
    const cg_search *search = job->search;
    const cg_points *candidates = &search->candidates;
    const int64_t wanted = search->wanted;
    int32_t *found = job->found + row * wanted;
    const int64_t chunk = chunk_length(search);
    float best[MOST_LISTED];
    cg_shortlist_clear(&(cg_shortlist){best, found, rows * wanted});
    for (int64_t first = 0; first < candidates->rows; first += chunk) {
        const int64_t count = cg_min(chunk, candidates->rows - first);
        cg_row_products(&job->device, rows, count, candidates->columns,
                        job->queries + row * candidates->columns,
                        candidates->values + first * candidates->columns, scores);
        if (search->tags)
            exclude_untagged(search, first, count, rows, scores);
        for (int64_t i = 0; i < rows; i++)
            cg_shortlist_offer(job->device.kernels,
                               &(cg_shortlist){best + i * wanted, found + i * wanted, wanted},
                               scores + i * count, count, first);
    }
}

static void search_range(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const search_job *job = context;
    const cg_search *search = job->search;
    const int64_t together = MOST_LISTED / search->wanted;
    for (int64_t row = begin; row < end; row += together)
        search_together(job, row, cg_min(together, end - row),
                        search->scores + begin * chunk_length(search));
}

void cg_find_neighbors(const cg_device *device, const cg_search *search, const float *queries,
                       int64_t rows, int32_t *found)
{
    for (int64_t first = 0; search->wanted > 0 && first < rows; first += CG_BLOCK_ROWS) {
        search_job job = {cg_device_serial(device), search,
                          queries + first * search->candidates.columns,
                          found + first * search->wanted};
        cg_parallel_ranges(device->threads, cg_min(CG_BLOCK_ROWS, rows - first),
                           search->candidates.rows, search_range, &job);
    }
}

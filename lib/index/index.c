/* The exact kind of index. */
#include "index/index.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "index/cells.h"
#include "index/shortlist.h"
#include "kernels/products.h"

#include <math.h>

enum {
    /* A block's scores against this many points are still in the cache when they are read. */
    CHUNK = 544,
    MOST_LISTED = 4096 /* in the shortlists of all the queries that are searched together */
};

_Static_assert(MOST_LISTED >= CG_MAX_NEIGHBORS, "one query's shortlist must fit");

corregen_status cg_index_by_distance(cg_index *index, const cg_kernels *kernels, cg_points points,
                                     cg_arena *arena)
{
    float *biases = CG_NEW(arena, float, points.rows);
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < points.rows; i++)
        biases[i] = -kernels->dot(cg_point(&points, i), cg_point(&points, i), points.columns) / 2;
    *index = (cg_index){points, .biases = biases};
    return CORREGEN_OK;
}

void cg_index_fields(cg_archive *archive, cg_index *index)
{
    const cg_points *points = &index->points;
    const float *values = cg_archive_array(archive, (void *)points->values, points->rows,
                                           points->columns, sizeof *values);
    const float *biases =
        cg_archive_array(archive, (void *)index->biases, 1, points->rows, sizeof *biases);
    if (archive->loading)
        *index = (cg_index){{values, points->rows, points->columns}, .biases = biases};
}

static void exclude_untagged(const cg_index *index, int64_t first, int64_t count, int64_t rows,
                             float *scores)
{
    const uint16_t *tags = index->tags + first;
    uint16_t common = UINT16_MAX;
#pragma omp simd reduction(& : common)
    for (int64_t j = 0; j < count; j++)
        common &= tags[j];
    for (int64_t j = 0; (~common & index->required) && j < count; j++)
        for (int64_t i = 0; (~tags[j] & index->required) && i < rows; i++)
            scores[i * count + j] = -INFINITY;
}

void cg_score_points(const cg_device *device, const cg_index *index, int64_t first, int64_t count,
                     const cg_points *queries, float *scores)
{
    if (index->biases) {
        device->kernels->repeat_row(scores, index->biases + first, queries->rows, count);
        cg_add_stable_product(device, CG_ABT, queries->rows, count, queries->columns,
                              queries->values, cg_point(&index->points, first), scores);
    } else {
        cg_row_products(device, queries->rows, count, queries->columns, queries->values,
                        cg_point(&index->points, first), scores);
    }
    if (index->tags)
        exclude_untagged(index, first, count, queries->rows, scores);
}

/* Each chunk disturbs the shortlists anew, so long lists take fewer queries and longer chunks. */
cg_searcher cg_searcher_allocate(const cg_device *device, int64_t most_queries, int64_t most_points,
                                 int64_t most_wanted, cg_arena *arena)
{
    const int64_t chunk = cg_max(
        1, cg_min(CHUNK * cg_divide_up(most_wanted * CG_BLOCK_ROWS, MOST_LISTED), most_points));
    return (cg_searcher){device, chunk,
                         CG_NEW_TABLE(arena, float, cg_min(most_queries, CG_BLOCK_ROWS), chunk)};
}

typedef struct block_search {
    cg_device device; /* serial */
    const cg_searcher *searcher;
    const cg_index *index;
    const cg_points *queries;
    cg_neighbors neighbors;
    int64_t first; /* of the block's queries */
} block_search;

static void search_together(const block_search *s, int64_t row, int64_t rows, float *scores)
{
    const int64_t points = s->index->points.rows;
    const int64_t wanted = s->neighbors.wanted;
    const cg_points queries = {cg_point(s->queries, row), rows, s->queries->columns};
    int32_t *found = s->neighbors.found + row * wanted;
    float best[MOST_LISTED];
    cg_shortlist_clear(&(cg_shortlist){best, found, rows * wanted});
    for (int64_t first = 0; first < points; first += s->searcher->chunk) {
        const int64_t count = cg_min(s->searcher->chunk, points - first);
        cg_score_points(&s->device, s->index, first, count, &queries, scores);
        for (int64_t i = 0; i < rows; i++)
            cg_shortlist_offer(s->device.kernels,
                               &(cg_shortlist){best + i * wanted, found + i * wanted, wanted},
                               scores + i * count, count, first);
    }
    if (s->neighbors.scores)
        cg_copy(s->neighbors.scores + row * wanted, best, rows * wanted);
}

static void search_range(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const block_search *s = context;
    const int64_t together = MOST_LISTED / s->neighbors.wanted;
    for (int64_t row = begin; row < end; row += together)
        search_together(s, s->first + row, cg_min(together, end - row),
                        s->searcher->scores + begin * s->searcher->chunk);
}

static void search_block(const cg_searcher *searcher, const cg_index *index,
                         const cg_points *queries, cg_neighbors neighbors, int64_t first)
{
    block_search s = {
        cg_device_serial(searcher->device), searcher, index, queries, neighbors, first};
    if (neighbors.wanted > 0)
        cg_parallel_ranges(searcher->device->threads, cg_min(CG_BLOCK_ROWS, queries->rows - first),
                           index->points.rows, search_range, &s);
}

void cg_search(const cg_searcher *searcher, const cg_index *index, const cg_points *queries,
               cg_neighbors neighbors)
{
    for (int64_t first = 0; first < queries->rows; first += CG_BLOCK_ROWS)
        search_block(searcher, index, queries, neighbors, first);
}

static corregen_status search_exactly(const cg_index *index, const cg_device *device,
                                      const cg_points *queries, cg_neighbors neighbors,
                                      cg_arena *scratch)
{
    const cg_searcher searcher =
        cg_searcher_allocate(device, queries->rows, index->points.rows, neighbors.wanted, scratch);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t first = 0; first < queries->rows; first += CG_BLOCK_ROWS) {
        CG_TRY(cg_progress(device, first, queries->rows));
        search_block(&searcher, index, queries, neighbors, first);
    }
    return CORREGEN_OK;
}

corregen_status cg_index_search(const cg_index *index, const cg_device *device,
                                const cg_points *queries, cg_neighbors neighbors,
                                const cg_arena *memory)
{
    cg_arena scratch = cg_arena_like(memory);
    return cg_arena_release(&scratch, (index->cells ? cg_search_cells : search_exactly)(
                                          index, device, queries, neighbors, &scratch));
}

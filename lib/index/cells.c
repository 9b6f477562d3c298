#include "index/cells.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "index/shortlist.h"

#include <math.h>

enum {
    MET_POINTS = 12288, /* by a query */
    TRAINING_POINTS_PER_CELL = 24,
    TRAINING_ROUNDS = 4,
    TRIAL_QUERIES = 512,
    TASK_QUERIES = 8192, /* enough that each cell is met by many */
    TILE_QUERIES = 64,
    TILE_POINTS = 512
};

#define CAUTION 0.8

/* ---- Building ---- */

/* Fills `starts`, and `order` with the places of the items sorted by their cell. */
static void sort_by_cell(const int32_t *cell, int64_t count, int64_t cells, int64_t *starts,
                         int32_t *order)
{
    memset(starts, 0, (size_t)(cells + 1) * sizeof *starts);
    for (int64_t i = 0; i < count; i++)
        starts[cg_max(0, cell[i])]++;
    for (int64_t c = 1; c <= cells; c++)
        starts[c] += starts[c - 1];
    for (int64_t i = count - 1; i >= 0; i--)
        order[--starts[cg_max(0, cell[i])]] = (int32_t)i;
}

static void copy_evenly(const cg_points *points, int64_t count, float *to)
{
    for (int64_t i = 0; i < count; i++)
        cg_copy(to + i * points->columns, cg_point(points, i * points->rows / count),
                points->columns);
}

/* Lloyd's rounds on a sample, with the exact index to find each point's centre. */
static corregen_status place_centers(const cg_device *device, const cg_points *points,
                                     int64_t count, float *centers, cg_arena *scratch)
{
    const int64_t columns = points->columns;
    const int64_t rows = cg_min(points->rows, count * TRAINING_POINTS_PER_CELL);
    float *drawn = CG_NEW_TABLE(scratch, float, rows, columns);
    int32_t *cell = CG_NEW(scratch, int32_t, rows);
    float *sizes = CG_NEW(scratch, float, count);
    CG_TRY(cg_arena_status(scratch));
    const cg_points sample = {drawn, rows, columns};
    copy_evenly(points, rows, drawn);
    copy_evenly(&sample, count, centers);
    for (int round = 0; round < TRAINING_ROUNDS; round++) {
        cg_index index;
        CG_TRY(cg_index_by_distance(&index, device->kernels, (cg_points){centers, count, columns},
                                    scratch));
        CG_TRY(cg_index_search(&index, device, &sample, (cg_neighbors){1, cell, NULL}, scratch));
        cg_zero(sizes, count);
        for (int64_t i = 0; i < rows; i++) {
            const int64_t c = cg_max(0, cell[i]);
            const float share = 1 / ++sizes[c];
            device->kernels->combine(centers + c * columns, 1 - share, centers + c * columns, share,
                                     cg_point(&sample, i), columns);
        }
    }
    return CORREGEN_OK;
}

static corregen_status partition(cg_index *index, const cg_device *device, cg_arena *arena,
                                 cg_arena *scratch)
{
    const cg_points given = index->points;
    const int64_t count = 2 * llround(sqrt((double)given.rows));
    cg_cells *cells = CG_NEW(arena, cg_cells, 1);
    float *centers = CG_NEW_TABLE(arena, float, count, given.columns);
    float *values = CG_NEW_TABLE(arena, float, given.rows, given.columns);
    float *biases = CG_NEW(arena, float, given.rows);
    CG_TRY(cg_arena_status(arena));
    *cells =
        (cg_cells){.probes = cg_min(CG_MAX_NEIGHBORS, cg_divide_up(MET_POINTS * count, given.rows)),
                   .starts = CG_NEW(arena, int64_t, count + 1),
                   .numbers = CG_NEW(arena, int32_t, given.rows)};
    int32_t *cell = CG_NEW(scratch, int32_t, given.rows);
    CG_TRY(place_centers(device, &given, count, centers, scratch));
    CG_TRY(cg_index_by_distance(&cells->centers, device->kernels,
                                (cg_points){centers, count, given.columns}, arena));
    CG_TRY(
        cg_index_search(&cells->centers, device, &given, (cg_neighbors){1, cell, NULL}, scratch));
    sort_by_cell(cell, given.rows, count, cells->starts, cells->numbers);
    for (int64_t i = 0; i < given.rows; i++) {
        cg_copy(values + i * given.columns, cg_point(&given, cells->numbers[i]), given.columns);
        biases[i] = index->biases ? index->biases[cells->numbers[i]] : 0;
    }
    *index = (cg_index){{values, given.rows, given.columns}, .biases = biases, .cells = cells};
    return CORREGEN_OK;
}

corregen_status cg_index_bound_search(cg_index *index, const cg_device *device, cg_arena *arena)
{
    if (device->searches_exactly || index->points.rows <= (int64_t)3 * MET_POINTS)
        return CORREGEN_OK;
    const cg_device building = cg_device_in_place(device);
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, partition(index, &building, arena, &scratch));
}

/* ---- Choosing the probes ---- */

/* `needed[p]` counts the true neighbours whose cell is a query's p-th nearest, or later for the
 * last. */
static void count_needs(const cg_cells *cells, const int32_t *truth, int64_t wanted,
                        const int32_t *ranked, int64_t most, int64_t *needed)
{
    for (int64_t k = 0; k < wanted && truth[k] >= 0; k++) {
        int64_t rank = 0;
        while (rank < most && (truth[k] < cells->starts[ranked[rank]] ||
                               truth[k] >= cells->starts[ranked[rank] + 1]))
            rank++;
        needed[rank]++;
    }
}

static corregen_status choose_probes(cg_index *index, const cg_device *device,
                                     const cg_points *queries, int64_t wanted, double recall,
                                     cg_arena *scratch)
{
    cg_cells *cells = (cg_cells *)index->cells;
    const int64_t count = cg_min(TRIAL_QUERIES, queries->rows);
    const int64_t most = cg_min(CG_MAX_NEIGHBORS, cells->centers.points.rows);
    float *drawn = CG_NEW_TABLE(scratch, float, count, queries->columns);
    int32_t *truth = CG_NEW_TABLE(scratch, int32_t, count, wanted);
    int32_t *ranked = CG_NEW_TABLE(scratch, int32_t, count, most);
    CG_TRY(cg_arena_status(scratch));
    copy_evenly(queries, count, drawn);
    const cg_points trial = {drawn, count, queries->columns};
    CG_TRY(cg_index_search(&(cg_index){index->points, .biases = index->biases}, device, &trial,
                           (cg_neighbors){wanted, truth, NULL}, scratch));
    CG_TRY(cg_index_search(&cells->centers, device, &trial, (cg_neighbors){most, ranked, NULL},
                           scratch));
    int64_t needed[CG_MAX_NEIGHBORS + 1] = {0};
    for (int64_t i = 0; i < count; i++)
        count_needs(cells, truth + i * wanted, wanted, ranked + i * most, most, needed);
    /* The other queries may be a little harder than those tried. */
    double left = (1 - CAUTION * (1 - recall)) * (double)(count * wanted);
    for (cells->probes = 0; cells->probes < most && left > 0; cells->probes++)
        left -= (double)needed[cells->probes];
    index->cells = left > 0 ? NULL : cells;
    return CORREGEN_OK;
}

corregen_status cg_index_reach_recall(cg_index *index, const cg_device *device,
                                      const cg_points *queries, int64_t wanted, double recall,
                                      cg_arena *arena)
{
    if (recall == 1 || queries->rows < (int64_t)8 * TRIAL_QUERIES)
        return CORREGEN_OK;
    cg_index parted = *index;
    CG_TRY(cg_index_bound_search(&parted, device, arena));
    cg_arena scratch = cg_arena_like(arena);
    if (parted.cells)
        CG_TRY(cg_arena_release(&scratch,
                                choose_probes(&parted, device, queries, wanted, recall, &scratch)));
    *index = parted.cells ? parted : *index;
    return CORREGEN_OK;
}

/* ---- Searching ---- */

typedef struct workspace {
    int32_t *visits; /* places in the list of the queries' cells, sorted by cell */
    int64_t *starts;
    float *best;
    float *queries;
    float *scores;
} workspace;

typedef struct cell_search {
    cg_device device; /* serial */
    const cg_index *index;
    int64_t share; /* the queries of a task */
    cg_points queries;
    cg_neighbors neighbors;
    int32_t *probed; /* queries x probes */
    workspace *workspaces;
} cell_search;

/* The queries of `count` visits, among those from `first` on, meet a cell. */
static void meet_cell(const cell_search *s, const workspace *w, int64_t first, int64_t cell,
                      const int32_t *visits, int64_t count)
{
    const cg_cells *cells = s->index->cells;
    const int64_t columns = s->queries.columns;
    const int64_t wanted = s->neighbors.wanted;
    for (int64_t i = 0; i < count; i++)
        cg_copy(w->queries + i * columns, cg_point(&s->queries, first + visits[i] / cells->probes),
                columns);
    for (int64_t at = cells->starts[cell]; at < cells->starts[cell + 1]; at += TILE_POINTS) {
        const int64_t points = cg_min(TILE_POINTS, cells->starts[cell + 1] - at);
        cg_score_points(&s->device, s->index, at, points, &(cg_points){w->queries, count, columns},
                        w->scores);
        for (int64_t i = 0; i < count; i++) {
            const int64_t query = visits[i] / cells->probes;
            const cg_shortlist list = {w->best + query * wanted,
                                       s->neighbors.found + (first + query) * wanted, wanted};
            cg_shortlist_offer(s->device.kernels, &list, w->scores + i * points, points, at);
        }
    }
}

static void search_task(void *context, int64_t task, int worker)
{
    const cell_search *s = context;
    const cg_cells *cells = s->index->cells;
    const workspace *w = &s->workspaces[worker];
    const int64_t first = task * s->share;
    const int64_t rows = cg_min(s->share, s->queries.rows - first);
    const int64_t listed = rows * s->neighbors.wanted;
    int32_t *found = s->neighbors.found + first * s->neighbors.wanted;
    cg_shortlist_clear(&(cg_shortlist){w->best, found, listed});
    sort_by_cell(s->probed + first * cells->probes, rows * cells->probes,
                 cells->centers.points.rows, w->starts, w->visits);
    for (int64_t cell = 0; cell < cells->centers.points.rows; cell++)
        for (int64_t at = w->starts[cell]; at < w->starts[cell + 1]; at += TILE_QUERIES)
            meet_cell(s, w, first, cell, w->visits + at,
                      cg_min(TILE_QUERIES, w->starts[cell + 1] - at));
    for (int64_t i = 0; i < listed; i++)
        found[i] = found[i] < 0 ? -1 : cells->numbers[found[i]];
    if (s->neighbors.scores)
        cg_copy(s->neighbors.scores + first * s->neighbors.wanted, w->best, listed);
}

corregen_status cg_search_cells(const cg_index *index, const cg_device *device,
                                const cg_points *queries, cg_neighbors neighbors, cg_arena *scratch)
{
    const cg_cells *cells = index->cells;
    const int64_t share =
        cg_min(TASK_QUERIES, cg_divide_up(cg_max(1, queries->rows), device->threads));
    const int64_t workers = cg_min(device->threads, cg_divide_up(queries->rows, share));
    const int64_t together = workers * share;
    cell_search s = {cg_device_serial(device), index, share,
                     .probed = CG_NEW_TABLE(scratch, int32_t, together, cells->probes),
                     .workspaces = CG_NEW(scratch, workspace, workers)};
    for (int64_t w = 0; s.workspaces && w < workers; w++)
        s.workspaces[w] = (workspace){CG_NEW_TABLE(scratch, int32_t, share, cells->probes),
                                      CG_NEW(scratch, int64_t, cells->centers.points.rows + 1),
                                      CG_NEW_TABLE(scratch, float, share, neighbors.wanted),
                                      CG_NEW_TABLE(scratch, float, TILE_QUERIES, queries->columns),
                                      CG_NEW_TABLE(scratch, float, TILE_QUERIES, TILE_POINTS)};
    const cg_searcher searcher =
        cg_searcher_allocate(device, together, cells->centers.points.rows, cells->probes, scratch);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t first = 0; first < queries->rows; first += together) {
        CG_TRY(cg_progress(device, first, queries->rows));
        const int64_t at = first * neighbors.wanted;
        s.queries = (cg_points){cg_point(queries, first), cg_min(together, queries->rows - first),
                                queries->columns};
        s.neighbors = (cg_neighbors){neighbors.wanted, neighbors.found + at,
                                     neighbors.scores ? neighbors.scores + at : NULL};
        cg_search(&searcher, &cells->centers, &s.queries,
                  (cg_neighbors){cells->probes, s.probed, NULL});
        cg_parallel_tasks((int)workers, cg_divide_up(s.queries.rows, share), search_task, &s);
    }
    return CORREGEN_OK;
}

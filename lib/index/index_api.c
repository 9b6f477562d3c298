/* The neighbour search for hosts. Euclidean distances subtract before they square, so close points
 * keep their order however far they lie from the origin. */
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "core/points.h"
#include "core/sort.h"
#include "index/index.h"
#include "index/shortlist.h"
#include "kernels/products.h"
#include "kernels/rows.h"

#include <inttypes.h>
#include <math.h>

enum {
    TASK_ROWS = 32,
    APPROXIMATE_ROWS = 1 << 16, /* queries at once */
    ORIGIN_ROWS = 15,
    MOST_NEIGHBORS = 1 << 24
};

/* Below this squared length, no squared distance between two rows overflows. */
#define LONGEST_SQUARED 1e37F

typedef struct search {
    cg_device device;
    bool cosine;
    bool skips_self;
    double recall;
    double *origin;   /* NULL, or what is subtracted from every row, and then room for one */
    cg_points points; /* as panels if Euclidean */
    cg_points queries;
    int64_t count;
    int64_t wanted; /* the count, or fewer if the points run out */
    int64_t stride;
    float *scores; /* workers x TASK_ROWS x stride */
    float *best;   /* workers x wanted, as is `found` */
    int32_t *found;
    int64_t *neighbors;
    float *distances;
} search;

/* The cosine, or minus the squared distance. */
static void score(const search *s, int64_t first, int64_t rows, float *scores)
{
    const cg_kernels *kernels = s->device.kernels;
    const float *queries = s->queries.values + first * s->queries.columns;
    if (s->cosine) {
        cg_row_products(&s->device, rows, s->points.rows, s->points.columns, queries,
                        s->points.values, scores);
        return;
    }
    int32_t picks[TASK_ROWS];
    for (int32_t i = 0; i < TASK_ROWS; i++)
        picks[i] = i;
    cg_center_distances(kernels, &(cg_picked_rows){queries, s->queries.columns, picks, rows},
                        s->points.values, NULL, s->points.rows, scores);
    kernels->scale(scores, scores, -1, rows * s->stride);
}

static float distance_of(const search *s, float score)
{
    return s->cosine ? fminf(fmaxf(1 - score, 0), 2) : sqrtf(-score);
}

static void write_answer(const search *s, int64_t query, const cg_shortlist *list)
{
    for (int64_t k = 0; k < s->count; k++) {
        const int32_t point = k < list->length ? list->places[k] : -1;
        if (s->neighbors)
            s->neighbors[query * s->count + k] = point;
        if (s->distances)
            s->distances[query * s->count + k] =
                point < 0 ? INFINITY : distance_of(s, list->scores[k]);
    }
}

static void answer(const search *s, int64_t query, float *scores, const cg_shortlist *list)
{
    if (s->skips_self)
        scores[query] = -INFINITY;
    cg_shortlist_clear(list);
    cg_shortlist_offer(s->device.kernels, list, scores, s->points.rows, 0);
    write_answer(s, query, list);
}

static void answer_task(void *context, int64_t task, int worker)
{
    const search *s = context;
    const int64_t first = task * TASK_ROWS;
    const int64_t rows = cg_min(TASK_ROWS, s->queries.rows - first);
    float *scores = s->scores + worker * s->stride * cg_min(TASK_ROWS, s->queries.rows);
    const cg_shortlist list = {s->best + worker * s->wanted, s->found + worker * s->wanted,
                               s->wanted};
    score(s, first, rows, scores);
    for (int64_t i = 0; i < rows; i++)
        answer(s, first + i, scores + i * s->stride, &list);
}

/* Float32 would round away the differences between float64 points that lie far from the origin. */
static void copy_centred(const search *s, const corregen_matrix *matrix, float *copy)
{
    double *row = s->origin + matrix->columns;
    for (int64_t i = 0; i < matrix->rows; i++) {
        cg_matrix_read_row(matrix, i, row);
        for (int64_t j = 0; j < matrix->columns; j++)
            *copy++ = (float)(row[j] - s->origin[j]);
    }
}

/* Each column's median among some of the points, which a few far ones do not move. */
static corregen_status find_origin(search *s, const corregen_matrix *points, cg_arena *arena)
{
    const int64_t count = cg_min(points->rows, ORIGIN_ROWS);
    double *rows = CG_NEW_TABLE(arena, double, count, points->columns);
    s->origin = CG_NEW_TABLE(arena, double, 2, points->columns);
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < count; i++)
        cg_matrix_read_row(points, i * points->rows / count, rows + i * points->columns);
    for (int64_t j = 0; j < points->columns; j++) {
        double column[ORIGIN_ROWS];
        for (int64_t i = 0; i < count; i++)
            column[i] = rows[i * points->columns + j];
        s->origin[j] = cg_median(column, count);
    }
    return CORREGEN_OK;
}

static corregen_status read_rows(const search *s, const corregen_matrix *matrix, const char *name,
                                 cg_arena *arena, cg_points *rows)
{
    const cg_kernels *kernels = s->device.kernels;
    const bool copies = s->cosine || s->origin || !cg_matrix_is_plain(matrix);
    float *copy = CG_NEW_TABLE(arena, float, copies ? matrix->rows : 0, matrix->columns);
    CG_TRY(cg_arena_status(arena));
    if (s->origin)
        copy_centred(s, matrix, copy);
    *rows = (cg_points){s->origin ? copy : cg_matrix_floats(matrix, copy), matrix->rows,
                        matrix->columns};
    for (int64_t i = 0; i < rows->rows; i++) {
        const float *row = rows->values + i * rows->columns;
        if (!(kernels->dot(row, row, rows->columns) < LONGEST_SQUARED))
            return CG_FAIL(CORREGEN_ERROR_NUMERIC,
                           "row %" PRId64 " of %s is too long for distances in float32", i, name);
    }
    if (s->cosine) {
        cg_unit_rows(kernels, rows->values, rows->rows, rows->columns, copy, NULL);
        rows->values = copy;
    }
    return CORREGEN_OK;
}

static corregen_status search_exactly(search *s, cg_arena *arena)
{
    const int64_t tasks = cg_divide_up(s->queries.rows, TASK_ROWS);
    const int workers = (int)cg_min(s->device.threads, tasks);
    s->device = cg_device_serial(&s->device);
    s->wanted = cg_min(s->count, cg_max(s->points.rows, 1));
    s->stride = s->cosine ? s->points.rows : cg_padded_centers(s->points.rows);
    s->scores = CG_NEW_TABLE(arena, float, workers *cg_min(TASK_ROWS, s->queries.rows), s->stride);
    s->best = CG_NEW_TABLE(arena, float, workers, s->wanted);
    s->found = CG_NEW_TABLE(arena, int32_t, workers, s->wanted);
    float *panels = CG_NEW_TABLE(arena, float, s->cosine ? 0 : s->stride, s->points.columns);
    CG_TRY(cg_arena_status(arena));
    if (!s->cosine) {
        cg_pack_panels(s->points.values, s->points.rows, s->points.columns, panels);
        s->points.values = panels;
    }
    cg_parallel_tasks(workers, tasks, answer_task, s);
    return CORREGEN_OK;
}

/* The index ranks by products, which round more, so the distances are measured again. */
static void answer_from(const search *s, int64_t query, const int32_t *found)
{
    const float *row = cg_point(&s->queries, query);
    float best[CG_MAX_NEIGHBORS];
    int32_t places[CG_MAX_NEIGHBORS];
    const cg_shortlist list = {best, places, s->count};
    cg_shortlist_clear(&list);
    for (int64_t k = 0; k < s->count + s->skips_self && found[k] >= 0; k++) {
        const float *point = cg_point(&s->points, found[k]);
        const float own = s->cosine
                              ? s->device.kernels->dot(row, point, s->points.columns)
                              : -s->device.kernels->squared_distance(row, point, s->points.columns);
        if (!s->skips_self || found[k] != query)
            cg_shortlist_offer(s->device.kernels, &list, &own, 1, found[k]);
    }
    write_answer(s, query, &list);
}

static corregen_status search_cells(const search *s, const cg_index *index, cg_arena *arena)
{
    const int64_t wanted = s->count + s->skips_self;
    int32_t *found = CG_NEW_TABLE(arena, int32_t, APPROXIMATE_ROWS, wanted);
    CG_TRY(cg_arena_status(arena));
    for (int64_t first = 0; first < s->queries.rows; first += APPROXIMATE_ROWS) {
        const cg_points block = {cg_point(&s->queries, first),
                                 cg_min(APPROXIMATE_ROWS, s->queries.rows - first),
                                 s->queries.columns};
        const cg_device part = cg_device_in_part(&s->device, first / APPROXIMATE_ROWS,
                                                 cg_divide_up(s->queries.rows, APPROXIMATE_ROWS));
        CG_TRY(cg_index_search(index, &part, &block, (cg_neighbors){wanted, found, NULL}, arena));
        for (int64_t i = 0; i < block.rows; i++)
            answer_from(s, first + i, found + i * wanted);
    }
    return CORREGEN_OK;
}

static corregen_status run(search *s, const corregen_matrix *points, const corregen_matrix *queries,
                           cg_arena *arena)
{
    corregen_matrix given[2] = {0};
    CG_TRY(cg_matrix_import(&given[0], points, "the points"));
    CG_TRY(cg_matrix_check_finite(&given[0], "the points"));
    if (queries) {
        CG_TRY(cg_matrix_import_shaped(&given[1], queries, "the queries", 0, CORREGEN_MAX_ROWS,
                                       given[0].columns));
        CG_TRY(cg_matrix_check_finite(&given[1], "the queries"));
    }
    if (!s->cosine &&
        (given[0].type == CORREGEN_FLOAT64 || given[1].type == CORREGEN_FLOAT64 || s->recall < 1))
        CG_TRY(find_origin(s, &given[0], arena));
    CG_TRY(read_rows(s, &given[0], "the points", arena, &s->points));
    s->queries = s->points;
    if (queries)
        CG_TRY(read_rows(s, &given[1], "the queries", arena, &s->queries));
    cg_index index = {.points = s->points};
    if (s->recall < 1) {
        const cg_device building = cg_device_in_place(&s->device);
        CG_TRY(cg_index_by_distance(&index, s->device.kernels, s->points, arena));
        CG_TRY(cg_index_reach_recall(&index, &building, &s->queries, s->count + s->skips_self,
                                     s->recall, arena));
    }
    return index.cells ? search_cells(s, &index, arena) : search_exactly(s, arena);
}

static corregen_status find(search s, const corregen_matrix *points, const corregen_matrix *queries,
                            corregen_metric metric, const corregen_settings *settings,
                            const corregen_allocator *allocator)
{
    if (metric != CORREGEN_EUCLIDEAN && metric != CORREGEN_COSINE)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "unknown metric %d", (int)metric);
    s.cosine = metric == CORREGEN_COSINE;
    s.skips_self = !queries;
    const cg_settings values = cg_settings_values(settings);
    CG_TRY(cg_device_init(&s.device, &values));
    cg_arena arena;
    CG_TRY(cg_arena_init(&arena, allocator));
    return cg_arena_release(&arena, run(&s, points, queries, &arena));
}

corregen_status corregen_neighbors(const corregen_matrix *points, const corregen_matrix *queries,
                                   int32_t count, corregen_metric metric,
                                   const corregen_settings *settings,
                                   const corregen_allocator *allocator, int64_t *neighbors,
                                   float *distances)
{
    CG_TRY(cg_check_count(count, 1, MOST_NEIGHBORS, "count"));
    return find(
        (search){.recall = 1, .count = count, .neighbors = neighbors, .distances = distances},
        points, queries, metric, settings, allocator);
}

corregen_status corregen_neighbors_at_recall(const corregen_matrix *points,
                                             const corregen_matrix *queries, int32_t count,
                                             corregen_metric metric, double recall,
                                             const corregen_settings *settings,
                                             const corregen_allocator *allocator,
                                             int64_t *neighbors, float *distances)
{
    CG_TRY(cg_check_count(count, 1, CG_MAX_NEIGHBORS - 1, "count"));
    if (!(recall > 0 && recall <= 1))
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the recall must be above 0 and at most 1, not %g",
                       recall);
    return find(
        (search){.recall = recall, .count = count, .neighbors = neighbors, .distances = distances},
        points, queries, metric, settings, allocator);
}

#include "cluster/local_means.h"

#include "cluster/kmeans.h"
#include "core/error.h"
#include "core/numbers.h"
#include "index/index.h"

enum {
    SEARCHED = 40, /* neighbours, of which many may be repeats */
    ROWS_OF_AN_ANCHOR = 16,
    ANCHOR_ROUNDS = 6
};

int cg_add_if_distinct(const float **chosen, int count, const float *row, int64_t first_width,
                       int64_t width)
{
    const size_t rest = (size_t)(width - first_width) * sizeof *row;
    for (int k = 0; k < count; k++)
        if (memcmp(row, chosen[k], (size_t)first_width * sizeof *row) == 0 ||
            (rest > 0 && memcmp(row + first_width, chosen[k] + first_width, rest) == 0))
            return count;
    chosen[count] = row;
    return count + 1;
}

typedef struct covering {
    const cg_kernels *kernels;
    const cg_points *rows;
    int64_t first_width;
    bool *covered;
} covering;

static bool average(const covering *c, const int32_t *neighbors, float *mean)
{
    const int64_t width = c->rows->columns;
    const float *chosen[CG_LEAST_AVERAGED];
    int count = 0;
    for (int k = 0; k < SEARCHED && neighbors[k] >= 0 && count < CG_LEAST_AVERAGED; k++) {
        c->covered[neighbors[k]] = true;
        count = cg_add_if_distinct(chosen, count, cg_point(c->rows, neighbors[k]), c->first_width,
                                   width);
    }
    cg_zero(mean, width);
    for (int k = 0; k < count; k++)
        c->kernels->combine(mean, 1, mean, 1.0F / CG_LEAST_AVERAGED, chosen[k], width);
    return count == CG_LEAST_AVERAGED;
}

/* Each neighbourhood is that of a row which no earlier one has. */
static corregen_status cover(covering *c, const cg_device *device, float *means, int64_t *count,
                             cg_arena *scratch)
{
    const cg_points *rows = c->rows;
    const int64_t most = *count;
    cg_index index;
    CG_TRY(cg_index_by_distance(&index, c->kernels, *rows, scratch));
    const cg_searcher searcher =
        cg_searcher_allocate(device, CG_RUN, rows->rows, SEARCHED, scratch);
    float *queries = CG_NEW_TABLE(scratch, float, CG_RUN, rows->columns);
    c->covered = CG_NEW(scratch, bool, rows->rows);
    CG_TRY(cg_arena_status(scratch));
    *count = 0;
    for (int64_t next = 0, attempts = 0; next < rows->rows && attempts < most;) {
        int64_t seeds[CG_RUN];
        int32_t found[CG_RUN][SEARCHED];
        int64_t block = 0;
        for (; next < rows->rows && block < cg_min(CG_RUN, most - attempts); next++)
            if (!c->covered[next]) {
                cg_copy(queries + block * rows->columns, cg_point(rows, next), rows->columns);
                seeds[block++] = next;
            }
        CG_TRY(cg_progress(device, 0, 1));
        cg_search(&searcher, &index, &(cg_points){queries, block, rows->columns},
                  (cg_neighbors){SEARCHED, found[0], NULL});
        for (int64_t i = 0; i < block; i++)
            if (!c->covered[seeds[i]]) {
                *count += average(c, found[i], means + *count * rows->columns);
                attempts++;
            }
    }
    return CORREGEN_OK;
}

corregen_status cg_find_local_means(const cg_device *device, const cg_points *rows,
                                    int64_t first_width, const cg_arena *memory, float *means,
                                    int64_t *count)
{
    covering c = {device->kernels, rows, .first_width = first_width};
    cg_arena scratch = cg_arena_like(memory);
    return cg_arena_release(&scratch, cover(&c, device, means, count, &scratch));
}

static bool hides_rows(const cg_points *rows, const int32_t *cluster, int32_t center)
{
    const float *distinct[CG_LEAST_AVERAGED];
    int count = 0;
    for (int64_t i = 0; i < rows->rows && count < CG_LEAST_AVERAGED; i++)
        if (cluster[i] == center)
            count = cg_add_if_distinct(distinct, count, cg_point(rows, i), rows->columns,
                                       rows->columns);
    return count == CG_LEAST_AVERAGED;
}

static corregen_status anchor(const cg_device *device, const cg_kmeans_task *task,
                              cg_arena *scratch, float *centers, int64_t *kept)
{
    const int64_t width = task->points.columns;
    cg_clustering found = {CG_NEW(scratch, int32_t, task->points.rows), .centers = centers};
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(cg_kmeans(device, task, scratch, &found));
    for (int32_t center = 0; center < task->clusters; center++)
        if (hides_rows(&task->points, found.cluster, center))
            cg_copy(centers + (*kept)++ * width, centers + center * width, width);
    return CORREGEN_OK;
}

corregen_status cg_find_anchors(const cg_device *device, const cg_points *rows, int64_t most,
                                cg_arena *arena, cg_points *anchors)
{
    const cg_kmeans_task task = {*rows, cg_min(most, cg_divide_up(rows->rows, ROWS_OF_AN_ANCHOR)),
                                 .starts = 1, .max_rounds = ANCHOR_ROUNDS};
    float *centers = CG_NEW_TABLE(arena, float, task.clusters, rows->columns);
    CG_TRY(cg_arena_status(arena));
    *anchors = (cg_points){centers, 0, rows->columns};
    if (rows->rows < CG_LEAST_AVERAGED)
        return CORREGEN_OK;
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, anchor(device, &task, &scratch, centers, &anchors->rows));
}

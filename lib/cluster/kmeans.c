#include "cluster/kmeans.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/rows.h"

#include <inttypes.h>
#include <math.h>

/* Of rows x columns x clusters, what a thread takes on between two reports to the watcher. */
#define WORK_BETWEEN_REPORTS 1e8

typedef struct worker_state {
    cg_seeding seeding;
    cg_lloyd run;
    cg_clustering best;
    int64_t best_start; /* negative before the first */
} worker_state;

typedef struct search {
    const cg_kmeans_task *task;
    worker_state *workers;
    int64_t first_start;
} search;

/* Ties go to the earlier start, so the winner does not depend on which thread ran what. */
static bool beats(double inertia, int64_t start, const worker_state *holder)
{
    const double held = holder->best.report.inertia;
    return holder->best_start < 0 || inertia < held ||
           (inertia == held && start < holder->best_start);
}

static void run_start(void *context, int64_t index, int worker)
{
    const search *s = context;
    const int64_t start = s->first_start + index;
    const cg_kmeans_task *task = s->task;
    worker_state *state = &s->workers[worker];
    cg_clustering *result = &state->run.result;
    const int64_t size = task->clusters * task->points.columns;
    if (task->start_centers)
        cg_copy(result->centers, task->start_centers + start * size, size);
    else
        cg_seed_centers(&state->run.device, &state->seeding, &task->points, task->clusters,
                        cg_random_stream(task->seed, CG_RANDOM_KMEANS, start), result->centers);
    cg_lloyd_run(&state->run, task->max_rounds);
    if (beats(result->report.inertia, start, state)) {
        const cg_clustering spare = state->best;
        state->best = *result;
        state->best_start = start;
        *result = spare;
    }
}

static corregen_status find_best(const cg_device *device, const cg_kmeans_task *task,
                                 cg_arena *arena, cg_clustering *result)
{
    const cg_points *points = &task->points;
    const int count = (int)cg_min(device->threads, task->starts);
    const cg_device inner = count > 1 ? cg_device_serial(device) : *device;
    search s = {task, CG_NEW(arena, worker_state, count), 0};
    CG_TRY(cg_arena_status(arena));
    for (worker_state *state = s.workers; state < s.workers + count; state++) {
        cg_seeding_allocate(&state->seeding, points->rows, points->columns, task->clusters, arena);
        cg_lloyd_allocate(&state->run, &inner, points, task->clusters, task->spherical, arena);
        state->best.cluster = CG_NEW(arena, int32_t, points->rows);
        state->best.centers = CG_NEW_TABLE(arena, float, task->clusters, points->columns);
        state->best_start = -1;
    }
    CG_TRY(cg_arena_status(arena));

    const double work = (double)(points->rows * points->columns) * (double)task->clusters;
    const int64_t batch = count * (int64_t)ceil(WORK_BETWEEN_REPORTS / work);
    for (; s.first_start < task->starts; s.first_start += batch) {
        CG_TRY(cg_progress(device, s.first_start, task->starts));
        cg_parallel_tasks(count, cg_min(batch, task->starts - s.first_start), run_start, &s);
    }
    const worker_state *winner = s.workers;
    for (const worker_state *state = s.workers; state < s.workers + count; state++)
        if (state->best_start >= 0 && beats(state->best.report.inertia, state->best_start, winner))
            winner = state;
    if (!isfinite(winner->best.report.inertia))
        return CG_FAIL(CORREGEN_ERROR_NUMERIC,
                       "the points' squared distances are not finite in float32");
    result->report = winner->best.report;
    if (result->cluster)
        memcpy(result->cluster, winner->best.cluster,
               (size_t)points->rows * sizeof *result->cluster);
    if (result->centers)
        cg_copy(result->centers, winner->best.centers, task->clusters * points->columns);
    return CORREGEN_OK;
}

corregen_status cg_kmeans(const cg_device *device, const cg_kmeans_task *task,
                          const cg_arena *memory, cg_clustering *result)
{
    cg_arena arena = cg_arena_like(memory);
    return cg_arena_release(&arena, find_best(device, task, &arena, result));
}

static corregen_status read_points(const cg_kernels *kernels, const corregen_matrix *matrix,
                                   const char *name, bool spherical, cg_arena *arena,
                                   const float **values)
{
    CG_TRY(cg_matrix_check_finite(matrix, name));
    const bool copies = spherical || !cg_matrix_is_plain(matrix);
    float *copy = CG_NEW_TABLE(arena, float, copies ? matrix->rows : 0, matrix->columns);
    CG_TRY(cg_arena_status(arena));
    *values = cg_matrix_floats(matrix, copy);
    if (spherical) {
        cg_unit_rows(kernels, *values, matrix->rows, matrix->columns, copy, NULL);
        *values = copy;
    }
    return CORREGEN_OK;
}

static corregen_status cluster_hosts_points(const corregen_matrix *points,
                                            const corregen_matrix *starts,
                                            const cg_settings *settings, cg_kmeans_task *task,
                                            cg_arena *arena, cg_clustering *result)
{
    cg_device device;
    CG_TRY(cg_device_init(&device, settings));
    corregen_matrix matrix;
    CG_TRY(cg_matrix_import(&matrix, points, "the points"));
    if (task->clusters > matrix.rows)
        return CG_FAIL(CORREGEN_ERROR_DATA, "cannot make %" PRId64 " clusters of %" PRId64 " rows",
                       task->clusters, matrix.rows);
    task->points = (cg_points){NULL, matrix.rows, matrix.columns};
    CG_TRY(read_points(device.kernels, &matrix, "the points", task->spherical, arena,
                       &task->points.values));
    if (starts) {
        CG_TRY(cg_matrix_import_shaped(&matrix, starts, "the starts", task->clusters,
                                       CORREGEN_MAX_ROWS, task->points.columns));
        if (matrix.rows % task->clusters != 0)
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                           "the starts' %" PRId64 " rows are no multiple of the %" PRId64
                           " clusters",
                           matrix.rows, task->clusters);
        task->starts = matrix.rows / task->clusters;
        CG_TRY(read_points(device.kernels, &matrix, "the starts", task->spherical, arena,
                           &task->start_centers));
    }
    return find_best(&device, task, arena, result);
}

corregen_status corregen_kmeans(const corregen_matrix *points, int32_t clusters,
                                corregen_metric metric, const corregen_matrix *starts,
                                const corregen_settings *settings,
                                const corregen_allocator *allocator, int32_t *cluster,
                                float *centers, corregen_kmeans_report *report)
{
    CG_TRY(cg_check_count(clusters, 1, CORREGEN_MAX_CLUSTERS, "clusters"));
    if (metric != CORREGEN_EUCLIDEAN && metric != CORREGEN_COSINE)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "unknown metric %d", (int)metric);
    const cg_settings values = cg_settings_values(settings);
    cg_kmeans_task task = {.clusters = clusters,
                           .spherical = metric == CORREGEN_COSINE,
                           .starts = values.kmeans_starts,
                           .max_rounds = values.kmeans_rounds,
                           .seed = (uint64_t)values.seed};
    cg_clustering result = {.cluster = cluster, .centers = centers};
    cg_arena arena;
    CG_TRY(cg_arena_init(&arena, allocator));
    CG_TRY(cg_arena_release(&arena,
                            cluster_hosts_points(points, starts, &values, &task, &arena, &result)));
    return report ? CG_EXPORT(report, &result.report) : CORREGEN_OK;
}

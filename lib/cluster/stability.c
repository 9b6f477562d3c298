#include "cluster/stability.h"

#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

enum {
    REPEATS = 4,
    ROWS_OF_A_REPEAT = 1024, /* about; more where there are many clusters */
    ROWS_OF_A_CLUSTER = 24   /* at least, so that a rare one is not drawn away */
};

#define LARGEST_SHARE 0.6

/* Moves each cluster's share of the shuffled rows to the front, and returns their number. */
static int64_t draw_rows(const cg_stability_task *task, int64_t *order, int64_t *sizes,
                         int64_t *drawn)
{
    const int64_t rows = task->points.rows;
    for (int64_t i = 0; i < rows; i++)
        sizes[task->cluster[i]]++;
    int64_t count = 0;
    for (int64_t i = 0; i < rows; i++) {
        const int32_t c = task->cluster[order[i]];
        const double size = (double)sizes[c];
        const double quota = fmin(LARGEST_SHARE * size,
                                  fmax(ROWS_OF_A_CLUSTER, size * ROWS_OF_A_REPEAT / (double)rows));
        if ((double)drawn[c] < quota || count < task->clusters) {
            drawn[c]++;
            order[count++] = order[i];
        }
    }
    return count;
}

static corregen_status add_repeat(const cg_device *device, const cg_stability_task *task,
                                  cg_random random, cg_arena *scratch, double *stability)
{
    const int64_t clusters = task->clusters;
    const int64_t columns = task->points.columns;
    int64_t *order = CG_NEW(scratch, int64_t, task->points.rows);
    int64_t *sizes = CG_NEW(scratch, int64_t, clusters);
    int64_t *drawn = CG_NEW(scratch, int64_t, clusters);
    CG_TRY(cg_arena_status(scratch));
    cg_random_order(&random, order, task->points.rows, task->points.rows);
    const int64_t count = draw_rows(task, order, sizes, drawn);

    float *values = CG_NEW_TABLE(scratch, float, count, columns);
    int32_t *again = CG_NEW(scratch, int32_t, count);
    int32_t *overlaps = CG_NEW_TABLE(scratch, int32_t, clusters, clusters);
    int64_t *sizes_again = CG_NEW(scratch, int64_t, clusters);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t i = 0; i < count; i++)
        cg_copy(values + i * columns, task->points.values + order[i] * columns, columns);
    CG_TRY(
        task->repeat(task->context, device, &(cg_points){values, count, columns}, scratch, again));
    for (int64_t i = 0; i < count; i++) {
        overlaps[task->cluster[order[i]] * clusters + again[i]]++;
        sizes_again[again[i]]++;
    }
    for (int64_t c = 0; c < clusters; c++) {
        double likest = 0;
        for (int64_t other = 0; other < clusters; other++) {
            const int64_t both = overlaps[c * clusters + other];
            if (both > 0)
                likest =
                    fmax(likest, (double)both / (double)(drawn[c] + sizes_again[other] - both));
        }
        stability[c] += likest / REPEATS;
    }
    return CORREGEN_OK;
}

corregen_status cg_measure_stability(const cg_device *device, const cg_stability_task *task,
                                     const cg_arena *memory, double *stability)
{
    memset(stability, 0, (size_t)task->clusters * sizeof *stability);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const cg_device part = cg_device_in_part(device, repeat, REPEATS);
        const cg_random random = cg_random_stream(task->seed, CG_RANDOM_STABILITY, repeat);
        cg_arena scratch = cg_arena_like(memory);
        CG_TRY(cg_arena_release(&scratch, add_repeat(&part, task, random, &scratch, stability)));
    }
    return CORREGEN_OK;
}

/* k-means splits a large class and merges small ones. Merging many small k-means groups does not,
 * but can leave classes that touch as one. So both are tried, and objective.h picks. */
#include "cluster/cuts.h"

#include "cluster/merging.h"
#include "cluster/objective.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    GROUPS_OF_A_CLUSTER = 3,
    SPARE_GROUPS = 64, /* so that a rare cluster has a group of its own */
    MOST_SPARE_GROUPS = 1024,
    GROUPING_ROUNDS = 30,
    PATIENCE = 30 /* counts that are tried past twice the best so far */
};

typedef struct cutter {
    cg_device device;
    const cg_diffusion *diffusion;
    const cg_kmeans_task *kmeans;
    cg_arena arena;
    cg_groups groups;
    int32_t *group;
    cg_merge *merges[CG_LINKAGES];
    int32_t *numbers;
    cg_clustering tried;
    cg_searcher searcher;
} cutter;

static corregen_status allocate(cutter *c)
{
    const cg_points *points = &c->diffusion->embedding;
    c->group = CG_NEW(&c->arena, int32_t, points->rows);
    for (int linkage = 0; linkage < CG_LINKAGES; linkage++)
        c->merges[linkage] = CG_NEW(&c->arena, cg_merge, points->rows);
    c->numbers = CG_NEW(&c->arena, int32_t, points->rows);
    c->tried.cluster = CG_NEW(&c->arena, int32_t, points->rows);
    c->tried.centers = CG_NEW_TABLE(&c->arena, float, c->kmeans->clusters, points->columns);
    c->searcher = cg_searcher_allocate(&c->device, points->rows, c->kmeans->clusters, 1, &c->arena);
    return cg_arena_status(&c->arena);
}

static corregen_status group_and_merge(cutter *c, int64_t groups, int64_t fewest)
{
    cg_kmeans_task task = *c->kmeans;
    task.clusters = groups;
    task.starts = 1;
    task.max_rounds = cg_min(task.max_rounds, GROUPING_ROUNDS);
    CG_TRY(cg_kmeans(&c->device, &task, &c->arena, &(cg_clustering){.cluster = c->group}));
    c->groups = (cg_groups){task.points, &c->diffusion->linking.graph, c->group, groups};
    for (int linkage = 0; linkage < CG_LINKAGES; linkage++)
        CG_TRY(cg_merge_groups(&c->device, &c->groups, (cg_linkage)linkage, fewest, &c->arena,
                               c->merges[linkage]));
    return CORREGEN_OK;
}

/* Moves each row to the nearest of the cut's centres, as a prediction would. */
static void settle_on_centers(cutter *c)
{
    const cg_kernels *kernels = c->device.kernels;
    const cg_points *points = &c->diffusion->embedding;
    const int64_t clusters = c->kmeans->clusters;
    const int64_t columns = points->columns;
    cg_clustering *tried = &c->tried;
    cg_zero(tried->centers, clusters * columns);
    for (int64_t i = 0; i < points->rows; i++) {
        float *center = tried->centers + tried->cluster[i] * columns;
        kernels->combine(center, 1, center, 1, points->values + i * columns, columns);
    }
    cg_unit_rows(kernels, tried->centers, clusters, columns, tried->centers, NULL);
    cg_search(&c->searcher, &(cg_index){.points = {tried->centers, clusters, columns}}, points,
              (cg_neighbors){1, tried->cluster, NULL});
    memset(c->numbers, 0, (size_t)clusters * sizeof *c->numbers);
    tried->report.clusters_found = 0;
    for (int64_t i = 0; i < points->rows; i++)
        tried->report.clusters_found += c->numbers[tried->cluster[i]]++ == 0;
}

static corregen_status keep_if_better(cutter *c, double *best, cg_clustering *result)
{
    const cg_points *points = &c->diffusion->embedding;
    double score = 0;
    CG_TRY(cg_value_cut(&c->device, c->diffusion, c->tried.cluster, c->kmeans->clusters, &c->arena,
                        &score));
    if (score <= *best || c->tried.report.clusters_found < result->report.clusters_found)
        return CORREGEN_OK;
    *best = score;
    result->report = c->tried.report;
    if (result->cluster)
        memcpy(result->cluster, c->tried.cluster, (size_t)points->rows * sizeof *result->cluster);
    if (result->centers)
        cg_copy(result->centers, c->tried.centers, c->kmeans->clusters * points->columns);
    return CORREGEN_OK;
}

static corregen_status try_cuts(cutter *c, const cg_device *device, cg_clustering *result)
{
    const int64_t clusters = c->kmeans->clusters;
    const int64_t groups =
        cg_min(GROUPS_OF_A_CLUSTER * clusters + SPARE_GROUPS,
               cg_min(c->diffusion->embedding.rows / 2, clusters + MOST_SPARE_GROUPS));
    double best = -INFINITY;
    result->report.clusters_found = 0;
    CG_TRY(allocate(c));
    c->device = cg_device_in_part(device, 0, 2);
    CG_TRY(cg_kmeans(&c->device, c->kmeans, &c->arena, &c->tried));
    CG_TRY(keep_if_better(c, &best, result));
    if (groups <= clusters)
        return CORREGEN_OK;
    c->device = cg_device_in_part(device, 1, 2);
    CG_TRY(group_and_merge(c, groups, clusters));
    for (int linkage = 0; linkage < CG_LINKAGES; linkage++) {
        cg_cut_merges(&c->groups, c->merges[linkage], clusters, c->numbers, c->tried.cluster);
        settle_on_centers(c);
        CG_TRY(keep_if_better(c, &best, result));
    }
    return CORREGEN_OK;
}

corregen_status cg_best_cut(const cg_device *device, const cg_diffusion *diffusion,
                            const cg_kmeans_task *kmeans, const cg_arena *memory,
                            cg_clustering *result)
{
    cutter c = {.diffusion = diffusion, .kmeans = kmeans, .arena = cg_arena_like(memory)};
    return cg_arena_release(&c.arena, try_cuts(&c, device, result));
}

/* By the better linkage. */
static corregen_status try_count(cutter *c, int64_t clusters, double *score)
{
    *score = -INFINITY;
    for (int linkage = 0; linkage < CG_LINKAGES; linkage++) {
        double value = 0;
        cg_cut_merges(&c->groups, c->merges[linkage], clusters, c->numbers, c->tried.cluster);
        CG_TRY(
            cg_value_cut(&c->device, c->diffusion, c->tried.cluster, clusters, &c->arena, &value));
        *score = fmax(*score, value);
    }
    return CORREGEN_OK;
}

/* One merging gives a cut for every count. */
static corregen_status try_counts(cutter *c, const cg_device *device, double *scores,
                                  int64_t *scored)
{
    const int64_t largest = c->kmeans->clusters;
    CG_TRY(allocate(c));
    c->device = cg_device_in_part(device, 0, 2);
    CG_TRY(group_and_merge(c, cg_min(2 * largest, c->diffusion->embedding.rows), 2));
    c->device = cg_device_in_part(device, 1, 2);
    for (int64_t k = 2, best = 2; k <= cg_min(largest, 2 * best + PATIENCE); k++) {
        CG_TRY(cg_progress(&c->device, k, largest));
        CG_TRY(try_count(c, k, &scores[k - 2]));
        best = scores[k - 2] > scores[best - 2] ? k : best;
        *scored = k - 1;
    }
    return CORREGEN_OK;
}

corregen_status cg_score_counts(const cg_device *device, const cg_diffusion *diffusion,
                                const cg_kmeans_task *kmeans, const cg_arena *memory,
                                double *scores, int64_t *scored)
{
    cutter c = {.diffusion = diffusion, .kmeans = kmeans, .arena = cg_arena_like(memory)};
    return cg_arena_release(&c.arena, try_counts(&c, device, scores, scored));
}

/* Fitting the last stage: the cluster count, the centres, and how far they can be relied on. */
#include "cluster/cuts.h"
#include "cluster/silhouette.h"
#include "cluster/stability.h"
#include "core/error.h"
#include "core/numbers.h"
#include "model/model.h"

enum {
    LARGEST_KMEANS_COUNT = 100,
    LEAST_ROWS_OF_A_CANDIDATE = 8, /* in each cluster, on average */
    STARTS_OF_A_REPEAT = 2
};

/* The clusters are unsupported if more than this share of them is unstable. */
#define UNSTABLE_SHARE       0.4
#define STABLE_AMONG_ISLANDS 0.8

/* What differs between the two choices of the stage. */
typedef struct cutting {
    corregen_status (*cut)(const corregen_model *model, const cg_device *device,
                           const cg_fitting *fitting, cg_clustering *result);
    cg_repeat *repeat; /* from the fused rows on */
} cutting;

static cg_kmeans_task kmeans_of(const corregen_model *model, const cg_points *points,
                                int64_t clusters)
{
    const cg_settings *settings = cg_model_values(model);
    return (cg_kmeans_task){.points = *points,
                            .clusters = clusters,
                            .spherical = true,
                            .starts = settings->kmeans_starts,
                            .max_rounds = settings->kmeans_rounds,
                            .seed = (uint64_t)settings->seed};
}

static cg_kmeans_task repeated_kmeans_of(const corregen_model *model, const cg_points *points)
{
    cg_kmeans_task task = kmeans_of(model, points, model->assignment.clusters);
    task.starts = cg_min(task.starts, STARTS_OF_A_REPEAT);
    return task;
}

static cg_points embedding_of(const corregen_model *model, const cg_fitting *fitting)
{
    return (cg_points){fitting->reference.embedding, model->references, model->embedding.columns};
}

static int64_t largest_count(const corregen_model *model, int64_t limit)
{
    return cg_max(2, cg_min(limit, model->references / LEAST_ROWS_OF_A_CANDIDATE));
}

static int64_t best_count(const cg_centers *a)
{
    int64_t best = 0;
    for (int64_t i = 1; i < a->candidate_count; i++)
        best = a->candidate_scores[i] > a->candidate_scores[best] ? i : best;
    return a->candidates[best];
}

/* ---- The paper's: k-means ---- */

static corregen_status score_kmeans_counts(corregen_model *model, const cg_device *device,
                                           const cg_fitting *fitting, cg_arena *scratch)
{
    cg_centers *a = &model->assignment;
    const cg_points points = embedding_of(model, fitting);
    const int64_t largest = largest_count(model, LARGEST_KMEANS_COUNT);
    cg_clustering result = {.cluster = CG_NEW(scratch, int32_t, points.rows)};
    CG_TRY(cg_arena_status(scratch));
    for (int64_t k = 2; k <= largest; k += k < 20 ? 1 : k / 5) {
        const cg_device part = cg_device_in_part(device, k - 2, largest - 1);
        const cg_kmeans_task task = kmeans_of(model, &points, k);
        CG_TRY(cg_kmeans(&part, &task, scratch, &result));
        CG_TRY(cg_silhouette(&part, &points, result.cluster, k, 0, scratch,
                             &a->candidate_scores[a->candidate_count]));
        a->candidates[a->candidate_count++] = (int32_t)k;
    }
    return CORREGEN_OK;
}

static corregen_status cut_by_kmeans(const corregen_model *model, const cg_device *device,
                                     const cg_fitting *fitting, cg_clustering *result)
{
    const cg_points points = embedding_of(model, fitting);
    const cg_kmeans_task task = kmeans_of(model, &points, model->assignment.clusters);
    return cg_kmeans(device, &task, fitting->arena, result);
}

static corregen_status repeat_kmeans(const void *model, const cg_device *device,
                                     const cg_points *fused, cg_arena *scratch, int32_t *cluster)
{
    const cg_kmeans_task task = repeated_kmeans_of(model, fused);
    return cg_kmeans(device, &task, scratch, &(cg_clustering){.cluster = cluster});
}

/* ---- The graph's: the best of several cuts ---- */

corregen_status cg_count_graph_clusters(corregen_model *model, const cg_device *device,
                                        const cg_diffusion *diffusion, cg_arena *scratch)
{
    cg_centers *a = &model->assignment;
    const cg_kmeans_task task =
        kmeans_of(model, &diffusion->embedding, largest_count(model, CG_MAX_CANDIDATES));
    CG_TRY(cg_score_counts(device, diffusion, &task, scratch, a->candidate_scores,
                           &a->candidate_count));
    for (int32_t i = 0; i < a->candidate_count; i++)
        a->candidates[i] = i + 2;
    a->clusters = best_count(a);
    return CORREGEN_OK;
}

static corregen_status cut_graph(const corregen_model *model, const cg_device *device,
                                 const cg_fitting *fitting, cg_clustering *result)
{
    const cg_kmeans_task task =
        kmeans_of(model, &fitting->diffusion.embedding, model->assignment.clusters);
    return cg_best_cut(device, &fitting->diffusion, &task, fitting->arena, result);
}

/* The graph is made anew: on a given graph, even noise is cut the same way each time. */
static corregen_status repeat_graph(const void *context, const cg_device *device,
                                    const cg_points *fused, cg_arena *scratch, int32_t *cluster)
{
    const corregen_model *model = context;
    const cg_device embedding = cg_device_in_part(device, 0, 2);
    const cg_device assigning = cg_device_in_part(device, 1, 2);
    const cg_diffusion_task diffusing = cg_diffusion_of(model, fused, model->assignment.clusters);
    cg_diffusion diffusion;
    CG_TRY(cg_diffuse(&embedding, &diffusing, scratch, &diffusion));
    const cg_kmeans_task task = repeated_kmeans_of(model, &diffusion.embedding);
    return cg_best_cut(&assigning, &diffusion, &task, scratch,
                       &(cg_clustering){.cluster = cluster});
}

/* ---- Both ---- */

/* A little above what cuts of noise reach, which is more for fewer clusters. Where the rows fall
 * into islands, the data has a clear count of its own, and any other must do better than that. */
static double least_stability(const cg_linking *linking, const int32_t *cluster, int64_t clusters,
                              int32_t *room)
{
    if (linking->nearest && cg_count_islands(linking, cluster, clusters, room) > 1)
        return STABLE_AMONG_ISLANDS;
    return 0.48 + 0.7 / (double)clusters;
}

static bool is_unsupported(const cg_centers *a, double least)
{
    int64_t unstable = 0;
    for (int64_t c = 0; c < a->clusters; c++)
        unstable += a->stability[c] < least;
    return (double)unstable > UNSTABLE_SHARE * (double)a->clusters;
}

static corregen_status fit(const cutting *how, corregen_model *model, cg_fitting *fitting,
                           cg_arena *scratch)
{
    cg_centers *a = &model->assignment;
    a->centers = CG_NEW_TABLE(&model->arena, float, a->clusters, model->embedding.columns);
    a->stability = CG_NEW(&model->arena, double, a->clusters);
    CG_TRY(cg_arena_status(&model->arena));
    fitting->reference.cluster = CG_NEW(scratch, int32_t, model->references);
    cg_clustering result = {.cluster = fitting->reference.cluster, .centers = a->centers};
    int32_t *room = CG_NEW(scratch, int32_t, a->clusters);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(how->cut(model, &fitting->device, fitting, &result));
    a->clusters_found = result.report.clusters_found;
    const cg_points points = embedding_of(model, fitting);
    const cg_kmeans_task given = kmeans_of(model, &points, a->clusters);
    const cg_device growing = cg_device_in_stage(&fitting->device, "tree");
    CG_TRY(cg_grow_tree(&growing, &given, result.cluster, &model->arena, &a->tree));

    const cg_device repeating = cg_device_in_stage(&fitting->device, "stability");
    const cg_stability_task task = {
        .points = {fitting->reference.fused, model->references, model->fusion.columns},
        .cluster = result.cluster,
        .clusters = a->clusters,
        .seed = (uint64_t)cg_model_values(model)->seed,
        .repeat = how->repeat,
        .context = model};
    CG_TRY(cg_measure_stability(&repeating, &task, scratch, a->stability));
    a->unsupported = is_unsupported(
        a, least_stability(&fitting->diffusion.linking, result.cluster, a->clusters, room));
    return CORREGEN_OK;
}

corregen_status cg_fit_kmeans(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    cg_centers *a = &model->assignment;
    a->clusters = cg_model_values(model)->clusters;
    if (a->clusters == 0) {
        const cg_device counting = cg_device_in_stage(&fitting->device, "count clusters");
        CG_TRY(score_kmeans_counts(model, &counting, fitting, scratch));
        a->clusters = best_count(a);
    }
    return fit(&(cutting){cut_by_kmeans, repeat_kmeans}, model, fitting, scratch);
}

corregen_status cg_fit_best_cut(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    CG_TRY(fit(&(cutting){cut_graph, repeat_graph}, model, fitting, scratch));
    fitting->device = cg_device_in_stage(&fitting->device, "prototypes");
    return cg_keep_prototypes(model, fitting, scratch);
}

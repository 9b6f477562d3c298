#include "cluster/kmeans.h"
#include "cluster/silhouette.h"
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "model/model.h"

#include <math.h>

enum {
    LARGEST_CANDIDATE = 100,
    LEAST_ROWS_OF_A_CANDIDATE = 8 /* in each cluster, on average */
};

static corregen_status run_kmeans(const corregen_model *model, const cg_fitting *fitting,
                                  const cg_device *device, int64_t clusters, cg_clustering *result)
{
    const cg_settings *settings = cg_model_values(model);
    const cg_kmeans_task task = {
        .points = {fitting->reference.embedding, model->references, model->embedding.columns},
        .clusters = clusters,
        .spherical = true,
        .starts = settings->kmeans_starts,
        .max_rounds = settings->kmeans_rounds,
        .seed = (uint64_t)settings->seed};
    return cg_kmeans(device, &task, fitting->arena, result);
}

static corregen_status choose_count(corregen_model *model, const cg_fitting *fitting,
                                    cg_arena *scratch)
{
    cg_assignment *assignment = &model->assignment;
    const cg_points points = {fitting->reference.embedding, model->references,
                              model->embedding.columns};
    const int64_t largest =
        cg_max(2, cg_min(LARGEST_CANDIDATE, points.rows / LEAST_ROWS_OF_A_CANDIDATE));
    cg_clustering result = {.cluster = CG_NEW(scratch, int32_t, points.rows)};
    CG_TRY(cg_arena_status(scratch));
    const cg_device counting = cg_device_in_stage(&fitting->device, "count clusters");
    double best = -INFINITY;
    for (int64_t k = 2; k <= largest; k += k < 20 ? 1 : k / 5) {
        double score = 0;
        const cg_device part = cg_device_in_part(&counting, k - 1, largest);
        CG_TRY(run_kmeans(model, fitting, &part, k, &result));
        CG_TRY(cg_silhouette(&fitting->device, &points, result.cluster, k, scratch, &score));
        assignment->candidates[assignment->candidate_count] = (int32_t)k;
        assignment->candidate_scores[assignment->candidate_count++] = score;
        if (k == 2 || score > best) {
            best = score;
            assignment->clusters = k;
        }
    }
    return CORREGEN_OK;
}

static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    cg_assignment *assignment = &model->assignment;
    assignment->clusters = cg_model_values(model)->clusters;
    if (assignment->clusters == 0)
        CG_TRY(choose_count(model, fitting, scratch));
    assignment->centers =
        CG_NEW_TABLE(&model->arena, float, assignment->clusters, model->embedding.columns);
    assignment->stability = CG_NEW(&model->arena, double, assignment->clusters);
    CG_TRY(cg_arena_status(&model->arena));
    for (int64_t c = 0; c < assignment->clusters; c++)
        assignment->stability[c] = NAN;
    cg_clustering result = {.centers = assignment->centers};
    CG_TRY(run_kmeans(model, fitting, &fitting->device, assignment->clusters, &result));
    assignment->clusters_found = result.report.clusters_found;
    return CORREGEN_OK;
}

/* Between unit vectors, the squared distance is twice the cosine distance. */
static int32_t nearest_center(const cg_kernels *kernels, const corregen_model *model,
                              const float *embedding, float *confidence)
{
    const int64_t columns = model->embedding.columns;
    int32_t nearest = 0;
    float least = INFINITY;
    float next = INFINITY;
    for (int32_t c = 0; c < model->assignment.clusters; c++) {
        const float distance =
            kernels->squared_distance(embedding, model->assignment.centers + c * columns, columns);
        next = fminf(next, fmaxf(least, distance));
        if (distance < least) {
            least = distance;
            nearest = c;
        }
    }
    *confidence = least < next ? 1 - least / next : 0;
    return nearest;
}

static corregen_status apply(const corregen_model *model, cg_pass *pass, void *workspace)
{
    (void)workspace;
    const corregen_results *results = pass->results;
    const cg_flow *block = &pass->block;
    const int64_t first = block->numbers[0];
    const int64_t columns = model->embedding.columns;
    for (int64_t i = 0; i < block->rows; i++) {
        float confidence = NAN;
        const int32_t cluster = block->presence[i]
                                    ? nearest_center(pass->device.kernels, model,
                                                     block->embedding + i * columns, &confidence)
                                    : -1;
        if (results->cluster)
            results->cluster[first + i] = cluster;
        if (results->confidence)
            results->confidence[first + i] = confidence;
    }
    if (results->embedding)
        cg_copy(results->embedding + first * columns, block->embedding, block->rows * columns);
    if (!results->take_embedding)
        return CORREGEN_OK;
    return cg_callback_result(
        results->take_embedding(results->user, first, block->rows, columns, block->embedding),
        "take_embedding");
}

void cg_center_fields(cg_archive *archive, corregen_model *model)
{
    cg_assignment *a = &model->assignment;
    cg_archive_integer(archive, &a->clusters, 1, CORREGEN_MAX_CLUSTERS);
    cg_archive_integer(archive, &a->clusters_found, 1, a->clusters);
    CG_ARCHIVE_TABLE(archive, a->centers, a->clusters, model->embedding.columns);
    cg_archive_integer(archive, &a->candidate_count, 0, CG_MAX_CANDIDATES);
    cg_archive_bytes(archive, a->candidates, (size_t)a->candidate_count * sizeof *a->candidates);
    cg_archive_bytes(archive, a->candidate_scores,
                     (size_t)a->candidate_count * sizeof *a->candidate_scores);
}

static void fields(cg_archive *archive, cg_model_file *file)
{
    cg_assignment *assignment = &file->model->assignment;
    cg_center_fields(archive, file->model);
    CG_ARCHIVE_TABLE(archive, assignment->stability, 1, assignment->clusters);
    cg_archive_integer(archive, &assignment->unsupported, 0, 1);
}

const cg_stage cg_assign_kmeans = {.name = "assign", .fit = fit, .apply = apply, .fields = fields};

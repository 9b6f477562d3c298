#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "model/model.h"

#include <math.h>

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
    cg_centers *a = &model->assignment;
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
    cg_centers *assignment = &file->model->assignment;
    cg_center_fields(archive, file->model);
    CG_ARCHIVE_TABLE(archive, assignment->stability, 1, assignment->clusters);
    cg_archive_integer(archive, &assignment->unsupported, 0, 1);
}

const cg_stage cg_assign_kmeans = {
    .name = "assign", .fit = cg_fit_kmeans, .apply = apply, .fields = fields};
const cg_stage cg_assign_best_cut = {
    .name = "assign", .fit = cg_fit_best_cut, .apply = apply, .fields = fields};

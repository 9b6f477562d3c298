#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "model/model.h"

#include <math.h>

/* Between unit vectors, the squared distance is twice the cosine distance. Centres that the cut has
 * merged are no rivals. */
static int32_t nearest_center(const cg_kernels *kernels, const corregen_model *model,
                              const float *embedding, float *confidence)
{
    const cg_centers *a = &model->assignment;
    const int64_t columns = model->embedding.columns;
    int32_t nearest = 0;
    int32_t its_group = -1;
    float least = INFINITY;
    float next = INFINITY;
    for (int32_t c = 0; c < a->clusters; c++) {
        const float distance =
            kernels->squared_distance(embedding, a->centers + c * columns, columns);
        const int32_t group =
            a->cut.clusters ? cg_ancestor(&a->tree, a->tree.node_of_cluster[c], a->cut.clusters)
                            : c;
        if (group != its_group)
            next = fminf(next, fmaxf(least, distance));
        if (distance < least) {
            least = distance;
            nearest = c;
            its_group = group;
        }
    }
    *confidence = cg_confidence(least, next);
    return nearest;
}

static void assign_row(const cg_kernels *kernels, const corregen_model *model, const float *point,
                       const corregen_results *results, int64_t row)
{
    const cg_tree *tree = &model->assignment.tree;
    const int64_t cut = model->assignment.cut.clusters;
    float confidence = NAN;
    int32_t cluster = point ? nearest_center(kernels, model, point, &confidence) : -1;
    for (int level = 0; results->levels && level < CORREGEN_MAX_LEVELS; level++)
        results->levels[row * CORREGEN_MAX_LEVELS + level] =
            cluster < 0 || level >= tree->level_count
                ? -1
                : cg_find_node(kernels, tree, tree->levels[level], cluster, point, &(float){0});
    if (cut && cluster >= 0)
        cluster = cg_find_node(kernels, tree, cut, cluster, point, &confidence);
    if (results->cluster)
        results->cluster[row] = cluster;
    if (results->confidence)
        results->confidence[row] = confidence;
}

corregen_status corregen_model_assign(const corregen_model *model, const float *embedding,
                                      int64_t rows, const corregen_results *results)
{
    CG_REQUIRE(model);
    CG_REQUIRE(embedding);
    CG_TRY(cg_check_count(rows, 1, CORREGEN_MAX_ROWS, "rows"));
    corregen_results wanted;
    CG_TRY(CG_IMPORT(&wanted, results));
    cg_device device;
    CG_TRY(cg_device_init(&device, cg_model_values(model)));
    const int64_t columns = model->embedding.columns;
    for (int64_t row = 0; row < rows; row++) {
        const float *point = embedding + row * columns;
        const bool present = device.kernels->dot(point, point, columns) > 0;
        assign_row(device.kernels, model, present ? point : NULL, &wanted, row);
    }
    return CORREGEN_OK;
}

/* The rows of the fit itself are all familiar. */
static void judge_row(const corregen_model *model, const cg_pass *pass, int64_t i)
{
    const corregen_results *results = pass->results;
    const int64_t row = pass->block.numbers[i];
    const bool unfamiliar =
        !pass->fitting &&
        (results->unfamiliar || results->confidence || results->label_probability) &&
        cg_is_unfamiliar(model, pass, i);
    if (results->unfamiliar)
        results->unfamiliar[row] = unfamiliar;
    if (results->confidence && unfamiliar)
        results->confidence[row] = 0;
    if (!results->label && !results->label_probability)
        return;
    float probability = NAN;
    const int32_t label = cg_label_row(pass->device.kernels, model, &pass->block, i, &probability);
    if (results->label)
        results->label[row] = label;
    if (results->label_probability)
        results->label_probability[row] = unfamiliar && probability > 0.5F ? 0.5F : probability;
}

static corregen_status apply(const corregen_model *model, cg_pass *pass, void *workspace)
{
    (void)workspace;
    const corregen_results *results = pass->results;
    const cg_flow *block = &pass->block;
    const int64_t first = block->numbers[0];
    const int64_t columns = model->embedding.columns;
    for (int64_t i = 0; i < block->rows; i++) {
        assign_row(pass->device.kernels, model,
                   block->presence[i] ? block->embedding + i * columns : NULL, results,
                   block->numbers[i]);
        judge_row(model, pass, i);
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

/* Giving a model's clusters the numbers that an earlier model gave them. */
#include "cluster/matching.h"
#include "core/error.h"
#include "core/numbers.h"
#include "model/model.h"

#include <inttypes.h>

static corregen_status count_overlaps(const int32_t *earlier, const int32_t *cluster, int64_t rows,
                                      int64_t clusters, int32_t *overlaps)
{
    for (int64_t i = 0; i < rows; i++) {
        if (cluster[i] < -1 || cluster[i] >= clusters)
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                           "row %" PRId64 " has cluster %d, but the model has %" PRId64, i,
                           cluster[i], clusters);
        if (cluster[i] >= 0 && earlier[i] >= 0 && earlier[i] < clusters)
            overlaps[cluster[i] * clusters + earlier[i]]++;
    }
    return CORREGEN_OK;
}

static corregen_status renumber(corregen_model *model, const int32_t *earlier, int32_t *cluster,
                                int64_t rows, cg_arena *scratch)
{
    cg_centers *assignment = &model->assignment;
    const int64_t clusters = assignment->clusters;
    const int64_t columns = model->embedding.columns;
    int32_t *overlaps = CG_NEW_TABLE(scratch, int32_t, clusters, clusters);
    int32_t *numbers = CG_NEW(scratch, int32_t, clusters);
    float *centers = CG_NEW_TABLE(scratch, float, clusters, columns);
    double *stability = CG_NEW(scratch, double, clusters);
    int32_t *nodes = CG_NEW(scratch, int32_t, clusters);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(count_overlaps(earlier, cluster, rows, clusters, overlaps));
    CG_TRY(cg_best_matching(overlaps, clusters, scratch, numbers));

    cg_copy(centers, assignment->centers, clusters * columns);
    memcpy(stability, assignment->stability, (size_t)clusters * sizeof *stability);
    for (int64_t c = 0; c < clusters; c++) {
        cg_copy(assignment->centers + numbers[c] * columns, centers + c * columns, columns);
        assignment->stability[numbers[c]] = stability[c];
    }
    if (assignment->tree.nodes > 0) {
        memcpy(nodes, assignment->tree.node_of_cluster, (size_t)clusters * sizeof *nodes);
        for (int64_t c = 0; c < clusters; c++)
            assignment->tree.node_of_cluster[numbers[c]] = nodes[c];
    }
    for (int64_t i = 0; i < rows; i++)
        if (cluster[i] >= 0)
            cluster[i] = numbers[cluster[i]];
    return CORREGEN_OK;
}

corregen_status corregen_model_renumber(corregen_model *model, const int32_t *earlier,
                                        int32_t *cluster, int64_t rows)
{
    CG_REQUIRE(model);
    CG_REQUIRE(earlier);
    CG_REQUIRE(cluster);
    CG_TRY(cg_check_count(rows, 1, CORREGEN_MAX_ROWS, "rows"));
    if (model->assignment.cut.clusters > 0)
        return CG_FAIL(CORREGEN_ERROR_STATE,
                       "only the fit's own clusters can be renumbered, not a cut");
    cg_arena scratch = cg_arena_like(&model->arena);
    return cg_arena_release(&scratch, renumber(model, earlier, cluster, rows, &scratch));
}

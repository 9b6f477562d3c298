/* A model's tree: its part of the file, and cutting it at another count. */
#include "core/error.h"
#include "core/numbers.h"
#include "model/model.h"

#include <inttypes.h>
#include <math.h>

/* The room is for the finest cut, so it is taken once. */
static corregen_status cut_at(corregen_model *model, int64_t count)
{
    const cg_tree *tree = &model->assignment.tree;
    cg_cut *cut = &model->assignment.cut;
    if (count == model->assignment.clusters) {
        cut->clusters = 0;
        return CORREGEN_OK;
    }
    cg_device device;
    CG_TRY(cg_device_init(&device, cg_model_values(model)));
    if (!cut->stability) {
        cut->centers = CG_NEW_TABLE(&model->arena, float, tree->nodes, tree->columns);
        cut->stability = CG_NEW(&model->arena, double, tree->nodes);
    }
    CG_TRY(cg_arena_status(&model->arena));
    cut->clusters = count;
    cg_centers_of_cut(device.kernels, tree, count, cut->centers);
    for (int64_t c = 0; c < count; c++)
        cut->stability[c] = NAN;
    return CORREGEN_OK;
}

corregen_status corregen_model_cut(corregen_model *model, int32_t clusters)
{
    CG_REQUIRE(model);
    const cg_centers *a = &model->assignment;
    if (clusters != a->clusters && a->tree.nodes == 0)
        return CG_FAIL(CORREGEN_ERROR_STATE,
                       "the model has no tree, as it was fitted before version 1.1; recluster it");
    if (clusters != a->clusters && (clusters < 1 || clusters > a->tree.nodes))
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                       "the model's tree has 1 to %" PRId64 " clusters, not %d", a->tree.nodes,
                       clusters);
    return cut_at(model, clusters);
}

static bool is_sound(const cg_tree *t)
{
    bool sound = true;
    for (int64_t c = 0; c < t->given; c++)
        sound &= t->node_of_cluster[c] >= 0 && t->node_of_cluster[c] < t->given;
    for (int64_t node = 1; node < t->nodes; node++)
        sound &= t->parents[node] >= 0 && t->parents[node] < node;
    for (int64_t i = 0; i < t->level_count; i++)
        sound &= t->levels[i] >= 1 && t->levels[i] <= t->nodes;
    return sound;
}

void cg_tree_fields(cg_archive *archive, void *file)
{
    corregen_model *model = ((cg_model_file *)file)->model;
    cg_centers *a = &model->assignment;
    cg_tree *t = &a->tree;
    cg_archive_integer(archive, &t->nodes, 0, CORREGEN_MAX_CLUSTERS);
    if (t->nodes == 0)
        return;
    if (archive->loading)
        *t = (cg_tree){a->clusters, t->nodes, .columns = model->embedding.columns};
    if (t->nodes < t->given)
        cg_archive_refuse(archive, "the tree has fewer nodes than the model has clusters");
    CG_ARCHIVE_TABLE(archive, t->node_of_cluster, 1, t->given);
    CG_ARCHIVE_TABLE(archive, t->parents, 1, t->nodes);
    CG_ARCHIVE_TABLE(archive, t->halves, 2 * cg_max(0, t->nodes - t->given), t->columns);
    CG_ARCHIVE_TABLE(archive, t->sums, t->nodes, t->columns);
    cg_archive_integer(archive, &t->level_count, 0, CORREGEN_MAX_LEVELS);
    cg_archive_bytes(archive, t->levels, (size_t)t->level_count * sizeof *t->levels);
    int64_t count = a->cut.clusters;
    cg_archive_integer(archive, &count, 0, t->nodes);
    if (archive->loading && cg_archive_ok(archive) && !is_sound(t))
        cg_archive_refuse(archive, "the tree has a node that does not exist");
    if (archive->loading && cg_archive_ok(archive) && count > 0)
        cg_archive_note(archive, cut_at(model, count));
}

/* Format version 1 kept the last three stages in two sections, and some of their numbers in the
 * code. This loads them into today's stages. */
#include "model/model.h"

#include <math.h>

#define LATER_VIEW_WEIGHT 0.81 /* as a share of view 0's */

static bool has_graph(const corregen_model *model)
{
    return cg_model_values(model)->clustering == CG_CLUSTERING_GRAPH;
}

static void load_trusted_fusion(cg_archive *archive, corregen_model *model)
{
    cg_fusion *fusion = &model->fusion;
    cg_fusion_lay_out(model, true);
    fusion->trust = model->audit.trust;
    fusion->input_share = cg_model_values(model)->input_share;
    fusion->full_trust = 1;
    fusion->prior_votes = 0.1;
    fusion->voters = 15;
    for (int view = 0; view < model->views; view++) {
        fusion->view_weights[view] =
            (view == 0 ? 1 : LATER_VIEW_WEIGHT) / (1 + LATER_VIEW_WEIGHT * (model->views - 1));
        fusion->least_share[view] = model->audit.links[view].benefit_of_doubt;
        CG_ARCHIVE_TABLE(archive, fusion->parts[view], model->references, fusion->widths[view]);
    }
}

/* The fused rows, with no correction for hubs in the last column. */
static void load_keys(cg_archive *archive, corregen_model *model)
{
    const int64_t columns = model->fusion.columns;
    if (!cg_archive_ok(archive))
        return;
    float *keys = model->embedding.keys =
        CG_NEW_TABLE(archive->arena, float, model->references, columns + 1);
    archive->status = cg_arena_status(archive->arena);
    for (int64_t i = 0; i < model->references && cg_archive_ok(archive); i++)
        cg_archive_bytes(archive, keys + i * (columns + 1), (size_t)columns * sizeof *keys);
}

void cg_version_1_references(cg_archive *archive, void *file)
{
    corregen_model *model = ((cg_model_file *)file)->model;
    if (has_graph(model)) {
        load_trusted_fusion(archive, model);
        load_keys(archive, model);
    } else {
        cg_fuse_predicted.fields(archive, file);
    }
}

void cg_version_1_clusters(cg_archive *archive, void *file)
{
    corregen_model *model = ((cg_model_file *)file)->model;
    cg_embedding *embedding = &model->embedding;
    cg_assignment *assignment = &model->assignment;
    const int64_t fused = model->fusion.columns;
    cg_archive_integer(archive, &embedding->columns, has_graph(model) ? 1 : fused, fused);
    cg_center_fields(archive, model);
    if (has_graph(model)) {
        cg_archive_integer(archive, &embedding->neighbors, 1, CG_MAX_NEIGHBORS);
        CG_ARCHIVE_TABLE(archive, embedding->positions, model->references, embedding->columns);
    }
    if (!cg_archive_ok(archive))
        return;
    assignment->stability = CG_NEW(archive->arena, double, assignment->clusters);
    archive->status = cg_arena_status(archive->arena);
    for (int64_t c = 0; assignment->stability && c < assignment->clusters; c++)
        assignment->stability[c] = NAN;
}

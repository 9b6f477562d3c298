/* Format version 1 kept the last three stages in two sections, and some of their numbers in the
 * code. This loads them into today's stages. */
#include "core/numbers.h"
#include "model/model.h"

#include <math.h>

#define LATER_VIEW_WEIGHT 0.81 /* as a share of view 0's */

static bool has_graph(const corregen_model *model)
{
    return cg_model_values(model)->clustering == CG_CLUSTERING_GRAPH;
}

static void load_trusted_fusion(cg_archive *archive, const cg_model_file *file)
{
    corregen_model *model = file->model;
    cg_fusion *fusion = &model->fusion;
    cg_fusion_lay_out(model, true);
    fusion->trust = file->old_audit.trust;
    fusion->input_share = cg_model_values(model)->input_share;
    fusion->full_trust = 1;
    fusion->prior_votes = 0.1;
    fusion->voters = 15;
    for (int view = 0; view < model->views; view++) {
        fusion->view_weights[view] =
            (view == 0 ? 1 : LATER_VIEW_WEIGHT) / (1 + LATER_VIEW_WEIGHT * (model->views - 1));
        fusion->least_share[view] = file->old_audit.least_shares[view];
        CG_ARCHIVE_TABLE(archive, fusion->parts[view], model->references, fusion->widths[view]);
    }
}

void cg_load_joined_index(cg_archive *archive, corregen_model *model, bool with_biases)
{
    const int64_t rows = model->references;
    const int64_t columns = model->fusion.columns;
    const int64_t stride = columns + with_biases;
    float *points = cg_archive_array(archive, NULL, rows, stride, sizeof *points);
    float *biases = CG_NEW(archive->arena, float, points ? rows : 0);
    cg_archive_note(archive, cg_arena_status(archive->arena));
    for (int64_t i = 0; points && cg_archive_ok(archive) && i < rows; i++) {
        biases[i] = with_biases ? points[i * stride + columns] : 0;
        cg_copy(points + i * columns, points + i * stride, columns);
    }
    model->embedding.index = (cg_index){{points, rows, columns}, .biases = biases};
}

void cg_version_1_references(cg_archive *archive, void *file)
{
    corregen_model *model = ((cg_model_file *)file)->model;
    if (has_graph(model)) {
        load_trusted_fusion(archive, file);
        cg_load_joined_index(archive, model, false);
    } else {
        cg_fuse_predicted.fields(archive, file);
    }
}

void cg_version_1_clusters(cg_archive *archive, void *file)
{
    corregen_model *model = ((cg_model_file *)file)->model;
    cg_embedding *embedding = &model->embedding;
    cg_centers *assignment = &model->assignment;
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

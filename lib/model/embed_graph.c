/* Embedding the fused rows by their neighbour graph (cluster/diffusion.h). */
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"
#include "model/model.h"

typedef struct workspace {
    float *queries;
    int32_t *neighbors;
    float *embedding;
} workspace;

cg_diffusion_task cg_diffusion_of(const corregen_model *model, const cg_points *fused,
                                  int64_t clusters)
{
    const cg_settings *settings = cg_model_values(model);
    return (cg_diffusion_task){
        .parted = {*fused, model->views, model->fusion.widths, model->fusion.view_weights},
        .clusters = clusters,
        .most_neighbors = settings->neighbors,
        .rounds = settings->smoothing_rounds,
        .seed = (uint64_t)settings->seed};
}

static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    (void)scratch;
    cg_embedding *embedding = &model->embedding;
    const cg_diffusion *diffusion = &fitting->diffusion;
    const cg_points fused = {fitting->reference.fused, model->references, model->fusion.columns};
    const cg_diffusion_task task = cg_diffusion_of(model, &fused, cg_model_values(model)->clusters);
    CG_TRY(cg_diffuse(&fitting->device, &task, fitting->arena, &fitting->diffusion));
    fitting->reference.embedding = diffusion->embedding.values;

    embedding->columns = diffusion->embedding.columns;
    embedding->neighbors = diffusion->linking.neighbors;
    embedding->keys = CG_NEW_TABLE(&model->arena, float, fused.rows, fused.columns + 1);
    embedding->positions = CG_NEW_TABLE(&model->arena, float, fused.rows, embedding->columns);
    CG_TRY(cg_arena_status(&model->arena));
    cg_copy(embedding->keys, diffusion->linking.keys, fused.rows * (fused.columns + 1));
    cg_copy(embedding->positions, diffusion->positions.values, fused.rows * embedding->columns);
    return CORREGEN_OK;
}

static corregen_status open_pass(const corregen_model *model, cg_pass *pass, void **made)
{
    workspace *w = *made = CG_NEW(pass->arena, workspace, 1);
    CG_TRY(cg_arena_status(pass->arena));
    w->queries = CG_NEW_TABLE(pass->arena, float, pass->capacity, model->fusion.columns + 1);
    w->neighbors = CG_NEW_TABLE(pass->arena, int32_t, pass->capacity, model->embedding.neighbors);
    w->embedding = CG_NEW_TABLE(pass->arena, float, pass->capacity, model->embedding.columns);
    pass->block.embedding = w->embedding;
    return cg_arena_status(pass->arena);
}

static corregen_status apply(const corregen_model *model, cg_pass *pass, void *opened)
{
    const workspace *w = opened;
    const cg_embedding *embedding = &model->embedding;
    const cg_flow *block = &pass->block;
    const cg_points positions = {embedding->positions, model->references, embedding->columns};
    const cg_search search = {{embedding->keys, model->references, model->fusion.columns + 1},
                              .wanted = embedding->neighbors,
                              .scores = pass->scores};
    cg_write_queries(&(cg_points){block->fused, block->rows, model->fusion.columns}, w->queries);
    cg_find_neighbors(&pass->device, &search, w->queries, block->rows, w->neighbors);
    for (int64_t i = 0; i < block->rows; i++)
        cg_average_rows(pass->device.kernels, &positions, w->neighbors + i * search.wanted,
                        block->presence[i] ? search.wanted : 0,
                        w->embedding + i * positions.columns);
    cg_unit_rows(pass->device.kernels, w->embedding, block->rows, positions.columns, w->embedding,
                 NULL);
    return CORREGEN_OK;
}

static void fields(cg_archive *archive, cg_model_file *file)
{
    const corregen_model *model = file->model;
    cg_embedding *embedding = &file->model->embedding;
    cg_archive_integer(archive, &embedding->columns, 1, model->fusion.columns + 1);
    cg_archive_integer(archive, &embedding->neighbors, 1, CG_MAX_NEIGHBORS);
    CG_ARCHIVE_TABLE(archive, embedding->keys, model->references, model->fusion.columns + 1);
    CG_ARCHIVE_TABLE(archive, embedding->positions, model->references, embedding->columns);
}

const cg_stage cg_embed_by_graph = {
    .name = "embed", .fit = fit, .open = open_pass, .apply = apply, .fields = fields};

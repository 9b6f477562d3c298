/* Embedding the fused rows by their neighbour graph (cluster/diffusion.h). */
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"
#include "model/model.h"

typedef struct workspace {
    cg_searcher searcher;
    int32_t *neighbors;
    float *embedding;
} workspace;

cg_diffusion_task cg_diffusion_of(const corregen_model *model, const cg_points *fused,
                                  int64_t clusters)
{
    const cg_settings *settings = cg_model_values(model);
    return (cg_diffusion_task){.parted = {*fused, model->views, model->fusion.widths,
                                          .weights = model->fusion.view_weights},
                               .clusters = clusters,
                               .most_neighbors = settings->neighbors,
                               .rounds = settings->smoothing_rounds,
                               .seed = (uint64_t)settings->seed};
}

/* The graph and the axes depend on the count. So a first embedding, for a guess, only chooses it.
 */
static corregen_status count_clusters(corregen_model *model, const cg_device *device,
                                      const cg_diffusion_task *task, cg_arena *scratch)
{
    const cg_device embedding = cg_device_in_part(device, 0, 3);
    const cg_device counting = cg_device_in_part(device, 1, 3);
    cg_diffusion guessed;
    CG_TRY(cg_diffuse(&embedding, task, scratch, &guessed));
    return cg_count_graph_clusters(model, &counting, &guessed, scratch);
}

static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    cg_embedding *embedding = &model->embedding;
    const cg_diffusion *diffusion = &fitting->diffusion;
    const cg_points fused = {fitting->reference.fused, model->references, model->fusion.columns};
    cg_diffusion_task task = cg_diffusion_of(model, &fused, cg_model_values(model)->clusters);
    task.parted.measured = model->presence;
    model->assignment.clusters = task.clusters;
    const cg_device device =
        task.clusters > 0 ? fitting->device : cg_device_in_part(&fitting->device, 2, 3);
    if (task.clusters == 0)
        CG_TRY(cg_arena_release(scratch, count_clusters(model, &fitting->device, &task, scratch)));
    task.clusters = model->assignment.clusters;
    CG_TRY(cg_diffuse(&device, &task, fitting->arena, &fitting->diffusion));
    fitting->reference.embedding = diffusion->embedding.values;

    embedding->columns = diffusion->embedding.columns;
    embedding->neighbors = diffusion->linking.neighbors;
    float *points = CG_NEW_TABLE(&model->arena, float, fused.rows, fused.columns);
    float *biases = CG_NEW(&model->arena, float, fused.rows);
    embedding->index = (cg_index){{points, fused.rows, fused.columns}, .biases = biases};
    embedding->positions = CG_NEW_TABLE(&model->arena, float, fused.rows, embedding->columns);
    CG_TRY(cg_arena_status(&model->arena));
    cg_copy(points, fused.values, fused.rows * fused.columns);
    cg_copy(biases, diffusion->linking.index.biases, fused.rows);
    cg_copy(embedding->positions, diffusion->positions.values, fused.rows * embedding->columns);
    return CORREGEN_OK;
}

static corregen_status open_pass(const corregen_model *model, cg_pass *pass, void **made)
{
    workspace *w = *made = CG_NEW(pass->arena, workspace, 1);
    CG_TRY(cg_arena_status(pass->arena));
    w->searcher = cg_searcher_allocate(&pass->device, pass->capacity, model->references,
                                       model->embedding.neighbors, pass->arena);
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
    const int64_t wanted = embedding->neighbors;
    cg_search(&w->searcher, &embedding->index,
              &(cg_points){block->fused, block->rows, model->fusion.columns},
              (cg_neighbors){wanted, w->neighbors, NULL});
    for (int64_t i = 0; i < block->rows; i++)
        cg_average_rows(pass->device.kernels, &positions, w->neighbors + i * wanted,
                        block->presence[i] ? wanted : 0, w->embedding + i * positions.columns);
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
    if (archive->loading)
        embedding->index.points = (cg_points){NULL, model->references, model->fusion.columns};
    if (archive->version == 1)
        cg_load_joined_index(archive, file->model, true);
    else
        cg_index_fields(archive, &embedding->index);
    CG_ARCHIVE_TABLE(archive, embedding->positions, model->references, embedding->columns);
}

const cg_stage cg_embed_by_graph = {
    .name = "embed", .fit = fit, .open = open_pass, .apply = apply, .fields = fields};

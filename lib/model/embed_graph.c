/* Embedding the fused rows by their neighbour graph. */
#include "cluster/graph.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/blas.h"
#include "kernels/rows.h"
#include "model/model.h"

#include <math.h>

enum {
    LEAST_NEIGHBORS = 4,
    CLUSTER_TO_NEIGHBORHOOD = 4, /* a neighbourhood must lie well inside one cluster */
    SPARE_AXES = 16,
    NEIGHBORS_TO_COUNT = 20,
    CLUSTERS_TO_COUNT = 24
};

#define ROUNDING        1e-8F /* a squared distance from the mean that whitening must not blow up */
#define WHITENING_FLOOR 0.01  /* of the largest variance */

typedef struct layout {
    corregen_model *model;
    const cg_device *device;
    cg_arena *scratch;
    cg_points joined;

    /* With clustering=graph. */
    cg_graph graph;
    float *smoothed; /* centred */
    float *averaged;
    float *axes;   /* one a row, the strongest first */
    double *eigen; /* a square matrix, its eigenvalues and LAPACK's work */
} layout;

static corregen_status link_neighbors(layout *l)
{
    const int64_t rows = l->joined.rows;
    const int64_t columns = l->joined.columns;
    cg_search search = {.candidates = l->joined,
                        .wanted =
                            cg_max(cg_model_values(l->model)->neighbors, NEIGHBORS_TO_COUNT) + 1};
    search.scores = CG_NEW_TABLE(l->scratch, float, CG_BLOCK_ROWS, rows);
    int32_t *lists = CG_NEW_TABLE(l->scratch, int32_t, rows, search.wanted);
    l->smoothed = CG_NEW_TABLE(l->scratch, float, rows, columns);
    l->averaged = CG_NEW_TABLE(l->scratch, float, rows, columns);
    l->axes = CG_NEW_TABLE(l->scratch, float, columns, columns);
    l->eigen = CG_NEW_TABLE(l->scratch, double, columns + 4, columns);
    CG_TRY(cg_arena_status(l->scratch));
    for (int64_t first = 0; first < rows; first += CG_BLOCK_ROWS) {
        CG_TRY(cg_progress(l->device, first, rows));
        cg_find_neighbors(l->device, &search, l->joined.values + first * columns,
                          cg_min(CG_BLOCK_ROWS, rows - first), lists + first * search.wanted);
    }
    l->graph = (cg_graph){lists, search.wanted, 0};
    return CORREGEN_OK;
}

static void average_neighborhoods(const layout *l, const cg_points *values, float *out)
{
    for (int64_t i = 0; i < values->rows; i++)
        cg_average_rows(l->device->kernels, values, l->graph.lists + i * l->graph.stride,
                        l->graph.neighbors, out + i * values->columns);
}

static void center_smoothed(const layout *l)
{
    const cg_kernels *kernels = l->device->kernels;
    const int64_t rows = l->joined.rows;
    const int64_t columns = l->joined.columns;
    float *mean = l->axes;
    cg_zero(mean, columns);
    for (int64_t i = 0; i < rows; i++)
        kernels->combine(mean, 1, mean, 1 / (float)rows, l->smoothed + i * columns, columns);
    for (float *row = l->smoothed; row < l->smoothed + rows * columns; row += columns) {
        kernels->combine(row, 1, row, -1, mean, columns);
        if (kernels->dot(row, row, columns) < ROUNDING)
            cg_zero(row, columns);
    }
}

/* Smoothing leaves a few directions dominant. Whitening half way restores the others: between plain
 * smoothing and spectral clustering, and steadier than both. */
static corregen_status find_axes(const layout *l)
{
    const int64_t size = l->joined.columns;
    double *variances = l->eigen + size * size;
    cg_product(l->device, CG_ATB, size, size, l->joined.rows, l->averaged, l->averaged, l->axes);
    for (int64_t i = 0; i < size * size; i++)
        l->eigen[i] = l->axes[i];
    CG_TRY(cg_eigenvectors(l->device, l->eigen, size, variances, variances + size));
    const double largest = variances[size - 1];
    for (int64_t axis = 0; axis < size; axis++) {
        const int64_t source = size - 1 - axis;
        const double gain =
            largest > 0 ? pow(fmax(variances[source], 0) / largest + WHITENING_FLOOR, -0.25) : 1;
        for (int64_t j = 0; j < size; j++)
            l->axes[axis * size + j] = (float)(gain * l->eigen[source * size + j]);
    }
    return CORREGEN_OK;
}

static int64_t fitting_neighbors(const layout *l, int64_t most, int64_t clusters)
{
    const int64_t size = l->joined.rows / clusters;
    /* Clusters of a few rows cannot spare even the least. */
    const int64_t fitting =
        cg_max(size / CLUSTER_TO_NEIGHBORHOOD, cg_min(LEAST_NEIGHBORS, size / 2));
    return cg_max(1, cg_min(most, fitting));
}

static corregen_status smooth(layout *l, int64_t neighbors)
{
    const cg_settings *settings = cg_model_values(l->model);
    const int64_t rows = l->joined.rows;
    const int64_t columns = l->joined.columns;
    if (neighbors == l->graph.neighbors)
        return CORREGEN_OK;
    l->graph.neighbors = neighbors;
    /* Averaging over a row's own neighbourhood, as for any new row, is the last round. */
    CG_TRY(cg_smooth(l->device, &l->graph, &l->joined,
                     neighbors > 1 ? settings->smoothing_rounds - 1 : 0, l->scratch, l->smoothed));
    center_smoothed(l);
    average_neighborhoods(l, &(cg_points){l->smoothed, rows, columns}, l->averaged);
    CG_TRY(find_axes(l));
    return CORREGEN_OK;
}

static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    const cg_settings *settings = cg_model_values(model);
    cg_embedding *embedding = &model->embedding;
    const int64_t rows = model->references;
    const int64_t fused = model->fusion.columns;
    layout l = {.model = model,
                .device = &fitting->device,
                .scratch = scratch,
                .joined = {fitting->reference.fused, rows, fused}};
    const int64_t clusters = settings->clusters;
    CG_TRY(link_neighbors(&l));
    CG_TRY(smooth(&l, fitting_neighbors(&l, clusters ? settings->neighbors : NEIGHBORS_TO_COUNT,
                                        clusters ? clusters : 2)));
    const int64_t columns = embedding->columns =
        cg_min(fused, 2 * (clusters ? clusters : CLUSTERS_TO_COUNT) + SPARE_AXES);
    embedding->neighbors = l.graph.neighbors;
    embedding->fused = CG_NEW_TABLE(&model->arena, float, rows, fused);
    embedding->positions = CG_NEW_TABLE(&model->arena, float, rows, columns);
    CG_TRY(cg_arena_status(&model->arena));
    float *out = fitting->reference.embedding = CG_NEW_TABLE(fitting->arena, float, rows, columns);
    CG_TRY(cg_arena_status(fitting->arena));
    cg_copy(embedding->fused, l.joined.values, rows * fused);
    cg_product(l.device, CG_ABT, rows, columns, fused, l.smoothed, l.axes, embedding->positions);
    average_neighborhoods(&l, &(cg_points){embedding->positions, rows, columns}, out);
    cg_unit_rows(l.device->kernels, out, rows, columns, out, NULL);
    return CORREGEN_OK;
}

static corregen_status open_pass(const corregen_model *model, cg_pass *pass, void **neighbors)
{
    pass->block.embedding =
        CG_NEW_TABLE(pass->arena, float, pass->capacity, model->embedding.columns);
    *neighbors = CG_NEW_TABLE(pass->arena, int32_t, pass->capacity, model->embedding.neighbors);
    return cg_arena_status(pass->arena);
}

static corregen_status apply(const corregen_model *model, cg_pass *pass, void *workspace)
{
    const cg_embedding *embedding = &model->embedding;
    const cg_flow *block = &pass->block;
    const cg_points positions = {embedding->positions, model->references, embedding->columns};
    const cg_search search = {{embedding->fused, model->references, model->fusion.columns},
                              .wanted = embedding->neighbors,
                              .scores = pass->scores};
    int32_t *neighbors = workspace;
    cg_find_neighbors(&pass->device, &search, block->fused, block->rows, neighbors);
    for (int64_t i = 0; i < block->rows; i++)
        cg_average_rows(pass->device.kernels, &positions, neighbors + i * search.wanted,
                        block->presence[i] ? search.wanted : 0,
                        block->embedding + i * positions.columns);
    cg_unit_rows(pass->device.kernels, block->embedding, block->rows, positions.columns,
                 block->embedding, NULL);
    return CORREGEN_OK;
}

static void fields(cg_archive *archive, cg_model_file *file)
{
    const corregen_model *model = file->model;
    cg_embedding *embedding = &file->model->embedding;
    cg_archive_integer(archive, &embedding->columns, 1, model->fusion.columns);
    cg_archive_integer(archive, &embedding->neighbors, 1, CG_MAX_NEIGHBORS);
    CG_ARCHIVE_TABLE(archive, embedding->fused, model->references, model->fusion.columns);
    CG_ARCHIVE_TABLE(archive, embedding->positions, model->references, embedding->columns);
}

const cg_stage cg_embed_by_graph = {
    .name = "embed", .fit = fit, .open = open_pass, .apply = apply, .fields = fields};

/* Clustering the joined reference rows, and choosing the cluster count if the host gave none. */
#include "cluster/graph.h"
#include "cluster/kmeans.h"
#include "cluster/silhouette.h"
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
    LARGEST_CANDIDATE = 100,
    LEAST_ROWS_OF_A_CANDIDATE = 8, /* in each cluster, on average */
    NEIGHBORS_TO_COUNT = 20        /* a coarser graph, so that a clump is not taken for a cluster */
};

#define ROUNDING        1e-8F /* a squared distance from the mean that whitening must not blow up */
#define WHITENING_FLOOR 0.01  /* of the largest variance */

typedef struct layout {
    corregen_model *model;
    const cg_device *device;
    cg_arena *scratch;
    cg_points joined;
    cg_points plain; /* what a silhouette is measured on */
    int32_t *cluster;

    /* With clustering=graph. */
    cg_graph graph;
    float *smoothed; /* centred */
    float *averaged;
    float *axes; /* one a row, the strongest first */
    float *anchors;
    float *embedding;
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
    l->anchors = CG_NEW_TABLE(l->scratch, float, rows, columns);
    l->embedding = CG_NEW_TABLE(l->scratch, float, rows, columns);
    l->eigen = CG_NEW_TABLE(l->scratch, double, columns + 4, columns);
    CG_TRY(cg_arena_status(l->scratch));
    cg_find_neighbors(l->device, &search, l->joined.values, rows, lists);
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
    cg_unit_rows(l->device->kernels, l->averaged, rows, columns, l->averaged, NULL);
    l->plain.values = l->averaged;
    return CORREGEN_OK;
}

/* The rows as k-means gets them for this many clusters. */
static cg_points embed_for(const layout *l, int64_t clusters)
{
    if (!cg_uses_graph(l->model))
        return l->joined;
    const int64_t rows = l->joined.rows;
    const int64_t columns = cg_min(l->joined.columns, 2 * clusters + SPARE_AXES);
    cg_product(l->device, CG_ABT, rows, columns, l->joined.columns, l->smoothed, l->axes,
               l->anchors);
    average_neighborhoods(l, &(cg_points){l->anchors, rows, columns}, l->embedding);
    cg_unit_rows(l->device->kernels, l->embedding, rows, columns, l->embedding, NULL);
    return (cg_points){l->embedding, rows, columns};
}

static corregen_status run_kmeans(const layout *l, cg_points points, int64_t clusters,
                                  cg_clustering *result)
{
    const cg_settings *settings = cg_model_values(l->model);
    const cg_kmeans_task task = {.points = points,
                                 .clusters = clusters,
                                 .spherical = true,
                                 .starts = settings->kmeans_starts,
                                 .max_rounds = settings->kmeans_rounds,
                                 .seed = (uint64_t)settings->seed};
    return cg_kmeans(l->device, &task, l->scratch, result);
}

/* The silhouette is measured before whitening, which would favour tiny clumps. */
static corregen_status choose_count(layout *l)
{
    corregen_model *model = l->model;
    const int64_t largest =
        cg_max(2, cg_min(LARGEST_CANDIDATE, l->joined.rows / LEAST_ROWS_OF_A_CANDIDATE));
    if (cg_uses_graph(model))
        CG_TRY(smooth(l, fitting_neighbors(l, NEIGHBORS_TO_COUNT, 2)));
    double best = -INFINITY;
    for (int64_t k = 2; k <= largest; k += k < 20 ? 1 : k / 5) {
        cg_clustering result = {.cluster = l->cluster};
        double score = 0;
        CG_TRY(run_kmeans(l, embed_for(l, k), k, &result));
        CG_TRY(cg_silhouette(l->device, &l->plain, l->cluster, k, l->scratch, &score));
        model->candidates[model->candidate_count] = (int32_t)k;
        model->candidate_scores[model->candidate_count++] = score;
        if (k == 2 || score > best) {
            best = score;
            model->clusters = k;
        }
    }
    return CORREGEN_OK;
}

corregen_status cg_find_centers(corregen_model *model, const cg_device *device, const float *joined,
                                cg_arena *scratch)
{
    const cg_settings *settings = cg_model_values(model);
    const cg_points points = {joined, model->reference.rows, cg_joined_columns(model)};
    layout l = {model,  device, scratch,
                points, points, .cluster = CG_NEW(scratch, int32_t, points.rows)};
    CG_TRY(cg_arena_status(scratch));
    if (cg_uses_graph(model))
        CG_TRY(link_neighbors(&l));
    model->clusters = settings->clusters;
    if (model->clusters == 0)
        CG_TRY(choose_count(&l));
    if (cg_uses_graph(model))
        CG_TRY(smooth(&l, fitting_neighbors(&l, settings->neighbors, model->clusters)));

    const cg_points embedding = embed_for(&l, model->clusters);
    model->embedding_columns = embedding.columns;
    model->neighbors = l.graph.neighbors;
    model->centers = CG_NEW_TABLE(&model->arena, float, model->clusters, embedding.columns);
    model->anchors =
        CG_NEW_TABLE(&model->arena, float, l.anchors ? points.rows : 0, embedding.columns);
    CG_TRY(cg_arena_status(&model->arena));
    if (l.anchors)
        cg_copy(model->anchors, l.anchors, points.rows * embedding.columns);
    cg_clustering result = {.centers = model->centers};
    CG_TRY(run_kmeans(&l, embedding, model->clusters, &result));
    model->clusters_found = result.report.clusters_found;
    return CORREGEN_OK;
}

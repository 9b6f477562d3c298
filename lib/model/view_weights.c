/* How much each view counts. A view's weight is the product of two shares:
 *  - Structure: whether its rows lie closer together than noise of as many columns would. A view of
 *    one column or a few columns of noise has tight neighbourhoods, and would take over any graph.
 *    So would one whose rows repeat each other, which counts only by the share that do not.
 *  - Agreement: how well its neighbours predict the embedding of all the views, weighted by their
 *    structure alone. Wide noise has chance directions, but nothing that outlasts the smoothing.
 *
 * The clusters describe view 0. So a view without a link to it counts next to nothing, unless view
 * 0 has no structure to describe. */
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"
#include "model/model.h"

#include <math.h>

enum {
    MOST_ROWS = 1536,
    MOST_PROBES = 2 * CG_BLOCK_ROWS,
    PROBED_NEIGHBOR = 5
};

#define CLEAR_STRUCTURE    3.0 /* nats of negentropy, at which a view has 63% of its weight */
#define HAS_STRUCTURE      0.15
#define AGREEMENT_OF_NOISE 0.7 /* at most, with its own embedding */
#define LEAST_UNTIED       0.2
#define LEAST_SHARE        0.01 /* so that views without any structure still get a weight */
#define TIE                1e-3F /* a squared distance, which keeps repeated rows from counting as infinite */

typedef struct weighing {
    corregen_model *model;
    const cg_device *device;
    const cg_flow *reference;
    cg_arena *scratch;
    cg_random random;
    int64_t *order; /* the drawn reference rows come first */
    int64_t count;
    float *rows;
    cg_searcher searcher;
} weighing;

typedef struct crowding {
    double log_distance; /* the mean, to a row's probed neighbour */
    double untied;       /* the share of rows that differ from their nearest */
} crowding;

static crowding crowding_of(const weighing *w, int64_t rows, int64_t columns)
{
    const cg_kernels *kernels = w->device->kernels;
    const int64_t probes = cg_min(MOST_PROBES, rows);
    int32_t found[MOST_PROBES][PROBED_NEIGHBOR + 1];
    cg_search(&w->searcher, &(cg_index){.points = {w->rows, rows, columns}},
              &(cg_points){w->rows, probes, columns},
              (cg_neighbors){PROBED_NEIGHBOR + 1, found[0], NULL});
    crowding mean = {0};
    for (int64_t i = 0; i < probes; i++) {
        const float *row = w->rows + i * columns;
        const float nearest =
            kernels->squared_distance(row, w->rows + found[i][1] * columns, columns);
        const float probed =
            kernels->squared_distance(row, w->rows + found[i][PROBED_NEIGHBOR] * columns, columns);
        mean.log_distance += logf(TIE + probed) / 2 / (double)probes;
        mean.untied += nearest / (TIE + nearest) / (double)probes;
    }
    return mean;
}

/* By the nearest-neighbour estimate of entropy, against a Gaussian that is lifted as a sketch is.
 */
static double structure_of(weighing *w, int view)
{
    const cg_kernels *kernels = w->device->kernels;
    const cg_fusion *fusion = &w->model->fusion;
    const int64_t components = cg_sketch_width(w->model, view);
    const int64_t columns = components + 1;
    int64_t rows = 0;
    for (const int64_t *row = w->order; row < w->order + w->count; row++)
        if (cg_has_view(w->reference->presence[*row], view))
            cg_lift_sketch(kernels, fusion, w->reference->sketches[view] + *row * components,
                           components, w->rows + rows++ * columns);
    if (rows <= PROBED_NEIGHBOR)
        return 1;
    const crowding own = crowding_of(w, rows, columns);
    cg_random random = w->random; /* the same for each view, whatever its place */
    for (float *row = w->rows; row < w->rows + rows * columns; row += columns) {
        for (int64_t j = 0; j < components; j++)
            row[j] = (float)cg_random_normal(&random);
        cg_lift_sketch(kernels, fusion, row, components, row);
    }
    const double negentropy =
        (double)components * (crowding_of(w, rows, columns).log_distance - own.log_distance);
    return fmax(LEAST_SHARE, 1 - exp(-negentropy / CLEAR_STRUCTURE)) *
           fmax(LEAST_UNTIED, own.untied);
}

/* The slope of the neighbours' mean embedding on a row's own. */
static double agreement_of(const weighing *w, const cg_diffusion *diffusion, int view)
{
    const cg_kernels *kernels = w->device->kernels;
    const cg_points *embedding = &diffusion->embedding;
    const cg_linking *linking = &diffusion->linking;
    const int64_t columns = embedding->columns;
    float *sum = w->rows;
    kernels->column_sums(embedding->values, embedding->rows, columns, sum);
    const double of_mean = kernels->dot(sum, sum, columns) / (double)embedding->rows;
    double shared = -of_mean;
    double total = -of_mean;
    for (int64_t i = 0; i < embedding->rows; i++) {
        const float *own = embedding->values + i * columns;
        const int32_t *neighbors =
            linking->graph.ends + i * linking->graph.degree + (view + 1) * linking->neighbors;
        cg_average_rows(kernels, embedding, neighbors, linking->neighbors, sum);
        shared += kernels->dot(sum, own, columns);
        total += kernels->dot(own, own, columns);
    }
    return total > 0 ? fmin(1, fmax(LEAST_SHARE, shared / total)) : 1;
}

static void normalize(double *weights, int views)
{
    double sum = 0;
    for (int view = 0; view < views; view++)
        sum += weights[view];
    for (int view = 0; view < views; view++)
        weights[view] /= sum;
}

/* The weights arrive as each view's share of the embedding. */
static corregen_status weigh_by_agreement(const weighing *w, double *agreement_of_first)
{
    const corregen_model *model = w->model;
    cg_fusion *fusion = &w->model->fusion;
    normalize(fusion->view_weights, model->views);
    for (int64_t i = 0; i < w->count; i++)
        cg_copy(w->rows + i * fusion->columns, w->reference->fused + w->order[i] * fusion->columns,
                fusion->columns);
    cg_weigh_parts(w->device->kernels, model, w->rows, w->count);
    const cg_diffusion_task task = cg_diffusion_of(
        model, &(cg_points){w->rows, w->count, fusion->columns}, cg_model_values(model)->clusters);
    cg_diffusion diffusion;
    CG_TRY(cg_diffuse(w->device, &task, w->scratch, &diffusion));
    for (int view = 0; view < model->views; view++)
        fusion->view_weights[view] *= agreement_of(w, &diffusion, view);
    *agreement_of_first = agreement_of(w, &diffusion, 0);
    return CORREGEN_OK;
}

static corregen_status learn(weighing *w)
{
    const corregen_model *model = w->model;
    double *weights = w->model->fusion.view_weights;
    w->order = CG_NEW(w->scratch, int64_t, w->reference->rows);
    w->rows = CG_NEW_TABLE(w->scratch, float, w->count, model->fusion.columns);
    w->searcher =
        cg_searcher_allocate(w->device, MOST_PROBES, w->count, PROBED_NEIGHBOR + 1, w->scratch);
    CG_TRY(cg_arena_status(w->scratch));
    cg_random_order(&w->random, w->order, w->reference->rows, w->count);
    double structures[CORREGEN_MAX_VIEWS] = {0};
    bool unlinked = false;
    for (int view = 0; view < model->views; view++) {
        weights[view] = structures[view] = structure_of(w, view);
        if (view > 0 && structures[0] > HAS_STRUCTURE &&
            model->audit.links[view].state == CG_UNLINKED) {
            weights[view] *= LEAST_SHARE;
            unlinked = true;
        }
    }
    double agreement = 0;
    CG_TRY(weigh_by_agreement(w, &agreement));
    if (!unlinked || agreement > AGREEMENT_OF_NOISE)
        return CORREGEN_OK;
    memcpy(weights, structures, (size_t)model->views * sizeof *weights);
    return weigh_by_agreement(w, &agreement);
}

corregen_status cg_fit_view_weights(corregen_model *model, const cg_device *device,
                                    const cg_flow *reference, cg_arena *scratch)
{
    const cg_settings *settings = cg_model_values(model);
    bool given = false;
    for (int view = 0; view < model->views; view++) {
        model->fusion.view_weights[view] = cg_for_view(&settings->view_weights, view);
        given |= model->fusion.view_weights[view] > 0;
    }
    weighing w = {model,
                  device,
                  reference,
                  scratch,
                  cg_random_stream((uint64_t)settings->seed, CG_RANDOM_VIEW_WEIGHTS, 0),
                  .count = cg_min(MOST_ROWS, reference->rows)};
    if (!given)
        CG_TRY(learn(&w));
    normalize(model->fusion.view_weights, model->views);
    return CORREGEN_OK;
}

/* Smoothing leaves a few directions dominant. Whitening half way restores the others: between plain
 * smoothing and spectral clustering, and steadier than both.
 *
 * Rows are compared by their direction from the mean. A class that is most of the data lies around
 * the mean, where directions say nothing, and the small ones lie far out. So the positions get one
 * more coordinate, a constant as large as the far rows stand out, which gathers the middle at a
 * pole. */
#include "cluster/diffusion.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/products.h"
#include "kernels/rows.h"
#include "kernels/subspace.h"

#include <math.h>
#include <stdlib.h>

enum {
    SPARE_AXES = 16,
    GUESSED_CLUSTERS = 24, /* at most, where the count is not known */
    OVERSAMPLING = 10,
    SUBSPACE_ROUNDS = 4
};

#define ROUNDING        1e-8F /* a squared distance from the mean that whitening must not blow up */
#define WHITENING       0.5
#define WHITENING_FLOOR 0.01 /* of the largest variance */
#define ORDINARY_REACH  2.0F /* of a row from the mean, in medians */

typedef struct diffuser {
    const cg_device *device;
    const cg_linking *linking;
    int64_t rows;
    int64_t columns;
    float *smoothed;    /* centred */
    float *averaged;    /* the same over each row's neighbours */
    double *covariance; /* of the averaged rows */
    float *axes;        /* one a row, and a last row of zeros for the constant coordinate */
    float *lengths;
    cg_subspace subspace;
} diffuser;

static void average_neighborhoods(const diffuser *d, const cg_points *values, float *out)
{
    const int64_t count = d->linking->neighbors;
    for (int64_t i = 0; i < values->rows; i++)
        cg_average_rows(d->device->kernels, values, d->linking->nearest + i * (count + 1), count,
                        out + i * values->columns);
}

static void center_smoothed(const diffuser *d)
{
    const cg_kernels *kernels = d->device->kernels;
    float *mean = d->averaged;
    kernels->column_sums(d->smoothed, d->rows, d->columns, mean);
    for (float *row = d->smoothed; row < d->smoothed + d->rows * d->columns; row += d->columns) {
        kernels->combine(row, 1, row, -1 / (float)d->rows, mean, d->columns);
        if (kernels->dot(row, row, d->columns) < ROUNDING)
            cg_zero(row, d->columns);
    }
}

static corregen_status apply_covariance(void *context, const double *basis, int64_t width,
                                        double *image)
{
    const diffuser *d = context;
    cg_product_f64(d->device, CG_AB, d->columns, width, d->columns, d->covariance, basis, image);
    return CORREGEN_OK;
}

static corregen_status find_axes(diffuser *d, uint64_t seed, cg_arena *scratch)
{
    const int64_t size = d->columns;
    float *products = CG_NEW_TABLE(scratch, float, size, size);
    CG_TRY(cg_arena_status(scratch));
    average_neighborhoods(d, &(cg_points){d->smoothed, d->rows, size}, d->averaged);
    cg_product(d->device, CG_ATB, size, size, d->rows, d->averaged, d->averaged, products);
    for (int64_t i = 0; i < size * size; i++)
        d->covariance[i] = products[i];
    return cg_subspace_solve(d->device, &d->subspace, apply_covariance, d, SUBSPACE_ROUNDS,
                             cg_random_stream(seed, CG_RANDOM_PCA, CORREGEN_MAX_VIEWS));
}

static int by_value(const void *left, const void *right)
{
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a > b) - (a < b);
}

/* How far the farthest neighbourhood's worth of rows lies beyond the ordinary ones. */
static float far_reach(const diffuser *d, const float *rows, int64_t columns)
{
    for (int64_t i = 0; i < d->rows; i++)
        d->lengths[i] =
            sqrtf(d->device->kernels->dot(rows + i * columns, rows + i * columns, columns));
    qsort(d->lengths, (size_t)d->rows, sizeof *d->lengths, by_value);
    const float far = d->lengths[d->rows - d->linking->neighbors];
    return fmaxf(0, far - ORDINARY_REACH * d->lengths[d->rows / 2]);
}

static void project(const diffuser *d, int64_t columns, float *positions, float *embedding)
{
    const cg_subspace *found = &d->subspace;
    for (int64_t axis = 0; axis < columns - 1; axis++) {
        const double share =
            found->values[0] > 0 ? fmax(found->values[axis], 0) / found->values[0] : 1;
        const double gain = pow(share + WHITENING_FLOOR, -WHITENING / 2);
        for (int64_t j = 0; j < d->columns; j++)
            d->axes[axis * d->columns + j] =
                (float)(gain * found->vectors[j * found->width + axis]);
    }
    cg_row_products(d->device, d->rows, columns, d->columns, d->smoothed, d->axes, positions);
    average_neighborhoods(d, &(cg_points){positions, d->rows, columns}, embedding);
    const float constant = far_reach(d, embedding, columns);
    for (int64_t last = columns - 1; last < d->rows * columns; last += columns)
        positions[last] = embedding[last] = constant;
    cg_unit_rows(d->device->kernels, embedding, d->rows, columns, embedding, NULL);
}

static corregen_status diffuse(const cg_device *device, const cg_diffusion_task *task,
                               cg_arena *arena, cg_arena *scratch, cg_diffusion *diffusion)
{
    const cg_points *points = &task->parted.points;
    const int64_t rows = points->rows;
    const int64_t clusters =
        task->clusters > 0 ? task->clusters
                           : cg_max(2, cg_min(GUESSED_CLUSTERS, (int64_t)sqrt((double)rows) / 2));
    const int64_t axes = cg_min(
        points->columns, 2 * (task->clusters > 0 ? clusters : GUESSED_CLUSTERS) + SPARE_AXES);
    const int64_t neighbors = cg_fitting_neighbors(rows, clusters, task->most_neighbors);
    const cg_device linking = cg_device_in_part(device, 0, 2);
    const cg_device smoothing = cg_device_in_part(device, 1, 2);
    CG_TRY(cg_link_points(&linking, &task->parted, neighbors, arena, &diffusion->linking));

    diffuser d = {
        .device = device, .linking = &diffusion->linking, .rows = rows, .columns = points->columns};
    d.smoothed = CG_NEW_TABLE(scratch, float, rows, d.columns);
    d.averaged = CG_NEW_TABLE(scratch, float, rows, d.columns);
    d.covariance = CG_NEW_TABLE(scratch, double, d.columns, d.columns);
    d.axes = CG_NEW_TABLE(scratch, float, axes + 1, d.columns);
    d.lengths = CG_NEW(scratch, float, rows);
    cg_subspace_allocate(&d.subspace, d.columns, cg_min(d.columns, axes + OVERSAMPLING), scratch);
    CG_TRY(cg_arena_status(scratch));
    float *positions = CG_NEW_TABLE(arena, float, rows, axes + 1);
    float *embedding = CG_NEW_TABLE(arena, float, rows, axes + 1);
    CG_TRY(cg_arena_status(arena));

    /* Averaging over a row's own neighbours, as for any new row, is the last round. */
    CG_TRY(cg_smooth(&smoothing, &d.linking->graph, points, neighbors > 1 ? task->rounds - 1 : 0,
                     scratch, d.smoothed));
    center_smoothed(&d);
    CG_TRY(find_axes(&d, task->seed, scratch));
    project(&d, axes + 1, positions, embedding);
    diffusion->points = *points;
    diffusion->positions = (cg_points){positions, rows, axes + 1};
    diffusion->embedding = (cg_points){embedding, rows, axes + 1};
    return CORREGEN_OK;
}

corregen_status cg_diffuse(const cg_device *device, const cg_diffusion_task *task, cg_arena *arena,
                           cg_diffusion *diffusion)
{
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, diffuse(device, task, arena, &scratch, diffusion));
}

/* PCA of a view with many rows and many columns, by subspace iteration on Z'Z. A round reads the
 * rows once. Dense rows are centred and multiplied in blocks of floats. A sparse row s = z + m is
 * never centred, as
 *
 *     sum z'(z V) = sum s'(s V - m V) - m' sum (s V - m V),
 *
 * and so needs doubles. */
#include "core/error.h"
#include "core/numbers.h"
#include "data/pca.h"
#include "kernels/products.h"
#include "kernels/subspace.h"

#include <float.h>

enum {
    SPARE_AXES = 15, /* they speed up the convergence of the others */
    BLOCK_CELLS = 1 << 22,
    MOST_BLOCK_ROWS = 256
};

/* image += Z'Z basis; both are columns x width. */
typedef struct iteration {
    const cg_transform *transform;
    const cg_sampled_view *view;
    int64_t width;
    int round;
    int rounds;
    const double *basis;
    double *image;

    /* For the sparse rows; each has `width` numbers. */
    double *projected_mean;
    double *projected;
    double *projected_sum;

    /* For the dense rows; a view that has none never touches this memory. */
    int64_t capacity;
    int64_t count;
    bool has_dense_rows; /* in this round, so far */
    float *block;
    float *block_projected;
    float *float_basis;
    float *float_image;
} iteration;

static void add_block(iteration *it)
{
    const cg_device *device = it->view->device;
    const int64_t columns = it->transform->inputs;
    if (it->count == 0)
        return;
    if (!it->has_dense_rows) {
        for (int64_t i = 0; i < columns * it->width; i++)
            it->float_basis[i] = (float)it->basis[i];
        cg_zero(it->float_image, columns * it->width);
        it->has_dense_rows = true;
    }
    cg_stable_product(device, CG_AB, it->count, it->width, columns, it->block, it->float_basis,
                      it->block_projected);
    cg_add_stable_product(device, CG_ATB, columns, it->width, it->count, it->block,
                          it->block_projected, it->float_image);
    it->count = 0;
}

static void add_dense_row(iteration *it, cg_row *row)
{
    cg_transform_center_floats(it->transform, row, FLT_MAX, it->block + it->count++ * row->width);
    if (it->count == it->capacity)
        add_block(it);
}

static void add_sparse_row(iteration *it, const cg_row *row)
{
    const cg_kernels *kernels = it->view->device->kernels;
    const cg_entries entries = {row->columns, row->values, row->count};
    for (int64_t i = 0; i < row->count; i++)
        row->values[i] *= it->transform->scale[row->columns[i]] * it->transform->gain;
    for (int64_t c = 0; c < it->width; c++)
        it->projected[c] = -it->projected_mean[c];
    kernels->sparse_project(&entries, it->basis, it->width, it->projected);
    kernels->sparse_scatter(&entries, it->projected, it->width, it->image);
    for (int64_t c = 0; c < it->width; c++)
        it->projected_sum[c] += it->projected[c];
}

static void add_row(void *context, const corregen_matrix *matrix, int64_t place)
{
    iteration *it = context;
    cg_row row = cg_row_read(matrix, place, it->view->scratch, 0);
    cg_transform_elementwise(it->transform, &row);
    if (cg_row_is_very_sparse(&row))
        add_sparse_row(it, &row);
    else
        add_dense_row(it, &row);
}

static double scaled_mean(const cg_transform *transform, int64_t column)
{
    return transform->mean[column] * transform->scale[column] * transform->gain;
}

static corregen_status multiply(void *context, const double *basis, int64_t width, double *image)
{
    iteration *it = context;
    const int64_t columns = it->transform->inputs;
    it->basis = basis;
    it->image = image;
    it->has_dense_rows = false;
    for (int64_t c = 0; c < width; c++)
        it->projected_mean[c] = it->projected_sum[c] = 0;
    for (int64_t j = 0; j < columns; j++) {
        const double mean = scaled_mean(it->transform, j);
#pragma omp simd
        for (int64_t c = 0; c < width; c++)
            it->projected_mean[c] += mean * basis[j * width + c];
    }
    const double share = (1 - CG_CENSUS_SHARE) / (it->rounds + 1);
    const double from = CG_CENSUS_SHARE + share * it->round++;
    CG_TRY(cg_sampled_view_visit(it->view, from, from + share, add_row, it));
    add_block(it);
    for (int64_t j = 0; j < columns; j++) {
        const double mean = scaled_mean(it->transform, j);
#pragma omp simd
        for (int64_t c = 0; c < width; c++)
            image[j * width + c] -= mean * it->projected_sum[c];
    }
    if (it->has_dense_rows)
        it->view->device->kernels->accumulate(image, it->float_image, 1, columns * width);
    return CORREGEN_OK;
}

corregen_status cg_pca_randomized(const cg_pca *pca, const cg_transform *transform,
                                  const cg_sampled_view *view, int64_t rows, cg_arena *arena)
{
    const int64_t columns = transform->inputs;
    const int64_t width = cg_min(pca->count + SPARE_AXES, columns);
    iteration it = {.transform = transform,
                    .view = view,
                    .width = width,
                    .rounds = pca->rounds,
                    .capacity = cg_max(1, cg_min(MOST_BLOCK_ROWS, BLOCK_CELLS / columns))};
    it.projected_mean = CG_NEW(arena, double, width);
    it.projected = CG_NEW(arena, double, width);
    it.projected_sum = CG_NEW(arena, double, width);
    it.block = CG_NEW_TABLE(arena, float, it.capacity, columns);
    it.block_projected = CG_NEW_TABLE(arena, float, it.capacity, width);
    it.float_basis = CG_NEW_TABLE(arena, float, columns, width);
    it.float_image = CG_NEW_TABLE(arena, float, columns, width);
    cg_subspace subspace;
    cg_subspace_allocate(&subspace, columns, width, arena);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_subspace_solve(view->device, &subspace, multiply, &it, pca->rounds, pca->random));
    for (int64_t c = 0; c < pca->count; c++)
        pca->variances[c] = subspace.values[c] / (double)rows;
    for (int64_t j = 0; j < columns; j++)
        memcpy(pca->axes + j * pca->count, subspace.vectors + j * width,
               (size_t)pca->count * sizeof *pca->axes);
    return CORREGEN_OK;
}

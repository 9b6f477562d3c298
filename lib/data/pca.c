/* Where the rows Z have a short side, PCA is exact and reads them once: the axes are the
 * eigenvectors of Z'Z, or Z' times those of ZZ'. Both are formed in double, so that one outlying
 * row does not drown the other axes. */
#include "data/pca.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/blas.h"

#include <math.h>

enum {
    SHORT_SIDE = 256,          /* past this, the randomised method is quicker */
    MOST_GRAM_CELLS = 1 << 23, /* of Z, which the Gram matrix needs at once */
    COVARIANCE_BLOCK_ROWS = 256
};

/* A variance this small beside the largest is rounding. */
#define NEGLIGIBLE 1e-12

/* Rows of Z. If there is a covariance, a full block is added to it and starts again. */
typedef struct gathering {
    const cg_transform *transform;
    const cg_sampled_view *view;
    double *block;
    int64_t count;
    double *covariance;
    double *product;
} gathering;

static void add_block_to_covariance(gathering *g)
{
    const int64_t size = g->transform->inputs;
    if (g->count == 0)
        return;
    cg_product_f64(g->view->device, CG_ATB, size, size, g->count, g->block, g->block, g->product);
    for (int64_t i = 0; i < size * size; i++)
        g->covariance[i] += g->product[i];
    g->count = 0;
}

static void gather_row(void *context, const corregen_matrix *matrix, int64_t place)
{
    gathering *g = context;
    cg_row row = cg_row_read(matrix, place, g->view->scratch, 0);
    cg_transform_elementwise(g->transform, &row);
    cg_transform_center(g->transform, &row);
    memcpy(g->block + g->count++ * row.width, row.values, (size_t)row.width * sizeof *row.values);
    if (g->covariance && g->count == COVARIANCE_BLOCK_ROWS)
        add_block_to_covariance(g);
}

/* Sets the variances from Z'Z or ZZ', and writes its leading eigenvectors as size x count. */
static corregen_status leading_eigenvectors(const cg_pca *pca, const cg_device *device,
                                            double *matrix, int64_t size, int64_t rows,
                                            cg_arena *arena, double *vectors)
{
    double *rising = CG_NEW(arena, double, size);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_diagonalize(device, matrix, size, rising, arena));
    for (int64_t c = 0; c < cg_min(pca->count, size); c++) {
        pca->variances[c] = rising[size - 1 - c] / (double)rows;
        for (int64_t i = 0; i < size; i++)
            vectors[i * pca->count + c] = matrix[(size - 1 - c) * size + i];
    }
    return CORREGEN_OK;
}

static corregen_status by_covariance(const cg_pca *pca, const cg_transform *transform,
                                     const cg_sampled_view *view, int64_t rows, cg_arena *arena)
{
    const int64_t size = transform->inputs;
    gathering g = {.transform = transform, .view = view};
    g.block = CG_NEW_TABLE(arena, double, COVARIANCE_BLOCK_ROWS, size);
    g.covariance = CG_NEW_TABLE(arena, double, size, size);
    g.product = CG_NEW_TABLE(arena, double, size, size);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_sampled_view_visit(view, CG_CENSUS_SHARE, 1, gather_row, &g));
    add_block_to_covariance(&g);
    return leading_eigenvectors(pca, view->device, g.covariance, size, rows, arena, pca->axes);
}

static corregen_status by_gram_matrix(const cg_pca *pca, const cg_transform *transform,
                                      const cg_sampled_view *view, int64_t rows, cg_arena *arena)
{
    const int64_t columns = transform->inputs;
    gathering g = {.transform = transform, .view = view};
    g.block = CG_NEW_TABLE(arena, double, rows, columns);
    double *gram = CG_NEW_TABLE(arena, double, rows, rows);
    double *vectors = CG_NEW_TABLE(arena, double, rows, pca->count);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_sampled_view_visit(view, CG_CENSUS_SHARE, 1, gather_row, &g));
    cg_product_f64(view->device, CG_ABT, rows, rows, columns, g.block, g.block, gram);
    CG_TRY(leading_eigenvectors(pca, view->device, gram, rows, rows, arena, vectors));
    for (int64_t c = 0; c < pca->count; c++)
        for (int64_t i = 0; pca->variances[c] > 0 && i < rows; i++)
            vectors[i * pca->count + c] /= sqrt(pca->variances[c] * (double)rows);
    cg_product_f64(view->device, CG_ATB, columns, pca->count, rows, g.block, vectors, pca->axes);
    return CORREGEN_OK;
}

/* An eigenvector's sign is arbitrary, and past the rank all of it is. */
static corregen_status normalize_axes(const cg_pca *pca, int64_t columns, cg_arena *arena)
{
    double *factors = CG_NEW(arena, double, pca->count);
    CG_TRY(cg_arena_status(arena));
    for (int64_t j = 0; j < columns; j++)
        for (int64_t c = 0; c < pca->count; c++)
            if (fabs(pca->axes[j * pca->count + c]) > fabs(factors[c]))
                factors[c] = pca->axes[j * pca->count + c];
    for (int64_t c = 0; c < pca->count; c++) {
        const bool real = pca->variances[c] > NEGLIGIBLE * fabs(pca->variances[0]);
        pca->variances[c] = real ? pca->variances[c] : 0;
        factors[c] = real ? copysign(1, factors[c]) : 0;
    }
    for (int64_t j = 0; j < columns; j++)
        for (int64_t c = 0; c < pca->count; c++)
            pca->axes[j * pca->count + c] *= factors[c];
    return CORREGEN_OK;
}

static corregen_status find_axes(const cg_pca *pca, const cg_transform *transform,
                                 const cg_sampled_view *view, int64_t rows, cg_arena *arena)
{
    const int64_t columns = transform->inputs;
    if (columns <= SHORT_SIDE)
        return by_covariance(pca, transform, view, rows, arena);
    if (rows <= SHORT_SIDE && rows * columns <= MOST_GRAM_CELLS)
        return by_gram_matrix(pca, transform, view, rows, arena);
    return cg_pca_randomized(pca, transform, view, rows, arena);
}

corregen_status cg_pca_fit(cg_pca *pca, const cg_transform *transform, const cg_sampled_view *view,
                           int64_t rows, cg_arena *arena)
{
    pca->axes = CG_NEW_TABLE(arena, double, transform->inputs, pca->count);
    pca->variances = CG_NEW(arena, double, pca->count);
    CG_TRY(cg_arena_status(arena));
    cg_arena scratch = cg_arena_like(arena);
    CG_TRY(cg_arena_release(&scratch, find_axes(pca, transform, view, rows, &scratch)));
    return normalize_axes(pca, transform->inputs, arena);
}

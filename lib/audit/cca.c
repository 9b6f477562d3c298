#include "audit/cca.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/products.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    BLOCK_ROWS = 512,
    SVD_ROUNDS = 3
};

corregen_status cg_cca_open(cg_cca *cca, const cg_device *device, int64_t pairs,
                            const int64_t sizes[2], int64_t variates, int64_t spare,
                            cg_arena *arena)
{
    const int64_t largest = cg_max(sizes[0], sizes[1]);
    const int64_t width = cg_min(sizes[1], variates + spare);
    *cca = (cg_cca){.device = device,
                    .pairs = pairs,
                    .variates = variates,
                    .weights = CG_NEW(arena, float, pairs),
                    .square = CG_NEW_TABLE(arena, float, largest, largest),
                    .root = CG_NEW_TABLE(arena, float, largest, largest),
                    .factor = CG_NEW_TABLE(arena, double, largest, largest),
                    .block = CG_NEW_TABLE(arena, float, cg_min(BLOCK_ROWS, pairs), largest)};
    for (int s = 0; s < 2; s++)
        cca->sides[s] = (cg_cca_side){.size = sizes[s],
                                      .features = CG_NEW_TABLE(arena, float, pairs, sizes[s]),
                                      .mean = CG_NEW(arena, float, sizes[s]),
                                      .whitener = CG_NEW_TABLE(arena, float, sizes[s], sizes[s]),
                                      .directions = CG_NEW_TABLE(arena, float, variates, sizes[s]),
                                      .variates = CG_NEW_TABLE(arena, float, pairs, variates),
                                      .thin = CG_NEW_TABLE(arena, float, sizes[s], width)};
    cg_subspace_allocate(&cca->subspace, sizes[1], width, arena);
    CG_TRY(cg_arena_status(arena));
    for (int s = 0; s < 2; s++)
        for (int64_t i = 0; i < sizes[s]; i++)
            cca->sides[s].whitener[i * (sizes[s] + 1)] = 1;
    return CORREGEN_OK;
}

void cg_cca_center(const cg_cca *cca, int side)
{
    const cg_kernels *kernels = cca->device->kernels;
    const cg_cca_side *s = &cca->sides[side];
    const float *end = s->features + cca->pairs * s->size;
    for (const float *row = s->features; row < end; row += s->size)
        kernels->combine(s->mean, 1, s->mean, 1 / (float)cca->pairs, row, s->size);
    for (float *row = s->features; row < end; row += s->size)
        kernels->combine(row, 1, row, -1, s->mean, s->size);
}

corregen_status cg_cca_whiten_by_square(const cg_cca *cca, int side, double ridge)
{
    const cg_cca_side *s = &cca->sides[side];
    const int64_t size = s->size;
    for (int64_t i = 0; i < size * size; i++)
        cca->factor[i] = cca->square[i];
    for (int64_t i = 0; i < size; i++)
        cca->factor[i * (size + 1)] += ridge;
    CG_TRY(cg_inverse_root(cca->device, cca->factor, size));
    for (int64_t i = 0; i < size * size; i++)
        cca->root[i] = (float)cca->factor[i];
    for (int64_t first = 0; first < cca->pairs; first += BLOCK_ROWS) {
        const int64_t rows = cg_min(BLOCK_ROWS, cca->pairs - first);
        cg_quick_product(cca->device, CG_ABT, rows, size, size, s->features + first * size,
                         cca->root, cca->block);
        cg_copy(s->features + first * size, cca->block, rows * size);
    }
    cg_quick_product(cca->device, CG_AB, size, size, size, cca->root, s->whitener, cca->square);
    cg_copy(s->whitener, cca->square, size * size);
    return CORREGEN_OK;
}

corregen_status cg_cca_whiten(const cg_cca *cca, int side, double strength)
{
    const cg_cca_side *s = &cca->sides[side];
    const float share = 1 / (float)cca->pairs;
    cg_quick_product(cca->device, CG_ATB, s->size, s->size, cca->pairs, s->features, s->features,
                     cca->square);
    cca->device->kernels->scale(cca->square, cca->square, share, s->size * s->size);
    double variance = 0;
    for (int64_t i = 0; i < s->size; i++)
        variance += cca->square[i * (s->size + 1)];
    /* The floor is above the rounding of the covariance in float32. */
    return cg_cca_whiten_by_square(cca, side, variance * fmax(strength * share, 1e-5) + 1e-9);
}

/* square = the weighted mean of side 0's features' times side 1's. */
static void cross_covariance(const cg_cca *cca)
{
    const cg_kernels *kernels = cca->device->kernels;
    const cg_cca_side *a = &cca->sides[0];
    const cg_cca_side *b = &cca->sides[1];
    const float total = kernels->sum(cca->weights, cca->pairs);
    cg_zero(cca->square, a->size * b->size);
    for (int64_t first = 0, rows = 0; first < cca->pairs; first += cg_max(rows, 1)) {
        for (rows = 0; rows < cg_min(BLOCK_ROWS, cca->pairs - first); rows++) {
            const float weight = cca->weights[first + rows];
            if (weight == 0)
                break;
            kernels->scale(cca->block + rows * a->size, a->features + (first + rows) * a->size,
                           weight / total, a->size);
        }
        if (rows > 0)
            cg_add_product(cca->device, CG_ATB, a->size, b->size, rows, cca->block,
                           b->features + first * b->size, cca->square);
    }
}

static corregen_status apply_cross_twice(void *context, const double *basis, int64_t width,
                                         double *image)
{
    const cg_cca *cca = context;
    const cg_cca_side *a = &cca->sides[0];
    const cg_cca_side *b = &cca->sides[1];
    for (int64_t i = 0; i < b->size * width; i++)
        b->thin[i] = (float)basis[i];
    cg_quick_product(cca->device, CG_AB, a->size, width, b->size, cca->square, b->thin, a->thin);
    cg_quick_product(cca->device, CG_ATB, b->size, width, a->size, cca->square, a->thin, b->thin);
    for (int64_t i = 0; i < b->size * width; i++)
        image[i] = b->thin[i];
    return CORREGEN_OK;
}

corregen_status cg_cca_solve(cg_cca *cca, cg_random random)
{
    const cg_subspace *found = &cca->subspace;
    const cg_cca_side *a = &cca->sides[0];
    const cg_cca_side *b = &cca->sides[1];
    const int64_t count = cg_min(cca->variates, found->width);
    cross_covariance(cca);
    CG_TRY(
        cg_subspace_solve(cca->device, &cca->subspace, apply_cross_twice, cca, SVD_ROUNDS, random));
    for (int64_t c = 0; c < count; c++)
        for (int64_t i = 0; i < b->size; i++)
            b->directions[c * b->size + i] = (float)found->vectors[i * found->width + c];
    cg_quick_product(cca->device, CG_ABT, count, a->size, b->size, b->directions, cca->square,
                     a->directions);
    cg_unit_rows(cca->device->kernels, a->directions, count, a->size, a->directions, NULL);
    for (const cg_cca_side *s = a; s <= b; s++)
        cg_quick_product(cca->device, CG_ABT, cca->pairs, cca->variates, s->size, s->features,
                         s->directions, s->variates);
    return CORREGEN_OK;
}

float cg_cca_correlation(const cg_cca *cca, int64_t variate)
{
    return variate < cca->subspace.width ? (float)fmin(1, sqrt(cca->subspace.values[variate])) : 0;
}

void cg_cca_map(const cg_cca *cca, int side, float *map)
{
    const cg_cca_side *s = &cca->sides[side];
    cg_quick_product(cca->device, CG_AB, cca->variates, s->size, s->size, s->directions,
                     s->whitener, map);
}

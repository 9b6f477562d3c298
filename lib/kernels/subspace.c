#include "kernels/subspace.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/blas.h"

#include <math.h>

void cg_subspace_allocate(cg_subspace *subspace, int64_t size, int64_t width, cg_arena *arena)
{
    subspace->size = size;
    subspace->width = width;
    subspace->vectors = CG_NEW_TABLE(arena, double, size, width);
    subspace->values = CG_NEW(arena, double, width);
    subspace->image = CG_NEW_TABLE(arena, double, size, width);
    subspace->work = CG_NEW_TABLE(arena, double, 2 * width, width);
    subspace->memory = cg_arena_like(arena);
}

/* Rayleigh-Ritz: solves the problem within the subspace, and turns the basis to its solution. */
static corregen_status rotate(const cg_device *device, const cg_subspace *s)
{
    double *reduced = s->work;
    cg_product_f64(device, CG_ATB, s->width, s->width, s->size, s->vectors, s->image, reduced);
    /* Negated, so that rising order puts the largest first. */
    for (int64_t i = 0; i < s->width * s->width; i++)
        reduced[i] = -reduced[i];
    CG_TRY(cg_diagonalize(device, reduced, s->width, s->values, &s->memory));
    for (int64_t j = 0; j < s->width; j++)
        s->values[j] = fmax(0, -s->values[j]);
    cg_product_f64(device, CG_ABT, s->size, s->width, s->width, s->vectors, reduced, s->image);
    memcpy(s->vectors, s->image, (size_t)(s->size * s->width) * sizeof *s->image);
    return CORREGEN_OK;
}

corregen_status cg_subspace_solve(const cg_device *device, cg_subspace *subspace,
                                  cg_operator *apply, void *context, int rounds, cg_random random)
{
    const int64_t cells = subspace->size * subspace->width;
    const int last = subspace->width == subspace->size ? 0 : rounds;
    /* A random start spans as well as its orthonormal basis, unless it is also the last basis. */
    double *start = last > 0 ? subspace->vectors : subspace->image;
    for (int64_t i = 0; i < cells; i++)
        start[i] = cg_random_uniform(&random) - 0.5;
    for (int round = 0; round <= last; round++) {
        if (round > 0 || last == 0)
            cg_orthonormalize(device, subspace->image, subspace->size, subspace->width,
                              subspace->vectors, subspace->work);
        memset(subspace->image, 0, (size_t)cells * sizeof *subspace->image);
        CG_TRY(apply(context, subspace->vectors, subspace->width, subspace->image));
    }
    return rotate(device, subspace);
}

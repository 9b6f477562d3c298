#include "kernels/subspace.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/blas.h"

#include <math.h>

/* A column this much shorter, squared, than the first is rounding noise. */
#define DEPENDENT 1e-22

void cg_subspace_allocate(cg_subspace *subspace, int64_t size, int64_t width, cg_arena *arena)
{
    subspace->size = size;
    subspace->width = width;
    subspace->vectors = CG_NEW_TABLE(arena, double, size, width);
    subspace->values = CG_NEW(arena, double, width);
    subspace->image = CG_NEW_TABLE(arena, double, size, width);
    subspace->reduced = CG_NEW_TABLE(arena, double, width, width);
    subspace->work = CG_NEW_TABLE(arena, double, 3, width);
}

static void clear(double *values, int64_t count)
{
    memset(values, 0, (size_t)count * sizeof *values);
}

static void add_scaled(double *sums, double factor, const double *x, int64_t count)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        sums[i] += factor * x[i];
}

/* Modified Gram-Schmidt on the columns. */
static void orthonormalize(const cg_subspace *s)
{
    double *const end = s->vectors + s->size * s->width;
    double *dots = s->work;
    double first_square = 0;
    for (int64_t j = 0; j < s->width; j++) {
        const int64_t rest = s->width - j;
        clear(dots, rest);
        for (const double *row = s->vectors; row < end; row += s->width)
            add_scaled(dots, row[j], row + j, rest);
        first_square = j == 0 ? dots[0] : first_square;
        const double inverse = dots[0] > DEPENDENT * first_square ? 1 / sqrt(dots[0]) : 0;
        for (double *row = s->vectors; row < end; row += s->width) {
            row[j] *= inverse;
            add_scaled(row + j + 1, -row[j] * inverse, dots + 1, rest - 1);
        }
    }
}

/* Rayleigh-Ritz: solves the problem within the subspace, and turns the basis to its solution. */
static corregen_status rotate(const cg_device *device, const cg_subspace *s)
{
    const int64_t width = s->width;
    clear(s->reduced, width * width);
    for (int64_t i = 0; i < s->size; i++)
        for (int64_t j = 0; j < width; j++)
            add_scaled(s->reduced + j * width, -s->vectors[i * width + j], s->image + i * width,
                       width);
    /* Of the negated matrix, so that rising order puts the largest first. */
    CG_TRY(cg_eigenvectors(device, s->reduced, width, s->values, s->work));
    for (int64_t j = 0; j < width; j++)
        s->values[j] = fmax(0, -s->values[j]);
    for (double *row = s->vectors; row < s->vectors + s->size * width; row += width) {
        clear(s->work, width);
        for (int64_t j = 0; j < width; j++)
            for (int64_t k = 0; k < width; k++)
                s->work[k] += row[j] * s->reduced[k * width + j];
        memcpy(row, s->work, (size_t)width * sizeof *row);
    }
    return CORREGEN_OK;
}

corregen_status cg_subspace_solve(const cg_device *device, cg_subspace *subspace,
                                  cg_operator *apply, void *context, int rounds, cg_random random)
{
    const int64_t cells = subspace->size * subspace->width;
    for (int64_t i = 0; i < cells; i++)
        subspace->image[i] = cg_random_uniform(&random) - 0.5;
    for (int round = subspace->width == subspace->size ? rounds : 0; round <= rounds; round++) {
        memcpy(subspace->vectors, subspace->image, (size_t)cells * sizeof *subspace->image);
        orthonormalize(subspace);
        clear(subspace->image, cells);
        CG_TRY(apply(context, subspace->vectors, subspace->width, subspace->image));
    }
    return rotate(device, subspace);
}

#include "survey/registration.h"

#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

enum {
    ROUNDS_OF_A_START = 5,
    REWEIGHINGS = 4
};

#define OWN_EFFECT    0.05F /* of a batch on one anchor's rows, as a share of the noise */
#define SHIFT_COST    0.1   /* of two starts that fit alike, the smaller shift wins */
#define LEAST_REACHED 0.3   /* of the anchors, or else the batch may be one class */
#define TINY          1e-6F

corregen_status cg_registrar_open(cg_registrar *r, const cg_device *device, cg_points anchors,
                                  int64_t most_rows, cg_arena *arena)
{
    r->device = device;
    r->searcher = cg_searcher_allocate(device, CG_BLOCK_ROWS, anchors.rows, 1, arena);
    r->nearest = CG_NEW(arena, int32_t, most_rows);
    r->offsets = CG_NEW_TABLE(arena, float, anchors.rows, anchors.columns);
    r->sizes = CG_NEW(arena, float, anchors.rows);
    r->shifted = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, anchors.columns);
    r->room = CG_NEW_TABLE(arena, float, 2, anchors.columns);
    CG_TRY(cg_arena_status(arena));
    return cg_index_by_distance(&r->anchors, device->kernels, anchors, arena);
}

static void find_nearest(const cg_registrar *r, const cg_points *rows, const float *shift)
{
    const int64_t width = rows->columns;
    for (int64_t first = 0; first < rows->rows; first += CG_BLOCK_ROWS) {
        const cg_points block = {r->shifted, cg_min(CG_BLOCK_ROWS, rows->rows - first), width};
        for (int64_t i = 0; i < block.rows; i++)
            r->device->kernels->combine(r->shifted + i * width, 1, cg_point(rows, first + i), -1,
                                        shift, width);
        cg_search(&r->searcher, &r->anchors, &block, (cg_neighbors){1, r->nearest + first, NULL});
    }
}

/* Leaves each anchor's mean offset of the unshifted rows. */
static cg_registration measure_offsets(const cg_registrar *r, const cg_points *rows,
                                       const float *shift)
{
    const cg_kernels *kernels = r->device->kernels;
    const cg_points *anchors = &r->anchors.points;
    const int64_t width = rows->columns;
    find_nearest(r, rows, shift);
    cg_zero(r->offsets, anchors->rows * width);
    cg_zero(r->sizes, anchors->rows);
    cg_registration found = {0};
    for (int64_t i = 0; i < rows->rows; i++) {
        const int32_t k = r->nearest[i] = r->nearest[i] < 0 ? 0 : r->nearest[i];
        const float share = 1 / ++r->sizes[k];
        kernels->combine(r->room, 1, cg_point(rows, i), -1, cg_point(anchors, k), width);
        kernels->combine(r->offsets + k * width, 1 - share, r->offsets + k * width, share, r->room,
                         width);
        found.misfit +=
            logf(kernels->squared_distance(r->room, shift, width) + TINY) / (double)rows->rows;
    }
    found.noise = exp(found.misfit) / (double)width;
    return found;
}

cg_registration cg_refine_shift(const cg_registrar *r, const cg_points *rows, float *shift)
{
    const cg_kernels *kernels = r->device->kernels;
    const int64_t width = rows->columns;
    const cg_registration found = measure_offsets(r, rows, shift);
    for (int round = 0; round < REWEIGHINGS; round++) {
        float total = 0;
        cg_zero(r->room, width);
        for (int64_t k = 0; k < r->anchors.points.rows; k++) {
            if (r->sizes[k] == 0)
                continue;
            const float *offset = r->offsets + k * width;
            const float weight =
                1 / ((float)found.noise * (OWN_EFFECT + 1 / r->sizes[k]) +
                     kernels->squared_distance(offset, shift, width) / (float)width);
            kernels->combine(r->room, 1, r->room, weight, offset, width);
            total += weight;
        }
        if (total > 0)
            kernels->scale(shift, r->room, 1 / total, width);
    }
    return found;
}

static cg_registration settle(const cg_registrar *r, const cg_points *rows, float *shift)
{
    for (int round = 1; round < ROUNDS_OF_A_START; round++)
        cg_refine_shift(r, rows, shift);
    return cg_refine_shift(r, rows, shift);
}

static void write_mean(const cg_kernels *kernels, const cg_points *rows, float *mean)
{
    kernels->column_sums(rows->values, rows->rows, rows->columns, mean);
    kernels->scale(mean, mean, 1 / (float)rows->rows, rows->columns);
}

/* As a share of those that so many rows could reach. */
static double anchors_reached(const cg_registrar *r, int64_t rows)
{
    double entropy = 0;
    for (int64_t k = 0; k < r->anchors.points.rows; k++)
        entropy -=
            r->sizes[k] > 0 ? r->sizes[k] / (double)rows * log(r->sizes[k] / (double)rows) : 0;
    return exp(entropy) / (double)cg_min(r->anchors.points.rows, rows);
}

/* It starts from no shift, which suits an unusual batch, and from equal means, which suits a large
 * shift. */
cg_registration cg_register(const cg_registrar *r, const cg_points *rows, float *shift)
{
    const cg_kernels *kernels = r->device->kernels;
    const int64_t width = rows->columns;
    float *other = r->room + width;
    write_mean(kernels, rows, other);
    double variance = TINY;
    double misfit_of_mean = 0;
    for (int64_t i = 0; i < rows->rows; i++) {
        const float distance = kernels->squared_distance(cg_point(rows, i), other, width);
        variance += distance / (double)rows->rows;
        misfit_of_mean += logf(distance + TINY) / (double)rows->rows;
    }
    write_mean(kernels, &r->anchors.points, shift);
    kernels->combine(other, 1, other, -1, shift, width);
    cg_zero(shift, width);
    cg_registration found = settle(r, rows, shift);
    double reached = anchors_reached(r, rows->rows);
    const cg_registration rival = settle(r, rows, other);
    if (rival.misfit + SHIFT_COST * log(variance + kernels->dot(other, other, width)) <
        found.misfit + SHIFT_COST * log(variance + kernels->dot(shift, shift, width))) {
        found = rival;
        reached = anchors_reached(r, rows->rows);
        cg_copy(shift, other, width);
    }
    /* By rate and distortion, K anchors leave at least K^(-2 / columns) of white noise. */
    const double anchors = (double)r->anchors.points.rows;
    found.variance = variance;
    found.shares_structure =
        anchors == 1 || (reached > LEAST_REACHED &&
                         found.misfit - misfit_of_mean < -2 * log(anchors) / (double)width);
    return found;
}

void cg_shrink_shift(const cg_kernels *kernels, const cg_registration *found, const cg_points *rows,
                     float *shift)
{
    const double by_chance = found->noise * (double)rows->columns / (double)rows->rows;
    const double square = kernels->dot(shift, shift, rows->columns);
    kernels->scale(shift, shift, square > by_chance ? (float)(1 - by_chance / square) : 0,
                   rows->columns);
}

#include "data/correction.h"

#include "core/numbers.h"

#include <math.h>

int64_t cg_find_shift(const cg_shifts *shifts, uint64_t key)
{
    for (int64_t place = 0; place < shifts->count; place++)
        if (shifts->keys[place] == key)
            return place;
    return -1;
}

static const float *own_shift(const cg_correction *c, const uint64_t *key, int64_t width)
{
    const cg_shifts tables[] = {c->fitted, c->mapped};
    for (int t = 0; key && t < CG_LENGTH(tables); t++) {
        const int64_t place = cg_find_shift(&tables[t], *key);
        if (place >= 0)
            return tables[t].values + place * width;
    }
    return NULL;
}

/* Takes off the fitted shift that brings the row nearest to an anchor. */
static void shift_as_suits(const cg_kernels *kernels, const cg_correction *c, float *row,
                           int64_t width)
{
    float own_distances[CG_MAX_ANCHORS];
    for (int64_t k = 0; k < c->anchors.rows; k++)
        own_distances[k] = kernels->squared_distance(row, cg_point(&c->anchors, k), width);
    const float *best = NULL;
    float least = INFINITY;
    for (const float *shift = c->fitted.values; shift < c->fitted.values + c->fitted.count * width;
         shift += width) {
        const float common =
            kernels->dot(shift, shift, width) - 2 * kernels->dot(shift, row, width);
        for (int64_t k = 0; k < c->anchors.rows; k++) {
            const float distance = own_distances[k] + common +
                                   2 * kernels->dot(shift, cg_point(&c->anchors, k), width);
            best = distance < least ? shift : best;
            least = fminf(least, distance);
        }
    }
    if (best)
        kernels->combine(row, 1, row, -1, best, width);
}

void cg_shift_row(const cg_kernels *kernels, const cg_correction *correction, const uint64_t *key,
                  float *output, int64_t width)
{
    const float *shift = own_shift(correction, key, width);
    if (shift)
        kernels->combine(output, 1, output, -1, shift, width);
    if (correction->fitted.count == 0)
        return;
    if (!shift)
        shift_as_suits(kernels, correction, output, width);
    kernels->scale(output, output, (float)correction->gain, width);
}

void cg_correction_fields(cg_archive *archive, cg_correction *correction, int64_t width)
{
    cg_shifts *fitted = &correction->fitted;
    cg_archive_integer(archive, &fitted->count, 0, CORREGEN_MAX_BATCHES);
    if (fitted->count == 0)
        return;
    CG_ARCHIVE_TABLE(archive, fitted->keys, 1, fitted->count);
    CG_ARCHIVE_TABLE(archive, fitted->states, 1, fitted->count);
    CG_ARCHIVE_TABLE(archive, fitted->values, fitted->count, width);
    CG_ARCHIVE_TABLE(archive, correction->slopes, 1, width);
    cg_archive_real(archive, &correction->gain);
    cg_archive_points(archive, &correction->anchors, CG_MAX_ANCHORS, width);
    for (int64_t i = 0; cg_archive_ok(archive) && i < fitted->count; i++)
        if (fitted->states[i] > CORREGEN_BATCH_ALONE_KEPT)
            cg_archive_refuse(archive, "a batch has an unknown state");
}

#include "audit/matcher.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/products.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    BLOCK_ROWS = 256
};

#define LARGEST_EVIDENCE 100 /* products of such likelihoods still fit a double */

/* A row's details: each component's v, then each one's |u|^2, then the log of its density. */
static int64_t detail_columns(const cg_matcher *m)
{
    return m->components * (m->variates + 1) + 1;
}

corregen_status cg_profiles_open(cg_profiles *profiles, const cg_matcher *m, int side,
                                 int64_t capacity, cg_arena *arena)
{
    const int64_t block = cg_min(capacity, BLOCK_ROWS);
    *profiles = (cg_profiles){
        .matcher = m,
        .side = side,
        .key_columns = m->variates + 1,
        .keys = CG_NEW_TABLE(arena, float, capacity, m->variates + 1),
        .details = CG_NEW_TABLE(arena, float, capacity, detail_columns(m)),
        .features = CG_NEW_TABLE(arena, float, block, m->sides[side].columns),
        .variates = CG_NEW_TABLE(arena, float, block, m->variates),
        .whitened = CG_NEW_TABLE(arena, float, block, m->components * 2 * m->variates)};
    return cg_arena_status(arena);
}

/* The best component stands for the mixture: in so many dimensions the others add nothing. */
static float log_density(const float *log_heights, const float *squares, int64_t components,
                         int64_t dimensions)
{
    const float power = (CG_DEGREES_OF_FREEDOM + (float)dimensions) / 2;
    float best = -INFINITY;
    for (int64_t k = 0; k < components; k++) {
        const float own = log_heights[k] - power * logf(1 + squares[k] / CG_DEGREES_OF_FREEDOM);
        best = own > best ? own : best;
    }
    return best;
}

/* The dot product of two keys falls with the distance between the emphasised variates. */
static void set_key(const cg_profiles *p, const cg_kernels *kernels, const float *variates,
                    float *key)
{
    const int64_t count = p->matcher->variates;
    cg_copy(key, variates, count);
    kernels->multiply(key, p->matcher->emphasis, 1, count);
    key[count] = p->side == 0 ? 1 : -kernels->dot(key, key, count) / 2;
}

static void set_details(const cg_profiles *p, const cg_kernels *kernels, float *whitened,
                        float *details)
{
    const cg_matcher *m = p->matcher;
    const cg_matcher_side *side = &m->sides[p->side];
    float *squares = details + m->components * m->variates;
    kernels->combine(whitened, 1, whitened, -1, side->shifts, m->components * 2 * m->variates);
    for (int64_t k = 0; k < m->components; k++, whitened += 2 * m->variates) {
        squares[k] = kernels->dot(whitened, whitened, m->variates);
        cg_copy(details + k * m->variates, whitened + m->variates, m->variates);
    }
    squares[m->components] = log_density(side->log_heights, squares, m->components, m->variates);
}

static void set_block(const cg_profiles *p, const cg_device *device, const float *variates,
                      int64_t first, int64_t count)
{
    const cg_matcher *m = p->matcher;
    const int64_t width = m->components * 2 * m->variates;
    cg_row_products(device, count, width, m->variates, variates, m->sides[p->side].whiteners,
                    p->whitened);
    for (int64_t i = 0; i < count; i++) {
        set_key(p, device->kernels, variates + i * m->variates,
                p->keys + (first + i) * p->key_columns);
        set_details(p, device->kernels, p->whitened + i * width,
                    p->details + (first + i) * detail_columns(m));
    }
}

void cg_profiles_set(const cg_profiles *p, const cg_device *device, const float *variates,
                     int64_t count)
{
    for (int64_t first = 0; first < count; first += BLOCK_ROWS)
        set_block(p, device, variates + first * p->matcher->variates, first,
                  cg_min(BLOCK_ROWS, count - first));
}

void cg_profiles_describe(const cg_profiles *p, const cg_device *device, const cg_transform *sketch,
                          const cg_rows *rows, const cg_row_scratch *scratch, int64_t first)
{
    const cg_matcher *m = p->matcher;
    const cg_matcher_side *side = &m->sides[p->side];
    const cg_transform *input = side->input.inputs > 0 ? &side->input : sketch;
    for (int64_t done = 0; done < rows->count; done += BLOCK_ROWS) {
        const int64_t size = cg_min(BLOCK_ROWS, rows->count - done);
        cg_transform_rows(device, input, &(cg_rows){rows->matrix, rows->places + done, size},
                          scratch, p->features);
        if (m->unit_sketches)
            cg_unit_rows(device->kernels, p->features, size, side->columns, p->features, NULL);
        cg_row_products(device, size, m->variates, side->columns, p->features, side->map,
                        p->variates);
        for (float *row = p->variates; row < p->variates + size * m->variates; row += m->variates)
            device->kernels->combine(row, 1, row, -1, side->origin, m->variates);
        set_block(p, device, p->variates, first + done, size);
    }
}

float cg_matcher_evidence(const cg_kernels *kernels, const cg_profiles sides[2], int64_t a,
                          int64_t b)
{
    const cg_matcher *m = sides[0].matcher;
    const int64_t last = detail_columns(m) - 1;
    const float *first = sides[0].details + a * (last + 1);
    const float *second = sides[1].details + b * (last + 1);
    float squares[CG_MATCHER_COMPONENTS];
    for (int64_t k = 0; k < m->components; k++)
        squares[k] = first[m->components * m->variates + k] +
                     kernels->squared_distance(first + k * m->variates, second + k * m->variates,
                                               m->variates);
    const float ratio = log_density(m->log_heights, squares, m->components, 2 * m->variates) -
                        first[last] - second[last];
    return (float)fmin(fmax(m->slope * ratio + m->offset, -LARGEST_EVIDENCE), LARGEST_EVIDENCE);
}

static void side_fields(cg_archive *archive, cg_matcher *m, int s, const cg_transform *sketch)
{
    cg_matcher_side *side = &m->sides[s];
    int64_t reads_columns = side->input.inputs > 0;
    cg_archive_integer(archive, &reads_columns, 0, 1);
    if (reads_columns) {
        cg_transform_fields(archive, &side->input);
        if (side->input.inputs != sketch->inputs)
            cg_archive_refuse(archive, "a matcher's input has the wrong shape");
    }
    if (archive->loading)
        side->columns = cg_transform_outputs(reads_columns ? &side->input : sketch);
    CG_ARCHIVE_TABLE(archive, side->map, m->variates, side->columns);
    CG_ARCHIVE_TABLE(archive, side->origin, 1, m->variates);
    CG_ARCHIVE_TABLE(archive, side->whiteners, m->components * 2 * m->variates, m->variates);
    CG_ARCHIVE_TABLE(archive, side->shifts, m->components, 2 * m->variates);
    CG_ARCHIVE_TABLE(archive, side->log_heights, 1, m->components);
}

void cg_matcher_fields(cg_archive *archive, cg_matcher *m, const cg_transform *const sketches[2])
{
    cg_archive_integer(archive, &m->variates, 0, CG_MATCHER_VARIATES);
    if (m->variates == 0)
        return;
    cg_archive_integer(archive, &m->components, 1, CG_MATCHER_COMPONENTS);
    for (int side = 0; side < 2; side++)
        side_fields(archive, m, side, sketches[side]);
    CG_ARCHIVE_TABLE(archive, m->emphasis, 1, m->variates);
    CG_ARCHIVE_TABLE(archive, m->log_heights, 1, m->components);
    cg_archive_real(archive, &m->slope);
    cg_archive_real(archive, &m->offset);
}

#include "audit/score/profile.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/products.h"
#include "kernels/rows.h"

#include <math.h>

static const cg_fold_model *model_of(const cg_profiler *p)
{
    return &p->scoring->scorer->folds[p->fold];
}

static int64_t length_of(const cg_profiler *p, cg_clue clue)
{
    return p->starts[clue + 1] - p->starts[clue];
}

static float power_of(int64_t dimensions)
{
    return (CG_DEGREES_OF_FREEDOM + (float)dimensions) / 2;
}

corregen_status cg_profiler_open(cg_profiler *p, const cg_scoring *scoring, int fold,
                                 int64_t most_rows, cg_arena *arena)
{
    *p = (cg_profiler){scoring, .fold = fold};
    const cg_fold_model *m = model_of(p);
    const int64_t variates = scoring->scorer->variates;
    /* For the density: each component's v, then each one's |u|^2, then the log of the marginal. */
    const int64_t lengths[] = {m->components * (variates + 1) + 1, variates, m->prototypes,
                               cg_part_width(scoring->sides[0].reading, CG_COLUMNS)};
    for (int clue = 0; clue < CG_HOST; clue++)
        p->starts[clue + 1] = p->starts[clue] + (scoring->weights[clue] != 0 ? lengths[clue] : 0);
    for (int64_t k = 0; k < m->components; k++)
        p->flatness[k] = expf(-m->log_heights[k] / power_of(2 * variates));
    int64_t widest = 0;
    for (int i = 0; i < 2 * CG_PARTS; i++)
        widest = cg_max(widest, cg_part_width(scoring->sides[i % 2].reading, i / 2));
    const int64_t rows = cg_min(most_rows, CG_PROFILED_ROWS);
    p->inputs = CG_NEW_TABLE(arena, float, rows, widest);
    p->others = CG_NEW_TABLE(arena, float, rows, widest);
    p->variates = CG_NEW_TABLE(arena, float, rows, variates);
    p->products = CG_NEW_TABLE(arena, float, rows,
                               cg_max(m->components * 2 * variates, length_of(p, CG_PROTOTYPES)));
    return cg_arena_status(arena);
}

typedef struct block {
    const cg_profiler *profiler;
    const cg_kernels *kernels;
    int side;
    const int32_t *rows;
    const int32_t *blended;
    int64_t count;
    float *profiles;
    cg_points inputs; /* the part that was read last */
} block;

static float *place_of(const block *b, int64_t row, cg_clue clue)
{
    return b->profiles + row * cg_profile_width(b->profiler) + b->profiler->starts[clue];
}

static corregen_status read_part(block *b, int64_t part)
{
    const cg_profiler *p = b->profiler;
    const cg_features *features = &p->scoring->sides[b->side];
    b->inputs = (cg_points){p->inputs, b->count, cg_part_width(features->reading, part)};
    CG_TRY(cg_features_read(features, part, b->rows, b->count, p->inputs));
    if (!b->blended)
        return CORREGEN_OK;
    CG_TRY(cg_features_read(features, part, b->blended, b->count, p->others));
    b->kernels->combine(p->inputs, 0.5F, p->inputs, 0.5F, p->others, b->count * b->inputs.columns);
    return CORREGEN_OK;
}

/* The best component stands for the mixture: in so many dimensions the others add nothing. */
static void describe_densities(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const block *b = context;
    const cg_fold_model *m = model_of(b->profiler);
    const cg_fold_side *side = &m->sides[b->side];
    const int64_t variates = b->profiler->scoring->scorer->variates;
    const int64_t width = m->components * 2 * variates;
    for (int64_t i = begin; i < end; i++) {
        float *whitened = b->profiler->products + i * width;
        float *out = place_of(b, i, CG_DENSITY);
        float *squares = out + m->components * variates;
        float best = -INFINITY;
        b->kernels->combine(whitened, 1, whitened, -1, side->shifts, width);
        for (int64_t k = 0; k < m->components; k++, whitened += 2 * variates) {
            cg_copy(out + k * variates, whitened + variates, variates);
            squares[k] = b->kernels->dot(whitened, whitened, variates);
            const float own = side->log_heights[k] -
                              power_of(variates) * logf(1 + squares[k] / CG_DEGREES_OF_FREEDOM);
            best = own > best ? own : best;
        }
        squares[m->components] = best;
    }
}

/* A row belongs to the prototypes that are over half as near as its nearest, by cosine. */
static void describe_memberships(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const block *b = context;
    const int64_t count = length_of(b->profiler, CG_PROTOTYPES);
    for (int64_t i = begin; i < end; i++) {
        const float *nearness = b->profiler->products + i * count;
        const float least = b->kernels->maximum(nearness, count) / 2;
        float *out = place_of(b, i, CG_PROTOTYPES);
#pragma omp simd
        for (int64_t k = 0; k < count; k++)
            out[k] = nearness[k] - least;
        b->kernels->relu(out, count);
        b->kernels->multiply(out, out, 1, count);
        cg_unit_rows(b->kernels, out, 1, count, out, NULL);
    }
}

static corregen_status describe_block(block *b)
{
    const cg_profiler *p = b->profiler;
    const cg_device *device = p->scoring->device;
    const cg_scorer *scorer = p->scoring->scorer;
    const cg_fold_side *side = &model_of(p)->sides[b->side];
    const int64_t variates = scorer->variates;
    CG_TRY(read_part(b, scorer->inputs[b->side]));
    cg_map_to_variates(device, scorer, p->fold, b->side, &b->inputs, p->variates);
    if (length_of(p, CG_DENSITY) > 0) {
        const int64_t width = model_of(p)->components * 2 * variates;
        cg_row_products(device, b->count, width, variates, p->variates, side->whiteners,
                        p->products);
        cg_parallel_ranges(device->threads, b->count, width, describe_densities, b);
    }
    for (int64_t i = 0; length_of(p, CG_AGREEMENT) > 0 && i < b->count; i++) {
        float *row = p->variates + i * variates;
        b->kernels->multiply(row, scorer->correlations, 1, variates);
        cg_unit_rows(b->kernels, row, 1, variates, place_of(b, i, CG_AGREEMENT), NULL);
    }
    if (length_of(p, CG_SHARED) > 0 && scorer->inputs[b->side] != CG_COLUMNS)
        CG_TRY(read_part(b, CG_COLUMNS));
    for (int64_t i = 0; length_of(p, CG_SHARED) > 0 && i < b->count; i++)
        cg_unit_rows(b->kernels, cg_point(&b->inputs, i), 1, b->inputs.columns,
                     place_of(b, i, CG_SHARED), NULL);
    const int64_t prototypes = length_of(p, CG_PROTOTYPES);
    if (prototypes == 0)
        return CORREGEN_OK;
    CG_TRY(read_part(b, CG_SKETCH));
    cg_unit_rows(b->kernels, p->inputs, b->count, b->inputs.columns, p->inputs, NULL);
    cg_row_products(device, b->count, prototypes, b->inputs.columns, p->inputs, side->prototypes,
                    p->products);
    cg_parallel_ranges(device->threads, b->count, prototypes, describe_memberships, b);
    return CORREGEN_OK;
}

corregen_status cg_write_profiles(const cg_profiler *p, int side, const int32_t *rows,
                                  const int32_t *blended, int64_t count, float *profiles)
{
    for (int64_t first = 0; first < count; first += CG_PROFILED_ROWS) {
        block b = {p,
                   p->scoring->device->kernels,
                   side,
                   rows + first,
                   blended ? blended + first : NULL,
                   .count = cg_min(CG_PROFILED_ROWS, count - first)};
        b.profiles = profiles + first * cg_profile_width(p);
        CG_TRY(describe_block(&b));
    }
    return CORREGEN_OK;
}

/* A component's density is (flatness * (1 + square / freedom))^-power. */
static float log_density_ratio(const cg_profiler *p, const float *a, const float *b)
{
    const cg_kernels *kernels = p->scoring->device->kernels;
    const int64_t variates = p->scoring->scorer->variates;
    const int64_t components = model_of(p)->components;
    const int64_t last = length_of(p, CG_DENSITY) - 1;
    float least = INFINITY;
    for (int64_t k = 0; k < components; k++) {
        const float square =
            a[components * variates + k] +
            kernels->squared_distance(a + k * variates, b + k * variates, variates);
        const float own = p->flatness[k] * (1 + square / CG_DEGREES_OF_FREEDOM);
        least = own < least ? own : least;
    }
    const float ratio = -power_of(2 * variates) * logf(least) - a[last] - b[last];
    return isfinite(ratio) ? ratio : 0;
}

void cg_compare_profiles(const cg_profiler *p, const float *a, const float *b, float *clues)
{
    const cg_kernels *kernels = p->scoring->device->kernels;
    clues[CG_DENSITY] = length_of(p, CG_DENSITY) > 0 ? log_density_ratio(p, a, b) : 0;
    for (int clue = CG_AGREEMENT; clue < CG_HOST; clue++)
        clues[clue] = kernels->dot(a + p->starts[clue], b + p->starts[clue], length_of(p, clue));
    clues[CG_PROTOTYPES] = sqrtf(clues[CG_PROTOTYPES]);
}

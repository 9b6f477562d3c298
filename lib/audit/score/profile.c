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
    return p->scoring->weights[clue] != 0 ? p->lengths[clue] : 0;
}

static float power_of(int64_t dimensions)
{
    return (CG_DEGREES_OF_FREEDOM + (float)dimensions) / 2;
}

enum {
    JOINT = 2
};

static void lay_out(cg_profiler *p, int fold)
{
    p->fold = fold;
    const cg_scoring *s = p->scoring;
    const int64_t variates = s->scorer->variates;
    p->lanes = cg_whitening_of(model_of(p), variates, 0).lanes;
    /* For the density: the whitened row, and then the log of its marginal. */
    const int64_t lengths[] = {p->lanes * (variates + 1) + 1, variates, model_of(p)->prototypes,
                               cg_part_width(s->sides[0].reading, CG_COLUMNS)};
    for (int clue = 0; clue < CG_HOST; clue++)
        p->starts[clue + 1] =
            p->starts[clue] +
            (s->weights[clue] != 0 ? cg_divide_up(lengths[clue], CG_PANEL) * CG_PANEL : 0);
    memcpy(p->lengths, lengths, sizeof lengths);
}

/* A component's density is (flatness * (freedom + square))^-power. */
void cg_profiler_use_fold(cg_profiler *p, int fold)
{
    lay_out(p, fold);
    const cg_fold_model *m = model_of(p);
    const float *heights[] = {m->sides[0].log_heights, m->sides[1].log_heights, m->log_heights};
    for (int kind = 0; kind <= JOINT; kind++) {
        const float power = power_of((kind == JOINT ? 2 : 1) * p->scoring->scorer->variates);
        for (int64_t k = 0; k < p->lanes; k++)
            p->flatness[kind][k] = k < m->components
                                       ? expf(-heights[kind][k] / power) / CG_DEGREES_OF_FREEDOM
                                       : INFINITY;
    }
}

corregen_status cg_profiler_open(cg_profiler *p, const cg_scoring *scoring, int64_t most_rows,
                                 cg_arena *arena, int64_t *width)
{
    *p = (cg_profiler){.scoring = scoring};
    const int64_t variates = scoring->scorer->variates;
    int64_t prototypes = 0;
    *width = 1;
    for (int fold = 0; fold < CG_FOLDS; fold++) {
        lay_out(p, fold);
        *width = cg_max(*width, cg_profile_width(p));
        prototypes = cg_max(prototypes, length_of(p, CG_PROTOTYPES));
    }
    int64_t widest = 0;
    for (int i = 0; i < 2 * CG_PARTS; i++)
        widest = cg_max(widest, cg_part_width(scoring->sides[i % 2].reading, i / 2));
    const int64_t rows = cg_min(most_rows, CG_PROFILED_ROWS);
    p->inputs = CG_NEW_TABLE(arena, float, rows, widest);
    p->others = CG_NEW_TABLE(arena, float, rows, widest);
    p->variates = CG_NEW_TABLE(arena, float, rows, variates);
    p->products = CG_NEW_TABLE(arena, float, rows, prototypes);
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
    const cg_profiler *p = b->profiler;
    const cg_whitening w = cg_whitening_of(model_of(p), p->scoring->scorer->variates, b->side);
    b->kernels->whiten_rows(&w, p->variates + begin * w.variates, end - begin,
                            place_of(b, begin, CG_DENSITY), cg_profile_width(p));
    for (int64_t i = begin; i < end; i++) {
        float *out = place_of(b, i, CG_DENSITY);
        const float least = b->kernels->least_distance(out, out, 0, w.lanes, CG_DEGREES_OF_FREEDOM,
                                                       p->flatness[b->side]);
        out[length_of(p, CG_DENSITY) - 1] = -power_of(w.variates) * logf(least);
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
    if (length_of(p, CG_DENSITY) > 0)
        cg_parallel_ranges(device->threads, b->count, length_of(p, CG_DENSITY), describe_densities,
                           b);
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

static float log_density_ratio(const cg_profiler *p, const float *a, const float *b)
{
    const cg_kernels *kernels = p->scoring->device->kernels;
    const int64_t variates = p->scoring->scorer->variates;
    const int64_t last = length_of(p, CG_DENSITY) - 1;
    const float least = kernels->least_distance(a, b, variates, p->lanes, CG_DEGREES_OF_FREEDOM,
                                                p->flatness[JOINT]);
    const float ratio = -power_of(2 * variates) * logf(least) - a[last] - b[last];
    return isfinite(ratio) ? ratio : 0;
}

void cg_compare_profiles(const cg_profiler *p, const float *a, const float *b, float *clues)
{
    const cg_kernels *kernels = p->scoring->device->kernels;
    clues[CG_DENSITY] = length_of(p, CG_DENSITY) > 0 ? log_density_ratio(p, a, b) : 0;
    for (int clue = CG_AGREEMENT; clue < CG_HOST; clue++)
        clues[clue] =
            length_of(p, clue) == 0
                ? 0
                : kernels->dot(a + p->starts[clue], b + p->starts[clue], length_of(p, clue));
    clues[CG_PROTOTYPES] = sqrtf(clues[CG_PROTOTYPES]);
}

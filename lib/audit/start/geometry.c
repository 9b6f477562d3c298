#include "audit/start/geometry.h"

#include "audit/start/centers.h"
#include "audit/start/start.h"
#include "core/error.h"
#include "core/numbers.h"
#include "index/index.h"
#include "kernels/products.h"
#include "kernels/rows.h"

enum {
    FEWEST_ROWS = 50, /* of a side */
    MOST_ROWS = 4096,
    PROBES = 256,
    ROUNDS = 16, /* of refinement, from CG_LEADING components to all */
    STARTS = 2
};

/* Of the columns: those that one start prefers to the other's choice. Chance gives a half. */
#define ROUGH_DISAGREEMENT 0.25
#define GROUP_DISAGREEMENT 0.03
#define ROW_AGREEMENT      0.25 /* of the pairs that a start is sure of */
#define RIDGE_PAIRS        150  /* CCA is damped as for so few pairs, as most are wrong */

/* A sample of each side, with the known pairs first. */
typedef struct layout {
    const cg_match *match;
    const cg_device *device;
    int64_t known;
    int32_t *rows[2];
    cg_points sketches[2];
    float *inputs[2]; /* room for a table of each side's leading components */
    float *places[2]; /* and for one in the joint space */
    float *biases[2];
    int32_t *nearest[2];
} layout;

/* ---- An alignment ---- */

static void read_leading(const cg_kernels *kernels, const float *sketch, int64_t width,
                         const float *mean, float *out)
{
    cg_unit_rows(kernels, sketch, 1, width, out, NULL);
    kernels->combine(out, 1, out, -1, mean, width);
}

void cg_align_rows(const cg_device *device, const cg_alignment *a, int side,
                   const cg_points *sketches, float *out)
{
    for (int64_t i = 0; i < sketches->rows; i++, out += a->variates) {
        float leading[CG_MAX_VARIATES];
        read_leading(device->kernels, cg_point(sketches, i), a->widths[side], a->means[side],
                     leading);
        cg_row_products(device, 1, a->variates, a->widths[side], leading, a->maps[side], out);
        cg_unit_rows(device->kernels, out, 1, a->variates, out, NULL);
    }
}

/* Sets the alignment's widths and means, and `inputs`. */
static void take_leading(const layout *l, int64_t width, cg_alignment *a, cg_points inputs[2])
{
    const cg_kernels *kernels = l->device->kernels;
    for (int side = 0; side < 2; side++) {
        const int64_t rows = l->sketches[side].rows;
        const int64_t own = a->widths[side] = cg_min(width, l->sketches[side].columns);
        float *x = l->inputs[side];
        inputs[side] = (cg_points){x, rows, own};
        for (int64_t i = 0; i < rows; i++)
            cg_unit_rows(kernels, cg_point(&l->sketches[side], i), 1, own, x + i * own, NULL);
        kernels->column_sums(x, rows, own, a->means[side]);
        kernels->scale(a->means[side], a->means[side], 1 / (float)rows, own);
        for (int64_t i = 0; i < rows; i++)
            kernels->combine(x + i * own, 1, x + i * own, -1, a->means[side], own);
    }
    a->variates = cg_min(a->widths[0], a->widths[1]);
}

/* CCA, with each variate scaled by its correlation. */
static corregen_status fit_maps(const layout *l, const cg_points inputs[2], const float *cross,
                                cg_arena *scratch, cg_alignment *a)
{
    const cg_kernels *kernels = l->device->kernels;
    cg_marginal m[2];
    for (int side = 0; side < 2; side++)
        CG_TRY(cg_measure_points(l->device, &inputs[side], scratch, &m[side]));
    const cg_cca_task task = {{&m[0], &m[1]}, RIDGE_PAIRS * sqrt((double)a->variates),
                              a->variates,    1,
                              cross,          {a->maps[0], a->maps[1]}};
    CG_TRY(cg_solve_cca(l->device, &task, scratch));
    for (int64_t c = 0; c < a->variates; c++) {
        const float r = cg_correlation_of(&task, c);
        for (int side = 0; side < 2; side++) {
            float *map = a->maps[side] + c * a->widths[side];
            kernels->scale(map, map, r, a->widths[side]);
        }
    }
    return CORREGEN_OK;
}

/* Of row i with column partners[i], where that is not -1. */
static void measure_cross(const layout *l, const cg_points inputs[2], const int32_t *partners,
                          int64_t rows, float *cross)
{
    const int64_t width = inputs[1].columns;
    float pairs = 0;
    cg_zero(cross, inputs[0].columns * width);
    for (int64_t i = 0; i < rows; i++) {
        const int64_t j = partners[i];
        pairs += (float)(j >= 0);
        for (int64_t c = 0; j >= 0 && c < inputs[0].columns; c++)
            l->device->kernels->combine(cross + c * width, 1, cross + c * width,
                                        cg_point(&inputs[0], i)[c], cg_point(&inputs[1], j), width);
    }
    l->device->kernels->scale(cross, cross, 1 / fmaxf(1, pairs), inputs[0].columns * width);
}

/* Each start has its own part of the known pairs, or they would agree for that reason. */
static corregen_status align_groups(const layout *l, int start, cg_random random, cg_arena *scratch,
                                    cg_alignment *a)
{
    cg_points inputs[2];
    float hint[CG_LEADING * CG_LEADING];
    float cross[CG_LEADING * CG_LEADING] = {0};
    take_leading(l, CG_LEADING, a, inputs);
    int32_t *partners = l->nearest[0];
    for (int32_t i = 0; i < l->known; i++)
        partners[i] = i % STARTS == start ? i : -1;
    measure_cross(l, inputs, partners, l->known, hint);
    CG_TRY(cg_match_centers(l->device, inputs, l->known > start ? hint : NULL, random, scratch,
                            cross));
    return fit_maps(l, inputs, cross, scratch, a);
}

/* ---- From groups to rows ---- */

static cg_points place_rows(const layout *l, const cg_alignment *a, int side)
{
    cg_align_rows(l->device, a, side, &l->sketches[side], l->places[side]);
    return (cg_points){l->places[side], l->sketches[side].rows, a->variates};
}

/* Gives each row the column that is its nearest and has it as its own, or -1. A point counts for
 * less the nearer its own nearest is, as some points would else be nearest to very many. */
static corregen_status pair_mutually(const layout *l, const cg_alignment *a, cg_arena *scratch,
                                     int32_t *partners)
{
    const cg_points places[2] = {place_rows(l, a, 0), place_rows(l, a, 1)};
    for (int pass = 0; pass < 3; pass++) {
        const int side = pass % 2;
        const cg_index index = {places[!side], .biases = pass == 0 ? NULL : l->biases[!side]};
        CG_TRY(cg_index_search(&index, l->device, &places[side],
                               (cg_neighbors){1, l->nearest[side], NULL}, scratch));
        for (int64_t i = 0; i < places[side].rows; i++)
            l->biases[side][i] =
                -l->device->kernels->dot(cg_point(&places[side], i),
                                         cg_point(&places[!side], cg_max(0, l->nearest[side][i])),
                                         a->variates) /
                2;
    }
    for (int32_t i = 0; i < places[0].rows; i++) {
        const int32_t j = l->nearest[0][i];
        partners[i] = i < l->known ? i : j >= l->known && l->nearest[1][j] == i ? j : -1;
    }
    return CORREGEN_OK;
}

/* Each round learns from a part of the pairs, so that none keeps vouching for itself. */
static corregen_status refine(const layout *l, cg_random random, cg_alignment *a, cg_arena *scratch,
                              int32_t *partners)
{
    float *cross = CG_NEW_TABLE(scratch, float, CG_MAX_VARIATES, CG_MAX_VARIATES);
    CG_TRY(cg_arena_status(scratch));
    for (int round = 0; round < ROUNDS; round++) {
        CG_TRY(pair_mutually(l, a, scratch, partners));
        for (int64_t i = l->known; i < l->sketches[0].rows; i++)
            partners[i] = cg_random_below(&random, 3) > 0 ? partners[i] : -1;
        const double growth = fmin(1, fmax(0, (round - 2.0) / (ROUNDS - 4)));
        cg_points inputs[2];
        take_leading(l, llround(CG_LEADING * pow((double)CG_MAX_VARIATES / CG_LEADING, growth)), a,
                     inputs);
        measure_cross(l, inputs, partners, inputs[0].rows, cross);
        CG_TRY(fit_maps(l, inputs, cross, scratch, a));
    }
    return pair_mutually(l, a, scratch, partners);
}

/* ---- Comparing the starts ---- */

static double measure_disagreement(const layout *l, const cg_alignment starts[STARTS])
{
    const int64_t probes = cg_min(PROBES, l->sketches[0].rows);
    const int64_t columns = l->sketches[1].rows;
    int32_t choices[PROBES] = {0};
    double preferred = 0;
    for (int start = 0; start < STARTS; start++) {
        const cg_points places[2] = {place_rows(l, &starts[start], 0),
                                     place_rows(l, &starts[start], 1)};
        float *cosines = l->biases[1];
        for (int64_t i = 0; i < probes; i++) {
            cg_row_products(l->device, 1, columns, places[0].columns,
                            cg_point(&places[0], places[0].rows - 1 - i), places[1].values,
                            cosines);
            for (int32_t j = 0; j < columns; j++)
                if (start == 0 && cosines[j] > cosines[choices[i]])
                    choices[i] = j;
                else if (start > 0)
                    preferred += cosines[j] > cosines[choices[i]];
        }
    }
    return preferred / (double)(probes * columns);
}

static bool believe_agreed(const layout *l, int32_t *const partners[STARTS])
{
    double sure = 0;
    double agreed = 0;
    for (int64_t i = l->known; i < l->sketches[0].rows; i++) {
        sure += partners[0][i] >= 0;
        agreed += partners[0][i] >= 0 && partners[0][i] == partners[1][i];
    }
    if (agreed < fmax(FEWEST_ROWS, ROW_AGREEMENT * sure))
        return false;
    cg_believe_only_known(l->match);
    for (int64_t i = l->known; i < l->sketches[0].rows; i++)
        if (partners[0][i] >= 0 && partners[0][i] == partners[1][i])
            cg_believe(&l->match->pairs[l->rows[0][i]], l->rows[1][partners[0][i]]);
    return true;
}

/* ---- The whole ---- */

static corregen_status draw_side(layout *l, int side, cg_random *random, cg_arena *arena)
{
    const cg_match *m = l->match;
    int64_t *others = CG_NEW(arena, int64_t, m->data->rows);
    bool *is_known = CG_NEW(arena, bool, m->data->rows);
    int32_t *rows = l->rows[side] = CG_NEW(arena, int32_t, MOST_ROWS);
    CG_TRY(cg_arena_status(arena));
    int64_t count = l->known = 0;
    for (int32_t row = 0; row < m->data->rows && l->known < MOST_ROWS / 2; row++)
        if (cg_is_known(m, row)) {
            rows[l->known] = side == 0 ? row : m->pairs[row].listed;
            is_known[rows[l->known++]] = true;
        }
    for (int64_t row = 0; row < m->data->rows; row++)
        if (cg_has_side(m, side, row) && !is_known[row])
            others[count++] = row;
    const int64_t drawn = cg_min(count, MOST_ROWS - l->known);
    cg_random_draw(random, others, count, drawn);
    for (int64_t i = 0; i < drawn; i++)
        rows[l->known + i] = (int32_t)others[i];

    const cg_features *features = &m->scoring.sides[side];
    const int64_t total = l->known + drawn;
    const int64_t width = cg_part_width(features->reading, CG_SKETCH);
    float *sketches = CG_NEW_TABLE(arena, float, total, width);
    l->sketches[side] = (cg_points){sketches, total, width};
    l->inputs[side] = CG_NEW_TABLE(arena, float, total, CG_MAX_VARIATES);
    l->places[side] = CG_NEW_TABLE(arena, float, total, CG_MAX_VARIATES);
    l->biases[side] = CG_NEW(arena, float, total);
    l->nearest[side] = CG_NEW(arena, int32_t, total);
    CG_TRY(cg_arena_status(arena));
    return cg_features_read(features, CG_SKETCH, rows, total, sketches);
}

static corregen_status lay_over(layout *l, cg_random random, cg_geometry *geometry,
                                cg_arena *scratch)
{
    for (int side = 0; side < 2; side++)
        CG_TRY(draw_side(l, side, &random, scratch));
    cg_alignment *starts = CG_NEW(scratch, cg_alignment, STARTS);
    int32_t *const partners[STARTS] = {CG_NEW(scratch, int32_t, l->sketches[0].rows),
                                       CG_NEW(scratch, int32_t, l->sketches[0].rows)};
    CG_TRY(cg_arena_status(scratch));
    if (cg_min(l->sketches[0].rows, l->sketches[1].rows) < FEWEST_ROWS)
        return CORREGEN_OK;
    for (int start = 0; start < STARTS; start++)
        CG_TRY(align_groups(l, start, cg_random_branch(random, start), scratch, &starts[start]));
    const double disagreement = measure_disagreement(l, starts);
    if (disagreement > ROUGH_DISAGREEMENT)
        return CORREGEN_OK;
    geometry->groups = starts[0];
    geometry->agreement = disagreement > GROUP_DISAGREEMENT ? CG_AGREE_ROUGHLY : CG_AGREE_ON_GROUPS;
    for (int start = 0; start < STARTS; start++)
        CG_TRY(refine(l, cg_random_branch(random, STARTS + start), &starts[start], scratch,
                      partners[start]));
    if (believe_agreed(l, partners))
        geometry->agreement = CG_AGREE_ON_ROWS;
    return CORREGEN_OK;
}

corregen_status cg_lay_over(const cg_match *match, uint64_t seed, cg_geometry *geometry)
{
    cg_arena scratch = cg_arena_like(match->scoring.memory);
    geometry->agreement = CG_AGREE_ON_NOTHING;
    layout l = {match, .device = match->scoring.device};
    return cg_arena_release(
        &scratch, lay_over(&l, cg_random_stream(seed, CG_RANDOM_AUDIT, 1), geometry, &scratch));
}

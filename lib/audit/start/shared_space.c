/* A start that needs no pairs, where one encoder made both views. A row's nearest column is its
 * partner if it stands out from the next ones. How far a mere stranger can stand out is seen among
 * the rows of side 0 themselves, so a space that is not shared, or unrelated piles, give nothing.
 */
#include "audit/start/start.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"
#include "index/index.h"
#include "kernels/rows.h"

enum {
    MOST_PROBES = 4096,
    NEAREST = 12,
    STRANGER_COST = 2,
    LEAST_MARGIN = 6
};

#define SAME 0.9999F

typedef struct search {
    const cg_match *match;
    int32_t *probes;
    cg_points queries;
    int32_t *partners;
    uint64_t *leads[2]; /* of the probes' nearest rows in each side, rising */
} search;

static corregen_status read_units(const search *s, int side, const int32_t *rows, int64_t count,
                                  float *units)
{
    const cg_features *features = &s->match->scoring.sides[side];
    CG_TRY(cg_features_read(features, CG_COLUMNS, rows, count, units));
    cg_unit_rows(features->device->kernels, units, count, s->queries.columns, units, NULL);
    return CORREGEN_OK;
}

static int64_t list_rows(const cg_match *m, int side, int32_t *rows)
{
    int64_t count = 0;
    for (int32_t row = 0; row < m->data->rows; row++)
        if (cg_has_side(m, side, row))
            rows[count++] = row;
    return count;
}

/* The first's lead over the second, as a multiple of the second's over the later ones. In its own
 * side, a row and its copies are passed over. */
static float lead_of(const float *cosines, int side)
{
    int first = 0;
    while (side == 0 && first < NEAREST / 2 - 1 && cosines[first] > SAME)
        first++;
    const float lead = (cosines[first] - cosines[first + 1]) /
                       (cosines[first + 1] - cosines[first + NEAREST / 2] + 1e-4F);
    return isfinite(lead) ? lead : 0;
}

static corregen_status measure_leads(const search *s, int side, cg_arena *scratch)
{
    const cg_match *m = s->match;
    const int64_t probes = s->queries.rows;
    int32_t *rows = CG_NEW(scratch, int32_t, m->data->rows);
    float *units = CG_NEW_TABLE(scratch, float, m->data->rows, s->queries.columns);
    float *claims = CG_NEW(scratch, float, m->data->rows); /* the best cosine with each */
    const cg_neighbors near = {NEAREST, CG_NEW_TABLE(scratch, int32_t, probes, NEAREST),
                               CG_NEW_TABLE(scratch, float, probes, NEAREST)};
    CG_TRY(cg_arena_status(scratch));
    cg_index index = {.points = {units, list_rows(m, side, rows), s->queries.columns}};
    CG_TRY(read_units(s, side, rows, index.points.rows, units));
    CG_TRY(cg_index_bound_search(&index, m->scoring.device, scratch));
    CG_TRY(cg_index_search(&index, m->scoring.device, &s->queries, near, scratch));
    for (int64_t i = 0; i < probes; i++) {
        const int32_t found = near.found[i * NEAREST];
        s->partners[i] = found < 0 ? -1 : rows[found];
        if (found >= 0)
            claims[found] = fmaxf(claims[found], near.scores[i * NEAREST]);
    }
    for (int64_t i = 0; i < probes; i++) {
        const float *cosines = near.scores + i * NEAREST;
        const bool outbid = s->partners[i] < 0 || cosines[0] < claims[near.found[i * NEAREST]];
        s->leads[side][i] = cg_float_key(side == 1 && outbid ? 0 : lead_of(cosines, side), i);
    }
    cg_sort_keys(s->leads[side], probes);
    return CORREGEN_OK;
}

/* How many of side 1's highest leads most outnumber those of side 0. */
static int64_t count_standing_out(const search *s)
{
    const int64_t probes = s->queries.rows;
    int64_t most = 0;
    int64_t widest = LEAST_MARGIN;
    for (int64_t taken = 1, strangers = 0; taken <= probes; taken++) {
        while (strangers < probes && cg_key_number(s->leads[0][probes - 1 - strangers]) >=
                                         cg_key_number(s->leads[1][probes - taken]))
            strangers++;
        const int64_t margin = taken - STRANGER_COST * strangers;
        most = margin >= widest ? taken : most;
        widest = cg_max(widest, margin);
    }
    return most;
}

static corregen_status believe(search *s, cg_arena *arena)
{
    const cg_match *m = s->match;
    s->probes = CG_NEW(arena, int32_t, m->data->rows);
    CG_TRY(cg_arena_status(arena));
    const int64_t present = list_rows(m, 0, s->probes);
    const int64_t probes = cg_min(MOST_PROBES, present);
    const int64_t width = cg_part_width(m->scoring.sides[0].reading, CG_COLUMNS);
    float *queries = CG_NEW_TABLE(arena, float, probes, width);
    s->queries = (cg_points){queries, probes, width};
    s->partners = CG_NEW(arena, int32_t, probes);
    for (int side = 0; side < 2; side++)
        s->leads[side] = CG_NEW(arena, uint64_t, probes);
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < probes; i++)
        s->probes[i] = s->probes[i * present / probes];
    CG_TRY(read_units(s, 0, s->probes, probes, queries));
    for (int side = 0; side < 2; side++) {
        cg_arena scratch = cg_arena_like(arena);
        CG_TRY(cg_arena_release(&scratch, measure_leads(s, side, &scratch)));
    }
    cg_believe_only_known(m);
    for (int64_t i = probes - count_standing_out(s); i < probes; i++) {
        const int32_t probe = cg_key_item(s->leads[1][i]);
        if (!cg_is_known(m, s->probes[probe]))
            cg_believe(&m->pairs[s->probes[probe]], s->partners[probe]);
    }
    return CORREGEN_OK;
}

corregen_status cg_believe_shared_space(const cg_match *match)
{
    cg_arena arena = cg_arena_like(match->scoring.memory);
    return cg_arena_release(&arena, believe(&(search){.match = match}, &arena));
}

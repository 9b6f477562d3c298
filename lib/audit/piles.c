/* Matching two piles: the audit's EM without given pairs, and a joint space for what it finds. */
#include "audit/findings/results.h"
#include "audit/findings/verdicts.h"
#include "audit/handle.h"
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"

#include <inttypes.h>

_Static_assert(CG_MAX_VARIATES <= CORREGEN_MAX_JOINT_COLUMNS, "the joint space must fit");

enum {
    FEWEST_FINDS = 20
};

typedef struct piles {
    corregen_settings settings;
    corregen_results results;
    cg_device device;
    cg_arena *arena;
    cg_fitted_audit *fitted;
    const corregen_data *data; /* masked */
    cg_verdict *verdicts;      /* NULL unless a scorer was learned */
    corregen_link link;
    float *places; /* of all rows in the joint space */
    int64_t columns;
} piles;

static corregen_status list_known(piles *p, const int64_t *known, int64_t count)
{
    const int64_t ends[3] = {0, p->data->second_pile, p->data->rows};
    int32_t *partners = CG_NEW(p->arena, int32_t, p->data->rows);
    bool *seen = CG_NEW(p->arena, bool, p->data->rows);
    CG_TRY(cg_arena_status(p->arena));
    memset(partners, -1, (size_t)p->data->rows * sizeof *partners);
    for (int64_t i = 0; i < 2 * count; i++) {
        const int side = (int)(i % 2);
        if (known[i] < 0 || known[i] >= ends[side + 1] - ends[side] || seen[ends[side] + known[i]])
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "known pair %" PRId64 " has row %" PRId64 " of view %d, which is in an "
                           "earlier pair or does not exist",
                           i / 2, known[i], side);
        seen[ends[side] + known[i]] = true;
        if (side == 1 && p->data->presence[known[i - 1]] && p->data->presence[ends[1] + known[i]])
            partners[known[i - 1]] = (int32_t)(ends[1] + known[i]);
    }
    p->fitted->known = partners;
    return CORREGEN_OK;
}

/* ---- The joint space ---- */

static corregen_status place_block(const piles *p, const cg_features sides[2], int side,
                                   cg_row_list block, float *sketches)
{
    const cg_link *link = &p->fitted->audit.links[1];
    float *places = p->places + block.rows[0] * p->columns;
    if (p->verdicts) {
        const cg_scoring scoring = {&p->device, p->arena, &link->scorer, .sides = sides};
        CG_TRY(cg_find_keys(&scoring, 0, side, block, places));
        cg_unit_rows(p->device.kernels, places, block.count, p->columns, places, NULL);
    } else if (p->link == CORREGEN_LINK_GROUPS) {
        const cg_points rows = {sketches, block.count,
                                cg_part_width(sides[side].reading, CG_SKETCH)};
        CG_TRY(cg_features_read(&sides[side], CG_SKETCH, block.rows, block.count, sketches));
        cg_align_rows(&p->device, &p->fitted->geometry->groups, side, &rows, places);
    }
    for (int64_t i = 0; i < block.count; i++)
        if (p->link == CORREGEN_LINK_NONE || !p->data->presence[block.rows[i]])
            cg_fill(places + i * p->columns, p->columns, NAN);
    return CORREGEN_OK;
}

static corregen_status place_rows(piles *p)
{
    const cg_audit *audit = &p->fitted->audit;
    const int64_t ends[3] = {0, p->data->second_pile, p->data->rows};
    p->columns = p->verdicts                       ? audit->links[1].scorer.variates
                 : p->link == CORREGEN_LINK_GROUPS ? p->fitted->geometry->groups.variates
                                                   : 1;
    p->places = CG_NEW_TABLE(p->arena, float, p->data->rows, p->columns);
    float *sketches = CG_NEW_TABLE(p->arena, float, CG_READ_ROWS, CG_MAX_COMPONENTS);
    cg_features sides[2];
    for (int side = 0; side < 2; side++)
        CG_TRY(cg_features_open(&sides[side], &audit->readings[side], &p->device, p->data, side,
                                p->arena));
    for (int side = 0; side < 2; side++)
        for (int64_t first = ends[side]; first < ends[side + 1]; first += CG_READ_ROWS) {
            int32_t rows[CG_READ_ROWS] = {0};
            const cg_row_list block = {rows, cg_min(CG_READ_ROWS, ends[side + 1] - first)};
            for (int64_t i = 0; i < block.count; i++)
                rows[i] = (int32_t)(first + i);
            CG_TRY(place_block(p, sides, side, block, sketches));
        }
    return CORREGEN_OK;
}

static corregen_status write_embedding(const piles *p)
{
    const corregen_results *r = &p->results;
    const int64_t cells = p->data->rows * p->columns;
    if (r->embedding && r->embedding_capacity < cells)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                       "the embedding needs room for %" PRId64 " floats, not %" PRId64, cells,
                       r->embedding_capacity);
    if (r->embedding)
        cg_copy(r->embedding, p->places, cells);
    if (!r->take_embedding)
        return CORREGEN_OK;
    return cg_callback_result(r->take_embedding(r->user, 0, p->data->rows, p->columns, p->places),
                              "take_embedding");
}

/* For each row of the first pile, its two nearest among the rows of the data. It spoils `places`.
 */
static corregen_status find_nearest(const piles *p, int32_t *nearest)
{
    const int64_t first = p->data->second_pile;
    int32_t *present = CG_NEW(p->arena, int32_t, p->data->rows - first);
    CG_TRY(cg_arena_status(p->arena));
    cg_index index = {.points = {p->places + first * p->columns, 0, p->columns}};
    for (int32_t row = 0; row < p->data->rows; row++) {
        float *place = p->places + row * p->columns;
        if (!p->data->presence[row]) {
            cg_zero(place, p->columns);
        } else if (row >= first) {
            memmove(p->places + (first + index.points.rows) * p->columns, place,
                    (size_t)p->columns * sizeof *place);
            present[index.points.rows++] = row;
        }
    }
    CG_TRY(cg_index_bound_search(&index, &p->device, p->arena));
    CG_TRY(cg_index_search(&index, &p->device, &(cg_points){p->places, first, p->columns},
                           (cg_neighbors){2, nearest, NULL}, p->arena));
    for (int64_t i = 0; i < 2 * first; i++)
        nearest[i] = nearest[i] < 0 || !p->data->presence[i / 2] ? -1 : present[nearest[i]];
    return CORREGEN_OK;
}

/* ---- The results ---- */

/* Its columns are rows of the data. `nearest` is NULL where the posterior says it all. */
static cg_entry entry_of(const piles *p, int32_t row, const int32_t *nearest)
{
    cg_entry e = {NAN,           CG_NOBODY,  CG_NOBODY, CG_NOBODY, CORREGEN_PAIR_ABSENT,
                  .related = -1, .group = -1};
    const cg_pair *pair = p->verdicts ? &p->fitted->pairing.links[1].pairs[row] : NULL;
    if (nearest) {
        e.best.column = nearest[2 * (int64_t)row];
        e.runner_up.column = nearest[2 * (int64_t)row + 1];
    } else if (pair && p->data->presence[row]) {
        e.best = (cg_belief){pair->others[0], pair->probabilities[0]};
        e.runner_up = (cg_belief){pair->others[1], pair->probabilities[1]};
    }
    if (p->fitted->known[row] >= 0) {
        e.finding = CORREGEN_PAIR_RIGHT;
        e.partner = e.best = (cg_belief){p->fitted->known[row], 1};
        e.runner_up = CG_NOBODY;
    } else if (pair && p->link == CORREGEN_LINK_ROWS &&
               p->verdicts[row].finding == CORREGEN_PAIR_MOVED) {
        e.finding = CORREGEN_PAIR_MOVED;
        e.partner = e.best;
    }
    return e;
}

static cg_belief within_second_pile(const piles *p, cg_belief belief)
{
    belief.column -= belief.column < 0 ? 0 : (int32_t)p->data->second_pile;
    return belief;
}

static void write_rows(const piles *p, const int32_t *nearest)
{
    const corregen_results *r = &p->results;
    const cg_entry blank = {NAN, CG_NOBODY, CG_NOBODY, CG_NOBODY, -1, .related = -1, .group = -1};
    for (int32_t row = 0; row < p->data->second_pile; row++) {
        cg_entry e = entry_of(p, row, nearest);
        e.best = within_second_pile(p, e.best);
        e.runner_up = within_second_pile(p, e.runner_up);
        e.partner = within_second_pile(p, e.partner);
        cg_write_entry(r, p->data, row, 0, blank);
        cg_write_entry(r, p->data, row, 1, e);
        CG_PUT(r->at_fault, row, -1);
        for (int view = 0; view < 2; view++)
            CG_PUT(r->unalignable, 2 * (int64_t)row + view, NAN);
    }
}

static void write_views(const piles *p)
{
    const corregen_results *r = &p->results;
    const bool verified = p->verdicts || p->fitted->geometry->agreement >= CG_AGREE_ON_GROUPS;
    for (int view = 0; view < 2; view++) {
        CG_PUT(r->link, view, (int32_t)(view == 0 ? CORREGEN_LINK_ROWS : p->link));
        CG_PUT(r->link_verified, view, view == 0 || verified);
        CG_PUT(r->mismatch_rate, view, NAN);
        CG_PUT(r->mismatch_rate_reliable, view, false);
        CG_PUT(r->mismatch_interval, view, NAN);
        CG_PUT(r->mismatch_interval, 2 + view, NAN);
        CG_PUT(r->similar_swap_recall, view, NAN);
    }
}

static corregen_status judge_link(piles *p)
{
    const cg_match *m = &p->fitted->pairing.links[1];
    if (!m->pairs) {
        const bool aligned = p->fitted->geometry->agreement != CG_AGREE_ON_NOTHING;
        p->link = aligned ? CORREGEN_LINK_GROUPS : CORREGEN_LINK_NONE;
        return CORREGEN_OK;
    }
    p->verdicts = CG_NEW(p->arena, cg_verdict, p->data->rows);
    CG_TRY(cg_arena_status(p->arena));
    CG_TRY(cg_reach_verdicts(m, p->arena, p->verdicts, &(int32_t){0}));
    int64_t seeking = 0;
    int64_t named = 0;
    for (int64_t row = 0; row < p->data->second_pile; row++) {
        seeking += p->fitted->known[row] < 0;
        named += p->verdicts[row].finding == CORREGEN_PAIR_MOVED;
    }
    /* A handful of finds in large piles are more often twins than partners. */
    p->link =
        named >= cg_min(FEWEST_FINDS, seeking / 4) ? CORREGEN_LINK_ROWS : CORREGEN_LINK_GROUPS;
    return CORREGEN_OK;
}

static corregen_status match(piles *p, const corregen_data *data, const int64_t *known,
                             int64_t known_count)
{
    cg_survey survey = {0};
    p->fitted = CG_NEW(p->arena, cg_fitted_audit, 1);
    CG_TRY(cg_arena_status(p->arena));
    CG_TRY(cg_survey_for_audit(&survey, data, &p->settings, p->arena));
    CG_TRY(cg_device_init(&p->device, &p->settings.values));
    p->data = survey.data;
    CG_TRY(list_known(p, known, known_count));
    CG_TRY(cg_audit_fit(p->fitted, &survey,
                        &(cg_surveyor){&p->device, &p->settings.values, p->arena}));
    const cg_device placing = cg_device_in_stage(&p->device, "embed");
    p->device = cg_device_in_place(&placing);
    CG_TRY(judge_link(p));
    CG_TRY(place_rows(p));
    CG_TRY(write_embedding(p));
    int32_t *nearest = NULL;
    if (p->link == CORREGEN_LINK_GROUPS && !p->verdicts) {
        nearest = CG_NEW_TABLE(p->arena, int32_t, data->second_pile, 2);
        CG_TRY(find_nearest(p, nearest));
    }
    write_rows(p, nearest);
    write_views(p);
    return CORREGEN_OK;
}

corregen_status corregen_match(const corregen_matrix *first, const corregen_matrix *second,
                               const int64_t *known, int64_t known_count,
                               const corregen_settings *settings,
                               const corregen_allocator *allocator, const corregen_results *results,
                               corregen_settings **chosen)
{
    if (chosen)
        *chosen = NULL;
    piles p = {.settings = cg_settings_snapshot(settings)};
    CG_TRY(CG_IMPORT(&p.results, results));
    if (p.results.cluster || p.results.confidence || p.results.levels || p.results.neighbors)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "a match gives no clusters");
    CG_TRY(cg_check_count(known_count, 0, known ? CORREGEN_MAX_ROWS : 0, "known_count"));
    corregen_data *data = NULL;
    CG_TRY(cg_data_create_piles(first, second, allocator, &data));
    cg_arena arena = cg_arena_like(&data->arena);
    p.arena = &arena;
    const corregen_status status = cg_arena_release(&arena, match(&p, data, known, known_count));
    corregen_data_free(data);
    cg_settings_drop_callbacks(&p.settings.values);
    return status == CORREGEN_OK && chosen ? corregen_settings_copy(&p.settings, allocator, chosen)
                                           : status;
}

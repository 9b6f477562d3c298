/* A row that is left over from a wrong pair may be a second measurement of another sample. The
 * suspect is the nearest row of its own view that has a partner. It is convicted if the leftover
 * row fits that partner too, or is far nearer to the suspect than to any other row. */
#include "audit/repair.h"

#include "audit/windows.h"
#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

enum {
    EM_STEPS = 10,
    PROBES = 64
};

#define PRIOR_SHARE 0.1 /* of the leftover rows that are duplicates */
#define PRIOR_ROWS  5
#define SURE        0.8

typedef struct search {
    const cg_repair *repair;
    const cg_device *device;
    int64_t columns;
    int32_t *owners; /* for each row of the view, its partner in view 0 or -1 */
    float *odds; /* for each leftover row: its likelihood as a duplicate, over that as a stranger */
    double owned;
    float *sketches[2];
    float *keys[2];
    float *probes; /* the keys of some owned rows, as queries */
    cg_profiles profiles[2];
    int64_t *suspects;
    int32_t *found;
    float *scores;
} search;

static bool is_left_over(const cg_repair *r, int64_t row)
{
    const cg_mend *mend = &r->mends[row];
    return cg_is_judged(r, row) && r->verdicts[row].probability < 0.5F && mend->claimed < 0.5F &&
           !mend->moved;
}

/* With one more column, the largest dot product is the least distance. */
static corregen_status read_side(const search *s, int side, const cg_row_list *list)
{
    const cg_repair *r = s->repair;
    CG_TRY(cg_read_rows(r->reader, r->link, &r->audit->sketches[r->link], list->rows, list->count,
                        s->sketches[side]));
    for (int64_t i = 0; i < list->count; i++) {
        const float *sketch = s->sketches[side] + i * s->columns;
        float *key = s->keys[side] + i * (s->columns + 1);
        cg_copy(key, sketch, s->columns);
        key[s->columns] = side == 0 ? 1 : -s->device->kernels->dot(sketch, sketch, s->columns) / 2;
    }
    return CORREGEN_OK;
}

/* Of a sketch's distances to two owned rows, the nearer one's over the other's. */
static double distance_ratio(const search *s, const float *sketch, const int32_t found[2])
{
    float squares[2] = {0};
    for (int k = 0; k < 2 && found[1] >= 0; k++)
        squares[k] = s->device->kernels->squared_distance(
            sketch, s->sketches[1] + found[k] * s->columns, s->columns);
    return squares[1] > 0 ? fmin(1, sqrtf(squares[0] / squares[1])) : 1;
}

/* Among strangers in d dimensions, the ratio is under t with probability t^d (Facco et al. 2017).
 * The median ratio of some owned rows gives d. */
static double local_dimension(const search *s, int64_t owned)
{
    const int64_t count = cg_min(owned, PROBES);
    const int64_t width = s->columns + 1;
    int32_t found[PROBES][3];
    double ratios[PROBES];
    cg_copy(s->probes, s->keys[1], count * width);
    for (int64_t i = 0; i < count; i++)
        s->probes[i * width + s->columns] = 1;
    const cg_search nearest = {{s->keys[1], owned, width}, .wanted = 3, .scores = s->scores};
    cg_find_neighbors(s->device, &nearest, s->probes, count, found[0]);
    for (int64_t i = 0; i < count; i++)
        ratios[i] = distance_ratio(s, s->sketches[1] + i * s->columns, found[i] + 1);
    return fmax(1, fmin((double)s->columns, log(0.5) / log(cg_median(ratios, count))));
}

static corregen_status search_window(void *context, const cg_device *device,
                                     const cg_row_list window[2])
{
    const search *s = context;
    const int64_t count = window[0].count;
    if (window[1].count == 0)
        return CORREGEN_OK;
    for (int side = 0; side < 2; side++)
        CG_TRY(read_side(s, side, &window[side]));
    const cg_search nearest = {
        {s->keys[1], window[1].count, s->columns + 1}, .wanted = 2, .scores = s->scores};
    cg_find_neighbors(device, &nearest, s->keys[0], count, s->found);
    for (int64_t i = 0; i < count; i++)
        s->suspects[i] = s->owners[window[1].rows[cg_max(0, s->found[2 * i])]];
    CG_TRY(cg_repair_read(s->repair, &s->profiles[0], s->suspects, count));
    CG_TRY(cg_repair_read(s->repair, &s->profiles[1], window[0].rows, count));
    const double dimension = local_dimension(s, window[1].count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = window[0].rows[i];
        const double evidence = cg_matcher_evidence(s->device->kernels, s->profiles, i, i);
        const double ratio = distance_ratio(s, s->sketches[0] + i * s->columns, s->found + 2 * i);
        /* A duplicate's ratio is taken to be uniform. The two clues overlap, so one counts. */
        const double nearness = 1 / (dimension * pow(ratio, dimension - 1));
        s->odds[row] = (float)fmin(1e30, fmax(exp(evidence) / s->owned, nearness));
    }
    return CORREGEN_OK;
}

static double posterior(double share, float odds)
{
    return share * odds / (share * odds + 1 - share);
}

/* The share of duplicates comes from EM, so that few are named by chance among many wrong pairs. */
static void convict(const search *s, int64_t leftovers)
{
    const cg_repair *r = s->repair;
    const int64_t rows = r->reader->data->rows;
    double share = PRIOR_SHARE;
    for (int step = 0; step < EM_STEPS; step++) {
        double expected = PRIOR_ROWS * PRIOR_SHARE;
        for (int64_t row = 0; row < rows; row++)
            if (s->odds[row] > 0)
                expected += posterior(share, s->odds[row]);
        share = expected / (double)(leftovers + PRIOR_ROWS);
    }
    for (int64_t row = 0; row < rows; row++)
        r->mends[row].duplicate = posterior(share, s->odds[row]) > SURE;
}

static corregen_status open_search(search *s, int64_t leftovers, cg_arena *arena)
{
    const int64_t rows = s->repair->reader->data->rows;
    const int64_t capacities[2] = {cg_min(leftovers, CG_WINDOW), cg_min(rows, CG_WINDOW)};
    s->owners = CG_NEW(arena, int32_t, rows);
    s->odds = CG_NEW(arena, float, rows);
    s->suspects = CG_NEW(arena, int64_t, capacities[0]);
    s->found = CG_NEW_TABLE(arena, int32_t, capacities[0], 2);
    s->probes = CG_NEW_TABLE(arena, float, PROBES, s->columns + 1);
    s->scores = CG_NEW_TABLE(arena, float, cg_min(rows, CG_BLOCK_ROWS), capacities[1]);
    for (int side = 0; side < 2; side++) {
        s->sketches[side] = CG_NEW_TABLE(arena, float, capacities[side], s->columns);
        s->keys[side] = CG_NEW_TABLE(arena, float, capacities[side], s->columns + 1);
        CG_TRY(
            cg_profiles_open(&s->profiles[side], s->repair->matcher, side, capacities[0], arena));
    }
    return CORREGEN_OK;
}

static corregen_status find_duplicates(search *s, cg_arena *arena)
{
    const cg_repair *r = s->repair;
    const int64_t rows = r->reader->data->rows;
    int64_t leftovers = 0;
    for (int64_t row = 0; row < rows; row++)
        leftovers += is_left_over(r, row);
    if (leftovers == 0)
        return CORREGEN_OK;
    cg_row_list lists[2] = {{CG_NEW(arena, int64_t, leftovers), 0},
                            {CG_NEW(arena, int64_t, rows), 0}};
    CG_TRY(open_search(s, leftovers, arena));
    for (int32_t row = 0; row < rows; row++)
        s->owners[row] = cg_is_judged(r, row) && r->verdicts[row].probability >= 0.5F ? row : -1;
    for (int32_t row = 0; row < rows; row++)
        if (r->mends[row].moved)
            s->owners[r->mends[row].candidate] = row;
    for (int64_t row = 0; row < rows; row++)
        if (s->owners[row] >= 0 || is_left_over(r, row))
            cg_list_row(&lists[s->owners[row] >= 0], row, r->verdicts[row].regions[1], 0);
    s->owned = (double)lists[1].count;
    CG_TRY(cg_visit_windows(s->device, lists, CG_WINDOW, search_window, s));
    convict(s, leftovers);
    return CORREGEN_OK;
}

corregen_status cg_find_duplicates(const cg_repair *repair, const cg_arena *memory)
{
    search s = {.repair = repair,
                .device = repair->reader->device,
                .columns = repair->audit->sketches[repair->link].components};
    cg_arena arena = cg_arena_like(memory);
    return cg_arena_release(&arena, find_duplicates(&s, &arena));
}

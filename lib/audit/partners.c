/* Best partners for the rows whose own pair looks wrong, among the other view's rows that are just
 * as free. Past WINDOW free rows, both sides are sorted by region and searched window against
 * window, which keeps the time linear. */
#include "audit/ledger.h"

#include "core/error.h"
#include "core/numbers.h"

#include <stdlib.h>

enum {
    WINDOW = 8192,
    ROW_BITS = 32
};

typedef struct partner_search {
    const cg_ledger *ledger;
    const cg_device *device;
    int view;
    int64_t *free_rows[2];
    int64_t counts[2];
    cg_row_scratch row_scratch;
    cg_verdict verdict;
    float *sketches;
    float *candidates; /* folds x WINDOW x CG_VARIATES */
    float *queries;
} partner_search;

static int by_value(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void list_free_rows(partner_search *s, int side, bool taken_too)
{
    const corregen_data *data = s->ledger->data;
    const cg_pair_note *notes = s->ledger->notes[s->view];
    int64_t *rows = s->free_rows[side];
    int64_t count = 0;
    for (int64_t row = 0; row < data->rows; row++)
        if (cg_has_view(data->presence[row], side == 0 ? 0 : s->view) &&
            (taken_too || !notes[row].taken))
            rows[count++] = (int64_t)notes[row].regions[side] << ROW_BITS | row;
    qsort(rows, (size_t)count, sizeof *rows, by_value);
    for (int64_t i = 0; i < count; i++)
        rows[i] &= ((int64_t)1 << ROW_BITS) - 1;
    s->counts[side] = count;
}

/* Leaves the variates of at most CG_BLOCK_ROWS rows in the verdict. */
static corregen_status describe(partner_search *s, int side, const int64_t *rows, int64_t count)
{
    const cg_audit *audit = s->ledger->audit;
    const int view = side == 0 ? 0 : s->view;
    int64_t places[CG_BLOCK_ROWS];
    cg_rows raw;
    CG_TRY(cg_data_read(s->ledger->data, view, rows, count, places, &raw));
    cg_transform_rows(s->device, &audit->sketches[view], &raw, &s->row_scratch, s->sketches);
    cg_pair_variates(s->device, &audit->audited[s->view].model, side, s->sketches, count,
                     s->verdict.scratch, s->verdict.variates[side]);
    return CORREGEN_OK;
}

static corregen_status load_candidates(partner_search *s, const int64_t *rows, int64_t count)
{
    for (int64_t first = 0; first < count; first += CG_BLOCK_ROWS) {
        const int64_t size = cg_min(CG_BLOCK_ROWS, count - first);
        CG_TRY(describe(s, 1, rows + first, size));
        for (int64_t i = 0; i < size * CG_FOLDS; i++)
            cg_copy(s->candidates + (i % CG_FOLDS * count + first + i / CG_FOLDS) * CG_VARIATES,
                    s->verdict.variates[1] + i * CG_VARIATES, CG_VARIATES);
    }
    return CORREGEN_OK;
}

/* Each seeker searches by the fold that judged it. */
static void match_block(const partner_search *s, const int64_t *seekers, int64_t count,
                        const int64_t *candidates, int64_t candidate_count)
{
    const cg_ledger *ledger = s->ledger;
    for (int fold = 0; fold < CG_FOLDS; fold++) {
        int64_t members[CG_BLOCK_ROWS];
        int32_t found[CG_BLOCK_ROWS];
        int64_t size = 0;
        for (int64_t i = 0; i < count; i++) {
            if (ledger->notes[s->view][seekers[i]].fold != fold)
                continue;
            cg_copy(s->queries + size * CG_VARIATES,
                    s->verdict.variates[0] + (i * CG_FOLDS + fold) * CG_VARIATES, CG_VARIATES);
            members[size++] = seekers[i];
        }
        const cg_search search = {
            {s->candidates + fold * candidate_count * CG_VARIATES, candidate_count, CG_VARIATES},
            .wanted = 1,
            .scores = s->verdict.scores};
        cg_find_neighbors(s->device, &search, s->queries, size, found);
        for (int64_t i = 0; i < size; i++)
            if (found[i] >= 0)
                ledger->results->best_partner[members[i] * ledger->data->views + s->view] =
                    candidates[found[i]];
    }
}

static corregen_status search_window(partner_search *s, int64_t window, int64_t windows)
{
    const int64_t *candidates = s->free_rows[1] + window * s->counts[1] / windows;
    const int64_t candidate_count =
        s->free_rows[1] + (window + 1) * s->counts[1] / windows - candidates;
    const int64_t end = (window + 1) * s->counts[0] / windows;
    CG_TRY(load_candidates(s, candidates, candidate_count));
    for (int64_t first = window * s->counts[0] / windows; first < end; first += CG_BLOCK_ROWS) {
        const int64_t count = cg_min(CG_BLOCK_ROWS, end - first);
        CG_TRY(describe(s, 0, s->free_rows[0] + first, count));
        match_block(s, s->free_rows[0] + first, count, candidates, candidate_count);
    }
    return CORREGEN_OK;
}

static corregen_status search_windows(partner_search *s, cg_arena *arena)
{
    const corregen_data *data = s->ledger->data;
    const int64_t window = cg_min(WINDOW, data->rows);
    for (int side = 0; side < 2; side++)
        s->free_rows[side] = CG_NEW(arena, int64_t, data->rows);
    cg_row_scratch_allocate(&s->row_scratch, s->device->threads, data, arena);
    cg_verdict_allocate(&s->verdict, CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, window), arena);
    s->sketches = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, CG_MAX_COMPONENTS);
    s->candidates = CG_NEW_TABLE(arena, float, window, CG_ALL_VARIATES);
    s->queries = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, CG_VARIATES);
    CG_TRY(cg_arena_status(arena));

    list_free_rows(s, 0, false);
    list_free_rows(s, 1, false);
    if (s->counts[0] == 0)
        return CORREGEN_OK;
    if (s->counts[1] == 0)
        list_free_rows(s, 1, true);
    const int64_t windows = cg_divide_up(s->counts[1], WINDOW);
    for (int64_t w = 0; w < windows; w++)
        CG_TRY(search_window(s, w, windows));
    return CORREGEN_OK;
}

corregen_status cg_find_partners(const cg_ledger *ledger, const cg_device *device, int view,
                                 const cg_arena *memory)
{
    partner_search s = {.ledger = ledger, .device = device, .view = view};
    cg_arena arena = cg_arena_like(memory);
    return cg_arena_release(&arena, search_windows(&s, &arena));
}

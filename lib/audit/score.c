/* Scoring every row of one view against every row of another. */
#include "audit/handle.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "data/empty_rows.h"

#include <math.h>

enum {
    TILE = 1024
};

/* The sides are in the order of their views, as a matcher's are. */
typedef struct scoring {
    const cg_audit *audit;
    cg_device device;
    int views[2];
    cg_rows rows[2];
    int64_t strides[2]; /* of each side in the scores */
    float *scores;
    cg_row_scratch row_scratch;
    cg_profiles profiles[2];
    cg_rows tiles[2];
} scoring;

static corregen_status import_rows(scoring *s, const cg_settings *values, int side,
                                   const corregen_matrix *matrix, const char *name, cg_arena *arena)
{
    cg_rows *rows = &s->rows[side];
    CG_TRY(cg_matrix_import(&rows->matrix, matrix, name));
    CG_TRY(cg_audit_check_view(s->audit, s->views[side], rows->matrix.columns));
    rows->count = rows->matrix.rows;
    int64_t *places = CG_NEW(arena, int64_t, rows->count);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_rows_check(rows, s->views[side], NULL, places));
    cg_rows_as_set(values, s->views[side], rows, places);
    return CORREGEN_OK;
}

static void load_tile(scoring *s, int side, int64_t first)
{
    s->tiles[side] = s->rows[side];
    s->tiles[side].places += first;
    s->tiles[side].count = cg_min(TILE, s->rows[side].count - first);
    cg_profiles_describe(&s->profiles[side], &s->device, &s->audit->sketches[s->views[side]],
                         &s->tiles[side], &s->row_scratch, 0);
}

static void score_tile(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const scoring *s = context;
    float *corner = s->scores;
    for (int side = 0; side < 2; side++)
        corner += (s->tiles[side].places - s->rows[side].places) * s->strides[side];
    for (int64_t a = begin; a < end; a++)
        for (int64_t b = 0; b < s->tiles[1].count; b++)
            corner[a * s->strides[0] + b * s->strides[1]] =
                s->tiles[0].places[a] < 0 || s->tiles[1].places[b] < 0
                    ? NAN
                    : cg_matcher_evidence(s->device.kernels, s->profiles, a, b);
}

static corregen_status score(scoring *s, cg_arena *arena)
{
    cg_matcher matcher = s->audit->links[s->views[1]].matcher;
    if (s->views[0] != 0)
        CG_TRY(cg_audit_improvise_matcher(s->audit, &s->device, s->views, arena, &matcher));
    if (matcher.variates == 0)
        return CG_FAIL(CORREGEN_ERROR_DATA, "the audit had too few pairs of views %d and %d",
                       s->views[0], s->views[1]);
    const corregen_data shape = {.views = 2,
                                 .columns = {s->rows[0].matrix.columns, s->rows[1].matrix.columns}};
    cg_row_scratch_allocate(&s->row_scratch, s->device.threads, &shape, arena);
    for (int side = 0; side < 2; side++)
        CG_TRY(cg_profiles_open(&s->profiles[side], &matcher, side,
                                cg_min(TILE, s->rows[side].count), arena));
    for (int64_t a = 0; a < s->rows[0].count; a += TILE) {
        load_tile(s, 0, a);
        for (int64_t b = 0; b < s->rows[1].count; b += TILE) {
            CG_TRY(cg_progress(&s->device, a, s->rows[0].count));
            load_tile(s, 1, b);
            cg_parallel_ranges(s->device.threads, s->tiles[0].count,
                               s->tiles[1].count * matcher.components * matcher.variates,
                               score_tile, s);
        }
    }
    return CORREGEN_OK;
}

corregen_status corregen_audit_score(const corregen_audit *audit, int32_t view,
                                     const corregen_matrix *rows, int32_t other_view,
                                     const corregen_matrix *other_rows,
                                     const corregen_settings *settings, float *scores)
{
    CG_REQUIRE(audit);
    CG_REQUIRE(scores);
    if (view == other_view)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                       "scores are between two views, not view %d and itself", view);
    const int side = view > other_view;
    scoring s = {.audit = &audit->audit};
    cg_settings values;
    CG_TRY(cg_audit_prepare(audit, settings, &values, &s.device));
    s.scores = scores;
    s.views[side] = view;
    s.views[!side] = other_view;
    cg_arena arena = cg_arena_like(&audit->arena);
    corregen_status status = import_rows(&s, &values, side, rows, "rows", &arena);
    if (status == CORREGEN_OK)
        status = import_rows(&s, &values, !side, other_rows, "other_rows", &arena);
    s.strides[side] = s.rows[!side].count;
    s.strides[!side] = 1;
    return cg_arena_release(&arena, status == CORREGEN_OK ? score(&s, &arena) : status);
}

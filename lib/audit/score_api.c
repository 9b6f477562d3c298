/* Scoring every row of one view against every row of another. */
#include "audit/handle.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "data/mask.h"

enum {
    TILE = 1024
};

/* The sides are in the order of their views, as a link's are. */
typedef struct request {
    const corregen_audit *handle;
    cg_device device;
    int views[2];
    cg_rows rows[2];
    int64_t strides[2]; /* of each side in the scores */
    float *scores;
    cg_features tiles[2];
    float *tables[2][CG_PARTS];
    float *tile_scores;
    int32_t *columns; /* 0 to the tile's width - 1, for each of its rows */
} request;

static corregen_status import_rows(request *r, const cg_settings *values, int side,
                                   const corregen_matrix *matrix, const char *name, cg_arena *arena)
{
    cg_rows *rows = &r->rows[side];
    CG_TRY(cg_matrix_import(&rows->matrix, matrix, name));
    CG_TRY(cg_audit_check_view(&r->handle->audit, r->views[side], rows->matrix.columns));
    rows->count = rows->matrix.rows;
    int64_t *places = CG_NEW(arena, int64_t, rows->count);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_rows_check(rows, r->views[side], NULL, places));
    cg_mask_rows(values, r->views[side], rows, places);
    return CORREGEN_OK;
}

static void load_tile(request *r, int side, int64_t first)
{
    cg_features *tile = &r->tiles[side];
    tile->rows = cg_min(TILE, r->rows[side].count - first);
    const cg_rows raw = {r->rows[side].matrix, r->rows[side].places + first, .count = tile->rows};
    for (int part = 0; part < CG_PARTS; part++)
        if (cg_part_width(tile->reading, part) > 0)
            cg_transform_part(tile, part, &raw, r->tables[side][part]);
}

/* New rows belong to no fold, so any fold's model serves. */
static corregen_status score_by_link(const request *r, const cg_arena *memory)
{
    const cg_link *link = &r->handle->audit.links[r->views[1]];
    const cg_scoring scoring = {&r->device, memory, &link->scorer, r->tiles,
                                .weights = link->calibrations[0].weights};
    const uint8_t folds[TILE] = {0};
    int32_t rows[TILE];
    for (int32_t i = 0; i < TILE; i++)
        rows[i] = i;
    for (int64_t i = 0; i < r->tiles[0].rows; i++)
        memcpy(r->columns + i * r->tiles[1].rows, rows, (size_t)r->tiles[1].rows * sizeof *rows);
    return cg_score_edges(
        &scoring,
        &(cg_edges){r->tiles[0].rows, r->tiles[1].rows, rows, folds, .columns = r->columns},
        r->tile_scores);
}

static void write_tile(const request *r, int64_t a, int64_t b)
{
    const float *score = r->tile_scores;
    for (int64_t i = a; i < a + r->tiles[0].rows; i++)
        for (int64_t j = b; j < b + r->tiles[1].rows; j++, score++)
            r->scores[i * r->strides[0] + j * r->strides[1]] =
                r->rows[0].places[i] < 0 || r->rows[1].places[j] < 0 ? NAN : *score;
}

static corregen_status score(request *r, cg_arena *arena)
{
    const cg_audit *audit = &r->handle->audit;
    const cg_gaussian_link *later = &r->handle->later.links[r->views[0]][r->views[1]];
    if (r->views[0] == 0 ? audit->links[r->views[1]].state == CG_UNAUDITED : later->variates == 0)
        return CG_FAIL(CORREGEN_ERROR_DATA, "the audit had too few pairs of views %d and %d",
                       r->views[0], r->views[1]);
    const corregen_data shape = {.views = 2,
                                 .columns = {r->rows[0].matrix.columns, r->rows[1].matrix.columns}};
    const int64_t sizes[2] = {cg_min(TILE, r->rows[0].count), cg_min(TILE, r->rows[1].count)};
    r->tile_scores = CG_NEW_TABLE(arena, float, sizes[0], sizes[1]);
    r->columns = CG_NEW_TABLE(arena, int32_t, sizes[0], sizes[1]);
    for (int side = 0; side < 2; side++) {
        cg_features *tile = &r->tiles[side];
        CG_TRY(cg_features_open(tile, &audit->readings[r->views[side]], &r->device, &shape, side,
                                arena));
        for (int part = 0; part < CG_PARTS; part++)
            tile->tables[part] = r->tables[side][part] =
                CG_NEW_TABLE(arena, float, sizes[side], cg_part_width(tile->reading, part));
    }
    CG_TRY(cg_arena_status(arena));
    const cg_device whole = r->device;
    for (int64_t a = 0; a < r->rows[0].count; a += TILE) {
        r->device = cg_device_in_part(&whole, a, r->rows[0].count);
        load_tile(r, 0, a);
        for (int64_t b = 0; b < r->rows[1].count; b += TILE) {
            CG_TRY(cg_progress(&r->device, 0, 1));
            load_tile(r, 1, b);
            CG_TRY(r->views[0] == 0 ? score_by_link(r, arena)
                                    : cg_score_later_views(later, r->tiles, arena, r->tile_scores));
            write_tile(r, a, b);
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
    request r = {.handle = audit};
    cg_settings values;
    CG_TRY(cg_audit_prepare(audit, settings, &values, &r.device));
    r.scores = scores;
    r.views[side] = view;
    r.views[!side] = other_view;
    cg_arena arena = cg_arena_like(&audit->arena);
    corregen_status status = import_rows(&r, &values, side, rows, "rows", &arena);
    if (status == CORREGEN_OK)
        status = import_rows(&r, &values, !side, other_rows, "other_rows", &arena);
    r.strides[side] = r.rows[!side].count;
    r.strides[!side] = 1;
    return cg_arena_release(&arena, status == CORREGEN_OK ? score(&r, &arena) : status);
}
